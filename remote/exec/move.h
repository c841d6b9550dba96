// Runs a whole program on the machine that has its GPUs.
#pragma once

#include <filesystem>

#include "remote/exec/luggage.h"
#include "remote/exec/reins.h"

namespace gantry::remote {

/// With this process's standard streams. Files that it changed come back when it ends, however it
/// does, and those that have no `Luggage::landing` go below `aside`. `environment` is laid over
/// that of a login there, and over the few variables of this process that go along. Throws `Error`
/// when the machine is lost.
Exit run_moved(const Errand& errand, const Luggage& luggage, const Environment& environment,
               const std::filesystem::path& aside);

/// Gives the other end the user's umask, or a login's might make results readable to all.
inline constexpr const char* kMaskVariable = "GANTRY_UMASK";

/// `gantry-agent carry`, the guest at the other end.
[[noreturn]] void carry_and_exit();

}  // namespace gantry::remote
