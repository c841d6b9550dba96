#include "core/run/engine.h"

#include <algorithm>
#include <numeric>

#include "core/base/error.h"
#include "core/schedule/explain.h"

namespace gantry {
namespace {

constexpr Duration kTick = std::chrono::milliseconds(100);
// A full search may take this part of the time that it plans, and at most this long.
constexpr int kTimePerSearch = 200;
constexpr std::chrono::duration<double> kLongestSearch{1};
constexpr int kRestPerSearch = 50;  ///< So that searches take little from the tasks.
// How long idle runs wait for other programs to leave a GPU, before a task tries its luck.
constexpr Duration kPatienceWithOthers = std::chrono::seconds(30);
constexpr Duration kSilenceWithOthers = std::chrono::seconds(2);
constexpr int kMostWaitsTold = 300;

std::vector<int> or_all(std::vector<int> positions, const ActiveRun& run) {
  if (positions.empty()) {
    positions.resize(run.scan_count());
    std::iota(positions.begin(), positions.end(), 0);
  }
  return positions;
}

}  // namespace

Engine::Engine(const Home& home, Builtins builtins, GpuMonitor& monitor, Connector connect)
    : builtins_(std::move(builtins)),
      monitor_(monitor),
      commons_{home, Store(home)},
      fleet_(std::move(connect), commons_.scheduler) {
  home.prepare();
  commons_.store.interrupt_attempts();
  find_leases();
  ticker_ = std::thread([this] {
    std::unique_lock lock(mutex_);
    while (!closing_.wait_for(lock, kTick, [&] { return is_closing_.load(); })) {
      if (!runs_.empty() || !leases_.empty()) tick(lock);
    }
  });
}

Engine::~Engine() {
  {
    const std::scoped_lock lock(mutex_);
    is_closing_ = true;
  }
  closing_.notify_all();
  ticker_.join();
}

void Engine::guarded(const std::function<void()>& work) {
  try {
    work();
    schedule();
  } catch (const std::exception& error) {
    if (fault_.empty()) fault_ = cause_of(error);
    for (auto& [attempt, task] : tasks_) task.attempt->stop(Outcome::kInterrupted);
  }
  changed_.notify_all();
  const auto is_over = [](const auto& run) { return run.second.is_over(); };
  if (!fault_.empty() || std::ranges::any_of(runs_, is_over)) ended_.notify_all();
}

void Engine::schedule() {
  if (!fault_.empty()) return;
  // A scan that one run settles here may be what an earlier run waits for, hence the repeat.
  do {
    for (const std::int64_t instance : std::exchange(commons_.released, {})) {
      for (auto& [id, run] : runs_) run.wake(instance);
    }
    for (auto& [id, run] : runs_) run.admit_scans();
  } while (!commons_.released.empty());
  if (!commons_.rubbish.empty()) {
    threads_.start([folders = std::exchange(commons_.rubbish, {})] {
      std::error_code ignored;
      for (const auto& folder : folders) std::filesystem::remove_all(folder, ignored);
    });
  }
  if (awaits_leases()) return;
  // Also while draining, since a task may be waiting for its own `gantry exec`.
  grant_shares();
  if (!leases_.empty()) workers_.make_room(commons_.scheduler, std::string(kLocalNode));
  if (is_draining_) return;
  study();
  if (awaits_plan_) return;

  const bool has_nodes = !fleet_.members().empty();
  std::vector<Start> starts;
  if (has_nodes) add_twins(true, starts);
  for (const Placement& placement : decide()) {
    starts.push_back({placement, runs_.at(placement.task.run).start_task(placement)});
  }
  if (has_nodes) add_twins(false, starts);
  // All take their workers before any is retired, and none starts before the room is made.
  for (auto& [placement, plan, twin, worker] : starts) {
    if (plan.machine || plan.action.builtin.empty()) continue;
    worker = workers_.take(plan.action.gpu ? &*plan.action.gpu : nullptr);
  }
  workers_.make_room(commons_.scheduler, std::string(kLocalNode));
  for (Start& start : starts) launch(std::move(start));
  if (has_nodes) prefetch();
}

void Engine::study() {
  const Duration now = commons_.now();
  if (is_studying_ || now < next_study_) return;
  auto wanted = commons_.scheduler.wanted_study(now);
  if (!wanted || !runs_.at(wanted->run).knows_times()) return;
  is_studying_ = true;
  // Long tasks that start unplanned cannot be taken back.
  awaits_plan_ = tasks_.empty();
  threads_.start([this, now, study = std::move(*wanted)]() mutable {
    const double seconds =
        std::min(kLongestSearch.count(), to_seconds(study.horizon) / kTimePerSearch);
    study.search({.steps = static_cast<std::int64_t>(seconds * planner::kStepsPerSecond),
                  .give_up = [&] { return is_closing_.load(); }});
    const std::scoped_lock lock(mutex_);
    guarded([&] {
      is_studying_ = awaits_plan_ = false;
      commons_.scheduler.adopt(study);
      next_study_ = now + (commons_.now() - now) * kRestPerSearch;
    });
  });
}

std::vector<Placement> Engine::decide() {
  Scheduler& scheduler = commons_.scheduler;
  const Duration now = commons_.now();
  std::vector<Placement> placements = scheduler.decide(now);
  if (!placements.empty() || !tasks_.empty()) {
    last_busy_ = now;
    return placements;
  }
  // Other programs may never leave. A task that only they keep out then runs alone.
  for (auto& [id, run] : runs_) {
    // Once for each kind of memory.
    for (int round = 0; round < 2 && placements.empty(); ++round) {
      const std::vector<Wait> waits = scheduler.waits(id, 1);
      if (waits.empty() || waits[0].outside == 0) break;
      const Wait& wait = waits[0];
      const bool is_gpu = is_per_gpu(wait.column);
      const Node& node = run.reach().nodes()[wait.node];
      if (is_gpu && now - last_busy_ >= kSilenceWithOthers) {
        run.tell(fmt::format(
            "Other programs have filled GPU {} of `{}`. A task waits for room, and after {} tries "
            "with what is left.",
            *wait.gpu, node.name, format_duration(kPatienceWithOthers)));
      }
      if (is_gpu && now - last_busy_ < kPatienceWithOthers) break;
      Amounts outside;
      outside[wait.column] = wait.capacity - wait.needed;
      scheduler.set_outside_load(node.name, is_gpu ? node.gpus[*wait.gpu].uuid : "", outside);
      placements = scheduler.decide(now);
    }
  }
  return placements;
}

void Engine::launch(Start start) {
  auto& [placement, plan, twin, worker] = start;
  const TaskKey& key = placement.task;
  const Grant& grant = placement.grant;
  const ActiveRun& run = runs_.at(key.run);
  const Duration now = run.now();
  Span span{.instance = plan.files.scan().instance,
            .stage = plan.action.stage,
            .node = run.reach().nodes()[grant.node].name,
            .gpu = grant.gpu,
            .threads = grant.threads(),
            .start = now,
            .end = now,
            .reserved = grant.amounts};
  const std::int64_t id = plan.attempt = span.attempt = commons_.store.add_attempt(key.run, span);
  plan.home = commons_.home.folder();
  plan.overflows = &overflows_;
  plan.folder = commons_.home.attempt_folder(id);
  plan.log = commons_.home.log(id);
  plan.on_computed = [this, id] { free_machine(id); };
  if (!plan.machine) add_to_use(span.reserved, 1);
  auto attempt = std::make_unique<Attempt>(std::move(plan), std::move(worker));
  threads_.start([this, id, attempt = attempt.get()] {
    const AttemptEnd result = attempt->run();
    const std::scoped_lock lock(mutex_);
    guarded([&] { end(id, result); });
  });
  if (twin != 0) tasks_.at(twin).twin = id;
  tasks_.emplace(
      id, Task{key, std::move(attempt), std::move(span), {now}, {}, {}, use_, twin, twin != 0});
}

void Engine::end(std::int64_t attempt, const AttemptEnd& result) {
  Task task = std::move(tasks_.extract(attempt).mapped());
  task.span.outcome = result.outcome;
  if (Execution* execution = task.attempt->execution()) {
    if (auto worker = execution->release_worker()) workers_.put(std::move(worker));
    add_to_use(task.span.reserved, -1);
  }
  // The next tasks' starts go in the same commit, which is most of what a short task costs.
  commons_.store.transaction([&] {
    note_end(task, result.usage);
    if (decides(task, result)) {
      runs_.at(task.key.run).end_task(task.key, result, task.span, crowd_of(task));
    }
    note_remote_end(task, result);
    schedule();
  });
}

Engine::Seen Engine::join(RunId id, Node machine, const Environment& environment) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return !runs_.contains(id) || watchers_.at(id) > 0; });
  // What a later run finds free is less by what this engine's own tasks hold.
  raise_free_gpu_memory(machine.gpus);
  if (!runs_.contains(id)) connect(commons_.store.run(id).settings.nodes);
  ActiveRun& run =
      runs_.try_emplace(id, commons_, fleet_, id, builtins_, machine, environment).first->second;
  ++watchers_[id];
  reserve_growth(commons_.home.journal());
  const Seen seen{run.events().size(), run.notices().size()};
  guarded([&] {
    commons_.store.transaction([&] {
      run.follow_nodes();
      run.load();
      run.admit_scans();
    });
    note_outside_load(measure_free_memory(nullptr));
  });
  return seen;
}

Progress Engine::watch(RunId id, Seen& seen, Duration patience) {
  std::unique_lock lock(mutex_);
  const ActiveRun& run = runs_.at(id);
  ended_.wait_for(lock, patience, [&] { return run.is_over() || !fault_.empty(); });
  if (!fault_.empty()) throw Error("{}", fault_);
  Progress progress = progress_of(id, false);
  progress.events.assign(run.events().begin() + seen.events, run.events().end());
  progress.notices.assign(run.notices().begin() + seen.notices, run.notices().end());
  seen = {run.events().size(), run.notices().size()};
  return progress;
}

void Engine::leave(RunId id) {
  std::unique_lock lock(mutex_);
  if (--watchers_.at(id) > 0) return;
  ActiveRun& run = runs_.at(id);
  const auto is_own = [&](const auto& task) { return task.second.key.run == id; };
  for (auto& task : tasks_) {
    if (is_own(task)) task.second.attempt->stop(Outcome::kInterrupted);
  }
  guarded([&] { run.halt(); });
  const auto sends = [&](const auto& prefetch) { return prefetch.first.run == id; };
  for (auto& prefetch : prefetches_) {
    if (sends(prefetch)) prefetch.second.request_stop();
  }
  changed_.wait(lock, [&] {
    return std::ranges::none_of(tasks_, is_own) && std::ranges::none_of(prefetches_, sends);
  });
  guarded([&] { hear_nodes(); });
  run.close();
  runs_.erase(id);
  watchers_.erase(id);
  if (runs_.empty()) workers_.clear();
  guarded([&] { hear_nodes(); });
}

int Engine::cancel(RunId id, std::vector<int> positions) {
  std::unique_lock lock(mutex_);
  if (leases_.contains(id)) return cancel_lease(id, lock);
  if (!runs_.contains(id)) return 0;
  ActiveRun& run = runs_.at(id);
  positions = or_all(std::move(positions), run);
  std::ranges::sort(positions);
  std::set<std::int64_t> stopped;
  for (const int position : positions) stop_prefetches({id, position});
  for (auto& [attempt, task] : tasks_) {
    if (task.key.run != id || !std::ranges::binary_search(positions, task.key.scan)) continue;
    task.attempt->stop(Outcome::kCancelled);
    stopped.insert(task.span.attempt);
  }
  int count = 0;
  guarded([&] {
    commons_.store.transaction([&] {
      for (const int position : positions) count += run.cancel(position) ? 1 : 0;
    });
  });
  changed_.wait(lock, [&] {
    return std::ranges::none_of(
        tasks_, [&](const auto& task) { return stopped.contains(task.second.span.attempt); });
  });
  return count;
}

bool Engine::pause(RunId id, const std::vector<int>& positions, bool is_paused) {
  const std::scoped_lock lock(mutex_);
  if (!runs_.contains(id)) return false;
  ActiveRun& run = runs_.at(id);
  guarded([&] {
    commons_.store.transaction([&] {
      for (const int position : or_all(positions, run)) run.pause(position, is_paused);
    });
  });
  return true;
}

bool Engine::hurry(RunId id, int position) {
  const std::scoped_lock lock(mutex_);
  if (!runs_.contains(id)) return false;
  guarded([&] { runs_.at(id).hurry(position); });
  return true;
}

bool Engine::apply_table(RunId id, const Document& table) {
  const std::scoped_lock lock(mutex_);
  if (!runs_.contains(id)) return false;
  runs_.at(id).check_table(table);
  guarded([&] { runs_.at(id).apply_table(table); });
  return true;
}

std::map<RunId, Progress> Engine::status() {
  const std::scoped_lock lock(mutex_);
  const auto name = std::bind_front(&Engine::name_of_task, this);
  std::map<RunId, Progress> runs;
  for (const auto& [id, lease] : leases_) runs[id] = lease.progress();
  for (const auto& [id, run] : runs_) {
    if (run.is_over()) continue;
    Progress& progress = runs[id] = progress_of(id, true);
    for (const Wait& wait : commons_.scheduler.waits(id, kMostWaitsTold)) {
      if (run.scan(wait.task.scan).state == ScanState::kCancelled) continue;
      progress.waiting.emplace_back(status_of(wait.task)).why =
          run.lacks_room(wait.task.scan) ? "needs room on a disk" : explain(wait, name);
    }
  }
  return runs;
}

int Engine::drain() {
  const std::scoped_lock lock(mutex_);
  const int leases = std::ranges::count_if(
      leases_, [](const auto& lease) { return lease.second.needs_this_engine(); });
  // Those may last hours, in which the other runs should go on.
  is_draining_ = leases == 0;
  return tasks_.size() + leases;
}

TaskStatus Engine::status_of(const TaskKey& key) const {
  const ActiveRun& run = runs_.at(key.run);
  return {key.scan, run.scan(key.scan).id, run.recipe().stage(key.stage).name};
}

Progress Engine::progress_of(RunId id, bool lists_scans) {
  ActiveRun& run = runs_.at(id);
  Progress progress;
  for (const auto& [attempt, task] : tasks_) {
    if (task.key.run != id) continue;
    TaskStatus& status = progress.running.emplace_back(status_of(task.key));
    status.node = task.span.node;
    status.elapsed = run.now() - task.span.start;
    status.threads = task.span.threads;
    status.gpu = task.span.gpu;
    if (const Execution* execution = task.attempt->execution()) status.idle = execution->idle();
  }
  std::ranges::stable_sort(progress.running, {}, &TaskStatus::position);
  if (lists_scans) progress.notices = run.notices();
  run.describe(progress, lists_scans);
  return progress;
}

}  // namespace gantry
