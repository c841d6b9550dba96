// One try at a task, here or on another machine, from an empty folder to published outputs. `run`
// blocks, so each attempt has a thread; that keeps slow disks and links out of the engine's lock.
#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "core/run/room.h"
#include "core/run/stock.h"

namespace gantry {

struct AttemptPlan {
  const Environment* environment;  ///< That of the user who submitted the run. It stays here.
  ScanFiles files;
  int stage;
  Action action;
  std::shared_ptr<Stock> stock;        ///< Null unless the run has had other machines.
  std::shared_ptr<Machine> machine{};  ///< Null for this one.
  std::int64_t attempt = 0;
  std::filesystem::path home{}, folder{}, log{};
  Overflows* overflows = nullptr;  ///< Of the disk of `home`.
  /// A task's twins share this. The first to succeed sets it, and only that one publishes.
  std::shared_ptr<std::atomic<bool>> is_taken = std::make_shared<std::atomic<bool>>();
  /// Called when a task on another machine needs no more of it than its files.
  std::function<void()> on_computed{};
  std::string obstacle{};  ///< If set, the cause with which the attempt fails at once.
};

struct AttemptEnd : AttemptResult {
  std::filesystem::path log{};  ///< Empty when none was kept.
  bool has_taken = false;       ///< As in `AttemptPlan::is_taken`.
  /// With an outcome of `kInterrupted`: a machine was at fault. It is the attempt's own, or one
  /// that has files of the scan.
  enum class Fault { kNone, kOwn, kKeeper } fault = Fault::kNone;
  std::map<std::filesystem::path, Bytes> sizes{};  ///< Of the declared files, with a stock.
  /// A failure was for lack of room there. It is measured without the attempt's files.
  std::optional<Room> lacked_room{};
  bool is_in_doubt = false;  ///< Of that lack, only a disk that was full earlier is known.
  bool has_waited = false;   ///< For room, so its time says nothing about the task.
  bool outdates = false;     ///< As `ScanFiles::accept` gives it.
};

/// What another machine has told of a task.
struct RemoteSighting {
  Moment start;
  Usage usage;
  std::optional<Moment> end{};
};

class Attempt {
 public:
  /// `worker` is an idle one for a built-in stage on this machine, if there was any.
  Attempt(AttemptPlan plan, std::unique_ptr<Worker> worker);

  AttemptEnd run();
  const AttemptPlan& plan() const { return plan_; }

  // Other threads may call the rest during `run`.

  /// Asks the task to end. `outcome` is what `run` then gives.
  void stop(Outcome outcome);
  /// Null for a task on another machine.
  Execution* execution() { return execution_ ? &*execution_ : nullptr; }
  std::optional<RemoteSighting> sighting() const;
  /// The size of the outputs, while they wait for room in the output folder.
  Bytes awaited_room() const { return {awaited_room_}; }

 private:
  void run_here(AttemptEnd& end);
  void run_there(AttemptEnd& end);
  /// False if the attempt was stopped, or its twin came first.
  bool take(AttemptEnd& end);
  void accept(const std::vector<ScanFiles::Shown>& shown, const ScanFiles::Hashes& afar,
              AttemptEnd& end);
  bool has_met_full_disk() const;
  void remove_folder(AttemptEnd& end) const;
  void close_log(AttemptEnd& end) const;

  AttemptPlan plan_;
  const std::int64_t overflows_before_ = plan_.overflows->count();
  std::optional<Execution> execution_;
  std::stop_source stop_;
  std::atomic<std::int64_t> awaited_room_ = 0;

  mutable std::mutex mutex_;
  Outcome stopped_as_ = Outcome::kCancelled;
  std::optional<RemoteSighting> sighting_;
};

}  // namespace gantry
