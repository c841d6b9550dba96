#include <algorithm>
#include <thread>

#include "remote/agent/runner_state.h"

namespace gantry::remote {
namespace {
namespace fs = std::filesystem;
using namespace std::chrono_literals;

/// Slurm signals a job's processes one after another, and the daemon may be the last.
constexpr auto kSignalsApart = 50ms;

constexpr const char* kStopped = "It was stopped.";

/// So that nothing is written outside the agent's folder.
Environment confined(Environment environment, const fs::path& scratch, const fs::path& cache) {
  for (const char* name : {"TMPDIR", "TMP", "TEMP"}) environment[name] = scratch;
  for (const char* name : {"XDG_CACHE_HOME", "CUDA_CACHE_PATH"}) environment[name] = cache;
  return environment;
}

}  // namespace

Runner::Runner(Node node, GpuMonitor& monitor, const std::atomic<bool>& is_closing)
    : monitor_(monitor),
      is_closing_(is_closing),
      node_(std::move(node)),
      outside_(gpu_slot(node_.gpus.size())) {
  tick();
}

Runner::~Runner() = default;

Load Runner::load_of(const Amounts& amounts, const std::optional<Gpu>& gpu) const {
  Load load(outside_.size());
  load[kCoresSlot] = amounts[Column::kCpu];
  load[kMemorySlot] = amounts[Column::kMemory];
  if (!gpu) return load;
  const auto index = std::ranges::find(node_.gpus, gpu->uuid, &Gpu::uuid) - node_.gpus.begin();
  load[gpu_slot(index)] = gpu->is_exclusive ? kWhole : amounts[Column::kGpu];
  load[gpu_memory_slot(index)] = amounts[Column::kGpuMemory];
  return load;
}

Load Runner::capacity() const {
  Load load = load_of(node_.capacity(), {});
  for (std::size_t i = 0; i < node_.gpus.size(); ++i) {
    load[gpu_slot(i)] = kWhole;
    load[gpu_memory_slot(i)] = node_.gpus[i].memory.count;
  }
  return load;
}

Load Runner::reserved(const Tenant& tenant) const {
  Load sum(outside_.size());
  for (const auto& [attempt, job] : tenant.jobs) {
    if (job->is_running()) sum += job->need;
  }
  return sum;
}

Load Runner::idle_load() const {
  Load sum(outside_.size());
  for (const Tenant& tenant : tenants_) {
    sum[kMemorySlot] += tenant.workers.charge("")[Column::kMemory];
    for (std::size_t i = 0; i < node_.gpus.size(); ++i) {
      const std::int64_t held = tenant.workers.charge(node_.gpus[i].uuid)[Column::kGpuMemory];
      sum[gpu_memory_slot(i)] += held;
      if (held > 0 && node_.gpus[i].is_exclusive) sum[gpu_slot(i)] += kWhole;
    }
  }
  return sum;
}

Runner::Tenant& Runner::add(const fs::path& folder, const fs::path& programs, FileStore& files) {
  const std::scoped_lock lock(mutex_);
  return tenants_.emplace_back(folder, programs, files);
}

void Runner::remove(Tenant& tenant) {
  constexpr auto kGlance = 100ms;
  std::unique_lock lock(mutex_);
  std::erase_if(tenant.jobs, [](const auto& pair) { return !pair.second->execution; });
  do {
    for (const auto& [attempt, job] : tenant.jobs) {
      job->is_dropped = true;
      job->execution->stop(Outcome::kCancelled);
      job->execution->enforce();
    }
  } while (!job_ended_.wait_for(lock, kGlance, [&] { return tenant.threads == 0; }));
  tenants_.remove_if([&](const Tenant& other) { return &other == &tenant; });
  start_what_fits();
}

void Runner::run(Tenant& tenant, RemoteTask task, Listener listener, int guest) {
  const std::scoped_lock lock(mutex_);
  if (tenant.dropped.contains(task.attempt)) throw Error("The attempt was given up before.");
  if (const auto known = tenant.jobs.find(task.attempt); known != tenant.jobs.end()) {
    Job& job = *known->second;
    job.listener = std::move(listener);
    if (job.news.has_started || job.news.has_ended) job.listener(job.news);
    return;
  }
  if (std::optional<Gpu>& gpu = task.action.gpu) {
    const auto found = std::ranges::find(node_.gpus, gpu->uuid, &Gpu::uuid);
    if (found == node_.gpus.end()) throw Error("It has no such GPU.");
    gpu = *found;
  }
  // A task that wants more than there is runs alone.
  Load need = load_of(task.action.amounts, task.action.gpu);
  Load most = capacity();
  most[kMemorySlot] -= outside_[kMemorySlot];
  for (std::size_t i = 0; i < need.size(); ++i) need[i] = std::min(need[i], most[i]);
  const std::int64_t attempt = task.attempt;
  tenant.jobs[attempt] = std::make_shared<Job>(std::move(task), need, std::move(listener), guest);
  // Its front end has waited for room already.
  if (guest != 0) lower_to_room(*tenant.jobs[attempt]);
  start_what_fits();
}

void Runner::lower_to_room(Job& job) const {
  const Load room = capacity() - outside_;
  for (std::size_t i = 0; i < room.size(); ++i) job.need[i] = std::min(job.need[i], room[i]);
}

void Runner::drop(Tenant& tenant, std::int64_t attempt) {
  const std::scoped_lock lock(mutex_);
  tenant.dropped.insert(attempt);
  const auto found = tenant.jobs.find(attempt);
  if (found == tenant.jobs.end()) return;
  Job& job = *found->second;
  if (job.execution) {
    job.is_dropped = true;
    job.execution->stop(Outcome::kCancelled);
    return;
  }
  if (job.is_waiting()) job.listener({.has_ended = true, .fault = kStopped});
  tenant.jobs.erase(found);
}

void Runner::start_what_fits() {
  if (is_closing_) return;
  std::vector<Claimant> claimants;
  std::vector<std::pair<Tenant*, std::vector<std::shared_ptr<Job>>>> queues;
  for (Tenant& tenant : tenants_) {
    claimants.push_back({reserved(tenant), tenant.recent_share});
    queues.push_back({&tenant, {}});
    for (const auto& [attempt, job] : tenant.jobs) {
      if (!job->is_waiting()) continue;
      claimants.back().waiting.push_back(job->need);
      queues.back().second.push_back(job);
    }
  }
  for (const auto& [claimant, index] : admit(capacity(), capacity() - outside_, claimants)) {
    start(*queues[claimant].first, queues[claimant].second[index]);
  }
  retire_workers();
}

void Runner::retire_workers() {
  Load free = capacity() - outside_;
  for (const Tenant& tenant : tenants_) free -= reserved(tenant);
  const auto is_over = [&](std::size_t slot) {
    return idle_load()[slot] > std::max<std::int64_t>(0, free[slot]);
  };
  const auto retire = [&](const Gpu* gpu, std::size_t slot) {
    for (Tenant& tenant : tenants_) {
      while (is_over(slot) && tenant.workers.take(gpu)) continue;
    }
  };
  // GPU workers are the dearest to replace, so they go last.
  retire(nullptr, kMemorySlot);
  for (std::size_t i = 0; i < node_.gpus.size(); ++i) {
    for (const std::size_t slot : {gpu_slot(i), gpu_memory_slot(i), kMemorySlot}) {
      retire(&node_.gpus[i], slot);
    }
  }
}

void Runner::start(Tenant& tenant, const std::shared_ptr<Job>& job) {
  if (job->guest != 0) {
    job->news.has_started = true;
    return job->listener(job->news);
  }
  const Action& action = job->task.action;
  const bool is_builtin = !action.builtin.empty();
  job->folder =
      std::make_unique<TaskFolder>(tenant.folder / fmt::format("task-{}", job->task.attempt),
                                   job->task, tenant.files, overflows_);
  // A worker outlives its first task's folder.
  job->environment = confined(environment_, is_builtin ? tenant.folder : job->folder->scratch(),
                              tenant.folder / "cache");
  job->execution = std::make_unique<Execution>(
      action, job->folder->places(tenant.programs / "gantry-stage"), job->environment,
      is_builtin ? tenant.workers.take(action.gpu ? &*action.gpu : nullptr) : nullptr);
  ++tenant.threads;
  threads_.start([this, &tenant, job] {
    perform(tenant, *job);
    job->folder->remove();
    const std::scoped_lock lock(mutex_);
    --tenant.threads;
    job_ended_.notify_all();
  });
}

void Runner::perform(Tenant& tenant, Job& job) {
  // Its own until it is known to be wanted, since its scan may be forgotten meanwhile.
  const Holder keeper = -1 - job.task.attempt;
  TaskNews news{.has_started = true, .has_ended = true};
  try {
    job.folder->lay_out();
    {
      const std::scoped_lock lock(mutex_);
      job.news = {.has_started = true, .result = {.start = news.result.start = now()}};
      job.listener(job.news);
    }
    news.result.result = job.execution->run();
    news.result.end = now();
    if (news.result.result.outcome == Outcome::kFailed) std::this_thread::sleep_for(kSignalsApart);
    job.folder->collect(news.result, keeper);
  } catch (const std::exception& error) {
    news.fault = cause_of(error);
  }
  {
    const std::scoped_lock lock(mutex_);
    if (auto worker = job.execution->release_worker()) tenant.workers.put(std::move(worker));
    job.execution.reset();
    job.news = std::move(news);
    // Or a desktop that is leaving would take the end of its tasks for their failure.
    if (job.is_dropped) job.news.fault = kStopped;
    tenant.busy = now();
    if (!job.is_dropped) tenant.files.share(keeper, job.task.holder);
    tenant.files.forget(keeper);
    if (!is_closing_) job.listener(job.news);
    if (job.is_dropped) tenant.jobs.erase(job.task.attempt);
    start_what_fits();
  }
}

}  // namespace gantry::remote
