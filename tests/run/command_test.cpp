#include <future>

#include "core/base/descriptor.h"
#include "tests/run/rig.h"
#include "tests/support/checks.h"

namespace gantry::testing {
namespace {
namespace fs = std::filesystem;

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

class Commands : public Rig {
 public:
  Commands() { write("a", "ada\n"); }

  /// The cause for which one stage with the output `x` fails.
  std::string cause_of_script(const std::string& script, const std::string& more = "") {
    workflow = shell_stage("s", script, "outputs = ['x']\n" + more);
    run({"a"});
    EXPECT_FALSE(exists("out/a"));
    return scans()[0].cause;
  }
};

TEST_F(Commands, AFailureStopsOnlyWhatDependsOnIt) {
  workflow = shell_stage("bad", "echo first; echo no licence >&2; exit 3") +
             shell_stage("child", "true", "after = ['bad']") +
             shell_stage("other", "echo kept > x", "outputs = ['x']");
  machine.cores = 1;
  EXPECT_EQ(run({"a"}).failed, 1);
  EXPECT_THAT(tasks(), ElementsAre("a bad", "a other"));
  EXPECT_EQ(read("out/a/x"), "kept\n");
  EXPECT_EQ(scans()[0].cause, "Stage `bad` exited with code 3: no licence");
  EXPECT_THAT(read_text(scans()[0].log), HasSubstr("first\n"));
}

TEST_F(Commands, NothingOfAFailedTaskIsPublished) {
  EXPECT_THAT(cause_of_script("echo half > x; exit 1"), HasSubstr("exited with code 1"));
  EXPECT_THAT(cause_of_script("true"), HasSubstr("ended without writing `x`"));
  EXPECT_THAT(cause_of_script("mkfifo x"), HasSubstr("special file"));
  EXPECT_THAT(cause_of_script("trap '' TERM; echo > x; sleep 600", "timeout = 0.1"),
              HasSubstr("timeout of 100 ms"));
  EXPECT_THAT(cause_of_script("echo > x; echo more >> \"$1\""),
              HasSubstr("changed during the run"));
}

TEST_F(Commands, AMissingProgramIsNamed) {
  workflow = "[[stage]]\nname = 's'\ncommand = ['no-such-program']";
  run({"a"});
  EXPECT_EQ(scans()[0].cause, "The program `no-such-program` is not on the PATH.");
}

TEST_F(Commands, AProgramIsFoundBesideItsWorkflowAndToldItsThreads) {
  write("tools/t.sh",
        "#!/bin/sh\necho $1 $2 $OMP_NUM_THREADS $ITK_GLOBAL_DEFAULT_NUMBER_OF_THREADS >x");
  fs::permissions(folder / "tools/t.sh", fs::perms::owner_all);
  workflow =
      "[[stage]]\nname = 's'\ncommand = ['tools/t.sh', '{id}', '{threads}']\noutputs = ['x']";
  machine.cores = 6;
  settings.table = {"t.csv", "stage,cpu\ns,50"};
  run({"a"});
  EXPECT_EQ(read("out/a/x"), "a 3 3 3\n");
}

TEST_F(Commands, ALaterStageCannotDamageAnEarlierResult) {
  workflow = shell_stage("first", "echo one > x", "outputs = ['x']") +
             shell_stage("second", "chmod u+w x; echo two >> x", "after = ['first']");
  run({"a"});
  EXPECT_THAT(scans()[0].cause, HasSubstr("changed `x`, an earlier stage's file"));
  EXPECT_EQ(read("out/a/x"), "one\n");
}

TEST_F(Commands, FoldersAndLinksArePublishedAsFilesAndTheInputIsUntouched) {
  const auto mode = fs::status(folder / "a").permissions();
  workflow = shell_stage("first", R"(mkdir -p d/e; ln -s "$1" d/e/soft; ln "$1" d/hard)",
                         "outputs = ['d']") +
             shell_stage("second", "cat d/e/soft d/hard > x", "after = ['first']\noutputs = ['x']");
  EXPECT_EQ(run({"a"}).done, 1);
  EXPECT_EQ(read("out/a/x"), "ada\nada\n");
  EXPECT_FALSE(fs::is_symlink(folder / "out/a/d/e/soft"));
  EXPECT_EQ(fs::status(folder / "a").permissions(), mode);
  EXPECT_EQ(fs::status(folder / "out/a/x").permissions(), mode);
}

TEST_F(Commands, AChangedStageRerunsWithThoseAfterItAndAChangedEstimateDoesNot) {
  const auto with = [](const std::string& word, const std::string& estimate) {
    return shell_stage("one", "echo 1 > x", "outputs = ['x']\n" + estimate) +
           shell_stage("two", "echo " + word + " > y", "after = ['one']\noutputs = ['y']") +
           shell_stage("three", "cat x y > z", "after = ['two']\noutputs = ['z']");
  };
  workflow = with("old", "");
  run({"a"});
  workflow = with("old", "seconds = 9");
  run({"a"});
  EXPECT_THAT(tasks(), IsEmpty());
  workflow = with("new", "");
  run({"a"});
  EXPECT_THAT(tasks(), ElementsAre("a three", "a two"));
  EXPECT_EQ(read("out/a/z"), "1\nnew\n");
}

TEST_F(Commands, AnOutputThatAnotherWorkflowReplacedIsMadeAgain) {
  for (const std::string name : {"p", "q", "p"}) {
    workflow = shell_stage(name, "echo " + name + " > x", "outputs = ['x']");
    run({"a"});
    EXPECT_EQ(read("out/a/x"), name + "\n");
  }
}

TEST_F(Commands, TheUseOfATasksChildrenIsMeasured) {
  // The shell holds 30 MB in a child until the engine has had time to look.
  workflow = shell_stage("s", fmt::format(R"((x=$(head -c 30000000 /dev/zero | tr "\0" x);
      touch {0}/full; until [ -e {0}/go ]; do sleep 0.02; done; :); :)",
                                          folder.path().string()));
  const auto is_large = [](const Sample& sample) { return sample.usage.memory.count > 30'000'000; };
  auto running = std::async(std::launch::async, [&] { run({"a"}); });
  EXPECT_TRUE(eventually([&] {
    if (!exists("full")) return false;
    const auto spans = Store(Home(folder / home)).timeline(1).spans;
    return !spans.empty() && std::ranges::any_of(spans[0].samples, is_large);
  }));
  write("go", "");
  running.get();
  const Span span = timeline().spans.at(0);
  EXPECT_GT(span.peak.memory.count, 30'000'000);
  EXPECT_GT(span.peak.cpu_time, Duration::zero());
  EXPECT_EQ(span.peak.gpu_memory, std::nullopt);
}

}  // namespace
}  // namespace gantry::testing
