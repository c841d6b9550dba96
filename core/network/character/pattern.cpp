// Names the graph of who talks to whom, leaving out pairs that carry little.

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "core/network/character/character.h"
#include "core/network/grid.h"

namespace gantry::network {
namespace {

using Edges = std::vector<std::pair<int, int>>;

constexpr double kLeastShareOfHeaviest = 0.02, kNearlyAll = 0.9;
constexpr int kMostStencilAxes = 4,
              kMostNeighbours = 80;  // All the points around one in four dimensions.

/// Each once, with the lower rank first.
Edges heavy_edges(const std::vector<Pair>& pairs) {
  const auto weight = [](const Pair& pair) { return pair.volume.bytes + pair.volume.count; };
  const double least = kLeastShareOfHeaviest * weight(std::ranges::max(pairs, {}, weight));
  Edges edges;
  for (const Pair& pair : pairs) {
    if (weight(pair) >= least) edges.emplace_back(std::minmax(pair.from, pair.to));
  }
  std::ranges::sort(edges);
  edges.erase(std::unique(edges.begin(), edges.end()), edges.end());
  return edges;
}

bool is_connected(const Edges& edges, int ranks) {
  std::vector<int> parents(ranks);
  std::iota(parents.begin(), parents.end(), 0);
  const auto root = [&](int rank) {
    while (parents[rank] != rank) rank = parents[rank] = parents[parents[rank]];
    return rank;
  };
  for (const auto& [a, b] : edges) {
    if (root(a) != root(b)) --ranks;
    parents[root(a)] = root(b);
  }
  return ranks == 1;
}

/// Whether nearly all edges join points that touch, and nearly all of the grid's own are there.
bool is_stencil(const Edges& edges, const Grid& grid) {
  double strays = 0, along_axes = 0, possible = 0;
  for (const auto& [a, b] : edges) {
    int moves = 0, wraps = 0, jumps = 0;
    for (int axis = 0; axis < grid.axes(); ++axis) {
      const int distance = std::abs(grid.coordinate(a, axis) - grid.coordinate(b, axis));
      moves += distance == 1;
      if (distance > 1) ++(distance == grid.sides[axis] - 1 ? wraps : jumps);
    }
    along_axes += moves == 1 && wraps + jumps == 0;
    if (jumps > 0 && ++strays > (1 - kNearlyAll) * edges.size()) return false;
  }
  for (const int side : grid.sides) possible += (side - 1.0) * grid.points() / side;
  // Every point of a grid with short sides touches every other, so chance could fill its axes.
  const bool is_telling = std::ranges::max(grid.sides) > 3;
  return along_axes >= (is_telling ? kNearlyAll : 1) * possible;
}

}  // namespace

std::string name_pattern(const Character& character) {
  const auto& uses = character.collective_uses;
  const auto bytes_of = [](const CollectiveUse& use) { return use.volume.bytes; };
  const auto collective_bytes =
      std::transform_reduce(uses.begin(), uses.end(), std::int64_t{0}, std::plus(), bytes_of);
  if (character.pairs.empty() || collective_bytes > character.messages.bytes) {
    if (uses.empty()) return "none";
    const bool is_all_to_all =
        std::ranges::max(uses, {}, bytes_of).name == name_of(Operation::kAllToAll);
    return is_all_to_all ? "all-to-all" : "collective";
  }
  const Edges edges = heavy_edges(character.pairs);
  const int ranks = character.ranks.size();
  std::vector<int> degrees(ranks);
  for (const auto& [a, b] : edges) ++degrees[a], ++degrees[b];
  const int most = std::ranges::max(degrees);
  const double count = edges.size();
  if (most == 1) return "pairs";
  if (most >= kNearlyAll * count) return "master and workers";
  // Three ranks in a ring also each talk to all, but only one way.
  const bool is_full = count >= kNearlyAll * ranks * (ranks - 1) / 2;
  if (is_full && std::ssize(character.pairs) > ranks) return "all-to-all";
  if (most == 2 && is_connected(edges, ranks)) return "ring";
  const auto fits = [&](const Grid& grid) { return is_stencil(edges, grid); };
  if (most <= kMostNeighbours && std::ranges::any_of(grids_of(ranks, kMostStencilAxes), fits))
    return "stencil";
  return "irregular";
}

}  // namespace gantry::network
