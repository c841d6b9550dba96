#include "views/timeline/timeline_page.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QMainWindow>
#include <QMenu>
#include <QPushButton>
#include <QSettings>
#include <QShortcut>
#include <QStackedWidget>

#include "core/base/descriptor.h"
#include "core/base/text.h"
#include "views/common/files.h"
#include "views/common/icons.h"
#include "views/common/widgets.h"
#include "views/timeline/panels.h"
#include "views/timeline/timeline_chart.h"

namespace gantry::views {
TimelinePage::TimelinePage(std::shared_ptr<RunFeed> feed) : feed_(std::move(feed)) {
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(16, 16, 16, 16);
  column->setSpacing(10);
  column->addLayout(make_heading());
  column->addWidget(tools_ = make_tools());
  column->addWidget(make_body(), 1);
  setFocusProxy(chart_);
  show_message("");

  const auto on_key = [this](const char* key, auto action) {
    new QShortcut(QKeySequence(key), this, this, action, Qt::WidgetWithChildrenShortcut);
  };
  on_key("C", [this] { critical_->toggle(); });
  on_key("G", [this] { grouping_->setCurrentIndex(1 - grouping_->currentIndex()); });
  on_key("Ctrl+F", [this] { filter_->setFocus(Qt::ShortcutFocusReason); });
  on_key("Ctrl+E", [this] { export_->click(); });
  feed_->show_in(this, [this](bool is_another) { take(is_another); });
  connect(feed_.get(), &RunFeed::cursor_moved, this, [this] {
    if (isVisible()) describe();
  });
  connect(chart_, &TimelineChart::scrubbed, feed_.get(), &RunFeed::set_cursor);
}

QLayout* TimelinePage::make_heading() {
  runs_ = make_run_picker(*feed_);
  notice_ = new Notice;

  export_ = named(new QPushButton(icon("export"), "Export"), "export", "Export");
  export_->setToolTip("Exports name no scan (Ctrl+E)");
  auto* menu = new QMenu(export_);
  for (const auto& [format, name, text] :
       {std::tuple{Format::kSvg, "export_svg", "The whole run as &SVG…"},
        {Format::kPng, "export_png", "This view as &PNG…"},
        {Format::kPerfetto, "export_perfetto", "A trace for Per&fetto…"},
        {Format::kJson, "export_json", "Gantry's &JSON…"}}) {
    menu->addAction(text, this, [this, format] { export_as(format); })->setObjectName(name);
  }
  export_->setMenu(menu);

  auto* row = new QHBoxLayout;
  row->addWidget(plain_label("Timeline", "title"));
  row->addSpacing(12);
  row->addWidget(runs_);
  row->addWidget(notice_, 1);
  row->addWidget(export_);
  return row;
}

QWidget* TimelinePage::make_tools() {
  grouping_ = named(new QComboBox, "grouping", "Rows");
  grouping_->addItems({"By device", "By scan"});
  grouping_->setToolTip("What the rows are (G)");
  connect(grouping_, &QComboBox::currentIndexChanged, this, &TimelinePage::arrange);
  critical_ = named(new QPushButton("Critical path"), "critical_path", "Critical path");
  critical_->setCheckable(true);
  critical_->setToolTip("Pick out the chain of tasks that set the run's length (C)");
  connect(critical_, &QPushButton::toggled, this, &TimelinePage::arrange);
  auto* fit = named(new QPushButton(icon("fit"), "Fit"), "fit", "Fit the whole run");
  fit->setToolTip("Fit the whole run (F)");
  connect(fit, &QPushButton::clicked, this, [this] { chart_->zoom().fit(); });
  // After a click, the keys still go to the chart.
  for (QWidget* tool : std::initializer_list<QWidget*>{runs_, grouping_, critical_, fit}) {
    tool->setFocusPolicy(Qt::TabFocus);
  }
  filter_ = named(new QLineEdit, "filter", "Filter the tasks");
  filter_->addAction(icon("search", &Theme::muted), QLineEdit::LeadingPosition);
  filter_->setFixedWidth(250);
  connect(filter_, &QLineEdit::textChanged, this, &TimelinePage::arrange);
  connect(filter_, &QLineEdit::returnPressed, this, [this] { chart_->setFocus(); });
  new QShortcut(
      Qt::Key_Escape, filter_, this,
      [this] {
        filter_->clear();
        chart_->setFocus();
      },
      Qt::WidgetShortcut);
  summary_ = plain_label("", "muted");
  summary_->setObjectName("summary");
  summary_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);

  auto* tools = new QWidget;
  auto* row = new QHBoxLayout(tools);
  row->setContentsMargins({});
  for (QWidget* tool : std::initializer_list<QWidget*>{grouping_, critical_, fit, filter_}) {
    row->addWidget(tool);
  }
  row->addSpacing(6);
  row->addWidget(summary_, 1);
  return tools;
}

QWidget* TimelinePage::make_body() {
  chart_ = new TimelineChart;
  connect(chart_, &TimelineChart::changed, this, &TimelinePage::describe);
  auto* card = new QFrame;
  set_role(card, "card");
  (new QVBoxLayout(card))->addWidget(chart_);
  card->layout()->setContentsMargins(0, 6, 0, 6);

  docks_ = new QMainWindow;
  docks_->setWindowFlags(Qt::Widget);
  docks_->setContextMenuPolicy(Qt::PreventContextMenu);
  docks_->setCentralWidget(card);
  docks_->addDockWidget(Qt::RightDockWidgetArea, details_ = new FactsPanel);
  docks_->addDockWidget(Qt::RightDockWidgetArea, waiting_ = new WaitingPanel);

  message_ = plain_label("", "muted");
  message_->setObjectName("message");
  message_->setAlignment(Qt::AlignCenter);
  message_->setWordWrap(true);
  stack_ = new QStackedWidget;
  stack_->addWidget(message_);
  stack_->addWidget(docks_);
  return stack_;
}

void TimelinePage::arrange() {
  chart_->arrange({static_cast<Grouping>(grouping_->currentIndex()), filter_->text().toStdString(),
                   critical_->isChecked()});
}

void TimelinePage::take(bool is_another) {
  const Snapshot& shown = feed_->snapshot();
  if (is_another) {
    notice_->tell({});
    chart_->select({});
    chart_->zoom().fit();
  }
  if (const QString absence = feed_->absence(); !absence.isEmpty()) return show_message(absence);
  if (std::exchange(drawn_, shown.timeline) != shown.timeline) {
    chart_->set_timeline(shown.timeline, shown.names);
  }
  waiting_->setVisible(shown.progress.has_value());
  if (shown.progress) waiting_->set_tasks(shown.progress->waiting);
  const bool is_first = stack_->currentWidget() != docks_;
  stack_->setCurrentWidget(docks_);
  tools_->show();
  export_->setEnabled(true);
  if (is_first) chart_->setFocus();
  describe();
}

void TimelinePage::show_message(const QString& text) {
  message_->setText(text);
  set_role(message_, problem().isEmpty() ? "muted" : "bad");
  stack_->setCurrentWidget(message_);
  tools_->hide();
  export_->setEnabled(false);
}

void TimelinePage::describe() {
  const Gantt* gantt = chart_->gantt();
  if (!gantt) return;
  details_->set_facts(chart_->facts());
  const Survey& survey = *gantt->survey;
  const std::size_t tasks = survey.timeline->spans.size();
  const std::optional<Progress>& live = feed_->snapshot().progress;
  const bool has_ranks = survey.timeline->ranks > 0;
  grouping_->setItemText(0, has_ranks ? "By core" : "By device");
  grouping_->setItemText(1, has_ranks ? "By rank" : "By scan");
  filter_->setPlaceholderText(has_ranks ? "Rank, node or outcome"
                                        : "Scan, stage, device or outcome");
  std::string text = summary_of(*survey.timeline);
  if (!trimmed(gantt->arrangement.filter).empty()) {
    text = fmt::format("The filter finds {} of {}.", gantt->matches, counted(tasks, "task"));
  } else if (gantt->arrangement.shows_critical_path) {
    text = fmt::format("The critical path has {} of {}.", survey.critical.size(),
                       counted(tasks, "task"));
  } else if (live && !has_ranks) {
    text = fmt::format("{} running, and {} of {} done.", counted(live->running.size(), "task"),
                       live->scans.done, counted(live->scans.total(), "scan"));
    if (live->time_left) text += fmt::format(" About {} left.", format_duration(*live->time_left));
  }
  summary_->setText(to_qt(text));
  chart_->set_cursor(live ? feed_->cursor().value_or(survey.end) : feed_->cursor());
}

void TimelinePage::export_as(Format format) {
  if (!chart_->gantt()) return;
  constexpr std::array kEndings{".svg", ".png", ".perfetto.json", ".json"};
  notice_->save(feed_->name() + kEndings[static_cast<int>(format)], feed_->file(),
                [format, timeline = chart_->gantt()->survey->timeline,
                 picture = format == Format::kPng ? chart_->picture()
                                                  : QImage()](const std::filesystem::path& path) {
                  if (format == Format::kPng) return save_png(picture, path);
                  const auto write = format == Format::kSvg    ? to_svg
                                     : format == Format::kJson ? to_json
                                                               : to_perfetto;
                  replace_text(path, write(*timeline));
                });
}

bool TimelinePage::is_settled() const {
  return !feed_->is_opening() && chart_->is_settled() && !notice_->is_saving();
}

std::vector<KeyHelp> TimelinePage::keys() const {
  std::vector<KeyHelp> keys = TimelineChart::keys();
  keys.insert(keys.end(), {{"G", "Show rows by device or by scan"},
                           {"C", "Show the critical path"},
                           {"Ctrl+F", "Filter the tasks"},
                           {"Ctrl+E", "Export"}});
  return keys;
}

void TimelinePage::save_layout(QSettings& settings) const {
  settings.setValue("docks", docks_->saveState());
  settings.setValue("by_scan", grouping_->currentIndex() == static_cast<int>(Grouping::kScan));
}

void TimelinePage::restore_layout(QSettings& settings) {
  docks_->restoreState(settings.value("docks").toByteArray());
  grouping_->setCurrentIndex(settings.value("by_scan").toBool() ? 1 : 0);
}

void TimelinePage::changeEvent(QEvent* event) {
  if (event->type() == QEvent::PaletteChange) describe();
}

}  // namespace gantry::views
