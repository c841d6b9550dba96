// The part of the engine that serves the front ends of leases.
#include <algorithm>
#include <charconv>

#include "core/base/error.h"
#include "core/run/engine.h"
#include "core/run/lock.h"

namespace gantry {
namespace {

/// For a front end that is suspended. Others answer within a tenth of a second.
constexpr Duration kPatienceWithFrontEnds = std::chrono::seconds(5);

}  // namespace

void Engine::find_leases() {
  std::error_code ignored;
  for (const auto& file :
       std::filesystem::directory_iterator(commons_.home.lease_locks(), ignored)) {
    const std::string name = file.path().filename();
    RunId id = 0;
    std::from_chars(name.data(), name.data() + name.size(), id);
    if (try_lock_file(file.path(), 0600)) {
      std::filesystem::remove(file.path(), ignored);
    } else {
      awaited_leases_.insert(id);
    }
  }
}

bool Engine::awaits_leases() {
  std::erase_if(awaited_leases_, [&](RunId id) {
    return commons_.now() > kPatienceWithFrontEnds ||
           !std::filesystem::exists(commons_.home.lease_locks() / std::to_string(id));
  });
  return !awaited_leases_.empty();
}

void Engine::grant_shares() {
  if (leases_.empty() || !is_granting_) return;
  std::vector<std::pair<const LeasedRun*, Wish>> earlier;
  for (auto& [id, lease] : leases_)
    lease.grant(earlier, std::bind_front(&Engine::name_of_task, this));
}

std::string Engine::name_of_task(const TaskKey& key) const {
  if (const auto lease = leases_.find(key.run); lease != leases_.end()) {
    return fmt::format("{} of run {}", lease->second.program(), key.run);
  }
  const TaskStatus task = status_of(key);
  return fmt::format("{} of {}", task.stage, task.id);
}

void Engine::raise_free_gpu_memory(std::vector<Gpu>& gpus) {
  for (Gpu& gpu : gpus) {
    gpu.memory = free_gpu_memory_[gpu.uuid] = std::max(free_gpu_memory_[gpu.uuid], gpu.memory);
  }
}

Node Engine::open_lease(RunId id, Node machine, const std::vector<Share>& shares) {
  const FreeMemory free = measure_free_memory(machine.gpus.empty() ? nullptr : &monitor_);
  const std::scoped_lock lock(mutex_);
  if (leases_.contains(id)) throw Error("Run {} has a front end already.", id);
  raise_free_gpu_memory(machine.gpus);
  connect(commons_.store.run(id).settings.nodes);
  LeasedRun& lease = leases_.try_emplace(id, commons_, fleet_, id, machine).first->second;
  guarded([&] {
    lease.follow_nodes();
    lease.update(shares);
    awaited_leases_.erase(id);
    note_outside_load(free);
  });
  return machine;
}

LeaseState Engine::update_lease(RunId id, const std::vector<Share>& shares, Duration patience) {
  std::unique_lock lock(mutex_);
  LeasedRun& lease = leases_.at(id);
  guarded([&] { lease.update(shares); });
  changed_.wait_for(lock, patience, [&] { return !fault_.empty() || lease.has_news(shares); });
  if (!fault_.empty()) throw Error("{}", fault_);
  return lease.take_state();
}

void Engine::close_lease(RunId id) {
  const std::scoped_lock lock(mutex_);
  leases_.erase(id);
  guarded([&] {
    if (is_granting_) commons_.store.interrupt_attempts(id);
    hear_nodes();
  });
}

int Engine::cancel_lease(RunId id, std::unique_lock<std::mutex>& lock) {
  const bool is_new = leases_.at(id).cancel();
  changed_.notify_all();
  changed_.wait_for(lock, kPatienceWithFrontEnds, [&] { return !leases_.contains(id); });
  return is_new ? 1 : 0;
}

void Engine::stop_granting() {
  const std::scoped_lock lock(mutex_);
  is_granting_ = false;
  is_draining_ = true;
}

}  // namespace gantry
