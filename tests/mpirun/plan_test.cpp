// The parts that touch no process: graphs, the dispatcher on a virtual clock, records, the journal.
#include <algorithm>
#include <map>
#include <random>

#include "core/model/timeline_path.h"
#include "core/network/formats/timelines.h"
#include "remote/mpi/coordinator/journal.h"
#include "remote/mpi/plan/dispatcher.h"
#include "remote/mpi/wire/records.h"
#include "tests/support/checks.h"
#include "tests/support/seeded.h"

namespace gantry::mpi {
namespace {

using namespace std::chrono_literals;
using namespace ::testing;
using gantry::testing::check_property;
using gantry::testing::fails_with;

/// Ranks are numbered at random, so their order says nothing.
Graph random_graph(std::mt19937& random) {
  std::vector<int> names(1 + random() % 60);
  std::iota(names.begin(), names.end(), 0);
  std::ranges::shuffle(names, random);
  Graph graph(names.size());
  for (std::size_t i = 0; i < names.size(); ++i) {
    graph[names[i]].estimate = Duration(1 + random() % 300'000);
    while (i > 0 && random() % 3 > 0) graph[names[i]].after.push_back(names[random() % i]);
  }
  return graph;
}

/// Each task of 20 ms needs two of the level before it.
Graph ring(int width, int levels) {
  Graph graph(width * levels, {20ms});
  for (int rank = width; rank < width * levels; ++rank)
    graph[rank].after = {rank - width, rank - width - rank % width + (rank + 1) % width};
  return graph;
}

/// Nodes of one core that obey a dispatcher at once, a millisecond at a time.
class Cluster {
 public:
  Cluster(Graph truth, Graph told) : truth_(std::move(truth)), dispatcher_(std::move(told)) {}

  void join(double speed, double told_speed) {
    dispatcher_.join({1, told_speed});
    nodes.push_back({speed});
  }
  void lose(int node) {
    dispatcher_.lose(node);
    nodes[node] = {0};
  }
  Duration run(Duration until = 1000s) {
    for (; dispatcher_.unfinished() > 0 && now_ < until; now_ += 1ms) {
      const auto [handed, recalled] = dispatcher_.decide(now_);
      for (int index = 0; index < std::ssize(nodes); ++index) {
        for (const int rank : handed[index]) nodes[index].queue[dispatcher_.turn_of(rank)] = rank;
        for (const int rank : recalled[index]) {
          if (nodes[index].queue.erase(dispatcher_.turn_of(rank)) > 0) dispatcher_.note_yield(rank);
        }
        work(index);
      }
    }
    return now_;
  }

  struct Node {
    double speed;
    std::map<int, int> queue{};
    std::optional<int> running{};
    double left = 0;
  };
  std::vector<Node> nodes;
  std::multiset<int> ended;

 private:
  void work(int index) {
    Node& node = nodes[index];
    const auto ready = std::ranges::find_if(node.queue, [&](const auto& entry) {
      return node.running || std::ranges::all_of(truth_[entry.second].after,
                                                 [&](int rank) { return ended.contains(rank); });
    });
    if (!node.running && ready != node.queue.end()) {
      dispatcher_.pin(node.running.emplace(node.queue.extract(ready).mapped()));
      node.left = truth_[*node.running].estimate.count();
    }
    if (node.running) dispatcher_.note_held(*node.running, 1ms);
    node.left -= 1000 * node.speed;
    if (node.running && node.left <= 0) {
      for (int rank = 0; rank < std::ssize(truth_); ++rank) {
        for (auto count = std::ranges::count(truth_[rank].after, *node.running); count > 0; --count)
          dispatcher_.note_message(rank);
      }
      dispatcher_.note_end(*node.running);
      ended.insert(*std::exchange(node.running, {}));
    }
    dispatcher_.note_busy(index, node.running ? 1 : 0);
  }

  Graph truth_;
  Dispatcher dispatcher_;
  Duration now_{};
};

TEST(MpiGraph, IsReadAsSpreadsheetsWriteIt) {
  EXPECT_THAT(
      parse_graph("g", "\ufeffMy graph\r\nAfter;Rank;Seconds\r\n;0;1,5\r\n\r\n0 0;2;0.5 s", 3),
      ElementsAre(Forecast{1500ms}, Forecast{1s}, Forecast{500ms, {0, 0}}));
}

TEST(MpiGraph, AFaultIsToldWithItsLine) {
  const auto reading = [](const std::string& rows) {
    return [=] { parse_graph("g", "rank,seconds,after\n" + rows, 4); };
  };
  EXPECT_THAT(reading("0,1,\n4,1,"), fails_with("g:3", "`4` is not a rank", "0 to 3"));
  EXPECT_THAT(reading("1,1,\n1,2,"), fails_with("g:3", "on line 2"));
  EXPECT_THAT(reading("3,1,1,2"), fails_with("g:2", "more cells"));
  EXPECT_THAT(reading("0,1,2\n2,1,3\n3,1,2"), fails_with("g:3", "Rank 2 comes after itself"));
  EXPECT_THAT([] { parse_graph("g", "rank,afetr\n", 4); }, fails_with("g:1", "`after`"));
  EXPECT_THAT([] { parse_graph("g", "0,1\n", 4); }, fails_with("not a task graph"));
}

TEST(MpiGraph, WhatIsWrittenIsReadBack) {
  check_property([](unsigned seed) {
    std::mt19937 random(seed);
    const Graph graph = random_graph(random);
    RC_ASSERT(parse_graph("g", to_csv(graph), graph.size()) == graph);
  });
}

TEST(MpiPlan, TheLongestChainStartsFirst) {
  EXPECT_THAT(plan_order({{2s}, {2s}, {2s}, {1s}, {5s, {3}}}, 2),
              AnyOf(ElementsAre(_, 3, 4, _, _), ElementsAre(3, _, 4, _, _)));
}

TEST(MpiPlan, NodesGetWorkInProportionToCoresAndSpeed) {
  const Graph graph = blank_graph(900);
  const std::vector<int> nodes = place(graph, plan_order(graph, 6), std::vector<Standing>(900),
                                       {{2, 1.0}, {0, 1.0}, {4, 0.25}}, 1s);
  EXPECT_NEAR(std::ranges::count(nodes, 0), 600, 4);
  EXPECT_EQ(std::ranges::count(nodes, 1), 0);
}

TEST(MpiDispatcher, EachRankEndsOnceHoweverNodesComeAndGo) {
  check_property(
      [](unsigned seed) {
        std::mt19937 random(seed);
        const Graph graph = random_graph(random);
        Cluster cluster(graph, graph);
        for (Duration time{}; time < 2s; time += Duration(random() % 400'000)) {
          cluster.run(time);
          if (!cluster.nodes.empty() && random() % 2 == 0) {
            cluster.lose(random() % cluster.nodes.size());
          } else {
            cluster.join(0.5 + random() % 4, 0.5 + random() % 4);
          }
        }
        cluster.join(1, 1);
        cluster.run();
        RC_ASSERT(cluster.ended.size() == graph.size());
        RC_ASSERT(std::set(cluster.ended.begin(), cluster.ended.end()).size() == graph.size());
      },
      60);
}

// 12.8 s of work, at speeds that add up to 1.25, takes 10.24 s at least.
TEST(MpiDispatcher, ComesNearTheBoundWithEstimatesThatAreHalfWrong) {
  const Graph truth = ring(8, 80);
  Graph told = truth;
  std::mt19937 random(1);
  for (Forecast& forecast : told) forecast.estimate = random() % 2 == 0 ? 10ms : 30ms;
  Cluster cluster(truth, told);
  cluster.join(1, 0.5);
  cluster.join(0.25, 1.5);
  EXPECT_LT(cluster.run(), 10240ms * 1.05);
}

// 4 s of the work is done alone, 4 s more in the 2 s of company, and the last 4.8 s alone again.
TEST(MpiDispatcher, WorkFollowsSpeedsAndNodesThatJoinOrLeave) {
  Cluster cluster(ring(8, 80), ring(8, 80));
  cluster.join(1, 1);
  cluster.run(4s);
  cluster.join(1, 1);
  cluster.run(6s);
  cluster.nodes[0].speed = 0.01;
  cluster.run(6050ms);
  cluster.lose(0);
  EXPECT_LT(cluster.run(), 10800ms * 1.02);
}

TEST(MpiDispatcher, ANodeWhoseLongProcessesWaitTakesNoMore) {
  Dispatcher dispatcher(blank_graph(8));
  dispatcher.join({1, 1});
  dispatcher.join({1, 1});
  const std::vector<int> first = dispatcher.decide(0s).handed[0];
  ASSERT_EQ(first.size(), 4);
  for (const int rank : first) dispatcher.pin(rank);
  for (const Duration time : {10ms, 5000ms})
    EXPECT_THAT(dispatcher.decide(time).recalled, Each(IsEmpty()));
}

TEST(MpiRecords, AReportComesBackWholeAndAPartOfOneIsRefused) {
  const Message message{{.from = 3, .to = 4, .bytes = 3}, std::make_shared<std::string>("a\0b", 3)};
  std::string bytes;
  encode(Report{.orders = 7,
                .events = {Sent{message, true, {}}, InputTaken{}, Printed{3, true, "text"}},
                .yielded = {5},
                .waits = std::vector<Wait>{{2, "MPI_Recv", {{.from = 1}}}}},
         bytes);
  const Report report = decode_report(bytes);
  EXPECT_EQ(report.orders, 7);
  EXPECT_EQ(*get<Sent>(report.events.at(0)).message.payload, *message.payload);
  EXPECT_EQ(get<Printed>(report.events.at(2)).text, "text");
  EXPECT_THAT(report.yielded, ElementsAre(5));
  EXPECT_EQ(report.waits->at(0).from.at(0).from, 1);
  for (std::size_t size = 0; size < bytes.size(); ++size)
    EXPECT_THROW(decode_report(bytes.substr(0, size)), Error);
}

/// Rank 0 sends to 1 at once, and to 2 later. Rank 2 computes before it takes its message.
Journal three_ranks() {
  Journal journal(3);
  const Envelope first{.from = 0, .to = 1, .bytes = 10}, second{.from = 0, .to = 2, .bytes = 20};
  journal.note_sent(first, 1s);
  journal.note_sent(second, 2s);
  journal.note_hold(0, "local", 0, 0s, 2s, 2s);
  journal.note_received(first, 1s);
  journal.note_hold(1, "local", 1, 1s, 6s, 4s);
  journal.note_received(second, 3s);
  journal.note_hold(2, "local", 0, 2s, 4s, 2s);
  return journal;
}

TEST(MpiJournal, ARankWaitsOnlyForWhatItTakesBeforeItComputes) {
  EXPECT_THAT(three_ranks().graph(), ElementsAre(Forecast{2s}, Forecast{4s, {0}}, Forecast{2s}));
}

TEST(MpiJournal, ItsTimelineHasAPathThroughMessagesAndBecomesATrace) {
  const Timeline timeline = three_ranks().take(6s);
  EXPECT_THAT(critical_path(timeline), ElementsAre(0, 1));
  const network::Trace trace = network::trace_of(timeline, "run");
  std::vector<double> computed(trace.ranks);
  std::vector<std::int64_t> sizes;
  for (const network::Record& record : trace.records) {
    computed[record.rank] += record.delay;
    if (record.is_message()) sizes.push_back(record.bytes);
  }
  EXPECT_THAT(computed, ElementsAre(2, 5, 2));
  EXPECT_THAT(sizes, ElementsAre(10, 20));
}

}  // namespace
}  // namespace gantry::mpi
