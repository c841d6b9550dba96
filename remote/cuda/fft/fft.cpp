// The replacement libcufft.so.12.
#include "remote/cuda/calls/prototypes.h"
#include "remote/cuda/client/exported.h"

namespace gantry::cuda {
namespace {

cufftResult status_for(cudaError_t error) {
  switch (error) {
    case cudaErrorInvalidValue:
      return CUFFT_INVALID_VALUE;
    case cudaErrorInvalidResourceHandle:
      return CUFFT_INVALID_PLAN;
    case cudaErrorNoDevice:
    case cudaErrorSharedObjectInitFailed:
      return CUFFT_SETUP_FAILED;
    case cudaErrorMemoryAllocation:
      return CUFFT_ALLOC_FAILED;
    case cudaErrorNotSupported:
      return CUFFT_NOT_SUPPORTED;
    default:
      return CUFFT_EXEC_FAILED;
  }
}

}  // namespace

#define GANTRY_EXPORT_CALL(name, type, roles) \
  GANTRY_EXPORT(                              \
      name, type,                             \
      Forwarded<Library::kFft, kFftCalls, number_of(kFftCalls, #name), status_for, type>::call)
GANTRY_FFT_CALLS(GANTRY_EXPORT_CALL)

}  // namespace gantry::cuda
