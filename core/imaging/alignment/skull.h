// Both the atlas's fit and the network lean on what lies around the brain: without it, a brain
// measures 3% to 4% larger. So a stripped brain is given a plain skull and scalp before they see
// it. No published image has them.
#pragma once

#include <cstdint>

#include "core/imaging/backend/image.h"

namespace gantry::imaging {

/// The scan in a wider box, with its blank voxels near the brain painted. `white` is the level of
/// its white matter.
Image<std::uint16_t> with_stand_in_skull(const Image<std::uint16_t>& scan, float white);

}  // namespace gantry::imaging
