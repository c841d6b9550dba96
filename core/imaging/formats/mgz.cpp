#include "core/imaging/formats/mgz.h"

#include "core/base/error.h"
#include "core/imaging/formats/binary.h"
#include "core/imaging/formats/freesurfer_geometry.h"
#include "core/imaging/formats/gzip.h"
#include "core/imaging/formats/stored_volume.h"

namespace gantry::imaging {
namespace {

namespace fs = std::filesystem;

constexpr std::endian kOrder = std::endian::big;
constexpr std::int32_t kVersion = 1;
/// Recent FreeSurfers say in these bits of the version what the voxels mean, such as labels.
constexpr std::int32_t kIntentBits = 0xffff00;
constexpr std::int32_t kMghUint8 = 0, kMghInt16 = 4;
// Where the header's fields are. The geometry is five triples of floats.
constexpr std::size_t kSizes = 4, kType = 20, kHasGeometry = 28, kGeometry = 30, kFirstVoxel = 284;
// After the voxels come TR, flip angle, TE, TI and the field of view, as floats.
constexpr std::size_t kFooterBytes = 20;

VoxelType mgh_type_of(const fs::path& file, std::int32_t code) {
  switch (code) {
    case kMghUint8:
      return voxel_type<std::uint8_t>();
    case 1:
      return voxel_type<std::int32_t>();
    case 3:
      return voxel_type<float>();
    case kMghInt16:
      return voxel_type<std::int16_t>();
    case 10:
      return voxel_type<std::uint16_t>();
    default:
      throw Error("`{}` has voxels of the unknown MGH type {}; convert it to NIfTI.", file.string(),
                  code);
  }
}

}  // namespace

bool is_mgh(std::span<const std::byte> start) {
  return start.size() >= kFirstVoxel &&
         (load<std::int32_t>(start, 0, kOrder) & ~kIntentBits) == kVersion;
}

StoredVolume parse_mgh(const fs::path& file, std::span<const std::byte> start) {
  const auto integer = [&](std::size_t at) { return load<std::int32_t>(start, at, kOrder); };
  const auto triple = [&](std::size_t index) {
    const auto real = [&](std::size_t i) {
      return load<float>(start, kGeometry + (3 * index + i) * sizeof(float), kOrder);
    };
    return Vec3{real(0), real(1), real(2)};
  };
  const std::array<std::int64_t, 4> sizes{integer(kSizes), integer(kSizes + 4), integer(kSizes + 8),
                                          integer(kSizes + 12)};
  const Extent extent = checked_extent(file, sizes);
  if (load<std::int16_t>(start, kHasGeometry, kOrder) <= 0) {
    throw Error(
        "`{}` has no orientation (its RAS flag is unset), so left and right are unknown; convert "
        "it again from the DICOM files.",
        file.string());
  }
  const Grid grid =
      from_freesurfer(extent, {triple(0), {triple(1), triple(2), triple(3)}, triple(4)});
  check_geometry(file, grid.to_world);
  return {file, kFirstVoxel, grid, mgh_type_of(file, integer(kType)), kOrder};
}

namespace {

template <class T>
void write_as(std::int32_t type, const fs::path& path, const Volume<T>& volume) {
  std::vector<std::byte> bytes(kFirstVoxel + volume.voxels.size() * sizeof(T) + kFooterBytes);
  std::size_t at = 0;
  const auto put = [&](auto... values) {
    ((store(bytes, at, kOrder, values), at += sizeof(values)), ...);
  };
  const Extent extent = volume.grid.extent;
  const auto [spacing, axes, centre] = to_freesurfer(volume.grid);
  put(kVersion, extent.x, extent.y, extent.z, 1, type);
  at = kHasGeometry;
  put(std::int16_t{1});
  for (const Vec3 v : {spacing, axes[0], axes[1], axes[2], centre}) put(v.x, v.y, v.z);
  at = kFirstVoxel;
  for (const T voxel : volume.voxels) put(voxel);
  at = bytes.size() - sizeof(float);
  put(std::max({extent.x * spacing.x, extent.y * spacing.y, extent.z * spacing.z}));
  (path.extension() == ".mgh" ? write_bytes : write_gzip)(path, bytes);
}

}  // namespace

void write_mgz(const fs::path& path, const Volume<std::uint8_t>& volume) {
  write_as(kMghUint8, path, volume);
}

void write_mgz(const fs::path& path, const Volume<std::int16_t>& volume) {
  write_as(kMghInt16, path, volume);
}

}  // namespace gantry::imaging
