#include <cmath>
#include <nlohmann/json.hpp>
#include <sstream>

#include "core/base/resources.h"
#include "tests/cli/shell.h"
#include "tests/cost/harness/ways.h"

namespace gantry::testing {
namespace {

using ::testing::HasSubstr;

Ran run(const std::string& name, std::vector<std::string> arguments, const Way& way = {}) {
  arguments.insert(arguments.begin(), program_folder() / name);
  Ran ran = run_cuda(arguments, way);
  EXPECT_TRUE(ran.exit.ok()) << ran.exit.describe() << ran.errors;
  return ran;
}

struct Energies {
  double kinetic = 0, potential = 0;
};

Energies energies_at(int step, const std::string& output) {
  std::istringstream line(output.substr(output.find(fmt::format("Step {}:", step))));
  Energies energies;
  std::string word;
  line >> word >> word >> word >> word >> energies.kinetic >> word >> word >> word >>
      energies.potential;
  return energies;
}

TEST(Dynamics, MeltsItsLatticeAndConservesEnergy) {
  const std::string output = run("cuda-dynamics", {"512", "200"}).output;
  const Energies first = energies_at(0, output), last = energies_at(200, output);
  // Three halves of the temperature, 1.44, for each particle.
  EXPECT_NEAR(first.kinetic, 2.16, 0.15);
  EXPECT_GT(std::abs(last.potential - first.potential), 0.1);
  EXPECT_NEAR(last.kinetic + last.potential, first.kinetic + first.potential, 0.005);
  EXPECT_THAT(output, HasSubstr("Check passed"));
}

TEST(Motifs, FindsThePlantedMotifOnAnyNumberOfGpus) {
  const Ran one = run("cuda-motifs", {"20"}), three = run("cuda-motifs", {"20"}, {.servers = 3});
  EXPECT_THAT(one.output, HasSubstr("found TGACGTCATTAGCGAC"));
  EXPECT_THAT(three.errors, HasSubstr("GPUs in use: 3"));
  EXPECT_EQ(three.output, one.output);
}

using RecordedRun = Shell;

TEST_F(RecordedRun, PaysOneRoundTripForEachStepOfDynamics) {
  for (const std::string steps : {"10", "60"}) {
    run("cuda-dynamics", {"512", steps}, {.link = cost::Link{1e8, 1e-4}, .record = folder / steps});
  }
  const Ending ending = gantry({"cost", "10", "60", "--sizes", "10,60", "--json", "--network",
                                "1Gbit/s:1s", "--network", "1Gbit/s:2s"});
  ASSERT_EQ(ending.code, 0) << ending.err;
  const auto networks = nlohmann::json::parse(ending.out).at("networks");
  const auto added = [&](int size) {
    const auto seconds = [&](int link) {
      return networks.at(link).at("predictions").at(size).at("seconds").get<double>();
    };
    return seconds(1) - seconds(0);
  };
  EXPECT_NEAR(added(1) - added(0), 50 * 2, 1e-3);
}

}  // namespace
}  // namespace gantry::testing
