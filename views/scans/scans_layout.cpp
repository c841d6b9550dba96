// Where the page's widgets are, and what each sets off.
#include <QAction>
#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QToolButton>

#include "views/common/icons.h"
#include "views/common/widgets.h"
#include "views/scans/panels.h"
#include "views/scans/scan_actions.h"
#include "views/scans/scans_page.h"
#include "views/scans/wording.h"

namespace gantry::views {
namespace {

using queue::Entry;
using enum queue::Status;

struct Filter {
  const char* title;
  EntryTest test;
};

template <ReviewStatus kStatus>
bool has_review(const Entry& entry) {
  return entry.findings.review == kStatus;
}

constexpr auto kFilters = std::to_array<Filter>(
    {{"All scans", nullptr},
     {"Not finished",
      [](const Entry& entry) { return entry.status <= kStopped && entry.status != kBlocked; }},
     {"Failed or blocked", has_gone_wrong},
     {"Flagged", [](const Entry& entry) { return !entry.findings.flags.empty(); }},
     {"To review", has_review<ReviewStatus::kUnreviewed>},
     {"Accepted", has_review<ReviewStatus::kAccepted>},
     {"Rejected", has_review<ReviewStatus::kRejected>}});

template <class Layout>
Layout* bare(Layout* layout) {
  layout->setContentsMargins({});
  layout->setSpacing(8);
  return layout;
}

/// It gives way before it would widen the window.
QLabel* yielding_label(const char* name, const char* role) {
  QLabel* label = plain_label({}, role);
  label->setObjectName(name);
  label->setMinimumWidth(1);
  return label;
}

}  // namespace

QAction* ScansPage::make_action(const char* name, const QString& text,
                                const std::function<void()>& run) {
  auto* action = new QAction(text, this);
  action->setObjectName(name);
  connect(action, &QAction::triggered, this, run);
  addAction(action);
  return action;
}

void ScansPage::lay_out() {
  QAction* files = make_action("add_files", "Add files…", [this] { choose_files(); });
  QAction* folder = make_action("add_folder", "Add a folder…", [this] { choose_folder(); });
  samples_ = make_action("try_samples", "Try the sample scans", [this] { try_samples(); });
  start_ = make_action("start", "Start", [this] { start(); });
  start_->setShortcut(QKeySequence("Ctrl+Return"));
  review_next_ = make_action("review_next", "Review", [this] { actions_->review_next(); });

  adders_ = new QWidget;
  auto* adders = bare(new QHBoxLayout(adders_));
  for (QAction* action : {files, folder}) adders->addWidget(button_for(action));
  auto* head = bare(new QHBoxLayout);
  head->addWidget(plain_label("Scans", "title"));
  head->addSpacing(8);
  head->addWidget(summary_ = yielding_label("summary", "muted"), 1);
  head->addWidget(adders_);

  notice_ =
      new Banner("notice", {button_while_enabled(review_next_, "primary"),
                            button_for(make_action("dismiss", "Dismiss", [this] { tell({}); }))});
  nodes_ = new Banner("node_news", {button_for(make_action("dismiss_node_news", "Dismiss", [this] {
                        node_news_.clear();
                        nodes_->say({});
                      }))});
  held_ = new Banner("held", {});
  offer_ = new Banner("offer", {button_for(start_, "primary")});
  stopped_ = new Banner(
      "stopped", {button_for(make_action("resume_all", "Resume", [this] { resume_stopped(); }))});
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(16, 16, 16, 12);
  column->setSpacing(10);
  column->addLayout(head);
  for (Banner* banner : {notice_, held_, nodes_, offer_, stopped_}) column->addWidget(banner);

  // Neither this nor the list shows before the first look has said which is due.
  welcome_ = make_welcome(files, folder, samples_);
  list_ = new QWidget;
  auto* middle = bare(new QVBoxLayout);
  for (QWidget* widget : {welcome_, list_}) {
    middle->addWidget(widget, 1);
    widget->hide();
  }
  middle->addStretch();
  column->addLayout(middle, 1);

  const ScanActions& actions = *actions_;
  details_ =
      new Details({actions["show_log"], actions["folder"], actions["report"], actions["review"]});
  auto* list = bare(new QVBoxLayout(list_));
  list->addLayout(make_tools());
  list->addWidget(table_, 1);
  list->addWidget(details_);
  column->addLayout(make_footer());
}

QLayout* ScansPage::make_tools() {
  auto* search = named(new QLineEdit, "search", "Search");
  search->setPlaceholderText("Search");
  search->setClearButtonEnabled(true);
  search->addAction(icon("search", &Theme::muted), QLineEdit::LeadingPosition);
  search->setFixedWidth(240);
  auto* shown = named(new QComboBox, "filter", "Scans to show");
  for (const Filter& filter : kFilters) shown->addItem(filter.title);
  const auto apply = [=, this] {
    live_->model().filter(search->text(), kFilters.at(shown->currentIndex()).test);
  };
  connect(search, &QLineEdit::textChanged, this, apply);
  connect(shown, &QComboBox::currentIndexChanged, this, apply);
  connect(search, &QLineEdit::returnPressed, this, [this] {
    table_->setFocus();
    table_->selectRow(0);
  });
  make_action("find", "Search", [search] {
    search->setFocus(Qt::ShortcutFocusReason);
  })->setShortcut(QKeySequence::Find);
  make_action("sort", "Sort", [this] {
    table_->sort_by_next_column();
  })->setShortcut(QKeySequence("Ctrl+T"));

  auto* row = bare(new QHBoxLayout);
  row->addWidget(search);
  row->addWidget(shown);
  row->addStretch();
  for (const char* name : {"front", "pause", "resume", "cancel", "retry", "delete"}) {
    QAction* action = (*actions_)[name];
    auto* button = named(new QToolButton, name, action->text());
    button->setDefaultAction(action);
    button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    row->addWidget(button);
  }
  return row;
}

QLayout* ScansPage::make_footer() {
  export_ = make_action("export", "Export CSV…", [this] { actions_->export_csv(results_); });
  export_->setEnabled(false);
  export_->setShortcut(QKeySequence("Ctrl+E"));
  auto* row = bare(new QHBoxLayout);
  workflow_ = named(new QComboBox, "workflow", "What to measure in new scans");
  workflow_->addItem("Volumes", "volumetric");
  workflow_->addItem("Volumes and surfaces", "structural");
  workflow_->setToolTip("Surfaces give the thickness of the cortex, and take much longer");
  row->addWidget(plain_label("Measure", "muted"));
  row->addWidget(workflow_);
  row->addSpacing(16);
  row->addWidget(plain_label("New results go to", "muted"));
  row->addWidget(results_label_ = yielding_label("results", ""));
  row->addWidget(
      button_for(make_action("change_results", "Change…", [this] { choose_results(); })));
  row->addStretch();
  row->addWidget(button_while_enabled(export_));
  return row;
}

}  // namespace gantry::views
