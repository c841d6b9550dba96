// The part of the engine that deals with other machines.
#include <algorithm>

#include "core/base/error.h"
#include "core/run/engine.h"

namespace gantry {

void Engine::connect(const std::vector<std::string>& nodes) {
  for (const std::string& name : nodes) {
    if (name == kLocalNode) continue;
    NodeList list(commons_.home);
    fleet_.join(list.find(name), list.desktop());
  }
}

bool Engine::use_node(RunId id, const std::string& node, bool is_used) {
  const std::scoped_lock lock(mutex_);
  if (!runs_.contains(id)) return false;
  ActiveRun& run = runs_.at(id);
  if (!is_used && !run.reach().uses(node)) return false;
  if (!is_used && run.reach().used().size() == 1) {
    throw Error("`{}` is the only node of run {}. Let another join first, such as `{}`.", node, id,
                kLocalNode);
  }
  if (is_used) connect({node});
  guarded([&] {
    run.use_node(node, is_used);
    hear_nodes();
  });
  return true;
}

void Engine::stop_tasks(RunId id, const std::vector<int>& positions) {
  for (auto& [attempt, task] : tasks_) {
    if (task.key.run == id && std::ranges::count(positions, task.key.scan) > 0) {
      task.attempt->stop(Outcome::kInterrupted);
    }
  }
  for (const int position : positions) stop_prefetches({id, position});
}

void Engine::hear_nodes() {
  const Duration now = commons_.now();
  std::vector<std::string> unused;
  for (const auto& [name, member] : fleet_.members()) {
    Appetite appetite;
    bool is_known = false;
    const auto add = [&](const Appetite& own) {
      appetite = {appetite.scans + own.scans, appetite.waiting + own.waiting,
                  appetite.work + own.work, std::max(appetite.longest, own.longest)};
    };
    for (const auto& [id, run] : runs_) {
      is_known |= run.reach().knows(name);
      if (run.reach().uses(name)) add(run.appetite_for(member.known.node));
    }
    for (const auto& [id, lease] : leases_) {
      is_known |= lease.reach().knows(name);
      add(lease.appetite_for(name));
    }
    if (!is_known) unused.push_back(name);
    const Fleet::News news = fleet_.exchange(name, appetite, now);
    for (auto& [id, lease] : leases_) {
      if (lease.reach().knows(name)) lease.hear(news);
    }
    for (auto& [id, run] : runs_) {
      if (!run.reach().knows(name)) continue;
      run.hear(news);
      for (const auto& machine : news.lost) stop_tasks(id, run.write_off(machine.get()));
      for (const auto& [machine, seat] : member.seats) {
        const Machine* silent = seat.machine.get();
        if (!fleet_.is_overdue(silent, now) || !run.reach().has_other_than(silent)) continue;
        stop_tasks(id, run.write_off(silent));
      }
    }
  }
  for (const std::string& name : unused) fleet_.leave(name);
  for (auto& [id, run] : runs_) run.follow_nodes();
  for (auto& [id, lease] : leases_) lease.follow_nodes();
  for (auto& node : fleet_.take_leavers()) {
    threads_.start([node = std::move(node)]() mutable { node.reset(); });
  }
}

void Engine::note_remote_end(const Task& task, const AttemptEnd& end) {
  const auto& machine = task.attempt->plan().machine;
  const std::string node = node_of(task.span.node);
  if (machine && end.outcome == Outcome::kDone) fleet_.note_success(node);
  if (end.fault == AttemptEnd::Fault::kOwn &&
      machine->state().health != MachineState::Health::kGone) {
    const Duration age = runs_.at(task.key.run).now() - task.span.start;
    const Fleet::News news{{}, fleet_.note_fault(node, end.cause, age, commons_.now()), {}, {}};
    for (auto& [id, run] : runs_) {
      if (run.reach().knows(node)) run.hear(news);
    }
  }
  // Or the task would go straight back to the same machine.
  if (end.fault != AttemptEnd::Fault::kNone) hear_nodes();
}

void Engine::free_machine(std::int64_t attempt) {
  const std::scoped_lock lock(mutex_);
  Task& task = tasks_.at(attempt);
  task.has_computed = true;
  if (task.twin != 0 || task.is_spare) return;
  guarded([&] { commons_.scheduler.give_back(task.key); });
}

void Engine::add_twins(bool of_silent, std::vector<Start>& starts) {
  const Duration now = commons_.now();
  for (auto& [attempt, task] : tasks_) {
    const AttemptPlan& first = task.attempt->plan();
    if (task.twin != 0 || task.is_spare || !first.stock) continue;
    const bool is_silent = fleet_.is_overdue(first.machine.get(), now);
    if (is_silent != of_silent || (task.has_computed && !is_silent)) continue;
    const auto placement = commons_.scheduler.add_twin(task.key, is_silent, now);
    if (!placement) continue;
    starts.push_back({*placement, runs_.at(task.key.run).plan_for(*placement), attempt});
    starts.back().plan.is_taken = first.is_taken;
    task.twin = -1;
  }
}

bool Engine::decides(Task& task, const AttemptEnd& end) {
  if (const auto found = tasks_.find(task.twin); found != tasks_.end()) {
    Task& twin = found->second;
    // After a failure of the task itself the other try is the last, or twins would never end.
    twin.twin = end.outcome == Outcome::kFailed ? -1 : 0;
    // A failure may be its machine's, so the other goes on.
    if (end.has_taken == task.is_spare) {
      commons_.scheduler.swap_twins(task.key);
      std::swap(task.is_spare, twin.is_spare);
    }
    if (end.has_taken) twin.attempt->stop(Outcome::kCancelled);
  }
  if (task.is_spare) commons_.scheduler.end_twin(task.key);
  return !task.is_spare;
}

void Engine::prefetch() {
  for (const Placement& placement : commons_.scheduler.decide_prefetches()) {
    const ScanKey scan = placement.task.scan_key();
    const auto entry = prefetches_.emplace(scan, std::stop_source());
    threads_.start([this, entry, stop = entry->second.get_token(),
                    send = runs_.at(scan.run).prefetch(placement)]() mutable {
      try {
        send(stop);
      } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the task meets it again.
      }
      send = nullptr;
      const std::scoped_lock lock(mutex_);
      prefetches_.erase(entry);
      changed_.notify_all();
    });
  }
}

void Engine::stop_prefetches(ScanKey scan) {
  const auto [first, last] = prefetches_.equal_range(scan);
  for (auto entry = first; entry != last; ++entry) entry->second.request_stop();
}

}  // namespace gantry
