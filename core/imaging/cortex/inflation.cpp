#include "core/imaging/cortex/inflation.h"

#include <cmath>
#include <numeric>

namespace gantry::imaging {
namespace {

struct Relaxation {
  int steps;
  float momentum;
};
/// Enough to open the insula.
constexpr Relaxation kInflating{120, 0.9F};
constexpr Relaxation kSpreading{250, 0.93F};

/// The momentum falls to nothing over the last steps, which takes out its ripples.
std::vector<Vec3> relaxed(const Net& net, const std::vector<Vec3>& start, Relaxation plan,
                          float* depth) {
  constexpr float kCalmingSteps = 30;
  Buffer<Vec3> points = net.upload(start);
  Buffer<Vec3> before = net.upload(start);
  for (int left = plan.steps; left > 0; --left) {
    net.map(Relax{net.rings(), plan.momentum * std::min(1.0F, left / kCalmingSteps), points.data(),
                  before.data(), depth});
    std::swap(points, before);
  }
  return points.download();
}

double area(const Mesh& mesh) {
  const std::vector<float> areas = vertex_areas(mesh);
  return std::accumulate(areas.begin(), areas.end(), 1e-9);
}

}  // namespace

Folds measure_folds(const Net& net, const Mesh& white) {
  constexpr int kCurvaturePasses = 3;
  const Buffer<Vec3> points = net.upload(white.vertices);
  Buffer<float> curvature = net.make<float>();
  net.map(FindCurvature{net.rings(), points.data(), net.normals(points).data(), curvature.data()});

  Buffer<float> depth = net.upload(std::vector<float>(net.size()));
  const Mesh inflated{relaxed(net, white.vertices, kInflating, depth.data()), white.triangles};
  Folds folds{inflated.vertices, depth.download(),
              net.averaged(curvature, kCurvaturePasses).download()};

  const auto mean =
      static_cast<float>(std::accumulate(folds.depth.begin(), folds.depth.end(), 0.0) / net.size());
  for (float& value : folds.depth) value -= mean;
  const Vec3 centre = bounds_of(folds.inflated).centre();
  const auto scale = static_cast<float>(std::sqrt(area(white) / area(inflated)));
  for (Vec3& point : folds.inflated) point = (point - centre) * scale;
  return folds;
}

std::vector<int> folded_vertices(const Neighbours& neighbours, const std::vector<Vec3>& sphere) {
  std::vector<int> folded;
  for (int i = 0; const Vec3 point : sphere) {
    bool upright = true;
    neighbours.rings().for_triangles(i, [&](int a, int b) {
      upright &= dot(point, cross(sphere[a] - point, sphere[b] - point)) > 0;
    });
    if (!upright) folded.push_back(i);
    ++i;
  }
  return folded;
}

void unfold(const Neighbours& neighbours, std::vector<Vec3>& sphere) {
  constexpr int kWidest = 12, kSweeps = 60;
  // In place, so each vertex sees its neighbours' newest places.
  const Relax relax{neighbours.rings(), 0, sphere.data(), sphere.data(), nullptr};
  for (int rings = 1; rings <= kWidest; ++rings) {
    std::vector<int> patch = folded_vertices(neighbours, sphere);
    if (patch.empty()) return;
    std::vector<bool> taken(sphere.size());
    for (const int vertex : patch) taken[vertex] = true;
    for (int ring = 0; ring < rings; ++ring) {
      for (const int vertex : std::vector(patch)) {
        for (const int other : neighbours.of(vertex)) {
          if (!taken[other]) taken[other] = true, patch.push_back(other);
        }
      }
    }
    for (int sweep = 0; sweep < kSweeps; ++sweep) {
      for (const int vertex : patch) relax(vertex);
    }
  }
}

std::vector<Vec3> spread_on_sphere(const Net& net, const std::vector<Vec3>& rough) {
  constexpr int kPasses = 60;
  std::vector<Vec3> start = net.averaged(net.upload(rough), kPasses).download();
  for (Vec3& point : start) point = direction(point);
  std::vector<Vec3> sphere = relaxed(net, start, kSpreading, nullptr);
  unfold(net.neighbours(), sphere);
  return sphere;
}

}  // namespace gantry::imaging
