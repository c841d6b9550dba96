#pragma once

namespace gantry {

constexpr double squared(double value) { return value * value; }

}  // namespace gantry
