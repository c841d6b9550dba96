// The part of `Runner` that measures what tasks and other accounts use.
#include <cmath>

#include "core/run/usage.h"
#include "remote/agent/runner_state.h"

namespace gantry::remote {
namespace {
using namespace std::chrono_literals;

/// How far back a desktop's share counts: long beside most tasks, and short enough that a newcomer
/// does not keep the others waiting.
constexpr Duration kMemoryOfShares = 20s;
/// A desktop that has gone quiet should not hold a GPU's memory.
constexpr auto kIdleWorkerLife = 30s;
/// Other accounts may never leave a GPU.
constexpr auto kPatienceWithOthers = 10s;

}  // namespace

Load Runner::measured_load() const {
  Load sum = idle_load();
  for (const Tenant& tenant : tenants_) {
    for (const auto& [attempt, job] : tenant.jobs) {
      if (!job->is_running()) continue;
      const Action& action = job->task.action;
      const Usage& usage = job->news.result.result.usage;
      Amounts held;
      held[Column::kMemory] = usage.memory.count;
      held[Column::kGpuMemory] =
          usage.gpu_memory ? usage.gpu_memory->count : action.amounts[Column::kGpuMemory];
      // What a task takes well beyond its reservation is no more free than what others take.
      Load load = load_of(held, action.gpu);
      const Load most = job->need + capacity() / std::int64_t{kExcessesPerCapacity};
      for (std::size_t i = 0; i < load.size(); ++i) sum[i] += std::min(load[i], most[i]);
    }
  }
  return sum;
}

void Runner::note_outside_load(const FreeMemory& free, const Load& own) {
  // A limit above what is installed describes some other machine.
  if (node_.memory <= free.installed) {
    outside_[kMemorySlot] = outside_load(node_.memory, free.available, {own[kMemorySlot]});
  }
  for (std::size_t i = 0; i < node_.gpus.size(); ++i) {
    Gpu& gpu = node_.gpus[i];
    const auto measured = std::ranges::find(free.gpus, gpu.uuid, &Gpu::uuid);
    if (measured == free.gpus.end()) continue;
    gpu.memory = std::max(gpu.memory, measured->memory);
    const std::size_t slot = gpu_memory_slot(i);
    outside_[slot] = outside_load(gpu.memory, measured->memory, {own[slot]});
  }
}

void Runner::tick() {
  std::unique_lock lock(mutex_);
  const double weight =
      1 - std::exp(-to_seconds(since(std::exchange(ticked_, now()))) / to_seconds(kMemoryOfShares));
  std::map<int, std::shared_ptr<Job>> running;
  std::set<int> groups, guests;
  std::filesystem::path disk;
  for (Tenant& tenant : tenants_) {
    const double share = dominant_share(reserved(tenant), capacity());
    tenant.recent_share += weight * (share - tenant.recent_share);
    for (const auto& [attempt, job] : tenant.jobs) {
      if (job->guest != 0) guests.insert(job->guest);
      if (job->is_waiting() && since(job->came) > kPatienceWithOthers) lower_to_room(*job);
      if (!job->execution) continue;
      tenant.busy = now();
      job->execution->enforce();
      disk = tenant.folder;
      if (const auto group = job->execution->group()) running[*groups.insert(*group).first] = job;
    }
    if (since(tenant.busy) > kIdleWorkerLife) tenant.workers.clear();
  }
  const bool has_gpus = !node_.gpus.empty();
  Load own = measured_load();
  lock.unlock();
  if (!disk.empty()) overflows_.note(room_at(disk));
  const FreeMemory free = measure_free_memory(has_gpus ? &monitor_ : nullptr);
  std::map<int, Usage> usages, guests_usages;
  if (!groups.empty() || !guests.empty()) {
    const auto gpu_memory = has_gpus ? monitor_.memory_by_process() : std::map<int, Bytes>{};
    usages = usage_of_groups(groups, gpu_memory);
    guests_usages = usage_of_trees(guests, gpu_memory);
  }
  lock.lock();
  for (Tenant& tenant : tenants_) {
    for (const auto& [attempt, job] : tenant.jobs) {
      if (job->guest != 0) job->news.result.result.usage = guests_usages[job->guest];
    }
  }
  for (auto& [group, usage] : usages) {
    Job& job = *running.at(group);
    if (!job.execution) continue;
    usage.cpu_time -= job.execution->earlier_cpu_time();
    job.execution->watch(usage.cpu_time);
    job.news.result.result.usage = usage;
    job.listener(job.news);
  }
  // A task that has started or ended during the measurement is not another account's.
  const Load later = measured_load();
  for (std::size_t i = 0; i < own.size(); ++i) own[i] = std::max(own[i], later[i]);
  note_outside_load(free, own);
  start_what_fits();
}

Duration Runner::idle_time(const Tenant& tenant) {
  const std::scoped_lock lock(mutex_);
  return tenant.threads > 0 ? Duration() : since(tenant.busy);
}

Node Runner::node() {
  const std::scoped_lock lock(mutex_);
  return node_;
}

Node Runner::room() {
  const std::scoped_lock lock(mutex_);
  Node room = node_;
  room.memory.count -= outside_[kMemorySlot];
  for (std::size_t i = 0; Gpu& gpu : room.gpus) gpu.memory.count -= outside_[gpu_memory_slot(i++)];
  return room;
}

}  // namespace gantry::remote
