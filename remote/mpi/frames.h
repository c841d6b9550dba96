// What passes between a rank's library and its host, over a socket that the rank inherits.
//
// The library matches messages to receives by itself. All that it learns from outside, and so all
// that can differ between two runs, comes as the host's answer to `take`, `peek`, `time` or
// `recall`. The host logs those answers and needs to know nothing of MPI.
#pragma once

#include <array>
#include <cstdint>

namespace gantry::mpi {

/// The rank's end of the socket, its rank and the number of ranks.
inline constexpr const char* kSocketVariable = "GANTRY_MPI_SOCKET";
inline constexpr const char* kRankVariable = "OMPI_COMM_WORLD_RANK";
inline constexpr const char* kSizeVariable = "OMPI_COMM_WORLD_SIZE";

/// MPI_ANY_SOURCE and MPI_ANY_TAG.
inline constexpr std::int32_t kAny = -1;

enum class Purpose : std::int32_t {
  point,        ///< The program's own send.
  synchronous,  ///< The same, from MPI_Ssend: it is answered by a receipt.
  receipt,
  collective,  ///< A part of a collective call.
  farewell,    ///< Tells rank 0 that the sender has come to MPI_Finalize.
};

/// Ranks are those of MPI_COMM_WORLD.
struct Envelope {
  std::int32_t from = 0;
  std::int32_t to = 0;
  std::int32_t tag = 0;
  Purpose purpose{};
  std::uint64_t context = 0;   ///< Tells communicators apart. MPI_COMM_WORLD has 0.
  std::uint64_t sequence = 0;  ///< Counts the messages from `from` to `to`, from 0.
  std::uint64_t bytes = 0;
};

/// The messages that a receive would take.
struct Wanted {
  std::int32_t from = kAny;
  std::int32_t tag = kAny;
  std::uint64_t context = 0;
  Purpose purpose{};
  std::int32_t unused = 0;

  bool matches(const Envelope& envelope) const {
    const Purpose as = envelope.purpose == Purpose::synchronous ? Purpose::point : envelope.purpose;
    return context == envelope.context && purpose == as &&
           (from == kAny || from == envelope.from) && (tag == kAny || tag == envelope.tag);
  }
};

/// Starts all that a rank writes. `bytes` more follow.
struct Frame {
  enum class Kind : std::uint16_t {
    init,      ///< `number` is the process id.
    send,      ///< An `Envelope` and its payload follow.
    take,      ///< `Wanted`s follow. Gives what has come, or else waits for what they match.
    peek,      ///< The same, but does not wait.
    time,      ///< The answer is the nanoseconds since the start of the run.
    recall,    ///< An `Answer` follows. The answer is the one that the first run had here.
    finalize,  ///< Nothing follows.
    abort,     ///< `number` is the exit code, and the rest of a sentence about the rank follows.
  };
  Kind kind{};
  std::uint16_t has_threads = 0;
  std::int32_t number = 0;
  std::uint64_t bytes = 0;
  std::array<char, 32> call{};  ///< The MPI call that the program is in.
};

/// Starts each answer. For `take` and `peek`, it counts the envelopes that follow, each with its
/// payload.
using Answer = std::uint64_t;

}  // namespace gantry::mpi
