// A Lennard-Jones liquid in a periodic cube, in reduced units: the kernels, the first state, and a
// reference for the forces. Each kernel has a thread for each particle, or for each cell.
#pragma once

#include <cmath>
#include <cstddef>
#include <random>
#include <vector>

#include "exact.cuh"

namespace dynamics {

// The usual benchmark state, near the triple point.
constexpr float kDensity = 0.8442F, kTemperature = 1.44F, kTimeStep = 0.005F;
/// Lists reach past the cut-off, so that they hold until a particle has moved half the skin.
constexpr float kCutOff = 2.5F, kSkin = 0.3F, kReach = kCutOff + kSkin;
/// At this density a particle has about 78 neighbours, and a cell up to 44 members.
constexpr int kMostNeighbours = 128, kMostMembers = 96;
/// The fewest that make the cube three cells wide.
constexpr int kFewestParticles = 512;

struct Status {
  int is_stale, has_overflowed;
};

struct Energy {
  Exact kinetic, potential;
};

struct System {
  int count, cells_across;
  float side;
  float4 *position, *velocity;
  float4* force;            ///< With the particle's potential energy in `w`.
  float4* listed_position;  ///< When the lists were last made.
  int *member_count, *members;
  int* neighbour_count;
  int* neighbours;  ///< All first neighbours, then all second ones, so that reads coalesce.
  Status* status;

  __host__ __device__ int cells() const { return cells_across * cells_across * cells_across; }

  __device__ int slab_of(float x) const {
    return static_cast<int>(x / side * cells_across) % cells_across;
  }

  __device__ int cell_at(int x, int y, int z) const {
    const int n = cells_across;
    return ((z + n) % n * n + (y + n) % n) * n + (x + n) % n;
  }

  /// From the nearest image of `b` to `a`, with the square of the distance in `w`.
  __device__ float4 gap(float4 a, float4 b) const {
    const float inverse = 1 / side;
    const auto nearest = [&](float d) { return d - side * rintf(d * inverse); };
    const float x = nearest(a.x - b.x), y = nearest(a.y - b.y), z = nearest(a.z - b.z);
    return {x, y, z, x * x + y * y + z * z};
  }

  __device__ int& neighbour(int particle, int index) const {
    return neighbours[static_cast<std::size_t>(index) * count + particle];
  }
};

__device__ inline int thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void fill_cells(System s) {
  const int i = thread_index();
  if (i >= s.count) return;
  const float4 p = s.listed_position[i] = s.position[i];
  const int cell = s.cell_at(s.slab_of(p.x), s.slab_of(p.y), s.slab_of(p.z));
  const int slot = atomicAdd(&s.member_count[cell], 1);
  if (slot < kMostMembers) s.members[cell * kMostMembers + slot] = i;
}

/// Members arrive in any order, and the order of a sum of forces decides its last bits.
__global__ void sort_cells(System s) {
  const int cell = thread_index();
  if (cell >= s.cells()) return;
  if (s.member_count[cell] > kMostMembers) {
    s.member_count[cell] = kMostMembers;
    s.status->has_overflowed = 1;
  }
  int* members = s.members + cell * kMostMembers;
  for (int next = 1; next < s.member_count[cell]; ++next) {
    const int member = members[next];
    int slot = next;
    for (; slot > 0 && members[slot - 1] > member; --slot) members[slot] = members[slot - 1];
    members[slot] = member;
  }
}

__global__ void list_neighbours(System s) {
  const int i = thread_index();
  if (i >= s.count) return;
  const float4 p = s.position[i];
  const int x = s.slab_of(p.x), y = s.slab_of(p.y), z = s.slab_of(p.z);
  int found = 0;
  for (int around = 0; around < 27; ++around) {
    const int cell = s.cell_at(x + around % 3 - 1, y + around / 3 % 3 - 1, z + around / 9 - 1);
    for (int slot = 0, members = s.member_count[cell]; slot < members; ++slot) {
      const int j = s.members[cell * kMostMembers + slot];
      if (j == i || s.gap(p, s.position[j]).w >= kReach * kReach) continue;
      if (found == kMostNeighbours) {
        s.status->has_overflowed = 1;
      } else {
        s.neighbour(i, found++) = j;
      }
    }
  }
  s.neighbour_count[i] = found;
  if (i == 0) s.status->is_stale = 0;
}

/// Then changes the velocities by what the new forces do in `kick` of time. The force is shifted to
/// end at zero, so that energy is conserved as pairs cross the cut-off.
__global__ void find_forces(System s, float kick) {
  constexpr float kCut6 = 1 / (kCutOff * kCutOff * kCutOff * kCutOff * kCutOff * kCutOff);
  constexpr float kCutForce = 24 * kCut6 * (2 * kCut6 - 1) / kCutOff;
  constexpr float kCutEnergy = 4 * kCut6 * (kCut6 - 1);
  const int i = thread_index();
  if (i >= s.count) return;
  const float4 p = s.position[i];
  float4 f{};
  for (int index = 0, count = s.neighbour_count[i]; index < count; ++index) {
    const float4 d = s.gap(p, s.position[s.neighbour(i, index)]);
    if (d.w >= kCutOff * kCutOff) continue;
    const float r1 = rsqrtf(d.w), r2 = r1 * r1, r6 = r2 * r2 * r2;  // Inverse powers.
    const float push = 24 * r6 * (2 * r6 - 1) * r2 - kCutForce * r1;
    const float energy = 4 * r6 * (r6 - 1) - kCutEnergy + (d.w * r1 - kCutOff) * kCutForce;
    f = {f.x + push * d.x, f.y + push * d.y, f.z + push * d.z, f.w + energy / 2};
  }
  s.force[i] = f;
  const float4 v = s.velocity[i];
  s.velocity[i] = {v.x + kick * f.x, v.y + kick * f.y, v.z + kick * f.z, 0};
}

/// The first half of a velocity Verlet step.
__global__ void move(System s) {
  const int i = thread_index();
  if (i >= s.count) return;
  float4 p = s.position[i], v = s.velocity[i];
  const float4 f = s.force[i];
  const auto advance = [&](float& place, float& speed, float force) {
    speed += kTimeStep / 2 * force;
    place += kTimeStep * speed;
    place += place < 0 ? s.side : place >= s.side ? -s.side : 0;
  };
  advance(p.x, v.x, f.x);
  advance(p.y, v.y, f.y);
  advance(p.z, v.z, f.z);
  s.position[i] = p;
  s.velocity[i] = v;
  if (s.gap(p, s.listed_position[i]).w > kSkin * kSkin / 4) s.status->is_stale = 1;
}

__global__ void sum_energy(System s, Energy* energy) {
  const int i = thread_index();
  if (i >= s.count) return;
  const float4 v = s.velocity[i];
  add_exactly(&energy->kinetic, (v.x * v.x + v.y * v.y + v.z * v.z) / 2);
  add_exactly(&energy->potential, s.force[i].w);
}

/// A cubic lattice, with the same random velocities each time.
struct Start {
  explicit Start(int count) {
    int across = 1;
    while (across * across * across < count) ++across;
    const float spacing = 1 / std::cbrt(kDensity), fastest = std::sqrt(3 * kTemperature);
    side = across * spacing;
    cells_across = static_cast<int>(side / kReach);
    std::minstd_rand random;
    const auto speed = [&] {
      return fastest * (2.0F * random() / static_cast<float>(random.max()) - 1);
    };
    for (int i = 0; i < count; ++i) {
      const int x = i % across, y = i / across % across, z = i / across / across;
      position.push_back({x * spacing, y * spacing, z * spacing, 0});
      velocity.push_back({speed(), speed(), speed(), 0});
    }
  }

  float side;
  int cells_across;
  std::vector<float4> position, velocity;
};

/// How far `force` is from the sum over all pairs in double precision, as a share of the terms.
inline double force_error(const std::vector<float4>& position, double side, int i, float4 force) {
  const auto pull = [](double r) { return 48 * std::pow(r, -13) - 24 * std::pow(r, -7); };
  const auto nearest = [&](double d) {
    return d + (d < -side / 2 ? side : d > side / 2 ? -side : 0);
  };
  const float4 p = position[i];
  double x = force.x, y = force.y, z = force.z, terms = 1;
  for (const float4& other : position) {
    const double dz = nearest(double{p.z} - other.z);
    if (std::abs(dz) >= kCutOff || &other == &position[i]) continue;
    const double dx = nearest(double{p.x} - other.x), dy = nearest(double{p.y} - other.y);
    const double r = std::sqrt(dx * dx + dy * dy + dz * dz);
    if (r >= kCutOff) continue;
    const double term = pull(r) - pull(kCutOff);
    x -= term * dx / r;
    y -= term * dy / r;
    z -= term * dz / r;
    terms += std::abs(term);
  }
  return std::sqrt(x * x + y * y + z * z) / terms;
}

}  // namespace dynamics
