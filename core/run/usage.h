// What processes use, from /proc.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "core/model/timeline.h"

namespace gantry {

/// A task's overrun is charged only above this part of the capacity, or any shell would keep two
/// halves from fitting.
inline constexpr int kExcessesPerCapacity = 50;

/// The sums over each of the process groups that still has a member. `gpu_memory` is by process.
std::map<int, Usage> usage_of_groups(const std::set<int>& groups,
                                     const std::map<int, Bytes>& gpu_memory);

/// A process, and then its descendants.
std::vector<int> tree_of(int root);

/// As `usage_of_groups`, for each of the processes with its descendants.
std::map<int, Usage> usage_of_trees(const std::set<int>& roots,
                                    const std::map<int, Bytes>& gpu_memory);

struct OwnMemory {
  Bytes now, peak;
};

OwnMemory own_memory();
void reset_own_peak_memory();

}  // namespace gantry
