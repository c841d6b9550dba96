// Declares the function behind each call of remote/cuda/calls/runtime.h, with the parameters that
// NVIDIA's headers give that call.
#pragma once

#include <cuda_runtime_api.h>

#include "remote/cuda/calls/runtime.h"
#include "remote/cuda/client/state.h"

// These stand in headers that only nvcc's own code can include (crt/host_runtime.h), or that belong
// to another package.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
void** __cudaRegisterFatBinary(void*);
void __cudaRegisterFatBinaryEnd(void**);
void __cudaUnregisterFatBinary(void**);
void __cudaRegisterFunction(void**, const char*, char*, const char*, int, uint3*, uint3*, dim3*,
                            dim3*, int*);
void __cudaRegisterVar(void**, char*, char*, const char*, int, size_t, int, int);
char __cudaInitModule(void**);
unsigned __cudaPushCallConfiguration(dim3, dim3, size_t, cudaStream_t);
cudaError_t __cudaPopCallConfiguration(dim3*, dim3*, size_t*, void*);
cudaError_t __cudaGetKernel(cudaKernel_t*, const void*);
cudaError_t __cudaLaunchKernel(cudaKernel_t, dim3, dim3, void**, size_t, cudaStream_t);
cudaError_t cudaProfilerStart();
cudaError_t cudaProfilerStop();
}
// NOLINTEND(readability-identifier-naming)

namespace gantry::cuda::client::api {

template <class Call>
struct Throwing;
template <class... Args>
struct Throwing<cudaError_t(Args...)> {
  using Type = void(Args...);
};

// NOLINTBEGIN(bugprone-macro-parentheses)
#define GANTRY_DECLARE_CALL(name, function, way, note) Throwing<decltype(::name)>::Type function;
#define GANTRY_DECLARE_PLAIN(name, function, way, note) decltype(::name) function;
// NOLINTEND(bugprone-macro-parentheses)
GANTRY_RUNTIME_CALLS(GANTRY_DECLARE_CALL, GANTRY_DECLARE_PLAIN)
GANTRY_COMPILER_CALLS(GANTRY_DECLARE_CALL, GANTRY_DECLARE_PLAIN)
#undef GANTRY_DECLARE_CALL
#undef GANTRY_DECLARE_PLAIN

}  // namespace gantry::cuda::client::api
