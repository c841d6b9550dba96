#pragma once

#include "core/model/timeline.h"

namespace gantry::bench {

/// Scans of ten stages, with five samples to a task. The nodes share 64 cores, or have four each if
/// that is more, and each has two GPUs. A scan on another node than the first is sent there.
Timeline made_up_run(int scans, int nodes);

}  // namespace gantry::bench
