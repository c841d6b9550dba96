// The one scheduler: the engine, the simulator and the tests all drive this. It touches no clock,
// disk or process, so the same calls give the same answers. Runs and scans join and leave at any
// time. It is a value: a copy goes on from the same state.
//
// Planning is apart from deciding, so that a decision stays quick however long a search takes:
//
//     if (auto study = scheduler.wanted_study(now)) {   // Quick.
//       study->search(effort);                          // Slow. Needs no lock.
//       scheduler.adopt(*study);                        // Safe, whatever has happened since.
//     }
//     for (const Placement& placement : scheduler.decide(now)) launch(placement);
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/schedule/planner/search.h"
#include "core/schedule/work.h"

namespace gantry {

/// Why a task started when it did.
struct Choice {
  enum class Reason {
    kPicked,     ///< By the policy's own measure, or by hand.
    kFits,       ///< Its turn came, and there was room.
    kBackfills,  ///< It passes `passed`, which can still start at `until`.
  };

  Reason reason = Reason::kPicked;
  Duration measure{};  ///< What the policy sorted by: the task's time, or its longest chain.
  TaskKey passed{};
  Duration until{};
};

struct Placement {
  TaskKey task;
  Grant grant;  ///< All that the task now holds.
  int way = 0;  ///< Into its scan's `ways`.
  Choice choice{};
};

/// Why a task whose earlier stages are done has not started.
struct Wait {
  enum class Reason {
    kFull,      ///< `column` has too little free, and `others` hold it.
    kSerial,    ///< The serial policy runs `others` first.
    kReserved,  ///< It fits, but would delay `others`, which the policy puts first.
    kRule,      ///< The table forbids it beside `others`, or allows no more of its stage.
    kTurn,      ///< It takes turns with `others`, of the same scan.
    kPaced,     ///< Enough scans are open.
    kPaused,
    kQueued,  ///< Many tasks are before it.
    kBehind,  ///< It fits, but may not pass `others`, the head of the line.
    kSooner,  ///< It fits, but ends sooner if it waits for `node`.
  };

  TaskKey task;
  Reason reason = Reason::kQueued;
  std::vector<TaskKey> others{};  ///< For `kFull`, the largest holder first.

  // For `kFull`, on the node and GPU that come closest to having room.
  Column column = Column::kCpu;
  int node = 0;
  std::optional<int> gpu{};
  std::int64_t needed = 0, free = 0, capacity = 0;
  std::int64_t outside = 0;  ///< What other programs hold.
  /// When room is booked for it, or for `kReserved`, for the first of `others`.
  std::optional<Duration> booked{};
};

/// A search for a better order of one run's next tasks.
struct Study {
  RunId run = 0;
  planner::Problem problem{};
  std::vector<TaskKey> tasks{};  ///< Of each job.
  std::vector<int> hint{};
  /// The part of a full search that this one deserves, in millionths: repairs get less.
  std::int64_t weight = kWhole;
  Duration horizon{};        ///< About how long the planned tasks will take.
  Duration time{};           ///< When it was drawn up, which is 0 in the plan.
  std::int64_t edition = 0;  ///< Of the run's agenda at that time.
  planner::Plan plan{};

  /// `effort` is that of a full search.
  void search(planner::Effort effort);
};

struct ScanOutlook {
  int scan = 0;
  std::int64_t progress = 0;  ///< The share of its time that is behind it, in millionths.
  Duration finish{};          ///< On the scheduler's clock. Zero for a paused scan.
};

/// What a run has left, for one more node.
struct Backlog {
  int scans = 0, waiting = 0;  ///< The second counts ready tasks that may leave home.
  Duration work{};             ///< How long it would keep that node full.
  Duration longest{};          ///< The time that a node must have left for any of those tasks.
};

class Scheduler {
 public:
  Scheduler();
  Scheduler(const Scheduler&);
  Scheduler& operator=(const Scheduler&);
  ~Scheduler();

  void add_run(RunId id, RunOrder order);
  /// For tasks that have not started. Nodes may be added at the end, but not taken away.
  void revise_run(RunId id, RunOrder order);
  /// None of its tasks may be running.
  void remove_run(RunId id);

  /// Each step must fit an idle node (`why_unfit`), or it waits for ever.
  void add_scan(ScanKey scan, const ScanOrder& order);
  /// New needs for the tasks that have not started, with the same steps and as many ways.
  void revise_scan(ScanKey scan, const std::vector<std::shared_ptr<const Work>>& ways);
  /// None of its tasks may be running. A scan that is done or stuck stays until this is called.
  void remove_scan(ScanKey scan);
  /// Running tasks go on, and no other starts.
  void pause(ScanKey scan, bool is_paused);
  /// Puts the scan before all others, and so also before those that were hurried earlier.
  void hurry(ScanKey scan);

  /// A node that is down gets no tasks. The caller ends those that it had.
  void set_down(const std::string& node, bool is_down);
  /// What other programs hold of a node, or with a UUID, of one of its GPUs.
  void set_outside_load(const std::string& node, const std::string& gpu, const Amounts& amounts);

  /// Starts the tasks that the policies place. Call it after any change. `now` never goes back.
  std::vector<Placement> decide(Duration now);

  /// Waiting tasks whose files should go ahead to a busy node, which is then likely to get them.
  /// Each is given once, and holds nothing.
  std::vector<Placement> decide_prefetches();

  /// Starts a second attempt at a running task on another node that has room: if the first
  /// `is_lost`, or if no task waits and the second should end sooner.
  std::optional<Placement> add_twin(const TaskKey& task, bool is_lost, Duration now);
  /// Makes the twin the attempt that `finish` ends, and the other the twin.
  void swap_twins(const TaskKey& task);
  /// Frees what the twin holds. Its task, or its scan, may have ended.
  void end_twin(const TaskKey& task);

  /// What a ready task would hold on each node, or each GPU, on which it could start now.
  std::vector<Grant> places(const TaskKey& task) const;
  /// Starts a task by hand, at the time of the last decision. `place` is one of its `places`.
  Placement start(const TaskKey& task, const Grant& place);

  enum class Ending {
    kDone,
    kAgain,   ///< The task is ready once more.
    kFailed,  ///< It and the tasks after it wait for `revive`.
  };
  void finish(const TaskKey& task, Ending ending, Duration now);
  /// Makes the scan's failed tasks ready again.
  void revive(ScanKey scan);
  /// The running task goes on, and holds nothing any more.
  void give_back(const TaskKey& task);

  /// Empty unless a run under `auto` has tasks with no plan, or has drifted from its plan. Each
  /// study is handed out once. Until one is adopted, tasks go in the order of a priority rule.
  std::optional<Study> wanted_study(Duration now);
  void adopt(const Study& study);

  /// Whether any of its tasks runs, or is ready to.
  bool is_active(ScanKey scan) const;
  /// Of the first `most` ready tasks, as of the last decision.
  std::vector<Wait> waits(RunId id, int most) const;
  /// Of each scan. A quick estimate from the work ahead of it, not a simulation.
  std::vector<ScanOutlook> outlook(RunId id, Duration now) const;
  Backlog backlog(RunId id, const Node& node) const;
  /// What no task and no other program holds of a node, with the columns of one GPU or of none.
  Amounts free(const std::string& node, const std::string& gpu) const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace gantry
