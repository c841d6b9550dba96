#include "core/network/power/links.h"

#include <algorithm>
#include <utility>

namespace gantry::network {
namespace {

using Kind = PowerPolicy::Kind;

// Less than this is rounding, or messages that follow each other directly.
constexpr double kLeastTime = 1e-9;
constexpr int kMostLinkBins = 512, kLeastBins = 8, kMostCells = 1 << 21;

class Timer : public Sleeper {
 public:
  explicit Timer(double seconds) : seconds_(seconds) {}
  void plan(int, double now, Naps& naps) override { naps.push_back({now + seconds_}); }

 private:
  double seconds_;
};

std::unique_ptr<Sleeper> make_sleeper(const Fabric& fabric, const PowerPolicy& policy) {
  switch (policy.kind) {
    case Kind::kAtOnce:
      return std::make_unique<Timer>(0);
    case Kind::kTimer:
      return std::make_unique<Timer>(policy.setting.value());
    case Kind::kPerfBound:
      return make_perfbound(fabric.channels(), fabric.profile(), policy.setting.value());
    case Kind::kAuto:
      return make_auto(fabric.channels(), fabric.profile(), policy.setting.value());
    default:
      return nullptr;
  }
}

Bins make_bins(int links) {
  return {links, std::clamp(kMostCells / links, kLeastBins, kMostLinkBins)};
}

}  // namespace

Links::Links(const Fabric& fabric, const PowerPolicy& policy, const Observers& observers)
    : fabric_(fabric),
      profile_(fabric.profile()),
      observers_(observers),
      sleeper_(make_sleeper(fabric, policy)),
      channels_(fabric.channels()),
      bytes_(make_bins(fabric.channels() / 2)),
      asleep_(bytes_),
      result_{policy} {
  result_.links.resize(fabric.channels() / 2);
  for (int channel = 0; sleeper_ && channel < fabric.channels(); ++channel) {
    sleeper_->plan(channel, 0, channels_[channel].naps);
  }
}

double Links::take(int channel, const Crossing& message, double now) {
  Channel& state = channels_[channel];
  double idle = 0;
  if (state.messages++ == 0) {
    if (now - state.since >= kLeastTime) idle = now - state.since;
    state.since = idle > 0 ? end_idle(channel, now, true) : now;
    state.naps.clear();
  }
  state.bytes += message.bytes;
  result_.links[channel / 2].bytes += message.bytes;
  if (sleeper_) sleeper_->learn(channel, message, idle);
  return state.since - now < kLeastTime ? now : state.since;
}

void Links::share_lag(int channel, double lag) {
  channels_[channel].lag = std::max(channels_[channel].lag, lag);
}

double Links::leave(int channel, double now) {
  Channel& state = channels_[channel];
  if (--state.messages > 0) return state.lag;
  bytes_.add(channel / 2, std::min(state.since, now), now, std::exchange(state.bytes, 0));
  tell(channel, LinkState::kBusy, std::exchange(state.since, now), now);
  if (sleeper_) sleeper_->plan(channel, now, state.naps);
  return std::exchange(state.lag, 0);
}

void Links::report_lag(double seconds, double now) {
  const double until = sleeper_->react_to_lag(seconds);
  if (until <= now) return;
  const double resumed = std::max(until, now + profile_.sleep_time + profile_.wake_time);
  Naps later;
  for (Channel& channel : channels_) {
    Naps& naps = channel.naps;
    later.clear();
    while (!naps.empty() && naps.back().until > now) {
      if (naps.back().until > resumed)
        later.push_back({std::max(naps.back().from, resumed), naps.back().until});
      naps.back().until = now;
      if (naps.back().from >= now) naps.pop_back();
    }
    naps.insert(naps.end(), later.rbegin(), later.rend());
  }
}

// Falling asleep cannot be broken off. Gives the time at which the channel is awake.
double Links::end_idle(int channel, double now, bool must_wake) {
  Channel& state = channels_[channel];
  LinkUse& link = result_.links[channel / 2];
  link.idle.add(now - state.since);
  if (result_.policy.kind == Kind::kClairvoyant) {
    const double until = must_wake ? now - profile_.wake_time : now;
    if (until > state.since + profile_.sleep_time) state.naps.push_back({state.since, until});
  }
  double awake = now;
  for (const Nap& nap : state.naps) {
    if (now - nap.from < kLeastTime) break;
    const double asleep = nap.from + profile_.sleep_time;
    const double waking = std::max(asleep, std::min(nap.until, now));
    if (waking > asleep) asleep_.add(channel / 2, asleep, waking, waking - asleep);
    link.mean_asleep += waking - asleep;
    tell(channel, LinkState::kFallingAsleep, nap.from, asleep);
    tell(channel, LinkState::kAsleep, asleep, waking);
    if (!must_wake && nap.until >= now) break;
    ++link.wakes;
    tell(channel, LinkState::kWaking, waking, waking + profile_.wake_time);
    awake = std::max(now, waking + profile_.wake_time);
  }
  return awake;
}

void Links::tell(int channel, LinkState state, double from, double to) const {
  if (to <= from) return;
  for (Observer* observer : observers_) observer->spent(channel, state, from, to);
}

PolicyResult Links::finish(double end) {
  for (int channel = 0; channel < std::ssize(channels_); ++channel) {
    if (end - channels_[channel].since >= kLeastTime) end_idle(channel, end, false);
  }
  asleep_.reach(end);
  const int bins = bytes_.reach(end);
  result_.seconds = end;
  result_.bin_seconds = bytes_.width();
  for (int row = 0; LinkUse& link : result_.links) {
    for (int bin = 0; bin < bins; ++bin) {
      const double both_ways = 2 * std::min(bytes_.width(), end - bin * bytes_.width());
      link.load.push_back(bytes_.at(row, bin) / profile_.bandwidth / both_ways);
      link.asleep.push_back(asleep_.at(row, bin) / both_ways);
    }
    if (end > 0) {
      link.mean_load = link.bytes / profile_.bandwidth / (2 * end);
      link.mean_asleep /= 2 * end;
    }
    result_.idle += link.idle;
    ++row;
  }
  count_energy(result_, fabric_);
  return std::move(result_);
}

void count_energy(PolicyResult& result, const Fabric& fabric) {
  const LinkProfile& profile = fabric.profile();
  const Topology& topology = fabric.topology();
  double watts = 0;
  for (const LinkUse& link : result.links) {
    watts += profile.link_watts * (1 - link.mean_asleep * (1 - profile.sleep_power));
  }
  result.link_joules = watts * result.seconds;
  watts += topology.nodes * profile.node_watts;
  for (const Link& link : topology.links) {
    watts +=
        ((link.from >= topology.nodes) + (link.to >= topology.nodes)) * profile.switch_port_watts;
  }
  result.system_joules = watts * result.seconds;
}

}  // namespace gantry::network
