#include <QApplication>
#include <QElapsedTimer>
#include <QLabel>
#include <QLineEdit>
#include <QTableView>
#include <QTest>
#include <fstream>

#include "app/desktop/scans_host.h"
#include "core/base/resources.h"
#include "core/base/temporary_folder.h"
#include "core/queue/watch.h"
#include "core/run/process.h"
#include "core/run/results.h"
#include "core/run/volumes.h"
#include "tests/window/user.h"
#include "tests/window_benchmarks/benchmark.h"
#include "tests/window_benchmarks/stalls.h"
#include "views/scans/scans_page.h"

namespace gantry::bench {
namespace {
namespace fs = std::filesystem;
using namespace gantry::testing;

constexpr int kScans = 10'000;
constexpr double kStall = 50, kFrame = 1000.0 / 60;  // Milliseconds.

/// Every second scan is done and has results, and one in ten has failed.
void fill(const Home& home, const fs::path& output, int count) {
  Store store(home);
  store.transaction([&] {
    const RunId run = store.add_run({.output = output});
    for (int i = 0; i < count; ++i) {
      const std::string id = fmt::format("sub-{}_ses-{}", i * 7919 % count, i % 3);
      gantry::Scan scan{i, "/data/" + id + "_T1w.nii.gz", id, id, id};
      scan.instance = i + 1;
      scan.person = fmt::format("Person {}", i);
      if (i % 10 == 1) {
        scan.state = ScanState::kFailed;
        scan.cause = "The image is blank; export it again from the scanner's files.";
      } else if (i % 2 == 0) {
        scan.state = ScanState::kDone;
        const Results results(output / id);
        results.claim(id, scan.source);
        results.mark({{kVolumesMark, "valid"}});
        fs::create_directories((output / id / kVolumesFile).parent_path());
        std::ofstream(output / id / kVolumesFile) << R"({"volumes_mm3": {"Brain": 1}})";
      }
      store.put_scan(run, scan);
    }
  });
}

double milliseconds_of(const std::function<void()>& work) {
  QElapsedTimer clock;
  clock.start();
  work();
  return clock.nsecsElapsed() / 1e6;
}

double median_of(int count, const std::function<double(int)>& measure) {
  std::vector<double> times(count);
  for (int i = 0; i < count; ++i) times[i] = measure(i);
  std::ranges::sort(times);
  return times[count / 2];
}

/// The time of one look after ten scans have changed.
double refresh_time(const Home& home) {
  queue::Watch watch(home);
  while (watch.look().has_more) {
  }
  Store store(home);
  return median_of(21, [&](int round) {
    for (int i = 1; i < 100; i += 10) {
      store.update_scan(
          1, {.position = i, .state = ScanState::kFailed, .cause = std::to_string(round)});
    }
    return milliseconds_of([&] { watch.look(); });
  });
}

bool time_queue() {
  const TemporaryFolder folder;
  const Home home(folder / "home"), small(folder / "small");
  fill(home, folder / "out", kScans);
  fill(small, folder / "small-out", kScans / 100);
  const auto report = [](const char* what, double time, double target) {
    return verdict(fmt::format("{}: {:.1f} ms", what, time), fmt::format("under {:.1f} ms", target),
                   time < target);
  };

  views::ScansPage page(home, false, desktop::scans_host(home));
  auto& table = find<QTableView>(page, "queue");
  show(page);
  bool met = false;
  {
    const StallMeter stalls;
    const double loading = milliseconds_of([&] { settle(page); });
    fmt::print("Listed with all their results in {:.0f} ms\n", loading);
    met = stalls.report("meanwhile");
  }

  const auto drawn = [&](const std::function<void()>& work) {
    return milliseconds_of([&] {
      work();
      QApplication::processEvents();
    });
  };
  const auto page_down = [&](int) { return drawn([&] { press(table, "PgDown"); }); };
  met &= report("Scrolling a page", median_of(101, page_down), kFrame);
  auto& search = find<QLineEdit>(page, "search");
  const auto keystroke = [&](int i) {
    return drawn([&] { press(search, i % 2 == 0 ? "7" : "Backspace"); });
  };
  met &= report("A key in the search", median_of(20, keystroke), kStall);
  const auto sort = [&](int) { return drawn([&] { press(table, "Ctrl+T"); }); };
  met &= report("Sorting", median_of(7, sort), kStall);
  met &= report("Selecting all", drawn([&] { press(table, "Ctrl+A"); }), kStall);
  met &= report("Sorting with all selected", median_of(7, sort), kStall);

  const double few = refresh_time(small), many = refresh_time(home);
  return verdict(fmt::format("A refresh with 10 changes: {:.2f} ms, and {:.2f} ms among {} scans",
                             many, few, kScans / 100),
                 "under twice as long", many < 2 * few) &&
         met;
}

bool watch_a_run() {
  constexpr std::chrono::seconds kWatched{15};
  const TemporaryFolder folder;
  std::ofstream(folder / "w.toml")
      << "name = 'w'\n[[stage]]\nname = 'rest'\ncommand = ['sleep', '0.3']\nseconds = 0.3\n";
  Launch launch{{program_folder() / "gantry", "run", "-o", "out", "--workflow", "w.toml"},
                current_environment(),
                folder.path()};
  launch.environment["GANTRY_HOME"] = folder / "home";
  for (int i = 0; i < kScans; ++i) {
    std::ofstream(folder / launch.arguments.emplace_back(std::to_string(i))) << i;
  }
  const Home home(folder / "home");
  views::ScansPage page(home, false, desktop::scans_host(home));
  show(page);
  const StallMeter stalls;
  const Process terminal(launch);
  const auto& summary = find<QLabel>(page, "summary");
  if (!wait_until([&] { return summary.text().contains("processing"); })) return false;
  press(find(page, "queue"), "Ctrl+A");
  QTest::qWait(kWatched);
  fmt::print("{}\n", summary.text().toStdString());
  return stalls.report("with all selected");
}

const WindowBenchmark kLiveQueue("live-queue", "The Scans page while 10,000 scans run",
                                 watch_a_run);
const WindowBenchmark kQueue("queue", "The Scans page with 10,000 scans", time_queue);

}  // namespace
}  // namespace gantry::bench
