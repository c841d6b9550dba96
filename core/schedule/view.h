// What a policy may ask about one run, and the one way in which it starts a task.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "core/schedule/run_state.h"
#include "core/schedule/scheduler.h"

namespace gantry {

struct Running {
  Grant grant;
  int tank = 0, gpu_tank = -1;
  int kind = 0;
  int threads = 1;  ///< As in `Timing::with`.
  Duration start{}, estimated{}, expected{};

  /// A task that is overdue is taken to need as long again as it is late.
  Duration left(Duration now) const { return std::chrono::abs(start + expected - now); }
};

/// What the runs share.
struct Floor {
  Ledger ledger;
  std::map<TaskKey, Running> running;
};

class View {
 public:
  View(const Floor& floor, const RunState& run, Duration now) : floor(floor), run(run), now(now) {}

  /// Calls `visit` with what the task would hold on each node, or each GPU, that admits it and is
  /// large enough. A task leaves the node that has its files only if they travel in less time
  /// than it takes.
  template <class Visit>
  void each_place(const TaskKey& task, Visit visit) const {
    const int anchor = anchor_of(task);
    const int nodes = run.step(task).at_home ? 1 : std::ssize(run.sites);
    for (int node = 0; node < nodes; ++node) {
      if (may_go(task, anchor, node)) each_place_on(task, node, visit);
    }
  }

  /// As `each_place`, for those that have room now. A view remembers which nodes are too full for
  /// a step, since it sees no room being freed.
  template <class Visit>
  void each_vacancy(const TaskKey& task, Visit visit) const {
    const auto if_vacant = [&](const Grant& grant) {
      if (has_room(grant)) visit(grant);
    };
    if (!has_many_nodes()) return each_place(task, if_vacant);
    const std::vector<int>& nodes = nodes_with_room(run.step(task));
    const int anchor = nodes.empty() ? -1 : anchor_of(task);
    for (const int node : nodes) {
      if (may_go(task, anchor, node)) each_place_on(task, node, if_vacant);
    }
  }

  template <class Visit>
  void each_place_on(const TaskKey& task, int node, Visit&& visit) const {
    if (admits(task, node)) each_grant(run.step(task).demand, node, visit);
  }

  /// Then a decision cannot afford to look at each node for each task.
  bool has_many_nodes() const { return run.sites.size() > kFewNodes; }
  /// The node that has the task's files, if it could run there once the run's tasks end. Or -1.
  int anchor_of(const TaskKey& task) const;
  bool may_go(const TaskKey& task, int anchor, int node) const {
    return anchor < 0 || node == anchor || run.fetching(task, node) <= run.step(task).timing.alone;
  }

  Amounts free(const Grant& place) const {
    return floor.ledger.free(run.sites[place.node], place.gpu);
  }
  bool has_room(const Grant& grant) const;
  /// False when no node has a core's part left for any step of the run.
  bool has_any_room() const;
  /// What holds a ready task back on any node: the serial policy, pacing, or its turn.
  std::optional<Wait::Reason> hold_on(const TaskKey& task) const;
  /// The kind of running task that the run's rules keep it from, on this node.
  std::optional<int> barred_by(const TaskKey& task, int node) const;
  /// Lower is better: how busy the place's GPU is, and then its cores.
  std::array<std::int64_t, 3> bustle(const Grant& place) const;
  /// Where a ready task could start now: where it would end first, and then the least busy.
  std::optional<Grant> place_now(const TaskKey& task) const;
  Wait why_waiting(const TaskKey& task) const;

  const Floor& floor;
  const RunState& run;
  Duration now;

 private:
  static constexpr std::size_t kFewNodes = 16;

  template <class Visit>
  void each_grant(const Demand& demand, int node, Visit&& visit) const {
    const int gpus = std::ssize(run.order().nodes[node].gpus);
    for (int gpu = demand.needs_gpu() ? 0 : -1; gpu < (demand.needs_gpu() ? gpus : 0); ++gpu) {
      if (const auto grant = grant_on(demand, node, gpu)) visit(*grant);
    }
  }
  /// Whether the node is up, open to the task, and there for long enough.
  bool admits(const TaskKey& task, int node) const;
  std::optional<Grant> grant_on(const Demand& demand, int node, int gpu) const;
  const std::vector<int>& nodes_with_room(const Step& step) const;

  mutable std::map<const Step*, std::vector<int>> roomy_;
};

/// Charges an attempt at the task to its node.
Running occupy(Floor& floor, RunState& run, const TaskKey& task, const Grant& grant, Duration now);

/// One run's part of a decision.
class Round : public View {
 public:
  Round(Floor& floor, RunState& run, Duration now, std::vector<Placement>& placements)
      : View(floor, run, now), floor_(floor), run_(run), placements_(placements) {}

  void start(const TaskKey& task, const Grant& grant, const Choice& choice = {});
  /// Starts it where `place_now` says, with its scan's part of the idle cores.
  bool try_start(const TaskKey& task, const Choice& choice = {Choice::Reason::kFits});
  /// After the last `try_start`: hands out the cores that rounding left over.
  void share_out_the_rest();

 private:
  void add_idle_cores(Placement& placement, bool rounds_up);

  Floor& floor_;
  RunState& run_;
  std::vector<Placement>& placements_;
  std::size_t first_ = placements_.size();
};

}  // namespace gantry
