#include "remote/mpi/coordinator/journal.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <utility>

namespace gantry::mpi {
namespace {

/// Of spans, and again of messages. The window stays quick with so many.
constexpr std::size_t kMostRecords = 250'000;
constexpr std::size_t kMostInputs = 4096;
/// A rank that computes before it takes a message should not wait for that message. What counts as
/// computing comes after MPI_Init, and is more than this and than a small part of all that it does.
constexpr Duration kPrelude = std::chrono::milliseconds(5);
constexpr int kPreludePart = 20;

auto key_of(const Envelope& envelope) {
  return std::tuple{envelope.from, envelope.to, envelope.sequence};
}

}  // namespace

void Journal::note_start(int rank) {
  ++ranks_[rank].processes;
  if (!std::exchange(ranks_[rank].is_live, true)) most_live_ = std::max(most_live_, ++live_);
}

void Journal::note_death(int rank) {
  note_end(rank);
  ranks_[rank].cpu = {};
  const auto latest_first = new_.spans | std::views::reverse;
  const auto last = std::ranges::find(latest_first, rank, &Span::instance);
  if (last != latest_first.end()) last->outcome = Outcome::kFailed;
}

void Journal::note_end(int rank) {
  if (std::exchange(ranks_[rank].is_live, false)) --live_;
}

void Journal::note_init(int rank, Duration time) {
  if (ranks_[rank].inputs.empty()) ranks_[rank].inputs.push_back({kAny, time});
}

void Journal::note_hold(int rank, const std::string& node, int core, Duration start, Duration end,
                        Duration cpu) {
  Rank& own = ranks_[rank];
  const double speed = to_seconds(cpu) / to_seconds(std::max(end - start, Duration(1)));
  for (Input& input : own.inputs | std::views::reverse) {
    if (input.computed) break;
    const auto since = std::chrono::round<Duration>((input.time - start) * speed);
    input.computed = own.cpu + std::clamp(since, Duration::zero(), cpu);
  }
  own.cpu += cpu;

  if (!has_room(spans_, start, "ranks")) return;
  Duration& free = cores_[{node, core}];
  Span& span = new_.spans.emplace_back(Span{.instance = rank,
                                            .stage = kStages[own.processes > 1 ? 1 : 0],
                                            .node = node,
                                            .start = std::max(start, free),
                                            .end = std::max({start, end, free}),
                                            .outcome = Outcome::kDone,
                                            .peak = {cpu},
                                            .core = core});
  span.reserved[Column::kCpu] = kWhole;
  free = span.end;
}

void Journal::note_sent(const Envelope& envelope, Duration time) {
  if (envelope.purpose == Purpose::farewell) return;
  ranks_[envelope.from].has_sent = true;
  if (envelope.purpose != Purpose::receipt && has_room(messages_, time, "messages"))
    in_flight_[key_of(envelope)] = in_order(envelope.from, time);
}

void Journal::note_received(const Envelope& envelope, Duration time) {
  if (envelope.purpose == Purpose::farewell) return;
  Rank& own = ranks_[envelope.to];
  if (!own.has_sent && own.inputs.size() < kMostInputs) own.inputs.push_back({envelope.from, time});
  if (const auto sent = in_flight_.extract(key_of(envelope))) {
    new_.messages.push_back({envelope.from,
                             envelope.to,
                             envelope.purpose == Purpose::collective ? kAny : envelope.tag,
                             {static_cast<std::int64_t>(envelope.bytes)},
                             sent.mapped(),
                             in_order(envelope.to, std::max(time, sent.mapped()))});
  }
}

Timeline Journal::take(Duration now) {
  new_.ranks = ranks_.size();
  if (std::exchange(told_live_, most_live_) != most_live_)
    new_.counts.push_back({"processes", now, most_live_});
  most_live_ = live_;
  return std::exchange(new_, {});
}

// Each input was sent before its receiver's first send, so the graph has no circle.
Graph Journal::graph() const {
  Graph graph;
  for (const Rank& rank : ranks_) {
    Forecast& forecast = graph.emplace_back(Forecast{std::max(rank.cpu, Duration(1))});
    Duration prelude = std::max(kPrelude, rank.cpu / kPreludePart);
    for (const Input& input : rank.inputs) {
      if (input.from == kAny) {
        prelude += input.computed.value_or(Duration());
      } else if (input.computed <= prelude) {
        forecast.after.push_back(input.from);
      }
    }
  }
  return graph;
}

Duration Journal::in_order(int rank, Duration time) {
  return ranks_[rank].latest = std::max(ranks_[rank].latest, time);
}

bool Journal::has_room(std::size_t& count, Duration time, std::string_view what) {
  if (count == kMostRecords) {
    mark({.time = time, .text = fmt::format("Later {} are left out", what), .is_cut = true});
  }
  return ++count <= kMostRecords;
}

}  // namespace gantry::mpi
