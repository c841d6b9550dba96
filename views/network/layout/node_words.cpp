#include "views/network/layout/node_words.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cctype>
#include <map>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/model/timeline_traffic.h"
#include "core/network/quantities.h"
#include "core/run/control.h"
#include "views/network/layout/run_map.h"

namespace gantry::views {
namespace {

using State = NodeState;

std::string gpus_of(const Node& node) {
  std::map<std::string, int> kinds;
  for (const Gpu& gpu : node.gpus)
    ++kinds[std::string(trimmed(gpu.name + ' ' + format_size(gpu.memory)))];
  std::vector<std::string> parts;
  parts.reserve(kinds.size());
  for (const auto& [kind, count] : kinds)
    parts.push_back(count > 1 ? fmt::format("{} × {}", count, kind) : kind);
  return parts.empty() ? "none" : fmt::format("{}", fmt::join(parts, ", "));
}

std::string escaped_for_address(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    escaped += std::string_view("%&=?# ").find(c) == std::string_view::npos
                   ? std::string(1, c)
                   : fmt::format("%{:02X}", c);
  }
  return escaped;
}

/// People paste "ssh ada@gpu1" and "ssh://ada@gpu1".
std::string_view bare_host(std::string_view text) {
  text = trimmed(text);
  for (const std::string_view start : {"ssh ", "ssh://", "slurm://"}) {
    if (text.starts_with(start)) text = trimmed(text.substr(start.size()));
  }
  return text;
}

}  // namespace

NodeRow::NodeRow(const KnownNode& known, const std::vector<MachineStatus>& live)
    : is_enabled(known.is_enabled) {
  const Node& node = known.node;
  // Several runs may share a machine, and the one that it serves best tells its state.
  std::map<std::string, State> machines;
  for (const auto& [name, state] : live) {
    if (name != node.name && !name.starts_with(node.name + '/')) continue;
    if (const auto [place, is_new] = machines.emplace(name, state); state == State::kUp)
      place->second = state;
  }
  std::map<State, int> counts;
  for (const auto& [name, state] : machines) ++counts[state];
  // A cluster's allocations end in the usual course.
  if (!machines.contains(node.name)) counts.erase(State::kGone);
  std::vector<std::string> states;
  states.reserve(counts.size());
  for (const auto [state, count] : counts) {
    states.push_back(machines.size() > 1 ? fmt::format("{} {}", count, word_for(state))
                                         : word_for(state));
  }
  is_connected = counts.contains(State::kUp);
  is_troubled = counts.contains(State::kSilent) || counts.contains(State::kGone);
  cells = {node.name,
           is_enabled ? "enabled" : "disabled",
           states.empty() ? "not in use" : fmt::format("{}", fmt::join(states, ", ")),
           known.address,
           std::to_string(node.cores),
           format_size(node.memory),
           gpus_of(node),
           format_rate(node.network) + ", " + network::format_seconds(to_seconds(known.latency)),
           known.version};
}

std::vector<NodeRow> read_node_rows(const Home& home) {
  if (!exists(home.database())) return {};
  std::vector<MachineStatus> live;
  for (const auto& [run, progress] : live_runs(home)) {
    live.insert(live.end(), progress.machines.begin(), progress.machines.end());
  }
  std::vector<NodeRow> rows;
  for (const KnownNode& known : NodeList(home).all()) rows.emplace_back(known, live);
  return rows;
}

std::string NodeForm::node_name() const {
  if (!trimmed(name).empty()) return std::string(trimmed(name));
  std::string_view machine = bare_host(host);
  machine.remove_prefix(machine.rfind('@') + 1);
  const bool is_number =
      !machine.empty() && std::isdigit(static_cast<unsigned char>(machine[0])) != 0;
  machine = machine.substr(0, machine.find_first_of(is_number ? ":/?" : ".:/?"));
  return machine.empty() && is_cluster ? "cluster" : std::string(machine);
}

std::string NodeForm::address() const {
  if (!is_cluster && bare_host(host).empty()) {
    throw Error("Give the workstation's host, as you would for `ssh`.");
  }
  std::string address = fmt::format("{}://{}", is_cluster ? "slurm" : "ssh", bare_host(host));
  for (const auto& [option, value] : options) {
    if (trimmed(value).empty()) continue;
    address += fmt::format("{}{}={}", address.find('?') == std::string::npos ? '?' : '&', option,
                           escaped_for_address(trimmed(value)));
  }
  return address;
}

}  // namespace gantry::views
