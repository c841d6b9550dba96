#include "core/imaging/alignment/skull.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>

#include "core/imaging/backend/filters.h"

namespace gantry::imaging {
namespace {

// In millimetres.
constexpr float kSkullCell = 2;
constexpr float kBlur = 5;
constexpr float kSkullMargin = 16;

// The blurred brain falls to these 6.5 mm and 13 mm outside it: an adult's skull, and its scalp.
constexpr float kEndOfBone = 0.1F;
constexpr float kEndOfScalp = 0.005F;
// Of white matter's level, in T1.
constexpr float kBone = 0.2F;
constexpr float kScalp = 0.9F;
/// Masks keep more or less of the fluid, so the skull is placed by what is brighter than that.
constexpr float kLeastTissue = 0.45F;

Extent counts(Vec3 millimetres, Vec3 spacing) {
  const auto count = [](float length) { return static_cast<int>(std::ceil(length)); };
  return {count(millimetres.x / spacing.x), count(millimetres.y / spacing.y),
          count(millimetres.z / spacing.z)};
}

/// A stripped scan is cropped to its brain.
Volume<std::uint16_t> widened(const Volume<std::uint16_t>& scan) {
  const auto [x, y, z] = counts({kSkullMargin, kSkullMargin, kSkullMargin}, scan.grid.spacing());
  const auto& [extent, map] = scan.grid;
  auto result = make_volume<std::uint16_t>({{extent.x + 2 * x, extent.y + 2 * y, extent.z + 2 * z},
                                            {map.x, map.y, map.z, map(to_point(-x, -y, -z))}});
  for (int k = 0; k < extent.z; ++k) {
    for (int j = 0; j < extent.y; ++j) {
      std::copy_n(&scan.voxels[extent.index(0, j, k)], extent.x, &result.at(x, y + j, z + k));
    }
  }
  return result;
}

/// The blurred brain, in cells along the scan's axes.
Volume<float> nearness(const Volume<std::uint16_t>& scan, float white, Backend& backend) {
  const auto& [extent, map] = scan.grid;
  const Vec3 spacing = scan.grid.spacing();
  const Vec3 size{extent.x * spacing.x, extent.y * spacing.y, extent.z * spacing.z};
  auto brain = make_volume<float>(
      {counts(size, {kSkullCell, kSkullCell, kSkullCell}),
       {unit(map.x) * kSkullCell, unit(map.y) * kSkullCell, unit(map.z) * kSkullCell, map.origin}});
  const Affine to_scan = voxel_map(brain.grid, scan.grid);
  const View<const std::uint16_t> voxels{scan.voxels.data(), extent};
  for (int z = 0; z < brain.grid.extent.z; ++z) {
    for (int y = 0; y < brain.grid.extent.y; ++y) {
      for (int x = 0; x < brain.grid.extent.x; ++x) {
        const float value = interpolate_or_zero(voxels, to_scan(to_point(x, y, z)));
        brain.at(x, y, z) = value > kLeastTissue * white ? 1 : 0;
      }
    }
  }
  return blurred(Image(backend, brain), kBlur / kSkullCell).to_volume();
}

}  // namespace

Image<std::uint16_t> with_stand_in_skull(const Image<std::uint16_t>& scan, float white) {
  Volume<std::uint16_t> head = widened(scan.to_volume());
  const Volume<float> near = nearness(head, white, scan.backend());
  const Affine to_near = voxel_map(head.grid, near.grid);
  const Extent extent = head.grid.extent;
  tbb::parallel_for(0, extent.z, [&](int z) {
    for (int y = 0; y < extent.y; ++y) {
      for (int x = 0; x < extent.x; ++x) {
        if (head.at(x, y, z) != 0) continue;
        const auto share = interpolate_or_zero<float>({near.voxels.data(), near.grid.extent},
                                                      to_near(to_point(x, y, z)));
        const float level = share > kEndOfBone ? kBone : (share > kEndOfScalp ? kScalp : 0);
        head.at(x, y, z) = static_cast<std::uint16_t>(std::min(level * white, 65535.0F));
      }
    }
  });
  return {scan.backend(), head};
}

}  // namespace gantry::imaging
