#include "views/tuning/comparison.h"

#include <QFormLayout>
#include <QHeaderView>
#include <QTableWidget>

#include "core/base/text.h"
#include "core/run/run_timeline.h"
#include "core/tuning/search.h"
#include "views/common/controls.h"
#include "views/common/widgets.h"
#include "views/timeline/timeline_chart.h"

namespace gantry::views {
namespace {

/// A choice is one of these, and a policy, a name or a run.
enum Kind { kThisTable, kNoTable, kUnderPolicy, kVersion, kRealRun, kPredictedRun };

constexpr int kPanelWidth = 540, kNameWidth = 110, kChangeWidth = 60, kLeastChartHeight = 200;

QVariantList choice(Kind kind, const QVariant& which = 0) { return {int{kind}, which}; }

QFrame* card() {
  auto* frame = new QFrame;
  set_role(frame, "card");
  return frame;
}

}  // namespace

Comparison::Comparison(const Draft& draft, tuning::Shelf shelf)
    : draft_(draft), shelf_(std::move(shelf)) {
  auto* form = new QFormLayout;
  auto* charts = new QVBoxLayout;
  for (const int side : {0, 1}) {
    const QString letter = side == 0 ? "A" : "B";
    choices_[side] = named(new QComboBox, side == 0 ? "side_a" : "side_b", "Timeline " + letter);
    choices_[side]->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    choices_[side]->setMaxVisibleItems(20);
    connect(choices_[side], &QComboBox::currentIndexChanged, this, &Comparison::refresh);
    form->addRow(plain_label(letter, "heading"), choices_[side]);
    captions_[side] = plain_label(letter, "heading");
    captions_[side]->setIndent(6);
    captions_[side]->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    TimelineChart* chart = charts_[side] =
        named(new TimelineChart, side == 0 ? "chart_a" : "chart_b", "Chart " + letter);
    chart->setMinimumHeight(kLeastChartHeight);
    QSizePolicy keeps_room = chart->sizePolicy();
    keeps_room.setRetainSizeWhenHidden(true);
    chart->setSizePolicy(keeps_room);
    connect(chart, &TimelineChart::changed, this, [this, chart, side] {
      chart->setVisible(chart->gantt() && chart->gantt()->survey->timeline == timelines_[side]);
    });
    auto* column = new QVBoxLayout(card());
    column->setContentsMargins(8, 8, 8, 2);
    column->setSpacing(0);
    column->addWidget(captions_[side]);
    column->addWidget(chart, 1);
    charts->addWidget(column->parentWidget(), 1);
  }
  charts_[1]->share_zoom(*charts_[0]);

  verdict_ = named(plain_label("", "heading"), "comparison_verdict", "");
  verdict_->setWordWrap(true);
  verdict_->setMinimumHeight(48);
  stages_ = named(new QTableWidget(0, 5), "differences", "Differences by stage");
  stages_->setHorizontalHeaderLabels({"Runs, A", "Runs, B", "Change", "Waits, A", "Waits, B"});
  stages_->horizontalHeader()->setSectionResizeMode(QHeaderView::Stretch);
  stages_->horizontalHeader()->setSectionResizeMode(2, QHeaderView::Fixed);
  stages_->setColumnWidth(2, kChangeWidth);
  stages_->verticalHeader()->setMaximumWidth(kNameWidth);
  stages_->setEditTriggers(QAbstractItemView::NoEditTriggers);
  stages_->setSelectionMode(QAbstractItemView::NoSelection);
  stages_->setCornerButtonEnabled(false);
  stages_->setTabKeyNavigation(false);
  stages_->setShowGrid(false);
  stages_->setWordWrap(false);
  auto* panel = new QVBoxLayout(card());
  panel->parentWidget()->setFixedWidth(kPanelWidth);
  panel->addLayout(form);
  panel->addWidget(verdict_);
  panel->addWidget(stages_, 1);
  panel->addWidget(paragraph(
      "Means over a stage's tasks. A task waits from its earlier stages' end, or the run's start.",
      "muted"));
  auto* row = new QHBoxLayout(this);
  row->setContentsMargins({});
  row->addWidget(panel->parentWidget());
  row->addLayout(charts, 1);
  offer({}, {});
  connect(&draft, &Draft::changed, this, [this] {
    const auto follows_draft = [](const QComboBox* box) {
      return box->currentData().toList()[0].toInt() < kRealRun;
    };
    if (!timelines_[0] || std::ranges::any_of(choices_, follows_draft)) refresh();
  });
}

void Comparison::offer(const std::vector<std::string>& versions,
                       const std::vector<tuning::PastRun>& runs) {
  for (QComboBox* box : choices_) {
    const QSignalBlocker quiet(box);
    const QVariant chosen = box->currentData();
    box->clear();
    box->addItem("No table", choice(kNoTable));
    box->addItem("This table", choice(kThisTable));
    for (const Policy policy : named_policies()) {
      box->addItem("This table under " + to_qt(name_of(policy)),
                   choice(kUnderPolicy, static_cast<int>(policy)));
    }
    for (const std::string& name : versions)
      box->addItem("Version: " + to_qt(name), choice(kVersion, to_qt(name)));
    for (const tuning::PastRun& run : runs) {
      const qlonglong id = run.id;
      box->addItem(
          to_qt(fmt::format("Run {}: {}, {}", id, run.workflow, counted(run.scans, "scan"))),
          choice(kRealRun, id));
      if (run.has_prediction)
        box->addItem(QString("The prediction for run %1").arg(id), choice(kPredictedRun, id));
    }
    const int index = box->findData(chosen);
    box->setCurrentIndex(index >= 0 ? index : box == choices_[1]);
  }
  refresh();
}

void Comparison::show_run(RunId run) {
  choices_[0]->setCurrentIndex(
      std::max(0, choices_[0]->findData(choice(kPredictedRun, qlonglong{run}))));
  choices_[1]->setCurrentIndex(
      std::max(0, choices_[1]->findData(choice(kRealRun, qlonglong{run}))));
}

bool Comparison::is_settled() const {
  return !jobs_.is_busy() && std::ranges::all_of(charts_, &TimelineChart::is_settled);
}

void Comparison::showEvent(QShowEvent*) {
  if (!timelines_[0]) refresh();
}

Comparison::Source Comparison::source_of(const QVariantList& choice) const {
  const int kind = choice[0].toInt();
  const QVariant& which = choice[1];
  const Policy policy = kind == kUnderPolicy ? static_cast<Policy>(which.toInt()) : draft_.policy();
  return [kind, which, policy, shelf = shelf_,
          scenario = draft_.scenario()](const GiveUp& give_up) {
    if (kind == kPredictedRun) return shelf.prediction(which.toLongLong());
    if (kind == kRealRun) {
      Store store(shelf.home());
      return timeline_of(store, store.run(which.toLongLong()));
    }
    const simulate::Recipe& recipe = scenario.recipes[0];
    const Table table = kind == kNoTable ? Table{}
                        : kind == kVersion
                            ? shelf.version(recipe.workflow, which.toString().toStdString())
                            : recipe.table;
    return simulate::predict(tuning::with_table(scenario, table), tuning::until(give_up, {policy}))
        .timeline;
  };
}

void Comparison::refresh() {
  timelines_ = {};
  jobs_.cancel();
  verdict_->setText("Comparing…");
  stages_->setRowCount(0);
  for (const int side : {0, 1}) {
    charts_[side]->hide();
    captions_[side]->setText(side == 0 ? "A" : "B");
  }
  if (!isVisible() || !draft_.is_open() || draft_.is_loading()) return;

  jobs_.start(
      [a = source_of(choices_[0]->currentData().toList()),
       b = source_of(choices_[1]->currentData().toList())](const GiveUp& give_up) {
        const Timelines both{std::make_shared<Timeline>(a(give_up)),
                             std::make_shared<Timeline>(b(give_up))};
        return std::tuple(both, tuning::verdict_on(*both[0], *both[1]),
                          tuning::differences(*both[0], *both[1]));
      },
      [this](const auto& compared) {
        const auto& [timelines, verdict, differences] = compared;
        timelines_ = timelines;
        verdict_->setText(to_qt(verdict));
        for (const int side : {0, 1}) {
          const Timeline& own = *timelines[side];
          charts_[side]->set_timeline(timelines[side]);
          captions_[side]->setText(
              captions_[side]->text() + "   " + choices_[side]->currentText() +
              to_qt(fmt::format("  ·  {}  ·  {}, {}", own.policy, format_duration(own.makespan()),
                                own.is_prediction ? "simulated" : "measured")));
        }
        show_differences(differences);
      },
      [this](const QString& cause) { verdict_->setText(cause); });
}

void Comparison::show_differences(const std::vector<tuning::StageDifference>& differences) {
  constexpr double kNotableChange = 0.05;
  stages_->setRowCount(differences.size());
  for (int row = 0; row < std::ssize(differences); ++row) {
    const auto& [stage, sides] = differences[row];
    stages_->setVerticalHeaderItem(row, new QTableWidgetItem(to_qt(stage)));
    const auto put = [&](int column, const QString& text) {
      auto* item = new QTableWidgetItem(text);
      item->setTextAlignment(Qt::AlignCenter);
      stages_->setItem(row, column, item);
      return item;
    };
    for (const int side : {0, 1}) {
      put(side, sides[side] ? to_qt(format_duration(sides[side]->running)) : "–");
      put(3 + side, sides[side] ? to_qt(format_duration(sides[side]->waiting)) : "–");
    }
    if (!sides[0] || !sides[1] || sides[0]->running == Duration{}) continue;
    const double change = to_seconds(sides[1]->running) / to_seconds(sides[0]->running) - 1;
    QFont weight = font();
    weight.setBold(std::abs(change) >= kNotableChange);
    put(2, to_qt(fmt::format("{:+.0f}%", 100 * change)))->setFont(weight);
  }
}

}  // namespace gantry::views
