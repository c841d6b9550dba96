// The daemon of gantry-agent. It keeps each desktop's session, which outlives its connections.
#pragma once

#include <atomic>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/base/descriptor.h"
#include "core/base/units.h"
#include "core/run/gpu_monitor.h"

namespace gantry::remote {

struct UsableGpus {
  std::vector<Gpu> gpus{};
  std::vector<std::string> problems{};  ///< Why each other one is not.
  std::vector<Gpu> spare{};             ///< Those others, which guests may still use.
};

/// With the options of `gantry-agent serve` that set them.
struct DaemonOptions {
  /// --folder. For its socket and all its data. It is made, private, and removed at the end.
  std::filesystem::path folder;
  /// --cores and --memory, in place of what is measured. CUDA_VISIBLE_DEVICES limits the GPUs.
  Limits limits{};
  std::optional<Duration> time_limit{};      ///< --time-limit. Clients see it as `closes`.
  Duration idle = std::chrono::seconds(30);  ///< --idle. It exits after this long with no session.
  /// --session-life. A session ends after this long with no connection and no running task.
  Duration session_life = std::chrono::hours(24);
  /// Called once, when the socket listens and before any thread starts. `scratch` is a folder.
  std::function<UsableGpus(const std::filesystem::path& scratch)> prepare{};
};

/// Serves until it is idle or stopped, or its socket is removed. False at once when another daemon
/// has the folder.
bool serve(const DaemonOptions& options, GpuMonitor& monitor, const std::atomic<bool>& stop);

/// A socket to the daemon of `folder`, which will run built-in stages with the gantry-stage in
/// `programs`. Invalid when none listens.
Descriptor connect_to_daemon(const std::filesystem::path& folder,
                             const std::filesystem::path& programs);

}  // namespace gantry::remote
