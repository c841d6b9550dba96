#include <QClipboard>
#include <QInputDialog>
#include <QSpinBox>
#include <QTabBar>
#include <QTabWidget>
#include <QTableWidget>

#include "app/host/tuning_host.h"
#include "core/imaging/formats/nifti.h"
#include "core/run/run_timeline.h"
#include "core/run/volumes.h"
#include "tests/scans/phantom.h"
#include "tests/support/checks.h"
#include "tests/support/workplace.h"
#include "tests/window/user.h"
#include "views/common/widgets.h"
#include "views/timeline/timeline_chart.h"
#include "views/tuning/forecast.h"
#include "views/tuning/grid.h"
#include "views/tuning/sweep_plot.h"
#include "views/tuning/tuning_page.h"

namespace gantry::testing {
namespace {

using namespace views;
using ::testing::HasSubstr;
using ::testing::StartsWith;

enum Field { kCpu, kMemory, kGpu, kGpuMemory };

class Tuning : public Workplace {
 public:
  Tuning() {
    setenv("GANTRY_HOME", home.folder().c_str(), 1);
    show(page);
  }

  void open(const std::filesystem::path& path) {
    page.open(path);
    settle(page);
  }
  /// Four scans of two stages of 10 s, of which a GPU holds two tasks of `a` and four of `b`.
  void open_small() {
    write("s.toml",
          "stage = [{name = 'a', seconds = 10, gpu_memory = '2GiB'},\n"
          "  {name = 'b', after = ['a'], seconds = 10}]\n"
          "[[node]]\ncores = 8\ngpus = ['4GiB']\n[[scans]]\ncount = 4");
    open(folder / "s.toml");
  }
  std::string text(const char* label) {
    settle(page);
    return find<QLabel>(page, label).text().toStdString();
  }
  QPoint place(QTableView& view, int row, int column) {
    return view.visualRect(view.model()->index(row, column)).center();
  }
  void enter(QTableView& view, int row, int column, const QString& typed) {
    click(*view.viewport(), place(view, row, column));
    press(view, "F2");
    type(view, typed);
    press(view, "Return");
    settle(page);
  }
  void show_tab(int index) { find<QTabWidget>(page, "editors").setCurrentIndex(index); }
  void show_view(int index) { find<QTabBar>(page, "tuning_views").setCurrentIndex(index); }
  void choose(const char* box, const QString& item) {
    auto& combo = find<QComboBox>(page, box);
    ASSERT_GE(combo.findText(item), 0) << item.toStdString();
    combo.setCurrentText(item);
    Q_EMIT combo.activated(combo.currentIndex());
  }
  const Timeline& drawn(const char* chart = "chart") {
    settle(page);
    const auto& found = find<TimelineChart>(page, chart);
    if (!found.isVisible() || !found.gantt()) throw Error("`{}` shows nothing.", chart);
    return *found.gantt()->survey->timeline;
  }
  /// With no inputs, on the scans of the latest run.
  void start_run(const QStringList& inputs = {}) {
    on_next_dialog([&](QWidget& dialog) {
      auto& scans = find<QComboBox>(dialog, "trial_scans");
      if (!inputs.isEmpty()) scans.insertItem(0, "Chosen", inputs);
      scans.setCurrentIndex(0);
      find<QLineEdit>(dialog, "trial_folder").setText(to_qt(folder.path()));
      click(find(dialog, "start_trial"));
    });
    click(find(page, "run_for_real"));
  }

  Home home{folder / "state"};
  TuningPage page{home, true, host::tuning_host(home)};
  Grid& grid = find<Grid>(page, "grid");
};

TEST_F(Tuning, LoweringACellShortensThePredictionAndTheRealRunGivesTheSameVolumes) {
  QStringList inputs;
  for (const float shift : {2.0F, -3.0F}) {
    imaging::Affine pose = kUsualPose;
    pose.origin.x = shift;
    const auto path = folder / fmt::format("head{}.nii", inputs.size());
    imaging::write_nifti(path, make_phantom(centred_grid({170, 201, 180}), pose).image);
    inputs << to_qt(path);
  }
  open("");
  find<QSpinBox>(page, "scan_count").setValue(2);
  show_tab(3);
  enter(find<QTableWidget>(page, "nodes"), 0, 1, "2");
  enter(find<QTableWidget>(page, "nodes"), 0, 3, "0");
  show_tab(0);
  constexpr int kLabel = 6;
  enter(grid, kLabel, kMemory, "100");
  const Duration timid = drawn().makespan();
  const QPoint cell = place(grid, kLabel, kMemory);
  drag(*grid.viewport(), cell, cell - QPoint(110, 0));
  EXPECT_EQ(page.draft().table().rows[kLabel][Column::kMemory], (Cell{450'000, true}));
  EXPECT_LT(drawn().makespan(), timid);

  press(grid, "Ctrl+Z");
  start_run(inputs);
  ASSERT_THAT(text("notice"), HasSubstr("2 of 2 scans done"));
  show_view(0);
  press(grid, "Ctrl+Shift+Z");
  start_run();
  EXPECT_THAT(text("notice"), HasSubstr("The volumes of 2 scans are identical to run 1's."));
  const Timeline &predicted = drawn("chart_a"), &real = drawn("chart_b");
  ASSERT_TRUE(predicted.is_prediction && !real.is_prediction);
  EXPECT_EQ(real.spans.size(), 2 * page.draft().workflow().stages.size());
  const double error = to_seconds(predicted.makespan()) / to_seconds(real.makespan()) - 1;
  EXPECT_THAT(text("comparison_verdict"),
              StartsWith(fmt::format("The prediction was {:.1f}% too", 100 * std::abs(error))));
  EXPECT_EQ(find<QTableWidget>(page, "differences").rowCount(), page.draft().stage_count());
  const auto first = read_volumes(folder / "trial-1"), second = read_volumes(folder / "trial-2");
  ASSERT_EQ(second.size(), 2);
  for (const int scan : {0, 1}) {
    EXPECT_FALSE(second[scan].volumes.empty());
    EXPECT_EQ(first.at(scan).volumes, second[scan].volumes);
  }
}

TEST_F(Tuning, ACellSaysWhatItIsAndWhenItIsUnsafe) {
  open_small();
  EXPECT_EQ(text("makespan"), "30 s");
  EXPECT_EQ(text("rate"), "480");
  enter(grid, 0, kGpuMemory, "75 %");
  EXPECT_THAT(text("cell_words"), HasSubstr("75%, which is 3 GiB"));
  EXPECT_EQ(text("makespan"), "50 s");
  enter(grid, 0, kGpuMemory, "1 GiB");
  EXPECT_THAT(text("cell_words"), HasSubstr("but needs 2 GiB"));
  EXPECT_THAT(text("forecast_warning"), HasSubstr("1 unsafe cell"));
  enter(grid, 0, kGpuMemory, "5 GiB");
  EXPECT_THAT(text("veil"), HasSubstr("`a` can never run"));
  EXPECT_EQ(text("makespan"), "–");
  enter(grid, 0, kGpuMemory, "lots");
  EXPECT_THAT(text("notice"), HasSubstr("`lots` is not a number"));
}

TEST_F(Tuning, AResultIsNotCurrentOnceItsTableHasChanged) {
  open_small();
  for (const char* cell : {"100", "60", "50", "100"}) {
    page.draft().edit(parse_table({"t", std::string("stage,gpu_memory\na,") + cell}, {"a", "b"}));
    EXPECT_FALSE(page.forecast().is_current());
    EXPECT_EQ(find<QLabel>(page, "forecast_state").text(), "Simulating…");
  }
  ASSERT_TRUE(wait_until([&] { return page.forecast().is_current(); }));
  EXPECT_EQ(find<QLabel>(page, "makespan").text(), "50 s");
  EXPECT_THAT(text("forecast_state"), StartsWith("Simulated"));
}

TEST_F(Tuning, ADragAndAPasteAreEachUndoneAsOne) {
  open_small();
  const QPoint cell = place(grid, 0, kGpuMemory);
  drag(*grid.viewport(), cell, cell + QPoint(60, 0));
  QApplication::clipboard()->setText("a\t100,0 %\r\nb\t100,0 %\r\n");
  press(grid, "Ctrl+V");
  EXPECT_EQ(text("makespan"), "1 min 20 s");
  press(grid, "Ctrl+Z");
  EXPECT_EQ(text("makespan"), "50 s");
  press(grid, "Ctrl+Z");
  EXPECT_FALSE(page.draft().can_undo());
  press(grid, "Ctrl+Shift+Z");
  click(find(page, "optimise"));
  EXPECT_THAT(text("notice"), HasSubstr("30 s instead of 50 s"));
}

TEST_F(Tuning, PairsAndThePlatformChangeThePrediction) {
  open_small();
  show_tab(1);
  auto& pairs = find<QTableView>(page, "pairs");
  click(*pairs.viewport(), place(pairs, 1, 0));
  EXPECT_EQ(text("makespan"), "40 s");
  show_tab(3);
  click(find(page, "add_gpu"));
  EXPECT_EQ(text("makespan"), "20 s");
  click(find(page, "halve_link"));
  EXPECT_EQ(drawn().nodes[0].network, 62'500'000);
  click(find(page, "add_node"));
  EXPECT_EQ(drawn().nodes.size(), 2);
}

TEST_F(Tuning, AVersionIsComparedAndASweepIsPlotted) {
  open_small();
  enter(grid, 0, kGpuMemory, "100");
  on_next_dialog([](QWidget& dialog) {
    static_cast<QInputDialog&>(dialog).setTextValue("timid");
    static_cast<QInputDialog&>(dialog).accept();
  });
  press(grid, "Ctrl+S");
  click(find(page, "fill"));
  show_view(1);
  settle(page);
  choose("side_a", "Version: timid");
  EXPECT_THAT(text("comparison_verdict"), StartsWith("B is 40.0% shorter"));
  choose("side_a", "This table under serial");
  EXPECT_THAT(text("comparison_verdict"), HasSubstr("30 s against 1 min 20 s"));

  show_view(2);
  settle(page);
  const auto& points = static_cast<SweepPlot&>(find(page, "sweep_plot")).points();
  ASSERT_EQ(points.size(), 5 * 5);
  EXPECT_DOUBLE_EQ(*points.back().speed_up, 320.0 / 90);
}

TEST_F(Tuning, ATableIsAppliedToALiveRunAndMarksItsTimeline) {
  write("hold", "");
  write("w.toml",
        "[[stage]]\nname = 'a'\ncommand = ['sh', '-c', 'while [ -e $0/hold ]; do sleep 0.02; "
        "done', '{workflow_dir}']\n"
        "[[stage]]\nname = 'b'\nafter = ['a']\ncommand = ['true']\nmemory = '100MiB'");
  open(folder / "w.toml");
  start_run({to_qt(folder / "w.toml")});
  ASSERT_TRUE(wait_until([&] { return find(page, "apply_table").isVisible(); }));
  page.draft().edit(parse_table({"t", "stage,memory\nb,77MiB"}, {"a", "b"}));
  Store store(home);
  // The cell is unsafe, so the page asks.
  for (const char* answer : {"keep", "confirm_apply"}) {
    EXPECT_TRUE(timeline_of(store, store.run(1)).markers.empty());
    on_next_dialog([&](QWidget& question) { click(find(question, answer)); });
    click(find(page, "apply_table"));
  }
  const bool is_marked =
      wait_until([&] { return !timeline_of(store, store.run(1)).markers.empty(); });
  std::filesystem::remove(folder / "hold");
  EXPECT_TRUE(is_marked);
  EXPECT_EQ(drawn("chart_b").spans.at(1).reserved[Column::kMemory], mebibytes(77).count);
}

TEST_F(Tuning, ARealRunWarnsOfUnsafeCells) {
  write("w.toml", "[[stage]]\nname = 'a'\ncommand = ['true']\nmemory = '200MiB'");
  open(folder / "w.toml");
  const auto warning = [&] {
    std::string shown;
    on_next_dialog([&](QWidget& dialog) {
      const auto& label = find<QLabel>(dialog, "trial_warning");
      if (label.isVisible()) shown = label.text().toStdString();
      dialog.close();
    });
    click(find(page, "run_for_real"));
    return shown;
  };
  EXPECT_EQ(warning(), "");
  enter(grid, 0, kMemory, "50 MiB");
  EXPECT_THAT(warning(), HasSubstr("but needs 200 MiB"));
}

TEST_F(Tuning, OptimisingTheBestTableMovesNoButtonAndChangesNoCell) {
  open_small();
  QWidget& optimise = find(page, "optimise");
  const QPoint before = optimise.mapTo(&page, QPoint());
  enter(grid, 1, kMemory, "1 MiB");
  click(optimise);
  EXPECT_THAT(text("notice"), StartsWith("No safe table"));
  EXPECT_EQ(page.draft().table().rows[1][Column::kMemory], Cell{1 << 20});
  EXPECT_EQ(optimise.mapTo(&page, QPoint()), before);
  EXPECT_LE(page.width(), 1366);
}

TEST_F(Tuning, AFileThatCannotBeReadIsNamedAndTheOpenTableStays) {
  open_small();
  write("bad.toml", "[[stage]]\nname = 1");
  open(folder / "bad.toml");
  EXPECT_THAT(text("notice"), HasSubstr("bad.toml:2"));
  EXPECT_EQ(text("makespan"), "30 s");
}

}  // namespace
}  // namespace gantry::testing
