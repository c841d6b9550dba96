// A CUDA program on the local GPU, or through servers on this machine.
#pragma once

#include <optional>

#include "core/cost/replay.h"
#include "core/run/process.h"

namespace gantry::testing {

enum class Reach { kLocal, kSharedMemory, kTcp };

struct Way {
  Reach reach = Reach::kTcp;
  /// Otherwise the servers use the stand-in driver, with the twins in tests/cost/workloads.
  bool has_gpu = false;
  std::optional<cost::Link> link{};  ///< For TCP: a relay between the program and each server.
  int servers = 1;
  std::filesystem::path record{};  ///< Where to keep it.
  std::filesystem::path folder = "/";
};

struct Ran {
  Exit exit;
  std::string output, errors;
  double seconds = 0;  ///< With the start of the servers.
};

Ran run_cuda(const std::vector<std::string>& command, const Way& way);

}  // namespace gantry::testing
