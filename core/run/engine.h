// Runs the tasks of any number of runs under one scheduler. One engine owns a state folder.
//
// It has one lock and no loop: whichever thread brings news (a client's, or that of an attempt
// that ended) records it, asks the policy, and starts what the policy placed. So a task follows
// the one before it without waiting for a tick. Only sampling and timeouts go by the clock, and
// searches for a better plan run beside it all.
#pragma once

#include <atomic>
#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "core/run/active_run.h"
#include "core/run/gpu_monitor.h"
#include "core/run/leased_run.h"
#include "core/run/outside_load.h"
#include "core/run/threads.h"

namespace gantry {

/// Any thread may call any of its functions. After a failure of the engine itself, such as a full
/// disk under the database, all tasks are stopped and `watch` throws the cause.
class Engine {
 public:
  /// The caller holds the state folder's lock.
  Engine(const Home& home, Builtins builtins, GpuMonitor& monitor, Connector connect);
  /// Every `join` has had its `leave`.
  ~Engine();

  /// How many of a run's events and notices a watcher has had.
  struct Seen {
    std::size_t events = 0, notices = 0;
  };

  /// Starts the run's waiting scans, or adds them if the run is live. `machine` is what the caller
  /// measured, before the run's limits. Gives what there has been so far.
  Seen join(RunId id, Node machine, const Environment& environment);
  /// Waits until the run is over, or for `patience`. Gives what is new, and moves `seen` on.
  Progress watch(RunId id, Seen& seen, Duration patience);
  /// When the last who joined leaves, the run is interrupted. Its tasks are gone on return.
  void leave(RunId id);

  /// All the scans if `positions` is empty. Gives how many it cancelled, once their tasks are gone.
  int cancel(RunId id, std::vector<int> positions);
  // These two are remembered in the store. They give false for a run that is not live.
  /// All the scans if `positions` is empty. Their running tasks go on to their end.
  bool pause(RunId id, const std::vector<int>& positions, bool is_paused);
  /// Puts the scan before all others, of any run.
  bool hurry(RunId id, int position);
  /// For the tasks that have not started. False for a run that is not live. Throws `Error`, and
  /// changes nothing, for a table that is wrong or under which a task could never run.
  bool apply_table(RunId id, const Document& table);
  /// Lets a node join a run, or drains it: its tasks go on, and it gets no more. False for a run
  /// that is not live, or does not use the node to be drained. Throws `Error` for an unknown node,
  /// or for a run's only one.
  bool use_node(RunId id, const std::string& node, bool is_used);
  /// Of each live run.
  std::map<RunId, Progress> status();
  /// Starts no more tasks, so that another process can take over. Gives how many still run.
  int drain();

  // For the front ends of leases (lease.h).

  /// `machine` is as for `join`. Gives it with the most GPU memory that was ever seen free.
  Node open_lease(RunId id, Node machine, const std::vector<Share>& shares);
  /// `shares` are all that the front end has or wants. While one waits, this waits for news, or for
  /// `patience`.
  LeaseState update_lease(RunId id, const std::vector<Share>& shares, Duration patience);
  void close_lease(RunId id);
  /// Before the front ends are cut off, which does not end their programs.
  void stop_granting();

 private:
  struct Task {
    TaskKey key;
    std::unique_ptr<Attempt> attempt;
    Span span;
    Sample last_stored{};
    Usage unstored{};  ///< The peaks since then.
    Usage latest{};
    PerColumn<double> use_at_start{};
    std::int64_t twin = 0;      ///< The other attempt at the same task.
    bool is_spare = false;      ///< The scheduler has it as a twin.
    bool has_computed = false;  ///< On another machine, from which only its files are to come.
  };

  struct Start {
    Placement placement;
    AttemptPlan plan;
    std::int64_t twin = 0;
    std::unique_ptr<Worker> worker{};
  };

  void guarded(const std::function<void()>& work);
  void schedule();
  void study();
  std::vector<Placement> decide();
  void launch(Start start);
  void end(std::int64_t attempt, const AttemptEnd& result);

  // In engine_nodes.cpp.
  void connect(const std::vector<std::string>& nodes);
  void hear_nodes();
  void stop_tasks(RunId id, const std::vector<int>& positions);
  void note_remote_end(const Task& task, const AttemptEnd& end);
  void free_machine(std::int64_t attempt);
  /// For the tasks on machines that have gone silent, or else for stragglers.
  void add_twins(bool of_silent, std::vector<Start>& starts);
  /// Whether the end of this attempt is the end of its task. Either way its twin is dealt with.
  bool decides(Task& task, const AttemptEnd& end);
  void prefetch();
  void stop_prefetches(ScanKey scan);

  // In engine_leases.cpp.
  void find_leases();
  /// Whether the front ends that an earlier engine served have yet to say what they hold.
  bool awaits_leases();
  void grant_shares();
  int cancel_lease(RunId id, std::unique_lock<std::mutex>& lock);
  std::string name_of_task(const TaskKey& key) const;
  void raise_free_gpu_memory(std::vector<Gpu>& gpus);

  // In engine_sampling.cpp.
  void note_end(Task& task, const Usage& usage);
  std::int64_t crowd_of(const Task& task) const;
  void tick(std::unique_lock<std::mutex>& lock);
  void note(Task& task, const Usage& usage);
  void note_outside_load(const FreeMemory& free);
  void add_to_use(const Amounts& amounts, int sign);

  Progress progress_of(RunId id, bool lists_scans);
  TaskStatus status_of(const TaskKey& key) const;

  Builtins builtins_;
  GpuMonitor& monitor_;

  std::mutex mutex_;
  std::condition_variable changed_, ended_, closing_;
  Commons commons_;
  Overflows overflows_;
  Fleet fleet_;
  std::map<RunId, ActiveRun> runs_;
  std::map<RunId, int> watchers_;
  std::map<RunId, LeasedRun> leases_;
  std::set<RunId> awaited_leases_;
  std::map<int, Usage> leased_usage_;   ///< By `Share::process`.
  std::map<std::int64_t, Task> tasks_;  ///< By attempt.
  std::multimap<ScanKey, std::stop_source> prefetches_;
  Amounts held_;  ///< By this machine's tasks, since `held_since_`.
  Duration held_since_{};
  PerColumn<double> use_;  ///< `held_` summed over time, from which a task's crowd is found.
  Duration next_study_{}, last_busy_{};
  bool is_studying_ = false, awaits_plan_ = false;
  std::map<std::string, Bytes> free_gpu_memory_;
  WorkerPool workers_;
  std::string fault_;
  bool is_draining_ = false, is_granting_ = true;
  std::atomic<bool> is_closing_ = false;

  Threads threads_;
  std::thread ticker_;
};

}  // namespace gantry
