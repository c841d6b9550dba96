#include <limits>

#include "core/base/temporary_folder.h"
#include "core/imaging/formats/scan.h"
#include "tests/formats/fixtures.h"

namespace gantry::imaging {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr float kNan = std::numeric_limits<float>::quiet_NaN();

struct Nifti : ::testing::Test {
  Volume<float> read(const NiftiFile& file) const {
    return read_scan(save(folder / "ada.nii", file.bytes));
  }
  std::string refuse(const std::string& bytes) const {
    return refusal(save(folder / "ada.nii", bytes));
  }
  std::array<float, 12> matrix(const NiftiFile& file) const {
    return rows(read(file).grid.to_world);
  }
  /// How far right the next voxel lies, and what is said of that.
  std::pair<float, Caveat> choice(const NiftiFile& file) const {
    const auto [volume, caveat] = read_scan_and_caveat(save(folder / "ada.nii", file.bytes));
    return {volume.grid.to_world.x.x, caveat};
  }

  template <class T>
  void expect_type(std::int16_t code, T first, T last) const {
    for (const bool big : {false, true}) {
      NiftiFile file(big);
      file.put(70, {code}).put(352, {first}).put(352 + 23 * sizeof(T), {last});
      const Volume<float> volume = read(file);
      EXPECT_EQ(volume.voxels.front(), static_cast<float>(first)) << code;
      EXPECT_EQ(volume.voxels.back(), static_cast<float>(last)) << code;
    }
  }

  TemporaryFolder folder;
};

TEST_F(Nifti, KeepsVoxelsInFileOrder) {
  const Volume<float> volume = read(NiftiFile());
  EXPECT_EQ(volume.grid.extent, (Extent{2, 3, 4}));
  EXPECT_EQ(volume.at(1, 2, 1), 1 + 2 * 2 + 1 * 6);
}

TEST_F(Nifti, ReadsEveryScalarTypeInBothByteOrders) {
  expect_type<std::uint8_t>(2, 200, 3);
  expect_type<std::int16_t>(4, -300, 3);
  expect_type<std::int32_t>(8, -70000, 3);
  expect_type<float>(16, 0.25F, -3);
  expect_type<double>(64, 0.25, -3);
  expect_type<std::int8_t>(256, -100, 3);
  expect_type<std::uint16_t>(512, 60000, 3);
  expect_type<std::uint32_t>(768, 4'000'000'000, 3);
  expect_type<std::int64_t>(1024, -5'000'000'000, 3);
  expect_type<std::uint64_t>(1280, 10'000'000'000'000'000'000U, 3);
}

TEST_F(Nifti, ScalesUnlessTheSlopeIsUnset) {
  EXPECT_EQ(read(NiftiFile().put<float>(112, {0.5, -2})).voxels[10], 3);
  EXPECT_EQ(read(NiftiFile().put<float>(112, {0, -2})).voxels[10], 10);
  EXPECT_EQ(read(NiftiFile().put<float>(112, {kNan, kNan})).voxels[10], 10);
}

TEST_F(Nifti, TurnsWhatIsNotFiniteIntoZero) {
  NiftiFile file;
  file.put<std::int16_t>(70, {16}).put<float>(352 + 23 * 4, {0});
  file.put<float>(352, {kNan, std::numeric_limits<float>::infinity(), 7});
  const Volume<float> volume = read(file);
  EXPECT_THAT(std::vector(volume.voxels.begin(), volume.voxels.begin() + 3), ElementsAre(0, 0, 7));
}

TEST_F(Nifti, AcceptsFurtherDimensionsOfLengthOne) {
  EXPECT_EQ(read(NiftiFile().dim({5, 2, 3, 4, 1, 1})).voxels.size(), 24);
  EXPECT_EQ(read(NiftiFile().dim({4, 2, 3, 4, 0})).voxels.size(), 24);
}

TEST_F(Nifti, ConvertsLengthsToMillimetres) {
  NiftiFile file;
  file.put<char>(123, {1 | 8}).sform({0.002F, 0, 0, 0.1F, 0, 0.001F, 0, 0, 0, 0, 0.001F, 0});
  EXPECT_THAT(matrix(file), near({2, 0, 0, 100, 0, 1, 0, 0, 0, 0, 1, 0}));
  file.put<char>(123, {3}).sform({500, 0, 0, 0, 0, 500, 0, 0, 0, 0, 500, 2000});
  EXPECT_THAT(matrix(file), near({0.5, 0, 0, 0, 0, 0.5, 0, 0, 0, 0, 0.5, 2}));
}

TEST_F(Nifti, UsesTheQformWhenThereIsNoSform) {
  // A quarter turn about z, with the third axis reversed.
  NiftiFile file;
  file.codes(1, 0).put<float>(76, {-1, 2, 3, 4}).put<float>(256, {0, 0, 0.70710678F, 5, 6, 7});
  EXPECT_THAT(matrix(file), near({0, -3, 0, 5, 2, 0, 0, 6, 0, 0, -4, 7}));
}

TEST_F(Nifti, PrefersTheSform) {
  const NiftiFile file = NiftiFile().codes(1, 2).sform({1, 0.1F, 0, 9, 0, 1, 0, 8, 0, 0, 1, 7});
  EXPECT_THAT(matrix(file), near({1, 0.1F, 0, 9, 0, 1, 0, 8, 0, 0, 1, 7}));
}

TEST_F(Nifti, SaysWhichOfTwoDifferentOrientationsItUsed) {
  EXPECT_EQ(choice(NiftiFile().codes(1, 1).sform({1, 0.005F, 0, 0.01F})),
            std::pair(1.0F, Caveat::kNone));
  EXPECT_EQ(choice(NiftiFile().codes(1, 4).sform({1, 0, 0, 9})),
            std::pair(1.0F, Caveat::kSformOverQform));
  EXPECT_EQ(choice(NiftiFile().codes(1, 1).sform({2})), std::pair(2.0F, Caveat::kSformOverQform));
  EXPECT_EQ(choice(NiftiFile().codes(1, 1).sform({0})), std::pair(1.0F, Caveat::kQformOverSform));
}

TEST_F(Nifti, MeasuresTheHeadAsScannedAndNotAsRegistered) {
  // Aligned to another file, Talairach, MNI and any other template.
  for (const std::int16_t space : {2, 3, 4, 5}) {
    EXPECT_EQ(choice(NiftiFile().codes(1, space).sform({1.1F})),
              std::pair(1.0F, Caveat::kQformOverSform));
  }
  EXPECT_THAT(refuse(NiftiFile().codes(0, 4).sform({1.1F}).bytes), HasSubstr("true size"));
  EXPECT_EQ(choice(NiftiFile().codes(0, 4).sform({1.1F}).put<float>(80, {1.1F})),
            std::pair(1.1F, Caveat::kNone));
}

TEST_F(Nifti, FlagsEveryScanWhoseHeaderGivesTwoSizes) {
  EXPECT_EQ(choice(NiftiFile().sform({2})), std::pair(2.0F, Caveat::kSformOverQform));
  EXPECT_EQ(choice(NiftiFile().codes(1, 1).sform({1.015F})),
            std::pair(1.015F, Caveat::kSformOverQform));
  EXPECT_EQ(choice(NiftiFile().sform({2}).put<float>(80, {0, 0, 0})),
            std::pair(2.0F, Caveat::kNone));
}

TEST_F(Nifti, DoesNotTakeShearForScaling) {
  // Slices are 1 mm apart, and each is shifted by 0.75 mm, so the step between them is 1.25 mm.
  for (const float stated : {1.0F, 1.25F}) {
    NiftiFile file = NiftiFile().codes(1, 2).sform({1, 0, 0.75F}).put<float>(88, {stated});
    EXPECT_THAT(matrix(file), near({1, 0, 0.75F, 0, 0, 1, 0, 0, 0, 0, 1, 0}));
    EXPECT_EQ(choice(file.codes(0, 4)).second, Caveat::kNone);
  }
}

TEST_F(Nifti, TakesNoSideFromAQformThatTheStandardForbids) {
  for (NiftiFile file : {NiftiFile().put<float>(80, {-1}), NiftiFile().put<float>(88, {0}),
                         NiftiFile().put<float>(256, {1, 1, 0})}) {
    EXPECT_THAT(refuse(file.codes(1, 0).bytes), HasSubstr("left and right are unknown"));
    EXPECT_EQ(choice(file.codes(1, 4).sform({-1})), std::pair(-1.0F, Caveat::kSformOverQform));
  }
}

TEST_F(Nifti, TurnsTheQformAsTheExampleInTheStandardDoes) {
  NiftiFile file = NiftiFile().codes(1, 0).put<float>(256, {1, 0, 0});
  EXPECT_THAT(matrix(file.put<float>(76, {-1})), near({1, 0, 0, 0, 0, -1, 0, 0, 0, 0, 1, 0}));
  // A qfac of 0 counts as 1.
  EXPECT_THAT(matrix(file.put<float>(76, {0})), near({1, 0, 0, 0, 0, -1, 0, 0, 0, 0, -1, 0}));
}

TEST_F(Nifti, ComparesItsOrientationsInMillimetres) {
  NiftiFile file = NiftiFile().codes(1, 1).put<char>(123, {1});
  file.put<float>(80, {0.001F, 0.001F, 0.001F}).put<float>(268, {0.05F});
  file.sform({0.001F, 0, 0, 0, 0, 0.001F, 0, 0, 0, 0, 0.001F, 0});
  EXPECT_EQ(choice(file).second, Caveat::kSformOverQform);
  EXPECT_THAT(matrix(file.codes(1, 0)), near({1, 0, 0, 50, 0, 1, 0, 0, 0, 0, 1, 0}));
}

TEST_F(Nifti, FindsTheVoxelsAfterExtensionsAndNeverInTheHeader) {
  NiftiFile file;
  EXPECT_EQ(read(file.put<float>(108, {0})).voxels[23], 23);
  file.bytes.insert(352, 32, 'x');
  file.put<char>(348, {1}).put(352, {32, 4}).put<float>(108, {384});
  EXPECT_EQ(read(file).voxels[23], 23);
}

TEST_F(Nifti, ReadsVersionTwo) {
  for (const bool big : {false, true}) {
    NiftiFile file(big);
    file.bytes.clear();
    file.put(0, {540}).put(4, {'n', '+', '2'}).put<std::int16_t>(12, {2, 8});
    file.put<std::int64_t>(16, {3, 2, 2, 2}).put<double>(104, {1, 2, 3, 4});
    file.put<std::int64_t>(168, {544}).put<double>(176, {2, 1});
    file.put(344, {1, 0}).put<double>(352, {0, 0, 0, 5, 6, 7});
    file.put<std::uint8_t>(544, {0, 1, 2, 3, 4, 5, 6, 7});
    EXPECT_THAT(read(file).voxels, ElementsAre(1, 3, 5, 7, 9, 11, 13, 15));
    EXPECT_THAT(matrix(file), near({2, 0, 0, 5, 0, 3, 0, 6, 0, 0, 4, 7}));
    file.put(344, {0, 1}).put<double>(400, {0, 1, 0, 9, -1, 0, 0, 8, 0, 0, 2, 7});
    EXPECT_THAT(matrix(file), near({0, 1, 0, 9, -1, 0, 0, 8, 0, 0, 2, 7}));
    EXPECT_EQ(read(file.put<char>(8, {13, 10, 26, 10})).voxels[7], 15);
    EXPECT_THAT(refuse(file.bytes.insert(11, "\r")), HasSubstr("text mode"));
  }
}

TEST_F(Nifti, ReadsAPairFromEitherFile) {
  const std::string bytes = NiftiFile().put(344, {'n', 'i'}).put<float>(108, {0}).bytes;
  save(folder / "ada.hdr", bytes.substr(0, 348));
  EXPECT_THAT(refusal(folder / "ada.hdr"), HasSubstr("ada.img` cannot be read"));
  save(folder / "ada.img.gz", gzipped(bytes.substr(352)));
  EXPECT_EQ(read_scan(folder / "ada.hdr").voxels[23], 23);
  EXPECT_EQ(read_scan(folder / "ada.img.gz").voxels[23], 23);
  save(folder / "BOB.IMG", bytes.substr(352));
  EXPECT_EQ(read_scan(save(folder / "BOB.HDR", bytes.substr(0, 348))).voxels[23], 23);
}

TEST_F(Nifti, NeverTakesTheVoxelsOfAnotherScanOfTheSameName) {
  const std::string bytes = NiftiFile().put(344, {'n', 'i'}).bytes;
  const std::string header = NiftiFile().put(344, {'n', 'i'}).put<float>(108, {0}).bytes;
  save(folder / "ada.hdr", header.substr(0, 348));
  save(folder / "ada.img", std::string(400, '\0'));
  EXPECT_EQ(read_scan(save(folder / "ada.nii", bytes)).voxels[23], 23);
  EXPECT_EQ(read_scan(save(folder / "ada.img.gz", gzipped(bytes.substr(352)))).voxels[23], 23);
  EXPECT_EQ(read_scan(save(folder / "ada.hdr.gz", gzipped(header.substr(0, 348)))).voxels[23], 23);
}

TEST_F(Nifti, ReadsAPairWhateverItsMagicAndItsFirstVoxel) {
  const std::string bytes = NiftiFile().put<float>(108, {0}).put(352, {'\x1f', '\x8b'}).bytes;
  save(folder / "ada.img", bytes.substr(352));
  EXPECT_EQ(read_scan(save(folder / "ada.hdr", bytes.substr(0, 348))).voxels[23], 23);
}

TEST_F(Nifti, ReadsGzipOfSeveralMembers) {
  NiftiFile file;
  const std::string bytes = file.bytes;
  file.bytes = gzipped(bytes.substr(0, 390)) + gzipped(bytes.substr(390)) + std::string(9, '\0');
  EXPECT_EQ(read(file).voxels[23], 23);
}

TEST_F(Nifti, RefusesWhenLeftAndRightAreUnknown) {
  EXPECT_THAT(refuse(NiftiFile().codes(0, 0).bytes), HasSubstr("no orientation"));
  EXPECT_THAT(refuse(NiftiFile().put(344, {0}).bytes), HasSubstr("ANALYZE"));
  EXPECT_THAT(refuse(NiftiFile().codes(1, 1).sform({-1}).bytes), HasSubstr("mirror"));
  EXPECT_THAT(refuse(NiftiFile().codes(1, 1).sform({-1, 0, 0, 0, 0, -1}).bytes),
              HasSubstr("mirror"));
}

TEST_F(Nifti, RefusesAMatrixThatPlacesNoHead) {
  EXPECT_THAT(refuse(NiftiFile().sform({0}).bytes), HasSubstr("singular"));
  EXPECT_THAT(refuse(NiftiFile().sform({1, 1, 0, 0, 1, 1}).bytes), HasSubstr("singular"));
  EXPECT_THAT(refuse(NiftiFile().sform({1, 0, 0, kNan}).bytes), HasSubstr("damaged"));
  EXPECT_THAT(refuse(NiftiFile().put<char>(123, {1}).bytes), HasSubstr("units"));
}

TEST_F(Nifti, RefusesWhatIsNotOneScalarVolume) {
  EXPECT_THAT(refuse(NiftiFile().dim({4, 2, 3, 2, 2}).bytes), HasSubstr("time series"));
  EXPECT_THAT(refuse(NiftiFile().dim({3, 6, 4, 1}).bytes), HasSubstr("single slice"));
  EXPECT_THAT(refuse(NiftiFile().dim({3, -2}).bytes), HasSubstr("damaged header"));
  EXPECT_THAT(refuse(NiftiFile().put<std::int16_t>(70, {128}).bytes), HasSubstr("colours"));
}

TEST_F(Nifti, RefusesAHeaderThatClaimsATerabyte) {
  EXPECT_THAT(refuse(NiftiFile().dim({3, 10000, 10000, 5000}).bytes), HasSubstr("over the limit"));
  EXPECT_THAT(refuse(NiftiFile().dim({3, 1000, 1000, 1000}).bytes), HasSubstr("over the limit"));
  EXPECT_EQ(count_voxels(folder / "ada.nii"), 0);
}

TEST_F(Nifti, RefusesAGzipBomb) {
  std::string bomb = gzipped(NiftiFile().bytes);
  const std::string zeros = gzipped(std::string(1 << 20, '\0'));
  for (int i = 0; i < 1000; ++i) bomb += zeros;
  EXPECT_THAT(refuse(bomb), HasSubstr("holds more than"));
  EXPECT_THAT(refuse(gzipped(NiftiFile().dim({3, 640, 640, 640}).bytes) + bomb.substr(0, 1 << 20)),
              HasSubstr("times its own size"));
}

TEST_F(Nifti, RefusesAFileCutAtAnyByte) {
  for (const std::string& whole : {NiftiFile().bytes, gzipped(NiftiFile().bytes)}) {
    for (std::size_t size = 0; size < whole.size(); ++size) {
      EXPECT_THAT(refuse(whole.substr(0, size)), ::testing::ContainsRegex("cut off|not a NIfTI"))
          << size;
    }
  }
}

TEST_F(Nifti, RefusesAWrongChecksum) {
  std::string packed = gzipped(NiftiFile().bytes);
  packed[packed.size() - 6] ^= 1;
  EXPECT_THAT(refuse(packed), HasSubstr("damaged"));
}

TEST_F(Nifti, SaysWhatElseItWasGiven) {
  EXPECT_THAT(refusal(folder / "absent.nii"), HasSubstr("No such file"));
  EXPECT_THAT(refuse("a shopping list"), HasSubstr("not a NIfTI, MGZ or DICOM file"));
  EXPECT_THAT(refusal(save(folder / "scans.tar.gz", "x")), HasSubstr("unpack it"));
}

TEST_F(Nifti, CountsVoxelsFromTheHeaderAlone) {
  const std::string header = NiftiFile().dim({3, 512, 512, 340}).bytes;
  EXPECT_EQ(count_voxels(save(folder / "ada.nii.gz", gzipped(header))), 89'128'960);
}

}  // namespace
}  // namespace gantry::imaging
