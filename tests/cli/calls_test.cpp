#include <nlohmann/json.hpp>

#include "core/base/resources.h"
#include "core/base/version.h"
#include "tests/cli/shell.h"

namespace gantry::testing {
namespace {
namespace fs = std::filesystem;

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

class Calls : public Shell {
 public:
  Calls() {
    write("w.toml",
          "[[stage]]\nname = 'copy'\ncommand = ['cp', '{input}', '{dir}/x']\noutputs = ['x']");
  }

  /// Runs a copy of `gantry` beside a `gantry-stage` whose probe fails on the small GPU.
  void install_stage_program() {
    write("bin/gantry-stage",
          "#!/bin/sh\n[ \"$CUDA_VISIBLE_DEVICES\" = GPU-bbbb ] && echo too old && exit 1\necho ok");
    fs::permissions(folder / "bin/gantry-stage", fs::perms::owner_all);
    fs::copy_file(program, folder / "bin/gantry");
    fs::create_symlink(program_folder() / "gantry-dicom", folder / "bin/gantry-dicom");
    fs::create_directory_symlink(resource_folder().parent_path(), folder / "share");
    program = folder / "bin/gantry";
  }
};

TEST_F(Calls, HelpAndVersionGoToStandardOutput) {
  EXPECT_EQ(gantry({"--version"}).out, fmt::format("gantry {}\n", version()));
  EXPECT_THAT(gantry({"--help"}).out, HasSubstr("timeline"));
  const Ending help = gantry({"run", "--help"});
  EXPECT_EQ(help.code, 0);
  EXPECT_THAT(help.out, HasSubstr("--gpu-memory"));
}

TEST_F(Calls, AWrongCallExitsWithTwoAndMakesNothing) {
  write("t.csv", "stage,cpu\ncopy,101");
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
      {{"stats"}, "Did you mean `status`?"},
      {{"run", "a"}, "--output"},
      {{"run", "a", "-o", "w.toml"}, "is not a folder"},
      {{"run", "a", "-o", "out", "--workflow", "volumetrc"}, "Did you mean `volumetric`?"},
      {run_on({"a"}, {"--memory", "8"}), "--memory: `8` is not a size"},
      {run_on({"a"}, {"--cores", "0"}), "--cores"},
      {run_on({"a"}, {"--table", "t.csv"}), "t.csv:2: cpu is 101%"},
      {{"timeline", "--format", "png"}, "--format"},
      {{"status", "7"}, "There is no run 7"}};
  for (const auto& [arguments, message] : cases) {
    const Ending ending = gantry(arguments);
    EXPECT_EQ(ending.code, 2) << message;
    EXPECT_THAT(ending.err, HasSubstr(message));
    EXPECT_EQ(ending.out, "");
  }
  EXPECT_FALSE(exists("out"));
}

TEST_F(Calls, AnyFileNameIsOnlyAName) {
  const std::vector<std::string> names{"a b",   "it's \"x\"", "$(touch pwned)", "Müller 脑",
                                       "[a,b]", "{dir}",      "caf\xe9",        "status"};
  const Ending ending = gantry(run_on(names));
  EXPECT_EQ(ending.code, 0) << ending.err;
  for (const std::string& name : names) EXPECT_EQ(read("out/" + name + "/x"), name);
}

TEST_F(Calls, AnUnreadableInputFailsAloneAndCanBeRetried) {
  auto arguments = run_on({"a"});
  arguments.emplace_back("late.txt");
  const Ending ending = gantry(arguments);
  EXPECT_EQ(ending.code, 1);
  EXPECT_THAT(ending.err, HasSubstr("late.txt` cannot be read: No such file"));
  EXPECT_THAT(ending.out, HasSubstr("1 done, 1 failed"));
  EXPECT_THAT(gantry({"status"}).out, HasSubstr("No such file"));
  EXPECT_EQ(gantry({"resume"}).code, 1);

  write("late.txt", "here now");
  EXPECT_EQ(gantry({"retry"}).code, 0);
  EXPECT_EQ(read("out/late/x"), "here now");
}

TEST_F(Calls, RetryReadsTheCorrectedWorkflow) {
  const std::string first =
      shell_stage("first", R"(echo >> "$HERE/count"; echo 1 > raw)", "intermediates = ['raw']");
  write("w.toml",
        first + shell_stage("second", "cta raw > x", "after = ['first']\noutputs = ['x']"));
  EXPECT_EQ(gantry(run_on({"a"})).code, 1);
  write("w.toml",
        first + shell_stage("second", "cat raw > x", "after = ['first']\noutputs = ['x']"));
  EXPECT_EQ(gantry({"retry"}).code, 0);
  EXPECT_EQ(read("out/a/x"), "1\n");
  EXPECT_EQ(read("count"), "\n");
}

TEST_F(Calls, AStageThatFitsNoDeviceIsReportedOnceWithBothAmounts) {
  write("w.toml", shell_stage("small", R"(touch "$HERE/ran")") +
                      shell_stage("big", "true", "after = ['small']\ngpu_memory = '6GiB'"));
  const Ending ending = gantry(run_on({"a", "b", "c"}, {"--gpu-memory", "2GiB"}));
  EXPECT_EQ(ending.code, 1);
  EXPECT_THAT(ending.err,
              HasSubstr("a and 2 more: Stage `big` needs 6 GiB of GPU memory, but no GPU "
                        "offers more than 2 GiB."));
  EXPECT_FALSE(exists("ran"));
  EXPECT_EQ(gantry({"retry", "--gpu-memory", "6GiB"}).code, 0);
}

TEST_F(Calls, TimelinesNameNoScanAndNoPath) {
  write("w.toml",
        shell_stage("a", "sleep 0.05") + shell_stage("b", R"(cat "$1"; false)", "after = ['a']"));
  gantry(run_on({"Lovelace.nii", "Lovelace2.nii"}));
  for (const char* format : {"json", "perfetto", "svg"}) {
    EXPECT_THAT(gantry({"timeline", "--format", format}).out,
                AllOf(HasSubstr("scan-2"), Not(HasSubstr("Lovelace")),
                      Not(HasSubstr(folder.path().string()))));
  }
  const auto json = nlohmann::json::parse(gantry({"timeline"}).out);
  EXPECT_EQ(json["tasks"].size(), 4U);
  EXPECT_GE(json["lower_bound"], 0.05);
  EXPECT_GE(json["makespan"], json["lower_bound"]);
}

TEST_F(Calls, ATasksGpuMemoryIsSampled) {
  install_two_gpus();
  environment["TEST_GPU_PROCESSES"] = folder / "ids";
  write("w.toml", shell_stage("s", R"(sleep 600 & echo $! > "$HERE/ids"
      until [ -e "$HERE/go" ]; do sleep 0.02; done)",
                              "gpu_memory = '5GiB'"));
  const auto task = [&] { return nlohmann::json::parse(gantry({"timeline"}).out)["tasks"][0]; };
  const Job job = start(run_on({"a"}));
  EXPECT_TRUE(eventually([&] { return exists("ids") && task()["peak_gpu_memory"] == 300 << 20; }));
  write("go", "");
  EXPECT_EQ(job.wait().code, 0);
  EXPECT_EQ(task()["gpu"], 0);
  EXPECT_EQ(task()["peak_gpu_memory"], 300 << 20);
}

TEST_F(Calls, OnlyVisibleGpusAreUsed) {
  install_two_gpus();
  environment["CUDA_VISIBLE_DEVICES"] = "1";
  write("w.toml", timed_stage("s", "true", "gpu_memory = '1GiB'"));
  gantry(run_on({"a"}));
  EXPECT_EQ(parse_interval(read("out/a/s")).gpu, "GPU-bbbb");
}

TEST_F(Calls, AFullGpuIsPassedOverForTheCpu) {
  install_two_gpus();
  install_stage_program();
  environment["TEST_GPUS_FULL"] = "1";
  const std::string said = gantry({"run", "absent.nii", "-o", "out"}).err;
  EXPECT_THAT(said, HasSubstr("Using the CPU: "));
  EXPECT_THAT(said, HasSubstr("Large Card has 1 GiB free where a stage needs 1.2"));
}

TEST_F(Calls, AGpuIsUsedOnlyIfItsProbePasses) {
  install_two_gpus();
  install_stage_program();
  const Ending doctor = gantry({"doctor"});
  EXPECT_EQ(doctor.code, 0) << doctor.out;
  EXPECT_THAT(doctor.out,
              HasSubstr("Large Card with 8 GiB free; Small Card is unusable (too old)"));

  environment["CUDA_VISIBLE_DEVICES"] = "1";
  EXPECT_THAT(gantry({"run", "absent.nii", "-o", "out"}).err,
              HasSubstr("Using the CPU: Small Card is unusable (too old)."));
  const Ending forced = gantry({"run", "absent.nii", "-o", "out", "--device", "gpu"});
  EXPECT_EQ(forced.code, 1);
  EXPECT_THAT(forced.err, HasSubstr("needs a GPU, but Small Card is unusable"));
}

}  // namespace
}  // namespace gantry::testing
