// The part of the store that leases use.
#include "core/run/store.h"

namespace gantry {

void Store::put_lease(RunId run, const LeaseRecord& lease) {
  database_.query(
      "INSERT INTO leases VALUES (?, ?, ?, ?, 0) ON CONFLICT DO UPDATE SET (outcome, remark) = "
      "(excluded.outcome, excluded.remark)",
      {run, lease.program, static_cast<std::int64_t>(lease.outcome), lease.remark});
}

LeaseRecord Store::lease(RunId run) {
  auto rows = database_.query("SELECT program, outcome, remark FROM leases WHERE run = ?", {run});
  if (rows.empty()) return {};
  return {rows[0].text(), static_cast<Outcome>(rows[0].number()), rows[0].text()};
}

void Store::interrupt_attempts(RunId run) {
  database_.query("UPDATE attempts SET outcome = ? WHERE outcome = 0 AND run = ?",
                  {static_cast<std::int64_t>(Outcome::kInterrupted), run});
}

void Store::add_to_timeline(RunId run, const Timeline& more) {
  transaction([&] {
    for (Span span : more.spans) {
      span.attempt = add_attempt(run, span);
      update_attempt(span);
    }
    for (const Transfer& transfer : more.transfers) add_transfer(run, transfer);
    for (const Marker& marker : more.markers) add_marker(run, marker);
    for (const auto& [name, time, value] : more.counts) {
      database_.query("INSERT INTO counts VALUES (?, ?, ?, ?)", {run, name, time.count(), value});
    }
    for (const auto& [from, to, tag, bytes, sent, received] : more.messages) {
      database_.query("INSERT INTO messages VALUES (?, ?, ?, ?, ?, ?, ?)",
                      {run, from, to, tag, bytes.count, sent.count(), received.count()});
    }
    database_.query("UPDATE leases SET ranks = max(ranks, ?) WHERE run = ?", {more.ranks, run});
  });
}

void Store::read_lease_parts(RunId run, Timeline& timeline) {
  for (Row& row : database_.query("SELECT ranks FROM leases WHERE run = ?", {run})) {
    timeline.ranks = row.number();
  }
  for (Row& row : database_.query(
           "SELECT name, time, value FROM counts WHERE run = ? ORDER BY time, rowid", {run})) {
    timeline.counts.push_back({row.text(), Duration(row.number()), row.number()});
  }
  for (Row& row : database_.query("SELECT source, target, tag, bytes, sent, received FROM messages "
                                  "WHERE run = ? ORDER BY sent, rowid",
                                  {run})) {
    const auto small = [&] { return static_cast<int>(row.number()); };
    timeline.messages.push_back({small(),
                                 small(),
                                 small(),
                                 {row.number()},
                                 Duration(row.number()),
                                 Duration(row.number())});
  }
}

}  // namespace gantry
