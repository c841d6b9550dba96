#include <gmock/gmock.h>

#include <algorithm>
#include <csignal>
#include <thread>

#include "tests/mpi/ranks.h"

namespace gantry::mpi {
namespace {

using ::testing::HasSubstr;
using ::testing::SizeIs;

using Hosts = Ranks;

/// What the scenario `ring` prints.
std::string ring_answer(int rounds) {
  return std::to_string(8191 * rounds + rounds * (rounds - 1) / 2) + '\n';
}

std::string lines_up_to(int count) {
  std::string text;
  for (int line = 0; line < count; ++line) text += std::to_string(line) + '\n';
  return text;
}

TEST_F(Hosts, ManyRanksTakeTurnsOnFewCores) {
  const Outcome outcome = run(300, {"scenarios", "sum"});
  EXPECT_EQ(outcome.out + outcome.failure, std::to_string(300 * 299 / 2) + '\n');
}

TEST_F(Hosts, NoMoreRanksComputeThanThereAreCores) {
  EXPECT_THAT(run(12, {"scenarios", "count_computing"}).out, ::testing::AnyOf("1\n", "2\n"));
}

TEST_F(Hosts, OutputComesInTheOrderOfTheMessagesBetween) {
  EXPECT_EQ(run(40, {"scenarios", "take_turns"}).out, lines_up_to(40));
}

TEST_F(Hosts, ATaskHasNoProcessUntilItsMessagesHaveCome) {
  Settings chain = settings(40, {"scenarios", "take_turns"});
  chain.cores = 1;
  Host host(chain);
  for (int rank = 39; rank >= 0; --rank) host.add({.rank = rank, .awaited = rank > 0 ? 1 : 0});
  Outcome outcome;
  follow(host, outcome);
  EXPECT_EQ(outcome.out, lines_up_to(40));
  int live = 0;
  for (const Event& event : outcome.events) {
    live += std::holds_alternative<Started>(event) - std::holds_alternative<Ended>(event);
    ASSERT_LT(live, 5);
  }
}

TEST_F(Hosts, NoTaskStartsPastTheLimitOfWaitingProcesses) {
  Settings ten = settings(10, {"scenarios", "take_turns"});
  ten.cores = 1;
  Host host(ten);
  host.limit_waiting(3);
  for (int rank = 9; rank >= 0; --rank) host.add({.rank = rank, .priority = rank});
  Outcome outcome;
  follow(host, outcome);
  EXPECT_GE(host.census().held_back, 5);
  host.limit_waiting(10);
  follow(host, outcome);
  EXPECT_EQ(outcome.out, lines_up_to(10));
}

TEST_F(Hosts, ARankThatSleepsOrPollsLetsOthersHaveTheOnlyCore) {
  for (const char* scenario : {"sleep_for_last", "poll_for_last", "wait_beside_sends"}) {
    Settings one_core = settings(4, {"scenarios", scenario});
    one_core.cores = 1;
    EXPECT_THAT(run(one_core).all<Ended>(), SizeIs(4)) << scenario;
  }
}

TEST_F(Hosts, ADeadRankRunsAgainAloneWithTheSameMatchesTestsAndTimes) {
  const Outcome outcome = run(6, {"scenarios", "chance", "1"});
  EXPECT_EQ(outcome.failure, "");
  EXPECT_THAT(outcome.all<Restarted>(), SizeIs(3));
  EXPECT_THAT(outcome.all<Started>(), SizeIs(6 + 3));
  EXPECT_THAT(outcome.all<Sent>(), SizeIs(2 * 80 + 5));  // And the farewells.
  EXPECT_EQ(std::ranges::count(outcome.out, '\n'), 80);
  EXPECT_EQ(outcome.out, outcome.err);
}

TEST_F(Hosts, ARankThatIsKilledWhileItWaitsRunsAgain) {
  Host host(settings(2, {"scenarios", "take_turns"}));
  host.add({1});
  Outcome outcome;
  follow(host, outcome);
  kill(outcome.all<Started>().at(0).process, SIGKILL);
  while (outcome.all<Restarted>().empty()) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    follow(host, outcome);
  }
  host.add({0});
  follow(host, outcome);
  EXPECT_EQ(outcome.out, "0\n1\n");
}

TEST_F(Hosts, ARankThatDiesInsideAScriptRunsAgain) {
  const std::string program = settings(1, {"scenarios"}).arguments[0];
  const Outcome outcome = run(3, {"/bin/sh", "-c", "\"$0\" ring 5; exit $?", program});
  EXPECT_EQ(outcome.out + outcome.failure, ring_answer(5));
  EXPECT_THAT(outcome.all<Restarted>(), SizeIs(1));
}

TEST_F(Hosts, ARerunThatSendsOtherDataStopsTheRun) {
  const Outcome outcome = run(2, {"scenarios", "differ"});
  EXPECT_EQ(outcome.code, 1);
  EXPECT_THAT(outcome.failure, HasSubstr("Rank 0 had to run again, and did not repeat itself: it "
                                         "sent different data in its message number 1 to rank 1."));
}

TEST_F(Hosts, ARerunOnAnotherMachineKeepsItsProcessorName) {
  const Outcome outcome = run(2, {"scenarios", "send_name"});
  EXPECT_THAT(outcome.out + outcome.failure, ::testing::MatchesRegex("machine-of-[0-9]+\n"));
  EXPECT_THAT(outcome.all<Restarted>(), SizeIs(1));
}

TEST_F(Hosts, TheUnusedBytesOfLongDoublesAreNotOtherData) {
  const Outcome outcome = run(2, {"scenarios", "send_long_doubles"});
  EXPECT_EQ(outcome.out + outcome.failure, "1.5 2.5 3 5\n");
  EXPECT_THAT(outcome.all<Restarted>(), SizeIs(1));
}

TEST_F(Hosts, AfterFinalizeRankZeroFindsWhatAllOthersWrote) {
  Settings one_core = settings(20, {"scenarios", "count_files"});
  one_core.cores = 1;
  const Outcome outcome = run(one_core);
  EXPECT_EQ(outcome.out + outcome.failure, "20\n");
}

TEST_F(Hosts, ARankThatAlwaysDiesFailsTheRunAfterItsTries) {
  const Outcome outcome = run(2, {"scenarios", "crash"});
  EXPECT_THAT(outcome.failure, HasSubstr("died in each of 4 tries"));
  EXPECT_THAT(outcome.all<Restarted>(), SizeIs(3));
  EXPECT_EQ(outcome.out, "once\n");
}

TEST_F(Hosts, OnlyRankZeroHasTheInputAndARerunHasItAgain) {
  const Outcome outcome = run(settings(2, {"scenarios", "count_input"}), std::string(200000, 'x'));
  EXPECT_THAT(outcome.out, HasSubstr("0 read 200000\n"));
  EXPECT_THAT(outcome.out, HasSubstr("1 read 0\n"));
  EXPECT_THAT(outcome.all<Restarted>(), SizeIs(1));
}

TEST_F(Hosts, ARerunReadsItsMessagesBackFromDisk) {
  Settings small = settings(3, {"scenarios", "ring", "50"});
  small.log.memory = {100 << 10};
  const Outcome outcome = run(small);
  EXPECT_EQ(outcome.out + outcome.failure, ring_answer(50));
  EXPECT_THAT(outcome.all<Restarted>(), SizeIs(1));
}

TEST_F(Hosts, PastTheLimitOfTheDiskTheRunGoesOnButCannotSurviveADeath) {
  Settings small = settings(3, {"scenarios", "ring", "50"});
  small.log = {folder.path(), {100 << 10}, mebibytes(1)};
  const Outcome killed = run(small);
  EXPECT_THAT(killed.failure, HasSubstr("cannot run again because its log was dropped"));
  // The mark of that death is still in the folder.
  const Outcome spared = run(small);
  EXPECT_EQ(spared.out + spared.failure, ring_answer(50));
  EXPECT_THAT(spared.all<Noted>(), SizeIs(1));
}

TEST_F(Hosts, ALostHostsRanksGoOnElsewhereFromTheMirror) {
  Settings both = settings(6, {"scenarios", "chance"});
  both.is_mirrored = true;
  Host kept(both);
  std::optional<Host> lost(both);
  Mirror mirror(both.log, both.ranks);
  for (int rank = 0; rank < 6; ++rank) (rank % 2 == 0 ? *lost : kept).add({rank});

  Outcome outcome;
  const auto route = [&](Host& from) {
    for (const Event& event : from.take_events()) {
      outcome.add(event);
      if (const auto* logged = std::get_if<Logged>(&event)) mirror.add(*logged);
      if (const auto* sent = std::get_if<Sent>(&event)) {
        mirror.add(sent->message);
        (lost && sent->message.envelope.to % 2 == 0 ? *lost : kept).deliver(sent->message);
      }
    }
    std::this_thread::sleep_for(std::chrono::microseconds(200));
  };
  while (std::ranges::count(outcome.out, '\n') < 20 && outcome.failure.empty()) {
    route(kept);
    route(*lost);
  }
  lost.reset();
  for (const int rank : {0, 2, 4}) {
    kept.add({.rank = rank, .history = mirror.read(rank, [&](const Message& message) {
                kept.deliver(message);
              })});
  }
  for (std::size_t seen = 0; std::exchange(seen, outcome.events.size()) < outcome.events.size() ||
                             !kept.census().is_stuck();) {
    route(kept);
  }
  route(kept);
  EXPECT_EQ(outcome.failure, "");
  EXPECT_EQ(std::ranges::count(outcome.out, '\n'), 80);
  EXPECT_EQ(outcome.out, outcome.err);
}

TEST_F(Hosts, OnlyARankThatHasNotStartedIsYielded) {
  Host host(settings(3, {"scenarios", "take_turns"}));
  host.add({1});
  host.add({.rank = 2, .awaited = 1});
  Outcome outcome;
  follow(host, outcome);
  EXPECT_FALSE(host.yield(0));
  EXPECT_FALSE(host.yield(1));
  EXPECT_TRUE(host.yield(2));
  EXPECT_EQ(host.census().unready, 0);
  for (const int rank : {0, 2}) host.add({rank});
  follow(host, outcome);
  EXPECT_EQ(outcome.out + outcome.failure, lines_up_to(3));
}

TEST_F(Hosts, ADeadlockIsToldAsWhoWaitsForWhom) {
  EXPECT_EQ(run(4, {"scenarios", "deadlock"}).failure,
            "A cycle of 2 ranks: 0 -> 1 -> 0.\n"
            "Rank 0 waits in MPI_Ssend for rank 1 to receive.\n"
            "Rank 1 waits in MPI_Recv for rank 0 (tag 5).\n"
            "Rank 2 waits in MPI_Recv for rank 3 (tag 0), which has ended.\n");
}

TEST_F(Hosts, AProgramThatMakesNoMpiCallRunsOnceForEachRank) {
  const Outcome outcome = run(3, {"/bin/sh", "-c", "echo $OMPI_COMM_WORLD_SIZE"});
  EXPECT_EQ(outcome.out + outcome.failure, "3\n3\n3\n");
  // Under TSan `vfork` is `fork`, and the child cannot tell its parent why it failed.
#ifndef __SANITIZE_THREAD__
  EXPECT_THAT(run(1, {"/no/such/program"}).failure,
              HasSubstr("`/no/such/program` cannot be started"));
#endif
}

}  // namespace
}  // namespace gantry::mpi
