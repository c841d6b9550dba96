#include "core/model/timeline_load.h"

#include <algorithm>
#include <cmath>

#include "core/model/timeline_traffic.h"

namespace gantry {
namespace {

void add(std::vector<Steps::Change>& changes, Duration from, Duration to, std::int64_t amount) {
  if (from >= to || amount == 0) return;
  changes.emplace_back(from, amount);
  changes.emplace_back(to, -amount);
}

std::optional<std::int64_t> measured(const Span& span, std::size_t sample, Column column) {
  const Usage& usage = span.samples[sample].usage;
  if (column == Column::kCpu) return std::llround(span.cores_at(sample) * kWhole);
  if (column == Column::kMemory && usage.memory.count > 0) return usage.memory.count;
  if (column == Column::kGpuMemory && usage.gpu_memory) return usage.gpu_memory->count;
  return {};
}

}  // namespace

Steps::Steps(std::vector<Change> changes) {
  std::ranges::sort(changes, {}, &Change::first);
  std::vector<std::int64_t> levels;
  for (const auto& [time, change] : changes) {
    if (times_.empty() || times_.back() != time) {
      times_.push_back(time);
      levels.push_back(levels.empty() ? 0 : levels.back());
    }
    levels.back() += change;
  }
  peaks_.resize(levels.size());
  peaks_.insert(peaks_.end(), levels.begin(), levels.end());
  for (std::size_t i = levels.size(); i-- > 1;)
    peaks_[i] = std::max(peaks_[2 * i], peaks_[2 * i + 1]);
}

std::int64_t Steps::peak(Duration from, Duration to) const {
  const auto next = std::ranges::upper_bound(times_, from);
  std::size_t low = std::max<std::ptrdiff_t>(next - times_.begin() - 1, 0) + times_.size();
  std::size_t high = std::lower_bound(next, times_.end(), to) - times_.begin() + times_.size();
  std::int64_t most = 0;
  for (; low < high; low /= 2, high /= 2) {
    if (low % 2 == 1) most = std::max(most, peaks_[low++]);
    if (high % 2 == 1) most = std::max(most, peaks_[--high]);
  }
  return most;
}

Load load_of(const Timeline& timeline, Column column,
             const std::function<bool(const Span&)>& counts) {
  if (column == Column::kNetwork) return {Steps(), rate_of(journeys_of(timeline)), Steps()};
  std::vector<Steps::Change> reserved, used, unmeasured;
  for (const Span& span : timeline.spans) {
    if (counts && !counts(span)) continue;
    add(reserved, span.start, span.end, span.reserved[column]);
    // A rank is not sampled: its CPU time is read each time that it gives its core up.
    if (span.core && column == Column::kCpu && span.start < span.end) {
      add(used, span.start, span.end,
          std::llround(std::min(1.0, 1.0 * span.peak.cpu_time / (span.end - span.start)) * kWhole));
      continue;
    }
    const int missing = column != Column::kGpuMemory || span.gpu ? 1 : 0;
    // A sample tells of the time before it.
    Duration from = span.start;
    for (std::size_t i = 0; i < span.samples.size(); from = span.samples[i++].time) {
      const auto amount = measured(span, i, column);
      add(amount ? used : unmeasured, from, span.samples[i].time, amount.value_or(missing));
    }
    add(unmeasured, from, span.end, missing);
  }
  return {Steps(std::move(reserved)), Steps(std::move(used)), Steps(std::move(unmeasured))};
}

std::int64_t ceiling_of(const Load& load, Column column, std::int64_t capacity) {
  const std::int64_t reserved = load.reserved.peak(), used = load.used.peak();
  const std::int64_t allowed = std::max({reserved, capacity, std::int64_t{1}});
  // CPU time is counted in ticks, so single samples overshoot and must not set the scale.
  if (column == Column::kCpu) return used > allowed + allowed / 2 ? used : allowed;
  // On a large machine, a chart up to the capacity would flatten a small run.
  constexpr int kMostHeadroom = 4;
  const std::int64_t demand = std::max(reserved, used);
  return demand > 0 && capacity / kMostHeadroom > demand ? demand : std::max(allowed, used);
}

std::string format_load(Column column, std::int64_t amount) {
  constexpr std::int64_t kHundredth = kWhole / 100;
  if (column == Column::kNetwork) return format_rate(amount);
  if (column != Column::kCpu) return format_size({amount});
  return describe(column, (amount + kHundredth / 2) / kHundredth * kHundredth);
}

}  // namespace gantry
