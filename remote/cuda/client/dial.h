#pragma once

#include <memory>
#include <string>

#include "remote/cuda/wire/channel.h"

namespace gantry::cuda::client {

struct Line {
  std::unique_ptr<Channel> channel;
  int socket = -1;
  int round_trips = 0;  ///< What setting it up took.
};

/// `address` is one of those of remote/cuda/setup.h. Throws a LinkError, which never quotes it.
Line dial(std::string_view address);

}  // namespace gantry::cuda::client
