#include "tests/review/page.h"

#include <QAbstractItemView>
#include <QComboBox>
#include <QLineEdit>
#include <QMenu>
#include <QMessageBox>
#include <QPushButton>
#include <QTest>
#include <QToolButton>
#include <QWindow>

#include "core/base/resources.h"
#include "core/base/result_files.h"
#include "core/imaging/formats/nifti.h"
#include "core/imaging/formats/scan.h"
#include "core/run/identity.h"
#include "core/run/process.h"
#include "core/run/results.h"
#include "core/run/store.h"
#include "tests/scans/phantom.h"
#include "tests/support/shared_data.h"
#include "views/common/widgets.h"
#include "views/review/volume_model.h"

namespace gantry::testing {
namespace {
namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;
using Column = views::VolumeModel;

void will_answer(const char* button) {
  on_next_dialog([button](QWidget& question) { click(find(question, button)); });
}

struct TwoScans : Reviewing {
  TwoScans() {
    Store store(home);
    store.put_scan(store.add_run({first.parent_path()}),
                   {.id = "a", .content = "a", .person = "<b>Ada</b>"});
    open({{first}, {second}});
  }

  QPoint at(imaging::Vec3 point) { return pane().place_of(point).toPoint(); }
  /// Paints a row of 21 voxels of left hippocampus, where there was no label.
  void paint() {
    click_cell("Hippocampus", Column::kLeft);
    for (const char* keys : {"B", "[", "["}) press(pane(), keys);
    drag(pane(), at({-10, 22, 0}), at({10, 22, 0}));
  }
  void compare_with(const fs::path& other) {
    open({{first}, {other}});
    QMenu& menu = *find<QToolButton>(page, "compare").menu();
    Q_EMIT menu.aboutToShow();
    menu.actions().front()->trigger();
    settle(page);
  }

  fs::path first = Example{}.write(folder / "out", "a");
  fs::path second =
      Example{{}, {{"no-skull", "The scan has no skull."}}}.write(folder / "out", "b");
};

TEST_F(TwoScans, TheTableGivesMillilitresSharesAndAsymmetryAndNeverZeroForWhatIsNotMeasured) {
  EXPECT_EQ(cell_text("Hippocampus", Column::kLeft), "0.75");
  EXPECT_EQ(cell_text("Hippocampus", Column::kRight), "0.50");
  EXPECT_THAT(cell_text("Hippocampus", Column::kShare), StartsWith("1.25"));
  EXPECT_EQ(cell_text("Hippocampus", Column::kAsymmetry), "+40.1");
  EXPECT_FALSE(find(page, "flags").isVisible());
  key("N");
  EXPECT_EQ(cell_text("Intracranial volume", Column::kLeft), "not measured");
  EXPECT_EQ(cell_text("Hippocampus", Column::kShare), "–");
  EXPECT_TRUE(find(page, "flags").isVisible());
  EXPECT_EQ(text("flags"), "The scan has no skull.");
}

TEST_F(TwoScans, AClickOnARowGoesInsideTheStructureEvenIfItIsHollow) {
  click_cell("Lateral ventricle", Column::kRight);
  EXPECT_THAT(text("readout"), StartsWith("Right lateral ventricle"));
  click_cell("Hippocampus", Column::kName);
  EXPECT_THAT(text("readout"), AllOf(StartsWith("Left hippocampus"),
                                     HasSubstr("RAS -15.0, 0.0, 0.0 mm"), HasSubstr("value 110")));
}

TEST_F(TwoScans, KeysAndTheMouseMoveThroughSlicesMeasureAndReset) {
  click_cell("Hippocampus", Column::kLeft);
  key("Up");
  scroll(pane("coronal"), {100, 100}, -3);
  EXPECT_THAT(text("readout"), HasSubstr("RAS -15.0, -3.0, 1.0 mm"));
  const QImage before = pane("sagittal").grab().toImage();
  key("+");
  key("D");
  drag(pane(), at({0, 0, 0}), at({12, 16, 0}));
  pane().repaint();
  EXPECT_NEAR(pane().accessibleDescription().chopped(3).toDouble(), 20, 0.3);
  drag(pane(), {50, 50}, {150, 90}, Qt::RightButton);
  drag(pane(), {50, 50}, {90, 90}, Qt::MiddleButton);
  EXPECT_NE(pane("sagittal").grab().toImage(), before);
  key("R");
  EXPECT_EQ(pane("sagittal").grab().toImage(), before);
}

TEST_F(TwoScans, TheNameStaysInViewWithAMaximisedPane) {
  double_click(pane("coronal"));
  EXPECT_FALSE(pane().isVisible());
  EXPECT_TRUE(find(page, "person").isVisible());
  EXPECT_EQ(text("person"), "<b>Ada</b>");
  EXPECT_EQ(find<QLabel>(page, "person").textFormat(), Qt::PlainText);
  press(pane("coronal"), "M");
  key("N");
  EXPECT_EQ(text("person"), "b");
}

TEST_F(TwoScans, VolumesFollowTheBrushAndUndoAndAreSaved) {
  paint();
  EXPECT_EQ(cell_text("Hippocampus", Column::kLeft), "0.77");
  key("Ctrl+Z");
  EXPECT_EQ(cell_text("Hippocampus", Column::kLeft), "0.75");
  EXPECT_FALSE(find(page, "save").isEnabled());
  key("Ctrl+Shift+Z");
  key("E");
  click(pane(), at(kRightHippocampus));
  key("Ctrl+S");
  EXPECT_EQ(cohort_cell(first, "Left-Hippocampus"), "771.5");
  EXPECT_EQ(cohort_cell(first, "Right-Hippocampus"), "499.0");
  EXPECT_THAT(text("method"), HasSubstr("Corrected in 22 voxels"));

  will_answer("confirm_restore");
  click(find(page, "restore"));
  settle(page);
  EXPECT_EQ(cell_text("Hippocampus", Column::kLeft), "0.75");
  EXPECT_EQ(cohort_cell(first, "corrected"), "no");
}

TEST_F(TwoScans, UnsavedEditsAreLeftOnlyWhenTheUserSaysSo) {
  paint();
  will_answer("stay");
  key("N");
  will_answer("stay");
  EXPECT_FALSE(page.may_close());
  EXPECT_EQ(cell_text("Hippocampus", Column::kLeft), "0.77");
  will_answer("confirm_save");
  key("N");
  EXPECT_EQ(text("person"), "b");
  EXPECT_EQ(cohort_cell(first, "Left-Hippocampus"), "771.5");
}

TEST_F(TwoScans, EditsThatCannotBeSavedStayAndTheScanIsNotAccepted) {
  paint();
  edit_outside(first, 53, 0, 100);
  key("A");
  EXPECT_THAT(text("problem"), HasSubstr("has changed since it was opened"));
  EXPECT_EQ(text("verdict"), "Not reviewed");
  EXPECT_TRUE(find(page, "save").isEnabled());
}

TEST_F(TwoScans, OneKeyAcceptsOneGoesOnAndARejectionWaitsForItsReason) {
  std::vector<fs::path> reviewed;
  QObject::connect(&page, &views::ReviewPage::reviewed,
                   [&](const fs::path& path) { reviewed.push_back(path); });
  press(pane(), "A");
  key("N");
  key("X");
  EXPECT_EQ(text("verdict"), "Not reviewed");
  auto& reason = find<QLineEdit>(page, "reason");
  EXPECT_TRUE(reason.hasFocus());
  type(reason, "no amygdala, and a bad neck");
  press(reason, "Return");
  settle(page);
  EXPECT_THAT(text("verdict"), StartsWith("Rejected by ada"));
  EXPECT_EQ(cohort_cell(first, "review_status"), "accepted");
  EXPECT_EQ(cohort_cell(second, "review_reason"), "no amygdala, and a bad neck");
  EXPECT_EQ(reviewed, (std::vector{first, second}));
  key("P");
  EXPECT_THAT(text("verdict"), StartsWith("Accepted by ada"));
}

TEST_F(TwoScans, AnEditVoidsTheAcceptanceEverywhere) {
  GANTRY_REQUIRE_POPPLER();
  click(find(page, "accept"));
  settle(page);
  paint();
  EXPECT_THAT(text("verdict"), Not(HasSubstr("Accepted")));
  key("Ctrl+S");
  EXPECT_THAT(text("verdict_detail"), HasSubstr("acceptance by ada is void"));
  EXPECT_EQ(cohort_cell(first, "review_status"), "unreviewed");
  EXPECT_THAT(report_text(first), HasSubstr("Not reviewed"));

  key("A");
  QWidget other_tool;
  show(other_tool, {100, 100});
  edit_outside(first, 53, 0, 100);
  key("C");
  EXPECT_EQ(text("verdict"), "Not reviewed");
  EXPECT_EQ(cell_text("Hippocampus", Column::kRight), "0.40");
  EXPECT_THAT(report_text(first), HasSubstr("Not reviewed"));
}

TEST_F(TwoScans, TypingInAListOrAMenuGivesNoVerdict) {
  auto& labels = find<QComboBox>(page, "brush_label");
  QMenu& menu = *find<QToolButton>(page, "view").menu();
  labels.showPopup();
  QTest::keyClick(labels.view()->window()->windowHandle(), Qt::Key_A);
  labels.hidePopup();
  menu.popup(page.mapToGlobal(QPoint()));
  QTest::keyClick(menu.windowHandle(), Qt::Key_A);
  menu.hide();
  press(labels, "A");
  settle(page);
  EXPECT_EQ(text("verdict"), "Not reviewed");
  key("A");
  EXPECT_THAT(text("verdict"), StartsWith("Accepted"));
}

TEST_F(TwoScans, AVerdictCanBeWithdrawn) {
  key("A");
  click(find(page, "withdraw"));
  settle(page);
  EXPECT_EQ(text("verdict_detail"), "The acceptance by ada is void: ada withdrew it.");
  EXPECT_EQ(cohort_cell(first, "review_status"), "unreviewed");
}

TEST_F(TwoScans, TheNameIsFoundByAnyWayToTheResultsButNotForACopyElsewhere) {
  fs::create_directory_symlink(folder / "out", folder / "link");
  open({{folder / "link"}});
  EXPECT_EQ(text("person"), "<b>Ada</b>");
  open({{Example{}.write(folder / "elsewhere", "a")}});
  EXPECT_EQ(text("person"), "a");
}

TEST_F(TwoScans, ADeletedScanGoesWithItsEditsAndItsNameIsNotTheNextHolders) {
  paint();
  fs::remove_all(first);
  Results(Example{}.write(folder / "out", "a")).mark({{kContentMark, "another head"}});
  page.check_for_changes();
  settle(page);
  EXPECT_EQ(text("person"), "a");
  EXPECT_EQ(cell_text("Hippocampus", Column::kLeft), "0.75");
}

TEST_F(TwoScans, NoExportReplacesASourceOrResults) {
  for (const auto& [action, name] : {std::pair{"export_labels_action", "out/a.nii"},
                                     {"export_labels_action", "out/b/mri/aseg.native.nii.gz"},
                                     {"export_picture_action", "out/b.nii"},
                                     {"export_cohort_action", "out/a/report.pdf"}}) {
    write(name, "precious");
    on_next_dialog([&](QWidget& dialog) {
      on_next_dialog(
          [](QWidget& box) { static_cast<QMessageBox&>(box).button(QMessageBox::Yes)->click(); });
      find<QLineEdit>(dialog, "fileNameEdit").setText(views::to_qt(folder / name));
      static_cast<QDialog&>(dialog).accept();
    });
    choose(action);
    EXPECT_EQ(read(name), "precious");
    EXPECT_THAT(text("problem"), HasSubstr(name));
  }
}

TEST_F(TwoScans, FitsANarrowWindow) { EXPECT_LE(page.minimumSizeHint().width(), 1000); }

TEST_F(TwoScans, TheScanReadAheadIsNotShownIfItHasChanged) {
  edit_outside(second, 53, 0, 100);
  key("N");
  EXPECT_EQ(cell_text("Hippocampus", Column::kRight), "0.40");
}

TEST_F(TwoScans, AFolderOpensAsItsScansAndADamagedOneStopsNoOther) {
  write("out/a/mri/nu.mgz", "no image");
  open({{folder / "out"}});
  EXPECT_EQ(find<QPushButton>(page, "place").text(), "1 of 2");
  EXPECT_THAT(page.problem().toStdString(), HasSubstr("nu.mgz"));
  EXPECT_FALSE(find(page, "accept").isEnabled());
  key("N");
  EXPECT_EQ(cell_text("Hippocampus", Column::kLeft), "0.75");
}

TEST_F(TwoScans, ARescanIsAlignedAndItsChangeHasAnUncertainty) {
  compare_with(Example{.growth = 0.9, .shift = {20, -7, 11}}.write(folder / "later", "a"));
  EXPECT_FALSE(find(page, "flags").isVisible());
  EXPECT_EQ(cell_text("Left hippocampus", Column::kChange), "−10.0");
  EXPECT_THAT(cell_text("Left hippocampus", Column::kLimit), StartsWith("±"));
  EXPECT_THAT(text("method"), HasSubstr("simulated"));
  click_cell("Right hippocampus", Column::kName);
  hover(pane("second_axial"), pane("second_axial").place_of(kRightHippocampus).toPoint());
  EXPECT_THAT(text("readout"), AllOf(StartsWith("Right hippocampus"), HasSubstr(", 11.0 mm")));
}

TEST_F(TwoScans, OtherFoldsAndAnotherBackEndAreWarnedOf) {
  compare_with(Example{.fold = 3, .backend = "cuda"}.write(folder / "other", "a"));
  EXPECT_THAT(text("flags"), AllOf(HasSubstr("do not look like one person"), HasSubstr("cuda")));
}

TEST_F(TwoScans, AStagesImageSaysSoWhenTheSourceIsGone) {
  press(find(page, "image"), "End");
  settle(page);
  EXPECT_THAT(text("problem"), HasSubstr("a.nii` is gone"));
  EXPECT_EQ(find<QComboBox>(page, "image").currentIndex(), 0);
}

TEST_F(Reviewing, AFreeSurferSubjectShowsItsOwnVolumesAndIsNeverWrittenTo) {
  GANTRY_REQUIRE_SHARED_DATA();
  const fs::path subject = shared_data("scans/freesurfer/subject-01");
  const std::string before = InputIdentity(subject).stamp();
  open({{subject}});
  EXPECT_EQ(cell_text("Hippocampus", Column::kLeft), "4.53");
  EXPECT_EQ(cell_text("Intracranial volume", Column::kLeft), "1516.3");
  EXPECT_FALSE(find(page, "accept").isVisible());

  QMenu& labels = *find<QToolButton>(page, "view").menu()->findChild<QMenu*>();
  Q_EMIT labels.aboutToShow();
  labels.actions().front()->trigger();  // aparc+aseg.mgz
  settle(page);
  click_cell("Precentral cortex", Column::kRight);
  EXPECT_THAT(text("readout"), StartsWith("Right precentral cortex"));
  for (const char* keys : {"A", "E", "Space"}) key(keys);
  EXPECT_THAT(text("readout"), StartsWith("No label"));
  will_pick(folder / "mine.nii");
  key("Ctrl+S");
  EXPECT_EQ(std::ranges::max(imaging::read_scan(folder / "mine.nii").voxels), 2035);
  EXPECT_TRUE(page.may_close());
  EXPECT_EQ(InputIdentity(subject).stamp(), before);
}

TEST_F(Reviewing, RealResultsShowTheirStagesAndARunMeasuresAnEditAndVoidsOnlyThen) {
  GANTRY_REQUIRE_POPPLER();
  imaging::write_nifti(folder / "head.nii", make_phantom().image);
  const fs::path scan = folder / "out/head";
  const auto run = [&] {
    return Process({{program_folder() / "gantry", "run", "head.nii", "-o", "out"},
                    current_environment(),
                    folder.path()})
        .wait()
        .ok();
  };
  ASSERT_TRUE(run());
  open({{scan}});
  // White matter lies where the labels say, so the image is in the scan's world.
  click_cell("Cerebral white matter", Column::kLeft);
  auto& image = find<QComboBox>(page, "image");
  image.setCurrentIndex(image.findText("strip: Share of white matter") - 1);
  press(image, "Down");
  settle(page);
  EXPECT_THAT(text("readout"), ::testing::ContainsRegex("value (0\\.[89]|1 )"));

  image.setCurrentIndex(image.findText("register: The deformed atlas") - 1);
  press(image, "Down");
  settle(page);
  EXPECT_THAT(text("readout"), ::testing::ContainsRegex("value (0\\.9|1[ .])"));
  for (int index = 1; index < image.count(); ++index) {
    press(image, index == 1 ? "Home" : "Down");
    settle(page);
  }
  EXPECT_EQ(text("problem"), "");

  key("A");
  ASSERT_TRUE(run());
  EXPECT_EQ(cohort_cell(scan, "review_status"), "accepted");
  EXPECT_THAT(report_text(scan), HasSubstr("Accepted by ada"));

  const double before = std::stod(cohort_cell(scan, "Left-Hippocampus"));
  edit_outside(scan, 17, 0, 300);
  const std::string edited = read("out/head/mri/aseg.mgz");
  ASSERT_TRUE(run());
  EXPECT_TRUE(read("out/head/mri/aseg.mgz") == edited);
  EXPECT_NEAR(std::stod(cohort_cell(scan, "Left-Hippocampus")), before - 300, 0.01);
  EXPECT_EQ(cohort_cell(scan, "review_status"), "unreviewed");
  EXPECT_THAT(report_text(scan),
              AllOf(HasSubstr("Not reviewed"), HasSubstr("corrected in 300 voxels")));
}

}  // namespace
}  // namespace gantry::testing
