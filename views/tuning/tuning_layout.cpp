// The Tuning page's controls.
#include <QFileDialog>
#include <QShortcut>
#include <QSpinBox>
#include <QTabBar>
#include <QTabWidget>

#include "views/common/icons.h"
#include "views/common/widgets.h"
#include "views/tuning/grid.h"
#include "views/tuning/panels.h"
#include "views/tuning/tuning_page.h"

namespace gantry::views {
namespace {

constexpr int kEditorWidth = 590, kMostScans = 10'000;

}  // namespace

QLayout* TuningPage::make_heading() {
  views_ = named(new QTabBar, "tuning_views", "Views");
  views_->setDrawBase(false);
  views_->setUsesScrollButtons(false);
  for (const char* title : {"Predict", "Compare", "Sweep"}) views_->addTab(title);

  subjects_ = named(new QComboBox, "subject", "Workflow, scenario or run");
  subjects_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  subjects_->setMinimumContentsLength(22);
  subjects_->setMaxVisibleItems(20);
  connect(subjects_, &QComboBox::activated, this, [this] {
    const QVariant chosen = subjects_->currentData();
    subjects_->setCurrentIndex(0);
    if (chosen.typeId() == QMetaType::LongLong) return open_run(chosen.toLongLong());
    if (!chosen.isValid()) return;
    const QString path = chosen.toString().isEmpty()
                             ? QFileDialog::getOpenFileName(this, "Open a workflow or a scenario")
                             : chosen.toString();
    if (!path.isEmpty()) open(to_path(path));
  });
  policies_ = named(new QComboBox, "policy", "Policy");
  policies_->setToolTip("The policy");
  for (const Policy policy : named_policies()) policies_->addItem(to_qt(name_of(policy)));
  connect(policies_, &QComboBox::activated, this,
          [this] { draft_.set_policy(parse_policy(policies_->currentText().toStdString())); });
  scans_ = named(new QSpinBox, "scan_count", "Number of scans");
  scans_->setRange(1, kMostScans);
  scans_->setSuffix(" scans");
  scans_->setKeyboardTracking(false);
  scans_->setAlignment(Qt::AlignCenter);
  connect(scans_, &QSpinBox::valueChanged, &draft_, &Draft::set_scans);

  apply_ = named(new QPushButton, "apply_table", "Apply the table to the live run");
  apply_->setToolTip("The table then governs the run's tasks that have not started");
  connect(apply_, &QPushButton::clicked, this,
          [this] { apply_to(apply_->property("run").toLongLong()); });
  run_ = named(new QPushButton, "run_for_real", "Run it for real");
  set_role(run_, "primary");
  connect(run_, &QPushButton::clicked, this, &TuningPage::run_for_real);

  const auto on_key = [this](const char* key, auto action) {
    new QShortcut(QKeySequence(key), this, this, action, Qt::WidgetWithChildrenShortcut);
  };
  on_key("Ctrl+Z", [this] { draft_.undo(); });
  on_key("Ctrl+Shift+Z", [this] { draft_.redo(); });
  on_key("Ctrl+S", [this] { ask_to_save_version(); });
  on_key("Ctrl+R", [this] { run_->click(); });

  auto* row = new QHBoxLayout;
  row->addWidget(plain_label("Tuning", "title"));
  row->addSpacing(12);
  for (QWidget* control : std::initializer_list<QWidget*>{subjects_, scans_, policies_})
    row->addWidget(control);
  row->addSpacing(12);
  row->addWidget(views_);
  row->addStretch();
  row->addWidget(apply_);
  row->addWidget(run_);
  return row;
}

QLayout* TuningPage::make_tools() {
  auto* fill = named(new QPushButton("Fill from measurements"), "fill", "Fill from measurements");
  fill->setToolTip("Put each stage's measured need in its cells, or else its estimate");
  connect(fill, &QPushButton::clicked, this, [this] {
    draft_.edit(draft_.gauge().filled(draft_.table()));
    tell(draft_.found().peaks.empty()
             ? "Nothing has been measured here, so the cells hold the estimates."
             : "The cells hold the measured needs with their margin, for scans of the usual size.");
  });
  optimise_ = named(new QPushButton, "optimise", "Optimise");
  optimise_->setToolTip("Search for the best table that is safe");
  connect(optimise_, &QPushButton::clicked, this, &TuningPage::optimise);
  const auto tool = [this](const char* name, const QString& title, void (Draft::*action)()) {
    auto* button = named(new QToolButton, name, title);
    button->setIcon(icon(name));
    button->setToolTip(title);
    connect(button, &QToolButton::clicked, &draft_, action);
    return button;
  };
  auto* more = named(new QPushButton(icon("folder"), "Files and versions"), "table_menu",
                     "Files and versions");
  more->setMenu(new QMenu(more));
  connect(more->menu(), &QMenu::aboutToShow, this,
          [this, more] { fill_table_menu(*more->menu()); });

  auto* row = new QHBoxLayout;
  row->addWidget(fill);
  row->addWidget(optimise_);
  row->addStretch();
  row->addWidget(undo_ = tool("undo", "Undo (Ctrl+Z)", &Draft::undo));
  row->addWidget(redo_ = tool("redo", "Redo (Ctrl+Shift+Z)", &Draft::redo));
  row->addWidget(more);
  return row;
}

QWidget* TuningPage::make_editor() {
  grid_ = new Grid(draft_);
  connect(grid_, &Grid::refused, this, complaint());
  connect(grid_->selectionModel(), &QItemSelectionModel::currentChanged, this,
          &TuningPage::update_controls);
  cell_words_ = named(plain_label(), "cell_words", "");
  cell_words_->setWordWrap(true);
  cell_words_->setFixedHeight(38);
  auto* table = new QWidget;
  auto* column = new QVBoxLayout(table);
  column->setContentsMargins(0, 2, 0, 0);
  column->addWidget(grid_, 1);
  column->addWidget(cell_words_);

  auto* tabs = named(new QTabWidget, "editors", "What to edit");
  tabs->addTab(table, "Table");
  tabs->addTab(make_pairs(draft_), "Pairs");
  tabs->addTab(make_graph(draft_,
                          [this, tabs](int stage) {
                            tabs->setCurrentIndex(0);
                            grid_->setCurrentIndex(grid_->model()->index(stage, 0));
                            grid_->setFocus();
                          }),
               "Graph");
  tabs->addTab(make_platform(draft_, complaint()), "Platform");

  auto* card = new QFrame;
  set_role(card, "card");
  card->setFixedWidth(kEditorWidth);
  column = new QVBoxLayout(card);
  column->setContentsMargins(12, 4, 12, 10);
  column->addWidget(tabs, 1);
  column->addLayout(make_tools());
  return card;
}

void TuningPage::fill_subjects() {
  subjects_->clear();
  subjects_->addItem(!draft_.is_open() ? "Choose a workflow"
                                       : to_qt(draft_.found().scenario.name) +
                                             (draft_.subject().document ? ", from a run" : ""));
  subjects_->insertSeparator(1);
  for (const char* name : {"volumetric", "reference", "reference-volumetric"})
    subjects_->addItem(name, name);
  subjects_->addItem("A file…", "");
  if (!runs_.empty()) subjects_->insertSeparator(subjects_->count());
  for (const tuning::PastRun& run : runs_) {
    subjects_->addItem(
        to_qt(fmt::format("Run {}: {}{}", run.id, run.workflow, run.is_live ? ", running" : "")),
        qlonglong{run.id});
  }
}

void TuningPage::update_controls() {
  const bool is_open = draft_.is_open();
  editor_->setEnabled(is_open);
  scans_->setEnabled(is_open);
  undo_->setEnabled(draft_.can_undo());
  redo_->setEnabled(draft_.can_redo());
  optimise_->setText(is_optimising_ ? "Stop" : "Optimise");
  optimise_->setEnabled(!draft_.is_loading());
  policies_->setCurrentText(to_qt(name_of(draft_.policy())));
  if (is_open && !draft_.is_loading()) {
    const QSignalBlocker quiet(scans_);
    const int count = draft_.subject().instances.value_or(draft_.found().scenario.scans.size());
    scans_->setMaximum(std::max(kMostScans, count));
    if (scans_->value() != count) scans_->setValue(count);
  }
  const auto can_run = [](const Stage& stage) {
    return stage.is_builtin() || !stage.command.empty();
  };
  const bool is_runnable = is_open && std::ranges::all_of(draft_.workflow().stages, can_run);
  run_->setText(trial_.is_busy() ? "Stop the run" : "Run it for real…");
  run_->setEnabled(is_runnable || trial_.is_busy());
  run_->setToolTip(is_runnable
                       ? "Run the table on this machine, and compare (Ctrl+R)"
                       : "A scenario's stages have no commands, so it can only be simulated");
  const std::vector<tuning::PastRun> runs = own_runs();
  const auto live = std::ranges::find_if(runs, &tuning::PastRun::is_live);
  apply_->setVisible(live != runs.end());
  if (live != runs.end()) {
    apply_->setText(QString("Apply to run %1").arg(live->id));
    apply_->setProperty("run", qlonglong{live->id});
  }
  const auto [words, role] = grid_->description();
  cell_words_->setText(words);
  set_role(cell_words_, role);
}

void TuningPage::tell(const QString& words, const char* role) {
  notice_->setText(words);
  set_role(notice_, role);
  notice_->setVisible(!words.isEmpty());
}

Jobs::Fail TuningPage::complaint() {
  return [this](const QString& cause) { tell(problem_ = cause, "bad"); };
}

}  // namespace gantry::views
