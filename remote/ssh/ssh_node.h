// A workstation: one machine at a time, reached by ssh.
#pragma once

#include <memory>
#include <stop_token>
#include <string>

#include "remote/client/agent_machine.h"
#include "remote/ssh/host.h"

namespace gantry::remote {

Address parse_ssh_address(const std::string& text);

std::unique_ptr<RemoteNode> connect_ssh_node(const KnownNode& node, const std::string& desktop);

/// The input and output of `gantry-agent host`. `machine` is the node's name.
std::unique_ptr<Stream> open_ssh_host(const KnownNode& node, const std::string& desktop,
                                      const std::string& machine, std::shared_ptr<Meter> meter,
                                      const std::stop_token& stop);

/// Deploys the agent and measures the machine, in a visit that disturbs no session. With `retires`,
/// a daemon that has no other session ends with the visit.
NodeReport survey_host(const Host& host, bool retires, const std::stop_token& stop);
NodeReport survey_ssh_node(const KnownNode& node, const std::stop_token& stop);

/// Ends the desktop's session, and the daemon if it has no other.
void release_ssh_node(const KnownNode& node, const std::string& desktop,
                      const std::stop_token& stop);

}  // namespace gantry::remote
