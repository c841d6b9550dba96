#include <random>

#include "core/base/descriptor.h"
#include "core/base/temporary_folder.h"
#include "core/network/analysis.h"
#include "core/network/builder.h"
#include "core/network/formats/otf2.h"
#include "core/network/formats/read.h"
#include "core/network/formats/recorder_log.h"
#include "core/network/formats/recording.h"
#include "tests/network/examples.h"
#include "tests/support/checks.h"
#include "tests/support/shared_data.h"

namespace gantry::network {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using testing::fails_with;
using ::testing::HasSubstr;
using testing::shared_data;

using Counts = std::tuple<std::size_t, std::int64_t, std::int64_t, std::int64_t>;

Counts counts_of(const Analysis& analysis) {
  const Character& found = analysis.character;
  return {found.ranks.size(), found.messages.count, found.messages.bytes, found.collectives};
}

auto reading(const std::string& text) {
  return [text] { parse_vef("t.vef", text); };
}

TEST(Vef, RealTracesHaveTheirKnownCountsAndRunInFileOrder) {
  GANTRY_REQUIRE_SHARED_DATA();
  for (const auto& [name, counts] :
       std::map<std::string, Counts>{{"output_trace_dummy", {4, 8, 360, 0}},
                                     {"output_trace_dummyRecv", {4, 8, 360, 0}},
                                     {"output_trace_resnet50", {4, 12'528, 213'469'444'512, 3'132}},
                                     {"out_2025-08-20-204044", {4, 12'000, 46'931'116'032, 0}},
                                     {"out_2025-08-21-165823", {4, 1'056, 29'527'900'160, 1}}}) {
    const Analysis analysis = analyse(shared_data("traces/vef/" + name + ".vef"), {});
    EXPECT_EQ(counts_of(analysis), counts) << name;
    EXPECT_THAT(analysis.remarks, ElementsAre()) << name;
  }
}

TEST(Vef, WaitsAreNotMessagesButEmptyMessagesAre) {
  const Trace trace =
      trace_with(2, "0 0 0 0 0 1 -1\n1 0 1 0 1 0 0\n2 1 1 50 0 0 -1\n3 1 0 7 1 0 2\n");
  EXPECT_EQ(counts_of(analyse(trace, {})), Counts(2, 2, 7, 0));
}

TEST(Vef, ReadsTheOlderHeaderAndTextAsEditorsSaveIt) {
  const Trace trace =
      parse_vef("t", "\xEF\xBB\xBFVEF 2 1 1 0 0 0\r\n\r\nC0 0 1 \r\n900\t0  1 8 0 250 -1");
  EXPECT_EQ(trace.records.at(0).bytes, 8);
  EXPECT_DOUBLE_EQ(trace.records.at(0).delay, 250e-9);
}

TEST(Vef, EachFaultNamesItsLineAndCause) {
  const std::string first = "0 0 1 8 0 1 -1\n";
  for (const auto& [records, line, cause] : std::vector<std::tuple<std::string, int, std::string>>{
           {first + "1 1 0 8 2 1 77\n", 4, "message 77, which is missing"},
           {first + "1 1 0 8 3 1 G4\n", 4, "G4, which is missing"},
           {first + "1 0 1 8 2 1 0\n", 4, "rank 0 does not receive"},
           {first + "1 1 0 8 1 1 0\n", 4, "rank 1 does not send"},
           {first + "3 1 1 0 1 1 2\n1 0 1 8 2 1 2\n2 1 0 8 2 1 1\n", 6, "circular"},
           {"0 0 1 8 1 1 0\n", 3, "circular"},
           {"G0 C0 6 0 0 0 0 0 -1\nG0 C0 6 1 0 0 2 0 0\n0 0 1 8 3 0 G0\n", 4, "circular"},
           {"G0 C0 9 0 8 8 0 1 -1\n", 3, "operation 9 is unknown"},
           {"G0 C5 2 0 8 8 0 1 -1\n", 3, "C5"},
           {"G0 C0 2 0 8 8 0 1 -1\nG0 C0 6 1 0 0 0 1 -1\n", 4, "another operation"},
           {"G0 C0 2 0 8 8 0 1 -1\n", 3, "incomplete"},
           {first + first, 4, "comes twice"},
           {"0 0 2 8 0 1 -1\n", 3, "`2` stands where a rank"},
           {"0 0 1 -8 0 1 -1\n", 3, "`-8` stands where a size"},
           {"0 0 1 8 0 99999999999999999999 -1\n", 3, "a time"},
           {"0 0 1 8 0 1 -1 3\n", 3, "one field too many"}}) {
    EXPECT_THAT(reading(vef_text(2, records)), fails_with(fmt::format("t.vef:{}:", line), cause))
        << records;
  }
  EXPECT_THAT(reading(""), fails_with("empty"));
  EXPECT_THAT(reading("hello\n"), fails_with("t.vef:1:", "VEF3"));
  EXPECT_THAT(reading("VEF3 4000000000 1 1 0 0 0 1000\n"), fails_with("t.vef:1:", "65536"));
  EXPECT_THAT(reading("VEF3 2 1000000000 1 0 0 0 1000\n"), fails_with("0 of the 1000000000"));
}

const std::string kMixed = vef_text(2,
                                    "0 0 1 80 4 10 -1\nG0 C0 2 0 8 8 1 20 0\nG0 C0 2 1 8 8 2 30 "
                                    "0\n1 1 0 16 7 40 G0\n2 0 0 0 2 50 1\n");

TEST(Vef, ATraceCutAnywhereIsRefusedAsCutOff) {
  for (std::size_t size = 1; size + 1 < kMixed.size(); ++size) {
    EXPECT_THAT(reading(kMixed.substr(0, size)), fails_with("t.vef:", "cut off")) << size;
  }
}

TEST(Vef, DamagedTextIsRefusedOrReplayed) {
  std::mt19937 random(1);
  int replayed = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    std::string text = kMixed;
    for (int i = 0; i <= trial % 3; ++i)
      text[random() % text.size()] = "0011223457 \nGC-"[random() % 15];
    try {
      EXPECT_GE(analyse(parse_vef("t.vef", text), {}).policies[0].seconds, 0) << text;
      ++replayed;
    } catch (const Error& error) {
      EXPECT_THAT(error.what(), HasSubstr("t.vef:"));
    }
  }
  EXPECT_GT(replayed, 100);
}

TEST(Vef, AnIncompleteTraceIsStillIncompleteWhenItIsReadBack) {
  Trace trace = parse_vef("t", kMixed);
  trace.lacks = {"It lacks 3 calls.", "It lacks\nmore."};
  const TemporaryFolder folder;
  write_vef(trace, folder / "t");
  EXPECT_THAT(analyse(folder / "t", {}).lacks, ElementsAre("It lacks 3 calls.", "It lacks?more."));
}

TEST(Vef, TheWriterGivesTheFormatsRecords) {
  TraceBuilder builder("b", "test", 2);
  builder.compute(0, 1e-6);
  builder.send(0, 1, 0, 80);
  builder.compute(1, 2e-6);
  builder.receive(1, 0, 0);
  builder.compute(1, 3e-6);
  const int world = builder.communicator({0, 1});
  for (const Operation operation : {Operation::kBroadcast, Operation::kGather}) {
    for (const int rank : {0, 1}) builder.collective(rank, world, operation, 1, 8);
  }
  const TemporaryFolder folder;
  write_vef(std::move(builder).finish(), folder / "t");
  EXPECT_EQ(
      read_text(folder / "t"),
      "VEF3 2 2 1 2 4 0 1000\nC0 0 1\n0 0 1 80 4 1000 -1\n1 1 1 0 0 2000 -1\n"
      "G0 C0 0 0 0 8 1 0 0\nG0 C0 0 1 8 0 2 3000 0\nG1 C0 3 0 8 0 3 0 G0\nG1 C0 3 1 8 16 3 0 G0\n");
  EXPECT_TRUE(is_trace(folder / "t"));
  EXPECT_FALSE(is_trace(folder.path()));
  for (const Collective& whole : read_trace(folder / "t").collectives) EXPECT_EQ(whole.root, 1);
}

TEST(Builder, ReportsTheEventsThatItLacks) {
  TraceBuilder builder("b", "test", 2);
  builder.send(0, 1, 5, 8);
  builder.receive(1, 0, 6);
  EXPECT_THAT(std::move(builder).finish().lacks,
              ElementsAre(HasSubstr("sending of 1"), HasSubstr("receipt of 1")));
  TraceBuilder half("b", "test", 2);
  half.collective(0, half.communicator({0, 1}), Operation::kBarrier, 0, 0);
  EXPECT_THAT([&] { std::move(half).finish(); }, fails_with("incomplete", "rank 1"));
}

TEST(Recordings, OneWithAnUnknownCollectiveIsRefused) {
  using enum LogEntry::Kind;
  const LogEntry log[] = {{kBegin, 0, 1}, {kMember}, {kCollective, 0, kOperations}, {kEnd}};
  const TemporaryFolder folder;
  replace_text(folder / "0", std::string(reinterpret_cast<const char*>(log), sizeof log));
  EXPECT_THAT([&] { read_recording(folder.path()); }, fails_with("rank 0 is damaged"));
}

TEST(Timelines, ATransferCountsOnceHoweverManyLinksItCrossed) {
  Timeline timeline;
  const Duration start(1'000'000), end(2'000'000);
  timeline.transfers = {{"a-s", "a", "b", {100}, start, end},
                        {"s-b", "a", "b", {100}, start, end},
                        {"a-s", "a", "b", {100}, start, end},
                        {"s-b", "a", "b", {100}, start, end},
                        {"s-c", "c", "a", {7}, end, end}};
  EXPECT_EQ(counts_of(analyse(timeline, {})), Counts(3, 3, 207, 0));
  EXPECT_THAT([] { analyse(Timeline(), {}); }, fails_with("no transfers"));
}

class Otf2 : public ::testing::Test {
  void SetUp() override {
    GANTRY_REQUIRE_SHARED_DATA();
    if (!can_read_otf2()) GTEST_SKIP() << "needs OTF2's library";
  }
};

TEST_F(Otf2, AScorePTraceIsComplete) {
  // Each way, 16 KiB doubles seven times.
  const Analysis analysis = analyse(shared_data("traces/otf2/scorep-ping-pong"), {});
  EXPECT_EQ(counts_of(analysis), Counts(2, 16, 2 * 16'384 * 255, 0));
  EXPECT_THAT(analysis.lacks, ElementsAre());
}

TEST_F(Otf2, WhatTheTracerLeftOutIsReported) {
  const Analysis analysis = analyse(shared_data("traces/otf2/lammps-melt-8/eztrace_log.otf2"), {});
  EXPECT_EQ(counts_of(analysis), Counts(8, 24'408, 184'169'664, 162));
  EXPECT_THAT(analysis.lacks, Contains(HasSubstr("936 calls of MPI_Sendrecv")));
  EXPECT_THAT(analysis.lacks, Contains(HasSubstr("receipt of 24408")));
  EXPECT_EQ(analysis.character.pattern, "stencil");
}

TEST_F(Otf2, ACutOrMissingFileIsNamed) {
  const auto source = shared_data("traces/otf2/scorep-ping-pong");
  const TemporaryFolder folder;
  create_directory(folder / "traces");
  for (const char* name :
       {"traces.otf2", "traces.def", "traces/0.def", "traces/0.evt", "traces/1.def"}) {
    replace_text(folder / name, read_text(source / name));
  }
  const auto read = [&] { read_trace(folder.path()); };
  EXPECT_THAT(read, fails_with("cut off", "location 1"));
  replace_text(folder / "traces/1.evt", read_text(source / "traces/1.evt").substr(0, 400));
  EXPECT_THAT(read, fails_with("location 1"));
}

}  // namespace
}  // namespace gantry::network
