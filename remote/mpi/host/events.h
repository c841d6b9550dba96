// What a host of ranks reports. All is plain data, so that it can cross a stream.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "core/base/bytes.h"
#include "core/base/units.h"
#include "remote/mpi/frames.h"

namespace gantry::mpi {

using Instant = std::chrono::steady_clock::time_point;
using Payload = std::shared_ptr<const std::string>;

struct Message {
  Envelope envelope;
  Payload payload;  ///< Of `envelope.bytes` bytes.
};

/// One entry of a rank's history. The history and the messages to the rank are all that a rerun
/// needs. Only a host reads the fields: others keep the steps in order, as 16 bytes each.
struct Step {
  enum class Kind : std::int32_t { sent, took, answered, missed, timed, recalled, printed };
  Kind kind{};
  std::int32_t subject = 0;
  std::uint64_t value = 0;
};

/// A first send. Repeated ones are checked and dropped.
struct Sent {
  Message message;
  bool is_delivered = false;  ///< Its rank is on this host, and has it.
  Instant time;
};

/// A message has reached its rank's process, for the first time.
struct Received {
  Envelope envelope;
  Instant time;
};

/// To be added to the rank's history. It comes no later than any send or output that depends on it.
struct Logged {
  int rank = 0;
  std::vector<Step> steps;
};

/// Without what an earlier attempt has printed.
struct Printed {
  int rank = 0;
  bool is_error = false;  ///< Standard error, or else standard output.
  std::string text;
};

/// Rank 0 has been handed all of the input so far.
struct InputTaken {};

/// A process has been created.
struct Started {
  int rank = 0;
  int process = 0;
};

/// A process has come to MPI_Init.
struct Initialised {
  int rank = 0;
  Instant time;
};

/// A rank has held a core. `cpu` over the time from `start` to `end` is that core's speed.
struct Ran {
  int rank = 0;
  int core = 0;  ///< From 0 to `Settings::cores`.
  Instant start, end;
  Duration cpu{};
};

/// A process has died, and its rank will run again here.
struct Restarted {
  int rank = 0;
  std::string cause;  ///< "was ended by signal 11 (Segmentation fault)"
};

/// A rank is done. Its log is freed, and later messages to it are dropped. A code other than 0
/// comes only after MPI_Finalize, where only rank 0 waits: let the other ranks end, then exit with
/// it.
struct Ended {
  int rank = 0;
  int code = 0;
};

/// The run must stop now: MPI_Abort, an error in a call, a call that is not covered, an exit with a
/// code or without MPI_Finalize, too many deaths, or a rerun that differs.
struct Failed {
  int rank = 0;
  int code = 0;      ///< What mpirun would exit with. MPI_Abort can make it 0.
  std::string text;  ///< Whole sentences that name the rank.
};

/// Something that the user should be told, such as that the logs have reached their limit.
struct Noted {
  std::string text;
};

using Event = std::variant<Sent, Received, Logged, Printed, InputTaken, Started, Initialised, Ran,
                           Restarted, Ended, Failed, Noted>;

/// What a rank that cannot go on waits for.
struct Wait {
  int rank = 0;
  std::string call;          ///< "MPI_Recv". Empty for a rank that has no process yet.
  std::vector<Wanted> from;  ///< Any one of these would wake it.
};

}  // namespace gantry::mpi
