#include "gpu/monitor.h"

#include <dlfcn.h>
#include <nvml.h>

#include <array>
#include <cstdlib>
#include <mutex>

#include "core/base/error.h"

// The header's macros turn a name into that of its current version, such as nvmlInit_v2.
#define GANTRY_QUOTE(name) #name
#define GANTRY_NVML(name, ...) call<decltype(name)>(GANTRY_QUOTE(name) __VA_OPT__(, ) __VA_ARGS__)

namespace gantry::gpu {
namespace {

class Nvml final : public GpuMonitor {
 public:
  std::vector<Gpu> gpus() override {
    load();
    if (!problem_.empty()) throw Error("{}", problem_);
    std::vector<Gpu> all;
    for (nvmlDevice_t device : devices_) {
      std::array<char, NVML_DEVICE_UUID_V2_BUFFER_SIZE> uuid{};
      std::array<char, NVML_DEVICE_NAME_V2_BUFFER_SIZE> name{};
      nvmlMemory_t memory{};
      GANTRY_NVML(nvmlDeviceGetUUID, device, uuid.data(), uuid.size());
      GANTRY_NVML(nvmlDeviceGetName, device, name.data(), name.size());
      GANTRY_NVML(nvmlDeviceGetMemoryInfo, device, &memory);
      nvmlComputeMode_t mode = NVML_COMPUTEMODE_DEFAULT;
      GANTRY_NVML(nvmlDeviceGetComputeMode, device, &mode);
      all.push_back({uuid.data(),
                     name.data(),
                     {static_cast<std::int64_t>(memory.free)},
                     mode == NVML_COMPUTEMODE_EXCLUSIVE_PROCESS,
                     {static_cast<std::int64_t>(memory.total)}});
    }
    const char* setting = std::getenv("CUDA_VISIBLE_DEVICES");
    if (!setting) return all;
    std::vector<Gpu> visible = visible_gpus(all, setting);
    if (visible.empty()) throw Error("CUDA_VISIBLE_DEVICES=\"{}\" names no GPU", setting);
    return visible;
  }

  std::map<int, Bytes> memory_by_process() override {
    load();
    std::map<int, Bytes> held;
    std::vector<nvmlProcessInfo_t> processes(devices_.empty() ? 0 : kMostProcesses);
    for (nvmlDevice_t device : devices_) {
      unsigned count = processes.size();
      if (GANTRY_NVML(nvmlDeviceGetComputeRunningProcesses, device, &count, processes.data()) !=
          NVML_SUCCESS) {
        continue;
      }
      for (unsigned i = 0; i < count; ++i) {
        // NVML_VALUE_NOT_AVAILABLE is all ones.
        const auto bytes = static_cast<std::int64_t>(processes[i].usedGpuMemory);
        if (bytes >= 0) held[processes[i].pid].count += bytes;
      }
    }
    return held;
  }

 private:
  static constexpr std::size_t kMostProcesses = 1024;

  template <class Function, class... Args>
  nvmlReturn_t call(const char* name, Args... args) const {
    auto* function = reinterpret_cast<Function*>(dlsym(library_, name));
    return function ? function(args...) : NVML_ERROR_FUNCTION_NOT_FOUND;
  }

  void load() {
    std::call_once(loaded_, [&] {
      library_ = dlopen("libnvidia-ml.so.1", RTLD_NOW);
      if (!library_) {
        problem_ = "no NVIDIA driver is installed";
      } else if (const nvmlReturn_t code = GANTRY_NVML(nvmlInit); code != NVML_SUCCESS) {
        auto* words =
            reinterpret_cast<decltype(&nvmlErrorString)>(dlsym(library_, "nvmlErrorString"));
        problem_ = fmt::format("the NVIDIA driver does not answer ({})", words(code));
      } else {
        find_devices();
        if (devices_.empty()) problem_ = "the NVIDIA driver reports no GPU";
      }
    });
  }

  /// CUDA sees the parts of a partitioned (MIG) GPU and not the whole.
  void find_devices() {
    unsigned count = 0;
    GANTRY_NVML(nvmlDeviceGetCount, &count);
    for (unsigned i = 0; i < count; ++i) {
      nvmlDevice_t device{};
      if (GANTRY_NVML(nvmlDeviceGetHandleByIndex, i, &device) != NVML_SUCCESS) continue;
      const std::size_t before = devices_.size();
      unsigned parts = 0;
      GANTRY_NVML(nvmlDeviceGetMaxMigDeviceCount, device, &parts);
      for (unsigned j = 0; j < parts; ++j) {
        nvmlDevice_t part{};
        if (GANTRY_NVML(nvmlDeviceGetMigDeviceHandleByIndex, device, j, &part) == NVML_SUCCESS) {
          devices_.push_back(part);
        }
      }
      if (devices_.size() == before) devices_.push_back(device);
    }
  }

  std::once_flag loaded_;
  void* library_ = nullptr;
  std::string problem_;
  std::vector<nvmlDevice_t> devices_;
};

}  // namespace

std::unique_ptr<GpuMonitor> make_monitor() { return std::make_unique<Nvml>(); }

}  // namespace gantry::gpu
