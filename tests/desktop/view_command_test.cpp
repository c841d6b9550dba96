#include <QImage>

#include "core/base/resources.h"
#include "core/run/process.h"
#include "tests/support/workplace.h"
#include "tests/timeline/example.h"
#include "views/common/theme.h"
#include "views/common/widgets.h"

namespace gantry::testing {
namespace {

using ::testing::HasSubstr;
using Words = std::vector<std::string>;

class ViewCommand : public Workplace {
 protected:
  ViewCommand() {
    for (const char* name : {"DISPLAY", "QT_QPA_PLATFORM"}) environment.erase(name);
    environment["GANTRY_HOME"] = folder / "home";
    environment["XDG_CONFIG_HOME"] = folder / "settings";
    write("t.json", to_json(example_timeline()));
  }

  int gantry(Words words) {
    write("said", "");
    words.insert(words.begin(), program_folder() / "gantry");
    const Exit exit = Process({words, environment, folder.path(), folder / "said"}).wait();
    return exit.signal != 0 ? -exit.signal : exit.code;
  }
  QImage screenshot() const { return QImage(views::to_qt(folder / "s.png")); }
  bool shows_a_bar(int stage = 0) const {
    const QImage image = screenshot().convertToFormat(QImage::Format_RGB32);
    const auto* pixels = reinterpret_cast<const QRgb*>(image.constBits());
    return std::count(pixels, pixels + image.width() * image.height(),
                      views::stage_colour(stage).rgb()) > 1000;
  }

  Environment environment = current_environment();
};

TEST_F(ViewCommand, WithNoDisplayItPointsToTheDemo) {
  EXPECT_EQ(gantry({}), 1);
  EXPECT_THAT(read("said"), HasSubstr("`gantry demo`"));
  environment["QT_QPA_PLATFORM"] = "xcb";
  EXPECT_EQ(gantry({"view"}), 1);
  EXPECT_THAT(read("said"), HasSubstr("display cannot be reached"));
}

TEST_F(ViewCommand, AScreenshotOfEachPageNeedsNoDisplay) {
  for (const char* page : {"scans", "review", "timeline", "tuning", "lessons", "network"}) {
    std::filesystem::remove(folder / "s.png");
    EXPECT_EQ(gantry({"view", "--page", page, "--screenshot", "s.png"}), 0) << read("said");
    EXPECT_EQ(screenshot().size(), QSize(1366, 768));
  }
  EXPECT_FALSE(exists("settings/gantry"));
}

TEST_F(ViewCommand, ATimelinesFileIsShownInTheThemeAndSizeAskedFor) {
  EXPECT_EQ(
      gantry({"view", "t.json", "--screenshot", "s.png", "--theme", "dark", "--size", "1400x900"}),
      0);
  EXPECT_EQ(screenshot().size(), QSize(1400, 900));
  EXPECT_LT(screenshot().pixelColor(20, 500).lightness(), 60);
  EXPECT_TRUE(shows_a_bar());
}

TEST_F(ViewCommand, TheNetworkPageShowsATimelinesFileAndATraceUnderAnyName) {
  EXPECT_EQ(gantry({"view", "t.json", "--page", "network", "--screenshot", "s.png"}), 0);
  EXPECT_TRUE(shows_a_bar(1));
  write("trace", "VEF3 2 1 1 0 0 0 1000\nC0 0 1\n0 0 1 8 0 5 -1\n");
  EXPECT_EQ(gantry({"view", "trace", "--screenshot", "s.png"}), 0) << read("said");
}

TEST_F(ViewCommand, AnOutputFolderShowsItsOwnRun) {
  write("w.toml",
        "name = 'w'\n" + shell_stage("wait", "sleep 0.5; touch done", "outputs = ['done']"));
  ASSERT_EQ(gantry({"run", "t.json", "-o", "out", "--workflow", "w.toml", "--device", "cpu"}), 0);
  write("w.toml", "name = 'w'\n" + shell_stage("fail", "false"));
  ASSERT_EQ(gantry({"run", "t.json", "-o", "later", "--workflow", "w.toml", "--device", "cpu"}), 1);
  for (const auto& [path, is_done] : {std::pair{"out", true}, {"out/t", true}, {"later", false}}) {
    EXPECT_EQ(gantry({"view", path, "--page", "timeline", "--screenshot", "s.png"}), 0)
        << read("said");
    EXPECT_EQ(shows_a_bar(), is_done) << path;
  }
}

TEST_F(ViewCommand, AWrongCallOrFileGivesTheCauseAndNoPicture) {
  write("cut.json", R"({"tasks": [)");
  write("cut.vef", "VEF3 4");
  write("cut.nii", "no image");
  for (auto [words, code, cause] : std::vector<std::tuple<Words, int, std::string>>{
           {{"absent"}, 2, "`absent` does not exist"},
           {{"cut.vef"}, 1, "cut.vef:1"},
           {{"cut.vef", "--page", "review"}, 2, "Only the network page"},
           {{"--page", "timelime"}, 2, "Did you mean `timeline`?"},
           {{"cut.nii", "--page", "lessons"}, 1, "cut.nii:1: This is not valid TOML"},
           {{"anomaly", "--page", "review"}, 2, "Only the lessons page"},
           {{"--size", "800"}, 2, "is not a size"},
           {{"cut.nii", "--page", "timeline"}, 2, "has no timeline"},
           {{"cut.nii"}, 1, "cut.nii"},
           {{"cut.json"}, 1, "cut.json` is not a timeline"}}) {
    words.insert(words.begin(), {"view", "--screenshot", "s.png"});
    EXPECT_EQ(gantry(words), code) << cause;
    EXPECT_THAT(read("said"), HasSubstr(cause));
    EXPECT_FALSE(std::filesystem::remove(folder / "s.png"));
  }
}

}  // namespace
}  // namespace gantry::testing
