#include <thread>

#include "core/run/identity.h"
#include "core/run/results.h"
#include "tests/run/rig.h"

namespace gantry::testing {
namespace {

using ::testing::IsEmpty;
using ::testing::MatchesRegex;

class Names : public Rig {
 public:
  Names() { workflow = shell_stage("copy", R"(cp "$1" x)", "outputs = ['x']"); }

  std::string result_of(int position) const { return read("out/" + scans()[position].id + "/x"); }
};

TEST_F(Names, TwoPatientsWithOneFileNameKeepTheirIdsInAnyOrder) {
  write("ada/T1.nii", "ada");
  write("bob/T1.nii", "bob");
  run({"ada/T1.nii", "bob/T1.nii"});
  const std::string suffixed = scans()[1].id;
  EXPECT_THAT(suffixed, MatchesRegex("T1-[0-9a-f]{8}"));
  EXPECT_EQ(read("out/T1/x"), "ada");
  EXPECT_EQ(result_of(1), "bob");

  home = "another home";
  run({"bob/T1.nii", "ada/T1.nii"});
  EXPECT_EQ(scans()[0].id, suffixed);
  EXPECT_THAT(tasks(), IsEmpty());

  std::filesystem::remove_all(folder / "out/T1");
  run({"bob/T1.nii"});
  EXPECT_EQ(scans()[0].id, suffixed);
}

TEST_F(Names, ANewScanAtAnOldPathDoesNotOverwrite) {
  write("T1.nii", "ada");
  run({"T1.nii"});
  write("T1.nii", "bob");
  run({"T1.nii"});
  EXPECT_EQ(read("out/T1/x"), "ada");
  EXPECT_EQ(result_of(0), "bob");
}

TEST_F(Names, AFolderOfUnknownOriginIsLeftAlone) {
  write("out/T1/x", "from FreeSurfer");
  write("T1.nii", "ada");
  run({"T1.nii"});
  EXPECT_EQ(read("out/T1/x"), "from FreeSurfer");
  EXPECT_EQ(result_of(0), "ada");
}

TEST_F(Names, OnePathCountsOnceAndCopiesEachGetAResult) {
  for (const char* name : {"a/T1", "b/T1", "c/T1"}) write(name, "same");
  EXPECT_EQ(run({"a/T1", "./a/T1", "b/T1", "c/T1"}), Tally{.done = 3});
  EXPECT_EQ(tasks().size(), 3U);
}

TEST_F(Names, AnyNameGivesAVisibleFolderInsideTheOutput) {
  EXPECT_EQ(folder_name_for(".."), "scan");
  EXPECT_EQ(folder_name_for("../../etc\n"), "_.._etc");
  EXPECT_EQ(folder_name_for("volumes.csv"), "scan");
  EXPECT_EQ(folder_name_for(std::string(300, 'x')).size(), 160U);
}

TEST_F(Names, ScansWithTheSameHeaderFileDiffer) {
  for (const std::string name : {"a", "b"}) {
    write(name + ".hdr", "header");
    write(name + ".img", name);
  }
  const std::string content = InputIdentity(folder / "a.hdr").content();
  EXPECT_NE(content, InputIdentity(folder / "b.hdr").content());
  EXPECT_EQ(content, InputIdentity(folder / "a.img").content());
}

TEST_F(Names, ASeriesInAZipIsKnownByItsKeyAndTheZipAsItIsNow) {
  const auto series = [&](const std::string& key) { return InputIdentity(folder / "zip", {key}); };
  write("zip", "old");
  // Only then is the zip's hash remembered.
  while (!series("a").is_stamp_reliable()) std::this_thread::sleep_for(std::chrono::seconds(1));
  EXPECT_EQ(series("a").content(), hash_of(hash_of("old") + "a"));
  EXPECT_EQ(series("b").content(), hash_of(hash_of("old") + "b"));
  write("zip", "new");
  EXPECT_EQ(series("a").content(), hash_of(hash_of("new") + "a"));
}

TEST_F(Names, AFolderIsKnownByWhatItHoldsUnderWhichNames) {
  for (const std::string name : {"a", "b"}) {
    write(name + "/f", "one");
    write(name + "/deeper/g", "two");
  }
  lock_output_folder(folder / "b/results");
  EXPECT_EQ(InputIdentity(folder / "a").content(), InputIdentity(folder / "b/").content());
  write("b/f", "two");
  write("b/deeper/g", "one");
  EXPECT_NE(InputIdentity(folder / "a").content(), InputIdentity(folder / "b").content());
}

TEST_F(Names, FoldersOfLinksToDifferentSeriesDiffer) {
  for (const std::string name : {"a", "b"}) {
    write("archive/" + name + "/1.dcm", name);
    std::filesystem::create_directory(folder / name);
    std::filesystem::create_directory_symlink(folder / "archive" / name, folder / name / "T1");
    std::filesystem::create_directory_symlink(folder / name, folder / name / "T1/loop");
  }
  EXPECT_NE(InputIdentity(folder / "a").content(), InputIdentity(folder / "b").content());
}

}  // namespace
}  // namespace gantry::testing
