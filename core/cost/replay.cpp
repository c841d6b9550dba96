#include "core/cost/replay.h"

#include <algorithm>
#include <functional>
#include <map>
#include <queue>

#include "core/base/error.h"
#include "core/base/units.h"
#include "core/network/quantities.h"

namespace gantry::cost {
namespace {

constexpr double kGigabit = 1e9 / 8;
constexpr double kNever = std::numeric_limits<double>::infinity();
/// Up to this much of the quickest round trip is taken for forwarding's own work, which stays on
/// any link. The rest was the latency of the link that the run was recorded on.
constexpr double kSlowestEmptyTrip = 100e-6;

/// Exchanges, by a time of each.
using Agenda = std::priority_queue<std::pair<double, std::size_t>,
                                   std::vector<std::pair<double, std::size_t>>, std::greater<>>;

/// Calls `begin(index, time)` for each exchange in order, and `end(index)` for when it is over.
/// An exchange follows all those that were over when it began in the record. Gives the total.
template <class Begin, class End>
double walk(const Record& record, Begin begin, End end) {
  Agenda open;
  double recorded_end = 0, replayed_end = 0;
  const auto replayed = [&](double moment) {
    for (; !open.empty() && open.top().first <= moment; open.pop()) {
      recorded_end = open.top().first;
      replayed_end = std::max(replayed_end, end(open.top().second));
    }
    return replayed_end + (moment - recorded_end);
  };
  std::size_t index = 0;
  for (const Exchange& exchange : record.exchanges()) {
    begin(index, replayed(exchange.start));
    open.emplace(exchange.end, index++);
  }
  return replayed(record.seconds());
}

class Replay {
 public:
  Replay(const Link& link, const Record& record)
      : link_(link),
        exchanges_(record.exchanges()),
        flows_({link, link}),
        trips_(exchanges_.size()) {
    for (const Exchange& exchange : exchanges_) {
      double& latencies = recorded_latencies_.try_emplace(exchange.server, kNever).first->second;
      if (exchange.round_trips == 0) continue;
      const double quickest = (exchange.length() - exchange.answering) / exchange.round_trips;
      latencies = std::clamp(quickest - kSlowestEmptyTrip, 0.0, latencies);
    }
  }

  void begin(std::size_t index, double time) {
    while (step(time)) {
    }
    const Exchange& exchange = exchanges_[index];
    trips_[index].end = time + exchange.length();
    if (exchange.round_trips > 0) {
      trips_[index].end +=
          exchange.round_trips * (2 * link_.latency - recorded_latencies_[exchange.server]);
    }
    flows_.start(index, out_, exchange.sent.count, time);
  }

  double end(std::size_t index) {
    while (trips_[index].leg != Leg::kOver && step(kNever)) {
    }
    return trips_[index].end;
  }

 private:
  enum class Leg { kOut, kBack, kOver };
  struct Trip {
    double end = 0;  ///< At the earliest: forwarding's own work overlaps the bytes' travel.
    Leg leg = Leg::kOut;
  };

  /// Takes the next event, unless there is none until `limit`.
  bool step(double limit) {
    const double flow = flows_.next_event().value_or(kNever);
    const double now = std::min(flow, replies_.empty() ? kNever : replies_.top().first);
    if (now == kNever || now > limit) return false;
    if (now < flow) {
      const std::size_t index = replies_.top().second;
      replies_.pop();
      flows_.start(index, back_, exchanges_[index].received.count, now);
    } else {
      for (const simulate::Flows::Id index : flows_.advance()) arrive(index, now);
    }
    return true;
  }

  void arrive(std::size_t index, double now) {
    const Exchange& exchange = exchanges_[index];
    Trip& trip = trips_[index];
    if (trip.leg == Leg::kOut && exchange.round_trips > 0) {
      trip.leg = Leg::kBack;
      const double other_trips = (exchange.round_trips - 1) * 2 * link_.latency;
      replies_.emplace(now + std::min(exchange.answering, exchange.length()) + other_trips, index);
    } else {
      // Without a reply, the program goes on once the bytes have left.
      trip = {std::max(trip.end, trip.leg == Leg::kOut ? now - link_.latency : now), Leg::kOver};
    }
  }

  const simulate::Flows::Route out_{0}, back_{1};
  Link link_;
  const std::vector<Exchange>& exchanges_;
  simulate::Flows flows_;
  std::vector<Trip> trips_;
  std::map<int, double> recorded_latencies_;  ///< To each server and back.
  Agenda replies_;
};

}  // namespace

Link parse_link(std::string_view text) {
  const std::size_t colon = text.find(':');
  if (colon == std::string_view::npos) {
    throw Error("`{}` is not a network. Write its bandwidth and latency, like 10Gbit/s:50us.",
                text);
  }
  const std::int64_t rate = parse_rate(text.substr(0, colon));
  if (rate == 0) throw Error("`{}` carries nothing. Give it a bandwidth like 10Gbit/s.", text);
  return {static_cast<double>(rate), network::parse_seconds(text.substr(colon + 1))};
}

std::string name_of(const Link& link) {
  const double gigabits = link.bandwidth / kGigabit;
  return fmt::format("{:g} {}bit/s, {}", gigabits < 1 ? gigabits * 1000 : gigabits,
                     gigabits < 1 ? 'M' : 'G', network::format_seconds(link.latency));
}

std::vector<Link> usual_links() {
  return {{100 * kGigabit, 2e-6}, {25 * kGigabit, 10e-6}, {10 * kGigabit, 50e-6},
          {kGigabit, 200e-6},     {kGigabit, 2e-3},       {kGigabit, 20e-3}};
}

double seconds_over(const Link& link, const Record& record) {
  Replay replay(link, record);
  return walk(
      record, [&](std::size_t index, double time) { replay.begin(index, time); },
      [&](std::size_t index) { return replay.end(index); });
}

double local_seconds(const Record& record) {
  std::vector<double> ends(record.exchanges().size());
  return walk(
      record,
      [&](std::size_t index, double time) {
        ends[index] = time + record.exchanges()[index].serving;
      },
      [&](std::size_t index) { return ends[index]; });
}

}  // namespace gantry::cost
