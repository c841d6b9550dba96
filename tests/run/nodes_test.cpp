#include <future>
#include <thread>

#include "core/run/control.h"
#include "tests/run/pretend_node.h"
#include "tests/run/rig.h"
#include "tests/support/checks.h"

namespace gantry::testing {
namespace {
namespace fs = std::filesystem;

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::UnorderedElementsAre;
using Health = MachineState::Health;

/// The middle stages may leave home.
constexpr std::string_view kBuiltinChain = R"(
[[stage]]
name = "read"
builtin = "read"
intermediates = ["scan.raw"]
[[stage]]
name = "first"
builtin = "check"
after = ["read"]
intermediates = ["note.txt"]
[[stage]]
name = "second"
builtin = "check"
after = ["first"]
reads = ["scan.raw"]
intermediates = ["copy.txt"]
[[stage]]
name = "last"
builtin = "measure"
after = ["second"]
reads = ["scan.raw", "copy.txt"]
outputs = ["stats/volumes.json"]
)";

class Nodes : public Rig {
 public:
  Nodes() {
    write("Lovelace.txt", "42 calm\n");
    connect = [this](const KnownNode& known, const std::string&) {
      return node_of_one(known.node.name == "one" ? one : two);
    };
    NodeList list{Home(folder / home)};
    list.put({one->node});
    list.put({two->node});
    settings.nodes = {"one"};
    workflow = shell_stage("a", "cat $1 > x", "intermediates = ['x']") +
               shell_stage("b", "cat x > y; echo $WHERE > where",
                           "after = ['a']\noutputs = ['y', 'where']");
  }

  /// Each attempt, as "stage node outcome".
  std::vector<std::string> attempts() const {
    std::vector<std::string> all;
    for (const Span& span : timeline().spans) {
      all.push_back(fmt::format("{} {} {}", span.stage, span.node, name_of(span.outcome)));
    }
    return all;
  }

  bool use(const std::string& node, bool is_used) const {
    return Client::connect(Home(folder / home))->use_node(1, node, is_used);
  }

  std::shared_ptr<PretendMachine> one = std::make_shared<PretendMachine>("one");
  std::shared_ptr<PretendMachine> two = std::make_shared<PretendMachine>("two");
};

TEST_F(Nodes, ARunUsesOnlyTheNodesThatItNamesAndLeavesNothingThere) {
  EXPECT_EQ(run({"Lovelace.txt"}).done, 1);
  EXPECT_THAT(attempts(), ElementsAre("a one done", "b one done"));
  EXPECT_EQ(read("out/Lovelace/y"), "42 calm\n");
  EXPECT_EQ(one->files_sent, 1);
  EXPECT_EQ(one->holders(), 0);
  EXPECT_THAT(one->all_told(), AllOf(HasSubstr("scan-1.txt"), Not(HasSubstr("Lovelace"))));
}

TEST_F(Nodes, BuiltinStagesThatSeeTheNameStayAtHomeAndOnlyWhatTheyReadComesBack) {
  workflow = kBuiltinChain;
  EXPECT_EQ(run({"Lovelace.txt"}).done, 1);
  EXPECT_THAT(attempts(), ElementsAre("read local done", "first one done", "second one done",
                                      "last local done"));
  EXPECT_EQ(one->files_fetched, 1);
  EXPECT_THAT(one->all_told(), Not(HasSubstr("Lovelace")));
}

TEST_F(Nodes, OnlyTheFilesThatACommandNamesBesideTheWorkflowGoWithIt) {
  write("tool.sh", "#!/bin/sh\ncat \"$1\" > y; ls \"$(dirname \"$1\")\" >> y\n");
  write("atlas", "map\n");
  fs::permissions(folder / "tool.sh", fs::perms::owner_all);
  workflow =
      "[[stage]]\nname = 's'\ncommand = ['./tool.sh', '{workflow_dir}/atlas']\noutputs = ['y']\n"
      "[[stage]]\nname = 't'\nafter = ['s']\ncommand = ['ls', '{workflow_dir}']\n";
  EXPECT_EQ(run({"Lovelace.txt"}).done, 1);
  EXPECT_EQ(read("out/Lovelace/y"), "map\natlas\ntool.sh\n");
  EXPECT_THAT(attempts(), ElementsAre("s one done", "t local done"));
}

TEST_F(Nodes, OnlyTheUnfinishedTaskOfALostMachineRunsAgain) {
  one->before_task = [&](const RemoteTask& task, auto&) {
    if (task.action.stage != "b") return;
    use("two", true);
    one->health = Health::kGone;
  };
  EXPECT_EQ(run({"Lovelace.txt"}).done, 1);
  EXPECT_THAT(attempts(), ElementsAre("a one done", "b one interrupted", "b two done"));
  EXPECT_EQ(read("out/Lovelace/y"), "42 calm\n");
}

TEST_F(Nodes, BuiltinIntermediatesThatGoWithTheirMachineAreMadeAgain) {
  workflow = kBuiltinChain;
  one->before_task = [&](const RemoteTask& task, auto&) {
    if (task.action.stage != "second") return;
    use("two", true);
    one->health = Health::kGone;
  };
  EXPECT_EQ(run({"Lovelace.txt"}).done, 1);
  EXPECT_THAT(attempts(), ElementsAre("read local done", "first one done", "second one interrupted",
                                      "first two done", "second two done", "last local done"));
}

TEST_F(Nodes, AScanThatWasSentAheadIsKnownToHaveGoneThere) {
  one->node.cores = 1;
  write("first", std::string(1 << 20, 'a'));
  write("second", std::string(1 << 20, 'b'));
  // The task at home ends last, or the other might get a twin there.
  workflow =
      shell_stage("s", fmt::format(R"([ -n "$WHERE" ] || until [ -e {}/go ]; do sleep 0.02; done)",
                                   folder.path().string()));
  one->before_task = [&](const RemoteTask&, auto&) {
    use("local", true);
    use("one", false);
    write("began", "");
  };
  auto tally = std::async(std::launch::async, [&] { return run({"first", "second"}); });
  EXPECT_TRUE(
      eventually([&] { return exists("began") && Store(Home(folder / home)).tally(1).done == 1; }));
  write("go", "");
  EXPECT_EQ(tally.get().done, 2);
  EXPECT_THAT(attempts(), UnorderedElementsAre("s one done", "s local done"));
  Store store{Home(folder / home)};
  for (const Scan& scan : scans())
    EXPECT_THAT(store.machines_of(scan.instance), ElementsAre("one"));
}

TEST_F(Nodes, AScanFailsWithTheCauseWhenNoNodeIsLeft) {
  one->health = Health::kGone;
  EXPECT_EQ(run({"Lovelace.txt"}).failed, 1);
  EXPECT_EQ(scans()[0].cause, "No node is left for it. The node fell over.");
}

TEST_F(Nodes, TheTaskOfASilentMachineGetsATwin) {
  one->before_task = [&](const RemoteTask& task, auto&) {
    if (task.action.stage != "b") return;
    one->health = Health::kSilent;
    use("local", true);
  };
  EXPECT_EQ(run({"Lovelace.txt"}).done, 1);
  EXPECT_THAT(attempts(), ElementsAre("a one done", "b one cancelled", "b local done"));
}

TEST_F(Nodes, AStragglerGetsATwinAndOnlyTheFirstToEndIsPublished) {
  write("other.txt", "7 calm\n");
  workflow = shell_stage("s", "echo $WHERE > where", "outputs = ['where']");
  std::atomic<int> tasks = 0;
  one->before_task = [&](const RemoteTask&, const std::stop_token& stop) {
    if (++tasks == 1) return;
    use("two", true);
    while (!stop.stop_requested()) std::this_thread::sleep_for(std::chrono::milliseconds(5));
  };
  EXPECT_EQ(run({"Lovelace.txt", "other.txt"}).done, 2);
  EXPECT_THAT(attempts(), UnorderedElementsAre("s one done", "s one cancelled", "s two done"));
  EXPECT_THAT((std::array{read("out/Lovelace/where"), read("out/other/where")}),
              UnorderedElementsAre("one\n", "two\n"));
}

TEST_F(Nodes, AStragglerThatFailsGetsOnlyOneTwin) {
  write("slow.txt", "slow");
  settings.nodes = {"one", "two"};
  workflow = shell_stage("s", "if grep -q slow $1; then sleep 3; exit 1; fi");
  EXPECT_EQ(run({"Lovelace.txt", "slow.txt"}).failed, 1);
  EXPECT_LE(attempts().size(), 3);
}

TEST_F(Nodes, ATaskThatRunsOutOfMemoryGetsNoMoreThanItsNodesHave) {
  one->node.memory = mebibytes(100);
  workflow = shell_stage("s", "echo out of memory; exit 1");
  EXPECT_EQ(run({"Lovelace.txt"}).failed, 1);
  EXPECT_EQ(timeline().spans.back().reserved[Column::kMemory], mebibytes(100).count);
}

TEST_F(Nodes, ADrainedNodeEndsItsTaskAndHandsItsFilesOn) {
  workflow = kBuiltinChain;
  one->before_task = [&](const RemoteTask&, auto&) {
    EXPECT_THROW(use("one", false), Error);
    use("local", true);
    use("one", false);
  };
  EXPECT_EQ(run({"Lovelace.txt"}).done, 1);
  EXPECT_THAT(attempts(), ElementsAre("read local done", "first one done", "second local done",
                                      "last local done"));
}

TEST_F(Nodes, TheTimelineTellsThatADrainedNodeTakesTasksAgain) {
  settings.nodes = {"one"};
  one->before_task = [&](const RemoteTask& task, auto&) {
    if (task.action.stage != "a") return;
    use("two", true);
    use("one", false);
    use("one", true);
  };
  EXPECT_EQ(run({"Lovelace.txt"}).done, 1);
  std::vector<NodeState> states;
  for (const Marker& marker : timeline().markers) {
    if (marker.node == "one") states.push_back(marker.state);
  }
  EXPECT_THAT(states, ElementsAre(NodeState::kUp, NodeState::kDraining, NodeState::kUp));
}

TEST_F(Nodes, AReplyCannotWriteOutsideTheTasksOwnFiles) {
  std::vector<std::string> names{"y/../../../escaped", (folder / "escaped").string(), "escaped"};
  one->before_reply = [&](RemoteResult& reply) {
    if (names.empty()) return;
    reply.made.push_back(reply.made[0]);
    reply.made.back().name = names.back();
    names.pop_back();
  };
  workflow = shell_stage("s", "echo a > y", "outputs = ['y']");
  EXPECT_EQ(run({"Lovelace.txt"}).done, 1);
  EXPECT_THAT(attempts(), ElementsAre("s one interrupted", "s one interrupted", "s one interrupted",
                                      "s one done"));
  EXPECT_EQ(one->files_fetched, 1);
}

}  // namespace
}  // namespace gantry::testing
