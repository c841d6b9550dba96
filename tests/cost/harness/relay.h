// A slow link between two programs on this machine. Unlike netem, it needs no root and no module.
#pragma once

#include <thread>

#include "core/base/descriptor.h"
#include "core/cost/replay.h"

namespace gantry::testing {

/// Carries one TCP connection from a port of its own to `target`, both on loopback.
class Relay {
 public:
  Relay(int target, const cost::Link& link);
  ~Relay();

  int port() const { return port_; }

 private:
  Descriptor listener_, stop_;
  int port_ = 0;
  std::jthread thread_;
};

/// Sets `port` to the free one that it listens on.
Descriptor listen_on_loopback(int& port);
/// Empty when nothing listens there.
Descriptor dial_loopback(int port);

}  // namespace gantry::testing
