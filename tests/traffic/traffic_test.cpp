#include <nlohmann/json.hpp>
#include <sstream>

#include "core/base/resources.h"
#include "tests/cli/shell.h"
#include "tests/support/mpi_programs.h"
#include "tests/support/output_of.h"

namespace gantry::testing {
namespace {

using nlohmann::json;
using ::testing::HasSubstr;
using ::testing::Not;

/// Messages and bytes, by sender and receiver.
using Pairs = std::map<std::pair<int, int>, std::pair<std::int64_t, std::int64_t>>;

class Traffic : public Shell {
 public:
  Traffic() {
    // A message after 1 s, and an answer 1 s after it.
    write("t.vef",
          "VEF3 2 2 1 0 0 0 1000\nC0 0 1\n0 0 1 1000 4 1000000000 -1\n1 1 0 24 2 1000000000 0\n");
  }

  json report(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), {"traffic", "--json"});
    const Ending ending = gantry(arguments);
    EXPECT_EQ(ending.code, 0) << ending.err;
    return json::parse(ending.out);
  }
};

TEST_F(Traffic, JsonHasTheCountsAndWithAPolicyItsEffects) {
  const json plain = report({"t.vef"});
  EXPECT_EQ(plain["ranks"], 2);
  EXPECT_EQ(plain["messages"], 2);
  EXPECT_EQ(plain["bytes"], 1024);
  EXPECT_EQ(plain["collectives"], 0);
  EXPECT_FALSE(plain.contains("slowdown"));
  const json asleep = report({"t.vef", "--power", "at-once"});
  EXPECT_NEAR(asleep["slowdown"], 4 * 5.5e-6 / 2, 1e-9);
  EXPECT_NEAR(asleep["link_energy_saved"], 0.9, 1e-4);
  EXPECT_EQ(report({"t.vef", "--power", "always-on"})["link_energy_saved"], 0);
}

TEST_F(Traffic, EndsWithARecommendationAndWritesTablesAndATimeline) {
  const Ending ending = gantry({"traffic", "t.vef", "--power", "all", "--topology", "torus",
                                "--csv", "sheets", "--timeline", "t.json"});
  EXPECT_THAT(ending.out, HasSubstr("Let the links sleep")) << ending.err;
  EXPECT_EQ(read("sheets/pairs.csv"), "from,to,messages,bytes\n0,1,1,1000\n1,0,1,24\n");
  EXPECT_EQ(report({"t.json"})["bytes"], 1024);
}

TEST_F(Traffic, AWrongCallAndABadTraceHaveTheirOwnExitCodes) {
  for (const auto& [option, value] : std::map<std::string, std::string>{{"--power", "timer:5"},
                                                                        {"--topology", "ring"},
                                                                        {"--profile", "none"},
                                                                        {"--mapping", "x"},
                                                                        {"--slowdown", "0%"},
                                                                        {"--timeline", "t.vef"}}) {
    EXPECT_EQ(gantry({"traffic", "t.vef", option, value}).code, 2) << option;
  }
  EXPECT_EQ(gantry({"traffic"}).code, 2);
  write("cut.vef", read("t.vef").substr(0, 60));
  const Ending ending = gantry({"traffic", "cut.vef"});
  EXPECT_EQ(ending.code, 1);
  EXPECT_THAT(ending.err, HasSubstr("cut.vef:4:"));
  EXPECT_THAT(gantry({"traffic", "latest"}).err, HasSubstr("no runs yet"));
}

class Recorder : public Traffic {
 public:
  void SetUp() override {
    if (!std::filesystem::exists(program_folder() / "libgantry-recorder.so"))
      GTEST_SKIP() << "needs libopenmpi-dev";
    environment["OMP_NUM_THREADS"] = "1";
  }

  bool compiles(const std::string& compiler, const std::string& name, const std::string& source) {
    write(name, source);
    return Process({{compiler, name, "-o", "program"}, environment, folder.path()}).wait().ok();
  }

  Ending record(const std::vector<std::string>& command) {
    std::vector<std::string> arguments{"traffic", "record", "-o", "r.vef", "--"};
    arguments.insert(arguments.end(), command.begin(), command.end());
    return gantry(arguments);
  }

  Pairs recorded_pairs() {
    Pairs pairs;
    const json all = report({"r.vef"});
    for (const json& pair : all["pairs"])
      pairs[{pair["from"], pair["to"]}] = {pair["messages"], pair["bytes"]};
    return pairs;
  }
};

TEST_F(Recorder, MatchesOpenMpisMonitoringOfLammpsForEachPair) {
  if (output_of({"sh", "-c", "command -v lmp"}).empty()) GTEST_SKIP() << "needs lammps";
  write("melt", lammps_melt(6, 40));
  environment["OMPI_MCA_pml_monitoring_enable"] = "2";
  environment["OMPI_MCA_pml_monitoring_enable_output"] = "3";
  environment["OMPI_MCA_pml_monitoring_filename"] = folder / "seen";
  const Ending ending = record(under_mpirun(6, {"lmp", "-in", "melt", "-log", "none"}));
  ASSERT_EQ(ending.code, 0) << ending.err;
  EXPECT_THAT(ending.err, Not(HasSubstr("incomplete")));
  Pairs monitored;
  for (int rank = 0; rank < 6; ++rank) {
    std::istringstream lines(read(fmt::format("seen.{}.prof", rank)));
    for (std::string line, word; std::getline(lines, line);) {
      int from = 0, to = 0;
      std::int64_t bytes = 0, messages = 0;
      std::istringstream(line) >> word >> from >> to >> bytes >> word >> messages;
      if (line.starts_with("E\t") && from != to) monitored[{from, to}] = {messages, bytes};
    }
  }
  EXPECT_GE(monitored.size(), 12);
  EXPECT_EQ(recorded_pairs(), monitored);
}

TEST_F(Recorder, FollowsRequestsWildcardsAndCommunicators) {
  ASSERT_TRUE(compiles("mpicc", "p.c", R"(#include <mpi.h>
    #include <unistd.h>
    int main(void) {
      int rank, flag = 0, count, which[2], data[64] = {0};
      MPI_Comm back;
      MPI_Request requests[2];
      MPI_Message message;
      MPI_Init(0, 0);
      MPI_Comm_rank(MPI_COMM_WORLD, &rank);
      MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &back);
      MPI_Send(data, 9, MPI_INT, MPI_PROC_NULL, 0, back);
      if (rank == 0) {
        usleep(200000);
        MPI_Send_init(data, 2, MPI_INT, 0, 1, back, requests);
        for (int i = 0; i < 3; ++i) MPI_Start(requests), MPI_Wait(requests, MPI_STATUS_IGNORE);
        MPI_Request_free(requests);
        MPI_Ssend(data, 5, MPI_CHAR, 1, 2, back);
      } else if (rank == 2) {
        MPI_Irecv(data, 9, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, back, requests);
        while (!flag) MPI_Test(requests, &flag, MPI_STATUS_IGNORE), usleep(!flag * 1000);
        MPI_Irecv(data, 9, MPI_INT, 2, 1, back, requests + 1);
        MPI_Waitsome(2, requests, &count, which, MPI_STATUSES_IGNORE);
        MPI_Mprobe(2, 1, back, &message, MPI_STATUS_IGNORE);
        MPI_Mrecv(data, 9, MPI_INT, &message, MPI_STATUS_IGNORE);
      } else {
        MPI_Irecv(data, 9, MPI_INT, 0, 77, back, requests);
        MPI_Cancel(requests);
        MPI_Irecv(data + 9, 9, MPI_CHAR, 2, 2, back, requests + 1);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
      }
      MPI_Gather(rank == 2 ? MPI_IN_PLACE : data, 3, MPI_INT, data + 9, 3, MPI_INT, 0, back);
      MPI_Ibarrier(back, requests);
      MPI_Wait(requests, MPI_STATUS_IGNORE);
      return MPI_Finalize();
    })"));
  const Ending ending = record(under_mpirun(3, {"./program"}));
  ASSERT_EQ(ending.code, 0) << ending.err;
  EXPECT_EQ(recorded_pairs(), (Pairs{{{0, 2}, {3, 24}}, {{0, 1}, {1, 5}}}));
  EXPECT_THAT(ending.err, HasSubstr("3 calls that VEF cannot hold"));
  EXPECT_THAT(ending.err, Not(HasSubstr("sending")));
  EXPECT_THAT(ending.err, Not(HasSubstr("receipt")));
  EXPECT_THAT(read("r.vef"), HasSubstr("G0 C0 3 2 12 36 "));
  EXPECT_EQ(report({"r.vef"})["incomplete"], true);
  EXPECT_GE(report({"r.vef"})["rank_times"][0]["computing_seconds"], 0.2);
}

TEST_F(Recorder, FollowsFortran) {
  if (output_of({"gfortran", "--version"}).empty()) GTEST_SKIP() << "needs gfortran";
  ASSERT_TRUE(compiles("mpif90", "p.f90", R"(program p
      use mpi_f08
      integer :: rank
      double precision :: values(10) = 0
      call MPI_Init()
      call MPI_Comm_rank(MPI_COMM_WORLD, rank)
      call MPI_Sendrecv_replace(values, 10, MPI_DOUBLE_PRECISION, 1 - rank, 0, 1 - rank, 0, &
                                MPI_COMM_WORLD, MPI_STATUS_IGNORE)
      call MPI_Finalize()
    end)"));
  const Ending ending = record(under_mpirun(2, {"./program"}));
  ASSERT_EQ(ending.code, 0) << ending.err;
  EXPECT_EQ(recorded_pairs(), (Pairs{{{0, 1}, {1, 80}}, {{1, 0}, {1, 80}}}));
}

TEST_F(Recorder, KeepsAnOldTraceWhenTheProgramFailsOrHasNoMpi) {
  write("r.vef", "old");
  EXPECT_THAT(record({"sh", "-c", "exit 3"}).err, HasSubstr("code 3"));
  const Ending ending = record({"echo", "-o", "hello"});
  EXPECT_EQ(ending.code, 1);
  EXPECT_EQ(ending.out, "-o hello\n");
  EXPECT_THAT(ending.err, HasSubstr("No process started MPI"));
  EXPECT_EQ(read("r.vef"), "old");
}

}  // namespace
}  // namespace gantry::testing
