// Scans as they come, through the real programs.
#include <nlohmann/json.hpp>

#include "core/base/resources.h"
#include "tests/cli/shell.h"
#include "tests/formats/fixtures.h"
#include "tests/scans/phantom.h"
#include "tests/support/output_of.h"

namespace gantry::testing {
namespace {

using imaging::DicomFiles;
using imaging::DicomTags;
using imaging::gzipped;
using imaging::NiftiFile;
using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;

struct Inputs : Shell {
  void mount_share() {
    environment["LD_PRELOAD"] = program_folder().parent_path() / "test-share/libtest-share.so";
  }
};

/// `scan` runs right, anterior and superior in steps of 1 mm, and so against DICOM's first two
/// axes.
std::string as_dicom(const Scan& scan) {
  const auto bytes = [](std::int16_t value) {
    return std::string(reinterpret_cast<char*>(&value), 2);
  };
  const auto [x, y, z] = scan.grid.extent;
  std::vector<DicomTags> frames(z, DicomFiles{.patient = "=P17"}.tags_of(0));
  for (int k = 0; k < z; ++k) {
    const imaging::Vec3 first = scan.grid.to_world({0, 0, 1.0F * k});
    std::string pixels;
    for (int i = 0; i < x * y; ++i) pixels += bytes(10 * scan.voxels[k * x * y + i]);
    frames[k][0x00200032].second = fmt::format(R"({}\{}\{})", -first.x, -first.y, first.z);
    frames[k][0x00200037].second = R"(-1\0\0\0\-1\0)";
    frames[k][0x00280010].second = bytes(y);
    frames[k][0x00280011].second = bytes(x);
    frames[k][0x00180010] = {"LO", "Gadovist"};
    frames[k][0x7fe00010].second = pixels;
  }
  return imaging::multi_frame_file(frames);
}

TEST_F(Inputs, AListedZipIsMeasuredOnToAShareInADecimalCommaLocale) {
  imaging::save(folder / "cd/IM1", as_dicom(make_phantom().image));
  DicomFiles{.patient = "P18", .study = "1.2.4"}.save(folder / "cd");
  const char* prepare =
      R"(cd "$0" && zip -qr0 "$1" cd && localedef -i de_DE -f ISO-8859-1 ./de && echo)";
  if (output_of({"sh", "-c", prepare, folder.path(), "Müller's $(id) 脑.zip"}).empty()) {
    GTEST_SKIP() << "needs zip and locales";
  }
  write("list.txt", "\ufeffMüller's $(id) 脑.zip\r\n");
  environment["LOCPATH"] = folder.path();
  environment["LC_ALL"] = "de";
  mount_share();
  const std::vector<std::string> call{"run", "list.txt", "-o", "on-share"};

  const Ending ending = gantry(call);
  EXPECT_THAT(ending.out, HasSubstr("1 done, 1 failed")) << ending.err;
  EXPECT_THAT(read("on-share/volumes.csv"),
              ContainsRegex(
                  "\n'=P17_20240229_5,[^,]*zip,[a-z -]*contrast-agent,unreviewed,[0-9]+\\.[0-9],"));
  const auto volumes =
      nlohmann::json::parse(read("on-share/=P17_20240229_5/stats/volumes.json"))["volumes_mm3"];
  EXPECT_GT(volumes["Left-Lateral-Ventricle"],
            1.3 * volumes["Right-Lateral-Ventricle"].get<double>());
  EXPECT_THAT(gantry(call).out, HasSubstr("1 done before"));
}

TEST_F(Inputs, NamesThatAShareRefusesOrConfusesStillGetFoldersOfTheirOwn) {
  write("w.toml", "name = 'w'\n" + shell_stage("copy", R"(cp "$1" x)", "outputs = ['x']"));
  for (const char* name : {"who?", "T1", "t1"}) write(name, "one scan");
  mount_share();
  const Ending ending =
      gantry({"run", "who?", "T1", "t1", "--workflow", "w.toml", "-o", "on-share"});
  EXPECT_EQ(ending.code, 0) << ending.err;
  EXPECT_EQ(read("on-share/who_/x"), "one scan");
  EXPECT_TRUE(exists("on-share/T1/x"));
  EXPECT_FALSE(exists("on-share/t1"));
}

TEST_F(Inputs, HeadersAndBombsPastTheLimitsAreRefusedUnderAMemoryCap) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  GTEST_SKIP() << "a sanitizer needs terabytes of addresses";
#endif
  const std::string mebibyte = gzipped(std::string(1 << 20, '\0'));
  std::string zeros;
  for (int i = 0; i < 2000; ++i) zeros += mebibyte;
  write("terabyte.nii", NiftiFile().dim({3, 10000, 10000, 5000}).bytes);
  write("tail.nii.gz", gzipped(NiftiFile().bytes) + zeros);
  write("blank.nii.gz",
        gzipped(NiftiFile().dim({3, 640, 640, 640}).put<std::int16_t>(70, {64}).bytes) + zeros);
  const std::string gantry_program = std::exchange(program, "sh");
  const Ending ending =
      gantry({"-c", R"(ulimit -v 1000000 && exec "$0" run *.nii* -o out)", gantry_program});
  EXPECT_EQ(ending.code, 1);
  EXPECT_THAT(ending.err, AllOf(HasSubstr("over the limit"), HasSubstr("holds more than"),
                                HasSubstr("times its own size")));
}

}  // namespace
}  // namespace gantry::testing
