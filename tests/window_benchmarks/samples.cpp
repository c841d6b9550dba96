#include <QLabel>
#include <QSettings>

#include "app/desktop/main_window.h"
#include "core/base/temporary_folder.h"
#include "tests/window/user.h"
#include "tests/window_benchmarks/benchmark.h"
#include "tests/window_benchmarks/stalls.h"
#include "views/common/widgets.h"
#include "views/scans/scans_page.h"

namespace gantry::bench {
namespace {
using namespace gantry::testing;

bool time_samples() {
  const TemporaryFolder folder;
  QSettings().setValue("scans/results", views::to_qt(folder / "out"));
  desktop::MainWindow window{Home(folder / "home")};
  window.show_page(desktop::PageId::kScans);
  show(window);
  settle(window.scans());

  const StallMeter stalls;
  click(find(window, "try_samples"));
  settle(window.scans());
  const auto& notice = find<QLabel>(window, "notice");
  const bool has_ended = wait_until([&] { return notice.isVisible(); });
  fmt::print("{}\n", notice.text().toStdString());
  return stalls.report("from the click to the end") && has_ended &&
         notice.text().endsWith("are done.");
}

const WindowBenchmark kSamples("samples", "The window while it processes the sample scans",
                               time_samples);

}  // namespace
}  // namespace gantry::bench
