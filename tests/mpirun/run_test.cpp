// `gantry mpirun` as a user calls it, with programs built by Open MPI's mpicc.
#include <csignal>
#include <sstream>

#include "core/base/resources.h"
#include "core/model/timeline.h"
#include "core/run/machine.h"
#include "tests/cli/shell.h"
#include "tests/cluster/slurm_cluster.h"
#include "tests/sshd/sshd.h"
#include "tests/support/mpi_programs.h"
#include "tests/support/output_of.h"

namespace gantry::testing {
namespace {

using namespace ::testing;
using Words = std::vector<std::string>;

/// Laid over an example. On its way out of a send or a wait, each rank that VICTIMS divides dies
/// once. With NODE, the first such rank that runs on a node takes that node down for good instead.
constexpr auto kFaults = R"(
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
extern char* program_invocation_name;
static int strike(int result) {
  static int calls;
  int rank;
  char mark[32];
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (!getenv("VICTIMS") || ++calls != atoi(getenv("CALL"))) return result;
  if (rank % atoi(getenv("VICTIMS")) != 0) return result;
  if (getenv("NODE")) {
    if (!strstr(program_invocation_name, "/program/") || mkdir(getenv("NODE"), 0700)) return result;
    kill(getppid(), SIGKILL);
  } else {
    sprintf(mark, "struck-%d", rank);
    if (mkdir(mark, 0700)) return result;
  }
  return raise(SIGKILL);
}
#define MPI_Send(...) strike(MPI_Send(__VA_ARGS__))
#define MPI_Waitall(...) strike(MPI_Waitall(__VA_ARGS__))
)";

/// Its first argument names what it does.
constexpr auto kCases = R"(
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
int rank, ranks, value;
void take(int from) { MPI_Recv(&value, 1, MPI_INT, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); }
void give(int to) { MPI_Send(&value, 1, MPI_INT, to, 0, MPI_COMM_WORLD); }
int main(int count, char** words) {
  while (getenv("SLOW_START") && clock() < CLOCKS_PER_SEC / 50) continue;
  MPI_Init(&count, &words);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const char* what = words[1];
  if (!strcmp(what, "circle")) take((rank + 1) % ranks);
  if (!strcmp(what, "abort")) rank == 1 ? MPI_Abort(MPI_COMM_WORLD, 7) : (take(1), 0);
  if (!strcmp(what, "die") && rank == 1) raise(SIGSEGV);
  if (!strcmp(what, "hang")) puts("here"), fflush(stdout), pause();
  if (!strcmp(what, "meet")) {
    fclose(fopen(rank ? "1" : "0", "w"));
    while (access(rank ? "0" : "1", F_OK)) continue;
  }
  if (!strcmp(what, "chain")) {
    const int step = getenv("BACKWARDS") ? -1 : 1, from = rank - step, to = rank + step;
    if (from >= 0 && from < ranks) take(from);
    value += rank;
    if (to >= 0 && to < ranks) give(to); else printf("%d\n", value);
  }
  if (!strcmp(what, "watch")) {
    while (rank == 0 && !value && MPI_Wtime() < 60)
      MPI_Iprobe(1, 0, MPI_COMM_WORLD, &value, MPI_STATUS_IGNORE);
    if (rank > 0 && rank < ranks - 1) take(rank + 1);
    if (rank > 0) give(rank - 1); else puts(value ? "done" : "timed out");
  }
  if (!strcmp(what, "where") && rank == 0) puts(strstr(words[0], "/program/") ? "far" : "here");
  if (!strcmp(what, "input")) {
    if (rank == 0 && scanf("%d", &value) == 1 && getchar() == EOF) give(1);
    if (rank == 1) take(0), printf("%d %s %s\n", value, getenv("WORD"), words[2]);
  }
  MPI_Finalize();
  if (!strcmp(what, "code") && rank == ranks - 1) puts("last words");
  return !strcmp(what, "code") && rank == 0 ? 5 : 0;
}
)";

class Mpirun : public Shell {
 public:
  void SetUp() override {
    if (output_of({"mpicc", "--version"}).empty()) GTEST_SKIP() << "Open MPI is not installed";
    write("faults.h", kFaults);
    write("cases.c", kCases);
  }

  std::string built(const std::string& name) {
    const auto source =
        name == "cases" ? folder / "cases.c" : resource_folder() / "examples/mpi" / (name + ".c");
    if (!exists(name)) {
      output_of({"mpicc", "-include", folder / "faults.h", source, "-o", folder / name, "-lm"});
    }
    return folder / name;
  }

  /// `line` is split at its spaces, and a word after `--` names one of the programs.
  Words call(const std::string& line) {
    Words words{"mpirun"};
    std::istringstream text(line);
    for (std::string word; text >> word;)
      words.push_back(words.back() == "--" ? built(word) : word);
    return words;
  }
  Ending mpirun(const std::string& line) { return gantry(call(line)); }

  std::string by_open_mpi(const std::string& name, const std::string& size,
                          const std::string& steps) {
    auto words = under_mpirun(2, {built(name), size, steps});
    // Two of Open MPI's launchers would race to make and remove one folder.
    words.insert(words.begin(), {"env", "TMPDIR=" + folder.path().string()});
    std::string output = output_of(words);
    EXPECT_THAT(output, HasSubstr("steps"));
    return output;
  }

  /// It lives in this test's folder, and cannot be reached while `down` exists.
  void add_node(const std::string& name) {
    environment["GANTRY_SSH"] = R"(test ! -e "$HERE/down" && sh #)";
    const Ending added =
        gantry({"node", "add", name,
                fmt::format("ssh://{0}?folder={1}/{0}", name, folder.path().string())});
    ASSERT_EQ(added.code, 0) << added.err;
  }

  Timeline timeline() {
    const Job job = start({"timeline"});
    job.process->wait();
    return read_timeline(job.out);
  }

  std::int64_t most_processes() {
    return std::ranges::max(timeline().counts, {}, &Count::value).value;
  }
};

auto ends_with(int code, const std::string& out, const Matcher<std::string>& err = IsEmpty()) {
  return ResultOf(
      [](const Ending& ending) { return std::tie(ending.code, ending.out, ending.err); },
      FieldsAre(code, out, err));
}

TEST_F(Mpirun, NBodyGivesOpenMpisOutputInBothStyles) {
  const std::string expected = by_open_mpi("nbody", "200", "3");
  EXPECT_THAT(mpirun("-n 37 -- nbody 200 3"), ends_with(0, expected));
  EXPECT_THAT(mpirun("-n 48 --cores 1 -- nbody_tasks 200 3"), ends_with(0, expected));
}

TEST_F(Mpirun, HeatGivesOpenMpisOutputInBothStyles) {
  const std::string expected = by_open_mpi("heat", "60", "20");
  EXPECT_THAT(mpirun("-np 13 -- heat 60 20"), ends_with(0, expected));
  EXPECT_THAT(mpirun("-n 60 -- heat_tasks 60 20"), ends_with(0, expected));
}

TEST_F(Mpirun, KilledTasksLeaveTheAnswerUnchanged) {
  const std::string expected = by_open_mpi("nbody", "200", "3");
  EXPECT_THAT(mpirun("-n 48 -x VICTIMS=7 -x CALL=1 -- nbody_tasks 200 3"),
              ends_with(0, expected, HasSubstr("Rank 14 was killed")));
  EXPECT_EQ(std::ranges::count(timeline().spans, Outcome::kFailed, &Span::outcome), 7);
}

TEST_F(Mpirun, ALostNodeLeavesTheAnswerUnchanged) {
  const std::string expected = by_open_mpi("nbody", "600", "8");
  add_node("far");
  EXPECT_THAT(mpirun("-n 128 --node local --node far -x VICTIMS=1 -x CALL=2 -x NODE=down -- "
                     "nbody_tasks 600 8"),
              ends_with(0, expected, HasSubstr("far is lost")));
  EXPECT_THAT(timeline().markers, Contains(Field(&Marker::text, "far fails")));
}

TEST_F(Mpirun, LongProcessesOutliveTheirOnlyNodeOnceItIsBack) {
  const std::string expected = by_open_mpi("heat", "60", "400");
  add_node("far");
  EXPECT_THAT(mpirun("-n 6 --node far -x VICTIMS=3 -x CALL=300 -x NODE=once --log-memory 64KiB -- "
                     "heat 60 400"),
              ends_with(0, expected, HasSubstr("far has joined")));
  EXPECT_THAT(timeline().spans, Contains(Field(&Span::stage, "rerun")));
}

TEST_F(Mpirun, RanksRunOnANodeThroughARealSshd) {
  GANTRY_REQUIRE_SSHD();
  const Sshd sshd;
  environment["GANTRY_SSH"] = Sshd::ssh_command();
  ASSERT_EQ(gantry({"node", "add", "far", sshd.address()}).code, 0);
  EXPECT_THAT(mpirun("-n 12 --node local --node far -- heat 60 20"),
              ends_with(0, by_open_mpi("heat", "60", "20"), _));
  const Timeline run = timeline();
  EXPECT_THAT(run.spans, IsSupersetOf({Field(&Span::node, "far"), Field(&Span::node, "local")}));
  EXPECT_THAT(run.transfers, Contains(Field(&Transfer::from, "far")));
}

TEST_F(Mpirun, RanksRunInAllocationsOfSlurm) {
  if (!SlurmCluster::is_installed()) GTEST_SKIP() << "Slurm and munge are not installed";
  const SlurmCluster cluster;
  environment["SLURM_CONF"] = cluster.configuration();
  const std::string address = "slurm://?cores=1&allocations=2&folder=" + (folder / "hpc").string();
  ASSERT_EQ(gantry({"node", "add", "hpc", address}).code, 0);
  EXPECT_THAT(mpirun("-n 12 --node hpc -- heat 60 20"),
              ends_with(0, by_open_mpi("heat", "60", "20"), _));
  EXPECT_THAT(timeline().spans, Each(Field(&Span::node, StartsWith("hpc/"))));
}

TEST_F(Mpirun, ADeadlockAcrossNodesIsToldAsWhoWaitsForWhom) {
  add_node("far");
  const Ending ending = mpirun("-n 40 --node local --node far -- cases circle");
  EXPECT_EQ(ending.code, 1);
  EXPECT_THAT(ending.err, AllOf(HasSubstr("deadlock"), HasSubstr("A cycle of 40 ranks"),
                                HasSubstr("Rank 0 waits in MPI_Recv for rank 1")));
}

TEST_F(Mpirun, AnEarlierRunLeavesAGraphWithWhichFewProcessesLive) {
  const std::string line = "-n 150 --cores 1 -x BACKWARDS=1 -- cases chain";
  EXPECT_THAT(mpirun(line), ends_with(0, "11175\n"));
  EXPECT_EQ(most_processes(), 150);
  EXPECT_THAT(mpirun(line), ends_with(0, "11175\n"));
  EXPECT_LT(most_processes(), 20);
}

TEST_F(Mpirun, TheTimeBeforeMpiInitIsNotTakenForWorkThatNeedsNoMessage) {
  const std::string line = "-n 30 --cores 1 -x BACKWARDS=1 -x SLOW_START=1 -- cases chain";
  ASSERT_THAT(mpirun(line), ends_with(0, "435\n"));
  EXPECT_THAT(mpirun(line), ends_with(0, "435\n"));
  EXPECT_LT(most_processes(), 15);
}

TEST_F(Mpirun, AGraphThatIsStaleOrBackwardsChangesNoResult) {
  ASSERT_THAT(mpirun("-n 30 --save-graph g.csv -- cases chain"), ends_with(0, "435\n"));
  EXPECT_THAT(mpirun("-n 30 -x BACKWARDS=1 -- cases chain"), ends_with(0, "435\n"));
  EXPECT_THAT(mpirun("-n 30 -x BACKWARDS=1 --graph g.csv -- cases chain"),
              ends_with(0, "435\n", HasSubstr("`g.csv` did not fit")));
}

TEST_F(Mpirun, ARankThatTestsAndReadsTheClockKeepsNoOtherFromStarting) {
  EXPECT_THAT(mpirun("-n 20 --cores 1 -- cases watch"), ends_with(0, "done\n"));
}

TEST_F(Mpirun, RankZeroRunsBesideTheUsersFilesThoughANodeIsFaster) {
  add_node("far");
  EXPECT_THAT(mpirun("-n 4 --node local --node far --speed far=100 -- cases where"),
              ends_with(0, "here\n", _));
}

TEST_F(Mpirun, RankZeroHasItsInputAgainAfterItsNodeIsLost) {
  add_node("far");
  write("in", "42");
  Words words =
      call("-n 2 --node far -x VICTIMS=2 -x CALL=1 -x NODE=once -x WORD=a -- cases input b");
  words.insert(words.begin(), {"-c", R"(exec "$0" "$@" < in)", std::exchange(program, "sh")});
  EXPECT_THAT(gantry(words), ends_with(0, "42 a b\n", HasSubstr("far is lost")));
}

TEST_F(Mpirun, ExitCodesAreThoseOfMpirun) {
  EXPECT_THAT(mpirun("-n 3 -- cases abort"), ends_with(7, "", HasSubstr("MPI_Abort")));
  EXPECT_THAT(mpirun("-n 9 -- cases code"), ends_with(5, "last words\n", HasSubstr("Rank 0")));
  EXPECT_THAT(mpirun("-n 3 --tries 2 -- cases die"),
              ends_with(128 + SIGSEGV, "", HasSubstr("Rank 1")));
}

TEST_F(Mpirun, InputVariablesAndArgumentsReachRanksOnANode) {
  add_node("far");
  write("in", "42");
  Words words = call("-n 2 --node far -x WORD=$(a) -- cases input --help");
  words.insert(words.begin(), {"-c", R"(exec "$0" "$@" < in)", std::exchange(program, "sh")});
  EXPECT_THAT(gantry(words), ends_with(0, "42 $(a) --help\n", _));
}

TEST_F(Mpirun, CancelEndsTheRanks) {
  const Job job = start(call("-n 1 -- cases hang"));
  ASSERT_TRUE(eventually([&] { return read(job.out) == "here\n"; }));
  EXPECT_EQ(gantry({"cancel"}).code, 0);
  EXPECT_THAT(job.wait(), ends_with(1, "here\n", HasSubstr("cancelled")));
}

// Two ranks that spin until each sees the other need a core each.
TEST_F(Mpirun, ItTakesUpCoresThatAnotherRunGivesBack) {
  if (measure_machine().cores < 2) GTEST_SKIP() << "It needs two cores";
  const Job first = start(call("-n 1 --cores 2 -- cases hang"));
  ASSERT_TRUE(eventually([&] { return read(first.out) == "here\n"; }));
  const Job second = start(call("-n 2 --cores 2 -- cases meet"));
  ASSERT_TRUE(eventually([&] { return exists("0"); }));
  EXPECT_EQ(gantry({"cancel", "1"}).code, 0);
  EXPECT_EQ(second.wait().code, 0);
}

// 4 blocks and 2 steps make 32 ranks. All but the last 4 pass 10 bodies of 72 bytes on, 24 pass 10
// places of 24 bytes on, and 3 pass totals of 16 bytes.
TEST_F(Mpirun, ItsVefHasEveryMessage) {
  ASSERT_EQ(mpirun("-n 32 -- nbody_tasks 40 2").code, 0);
  write("run.vef", gantry({"timeline", "--format", "vef"}).out);
  EXPECT_THAT(gantry({"traffic", "run.vef", "--json"}).out,
              AllOf(ContainsRegex(R"("ranks": ?32,)"), ContainsRegex(R"("messages": ?55,)"),
                    ContainsRegex(R"("bytes": ?25968,)")));
}

TEST_F(Mpirun, AWrongCallStartsNothing) {
  write("g.csv", "rank,after\n5,0\n");
  for (const auto& [line, cause] : {std::pair{"-n 0 -- cases", "whole number"},
                                    {"-n 2 ./absent", "absent"},
                                    {"-n 2 ./g.csv", "g.csv"},
                                    {"-n 2 --node nowhere -- cases", "nowhere"},
                                    {"-n 2 --speed far=2 -- cases", "`far` is not a node"},
                                    {"-n 2 --graph g.csv -- cases", "g.csv:2"}}) {
    EXPECT_THAT(mpirun(line), ends_with(2, "", HasSubstr(cause))) << line;
  }
}

}  // namespace
}  // namespace gantry::testing
