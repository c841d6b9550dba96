// What is expected of an MPI program's ranks: how long each computes, and whose messages it needs
// before it is worth a process. A graph is only ever advice, so a wrong one costs time and no more.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/units.h"

namespace gantry::mpi {

struct Forecast {
  Duration estimate{};       ///< On a core of speed 1.
  std::vector<int> after{};  ///< A sender for each message that it needs.

  bool operator==(const Forecast&) const = default;
};

/// One for each rank. No rank comes after itself, however many others lie between.
using Graph = std::vector<Forecast>;

/// The graph of a program of which nothing is known: equal tasks that need no message.
Graph blank_graph(int ranks);

/// All ranks, each after its senders. Ranks that wait on a circle are left out.
std::vector<int> senders_first(const Graph& graph);

/// CSV with the columns `rank`, `seconds` and `after`. `name` is for messages. Both throw `Error`
/// with the line and the cause.
Graph parse_graph(const std::string& name, std::string_view text, int ranks);
Graph read_graph(const std::filesystem::path& path, int ranks);

std::string to_csv(const Graph& graph);

}  // namespace gantry::mpi
