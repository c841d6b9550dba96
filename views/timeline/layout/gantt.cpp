#include "views/timeline/layout/gantt.h"

#include <algorithm>
#include <sstream>

#include "core/base/text.h"
#include "core/model/timeline_path.h"
#include "core/model/timeline_ranks.h"
#include "core/model/timeline_traffic.h"

namespace gantry::views {
namespace {

bool was_stopped(const Span& span) {
  return span.outcome == Outcome::kCancelled || span.outcome == Outcome::kInterrupted;
}

Look look_of(const Span& span, int tries) {
  if (span.outcome == Outcome::kFailed) return Look::kFailed;
  if (was_stopped(span)) return Look::kStopped;
  return tries > 1 ? Look::kRepeated : Look::kPlain;
}

/// For each span, whether it passes the filter.
std::vector<bool> filtered(const Survey& survey, const std::string& filter) {
  std::vector<std::string> words;
  std::istringstream text(lower_case(filter));
  for (std::string word; text >> word;) {
    // The number of "GPU 1" or "rank 1" is no word of its own.
    const bool is_number = word.find_first_not_of("0123456789") == std::string::npos;
    if (is_number && !words.empty() && (words.back() == "gpu" || words.back() == "rank")) {
      words.back() += ' ' + word + '\n';
    } else {
      words.push_back(word);
    }
  }
  const std::vector<Span>& spans = survey.timeline->spans;
  std::vector<bool> passes(spans.size(), true);
  for (std::size_t i = 0; i < spans.size() && !words.empty(); ++i) {
    const Span& span = spans[i];
    const std::string about =
        lower_case(survey.scan_name(span.instance) + '\n' + span.stage + '\n' +
                   device_name(span.node, span.gpu) + '\n' + std::string(name_of(span.outcome)) +
                   (survey.tries[i] > 1 ? "\nrepeated" : ""));
    passes[i] = std::ranges::all_of(
        words, [&](const std::string& word) { return about.find(word) != std::string::npos; });
  }
  return passes;
}

void add_group(Gantt& gantt, std::string title, std::optional<std::int64_t> instance,
               const std::vector<Bar>& bars) {
  const int first = gantt.rows.size();
  gantt.rows.emplace_back();
  Lanes lanes;
  for (const Bar& bar : bars) {
    const int row = first + lanes.place(bar.start, bar.end);
    if (row == std::ssize(gantt.rows)) gantt.rows.emplace_back();
    gantt.places[bar.item] = {row, gantt.rows[row].size()};
    gantt.rows[row].push_back(bar);
  }
  gantt.groups.push_back({std::move(title), instance, first, std::max(lanes.count(), 1)});
}

/// Ranks have a row for each core, so that a slow one shows.
void add_cores(Gantt& gantt, const std::vector<Bar>& bars) {
  const std::vector<Span>& spans = gantt.survey->timeline->spans;
  std::map<std::tuple<bool, std::string_view, int>, std::vector<Bar>> cores;
  for (const Bar& bar : bars) {
    const Span& span = spans[bar.item];
    cores[{span.node != Node().name, span.node, span.core.value_or(0)}].push_back(bar);
  }
  for (const auto& [core, own] : cores) add_group(gantt, core_name(spans[own[0].item]), {}, own);
}

void add_devices(Gantt& gantt, const std::vector<Bar>& bars) {
  const Timeline& timeline = *gantt.survey->timeline;
  if (timeline.ranks > 0) return add_cores(gantt, bars);
  // Nodes keep their order, and a device that ran nothing is shown idle.
  std::map<std::string_view, int> ranks;
  const auto rank_of = [&](std::string_view node) {
    return ranks.try_emplace(node, ranks.size()).first->second;
  };
  std::map<std::tuple<int, std::string_view, std::optional<int>>, std::vector<Bar>> devices;
  for (const Node& node : timeline.nodes) {
    devices[{rank_of(node.name), node.name, std::nullopt}];
    for (int gpu = 0; gpu < std::ssize(node.gpus); ++gpu)
      devices[{rank_of(node.name), node.name, gpu}];
  }
  for (const Bar& bar : bars) {
    const Span& span = timeline.spans[bar.item];
    devices[{rank_of(span.node), span.node, span.gpu}].push_back(bar);
  }
  for (const auto& [device, own] : devices) {
    add_group(gantt, device_name(std::string(get<1>(device)), get<2>(device)), {}, own);
  }
}

/// In the order in which they began, less those that the filter finds nothing in.
void add_scans(Gantt& gantt, const std::vector<Bar>& bars, const std::vector<bool>& passes) {
  const std::vector<Span>& spans = gantt.survey->timeline->spans;
  std::map<std::int64_t, std::vector<Bar>> scans;
  for (const Bar& bar : bars) scans[spans[bar.item].instance].push_back(bar);
  for (const Span& span : spans) {
    const auto scan = scans.extract(span.instance);
    if (scan && std::ranges::any_of(scan.mapped(), [&](const Bar& b) { return passes[b.item]; })) {
      add_group(gantt, scan_name(*gantt.survey->timeline, {}, span.instance), span.instance,
                scan.mapped());
    }
  }
}

void add_links(Gantt& gantt, Look look) {
  const Timeline& timeline = *gantt.survey->timeline;
  std::map<std::string, std::vector<Bar>> links;
  int item = timeline.spans.size();
  for (const Transfer& transfer : gantt.survey->transfers) {
    links[transfer.link].push_back({transfer.start, transfer.end, item++, -1, look});
  }
  for (const auto& [link, bars] : links) add_group(gantt, "Link " + link, {}, bars);
}

}  // namespace

Survey::Survey(std::shared_ptr<const Timeline> surveyed, ScanNames scan_names)
    : timeline(std::move(surveyed)),
      names(std::move(scan_names)),
      stages(index_stages(*timeline)),
      transfers(bars_of(*timeline, transfers_of(*timeline))),
      critical(critical_path(*timeline)),
      tracks(tracks_of(*timeline)) {
  std::map<std::pair<std::int64_t, int>, int> counts;
  for (const Span& span : timeline->spans) {
    // A rank has many spans in one attempt, and its reruns are a stage.
    tries.push_back(timeline->ranks > 0 ? 1
                                        : ++counts[{span.instance, stages.of_span[tries.size()]}]);
    has_repeats |= tries.back() > 1;
    has_failed |= span.outcome == Outcome::kFailed;
    has_stopped |= was_stopped(span);
    end = std::max(end, span.end);
  }
  const RankSpans ranks(*timeline);
  for (const RankMessage& message : timeline->messages) {
    const auto from = ranks.sending(message.from, message.sent);
    const auto to = ranks.receiving(message.to, message.received);
    if (from && to) arrows.push_back({&message, *from, *to});
  }
  for (const Transfer& transfer : timeline->transfers) end = std::max(end, transfer.end);
  for (const Marker& marker : timeline->markers) end = std::max(end, marker.time);
}

const Span* Survey::span(int item) const {
  return item < std::ssize(timeline->spans) ? &timeline->spans[item] : nullptr;
}

const Transfer* Survey::transfer(int item) const {
  return span(item) ? nullptr : &transfers[item - timeline->spans.size()];
}

std::string scan_name(const Timeline& timeline, const ScanNames& names, std::int64_t instance) {
  if (timeline.ranks > 0) return "rank " + std::to_string(instance);
  const auto found = names.find(instance);
  return found == names.end() ? instance_name(instance) : found->second;
}

Gantt::Gantt(std::shared_ptr<const Survey> surveyed, Arrangement wanted)
    : survey(std::move(surveyed)), arrangement(std::move(wanted)) {
  const Timeline& timeline = *survey->timeline;
  places.assign(timeline.spans.size() + survey->transfers.size(), {-1, -1});
  const std::vector<bool> passes = filtered(*survey, arrangement.filter);
  matches = std::ranges::count(passes, true);
  std::vector<Bar> bars;
  for (int i = 0; i < std::ssize(timeline.spans); ++i) {
    const Span& span = timeline.spans[i];
    const bool is_lit = passes[i] && (!arrangement.shows_critical_path ||
                                      std::ranges::binary_search(survey->critical, i));
    bars.push_back({span.start, span.end, i, survey->stages.of_span[i],
                    is_lit ? look_of(span, survey->tries[i]) : Look::kDimmed});
  }
  arrangement.grouping == Grouping::kDevice ? add_devices(*this, bars)
                                            : add_scans(*this, bars, passes);
  const bool picks = arrangement.shows_critical_path || !trimmed(arrangement.filter).empty();
  add_links(*this, picks ? Look::kDimmed : Look::kPlain);
}

const Bar* Gantt::bar(int item) const {
  if (item >= std::ssize(places) || row_of(item) < 0) return nullptr;
  return &rows[row_of(item)][places[item].second];
}

int Gantt::neighbour(int item, int across, int down) const {
  const auto [row, place] = places[item];
  if (across != 0) {
    return rows[row][std::clamp<int>(place + across, 0, rows[row].size() - 1)].item;
  }
  const Duration middle = (bar(item)->start + bar(item)->end) / 2;
  for (int other = row + down; other >= 0 && other < std::ssize(rows); other += down) {
    if (rows[other].empty()) continue;
    const auto distance = [&](const Bar& b) { return std::max(b.start - middle, middle - b.end); };
    return std::ranges::min_element(rows[other], {}, distance)->item;
  }
  return item;
}

void rasterize(const Row& row, TimeWindow window, std::span<const Bar*> pixels) {
  constexpr int kNarrowestFailure = 3;
  std::ranges::fill(pixels, nullptr);
  if (pixels.empty()) return;
  const int count = pixels.size();
  const TimeScale scale{window, 0, static_cast<double>(count)};
  const auto edge = [&](Duration time) {
    return static_cast<int>(std::clamp<double>(scale.x_of(time), 0, count) + 0.5);
  };
  const Duration last = scale.time_at(count);
  auto bar = std::ranges::lower_bound(row, scale.time_at(0), {}, &Bar::end);
  for (; bar != row.end() && bar->start <= last; ++bar) {
    int from = edge(bar->start), to = edge(bar->end);
    // Of like bars, the one across a pixel's middle gets it, so stages show in proportion to time.
    const bool covers = from < to;
    const int least = std::min(bar->look == Look::kFailed ? kNarrowestFailure : 1, count);
    from = std::min(from, count - least);
    to = std::max(to, from + least);
    for (const Bar*& shown : pixels.subspan(from, to - from)) {
      if (!shown || bar->look > shown->look || (covers && bar->look == shown->look)) shown = &*bar;
    }
  }
}

}  // namespace gantry::views
