#pragma once

#include <optional>

#include "remote/cuda/wire/places.h"

namespace gantry::cuda::server {

/// The unused parts of a range of addresses. It gives out the first that fits.
class Gaps {
 public:
  explicit Gaps(Range all = {}) : all_(all), gaps_{{all.address, all.size}} {}

  std::optional<std::uint64_t> take(std::uint64_t size) {
    const auto gap = std::ranges::find_if(gaps_, [&](auto entry) { return entry.second >= size; });
    if (gap == gaps_.end()) return std::nullopt;
    const auto [address, room] = *gap;
    gaps_.erase(gap);
    if (room > size) gaps_.emplace(address + size, room - size);
    return address;
  }

  void give_back(Range range) {
    if (const auto next = gaps_.extract(range.address + range.size)) range.size += next.mapped();
    const Range before = holder_of(gaps_, {range.address - 1, 1});
    gaps_[before.size ? before.address : range.address] += range.size;
  }

  bool is_unused() const { return gaps_.size() == 1 && gaps_.begin()->second == all_.size; }

 private:
  Range all_;
  Ranges gaps_;
};

}  // namespace gantry::cuda::server
