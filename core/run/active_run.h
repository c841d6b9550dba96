// The bookkeeping of one run in an engine: what each scan asks of the scheduler, and what a task's
// end means for its scan. It starts no process and no thread.
#pragma once

#include <deque>
#include <filesystem>
#include <set>
#include <vector>

#include "core/run/attempt.h"
#include "core/run/needs.h"
#include "core/run/progress.h"
#include "core/run/reach.h"
#include "core/run/store.h"
#include "core/schedule/scheduler.h"

namespace gantry {

/// What the runs of one engine share.
struct Commons {
  Home home;
  Store store;
  Scheduler scheduler{};
  /// The instances that a run is working on. Another run with one of them waits, and then finds
  /// its stages done.
  std::set<std::int64_t> busy{};
  std::vector<std::int64_t>
      released{};  ///< Those that have left `busy`, for the engine to tell the runs.
  std::vector<std::filesystem::path> rubbish{};  ///< Folders for the engine to remove.
  Holder last_holder = kWorkflowFiles;
  std::chrono::steady_clock::time_point origin = std::chrono::steady_clock::now();

  void release(std::int64_t instance) {
    busy.erase(instance);
    released.push_back(instance);
  }
  /// The scheduler's clock.
  Duration now() const {
    return std::chrono::duration_cast<Duration>(std::chrono::steady_clock::now() - origin);
  }
};

class ActiveRun {
 public:
  ActiveRun(Commons& commons, const Fleet& fleet, RunId id, const Builtins& builtins,
            const Node& machine, Environment environment);
  ActiveRun(const ActiveRun&) = delete;
  ActiveRun& operator=(const ActiveRun&) = delete;

  /// Takes up the scans that the store has as waiting.
  void load();
  /// Finds what new scans need, and hands them to the scheduler.
  void admit_scans();
  /// The instance is no longer in another run's hands.
  void wake(std::int64_t instance);
  AttemptPlan start_task(const Placement& placement);
  /// As `start_task`, for the twin of a running task.
  AttemptPlan plan_for(const Placement& placement);
  /// `crowd` is as in `Measurement`.
  void end_task(const TaskKey& task, const AttemptEnd& result, const Span& span,
                std::int64_t crowd);
  /// Starts no more of the scan's tasks. False when it had already ended.
  bool cancel(int position);
  void pause(int position, bool is_paused);
  void hurry(int position);
  /// Throws `Error` unless each task that is left could run under the table.
  void check_table(const Document& table) const;
  /// For the tasks that have not started.
  void apply_table(const Document& table);
  /// Starts no more tasks.
  void halt();
  /// After `halt` and the end of its tasks: leaves the scheduler.
  void close();

  /// Holds scans back, or lets them go, by the room on the disks that the run writes to.
  void see_rooms(const std::vector<Room>& rooms, bool is_busy);
  bool lacks_room(int position) const { return scans_.at(position).lacks_room; }

  // These are in active_run_nodes.cpp.

  void use_node(const std::string& node, bool is_used);
  /// Takes in the machines that have come or gone.
  void follow_nodes();
  void hear(const Fleet::News& news);
  /// For the user, unless it is the same as the last.
  void tell(const std::string& notice);
  /// Starts anew the scans of which only this machine has a file. Gives their positions, for their
  /// tasks must be stopped.
  std::vector<int> write_off(const Machine* machine);
  /// Gives the work of sending a waiting task's files ahead.
  std::function<void(const std::stop_token&)> prefetch(const Placement& placement);
  Appetite appetite_for(const Node& node) const;

  const Reach& reach() const { return reach_; }
  const std::vector<std::string>& notices() const { return notices_; }
  const Recipe& recipe() const { return ways_.front().recipe; }
  /// This machine, within the run's limits.
  const Node& node() const { return reach_.nodes().front(); }
  const Scan& scan(int position) const { return scans_.at(position).scan; }
  int scan_count() const { return static_cast<int>(scans_.size()); }
  bool is_over() const { return unsettled_ == 0; }
  bool knows_times() const;
  const std::vector<ScanEvent>& events() const { return events_; }
  /// Adds the counts and the time left to `progress`, and with `lists_scans` each scan's outlook.
  void describe(Progress& progress, bool lists_scans);
  /// The run's own clock, which stood still while the run was stopped.
  Duration now() const { return commons_.now() + clock_offset_; }
  Duration at(Moment moment) const {
    return std::max(Duration::zero(),
                    std::chrono::duration_cast<Duration>(moment - commons_.origin) + clock_offset_);
  }

 private:
  static constexpr int kOnCpu = 1;  ///< Into the ways of a run on CUDA.

  /// A back end.
  struct Way {
    Recipe recipe;
    Needs needs;

    Way(Recipe own, Store& store, const Node& node)
        : recipe(std::move(own)), needs(recipe, store, node) {}
  };

  enum class Phase { kNew, kAdmitted, kBegun, kSettled };
  enum class TaskState { kToDo, kDone, kFailed };

  struct Shortfall {
    int count = 0;
    Amounts too_little{};  ///< The largest reservations of which the task itself complained.
  };

  struct Entry {
    Scan scan;
    Phase phase = Phase::kSettled;
    std::vector<TaskState> tasks{};
    std::vector<int> ways{};  ///< Those that the scheduler may choose from. None outside it.
    int way = 0;
    std::int64_t size = 0;
    int running = 0;
    /// After a task ran out of memory: the scan's own needs, and how often that has happened.
    std::shared_ptr<const Work> raised{};
    std::map<int, Shortfall> shortfalls{};
    std::string remark{};  ///< Set when no GPU can hold the scan, which then goes to the CPU.
    std::shared_ptr<Stock> stock{};
    bool must_restart = false;  ///< From the files that are at home, once its tasks have ended.
    int faults = 0;             ///< Of machines that had its tasks or files.
    bool lacks_room = false;
    std::set<int> doubted{};  ///< Stages that were repeated because a disk had been full.

    std::vector<bool> unfinished() const;
  };

  ScanFiles files(const Entry& entry) const {
    return {commons_.home, ways_[entry.way].recipe, entry.scan};
  }
  ScanKey key(const Entry& entry) const { return {id_, entry.scan.position}; }
  bool is_stopped(const Entry& entry) const;
  bool may_leave_gpu() const;
  std::optional<std::string> refusal(const Entry& entry, const std::vector<bool>& missing);
  std::vector<std::shared_ptr<const Work>> works(const Entry& entry);
  void revise_scans();
  /// Gives the stages that must run. Throws `Error` for a scan that fits no back end.
  std::vector<bool> choose_ways(Entry& entry);
  void admit(Entry& entry);
  void learn(const Entry& entry, int stage, const Span& span, std::int64_t crowd);
  bool makes_up_for(Entry& entry, int stage, const AttemptResult& result, const Span& span);
  std::shared_ptr<Stock> stock(Entry& entry);
  void restart(Entry& entry);
  /// False when machines have failed the scan too often.
  bool bears_fault(Entry& entry, const AttemptEnd& end);
  void update_pause(const Entry& entry);
  void note_reason(Entry& entry, const std::string& reason);
  void note_lack(const Entry& entry, const Room& room, const Span& span);
  void apply_ration();
  void advance(Entry& entry);
  void withdraw(Entry& entry);
  void settle(Entry& entry);
  void tidy(const Entry& entry);
  void announce(Entry& entry, ScanState state, std::string cause = {},
                std::filesystem::path log = {});

  Commons& commons_;
  RunId id_;
  Reach reach_;
  std::deque<Way> ways_;  ///< The run's own, and after CUDA also the CPU.
  Environment environment_;
  Duration clock_offset_;
  std::vector<Entry> scans_;
  std::vector<int> new_;  ///< May still list scans that have left that phase.
  std::multimap<std::int64_t, int>
      blocked_;  ///< New scans, by the busy instance that they wait for.
  int unsettled_ = 0, tasks_to_do_ = 0, tasks_ended_ = 0;
  Tally tally_;
  bool is_halted_ = false;
  std::vector<ScanEvent> events_;
  std::vector<std::string> notices_;
  std::set<int> stocked_;  ///< The scans that have a stock.
  std::vector<ScanOutlook> outlook_;
  Duration next_outlook_{};
  Ration ration_;
  std::optional<int> applied_ration_;
  struct {
    int position = 0;
    Duration time{};
  } last_end_;  ///< Of a task.
};

}  // namespace gantry
