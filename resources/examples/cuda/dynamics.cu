// Molecular dynamics after HOOMD-blue. Every step is two short kernels and a question to the GPU,
// whether the neighbour lists still hold, so a network's latency is what it feels.
//
//   nvcc -std=c++20 -O2 -cudart shared dynamics.cu -o dynamics
//   gantry exec -- ./dynamics PARTICLES [STEPS]
#include <bit>
#include <cstdint>

#include "common.cuh"
#include "dynamics.cuh"

namespace dynamics {
namespace {

constexpr int kMostParticles = 1 << 24, kUsualSteps = 2000, kMostSteps = 1 << 30;
constexpr int kCheckedParticles = 32;
/// Single precision gives 1e-4 in the largest cube. The drift is energy for each particle.
constexpr double kMostForceError = 1e-3, kMostDrift = 0.02;

System make_system(int count) {
  const Start start(count);
  System s{};
  s.count = count;
  s.cells_across = start.cells_across;
  s.side = start.side;
  s.position = upload(start.position);
  s.velocity = upload(start.velocity);
  s.force = allocate<float4>(count);
  s.listed_position = allocate<float4>(count);
  s.member_count = allocate<int>(s.cells());
  s.members = allocate<int>(std::size_t{kMostMembers} * s.cells());
  s.neighbour_count = allocate<int>(count);
  s.neighbours = allocate<int>(std::size_t{kMostNeighbours} * count);
  s.status = allocate<Status>(1);
  return s;
}

void make_lists(const System& s) {
  check(cudaMemsetAsync(s.member_count, 0, s.cells() * sizeof(int)));
  fill_cells<<<blocks_for(s.count), kBlockThreads>>>(s);
  sort_cells<<<blocks_for(s.cells()), kBlockThreads>>>(s);
  list_neighbours<<<blocks_for(s.count), kBlockThreads>>>(s);
}

bool lists_are_stale(const System& s) {
  check(cudaGetLastError());
  const Status status = download(s.status, 1)[0];
  if (status.has_overflowed) fail("A cell or a neighbour list has overflowed.");
  return status.is_stale;
}

/// Gives the total for each particle.
double report_energy(const System& s, int step) {
  auto* sums = allocate<Energy>(1);
  sum_energy<<<blocks_for(s.count), kBlockThreads>>>(s, sums);
  const Energy energy = download(sums, 1)[0];
  const double kinetic = value_of(energy.kinetic) / s.count;
  const double potential = value_of(energy.potential) / s.count;
  std::printf("Step %d: kinetic energy %.6f, potential energy %.6f\n", step, kinetic, potential);
  return kinetic + potential;
}

/// FNV-1a, a coordinate at a time.
std::uint32_t checksum_of(const std::vector<float4>& position) {
  std::uint32_t sum = 2166136261;
  for (const float4& p : position) {
    for (const float x : {p.x, p.y, p.z}) sum = (sum ^ std::bit_cast<std::uint32_t>(x)) * 16777619;
  }
  return sum;
}

void simulate(int count, int steps) {
  const System s = make_system(count);
  make_lists(s);
  find_forces<<<blocks_for(count), kBlockThreads>>>(s, 0);
  const double first_energy = report_energy(s, 0);
  int lists = 1;
  for (int step = 0; step < steps; ++step) {
    move<<<blocks_for(count), kBlockThreads>>>(s);
    if (lists_are_stale(s)) {
      make_lists(s);
      ++lists;
    }
    find_forces<<<blocks_for(count), kBlockThreads>>>(s, kTimeStep / 2);
  }
  if (lists_are_stale(s)) fail("The last step used stale neighbour lists.");
  const double drift = report_energy(s, steps) - first_energy;
  const std::vector position = download(s.position, count), force = download(s.force, count);
  std::printf("%d particles, %d neighbour lists, checksum %08x\n", count, lists,
              checksum_of(position));

  if (!(std::abs(drift) < kMostDrift)) fail("Check FAILED: energy was not conserved.");
  for (int sample = 0; sample < kCheckedParticles; ++sample) {
    const int i = sample * (count - 1) / (kCheckedParticles - 1);
    if (!(force_error(position, s.side, i, force[i]) < kMostForceError)) {
      fail("Check FAILED: a force differs from the CPU's.");
    }
  }
  std::puts("Check passed: energy was conserved, and sampled forces are the CPU's.");
}

}  // namespace
}  // namespace dynamics

int main(int count, char** arguments) {
  using namespace dynamics;
  if (count != 2 && count != 3) {
    std::fputs("Usage: dynamics PARTICLES [STEPS]\n", stderr);
    return 2;
  }
  simulate(parse_count(arguments[1], "particles", kFewestParticles, kMostParticles),
           count == 3 ? parse_count(arguments[2], "steps", 1, kMostSteps) : kUsualSteps);
}
