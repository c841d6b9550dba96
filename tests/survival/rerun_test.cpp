// What a change makes run again, and what `status` and the results say of it.
#include <nlohmann/json.hpp>

#include "core/base/version.h"
#include "tests/cli/shell.h"

namespace gantry::testing {
namespace {
namespace fs = std::filesystem;

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

/// `one` feeds `two`, which feeds `three`; `aside` stands alone. Each task adds its name to `ran`.
class Change : public Shell {
 public:
  Change() {
    write_program("cp \"$1\" y");
    write("model", "m");
    write("seed", "1");
    write_workflow("");
    EXPECT_EQ(ran(), "aside one three two ");
  }

  void write_program(const std::string& work) const {
    write("tool", "#!/bin/sh\necho two >> \"$HERE/ran\"; " + work + "; cat x >> y");
    fs::permissions(folder / "tool", fs::perms::owner_all);
  }
  void write_workflow(const std::string& parameter) const {
    const auto stage = [](const std::string& name, const std::string& work,
                          const std::string& more) {
      return shell_stage(name, fmt::format("echo {} >> \"$HERE/ran\"; {}", name, work), more);
    };
    write("w.toml",
          stage("one", R"(cat "$1" "$HERE/seed" > x)", "outputs = ['x']") +
              "[[stage]]\nname = 'two'\nafter = ['one']\noutputs = ['y']\n"
              "command = ['./tool', '{workflow_dir}/model']\n" +
              stage("three", "cat y > z" + parameter, "after = ['two']\noutputs = ['z']") +
              stage("aside", "echo > w", "outputs = ['w']"));
  }
  /// The stages that a run starts, sorted.
  std::string ran() {
    write("ran", "");
    EXPECT_EQ(gantry(run_on({"a"})).code, 0);
    std::istringstream lines(read("ran"));
    std::string names;
    for (const auto& name :
         std::multiset<std::string>(std::istream_iterator<std::string>(lines), {})) {
      names += name + ' ';
    }
    return names;
  }
  std::string status() { return gantry({"status"}).out; }
};

TEST_F(Change, OfNothingButTimesRerunsNothing) {
  write("a", "a");
  write("model", "m");
  EXPECT_THAT(status(), Not(HasSubstr("out of date")));
  EXPECT_EQ(ran(), "");
  EXPECT_THAT(status(), Not(HasSubstr("again")));
}

TEST_F(Change, OfAScriptCountsThoughItsFolderIsNamedToo) {
  write(
      "w.toml",
      "[[stage]]\nname = 's'\ncommand = ['sh', '{workflow_dir}/kit/run', '{workflow_dir}/kit']\n");
  for (const std::string word : {"old", "new"}) {
    write("kit/run", fmt::format("echo {} >> '{}'", word, (folder / "ran").string()));
    EXPECT_EQ(ran(), word + ' ');
  }
}

TEST_F(Change, OfAParameterRerunsItsStage) {
  write_workflow("; echo more >> z");
  EXPECT_THAT(status(), HasSubstr("out of date: the definition of `three` changed"));
  EXPECT_EQ(ran(), "three ");
  EXPECT_THAT(status(), HasSubstr("run again: the definition of `three` changed"));
}

TEST_F(Change, ReplacesWhatGantryMadeAndKeepsWhatTheUserMadeOfIt) {
  const auto make = [&](const std::string& text) {
    write("w.toml", shell_stage("s",
                                "mkdir -p d; for f in d/x v.1.nii.gz same; do printf " + text +
                                    " > $f; done; test " + text + " != bad",
                                "outputs = ['d', 'v.1.nii.gz', 'same']"));
    return gantry(run_on({"a"})).code;
  };
  const auto kept = [&] {
    std::map<std::string, std::string> files;
    for (const auto& entry : fs::recursive_directory_iterator(folder / "out/a")) {
      const std::string name = entry.path().lexically_relative(folder / "out/a");
      if (name.find("edited") != std::string::npos && entry.is_regular_file())
        files[name] = read("out/a/" + name);
    }
    return files;
  };
  EXPECT_EQ(make("first"), 0);
  EXPECT_EQ(make("second"), 0);
  EXPECT_THAT(kept(), ::testing::IsEmpty());

  // Neither its size nor its time shows this edit.
  const auto time = fs::last_write_time(folder / "out/a/v.1.nii.gz");
  write("out/a/v.1.nii.gz", "SECOND");
  fs::last_write_time(folder / "out/a/v.1.nii.gz", time);
  write("out/a/d/notes", "mine");
  EXPECT_EQ(make("third"), 0);
  EXPECT_EQ(read("out/a/v.1.nii.gz") + read("out/a/d/x"), "thirdthird");

  write("out/a/v.1.nii.gz", "again");
  EXPECT_EQ(make("bad"), 1);
  EXPECT_FALSE(fs::exists(folder / "out/a/v.1.nii.gz"));
  EXPECT_EQ(kept(), (std::map<std::string, std::string>{{"d.edited-1/notes", "mine"},
                                                        {"d.edited-1/x", "second"},
                                                        {"v.1.edited-1.nii.gz", "SECOND"},
                                                        {"v.1.edited-2.nii.gz", "again"}}));
}

TEST_F(Change, OfAProgramOrAModelRerunsItsStageAndThoseAfter) {
  write_program("echo new > y");
  EXPECT_EQ(ran(), "three two ");
  EXPECT_THAT(status(), HasSubstr("`tool`, which `two` uses, changed"));
  EXPECT_EQ(read("out/a/z"), "new\na1");

  write("model", "n");
  EXPECT_EQ(ran(), "three two ");
  EXPECT_THAT(status(),
              AllOf(HasSubstr("`model`, which `two` uses, changed"), Not(HasSubstr("tool"))));
}

TEST_F(Change, OfTheInputGivesNewResultsBesideTheOld) {
  write("a", "another");
  EXPECT_THAT(status(), HasSubstr("out of date: the input changed"));
  EXPECT_EQ(ran(), "aside one three two ");
  EXPECT_THAT(status(), HasSubstr("the input changed, and its earlier results stay in `a`"));
  EXPECT_EQ(read("out/a/z"), "ma1");
}

TEST_F(Change, ARemadeOutputRerunsLaterStagesOnlyIfItDiffers) {
  fs::remove(folder / "out/a/x");
  EXPECT_EQ(ran(), "one ");
  EXPECT_THAT(status(), HasSubstr("`x` went missing"));

  write("seed", "2");
  for (const char* file : {"out/a/x", "out/a/z"}) fs::remove(folder / file);
  EXPECT_EQ(ran(), "one three two ");
  EXPECT_EQ(read("out/a/z"), "ma2");
  EXPECT_THAT(status(), HasSubstr("`one` gave other files than before"));
  EXPECT_EQ(ran(), "");
}

TEST_F(Change, AResultRecordsItsInputItsVersionsAndItsDevice) {
  const auto record = nlohmann::json::parse(read("out/a/provenance.json"));
  // By `xxhsum -H2`.
  EXPECT_EQ(record["input"]["xxh128"], "a96faf705af16834e6c632b61e964e1f");
  const auto& stage = record["stages"]["two"];
  EXPECT_EQ(stage["gantry"], std::string(version()));
  EXPECT_EQ(stage["device"], "cpu");
  EXPECT_EQ(stage["command"][0], "./tool");
  EXPECT_EQ(stage["uses"].size(), 2);

  write("model", "a");
  ran();
  EXPECT_EQ(nlohmann::json::parse(read("out/a/provenance.json"))["stages"]["two"]["uses"]["model"],
            record["input"]["xxh128"]);
}

}  // namespace
}  // namespace gantry::testing
