// Which GPUs a run gets, and why it gets none.
#pragma once

#include <string>
#include <vector>

#include "core/run/gpu_monitor.h"
#include "core/run/recipe.h"

namespace gantry::host {

struct Devices {
  std::vector<Gpu> usable;
  std::vector<std::string> problems;  ///< Why each other GPU, or any at all, is not usable.
  std::vector<Gpu> spare{};           ///< Those that failed the probe.

  std::string reason() const;
};

/// With `probe`, a GPU is usable only if it runs a kernel of the CUDA back end.
Devices find_devices(GpuMonitor& monitor, bool probe);

/// The GPUs for a run of `recipe` on `device`. Throws `Error` when it must have one and has none.
Devices devices_for(const Recipe& recipe, Device device, GpuMonitor& monitor);

}  // namespace gantry::host
