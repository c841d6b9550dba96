// The kernels that inflate a surface, spread it over the unit sphere and align it there.
#pragma once

#include <array>

#include "core/imaging/cortex/mesh_kernels.h"

namespace gantry::imaging {

/// Moves each vertex, with momentum, towards a mean of its neighbours in which large triangles pull
/// harder. That smooths the shape and evens out the areas. And since no weight is negative, it
/// undoes folds (Floater 2003).
struct Relax {
  static constexpr float kRate = 0.7F;

  Rings rings;
  float momentum;
  const Vec3* source;
  Vec3* target;  ///< Holds the places before `source` on entry.
  float* depth;  ///< Gains the outward movement. Without it, the mesh is kept on the sphere.

  GANTRY_SHARED void operator()(int i) const {
    const Vec3 point = source[i];
    Vec3 normal;
    Vec3 pull;
    float total = 1e-30F;
    rings.for_triangles(i, [&](int a, int b) {
      const Vec3 to_a = source[a] - point;
      const Vec3 to_b = source[b] - point;
      const Vec3 span = cross(to_a, to_b);
      // The sides count too, or a triangle could collapse to a long line and pull no more.
      const float weight = std::sqrt(squared(span)) + 0.1F * (squared(to_a) + squared(to_b));
      normal = normal + span;
      pull = pull + (to_a + to_b) * weight;
      total += 2 * weight;
    });
    const Vec3 step = pull * (kRate / total) + (point - target[i]) * momentum;
    if (depth != nullptr) depth[i] += dot(step, direction(normal));
    target[i] = depth != nullptr ? point + step : direction(point + step);
  }
};

/// A point of a mesh, as a weighted mean of a triangle's vertices.
struct Blend {
  std::array<int, 3> vertices;
  std::array<float, 3> weights;

  template <class T>
  GANTRY_SHARED T of(const T* values) const {
    return values[vertices[0]] * weights[0] + values[vertices[1]] * weights[1] +
           values[vertices[2]] * weights[2];
  }
};

/// fsaverage5's unit sphere: an icosahedron split five times, with the coarsest vertices first.
struct Icosphere {
  static constexpr int kCoarse = 42;

  Rings rings;
  const Vec3* points;

  GANTRY_SHARED Blend locate(Vec3 point) const {
    int start = 0;
    for (int k = 1; k < kCoarse; ++k) {
      if (dot(points[k], point) > dot(points[start], point)) start = k;
    }
    const int nearest = rings.descend(start, points, point);
    Blend blend{{nearest, nearest, nearest}, {1, 0, 0}};
    const Vec3 corner = points[nearest] - point;
    rings.for_triangles(nearest, [&](int a, int b) {
      const Vec3 to_a = points[a] - point;
      const Vec3 to_b = points[b] - point;
      const float own = dot(cross(to_a, to_b), point);
      const float of_a = dot(cross(to_b, corner), point);
      const float of_b = dot(cross(corner, to_a), point);
      const float sum = own + of_a + of_b;
      // Rounding may put a point on an edge just outside both of its triangles.
      if (sum > 0 && lesser(of_a, of_b) > -1e-4F * sum) {
        blend = {{nearest, a, b}, {own / sum, of_a / sum, of_b / sum}};
      }
    });
    return blend;
  }
};

struct LocateOnSphere {
  Icosphere sphere;
  const Vec3* points;
  Blend* blends;

  GANTRY_SHARED void operator()(int i) const { blends[i] = sphere.locate(direction(points[i])); }
};

/// On a mesh whose rings are about regular.
struct FindGradient {
  Icosphere sphere;
  const float* values;
  Vec3* gradients;

  GANTRY_SHARED void operator()(int i) const {
    Vec3 sum;
    float spread = 0;
    sphere.rings.for_triangles(i, [&](int a, int /*b*/) {
      const Vec3 edge = sphere.points[a] - sphere.points[i];
      sum = sum + edge * (values[a] - values[i]);
      spread += squared(edge);
    });
    gradients[i] = sum * (2 / spread);
  }
};

/// A demons step (Yeo et al. 2010) for vertex `i` of the scan's sphere, which lies at
/// `start + shift` on fsaverage's.
struct MatchFolds {
  Icosphere sphere;
  const float *own, *wanted;
  const Vec3 *gradients, *start;
  float stride;  ///< Twice the longest step, in radians.
  float damping;
  Vec3* shifts;

  GANTRY_SHARED void operator()(int i) const {
    const Vec3 point = direction(start[i] + shifts[i]);
    const Blend blend = sphere.locate(point);
    const float error = own[i] - blend.of(wanted);
    const Vec3 gradient = blend.of(gradients);
    const float scale = squared(gradient) + (error * error + damping) / (stride * stride);
    shifts[i] = direction(point + gradient * (error / scale)) - start[i];
  }
};

}  // namespace gantry::imaging
