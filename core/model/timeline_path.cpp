#include "core/model/timeline_path.h"

#include <algorithm>
#include <map>

#include "core/model/timeline_ranks.h"

namespace gantry {
namespace {

/// A task that starts this soon after its last dependency did not wait for room.
constexpr Duration kHandOver = std::chrono::milliseconds(5);

/// Spans as their ends and indices, in ascending order. The index keeps empty spans from
/// preceding each other in a circle.
using Ending = std::pair<Duration, int>;
using Endings = std::vector<Ending>;

std::optional<Ending> last_before(const Endings& endings, Ending start) {
  const auto next = std::ranges::lower_bound(endings, start);
  return next == endings.begin() ? std::nullopt : std::optional(*(next - 1));
}

}  // namespace

std::vector<int> critical_path(const Timeline& timeline) {
  const std::vector<Span>& spans = timeline.spans;
  if (spans.empty()) return {};
  const StageIndex stages = index_stages(timeline);
  Endings all;
  for (std::size_t i = 0; i < spans.size(); ++i) all.emplace_back(spans[i].end, i);
  std::ranges::sort(all);
  std::map<std::string_view, Endings> of_node;
  std::map<std::pair<std::int64_t, int>, Endings> of_task;
  for (const Ending& ending : all) {
    const Span& span = spans[ending.second];
    of_node[span.node].push_back(ending);
    of_task[{span.instance, stages.of_span[ending.second]}].push_back(ending);
  }

  // A rank that had to wait for a message comes after the span that sent it.
  std::map<int, Ending> last_sent;
  const RankSpans ranks(timeline);
  for (const RankMessage& message : timeline.messages) {
    const auto from = ranks.sending(message.from, message.sent);
    const auto to = ranks.receiving(message.to, message.received);
    if (!from || !to || *from >= *to || message.sent > spans[*to].start) continue;
    last_sent[*to] = std::max(last_sent[*to], {message.sent, *from});
  }

  std::vector<int> path;
  for (std::optional step = all.back(); step;) {
    const int index = path.emplace_back(step->second);
    const Span& span = spans[index];
    const Ending start{span.start, index};
    const auto attempt_at = [&](int stage) {
      return last_before(of_task[{span.instance, stage}], start);
    };
    const std::size_t stage = stages.of_span[index];
    step = attempt_at(stage);
    if (stage < timeline.after.size()) {
      for (const int parent : timeline.after[stage]) step = std::max(step, attempt_at(parent));
    }
    if (last_sent.contains(index)) step = std::max(step, std::optional(last_sent[index]));
    if (step && span.start - step->first <= kHandOver) continue;
    const auto made_room = last_before(of_node[span.node], start);
    if (made_room && (!step || made_room->first > step->first)) step = made_room;
  }
  std::ranges::reverse(path);
  return path;
}

}  // namespace gantry
