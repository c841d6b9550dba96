#include "core/schedule/bounds.h"
#include "core/schedule/explain.h"
#include "core/schedule/fit.h"
#include "tests/schedule/playground.h"
#include "tests/support/checks.h"

namespace gantry::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::UnorderedElementsAre;

constexpr std::array kPacking{Policy::kInterWorkflow, Policy::kBatch, Policy::kAuto};

/// A scan of one task for each demand.
Playground with_tasks(Policy policy, const std::vector<Demand>& demands,
                      const Node& node = node_with(4)) {
  Playground ground(policy, node);
  for (const Demand& demand : demands) ground.add(chain({{demand, 1}}));
  return ground;
}

/// Starts what the policy places, and gives `fact` of each.
template <class Fact>
std::vector<int> start(Playground& ground, Fact fact) {
  std::vector<int> facts;
  for (const Placement& placement : ground.start()) facts.push_back(fact(placement));
  return facts;
}

int scan_of(const Placement& placement) { return placement.task.scan; }
int threads_of(const Placement& placement) { return placement.grant.threads(); }
int gpu_of(const Placement& placement) { return placement.grant.gpu.value_or(-1); }

std::vector<std::string> reasons(const Playground& ground) {
  std::vector<std::string> sentences;
  for (const Wait& wait : ground.scheduler.waits(1, 10)) {
    sentences.push_back(explain(wait, [](const TaskKey& t) { return fmt::format("#{}", t.scan); }));
  }
  return sentences;
}

TEST(Policy, AnExclusiveGpuRunsOneTaskAtATime) {
  Node node = node_with(4);
  node.gpus[0].is_exclusive = true;
  auto ground =
      with_tasks(Policy::kInterWorkflow, std::vector(4, share_of(Column::kGpuMemory, 10)), node);
  EXPECT_THAT(start(ground, gpu_of), ElementsAre(0, 1, 1, 1));
}

TEST(Policy, EachStartsWhatItsRuleAllows) {
  const std::vector demands{share_of(Column::kDisk, 60), share_of(Column::kDisk, 30),
                            share_of(Column::kDisk, 70), share_of(Column::kDisk, 5)};
  const auto started = [&](std::string_view name) {
    auto ground = with_tasks(parse_policy(name), demands);
    return start(ground, scan_of);
  };
  EXPECT_THAT(started("serial"), ElementsAre(0));
  EXPECT_THAT(started("unrestricted"), ElementsAre(0, 1, 2, 3));
  EXPECT_THAT(started("inter-workflow"), ElementsAre(0, 1, 3));
  EXPECT_THAT(started("batch"), UnorderedElementsAre(1, 2));
  EXPECT_THAT([] { parse_policy("cereal"); }, fails_with("Did you mean `serial`?"));
}

TEST(Policy, AWaitingTaskIsToldWhatIsFullAndWhoHoldsIt) {
  Node node = node_with(4);
  node.gpus.pop_back();
  const auto gpu = [](int percent) { return share_of(Column::kGpuMemory, percent); };
  auto ground =
      with_tasks(Policy::kInterWorkflow, {gpu(30), gpu(45), gpu(40), cores(3), cores(2)}, node);
  ground.start();
  EXPECT_THAT(reasons(ground),
              ElementsAre("needs 40% of GPU 0's memory; 25% is free; held by #1 and #0",
                          "needs 2 cores; 1 of 4 is free; held by #3"));
}

TEST(Policy, MemoryThatOtherProgramsHoldIsNotHandedOut) {
  for (const Policy policy : kPacking) {
    auto ground = with_tasks(policy, std::vector(2, share_of(Column::kMemory, 40)));
    ground.scheduler.set_outside_load("local", "", {{0, mebibytes(300).count}});
    EXPECT_THAT(start(ground, scan_of), ElementsAre(0));
    EXPECT_THAT(reasons(ground),
                ElementsAre("needs 40% of the memory; 30% is free; held by other programs and #0"));
    ground.scheduler.set_outside_load("local", "", {});
    EXPECT_THAT(start(ground, scan_of), ElementsAre(1));
  }
}

TEST(Policy, GpusAreSeparateResources) {
  Demand demand;
  demand.cells[Column::kGpuMemory] = {mebibytes(300).count};
  for (const Policy policy : kPacking) {
    // Four would fit in their sum.
    auto ground = with_tasks(policy, std::vector(4, demand));
    EXPECT_THAT(start(ground, gpu_of), UnorderedElementsAre(0, 1, 0));
  }
}

TEST(Policy, RulesKeepStagesApartAndLimitTheirNumber) {
  for (const Policy policy : kPacking) {
    Playground ground(policy, node_with(8), {{2, 0}, {{1}, {0}}});
    ground.add(chain({{cores(1), 1}, {cores(1), 2}}), 5);
    ground.play();
    ASSERT_EQ(ground.done.size(), 10U);
    for (const auto& task : ground.done) {
      std::array<int, 2> beside{};
      for (const auto& other : ground.done) {
        if (other.start <= task.start && task.start < other.end)
          ++beside[other.placement.task.stage];
      }
      EXPECT_LE(beside[0], 2);
      EXPECT_EQ(beside[0] * beside[1], 0);
    }
  }
}

TEST(Policy, IdleCoresGoToFewScansAndNotToMany) {
  const auto threads = [](Policy policy, int scans, int useful) {
    auto ground = with_tasks(policy, std::vector(scans, cores(1, useful)), node_with(8));
    return start(ground, threads_of);
  };
  for (const Policy policy : kPacking) {
    EXPECT_THAT(threads(policy, 1, 16), ElementsAre(8));
    EXPECT_THAT(threads(policy, 1, 3), ElementsAre(3));
    EXPECT_THAT(threads(policy, 3, 16), ElementsAre(3, 3, 2));
    EXPECT_EQ(threads(policy, 20, 16), std::vector(8, 1));
  }
}

TEST(Policy, ALoneScansFirstStageIsServedInFullBeforeItsSibling) {
  const auto threads = [](int count) {
    Work siblings = *chain({{cores(1, 4), 1}, {cores(1, 4), 1}});
    siblings.steps[1].after.clear();
    Playground ground(Policy::kInterWorkflow, node_with(count));
    ground.add(std::make_shared<Work>(siblings));
    return start(ground, threads_of);
  };
  EXPECT_THAT(threads(2), ElementsAre(2));
  EXPECT_THAT(threads(6), ElementsAre(4, 2));
}

TEST(Policy, TheCpuShareSetsTheThreads) {
  auto ground = with_tasks(
      Policy::kInterWorkflow,
      {share_of(Column::kCpu, 50), share_of(Column::kCpu, 33), share_of(Column::kCpu, 1)},
      node_with(6));
  EXPECT_THAT(start(ground, threads_of), ElementsAre(3, 2, 1));
}

TEST(Policy, RunsShareTheNodeAndKeepTheirOwnLimits) {
  auto ground = with_tasks(Policy::kInterWorkflow, std::vector(5, cores(1)), node_with(1));
  ground.scheduler.add_run(2, {Policy::kAuto, {node_with(3)}});
  ground.add(chain({{cores(1), 1}}), 5, 2);
  EXPECT_THAT(start(ground, [](const Placement& p) { return static_cast<int>(p.task.run); }),
              ElementsAre(1, 2, 2));
}

TEST(Policy, ARunsLargeTaskIsNotStarvedByAnothersSmallOnes) {
  Playground ground(Policy::kInterWorkflow, node_with(2));
  ground.add(chain({{cores(1), 1}}));
  ground.add(chain({{cores(1), 2}}), 50);
  ground.start();
  ground.scheduler.add_run(2, {Policy::kInterWorkflow, {node_with(2)}});
  ground.add(chain({{cores(2), 1}}), 1, 2);
  ground.play();
  const auto large =
      std::ranges::find(ground.done, 2, [](const auto& t) { return t.placement.task.run; });
  EXPECT_EQ(large->start, 2s);
}

TEST(Policy, PausedScansWaitAndHurriedOnesGoFirst) {
  for (const Policy policy : kPacking) {
    auto ground = with_tasks(policy, std::vector(4, cores(1)), node_with(1));
    ground.scheduler.pause({1, 0}, true);
    ground.scheduler.hurry({1, 2});
    ground.scheduler.hurry({1, 3});
    EXPECT_EQ(ground.play(), 3s);
    EXPECT_THAT(reasons(ground), ElementsAre("is paused"));
    ground.scheduler.pause({1, 0}, false);
    ground.play();
    EXPECT_THAT(
        (std::array{ground.end_of(3), ground.end_of(2), ground.end_of(1), ground.end_of(0)}),
        ElementsAre(1s, 2s, 3s, 4s));
  }
}

TEST(Policy, WhatARunningTaskGivesBackIsFreedOnlyOnce) {
  const Demand all = share_of(Column::kCpu, 100);
  auto ground = with_tasks(Policy::kInterWorkflow, {all, all, all});
  EXPECT_THAT(start(ground, scan_of), ElementsAre(0));
  ground.scheduler.give_back({0, 1, 0});
  EXPECT_THAT(start(ground, scan_of), ElementsAre(1));
  ground.scheduler.finish({0, 1, 0}, Scheduler::Ending::kDone, {});
  EXPECT_THAT(start(ground, scan_of), IsEmpty());
}

TEST(Outlook, MeasurementsCorrectTheTimeLeft) {
  Playground ground(Policy::kInterWorkflow, node_with(2));
  ground.add(chain({{cores(1), 1}, {cores(1), 3}}), 10);
  const auto last = [&] {
    return to_seconds(ground.scheduler.outlook(1, ground.now).back().finish);
  };
  EXPECT_DOUBLE_EQ(last(), 20);
  // The first stage takes twice its estimate, so the second is expected to as well.
  ground.error = [](const TaskKey&) { return 2; };
  ground.start();
  ground.advance();
  EXPECT_NEAR(last(), 40, 1);
  EXPECT_EQ(ground.scheduler.outlook(1, ground.now)[0].progress, kWhole / 4);
}

TEST(Policy, WhatFitsNoDeviceIsToldWithBothAmounts) {
  Demand demand;
  demand.cells[Column::kGpuMemory] = {mebibytes(900).count};
  EXPECT_EQ(why_unfit(demand, node_with(1)),
            "needs 900 MiB of GPU memory, but no GPU offers more than 800 MiB");
  EXPECT_THAT(*why_unfit(demand, {}),
              ::testing::HasSubstr("900 MiB of GPU memory, but the run has no GPU"));
  EXPECT_EQ(why_unfit({{{Cell{3 * kWhole}}}}, node_with(2)),
            "needs 3 cores, but the run may use only 2 cores");
  EXPECT_EQ(why_unfit(share_of(Column::kGpuMemory, 100), node_with(1)), std::nullopt);
}

Workflow two_in_a_row() {
  Workflow workflow;
  workflow.stages.resize(2);
  workflow.stages[0].name = "a";
  workflow.stages[1].name = "b";
  workflow.stages[1].after = {0};
  return workflow;
}

TEST(Bounds, TheLowerBoundIsTheLongestChainOrTheFullestColumn) {
  Timeline timeline;
  timeline.capacity[Column::kMemory] = 100;
  timeline.spans = {{.instance = 1, .stage = "a", .start = 0s, .end = 2s},
                    {.instance = 2, .stage = "a", .start = 2s, .end = 6s},
                    {.instance = 1, .stage = "b", .start = 6s, .end = 9s}};
  EXPECT_EQ(lower_bound(timeline, two_in_a_row(), Policy::kSerial), 5s);
  for (Span& span : timeline.spans) span.reserved[Column::kMemory] = 80;
  EXPECT_EQ(lower_bound(timeline, two_in_a_row(), Policy::kSerial), 7200ms);
  EXPECT_EQ(lower_bound(timeline, two_in_a_row(), Policy::kUnrestricted), 5s);
}

}  // namespace
}  // namespace gantry::testing
