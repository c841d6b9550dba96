// How a program is judged, and which files go with it.
#include <fstream>
#include <ranges>

#include "core/base/resources.h"
#include "remote/exec/forward.h"
#include "remote/exec/luggage.h"
#include "tests/support/checks.h"
#include "tests/support/seeded.h"
#include "tests/support/workplace.h"

namespace gantry::testing {
namespace {
namespace fs = std::filesystem;
using namespace remote;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

fs::path built(const char* name) { return program_folder().parent_path() / "test-exec" / name; }

using Binaries = Workplace;

TEST_F(Binaries, OnlyTheSharedRuntimeWithoutManagedMemoryIsForwarded) {
  write("script", "#!/bin/sh\n");
  for (const auto& [program, reason] : {std::pair{built("doubler-static"), "static runtime"},
                                        {built("uses-managed"), "managed memory"},
                                        {folder / "script", "script"},
                                        {"/bin/sh", "not linked"}}) {
    const Verdict verdict = judge(program, replacement_folder());
    EXPECT_FALSE(verdict.can_be_forwarded) << program;
    EXPECT_THAT(verdict.reason, HasSubstr(reason));
  }
  for (const char* name : {"doubler-shared", "no-kernels"}) {
    EXPECT_TRUE(judge(built(name), replacement_folder()).can_be_forwarded) << name;
  }
}

TEST_F(Binaries, ALibraryWithNoReplacementIsNamed) {
  const Verdict verdict = judge(built("doubler-shared"), folder.path());
  EXPECT_FALSE(verdict.can_be_forwarded);
  EXPECT_THAT(verdict.reason, HasSubstr("libcudart.so.13"));
}

TEST_F(Binaries, ADamagedOneYieldsOnlyNamesThatItHolds) {
  const std::string whole = read_text(built("uses-managed"));
  check_property([&] {
    std::string bytes = whole;
    // The headers are at both ends.
    for (int i = 0; i < 40; ++i) {
      const std::size_t at = *rc::gen::resize(100, rc::gen::inRange(0, 2000));
      bytes[i == 0 ? at % 64 : bytes.size() - 1 - at] =
          *rc::gen::resize(100, rc::gen::arbitrary<char>());
    }
    write("damaged", bytes);
    for (const std::string& name : read_binary(folder / "damaged").value_or(Binary{}).needed) {
      RC_ASSERT(bytes.find(name) != std::string::npos);
    }
  });
}

class Packing : public Workplace {
 public:
  Packing() {
    for (const char* name : {"me/.ssh/key", "me/diary", "me/data/in", "me/data/other", "me/work/a",
                             "me/work/sub/b", "me/work/.env", "me/work/state/db"}) {
      write(name, name);
    }
  }

  Luggage pack(std::vector<std::string> words, std::vector<fs::path> chosen = {},
               const char* from = "me/work", std::vector<fs::path> shared = {}) const {
    words.insert(words.begin(), "program");
    return Luggage({words,
                    {},
                    {},
                    root / from,
                    std::move(chosen),
                    root / "me",
                    work / "state",
                    std::move(shared)});
  }
  std::vector<std::string> sent(const Luggage& luggage) const {
    std::vector<std::string> names;
    for (const fs::path& path : std::views::values(luggage.files())) {
      if (!fs::is_directory(path)) names.push_back(path.lexically_relative(root / "me"));
    }
    return names;
  }

  const fs::path root = resolved_folder(folder.path()), work = root / "me/work";
};

TEST_F(Packing, TakesTheWorkingFolderWithoutHiddenFilesOrTheStateFolder) {
  fs::create_directory_symlink("..", work / "sub/up");
  fs::create_directory_symlink(root / "me", work / "home");
  EXPECT_THAT(sent(pack({})), ElementsAre("work/a", "work/sub/b"));
}

TEST_F(Packing, FollowsALinkOnlyToWhatItsFolderShows) {
  for (const auto& [link, target] : {std::pair{"sub/near", "../a"},
                                     {"key", "../.ssh/key"},
                                     {"data", "../data"},
                                     {"chain", "data/in"},
                                     {"env", ".env"},
                                     {"db", "state/db"}}) {
    fs::create_symlink(target, work / link);
  }
  const Luggage luggage = pack({"sub"});
  EXPECT_THAT(sent(luggage), ElementsAre("work/a", "work/sub/b", "work/sub/near"));
  EXPECT_THAT(luggage.unfollowed_links(), ElementsAre("chain", "data", "db", "env", "key"));
  EXPECT_THAT(sent(pack({}, {"sub"})), ElementsAre("work/sub/b"));
}

TEST_F(Packing, FollowsALinkThatIsNamedButNotThoseBehindIt) {
  fs::create_symlink("../data", work / "data");
  fs::create_symlink("../diary", root / "me/data/diary");
  const Luggage argued = pack({"data/in"}), chosen = pack({}, {"data"});
  EXPECT_THAT(sent(argued), ElementsAre("work/a", "work/data/in", "work/sub/b"));
  EXPECT_THAT(argued.unfollowed_links(), ElementsAre());
  EXPECT_THAT(sent(chosen), ElementsAre("work/data/in", "work/data/other"));
  EXPECT_THAT(chosen.unfollowed_links(), ElementsAre("data/diary"));
}

TEST_F(Packing, TakesOnlyWhatIsNamedFromTheHomeFolder) {
  EXPECT_THAT(sent(pack({".", "data/in", "/", root / "me"}, {}, "me")), ElementsAre("data/in"));
}

TEST_F(Packing, ChosenFilesReplaceTheWorkingFolder) {
  EXPECT_THAT(sent(pack({"--in=../data/in", "."}, {"sub", ".env"})),
              ElementsAre("data/in", "work/.env", "work/sub/b"));
  EXPECT_THAT([&] { pack({}, {"absent"}); }, fails_with("`absent` does not exist"));
}

TEST_F(Packing, AbsolutePathsFollowTheirFilesAndOtherWordsStay) {
  const std::string in = root / "me/data/in", out = work / "new/out";
  EXPECT_THAT(pack({in, "-o=" + out, "/dev/null", "/only/there", "a=b", ""}).words_in("/far"),
              ElementsAre("program", "/far/root" + in, "-o=/far/root" + out, "/dev/null",
                          "/only/there", "a=b", ""));
}

TEST_F(Packing, APathThroughALinkToTheWorkingFolderMeansThatFolder) {
  const std::string link = root / "link", there = "/far/root" + work.string();
  fs::create_directory_symlink(work, link);
  const Luggage luggage = pack({link + "/a", "-o=" + link + "/sub/", link});
  EXPECT_THAT(sent(luggage), ElementsAre("work/a", "work/sub/b"));
  EXPECT_THAT(luggage.words_in("/far"),
              ElementsAre("program", there + "/a", "-o=" + there + "/sub/", there));
}

TEST_F(Packing, ASharedFolderIsUsedWhereItIs) {
  const Luggage luggage = pack({work / "a"}, {}, "me/work", {root / "me"});
  EXPECT_THAT(sent(luggage), ElementsAre());
  EXPECT_EQ(luggage.folder_in("/far"), work);
  EXPECT_EQ(luggage.words_in("/far")[1], work / "a");
}

TEST_F(Packing, RefusesAFolderPastTheLimitUnlessItIsChosen) {
  fs::resize_file(work / "a", mebibytes(2049).count);
  EXPECT_THAT([&] { pack({}); }, fails_with("2 GiB", "--file"));
  EXPECT_THAT(sent(pack({"a"}, {"."})), ElementsAre("work/a", "work/sub/b"));
}

TEST_F(Packing, NothingLandsOutsideHiddenOrOverWhatTheNodeDidNotGet) {
  fs::create_directory_symlink("../data", work / "link");
  fs::create_symlink("../data/absent", work / "dangling");
  const Luggage luggage = pack({});
  write("me/work/sub/b", "changed here");
  write("me/work/later", "made here");
  EXPECT_EQ(luggage.landing(work / "a", false), work / "a");
  EXPECT_EQ(luggage.landing(work / "new/c", false), work / "new/c");
  for (const char* name : {"../diary", "link/in", "link/new", "dangling", ".env", ".git/hooks/x",
                           "state/new", "sub/b", "later", "a/below"}) {
    EXPECT_EQ(luggage.landing((work / name).lexically_normal(), false), std::nullopt) << name;
  }
}

}  // namespace
}  // namespace gantry::testing
