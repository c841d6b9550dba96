#include "remote/cuda/server/driver.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace gantry::cuda::server {
namespace {

constexpr int kLeastVersion = 13000;
/// cudaErrorInsufficientDriver, which the driver has no name for.
constexpr int kInsufficientDriver = 35;

Refusal unfit_driver(std::string_view cause) {
  return {
      kInsufficientDriver,
      fmt::format("The GPU's node has no NVIDIA driver for CUDA 13 ({}). Install version 580 or "
                  "later there.",
                  cause)};
}

}  // namespace

Driver::Driver() {
  void* const library = dlopen("libcuda.so.1", RTLD_NOW);
  if (!library) throw unfit_driver(dlerror());
  const auto find = [&]<class Function>(Function*& pointer, const char* name) {
    pointer = reinterpret_cast<Function*>(dlsym(library, name));
    if (!pointer) throw unfit_driver(fmt::format("{} is missing", name));
  };
  // In two steps, so that cuda.h first adds its `_v2`.
#define GANTRY_QUOTE(name) #name
#define GANTRY_FIND(name) find(name, GANTRY_QUOTE(name));
  GANTRY_DRIVER_CALLS(GANTRY_FIND)

  int version = 0;
  cuDriverGetVersion(&version);
  if (version < kLeastVersion) throw unfit_driver(fmt::format("it has CUDA {}", version / 1000));
  try {
    check(cuInit(0));
    check(cuDeviceGet(&device, 0));
    retain();
  } catch (const Refusal& refusal) {
    throw Refusal{refusal.status,
                  fmt::format("The GPU of its node cannot be used: {}. Check it with `nvidia-smi`.",
                              name_of(refusal.status))};
  }
}

void Driver::retain() {
  CUcontext context = nullptr;
  check(cuDevicePrimaryCtxRetain(&context, device));
  context_ = context;
  enter();
}

void Driver::reset() {
  cuDevicePrimaryCtxRelease(device);
  check(cuDevicePrimaryCtxReset(device));
  retain();
}

std::string Driver::name_of(int status) const {
  const char* name = nullptr;
  cuGetErrorName(static_cast<CUresult>(status), &name);
  return name ? name : fmt::format("error {}", status);
}

bool is_sticky(int status) {
  constexpr std::array kSticky{CUDA_ERROR_ECC_UNCORRECTABLE,
                               CUDA_ERROR_NVLINK_UNCORRECTABLE,
                               CUDA_ERROR_CONTAINED,
                               CUDA_ERROR_ILLEGAL_ADDRESS,
                               CUDA_ERROR_LAUNCH_TIMEOUT,
                               CUDA_ERROR_ASSERT,
                               CUDA_ERROR_HARDWARE_STACK_ERROR,
                               CUDA_ERROR_ILLEGAL_INSTRUCTION,
                               CUDA_ERROR_MISALIGNED_ADDRESS,
                               CUDA_ERROR_INVALID_ADDRESS_SPACE,
                               CUDA_ERROR_INVALID_PC,
                               CUDA_ERROR_LAUNCH_FAILED,
                               CUDA_ERROR_TENSOR_MEMORY_LEAK,
                               CUDA_ERROR_MPS_CLIENT_TERMINATED,
                               CUDA_ERROR_EXTERNAL_DEVICE};
  return std::ranges::count(kSticky, status) > 0;
}

}  // namespace gantry::cuda::server
