// The workloads' own kernels, compiled for the host, for the stand-in driver. None of them has a
// barrier, so their threads can run one after another.
#include <bit>
#include <cmath>

#include "tests/cuda/driver/twin.h"
#include "tests/emulation/device.h"

// NOLINTBEGIN(readability-identifier-naming): the names are CUDA's.
#define __host__

namespace {

thread_local dim3 blockDim;

int atomicAdd(int* target, int amount) { return std::exchange(*target, *target + amount); }
float rsqrtf(float value) { return 1 / std::sqrt(value); }
int __popc(unsigned bits) { return std::popcount(bits); }

}  // namespace
// NOLINTEND(readability-identifier-naming)

#include "resources/examples/cuda/dynamics.cuh"
#include "resources/examples/cuda/motifs.cuh"

namespace gantry::stand_in {
namespace {

template <auto Kernel, class... Args>
void each_thread(const Launch& launch, Args... arguments) {
  blockDim.x = launch.block.x;
  for (blockIdx.x = 0; blockIdx.x < launch.grid.x; ++blockIdx.x) {
    for (threadIdx.x = 0; threadIdx.x < blockDim.x; ++threadIdx.x) Kernel(arguments...);
  }
}

template <auto Kernel>
Twin twin_of(const char* name) {
  return [name]<class... Args>(void (*)(Args...)) {
    return Twin(name, each_thread<Kernel, Args...>);
  }(Kernel);
}

void nothing(int /*number*/) {}

[[maybe_unused]] const std::array kTwins{
    twin_of<dynamics::fill_cells>("dynamics::fill_cells"),
    twin_of<dynamics::sort_cells>("dynamics::sort_cells"),
    twin_of<dynamics::list_neighbours>("dynamics::list_neighbours"),
    twin_of<dynamics::find_forces>("dynamics::find_forces"),
    twin_of<dynamics::move>("dynamics::move"),
    twin_of<dynamics::sum_energy>("dynamics::sum_energy"),
    twin_of<motifs::score_starts>("motifs::score_starts"),
    twin_of<motifs::expect>("motifs::expect"),
    twin_of<nothing>("nothing")};

}  // namespace
}  // namespace gantry::stand_in
