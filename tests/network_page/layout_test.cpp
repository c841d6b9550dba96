#include <gmock/gmock.h>

#include <numeric>
#include <random>

#include "core/network/analysis.h"
#include "core/network/builder.h"
#include "tests/network_page/example.h"
#include "views/network/layout/board.h"
#include "views/network/layout/node_words.h"
#include "views/network/layout/run_map.h"
#include "views/network/layout/trace_charts.h"

namespace gantry::testing {
namespace {

using namespace std::chrono_literals;
using namespace views;
using namespace ::testing;
using State = NodeState;

RunMap map_of(Timeline timeline, const std::optional<std::vector<MachineStatus>>& live = {}) {
  return {std::make_shared<const Timeline>(std::move(timeline)), {{1, "Ada"}}, live};
}

auto has_fact(const char* name, const char* value) {
  return Field(&Facts::list, Contains(FieldsAre(name, value, _)));
}

TEST(RunMap, SaysWhichStageRunsWhereAndWhatEachLinkCarries) {
  const RunMap map = map_of(remote_timeline());
  EXPECT_THAT(map.activity(0, 1s).devices,
              ElementsAre(ElementsAre(FieldsAre(0, 0, 0.5), FieldsAre(1, 0, 0.5))));
  EXPECT_THAT(
      map.activity(1, 3500ms).devices,
      ElementsAre(IsEmpty(), ElementsAre(FieldsAre(2, 1, 1.0)), ElementsAre(FieldsAre(3, 1, 1.0))));
  EXPECT_THAT(map.facts(1, 1200ms), has_fact("Receiving", "800 Mbit/s"));
  EXPECT_THAT(map.facts(1, 2s),
              AllOf(has_fact("Receiving", "0 bit/s"), has_fact("label of Ada", "GPU 0")));
  EXPECT_THAT(map.facts(9s),
              AllOf(has_fact("Traffic", "200 Mbit/s"), has_fact("Nodes at work", "1 of 2")));
  EXPECT_EQ(map.moment({}), 3500ms);
  EXPECT_EQ(map.moment(1h), 10s);
}

TEST(RunMap, ThePresentOfALiveRunHasItsRunningTasksAndItsMachinesStates) {
  Timeline timeline = remote_timeline();
  timeline.spans.back().outcome = Outcome::kRunning;
  const RunMap map =
      map_of(timeline, {{{"gpu1", State::kSilent}, {"cluster", State::kConnecting}}});
  ASSERT_THAT(map.machines(), SizeIs(3));
  EXPECT_THAT(map.facts(1, map.moment({})),
              AllOf(has_fact("State", "not answering"), has_fact("label of scan-2", "GPU 0"),
                    has_fact("Sending", "200 Mbit/s")));
  EXPECT_FALSE(map.activity(1, 5s).state);
}

TEST(RunMap, APastRunsMarkersTellEachMachinesState) {
  Timeline timeline = remote_timeline();
  timeline.markers = {{1s, "came", "gpu1", State::kUp},
                      {3s, "went quiet", "gpu1", State::kSilent},
                      {4s, "answers", "gpu1", State::kUp},
                      {5s, "gpu1 left"},
                      {9s, "went", "gpu1", State::kGone}};
  const RunMap map = map_of(timeline);
  for (const auto [time, state] : {std::pair{0s, State::kConnecting},
                                   {1s, State::kUp},
                                   {3s, State::kSilent},
                                   {6s, State::kUp},
                                   {9s, State::kGone}}) {
    EXPECT_EQ(map.activity(1, time).state, state);
  }
}

TEST(RunMap, FindsTheSameTasksAsASearchOfAll) {
  std::mt19937 random(7);
  Timeline timeline;
  for (Duration start{}; timeline.spans.size() < 300; start += Duration(random() % 20)) {
    timeline.spans.push_back(
        {.start = start, .end = start + Duration(random() % 400), .outcome = Outcome::kDone});
  }
  const RunMap map = map_of(timeline);
  for (Duration time{}; time < 3500us; time += 7us) {
    const auto running = std::ranges::count_if(
        timeline.spans, [&](const Span& s) { return s.start <= time && time < s.end; });
    ASSERT_THAT(map.activity(0, time).devices[0], SizeIs(running)) << time.count();
  }
}

TEST(Board, CardsLieApartAndInsideForAnyNumberOfNodes) {
  for (const int others : {0, 1, 2, 4, 5, 7, 12, 32, 100, 1000}) {
    const Board board(std::vector<double>(others + 1, 108), 920, 470);
    ASSERT_THAT(board.cards, SizeIs(others + 1));
    for (const auto& a : board.cards) {
      ASSERT_TRUE(a.x >= 0 && a.y >= 0 && a.x + a.width <= 920.01 && a.y + a.height <= 470.01)
          << others;
      // Up to 32 nodes, a card has room for a name and its devices.
      ASSERT_GE(a.width, others <= 32 ? 90 : 10) << others;
      ASSERT_GE(a.height, others <= 32 ? 50 : 6) << others;
      const auto overlaps = [&](const auto& b) {
        return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height &&
               b.y < a.y + a.height;
      };
      ASSERT_EQ(std::ranges::count_if(board.cards, overlaps), 1) << others;
    }
  }
}

TEST(NodeForm, MakesAnAddressAndANameOfWhatIsTyped) {
  const NodeForm pasted{.host = " ssh ada@gpu1.example.org:2222 ",
                        .options = {{"cores", ""}, {"memory", "32 GiB"}}};
  EXPECT_EQ(pasted.address(), "ssh://ada@gpu1.example.org:2222?memory=32%20GiB");
  EXPECT_EQ(pasted.node_name(), "gpu1");
  EXPECT_EQ(NodeForm{.host = "192.0.2.7:22"}.node_name(), "192.0.2.7");
  const NodeForm cluster{.is_cluster = true,
                         .options = {{"partition", "a&time=9"}, {"gpus", "a100:2"}}};
  EXPECT_EQ(cluster.address(), "slurm://?partition=a%26time%3D9&gpus=a100:2");
  EXPECT_EQ(cluster.node_name(), "cluster");
  EXPECT_ANY_THROW(NodeForm{}.address());
}

TEST(NodeRow, CountsAClustersAllocationsOnce) {
  const KnownNode known{
      {.gpus = {2, {"", "A100", {40LL << 30}}}, .name = "hpc"}, "slurm://", true, "1", 2ms};
  const NodeRow row(known, {{"hpc/1", State::kUp},
                            {"hpc/1", State::kDraining},
                            {"hpc/2", State::kUp},
                            {"hpc/3", State::kGone},
                            {"hpc2", State::kSilent}});
  EXPECT_EQ(row.cells[NodeRow::kState], "2 connected");
  EXPECT_EQ(row.cells[NodeRow::kGpus], "2 × A100 40 GiB");
  EXPECT_EQ(row.cells[NodeRow::kLink], "1 Gbit/s, 2 ms");
  EXPECT_TRUE(NodeRow(known, {{"hpc", State::kSilent}}).is_troubled);
}

TEST(TraceCharts, HoldWhatTheTraceDid) {
  network::TraceBuilder builder("t", "", 2);
  for (const int bytes : {1000, 1023, 1 << 20}) {
    builder.compute(0, 3e-3);
    builder.send(0, 1, 0, bytes);
    builder.receive(1, 0, 0);
  }
  const network::Analysis analysis = analyse(std::move(builder).finish(), {});
  const Chart sizes = chart_of_sizes(analysis.character);
  const int tallest = sizes.tallest(0, sizes.bars());
  EXPECT_EQ(sizes.total(tallest), 2);
  EXPECT_EQ(sizes.name_of_bar(tallest), "512 B to below 1 KiB");
  EXPECT_NEAR(chart_of_ranks(analysis.character).series[0].values[0], 9e-3, 1e-9);
  EXPECT_THAT(facts_of_cell(analysis.character, 0, 1), has_fact("Point to point", "1 MiB"));
  EXPECT_THAT(facts_of_cell(analysis.character, 1, 0), has_fact("Point to point", "0 B"));

  const Chart traffic = chart_of_traffic(analysis.character);
  const std::vector<double>& bits = traffic.series[0].values;
  EXPECT_NEAR(std::reduce(bits.begin(), bits.end()) * traffic.seconds / traffic.bars() / 8,
              2023 + (1 << 20), 1);

  // On the way out, each of the two links waits 3 ms for each message.
  const Chart idling = chart_of_idling(analysis, analysis.policies[0], 0);
  std::vector<std::string> bars(idling.bars());
  for (int bar = 0; bar < idling.bars(); ++bar) bars[bar] = idling.name_of_bar(bar);
  EXPECT_THAT(bars, Contains("3 periods of 1.78 ms to 3.16 ms"));
  EXPECT_THAT(link_shares(analysis.policies.back(), Colouring::kSleep, 1.5e-3),
              ElementsAre(DoubleNear(1, 1e-3), DoubleNear(1, 1e-3)));
}

}  // namespace
}  // namespace gantry::testing
