#include <QPlainTextEdit>
#include <QToolButton>
#include <csignal>

#include "core/run/control.h"
#include "core/run/lock.h"
#include "tests/queue/desk.h"

namespace gantry::testing {
namespace {
namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

struct Working : Desk {
  /// Until the first has begun, and is held there.
  void start_held(const std::vector<std::string>& names) {
    write("hold", "");
    start(names);
    ASSERT_TRUE(becomes(names[0], "Processing"));
    ASSERT_TRUE(wait_until([&] { return exists("order"); }));
  }
  void finish(const std::vector<std::string>& names) {
    start(names);
    ASSERT_TRUE(wait_until([&] { return exists("notified"); }));
    ASSERT_TRUE(wait_until([&] { return !text_of(*page, "notice").empty(); }));
    settle(*page);
  }
};

TEST_F(Working, ShowsTheStageInPlainWordsAndSaysWhenAllIsDone) {
  start_held({"a", "b"});
  EXPECT_EQ(cell("a", Field::kDetails), "Aligning");
  EXPECT_EQ(cell("b", Field::kStatus), "Waiting");
  EXPECT_TRUE(wait_until([&] { return !cell("b", Field::kFinish).empty(); }));
  EXPECT_FALSE(exists("notified"));
  release();
  ASSERT_TRUE(wait_until([&] { return text_of(*page, "notice") == "2 scans are done."; }));
  ASSERT_TRUE(wait_until([&] { return !read("notified").empty(); }));
  EXPECT_THAT(read("notified"), HasSubstr("2 scans are done."));
  settle(*page);
  EXPECT_EQ(cell("a", Field::kDetails), "Flagged: no skull");
  EXPECT_EQ(cell("a", Field::kReview), "To review");
}

TEST_F(Working, GivesVolumesAloneUnlessSurfacesAreAskedFor) {
  finish({"a"});
  EXPECT_EQ(read("workflow"), "volumetric");
  press(find(*page, "workflow"), "Down");
  start({"b"});
  EXPECT_TRUE(wait_until([&] { return read("workflow") == "structural"; }));
}

TEST_F(Working, MovesToTheFrontPausesAndCancels) {
  start_held({"a", "b", "c", "d", "e"});
  act_on("e", "F");
  act_on("b", "P");
  act_on("c", "C");
  EXPECT_EQ(listed().front(), "e");
  release();
  ASSERT_TRUE(wait_until([&] { return exists("notified"); }));
  EXPECT_EQ(read("order"), "a\ne\nd\n");
  EXPECT_EQ(cell("c", Field::kStatus), "Cancelled");

  page.reset();
  page = open();
  EXPECT_EQ(cell("b", Field::kStatus), "Paused");
  act_on("b", "Shift+P");
  EXPECT_TRUE(becomes("b", "Done"));
  EXPECT_EQ(read("order"), "a\ne\nd\nb\n");
}

TEST_F(Working, AFailureHasACauseAStepAndALogAndOnlyTheChosenScanIsRetriedFromThere) {
  for (const char* name : {"spoil-a", "spoil-b"}) write(name, "");
  finish({"a", "b"});
  act_on("a", "L");
  EXPECT_THAT(text_of(*page, "details_story"),
              AllOf(HasSubstr("“Writing the report” exited with code 3"), HasSubstr("\nRetry.")));
  EXPECT_THAT(find<QPlainTextEdit>(*page, "log").toPlainText().toStdString(),
              HasSubstr("Out of ink"));
  click(find(*page, "close_log"));

  for (const char* name : {"spoil-a", "spoil-b"}) fs::remove(folder / name);
  click(find<QToolButton>(*page, "retry"));
  ASSERT_TRUE(becomes("a", "Done"));
  EXPECT_EQ(cell("b", Field::kStatus), "Failed");
  EXPECT_EQ(read("order"), "a\nb\n");
}

TEST_F(Working, DeletingAsksAndThenRemovesOnlyWhatGantryMade) {
  write("spoil-c", "");
  finish({"a", "b", "c", "d"});
  write("out/a/mri/notes.txt", "mine");
  // A result that has become another scan's source, and a link that leads out of the folder.
  page->add({folder / "out/a/mri/aseg.mgz"});
  fs::rename(folder / "out/a/stats", folder / "mine");
  fs::create_directory_symlink(folder / "mine", folder / "out/a/stats");
  settle(*page);

  ASSERT_TRUE(wait_until([&] { return try_lock_file(home.engine_lock(), 0600).has_value(); }));
  write("home/gantry-scratch/attempt-1/left-by-a-kill", "");

  answer("keep");
  act_on("a", "Del");
  EXPECT_TRUE(exists("out/a/report.pdf"));
  for (const char* name : {"b", "c"}) select(*page, name, Qt::ControlModifier);
  answer("confirm_delete");
  press(find(*page, "queue"), "Del");
  settle(*page);

  EXPECT_THAT(listed(), ElementsAre("aseg", "d"));
  for (const char* kept : {"a.nii.gz", "out/a/mri/notes.txt", "out/a/mri/aseg.mgz",
                           "mine/volumes.json", "out/d/report.pdf"}) {
    EXPECT_TRUE(exists(kept)) << kept;
  }
  for (const char* gone :
       {"out/a/report.pdf", "out/a/.gantry", "out/b", "home/gantry-scratch/attempt-1"}) {
    EXPECT_FALSE(exists(gone)) << gone;
  }
  EXPECT_THAT(read("out/volumes.csv"), AllOf(HasSubstr("\nd,"), Not(HasSubstr("\nb,"))));
  EXPECT_EQ(std::distance(fs::directory_iterator(folder / "home/logs"), {}), 1);
  EXPECT_THAT(std::vector<fs::path>(fs::directory_iterator(home.scan_folder(1).parent_path()), {}),
              IsEmpty());
}

TEST_F(Working, DeletingSparesTheResultsOfAnEarlierScanFromTheSameFile) {
  finish({"a"});
  // As if it had failed after making some of its results.
  Store store(home);
  gantry::Scan earlier = *store.scan({1, 0});
  earlier.state = ScanState::kFailed;
  store.update_scan(1, earlier);
  page->add({make_scan("a", 99)});
  settle(*page);
  click(find(*page, "start"));
  ASSERT_TRUE(wait_until([&] { return store.tally(2).done == 1; }));
  const std::string later = store.scan({2, 0})->id;
  ASSERT_TRUE(becomes(later, "Done"));
  answer("confirm_delete");
  act_on(later, "Del");
  EXPECT_FALSE(exists("out/" + later));
  EXPECT_TRUE(exists("out/a/report.pdf"));
  EXPECT_THAT(listed(), ElementsAre("a"));
}

TEST_F(Working, AScanCanBeDeletedWhileItRunsAndItsRunStillResumes) {
  start_held({"a", "b"});
  answer("confirm_delete");
  act_on("a", "Del");
  page.reset();
  release();
  page = open();
  ASSERT_TRUE(becomes("b", "Done"));
  EXPECT_THAT(listed(), ElementsAre("b"));
  EXPECT_FALSE(exists("out/a"));
  EXPECT_EQ(Store(home).tally(1), Tally{.done = 1});
}

TEST_F(Working, SearchesFiltersSortsAndExportsWhatIsListed) {
  write("spoil-other", "");
  finish({"sub-10", "other", "sub-9", "extra"});
  press(*page, "Ctrl+T");
  EXPECT_THAT(listed(), ElementsAre("extra", "other", "sub-9", "sub-10"));
  type(find(*page, "filter"), "Failed");
  EXPECT_THAT(listed(), ElementsAre("other"));
  press(find(*page, "filter"), "Home");
  select(*page, "sub-10");
  type(find(*page, "search"), "SUB- done");
  EXPECT_THAT(listed(), ElementsAre("sub-9", "sub-10"));
  EXPECT_EQ(text_of(*page, "details_name"), "sub-10");

  on_next_dialog([](QWidget& dialog) { press(find(dialog, "fileNameEdit"), "Return"); });
  click(find(*page, "export"));
  settle(*page);
  EXPECT_THAT(read("out/cohort.csv"),
              ::testing::MatchesRegex("id,[^\n]*\nsub-9,[^\n]*,12.5,[^\n]*\nsub-10,[^\n]*\n"));
}

TEST_F(Working, NoticesResultsThatWereRemovedAndMakesThemAgain) {
  finish({"a"});
  fs::remove_all(folder / "out/a");
  ASSERT_TRUE(becomes("a", "Missing"));
  act_on("a", "R");
  EXPECT_TRUE(becomes("a", "Done"));
  EXPECT_TRUE(exists("out/a/report.pdf"));
}

TEST_F(Working, StoppingForNowIsPickedUpByTheNextWindowButNotByAScreenshot) {
  start_held({"a", "b"});
  answer("stay");
  EXPECT_FALSE(page->may_close());
  answer("stop");
  EXPECT_TRUE(page->may_close());
  page.reset();
  release();

  page = open(false);
  EXPECT_EQ(cell("b", Field::kStatus), "Stopped");
  EXPECT_FALSE(Client::connect(home));
  page = open();
  EXPECT_TRUE(becomes("b", "Done"));
}

TEST_F(Working, GoesOnInTheBackgroundAndNotifies) {
  start_held({"a", "b", "c"});
  act_on("c", "P");
  answer("go_on");
  EXPECT_TRUE(page->may_close());
  page->leave();
  page.reset();
  release();
  ASSERT_TRUE(wait_until([&] { return !read("notified").empty(); }));
  EXPECT_THAT(read("notified"), HasSubstr("2 scans are done."));
  EXPECT_TRUE(exists("out/b/report.pdf"));
  // A paused scan does not keep it.
  EXPECT_TRUE(wait_until([&] { return try_lock_file(home.engine_lock(), 0600).has_value(); }));
}

TEST_F(Working, ShowsATerminalsRunAndOnlyOffersToResumeItOnceInterrupted) {
  write("hold", "");
  const auto terminal = run_in_terminal("a");
  ASSERT_TRUE(becomes("a", "Processing"));
  EXPECT_TRUE(page->may_close());
  terminal->signal(SIGINT);
  terminal->wait();
  release();

  page = open();
  EXPECT_EQ(cell("a", Field::kStatus), "Stopped");
  EXPECT_THAT(text_of(*page, "stopped"), HasSubstr("1 scan"));
  click(find(*page, "resume_all"));
  EXPECT_TRUE(becomes("a", "Done"));
}

TEST_F(Working, TwoWindowsAndATerminalShareOneQueue) {
  start_held({"a", "b"});
  const auto first = std::exchange(page, open());
  const auto terminal = run_in_terminal("t");
  start({"c"});
  act_on("b", "C");
  EXPECT_TRUE(
      wait_until([&] { return testing::cell(*first, "b", Field::kStatus) == "Cancelled"; }));
  release();
  for (const char* name : {"a", "c", "t"}) EXPECT_TRUE(becomes(name, "Done"));
  EXPECT_TRUE(terminal->wait().ok());
  EXPECT_EQ(std::ranges::count(read("order"), '\n'), 3);
}

}  // namespace
}  // namespace gantry::testing
