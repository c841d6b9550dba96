#include <gmock/gmock.h>

#include <QAbstractButton>
#include <QAction>
#include <QComboBox>
#include <QLabel>
#include <QSettings>

#include <QApplication>
#include <QMessageBox>
#include <QTimer>
#include <atomic>
#include <thread>
#include "app/desktop/main_window.h"
#include "core/base/descriptor.h"
#include "core/base/temporary_folder.h"
#include "core/run/store.h"
#include "tests/window/user.h"
#include "views/common/files.h"
#include "views/common/jobs.h"

namespace gantry::testing {
namespace {

using desktop::MainWindow;
using desktop::PageId;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

class Window : public ::testing::Test {
 protected:
  Window() {
    QSettings().clear();
    window.show_page(PageId::kScans);
    show(window);
  }
  ~Window() override {
    QSettings().clear();
    views::set_appearance(views::Appearance::kLight);
  }

  std::string text_in(const char* dialog) {
    QString text;
    for (const QLabel* label : find(window, dialog).findChildren<QLabel*>()) text += label->text();
    return text.toStdString();
  }

  TemporaryFolder folder;
  MainWindow window{Home(folder / "home")};
};

TEST_F(Window, PagesAreMadeWhenFirstShownByMouseOrKeyboard) {
  EXPECT_EQ(window.findChild<QWidget*>("timeline_page"), nullptr);
  click(find(window, "show_timeline"));
  EXPECT_TRUE(find(window, "timeline_page").isVisible());
  press(window, "Ctrl+2");
  EXPECT_TRUE(find(window, "review_page").isVisible());
}

TEST_F(Window, ALessonIsPresentedWithoutTheOtherPages) {
  press(window, "Ctrl+5");
  settle(*window.current_page());
  press(window, "F5");
  EXPECT_TRUE(window.isFullScreen());
  EXPECT_FALSE(find(window, "navigation").isVisible());
  press(window, "Esc");
  EXPECT_TRUE(find(window, "navigation").isVisible());
}

TEST_F(Window, FilesDroppedOnAnyPageGoToTheScansPage) {
  window.show_page(PageId::kTimeline);
  drop(window, {folder / "ada.nii"});
  EXPECT_TRUE(find(window, "scans_page").isVisible());
}

TEST_F(Window, ADroppedTraceGoesToTheNetworkPage) {
  drop(window, {folder / "ring.vef"});
  EXPECT_TRUE(find(window, "trace_view").isVisible());
}

TEST_F(Window, NoPagesExportReplacesAScanItsOwnFileOrGantrysRecords) {
  settle(*window.current_page());
  for (const char* name : {"scan.csv", "open.csv", "old.csv"}) replace_text(folder / name, "kept");
  Store(Home(folder / "home"))
      .put_scan(kArrivals, {.source = folder / "scan.csv", .state = ScanState::kFailed});
  std::filesystem::create_symlink(folder / "scan.csv", folder / "link.csv");
  for (const auto& [name, cause] :
       std::vector<std::pair<std::string, std::string>>{{"scan.csv", "a scan's own file"},
                                                        {"link.csv", "a scan's own file"},
                                                        {"open.csv", "is open"},
                                                        {"home/gantry.db", "Gantry's own records"},
                                                        {"old.csv", ""}}) {
    std::string refusal;
    QTimer user;
    QObject::connect(&user, &QTimer::timeout, [&] {
      QWidget* dialog = QApplication::activeModalWidget();
      if (auto* question = qobject_cast<QMessageBox*>(dialog))
        return question->button(QMessageBox::Yes)->click();
      if (!dialog || !dialog->findChild<QWidget*>("give_up")) return;
      refusal = dialog->accessibleDescription().toStdString();
      click(find(*dialog, "give_up"));
    });
    user.start(5);
    save_next_as(folder / name);
    const auto file =
        views::ask_where_to_save(window.current_page(), "", "a.csv", folder / "open.csv");
    EXPECT_EQ(file.has_value(), cause.empty()) << name;
    EXPECT_THAT(refusal, HasSubstr(cause));
  }
}

TEST_F(Window, HelpListsThePagesKeysAndTheResearchNotice) {
  window.show_page(PageId::kTimeline);
  press(window, "?");
  EXPECT_THAT(text_in("keys_dialog"), HasSubstr("critical path"));
  find<QAction>(window, "menu_about").trigger();
  EXPECT_THAT(text_in("about_dialog"), HasSubstr("not a medical device"));
}

TEST_F(Window, TheThemeSizeAndLayoutAreKeptForTheNextStart) {
  find<QAction>(window, "theme_dark").trigger();
  EXPECT_LT(window.grab().toImage().pixelColor(20, 500).lightness(), 60);
  window.show_page(PageId::kTimeline);
  press(window, "G");
  window.resize(1200, 700);
  press(window, "Ctrl+Q");
  EXPECT_FALSE(window.isVisible());

  MainWindow next(Home(folder / "home"));
  next.show_page(PageId::kTimeline);
  EXPECT_EQ(next.size(), QSize(1200, 700));
  EXPECT_EQ(find<QComboBox>(next, "grouping").currentText(), "By scan");
  EXPECT_EQ(desktop::saved_appearance(), views::Appearance::kDark);
}

TEST_F(Window, EveryControlHasANameToSpeakAndAllFitsASmallScreen) {
  for (const PageId page : {PageId::kReview, PageId::kTimeline, PageId::kNetwork})
    window.show_page(page);
  for (const QWidget* widget : window.findChildren<QWidget*>()) {
    const auto* button = qobject_cast<const QAbstractButton*>(widget);
    const bool is_control = button || widget->inherits("QComboBox") ||
                            widget->inherits("QSlider") || widget->inherits("QLineEdit") ||
                            widget->inherits("QAbstractItemView");
    const QWidget* parent = widget->parentWidget();
    const bool is_part_of_another = widget->objectName().startsWith("qt_") ||
                                    parent->inherits("QLineEdit") || parent->inherits("QTabBar") ||
                                    parent->inherits("QAbstractItemView") ||
                                    widget->window() != &window;
    if (!is_control || is_part_of_another) continue;
    EXPECT_FALSE(widget->accessibleName().isEmpty() && (!button || button->text().isEmpty()))
        << widget->metaObject()->className() << " " << widget->objectName().toStdString();
  }
  EXPECT_LE(window.minimumSizeHint().width(), 1366);
  EXPECT_LE(window.minimumSizeHint().height(), 700);
}

TEST(Jobs, OnlyTheNewestResultIsTakenButNothingEnqueuedIsLost) {
  std::vector<std::string> taken;
  const auto take = [&](const char* result) { taken.emplace_back(result); };
  const auto fail = [&](const QString& cause) { taken.push_back(cause.toStdString()); };
  views::Jobs jobs;
  jobs.start([] { return "stale"; }, take, fail);
  jobs.enqueue([]() -> const char* { throw Error("the disk is full"); }, take, fail);
  jobs.start([] { return "newest"; }, take, fail);
  ASSERT_TRUE(wait_until([&] { return !jobs.is_busy(); }));
  EXPECT_THAT(taken, ElementsAre("the disk is full", "newest"));
}

TEST(Jobs, LongWorkLearnsThatItWasOvertaken) {
  std::atomic<bool> has_begun = false;
  std::vector<std::string> taken;
  const auto take = [&](const char* result) { taken.emplace_back(result); };
  views::Jobs jobs;
  jobs.start(
      [&](const views::GiveUp& give_up) {
        has_begun = true;
        while (!give_up()) std::this_thread::yield();
        return "endless";
      },
      take, {});
  ASSERT_TRUE(wait_until([&] { return has_begun.load(); }));
  jobs.start([](const views::GiveUp& give_up) { return give_up() ? "stale" : "new"; }, take, {});
  ASSERT_TRUE(wait_until([&] { return !jobs.is_busy(); }));
  EXPECT_THAT(taken, ElementsAre("new"));
}

}  // namespace
}  // namespace gantry::testing
