#include <csignal>
#include <sstream>

#include "tests/remote/station.h"

namespace gantry::testing {
namespace {
namespace fs = std::filesystem;
using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::UnorderedElementsAre;
using Health = MachineState::Health;

class NodeTasks : public Station {
 public:
  /// Notes each start, and waits for the file `go`.
  RemoteTask held_task() {
    return task("echo $$ >> $2/starts; until [ -e $2/go ]; do sleep 0.02; done; echo done > out");
  }
  bool has_started() const {
    return eventually([&] { return read("starts").ends_with('\n'); });
  }
  bool is_alive() const { return kill(std::stoi(read("starts")), 0) == 0; }

  RemoteTask on_gpu(RemoteTask task, std::int64_t gibibytes) {
    task.action.gpu = gpu.gpus()[0];
    task.action.amounts[Column::kGpuMemory] = gibibytes << 30;
    return task;
  }
};

TEST_F(NodeTasks, FindTheirFilesAndGiveWhatTheyDeclared) {
  const Desktop desktop = connect();
  const Cargo shown = cargo("earlier", "1"), input = cargo("scan", "2");
  Cargo tool = cargo("tool",
                     "#!/bin/sh\nmkdir -p out/empty; cat earlier $1 > out/sum; ln -s $1 out/link; "
                     "echo said; touch litter");
  tool.parcel.is_executable = true;
  desktop->send(kScan, {shown, input, tool}, {});
  RemoteTask work = task("");
  work.action.command = {"./tool", "{input}"};
  work.shown = {shown.parcel};
  work.workflow_files = {tool.parcel};
  work.inputs = {input.parcel};
  work.input = "scan";

  const Moment before = remote::now();
  std::optional<Moment> told;
  const RemoteResult result =
      desktop->run(work, [&](Moment start, const Usage&) { told = start; }, {});
  ASSERT_EQ(result.result.outcome, Outcome::kDone) << result.result.cause;
  EXPECT_EQ(result.log, "said\n");
  EXPECT_EQ(told, result.start);
  EXPECT_TRUE(before <= result.start && result.start <= result.end && result.end <= remote::now());
  std::map<std::string, std::string> made;
  for (const Parcel& parcel : result.made) {
    made[parcel.name] = parcel.hash.empty() ? "folder" : fetch(desktop, parcel);
  }
  EXPECT_EQ(made,
            (std::map<std::string, std::string>{
                {"out", "folder"}, {"out/empty", "folder"}, {"out/sum", "12"}, {"out/link", "2"}}));
  desktop->forget(kScan);
  EXPECT_TRUE(eventually([&] { return stored().empty(); }));
}

TEST_F(NodeTasks, WriteTheirTemporaryFilesInTheAgentsFolder) {
  const std::string log = connect().run(task("echo $TMPDIR $CUDA_CACHE_PATH $XDG_CACHE_HOME")).log;
  std::istringstream words(log);
  std::vector<std::string> folders(std::istream_iterator<std::string>(words), {});
  EXPECT_EQ(folders.size(), 3U);
  EXPECT_THAT(folders, ::testing::Each(::testing::StartsWith(fs::canonical(options.folder))));
}

TEST_F(NodeTasks, FailWithTheirOwnCause) {
  const Desktop desktop = connect();
  EXPECT_EQ(desktop.run(task("echo no licence; exit 3")).result.cause,
            "Stage `work` exited with code 3: no licence");
  EXPECT_EQ(desktop.run(task("echo CUDA out of memory; exit 1")).result.lacked, Column::kGpuMemory);
  EXPECT_THAT(desktop.run(task("mkfifo out")).result.cause, HasSubstr("special file"));
  RemoteTask slow = task("sleep 100");
  slow.action.timeout = 50ms;
  EXPECT_THAT(desktop.run(slow).result.cause, HasSubstr("timeout"));
}

TEST_F(NodeTasks, ThatFillTheDiskAreTheMachinesFault) {
  const Desktop desktop = connect();
  EXPECT_THAT([&] { desktop.run(task("echo write error: Disk quota exceeded; exit 1")); },
              fails_with("`far`", "running a task", "disk is full", "?folder="));
}

TEST_F(NodeTasks, ThatChangeWhatTheyWereShownFailAndSpoilNothing) {
  const Desktop desktop = connect();
  const Cargo shown = cargo("earlier", "right");
  for (const bool is_vandal : {true, false}) {
    desktop->send(kScan, {shown}, {});
    RemoteTask work = task(is_vandal ? "chmod u+w earlier; echo wrong >> earlier" : "cat earlier");
    work.shown = {shown.parcel};
    const RemoteResult result = desktop.run(work);
    EXPECT_THAT(is_vandal ? result.result.cause : result.log,
                HasSubstr(is_vandal ? "changed `earlier`" : "right"));
  }
}

TEST_F(NodeTasks, CannotMakeTheAgentTakeAFileThatIsNotTheirs) {
  const Desktop desktop = connect();
  write("elsewhere/file", "mine");
  const fs::perms mode = fs::status(folder / "elsewhere/file").permissions();
  RemoteTask work = task("rmdir out; ln -s $2/elsewhere out");
  work.declared = {"out/file"};
  EXPECT_EQ(fetch(desktop, desktop.run(work).made.at(0)), "mine");
  desktop->close(false);
  EXPECT_EQ(read("elsewhere/file"), "mine");
  EXPECT_EQ(fs::status(folder / "elsewhere/file").permissions(), mode);
}

TEST_F(NodeTasks, WithANameOutsideTheirFolderAreRefused) {
  const Desktop desktop = connect();
  RemoteTask work = task("touch $2/ran");
  work.declared = {"../../../../escaped/file"};
  EXPECT_THAT([&] { desktop.run(work); }, fails_with("bad file name"));
  EXPECT_FALSE(exists("ran"));
}

TEST_F(NodeTasks, EndWhenTheyAreStoppedAlsoDuringABreak) {
  const Desktop desktop = connect();
  std::stop_source stop;
  auto result = desktop.start(held_task(), stop.get_token());
  ASSERT_TRUE(has_started());
  desktop.wire->is_down = true;
  stop.request_stop();
  EXPECT_THROW(result.get(), MachineFault);
  desktop.wire->is_down = false;
  EXPECT_TRUE(eventually([&] { return !is_alive() && stored().empty(); }));
}

TEST_F(NodeTasks, OutliveSilenceAndABreakAndRunOnceThoughTheirReplyWasLost) {
  const Desktop desktop = connect();
  auto result = desktop.start(held_task());
  ASSERT_TRUE(has_started());
  const std::string starts = read("starts");
  desktop.wire->loses_replies = true;
  write("go", "");
  ASSERT_TRUE(eventually([&] { return !is_alive() && desktop.health() == Health::kSilent; }));
  desktop.wire->lasts = 0;
  ASSERT_TRUE(eventually([&] { return desktop.wire->connections > 1; }));
  desktop.wire->loses_replies = false;
  desktop.wire->lasts = INT64_MAX;
  EXPECT_EQ(fetch(desktop, result.get().made.at(0)), "done\n");
  EXPECT_EQ(read("starts"), starts);
  EXPECT_EQ(desktop.health(), Health::kUp);
}

TEST_F(NodeTasks, GoWithAnAbandonedSession) {
  options.session_life = 300ms;
  options.idle = 2s;
  const Desktop desktop = connect("desk", {.name = "far", .patience = 0s});
  desktop.run(task("echo data > out"));
  desktop.wire->is_down = true;
  EXPECT_TRUE(daemon.get());
  EXPECT_FALSE(exists("node"));
  EXPECT_TRUE(eventually([&] { return desktop.health() == Health::kGone; }));
  EXPECT_THAT(desktop->take_notices(), ElementsAre(HasSubstr("`far`")));
}

TEST_F(NodeTasks, AreGivenUpOnALinkThatBreaksAsSoonAsItIsUsed) {
  const Desktop desktop = connect("desk", {.name = "far", .patience = 1s});
  desktop.wire->lasts = 1000;
  const Cargo file = cargo("a", noise(1 << 20));
  EXPECT_THAT([&] { desktop->send(kScan, {file}, {}); }, fails_with("`far`", "Check the network"));
}

TEST_F(NodeTasks, AreNotBlamedWhenTheirMachineIsLetGo) {
  const Desktop desktop = connect();
  auto result = desktop.start(held_task());
  ASSERT_TRUE(has_started());
  desktop->close(false);
  EXPECT_THROW(result.get(), MachineFault);
  EXPECT_FALSE(is_alive());
}

TEST_F(NodeTasks, AreLostWithARestartedDaemon) {
  const Desktop desktop = connect();
  auto result = desktop.start(held_task());
  ASSERT_TRUE(has_started());
  stop_daemon();
  EXPECT_FALSE(is_alive());
  start_daemon();
  EXPECT_THAT([&] { result.get(); }, fails_with("`far`", "restarted"));
  EXPECT_TRUE(desktop->was_forgotten());
}

TEST_F(NodeTasks, OfADesktopsOldEngineEndWhenItsNewOneComesButNotForOthers) {
  const Desktop old = connect();
  old->send(kScan, {cargo("a", "voxels")}, {});
  auto result = old.start(held_task());
  ASSERT_TRUE(has_started());
  connect("another");
  connect("");
  EXPECT_TRUE(is_alive());
  const Desktop fresh = connect();
  EXPECT_FALSE(is_alive());
  EXPECT_THAT(stored(), IsEmpty());
  EXPECT_THAT([&] { result.get(); }, fails_with("taken over"));
  EXPECT_FALSE(old->was_forgotten());
}

TEST_F(NodeTasks, OfTwoDesktopsTakeTurnsAndNeverOvercommitAGpu) {
  const std::array desktops{connect("a"), connect("b")};
  [[maybe_unused]] auto blocker = desktops[0].start(on_gpu(held_task(), 8));
  ASSERT_TRUE(has_started());
  constexpr int kEach = 6;
  std::vector<std::future<RemoteResult>> results;
  for (const char name : {'a', 'b'}) {
    for (int i = 0; i < kEach; ++i) {
      const auto script = fmt::format(
          "printf {} >> $2/trace; echo $$ >> $2/ids; "
          "until [ -e $2/go-$$ ]; do sleep 0.02; done; printf . >> $2/trace",
          name);
      results.push_back(desktops[name - 'a'].start(on_gpu(task(script), 3)));
    }
  }
  std::this_thread::sleep_for(2s);
  EXPECT_FALSE(exists("trace"));
  write("go", "");
  // In the order of their starts, and each only when the next is running.
  for (int i = 0; i < 2 * kEach; ++i) {
    EXPECT_TRUE(eventually(
        [&] { return std::ranges::count(read("ids"), '\n') >= std::min(i + 2, 2 * kEach); }));
    std::istringstream ids(read("ids"));
    std::string id;
    for (int n = 0; n <= i; ++n) ids >> id;
    write("go-" + id, "");
  }
  for (auto& result : results) EXPECT_EQ(result.get().result.outcome, Outcome::kDone);

  int running = 0, most = 0;
  std::string order;
  for (const char event : read("trace")) {
    most = std::max(most, running += event == '.' ? -1 : 1);
    if (event != '.') order += event;
  }
  EXPECT_EQ(most, 2);
  // First come, first served would give aaaaaa.
  EXPECT_GE(std::ranges::count(order.substr(0, kEach), 'b'), 2) << order;
  EXPECT_GE(std::ranges::count(order.substr(0, kEach), 'a'), 2) << order;
}

TEST_F(NodeTasks, WaitForWhatOtherAccountsHoldOfAGpu) {
  const Desktop desktop = connect();
  gpu.free = mebibytes(1024).count;
  ASSERT_TRUE(eventually([&] {
    return desktop->state().outside["GPU-a"][Column::kGpuMemory] == mebibytes(7 * 1024).count;
  }));
  auto result = desktop.start(on_gpu(task("echo $CUDA_VISIBLE_DEVICES"), 2));
  EXPECT_EQ(result.wait_for(500ms), std::future_status::timeout);
  gpu.free = PretendGpu::kMemory.count;
  EXPECT_EQ(result.get().log, "GPU-a\n");
}

TEST_F(NodeTasks, AreOfferedOnlyWhatTheAddressAndTheTimeLimitAllow) {
  options.time_limit = 1h;
  const auto address = remote::parse_address("ssh://far?cores=64&memory=64MiB&gpu_memory=32MiB");
  const MachineState state = connect("desk", {.name = "far", .address = address})->state();
  EXPECT_EQ(state.node.name, "far");
  EXPECT_EQ(state.node.cores, 4);
  EXPECT_EQ(state.node.memory, mebibytes(64));
  EXPECT_THAT(state.node.gpus, UnorderedElementsAre(Field(&Gpu::memory, mebibytes(32))));
  EXPECT_LT(std::chrono::abs(*state.closes - remote::now() - 1h), 1min);
}

}  // namespace
}  // namespace gantry::testing
