#include "app/desktop/main_window.h"

#include <QActionGroup>
#include <QBoxLayout>
#include <QCloseEvent>
#include <QFrame>
#include <QMenuBar>
#include <QMimeData>
#include <QScreen>
#include <QSettings>
#include <QStackedWidget>
#include <QToolButton>

#include "app/desktop/help.h"
#include "app/desktop/node_host.h"
#include "app/desktop/scans_host.h"
#include "app/host/tuning_host.h"
#include "core/network/formats/read.h"
#include "core/review/exports.h"
#include "core/run/results.h"
#include "views/common/icons.h"
#include "views/common/widgets.h"
#include "views/lessons/lessons_page.h"
#include "views/network/network_page.h"
#include "views/review/review_page.h"
#include "views/scans/scans_page.h"
#include "views/timeline/timeline_page.h"
#include "views/tuning/tuning_page.h"

namespace gantry::desktop {
namespace {

using namespace views;

constexpr QSize kFirstSize(1366, 820);

QString page_title(const QString& word) { return word.front().toUpper() + word.mid(1); }

std::vector<std::filesystem::path> files_of(const QMimeData& data) {
  std::vector<std::filesystem::path> paths;
  for (const QUrl& url : data.urls()) {
    if (url.isLocalFile()) paths.push_back(to_path(url.toLocalFile()));
  }
  return paths;
}

}  // namespace

MainWindow::MainWindow(Home home, bool may_work)
    : home_(std::move(home)),
      may_work_(may_work),
      runs_(std::make_shared<RunFeed>(home_)),
      stack_(new QStackedWidget) {
  setWindowTitle("Gantry");
  setWindowIcon(application_icon());
  setAcceptDrops(true);
  setCentralWidget(new QWidget);
  auto* row = new QHBoxLayout(centralWidget());
  row->setContentsMargins({});
  row->setSpacing(0);
  row->addWidget(make_navigation());
  row->addWidget(stack_, 1);
  make_menus();
  if (!may_work || !restoreGeometry(QSettings().value("geometry").toByteArray())) {
    resize(kFirstSize.boundedTo(screen()->availableSize()));
  }
}

void MainWindow::open(Target target) {
  target_ = std::move(target);
  runs_->open(target_.page == PageId::kTimeline ? TimelineSource(TimelineFile{target_.path})
                                                : LatestRun{target_.output});
}

void MainWindow::check_export(const std::filesystem::path& file) const {
  review::check_export(file, home_);
}

QWidget* MainWindow::make_navigation() {
  auto* rail = named(new QFrame, "navigation", "Pages");
  auto* column = new QVBoxLayout(rail);
  column->setContentsMargins(6, 10, 7, 10);
  column->setSpacing(4);
  auto* group = new QActionGroup(this);
  for (std::size_t i = 0; i < kPageCount; ++i) {
    QAction* action =
        group->addAction(icon(kPageWords[i], &Theme::muted), page_title(kPageWords[i]));
    action->setCheckable(true);
    action->setShortcut(QString("Ctrl+%1").arg(i + 1));
    action->setToolTip(QString("%1 (Ctrl+%2)").arg(page_title(kPageWords[i])).arg(i + 1));
    connect(action, &QAction::triggered, this, [this, i] { show_page(static_cast<PageId>(i)); });
    page_actions_[i] = action;

    auto* button = new QToolButton;
    named(button, (std::string("show_") + kPageWords[i]).c_str(), page_title(kPageWords[i]));
    button->setDefaultAction(action);
    button->setToolButtonStyle(Qt::ToolButtonTextUnderIcon);
    button->setIconSize({22, 22});
    column->addWidget(button);
  }
  column->addStretch();
  auto* help = named(new QToolButton, "show_keys", "Keys");
  help->setIcon(icon("help", &Theme::muted));
  help->setIconSize({20, 20});
  help->setToolTip("Keys (?)");
  connect(help, &QToolButton::clicked, this, [this] { show_keys(this, *current_page()); });
  column->addWidget(help);
  return rail;
}

Page* MainWindow::make_lessons_page() {
  auto* made = new LessonsPage(target_.page == PageId::kLessons ? target_.path : "");
  connect(made, &LessonsPage::presenting, this, [this](bool is_on) {
    menuBar()->setVisible(!is_on);
    findChild<QWidget*>("navigation")->setVisible(!is_on);
    setWindowState(windowState().setFlag(Qt::WindowFullScreen, is_on));
  });
  return made;
}

Page* MainWindow::make_page(PageId id) {
  if (id == PageId::kLessons) return make_lessons_page();
  if (id == PageId::kTimeline) return new TimelinePage(runs_);
  if (id == PageId::kNetwork) {
    auto* made = new NetworkPage(runs_, may_work_, node_host(home_));
    if (target_.page == id) made->open_trace(target_.path);
    return made;
  }
  if (id == PageId::kTuning) {
    auto* made = new TuningPage(home_, may_work_, host::tuning_host(home_));
    made->open(target_.page == id ? target_.path : "");
    return made;
  }
  if (id == PageId::kReview) {
    auto* made = new ReviewPage(home_, may_work_);
    connect(made, &ReviewPage::reviewed, this, [this](const std::filesystem::path& results) {
      if (pages_[static_cast<int>(PageId::kScans)]) scans().refresh(results);
    });
    return made;
  }
  auto* made = new ScansPage(home_, may_work_, scans_host(home_));
  connect(made, &ScansPage::removed, this, [this] {
    if (pages_[static_cast<int>(PageId::kReview)]) review().check_for_changes();
  });
  connect(made, &ScansPage::review_requested, this,
          [this](const std::vector<ReviewItem>& items, int index) {
            review().open(items, index);
            show_page(PageId::kReview);
          });
  return made;
}

Page& MainWindow::page(PageId id) {
  const char* word = kPageWords[static_cast<int>(id)];
  Page*& page = pages_[static_cast<int>(id)];
  if (!page) {
    page = named(make_page(id), (word + std::string("_page")).c_str(), page_title(word));
    QSettings settings;
    settings.beginGroup(word);
    page->restore_layout(settings);
    stack_->addWidget(page);
    if (id == PageId::kReview && target_.page == id && !target_.path.empty()) {
      review().open({{target_.path}}, 0);
    }
  }
  return *page;
}

ScansPage& MainWindow::scans() { return static_cast<ScansPage&>(page(PageId::kScans)); }
ReviewPage& MainWindow::review() { return static_cast<ReviewPage&>(page(PageId::kReview)); }
TimelinePage& MainWindow::timeline() { return static_cast<TimelinePage&>(page(PageId::kTimeline)); }
TuningPage& MainWindow::tuning() { return static_cast<TuningPage&>(page(PageId::kTuning)); }

NetworkPage& MainWindow::network() { return static_cast<NetworkPage&>(page(PageId::kNetwork)); }

Page* MainWindow::current_page() const { return static_cast<Page*>(stack_->currentWidget()); }

void MainWindow::show_page(PageId id) {
  stack_->setCurrentWidget(&page(id));
  page_actions_[static_cast<int>(id)]->setChecked(true);
  page(id).setFocus();
}

void MainWindow::add_scans(const std::vector<std::filesystem::path>& paths) {
  show_page(PageId::kScans);
  scans().add(paths);
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
  if (files_of(*event->mimeData()).empty()) return;
  // To accept a move would tell the file manager to delete the files.
  event->setDropAction(Qt::CopyAction);
  event->accept();
}

void MainWindow::dropEvent(QDropEvent* event) {
  event->setDropAction(Qt::CopyAction);
  event->accept();
  const std::vector<std::filesystem::path> paths = files_of(*event->mimeData());
  if (paths.size() == 1 && network::is_trace(paths[0])) {
    network().open_trace(paths[0]);
    return show_page(PageId::kNetwork);
  }
  const bool is_reviewing = page_actions_[static_cast<int>(PageId::kReview)]->isChecked();
  const auto is_for_review = [&](const std::filesystem::path& path) {
    std::error_code absent;
    if (is_directory(path / "mri", absent)) return true;
    if (!is_reviewing || paths.size() > 1) return false;
    return is_regular_file(path, absent) || (!absent && is_output_folder(path));
  };
  if (!std::ranges::all_of(paths, is_for_review)) return add_scans(paths);
  std::vector<ReviewItem> items;
  items.reserve(paths.size());
  for (const auto& path : paths) items.push_back({path});
  review().open(std::move(items), 0);
  show_page(PageId::kReview);
}

void MainWindow::closeEvent(QCloseEvent* event) {
  event->setAccepted(std::ranges::all_of(pages_, [](Page* p) { return !p || p->may_close(); }));
  if (!event->isAccepted() || !may_work_) return;
  if (pages_[static_cast<int>(PageId::kScans)]) scans().leave();
  QSettings settings;
  settings.setValue("geometry", saveGeometry());
  for (std::size_t i = 0; i < kPageCount; ++i) {
    settings.beginGroup(kPageWords[i]);
    if (pages_[i]) pages_[i]->save_layout(settings);
    settings.endGroup();
  }
}

}  // namespace gantry::desktop
