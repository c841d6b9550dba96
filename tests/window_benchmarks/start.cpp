#include <QElapsedTimer>
#include <algorithm>

#include "core/base/error.h"
#include "core/base/resources.h"
#include "core/base/temporary_folder.h"
#include "core/run/process.h"
#include "tests/window_benchmarks/benchmark.h"

namespace gantry::bench {
namespace {

/// A screenshot is all of a start, and then writes a file and exits, so it bounds the start's time.
bool time_start() {
  constexpr int kStarts = 5;
  const TemporaryFolder folder;
  bool met = true;
  for (const char* page : {"scans", "review", "timeline"}) {
    std::vector<double> seconds;
    Exit exit;
    for (int i = 0; i < kStarts; ++i) {
      QElapsedTimer clock;
      clock.start();
      exit = Process({{program_folder() / "gantry", "view", "--page", page, "--screenshot",
                       folder / "s.png"},
                      current_environment()})
                 .wait();
      if (!exit.ok()) throw Error("`gantry view` {}.", exit.describe());
      seconds.push_back(clock.elapsed() / 1e3);
    }
    std::ranges::sort(seconds);
    met &=
        verdict(fmt::format("Start, screenshot and exit on the {} page: {:.2f} s, the median of "
                            "{}; {:.2f} s of CPU",
                            page, seconds[kStarts / 2], kStarts, to_seconds(exit.usage.cpu_time)),
                "1 s", seconds[kStarts / 2] <= 1);
  }
  return met;
}

const WindowBenchmark kStart("start", "From `gantry` to a window that is drawn and idle",
                             time_start);

}  // namespace
}  // namespace gantry::bench
