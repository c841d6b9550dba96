#include "core/run/active_run.h"

#include <algorithm>
#include <utility>

#include "core/base/error.h"
#include "core/run/makers.h"
#include "core/run/provenance.h"

namespace gantry {
namespace fs = std::filesystem;

std::vector<bool> ActiveRun::Entry::unfinished() const {
  std::vector<bool> stages(tasks.size());
  for (std::size_t i = 0; i < tasks.size(); ++i) stages[i] = tasks[i] != TaskState::kDone;
  return stages;
}

ActiveRun::ActiveRun(Commons& commons, const Fleet& fleet, RunId id, const Builtins& builtins,
                     const Node& machine, Environment environment)
    : commons_(commons),
      id_(id),
      reach_(fleet, limited(machine, commons.store.run(id).settings.limits),
             commons.store.run(id).settings),
      environment_(std::move(environment)),
      clock_offset_(commons.store.last_end(id) - commons.now()) {
  // For a task that runs `gantry`, from another folder.
  environment_["GANTRY_HOME"] = commons.home.folder();
  RunSettings settings = commons.store.run(id).settings;
  ways_.emplace_back(Recipe(settings, builtins), commons.store, node());
  if (std::exchange(settings.uses_cuda, false)) {
    ways_.emplace_back(Recipe(settings, builtins), commons.store, node());
  }
  commons_.store.note_capacity(id, node());
  commons_.scheduler.add_run(id, reach_.order(recipe()));
}

void ActiveRun::load() {
  ration_ = {};  // To resume is to ask for another try.
  const std::size_t known = new_.size();
  for (Scan& stored : commons_.store.scans(id_)) {
    if (stored.position == scan_count()) {
      scans_.push_back({stored});
      tally_.add(stored.state);
    }
    Entry& entry = scans_.at(stored.position);
    if (entry.phase != Phase::kSettled && entry.scan.state == ScanState::kWaiting) continue;
    tally_.add(entry.scan.state, -1);
    if (entry.phase == Phase::kSettled) {
      entry = {std::move(stored)};
      if (entry.scan.state == ScanState::kWaiting) {
        entry.phase = Phase::kNew;
        new_.push_back(entry.scan.position);
        ++unsettled_;
      }
    } else if (stored.state == ScanState::kWaiting) {
      // Retried while its other tasks still run.
      entry.scan.state = ScanState::kWaiting;
      tasks_to_do_ += std::ranges::count(entry.tasks, TaskState::kFailed);
      std::ranges::replace(entry.tasks, TaskState::kFailed, TaskState::kToDo);
      entry.shortfalls.clear();
      commons_.scheduler.revive(key(entry));
      entry.scan.cause.clear();
      update_pause(entry);
    }
    tally_.add(entry.scan.state);
  }
  // The scan that was hurried last must be so again.
  std::stable_sort(new_.begin() + known, new_.end(),
                   [&](int a, int b) { return scan(a).urgency < scan(b).urgency; });
}

void ActiveRun::admit_scans() {
  if (is_halted_) return;
  for (const int position : std::exchange(new_, {})) {
    Entry& entry = scans_[position];
    if (entry.phase != Phase::kNew) continue;
    if (commons_.busy.insert(entry.scan.instance).second) {
      admit(entry);
    } else {
      blocked_.emplace(entry.scan.instance, position);
    }
  }
}

void ActiveRun::wake(std::int64_t instance) {
  while (const auto scan = blocked_.extract(instance)) new_.push_back(scan.mapped());
}

bool ActiveRun::is_stopped(const Entry& entry) const {
  const bool moves_to_cpu = !entry.remark.empty() && entry.way != kOnCpu;
  return is_halted_ || moves_to_cpu || entry.must_restart ||
         entry.scan.state == ScanState::kCancelled;
}

void ActiveRun::update_pause(const Entry& entry) {
  commons_.scheduler.pause(key(entry),
                           is_stopped(entry) || entry.scan.is_paused || entry.lacks_room);
}

void ActiveRun::note_reason(Entry& entry, const std::string& reason) {
  std::string& cause = entry.scan.cause;
  if (entry.scan.state != ScanState::kWaiting || cause.find(reason) != std::string::npos) return;
  cause += (cause.empty() ? "" : "; ") + reason;
  commons_.store.update_scan(id_, entry.scan);
}

void ActiveRun::admit(Entry& entry) {
  entry.phase = Phase::kAdmitted;
  entry.way = entry.remark.empty() ? 0 : kOnCpu;
  entry.size = ways_[0].needs.size_of(entry.scan);
  std::vector<bool> missing;
  try {
    missing = choose_ways(entry);
    if (entry.scan.cause.empty() && std::ranges::count(missing, true) > 0) {
      note_reason(entry, why_out_of_date(recipe(), entry.scan));
    }
  } catch (const std::exception& error) {
    announce(entry, ScanState::kFailed, cause_of(error));
    return settle(entry);
  }
  ScanOrder order{works(entry), missing, recipe().settings().is_urgent};
  order.done.flip();
  if (const auto deadline = recipe().settings().deadline) {
    order.deadline = commons_.now() + std::chrono::seconds(*deadline - std::time(nullptr));
  }
  entry.tasks.clear();
  for (const bool is_missing : missing) {
    entry.tasks.push_back(is_missing ? TaskState::kToDo : TaskState::kDone);
    tasks_to_do_ += is_missing ? 1 : 0;
  }
  commons_.scheduler.add_scan(key(entry), order);
  if (entry.scan.urgency != 0) commons_.scheduler.hurry(key(entry));
  entry.lacks_room = applied_ration_.has_value();
  if (entry.scan.is_paused || entry.lacks_room) update_pause(entry);
  next_outlook_ = {};
  advance(entry);
}

AttemptPlan ActiveRun::plan_for(const Placement& placement) {
  Entry& entry = scans_[placement.task.scan];
  const Grant& grant = placement.grant;
  const Node& node = reach_.nodes()[grant.node];
  const int index = placement.task.stage;
  const Stage& stage = recipe().stage(index);
  // What the user stated holds, even where learning has lowered its reservation.
  const int least_threads = stage.is_builtin() ? 1 : recipe().stated_threads(index, node);
  Action action{stage.name,
                stage.builtin,
                recipe().command(index),
                entry.scan.id,
                grant.amounts,
                std::max(least_threads, grant.threads()),
                grant.gpu ? std::optional(node.gpus[*grant.gpu]) : std::nullopt,
                recipe().settings().device == Device::kCpu,
                stage.timeout};
  return {&environment_,     files(entry), index,
          std::move(action), stock(entry), reach_.machine(grant.node)};
}

AttemptPlan ActiveRun::start_task(const Placement& placement) {
  Entry& entry = scans_[placement.task.scan];
  entry.way = entry.ways[placement.way];
  ++entry.running;
  AttemptPlan plan = plan_for(placement);
  if (entry.phase == Phase::kBegun) return plan;
  try {
    plan.files.begin(entry.unfinished());
    if (recipe().workflow().has_builtins()) plan.files.remark(entry.remark);
    entry.phase = Phase::kBegun;
  } catch (const std::exception& error) {
    plan.obstacle = cause_of(error);
  }
  return plan;
}

void ActiveRun::end_task(const TaskKey& task, const AttemptEnd& result, const Span& span,
                         std::int64_t crowd) {
  Entry& entry = scans_[task.scan];
  --entry.running;
  auto ending = Scheduler::Ending::kAgain;
  if (result.outcome == Outcome::kDone) {
    ending = Scheduler::Ending::kDone;
    entry.tasks[task.stage] = TaskState::kDone;
    if (!result.has_waited) learn(entry, task.stage, span, crowd);
    if (result.outdates) {
      note_reason(entry, fmt::format("`{}` gave other files than before", span.stage));
      entry.must_restart = true;
      update_pause(entry);
    }
    if (ways_[entry.way].needs.learn_sizes(result.sizes)) revise_scans();
  } else if (result.lacked_room) {
    // A task in doubt twice may fill the disk itself, and must not do so without end.
    if (!result.is_in_doubt || !entry.doubted.insert(task.stage).second)
      note_lack(entry, *result.lacked_room, span);
  } else if (entry.scan.state != ScanState::kCancelled &&
             (result.fault != AttemptEnd::Fault::kNone
                  ? !bears_fault(entry, result)
                  : result.outcome == Outcome::kFailed &&
                        !(result.lacked && makes_up_for(entry, task.stage, result, span)))) {
    ending = Scheduler::Ending::kFailed;
    entry.tasks[task.stage] = TaskState::kFailed;
    announce(entry, ScanState::kFailed, result.cause, result.log);
  }
  if (ending != Scheduler::Ending::kAgain) {
    ++tasks_ended_;
    --tasks_to_do_;
  }
  commons_.scheduler.finish(task, ending, commons_.now());
  last_end_ = {task.scan, now()};
  advance(entry);
  apply_ration();
}

void ActiveRun::advance(Entry& entry) {
  if (entry.running > 0) return;
  const bool has_more = commons_.scheduler.is_active(key(entry));
  if (entry.scan.state != ScanState::kWaiting) {
    if (!has_more || is_stopped(entry)) settle(entry);
  } else if (!has_more) {
    settle(entry);
  } else if (is_stopped(entry) && !is_halted_) {
    withdraw(entry);
    admit(entry);
  }
}

bool ActiveRun::cancel(int position) {
  Entry& entry = scans_.at(position);
  if (entry.phase == Phase::kSettled || entry.scan.state == ScanState::kCancelled) return false;
  announce(entry, ScanState::kCancelled);
  if (entry.phase == Phase::kNew) {
    settle(entry);
  } else {
    commons_.scheduler.pause(key(entry), true);
    advance(entry);
  }
  return true;
}

void ActiveRun::pause(int position, bool is_paused) {
  Entry& entry = scans_.at(position);
  if (entry.phase == Phase::kSettled || entry.scan.is_paused == is_paused) return;
  entry.scan.is_paused = is_paused;
  commons_.store.update_turn(id_, entry.scan);
  if (!entry.ways.empty()) update_pause(entry);
  next_outlook_ = {};
}

void ActiveRun::hurry(int position) {
  Entry& entry = scans_.at(position);
  if (entry.phase == Phase::kSettled) return;
  entry.scan.urgency = std::chrono::system_clock::now().time_since_epoch() / Duration(1);
  commons_.store.update_turn(id_, entry.scan);
  if (!entry.ways.empty()) commons_.scheduler.hurry(key(entry));
  next_outlook_ = {};
}

void ActiveRun::halt() {
  is_halted_ = true;
  for (Entry& entry : scans_) {
    if (entry.ways.empty()) continue;
    commons_.scheduler.pause(key(entry), true);
    advance(entry);
  }
}

void ActiveRun::close() {
  for (const Entry& entry : scans_) {
    if (!entry.ways.empty()) commons_.release(entry.scan.instance);
  }
  commons_.scheduler.remove_run(id_);
}

/// From the scheduler.
void ActiveRun::withdraw(Entry& entry) {
  if (entry.ways.empty()) return;
  commons_.scheduler.remove_scan(key(entry));
  tasks_to_do_ -= std::ranges::count(entry.tasks, TaskState::kToDo);
  entry.ways.clear();
  entry.raised = nullptr;
  entry.shortfalls.clear();
  entry.must_restart = false;
  entry.stock = nullptr;
  stocked_.erase(entry.scan.position);
}

void ActiveRun::settle(Entry& entry) {
  withdraw(entry);
  // A new scan's files may be in another run's hands.
  if (entry.phase != Phase::kNew) {
    try {
      tidy(entry);
    } catch (const std::exception& error) {
      // The scan stays waiting, and `drive` starts the run again when there is room.
      const Room room = room_at(recipe().settings().output);
      if (entry.scan.state == ScanState::kWaiting && is_for_lack_of(room, cause_of(error))) throw;
      announce(entry, ScanState::kFailed, cause_of(error), entry.scan.log);
    }
    commons_.release(entry.scan.instance);
  }
  if (entry.scan.state == ScanState::kWaiting) announce(entry, ScanState::kDone, entry.scan.cause);
  --unsettled_;
  entry.phase = Phase::kSettled;
  entry.tasks = {};
}

void ActiveRun::tidy(const Entry& entry) {
  const ScanFiles scan = files(entry);
  bool doubts_builtins = false, lacks_surfaces = false;
  // Built-in stages remake theirs in seconds, and a cancelled cohort's would fill the disk.
  bool has_dear_intermediates = false;
  for (int i = 0; i < std::ssize(entry.tasks); ++i) {
    const Stage& stage = recipe().stage(i);
    if (stage.is_builtin() && entry.tasks[i] == TaskState::kFailed) {
      (is_only_for_surfaces(recipe().workflow(), i) ? lacks_surfaces : doubts_builtins) = true;
    }
    has_dear_intermediates |= !stage.is_builtin() && !stage.intermediates.empty();
  }
  if (std::ranges::count(entry.tasks, TaskState::kFailed) > 0) {
    std::vector<bool> stale = entry.unfinished();
    // A later built-in stage may find the earlier ones' numbers wrong, so none of them stands.
    for (int i = 0; i < recipe().stage_count(); ++i) {
      if (doubts_builtins && recipe().stage(i).is_builtin()) stale[i] = true;
    }
    scan.withdraw(stale);
    const int exporter = maker_of(recipe().workflow(), kVolumesFile);
    if (lacks_surfaces && exporter >= 0 && !stale[exporter]) {
      Results(recipe().settings().output / entry.scan.id).mark({{kVolumesMark, "valid"}});
    }
  }
  const bool is_done = entry.scan.state == ScanState::kWaiting;
  is_done ? scan.finish() : scan.release();
  if (!fs::exists(scan.scratch()) || (!is_done && has_dear_intermediates)) return;
  for (const fs::path& folder :
       doubts_builtins ? scan.keep_for_retry() : std::vector{scan.scratch()}) {
    // Out of the way at once, since a retry may need the name before the removal is through.
    commons_.rubbish.push_back(commons_.home.rubbish_folder());
    fs::rename(folder, commons_.rubbish.back());
  }
}

void ActiveRun::announce(Entry& entry, ScanState state, std::string cause, fs::path log) {
  tally_.add(std::exchange(entry.scan.state, state), -1);
  tally_.add(state);
  entry.scan.cause = std::move(cause);
  entry.scan.log = std::move(log);
  commons_.store.update_scan(id_, entry.scan);
  const bool is_done = state == ScanState::kDone;
  events_.push_back({entry.scan, is_done && entry.phase != Phase::kBegun, entry.remark});
}

void ActiveRun::describe(Progress& progress, bool lists_scans) {
  progress.scans = tally_;
  progress.tasks = tasks_ended_ + tasks_to_do_;
  progress.tasks_ended = tasks_ended_;
  progress.is_over = is_over();
  if (ration_.awaited()) progress.pause = ration_.awaited()->pause_sentence();
  progress.machines = reach_.status();

  // It costs more as the cohort grows, and holds up the engine. So it is spaced by its cost.
  constexpr int kRestPerWork = 100;
  const Duration now = commons_.now();
  if (now >= next_outlook_) {
    outlook_ = commons_.scheduler.outlook(id_, now);
    next_outlook_ = now + (commons_.now() - now) * kRestPerWork;
  }
  for (const auto& [position, done, finish] : outlook_) {
    if (scan(position).state != ScanState::kWaiting) continue;
    std::optional<Duration> left;
    if (knows_times() && finish > Duration::zero()) left = std::max(finish - now, Duration::zero());
    progress.time_left = std::max(progress.time_left, left);
    if (lists_scans) progress.outlook.push_back({position, 1.0 * done / kWhole, left});
  }
}

}  // namespace gantry
