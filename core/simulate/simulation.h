// The scheduler of real runs, on a virtual clock. It is a value: a copy goes on from the same
// state, so stepping back is keeping a copy.
//
//     Simulation simulation(scenario, {Policy::kBatch});
//     while (simulation.advance()) simulation.decide();
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <vector>

#include "core/model/timeline.h"
#include "core/schedule/scheduler.h"
#include "core/simulate/network.h"
#include "core/simulate/node_model.h"
#include "core/simulate/planning.h"
#include "core/simulate/world.h"

namespace gantry::simulate {

/// The one run of a simulation's scheduler.
inline constexpr RunId kRun = 0;

class Simulation {
 public:
  enum class Fate : std::uint8_t { kDone, kFails, kOutOfMemory, kLost };

  /// Throws `Error` as `World` does, and for a node that no link reaches.
  Simulation(Scenario scenario, const Settings& settings);

  /// Goes to the next moment at which something happens, and tells the scheduler all of it. False
  /// once nothing is left to happen.
  bool advance();
  /// Plans, if the scheduler wants to, and starts the tasks that it places.
  std::vector<Placement> decide();
  /// After `decide`: starts a task by hand, at one of the scheduler's `places` for it.
  Placement start(const TaskKey& task, const Grant& place);

  Duration now() const { return now_; }
  const World& world() const { return *world_; }
  const Scheduler& scheduler() const { return scheduler_; }
  /// So far, and without a lower bound. A span begins with the transfers that its task waits for,
  /// and one that is running ends at its start.
  const Timeline& timeline() const& { return timeline_; }
  Timeline timeline() && { return std::move(timeline_); }
  /// The stages of the scan that are done.
  std::vector<bool> done(int scan) const;
  /// How the attempt at this place in the timeline ended, if it has.
  Fate fate(std::int64_t attempt) const { return fates_[attempt]; }
  /// The time that tasks have held their reservations while waiting for transfers.
  Duration fetching_time() const { return fetching_time_; }

 private:
  using Id = std::int64_t;  ///< An attempt's place in the timeline.
  enum class Phase { kFetching, kComputing, kFailing };
  struct Attempt {
    TaskKey task;
    int way = 0, node = 0;
    NodeModel::Task truth{};
    Fate fate = Fate::kDone;
    Phase phase = Phase::kFetching;
    int missing = 0;   ///< Files still on their way.
    Duration began{};  ///< To compute.
  };
  struct TaskState {
    int node = -1;  ///< Where it was done.
    int failures = 0;
  };
  struct SimulatedNode {
    NodeModel model;
    int outages = 0;
    std::optional<Duration> next_end{};  ///< As in `events_`.
    std::set<Id> overrunning{};          ///< They use more memory than they reserved.
  };
  /// A stage's output, or for stage -1 the scan's input, on a node that did not make it.
  struct Copy {
    int scan = 0, stage = 0, node = 0;

    auto operator<=>(const Copy&) const = default;
  };
  struct Event {
    enum Kind { kTaskEnd, kOutOfMemory, kNodeDown, kNodeUp, kArrival };
    Duration time{};
    Kind kind = kTaskEnd;
    std::int64_t subject = 0;  ///< A node, an attempt, an outage or a scan.

    auto operator<=>(const Event&) const = default;
  };

  void handle(const Event& event);
  void arrive(int scan);
  void set_down(int node, bool is_down);
  void launch(const Placement& placement);
  void fetch(Id id, const Copy& copy, int source, Bytes size);
  void compute(Id id);
  void run_out_of_memory(Id id);
  void stop_computing(Id id);
  void end(Id id);
  Scheduler::Ending ending_of(const Attempt& attempt);
  void retime();

  std::shared_ptr<const World> world_;
  Planning planning_;
  Scheduler scheduler_;
  Network network_;
  Timeline timeline_;
  Duration now_{}, fetching_time_{};
  std::set<Event> events_;
  std::vector<SimulatedNode> nodes_;
  std::set<int> changed_nodes_;
  std::vector<std::vector<TaskState>> tasks_;  ///< Of each scan that has arrived.
  std::vector<Ways> ways_;                     ///< Of each scan that the scheduler holds.
  std::int64_t scans_left_ = 0;
  std::map<Id, Attempt> attempts_;
  std::vector<Fate> fates_;  ///< Of each span.
  std::map<Copy, std::vector<Id>>
      copies_;  ///< With those who wait for each. None once it is there.
  std::map<Flows::Id, Copy> arriving_;
};

}  // namespace gantry::simulate
