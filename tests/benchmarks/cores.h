// Keeping processes to chosen cores.
#pragma once

#include <sched.h>

#include <array>
#include <initializer_list>

#include "core/base/error.h"

namespace gantry::bench {

/// Process 0 is the calling thread, and what it starts from now on.
inline void pin(int process, std::initializer_list<int> cores) {
  cpu_set_t set;
  CPU_ZERO(&set);
  for (const int core : cores) CPU_SET(core, &set);
  sched_setaffinity(process, sizeof set, &set);
}

/// The first two that this thread may use. Throws `Error` with fewer.
inline std::array<int, 2> two_cores() {
  cpu_set_t set;
  sched_getaffinity(0, sizeof set, &set);
  if (CPU_COUNT(&set) < 2) throw Error("This benchmark needs two cores.");
  std::array<int, 2> cores{};
  for (int core = 0, found = 0; found < 2; ++core) {
    if (CPU_ISSET(core, &set)) cores.at(found++) = core;
  }
  return cores;
}

}  // namespace gantry::bench
