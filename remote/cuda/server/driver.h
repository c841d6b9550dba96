// NVIDIA's driver, through its public API. It is loaded at run time, so that Gantry installs
// without.
#pragma once

#include <cuda.h>

#include <atomic>
#include <string>

namespace gantry::cuda::server {

/// A request failed. The status goes to the client, for which it is one of the runtime's errors.
struct Refusal {
  int status;
  std::string remark{};  ///< For the user, if the status does not say enough.
};

inline void check(CUresult result) {
  if (result != CUDA_SUCCESS) throw Refusal{result};
}

inline void require(bool condition, CUresult status = CUDA_ERROR_INVALID_VALUE) {
  if (!condition) throw Refusal{status};
}

template <class Table>
auto& entry_in(Table& table, const typename Table::key_type& handle) {
  const auto found = table.find(handle);
  require(found != table.end(), CUDA_ERROR_INVALID_HANDLE);
  return found->second;
}

// clang-format off
#define GANTRY_DRIVER_CALLS(CALL)                                                                  \
  CALL(cuInit) CALL(cuDriverGetVersion) CALL(cuGetErrorName) CALL(cuDeviceGet)                     \
  CALL(cuDeviceGetName) CALL(cuDeviceGetUuid) CALL(cuDeviceTotalMem) CALL(cuDeviceGetAttribute)    \
  CALL(cuDevicePrimaryCtxRetain) CALL(cuDevicePrimaryCtxRelease) CALL(cuDevicePrimaryCtxReset)     \
  CALL(cuCtxSetCurrent) CALL(cuCtxSynchronize) CALL(cuCtxGetLimit) CALL(cuCtxSetLimit)             \
  CALL(cuCtxSetCacheConfig) CALL(cuCtxGetStreamPriorityRange)                                      \
  CALL(cuProfilerStart) CALL(cuProfilerStop)                                                       \
  CALL(cuMemGetInfo) CALL(cuMemGetAllocationGranularity) CALL(cuMemAddressReserve)                 \
  CALL(cuMemCreate) CALL(cuMemRelease) CALL(cuMemMap) CALL(cuMemUnmap) CALL(cuMemSetAccess)        \
  CALL(cuMemHostAlloc) CALL(cuMemFreeHost) CALL(cuArray3DCreate) CALL(cuArrayDestroy)              \
  CALL(cuMemcpyHtoDAsync) CALL(cuMemcpyDtoHAsync) CALL(cuMemcpyDtoDAsync) CALL(cuMemcpy3DAsync)    \
  CALL(cuMemsetD8Async) CALL(cuMemsetD2D8Async) CALL(cuStreamWriteValue32)                         \
  CALL(cuStreamCreateWithPriority) CALL(cuStreamDestroy) CALL(cuStreamQuery)                       \
  CALL(cuStreamSynchronize) CALL(cuStreamWaitEvent) CALL(cuStreamAddCallback)                      \
  CALL(cuEventCreate) CALL(cuEventDestroy) CALL(cuEventRecord) CALL(cuEventQuery)                  \
  CALL(cuEventSynchronize) CALL(cuEventElapsedTime)                                                \
  CALL(cuLibraryLoadData) CALL(cuLibraryUnload) CALL(cuLibraryGetKernel) CALL(cuLibraryGetGlobal)  \
  CALL(cuKernelGetFunction) CALL(cuKernelGetParamInfo)                                             \
  CALL(cuFuncGetAttribute) CALL(cuFuncSetAttribute) CALL(cuFuncSetCacheConfig)                     \
  CALL(cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags)                                       \
  CALL(cuOccupancyAvailableDynamicSMemPerBlock) CALL(cuLaunchKernelEx)                             \
  CALL(cuTexObjectCreate) CALL(cuTexObjectDestroy) CALL(cuSurfObjectCreate) CALL(cuSurfObjectDestroy)
// clang-format on

}  // namespace gantry::cuda::server

// These two stand in another package's header.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" CUresult cuProfilerStart();
extern "C" CUresult cuProfilerStop();
// NOLINTEND(readability-identifier-naming)

namespace gantry::cuda::server {

/// The first visible GPU, with its primary context, which cuBLAS and cuFFT use too.
class Driver {
 public:
  /// Throws a Refusal that says what is missing.
  Driver();

  /// Each thread needs this before its calls, and again after a reset.
  void enter() const { cuCtxSetCurrent(context_); }
  void reset();
  std::string name_of(int status) const;

  CUdevice device = 0;
  // NOLINTNEXTLINE(bugprone-macro-parentheses)
#define GANTRY_POINTER(name) decltype(&::name) name = nullptr;
  GANTRY_DRIVER_CALLS(GANTRY_POINTER)
#undef GANTRY_POINTER

 private:
  void retain();

  std::atomic<CUcontext> context_ = nullptr;
};

/// Whether cuda.h says of this error that the context cannot be used after it.
bool is_sticky(int status);

}  // namespace gantry::cuda::server
