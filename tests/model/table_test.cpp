#include "core/model/table.h"

#include "core/model/csv.h"
#include "tests/support/checks.h"

namespace gantry {
namespace {

using testing::fails_with;

std::vector<TableRow> table_of(const std::string& text) {
  return parse_table({"t.csv", text}, {"copy", "count"}).rows;
}

TEST(Table, CellsArePercentagesOrAmounts) {
  const auto table = table_of(
      "stage,cpu,memory,gpu,gpu_memory,disk,network\n"
      "count,2 cores,1GiB,0.5 gpu,12.5%,100MB/s,\n");
  EXPECT_EQ(table[0], TableRow{});
  EXPECT_EQ(table[1], (TableRow{{Cell{2'000'000}, Cell{1 << 30}, Cell{500'000}, Cell{125'000, true},
                                 Cell{100'000'000}, std::nullopt}}));
}

TEST(Table, ReadsTheSameAsSpreadsheetsSaveIt) {
  TableRow expected;
  expected[Column::kCpu] = Cell{125'000, true};
  expected[Column::kGpuMemory] = Cell{400'000, true};
  for (const char* text : {
           "stage,cpu,gpu_memory\ncopy,12.5,40",
           "\ufeffstage,cpu,gpu_memory\r\ncopy,12.5,40\r\n",
           "stage,cpu,gpu_memory\rcopy,12.5,40\r",
           "stage;cpu;gpu_memory\n;%;%\ncopy;12,500;%40\nTotal;112,5;40",
           "stage\tcpu\tgpu_memory\ncopy\t12,500\u00a0%\t40,00%",
           "Stage;;\nstage;cpu;gpu_memory\ncopy;12,5;40",
           "sep=;\nStage;CPU (%);GPU memory\nCopy;12,5;40 %\n;;\n",
           "Shares, second try\n\ngpu_memory\tstage\tcpu\t\n40\t copy \t12.5\t\n",
           "\"stage\",\"cpu\",\"gpu_memory\",note\n# slow\n\"copy\",\"12,5\",40,\"a,\nb\"\n",
       }) {
    EXPECT_EQ(table_of(text)[0], expected) << text;
  }
}

TEST(Table, AMistakeIsNamedWithItsFileAndLine) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"stage,cpu\n\ncopy,120", "t.csv:3: cpu is 120%, over 100%."},
      {"stage,cpu\ncuont,1", "t.csv:2: The workflow has no stage `cuont`. Did you mean `count`?"},
      {"stage,memroy\n", "t.csv:1: `memroy` is not a column. Did you mean `memory`?"},
      {"stage,cpu\ncopy,1\ncopy,2", "t.csv:3: `copy` already has a row, on line 2."},
      {"stage,cpu\ncopy,12,5", "t.csv:2: `5` stands under no heading."},
      {"stage,cpu\ncopy,2GiB", "t.csv:2: `2GiB` is neither"},
      {"stage,cpu,memory\ncopy,1,\"1,024\"",
       "is ambiguous. Write it with a decimal point or with no separator. It is in the row of "
       "`copy`, under `memory`."},
      {"stage;memory\ncount;1.024 MiB", "t.csv:2: `1.024 MiB` is ambiguous."},
      {"stage;memory\ncount;1,024 MiB", "t.csv:2: `1,024 MiB` is ambiguous."},
      {"stage\tmemory\ncount\t1.024 MiB", "t.csv:2: `1.024 MiB` is ambiguous."},
      {"stage,cpu,cpu\n", "t.csv:1: The column `cpu` appears twice."},
      {"copy,50\n", "t.csv:1: The table has no header."}};
  for (const auto& [text, message] : cases)
    EXPECT_THAT([&] { table_of(text); }, fails_with(message));
}

TEST(Csv, AFormulaStaysText) {
  EXPECT_EQ(csv_text("=1+1"), "'=1+1");
  EXPECT_EQ(csv_text(" @x"), "' @x");
  EXPECT_EQ(csv_text("a;=\"b\""), "\"a;=\"\"b\"\"\"");
  EXPECT_EQ(csv_text("sub-01"), "sub-01");
}

TEST(Table, RulesLimitAStageAndKeepStagesApart) {
  const auto rules = [](const std::string& text) {
    return parse_table({"t.csv", text}, {"a", "b", "bias field", "d"}).rules;
  };
  const Rules expected{{2, 0, 0, 0}, {{1, 2}, {0}, {0, 2, 3}, {2}}};
  EXPECT_EQ(rules("stage,at_most,never_with,only_with\na,2,b,\nbias field,,,b"), expected);
  EXPECT_EQ(rules("Stage;At most;Never with\nA;2,0;B, Bias field\nbias field;;bias field|d"),
            expected);
  EXPECT_EQ(rules("stage,never_with\na,b d").apart[0], (std::vector{1, 3}));
  EXPECT_THAT([&] { rules("stage,at_most\na,0"); }, testing::fails_with("t.csv:2", "whole number"));
  EXPECT_THAT([&] { rules("stage,never_with\n\na,x"); },
              testing::fails_with("t.csv:3", "no stage `x`"));
}

}  // namespace
}  // namespace gantry
