// Nodes by their addresses, for the command line and the window. Errors name the node, the step
// and the fix.
#pragma once

#include <memory>
#include <stop_token>
#include <string>

#include "core/run/nodes.h"
#include "remote/client/agent_machine.h"

namespace gantry::host {

/// The `Connector`.
std::unique_ptr<RemoteNode> connect_node(const KnownNode& node, const std::string& desktop);

/// Throws `Error` unless it is an ssh:// or slurm:// address with known options. Does not block.
void check_address(const std::string& address);

/// Those of `names` that are not this machine. Throws `Error` for an unknown one.
std::vector<KnownNode> find_nodes(const Home& home, const std::vector<std::string>& names);
/// Sorted, and each once. Throws `Error` for an unknown one.
std::vector<std::string> checked_nodes(const Home& home, std::vector<std::string> names);

remote::Address address_of(const KnownNode& known);

using remote::NodeReport;

// The rest block for seconds, or until `stop`, and throw `Error`.

/// Copies the agent over, measures the node and stores it, not yet enabled. A name that is taken by
/// another address is refused. `may_ask` lets ssh use the terminal to ask about a new host key.
NodeReport add_node(const Home& home, const std::string& name, const std::string& address,
                    const std::stop_token& stop = {}, bool may_ask = false);

/// Measures it again, and stores what it finds. Runs that use it are not disturbed.
NodeReport test_node(const Home& home, const std::string& name, const std::stop_token& stop = {});

/// The input and output of `gantry-agent host` on one of the node's machines.
std::unique_ptr<remote::Stream> open_host(const Home& home, const std::string& machine,
                                          std::shared_ptr<remote::Meter> meter,
                                          const std::stop_token& stop);

/// Only logs in, and changes nothing.
void reach_node(const KnownNode& known);

/// Forgets it even when it cannot be reached. Gives a remark on what is left there, or nothing.
std::string remove_node(const Home& home, const std::string& name,
                        const std::stop_token& stop = {});

/// For the window's queue. Live runs follow, as `queue::offer_node` says.
void enable_node(const Home& home, const std::string& name, bool is_enabled);

}  // namespace gantry::host
