#include <QApplication>

#include "app/desktop/main_window.h"
#include "core/base/descriptor.h"
#include "core/base/temporary_folder.h"
#include "tests/window/user.h"
#include "tests/window_benchmarks/benchmark.h"
#include "tests/window_benchmarks/made_up_run.h"
#include "tests/window_benchmarks/stalls.h"
#include "views/timeline/timeline_chart.h"
#include "views/timeline/timeline_page.h"

namespace gantry::bench {
namespace {

using namespace views;

/// In frames a second, each painted and sent to the display.
double panning_rate(TimelineChart& chart, TimeWindow window) {
  constexpr int kFrames = 30;
  QElapsedTimer clock;
  clock.start();
  for (int frame = 0; frame < kFrames; ++frame) {
    chart.zoom().show(window.panned(0.01 * frame));
    chart.repaint();
    QApplication::processEvents();
  }
  return kFrames * 1e9 / clock.nsecsElapsed();
}

bool time_timeline() {
  const TemporaryFolder folder;
  replace_text(folder / "small.json",
               R"({"tasks": [{"instance": 1, "stage": "a", "start": 0, "end": 1}]})");
  desktop::MainWindow window(Home(folder / "home"));
  window.runs().open(TimelineFile{folder / "small.json"});
  window.show_page(desktop::PageId::kTimeline);
  testing::show(window);
  testing::settle(window.timeline());
  auto& chart = testing::find<TimelineChart>(window, "chart");

  // As in a live run, each refresh brings a whole new timeline and frees the last.
  std::vector<std::shared_ptr<const Timeline>> refreshes(3);
  for (auto& timeline : refreshes) timeline = std::make_shared<Timeline>(made_up_run(10'000, 1));
  const StallMeter meter;
  for (auto& timeline : refreshes) {
    chart.set_timeline(std::move(timeline));
    testing::settle(window.timeline());
  }
  bool met = meter.report("while 100,000 tasks are refreshed");

  for (const auto& [grouping, name] :
       {std::pair{Grouping::kDevice, "device"}, {Grouping::kScan, "scan"}}) {
    chart.arrange({grouping});
    testing::settle(window.timeline());
    chart.zoom().fit();
    const TimeWindow whole = chart.zoom().window();
    std::map<double, double> zooms_by_rate;
    for (const double zoom : {1.3, 5.0, 20.0, 80.0, 320.0, 1280.0, 5120.0}) {
      zooms_by_rate[panning_rate(chart, whole.zoomed(zoom, 0))] = zoom;
    }
    const auto [rate, zoom] = *zooms_by_rate.begin();
    met &= verdict(
        fmt::format("Panning by {}: {:.0f} frames a second at the slowest of {} zooms ({:.0f}x)",
                    name, rate, zooms_by_rate.size(), zoom),
        "60", rate >= 60);
  }
  return met;
}

const WindowBenchmark kTimeline("timeline", "Refreshing and panning 100,000 made-up tasks",
                                time_timeline);

}  // namespace
}  // namespace gantry::bench
