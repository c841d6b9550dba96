// Cases worked by hand.
#include "core/simulate/simulation.h"

#include "tests/simulate/examples.h"
#include "tests/support/checks.h"

namespace gantry::simulate {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using testing::fails_with;
using ::testing::HasSubstr;

/// Scans of one stage, `a`, with these keys. `more` follows the node's keys.
Scenario one_stage(const std::string& keys, int scans, const std::string& more) {
  return scenario_of(fmt::format("stage = [{{name = 'a', {}}}]\nscans.count = {}\n[[node]]\n{}",
                                 keys, scans, more));
}

std::vector<double> ends(const Prediction& prediction) {
  std::vector<double> times;
  times.reserve(prediction.timeline.spans.size());
  for (const Span& span : prediction.timeline.spans) times.push_back(to_seconds(span.end));
  return times;
}

TEST(Simulation, TasksQueueForCoresAndGoByTheNodesSpeed) {
  const Prediction prediction = checked(one_stage("seconds = 10", 4, "cores = 2\nspeed = 2"));
  EXPECT_THAT(ends(prediction), ElementsAre(5, 5, 10, 10));
  EXPECT_EQ(prediction.timeline.lower_bound, 10s);
  EXPECT_EQ(prediction.bottleneck, "cores, 100% reserved on average");
  EXPECT_EQ(prediction.timeline.spans[0].peak.cpu_time, 5s);
}

TEST(Simulation, ALargeCohortIsPlannedAFewTimesForEachBatchThoughItsTimesDrift) {
  // 40 batches of 2,000 tasks. Drift against each batch's own time would make over 1,000 studies.
  const Scenario scenario = one_stage("seconds = 10", 80'000, "cores = 8\n[noise]\ntask = 0.2");
  int studies = 0;
  const auto search = [&](Study& study, const planner::Effort& effort) {
    ++studies;
    study.search(effort);
  };
  const Prediction prediction = predict(scenario, {Policy::kAuto, 0s, search});
  EXPECT_LT(studies, 5 * 40);
  EXPECT_LT(prediction.gap(), 0.001);
}

TEST(Simulation, OvercommittedCoresSlowTasksForAsLongAsTheyShare) {
  // Alone for 4 s, at half pace for 12 s, and then the second has 4 s left.
  Scenario scenario = one_stage("seconds = 10", 2, "cores = 1");
  scenario.scans[1].arrival = 4s;
  EXPECT_THAT(ends(checked(scenario, Policy::kUnrestricted)), ElementsAre(16, 20));
}

TEST(Simulation, ATableThatAsksTooLittleGainsNothingUnlessNoNeedIsKnown) {
  const auto with_halves = [](const std::string& keys) {
    return makespan(checked(with_table(one_stage(keys, 2, "cores = 1"), "stage,cpu\na,50")));
  };
  EXPECT_EQ(with_halves("seconds = 10, cores = 1"), 20);
  EXPECT_EQ(with_halves("seconds = 10"), 10);
}

TEST(Simulation, SlowdownFollowsHowFullTheOtherCoresAre) {
  // One of the two other cores is busy, so each task takes a quarter longer while both run.
  Scenario scenario = one_stage("seconds = 10, slowdown = 0.5", 2, "cores = 3");
  scenario.scans[1].arrival = 2s;
  EXPECT_THAT(ends(checked(scenario)), ElementsAre(2 + 8 * 1.25, 14));
}

TEST(Simulation, OvercommittedGpuMemoryFailsTheNewcomerUntilItsRetriesAreUsed) {
  const Scenario scenario =
      one_stage("seconds = 10, gpu_memory = '60%'", 2, "cores = 2\ngpus = ['1GiB']");
  const Prediction prediction = checked(scenario, Policy::kUnrestricted);
  EXPECT_THAT(ends(prediction), ElementsAre(10, 1, 2, 3));
  EXPECT_EQ(prediction.failed_attempts, 3);
  EXPECT_EQ(prediction.unfinished_scans, 1);
  EXPECT_THAT(ends(checked(scenario)), ElementsAre(10, 20));
}

TEST(Simulation, TasksWhoseMemoryWasUnderestimatedAreRetriedWithMore) {
  Scenario scenario = one_stage("seconds = 10, memory = '60%'", 20, "cores = 4");
  scenario.estimate_error.memory = {0, kWhole};
  scenario.retries = 0;
  const Prediction prediction = checked(scenario);
  EXPECT_GT(prediction.failed_attempts, 0);
  EXPECT_EQ(prediction.unfinished_scans, 0);
  EXPECT_GE(makespan(prediction), 200);
}

const std::string kDeskAndServer = R"(
  input_size = "100MB"
  stage = [{ name = "a", seconds = 10, gpu_memory = "1MiB", output_size = "50MB" },
           { name = "b", after = ["a"], seconds = 1, memory = "2GiB" }]
  scans.count = 2
  node = [{ name = "desk", cores = 2 },
          { name = "server", cores = 2, memory = "1GiB", gpus = ["1GiB"] }]
  link = [{ between = ["desk", "server"], bandwidth = "10MB/s", latency = 0.5 }]
)";

TEST(Simulation, InputsAndOutputsShareTheLinkBothWays) {
  // Out: 0.5 + 200 MB at 10 MB/s. Back: 0.5 + 100 MB.
  const Prediction prediction = checked(scenario_of(kDeskAndServer));
  EXPECT_THAT(ends(prediction), ElementsAre(30.5, 30.5, 42, 42));
  const std::vector<Transfer>& transfers = prediction.timeline.transfers;
  ASSERT_EQ(transfers.size(), 4);
  EXPECT_EQ(transfers[0].end, 20500ms);
  EXPECT_EQ(transfers[3].from, "server");
  EXPECT_EQ(transfers[3].bytes.count, 50'000'000);
  EXPECT_THAT(prediction.bottleneck, HasSubstr("transfers"));
}

TEST(Simulation, ATransferCutByAnOutageBeginsAgain) {
  const std::string outage = "outage = [{ node = 'server', start = 5, end = 100 }]";
  const Prediction prediction = checked(scenario_of(kDeskAndServer + outage));
  EXPECT_THAT(ends(prediction), ElementsAre(5, 5, 130.5, 130.5, 142, 142));
}

TEST(Simulation, ALostNodesTaskRunsAgainElsewhere) {
  const Prediction prediction = checked(one_stage(
      "seconds = 10", 2, "cores = 1\ncount = 2\n[[outage]]\nnode = 'local-2'\nstart = 4"));
  EXPECT_EQ(makespan(prediction), 20);
  EXPECT_EQ(prediction.failed_attempts, 1);
  EXPECT_EQ(prediction.unfinished_scans, 0);
}

TEST(Simulation, TasksFailAtTheStatedChance) {
  Scenario scenario = one_stage("seconds = 1", 2000, "cores = 8");
  scenario.failure_chance = kWhole / 2;
  // With two retries, 1 + 1/2 + 1/4 attempts each, of which half fail.
  const Prediction prediction = checked(scenario);
  EXPECT_NEAR(prediction.failed_attempts, 1750, 150);
  EXPECT_NEAR(prediction.unfinished_scans, 250, 50);
}

TEST(Simulation, NoiseMovesTheTruthAlikeForEachPolicyAndEstimateErrorLeavesIt) {
  Scenario scenario = one_stage("seconds = 10", 200, "cores = 4");
  scenario.estimate_error.task = {0, 10 * kWhole};
  EXPECT_EQ(makespan(checked(scenario, Policy::kSerial)), 2000);
  scenario.noise.task = {kWhole / 2, kWhole * 3 / 2};
  const auto times = [&](Policy policy) {
    std::vector<Duration> each(200);
    for (const Span& span : checked(scenario, policy).timeline.spans) {
      each[span.instance - 1] = span.end - span.start;
    }
    return each;
  };
  const std::vector<Duration> first = times(Policy::kSerial);
  EXPECT_EQ(times(Policy::kAuto), first);
  EXPECT_NEAR(to_seconds(std::ranges::min(first)), 5.25, 0.25);
  EXPECT_NEAR(to_seconds(std::ranges::max(first)), 14.75, 0.25);
  scenario.seed = 1;
  EXPECT_NE(times(Policy::kSerial), first);
}

TEST(Simulation, TheBoundCountsSpeedsPackingArrivalsAndRules) {
  const std::string slow_and_fast = "cores = 1\n[[node]]\nname = 'fast'\ncores = 1\nspeed = 3";
  EXPECT_EQ(checked(one_stage("seconds = 12", 8, slow_and_fast)).timeline.lower_bound, 24s);

  const Scenario wide =
      one_stage("seconds = 10, gpu_memory = '60%'", 8, "cores = 8\ngpus = ['1GiB', '1GiB']");
  EXPECT_EQ(checked(wide).timeline.lower_bound, 40s);

  Scenario late = one_stage("seconds = 10", 2, "cores = 1");
  late.scans = {{0, 5s}, {0, 100s, false, 109s}};
  EXPECT_EQ(checked(late).timeline.lower_bound, 105s);
  EXPECT_THAT(checked(late).bottleneck, HasSubstr("arrival"));
  EXPECT_EQ(checked(late).missed_deadlines, 1);

  const Prediction ruled =
      checked(with_table(one_stage("seconds = 10", 6, "cores = 8"), "stage,at_most\na,2"));
  EXPECT_EQ(ruled.timeline.lower_bound, 30s);
  EXPECT_THAT(ruled.bottleneck, HasSubstr("how many `a`"));
}

TEST(Simulation, ACopyGoesOnByItselfAndShowsWhyTasksWait) {
  Simulation first(one_stage("seconds = 10", 3, "cores = 1"), {Policy::kInterWorkflow});
  ASSERT_TRUE(first.advance());
  EXPECT_EQ(first.decide().size(), 1);
  Simulation second = first;
  while (first.advance()) first.decide();
  EXPECT_EQ(second.now(), 0s);
  EXPECT_EQ(second.scheduler().waits(kRun, 1).at(0).reason, Wait::Reason::kFull);
  while (second.advance()) second.decide();
  EXPECT_EQ(second.now(), 30s);
  EXPECT_EQ(to_json(first.timeline()), to_json(second.timeline()));
}

TEST(Simulation, RefusesWhatFitsNoNodeOrPassesTheLimits) {
  EXPECT_THAT([] { checked(scenario_of("node.cores = 2\n\n[[stage]]\nname = 'a'\ncores = 3")); },
              fails_with("s.toml:3:", "`a`", "3 cores", "2 cores"));
  EXPECT_THAT([] { checked(one_stage("seconds = 1e9", 1000, "cores = 1")); }, fails_with("limit"));
}

}  // namespace
}  // namespace gantry::simulate
