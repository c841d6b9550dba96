#include "app/host/devices.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <future>

#include "app/host/builtins.h"
#include "core/base/error.h"

namespace gantry::host {
namespace {

/// Where other programs have filled a GPU, the CPU is better than refusing every scan.
void drop_full_gpus(const Recipe& recipe, Devices& devices) {
  constexpr std::int64_t kUsualVoxels = std::int64_t{256} * 256 * 256;
  Bytes most;
  for (const Stage& stage : recipe.workflow().stages) {
    if (!stage.is_builtin()) continue;
    most = std::max(most, recipe.builtins().need(stage.builtin, kUsualVoxels, true).gpu_memory);
  }
  std::erase_if(devices.usable, [&](const Gpu& gpu) {
    if (gpu.memory >= most) return false;
    devices.problems.push_back(fmt::format("{} has {} free where a stage needs {}", gpu.name,
                                           format_size(gpu.memory), format_size(most)));
    return true;
  });
}

}  // namespace

std::string Devices::reason() const { return fmt::to_string(fmt::join(problems, "; ")); }

Devices find_devices(GpuMonitor& monitor, bool probe) {
  std::vector<Gpu> listed;
  try {
    listed = monitor.gpus();
  } catch (const Error& error) {
    return {{}, {error.what()}};
  }
  if (!probe) return {listed, {}};

  std::vector<std::future<StageAnswer>> probes;
  probes.reserve(listed.size());
  for (const Gpu& gpu : listed) {
    probes.push_back(std::async(std::launch::async,
                                [&gpu] { return ask_stage_program({"--probe"}, gpu.uuid); }));
  }
  Devices devices;
  for (std::size_t i = 0; i < listed.size(); ++i) {
    StageAnswer answer = probes[i].get();
    std::string& why = answer.lines.back();
    if (why.ends_with('.')) why.pop_back();
    if (answer.ok) {
      devices.usable.push_back(listed[i]);
    } else {
      devices.spare.push_back(listed[i]);
      devices.problems.push_back(fmt::format("{} is unusable ({})", listed[i].name, why));
    }
  }
  return devices;
}

Devices devices_for(const Recipe& recipe, Device device, GpuMonitor& monitor) {
  const bool has_builtins = recipe.workflow().has_builtins();
  if (device == Device::kCpu) return {};
  Devices devices = find_devices(monitor, has_builtins);
  // Commands that state no need of a GPU may be found to have one.
  if (device != Device::kGpu && !has_builtins && !recipe.commands_need_gpu())
    return {devices.usable, {}};
  if (device != Device::kGpu) drop_full_gpus(recipe, devices);
  const auto& declared = recipe.settings().limits.gpu_memory;
  if (devices.usable.empty() && !has_builtins && declared) {
    // Commands may use a GPU of another make, which can be shared out all the same.
    return {{{"", "declared GPU", *declared}}, {}};
  }
  if (devices.usable.empty() && device == Device::kGpu) {
    throw Error("The run needs a GPU, but {}. `gantry run --device cpu` runs without one.",
                devices.reason());
  }
  return devices;
}

}  // namespace gantry::host
