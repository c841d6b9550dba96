// A run whose processes a front end starts itself, such as `gantry exec`: the engine only queues
// its wishes and books its shares.
//
// The processes are not the engine's, because its owner may end or be killed hours before they do.
// The front end then finds or becomes the next owner and says what it holds, and that engine starts
// nothing until it has heard. A front end that dies gives all back with its socket.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "core/run/gpu_monitor.h"
#include "core/run/home.h"
#include "core/run/recipe.h"
#include "core/run/remote.h"
#include "core/run/share.h"

namespace gantry {

struct LeaseOrder {
  std::string name;                 ///< Stands for the workflow: "exec", "mpirun".
  std::vector<std::string> stages;  ///< Those that its spans will name. At least one.
  std::string program;              ///< For `gantry status`. It is not in the timeline.
  std::vector<std::string> nodes{"local"};
  Limits limits{};  ///< Of this machine.
};

/// What it takes to host the engine, if no other process does.
struct EngineMeans {
  Builtins builtins;
  std::shared_ptr<GpuMonitor> monitor;
  Connector connect;
  Node machine;
};

/// Any thread may call any of its functions.
class Lease {
 public:
  /// Stores the run. Does not wait for the engine.
  Lease(const Home& home, const LeaseOrder& order, EngineMeans means);
  /// As `end`, with the outcome `kInterrupted`.
  ~Lease();

  RunId run() const;
  const Home& home() const;
  /// For files that are kept with the run. It exists on return.
  std::filesystem::path folder() const;

  /// Queues a group of `count` shares, and gives their ids.
  std::vector<int> ask(const Wish& wish, int count = 1);
  /// Its program must have ended, or its machine be lost.
  void give_back(int share);
  /// So that the memory of this process and its descendants is not taken for other programs'.
  void note_process(int share, int process);
  /// Waits until a share's state or reason has changed since the last call, there is a notice or
  /// the run is cancelled, or for `patience`. Throws `Error` when the engine has failed.
  LeaseState wait(Duration patience);

  /// On the run's clock, which started with the lease.
  Duration at(Moment moment) const;
  Duration now() const { return at(std::chrono::steady_clock::now()); }
  /// The timeline has only the spans that the front end adds. This one is shown as running from
  /// now until `end_span`. Gives its attempt.
  std::int64_t begin_span(const Share& share, const std::string& stage);
  void end_span(std::int64_t attempt, Outcome outcome, const Usage& peak = {});
  /// Adds its spans, transfers, markers, counts, messages and number of ranks, in one commit.
  void record(const Timeline& more);
  /// A sentence for `gantry status`.
  void remark(const std::string& sentence);

  /// Gives all back. If this process hosts the engine, it first waits for other runs' tasks, which
  /// are its children, until `gives_up`; `tell` says so.
  void end(Outcome outcome, const std::function<void(std::string_view)>& tell = {},
           const std::function<bool()>& gives_up = {});

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace gantry
