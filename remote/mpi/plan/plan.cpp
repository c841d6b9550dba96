#include "remote/mpi/plan/plan.h"

#include <algorithm>
#include <limits>
#include <queue>

#include "core/schedule/planner/search.h"

namespace gantry::mpi {
namespace {

planner::Problem problem_of(const Graph& graph, const std::vector<int>& ranks, int cores) {
  planner::Problem problem{{cores}, {}};
  std::vector<int> jobs(graph.size());
  for (const int rank : ranks) {
    jobs[rank] = problem.jobs.size();
    planner::Job& job = problem.jobs.emplace_back(planner::Job{graph[rank].estimate.count(), {1}});
    for (const int sender : graph[rank].after) job.after.push_back(jobs[sender]);
    std::ranges::sort(job.after);
    job.after.erase(std::ranges::unique(job.after).begin(), job.after.end());
  }
  return problem;
}

}  // namespace

std::vector<int> plan_order(const Graph& graph, int cores) {
  std::vector<int> order = senders_first(graph);
  // A blank graph keeps the order of the ranks, which is the likeliest to suit the program.
  if (std::ranges::count(graph, graph.front()) == std::ssize(graph)) return order;
  const planner::Plan plan = planner::search(problem_of(graph, order, cores), {});
  std::vector<planner::Time> starts(graph.size());
  for (std::size_t job = 0; job < order.size(); ++job) starts[order[job]] = plan.starts[job];
  std::ranges::stable_sort(order, {}, [&](int rank) { return starts[rank]; });
  return order;
}

std::vector<int> place(const Graph& graph, const std::vector<int>& order,
                       const std::vector<Standing>& ranks, const std::vector<Offer>& offers,
                       Duration horizon) {
  using FreeTimes = std::priority_queue<double, std::vector<double>, std::greater<>>;
  std::vector<FreeTimes> cores;
  cores.reserve(offers.size());
  for (const Offer& offer : offers)
    cores.emplace_back(std::greater<>(), std::vector<double>(offer.cores));
  std::vector<int> nodes(graph.size());
  std::ranges::transform(ranks, nodes.begin(), &Standing::node);
  std::vector<double> ends(graph.size());

  const auto end_on = [&](int rank, int node) {
    const bool moves = ranks[rank].node != kNowhere && ranks[rank].node != node;
    double start = std::max(cores[node].top(), moves ? kCrossing : 0);
    for (const int sender : graph[rank].after)
      start = std::max(start, ends[sender] + (nodes[sender] == node ? 0 : kCrossing));
    return start + to_seconds(graph[rank].estimate) / offers[node].speed;
  };
  const auto is_free_soon = [&](const FreeTimes& times) {
    return !times.empty() && times.top() < to_seconds(horizon);
  };
  for (const int rank : order) {
    if (ranks[rank].state == Standing::State::kDone) continue;
    ends[rank] = std::numeric_limits<double>::infinity();
    const int own = ranks[rank].node;
    const bool stays = own != kNowhere && (ranks[rank].state == Standing::State::kPinned ||
                                           std::ranges::none_of(cores, is_free_soon));
    for (int node = 0; node < std::ssize(offers); ++node) {
      if (cores[node].empty() || (stays && node != own)) continue;
      if (const double end = end_on(rank, node); end < ends[rank]) {
        ends[rank] = end;
        nodes[rank] = node;
      }
    }
    cores[nodes[rank]].pop();
    cores[nodes[rank]].push(ends[rank]);
  }
  return nodes;
}

}  // namespace gantry::mpi
