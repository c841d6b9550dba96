#pragma once

#include "core/imaging/surface/cortex.h"

namespace gantry::testing {

inline constexpr float kBallRadius = 10;
inline constexpr imaging::ParcelNumber kPrecentral = 24, kCuneus = 5;

/// A cortex of two balls around x = -15 and 15, 2 mm thick on the left and 3 mm on the right. Each
/// is precentral in front and cuneus behind, and its lowest tenth is medial wall. Inflating it
/// squashes it to half its height. Each level has four times the triangles of the last.
imaging::Cortices ball_cortices(int levels = 5);

}  // namespace gantry::testing
