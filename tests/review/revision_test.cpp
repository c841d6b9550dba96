#include "core/review/revision.h"

#include <algorithm>

#include "core/imaging/correction/label_images.h"
#include "core/imaging/formats/nifti.h"
#include "core/review/result.h"
#include "core/run/corrections.h"
#include "core/run/volumes.h"
#include "tests/review/example.h"
#include "tests/support/checks.h"
#include "tests/support/workplace.h"

namespace gantry::testing {
namespace {
namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

struct Revising : Workplace {
  void accept(const std::string& reviewer = "ada", const std::string& reason = "") const {
    review::record_verdict(scan, fingerprint(scan),
                           {ReviewStatus::kAccepted, reviewer, {}, reason});
  }
  /// Gives `count` voxels of the left hippocampus to the left amygdala.
  void correct(int count) const {
    auto labels = imaging::read_whole_numbers<review::Label>(scan / kLabelsFile);
    for (review::Label& label : labels.voxels) {
      if (label == 17 && count-- > 0) label = 18;
    }
    review::save_correction(scan, fingerprint(scan), labels);
  }
  long count_in(std::string_view file, int label) const {
    return std::ranges::count(imaging::read_whole_numbers<std::uint8_t>(scan / file).voxels, label);
  }

  fs::path scan = Example{}.write(folder / "out", "a");
};

TEST_F(Revising, ACorrectionChangesEveryFileByTheEditedVoxels) {
  GANTRY_REQUIRE_POPPLER();
  correct(100);
  correct(50);
  EXPECT_EQ(count_in(kLabelsFile, 18), 150);
  EXPECT_EQ(count_in(kNativeLabelsFile, 18), 150);
  EXPECT_EQ(count_in(kAutomaticLabelsFile, 17), 729);
  EXPECT_THAT(read("out/a/stats/aseg.stats"),
              AllOf(ContainsRegex("17 +579 +600.5 +Left-Hippo"),
                    ContainsRegex("18 +150 +150.0 +Left-Amygdala")));
  EXPECT_THAT(read("out/a/stats/volumes.json"), AllOf(HasSubstr("\"Left-Hippocampus\": 600.5"),
                                                      HasSubstr("\"corrected_voxels\": 150")));
  EXPECT_THAT(report_text(scan), AllOf(ContainsRegex("Hippocampus +0.60 +0.50"),
                                       HasSubstr("corrected in 150 voxels")));
  EXPECT_EQ(cohort_cell(scan, "Left-Hippocampus"), "600.5");
  EXPECT_EQ(cohort_cell(scan, "corrected"), "yes");
  EXPECT_EQ(cohort_cell(scan, "remarks"), "");
}

TEST_F(Revising, AStructureWithNoVoxelLeftHasNoVolume) {
  correct(729);
  EXPECT_EQ(cohort_cell(scan, "Left-Hippocampus"), "0.0");
}

TEST_F(Revising, RestoringGivesBackTheSameBytesAndNotTheVerdict) {
  const std::string automatic = fingerprint(scan);
  accept();
  correct(10);
  EXPECT_EQ(review::restore_automatic(scan, fingerprint(scan)), automatic);
  EXPECT_EQ(cohort_cell(scan, "corrected"), "no");
  EXPECT_EQ(cohort_cell(scan, "review_status"), "unreviewed");
}

TEST_F(Revising, ResultsWithoutAutomaticCopiesGetThemAtTheFirstCorrection) {
  for (const auto& [file, copy] : kAutomaticCopies) fs::remove(scan / copy);
  const std::string automatic = fingerprint(scan);
  correct(10);
  EXPECT_EQ(cohort_cell(scan, "Left-Hippocampus"), "740.5");
  EXPECT_EQ(review::restore_automatic(scan, fingerprint(scan)), automatic);
}

TEST_F(Revising, AVerdictIsInTheReportAndIsTextInTheSpreadsheet) {
  GANTRY_REQUIRE_POPPLER();
  EXPECT_THAT(report_text(scan), HasSubstr("Not reviewed"));
  accept("=ada", "@good, \"very\"");
  EXPECT_THAT(report_text(scan), AllOf(ContainsRegex("Accepted by =ada, 20..-..-.. ..:.. UTC"),
                                       HasSubstr("@good, \"very\"")));
  EXPECT_EQ(cohort_cell(scan, "review_status"), "accepted");
  EXPECT_EQ(cohort_cell(scan, "reviewer"), "'=ada");
  EXPECT_EQ(cohort_cell(scan, "review_reason"), "'@good, \"very\"");
}

TEST_F(Revising, AVerdictNeedsANameAndARejectionAReason) {
  EXPECT_THAT([&] { accept(" "); }, fails_with("name"));
  EXPECT_THAT(
      [&] {
        review::record_verdict(scan, fingerprint(scan), {ReviewStatus::kRejected, "ada", {}, " "});
      },
      fails_with("reason"));
  EXPECT_FALSE(exists("out/a/review.json"));
}

TEST_F(Revising, NothingIsSavedOverResultsThatChangedUnseenOrAreBeingRemade) {
  const std::string seen = fingerprint(scan);
  correct(1);
  EXPECT_THAT([&] { review::record_verdict(scan, seen, {ReviewStatus::kAccepted, "ada"}); },
              fails_with("has changed"));
  EXPECT_THAT([&] { review::restore_automatic(scan, seen); }, fails_with("has changed"));
  Results(scan).mark({{stage_mark("export"), ""}});
  EXPECT_THAT([&] { accept(); }, fails_with("being made again"));
}

TEST_F(Revising, AnotherToolsEditVoidsTheVerdictAndIsMeasuredOnOpening) {
  GANTRY_REQUIRE_POPPLER();
  accept();
  edit_outside(scan, 17, 200, 30);
  EXPECT_EQ(read_review(scan).status, ReviewStatus::kUnreviewed);
  write_volumes(scan.parent_path());
  EXPECT_EQ(cohort_cell(scan, "Left-Hippocampus"), "");
  EXPECT_THAT(cohort_cell(scan, "remarks"), HasSubstr("acceptance by ada is void"));

  const review::Result result = review::open_result(scan);
  EXPECT_EQ(result.volume(17), 720.5);
  EXPECT_EQ(result.volume(200), std::nullopt);
  EXPECT_EQ(cohort_cell(scan, "Left-Hippocampus"), "720.5");
  EXPECT_THAT(report_text(scan), Not(HasSubstr("Accepted")));
}

TEST_F(Revising, EditsOnTheScansOwnGridAreReportedAndNeverLost) {
  auto native = imaging::read_whole_numbers<std::uint8_t>(scan / kNativeLabelsFile);
  std::fill_n(native.voxels.begin(), 500, 26);
  write_nifti(scan / kNativeLabelsFile, native);
  EXPECT_THAT(review::open_result(scan).warnings,
              ::testing::Contains(HasSubstr("Another tool changed")));
  correct(1);
  EXPECT_EQ(count_in("mri/aseg.native.edited-1.nii.gz", 26), 500);
}

TEST_F(Revising, LeavesNoCopyOfWhatItReplaces) {
  edit_outside(scan, 17, 0, 20);
  review::open_result(scan);
  for (const int count : {1, 2}) {
    correct(count);
    accept();
  }
  EXPECT_EQ(count_in(kLabelsFile, 17), 729 - 23);
  for (const auto& entry : fs::recursive_directory_iterator(scan)) {
    EXPECT_THAT(entry.path().filename().string(), Not(HasSubstr("edited")));
  }
}

TEST_F(Revising, ASaveThatWasKilledMidwayIsFinishedOnOpening) {
  for (const bool were_labels_replaced : {false, true}) {
    Corrections(Results(scan)).withdraw_derived();
    if (were_labels_replaced) edit_outside(scan, 17, 0, 20);
    EXPECT_TRUE(review::open_result(scan).is_reviewable);
    EXPECT_EQ(cohort_cell(scan, "Left-Hippocampus"), were_labels_replaced ? "730.5" : "750.5");
    for (const auto file : kDerivedFiles) EXPECT_TRUE(fs::exists(scan / file)) << file;
  }
}

TEST_F(Revising, ADamagedRecordIsNoVerdictAndIsKept) {
  accept();
  for (const char* text : {"", "[]", "{}", "[1]", R"([{"status": "accepted"}])", "\xff"}) {
    write("out/a/review.json", text);
    EXPECT_EQ(read_review(scan).status, ReviewStatus::kUnreviewed) << text;
  }
  accept();
  EXPECT_EQ(read_review(scan).status, ReviewStatus::kAccepted);
  EXPECT_EQ(read("out/a/review.damaged.json"), "\xff");
}

}  // namespace
}  // namespace gantry::testing
