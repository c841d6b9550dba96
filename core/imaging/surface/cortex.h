// A scan's cortex as files in its results folder. docs/formats.md describes them.
#pragma once

#include <array>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/result_files.h"
#include "core/imaging/surface/mesh.h"
#include "core/imaging/surface/parcels.h"

namespace gantry::imaging {

/// One hemisphere. Each list has an entry for each vertex of `white`, or is empty if it was not
/// made. Without `faults`, `pial`, `thickness` and `parcels` are all there.
struct Cortex {
  Mesh white;                            ///< In world coordinates.
  std::vector<Vec3> pial;                ///< The same.
  std::vector<Vec3> inflated;            ///< Along the world's axes, and centred on the origin.
  std::vector<Vec3> sphere, registered;  ///< The same, with a radius of 100 mm.
  std::vector<float> thickness;          ///< In millimetres.
  std::vector<float> curvature, depth;   ///< FreeSurfer's curv and sulc: positive in a sulcus.
  std::vector<ParcelNumber> parcels;
  /// A sentence for each check that it failed. With any, no thickness or other figure is written.
  std::vector<std::string> faults;
};

/// In the order of `kHemispheres`.
using Cortices = std::array<Cortex, 2>;

/// Writes the folders `surf` and `label`, `stats/?h.aparc.DKTatlas.stats` and `stats/cortex.json`,
/// whatever the faults. `conformed` is the grid of mri/orig.mgz.
void write_cortices(const std::filesystem::path& folder, std::string_view id,
                    const Cortices& cortices, const Grid& conformed);

/// What there is to show of the cortex in Gantry's results or a FreeSurfer subject: not the
/// spheres, the depth or the faults. The inflated surface may be anywhere. A file that cannot be
/// used is left out, with a warning.
Cortices read_cortices(const std::filesystem::path& folder, const Grid& conformed,
                       std::vector<std::string>& warnings);

}  // namespace gantry::imaging
