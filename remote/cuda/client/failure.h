// Inside the client a failure is an exception, which each exported call turns into its result.
#pragma once

#include <driver_types.h>

#include <string>

namespace gantry::cuda::client {

struct Failure {
  cudaError_t error;
};

inline void require(bool condition, cudaError_t error = cudaErrorInvalidValue) {
  if (!condition) throw Failure{error};
}

/// What an output parameter points to.
template <class Value>
Value& output(Value* pointer) {
  require(pointer != nullptr);
  return *pointer;
}

/// Writes a sentence to standard error, unless it has been written before.
void remark(const std::string& sentence);

/// Says once that `what` is not forwarded, and fails with cudaErrorNotSupported.
[[noreturn]] void refuse(const std::string& what);

}  // namespace gantry::cuda::client
