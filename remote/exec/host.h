// `gantry-agent host`: starts a guest (guest.h) for the front end on its standard input and output,
// and outlives it to clean up.
#pragma once

#include <functional>

#include "core/base/descriptor.h"

namespace gantry::remote {

/// `reach_daemon` is for a node, whose daemon keeps the sum of all desktops within the machine.
/// Gives the guest's exit code, as a shell does, or 0 if it was killed after its input had ended.
int host_guest(const std::function<Descriptor()>& reach_daemon);

}  // namespace gantry::remote
