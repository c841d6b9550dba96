#include <gmock/gmock.h>

#include <cmath>

#include "core/cost/study.h"
#include "tests/support/checks.h"
#include "tests/support/seeded.h"

namespace gantry::cost {
namespace {

using gantry::testing::fails_with;

constexpr double kExact = 1e-9, kMegabyte = 1e6;
constexpr Bytes kHundredMegabytes{100'000'000};
constexpr Link kSlow{100 * kMegabyte, 0.01}, kPerfect{1e30, 0};

/// A wait of `length`, all of it for the GPU.
Exchange wait(double start, double length, int server = 0) {
  return {server, start, start + length, length, length};
}

Exchange upload(double start, double length, int server = 0) {
  return {.server = server, .start = start, .end = start + length, .sent = kHundredMegabytes};
}

TEST(Replay, EachRoundTripPaysTheLatencyTwice) {
  EXPECT_NEAR(seconds_over(kSlow, {10, {wait(1, 1), wait(3, 2), wait(5, 1)}}), 10.06, kExact);
}

TEST(Replay, AKernelWaitsForItsInputAndItsResultForTheKernel) {
  Exchange exchange = wait(1, 3);
  exchange.sent = kHundredMegabytes;
  exchange.received = kHundredMegabytes + kHundredMegabytes;
  EXPECT_NEAR(seconds_over(kSlow, {5, {exchange}}), 1 + (1.01 + 3 + 2.01) + 1, kExact);
}

TEST(Replay, ACopyGoesAtTheSlowerOfTheLinkAndForwardingItself) {
  const Record record(2, {wait(0, 0.5), upload(1, 0.25)});
  EXPECT_NEAR(seconds_over({100 * kMegabyte, 0}, record), 2.75, kExact);
  EXPECT_NEAR(seconds_over({1000 * kMegabyte, 0}, record), 2, kExact);
}

TEST(Replay, LastCallsThatNeedNoReplyPayNoLatency) {
  Exchange last = upload(1, 0.25);
  last.round_trips = 0;
  EXPECT_NEAR(seconds_over(kSlow, {2, {last}}), 2.75, kExact);
}

TEST(Replay, ThreadsThatWaitTogetherPayTheLatencyOnceAndShareTheBandwidth) {
  EXPECT_NEAR(seconds_over(kSlow, {3, {wait(1, 1, 0), wait(1, 1, 1)}}), 3.02, kExact);
  EXPECT_NEAR(seconds_over(kSlow, {1, {upload(0, 1e-5, 0), upload(0, 1e-5, 1)}}), 3.02, 1e-4);
}

TEST(Replay, AHandshakeDoesNotPutThreadsInARow) {
  Exchange handshake = wait(0, 0);
  handshake.round_trips = 3;
  const Record record(5, {handshake, wait(1, 1, 0), wait(1, 1, 1)});
  EXPECT_NEAR(seconds_over(kSlow, record), 5 + 0.06 + 0.02, kExact);
}

TEST(Replay, ALongRunsSumsCostWhatTheirPartsWould) {
  Exchange first = wait(5, 4, 0), second = wait(6, 4, 1);
  first.calls = second.calls = first.round_trips = second.round_trips = 100;
  EXPECT_NEAR(seconds_over(kSlow, {10, {first, second}}), 10 + 200 * 0.02, kExact);
}

TEST(Replay, TheLatencyOfTheRecordedLinkIsTakenOut) {
  std::vector exchanges{wait(1, 1), wait(3, 1)};
  for (Exchange& each : exchanges) each.end += 2 * kSlow.latency;
  EXPECT_NEAR(seconds_over(kSlow, {5, exchanges}), 5, 1e-3);
  EXPECT_NEAR(seconds_over(kPerfect, {5, exchanges}), 4.96, 1e-3);
}

TEST(Replay, ALocalRunKeepsOnlyTheProgramsTimeAndTheDrivers) {
  Exchange exchange = upload(1, 3);
  exchange.serving = 0.5;
  EXPECT_NEAR(local_seconds({6, {exchange}}), 3.5, kExact);
}

TEST(Replay, OneThreadsTimeLiesBetweenTheLargestOfItsCostsAndTheirSum) {
  gantry::testing::check_property([] {
    const auto up_to = [](int most) { return *rc::gen::inRange(0, most + 1); };
    const Link link{kMegabyte * (1 + up_to(1000)), 1e-5 * up_to(2000)};
    std::vector<Exchange> exchanges{wait(0, 0)};
    double end = 0, latencies = 2 * link.latency, travel = 0;
    for (int left = up_to(20); left > 0; --left) {
      Exchange& each = exchanges.emplace_back(wait(end + 1e-3 * up_to(3), 1e-3 * up_to(9)));
      end = each.end += 1e-3 * up_to(2);
      each.sent = {up_to(10'000'000)};
      each.received = {up_to(10'000'000)};
      each.round_trips = 1 + up_to(1);
      latencies += 2 * link.latency * each.round_trips;
      travel += (each.sent + each.received).count / link.bandwidth;
    }
    const double seconds = seconds_over(link, {end, exchanges});
    RC_ASSERT(seconds >= std::max(end, travel) + latencies - kExact);
    RC_ASSERT(seconds <= end + travel + latencies + kExact);
  });
}

TEST(Record, RefusesWhatNoRunCanHave) {
  EXPECT_THAT([] { Record(1, {}); }, fails_with("no forwarded call"));
  EXPECT_THAT([] { Record(1, {wait(1, -1)}); }, fails_with("no run can have"));
  EXPECT_THAT([] { Record(1, {{.sent = {-1}}}); }, fails_with("no run can have"));
  EXPECT_THAT([] { Record(1, {{.calls = INT64_MAX}}); }, fails_with("no run can have"));
}

TEST(Link, IsReadAsItIsNamed) {
  EXPECT_EQ(parse_link("10Gbit/s:50us").bandwidth, 1.25e9);
  EXPECT_EQ(name_of(parse_link("2,5 Gbit/s : 0.5 ms")), "2.5 Gbit/s, 500 us");
  EXPECT_EQ(name_of(parse_link("12.5MB/s:20ms")), "100 Mbit/s, 20 ms");
  EXPECT_THAT([] { parse_link("10Gbit/s"); }, fails_with("10Gbit/s:50us"));
  EXPECT_THAT([] { parse_link("0Gbit/s:1ms"); }, fails_with("carries nothing"));
}

TEST(Study, BreaksEvenWhereAFixedCostIsATenthOfTheWork) {
  // One round trip adds 20 ms to a millisecond for each item.
  Study study{{kSlow, kPerfect, {kMegabyte, 1}}};
  for (const double size : {1000, 10, 100}) study.add({size / 1000, {wait(0, size / 1000)}}, size);
  EXPECT_NEAR(break_even_size(study, 0).value(), 200, 1e-6);
  EXPECT_EQ(break_even_size(study, 1), 10);
  EXPECT_EQ(break_even_size(study, 2), std::nullopt);
}

constexpr Cluster kCluster{.nodes = 16,
                           .busy = 0.2,
                           .gpu_price = 1000,
                           .energy_price = 0.5,
                           .link_price = 100,
                           .years = 1};

TEST(Sharing, SavesTheIdleGpusAndPaysForTheWaitingNodes) {
  // 3.2 busy GPUs become 4, which need 5 at a load of 80%. 11 spared draw 550 W, and 0.8 waiting
  // nodes draw 240 W, for 8,766 hours.
  const Saving saving = saving_of(kCluster, 0.25).value();
  EXPECT_EQ(saving.gpus, 5);
  EXPECT_NEAR(saving.kilowatt_hours, 2717.46, 1e-6);
  EXPECT_NEAR(saving.money, 11000 - 1600 + 1358.73, 1e-6);
  EXPECT_FALSE(saving_of(kCluster, 4.1));
}

TEST(Sharing, StopsPayingWhenTheSparedGpusCostLessThanTheLinks) {
  Cluster cluster = kCluster;
  cluster.energy_price = 0;
  // The links cost 1.6 GPUs, so 14 may be left. They carry 11.2 busy ones, or 3.5 times 3.2.
  EXPECT_NEAR(break_even_slowdown(cluster).value(), 2.5, 1e-6);
  cluster.busy = 0.9;
  EXPECT_EQ(break_even_slowdown(cluster), std::nullopt);
}

}  // namespace
}  // namespace gantry::cost
