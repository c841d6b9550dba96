#include "core/network/synthetic.h"

#include <algorithm>
#include <numeric>
#include <random>

#include "core/base/choose.h"
#include "core/network/builder.h"
#include "core/network/grid.h"

namespace gantry::network {
namespace {

enum Pattern : std::size_t { kRing, kStencil, kEachToEach, kMasterAndWorkers, kReduction };

Grid most_cubic_grid(int points) {
  return std::ranges::min(grids_of(points, 3), {}, [](const Grid& grid) {
    return std::reduce(grid.sides.begin(), grid.sides.end());
  });
}

/// The ranks that each sends to in a round.
std::vector<std::vector<int>> receivers_of(std::size_t pattern, int ranks) {
  const Grid grid = most_cubic_grid(ranks);
  std::vector<std::vector<int>> receivers(ranks);
  for (int rank = 0; std::vector<int>& list : receivers) {
    if (pattern == kRing) list = {(rank + 1) % ranks};
    if (pattern == kMasterAndWorkers) list = {0};
    for (int axis = 0; pattern == kStencil && axis < grid.axes(); ++axis) {
      list.insert(list.end(), {grid.moved(rank, axis, 1), grid.moved(rank, axis, -1)});
    }
    for (int step = 1; pattern == kEachToEach && step < ranks; ++step) {
      list.push_back((rank + step) % ranks);
    }
    std::erase(list, rank++);
  }
  return receivers;
}

}  // namespace

Trace synthetic_trace(const Synthetic& recipe) {
  const std::size_t pattern =
      choose(recipe.pattern, {"ring", "stencil", "all-to-all", "master and workers", "allreduce"});
  TraceBuilder builder(recipe.pattern, "synthetic", recipe.ranks);
  const auto receivers = receivers_of(pattern, recipe.ranks);
  std::vector<int> all(recipe.ranks);
  std::iota(all.begin(), all.end(), 0);
  const int world = builder.communicator(all);
  std::mt19937 random;
  for (int round = 0; round < recipe.rounds; ++round) {
    for (const int rank : all) {
      if (pattern == kMasterAndWorkers && rank > 0) {
        builder.send(0, rank, 0, recipe.bytes);
        builder.receive(rank, 0, 0);
      }
      const double noise = 2.0 * random() / std::mt19937::max() - 1;
      if (pattern != kMasterAndWorkers || rank > 0) {
        builder.compute(rank, recipe.computing * (1 + recipe.jitter * noise));
      }
      if (pattern == kReduction)
        builder.collective(rank, world, Operation::kAllreduce, 0, recipe.bytes);
      for (const int to : receivers[rank]) builder.send(rank, to, 0, recipe.bytes);
    }
    for (const int rank : all) {
      for (const int to : receivers[rank]) builder.receive(to, rank, 0);
    }
  }
  return std::move(builder).finish();
}

}  // namespace gantry::network
