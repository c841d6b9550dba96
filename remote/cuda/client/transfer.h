// Every copy and fill comes down to these two, on boxes of bytes.
#pragma once

#include "remote/cuda/client/state.h"

namespace gantry::cuda::client {

struct Side {
  Device* device;  ///< Null for the host.
  Place place;
  /// A variable that was given by its symbol, and is checked already.
  bool is_symbol = false;
};

/// The stream of an asynchronous call. Empty for a synchronous one.
using Order = std::optional<cudaStream_t>;

void transfer(const Side& to, const Side& from, Extent extent, Order order);
void fill(const Side& to, Extent extent, int byte, Order order);

}  // namespace gantry::cuda::client
