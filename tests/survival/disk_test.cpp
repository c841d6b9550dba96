// Full disks, which are small tmpfs mounts that only this process and its children see.
#include <sched.h>
#include <sys/mount.h>
#include <unistd.h>

#include <csignal>
#include <fstream>

#include "tests/cli/shell.h"

namespace gantry::testing {
namespace {
namespace fs = std::filesystem;

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

bool have_own_mounts() {
  const auto user = getuid(), group = getgid();
  if (unshare(CLONE_NEWNS) != 0) {
    if (unshare(CLONE_NEWUSER | CLONE_NEWNS) != 0) return false;
    std::ofstream("/proc/self/setgroups") << "deny";
    std::ofstream("/proc/self/uid_map") << fmt::format("{0} {0} 1", user);
    std::ofstream("/proc/self/gid_map") << fmt::format("{0} {0} 1", group);
  }
  return mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) == 0;
}

class Disk : public Shell {
 public:
  void SetUp() override {
    if (!have_own_mounts()) GTEST_SKIP() << "This machine allows no mounts of one's own.";
    for (const char* disk : {"home", "out"}) {
      fs::create_directory(folder / disk);
      if (mount("tmpfs", (folder / disk).c_str(), "tmpfs", 0, "size=16m") != 0) {
        GTEST_SKIP() << "This machine allows no tmpfs: " << last_system_error();
      }
    }
  }
  void TearDown() override {
    for (const char* disk : {"home", "out", "node"}) umount2((folder / disk).c_str(), MNT_DETACH);
  }

  void fill(const std::string& disk) const {
    std::ofstream filler(folder / disk / "filler", std::ios::app);
    while (filler << std::string(1 << 12, 'x')) continue;
  }
  void free(const std::string& disk) const { fs::remove(folder / disk / "filler"); }

  /// One stage, which counts its starts in INPUT.count and waits for `go` before it does `work`.
  void write_stage(const std::string& work) const {
    write("w.toml", shell_stage("s",
                                R"(echo >> "$1.count";
      until [ -e "$HERE/go" ]; do sleep 0.02; done; )" +
                                    work,
                                "outputs = ['x']"));
  }
  /// Fills the disk under the first task, and then lets that go on.
  Job start_and_fill(const std::string& disk) {
    Job job = start(run_on({"a", "b"}, {"--cores", "1"}));
    EXPECT_TRUE(eventually([&] { return exists("a.count"); }));
    // Or it might pause for a disk that is nearly full, and never see the full one.
    job.process->signal(SIGSTOP);
    fill(disk);
    job.process->signal(SIGCONT);
    write("go", "");
    return job;
  }
  bool pauses(const Job& job, const std::string& disk) const {
    const std::string words = fmt::format("Paused: the disk of `{}`", (folder / disk).string());
    return eventually([&] { return read_text(job.err).find(words) != std::string::npos; });
  }
  void expect_whole_results(const Job& job) const {
    const Ending ending = job.wait();
    EXPECT_EQ(ending.code, 0) << ending.err;
    EXPECT_THAT(ending.err, Not(HasSubstr("failed")));
    for (const char* file : {"out/a/x", "out/b/x"}) EXPECT_EQ(read(file).size(), 100'000);
  }

  /// One task fills the disk and fails. The other writes meanwhile, and exits with `code` and no
  /// word once the first one's files are gone. Later tries just write.
  void fill_for_a_moment(const std::string& code) const {
    write("go", "");
    write_stage(fmt::format(R"sh(n="$HERE/{0}";
      await() {{ until [ "$@" ]; do sleep 0.02; done; }};
      if mkdir "$n.hog"; then
        await -e "$n.victim"; cat /dev/zero > hog; echo "$PWD/hog" > "$n.path"; mkdir "$n.full";
        await -e "$n.cut"; exit 1;
      elif mkdir "$n.victim"; then
        await -e "$n.full"; {1} 2>&-; mkdir "$n.cut"; await ! -e "$(cat "$n.path")"; exit {0};
      fi; {1})sh",
                            code, writes));
  }

  void add_node() {
    environment["GANTRY_SSH"] = "sh #";
    const std::string address = "ssh://box?folder=" + (folder / "node").string();
    EXPECT_EQ(gantry({"node", "add", "far", address}).code, 0);
  }
  /// Moves a program whose results, `big` and then `small`, come back to the disk `out`.
  Job start_moved_program() {
    add_node();
    // A tmpfs starts as a common folder, which is never sent.
    fs::permissions(folder / "out", fs::perms::owner_all);
    write("out/big", "old");
    write("out/.filler", std::string(15 << 20, 'x'));
    const fs::path own = std::exchange(program, "/bin/sh");
    return start({"-c", R"(cd out && exec "$@")", "sh", own, "exec", "--node", "far", "sh", "-c",
                  "seq 300000 > big; echo kept > small"});
  }
  static bool waits_for_big(const Job& job) {
    return eventually(
        [&] { return read_text(job.err).find("no room for `big`") != std::string::npos; });
  }

  const std::string writes = "head -c 100000 /dev/zero > x";
};

TEST_F(Disk, ThatIsFullAtTheStartIsWaitedFor) {
  write_stage(writes);
  write("go", "");
  for (const char* disk : {"home", "out"}) fill(disk);
  const Job job = start(run_on({"a", "b"}));
  for (const char* disk : {"home", "out"}) {
    ASSERT_TRUE(pauses(job, disk));
    EXPECT_FALSE(exists("a.count"));
    free(disk);
  }
  expect_whole_results(job);
}

TEST_F(Disk, OfTheResultsHoldsAFinishedTaskAndRepeatsNothing) {
  write_stage(writes);
  const Job job = start_and_fill("out");
  ASSERT_TRUE(pauses(job, "out"));
  EXPECT_THAT(gantry({"status"}).out, AllOf(HasSubstr("Paused: the disk"), HasSubstr("free")));
  EXPECT_FALSE(exists("out/a/x"));
  EXPECT_FALSE(exists("b.count"));
  free("out");
  expect_whole_results(job);
  EXPECT_EQ(read("a.count"), "\n");
}

TEST_F(Disk, OfTheStateFolderPausesTheRunAndItsDatabaseStaysSound) {
  write_stage(writes);
  const Job job = start_and_fill("home");
  ASSERT_TRUE(pauses(job, "home"));
  free("home");
  expect_whole_results(job);
  EXPECT_THAT(gantry({"status"}).out, HasSubstr("2 done"));
}

TEST_F(Disk, ThatCutsAFileShortIsNoticedThoughTheCommandSaysNothing) {
  // Only the first try hogs the disk, and that is over when its folder is removed.
  write_stage(R"(ln -sT "$PWD" "$HERE/once" && cat /dev/zero > hog; )" + writes + " 2>&-; true");
  write("go", "");
  const Job job = start(run_on({"a", "b"}, {"--cores", "1"}));
  ASSERT_TRUE(pauses(job, "home"));
  ASSERT_TRUE(eventually([&] { return !exists("once"); }));
  mount(nullptr, (folder / "home").c_str(), nullptr, MS_REMOUNT, "size=32m");
  expect_whole_results(job);
}

TEST_F(Disk, ThatHoldsOneScanAtATimeServesThemAll) {
  write_stage("head -c 10000000 /dev/zero > big && sleep 0.5 && " + writes);
  write("go", "");
  expect_whole_results(start(run_on({"a", "b"}, {"--cores", "2"})));
}

TEST_F(Disk, ThatANeighbourFilledForAMomentSpoilsNoResult) {
  for (const char* code : {"0", "1"}) {
    SCOPED_TRACE(code);
    fill_for_a_moment(code);
    expect_whole_results(start(run_on({"a", "b"}, {"--cores", "2"})));
  }
}

TEST_F(Disk, ThatTheUserClearsBeforeATaskEndsSpoilsNoResult) {
  write_stage(writes + R"( 2>&-; mkdir -p "$HERE/cut";
      until [ -e "$HERE/cleared" ]; do sleep 0.02; done)");
  const Job job = start_and_fill("home");
  ASSERT_TRUE(pauses(job, "home"));
  ASSERT_TRUE(eventually([&] { return exists("cut"); }));
  free("home");
  write("cleared", "");
  expect_whole_results(job);
}

TEST_F(Disk, ThatIsTooSmallForOneTaskIsNotTriedAgainAndAgain) {
  write_stage("head -c 20000000 /dev/zero > big && " + writes);
  write("go", "");
  const Job job = start(run_on({"a", "b"}, {"--cores", "1"}));
  ASSERT_TRUE(pauses(job, "home"));
  std::this_thread::sleep_for(std::chrono::seconds(1));
  EXPECT_LE((read("a.count") + read("b.count")).size(), 2);
  mount(nullptr, (folder / "home").c_str(), nullptr, MS_REMOUNT, "size=32m");
  expect_whole_results(job);
}

TEST_F(Disk, OfANodeThatCutsAFileShortIsNoticedThoughTheCommandSaysNothing) {
  const fs::path disk = folder / "node";
  fs::create_directory(disk);
  ASSERT_EQ(mount("tmpfs", disk.c_str(), "tmpfs", 0, "size=4g,mode=700"), 0);
  add_node();
  const fs::space_info space = fs::space(disk);
  const std::string size = fmt::format("size={}", space.capacity - space.free + (32 << 20));
  mount(nullptr, disk.c_str(), nullptr, MS_REMOUNT, size.c_str());
  write_stage(R"(mkdir "$HERE/once" && cat /dev/zero > hog; )" + writes + " 2>&-; true");
  write("go", "");
  const Ending ending = gantry(run_on({"a"}, {"--node", "far"}));
  EXPECT_EQ(ending.code, 0);
  EXPECT_THAT(ending.err, HasSubstr("Its disk is full"));
  EXPECT_EQ(read("out/a/x").size(), 100'000);
}

TEST_F(Disk, AMovedProgramsResultsWaitOnTheNodeForRoom) {
  const Job job = start_moved_program();
  ASSERT_TRUE(waits_for_big(job)) << read_text(job.err);
  EXPECT_EQ(read("out/big") + read("out/small"), "oldkept\n");
  fs::remove(folder / "out/.filler");
  const Ending ending = job.wait();
  EXPECT_EQ(ending.code, 0) << ending.err;
  std::string numbers;
  for (int number = 1; number <= 300000; ++number) numbers += fmt::format("{}\n", number);
  EXPECT_TRUE(read_text(folder / "out/big", 4 << 20) == numbers);
  EXPECT_EQ(std::distance(fs::directory_iterator(folder / "out"), {}), 2);
}

TEST_F(Disk, AnInterruptEndsAMovedProgramsWaitForRoom) {
  const Job job = start_moved_program();
  ASSERT_TRUE(waits_for_big(job)) << read_text(job.err);
  job.process->signal(SIGINT);
  const Ending ending = job.wait();
  EXPECT_EQ(ending.code, -SIGINT);
  EXPECT_THAT(ending.err, HasSubstr("Stopped before all"));
  EXPECT_EQ(read("out/big"), "old");
}

TEST_F(Disk, ScratchSpaceIsFreedAsScansFinish) {
  write("w.toml", shell_stage("one", "head -c 2000000 /dev/zero > big", "intermediates = ['big']") +
                      shell_stage("two", "wc -c < big > x", "after = ['one']\noutputs = ['x']"));
  std::vector<std::string> scans(20);
  for (int i = 0; std::string& scan : scans) scan = fmt::format("s{}", i++);
  EXPECT_EQ(gantry(run_on(scans, {"--cores", "1"})).code, 0);
  for (const std::string& scan : scans) EXPECT_EQ(read("out/" + scan + "/x"), "2000000\n");
}

TEST_F(Disk, AComplaintAboutSomeOtherDiskIsAFailure) {
  write_stage("echo 'tool: No space left on device'; exit 1");
  write("go", "");
  mount(nullptr, (folder / "home").c_str(), nullptr, MS_REMOUNT, "size=4g");
  EXPECT_THAT(gantry(run_on({"a"})).out, HasSubstr("1 failed"));
}

}  // namespace
}  // namespace gantry::testing
