// What the front end of a lease (lease.h) and the engine tell each other.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/model/resources.h"

namespace gantry {

struct Wish {
  /// With `useful_cores` above 1 it also gets the machine's free cores, up to that many in all.
  Demand demand{};
  std::string node{};  ///< One of the run's. Empty for any of them.
  /// In place of `demand`'s GPU memory: all that is free, of a GPU that is at least half free.
  bool takes_free_gpu_memory = false;
  bool is_for_one_machine = false;  ///< All of its group.
};

/// A part of one machine, with one GPU or none.
struct Share {
  enum class State {
    kWaiting,
    kHeld,
    kSilent,   ///< Held, but its machine has not answered for about ten seconds.
    kLost,     ///< With its machine, for good.
    kRefused,  ///< No machine that the run has or may get could hold it.
  };

  int id = 0;
  int group = 0;  ///< A group's shares are granted at once, each on a GPU of its own.
  Wish wish{};
  State state = State::kWaiting;
  std::string why{};  ///< For the user, unless it is held: "needs ...; held by ...".

  // Once it is granted.
  std::string machine{};  ///< "local", a node's name, or "NODE/JOB".
  std::optional<Gpu> gpu{};
  int gpu_index = 0;  ///< On its machine.
  Amounts amounts{};
  int process = 0;  ///< On this machine: the one that uses the share, with its descendants.

  bool is_held() const { return state == State::kHeld || state == State::kSilent; }
  int cores() const { return static_cast<int>(amounts[Column::kCpu] / kWhole); }
};

struct LeaseState {
  std::vector<Share> shares{};         ///< By id.
  std::vector<std::string> notices{};  ///< Sentences for the user. Each is given once.
  bool is_cancelled = false;           ///< By `gantry cancel`. The front end must then end.
};

}  // namespace gantry
