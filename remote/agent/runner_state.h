// What the two parts of `Runner` share.
#pragma once

#include "remote/agent/runner.h"

namespace gantry::remote {

/// A `Load` has the cores and the memory, and then each GPU's time and memory.
inline constexpr std::size_t kCoresSlot = 0, kMemorySlot = 1;
constexpr std::size_t gpu_slot(std::size_t gpu) { return 2 + 2 * gpu; }
constexpr std::size_t gpu_memory_slot(std::size_t gpu) { return gpu_slot(gpu) + 1; }

struct Runner::Job {
  RemoteTask task;
  Load need;
  Listener listener;
  int guest = 0;
  Moment came = now();
  Environment environment{};
  std::unique_ptr<TaskFolder> folder{};
  std::unique_ptr<Execution> execution{};  ///< From its admission to its end.
  TaskNews news{};
  bool is_dropped = false;

  bool is_running() const { return execution || (guest != 0 && news.has_started); }
  bool is_waiting() const { return !is_running() && !news.has_ended; }
};

struct Runner::Tenant {
  std::filesystem::path folder, programs;
  FileStore& files;
  WorkerPool workers{};
  std::map<std::int64_t, std::shared_ptr<Job>> jobs{};
  std::set<std::int64_t> dropped{};
  int threads = 0;
  double recent_share = 0;
  Moment busy = now();  ///< When it last had a task running.
};

}  // namespace gantry::remote
