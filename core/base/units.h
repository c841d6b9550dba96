// Quantities as people write them. Nothing here depends on the locale.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

#include "core/base/bytes.h"

namespace gantry {

using Duration = std::chrono::microseconds;

inline double to_seconds(Duration time) { return std::chrono::duration<double>(time).count(); }

inline Duration from_seconds(double seconds) {
  return std::chrono::round<Duration>(std::chrono::duration<double>(seconds));
}

struct Quantity {
  double number = 0;
  std::string unit;  ///< In lower case, and empty when there is none.
};

/// Splits "1.5 GiB". Takes a decimal comma too, unless it could separate thousands.
Quantity parse_quantity(std::string_view text);

/// "64MiB", "1.5 GB", "8G". KB to TB are powers of 1000; KiB to TiB and K to T, of 1024.
Bytes parse_size(std::string_view text);

/// Bytes per second, from "200MB/s" or "10 Gbit/s".
std::int64_t parse_rate(std::string_view text);

/// "90 s", "20min", "1.5 h", "2d". A bare number is seconds.
Duration parse_duration(std::string_view text);

/// "1.5 GiB"
std::string format_size(Bytes size);

/// "250 ms", "4.2 s", "3 min 05 s", "2 h 10 min"
std::string format_duration(Duration time);

}  // namespace gantry
