// The tasks of all sessions on a machine. They know nothing of connections.
#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <set>

#include "core/run/gpu_monitor.h"
#include "core/run/outside_load.h"
#include "core/run/room.h"
#include "core/run/threads.h"
#include "remote/agent/admission.h"
#include "remote/agent/task_folder.h"
#include "remote/stream/meter.h"

namespace gantry::remote {

struct TaskNews {
  bool has_started = false, has_ended = false;
  RemoteResult result{};  ///< Until it has ended, only its start and its usage.
  std::string fault{};    ///< Why the machine failed it.
};

class Runner {
 public:
  /// Is called with the runner's lock held.
  using Listener = std::function<void(const TaskNews&)>;
  struct Tenant;

  /// No task that ends after `is_closing` is told of, since the same signal may have ended it.
  Runner(Node node, GpuMonitor& monitor, const std::atomic<bool>& is_closing);
  ~Runner();

  /// Tasks get folders in `folder`. Built-in stages run with the gantry-stage in `programs`.
  Tenant& add(const std::filesystem::path& folder, const std::filesystem::path& programs,
              FileStore& files);
  /// Stops its tasks and waits for them.
  void remove(Tenant& tenant);
  /// For an attempt that it knows, only replaces the listener and tells it the news.
  /// With a `guest`, a process that another started, it only keeps the task's amounts for that
  /// process until the tenant is removed.
  void run(Tenant& tenant, RemoteTask task, Listener listener, int guest = 0);
  void drop(Tenant& tenant, std::int64_t attempt);
  /// Since its last task ran.
  Duration idle_time(const Tenant& tenant);

  /// Measures, tells and enforces. To be called a few times a second.
  void tick();
  Node node();
  /// The node, with only the memory that other accounts leave.
  Node room();

 private:
  struct Job;

  Load load_of(const Amounts& amounts, const std::optional<Gpu>& gpu) const;
  Load capacity() const;
  Load reserved(const Tenant& tenant) const;
  Load idle_load() const;
  /// So that a task which other accounts keep out tries with what is left.
  void lower_to_room(Job& job) const;
  void start_what_fits();
  void retire_workers();
  void start(Tenant& tenant, const std::shared_ptr<Job>& job);
  void perform(Tenant& tenant, Job& job);

  // These are in runner_sampling.cpp.
  Load measured_load() const;
  void note_outside_load(const FreeMemory& free, const Load& own);

  GpuMonitor& monitor_;
  const std::atomic<bool>& is_closing_;
  const Environment environment_ = current_environment();
  std::mutex mutex_;
  std::condition_variable job_ended_;
  Node node_;
  Load outside_;
  Moment ticked_ = now();
  Overflows overflows_;
  std::list<Tenant> tenants_;
  Threads threads_;
};

}  // namespace gantry::remote
