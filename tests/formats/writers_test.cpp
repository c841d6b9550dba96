#include <rapidcheck.h>

#include <cmath>
#include <numbers>

#include "core/base/descriptor.h"
#include "core/base/error.h"
#include "core/base/temporary_folder.h"
#include "core/imaging/formats/binary.h"
#include "core/imaging/formats/gzip.h"
#include "core/imaging/formats/mgz.h"
#include "core/imaging/formats/nifti.h"
#include "core/imaging/formats/scan.h"
#include "core/imaging/formats/transforms.h"
#include "tests/formats/fixtures.h"
#include "tests/support/seeded.h"

namespace gantry::imaging {
namespace {

using testing::check_property;
using ::testing::HasSubstr;

// Left, inferior, anterior. Its c_ras, the place of voxel (2, 1.5, 1), is (8, 23, 27).
constexpr Grid kGrid{{4, 3, 2}, {{-1, 0, 0}, {0, 0, -2}, {0, 3, 0}, {10, 20, 30}}};

int any(int low, int high) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(low, high + 1));
}

/// Turned by multiples of 15 degrees, so that half turns and all 48 axis orders come up.
Volume<std::uint8_t> any_volume() {
  const auto edge = [] { return 0.25F * any(1, 12); };
  Affine map{{edge(), 0, 0}, {0, edge(), 0}, {0, 0, any(0, 1) == 0 ? edge() : -edge()}, {}};
  for (int i = 0; i < 3; ++i) {
    const float angle = std::numbers::pi_v<float> / 12 * any(0, 23);
    const float c = std::cos(angle), s = std::sin(angle);
    map = Affine{{0, c, s}, {0, -s, c}, {1, 0, 0}, {}} * map;
  }
  map.origin = {1.0F * any(-200, 200), 1.0F * any(-200, 200), 1.0F * any(-200, 200)};
  auto volume = make_volume<std::uint8_t>({{any(2, 5), any(2, 5), any(2, 5)}, map});
  for (std::uint8_t& voxel : volume.voxels) voxel = any(0, 255);
  return volume;
}

struct Writers : ::testing::Test {
  TemporaryFolder folder;
};

TEST_F(Writers, WhatIsWrittenReadsBackTheSame) {
  check_property([&] {
    const Volume<std::uint8_t> volume = any_volume();
    write_mgz(folder / "a.mgz", volume);
    write_mgz(folder / "a.mgh", volume);
    write_nifti(folder / "a.nii.gz", volume);
    write_nifti(folder / "a.nii",
                Volume<float>{volume.grid, {volume.voxels.begin(), volume.voxels.end()}});
    for (const char* name : {"a.mgz", "a.mgh", "a.nii.gz", "a.nii"}) {
      const Volume<float> read = read_scan(folder / name);
      RC_ASSERT(std::ranges::equal(read.voxels, volume.voxels));
      RC_ASSERT(read.grid.extent.x == volume.grid.extent.x &&
                read.grid.extent.y == volume.grid.extent.y);
      RC_ASSERT(near(rows(volume.grid.to_world)).Matches(rows(read.grid.to_world)));
    }
  });
}

TEST_F(Writers, TheQformAgreesWithTheSform) {
  check_property([&] {
    const Volume<std::uint8_t> volume = any_volume();
    write_nifti(folder / "a.nii", volume);
    NiftiFile file;
    file.bytes = read_text(folder / "a.nii");
    const Grid grid =
        read_scan(save(folder / "q.nii", file.put<std::int16_t>(254, {0}).bytes)).grid;
    // Single precision loses this much of a quaternion near a half turn.
    RC_ASSERT(::testing::Value(
        rows(grid.to_world),
        ::testing::Pointwise(::testing::FloatNear(0.005F), rows(volume.grid.to_world))));
  });
}

TEST_F(Writers, ADamagedHeaderIsRefusedOrGivesAWholeVolume) {
  write_nifti(folder / "a.nii", make_volume<float>(kGrid));
  write_mgz(folder / "a.mgh", make_volume<std::uint8_t>(kGrid));
  check_property([&] {
    std::string bytes = read_text(folder / (any(0, 1) == 0 ? "a.nii" : "a.mgh"));
    for (int i = any(1, 12); i > 0; --i) bytes[any(0, 300)] = static_cast<char>(any(0, 255));
    try {
      const Volume<float> volume = read_scan(save(folder / "mutant", bytes));
      RC_ASSERT(std::ssize(volume.voxels) == volume.grid.extent.count());
      RC_ASSERT(std::ranges::all_of(rows(inverse(volume.grid.to_world)),
                                    [](float v) { return std::isfinite(v); }));
    } catch (const Error& error) {
      RC_ASSERT(std::string_view(error.what()).find("mutant") != std::string_view::npos);
    }
  });
}

TEST_F(Writers, MghHoldsFreeSurfersGeometry) {
  write_mgz(folder / "a.mgh", make_volume<std::uint8_t>(kGrid, 7));
  NiftiFile expected(true);
  expected.bytes.clear();
  expected.put(0, {1, 4, 3, 2, 1, 0, 0}).put<std::int16_t>(28, {1});
  expected.put<float>(30, {1, 2, 3, -1, 0, 0, 0, 0, -1, 0, 1, 0, 8, 23, 27});
  expected.put<float>(284 + 24, {0, 0, 0, 0, 6}).bytes.replace(284, 24, 24, '\7');
  EXPECT_EQ(read_text(folder / "a.mgh"), expected.bytes);

  expected.put<std::int16_t>(28, {0});
  EXPECT_THAT(refusal(save(folder / "b.mgh", expected.bytes)), HasSubstr("no orientation"));
}

TEST_F(Writers, MghIsReadWhateverIntentFreeSurferPutInItsVersion) {
  write_mgz(folder / "a.mgh", make_volume<std::uint8_t>(kGrid, 7));
  NiftiFile file(true);
  file.bytes = read_text(folder / "a.mgh");
  // Labels, and an unknown intent.
  for (const int version : {0x101, 0xffff01}) {
    EXPECT_EQ(read_scan(save(folder / "b.mgh", file.put(0, {version}).bytes)).voxels[23], 7);
  }
  EXPECT_THAT(refusal(save(folder / "b.mgh", file.put(0, {2}).bytes)), HasSubstr("not a NIfTI"));
}

TEST_F(Writers, GzipHasNoTimeStampAndKeepsToItsLimit) {
  const std::string text(1000, 'x');
  write_gzip(folder / "a.gz", std::as_bytes(std::span(text)));
  EXPECT_EQ(read_text(folder / "a.gz").substr(0, 8), std::string("\x1f\x8b\x08\0\0\0\0\0", 8));
  EXPECT_EQ(as_text(read_gzip_start(folder / "a.gz", 2000)), text);
  EXPECT_EQ(as_text(read_gzip(folder / "a.gz", {1000})), text);
  EXPECT_THROW(read_gzip(folder / "a.gz", {999}), Error);
}

TEST_F(Writers, XfmHasTheMatrixInRows) {
  write_xfm(folder / "a.xfm", kGrid.to_world);
  const std::string text = read_text(folder / "a.xfm");
  EXPECT_THAT(text, ::testing::StartsWith("MNI Transform File\n"));
  EXPECT_THAT(text, ::testing::EndsWith("Transform_Type = Linear;\nLinear_Transform =\n"
                                        "-1.00000000 0.00000000 0.00000000 10.00000000\n"
                                        "0.00000000 0.00000000 3.00000000 20.00000000\n"
                                        "0.00000000 -2.00000000 0.00000000 30.00000000;\n"));
}

TEST_F(Writers, LtaDescribesBothGrids) {
  write_lta(folder / "a.lta", {.origin = {1, 2, 3}}, kGrid, {{256, 256, 256}, {}});
  const std::string text = read_text(folder / "a.lta");
  EXPECT_THAT(text, ::testing::StartsWith("type      = 1 "));
  EXPECT_THAT(text, HasSubstr("1 4 4\n1.00000000 0.00000000 0.00000000 1.00000000\n"));
  EXPECT_THAT(text, HasSubstr("volume = 4 3 2\n"
                              "voxelsize = 1.00000000 2.00000000 3.00000000\n"
                              "xras   = -1.00000000 0.00000000 0.00000000\n"
                              "yras   = 0.00000000 0.00000000 -1.00000000\n"
                              "zras   = 0.00000000 1.00000000 0.00000000\n"
                              "cras   = 8.00000000 23.00000000 27.00000000\n"
                              "dst volume info\n"));
  EXPECT_THAT(text, ::testing::EndsWith("cras   = 128.00000000 128.00000000 128.00000000\n"));
}

}  // namespace
}  // namespace gantry::imaging
