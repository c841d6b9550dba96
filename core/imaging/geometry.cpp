#include "core/imaging/geometry.h"

#include <cmath>

namespace gantry::imaging {

float length(Vec3 v) { return std::sqrt(dot(v, v)); }

Vec3 unit(Vec3 v) { return v * (1 / length(v)); }

Affine operator*(const Affine& outer, const Affine& inner) {
  return {outer.linear(inner.x), outer.linear(inner.y), outer.linear(inner.z), outer(inner.origin)};
}

Affine inverse(const Affine& map) {
  const float scale = 1 / map.determinant();
  const Vec3 a = cross(map.y, map.z) * scale;
  const Vec3 b = cross(map.z, map.x) * scale;
  const Vec3 c = cross(map.x, map.y) * scale;
  Affine result{{a.x, b.x, c.x}, {a.y, b.y, c.y}, {a.z, b.z, c.z}, {}};
  result.origin = result.linear(map.origin) * -1;
  return result;
}

Vec3 Grid::spacing() const { return {length(to_world.x), length(to_world.y), length(to_world.z)}; }

}  // namespace gantry::imaging
