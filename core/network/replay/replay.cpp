#include "core/network/replay/replay.h"

#include <algorithm>
#include <queue>
#include <unordered_map>

#include "core/network/power/links.h"
#include "core/network/replay/collectives.h"
#include "core/simulate/flows.h"

namespace gantry::network {
namespace {

using simulate::Flows;

/// A time, and what it would be if no message had waited for a link to wake.
struct Moment {
  double time = 0, undelayed = 0;

  Moment operator+(double delay) const { return {time + delay, undelayed + delay}; }
};

Moment later(Moment a, Moment b) {
  return {std::max(a.time, b.time), std::max(a.undelayed, b.undelayed)};
}

/// Names a message of a collective, by its receiver's part and its round.
using Letter = std::int64_t;
Letter letter_of(std::int64_t part, int round) { return part << 32 | round; }

class Replay {
 public:
  Replay(const Trace& trace, const Fabric& fabric, const PowerPolicy& policy,
         const Observers& observers)
      : trace_(trace),
        fabric_(fabric),
        observers_(observers),
        flows_(std::vector<Flows::Channel>(fabric.channels(),
                                           {fabric.profile().bandwidth, fabric.profile().latency})),
        links_(fabric, policy, observers),
        ranks_(trace.ranks),
        receipts_(trace.records.size()),
        stages_(trace.records.size()) {}

  PolicyResult run(const IsCancelled& is_cancelled) {
    post_fixed_messages();
    for (int rank = 0; rank < trace_.ranks; ++rank) {
      ranks_[rank].record = trace_.first[rank];
      proceed(rank);
    }
    for (std::int64_t events = 0;; ++events) {
      check_cancelled(is_cancelled, events);
      const std::optional<double> flow = flows_.next_event();
      if (flow && (departures_.empty() || *flow <= departures_.top().first)) {
        for (const Flows::Id id : flows_.advance()) deliver(id, *flow);
      } else if (!departures_.empty()) {
        const auto [time, id] = departures_.top();
        departures_.pop();
        depart(id, time);
      } else {
        return links_.finish(end_);
      }
    }
  }

 private:
  struct Rank {
    int record = kNone, previous = kNone;
    Moment clock{};
    int step = kNone, steps = 0;  ///< In a collective.
    int missing = 0;              ///< Of its step's two messages.
    int awaited = kNone;
    Letter expected = kNone;
  };
  struct Message {
    Delivery delivery{};
    int record = kNone;
    Letter letter = kNone;
    double lag = 0;
    Flows::Route route{};
    std::size_t hop = 0;  ///< The channels before it are awake.
  };
  enum class Stage : std::uint8_t { kAbsent, kArrived, kReceived };

  bool is_fixed(int record) const { return trace_.fixed_times.contains(record); }

  /// They leave at their times, wherever their ranks then are.
  void post_fixed_messages() {
    for (const auto [index, time] : trace_.fixed_times) {
      const Record& record = trace_.records[index];
      if (!record.is_message()) continue;
      post({.record = index, .clock = {time, time}}, {record.rank, record.peer, record.bytes},
           kNone);
    }
  }

  // A rank runs ahead of the network until it sends or must wait.
  void proceed(int number) {
    Rank& rank = ranks_[number];
    while (rank.record != kNone) {
      const Record& record = trace_.records[rank.record];
      if (rank.step == kNone && !begin(rank, record)) return;
      if (record.is_message()) {
        if (!is_fixed(rank.record)) return post(rank, {number, record.peer, record.bytes}, kNone);
      } else if (!record.is_collective) {
        if (record.is_awaited) arrive(rank.record, rank.clock);
      } else if (!take_steps(rank, record)) {
        return;
      }
      pass(rank);
    }
    end_ = std::max(end_, rank.clock.time);
    for (Observer* observer : observers_) observer->finished(number, rank.clock.time);
  }

  /// Sets the rank's clock to the record's start, unless a message is still to come.
  bool begin(Rank& rank, const Record& record) {
    Moment event;
    double delay = record.delay;
    if (is_fixed(rank.record)) {
      delay = trace_.fixed_times.at(rank.record);
    } else if (record.after == Event::kReceived) {
      Stage& stage = stages_[record.cause];
      rank.awaited = stage == Stage::kAbsent ? record.cause : kNone;
      if (stage == Stage::kAbsent) return false;
      Moment& receipt = receipts_[record.cause];
      if (std::exchange(stage, Stage::kReceived) == Stage::kArrived)
        receipt = later(receipt, rank.clock);
      event = receipt;
    } else if (record.after != Event::kStart) {
      event = record.cause == rank.previous ? rank.clock : recalled_.at(record.cause);
    }
    const double free = std::max(rank.clock.time, event.time);
    rank.clock = later(rank.clock, event + delay);
    for (Observer* observer : observers_) observer->computed(rank.record, free, rank.clock.time);
    return true;
  }

  void pass(Rank& rank) {
    if (trace_.records[rank.record].is_recalled) recalled_[rank.record] = rank.clock;
    rank.previous = std::exchange(rank.record, trace_.next[rank.record]);
    rank.step = kNone;
  }

  /// Whether the rank's part is over.
  bool take_steps(Rank& rank, const Record& record) {
    const Collective& whole = trace_.collectives[trace_.parts[record.peer].collective];
    if (rank.step == kNone) rank.steps = count_steps(trace_, record.peer);
    while (rank.missing == 0) {
      if (++rank.step == rank.steps) return true;
      const Step step = step_of(trace_, record.peer, rank.step);
      if (step.to != kNone) {
        ++rank.missing;
        post(rank, {record.rank, trace_.members_of(whole)[step.to], step.bytes, whole.operation},
             letter_of(whole.first_part + step.to, step.round));
      }
      if (!step.receives) continue;
      const Letter letter = letter_of(record.peer, step.round);
      if (const auto early = early_.extract(letter)) {
        rank.clock = later(rank.clock, early.mapped());
      } else {
        ++rank.missing;
        rank.expected = letter;
      }
    }
    return false;
  }

  void post(const Rank& rank, const Delivery& delivery, Letter letter) {
    if (spare_.empty()) {
      spare_.push_back(messages_.size());
      messages_.emplace_back();
    }
    Message& message = messages_[spare_.back()];
    message.delivery = delivery;
    message.delivery.start = rank.clock.time;
    message.record = rank.record;
    message.letter = letter;
    message.lag = rank.clock.time - rank.clock.undelayed;
    message.hop = 0;
    fabric_.find_route(delivery.from, delivery.to, message.route);
    departures_.emplace(rank.clock.time, spare_.back());
    spare_.pop_back();
  }

  void depart(int id, double now) {
    const Message& message = messages_[id];
    const int sender = message.delivery.from;
    const bool frees_sender =
        message.hop == 0 && message.letter == kNone && !is_fixed(message.record);
    if (message.route.empty()) {
      deliver(id, now);
    } else if (wake_route(id, now)) {
      for (const int channel : message.route) links_.share_lag(channel, message.lag);
      flows_.start(id, message.route, message.delivery.bytes, now);
    }
    if (!frees_sender) return;
    pass(ranks_[sender]);
    proceed(sender);
  }

  /// Whether all of the route is awake. If not, the message departs again later.
  bool wake_route(int id, double now) {
    Message& message = messages_[id];
    const Crossing crossing{message.delivery.from, message.delivery.to, message.delivery.bytes,
                            static_cast<int>(message.route.size())};
    while (message.hop < message.route.size()) {
      const double ready = links_.take(message.route[message.hop++], crossing, now);
      if (ready == now) continue;
      message.lag += ready - now;
      links_.report_lag(message.lag, now);
      departures_.emplace(ready, id);
      return false;
    }
    return true;
  }

  void deliver(int id, double now) {
    Message& message = messages_[id];
    for (const int channel : message.route) {
      message.lag = std::max(message.lag, links_.leave(channel, now));
    }
    message.delivery.end = now;
    for (Observer* observer : observers_) observer->delivered(message.delivery);
    end_ = std::max(end_, now);
    spare_.push_back(id);
    // The ranks may reuse the message's place.
    const Moment arrival{now, now - message.lag};
    const int from = message.delivery.from, to = message.delivery.to, record = message.record;
    const Letter letter = message.letter;
    if (letter == kNone) {
      arrive(record, arrival);
      if (ranks_[to].awaited == record) proceed(to);
      return;
    }
    if (ranks_[to].expected == letter) {
      end_wait(to, arrival);
    } else {
      early_.emplace(letter, arrival);
    }
    end_wait(from, arrival);
  }

  void arrive(int record, Moment arrival) {
    receipts_[record] = arrival;
    stages_[record] = Stage::kArrived;
  }

  void end_wait(int number, Moment arrival) {
    Rank& rank = ranks_[number];
    rank.clock = later(rank.clock, arrival);
    if (--rank.missing == 0) proceed(number);
  }

  const Trace& trace_;
  const Fabric& fabric_;
  const Observers& observers_;
  Flows flows_;
  Links links_;
  std::vector<Rank> ranks_;
  /// For each record: when its message arrived, and once it is received, when that was.
  std::vector<Moment> receipts_;
  std::vector<Stage> stages_;
  std::unordered_map<int, Moment> recalled_;
  std::unordered_map<Letter, Moment> early_;
  std::vector<Message> messages_;
  std::vector<int> spare_;
  using Departure = std::pair<double, int>;
  std::priority_queue<Departure, std::vector<Departure>, std::greater<>> departures_;
  double end_ = 0;
};

}  // namespace

PolicyResult replay(const Trace& trace, const Fabric& fabric, const PowerPolicy& policy,
                    const Observers& observers, const IsCancelled& is_cancelled) {
  return Replay(trace, fabric, policy, observers).run(is_cancelled);
}

}  // namespace gantry::network
