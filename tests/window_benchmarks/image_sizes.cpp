// The pages that show scans, at two sizes. All inputs are made up.
#include <QDialog>
#include <QSlider>
#include <QTableView>
#include <QTreeWidget>

#include "core/imaging/correction/label_images.h"
#include "core/imaging/formats/mgz.h"
#include "core/imaging/surface/cortex.h"
#include "tests/formats/fixtures.h"
#include "tests/scans/balls.h"
#include "tests/scans/phantom.h"
#include "tests/window_benchmarks/benchmark.h"
#include "tests/window_benchmarks/steps.h"
#include "views/review/review_page.h"
#include "views/scans/scans_page.h"

namespace gantry::bench {
namespace {
namespace fs = std::filesystem;
using namespace testing;
using desktop::PageId;

void time_series(Steps& steps, bool is_large) {
  constexpr int kSeriesOfAPatient = 10;
  const int patients = is_large ? 200 : 4;
  fmt::print("A DICOM export of {} series\n", patients * kSeriesOfAPatient);
  for (int i = 0; i < patients * kSeriesOfAPatient; ++i) {
    const std::string patient = std::to_string(i / kSeriesOfAPatient + 1);
    imaging::DicomFiles{.patient = patient,
                        .study = "1.2." + patient,
                        .description = i % kSeriesOfAPatient == 0 ? "t1_mprage" : "flair",
                        .series = i % kSeriesOfAPatient + 1,
                        .is_head_sized = true}
        .save(steps.folder / "export" / patient);
  }
  steps.time("List", [&] { steps.window.scans().add({steps.folder / "export"}); });
  steps.time("Page down", 5, [&](int) { press(steps.find("series"), "PgDown"); });
  steps.time("Add and check the T1s", [&] { click(steps.find("add_series")); });
}

imaging::Volume<std::uint8_t> on_grid(const testing::Scan& scan, const imaging::Grid& grid) {
  auto volume = imaging::make_volume<std::uint8_t>(grid);
  for_nearest(grid, scan.grid, [&](std::int64_t to, std::int64_t from) {
    volume.voxels[to] = std::clamp(scan.voxels[from], 0.0F, 255.0F);
  });
  return volume;
}

/// As FreeSurfer lays one out.
fs::path write_subject(const fs::path& folder, const imaging::Grid& grid) {
  static const Phantom kHead = make_phantom();
  create_directories(folder / "mri");
  write_mgz(folder / "mri/T1.mgz", on_grid(kHead.image, grid));
  write_mgz(folder / "mri/aseg.mgz", on_grid(kHead.labels, grid));
  return folder;
}

void time_slices(Steps& steps, const char* what) {
  QWidget& pane = steps.find("sagittal");
  steps.time(what, 30, [&](int) { scroll(pane, pane.rect().center(), 1); });
}

void time_image(Steps& steps, bool is_large) {
  const imaging::Grid grid =
      is_large ? centred_grid({256, 256, 170}, {0.5, 0.5, 0.5}) : centred_grid({208, 256, 170});
  fmt::print("Labels and an image of {} x {} x {}\n", grid.extent.x, grid.extent.y, grid.extent.z);
  const fs::path first = write_subject(steps.folder / "first", grid);
  copy(first, steps.folder / "second", fs::copy_options::recursive);
  QWidget& axial = steps.find("axial");
  const QPoint middle(400, 250);

  steps.time("Open, with 3D",
             [&] { steps.window.review().open({{first}, {steps.folder / "second"}}, 0); });
  time_slices(steps, "Change slice");
  steps.time("Turn in 3D", 5, [&](int) { press(steps.find("scene"), "Left"); });
  steps.time("Go to a structure", [&] {
    auto& table = steps.find<QTableView>("volumes");
    click(*table.viewport(), table.visualRect(table.model()->index(3, 0)).center());
  });
  steps.time("Take the widest brush", 28, [&](int i) { press(axial, i == 0 ? "B" : "]"); });
  steps.time("Paint", [&] { drag(axial, middle, middle + QPoint(150, 40)); });
  steps.time("Undo", [&] { press(axial, "Ctrl+Z"); });
  steps.time_export("export_picture_action", "picture.png");
  steps.time_export("export_labels_action", "labels.nii.gz");
  steps.time("Compare", [&] {
    QMenu& menu = *steps.find<QToolButton>("compare").menu();
    Q_EMIT menu.aboutToShow();
    menu.actions().front()->trigger();
  });
  time_slices(steps, "Change slice in both");
  steps.time("The next scan, with 3D", [&] { press(axial, "N"); });
}

void time_cortex(Steps& steps, bool is_large) {
  const imaging::Grid grid = centred_grid({100, 100, 100});
  const imaging::Cortices cortices = ball_cortices(is_large ? 9 : 7);
  const int side = is_large ? 12 : 5;
  fmt::print("{} labels, and {} vertices a hemisphere\n", side * side * side,
             cortices[0].white.vertices.size());
  const fs::path subject = write_subject(steps.folder / "subject", grid);
  write_cortices(subject, "subject", cortices, grid);
  auto cubes = imaging::make_volume<std::int16_t>(grid);
  for (int i = 0; i < std::ssize(cubes.voxels); ++i) {
    for (const int place : {i % 100, i / 100 % 100, i / 10'000})
      cubes.voxels[i] = cubes.voxels[i] * side + place * side / 100;
  }
  write_mgz(subject / "mri/aseg.mgz", cubes);

  steps.time("Open, with the cortex", [&] { steps.window.review().open({{subject}}, 0); });
  QWidget& axial = steps.find("axial");
  steps.time("Change slice", 10, [&](int) { scroll(axial, axial.rect().center(), 1); });
  steps.time("Turn", 5, [&](int) { press(steps.find("scene"), "Left"); });
  steps.time("Inflate", 4, [&](int) { press(steps.find("inflation"), "PgUp"); });
}

const WindowBenchmark kSeries("series", "Adding a DICOM export, at two sizes",
                              [] { return at_both_sizes(PageId::kScans, time_series); });
const WindowBenchmark kImage("image", "Looking, correcting and comparing, at two sizes",
                             [] { return at_both_sizes(PageId::kReview, time_image); });
const WindowBenchmark kCortex("cortex", "Surfaces and many labels, at two sizes",
                              [] { return at_both_sizes(PageId::kReview, time_cortex); });

}  // namespace
}  // namespace gantry::bench
