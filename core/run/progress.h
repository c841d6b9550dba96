// What an engine tells about its runs.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/units.h"
#include "core/run/records.h"

namespace gantry {

/// A scan was done or cancelled, or one of its tasks failed.
struct ScanEvent {
  Scan scan;
  bool was_already_done = false;
  std::string remark{};  ///< What its result says of how it was made.
};

struct TaskStatus {
  int position = 0;  ///< The scan's.
  std::string id{}, stage{};
  Duration elapsed{};
  int threads = 1;
  std::optional<int> gpu{};
  std::string why{};   ///< For a waiting task: "needs 1 core; none of 2 is free; held by ...".
  std::string node{};  ///< For a running task: "local", or another machine's name.
  Duration idle{};     ///< For how long a running task has used no CPU, once that is long.
};

/// Of a scan that is not finished.
struct ScanProgress {
  int position = 0;
  double done = 0;                      ///< From 0 to 1.
  std::optional<Duration> time_left{};  ///< Empty while it is paused, or nothing is known.
};

/// One of the other machines that a run has, or a node that has yielded none yet.
struct MachineStatus {
  std::string name{};
  NodeState state = NodeState::kConnecting;
};

struct Progress {
  Tally scans;
  int tasks = 0, tasks_ended = 0;  ///< Of those that this start of the run found to do.
  std::vector<TaskStatus> running;
  // Only `Engine::status` fills these two.
  std::vector<TaskStatus> waiting;  ///< The first few hundred that are ready to start.
  std::vector<ScanProgress> outlook;
  std::optional<Duration> time_left;
  std::vector<ScanEvent> events;
  bool is_over = false;
  std::vector<MachineStatus> machines;
  std::vector<std::string> notices;  ///< Sentences for the user. `watch` gives each once.
  std::string pause;  ///< The sentence that says so, while the run waits for room on a disk.
};

}  // namespace gantry
