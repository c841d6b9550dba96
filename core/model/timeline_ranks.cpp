#include "core/model/timeline_ranks.h"

#include <algorithm>

namespace gantry {

std::string instance_name(const Timeline& timeline, std::int64_t instance) {
  return timeline.ranks > 0 ? "rank-" + std::to_string(instance) : instance_name(instance);
}

RankSpans::RankSpans(const Timeline& timeline) {
  for (int index = 0; timeline.ranks > 0 && index < std::ssize(timeline.spans); ++index) {
    const Span& span = timeline.spans[index];
    std::vector<Hold>& own = holds_[span.instance];
    const Duration before =
        own.empty() ? Duration() : own.back().before + own.back().end - own.back().start;
    own.push_back({index, span.start, span.end, before});
  }
}

const RankSpans::Hold* RankSpans::last_begun(int rank, Duration time) const {
  const auto own = holds_.find(rank);
  if (own == holds_.end()) return nullptr;
  const auto next = std::ranges::upper_bound(own->second, time, {}, &Hold::start);
  return next == own->second.begin() ? nullptr : &next[-1];
}

std::optional<int> RankSpans::sending(int rank, Duration time) const {
  const Hold* hold = last_begun(rank, time);
  return hold ? std::optional(hold->span) : std::nullopt;
}

std::optional<int> RankSpans::receiving(int rank, Duration time) const {
  const auto own = holds_.find(rank);
  if (own == holds_.end()) return {};
  const auto hold = std::ranges::lower_bound(own->second, time, {}, &Hold::end);
  return hold == own->second.end() ? std::nullopt : std::optional(hold->span);
}

Duration RankSpans::held(int rank, Duration time) const {
  const Hold* hold = last_begun(rank, time);
  return hold ? hold->before + std::min(time, hold->end) - hold->start : Duration();
}

}  // namespace gantry
