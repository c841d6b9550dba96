// What a forwarded program sent and when it waited. The client keeps this in a mapped file, so the
// record of a killed program is whole too, and that of a running one can be read.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <vector>

namespace gantry::cuda {

/// The traffic with one server from the end of one round trip to the end of the next. The last
/// phase may have no round trip. Neighbours are added up when a run has more than kMostPhases.
struct Phase {
  /// On the steady clock of the client's machine.
  std::chrono::nanoseconds start{}, end{};
  std::int64_t calls = 0;  ///< Requests to the server, awaited or not.
  std::int64_t round_trips = 0;
  std::int64_t bytes_sent = 0, bytes_received = 0;
  /// The client was writing to the link, or held up by it.
  std::chrono::nanoseconds sending{};
  /// From the client's having sent a request to its having the reply.
  std::chrono::nanoseconds waiting{};
  /// The server carried out requests, awaited or not, or waited for the GPU. Time in which it read
  /// or wrote the link is left out.
  std::chrono::nanoseconds serving{};
  /// The part of `serving` that went to the awaited request itself: mostly waiting for the GPU.
  std::chrono::nanoseconds answering{};

  /// Takes in the phase that follows.
  Phase& operator+=(const Phase& next) {
    end = next.end;
    calls += next.calls;
    round_trips += next.round_trips;
    bytes_sent += next.bytes_sent;
    bytes_received += next.bytes_received;
    sending += next.sending;
    waiting += next.waiting;
    serving += next.serving;
    answering += next.answering;
    return *this;
  }
};

struct DeviceRecord {
  /// From the program's loading to its exit, or to its last traffic if it was killed.
  std::chrono::nanoseconds started{}, ended{};
  std::vector<Phase> phases;  ///< Empty for a device that the program never used.
  Phase total;
};

/// One for each of the client's devices. Empty when the program never called CUDA, and so left no
/// file or an empty one. Throws for a file that is no record.
std::vector<DeviceRecord> read_record(const std::filesystem::path& file);

inline constexpr std::size_t kMostPhases = 1 << 15;

/// The file is one of these for each device.
struct RecordSection {
  static constexpr std::uint64_t kMagic = 0x3163'6572'6164'7563;  // "cudarec1"
  std::uint64_t magic;
  std::uint64_t count;
  std::chrono::nanoseconds started, ended;
  std::array<Phase, kMostPhases> phases;
};

}  // namespace gantry::cuda
