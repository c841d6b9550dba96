// What is stored about a run.
#pragma once

#include <cstdint>
#include <ctime>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/base/series.h"
#include "core/model/document.h"
#include "core/model/resources.h"
#include "core/model/timeline.h"
#include "core/schedule/work.h"

namespace gantry {

/// The numbers of these two are stored: add to the end.
enum class Device { kAuto, kCpu, kGpu, kBoth };
enum class ScanState { kWaiting, kDone, kFailed, kCancelled, kDeleted };

struct RunSettings {
  std::filesystem::path output{};
  Document workflow{};
  std::optional<Document> table{};
  Policy policy = Policy::kAuto;
  Limits limits{};
  Device device = Device::kAuto;  ///< As the user asked.
  bool uses_cuda = false;         ///< The back end of the built-in stages.
  bool is_urgent = false;
  std::optional<std::time_t> deadline{};
  std::vector<std::string> nodes{"local"};  ///< All that the run may use.

  const char* backend() const { return uses_cuda ? "cuda" : "cpu"; }
  /// It is a front end's, as in lease.h, and has no scans.
  bool is_lease() const { return output.empty(); }
};

/// What a lease's front end says of its run.
struct LeaseRecord {
  std::string program{};
  Outcome outcome = Outcome::kRunning;
  std::string remark{};  ///< How it runs, or how it ended.
};

struct Run {
  RunId id = 0;
  std::time_t submitted = 0;
  RunSettings settings{};
};

/// One input of one run. Of a deleted one only the position is left.
struct Scan {
  int position = 0;
  std::filesystem::path source{};
  std::string name{};  ///< The ID that it wants.
  std::string id{};    ///< Its folder in the output folder. Empty when it could not be read.
  std::string content{}, stamp{};  ///< See `InputIdentity`.
  std::int64_t voxels = 0;
  std::int64_t instance = 0;  ///< Opaque, and the same in each run with this content and folder.
  ScanState state = ScanState::kWaiting;
  std::string cause{};  ///< Why it failed, or else why stages of it that were done ran again.
  std::filesystem::path log{};
  Series series{};
  std::string person{};   ///< The patient's name, which only the database and the window may have.
  std::string warning{};  ///< From the window's check.
  bool is_paused = false;
  std::int64_t urgency = 0;  ///< When it was last moved to the front, in microseconds since 1970.

  const std::string& label() const { return id.empty() ? name : id; }
};

/// Stands for a run, and holds the scans that the window was given and has not started.
inline constexpr RunId kArrivals = 0;

struct Tally {
  int waiting = 0, done = 0, failed = 0, cancelled = 0;

  void add(ScanState state, int count = 1) {
    if (state == ScanState::kDeleted) return;
    (state == ScanState::kWaiting  ? waiting
     : state == ScanState::kDone   ? done
     : state == ScanState::kFailed ? failed
                                   : cancelled) += count;
  }
  int total() const { return waiting + done + failed + cancelled; }
  bool operator==(const Tally&) const = default;
};

}  // namespace gantry
