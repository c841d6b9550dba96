#pragma once

#include "remote/cuda/server/options.h"
#include "remote/cuda/wire/channel.h"

namespace gantry::cuda::server {

/// Serves one client, and exits when it has gone. What kernels print to this process's standard
/// output goes to the client, so the channel must not use that descriptor.
[[noreturn]] void serve_and_exit(Channel& channel, const Options& options);

}  // namespace gantry::cuda::server
