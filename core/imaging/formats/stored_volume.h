// What a header says about its voxels. Each format parses to this, and one reader does the rest.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>

#include "core/base/bytes.h"
#include "core/imaging/formats/caveat.h"
#include "core/imaging/volume.h"

namespace gantry::imaging {

/// 0.3 mm voxels over a whole head stay within this.
inline constexpr std::int64_t kMostVoxels = std::int64_t{1} << 28;
/// Scans shrink by a factor of 2 to 20. What unpacks to more than `kHarmless`, and to more than
/// `kMostRatio` times its size, is a bomb. Labels shrink further, but take a byte a voxel.
inline constexpr Bytes kHarmless{kMostVoxels + 4096};
inline constexpr std::uintmax_t kMostRatio = 100;

/// A way of storing numbers.
struct VoxelType {
  std::size_t bytes = 0;
  void (*decode)(std::span<const std::byte> stored, std::endian order, double slope,
                 double intercept, std::span<float> voxels) = nullptr;
};

/// Defined for the integers of 8 to 64 bits, `float` and `double`.
template <class T>
VoxelType voxel_type();

struct StoredVolume {
  std::filesystem::path file;  ///< Holds the voxels, perhaps gzipped.
  std::int64_t offset = 0;     ///< Of the first voxel, once unpacked.
  Grid grid;
  VoxelType type;
  std::endian order = std::endian::little;
  double slope = 1, intercept = 0;
  Caveat caveat = Caveat::kNone;
};

// In what follows, `name` is the scan as the user gave it, for messages.

/// Throws unless `sizes`, the lengths of a header's dimensions, describe one volume within limits.
Extent checked_extent(const std::filesystem::path& name, std::span<const std::int64_t> sizes);

/// Throws unless `to_world` is invertible and gives voxels of a size that a head scan can have.
void check_geometry(const std::filesystem::path& name, const Affine& to_world);

Volume<float> read_voxels(const StoredVolume& stored);

/// Enough of a file's start for any header.
inline constexpr std::size_t kHeaderBytes = 540;

bool is_nifti(std::span<const std::byte> start);
StoredVolume parse_nifti(const std::filesystem::path& name, const std::filesystem::path& file,
                         std::span<const std::byte> start);

bool is_mgh(std::span<const std::byte> start);
StoredVolume parse_mgh(const std::filesystem::path& file, std::span<const std::byte> start);

/// One file of a header and image pair, given either: `extension` is ".hdr" or ".img".
std::filesystem::path pair_file(const std::filesystem::path& file, std::string_view extension);

}  // namespace gantry::imaging
