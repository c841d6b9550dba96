#include "core/network/trace.h"

#include <algorithm>
#include <array>
#include <functional>
#include <queue>
#include <span>
#include <utility>

namespace gantry::network {
namespace {

std::span<const Part> parts_of(const Trace& trace, int collective) {
  const Collective& whole = trace.collectives[collective];
  return std::span(trace.parts).subspan(whole.first_part, trace.members_of(whole).size());
}

bool starts_in_order(const Trace& trace) {
  std::vector<double> latest(trace.ranks);
  return std::ranges::all_of(trace.records, [&](const Record& record) {
    if (record.after != Event::kStart) return true;
    return std::exchange(latest[record.rank], record.delay) <= record.delay;
  });
}

// Each record that never starts waits for another such, so following them ends in a circle.
int record_in_circle(const Trace& trace, const std::vector<bool>& has_started) {
  const auto is_stuck = [&](int record) { return !has_started[record]; };
  std::vector<bool> seen(has_started.size());
  int record = std::ranges::find(has_started, false) - has_started.begin();
  while (!seen[record]) {
    seen[record] = true;
    record = trace.records[record].cause;
    if (is_stuck(record)) continue;
    const auto parts = parts_of(trace, trace.parts[trace.records[record].peer].collective);
    record = std::ranges::find_if(parts, is_stuck, &Part::record)->record;
  }
  return record;
}

}  // namespace

std::string_view name_of(Operation operation) {
  constexpr std::array<std::string_view, kOperations> kNames{"broadcast", "reduce",    "allreduce",
                                                             "gather",    "scatter",   "allgather",
                                                             "barrier",   "all-to-all"};
  return kNames[static_cast<int>(operation)];
}

int Trace::add_collective(Operation operation, int communicator) {
  const int number = collectives.size();
  collectives.push_back({operation, communicator, 0, static_cast<int>(parts.size())});
  parts.insert(parts.end(), communicators[communicator].size(), {number});
  return number;
}

void link_records(Trace& trace) {
  trace.first.assign(trace.ranks, kNone);
  trace.next.assign(trace.records.size(), kNone);
  std::vector<int> last(trace.ranks, kNone);
  for (int index = 0; const Record& record : trace.records) {
    const int before = std::exchange(last[record.rank], index);
    (before == kNone ? trace.first[record.rank] : trace.next[before]) = index++;
    if (record.after == Event::kReceived) {
      trace.records[record.cause].is_awaited = true;
    } else if (record.after != Event::kStart && record.cause != before) {
      trace.records[record.cause].is_recalled = true;
    }
  }
}

// A rank's records are in order, so one has happened when the rank's place is past it. Ranks go on
// for as long as they can, and one that cannot waits in a list of the rank that it needs.
bool can_run_in_order(const Trace& trace) {
  using Waiter = std::pair<int, int>;  // The record that is needed, and the rank that needs it.
  std::vector<std::priority_queue<Waiter, std::vector<Waiter>, std::greater<>>> waiters(
      trace.ranks);
  std::vector<int> at = trace.first, ready, arrived(trace.collectives.size());
  const auto is_past = [&](int rank, int record) { return at[rank] == kNone || at[rank] > record; };
  const auto pass = [&](int rank) {
    at[rank] = trace.next[at[rank]];
    ready.push_back(rank);
    for (auto& list = waiters[rank]; !list.empty() && is_past(rank, list.top().first); list.pop()) {
      ready.push_back(list.top().second);
    }
  };
  for (int rank = 0; rank < trace.ranks; ++rank) ready.push_back(rank);
  // In rounds, so that the ranks keep together and their records stay in the cache.
  for (std::vector<int> round; !ready.empty(); round.clear()) {
    round.swap(ready);
    for (const int rank : round) {
      if (at[rank] == kNone) continue;
      const Record& record = trace.records[at[rank]];
      const int source = record.cause == kNone ? kNone : trace.records[record.cause].rank;
      if (source != kNone && !is_past(source, record.cause)) {
        waiters[source].emplace(record.cause, rank);
      } else if (!record.is_collective) {
        pass(rank);
      } else if (const int whole = trace.parts[record.peer].collective;
                 ++arrived[whole] == std::ssize(parts_of(trace, whole))) {
        std::ranges::for_each(trace.members_of(trace.collectives[whole]), pass);
      }
    }
  }
  return std::ranges::count(at, kNone) == trace.ranks && starts_in_order(trace);
}

void fix_times(Trace& trace) {
  auto& times = trace.fixed_times;
  std::vector<bool> has_waited(trace.ranks);
  for (int index = 0; const Record& record : trace.records) {
    if (record.after != Event::kStart) {
      has_waited[record.rank] = true;
    } else if (has_waited[record.rank]) {
      times[index] = record.delay;
    }
    if (record.after == Event::kSent && times.contains(record.cause)) {
      times.emplace(index, times.at(record.cause) + record.delay);
    }
    ++index;
  }
}

int sort_by_dependencies(Trace& trace) {
  const int count = trace.records.size();
  std::vector<int> first_waiter(count, kNone), next_waiter(count), places(count, kNone);
  std::vector<int> arrived(trace.collectives.size());
  using Start = std::pair<double, int>;
  std::priority_queue<Start, std::vector<Start>, std::greater<>> starts;
  for (int index = 0; const Record& record : trace.records) {
    if (record.cause == kNone) starts.emplace(record.delay, index);
    if (record.cause != kNone)
      next_waiter[index] = std::exchange(first_waiter[record.cause], index);
    ++index;
  }
  std::vector<Record> sorted;
  const auto finish = [&](int record, double time) {
    for (int waiter = first_waiter[record]; waiter != kNone; waiter = next_waiter[waiter]) {
      starts.emplace(time + trace.records[waiter].delay, waiter);
    }
  };
  const auto place = [&](int record) {
    places[record] = sorted.size();
    sorted.push_back(trace.records[record]);
  };
  std::vector<bool> has_started(count);
  while (!starts.empty()) {
    const auto [time, index] = starts.top();
    starts.pop();
    has_started[index] = true;
    const Record& record = trace.records[index];
    if (!record.is_collective) {
      place(index);
      finish(index, time);
    } else if (const int whole = trace.parts[record.peer].collective;
               ++arrived[whole] == std::ssize(parts_of(trace, whole))) {
      // All parts take one place, so that no rank blocks in a collective that it could not finish.
      for (const Part& part : parts_of(trace, whole)) place(part.record);
      for (const Part& part : parts_of(trace, whole)) finish(part.record, time);
    }
  }
  if (std::ssize(sorted) < count) return record_in_circle(trace, has_started);
  for (Record& record : sorted) record.cause = record.cause == kNone ? kNone : places[record.cause];
  for (Part& part : trace.parts) part.record = places[part.record];
  trace.records = std::move(sorted);
  link_records(trace);
  return kNone;
}

}  // namespace gantry::network
