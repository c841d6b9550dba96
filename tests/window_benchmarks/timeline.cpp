#include <QApplication>
#include <random>

#include "app/desktop/main_window.h"
#include "core/base/descriptor.h"
#include "core/base/temporary_folder.h"
#include "tests/window/user.h"
#include "tests/window_benchmarks/benchmark.h"
#include "tests/window_benchmarks/stalls.h"
#include "views/timeline/timeline_chart.h"
#include "views/timeline/timeline_page.h"

namespace gantry::bench {
namespace {

using namespace std::chrono_literals;
using namespace views;

/// Made up: 10,000 scans of ten stages on 64 cores and two GPUs, with five samples to a task.
Timeline large_timeline() {
  constexpr int kScans = 10'000, kStages = 10, kCores = 64, kSamples = 5;
  Timeline timeline;
  for (int stage = 0; stage < kStages; ++stage) {
    timeline.stages.push_back(fmt::format("stage-{}", stage));
    timeline.after.push_back(stage == 0 ? std::vector<int>{} : std::vector{stage - 1});
  }
  timeline.nodes = {{kCores, mebibytes(128 << 10)}};
  timeline.nodes[0].gpus.assign(2, {"", "", mebibytes(24 << 10)});
  timeline.capacity = timeline.nodes[0].total();
  std::mt19937 random(1);
  std::vector<Duration> free_from(kCores);
  for (int scan = 0; scan < kScans; ++scan) {
    Duration& time = *std::ranges::min_element(free_from);
    for (int stage = 0; stage < kStages; ++stage) {
      const Duration length = 100ms + 1ms * (random() % (600 * (stage + 1)));
      const Bytes memory = mebibytes(200 * (stage + 1));
      Span span{.instance = scan,
                .stage = timeline.stages[stage],
                .start = time,
                .end = time + length,
                .outcome = random() % 2000 == 0 ? Outcome::kFailed : Outcome::kDone,
                .reserved = {{kWhole, memory.count}}};
      if (stage % 4 == 1) span.gpu = scan % 2;
      if (span.gpu) span.reserved[Column::kGpuMemory] = memory.count;
      for (int i = 1; i <= kSamples; ++i) {
        const Bytes used{memory.count / 100 * std::int64_t(40 + random() % 60)};
        span.samples.push_back({time + length * i / kSamples,
                                {length * i / (kSamples + 1), used, span.gpu ? used : Bytes{}}});
      }
      time = span.end;
      timeline.spans.push_back(std::move(span));
    }
  }
  std::ranges::stable_sort(timeline.spans, {}, &Span::start);
  return timeline;
}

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
  for (auto& timeline : refreshes) timeline = std::make_shared<Timeline>(large_timeline());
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
