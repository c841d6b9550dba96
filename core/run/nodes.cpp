#include "core/run/nodes.h"

#include <algorithm>
#include <cctype>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/run/schema.h"

namespace gantry {

NodeList::NodeList(const Home& home) : database_(open_database(home)) {}

std::vector<KnownNode> NodeList::all() {
  std::vector<KnownNode> nodes;
  for (Row& row : database_.query("SELECT name, cores, memory, network, address, is_enabled, "
                                  "version, latency, time_limit FROM nodes ORDER BY name")) {
    KnownNode& known = nodes.emplace_back();
    known.node.name = row.text();
    known.node.cores = row.number();
    known.node.memory = {row.number()};
    known.node.network = row.number();
    known.address = row.text();
    known.is_enabled = row.number() != 0;
    known.version = row.text();
    known.latency = Duration(row.number());
    if (const auto limit = row.maybe_number()) known.time_limit = Duration(*limit);
    for (Row& gpu : database_.query(
             "SELECT is_spare, uuid, name, memory, is_exclusive, installed FROM node_gpus "
             "WHERE node = ? ORDER BY rowid",
             {known.node.name})) {
      auto& gpus = gpu.number() != 0 ? known.spare_gpus : known.node.gpus;
      gpus.push_back({gpu.text(), gpu.text(), {gpu.number()}, gpu.number() != 0, {gpu.number()}});
    }
  }
  return nodes;
}

KnownNode NodeList::find(const std::string& name) {
  std::vector<std::string> names{std::string(kLocalNode)};
  for (KnownNode& known : all()) {
    if (known.node.name == name) return known;
    names.push_back(known.node.name);
  }
  throw Error("`{}` is not a node. {} `gantry node add` adds one.", name, suggestion(name, names));
}

void NodeList::put(const KnownNode& node) {
  const Node& machine = node.node;
  database_.transaction([&] {
    remove(machine.name);
    database_.query(
        "INSERT INTO nodes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        {machine.name, machine.cores, machine.memory.count, machine.network, node.address,
         std::int64_t{node.is_enabled}, node.version, node.latency.count(),
         node.time_limit ? Value(node.time_limit->count()) : Value()});
    for (const bool is_spare : {false, true}) {
      for (const Gpu& gpu : is_spare ? node.spare_gpus : machine.gpus) {
        database_.query(
            "INSERT INTO node_gpus VALUES (?, ?, ?, ?, ?, ?, ?)",
            {machine.name, gpu.uuid, gpu.name, gpu.memory.count, std::int64_t{gpu.is_exclusive},
             gpu.installed.count, std::int64_t{is_spare}});
      }
    }
  });
}

void NodeList::remove(const std::string& name) {
  database_.transaction([&] {
    database_.query("DELETE FROM nodes WHERE name = ?", {name});
    database_.query("DELETE FROM node_gpus WHERE node = ?", {name});
  });
}

std::string NodeList::desktop() { return database_.query("SELECT id FROM desktop").at(0).text(); }

void check_node_name(const std::string& name) {
  constexpr std::size_t kLongest = 32;
  const auto is_plain = [](unsigned char c) { return c < 0x80 && std::isalnum(c) != 0; };
  const auto is_allowed = [&](char c) { return is_plain(c) || c == '.' || c == '-' || c == '_'; };
  if (name.empty() || name.size() > kLongest || !is_plain(name[0]) ||
      !std::ranges::all_of(name, is_allowed)) {
    throw Error(
        "`{}` cannot name a node. Use up to {} letters, digits, dots, dashes and underscores, and "
        "start with a letter or a digit.",
        printable(name), kLongest);
  }
  if (lower_case(name) == kLocalNode) throw Error("`{}` is the name of this machine.", name);
}

}  // namespace gantry
