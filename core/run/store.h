// Runs, their scans and their attempts, in SQLite. Clients add runs and read; attempts are written
// by the engine, or a lease's by its front end. Which stages are done is not here but beside the
// results (results.h).
#pragma once

#include <climits>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/model/timeline.h"
#include "core/run/database.h"
#include "core/run/home.h"
#include "core/run/records.h"
#include "core/schedule/profile.h"

namespace gantry {

/// The user's word that the arrivals up to a position are to be processed.
struct Start {
  int last_arrival = 0;
  std::filesystem::path output{};
  std::string workflow = "volumetric";
};

/// One content in one results folder.
struct Instance {
  std::int64_t id = 0;
  std::filesystem::path results{};
  std::string content{};
};

/// For one thread at a time.
class Store {
 public:
  /// Makes or upgrades the database. Throws `Error` for one from a newer version, untouched.
  explicit Store(const Home& home);

  void transaction(const std::function<void()>& work) { database_.transaction(work); }

  RunId add_run(const RunSettings& settings);
  void update_run(RunId id, const RunSettings& settings);
  /// Throws `Error` when there is no such run.
  Run run(RunId id);
  /// The latest first.
  std::vector<RunId> run_ids();
  /// Raises what is recorded of the run's node of this name to `node`, column by column.
  void note_capacity(RunId id, const Node& node);

  void put_scan(RunId run, const Scan& scan);
  /// Stores only the state, the cause and the log.
  void update_scan(RunId run, const Scan& scan);
  /// Stores only whether it is paused, and its urgency.
  void update_turn(RunId run, const Scan& scan);
  /// Those at the positions from `first` to `last`.
  std::vector<Scan> scans(RunId run, int first = 0, int last = INT_MAX);
  Tally tally(RunId run);
  std::int64_t instance_for(const std::filesystem::path& results, const std::string& content);

  /// The content last seen with this stamp.
  std::optional<std::string> known_content(const std::string& stamp);
  void remember_content(const std::string& stamp, const std::string& content);

  /// Gives the attempt's id, which is never used again.
  std::int64_t add_attempt(RunId run, const Span& span);
  /// Stores its times, outcome and peak, and adds its samples.
  void update_attempt(const Span& span);
  /// For a new owner: no attempt of an earlier one still runs.
  void interrupt_attempts();
  Duration last_end(RunId run);
  void add_marker(RunId run, const Marker& marker);
  void add_transfer(RunId run, const Transfer& transfer);
  /// Leaves out what the run's settings say, and the lower bound.
  Timeline timeline(RunId run);

  // These are in store_lease.cpp.
  void put_lease(RunId run, const LeaseRecord& lease);
  LeaseRecord lease(RunId run);
  /// For a front end that has gone: none of its attempts still runs.
  void interrupt_attempts(RunId run);
  /// Its spans, transfers, markers, counts, messages and number of ranks.
  void add_to_timeline(RunId run, const Timeline& more);

  void add_measurement(const std::string& profile, const Measurement& task);
  /// The latest few dozen.
  std::vector<Measurement> measurements(const std::string& profile);

  /// Empty for a deleted one.
  std::optional<Scan> scan(ScanKey key);
  /// Those that came, changed or went after `last_change`, which it moves on.
  std::vector<ScanKey> changed_scans(std::int64_t& last_change);
  std::vector<std::filesystem::path> sources();
  /// Of the scans with this content that have not failed.
  std::vector<std::string> names_with(const std::string& content);
  /// The scan's own, and those from before its input was repaired that are no other scan's.
  std::vector<Instance> instances_of(ScanKey key);
  std::vector<std::int64_t> attempts_of(std::int64_t instance);
  void add_prefetch(std::int64_t instance, const std::string& machine);
  /// The other machines that had a task of it, or were sent its files ahead of one.
  std::vector<std::string> machines_of(std::int64_t instance);
  void forget_scan(ScanKey key);
  /// Clears what was forgotten from the database's journal too.
  void scrub();
  /// Whether a scan waits that is not paused.
  bool has_work(RunId run);

  /// Arrivals' positions count from 1, and are never used again.
  int last_arrival();
  void add_start(const Start& start);
  std::vector<Start> starts();
  void remove_start(const Start& start);
  /// A window goes on with these runs when it opens.
  void add_window_run(RunId run);
  std::vector<RunId> window_runs();

 private:
  void read_lease_parts(RunId run, Timeline& timeline);

  Database database_;
};

}  // namespace gantry
