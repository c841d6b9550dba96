#include "tests/run/rig.h"

namespace gantry::testing {
namespace {

using ::testing::HasSubstr;

TEST_F(Rig, AFailedStageOfTheSurfacesLeavesTheVolumesStanding) {
  write("ada", "4242 calm");
  write("ada.rejected", "");
  workflow = R"(
[[stage]]
name = "read"
builtin = "read"
intermediates = ["scan.raw"]
[[stage]]
name = "measure"
builtin = "measure"
after = ["read"]
outputs = ["stats/volumes.json"]
[[stage]]
name = "check"
builtin = "check"
after = ["read"]
outputs = ["stats/cortex.json"]
)";
  EXPECT_EQ(run({"ada"}).failed, 1);
  EXPECT_THAT(read("out/volumes.csv"), HasSubstr("4242"));
}

struct VolumesAfterSurfaces : Rig {
  VolumesAfterSurfaces() {
    write("ada", "4242 calm");
    workflow +=
        "[[stage]]\nname = 'cortex'\nbuiltin = 'cortex'\nafter = ['read']\n"
        "outputs = ['surf', 'stats/cortex.json']";
    run({"ada"});
    workflow = kBuiltinWorkflow;
  }

  void expect_cortex(bool is_there, const std::string& own_text = "") {
    EXPECT_EQ(run({"ada"}).done, 1);
    EXPECT_THAT(tasks(), ::testing::Contains("ada measure"));
    EXPECT_THAT(read("out/volumes.csv"), HasSubstr("4242"));
    EXPECT_EQ(read("out/volumes.csv").find("2.718") != std::string::npos, is_there);
    EXPECT_EQ(exists(folder / "out/ada/surf"), is_there);
    std::string kept;
    for (const auto& entry : std::filesystem::directory_iterator(folder / "out/ada")) {
      if (entry.path().stem() == "surf" && entry.path().has_extension()) {
        kept += read_text(entry.path() / "own");
      }
    }
    EXPECT_EQ(kept, own_text);
  }
};

TEST_F(VolumesAfterSurfaces, ThatAreMadeAsBeforeKeepTheThickness) {
  remove(folder / "out/ada/stats/volumes.json");
  expect_cortex(true);
}

TEST_F(VolumesAfterSurfaces, FromOtherStagesTakeTheOldThicknessAway) {
  const std::string_view old = "builtin = \"read\"";
  workflow.insert(workflow.find(old), "reads = []\n");
  expect_cortex(false);
}

TEST_F(VolumesAfterSurfaces, KeepACopyOfAFolderWithSomebodysOwnFile) {
  write("out/ada/surf/own", "drawn");
  const auto made = last_write_time(folder / "out/ada/stats/cortex.json");
  last_write_time(folder / "out/ada/surf/own", made + std::chrono::hours(1));
  workflow.insert(workflow.find("builtin = \"read\""), "reads = []\n");
  expect_cortex(false, "drawn");
}

TEST_F(VolumesAfterSurfaces, FromAnotherBackEndTakeTheOldThicknessAway) {
  remove(folder / "out/ada/report.txt");
  machine.gpus = {{"GPU-a", "A", mebibytes(100)}};
  settings.uses_cuda = true;
  expect_cortex(false);
}

}  // namespace
}  // namespace gantry::testing
