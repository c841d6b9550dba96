// The lists of libraries.h, checked against NVIDIA's headers.
#pragma once

#include <cublas_v2.h>
#include <cufftXt.h>

#include "remote/cuda/calls/libraries.h"
#include "remote/cuda/calls/library_call.h"

namespace gantry::cuda {

// The header overloads these three, so that `decltype` cannot name them.
template <class In, class Out, class... Count>
using GemmOf = cublasStatus_t(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int,
                              const void*, In, cudaDataType, int, In, cudaDataType, int,
                              const void*, Out, cudaDataType, int, Count..., cublasComputeType_t,
                              cublasGemmAlgo_t);
using GemmEx = GemmOf<const void*, void*>;
using GemmBatchedEx = GemmOf<const void* const*, void* const*, int>;
using GemmStridedBatchedEx = cublasStatus_t(cublasHandle_t, cublasOperation_t, cublasOperation_t,
                                            int, int, int, const void*, const void*, cudaDataType,
                                            int, long long, const void*, cudaDataType, int,
                                            long long, const void*, void*, cudaDataType, int,
                                            long long, int, cublasComputeType_t, cublasGemmAlgo_t);

// NOLINTBEGIN(bugprone-macro-parentheses)
#define GANTRY_DESCRIBE(name, type, roles)                                  \
  ((void)sizeof(static_cast<std::add_pointer_t<type>>(&::name) != nullptr), \
   Prototype<type>::describe(#name, roles)),
// NOLINTEND(bugprone-macro-parentheses)
inline constexpr LibraryCall kBlasCalls[] = {GANTRY_BLAS_CALLS(GANTRY_DESCRIBE)};
inline constexpr LibraryCall kFftCalls[] = {GANTRY_FFT_CALLS(GANTRY_DESCRIBE)};
#undef GANTRY_DESCRIBE

}  // namespace gantry::cuda
