#include "core/simulate/simulation.h"

#include <algorithm>
#include <utility>

#include "core/schedule/fit.h"
#include "core/simulate/arithmetic.h"

namespace gantry::simulate {
namespace {

/// Programs take their memory as they start.
constexpr Duration kTimeToRunOut = std::chrono::seconds(1);
constexpr int kInput = -1;

Timeline empty_timeline(const Scenario& scenario, Policy policy) {
  Timeline timeline;
  timeline.workflow = scenario.name;
  timeline.policy = name_of(policy);
  timeline.backend = "simulated";
  timeline.is_prediction = true;
  timeline.nodes = scenario.nodes;
  for (const Node& node : scenario.nodes) timeline.capacity += node.total();
  std::set<std::string> named;
  for (const Recipe& recipe : scenario.recipes) {
    for (const Stage& stage : recipe.workflow.stages) {
      if (!named.insert(stage.name).second) continue;
      timeline.stages.push_back(stage.name);
      // Workflows may share a stage's name, and differ in what it follows.
      timeline.after.push_back(scenario.recipes.size() == 1 ? stage.after : std::vector<int>{});
    }
  }
  return timeline;
}

}  // namespace

Simulation::Simulation(Scenario scenario, const Settings& settings)
    : world_(std::make_shared<World>(std::move(scenario))),
      planning_(world_->scenario(), settings),
      network_(world_->scenario()),
      timeline_(empty_timeline(world_->scenario(), settings.policy)),
      tasks_(world_->scenario().scans.size()),
      ways_(tasks_.size()),
      scans_left_(std::ssize(tasks_)) {
  const Scenario& own = world_->scenario();
  for (const Node& node : own.nodes) {
    if (!network_.reaches(static_cast<int>(nodes_.size()))) {
      throw Error("No links lead from `{}` to `{}`.", own.nodes[0].name, node.name);
    }
    nodes_.push_back({NodeModel(node)});
  }
  for (int i = 0; i < std::ssize(own.scans); ++i) {
    events_.insert({own.scans[i].arrival, Event::kArrival, i});
  }
  for (int i = 0; i < std::ssize(own.outages); ++i) {
    events_.insert({own.outages[i].start, Event::kNodeDown, i});
    if (own.outages[i].end) events_.insert({*own.outages[i].end, Event::kNodeUp, i});
  }
  timeline_.spans.reserve(world_->task_count());
  scheduler_.add_run(kRun, world_->run_order(settings.policy));
}

bool Simulation::advance() {
  retime();
  std::optional<Duration> next = network_.next_event();
  if (!events_.empty() && (!next || events_.begin()->time < *next)) next = events_.begin()->time;
  if (!next || scans_left_ == 0) return false;
  now_ = checked_time(std::max(now_, *next).count());
  while (!events_.empty() && events_.begin()->time <= now_) {
    handle(events_.extract(events_.begin()).value());
  }
  for (const Flows::Id flow : network_.advance(now_, timeline_.transfers)) {
    for (const Id id : std::exchange(copies_.at(arriving_.extract(flow).mapped()), {})) {
      if (--attempts_.at(id).missing == 0) compute(id);
    }
  }
  return true;
}

std::vector<Placement> Simulation::decide() {
  planning_.answer(scheduler_, now_);
  std::vector<Placement> placements = scheduler_.decide(now_);
  for (const Placement& placement : placements) launch(placement);
  return placements;
}

Placement Simulation::start(const TaskKey& task, const Grant& place) {
  const Placement placement = scheduler_.start(task, place);
  launch(placement);
  return placement;
}

std::vector<bool> Simulation::done(int scan) const {
  std::vector<bool> result(world_->recipe_of(scan).workflow.stages.size());
  for (std::size_t i = 0; i < tasks_[scan].size(); ++i) result[i] = tasks_[scan][i].node >= 0;
  return result;
}

void Simulation::handle(const Event& event) {
  const auto subject = static_cast<int>(event.subject);
  if (event.kind == Event::kTaskEnd) {
    SimulatedNode& node = nodes_[subject];
    node.next_end = {};
    for (auto next = node.model.next_end(); next && next->first <= now_;
         next = node.model.next_end()) {
      end(next->second);
    }
  } else if (event.kind == Event::kOutOfMemory) {
    if (attempts_.contains(event.subject)) end(event.subject);
  } else if (event.kind == Event::kArrival) {
    arrive(subject);
  } else {
    set_down(world_->scenario().outages[subject].node, event.kind == Event::kNodeDown);
  }
}

void Simulation::arrive(int scan) {
  const Scan& own = world_->scenario().scans[scan];
  ways_[scan] = world_->estimates(scan);
  tasks_[scan].resize(ways_[scan][0]->steps.size());
  scheduler_.add_scan({kRun, scan}, {ways_[scan], {}, own.is_urgent, own.deadline});
}

void Simulation::set_down(int node, bool is_down) {
  int& outages = nodes_[node].outages;
  if (is_down ? outages++ > 0 : --outages > 0) return;
  const std::string& name = world_->scenario().nodes[node].name;
  scheduler_.set_down(name, is_down);
  timeline_.markers.push_back({now_, name + (is_down ? " fails" : " returns"), name,
                               is_down ? NodeState::kGone : NodeState::kUp});
  if (!is_down) return;
  std::erase_if(arriving_, [&](const auto& entry) {
    if (entry.second.node != node) return false;
    network_.cancel(entry.first, now_);
    copies_.erase(entry.second);
    return true;
  });
  for (auto next = attempts_.begin(); next != attempts_.end();) {
    auto& [id, attempt] = *next++;
    if (attempt.node != node) continue;
    attempt.fate = Fate::kLost;
    end(id);
  }
}

void Simulation::launch(const Placement& placement) {
  const auto& [task, grant, way, choice] = placement;
  const Node& node = world_->scenario().nodes[grant.node];
  const Gpu* gpu = grant.gpu ? &node.gpus[*grant.gpu] : nullptr;
  const Work& work = *ways_[task.scan][way];
  const Step& step = work.steps[task.stage];
  const Id id = std::ssize(timeline_.spans);
  Span& span = timeline_.spans.emplace_back();
  fates_.emplace_back();
  span.attempt = id + 1;
  span.instance = task.scan + 1;
  span.stage = world_->recipe_of(task.scan).workflow.stages[task.stage].name;
  span.node = node.name;
  span.gpu = grant.gpu;
  span.threads = grant.threads();
  span.start = span.end = now_;
  span.reserved = grant.amounts;

  const World::Truth truth = world_->truth(task, way);
  const std::int64_t asked = step.demand.cells[Column::kCpu].of(node.cores * kWhole);
  const auto threads = static_cast<int>(std::clamp<std::int64_t>(
      grant.amounts[Column::kCpu] / std::max(asked, kWhole), 1, step.demand.useful_cores));
  Attempt& attempt = attempts_[id] = {task, way, grant.node};
  attempt.truth = {amounts_on(truth.demand, node, gpu), grant.gpu,
                   scaled_up(truth.timing.with(threads, 0), kWhole, node.speed),
                   truth.timing.slowdown};
  attempt.truth.need[Column::kCpu] *= threads;
  // A table that grants a GPU task no GPU leaves it no memory to take.
  if (!gpu && truth.demand.needs_gpu()) attempt.truth.need[Column::kGpuMemory] = 1;
  if (const auto share = world_->fails_after(task, tasks_[task.scan][task.stage].failures)) {
    attempt.fate = Fate::kFails;
    attempt.truth.alone = scaled_down(attempt.truth.alone, *share, kWhole);
  }

  if (step.after.empty()) fetch(id, {task.scan, kInput, grant.node}, 0, work.input);
  for (const int parent : step.after) {
    fetch(id, {task.scan, parent, grant.node}, tasks_[task.scan][parent].node,
          work.steps[parent].output);
  }
  if (attempt.missing == 0) compute(id);
}

void Simulation::fetch(Id id, const Copy& copy, int source, Bytes size) {
  if (source == copy.node || size == Bytes{}) return;
  const auto [place, is_new] = copies_.try_emplace(copy);
  if (!is_new && place->second.empty()) return;
  if (is_new) arriving_[network_.send(source, copy.node, size, now_)] = copy;
  place->second.push_back(id);
  ++attempts_.at(id).missing;
}

// Where memory runs out, those who took more than they reserved fail first, and else the newcomer.
void Simulation::compute(Id id) {
  Attempt& attempt = attempts_.at(id);
  SimulatedNode& node = nodes_[attempt.node];
  attempt.began = now_;
  fetching_time_ += now_ - timeline_.spans[id].start;
  const auto overruns = [&](Id other, Column column) {
    const NodeModel::Task& truth = attempts_.at(other).truth;
    return truth.need[column] > timeline_.spans[other].reserved[column] &&
           (!is_per_gpu(column) || truth.gpu == attempt.truth.gpu);
  };
  while (const auto column = node.model.lacks_room(attempt.truth)) {
    const auto culprit = std::find_if(node.overrunning.rbegin(), node.overrunning.rend(),
                                      [&](Id other) { return overruns(other, *column); });
    if (overruns(id, *column) || culprit == node.overrunning.rend()) return run_out_of_memory(id);
    run_out_of_memory(*culprit);
  }
  attempt.phase = Phase::kComputing;
  node.model.start(id, attempt.truth, now_);
  changed_nodes_.insert(attempt.node);
  if (overruns(id, Column::kMemory) || overruns(id, Column::kGpuMemory)) {
    node.overrunning.insert(id);
  }
}

void Simulation::run_out_of_memory(Id id) {
  stop_computing(id);
  Attempt& attempt = attempts_.at(id);
  attempt.fate = Fate::kOutOfMemory;
  attempt.phase = Phase::kFailing;
  const Duration time = attempt.began + std::min(kTimeToRunOut, attempt.truth.alone);
  events_.insert({std::max(now_, time), Event::kOutOfMemory, id});
}

void Simulation::stop_computing(Id id) {
  const Attempt& attempt = attempts_.at(id);
  if (attempt.phase != Phase::kComputing) return;
  nodes_[attempt.node].model.stop(id);
  nodes_[attempt.node].overrunning.erase(id);
  changed_nodes_.insert(attempt.node);
  const Amounts& need = attempt.truth.need;
  Span& span = timeline_.spans[id];
  const Duration busy = std::min(attempt.truth.alone, now_ - attempt.began);
  span.peak = {scaled_down(busy, need[Column::kCpu], kWhole), {need[Column::kMemory]}};
  if (span.gpu) span.peak.gpu_memory = {need[Column::kGpuMemory]};
  if (attempt.began > span.start) span.samples.push_back({attempt.began});
  span.samples.push_back({now_, span.peak});
}

void Simulation::end(Id id) {
  stop_computing(id);
  const Attempt attempt = attempts_.extract(id).mapped();
  Span& span = timeline_.spans[id];
  fates_[id] = attempt.fate;
  span.end = now_;
  span.outcome = attempt.fate == Fate::kDone   ? Outcome::kDone
                 : attempt.fate == Fate::kLost ? Outcome::kInterrupted
                                               : Outcome::kFailed;
  scheduler_.finish(attempt.task, ending_of(attempt), now_);
  const int scan = attempt.task.scan;
  if (attempt.fate == Fate::kOutOfMemory) scheduler_.revise_scan({kRun, scan}, ways_[scan]);
  if (scheduler_.is_active({kRun, scan})) return;
  scheduler_.remove_scan({kRun, scan});
  ways_[scan] = {};
  copies_.erase(copies_.lower_bound({scan, kInput}), copies_.lower_bound({scan + 1, kInput}));
  --scans_left_;
}

// A lost node, and a reservation that can be raised, cost the task none of its retries.
Scheduler::Ending Simulation::ending_of(const Attempt& attempt) {
  const TaskKey& task = attempt.task;
  TaskState& state = tasks_[task.scan][task.stage];
  if (attempt.fate == Fate::kDone) {
    state.node = attempt.node;
    return Scheduler::Ending::kDone;
  }
  if (attempt.fate == Fate::kLost) return Scheduler::Ending::kAgain;
  if (attempt.fate == Fate::kOutOfMemory) {
    if (auto ways = world_->raised(task, attempt.way, ways_[task.scan])) {
      ways_[task.scan] = std::move(*ways);
      return Scheduler::Ending::kAgain;
    }
  }
  return ++state.failures > world_->scenario().retries ? Scheduler::Ending::kFailed
                                                       : Scheduler::Ending::kAgain;
}

void Simulation::retime() {
  for (const int index : std::exchange(changed_nodes_, {})) {
    SimulatedNode& node = nodes_[index];
    if (node.next_end) events_.erase({*node.next_end, Event::kTaskEnd, index});
    node.model.settle(now_);
    const auto next = node.model.next_end();
    node.next_end = next ? std::optional(next->first) : std::nullopt;
    if (next) events_.insert({next->first, Event::kTaskEnd, index});
  }
}

}  // namespace gantry::simulate
