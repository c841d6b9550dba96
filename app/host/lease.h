// Leases on this machine and on the user's nodes, for `gantry exec` and `gantry mpirun`.
#pragma once

#include <memory>
#include <stop_token>

#include "core/run/lease.h"
#include "remote/exec/guest.h"

namespace gantry::host {

/// Throws `Error` for an unknown node.
std::unique_ptr<Lease> open_lease(const Home& home, LeaseOrder order);

/// Starts `guest` in a share that is held, with only the share's GPU visible if it has one. Blocks
/// for the login and the files, and throws as `remote::start_guest` does. To destroy the stream
/// ends the guest. `meter` counts the stream's bytes.
remote::StartedGuest start_guest(Lease& lease, const Share& share, const remote::Guest& guest,
                                 const std::stop_token& stop = {},
                                 std::shared_ptr<remote::Meter> meter = {});

}  // namespace gantry::host
