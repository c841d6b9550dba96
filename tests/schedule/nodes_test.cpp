#include <gmock/gmock.h>

#include "tests/schedule/playground.h"

namespace gantry::testing {
namespace {

using std::chrono::seconds;

/// The run has the first node and two others, each of one core, on links of 100 MB/s.
RunOrder three_nodes(Policy policy, std::vector<Terms> terms = {{true}, {}, {}}) {
  RunOrder order{policy, std::vector(3, node_with(1))};
  order.nodes[1].name = "one";
  order.nodes[2].name = "two";
  for (Node& node : order.nodes) node.network = 100'000'000;
  order.terms = std::move(terms);
  return order;
}

std::vector<int> tasks_by_node(const Playground& ground) {
  std::vector<int> counts(3);
  for (const auto& task : ground.done) ++counts[task.placement.grant.node];
  return counts;
}

class OnNodes : public ::testing::TestWithParam<Policy> {
 public:
  OnNodes() { ground.scheduler.revise_run(1, three_nodes(GetParam())); }

  Playground ground{GetParam(), node_with(1)};
};

TEST_P(OnNodes, AClosedHomeRunsOnlyTheStepsThatMustRunThere) {
  Work work = *chain({{cores(1), 1}, {cores(1), 10}});
  work.steps[0].at_home = true;
  ground.add(std::make_shared<Work>(work), 4);
  ground.play();
  for (const auto& [placement, start, end] : ground.done) {
    EXPECT_EQ(placement.grant.node == 0, placement.task.stage == 0);
  }
  EXPECT_THAT(tasks_by_node(ground), ::testing::ElementsAre(4, 2, 2));
}

TEST_P(OnNodes, AScanStaysWithFilesThatAreSlowToMove) {
  Work work = *chain({{cores(1), 3}, {cores(1), 2}, {cores(1), 1}});
  for (Step& step : work.steps) step.output = {1'000'000'000};
  ground.add(std::make_shared<Work>(work), 9);
  ground.play();
  std::map<int, int> nodes;
  for (const auto& [placement, start, end] : ground.done) {
    EXPECT_EQ(nodes.try_emplace(placement.task.scan, placement.grant.node).first->second,
              placement.grant.node);
  }
  EXPECT_EQ(ground.done.size(), 27);
}

TEST_P(OnNodes, NothingStartsThatCannotEndInTime) {
  ground.scheduler.revise_run(
      1, three_nodes(GetParam(), {{true}, {false, seconds(250), seconds(1000)}, {}}));
  ground.add(chain({{cores(1), 100}}), 8);
  ground.play();
  EXPECT_THAT(tasks_by_node(ground), ::testing::ElementsAre(0, 2, 6));
}

TEST_P(OnNodes, AQuickStageDoesNotLetAnUntriedOneStartThatCannotEndInTime) {
  const Terms closing{false, seconds(250), seconds(1000)};
  ground.scheduler.revise_run(1, three_nodes(GetParam(), {{true}, closing, {}}));
  ground.add(chain({{cores(1), 100}, {cores(1), 300}}), 2);
  ground.error = [](const TaskKey& task) { return task.stage == 0 ? 0.01 : 1; };
  ground.play();
  ASSERT_EQ(ground.done.size(), 4);
  for (const auto& [placement, start, end] : ground.done) {
    if (placement.grant.node == 1) {
      EXPECT_LE(end, seconds(250));
    }
  }
}

TEST_P(OnNodes, TheInputsOfWaitingTasksGoAheadOnceAndTheTasksFollowThem) {
  Work work = *chain({{cores(1), 1}});
  work.input = {500'000'000};
  ground.add(std::make_shared<Work>(work), 6);
  ground.start();
  const std::vector<Placement> ahead = ground.scheduler.decide_prefetches();
  ASSERT_EQ(ahead.size(), 2);
  EXPECT_NE(ahead[0].grant.node, ahead[1].grant.node);
  EXPECT_TRUE(ground.scheduler.decide_prefetches().empty());
  ground.play();
  for (const auto& [placement, start, end] : ground.done) {
    for (const Placement& sent : ahead) {
      EXPECT_TRUE(sent.task != placement.task || sent.grant.node == placement.grant.node);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Policies, OnNodes,
                         ::testing::Values(Policy::kInterWorkflow, Policy::kBatch, Policy::kAuto));

TEST(Nodes, WorkAtHomeIsDoneWhileTheNodeStillComputes) {
  Playground ground(Policy::kAuto, node_with(1));
  RunOrder order = three_nodes(Policy::kAuto, {{true}, {}});
  order.nodes.pop_back();
  ground.scheduler.revise_run(1, order);
  Work work = *chain({{cores(1), 1}, {cores(1), 20}, {cores(1), 9}, {cores(1), 1}, {cores(1), 5}});
  work.steps.front().at_home = work.steps.back().at_home = true;
  ground.add(std::make_shared<Work>(work), 4);
  // The node's own work, and one scan's at home before and after it.
  EXPECT_EQ(ground.play(), seconds(1 + 4 * 30 + 5));
}

TEST(Nodes, APlanDoesNotCountOnADrainedNode) {
  Playground ground(Policy::kAuto, node_with(1));
  ground.scheduler.revise_run(1, three_nodes(Policy::kAuto, {{}, {}, {true}}));
  ground.add(chain({{cores(1), 10}}), 6);
  EXPECT_EQ(ground.scheduler.wanted_study({}).value().horizon, seconds(6 * 10 / 2));
}

TEST(Nodes, ANodeThatHasSlowedDownIsPassedOver) {
  Playground ground(Policy::kAuto, node_with(1));
  ground.scheduler.revise_run(1, three_nodes(Policy::kAuto));
  Work work = *chain(std::vector(10, std::pair{cores(1), 10}));
  for (Step& step : work.steps) step.kind = 0;
  ground.add(std::make_shared<Work>(work));
  ground.error = [&](const TaskKey& task) { return task.stage == 2 ? 8 : 1; };
  ground.play();
  EXPECT_EQ(ground.done[2].placement.grant.node, 1);
  EXPECT_EQ(ground.done[3].placement.grant.node, 2);
}

}  // namespace
}  // namespace gantry::testing
