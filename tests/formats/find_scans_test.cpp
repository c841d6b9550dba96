#include "core/base/temporary_folder.h"
#include "core/imaging/formats/scan.h"
#include "tests/formats/fixtures.h"
#include "tests/support/checks.h"

namespace gantry::imaging {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;

struct FindScans : ::testing::Test {
  /// Each as "PATH -> NAME".
  std::vector<std::string> find(const fs::path& relative) const {
    std::vector<std::string> found;
    for (const ScanSource& scan : find_scans(folder / relative)) {
      found.push_back(scan.path.lexically_relative(folder.path()).string() + " -> " + scan.name);
    }
    return found;
  }
  void touch(std::initializer_list<const char*> files) const {
    for (const char* file : files) save(folder / file, "");
  }

  TemporaryFolder folder;
};

std::string name_of(const fs::path& path) { return find_scans(path).at(0).name; }

TEST_F(FindScans, NamesAFileWithoutItsExtensionsWhetherOrNotItExists) {
  EXPECT_EQ(name_of("/absent/Ada.NII.GZ"), "Ada");
  EXPECT_EQ(name_of("/absent/scan.v1.2.mgz"), "scan.v1.2");
  EXPECT_EQ(name_of("/absent/notes.txt"), "notes");
  EXPECT_EQ(name_of("/absent/Müller 脑.nii"), "Müller 脑");
  EXPECT_EQ(name_of("/absent/sub-01_ses-2_run-1_T1w.nii.gz"), "sub-01_ses-2_run-1");
  EXPECT_EQ(name_of("/absent/sub-01_T2w.nii.gz"), "sub-01_T2w");
}

TEST_F(FindScans, GivesNamesThatStayInTheResultsFolder) {
  EXPECT_EQ(name_of("/absent/...nii"), "scan");
  EXPECT_EQ(name_of("/absent/.two\nlines.nii"), "two_lines");
  EXPECT_EQ(name_of("/absent/" + std::string(199, 'a') + "脑.nii"), std::string(199, 'a'));
  DicomFiles{.patient = "../a b"}.save(folder / "d");
  EXPECT_THAT(find("d"), ElementsAre("d -> _a_b_20240229_5"));
}

TEST_F(FindScans, TakesEachVolumeOfAFolderOnce) {
  touch({"s/b.mgz", "s/a.nii.gz", "s/c.hdr", "s/c.img", "s/._a.nii.gz", "s/a.json"});
  EXPECT_THAT(find("s"), ElementsAre("s/a.nii.gz -> a", "s/b.mgz -> b", "s/c.hdr -> c"));
}

TEST_F(FindScans, TakesOnlyTheRawT1sOfBids) {
  touch({"b/sub-1/anat/sub-1_T1w.nii", "b/sub-1/anat/sub-1_T1w.json", "b/sub-1/anat/sub-1_T2w.nii",
         "b/sub-1/func/sub-1_task-a_bold.nii", "b/sub-2/ses-a/anat/sub-2_ses-a_run-1_T1w.nii.gz",
         "b/derivatives/sub-1/anat/sub-1_desc-x_T1w.nii"});
  const std::string first = "b/sub-1/anat/sub-1_T1w.nii -> sub-1";
  EXPECT_THAT(
      find("b"),
      ElementsAre(first, "b/sub-2/ses-a/anat/sub-2_ses-a_run-1_T1w.nii.gz -> sub-2_ses-a_run-1"));
  EXPECT_THAT(find("b/sub-1"), ElementsAre(first));
  EXPECT_THAT(find("b/sub-1/anat"), ElementsAre(first));
}

TEST_F(FindScans, GoesIntoSubFoldersButNotIntoResults) {
  touch({"s/ada/T1.nii.gz", "s/ada/flair.nii.gz", "s/bob/2024/head.mgz", "s/out/T1/.gantry",
         "s/out/T1/mri/orig.mgz"});
  DicomFiles().save(folder / "s/eve");
  fs::create_directory_symlink(folder / "s", folder / "s/bob/loop");
  EXPECT_THAT(find("s"), ElementsAre("s/eve -> P17_20240229_5", "s/ada/T1.nii.gz -> T1",
                                     "s/bob/2024/head.mgz -> head"));
}

TEST_F(FindScans, ReadsAListHoweverItWasSaved) {
  touch({"l/a b.nii", "l/d/Müller, J.nii", "l/p1/notes"});
  const auto utf16 = [](std::u16string_view text) {
    return std::string(reinterpret_cast<const char*>(text.data()), 2 * text.size());
  };
  for (const std::string& text : std::vector<std::string>{
           "a b.nii\nd/Müller, J.nii\nlost.nii",
           "\ufeffa b.nii \r\n\r\n# Not d/Müller, J.nii\r\n\"d/Müller, J.nii\"\r\nlost.nii\r\n",
           "a b.nii\rd\\M\xfcller, J.nii\rlost.nii\r",
           "id,path,age\np1,a b.nii,7\np2,\"d/Müller, J.nii\",8\n,,\np3,lost.nii,9\n",
           "Our study;\nid;T1 file\np1;a b.nii\np2;d/Müller, J.nii\np3;lost.nii\n",
           fmt::format("{0}/a b.nii\t7\n{0}/d/Müller, J.nii\t8\nlost.nii\t9",
                       (folder / "l").string()),
           utf16(u"\ufeffa b.nii\r\nd/Müller, J.nii\r\nlost.nii\r\n")}) {
    save(folder / "l/scans.CSV", text);
    EXPECT_THAT(
        find("l/scans.CSV"),
        ElementsAre("l/a b.nii -> a b", "l/d/Müller, J.nii -> Müller, J", "l/lost.nii -> lost"))
        << text;
  }
  EXPECT_THAT(refusal(save(folder / "l/none.txt", "lost.nii")), ::testing::HasSubstr("lists none"));
  EXPECT_THAT(refusal(save(folder / "l/long.txt", std::string(5 << 20, '\n'))),
              ::testing::HasSubstr("limit"));
}

TEST_F(FindScans, TakesNoHeadingForAScanAndNoLostScanForAHeading) {
  touch({"l/scans/a.nii", "l/scans/unlisted.nii"});
  save(folder / "l/list.csv", "scans\nscans/a.nii\n");
  EXPECT_THAT(find("l/list.csv"), ElementsAre("l/scans/a.nii -> a"));
  save(folder / "l/list.csv", "lost.zip\nscans/a.nii\n");
  EXPECT_EQ(find("l/list.csv").size(), 2);
}

TEST_F(FindScans, KeepsAVisitThatAnAnonymiserGaveTheSameUids) {
  DicomFiles().save(folder / "d", "a");
  DicomFiles{.edit = [](int, DicomTags& tags) { tags[0x00080020] = {"DA", "20250301"}; }}.save(
      folder / "d", "b");
  EXPECT_THAT(find("d"), ElementsAre("d -> P17_20240229_5", "d -> P17_20250301_5"));
}

TEST_F(FindScans, TakesNoMapForAT1AndGoesByASeriesOwnName) {
  const auto with = [](std::uint32_t tag, const char* kind, const char* text) {
    return [=](int, DicomTags& tags) { tags[tag] = {kind, text}; };
  };
  DicomFiles{.edit = with(0x00181030, "LO", "Brain mapping")}.save(folder / "d");
  DicomFiles{.description = "t1_images",
             .series = 6,
             .edit = with(0x00080008, "CS", R"(ORIGINAL\PRIMARY\T1 MAP)")}
      .save(folder / "d");
  DicomFiles{.description = "cube", .series = 7, .edit = with(0x00181030, "LO", "t1 study")}.save(
      folder / "d");
  EXPECT_THAT(find("d"), ElementsAre("d -> P17_20240229_5"));
}

TEST_F(FindScans, NamesDicomByPatientDateAndSeries) {
  DicomFiles().save(folder / "d/t1");
  DicomFiles{.description = "flair", .series = 6}.save(folder / "d/flair");
  EXPECT_THAT(find("d"), ElementsAre("d/t1 -> P17_20240229_5"));
}

TEST_F(FindScans, SplitsDicomPatientsByTheirFolders) {
  DicomFiles().save(folder / "d/a/t1");
  DicomFiles{.description = "flair", .series = 6}.save(folder / "d/a/flair");
  DicomFiles{.patient = "P18", .study = "1.2.4", .series = 2}.save(folder / "d/b");
  EXPECT_THAT(find("d"), ElementsAre("d/a/t1 -> P17_20240229_5", "d/b -> P18_20240229_2"));
}

TEST_F(FindScans, SplitsAFlatFolderOfPatientsWhoseSeriesShareANumber) {
  DicomFiles().save(folder / "d", "a");
  DicomFiles{.description = "flair", .series = 6}.save(folder / "d", "a");
  DicomFiles{.patient = "P18", .study = "1.2.4", .slices = 6, .background = 20}.save(folder / "d");
  EXPECT_THAT(find("d"), ElementsAre("d -> P17_20240229_5", "d -> P18_20240229_5"));
  const std::vector<ScanSource> scans = find_scans(folder / "d");
  EXPECT_THAT(scans[1].series.files, ElementsAre("5-0", "5-1", "5-2", "5-3", "5-4", "5-5"));
  EXPECT_EQ(std::ranges::count(read_scan(scans[0].path, scans[0].series).voxels, 10), 24 * 8 - 1);
  EXPECT_EQ(std::ranges::count(read_scan(scans[1].path, scans[1].series).voxels, 20), 24 * 6 - 1);
}

TEST_F(FindScans, OnePatientsDamagedOrUnclearStudyStopsNoOther) {
  DicomFiles().save(folder / "d", "a");
  DicomFiles{.patient = "P18", .study = "1.2.4"}.save(folder / "d", "b");
  // Just before its pixels.
  fs::resize_file(folder / "d/b5-7", fs::file_size(folder / "d/b5-7") - 24 * 2 - 12);
  for (const int series : {1, 2}) {
    DicomFiles{.patient = "P19", .study = "1.2.5", .description = "head", .series = series}.save(
        folder / "d", "c");
  }
  const std::vector<ScanSource> scans = find_scans(folder / "d");
  ASSERT_EQ(scans.size(), 3);
  const auto read = [&](int i) { return [&, i] { read_scan(scans[i].path, scans[i].series); }; };
  EXPECT_NO_THROW(read(0)());
  EXPECT_THAT(read(1), testing::fails_with("cut off"));
  EXPECT_THAT(read(2), testing::fails_with("2 DICOM series"));
}

TEST_F(FindScans, GivesThePatientsNameInUtf8) {
  DicomFiles{.person = "M\xfcller^J\xf6rg^^"}.save(folder / "latin");
  DicomFiles{.person = "王^小明"}.save(folder / "unicode");
  EXPECT_EQ(find_scans(folder / "latin").at(0).person, "Müller, Jörg");
  EXPECT_EQ(find_scans(folder / "unicode").at(0).person, "王, 小明");
  DicomFiles{.person = "\xcd\xf5^\xd0\xa1\xc3\xf7",
             .edit = [](int, DicomTags& tags) { tags[0x00080005] = {"CS", "GB18030"}; }}
      .save(folder / "gb");
  EXPECT_EQ(find_scans(folder / "gb").at(0).person, "王, 小明");
}

TEST_F(FindScans, TellsTheSizeOfEachSeriesInAnExportThatTakesSeveralReaders) {
  constexpr int kPatients = 260;
  for (int i = 0; i < kPatients; ++i) {
    DicomFiles{.patient = std::to_string(1000 + i)}.save(folder / "d", std::to_string(i) + '-');
  }
  const std::vector<ScanSource> scans = find_scans(folder / "d");
  ASSERT_EQ(scans.size(), kPatients);
  for (int i = 0; const ScanSource& scan : scans) {
    EXPECT_EQ(scan.name, std::to_string(1000 + i++) + "_20240229_5");
    EXPECT_EQ(scan.voxels, 6 * 4 * 8);
  }
}

TEST_F(FindScans, LeavesWhatItCannotSortOutToBeRefused) {
  DicomFiles{.description = "one"}.save(folder / "d/a");
  DicomFiles{.description = "two", .series = 6}.save(folder / "d/b");
  EXPECT_THAT(find("d"), ElementsAre("d -> d"));
  fs::create_directory(folder / "empty");
  EXPECT_EQ(name_of(folder / "empty/."), "empty");
}

}  // namespace
}  // namespace gantry::imaging
