#include "tests/scans/balls.h"

#include <map>
#include <utility>

namespace gantry::testing {
namespace {
using imaging::Vec3;

imaging::Mesh unit_ball(int levels) {
  imaging::Mesh mesh{{{1, 0, 0}, {0, 1, 0}, {-1, 0, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}}, {}};
  for (int i = 0; i < 4; ++i)
    mesh.triangles.insert(mesh.triangles.end(), {{i, (i + 1) % 4, 4}, {(i + 1) % 4, i, 5}});
  for (int level = 0; level < levels; ++level) {
    std::map<std::pair<int, int>, int> middles;
    const auto middle = [&](int a, int b) {
      const auto [found, is_new] = middles.emplace(std::minmax(a, b), mesh.vertices.size());
      if (is_new) mesh.vertices.push_back(unit(mesh.vertices[a] + mesh.vertices[b]));
      return found->second;
    };
    for (const auto [a, b, c] : std::exchange(mesh.triangles, {})) {
      const int ab = middle(a, b), bc = middle(b, c), ca = middle(c, a);
      mesh.triangles.insert(mesh.triangles.end(),
                            {{a, ab, ca}, {ab, b, bc}, {ca, bc, c}, {ab, bc, ca}});
    }
  }
  return mesh;
}

imaging::Cortex ball(Vec3 centre, float thickness, int levels) {
  imaging::Cortex cortex;
  cortex.white = unit_ball(levels);
  for (Vec3& vertex : cortex.white.vertices) {
    const Vec3 way = std::exchange(vertex, centre + vertex * kBallRadius);
    cortex.pial.push_back(vertex + way * thickness);
    cortex.inflated.push_back({40 * way.x, 40 * way.y, 20 * way.z});
    cortex.sphere.push_back(way * 100);
    cortex.thickness.push_back(thickness);
    cortex.curvature.push_back(way.x);
    // Slightly askew, so that no row of vertices lies on the border.
    const bool is_front = dot(way, {0.003F, 1, 0.007F}) > 0;
    cortex.parcels.push_back(way.z < -0.8F ? imaging::kNoParcel : is_front ? kPrecentral : kCuneus);
  }
  cortex.registered = cortex.sphere;
  cortex.depth = cortex.curvature;
  return cortex;
}

}  // namespace

imaging::Cortices ball_cortices(int levels) {
  return {ball({-15, 0, 0}, 2, levels), ball({15, 0, 0}, 3, levels)};
}

}  // namespace gantry::testing
