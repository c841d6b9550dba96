#include "core/review/surfaces.h"

#include <algorithm>
#include <cmath>
#include <future>
#include <limits>
#include <span>

namespace gantry::review {
namespace {
using imaging::Bounds;
using imaging::Cortex;
using imaging::Triangle;
using imaging::Vec3;

constexpr std::size_t kRunLength = 128;

std::span<const Triangle> run_of(const Cortex& cortex, std::size_t run) {
  const auto rest = std::span(cortex.white.triangles).subspan(run * kRunLength);
  return rest.first(std::min(kRunLength, rest.size()));
}

const std::vector<Vec3>& outermost(const Cortex& cortex) {
  return cortex.pial.empty() ? cortex.white.vertices : cortex.pial;
}

std::vector<Bounds> bound_runs(const Cortex& cortex) {
  std::vector<Bounds> runs;
  std::vector<Vec3> corners;
  for (std::size_t run = 0; run * kRunLength < cortex.white.triangles.size(); ++run) {
    corners.clear();
    for (const Triangle& triangle : run_of(cortex, run)) {
      for (const int i : triangle)
        corners.insert(corners.end(), {cortex.white.vertices[i], outermost(cortex)[i]});
    }
    runs.push_back(bounds_of(corners));
  }
  return runs;
}

/// An inflated hemisphere is larger than a folded one, so the two would overlap. This fits one
/// into the box of the other.
void fit_inflated(Cortex& cortex, const Bounds& folded) {
  if (cortex.inflated.empty()) return;
  constexpr float kLeastSizeMm = 1;
  const Bounds inflated = bounds_of(cortex.inflated);
  const Vec3 room = folded.high - folded.low, size = inflated.high - inflated.low;
  const float scale =
      std::min(room.x / std::max(size.x, kLeastSizeMm), room.y / std::max(size.y, kLeastSizeMm));
  for (Vec3& vertex : cortex.inflated)
    vertex = folded.centre() + (vertex - inflated.centre()) * scale;
}

}  // namespace

Surfaces::Surfaces(imaging::Cortices cortices) : cortices_(std::move(cortices)) {
  const auto prepare = [this](int side) {
    Cortex& cortex = cortices_[side];
    if (cortex.white.vertices.empty()) return;
    bounds_[side] = bounds_of(outermost(cortex));
    runs_[side] = bound_runs(cortex);
    fit_inflated(cortex, bounds_[side]);
    if (!cortex.pial.empty() && !cortex.thickness.empty() && !cortex.parcels.empty())
      measures_[side] = measure_cortex(cortex);
  };
  auto left = std::async(std::launch::async, prepare, 0);
  prepare(1);
  left.get();
}

Vec3 Surfaces::middle(Vertex vertex) const {
  const Cortex& cortex = cortices_.at(vertex.side);
  return (cortex.white.vertices[vertex.index] + outermost(cortex)[vertex.index]) * 0.5F;
}

std::optional<Surfaces::Vertex> Surfaces::vertex_at(Vec3 point) const {
  constexpr float kReachMm = 3;
  std::optional<Vertex> nearest;
  float least = kReachMm * kReachMm;
  for (int side = 0; side < 2; ++side) {
    for (std::size_t run = 0; run < runs_[side].size(); ++run) {
      if (squared(runs_[side][run].nearest(point) - point) >= least) continue;
      for (const Triangle& triangle : run_of(cortices_[side], run)) {
        for (const int index : triangle) {
          const float distance = squared(middle({side, index}) - point);
          if (distance < least) std::tie(least, nearest) = std::pair(distance, Vertex{side, index});
        }
      }
    }
  }
  return nearest;
}

std::optional<Surfaces::Vertex> Surfaces::vertex_in(int side, imaging::ParcelNumber parcel) const {
  const auto& parcels = cortices_.at(side).parcels;
  std::vector<Vertex> members;
  Vec3 sum;
  for (int index = 0; index < std::ssize(parcels); ++index) {
    if (parcels[index] == parcel) sum = sum + middle(members.emplace_back(side, index));
  }
  if (members.empty()) return {};
  const Vec3 centre = sum * (1.F / members.size());
  return std::ranges::min(members, {}, [&](Vertex v) { return squared(middle(v) - centre); });
}

std::vector<Vec3> Surfaces::contour(bool is_pial, Vec3 point, Vec3 normal) const {
  const Vec3 slant{std::abs(normal.x), std::abs(normal.y), std::abs(normal.z)};
  constexpr float kRoundingMm = 0.01F;
  std::vector<Vec3> ends;
  for (int side = 0; side < 2; ++side) {
    const std::vector<Vec3>& shape =
        is_pial ? cortices_[side].pial : cortices_[side].white.vertices;
    for (std::size_t run = 0; run < runs_[side].size() && !shape.empty(); ++run) {
      const Bounds& box = runs_[side][run];
      if (std::abs(dot(box.centre() - point, normal)) >
          dot(box.high - box.low, slant) / 2 + kRoundingMm)
        continue;
      for (const Triangle& triangle : run_of(cortices_[side], run)) {
        // A vertex on the plane counts as above it, so a triangle is cut on two edges or on none.
        for (int corner = 0; corner < 3; ++corner) {
          const Vec3 from = shape[triangle[corner]], to = shape[triangle[(corner + 1) % 3]];
          const float first = dot(from - point, normal), last = dot(to - point, normal);
          if ((first < 0) != (last < 0))
            ends.push_back(from + (to - from) * (first / (first - last)));
        }
      }
    }
  }
  return ends;
}

Vec3 Surfaces::place(Vertex vertex, const CortexLook& look) const {
  const Cortex& cortex = cortices_.at(vertex.side);
  const Vec3 folded = (look.is_pial ? outermost(cortex) : cortex.white.vertices)[vertex.index];
  if (cortex.inflated.empty()) return folded;
  return folded + (cortex.inflated[vertex.index] - folded) * (look.inflation_percent / 100.F);
}

Bounds Surfaces::bounds(const CortexLook& look) const {
  std::vector<Vec3> corners;
  for (int side = 0; side < 2; ++side) {
    if (!runs_[side].empty() && (look.sides[side] || runs_[1 - side].empty()))
      corners.insert(corners.end(), {bounds_[side].low, bounds_[side].high});
  }
  return imaging::bounds_of(corners);
}

void Surfaces::draw(imaging::CortexPicture& picture, const CortexLook& look,
                    const imaging::Affine& view) const {
  for (int side = 0; side < 2; ++side) {
    if (!look.sides[side]) continue;
    std::vector<Vec3> shape(cortices_[side].white.vertices.size());
    for (int index = 0; index < std::ssize(shape); ++index)
      shape[index] = place({side, index}, look);
    picture.draw(cortices_, side, shape, look.colouring, view);
  }
}

}  // namespace gantry::review
