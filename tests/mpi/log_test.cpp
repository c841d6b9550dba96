#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "core/base/temporary_folder.h"
#include "remote/mpi/host/rank_log.h"
#include "remote/mpi/host/speed.h"
#include "tests/support/seeded.h"

namespace gantry::mpi {
namespace {
using namespace std::chrono_literals;

Parcel parcel(int from, std::uint64_t sequence, std::string text) {
  return {{.from = from, .sequence = sequence, .bytes = text.size()},
          std::make_shared<const std::string>(std::move(text))};
}

std::vector<std::string> read_all(RankLog& log) {
  std::vector<std::string> texts;
  while (log.has_answer()) {
    for (const Parcel& one : log.answer(true)) texts.push_back(*one.open().payload);
  }
  return texts;
}

void check_messages(unsigned seed) {
  constexpr int kSources = 3, kEach = 12;
  std::mt19937 random(seed);
  const TemporaryFolder folder;
  Spool spool({folder.path(), {50000}});
  std::vector<Parcel> parcels;
  for (int i = 0; i < 2 * kSources * kEach; ++i) {
    const int from = i % kSources, sequence = i / kSources % kEach;
    const std::string head{static_cast<char>(from), static_cast<char>(sequence)};
    parcels.push_back(
        parcel(from, sequence, head + std::string((seed + sequence * 7919) % 30000, 'x')));
  }
  const auto deliver = [&](RankLog& log, std::size_t count) {
    std::ranges::shuffle(parcels, random);
    for (const Parcel& one : std::span(parcels).first(count)) log.receive(one, {});
    spool.spill();
    RC_ASSERT(spool.in_memory().count <= 50000);
  };
  {
    RankLog first(spool), moved(spool);
    deliver(first, parcels.size());
    const std::vector<std::string> texts = read_all(first);
    RC_ASSERT(std::ssize(texts) == kSources * kEach);
    std::array<int, kSources> next{};
    for (const std::string& text : texts) RC_ASSERT(text[1] == next.at(text[0])++);

    deliver(moved, random() % parcels.size());
    moved.adopt(first.take_new_steps());
    deliver(moved, parcels.size());
    RC_ASSERT(read_all(moved) == texts);
  }
  RC_ASSERT((spool.in_memory() + spool.on_disk()).count == 0);
}

TEST(RankLog, MessagesComeOnceAndInOrderAndAgainAfterAMoveWithinTheMemory) {
  testing::check_property(check_messages, 50);
}

TEST(Mirror, ALittleForEachOfManyRanksSpillsToo) {
  constexpr int kRanks = 400;
  const TemporaryFolder folder;
  Mirror mirror({folder.path(), mebibytes(1)}, kRanks);
  Message message = parcel(0, 0, std::string(10 << 10, 'x')).open();
  for (; message.envelope.to < kRanks; ++message.envelope.to) mirror.add(message);
  EXPECT_GE(mirror.spool().on_disk().count, kRanks * (10 << 10) - (1 << 20));
}

void check_output(const std::vector<unsigned>& deaths) {
  const std::string text = "one\n\nthree and more\nfour";
  const TemporaryFolder folder;
  Spool spool({folder.path()});
  RankLog log(spool);
  std::string shown;
  for (const unsigned death : deaths) {
    shown += log.print(false, text.substr(0, death % text.size()));
    log.rewind();
  }
  for (const char letter : text) shown += log.print(false, {&letter, 1});
  RC_ASSERT(shown == text);
}

TEST(RankLog, OutputIsShownOnceWhereverProcessesDie) { testing::check_property(check_output); }

TEST(RankLog, ARepeatedLineIsDroppedThoughItsLengthDiffers) {
  const TemporaryFolder folder;
  Spool spool({folder.path()});
  RankLog log(spool);
  log.print(false, "took 9.95 s\n");
  log.rewind();
  EXPECT_EQ(log.print(false, "took 10.25 s\nnext\n"), "next\n");
}

TEST(RankLog, WhatADeathPrintedHidesNoLaterLine) {
  const TemporaryFolder folder;
  Spool spool({folder.path()});
  RankLog log(spool);
  log.print(true, "Killed\n");
  log.rewind();
  log.receive(parcel(1, 0, "new"), {});
  log.answer(true);
  EXPECT_EQ(log.print(true, "done\n"), "done\n");
}

TEST(RankLog, ARerunThatMakesOtherCallsDiverges) {
  const TemporaryFolder folder;
  Spool spool({folder.path()});
  RankLog log(spool);
  log.send({.to = 1}, 7);
  log.rewind();
  EXPECT_THROW(log.time(0), Divergence);
  EXPECT_THROW(log.answer(false), Divergence);
  EXPECT_THROW(log.end(), Divergence);
  EXPECT_THROW(log.send({.to = 2}, 7), Divergence);
}

TEST(Speed, ARankLeavesASlowedCoreAndTriesAnIdleSlowOneOnlyAfterAWhile) {
  const Instant start = Instant() + 1h, end = start + 200ms;
  Speed full, slowed, also_slowed;
  full.add(start, end, 198ms);
  slowed.add(start, end, 50ms);
  also_slowed.add(start, end, 50ms);
  EXPECT_NEAR(slowed.share(), 0.25, 0.01);
  EXPECT_TRUE(slowed.is_far_below(full, end));
  EXPECT_FALSE(full.is_far_below(slowed, end + 1min));
  EXPECT_FALSE(slowed.is_far_below(also_slowed, end));
  EXPECT_TRUE(slowed.is_far_below(also_slowed, end + 1s));
}

}  // namespace
}  // namespace gantry::mpi
