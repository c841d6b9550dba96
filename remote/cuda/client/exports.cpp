#include <new>
#include <system_error>

#include "remote/cuda/client/api.h"
#include "remote/cuda/client/exported.h"
#include "remote/cuda/client/libraries.h"

namespace gantry::cuda::client {
namespace {

/// For a catch block. The unwinding of a cancelled thread goes on.
cudaError_t current_error() {
  try {
    throw;
  } catch (const Failure& failure) {
    return failure.error;
  } catch (const std::bad_alloc&) {
    return cudaErrorMemoryAllocation;
  } catch (const std::system_error&) {
    return cudaErrorOperatingSystem;
  } catch (const std::exception&) {
    return cudaErrorUnknown;
  }
}

cudaError_t noted(cudaError_t error) {
  if (error != cudaErrorNotReady) this_thread().last_error = error;
  return error;
}

template <auto Function, bool MeansOwnStream, class... Args>
cudaError_t guarded(Args... args) {
  try {
    enter(MeansOwnStream);
    Function(args...);
    return cudaSuccess;
  } catch (...) {
    return noted(current_error());
  }
}

}  // namespace

// The linker's version script lets through only those of the three forms that NVIDIA's library has.
#define GANTRY_EXPORT_CALL(name, function, way, note)                        \
  GANTRY_EXPORT(name, decltype(::name), guarded<api::function, false>)       \
  GANTRY_EXPORT(name##_ptsz, decltype(::name), guarded<api::function, true>) \
  GANTRY_EXPORT(name##_ptds, decltype(::name), guarded<api::function, true>)
#define GANTRY_EXPORT_PLAIN(name, function, way, note) \
  GANTRY_EXPORT(name, decltype(::name), api::function)
GANTRY_RUNTIME_CALLS(GANTRY_EXPORT_CALL, GANTRY_EXPORT_PLAIN)
GANTRY_COMPILER_CALLS(GANTRY_EXPORT_CALL, GANTRY_EXPORT_PLAIN)

extern "C" void gantry_refuse_call(const char* symbol, bool is_of_runtime) {
  try {
    refuse(symbol);
  } catch (...) {
    if (is_of_runtime) noted(current_error());
  }
}

extern "C" cudaError_t gantry_call_library(Library library, std::uint32_t number,
                                           const LibraryCall& call, Words words,
                                           std::int64_t& status) {
  try {
    enter(false);
    status = call_library(library, number, call, words);
    return cudaSuccess;
  } catch (...) {
    return current_error();
  }
}

}  // namespace gantry::cuda::client
