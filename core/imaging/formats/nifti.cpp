// NIfTI-1 and NIfTI-2, after nifti1.h and nifti2.h of the NIfTI working group. The two have the
// same fields at different places and widths.
#include "core/imaging/formats/nifti.h"

#include <Eigen/Geometry>
#include <cmath>
#include <optional>
#include <tuple>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/imaging/formats/binary.h"
#include "core/imaging/formats/gzip.h"
#include "core/imaging/formats/names.h"
#include "core/imaging/formats/stored_volume.h"

namespace gantry::imaging {
namespace {

namespace fs = std::filesystem;

struct Nifti1 {
  using Size = std::int16_t;
  using Real = float;
  using Offset = float;
  using Code = std::int16_t;
  using Units = std::uint8_t;
  static constexpr char kVersion = '1';
  static constexpr std::size_t kSize = 348, kMagic = 344, kDim = 40, kDatatype = 70, kBitpix = 72,
                               kPixdim = 76, kVoxOffset = 108, kSlope = 112, kUnits = 123,
                               kQformCode = 252, kQuatern = 256, kSrow = 280;
};

struct Nifti2 {
  using Size = std::int64_t;
  using Real = double;
  using Offset = std::int64_t;
  using Code = std::int32_t;
  using Units = std::int32_t;
  static constexpr char kVersion = '2';
  static constexpr std::size_t kSize = 540, kMagic = 4, kDim = 16, kDatatype = 12, kPixdim = 104,
                               kVoxOffset = 168, kSlope = 176, kUnits = 500, kQformCode = 344,
                               kQuatern = 352, kSrow = 400;
};

constexpr std::size_t kExtensionFlagBytes = 4;
constexpr Bytes kMostBeforeVoxels = mebibytes(64);
constexpr std::int16_t kUint8 = 2, kFloat32 = 16;
constexpr std::int16_t kScannerSpace = 1, kAlignedSpace = 2;
constexpr std::int16_t kTemplateSpace = 3;  ///< Talairach. MNI and other templates follow.
constexpr std::uint8_t kMetres = 1, kMillimetres = 2, kMicrometres = 3, kLengthUnitBits = 7;

VoxelType type_of(const fs::path& name, std::int16_t code) {
  switch (code) {
    case kUint8:
      return voxel_type<std::uint8_t>();
    case 4:
      return voxel_type<std::int16_t>();
    case 8:
      return voxel_type<std::int32_t>();
    case kFloat32:
      return voxel_type<float>();
    case 64:
      return voxel_type<double>();
    case 256:
      return voxel_type<std::int8_t>();
    case 512:
      return voxel_type<std::uint16_t>();
    case 768:
      return voxel_type<std::uint32_t>();
    case 1024:
      return voxel_type<std::int64_t>();
    case 1280:
      return voxel_type<std::uint64_t>();
    default:
      throw Error(
          "`{}` has voxels of NIfTI type {}, such as colours or complex numbers; export it with "
          "integer or floating-point intensities.",
          name.string(), code);
  }
}

Error no_orientation(const fs::path& name, std::string_view cause) {
  return Error(
      "`{}` has no orientation ({}), so left and right are unknown; export it again from the "
      "DICOM files.",
      name.string(), cause);
}

Vec3 to_vec3(const Eigen::Vector3d& v) {
  return {static_cast<float>(v.x()), static_cast<float>(v.y()), static_cast<float>(v.z())};
}

template <class Layout>
struct Header {
  std::span<const std::byte> bytes;
  std::endian order;

  template <class T>
  T field(std::size_t offset, std::size_t index = 0) const {
    return load<T>(bytes, offset + index * sizeof(T), order);
  }
  double real(std::size_t offset, std::size_t index = 0) const {
    return field<typename Layout::Real>(offset, index);
  }
  Eigen::Vector3d triple(std::size_t offset, std::size_t first, std::size_t step = 1) const {
    return {real(offset, first), real(offset, first + step), real(offset, first + 2 * step)};
  }

  int qform_code() const { return field<typename Layout::Code>(Layout::kQformCode); }
  int sform_code() const { return field<typename Layout::Code>(Layout::kQformCode, 1); }

  double millimetres_per_unit() const {
    const auto unit = field<typename Layout::Units>(Layout::kUnits) & kLengthUnitBits;
    return unit == kMetres ? 1000 : unit == kMicrometres ? 0.001 : 1;
  }
  Eigen::Vector3d millimetres(std::size_t offset, std::size_t first, std::size_t step = 1) const {
    return triple(offset, first, step) * millimetres_per_unit();
  }
  Eigen::Vector3d edges() const { return millimetres(Layout::kPixdim, 1); }

  /// Empty too for one that nifti1.h forbids. By its formula a negative edge mirrors the head, and
  /// nibabel drops the sign, so the writer may have meant either.
  std::optional<Affine> qform() const {
    constexpr double kLongestQuaternion = 1.01;
    const Eigen::Vector3d v = triple(Layout::kQuatern, 0);
    if (qform_code() <= 0 || !(edges().array() > 0).all() || !(v.norm() < kLongestQuaternion)) {
      return std::nullopt;
    }
    // For a half turn, rounding leaves a remainder whose root would be a visible rotation.
    const double rest = 1 - v.squaredNorm();
    const Eigen::Quaterniond turn(rest < 1e-7 ? 0 : std::sqrt(rest), v.x(), v.y(), v.z());
    Eigen::Matrix3d axes = turn.normalized().toRotationMatrix() * edges().asDiagonal();
    if (real(Layout::kPixdim) < 0) axes.col(2) *= -1;
    return Affine{to_vec3(axes.col(0)), to_vec3(axes.col(1)), to_vec3(axes.col(2)),
                  to_vec3(millimetres(Layout::kQuatern, 3))};
  }

  std::optional<Affine> sform() const {
    if (sform_code() <= 0) return std::nullopt;
    const auto column = [&](std::size_t i) { return to_vec3(millimetres(Layout::kSrow, i, 4)); };
    return Affine{column(0), column(1), column(2), column(3)};
  }
};

/// A mirror does, and so does a half turn, which is what confusing LPS with RAS gives.
bool disagree_about_left(const Affine& a, const Affine& b) {
  const Vec3 right = (a * inverse(b)).x;
  return a.determinant() * b.determinant() < 0 || right.x < -0.5F * std::sqrt(dot(right, right));
}

bool agree(const Affine& a, const Affine& b) {
  // Well past rounding, and the slight shear that a qform cannot hold.
  constexpr float kMostShiftMm = 1, kMostStepChange = 0.02F;
  const auto is_close = [](Vec3 one, Vec3 other) {
    return length(one - other) < kMostStepChange * length(one);
  };
  return length(a.origin - b.origin) < kMostShiftMm && is_close(a.x, b.x) && is_close(a.y, b.y) &&
         is_close(a.z, b.z);
}

/// Whether the sform's voxels have another volume than pixdim states. For sheared slices, writers
/// state either their distance or the length of the step between them.
bool is_scaled(const Affine& sform, const Eigen::Vector3d& edges) {
  constexpr double kMostVolumeChange = 0.005;
  const double stated = std::abs(edges.prod());
  const auto differs = [&](double volume) {
    return std::abs(volume - stated) > kMostVolumeChange * stated;
  };
  return std::isnormal(stated) && differs(std::abs(sform.determinant())) &&
         differs(length(sform.x) * length(sform.y) * length(sform.z));
}

/// The sform wins: it is what nibabel and SPM use, and only it can hold shear. But one that is
/// empty places nothing, and one that scales the head to fit another would give wrong volumes.
template <class Layout>
std::pair<Affine, Caveat> choose_orientation(const fs::path& name, const Header<Layout>& header) {
  const std::optional<Affine> qform = header.qform(), sform = header.sform();
  if (!sform) {
    if (qform) return {*qform, Caveat::kNone};
    throw no_orientation(name, header.qform_code() <= 0
                                   ? "qform and sform are both unset"
                                   : "its sform is unset, and its qform has a voxel size that is "
                                     "not positive or an impossible rotation");
  }
  if (!std::isnormal(sform->determinant())) {
    return {qform.value_or(*sform), Caveat::kQformOverSform};
  }
  const bool scales = is_scaled(*sform, header.edges());
  const int space = std::min<int>(header.sform_code(), kTemplateSpace);
  if (!qform) {
    if (scales && space == kTemplateSpace) {
      throw Error(
          "`{}` has only an sform that scales the head to a template, so its true size is unknown; "
          "give the scan as it was before it was registered.",
          name.string());
    }
    return {*sform, scales || header.qform_code() > 0 ? Caveat::kSformOverQform : Caveat::kNone};
  }
  if (disagree_about_left(*qform, *sform)) {
    throw Error(
        "`{}` has a qform and an sform that mirror each other, so left and right are unknown; "
        "export it again from the DICOM files.",
        name.string());
  }
  if (scales && space >= kAlignedSpace && header.qform_code() < space) {
    return {*qform, Caveat::kQformOverSform};
  }
  return {*sform, !scales && agree(*sform, *qform) ? Caveat::kNone : Caveat::kSformOverQform};
}

/// Whether the voxels are in a file of their own. The name overrules a magic that a converter has
/// left as it was, as it does for the reference library and nibabel.
template <class Layout>
bool is_half_of_pair(const fs::path& name, const fs::path& file, const Header<Layout>& header) {
  const std::string_view magic = as_text(header.bytes).substr(Layout::kMagic);
  if ((!magic.starts_with("ni") && !magic.starts_with("n+")) || magic[2] != Layout::kVersion) {
    throw no_orientation(name, "it is in the old ANALYZE format");
  }
  // NIfTI-2 has line ends there, which a transfer as text changes. Early writers left zeros.
  if (const std::string_view ends = magic.substr(4, 4);
      Layout::kVersion == '2' && ends != "\r\n\32\n" && ends.find_first_not_of('\0') != ends.npos) {
    throw Error("`{}` is damaged, as by a transfer in text mode; copy it again.", name.string());
  }
  const std::string extension = format_extension(file);
  std::error_code ignored;
  if (extension == ".hdr" && fs::exists(pair_file(file, ".img"), ignored)) return true;
  return extension != ".nii" && magic.starts_with("ni");
}

template <class Layout>
StoredVolume parse(const fs::path& name, const fs::path& file, const Header<Layout>& header) {
  if (header.bytes.size() < Layout::kSize) {
    throw Error("`{}` is cut off within its header; copy it again.", name.string());
  }
  const bool is_pair = is_half_of_pair(name, file, header);

  const auto rank = header.template field<typename Layout::Size>(Layout::kDim);
  const auto offset =
      static_cast<double>(header.template field<typename Layout::Offset>(Layout::kVoxOffset));
  if (rank < 1 || rank > 7 || !(offset >= 0 && offset <= double{kMostBeforeVoxels.count})) {
    throw Error("`{}` has a damaged header (dim[0] or vox_offset is impossible); export it again.",
                name.string());
  }
  std::vector<std::int64_t> sizes;
  for (int i = 1; i <= rank; ++i) {
    sizes.push_back(header.template field<typename Layout::Size>(Layout::kDim, i));
    // Some writers leave a dimension that they do not use at 0.
    if (i > 3 && sizes.back() == 0) sizes.back() = 1;
  }

  StoredVolume stored;
  stored.grid.extent = checked_extent(name, sizes);
  stored.type = type_of(name, header.template field<std::int16_t>(Layout::kDatatype));
  std::tie(stored.grid.to_world, stored.caveat) = choose_orientation(name, header);
  check_geometry(name, stored.grid.to_world);
  stored.file = is_pair ? pair_file(name, ".img") : file;
  stored.offset =
      std::max(static_cast<std::size_t>(offset), is_pair ? 0 : Layout::kSize + kExtensionFlagBytes);
  stored.order = header.order;
  const double slope = header.real(Layout::kSlope);
  const double intercept = header.real(Layout::kSlope, 1);
  if (std::isfinite(slope) && slope != 0) {
    stored.slope = slope;
    stored.intercept = std::isfinite(intercept) ? intercept : 0;
  }
  return stored;
}

/// A header starts with its own size, which shows both the version and the byte order.
template <class Layout>
std::optional<Header<Layout>> recognise(std::span<const std::byte> start) {
  for (const std::endian order : {std::endian::little, std::endian::big}) {
    if (start.size() >= 4 && load<std::uint32_t>(start, 0, order) == Layout::kSize) {
      return Header<Layout>{start, order};
    }
  }
  return std::nullopt;
}

template <class T>
void write(const fs::path& path, const Volume<T>& volume, std::int16_t datatype) {
  constexpr std::size_t kFirstVoxel = Nifti1::kSize + kExtensionFlagBytes;
  const std::span<const std::byte> voxels = std::as_bytes(std::span(volume.voxels));
  std::vector<std::byte> bytes(kFirstVoxel + voxels.size());
  std::ranges::copy(voxels, bytes.begin() + kFirstVoxel);
  const auto put = [&]<class Field>(Field /*type*/, std::size_t offset, auto... values) {
    ((store(bytes, offset, std::endian::native, static_cast<Field>(values)),
      offset += sizeof(Field)),
     ...);
  };

  const auto& [x, y, z, origin] = volume.grid.to_world;
  const Extent extent = volume.grid.extent;
  const Vec3 edges = volume.grid.spacing();
  const float handedness = volume.grid.to_world.determinant() < 0 ? -1 : 1;
  Eigen::Matrix3d axes;
  axes << x.x, y.x, handedness * z.x, x.y, y.y, handedness * z.y, x.z, y.z, handedness * z.z;
  // A qform cannot hold shear, and is then only close to the sform.
  Eigen::Quaterniond turn(Eigen::Matrix3d(axes.colwise().normalized()));
  turn.coeffs() *= (turn.w() < 0 ? -1 : 1) / turn.norm();

  put(std::int32_t{}, 0, Nifti1::kSize);
  put(std::int16_t{}, Nifti1::kDim, 3, extent.x, extent.y, extent.z, 1, 1, 1, 1);
  put(std::int16_t{}, Nifti1::kDatatype, datatype);
  put(std::int16_t{}, Nifti1::kBitpix, 8 * sizeof(T));
  put(float{}, Nifti1::kPixdim, handedness, edges.x, edges.y, edges.z);
  put(float{}, Nifti1::kVoxOffset, kFirstVoxel);
  put(float{}, Nifti1::kSlope, 1, 0);
  put(std::uint8_t{}, Nifti1::kUnits, kMillimetres);
  put(std::int16_t{}, Nifti1::kQformCode, kScannerSpace, kScannerSpace);
  put(float{}, Nifti1::kQuatern, turn.x(), turn.y(), turn.z(), origin.x, origin.y, origin.z);
  put(float{}, Nifti1::kSrow, x.x, y.x, z.x, origin.x, x.y, y.y, z.y, origin.y, x.z, y.z, z.z,
      origin.z);
  put(char{}, Nifti1::kMagic, 'n', '+', Nifti1::kVersion);
  (path.extension() == ".gz" ? write_gzip : write_bytes)(path, bytes);
}

}  // namespace

bool is_nifti(std::span<const std::byte> start) {
  return recognise<Nifti1>(start) || recognise<Nifti2>(start);
}

StoredVolume parse_nifti(const fs::path& name, const fs::path& file,
                         std::span<const std::byte> start) {
  if (const auto header = recognise<Nifti2>(start)) return parse(name, file, *header);
  return parse(name, file, recognise<Nifti1>(start).value());
}

fs::path pair_file(const fs::path& file, std::string_view extension) {
  if (format_extension(file) == extension) return file;
  fs::path plain = file;
  const bool is_packed = lower_case(plain.extension().native()) == ".gz";
  if (is_packed) plain.replace_extension();
  const std::string lower(extension), upper = extension == ".hdr" ? ".HDR" : ".IMG";
  std::error_code ignored;
  // Where a packed and a plain pair lie side by side, each file belongs with its like.
  for (const std::string& form : {is_packed ? lower + ".gz" : lower, lower, lower + ".gz", upper}) {
    if (fs::path other = fs::path(plain).replace_extension(form); fs::exists(other, ignored)) {
      return other;
    }
  }
  return plain.replace_extension(lower);
}

void write_nifti(const fs::path& path, const Volume<std::uint8_t>& volume) {
  write(path, volume, kUint8);
}

void write_nifti(const fs::path& path, const Volume<float>& volume) {
  write(path, volume, kFloat32);
}

}  // namespace gantry::imaging
