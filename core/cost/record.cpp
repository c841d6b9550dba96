#include "core/cost/record.h"

#include <algorithm>

#include "core/base/error.h"

namespace gantry::cost {
namespace {

// Thirty years, and what keeps sums within 64 bits.
constexpr double kMostSeconds = 1e9, kMostInAll = 0x1p62;

bool is_time(double seconds) { return 0 <= seconds && seconds <= kMostSeconds; }

}  // namespace

Record::Record(double seconds, std::vector<Exchange> exchanges)
    : seconds_(seconds), exchanges_(std::move(exchanges)) {
  if (exchanges_.empty()) throw Error("It has no forwarded call.");
  bool is_possible = is_time(seconds), has_sums = false;
  double counts = 0, lengths = 0;
  for (const Exchange& each : exchanges_) {
    for (const double time : {each.start, each.length(), each.serving, each.answering}) {
      is_possible &= is_time(time);
    }
    for (const auto count : {each.calls, each.round_trips, each.sent.count, each.received.count}) {
      is_possible &= count >= 0 && (counts += count) <= kMostInAll;
    }
    // A handshake has several round trips too, but no call.
    has_sums |= each.round_trips > 1 && each.calls > 0;
    lengths += each.length();
    seconds_ = std::max(seconds_, each.end);
  }
  if (!is_possible) throw Error("It has times or counts that no run can have.");
  std::ranges::stable_sort(exchanges_, {}, &Exchange::start);

  // The sums for two servers overlap even if their parts did not. Unless there are more waits than
  // one thread has time for, they are taken to have come one after another.
  if (!has_sums || lengths > seconds_) return;
  double end = 0;
  for (Exchange& each : exchanges_) {
    const double length = each.length();
    each.start = end;
    each.end = end += length;
  }
  seconds_ = std::max(seconds_, end);
}

Totals totals_of(const Record& record) {
  Totals totals;
  for (const Exchange& exchange : record.exchanges()) {
    totals.calls += exchange.calls;
    totals.round_trips += exchange.round_trips;
    totals.sent = totals.sent + exchange.sent;
    totals.received = totals.received + exchange.received;
  }
  return totals;
}

}  // namespace gantry::cost
