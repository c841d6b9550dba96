// Policies that a program brings with it. See docs/extending.md.
#pragma once

#include <functional>
#include <string>

#include "core/schedule/view.h"

namespace gantry {

struct AddedPolicy {
  std::string name;
  /// Starts tasks through the round, at each decision. Copies of a scheduler and threads share it,
  /// so it keeps no state.
  std::function<void(Round&)> serve;
};

/// From then on this process takes the policy, and its name, wherever it takes a built-in one. Call
/// it before any thread uses a scheduler. Throws `Error` if the name is taken.
Policy add_policy(AddedPolicy policy);

/// Null for a built-in policy.
const AddedPolicy* as_added(Policy policy);

}  // namespace gantry
