#include <deque>
#include <set>

#include "core/network/analysis.h"
#include "core/network/builder.h"
#include "core/network/synthetic.h"
#include "tests/network/examples.h"
#include "tests/support/checks.h"

namespace gantry::network {
namespace {

using ::testing::ElementsAre;
using testing::fails_with;
using enum Operation;

double seconds_of(const Trace& trace, const std::string& spec = "switch") {
  return replay(trace, slow_fabric(trace.ranks, spec), {}).seconds;
}

std::vector<int> distances_from(const Topology& topology, int start) {
  std::vector<int> distances(topology.vertices.size(), -1);
  distances[start] = 0;
  for (std::deque queue{start}; !queue.empty(); queue.pop_front()) {
    for (const auto& [from, to, is_curved] : topology.links) {
      const int at = queue.front(), other = from == at ? to : from;
      if ((from != at && to != at) || distances[other] >= 0) continue;
      distances[other] = distances[at] + 1;
      queue.push_back(other);
    }
  }
  return distances;
}

TEST(Topologies, HaveTheTextbookSizesAndShortestRoutes) {
  for (const auto& [spec, nodes, switches, links] :
       std::vector<std::tuple<std::string, int, int, int>>{
           {"switch:5", 5, 1, 5},
           {"full-mesh:4,2", 8, 4, 8 + 6},
           {"mesh:4x3", 12, 12, 12 + 17},
           {"torus:4x3x2", 24, 24, 24 + 24 + 24 + 12},
           {"hypercube:4", 16, 16, 16 + 32},
           {"fat-tree:3,3", 27, 27, 81},
           {"slim-tree:4,2,2", 16, 6, 16 + 8},
           {"xgft:2,3,2:2,1,3", 12, 12 + 4 + 6, 24 + 12 + 12},
           {"kns:3,2", 9, 9 + 6, 9 + 18},
           {"dragonfly:2,2,1", 12, 6, 12 + 3 + 3}}) {
    SCOPED_TRACE(spec);
    const Fabric fabric = slow_fabric(nodes, spec);
    const Topology& topology = fabric.topology();
    ASSERT_EQ(topology.nodes, nodes);
    EXPECT_EQ(topology.vertices.size(), nodes + switches);
    EXPECT_EQ(topology.links.size(), links);
    for (int from = 0; from < nodes; ++from) {
      const std::vector<int> distances = distances_from(topology, from);
      for (int to = 0; to < nodes; ++to) {
        std::vector<int> route;
        fabric.find_route(from, to, route);
        int at = from;
        for (const int channel : route) {
          const Link& link = topology.links.at(channel / 2);
          ASSERT_EQ(at, channel % 2 ? link.to : link.from);
          at = channel % 2 ? link.from : link.to;
        }
        ASSERT_EQ(at, to);
        ASSERT_EQ(route.size(), distances[to]);
      }
    }
  }
}

TEST(Topologies, ABareNameFitsTheRanksAndTheUnitSquare) {
  for (const Family& family : topology_families()) {
    for (const int ranks : {1, 2, 7, 64, 100}) {
      const Topology topology = make_topology(family.name, ranks);
      EXPECT_GE(topology.nodes, ranks) << topology.spec;
      std::set<std::pair<float, float>> places;
      for (const auto [x, y] : topology.vertices) {
        ASSERT_TRUE(x >= 0 && x <= 1 && y >= 0 && y <= 1) << topology.spec;
        ASSERT_TRUE(places.emplace(x, y).second) << topology.spec;
      }
    }
  }
}

TEST(Topologies, WrongOrHugeOnesAreRefused) {
  for (const auto& [spec, cause] :
       std::map<std::string, std::string>{{"tors", "torus"},
                                          {"torus:4x", "4x4x2"},
                                          {"mesh:0x4", "from 1"},
                                          {"fat-tree:4", "K,N"},
                                          {"hypercube:60", "limits"},
                                          {"full-mesh:60000,1", "limits"},
                                          {"xgft:2,2:1", "parents"},
                                          {"dragonfly:65536,65536,65536", "limits"},
                                          {"fat-tree:1,60000", "limits"}}) {
    EXPECT_THAT([&] { make_topology(spec, 4); }, fails_with(cause)) << spec;
  }
  EXPECT_THAT([] { analyse(trace_with(5, ""), {.topology = "mesh:2x2"}); },
              fails_with("t.vef:1:", "5 ranks", "room for 4"));
}

TEST(Mappings, PlaceRanksAsNamed) {
  const Topology tree = make_topology("fat-tree:3,2", 0);
  EXPECT_THAT(map_ranks(tree, Mapping::kLinear, 5, 2), ElementsAre(0, 0, 1, 1, 2));
  EXPECT_THAT(map_ranks(tree, Mapping::kSpread, 4, 1), ElementsAre(0, 2, 4, 6));
  EXPECT_THAT(map_ranks(tree, Mapping::kRoundRobin, 4, 1), ElementsAre(0, 3, 6, 1));
  const auto shuffled = map_ranks(tree, Mapping::kRandom, 9, 1);
  EXPECT_EQ(std::set(shuffled.begin(), shuffled.end()).size(), 9);
  EXPECT_FALSE(std::ranges::is_sorted(shuffled));
}

// In these, a message through the switch takes 2 s, and 1 s for each 100 bytes.

TEST(Replay, AnAnswerWaitsForItsQuestionInEitherOrderOfLines) {
  const std::string question = "7 0 1 300 4 10 -1\n", answer = "3 1 0 100 6 5 7\n",
                    end = "4 0 0 0 2 1 3\n";
  EXPECT_DOUBLE_EQ(seconds_of(trace_with(2, question + answer + end)), 10 + 5 + 5 + 3 + 1);
  EXPECT_DOUBLE_EQ(seconds_of(trace_with(2, end + answer + question)), 10 + 5 + 5 + 3 + 1);
}

TEST(Replay, AMessageTimedFromTheStartIsNotHeldBackByAWaitThatIsListedFirst) {
  // Rank 1 waits until 52 s. Its messages leave at 1 s and 1 + 20 s, and rank 2 then computes.
  const std::string wait = "0 0 1 0 4 50 -1\n1 1 1 0 2 0 0\n", first = "2 1 2 100 4 1 -1\n";
  EXPECT_DOUBLE_EQ(seconds_of(trace_with(3, wait + first + "3 2 2 0 2 100 2\n")), 1 + 3 + 100);
  const std::string second = "3 1 2 100 5 20 2\n";
  EXPECT_DOUBLE_EQ(seconds_of(trace_with(3, wait + first + second + "4 2 2 0 2 100 3\n")),
                   1 + 20 + 3 + 100);
  const Trace trace = trace_with(3, wait + first + second);
  EXPECT_DOUBLE_EQ(seconds_of(trace), 50 + 2);
  EXPECT_EQ(analyse(trace, {}).character.messages.count, 3);
}

TEST(Replay, AnEarlyMessageIsReceivedWhenTheRankIsReady) {
  EXPECT_DOUBLE_EQ(seconds_of(trace_with(2, "0 0 1 0 4 0 -1\n1 1 1 0 0 50 -1\n2 1 1 0 2 7 0\n")),
                   57);
}

TEST(Replay, RecordsThatNameOneEventAllCountFromIt) {
  EXPECT_DOUBLE_EQ(seconds_of(trace_with(2, "0 0 1 0 4 0 -1\n1 1 1 0 2 7 0\n2 1 1 0 2 9 0\n")),
                   2 + 9);
  EXPECT_DOUBLE_EQ(seconds_of(trace_with(2, "0 0 1 0 0 1 -1\n1 0 0 0 1 7 0\n2 0 0 0 1 9 0\n")),
                   1 + 9);
}

TEST(Replay, MessagesShareTheLinksThatTheyMeetOn) {
  const Trace trace = trace_with(4, "0 0 2 400 0 0 -1\n1 1 3 400 0 0 -1\n");
  EXPECT_DOUBLE_EQ(seconds_of(trace), 2 + 4);
  EXPECT_DOUBLE_EQ(seconds_of(trace, "fat-tree:2,2"), 4 + 4);
  EXPECT_DOUBLE_EQ(seconds_of(trace, "slim-tree:2,1,2"), 4 + 8);
  EXPECT_EQ(analyse(trace_with(2, "0 0 1 400 0 3 -1\n"), {.ranks_per_node = 2}).policies[0].seconds,
            3);
}

Trace one_collective(Operation operation, int ranks, int root, std::int64_t bytes) {
  TraceBuilder builder("b", "test", ranks);
  std::vector<int> members;
  for (int rank = ranks - 1; rank >= 0; --rank) members.push_back(rank);
  for (const int rank : members)
    builder.collective(rank, builder.communicator(members), operation, root, bytes);
  return std::move(builder).finish();
}

TEST(Collectives, TakeTheTimesOfTheirAlgorithms) {
  for (const auto& [operation, seconds] : std::map<Operation, double>{{kBroadcast, 3 * 3},
                                                                      {kReduce, 3 * 3},
                                                                      {kAllreduce, 3 * 3},
                                                                      {kGather, 2 + 7},
                                                                      {kScatter, 7 * 3},
                                                                      {kAllgather, 7 * 3},
                                                                      {kBarrier, 3 * 2},
                                                                      {kAllToAll, 7 * 3}}) {
    EXPECT_NEAR(seconds_of(one_collective(operation, 8, 5, 100)), seconds, 1e-9)
        << name_of(operation);
  }
  EXPECT_NEAR(seconds_of(one_collective(kAllreduce, 8, 0, 80'000)), 14 * (2 + 100), 1e-9);
}

/// Follows whose data each rank has heard of.
struct Gossip : Observer {
  void delivered(const Delivery& delivery) override { deliveries.push_back(delivery); }
  void finished(int, double) override { ++finishers; }
  std::set<int> known_to(int rank, double time) const {
    std::set<int> known{rank};
    for (const Delivery& delivery : deliveries) {
      if (delivery.to == rank && delivery.end <= time)
        known.merge(known_to(delivery.from, delivery.start));
    }
    return known;
  }

  std::vector<Delivery> deliveries;
  int finishers = 0;
};

TEST(Collectives, BringTheDataWhereItBelongsForAnySizeAndRoot) {
  for (int code = 0; code < kOperations; ++code) {
    for (int ranks = 1; ranks <= 9; ++ranks) {
      const auto operation = Operation(code);
      const int place = 2 * ranks / 3, root = ranks - 1 - place;
      SCOPED_TRACE(fmt::format("{} of {}", name_of(operation), ranks));
      Gossip gossip;
      replay(one_collective(operation, ranks, place, 100), slow_fabric(ranks), {}, {&gossip});
      EXPECT_EQ(gossip.finishers, ranks);
      for (int rank = 0; rank < ranks; ++rank) {
        const std::set<int> known = gossip.known_to(rank, 1e9);
        if (operation == kBroadcast || operation == kScatter) {
          EXPECT_TRUE(known.contains(root));
        } else if (rank == root || (operation != kReduce && operation != kGather)) {
          EXPECT_EQ(known.size(), ranks);
        }
      }
    }
  }
}

TEST(Character, NamesThePatternAndFindsThePeriod) {
  for (const auto& [pattern, name] :
       std::map<std::string, std::string>{{"ring", "ring"},
                                          {"stencil", "stencil"},
                                          {"all-to-all", "all-to-all"},
                                          {"master and workers", "master and workers"},
                                          {"allreduce", "collective"}}) {
    for (const int ranks : {8, 24}) {
      const Character found =
          analyse(synthetic_trace({pattern, ranks, 30, 1000, 1e-3, 0.02}), {}).character;
      EXPECT_EQ(found.pattern, name) << ranks;
      EXPECT_NEAR(found.period.value_or(0), 1e-3, 0.05e-3) << pattern << ranks;
    }
  }
}

TEST(Character, AccountsForEachRanksTimeAndEachByte) {
  const Trace trace = trace_with(2, "0 0 1 1024 4 10 -1\n1 1 1 0 0 4 -1\n2 1 0 1023 2 5 0\n");
  const Analysis analysis = analyse(trace, {.wants_timeline = true});
  const Character& found = analysis.character;
  EXPECT_NEAR(found.ranks[1].computing, 9, 1e-9);
  EXPECT_NEAR(found.ranks[1].communicating, 6, 1e-5);
  EXPECT_THAT(found.matrix.point_to_point, ElementsAre(0, 1024, 1023, 0));
  EXPECT_EQ(found.sizes.at(10).bytes, 1023);
  EXPECT_EQ(found.sizes.at(11).bytes, 1024);
  EXPECT_NEAR(found.point_to_point_bytes.at(10 / found.bin_seconds), 1024, 1e-3);
  EXPECT_FALSE(found.period);
  EXPECT_EQ(analysis.timeline->spans.size(), 3);
  EXPECT_EQ(analysis.timeline->transfers.at(1).start, Duration(15'000'001));
}

TEST(Character, FindsWhereTheTrafficChanges) {
  TraceBuilder builder("b", "test", 2);
  for (int turn = 0; turn < 3000; ++turn) {
    for (const int rank : {0, 1}) {
      builder.compute(rank, 1e-3);
      if (turn < 1000) builder.send(rank, 1 - rank, 0, 1000);
      if (turn >= 2000) builder.collective(rank, builder.communicator({0, 1}), kAllreduce, 0, 1000);
    }
  }
  const auto phases = analyse(std::move(builder).finish(), {}).character.phases;
  ASSERT_EQ(phases.size(), 3);
  EXPECT_THAT((std::vector{phases[0].kind, phases[1].kind, phases[2].kind}),
              ElementsAre("point to point", "quiet", "collective"));
  EXPECT_NEAR(phases[1].start, 1, 0.02);
  EXPECT_NEAR(phases[1].end, 2, 0.02);
}

TEST(Analysis, CanBeCancelled) {
  EXPECT_THAT([] { analyse(synthetic_trace({}), {.is_cancelled = [] { return true; }}); },
              fails_with("cancelled"));
}

}  // namespace
}  // namespace gantry::network
