#pragma once

#include "remote/cuda/calls/library_call.h"

namespace gantry::cuda::client {

/// Forwards a call of cuBLAS or cuFFT, and gives its status. One that brings nothing back to the
/// host is batched, and its failure is reported by the next wait.
std::int64_t call_library(Library library, std::uint32_t number, const LibraryCall& call,
                          const Words& words);

}  // namespace gantry::cuda::client
