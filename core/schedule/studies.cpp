// From an agenda to a problem for the planner, and from its plan back.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/schedule/agenda.h"

namespace gantry {
namespace {

// The plan is repaired when tasks have been off by this share of the time that is left, in all.
constexpr double kMostDrift = 0.05;
// And no sooner than one in so many of its tasks has started, since a study costs by their number.
constexpr int kTasksPerStart = 8;
constexpr std::int64_t kRepairWeight = kWhole / 100;
// A deadline is safe when the plan meets it with this much to spare.
constexpr double kDeadlineMargin = 1.15;

Duration times(double factor, Duration time) {
  return std::chrono::duration_cast<Duration>(factor * time);
}

/// Writes tasks as jobs on one node as large as all that take tasks. A home that runs only its own
/// steps is a second one, or a plan would leave those for the end, while the others stand idle.
class Draft {
 public:
  Draft(const View& view, Study& study) : view_(view), run_(view.run), study_(study) {
    Amounts pooled;
    int nodes = 0;
    for (std::size_t i = 0; i < run_.sites.size(); ++i) {
      if (view.floor.ledger[run_.sites[i].node.tank].is_down || is_closed(i)) continue;
      const Node& node = run_.order().nodes[i];
      pooled += node.total();
      add_bin(node.capacity());
      for (const Gpu& gpu : node.gpus) add_bin(part_of(node.capacity(&gpu), true));
      ++nodes;
    }
    study.problem.capacities.assign(pooled.values.begin(), pooled.values.end());
    if (is_closed(0)) {
      home_ = kColumns.size();
      std::ranges::copy(run_.order().nodes[0].total().values,
                        std::back_inserter(study.problem.capacities));
    }
    for (int kind = 0; const int most : run_.order().rules.at_most) {
      if (most > 0) {
        limits_[kind] = study.problem.capacities.size();
        study.problem.capacities.push_back(std::int64_t{most} * nodes);
      }
      ++kind;
    }
  }

  void add_running(const TaskKey& task, const Running& running) {
    add(task, running.grant.amounts, running.left(view_.now)).has_started = true;
  }

  /// Leaves out a task that waits for one that was left out.
  void add_unstarted(const TaskKey& task) {
    std::vector<int> after;
    if (!find_parents(task, after)) return;
    const int threads = threads_for(run_, task);
    Amounts amounts = run_.facts(task).amounts;
    if (threads > 1) amounts[Column::kCpu] = threads * kWhole;
    add(task, amounts, run_.expected(task, 0, threads)).after = std::move(after);
  }

  /// Tasks that were started under other limits must still fit.
  void finish() {
    for (const Column column : kColumns) keep_large_ones_apart(column);
    std::vector<std::int64_t>& capacities = study_.problem.capacities;
    for (std::size_t i = 0; i < capacities.size(); ++i) {
      std::int64_t held = 0;
      double work = 0;
      for (const planner::Job& job : study_.problem.jobs) {
        held += job.has_started ? job.needs[i] : 0;
        capacities[i] = std::max({capacities[i], held, job.needs[i]});
        work += static_cast<double>(job.duration) * job.needs[i];
        study_.horizon = std::max(study_.horizon, Duration(job.duration));
      }
      if (work > 0)
        study_.horizon = std::max(study_.horizon, Duration(std::llround(work / capacities[i])));
    }
    study_.hint.resize(study_.tasks.size());
    std::iota(study_.hint.begin(), study_.hint.end(), 0);
  }

 private:
  struct Group {
    int index;
    std::vector<int> jobs;  ///< Of each step, or -1.
  };

  bool is_closed(std::size_t node) const {
    const std::vector<Terms>& terms = run_.order().terms;
    return !terms.empty() && terms[node].is_closed;
  }

  void add_bin(const Amounts& capacity) {
    for (const Column column : kColumns) {
      bins_[column] += capacity[column] > 0 ? 1 : 0;
      largest_bin_[column] = std::max(largest_bin_[column], capacity[column]);
    }
  }

  /// Four GPUs do not hold five tasks of 70%, though their sum would.
  void keep_large_ones_apart(Column column) {
    const auto is_large = [&](const planner::Job& job) {
      return 2 * job.needs[static_cast<int>(column)] > largest_bin_[column];
    };
    if (bins_[column] < 2 || std::ranges::none_of(study_.problem.jobs, is_large)) return;
    study_.problem.capacities.push_back(bins_[column]);
    for (planner::Job& job : study_.problem.jobs) job.needs.push_back(is_large(job) ? 1 : 0);
  }

  bool find_parents(const TaskKey& task, std::vector<int>& after) {
    const ScanRecord& scan = run_.scan(task.scan);
    for (const int parent : run_.step(task).after) {
      if (scan.tasks[parent].state == TaskState::kDone) continue;
      const auto group = groups_.find(task.scan);
      if (group == groups_.end() || group->second.jobs[parent] < 0) return false;
      after.push_back(group->second.jobs[parent]);
    }
    return true;
  }

  planner::Job& add(const TaskKey& task, const Amounts& amounts, Duration length) {
    Group& group = groups_.try_emplace(task.scan, groups_.size()).first->second;
    group.jobs.resize(run_.scan(task.scan).tasks.size(), -1);
    group.jobs[task.stage] = study_.tasks.size();
    study_.tasks.push_back(task);
    // The planner takes a job of no length to need nothing.
    if (amounts != Amounts{}) length = std::max(length, Duration(1));
    planner::Job& job = study_.problem.jobs.emplace_back(planner::Job{length.count()});
    // With room for what `finish` adds.
    job.needs.reserve(study_.problem.capacities.size() + kColumns.size());
    job.needs.resize(study_.problem.capacities.size());
    std::ranges::copy(amounts.values, job.needs.begin() + (run_.step(task).at_home ? home_ : 0));
    if (const auto limit = limits_.find(run_.step(task).kind); limit != limits_.end()) {
      job.needs[limit->second] = 1;
    }
    job.group = group.index;
    return job;
  }

  const View& view_;
  const RunState& run_;
  Study& study_;
  std::size_t home_ = 0;  ///< The first of the resources that the steps at home draw on.
  std::map<int, std::size_t> limits_;  ///< The resource that stands for a kind's `at_most`.
  std::map<int, Group> groups_;
  Amounts bins_, largest_bin_;  ///< How many nodes or GPUs have each column, and the most of it.
};

}  // namespace

void Study::search(planner::Effort effort) {
  effort.steps = Cell{weight, true}.of(effort.steps);
  plan = planner::search(problem, effort, hint);
}

std::optional<Study> Agenda::wanted_study(const View& view) {
  const RunState& run = view.run;
  // What is left includes the batches to come, each of which plans the rest of this one anew.
  const Duration to_come(outside_.empty() ? 0 : std::llround(run.left().most()));
  const bool has_drifted = drift_ > times(kMostDrift, std::max(horizon_ - view.now, to_come)) &&
                           started_since_study_ * kTasksPerStart >= std::ssize(entries_);
  if (!is_doubted_ && !has_drifted) return {};
  started_since_study_ = 0;
  is_doubted_ = false;
  drift_ = {};

  Study study{run.id()};
  study.problem.jobs.reserve(view.floor.running.size() + entries_.size());
  Draft draft(view, study);
  for (const auto& [task, running] : view.floor.running) {
    if (task.run == run.id()) draft.add_running(task, running);
  }
  const std::size_t running = study.tasks.size();
  for (const Entry& entry : entries_) {
    const TaskKey task{entry.scan, run.id(), entry.stage};
    if (is_unstarted(run.state(task)) && !goes_first(run, entry.scan)) draft.add_unstarted(task);
  }
  const auto planned = static_cast<std::int64_t>(study.tasks.size() - running);
  const std::int64_t fresh = std::min(std::exchange(unstudied_, 0), planned);
  if (planned < 2) return {};
  draft.finish();
  // All the batches of a cohort together get one full search.
  const double part = burden_of_entered(run).most() / std::max(1.0, run.left().most());
  const std::int64_t share = outside_.empty() ? kWhole : std::llround(std::min(1.0, part) * kWhole);
  study.weight = std::max(Cell{share, true}.of(kRepairWeight), share * fresh / planned);
  study.time = view.now;
  study.edition = edition_;
  horizon_ = view.now + study.horizon;
  return study;
}

void Agenda::adopt(const Study& study, const RunState& run) {
  // The run may have ended and begun again meanwhile.
  if (std::ranges::max(study.tasks).scan >= std::ssize(run.scans())) return;
  // For each scan of the study, the job of each step that had not started, or -1.
  std::map<int, std::vector<int>> jobs;
  for (int job = 0; job < std::ssize(study.tasks); ++job) {
    if (study.problem.jobs[job].has_started) continue;
    std::vector<int>& steps = jobs[study.tasks[job].scan];
    steps.resize(std::max<int>(steps.size(), study.tasks[job].stage + 1), -1);
    steps[study.tasks[job].stage] = job;
  }
  const auto job_of = [&](const Entry& entry) {
    const auto scan = jobs.find(entry.scan);
    return scan == jobs.end() || entry.stage >= std::ssize(scan->second)
               ? -1
               : scan->second[entry.stage];
  };
  forget_started(run);
  // A scan that has gained a task since keeps its order, behind the others.
  bool is_whole = study.edition == edition_;
  for (const Entry& entry : entries_) {
    if (job_of(entry) >= 0) continue;
    jobs.erase(entry.scan);
    is_whole = false;
  }
  // Ties go by the study's own order, in which each task follows those that it depends on.
  std::vector<std::tuple<Duration, int, int, int>> order;
  for (const Entry& entry : entries_) {
    const int job = job_of(entry);
    order.emplace_back(job < 0 ? Duration::max() : study.time + Duration(study.plan.starts[job]),
                       job < 0 ? order.size() : job, entry.scan, entry.stage);
  }
  std::ranges::sort(order);
  for (std::size_t i = 0; const auto& [start, tie, scan, stage] : order) {
    entries_[i++] = {scan, stage, start};
  }
  horizon_ = study.time + Duration(study.plan.makespan);
  is_exact_ = is_whole && !has_missed_ && run.sites.size() == 1;
  press_deadlines(study, run);
  put_first_ones_first(run);
}

/// Earliest deadline first, for all scans that are due no later than one that the plan endangers.
void Agenda::press_deadlines(const Study& study, const RunState& run) {
  // The study left out the scans that go first.
  Burden first;
  for (const int scan : entered_) first.add(run.scan(scan).left, goes_first(run, scan) ? 1 : 0);
  Duration latest = Duration::min();
  for (std::size_t job = 0; job < study.tasks.size(); ++job) {
    const int scan = study.tasks[job].scan;
    const auto& deadline = run.scan(scan).deadline;
    if (!deadline || goes_first(run, scan)) continue;
    const Duration end(study.plan.starts[job] + study.problem.jobs[job].duration +
                       std::llround(first.most()));
    if (study.time + times(kDeadlineMargin, end) > *deadline) latest = std::max(latest, *deadline);
  }
  for (const int scan : entered_) {
    const auto& deadline = run.scan(scan).deadline;
    if (deadline && *deadline <= latest && pressed_.insert(scan).second) doubt();
  }
}

}  // namespace gantry
