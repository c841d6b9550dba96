#include "core/model/timeline.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "core/base/text.h"

namespace gantry {

std::string_view name_of(Outcome outcome) {
  constexpr std::array kNames{"running", "done", "failed", "cancelled", "interrupted"};
  return kNames.at(static_cast<std::size_t>(outcome));
}

std::string_view name_of(NodeState state) {
  constexpr std::array kNames{"connecting", "up", "draining", "silent", "gone"};
  return kNames.at(static_cast<std::size_t>(state));
}

double Span::cores_at(std::size_t index) const {
  // The kernel counts CPU time in steps of 10 ms, which over a shorter time would look like a
  // burst.
  constexpr Duration kShortestWindow = std::chrono::milliseconds(50);
  std::size_t first = index;
  while (first > 0 && samples[index].time - samples[first - 1].time < kShortestWindow) --first;
  const Sample before = first == 0 ? Sample{start} : samples[first - 1];
  const Duration elapsed = samples[index].time - before.time;
  if (elapsed <= Duration::zero()) return 0;
  return to_seconds(samples[index].usage.cpu_time - before.usage.cpu_time) / to_seconds(elapsed);
}

Duration Timeline::makespan() const {
  if (spans.empty()) return {};
  return std::ranges::max_element(spans, {}, &Span::end)->end - spans.front().start;
}

std::string instance_name(std::int64_t instance) { return "scan-" + std::to_string(instance); }

std::uint32_t stage_rgb(int stage) {
  // Paul Tol's "muted" and "light" schemes, which colour-blind readers can tell apart, and a
  // brown in place of a third light blue.
  constexpr std::array kColours{0x88ccee, 0xddcc77, 0x44aa99, 0xcc6677, 0x77aadd, 0x999933,
                                0xffaabb, 0xbbcc33, 0xee8866, 0xb8906a, 0xc58fc0, 0xbbbbbb};
  return kColours[stage % kColours.size()];
}

StageIndex index_stages(const Timeline& timeline) {
  StageIndex index{timeline.stages, {}};
  std::map<std::string_view, int> known;
  for (std::size_t i = 0; i < timeline.stages.size(); ++i) known.emplace(timeline.stages[i], i);
  for (const Span& span : timeline.spans) {
    const auto [stage, is_new] = known.try_emplace(span.stage, index.names.size());
    if (is_new) index.names.push_back(span.stage);
    index.of_span.push_back(stage->second);
  }
  return index;
}

int Lanes::place(Duration start, Duration end) {
  while (!busy_.empty() && busy_.begin()->first <= start) {
    free_.insert(busy_.extract(busy_.begin()).value().second);
  }
  const int lane = free_.empty() ? count() : free_.extract(free_.begin()).value();
  busy_.emplace(end, lane);
  return lane;
}

std::string summary_of(const Timeline& timeline) {
  if (timeline.ranks > 0) {
    return fmt::format("{} and {} in {}.", counted(timeline.ranks, "rank"),
                       counted(timeline.messages.size(), "message"),
                       format_duration(timeline.makespan()));
  }
  std::string text =
      fmt::format("{}{} in {}", timeline.is_prediction ? "Predicted: " : "",
                  counted(timeline.spans.size(), "task"), format_duration(timeline.makespan()));
  if (!timeline.policy.empty()) text += fmt::format(" under the {} policy", timeline.policy);
  if (timeline.lower_bound > Duration::zero()) {
    text += ". The lower bound is " + format_duration(timeline.lower_bound);
  }
  return text + '.';
}

}  // namespace gantry
