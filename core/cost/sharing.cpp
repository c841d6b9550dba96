#include "core/cost/sharing.h"

#include <algorithm>
#include <cmath>

namespace gantry::cost {
namespace {

constexpr double kHoursInAYear = 365.25 * 24;
/// Keeps 4.000000000000001 GPUs at 4.
constexpr double kRounding = 1e-9;
constexpr int kHalvings = 60;

}  // namespace

std::optional<Saving> saving_of(const Cluster& cluster, double slowdown) {
  const double busy = cluster.busy * (1 + slowdown);
  if (busy > 1) return {};
  // With a GPU for each node nothing queues, whatever the load.
  const int gpus = std::clamp(std::ceil(cluster.nodes * busy / cluster.most_load - kRounding), 1.0,
                              1.0 * cluster.nodes);
  const int spared = cluster.nodes - gpus;
  const double waiting_nodes = cluster.nodes * cluster.busy * slowdown;
  const double watts = spared * cluster.idle_gpu_watts - waiting_nodes * cluster.node_watts;
  const double kilowatt_hours = watts / 1000 * cluster.years * kHoursInAYear;
  return Saving{gpus, kilowatt_hours,
                spared * cluster.gpu_price - cluster.nodes * cluster.link_price +
                    kilowatt_hours * cluster.energy_price};
}

std::optional<double> break_even_slowdown(const Cluster& cluster) {
  const auto pays = [&](double slowdown) {
    const auto saving = saving_of(cluster, slowdown);
    return saving && saving->money > 0;
  };
  if (!pays(0)) return {};
  double low = 0, high = 1 / cluster.busy - 1;
  for (int halving = 0; halving < kHalvings; ++halving) {
    const double middle = (low + high) / 2;
    (pays(middle) ? low : high) = middle;
  }
  return low;
}

}  // namespace gantry::cost
