#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "core/simulate/prediction.h"
#include "tests/checker/checker.h"
#include "tests/lessons/examples.h"

namespace gantry::lessons {
namespace {

using namespace std::chrono_literals;
using namespace ::testing;

std::vector<std::string> sentences(const std::vector<Note>& notes) {
  std::vector<std::string> texts(notes.size());
  std::ranges::transform(notes, texts.begin(), [](const Note& n) { return n.task + "|" + n.text; });
  return texts;
}

TEST(ShippedLessons, EachAnswerStatesNumbersThatTheSimulatorBearsOut) {
  ASSERT_EQ(shipped_lessons().size(), 10);
  for (const std::filesystem::path& file : shipped_lessons()) {
    SCOPED_TRACE(file);
    const Race played = race(read_lesson(file));
    const Lesson& lesson = *played.lesson;
    EXPECT_THAT(failed_checks(played), IsEmpty());
    const std::string stated =
        fmt::format("{} {}", fmt::join(lesson.question, " "), fmt::join(lesson.answer, " "));
    for (const Check& check : lesson.checks) {
      EXPECT_THAT(stated,
                  HasSubstr(fmt::format(" {} {}", check.expected / kWhole,
                                        check.measure >= Check::Measure::kLinkEnergy ? "J" : "s")));
    }
    for (const Lane& lane : played.lanes) {
      EXPECT_TRUE(std::ranges::any_of(lesson.checks,
                                      [&](const Check& check) {
                                        return check.variant == lane.variant &&
                                               check.policy == lane.policy;
                                      }))
          << lane.title << " has no check";
      if (lesson.link) continue;
      const simulate::Scenario& scenario = lesson.variants[lane.variant].scenario;
      const Timeline timeline = simulate::predict(scenario, {lane.policy}).timeline;
      EXPECT_THAT(testing::faults_of(scenario, timeline), IsEmpty());
      EXPECT_EQ(timeline.makespan(), lane.end);
    }
  }
}

// Graham, "Bounds on multiprocessing timing anomalies", 1969.
TEST(ShippedLessons, GrahamsAnomalyGivesTheTextbooksMakespans) {
  EXPECT_THAT(makespans(shipped("anomaly")), ElementsAre(12, 15, 13, 16, 14));
}

TEST(ShippedLessons, TheRemoteGpuBreaksEvenAtTheStatedRate) {
  simulate::Scenario remote = shipped("remote-gpu").lesson->variants.back().scenario;
  const auto time_at = [&](int megabits) {
    remote.links[0].bandwidth = megabits * 125'000;
    return simulate::predict(remote, {Policy::kFcfs}).timeline.makespan();
  };
  EXPECT_GT(time_at(111), 20s);
  EXPECT_LT(time_at(112), 20s);
}

TEST(ShippedLessons, EachStepSaysWhatHappenedAndWhyTheRestWait) {
  const Race played = shipped("backfilling");
  const Lane& lane = played.lanes[2];
  EXPECT_EQ(sentences(lane.moment_at(kBeforeStart).queue)[1], "B|3 s, 4 cores");
  EXPECT_THAT(sentences(lane.moment_at(0s).events),
              Contains("D|starts: it fills a gap, and by the estimates B can still start at 6 s"));
  EXPECT_THAT(sentences(lane.moment_at(5500ms).events), ElementsAre("E|is done"));
  EXPECT_THAT(sentences(lane.moment_at(5s).queue)[0], EndsWith("It is booked for 6 s"));
  EXPECT_THAT(sentences(shipped("batch").lanes[1].moment_at(0s).queue)[0],
              HasSubstr("; 0% is free"));
  EXPECT_EQ(played.lanes[0].result(), "22 s, 38% above the bound of 16 s");
}

TEST(ShippedLessons, FailuresAreToldWithTheirCause) {
  EXPECT_THAT(sentences(shipped("failure").lanes[1].moment_at(7s).events),
              ElementsAre("|Node west fails", "part 2|is lost, and must start again"));
  const Lane crowded = shipped("gpu-memory").lanes[0];
  EXPECT_THAT(sentences(crowded.moment_at(1s).events),
              Contains("label 3|runs out of memory, and fails"));
  EXPECT_EQ(crowded.result(), "4 scans never done");
}

}  // namespace
}  // namespace gantry::lessons
