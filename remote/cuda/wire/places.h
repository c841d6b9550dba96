// Where the bytes of a copy lie. The client checks them so that a wrong call fails at once, and the
// server checks them again with the same code. Sums saturate, so no size can wrap round to fit.
#pragma once

#include <cuda.h>

#include <algorithm>
#include <cstdint>
#include <map>

namespace gantry::cuda {

constexpr std::uint64_t saturated_sum(std::uint64_t a, std::uint64_t b) {
  return a + b < a ? UINT64_MAX : a + b;
}

constexpr std::uint64_t saturated_product(std::uint64_t a, std::uint64_t b) {
  return __builtin_mul_overflow(a, b, &a) ? UINT64_MAX : a;
}

constexpr std::uint64_t rounded_up(std::uint64_t size, std::uint64_t step) {
  return saturated_sum(size, step - 1) / step * step;
}

struct Range {
  std::uint64_t address = 0, size = 0;

  bool holds(Range part) const {
    return part.address - address < size && part.size <= size - (part.address - address);
  }
  bool overlaps(Range other) const {
    return other.address - address < size || address - other.address < other.size;
  }
};

/// Ranges that do not overlap, as their sizes by their addresses.
using Ranges = std::map<std::uint64_t, std::uint64_t>;

/// The range that holds all of `part`, or an empty one.
inline Range holder_of(const Ranges& ranges, Range part) {
  auto after = ranges.upper_bound(part.address);
  if (after == ranges.begin()) return {};
  --after;
  const Range range{after->first, after->second};
  return range.holds(part) ? range : Range{};
}

struct Extent {
  std::uint64_t width = 0;  ///< In bytes.
  std::uint64_t rows = 1, slices = 1;

  bool is_empty() const { return width == 0 || rows == 0 || slices == 0; }
  bool is_one_row() const { return rows == 1 && slices == 1; }
};

/// The first byte of a box in linear memory, or in an array if `array` is not 0.
struct Place {
  std::uint64_t address = 0, pitch = 0, slice_rows = 0;
  std::uint64_t array = 0, x = 0, y = 0, z = 0;  ///< `x` is in bytes.

  Place moved(std::uint64_t bytes, std::uint64_t rows, std::uint64_t slices) const {
    if (array) return {0, 0, 0, array, x + bytes, y + rows, z + slices};
    const std::uint64_t all_rows = saturated_sum(saturated_product(slices, slice_rows), rows);
    const std::uint64_t offset = saturated_sum(saturated_product(all_rows, pitch), bytes);
    return {saturated_sum(address, offset), pitch, slice_rows};
  }

  /// For linear memory: whether the rows and slices of the box keep clear of each other.
  bool has_room_for(Extent extent) const {
    return extent.is_one_row() ||
           (pitch >= extent.width && (extent.slices == 1 || slice_rows >= extent.rows));
  }

  /// For linear memory: from the first byte of the box to its last.
  Range span(Extent extent) const {
    const std::uint64_t end = moved(extent.width, extent.rows - 1, extent.slices - 1).address;
    return {address, end == UINT64_MAX ? end : end - address};
  }
};

/// As CUDA_ARRAY3D_DESCRIPTOR: sizes are in elements, and 0 for a dimension that it lacks.
struct ArrayShape {
  std::uint64_t width = 0, height = 0, depth = 0;
  std::uint32_t format = 0, channels = 0;
  std::uint64_t flags = 0;

  /// 0 for the formats that are not forwarded.
  std::uint64_t element_bytes() const {
    if (channels != 1 && channels != 2 && channels != 4) return 0;
    switch (format) {
      case CU_AD_FORMAT_UNSIGNED_INT8:
      case CU_AD_FORMAT_SIGNED_INT8:
        return channels;
      case CU_AD_FORMAT_UNSIGNED_INT16:
      case CU_AD_FORMAT_SIGNED_INT16:
      case CU_AD_FORMAT_HALF:
        return 2 * channels;
      case CU_AD_FORMAT_UNSIGNED_INT32:
      case CU_AD_FORMAT_SIGNED_INT32:
      case CU_AD_FORMAT_FLOAT:
        return 4 * channels;
      default:
        return 0;
    }
  }

  Extent extent() const {
    return {saturated_product(width, element_bytes()), std::max<std::uint64_t>(height, 1),
            std::max<std::uint64_t>(depth, 1)};
  }

  bool holds(const Place& place, Extent box) const {
    const Extent all = extent();
    return saturated_sum(place.x, box.width) <= all.width &&
           saturated_sum(place.y, box.rows) <= all.rows &&
           saturated_sum(place.z, box.slices) <= all.slices;
  }
};

inline constexpr std::uint64_t kForwardedArrayFlags =
    CUDA_ARRAY3D_LAYERED | CUDA_ARRAY3D_SURFACE_LDST | CUDA_ARRAY3D_CUBEMAP |
    CUDA_ARRAY3D_TEXTURE_GATHER;

}  // namespace gantry::cuda
