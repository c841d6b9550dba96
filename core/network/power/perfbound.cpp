// PerfBound (Saravanan and Carpenter, IEEE Transactions on Computers 67(7), 2018). A channel keeps
// a histogram of its idle periods, and takes the shortest timer under which they would have woken
// it no more often than its share of the bound pays for. That share is the bound over the number of
// hops, averaged over its messages.

#include <algorithm>
#include <array>
#include <cmath>

#include "core/network/power/sleeper.h"

namespace gantry::network {
namespace {

constexpr int kBins = 100, kBinsPerOctave = 4;
constexpr double kFirstIdleEdge = 0.25e-6;  // The last is 7 s.

class PerfBound : public Sleeper {
 public:
  PerfBound(int channels, double wakes_per_second)
      : ports_(channels), wakes_per_second_(wakes_per_second) {}

  void learn(int channel, const Crossing& message, double idle) override {
    Port& port = ports_[channel];
    ++port.messages;
    port.shares += 1.0 / message.hops;
    if (idle == 0) return;
    const double bin = std::ceil(kBinsPerOctave * std::log2(idle / kFirstIdleEdge));
    ++port.periods[static_cast<int>(std::clamp<double>(bin, 0, kBins - 1))];
  }

  void plan(int channel, double now, Naps& naps) override {
    const Port& port = ports_[channel];
    double wakes = now * wakes_per_second_ * port.shares / std::max(1.0, port.messages);
    int bin = kBins - 1;
    while (bin >= 0 && (wakes -= port.periods[bin]) >= 0) --bin;
    naps.push_back({bin < 0 ? now : now + kFirstIdleEdge * std::exp2(1.0 * bin / kBinsPerOctave)});
  }

 private:
  struct Port {
    std::array<int, kBins> periods{};  ///< By the upper edges of their bins.
    double messages = 0, shares = 0;
  };

  std::vector<Port> ports_;
  double wakes_per_second_;
};

}  // namespace

std::unique_ptr<Sleeper> make_perfbound(int channels, const LinkProfile& profile, double bound) {
  return std::make_unique<PerfBound>(channels, bound / profile.wake_time);
}

}  // namespace gantry::network
