// The nodes that an engine's runs use, and the machines that they have yielded. It tells the
// scheduler which of those are up. Nothing in it blocks.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/run/remote.h"
#include "core/schedule/scheduler.h"

namespace gantry {

class Fleet {
 public:
  struct Seat {
    std::shared_ptr<Machine> machine;
    MachineState state;
    bool is_down = true;
  };

  struct Member {
    KnownNode known;
    std::unique_ptr<RemoteNode> remote;  ///< Null once it is given up.
    std::map<std::string, Seat> seats{};
    int faults = 0;  ///< In a row.
    Duration rests_until{};
    std::string last_notice{};
  };

  /// What the runs that use one node must hear.
  struct News {
    std::vector<Crossing> crossings;
    std::vector<std::string> notices;
    std::vector<Marker> markers;  ///< Without times, since each run has its own clock.
    std::vector<std::shared_ptr<Machine>> lost;
  };

  Fleet(Connector connect, Scheduler& scheduler)
      : connect_(std::move(connect)), scheduler_(scheduler) {}

  const std::map<std::string, Member>& members() const { return members_; }
  /// Changes whenever a node or a machine comes or goes.
  std::int64_t edition() const { return edition_; }

  /// Connects to it, unless that is done or under way.
  void join(const KnownNode& node, const std::string& desktop);
  void leave(const std::string& node);
  News exchange(const std::string& node, const Appetite& appetite, Duration now);
  /// A node at fault gets a rest, longer each time, and in the end is given up. Gives what to tell.
  std::vector<std::string> note_fault(const std::string& node, const std::string& cause,
                                      Duration age_of_task, Duration now);
  void note_success(const std::string& node);
  /// Whether the machine has been silent for so long that its work is better done elsewhere.
  bool is_overdue(const Machine* machine, Duration now) const;

  /// The nodes that were let go. Their destructors are slow.
  std::vector<std::unique_ptr<RemoteNode>> take_leavers() { return std::exchange(leavers_, {}); }

 private:
  void seat(Member& member, const std::shared_ptr<Machine>& machine, Duration now, News& news);
  void unseat(Member& member, const std::string& name, News& news);
  void let_go(Member& member);

  Connector connect_;
  Scheduler& scheduler_;
  std::map<std::string, Member> members_;
  std::map<const Machine*, Duration> silent_;  ///< Since when.
  std::vector<std::unique_ptr<RemoteNode>> leavers_;
  std::int64_t edition_ = 0;
};

/// "cluster", for the machine "cluster/812".
inline std::string node_of(const std::string& machine) {
  return machine.substr(0, machine.find('/'));
}

}  // namespace gantry
