#include "core/schedule/spread.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace gantry {
namespace {

// So that the cost does not grow with the cohort.
constexpr int kMostLookedAt = 256;
constexpr int kMostSentAhead = 4;
// Less than this costs a task nothing to wait for.
constexpr Duration kWorthSendingAhead = std::chrono::milliseconds(2);
constexpr Duration kWorthATwin = std::chrono::seconds(1);

/// The first ready tasks, in the order in which the policy will try them.
std::vector<TaskKey> next_tasks(const RunState& run, const Agenda& agenda) {
  std::vector<TaskKey> tasks;
  const std::size_t most = std::min<std::size_t>(kMostLookedAt, run.ready().size());
  if (run.policy() == Policy::kAuto) {
    for (const Agenda::Entry& entry : agenda.entries()) {
      if (tasks.size() == most) break;
      const TaskKey task{entry.scan, run.id(), entry.stage};
      if (run.state(task) == TaskState::kReady) tasks.push_back(task);
    }
    return tasks;
  }
  for (auto rank = run.ready().begin(); tasks.size() < most; ++rank)
    tasks.push_back(run.key(*rank));
  return tasks;
}

}  // namespace

Duration time_needed(const RunState& run, const TaskKey& task, int node) {
  Duration time = run.expected(task, node, 1);
  // That other stages were quick says nothing certain of this one.
  if (!run.is_timed(task)) time = std::max(time, run.estimate(task, node, 1));
  return time * 5 / 4 + std::chrono::seconds(2);
}

std::vector<Placement> prefetches(const View& view, const Agenda& agenda) {
  const RunState& run = view.run;
  if (run.sites.size() == 1) return {};
  std::vector<int> ahead(run.sites.size());
  std::set<int> scans;
  std::vector<TaskKey> unsent;
  for (const TaskKey& task : next_tasks(run, agenda)) {
    if (run.step(task).at_home || view.hold_on(task) || !scans.insert(task.scan).second) continue;
    const int keeper = run.keeper_of(task);
    if (keeper < 0) unsent.push_back(task);
    // A node whose own scans wait has no need of another yet.
    if (keeper > 0) ++ahead[keeper];
  }
  std::vector<Placement> placements;
  for (const TaskKey& task : unsent) {
    std::optional<Grant> best;
    view.each_place(task, [&](const Grant& place) {
      const int most = std::clamp(run.order().nodes[place.node].cores, 1, kMostSentAhead);
      if (place.node == 0 || ahead[place.node] >= most) return;
      if (!best || ahead[place.node] < ahead[best->node]) best = place;
    });
    if (!best || run.fetching(task, best->node) < kWorthSendingAhead) break;
    ++ahead[best->node];
    placements.push_back({task, *best, run.scan(task.scan).way});
  }
  return placements;
}

std::optional<Grant> place_for_twin(const View& view, const TaskKey& task, bool is_lost) {
  const RunState& run = view.run;
  const Running& first = view.floor.running.at(task);
  if (run.step(task).at_home || run.scan(task.scan).is_paused) return {};
  const bool may_race =
      run.ready().empty() && run.is_timed(task) && run.policy() != Policy::kSerial;
  if (!is_lost && !may_race) return {};
  // Twice as soon, since half of all tasks take longer than expected.
  Duration soonest = is_lost ? Duration::max() : (first.left(view.now) - kWorthATwin) / 2;
  std::optional<Grant> best;
  for (int node = 0; node < std::ssize(run.sites) && soonest > Duration::zero(); ++node) {
    if (node == first.grant.node || view.barred_by(task, node)) continue;
    view.each_place_on(task, node, [&](const Grant& place) {
      const Duration time = run.expected(task, node, 1);
      if (time >= soonest || !view.has_room(place)) return;
      soonest = time;
      best = place;
    });
  }
  return best;
}

Backlog backlog_of(const RunState& run, const Node& node) {
  Backlog backlog{run.scans_left()};
  const Amounts capacity = node.total();
  for (const Column column : kColumns) {
    if (capacity[column] == 0) continue;
    const double time = run.left()[column] * run.capacity()[column] / capacity[column];
    backlog.work = std::max(backlog.work, Duration(std::llround(time)));
  }
  backlog.waiting = std::ssize(run.ready());
  int looked = 0;
  for (const Rank& rank : run.ready()) {
    if (++looked > kMostLookedAt) break;
    const TaskKey task = run.key(rank);
    if (run.step(task).at_home) {
      --backlog.waiting;
    } else {
      backlog.longest = std::max(backlog.longest, time_needed(run, task, 0));
    }
  }
  return backlog;
}

}  // namespace gantry
