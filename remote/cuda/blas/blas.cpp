// The replacement libcublas.so.13.
#include <cuda_runtime_api.h>

#include "remote/cuda/calls/prototypes.h"
#include "remote/cuda/client/exported.h"

namespace gantry::cuda {
namespace {

cublasStatus_t status_for(cudaError_t error) {
  switch (error) {
    case cudaSuccess:
      return CUBLAS_STATUS_SUCCESS;
    case cudaErrorInvalidValue:
    case cudaErrorInvalidPitchValue:
      return CUBLAS_STATUS_INVALID_VALUE;
    case cudaErrorInvalidResourceHandle:
    case cudaErrorNoDevice:
    case cudaErrorSharedObjectInitFailed:
      return CUBLAS_STATUS_NOT_INITIALIZED;
    case cudaErrorMemoryAllocation:
      return CUBLAS_STATUS_ALLOC_FAILED;
    case cudaErrorNotSupported:
      return CUBLAS_STATUS_NOT_SUPPORTED;
    default:
      return CUBLAS_STATUS_EXECUTION_FAILED;
  }
}

/// `copy` is cudaMemcpy2D or its asynchronous form. Matrices are stored by columns.
template <class Copy, class... Stream>
cublasStatus_t copy_columns(Copy copy, int rows, int columns, int element_bytes, const void* from,
                            int from_rows, void* to, int to_rows, Stream... stream) {
  if (rows < 0 || columns < 0 || element_bytes <= 0 || from_rows <= 0 || to_rows <= 0) {
    return CUBLAS_STATUS_INVALID_VALUE;
  }
  const std::size_t bytes = element_bytes;
  const cudaError_t error = copy(to, bytes * to_rows, from, bytes * from_rows, bytes * rows,
                                 columns, cudaMemcpyDefault, stream...);
  return error == cudaSuccess ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_MAPPING_ERROR;
}

cublasStatus_t copy_matrix(int rows, int columns, int element_bytes, const void* from,
                           int from_rows, void* to, int to_rows) {
  return copy_columns(cudaMemcpy2D, rows, columns, element_bytes, from, from_rows, to, to_rows);
}

cublasStatus_t copy_matrix_async(int rows, int columns, int element_bytes, const void* from,
                                 int from_rows, void* to, int to_rows, cudaStream_t stream) {
  return copy_columns(cudaMemcpy2DAsync, rows, columns, element_bytes, from, from_rows, to, to_rows,
                      stream);
}

cublasStatus_t copy_vector(int count, int element_bytes, const void* from, int from_step, void* to,
                           int to_step) {
  return copy_matrix(1, count, element_bytes, from, from_step, to, to_step);
}

cublasStatus_t copy_vector_async(int count, int element_bytes, const void* from, int from_step,
                                 void* to, int to_step, cudaStream_t stream) {
  return copy_matrix_async(1, count, element_bytes, from, from_step, to, to_step, stream);
}

const char* status_name(cublasStatus_t status) {
#define GANTRY_NAME(name)    \
  case CUBLAS_STATUS_##name: \
    return "CUBLAS_STATUS_" #name
  switch (status) {
    GANTRY_NAME(SUCCESS);
    GANTRY_NAME(NOT_INITIALIZED);
    GANTRY_NAME(ALLOC_FAILED);
    GANTRY_NAME(INVALID_VALUE);
    GANTRY_NAME(ARCH_MISMATCH);
    GANTRY_NAME(MAPPING_ERROR);
    GANTRY_NAME(EXECUTION_FAILED);
    GANTRY_NAME(INTERNAL_ERROR);
    GANTRY_NAME(NOT_SUPPORTED);
    GANTRY_NAME(LICENSE_ERROR);
  }
  return "<unknown>";
}

size_t runtime_version() { return CUDART_VERSION; }

}  // namespace

#define GANTRY_EXPORT_CALL(name, type, roles) \
  GANTRY_EXPORT(                              \
      name, type,                             \
      Forwarded<Library::kBlas, kBlasCalls, number_of(kBlasCalls, #name), status_for, type>::call)
#define GANTRY_EXPORT_HELPER(name, function, way) GANTRY_EXPORT(name, decltype(::name), function)
GANTRY_BLAS_CALLS(GANTRY_EXPORT_CALL)
GANTRY_BLAS_HELPERS(GANTRY_EXPORT_HELPER)

}  // namespace gantry::cuda
