#include <gmock/gmock.h>

#include "core/model/timeline_axis.h"
#include "core/model/timeline_load.h"
#include "core/model/timeline_path.h"
#include "tests/support/checks.h"
#include "tests/support/seeded.h"
#include "tests/support/workplace.h"

namespace gantry::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;

std::vector<std::string> labels(Duration from, Duration to, Duration spacing) {
  std::vector<std::string> found;
  for (const Tick& tick : ticks_between(from, to, spacing)) found.push_back(tick.label);
  return found;
}

TEST(TimeAxis, TicksAreRoundAndHaveUnits) {
  EXPECT_THAT(labels(0s, 11s, 3s), ElementsAre("0 s", "5 s", "10 s"));
  EXPECT_THAT(labels(50s, 95s, 20s), ElementsAre("1 min 00 s", "1 min 30 s"));
  EXPECT_THAT(labels(0s, 70min, 25min), ElementsAre("0 min", "30 min", "1 h 00 min"));
  EXPECT_THAT(labels(61'010ms, 61'050ms, 15ms), ElementsAre("1 min 01.02 s", "1 min 01.04 s"));
  EXPECT_EQ(format_moment(59'996ms, 10ms), "1 min 00.00 s");
}

TEST(Load, APeakIsThatOfEveryMomentInTheRange) {
  check_property([](const std::vector<std::array<std::uint8_t, 3>>& tasks, std::uint8_t from,
                    std::uint8_t length) {
    std::vector<Steps::Change> changes;
    std::array<std::int64_t, 512> levels{};
    for (const auto [start, duration, amount] : tasks) {
      changes.insert(changes.end(),
                     {{Duration(start), amount}, {Duration(start + duration), -amount}});
      for (int time = start; time < start + duration; ++time) levels[time] += amount;
    }
    const auto first = levels.begin() + from;
    RC_ASSERT(Steps(changes).peak(Duration(from), Duration(from + length)) ==
              *std::max_element(first, first + std::max<int>(length, 1)));
  });
}

TEST(Load, WhatWasNotMeasuredIsAGapAndNotZero) {
  Timeline timeline;
  timeline.spans = {{.gpu = 0, .start = 0s, .end = 3s, .samples = {{2s, {1s, {100}}}}}};
  const Load memory = load_of(timeline, Column::kMemory);
  EXPECT_EQ(memory.used.peak(0s, 2s), 100);
  EXPECT_EQ(memory.unmeasured.peak(0s, 2s), 0);
  EXPECT_EQ(memory.unmeasured.peak(2s, 3s), 1);
  EXPECT_EQ(load_of(timeline, Column::kGpuMemory).unmeasured.peak(0s, 1s), 1);
  EXPECT_EQ(load_of(timeline, Column::kCpu).used.peak(), kWhole / 2);
}

TEST(CriticalPath, FollowsDependenciesAndWhoeverMadeRoom) {
  Timeline timeline;
  timeline.stages = {"a", "b"};
  timeline.after = {{}, {0}};
  timeline.spans = {{.instance = 1, .stage = "a", .start = 0s, .end = 4s},
                    {.instance = 2, .stage = "a", .start = 0s, .end = 1s},
                    {.instance = 3, .stage = "a", .start = 1s, .end = 4001ms},
                    {.instance = 1, .stage = "b", .start = 4002ms, .end = 6s},
                    {.instance = 2, .stage = "b", .start = 6s, .end = 9s}};
  EXPECT_THAT(critical_path(timeline), ElementsAre(0, 3, 4));
  timeline.spans = {{.stage = "a"}, {.stage = "b"}};
  EXPECT_THAT(critical_path(timeline), ElementsAre(0, 1));
}

using TimelineFile = Workplace;

TEST_F(TimelineFile, WhatIsWrittenIsReadBack) {
  Timeline timeline;
  timeline.stages = {"a", "b"};
  timeline.after = {{}, {0}};
  timeline.nodes = {{.cores = 4, .memory = {99}, .gpus = {{"", "T4", {50}}}, .name = "far"}};
  timeline.capacity = timeline.nodes[0].total();
  timeline.spans = {{3,
                     7,
                     "b",
                     "far",
                     0,
                     2,
                     1s,
                     3s,
                     Outcome::kFailed,
                     {{kWhole / 2, 10}},
                     {1s, {9}},
                     {{2s, {500ms, {9}, Bytes{4}}}}}};
  timeline.transfers = {{"wire", "local", "far", {1000}, 0s, 1s}};
  timeline.markers = {{2s, "far is lost", "far", NodeState::kGone}, {.time = 3s, .is_cut = true}};
  timeline.is_prediction = true;
  write("t.json", "\xEF\xBB\xBF" + to_json(timeline));
  const Timeline read = read_timeline(folder / "t.json");
  EXPECT_EQ(to_json(read), to_json(timeline));
  EXPECT_EQ(read.after, timeline.after);
  EXPECT_EQ(read.nodes.at(0).gpus.at(0).memory.count, 50);
  EXPECT_EQ(read.transfers.at(0).bytes.count, 1000);
  EXPECT_EQ(read.markers.at(0).text, "far is lost");
  EXPECT_EQ(read.markers.at(0).node, "far");
  EXPECT_EQ(read.markers.at(0).state, NodeState::kGone);
  EXPECT_FALSE(read.markers.at(0).is_cut);
  EXPECT_TRUE(read.markers.at(1).is_cut);
  EXPECT_TRUE(read.is_prediction);
}

TEST_F(TimelineFile, TheDocumentedMinimumIsEnoughInAnyOrder) {
  write("t.json", R"({"tasks": [{"instance": "x", "stage": 2, "start": 1.5, "end": 2},
                                {"instance": "y", "stage": "a", "start": 0, "end": 1}]})");
  const Timeline read = read_timeline(folder / "t.json");
  EXPECT_EQ(read.spans.at(1).stage, "2");
  EXPECT_EQ(read.spans.at(1).start, 1500ms);
  EXPECT_NE(read.spans[0].instance, read.spans[1].instance);
}

TEST_F(TimelineFile, AWrongOneIsRefusedWithTheCause) {
  const std::string task = R"({"tasks": [{"instance": 1, "stage": "a", )";
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"", "breaks off"},
           {"[1]", "no list of `tasks`"},
           {R"({"tasks": [3]})", "no list of `tasks`"},
           {task + R"("start": 2, "end": 1}]})", "in task 1, `end` is before `start`"},
           {task + R"("start": 0, "end": 1e300}]})", "`end` must be a number"},
           {task + R"("start": 0, "end": 1, "samples": [{"time": 2}]}]})", "out of order"},
           {R"({"tasks": [], "stages": [{"name": "a", "after": ["a"]}]})", "no earlier stage"}}) {
    write("t.json", text);
    EXPECT_THAT([&] { read_timeline(folder / "t.json"); }, fails_with("t.json", cause));
  }
}

}  // namespace
}  // namespace gantry::testing
