// The main job, through the real programs.
#include <nlohmann/json.hpp>

#include "core/imaging/formats/nifti.h"
#include "tests/cli/shell.h"
#include "tests/scans/phantom.h"

namespace gantry::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;
using MainJob = Shell;

TEST_F(MainJob, MeasuresTheHeadAndGivesTheOthersACauseAndNoNumbers) {
  const Scan head = make_phantom().image;
  imaging::write_nifti(folder / "head.nii.gz", head);
  imaging::write_nifti(folder / "noise.nii",
                       degraded(imaging::make_volume<float>(head.grid), 0, 9, 1));
  write("letter.nii", "Dear colleague");
  const std::vector<std::string> call{"run", "letter.nii", "noise.nii", "head.nii.gz", "-o", "out"};

  const Ending ending = gantry(call);
  EXPECT_EQ(ending.code, 1);
  EXPECT_THAT(ending.err, AllOf(HasSubstr("Using the CPU: "), HasSubstr("is not a NIfTI"),
                                HasSubstr("No brain could be aligned")));
  for (const char* file :
       {"mri/orig.mgz", "mri/nu.mgz", "mri/brainmask.mgz", "mri/aseg.mgz", "mri/aseg.native.nii.gz",
        "mri/transforms/talairach.xfm", "stats/aseg.stats", "report.pdf"}) {
    EXPECT_TRUE(exists(std::string("out/head/") + file)) << file;
  }
  EXPECT_FALSE(exists("out/noise"));
  EXPECT_THAT(read("out/volumes.csv"),
              AllOf(HasSubstr("Left-Hippocampus"), HasSubstr("\nhead,"), Not(HasSubstr("noise"))));

  const auto tasks = nlohmann::json::parse(gantry({"timeline"}).out).at("tasks");
  EXPECT_GE(tasks.size(), 13U);
  // A sanitizer has memory of its own.
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
  for (const auto& task : tasks) {
    EXPECT_LE(task["peak_memory"].get<double>(), task["reserved"]["memory"].get<double>())
        << task["stage"];
  }
#endif
  EXPECT_THAT(gantry(call).out, HasSubstr("1 done before"));
}

}  // namespace
}  // namespace gantry::testing
