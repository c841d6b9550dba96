#pragma once

#include <chrono>
#include <cmath>

#include "remote/mpi/host/events.h"

namespace gantry::mpi {

/// The share of a core that its ranks have had lately, beside other load.
class Speed {
 public:
  /// They computed for `cpu` while they held it from `start` to `end`.
  void add(Instant start, Instant end, Duration cpu) {
    const Seconds held = end - start;
    if (held <= Seconds::zero()) return;
    share_ = std::lerp(std::min(cpu / held, 1.0), share_, std::exp(-held / kMemory));
    measured_ = end;
  }

  double share() const { return share_; }

  /// Whether a rank would do better on `idle`. An idle core is not measured, so it is given the
  /// benefit of the doubt more and more: its load may have left.
  bool is_far_below(const Speed& idle, Instant now) const {
    const double hoped = std::lerp(1.0, idle.share_, std::exp((idle.measured_ - now) / kDoubt));
    return kWorthMoving * share_ < hoped;
  }

 private:
  using Seconds = std::chrono::duration<double>;
  /// A few rounds of the kernel's time slices.
  static constexpr Seconds kMemory{0.03};
  static constexpr Seconds kDoubt{0.3};
  /// Below the factor of 2 that one rival process makes, and above the noise.
  static constexpr double kWorthMoving = 1.5;

  double share_ = 1;
  Instant measured_{};
};

}  // namespace gantry::mpi
