// The file in which a forwarded CUDA program notes its traffic: a `RecordHead`, and then an
// `Exchange` for each batch, as x86-64 lays them out. It holds no name, argument or data.
#pragma once

#include <array>
#include <cstdint>

namespace gantry::cost {

struct RecordHead {
  std::array<char, 16> mark{"gantry cuda 1\n"};
  /// From the program's start to its exit. It is written last, so 0 means that it was killed.
  std::int64_t total_ns = 0;
};

/// One batch of calls to one server.
struct Exchange {
  /// Since the program's start: when its thread began to send, and when it went on.
  std::int64_t start_ns = 0, end_ns = 0;
  /// With a reply: the server's time in the driver since its previous one.
  std::int64_t server_ns = 0;
  std::int64_t bytes_sent = 0, bytes_received = 0;
  std::uint32_t calls = 0;
  std::uint16_t server = 0;
  std::uint16_t has_waited = 0;  ///< 1 for a round trip.
};

static_assert(sizeof(RecordHead) == 24 && sizeof(Exchange) == 48);

}  // namespace gantry::cost
