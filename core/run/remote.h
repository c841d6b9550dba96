// All that the engine knows of other machines. `remote/` implements it.
//
// A node is what the user added. It yields machines: a workstation one at a time, and a cluster one
// for each allocation. Files go by content, between this machine and another and never between two
// others.
#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "core/base/error.h"
#include "core/run/execution.h"
#include "core/run/nodes.h"

namespace gantry {

/// On this machine's clock.
using Moment = std::chrono::steady_clock::time_point;

struct Parcel {
  std::filesystem::path name{};  ///< Relative, with no `..`.
  std::string hash{};            ///< As `hash_of_file` gives it. Empty for a folder.
  Bytes size{};
  bool is_executable = false;
};

/// A parcel, and its file on this machine.
struct Cargo {
  Parcel parcel;
  std::filesystem::path path;
};

/// A machine keeps a file while any holder has it. Each start of a scan is a new holder.
using Holder = std::int64_t;
/// Holds the files that come with workflows, until the engine lets the node go.
inline constexpr Holder kWorkflowFiles = 0;

struct RemoteTask {
  std::int64_t attempt = 0;  ///< Never used twice by one desktop.
  Holder holder = 0;         ///< Of the files that the task makes.
  Action action{};
  // The machine has these already. Each list is laid out, read-only, in a folder of its own.
  std::vector<Parcel> shown{};           ///< In the task's folder.
  std::vector<Parcel> workflow_files{};  ///< In `{workflow_dir}`.
  std::vector<Parcel> inputs{};
  std::filesystem::path input{};  ///< The file or folder among `inputs` that `{input}` is.
  /// The files and folders that the task should leave. Their parent folders are made for it.
  std::vector<std::filesystem::path> declared{};
};

struct RemoteResult {
  /// It has failed if it changed a file that it was shown.
  AttemptResult result{};
  Moment start{}, end{};
  /// Every file and folder at or below a declared path, with links to files followed. The engine
  /// checks these names, and finds what is missing.
  std::vector<Parcel> made{};
  std::string log{};  ///< The end of it.
};

/// The machine is to blame and not the task, which may run elsewhere: it is gone, its disk is full,
/// or its reply makes no sense. The message names the node, the step and the fix.
class MachineFault : public Error {
 public:
  using Error::Error;
};

struct MachineState {
  enum class Health {
    kUp,
    kSilent,  ///< For a few seconds or more. Its tasks and files may be there when it is back.
    kGone,    ///< For good, with its tasks and files.
  };

  Health health = Health::kUp;
  /// Named as its node, or for an allocation "NODE/JOB". Each GPU has a UUID.
  Node node{};
  /// What other accounts hold, by a GPU's UUID, or by "" for the machine. Other desktops of this
  /// account are not in it: the agent makes their tasks and ours take fair turns.
  std::map<std::string, Amounts> outside{};
  std::optional<Moment> closes{};  ///< When its allocation ends.
  /// Those that cannot run the built-in stages, such as older cards. Only leases get them.
  std::vector<Gpu> spare_gpus{};
};

/// Any number of threads may use it at once. The calls that take a `stop` block, also through a
/// silence. They throw `MachineFault`, also soon after `stop` is asked for, whatever the machine's
/// health, and `Error` for a file on this machine that cannot be read or written.
class Machine {
 public:
  virtual ~Machine() = default;

  /// Never blocks.
  virtual MachineState state() = 0;
  /// Sends what the machine lacks.
  virtual void send(Holder holder, const std::vector<Cargo>& files,
                    const std::stop_token& stop) = 0;
  /// Each path's folder exists. A file appears there only when it is whole and has its hash.
  virtual void fetch(const std::vector<Cargo>& files, const std::stop_token& stop) = 0;
  /// `watch` is told when the task has started, and then now and again what it uses.
  virtual RemoteResult run(const RemoteTask& task,
                           const std::function<void(Moment start, const Usage&)>& watch,
                           const std::stop_token& stop) = 0;
  /// Removes the holder's files, now or when the machine is back. Never blocks.
  virtual void forget(Holder holder) = 0;
  /// For a machine that ends with its engine, or when it idles: it does not idle while the result
  /// lives. Null for others. Never blocks.
  virtual std::shared_ptr<void> keep() { return nullptr; }
};

/// What the runs that may use a node have left for it.
struct Appetite {
  int scans = 0;    ///< That are neither finished nor paused.
  int waiting = 0;  ///< Tasks that are ready and have no place.
  Duration work{};  ///< How long all that is left would keep one machine of the node full.
  /// A machine with less time left than this is of no use to some waiting task.
  Duration longest{};
};

/// Bytes that went over the link to a machine, as they were on the wire.
struct Crossing {
  std::string machine;
  bool is_outward = true;
  Bytes bytes{};
  Moment start{}, end{};

  /// `run.at` gives a moment on the run's clock.
  Transfer as_transfer(const auto& run) const {
    Transfer transfer{machine, std::string(kLocalNode), machine, bytes, run.at(start), run.at(end)};
    if (!is_outward) std::swap(transfer.from, transfer.to);
    return transfer;
  }
};

struct NodeNews {
  std::vector<std::shared_ptr<Machine>> machines{};  ///< All that are not gone.
  // These two have what is new since the last call.
  std::vector<Crossing> crossings{};
  std::vector<std::string> notices{};  ///< For the user. A problem names the node, step and fix.
  bool has_given_up = false;           ///< No more machines will come.
};

/// It starts to connect when it is made, and does not block. Its destructor stops its tasks,
/// removes its files and gives its allocations back, within a few seconds.
class RemoteNode {
 public:
  virtual ~RemoteNode() = default;
  /// Called about ten times a second. Never blocks.
  virtual NodeNews exchange(const Appetite& appetite) = 0;
};

/// `desktop` is `NodeList::desktop`. What an earlier engine of that desktop left on the node is
/// stopped and removed.
using Connector =
    std::function<std::unique_ptr<RemoteNode>(const KnownNode& node, const std::string& desktop)>;

}  // namespace gantry
