// Points, grids and the affine maps between them. World space is RAS in millimetres everywhere:
// readers decide orientation once, and nothing after them looks at axis order.
#pragma once

#include <cstdint>

// Marks maths that both back ends run. Only the CUDA compiler gives it a meaning.
#ifdef __CUDACC__
#define GANTRY_SHARED __host__ __device__ __forceinline__
#else
#define GANTRY_SHARED [[gnu::always_inline]] inline
#endif

namespace gantry::imaging {

struct Vec3 {
  float x = 0, y = 0, z = 0;

  GANTRY_SHARED friend Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
  GANTRY_SHARED friend Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
  GANTRY_SHARED friend Vec3 operator*(Vec3 a, float s) { return {a.x * s, a.y * s, a.z * s}; }
  GANTRY_SHARED friend float dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
};

GANTRY_SHARED Vec3 cross(Vec3 a, Vec3 b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
GANTRY_SHARED float squared(Vec3 v) { return dot(v, v); }
float length(Vec3 v);
Vec3 unit(Vec3 v);

/// Right, anterior and superior, in millimetres.
struct WorldPoint : Vec3 {};
/// Voxel centres lie on whole numbers.
struct VoxelPoint : Vec3 {};

/// Voxel counts. In memory, x varies fastest.
struct Extent {
  int x = 0, y = 0, z = 0;

  bool operator==(const Extent&) const = default;
  GANTRY_SHARED std::int64_t count() const { return std::int64_t{x} * y * z; }
  GANTRY_SHARED std::int64_t index(int i, int j, int k) const {
    return i + x * (j + std::int64_t{y} * k);
  }
};

/// p -> x * p.x + y * p.y + z * p.z + origin: the columns of a 3x4 matrix.
struct Affine {
  Vec3 x{1, 0, 0}, y{0, 1, 0}, z{0, 0, 1}, origin{};

  GANTRY_SHARED Vec3 linear(Vec3 p) const { return x * p.x + y * p.y + z * p.z; }
  GANTRY_SHARED Vec3 operator()(Vec3 p) const { return linear(p) + origin; }
  GANTRY_SHARED float determinant() const {
    return x.x * (y.y * z.z - y.z * z.y) - y.x * (x.y * z.z - x.z * z.y) +
           z.x * (x.y * y.z - x.z * y.y);
  }
};

/// The map that applies `inner` first.
Affine operator*(const Affine& outer, const Affine& inner);
Affine inverse(const Affine& map);

struct Grid {
  Extent extent;
  Affine to_world;

  VoxelPoint voxel(WorldPoint point) const { return {inverse(to_world)(point)}; }
  /// The voxel's edge lengths in millimetres.
  Vec3 spacing() const;
};

}  // namespace gantry::imaging
