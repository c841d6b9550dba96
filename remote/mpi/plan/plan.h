// The static half of scheduling ranks: one order for all, and then a node for each. Nodes follow
// the order only among the ranks that are ready, and never wait for a planned time. That is why
// wrong estimates cost little.
#pragma once

#include <vector>

#include "remote/mpi/plan/graph.h"

namespace gantry::mpi {

inline constexpr int kNowhere = -1;
/// In seconds: a message's way through the coordinator, on a local network.
inline constexpr double kCrossing = 5e-4;

/// All ranks, by their start in the planner's schedule for so many equal cores.
std::vector<int> plan_order(const Graph& graph, int cores);

struct Offer {
  int cores = 0;     ///< None for a node that is gone.
  double speed = 1;  ///< Of each core.
};

struct Standing {
  enum class State { kMovable, kPinned, kDone };

  State state = State::kMovable;
  int node = kNowhere;  ///< Where it is, with the messages that it has so far.
};

/// Each rank's node. In `order`, a movable rank goes where it would end first, as in HEFT
/// (Topcuoglu, Hariri and Wu 2002). One that has a node keeps it unless it could start within
/// `horizon`. At least one offer has cores.
std::vector<int> place(const Graph& graph, const std::vector<int>& order,
                       const std::vector<Standing>& ranks, const std::vector<Offer>& offers,
                       Duration horizon);

}  // namespace gantry::mpi
