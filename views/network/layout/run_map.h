// A run as its machines see it: what each computes, sends and receives at any moment. It is made
// off the window's thread, and then never changes.
#pragma once

#include <memory>
#include <optional>

#include "core/run/progress.h"
#include "views/network/layout/chart.h"
#include "views/timeline/layout/facts.h"

namespace gantry::views {

/// A machine at one moment.
struct Activity {
  struct Task {
    int span, stage;
    double share;  ///< Of its device. Those of one device add up to at most 1.
  };

  std::vector<std::vector<Task>> devices;  ///< The cores, and then each GPU.
  double inward = 0, outward = 0;          ///< Bytes per second.
  std::optional<NodeState> state{};        ///< Empty where the run does not tell.
};

class RunMap {
 public:
  struct Machine {
    Node node;
    std::vector<int> spans{};
    std::vector<Duration> reach{};  ///< The latest end of the spans up to each.
    Steps inward{}, outward{};
    Bytes received{}, sent{};
    std::map<Duration, NodeState> states{};  ///< From each time on.
    std::optional<NodeState> state{};        ///< In the present of a live run.
  };

  /// `live` are a live run's other machines.
  RunMap(std::shared_ptr<const Timeline> timeline, ScanNames names = {},
         const std::optional<std::vector<MachineStatus>>& live = {});

  const Timeline& timeline() const { return *timeline_; }
  /// The desktop is the first.
  const std::vector<Machine>& machines() const { return machines_; }
  const std::vector<std::string>& stages() const { return stages_.names; }
  const Chart& traffic() const { return traffic_; }
  /// The highest rate of any link but the desktop's own, in bytes per second.
  double top_rate() const { return top_rate_; }
  bool is_live() const { return is_live_; }
  /// Without a cursor: the present of a live run, and the busiest moment of any other.
  Duration moment(std::optional<Duration> cursor) const;

  // `index` is a machine's.
  Activity activity(int index, Duration time) const;
  Facts facts(Duration time) const;
  Facts facts(int index, Duration time) const;

 private:
  void add_machines(const std::vector<MachineStatus>& live);
  void chart_traffic();
  Duration busiest() const;

  std::shared_ptr<const Timeline> timeline_;
  ScanNames names_;
  StageIndex stages_;
  bool is_live_;
  std::vector<Machine> machines_;
  Chart traffic_;
  double top_rate_ = 0;
  Duration end_{}, usual_{};
};

/// "connected", "not answering"
const char* word_for(NodeState state);

}  // namespace gantry::views
