#include "core/simulate/flows.h"

#include <algorithm>
#include <array>
#include <functional>

namespace gantry::simulate {
namespace {

// Rates within this factor differ only by rounding.
constexpr double kSameRate = 1 + 1e-12;
// Events within a picosecond are one, so that rounding does not split those of a symmetric pattern.
constexpr double kInstant = 1e-12;

}  // namespace

Flows::Flows(const std::vector<Channel>& channels) {
  for (const Channel& channel : channels) uses_.push_back({channel});
}

void Flows::start(Id id, const Route& route, double bytes, double now) {
  if (spare_.empty()) {
    spare_.push_back(streams_.size());
    streams_.emplace_back();
    claims_.emplace_back();
  }
  const int stream = spare_.back();
  spare_.pop_back();
  streams_[stream].route = route;
  streams_[stream].ends.emplace_back(bytes, id);
  streams_[stream].is_delayed = true;
  double due = std::max(now, now_);
  for (const int channel : route) due += uses_[channel].channel.latency;
  due_.set(stream, due);
}

void Flows::cancel(Id id, double now) {
  share();
  now_ = std::max(now, now_);
  for (int stream = 0; stream < std::ssize(streams_); ++stream) {
    auto& ends = streams_[stream].ends;
    if (std::erase_if(ends, [id](const auto& end) { return end.second == id; }) == 0) continue;
    if (streams_[stream].is_delayed) return release(stream);
    std::ranges::make_heap(ends, std::greater());
    return resize(stream, -1);
  }
}

std::optional<double> Flows::next_event() {
  if (!reviews_.empty()) share();
  return due_.empty() ? std::nullopt : std::optional(due_.first().time);
}

const std::vector<Flows::Id>& Flows::advance() {
  now_ = std::max(now_, next_event().value());
  ended_.clear();
  while (!due_.empty() && due_.first().time <= now_ + kInstant) {
    const int stream = due_.first().item;
    if (streams_[stream].is_delayed) {
      begin(stream);
      continue;
    }
    auto& ends = streams_[stream].ends;
    const double served = ends.front().first;
    int count = 0;
    for (; !ends.empty() && ends.front().first == served; ++count) {
      ended_.push_back(ends.front().second);
      std::ranges::pop_heap(ends, std::greater());
      ends.pop_back();
    }
    resize(stream, -count);
  }
  return ended_;
}

void Flows::begin(int stream) {
  Stream& fresh = streams_[stream];
  const auto crowd = [this](int channel) { return uses_[channel].streams.size(); };
  for (const int twin : uses_[std::ranges::min(fresh.route, {}, crowd)].streams) {
    if (streams_[twin].route != fresh.route) continue;
    serve(twin);
    const auto [bytes, id] = fresh.ends.front();
    streams_[twin].ends.emplace_back(streams_[twin].served + bytes, id);
    std::ranges::push_heap(streams_[twin].ends, std::greater());
    release(stream);
    return resize(twin, 1);
  }
  fresh.is_delayed = false;
  fresh.served = 0;
  fresh.since = now_;
  claims_[stream] = {};
  for (const int channel : fresh.route) uses_[channel].streams.push_back(stream);
  resize(stream, 1);
}

void Flows::resize(int stream, int change) {
  const bool is_empty = (claims_[stream].flows += change) == 0;
  if (is_empty) hold(stream, kOpen);
  for (const int channel : streams_[stream].route) {
    Use& use = uses_[channel];
    use.flows += change;
    if (is_empty) std::erase(use.streams, stream);
    if (change < 0 && use.held > 0) review(channel, use.level);
  }
  if (is_empty) return release(stream);
  if (change > 0) review_route(stream);
  expect_end(stream);
}

void Flows::release(int stream) {
  streams_[stream].ends.clear();
  due_.erase(stream);
  spare_.push_back(stream);
}

void Flows::serve(int stream) {
  Stream& served = streams_[stream];
  served.served += claims_[stream].rate * (now_ - std::exchange(served.since, now_));
}

void Flows::expect_end(int stream) {
  const Stream& first = streams_[stream];
  const double left = std::max(0.0, first.ends.front().first - first.served);
  const double rate = claims_[stream].rate;
  due_.set(stream, rate > 0 ? first.since + left / rate : kNever);
}

// Rates rise together from zero, and a channel that fills fixes those of its streams. A channel
// that no change reaches would do so just as it did before, so it is never looked at.
void Flows::share() {
  while (!reviews_.empty()) {
    const int channel = reviews_.first().item;
    reviews_.erase(channel);
    Use& use = uses_[channel];
    use.review = kNever;
    const double level = level_of(channel);
    const bool rises = use.held > 0 && level > use.level * kSameRate;
    const double turn = rises ? use.level : level;
    if (turn == kNever) continue;
    if (!reviews_.empty() && turn > reviews_.first().time) {
      review(channel, turn);
    } else if (rises) {
      raise(channel);
    } else {
      settle(channel, level);
    }
  }
}

// The rate at which the channel fills, if streams that are held elsewhere stop at their own rates.
double Flows::level_of(int channel) const {
  const Use& use = uses_[channel];
  if (use.flows == 0) return kNever;
  for (double level = use.channel.bandwidth / use.flows;;) {
    double left = use.channel.bandwidth, next_stop = kNever;
    int rising = use.flows;
    // Without branches, since which streams stop cannot be predicted.
    for (const int stream : use.streams) {
      const Claim& claim = claims_[stream];
      const int is_held = int{claim.bottleneck != kOpen} & int{claim.bottleneck != channel};
      const int stops = is_held & int{claim.rate <= level};
      left -= claim.rate * (claim.flows * stops);
      rising -= claim.flows * stops;
      next_stop = std::min(next_stop, std::array{kNever, claim.rate}[is_held - stops]);
    }
    if (rising == 0) return kNever;
    level = std::max(level, left / rising);
    if (level < next_stop || next_stop == kNever) return level;
  }
}

void Flows::raise(int channel) {
  for (const int stream : uses_[channel].streams) {
    if (claims_[stream].bottleneck != channel) continue;
    hold(stream, kOpen);
    review_route(stream);
  }
}

void Flows::settle(int channel, double level) {
  uses_[channel].level = level;
  for (const int stream : uses_[channel].streams) {
    Claim& claim = claims_[stream];
    const bool falls = claim.rate > level * kSameRate;
    if (!falls && claim.bottleneck != kOpen) continue;
    hold(stream, channel);
    if (claim.rate == level) continue;
    serve(stream);
    claim.rate = level;
    expect_end(stream);
    if (!falls) continue;
    for (const int other : streams_[stream].route) {
      if (other != channel && uses_[other].held > 0) review(other, uses_[other].level);
    }
  }
}

void Flows::hold(int stream, int channel) {
  const int before = std::exchange(claims_[stream].bottleneck, channel);
  if (before != kOpen) --uses_[before].held;
  if (channel != kOpen) ++uses_[channel].held;
}

void Flows::review(int channel, double level) {
  if (level >= uses_[channel].review) return;
  uses_[channel].review = level;
  reviews_.set(channel, level);
}

// No channel fills below an even split. One that the stream has to itself cannot hold it, unless it
// is the narrowest of the route.
void Flows::review_route(int stream) {
  const Route& route = streams_[stream].route;
  const int narrowest = std::ranges::min(route, {}, [this](int channel) {
    return std::pair(uses_[channel].channel.bandwidth, -uses_[channel].flows);
  });
  for (const int channel : route) {
    const Use& use = uses_[channel];
    if (use.streams.size() == 1 && use.held == 0 && channel != narrowest) continue;
    review(channel, std::min(use.channel.bandwidth / use.flows, use.held > 0 ? use.level : kNever));
  }
}

}  // namespace gantry::simulate
