#include "core/network/formats/timelines.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "core/base/error.h"
#include "core/model/timeline_ranks.h"
#include "core/model/timeline_traffic.h"
#include "core/network/builder.h"

namespace gantry::network {
namespace {

constexpr std::size_t kMostEntries = 200'000;
constexpr auto kStage = "compute";

std::string rank_name(int rank) { return fmt::format("rank-{}", rank); }

/// A rank computes for as long as it held a core, so a replay gives each rank a core of its own.
Trace trace_of_ranks(const Timeline& timeline, const std::string& name) {
  TraceBuilder builder(name, "Gantry timeline", timeline.ranks);
  // At one moment sends go first, which cannot make ranks wait for each other in a circle.
  std::vector<std::tuple<Duration, bool, int>> events;
  for (int index = 0; const RankMessage& message : timeline.messages) {
    events.emplace_back(message.sent, false, index);
    events.emplace_back(message.received, true, index++);
  }
  std::ranges::sort(events);
  const RankSpans spans(timeline);
  std::vector<Duration> computed(timeline.ranks);
  const auto compute_until = [&](int rank, Duration time) {
    const Duration held = spans.held(rank, time);
    builder.compute(rank, to_seconds(held - std::exchange(computed[rank], held)));
  };
  for (const auto& [time, is_receipt, index] : events) {
    const RankMessage& message = timeline.messages[index];
    compute_until(is_receipt ? message.to : message.from, time);
    is_receipt ? builder.receive(message.to, message.from, index)
               : builder.send(message.from, message.to, index, message.bytes.count);
  }
  for (int rank = 0; rank < timeline.ranks; ++rank) compute_until(rank, Duration::max());
  Trace trace = std::move(builder).finish();
  trace.remarks.emplace_back("Collectives count as the messages that they were made of.");
  return trace;
}

Trace trace_of_nodes(const Timeline& timeline, const std::string& name) {
  if (timeline.transfers.empty()) {
    throw Error("{} has no transfers between nodes, so there is no traffic to analyse.", name);
  }
  Trace trace{name, "Gantry timeline"};
  std::map<std::string, int> ranks;
  std::vector<std::string> names;
  const auto rank_of = [&](const std::string& node) {
    const auto [entry, is_new] = ranks.try_emplace(node, names.size());
    if (is_new) names.push_back(node);
    return entry->second;
  };
  for (const Node& node : timeline.nodes) rank_of(node.name);
  Duration end = timeline.makespan();
  std::vector<const Transfer*> journeys = journeys_of(timeline);
  std::ranges::stable_sort(journeys, {}, &Transfer::start);
  for (const Transfer* transfer : journeys) {
    if (transfer->bytes.count > kMostMessageBytes)
      throw Error("{} has a transfer past the limit of 16 TiB.", name);
    trace.records.push_back({transfer->bytes.count, to_seconds(transfer->start),
                             rank_of(transfer->from), rank_of(transfer->to)});
    end = std::max(end, transfer->start);
  }
  trace.ranks = names.size();
  if (trace.ranks > kMostRanks) throw Error("{} has more than {} nodes.", name, kMostRanks);
  for (int rank = 0; rank < trace.ranks; ++rank)
    trace.records.push_back({0, to_seconds(end), rank, rank});
  link_records(trace);
  constexpr std::size_t kMostNames = 16;
  if (names.size() > kMostNames) {
    names.resize(kMostNames);
    names.emplace_back("and so on");
  }
  trace.remarks = {fmt::format("The ranks are the nodes: {}.", fmt::join(names, ", ")),
                   "Each transfer starts when it did in the run, so a late one delays no other."};
  return trace;
}

}  // namespace

Trace trace_of(const Timeline& timeline, const std::string& name) {
  Trace trace =
      timeline.ranks > 0 ? trace_of_ranks(timeline, name) : trace_of_nodes(timeline, name);
  for (const Marker& marker : timeline.markers) {
    if (marker.is_cut) trace.lacks.push_back(marker.text + '.');
  }
  return trace;
}

void TimelineMaker::computed(int record, double from, double to) {
  if (from_seconds(to) == from_seconds(from) || !has_room(from)) return;
  const int rank = trace_.records[record].rank;
  Span span{record, rank, kStage, rank_name(rank)};
  span.start = from_seconds(from);
  span.end = from_seconds(to);
  span.outcome = Outcome::kDone;
  span.reserved[Column::kCpu] = kWhole;
  timeline_.spans.push_back(std::move(span));
}

void TimelineMaker::delivered(const Delivery& delivery) {
  if (!has_room(delivery.end)) return;
  timeline_.transfers.push_back({"network",
                                 rank_name(delivery.from),
                                 rank_name(delivery.to),
                                 {delivery.bytes},
                                 from_seconds(delivery.start),
                                 from_seconds(delivery.end)});
}

bool TimelineMaker::has_room(double time) {
  if (timeline_.spans.size() + timeline_.transfers.size() < kMostEntries) return true;
  if (timeline_.markers.empty()) {
    timeline_.markers.push_back(
        {.time = from_seconds(time), .text = "The rest of the trace is left out", .is_cut = true});
  }
  return false;
}

Timeline TimelineMaker::finish() && {
  timeline_.workflow = "trace";
  timeline_.policy = "always-on";
  timeline_.stages = {kStage};
  timeline_.after = {{}};
  timeline_.is_prediction = true;
  for (int rank = 0; rank < trace_.ranks; ++rank) {
    Node& node = timeline_.nodes.emplace_back();
    node.name = rank_name(rank);
    node.cores = 1;
  }
  timeline_.capacity[Column::kCpu] = trace_.ranks * kWhole;
  std::ranges::stable_sort(timeline_.spans, {}, &Span::start);
  std::ranges::stable_sort(timeline_.transfers, {}, &Transfer::start);
  return std::move(timeline_);
}

}  // namespace gantry::network
