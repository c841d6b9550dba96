// The state folder. All that Gantry makes in it is readable by its owner alone.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

namespace gantry {

class Home {
 public:
  explicit Home(const std::filesystem::path& folder);
  /// GANTRY_HOME, or else the XDG state folder's `gantry`.
  static Home from_environment();

  const std::filesystem::path& folder() const { return folder_; }
  std::filesystem::path database() const { return folder_ / "gantry.db"; }
  std::filesystem::path journal() const { return folder_ / "gantry.db-wal"; }
  std::filesystem::path socket() const { return folder_ / "engine.socket"; }
  std::filesystem::path engine_lock() const { return folder_ / "engine.lock"; }
  std::filesystem::path arrivals_lock() const { return folder_ / "arrivals.lock"; }
  std::filesystem::path log(std::int64_t attempt) const;
  std::filesystem::path attempt_folder(std::int64_t attempt) const;
  /// Holds the folders of a scan's finished stages, until the scan is done.
  std::filesystem::path scan_folder(std::int64_t instance) const;
  /// Holds what a lease's front end keeps with its run. The front end makes it.
  std::filesystem::path run_folder(std::int64_t run) const {
    return folder_ / "runs" / std::to_string(run);
  }
  /// Has a file named after each lease's run, which its front end holds locked.
  std::filesystem::path lease_locks() const { return folder_ / "leases"; }
  /// A new name each time, for a folder that is about to be removed.
  std::filesystem::path rubbish_folder() const;

  /// For a new owner: makes the folders, and removes what earlier owners left unfinished.
  void prepare() const;

 private:
  std::filesystem::path folder_;
  std::filesystem::path scans_;
};

}  // namespace gantry
