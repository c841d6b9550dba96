#include <QElapsedTimer>
#include <QTest>
#include <ctime>

#include "app/host/tuning_host.h"
#include "tests/window/user.h"
#include "tests/window_benchmarks/benchmark.h"
#include "views/tuning/forecast.h"
#include "views/tuning/grid.h"
#include "views/tuning/tuning_page.h"

namespace gantry::bench {
namespace {

using namespace views;

/// From a mouse move to the end of the paint that shows its prediction.
bool time_drags(Policy policy) {
  constexpr int kScans = 100, kMoves = 60, kLabelStage = 6, kMemoryField = 1;
  const Home home = Home::from_environment();
  TuningPage page(home, false, host::tuning_host(home));
  testing::show(page);
  Draft& draft = page.draft();
  draft.open({.file = "volumetric",
              .instances = kScans,
              .limits = {16, mebibytes(65'536), mebibytes(16'384), {}, {}}});
  draft.set_policy(policy);
  testing::settle(page);

  auto& grid = testing::find<Grid>(page, "grid");
  const QPoint from = grid.visualRect(grid.model()->index(kLabelStage, kMemoryField)).center();
  QTest::mousePress(grid.viewport(), Qt::LeftButton, {}, from);
  std::vector<double> times;
  const std::clock_t first = std::clock();
  for (int move = 0; move < kMoves; ++move) {
    QElapsedTimer clock;
    clock.start();
    QTest::mouseMove(grid.viewport(), from + QPoint(10 + 2 * move, 0));
    if (page.forecast().is_current()) throw Error("The drag changed no cell.");
    while (!page.forecast().is_current())
      QApplication::processEvents(QEventLoop::WaitForMoreEvents);
    // The first pass lays the labels out, and the second paints.
    for (int pass = 0; pass < 2; ++pass) QApplication::processEvents();
    times.push_back(clock.nsecsElapsed() / 1e6);
  }
  const double cpu = 1e3 * (std::clock() - first) / CLOCKS_PER_SEC / kMoves;
  QTest::mouseRelease(grid.viewport(), Qt::LeftButton);
  std::ranges::sort(times);
  const double slow = times[kMoves * 95 / 100];
  return verdict(
      fmt::format("A drag under {}, {} scans on 16 cores and a GPU: median {:.1f} ms, 95th "
                  "percentile {:.1f} ms; {:.1f} ms of CPU a move",
                  name_of(policy), kScans, times[kMoves / 2], slow, cpu),
      "30 ms", slow <= 30);
}

bool time_tuning() {
  bool met = true;
  for (const Policy policy : {Policy::kInterWorkflow, Policy::kBatch, Policy::kAuto})
    met &= time_drags(policy);
  return met;
}

const WindowBenchmark kTuning("tuning", "From a drag of a cell to its prediction on the screen",
                              time_tuning);

}  // namespace
}  // namespace gantry::bench
