#include "tests/window_benchmarks/steps.h"

#include <malloc.h>

#include <QAction>
#include <QApplication>
#include <QTest>
#include <fstream>

#include "tests/window_benchmarks/stalls.h"

namespace gantry::bench {
namespace {

/// In MiB, since the last call. See proc_pid_clear_refs(5).
long take_peak_memory() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word && word != "VmHWM:";) {
  }
  long kibibytes = 0;
  status >> kibibytes;
  malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << 5;
  return kibibytes / 1024;
}

}  // namespace

Steps::Steps(desktop::PageId page) {
  window.show_page(page);
  testing::show(window, {1920, 1080});
  testing::settle(*window.current_page());
}

void Steps::time(const std::string& what, const std::function<void()>& action) {
  time(what, 1, [&](int) { action(); });
}

void Steps::time(const std::string& what, int count, const std::function<void(int)>& action) {
  constexpr int kLastPaintMilliseconds = 5;
  const StallMeter stalls;
  const std::clock_t before = std::clock();
  QElapsedTimer clock;
  clock.start();
  for (int i = 0; i < count; ++i) {
    action(i);
    QApplication::processEvents();
  }
  testing::settle(*window.current_page());
  QTest::qWait(kLastPaintMilliseconds);
  if (const QString problem = window.current_page()->problem(); !problem.isEmpty())
    throw Error("{}: {}", what, problem.toStdString());
  fmt::print("  {}{}: {:.2f} s, {:.2f} s of CPU. ", what,
             count > 1 ? fmt::format(", {} times", count) : "", clock.elapsed() / 1e3,
             1.0 * (std::clock() - before) / CLOCKS_PER_SEC);
  met &= stalls.report("meanwhile");
}

void Steps::time_export(const char* action, const char* file) {
  time(fmt::format("Export {}", file), [&] {
    testing::save_next_as(folder / file);
    find<QAction>(action).trigger();
  });
  if (!exists(folder / file)) throw Error("`{}` was not saved.", file);
}

bool at_both_sizes(desktop::PageId page, const std::function<void(Steps&, bool)>& run) {
  bool met = true;
  for (const bool is_large : {false, true}) {
    take_peak_memory();
    Steps steps(page);
    run(steps, is_large);
    fmt::print("  At most {} MiB\n", take_peak_memory());
    met &= steps.met;
  }
  return met;
}

}  // namespace gantry::bench
