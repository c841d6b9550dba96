// A cluster as a node. Each of its machines is a batch job that runs the agent's daemon, and is
// reached through `srun`, so that Slurm stays in charge of who runs where.
#pragma once

#include <memory>
#include <stop_token>
#include <string>

#include "remote/client/agent_machine.h"

namespace gantry::remote::slurm {

/// Of the login host. Throws `Error` for any wrong option.
Address parse(const std::string& address);

std::unique_ptr<RemoteNode> connect(const KnownNode& node, const std::string& desktop);

/// The input and output of `gantry-agent host`, in the job of `machine`.
std::unique_ptr<Stream> open_host(const KnownNode& node, const std::string& desktop,
                                  const std::string& machine, std::shared_ptr<Meter> meter,
                                  const std::stop_token& stop);

/// Has Slurm check the request, and queues nothing. The link is measured as far as the login host.
NodeReport survey(const KnownNode& known, const std::stop_token& stop);

/// Cancels the desktop's jobs, and removes their files.
void release(const KnownNode& node, const std::string& desktop, const std::stop_token& stop);

}  // namespace gantry::remote::slurm
