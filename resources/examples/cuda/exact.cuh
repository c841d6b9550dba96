// Sums that do not depend on the order of their terms, and so not on how threads are scheduled or
// on how many GPUs share the work.
#pragma once

#include <cmath>

/// In two's complement, which lets CUDA's unsigned atomicAdd take negative terms.
using Exact = unsigned long long;

constexpr float kExactOne = 1 << 24;

__device__ inline void add_exactly(Exact* sum, float term) {
  atomicAdd(sum, static_cast<Exact>(llrintf(term * kExactOne)));
}

inline double value_of(Exact sum) { return static_cast<long long>(sum) / double{kExactOne}; }
