// What kernels see of a closed mesh, and the kernels that several surface stages use.
#pragma once

#include <cmath>
#include <cstdint>

#include "core/imaging/backend/view.h"

namespace gantry::imaging {

/// Makes a voxel kernel of one that takes an index, by laying the indices out in rows.
template <class Kernel>
struct Each {
  static constexpr int kRow = 256;

  int count;
  Kernel kernel;

  GANTRY_SHARED void operator()(int x, int y, int /*z*/) const {
    if (x + kRow * y < count) kernel(x + kRow * y);
  }
};

/// Zero stays zero.
GANTRY_SHARED Vec3 direction(Vec3 v) { return v * (1 / std::sqrt(squared(v) + 1e-20F)); }

GANTRY_SHARED float lesser(float a, float b) { return b < a ? b : a; }
GANTRY_SHARED float greater(float a, float b) { return a < b ? b : a; }

/// Each vertex's neighbours, anticlockwise as seen from outside.
struct Rings {
  const int* first;  ///< Into `neighbours`, with one more entry than there are vertices.
  const int* neighbours;

  /// Calls `visit(a, b)` for each triangle (vertex, a, b).
  template <class Visit>
  GANTRY_SHARED void for_triangles(int vertex, Visit&& visit) const {
    const int end = first[vertex + 1];
    int last = neighbours[end - 1];
    for (int k = first[vertex]; k < end; ++k) {
      visit(last, neighbours[k]);
      last = neighbours[k];
    }
  }

  template <class T>
  GANTRY_SHARED T mean(int vertex, const T* values) const {
    T sum{};
    for (int k = first[vertex]; k < first[vertex + 1]; ++k) sum = sum + values[neighbours[k]];
    return sum * (1.0F / (first[vertex + 1] - first[vertex]));
  }

  /// Walks from `vertex` for as long as a neighbour is nearer to `point`.
  GANTRY_SHARED int descend(int vertex, const Vec3* points, Vec3 point) const {
    float least = squared(points[vertex] - point);
    for (int from = -1; from != vertex;) {
      from = vertex;
      for (int k = first[from]; k < first[from + 1]; ++k) {
        const float distance = squared(points[neighbours[k]] - point);
        if (distance < least) least = distance, vertex = neighbours[k];
      }
    }
    return vertex;
  }
};

/// Points sorted into cubic cells.
struct PointCells {
  Affine to_cell;
  Extent extent;
  const int* first;  ///< Into `members`, with one more entry than there are cells.
  const int* members;

  /// The cell of `point`, or the nearest that is not on the border.
  GANTRY_SHARED std::int64_t cell(Vec3 point) const {
    const Vec3 at = to_cell(point);
    return extent.index(1 + Between::at(at.x, extent.x - 2).low,
                        1 + Between::at(at.y, extent.y - 2).low,
                        1 + Between::at(at.z, extent.z - 2).low);
  }

  /// Calls `visit(index)` for all points within a cell's width of `point`, and some others.
  template <class Visit>
  GANTRY_SHARED void for_near(Vec3 point, Visit&& visit) const {
    const std::int64_t centre = cell(point);
    for (int row = 0; row < 9; ++row) {
      const std::int64_t middle = centre + extent.index(0, row % 3 - 1, row / 3 - 1);
      for (int k = first[middle - 1]; k < first[middle + 2]; ++k) visit(members[k]);
    }
  }
};

/// An image, as a function of the world.
struct Field {
  View<const float> image;
  Affine to_voxel;

  GANTRY_SHARED float operator()(Vec3 point) const { return interpolate(image, to_voxel(point)); }
};

template <class T>
struct AverageRing {
  static constexpr float kOwnShare = 1.0F / 7;

  Rings rings;
  const T* source;
  T* target;

  GANTRY_SHARED void operator()(int i) const {
    target[i] = source[i] * kOwnShare + rings.mean(i, source) * (1 - kOwnShare);
  }
};

struct FindNormals {
  Rings rings;
  const Vec3* points;
  Vec3* normals;

  GANTRY_SHARED void operator()(int i) const {
    Vec3 sum;
    rings.for_triangles(
        i, [&](int a, int b) { sum = sum + cross(points[a] - points[i], points[b] - points[i]); });
    normals[i] = direction(sum);
  }
};

/// The mean curvature, per millimetre and positive in a sulcus.
struct FindCurvature {
  Rings rings;
  const Vec3 *points, *normals;
  float* curvature;

  GANTRY_SHARED void operator()(int i) const {
    float rise = 0;
    float run = 1e-6F;
    rings.for_triangles(i, [&](int a, int /*b*/) {
      rise += dot(points[a] - points[i], normals[i]);
      run += squared(points[a] - points[i]);
    });
    curvature[i] = 2 * rise / run;
  }
};

/// The index of the nearest of `points`, or -1 if none is near.
struct FindNearest {
  PointCells cells;
  const Vec3 *points, *queries;
  int* nearest;

  GANTRY_SHARED void operator()(int i) const {
    int best = -1;
    float least = INFINITY;
    cells.for_near(queries[i], [&](int j) {
      const float distance = squared(points[j] - queries[i]);
      if (distance < least) least = distance, best = j;
    });
    nearest[i] = best;
  }
};

/// The square of the distance from the origin to a triangle.
GANTRY_SHARED float squared_distance(Vec3 a, Vec3 b, Vec3 c) {
  const Vec3 normal = direction(cross(b - a, c - a));
  if (dot(cross(a, b), normal) > 0 && dot(cross(b, c), normal) > 0 &&
      dot(cross(c, a), normal) > 0) {
    return dot(a, normal) * dot(a, normal);
  }
  const auto to_edge = [](Vec3 from, Vec3 along) {
    return squared(from +
                   along * clamped(-dot(from, along) / (squared(along) + 1e-20F), 0.0F, 1.0F));
  };
  return lesser(to_edge(a, b - a), lesser(to_edge(b, c - b), to_edge(c, a - c)));
}

/// The distance from `from` to the triangles at a vertex.
GANTRY_SHARED float distance_to_fan(Rings rings, const Vec3* points, int vertex, Vec3 from) {
  float least = INFINITY;
  rings.for_triangles(vertex, [&](int a, int b) {
    least =
        lesser(least, squared_distance(points[vertex] - from, points[a] - from, points[b] - from));
  });
  return std::sqrt(least);
}

/// The mean of the distances from the white vertex to the pial surface and from the pial vertex to
/// the white surface (Fischl and Dale 2000). The search follows the mesh, so it cannot cross a
/// sulcus.
struct MeasureThickness {
  Rings rings;
  const Vec3 *white, *pial;
  float* thickness;

  GANTRY_SHARED float distance(int i, Vec3 from, const Vec3* to) const {
    return distance_to_fan(rings, to, rings.descend(i, to, from), from);
  }

  GANTRY_SHARED void operator()(int i) const {
    thickness[i] = (distance(i, white[i], pial) + distance(i, pial[i], white)) / 2;
  }
};

}  // namespace gantry::imaging
