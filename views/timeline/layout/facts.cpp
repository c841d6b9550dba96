#include "views/timeline/layout/facts.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/base/text.h"
#include "core/model/timeline_axis.h"
#include "core/model/timeline_traffic.h"

namespace gantry::views {
namespace {

constexpr const char* kNotMeasured = "not measured";

/// Exact enough to tell the two ends of `length` apart.
std::string moment(Duration time, Duration length) {
  constexpr Duration kFinest = std::chrono::milliseconds(1), kCoarsest = std::chrono::seconds(1);
  return format_moment(time, std::clamp(length / 10, kFinest, kCoarsest));
}

void add_times(Facts& facts, Duration start, Duration end) {
  facts.list.push_back({"Start", moment(start, end - start)});
  facts.list.push_back({"Duration", format_duration(end - start)});
}

std::string used_in(const Track& track, TimeRange range) {
  const std::int64_t used = track.load.used.peak(range.from, range.to);
  std::string amount = format_load(track.column, used);
  if (track.load.unmeasured.peak(range.from, range.to) == 0) return amount;
  return used == 0 ? kNotMeasured : "at least " + amount;
}

std::string reserved_in(const Track& track, TimeRange range) {
  return format_load(track.column, track.load.reserved.peak(range.from, range.to));
}

void add_messages(Facts& facts, const Timeline& timeline, TimeRange range) {
  int count = 0;
  double bytes = 0;
  for (const RankMessage& message : timeline.messages) {
    if (message.sent < range.from || message.sent > range.to) continue;
    ++count;
    bytes += message.bytes.count;
  }
  facts.list.push_back(
      {"Messages", fmt::format("{}, {}", count, format_size({std::llround(bytes)}))});
}

Facts facts_of_rank(const Survey& survey, int item) {
  constexpr std::size_t kMostFacts = 24;
  const Span& span = *survey.span(item);
  Facts facts{fmt::format("Rank {}", span.instance), {{"Device", core_name(span)}}};
  if (survey.stages.of_span[item] > 0) facts.list.push_back({"Attempt", span.stage});
  if (span.outcome != Outcome::kDone)
    facts.list.push_back({"Outcome", std::string(name_of(span.outcome))});
  add_times(facts, span.start, span.end);
  facts.list.push_back({"CPU time", format_duration(span.peak.cpu_time)});
  int unlisted = 0;
  for (const auto& [message, from, to] : survey.arrows) {
    if (from != item && to != item) continue;
    if (facts.list.size() == kMostFacts) {
      ++unlisted;
      continue;
    }
    facts.list.push_back({from == item ? fmt::format("To rank {}", message->to)
                                       : fmt::format("From rank {}", message->from),
                          format_size(message->bytes)});
  }
  if (unlisted > 0) facts.list.push_back({"More messages", std::to_string(unlisted)});
  return facts;
}

}  // namespace

Facts facts_of_item(const Survey& survey, int item) {
  if (const Transfer* transfer = survey.transfer(item)) {
    Facts facts{
        "Transfer over " + transfer->link,
        {{"From", transfer->from}, {"To", transfer->to}, {"Size", format_size(transfer->bytes)}}};
    add_times(facts, transfer->start, transfer->end);
    if (const double seconds = to_seconds(transfer->end - transfer->start); seconds > 0) {
      facts.list.push_back({"Mean rate", format_rate(transfer->bytes.count / seconds)});
    }
    return facts;
  }
  if (survey.timeline->ranks > 0) return facts_of_rank(survey, item);
  const Span& span = *survey.span(item);
  Facts facts{span.stage + " of " + survey.scan_name(span.instance)};
  const auto add = [&](const char* name, std::string value) {
    facts.list.push_back({name, std::move(value)});
  };
  const auto add_reserved = [&](const char* name, Column column) {
    if (span.reserved[column] > 0) add(name, format_load(column, span.reserved[column]));
  };
  add("Outcome", survey.timeline->is_prediction && span.outcome == Outcome::kDone
                     ? "predicted"
                     : std::string(name_of(span.outcome)));
  if (survey.tries[item] > 1) add("Attempt", std::to_string(survey.tries[item]));
  add("Device", device_name(span.node, span.gpu));
  add_times(facts, span.start, span.end);
  add("Threads", std::to_string(span.threads));
  add_reserved("CPU reserved", Column::kCpu);
  add_reserved("Memory reserved", Column::kMemory);
  add_reserved("GPU memory reserved", Column::kGpuMemory);
  if (!survey.timeline->is_prediction) {
    const Usage& peak = span.peak;
    const bool was_seen = peak.memory.count > 0 || peak.cpu_time > Duration::zero();
    add("CPU time", was_seen ? format_duration(peak.cpu_time) : kNotMeasured);
    add("Peak memory", peak.memory.count > 0 ? format_size(peak.memory) : kNotMeasured);
    if (span.gpu) {
      add("Peak GPU memory", peak.gpu_memory ? format_size(*peak.gpu_memory) : kNotMeasured);
    }
  }
  if (std::ranges::binary_search(survey.critical, item)) add("On the critical path", "yes");
  if (survey.names.contains(span.instance)) add("In exports", instance_name(span.instance));
  return facts;
}

Facts facts_of_range(const Survey& survey, TimeRange range) {
  const std::vector<Span>& spans = survey.timeline->spans;
  std::vector<Duration> times(survey.stages.names.size());
  int tasks = 0, failed = 0;
  for (std::size_t i = 0; i < spans.size() && spans[i].start <= range.to; ++i) {
    const Span& span = spans[i];
    const Duration overlap = std::min(span.end, range.to) - std::max(span.start, range.from);
    if (overlap < Duration::zero() || (overlap == Duration::zero() && span.end > span.start))
      continue;
    times[survey.stages.of_span[i]] += overlap;
    ++tasks;
    failed += span.outcome == Outcome::kFailed ? 1 : 0;
  }
  const Duration length = range.to - range.from;
  Facts facts{moment(range.from, length) + " to " + moment(range.to, length),
              {{"Duration", format_duration(length)}, {"Tasks", std::to_string(tasks)}}};
  if (survey.timeline->ranks > 0) {
    facts.list.back().name = "Turns on a core";
    add_messages(facts, *survey.timeline, range);
  }
  if (failed > 0) facts.list.push_back({"Failed", std::to_string(failed)});
  for (const Track& track : survey.tracks) {
    if (track.column == Column::kNetwork) {
      facts.list.push_back({track.title, "up to " + used_in(track, range)});
      continue;
    }
    facts.list.push_back({track.title + " reserved", "up to " + reserved_in(track, range)});
    // The peak of the cores is noise: see `ceiling_of`.
    if (track.column == Column::kCpu || survey.timeline->is_prediction) continue;
    facts.list.push_back({track.title + " peak", used_in(track, range)});
  }
  double total = 0;
  std::vector<int> longest;
  for (int stage = 0; stage < std::ssize(times); ++stage) {
    total += to_seconds(times[stage]);
    if (times[stage] > Duration::zero()) longest.push_back(stage);
  }
  constexpr std::size_t kMostStages = 40;
  std::ranges::stable_sort(longest, std::greater(), [&](int stage) { return times[stage]; });
  longest.resize(std::min(longest.size(), kMostStages));
  for (const int stage : longest) {
    const double percent = 100 * to_seconds(times[stage]) / total;
    facts.list.push_back({survey.stages.names[stage],
                          fmt::format("{} ({:.0f}%)", format_duration(times[stage]), percent),
                          stage});
  }
  return facts;
}

Facts facts_of_run(const Survey& survey) {
  const std::vector<Span>& spans = survey.timeline->spans;
  if (spans.empty()) return {};
  Facts facts = facts_of_range(survey, {spans.front().start, survey.end});
  facts.title = "Whole run";
  return facts;
}

Facts facts_of_track(const Track& track, TimeRange range) {
  Facts facts{track.title + " at " + moment(range.from, (range.to - range.from) * 100),
              {{"Used", used_in(track, range)}}};
  if (track.column != Column::kNetwork)
    facts.list.push_back({"Reserved", reserved_in(track, range)});
  if (track.capacity > 0)
    facts.list.push_back({"Capacity", format_load(track.column, track.capacity)});
  return facts;
}

}  // namespace gantry::views
