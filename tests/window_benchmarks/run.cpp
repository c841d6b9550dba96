#include <QAction>
#include <QEventLoop>
#include <QSettings>

#include "app/desktop/main_window.h"
#include "core/base/temporary_folder.h"
#include "core/run/control.h"
#include "core/run/volumes.h"
#include "tests/window/user.h"
#include "tests/window_benchmarks/benchmark.h"
#include "tests/window_benchmarks/stalls.h"
#include "views/common/widgets.h"
#include "views/review/review_page.h"

namespace gantry::bench {
namespace {

using desktop::PageId;

/// Goes from page to page until the run ends. Each page's figure includes the change to it, and the
/// Review page opens each result that appears.
bool time_run() {
  constexpr std::chrono::milliseconds kVisit(1500);
  constexpr std::array kNames{"Scans", "Review", "Timeline"};
  const TemporaryFolder folder;
  const Home home(folder / "home");
  const auto output = folder / "results";
  QSettings().setValue("scans/results", views::to_qt(output));
  desktop::MainWindow window(home);
  window.show_page(PageId::kScans);
  testing::show(window);
  testing::settle(*window.current_page());
  testing::find<QAction>(window, "try_samples").trigger();
  if (!testing::wait_until([&] { return !live_runs(home).empty(); })) throw Error("No run began.");

  std::array<StallMeter, kNames.size()> meters;
  for (StallMeter& meter : meters) meter.pause();
  for (std::size_t visit = 0; !live_runs(home).empty(); ++visit) {
    const auto page = static_cast<PageId>(visit % kNames.size());
    const std::vector<VolumesRow> done = read_volumes(output);
    StallMeter& meter = meters[visit % kNames.size()];
    meter.resume();
    window.show_page(page);
    if (page == PageId::kReview && !done.empty())
      window.review().open({{output / done.back().id}}, 0);
    QEventLoop loop;
    QTimer::singleShot(kVisit, &loop, &QEventLoop::quit);
    loop.exec();
    meter.pause();
  }
  fmt::print("{} scans were done\n", read_volumes(output).size());
  bool met = true;
  for (std::size_t i = 0; i < kNames.size(); ++i) {
    met &= meters[i].report(fmt::format("on the {} page", kNames[i]));
  }
  return met;
}

const WindowBenchmark kRun("run", "The window's thread while the sample scans run", time_run);

}  // namespace
}  // namespace gantry::bench
