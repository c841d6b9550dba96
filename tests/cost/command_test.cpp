#include <fstream>
#include <nlohmann/json.hpp>

#include "remote/cuda/record.h"
#include "tests/cli/shell.h"

namespace gantry::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;

class CostCommand : public Shell {
 protected:
  /// Ten round trips to a GPU, with `work` for it in each.
  void record(const std::string& name, std::chrono::milliseconds work, int bytes = 0) const {
    const auto section = std::make_unique<cuda::RecordSection>();
    section->magic = cuda::RecordSection::kMagic;
    section->count = 10;
    section->started = 1h;
    section->ended = 1h + 10 * work;
    for (int i = 0; i < 10; ++i) {
      section->phases[i] = {1h + i * work, 1h + (i + 1) * work, 3, 1, bytes, 0, {}, work, work,
                            work};
    }
    std::ofstream(folder / name).write(reinterpret_cast<char*>(section.get()), sizeof *section);
  }
};

TEST_F(CostCommand, GivesTheSlowDownAtEachSizeAndWhereItFallsToTheLimit) {
  record("large", 1000ms);
  record("small <1>", 10ms);
  const Ending ending = gantry({"cost", "large", "small <1>", "--sizes", "50000,500", "--network",
                                "1Gbit/s:5ms", "--plot", "cost.svg"});
  EXPECT_EQ(ending.code, 0) << ending.err;
  EXPECT_THAT(ending.out, ContainsRegex("1 Gbit/s, 5 ms +100.0% +1.00% +about 5000\n"));
  EXPECT_THAT(read("cost.svg"), AllOf(HasSubstr("<polyline"), HasSubstr("1 Gbit/s, 5 ms")));
}

TEST_F(CostCommand, GivesSavingsFromTheUsersPrices) {
  record("run", 8ms, 125'000);
  const Ending ending =
      gantry({"cost", "run", "--network", "1Gbit/s:500us", "--json", "--nodes", "16", "--busy",
              "20%", "--gpu-price", "1000", "--energy-price", "0", "--idle-power", "60 W"});
  ASSERT_EQ(ending.code, 0) << ending.err;
  const auto json = nlohmann::json::parse(ending.out);
  EXPECT_EQ(json.at("runs").at(0).at("calls"), 30);
  const auto& prediction = json.at("networks").at(0).at("predictions").at(0);
  EXPECT_NEAR(prediction.at("slowdown").get<double>(), 0.25, 1e-6);
  EXPECT_EQ(prediction.at("saving").at("money"), 11000);
}

TEST_F(CostCommand, ThreadsThatWaitTogetherForOneGpuCountOnce) {
  const auto section = std::make_unique<cuda::RecordSection>();
  section->magic = cuda::RecordSection::kMagic;
  section->ended = 1s;
  // Two threads wait for the same second: as they are recorded, and added up as in a long run.
  for (const bool is_summed : {false, true}) {
    section->phases[0] = {0s, 1s, 1, 1, 0, 0, {}, 1s, 1s, 1s};
    section->phases[1] = {1s, 1s, 1, 1, 0, 0, {}, 1s, 1s, 1s};
    if (is_summed) section->phases[0] += section->phases[1];
    section->count = is_summed ? 1 : 2;
    std::ofstream(folder / "run").write(reinterpret_cast<char*>(section.get()), sizeof *section);
    const auto json =
        nlohmann::json::parse(gantry({"cost", "run", "--network", "1Gbit/s:50ms", "--json"}).out);
    EXPECT_NEAR(json.at("runs").at(0).at("local_seconds").get<double>(), 1, 1e-6);
    if (is_summed) continue;
    const auto& prediction = json.at("networks").at(0).at("predictions").at(0);
    EXPECT_NEAR(prediction.at("seconds").get<double>(), 1.1, 1e-6);
  }
}

TEST_F(CostCommand, RefusesAWrongCallAndKeepsTheRecord) {
  record("run", 8ms);
  for (const auto& [option, value, cause] : {std::array{"--sizes", "1,2", "2 sizes for 1 record"},
                                             {"--sizes", "0", "too small"},
                                             {"--nodes", "4", "--busy is missing"},
                                             {"--gpu-price", "9,000", "ambiguous"},
                                             {"--network", "fast", "10Gbit/s:50us"},
                                             {"--plot", "run", "run"}}) {
    const Ending ending = gantry({"cost", "run", option, value});
    EXPECT_EQ(ending.code, 2) << option;
    EXPECT_THAT(ending.err, HasSubstr(cause));
  }
  EXPECT_EQ(gantry({"cost", "run"}).code, 0);
}

TEST_F(CostCommand, NamesAFileThatIsNoRecord) {
  write("empty", "");
  write("notes", "GPU");
  record("negative", 8ms, -1);
  for (const std::string name : {"empty", "notes", "negative", "absent"}) {
    const Ending ending = gantry({"cost", name});
    EXPECT_NE(ending.code, 0);
    EXPECT_THAT(ending.err, HasSubstr('`' + name + '`'));
  }
}

}  // namespace
}  // namespace gantry::testing
