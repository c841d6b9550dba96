#include "app/host/nodes.h"

#include <algorithm>
#include <array>

#include "core/queue/enabled_nodes.h"
#include "core/run/control.h"
#include "remote/slurm/node.h"
#include "remote/ssh/deploy.h"
#include "remote/ssh/ssh_node.h"

namespace gantry::host {
namespace {
using remote::Host;

/// What a kind of address means.
struct Scheme {
  std::string_view name;
  remote::Address (*parse)(const std::string& address);
  std::unique_ptr<RemoteNode> (*connect)(const KnownNode& node, const std::string& desktop);
  NodeReport (*survey)(const KnownNode& node, const std::stop_token& stop);
  /// Ends what the desktop has running there.
  void (*release)(const KnownNode& node, const std::string& desktop, const std::stop_token& stop);
  decltype(&remote::open_ssh_host) open_host;
};

const std::array kSchemes{
    Scheme{"ssh", remote::parse_ssh_address, remote::connect_ssh_node, remote::survey_ssh_node,
           remote::release_ssh_node, remote::open_ssh_host},
    Scheme{"slurm", remote::slurm::parse, remote::slurm::connect, remote::slurm::survey,
           remote::slurm::release, remote::slurm::open_host},
};

const Scheme& scheme_for(const std::string& address) {
  const auto found = std::ranges::find(kSchemes, remote::scheme_of(address), &Scheme::name);
  if (found != kSchemes.end()) return *found;
  throw Error("A node's address is ssh://[USER@]HOST[:PORT], or starts with slurm://.");
}

Host host_of(const KnownNode& known) {
  return {known.node.name, scheme_for(known.address).parse(known.address)};
}

NodeReport survey(const Home& home, const KnownNode& known, const std::stop_token& stop) {
  NodeReport report = scheme_for(known.address).survey(known, stop);
  report.known.node.name = known.node.name;
  report.known.address = known.address;
  NodeList list(home);
  for (const KnownNode& old : list.all()) {
    if (old.node.name == known.node.name) report.known.is_enabled = old.is_enabled;
  }
  list.put(report.known);
  return report;
}

std::optional<RunId> run_connected_to(const Home& home, const std::string& name) {
  for (const auto& [run, progress] : live_runs(home)) {
    for (const auto& [machine, state] : progress.machines) {
      if (node_of(machine) == name && state != NodeState::kGone) return run;
    }
  }
  return {};
}

}  // namespace

std::unique_ptr<RemoteNode> connect_node(const KnownNode& node, const std::string& desktop) {
  return scheme_for(node.address).connect(node, desktop);
}

void check_address(const std::string& address) { scheme_for(address).parse(address); }

std::vector<KnownNode> find_nodes(const Home& home, const std::vector<std::string>& names) {
  std::vector<KnownNode> nodes;
  for (const std::string& name : names) {
    if (name != kLocalNode) nodes.push_back(NodeList(home).find(name));
  }
  return nodes;
}

std::vector<std::string> checked_nodes(const Home& home, std::vector<std::string> names) {
  std::ranges::sort(names);
  names.erase(std::ranges::unique(names).begin(), names.end());
  find_nodes(home, names);
  return names;
}

remote::Address address_of(const KnownNode& known) { return host_of(known).address; }

NodeReport add_node(const Home& home, const std::string& name, const std::string& address,
                    const std::stop_token& stop, bool may_ask) {
  check_node_name(name);
  check_address(address);
  for (const KnownNode& old : NodeList(home).all()) {
    if (old.node.name != name || old.address == address) continue;
    throw Error("`{}` is already the name of {}. Remove that node, or choose another name.", name,
                old.address);
  }
  const KnownNode known{{.name = name}, address};
  if (may_ask) host_of(known).introduce();
  return survey(home, known, stop);
}

NodeReport test_node(const Home& home, const std::string& name, const std::stop_token& stop) {
  return survey(home, NodeList(home).find(name), stop);
}

std::unique_ptr<remote::Stream> open_host(const Home& home, const std::string& machine,
                                          std::shared_ptr<remote::Meter> meter,
                                          const std::stop_token& stop) {
  NodeList list(home);
  const KnownNode known = list.find(node_of(machine));
  return scheme_for(known.address)
      .open_host(known, list.desktop(), machine, std::move(meter), stop);
}

void reach_node(const KnownNode& known) { host_of(known).open("true", {}); }

std::string remove_node(const Home& home, const std::string& name, const std::stop_token& stop) {
  NodeList list(home);
  const KnownNode known = list.find(name);
  queue::offer_node(home, name, false);
  list.remove(name);
  if (const auto run = run_connected_to(home, name)) {
    return fmt::format(
        "Run {} removes its files from it when it ends. The agent stays in `{}` there.", *run,
        host_of(known).address.folder.string());
  }
  try {
    const Host host = host_of(known);
    scheme_for(known.address).release(known, list.desktop(), stop);
    if (remote::undeploy(host, stop)) return "";
    return fmt::format("The agent stays in `{}` there, since others are using it.",
                       host.address.folder.string());
  } catch (const Error& error) {
    return fmt::format("The agent's folder there could not be cleared. {}", error.what());
  }
}

void enable_node(const Home& home, const std::string& name, bool is_enabled) {
  NodeList list(home);
  KnownNode known = list.find(name);
  known.is_enabled = is_enabled;
  list.put(known);
  queue::offer_node(home, name, is_enabled);
}

}  // namespace gantry::host
