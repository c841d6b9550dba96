#include "core/schedule/profile.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/base/squared.h"

namespace gantry {
namespace {

// Peaks vary from run to run, and a sample may miss the very top.
constexpr double kMargin = 1.15;
constexpr double kFixedMargin = mebibytes(16).count;
// Added to each size, since for inputs below this a program's own start-up is all that counts.
constexpr double kLeastSize = 1 << 20;
// Sizes must differ by this factor before they tell a slope.
constexpr double kLeastSpread = 1.2;
// Below this the kernel's count of CPU time is too coarse.
constexpr Duration kLeastTimeForCores = std::chrono::milliseconds(200);
// A command reserves fewer cores only when it left this share of them idle.
constexpr double kIdleShare = 0.5;
// Beyond the sizes seen, each byte of input is taken to need at most this much memory.
constexpr double kMostGrowth = 4;
// Amdahl's share and the slow-down are tried in these steps, up to 1 and 2.
constexpr std::int64_t kGridStep = kWhole / 25;
// The weight of the guesses against one measurement. It decides only where the data cannot.
constexpr double kWeightOfGuess = 0.02;

struct Point {
  double size, value;
};

/// By least squares, as (offset, slope), with neither below 0.
std::pair<double, double> fit(const std::vector<Point>& points) {
  double x = 0, y = 0, xx = 0, xy = 0;
  for (const auto [size, value] : points) {
    x += size / points.size();
    y += value / points.size();
  }
  for (const auto [size, value] : points) {
    xx += (size - x) * (size - x);
    xy += (size - x) * (value - y);
  }
  const auto [least, most] = std::ranges::minmax(points, {}, &Point::size);
  const double slope = most.size < kLeastSpread * least.size ? 0 : std::clamp(xy / xx, 0.0, y / x);
  return {y - slope * x, slope};
}

}  // namespace

std::int64_t with_margin(double bytes) { return std::llround(bytes * kMargin + kFixedMargin); }

Profile::Profile(std::span<const Measurement> past, const Step& guess, bool is_builtin)
    : is_builtin_(is_builtin), is_empty_(past.empty()) {
  if (past.empty()) return;
  const auto [least, most] = std::ranges::minmax(past, {}, &Measurement::size);
  smallest_ = least.size + kLeastSize;
  largest_ = most.size + kLeastSize;
  fit_time(past, guess);

  const auto envelope = [&](auto bytes_of) -> std::optional<Line> {
    std::vector<Point> points;
    for (const Measurement& task : past) {
      const Bytes bytes = bytes_of(task.peak);
      if (bytes > Bytes{}) points.push_back({task.size + kLeastSize, 1.0 * bytes.count});
    }
    if (points.empty()) return {};
    Line line{0, fit(points).second};
    for (const auto [size, value] : points) {
      line.offset = std::max(line.offset, value - line.slope * size);
    }
    return line;
  };
  memory_ = envelope([](const Usage& peak) { return peak.memory; });
  gpu_memory_ = envelope([](const Usage& peak) { return peak.gpu_memory.value_or(Bytes{}); });

  for (const Measurement& task : past) {
    if (task.time < kLeastTimeForCores) continue;
    cores_ = std::max(cores_, to_seconds(task.peak.cpu_time) / to_seconds(task.time) + 1e-9);
  }
}

void Profile::fit_time(std::span<const Measurement> past, const Step& guess) {
  const bool is_flexible = guess.demand.useful_cores > 1;
  const auto varies = [&](auto member) {
    const auto [least, most] = std::ranges::minmax(past, {}, member);
    return least.*member != most.*member;
  };
  const bool tells_parallel = is_flexible && varies(&Measurement::threads);
  const bool tells_slowdown = varies(&Measurement::crowd);
  double least_error = HUGE_VAL;
  std::vector<Point> points(past.size());
  const auto consider = [&](std::int64_t parallel, std::int64_t slowdown) {
    const Timing unit{std::chrono::seconds(1), parallel, slowdown};
    std::ranges::transform(past, points.begin(), [&](const Measurement& task) {
      const double factor = to_seconds(unit.with(is_flexible ? task.threads : 1, task.crowd));
      return Point{task.size + kLeastSize, (task.time.count() + 1) / factor};
    });
    const auto [offset, slope] = fit(points);
    double error = kWeightOfGuess * (squared(1.0 * (parallel - guess.timing.parallel) / kWhole) +
                                     squared(1.0 * (slowdown - guess.timing.slowdown) / kWhole));
    for (const auto [size, value] : points) error += squared(value / (offset + slope * size) - 1);
    if (error >= least_error) return;
    least_error = error;
    time_ = {offset, slope};
    parallel_ = parallel;
    slowdown_ = slowdown;
  };
  for (std::int64_t parallel = 0; parallel <= (tells_parallel ? kWhole : 0);
       parallel += kGridStep) {
    for (std::int64_t more = 0; more <= (tells_slowdown ? 2 * kWhole : 0); more += kGridStep) {
      consider(tells_parallel ? parallel : guess.timing.parallel,
               tells_slowdown ? more : guess.timing.slowdown);
    }
  }
}

void Profile::apply(std::int64_t size, Step& step) const {
  if (is_empty_) return;
  const double x = size + kLeastSize;
  const bool has_slope = largest_ >= kLeastSpread * smallest_;
  const double time = has_slope || is_builtin_ ? time_.at(x) : time_.offset * x / largest_;
  step.timing = {Duration(std::llround(time)), parallel_, slowdown_};

  const auto replace = [&](Column column, const std::optional<Line>& line) {
    if (!line) return;
    std::int64_t& bytes = step.demand.cells[column].value;
    // A built-in stage knows how it grows with the scan, so there its guess is the better one.
    const double slope = is_builtin_ ? 0 : std::min(kMostGrowth, line->at(largest_) / largest_);
    const double grown = line->at(largest_) + slope * (x - largest_);
    const std::int64_t learned = with_margin(std::max(line->at(x), x > largest_ ? grown : 0));
    const bool is_familiar = size >= 0 && x < kLeastSpread * largest_;
    bytes = is_familiar ? learned : std::max(learned, bytes);
  };
  replace(Column::kMemory, memory_);
  // A built-in stage allocates within its reservation, which therefore cannot shrink.
  if (!is_builtin_) replace(Column::kGpuMemory, gpu_memory_);
  if (is_builtin_ && gpu_memory_ && step.demand.needs_gpu()) {
    std::int64_t& bytes = step.demand.cells[Column::kGpuMemory].value;
    bytes = std::max<std::int64_t>(bytes, std::llround(gpu_memory_->at(x)));
  }

  // In whole cores, so that a task that mostly waits still counts against the run's limit.
  std::int64_t& cpu = step.demand.cells[Column::kCpu].value;
  const std::int64_t used = std::max(1L, std::lround(cores_)) * kWhole;
  if (is_builtin_ || cores_ == 0) return;
  if (cores_ * kWhole > cpu * kMargin) {
    cpu = std::max(cpu, used);
  } else if (cores_ * kWhole < kIdleShare * cpu) {
    cpu = std::min(cpu, used);
  }
}

}  // namespace gantry
