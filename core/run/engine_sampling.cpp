// The part of the engine that measures what tasks and other programs use.
#include <algorithm>
#include <cmath>

#include "core/run/engine.h"
#include "core/run/usage.h"

namespace gantry {
namespace {

// A sample is stored when it adds this part to a task's age, so hours take hundreds of rows.
constexpr int kSamplesPerAge = 50;

void raise_to(Usage& peak, const Usage& usage) {
  peak.cpu_time = std::max(peak.cpu_time, usage.cpu_time);
  peak.memory = std::max(peak.memory, usage.memory);
  peak.gpu_memory = std::max(peak.gpu_memory, usage.gpu_memory);
}

}  // namespace

void Engine::add_to_use(const Amounts& amounts, int sign) {
  const Duration now = commons_.now();
  const double elapsed = (now - std::exchange(held_since_, now)).count();
  for (const Column column : kColumns) {
    use_[column] += elapsed * held_[column];
    held_[column] += sign * amounts[column];
  }
}

std::int64_t Engine::crowd_of(const Task& task) const {
  if (task.attempt->plan().machine) return kWhole;
  const Column device = task.span.gpu ? Column::kGpu : Column::kCpu;
  const double own = task.span.reserved[device];
  const double time = std::max<std::int64_t>(1, (task.span.end - task.span.start).count());
  const double others = (use_[device] - task.use_at_start[device]) / time - own;
  const double rest = std::max(1.0, runs_.at(task.key.run).node().total()[device] - own);
  return std::llround(std::clamp(others / rest, 0.0, 1.0) * kWhole);
}

void Engine::note_end(Task& task, const Usage& usage) {
  // The peak of a task that was sampled lies at an unknown time, so it is not drawn at the end.
  Usage last = task.last_stored.time == task.span.start ? usage : task.last_stored.usage;
  last.cpu_time = usage.cpu_time;
  raise_to(task.span.peak, usage);
  note(task, last);
}

void Engine::note(Task& task, const Usage& usage) {
  Span& span = task.span;
  const ActiveRun& run = runs_.at(task.key.run);
  span.end = run.now();
  // On another machine, a task lies between its transfers.
  if (const auto seen = task.attempt->sighting()) {
    if (task.last_stored.time == span.start) {
      task.last_stored.time = span.start = std::clamp(run.at(seen->start), span.start, span.end);
    }
    if (seen->end) span.end = std::clamp(run.at(*seen->end), span.start, span.end);
  }
  raise_to(span.peak, usage);
  raise_to(task.unstored, usage);
  task.unstored.cpu_time = span.peak.cpu_time;
  const bool is_due = (span.end - task.last_stored.time) * kSamplesPerAge >= span.end - span.start;
  if (span.outcome == Outcome::kRunning && !is_due) return;
  task.last_stored = {span.end, std::exchange(task.unstored, {})};
  span.samples = {task.last_stored};
  commons_.store.update_attempt(span);
}

void Engine::tick(std::unique_lock<std::mutex>& lock) {
  std::map<std::int64_t, int> group_of_attempt;
  std::set<int> groups;
  bool may_use_gpu = false;
  for (auto& [attempt, task] : tasks_) {
    Execution* execution = task.attempt->execution();
    if (!execution) continue;
    execution->enforce();
    if (const auto group = execution->group()) groups.insert(group_of_attempt[attempt] = *group);
  }
  std::map<RunId, Room> outputs;
  for (const auto& [id, run] : runs_) {
    outputs[id].folder = run.recipe().settings().output;
    may_use_gpu |= !run.node().gpus.empty() && !run.node().gpus[0].uuid.empty();
  }
  std::set<int> roots;
  for (const auto& [id, lease] : leases_) {
    may_use_gpu |= !lease.node().gpus.empty();
    for (const Share& share : lease.shares()) {
      if (share.process != 0) roots.insert(share.process);
    }
  }
  for (const auto& [attempt, task] : tasks_) {
    Bytes& wanted = outputs[task.key.run].wanted;
    wanted = std::max(wanted, task.attempt->awaited_room());
  }
  lock.unlock();
  const Room home = room_at(commons_.home.folder());
  overflows_.note(home);
  for (auto& [id, room] : outputs) room = room_at(room.folder, room.wanted);
  // So that the engine can go on recording when tasks or other programs fill the disk.
  if (!home.is_short()) reserve_growth(commons_.home.journal());
  const FreeMemory free = measure_free_memory(may_use_gpu ? &monitor_ : nullptr);
  const auto gpu_memory = may_use_gpu ? monitor_.memory_by_process() : std::map<int, Bytes>{};
  const auto usages = usage_of_groups(groups, gpu_memory);
  auto leased_usage = usage_of_trees(roots, gpu_memory);
  lock.lock();
  leased_usage_ = std::move(leased_usage);
  guarded([&] {
    commons_.store.transaction([&] {
      hear_nodes();
      for (auto& [id, run] : runs_) {
        if (outputs.contains(id)) run.see_rooms({home, outputs.at(id)}, !groups.empty());
      }
      for (auto& [attempt, task] : tasks_) {
        if (const auto seen = task.attempt->sighting(); seen && !seen->end) note(task, seen->usage);
        const auto group = group_of_attempt.find(attempt);
        if (group == group_of_attempt.end() || !usages.contains(group->second)) continue;
        Usage usage = usages.at(group->second);
        usage.cpu_time -= task.attempt->execution()->earlier_cpu_time();
        task.attempt->execution()->watch(usage.cpu_time);
        note(task, task.latest = usage);
      }
    });
    note_outside_load(free);
  });
}

void Engine::note_outside_load(const FreeMemory& free) {
  std::vector<Gpu> at_most = free.gpus;
  raise_free_gpu_memory(at_most);
  for (auto& [id, lease] : leases_) lease.see_gpus(at_most);
  const auto note = [&](const std::string& gpu, Column column, Bytes available) {
    Bytes capacity, own{workers_.charge(gpu)[column]};
    const auto offer = [&](const Node& node) {
      if (gpu.empty()) capacity = std::max(capacity, node.memory);
      for (const Gpu& known : node.gpus) {
        if (known.uuid == gpu && !gpu.empty()) capacity = std::max(capacity, known.memory);
      }
    };
    for (const auto& [id, run] : runs_) offer(run.node());
    for (const auto& [id, lease] : leases_) {
      offer(lease.node());
      for (const Share& share : lease.shares()) {
        if (share.machine != kLocalNode || !share.is_held()) continue;
        if (!gpu.empty() && (!share.gpu || share.gpu->uuid != gpu)) continue;
        const Bytes reserved{share.amounts[column]};
        const Usage& usage = leased_usage_[share.process];
        const Bytes held = gpu.empty() ? usage.memory : usage.gpu_memory.value_or(reserved);
        own = own + std::min(reserved, held);
      }
    }
    Amounts outside;
    for (const auto& [attempt, task] : tasks_) {
      if (task.attempt->plan().machine) continue;
      const auto& gpus = runs_.at(task.key.run).node().gpus;
      if (!gpu.empty() && (!task.span.gpu || gpus[*task.span.gpu].uuid != gpu)) continue;
      const Bytes reserved{task.span.reserved[column]};
      const Bytes held =
          gpu.empty() ? task.latest.memory : task.latest.gpu_memory.value_or(reserved);
      own = own + held;
      // What a task takes beyond its reservation is no more free than what others take.
      const std::int64_t excess = held.count - reserved.count;
      if (excess > capacity.count / kExcessesPerCapacity) outside[column] += excess;
    }
    // A limit above what is installed describes some other machine.
    if (!gpu.empty() || capacity <= free.installed) {
      outside[column] += outside_load(capacity, available, own);
    }
    commons_.scheduler.set_outside_load(std::string(kLocalNode), gpu, outside);
  };
  note("", Column::kMemory, free.available);
  for (const Gpu& gpu : free.gpus) note(gpu.uuid, Column::kGpuMemory, gpu.memory);
}

}  // namespace gantry
