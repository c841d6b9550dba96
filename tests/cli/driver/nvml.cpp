// A driver with two GPUs: GPU-aaaa has 8 GiB free and GPU-bbbb has 4. Each process whose id is in
// the file that $TEST_GPU_PROCESSES names holds 300 MiB on the first. With $TEST_GPUS_FULL, or
// while the file $TEST_GPUS_FILLED exists, each has 1 GiB free.
#include <nvml.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <fstream>

// NOLINTBEGIN(readability-identifier-naming)
struct nvmlDevice_st {
  const char *uuid, *name;
  unsigned long long free;
};

namespace {
std::array<nvmlDevice_st, 2> devices{
    {{"GPU-aaaa", "Large Card", 8ULL << 30}, {"GPU-bbbb", "Small Card", 4ULL << 30}}};
}

nvmlReturn_t nvmlInit() { return NVML_SUCCESS; }

nvmlReturn_t nvmlDeviceGetCount(unsigned* deviceCount) {
  *deviceCount = devices.size();
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetHandleByIndex(unsigned index, nvmlDevice_t* device) {
  *device = &devices.at(index);
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetUUID(nvmlDevice_t device, char* uuid, unsigned length) {
  std::snprintf(uuid, length, "%s", device->uuid);
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetName(nvmlDevice_t device, char* name, unsigned length) {
  std::snprintf(name, length, "%s", device->name);
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetMemoryInfo(nvmlDevice_t device, nvmlMemory_t* memory) {
  const char* file = std::getenv("TEST_GPUS_FILLED");
  const bool is_full = std::getenv("TEST_GPUS_FULL") || (file && access(file, F_OK) == 0);
  const unsigned long long free = is_full ? 1ULL << 30 : device->free;
  *memory = {2 * device->free, free, 2 * device->free - free};
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetComputeRunningProcesses(nvmlDevice_t device, unsigned* infoCount,
                                                  nvmlProcessInfo_t* infos) {
  const char* path = std::getenv("TEST_GPU_PROCESSES");
  std::ifstream ids(path && device == devices.data() ? path : "");
  *infoCount = 0;
  for (unsigned id = 0; ids >> id;) infos[(*infoCount)++] = {id, 300ULL << 20, 0, 0};
  return NVML_SUCCESS;
}
// NOLINTEND(readability-identifier-naming)
