// A cluster with a GPU in each node, against the same cluster with fewer GPUs that all nodes share.
// Both do the same work, so a GPU's energy for that work is the same in both and is left out.
#pragma once

#include <optional>

namespace gantry::cost {

/// Prices are in any one currency.
struct Cluster {
  int nodes = 0;
  double busy = 0;  ///< The share of its time in which a node runs GPU programs, on its own GPU.
  double gpu_price = 0;
  double energy_price = 0;  ///< For a kilowatt-hour.
  double link_price = 0;    ///< What the network adds to each node.
  double idle_gpu_watts = 50, node_watts = 300;
  double years = 5;
  double most_load = 0.8;  ///< Of the shared GPUs. Nearer to 1, programs queue for long.
};

/// Over the cluster's years. Negative where sharing costs more.
struct Saving {
  int gpus = 0;  ///< Those that are left.
  double kilowatt_hours = 0, money = 0;
};

/// Empty if the nodes would lack the time for their work.
std::optional<Saving> saving_of(const Cluster& cluster, double slowdown);

/// The most slow-down at which sharing still saves money. Empty if it never does.
std::optional<double> break_even_slowdown(const Cluster& cluster);

}  // namespace gantry::cost
