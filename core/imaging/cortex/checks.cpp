#include "core/imaging/cortex/checks.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/imaging/cortex/crossings.h"
#include "core/imaging/cortex/inflation.h"
#include "core/imaging/cortex/ribbon.h"

namespace gantry::imaging {
namespace {

constexpr float kCoarsestCortexVoxel = 1.55F;
constexpr float kLeastOverlap = 0.9F;
constexpr float kLeastCortexContrast = 0.12F;
constexpr float kThinnest = 1.5F, kThickest = 4;
constexpr float kMostFolded = 0.01F;
constexpr float kLeastCortexMatch = 0.6F;

float overlap(const Mesh& surface, const Image<float>& share) {
  const std::vector<float> labelled = share.download();
  double both = 0;
  double sum = 1;
  for (int i = 0; const int inside : enclosed(surface, share.grid()).voxels) {
    const int wanted = labelled[i++] > 0.5F;
    both += inside * wanted;
    sum += inside + wanted;
  }
  return static_cast<float>(2 * both / sum);
}

}  // namespace

bool is_sphere(const Mesh& mesh) {
  // With every edge in two triangles, this is an Euler characteristic of 2.
  if (mesh.triangles.size() + 4 != 2 * mesh.vertices.size()) return false;
  const Neighbours neighbours(mesh);
  for (const Triangle& triangle : mesh.triangles) {
    for (int k = 0; k < 3; ++k) {
      // A ring is in order only if its triangles close into one fan.
      const auto ring = neighbours.of(triangle[k]);
      const auto at = std::ranges::find(ring, triangle[(k + 1) % 3]) - ring.begin();
      if (ring[(at + 1) % ring.size()] != triangle[(k + 2) % 3]) return false;
      if (std::ranges::count(ring, ring[at]) != 1) return false;
    }
  }
  return std::ranges::max(patches(neighbours, std::vector<std::uint8_t>(mesh.vertices.size()))) ==
         0;
}

SurfaceEvidence gather_evidence(const Cortex& cortex, const Tissue& tissue) {
  const Mesh pial{cortex.pial, cortex.white.triangles};
  SurfaceEvidence evidence{
      .is_sphere = is_sphere(cortex.white),
      .white_crossings = static_cast<int>(crossing_triangles(cortex.white).size()),
      .pial_crossings = static_cast<int>(crossing_triangles(pial).size()),
      .white_overlap = overlap(cortex.white, tissue.filled(kVoxelBlur)),
      .pial_overlap = overlap(pial, tissue.cerebrum(kVoxelBlur)),
      .contrast = 1 - tissue.grey() / tissue.white()};
  double sum = 0;
  double count = 1e-9;
  for (const float thickness : cortex.thickness) sum += thickness, count += thickness > 0;
  evidence.thickness = static_cast<float>(sum / count);
  const auto folded = folded_vertices(Neighbours(pial), cortex.registered);
  evidence.folded = static_cast<float>(folded.size()) / cortex.registered.size();
  return evidence;
}

std::vector<std::string> surface_faults(const SurfaceEvidence& evidence) {
  std::vector<std::string> faults;
  // Each is written so that a measure that is not a number fails.
  const auto need = [&](bool passed, std::string fault) {
    if (!passed) faults.push_back(std::move(fault));
  };
  need(evidence.voxel <= kCoarsestCortexVoxel,
       fmt::format("Voxels of {:.1f} mm are too coarse to measure the cortex.", evidence.voxel));
  need(evidence.contrast >= kLeastCortexContrast,
       "Grey and white matter are too alike to find the border between them.");
  need(evidence.is_sphere, "The surfaces do not have the topology of a sphere.");
  need(evidence.white_crossings == 0, "The white surface passes through itself.");
  need(evidence.pial_crossings == 0, "The pial surface passes through itself.");
  need(evidence.white_overlap >= kLeastOverlap,
       "The white surface does not follow the labelled white matter.");
  need(evidence.pial_overlap >= kLeastOverlap,
       "The pial surface does not follow the labelled cortex.");
  need(evidence.thickness >= kThinnest && evidence.thickness <= kThickest,
       "The surfaces are nearer together or farther apart than those of any cortex.");
  need(evidence.folded <= kMostFolded, "The surface could not be spread over a sphere.");
  need(evidence.match >= kLeastCortexMatch,
       "The folds do not match those of an average brain, so the parcels are not to be trusted.");
  return faults;
}

}  // namespace gantry::imaging
