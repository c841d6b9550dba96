#include "views/tuning/tuning_page.h"

#include <QStackedWidget>
#include <QTabBar>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/run/control.h"
#include "core/tuning/search.h"
#include "core/tuning/table_text.h"
#include "views/common/controls.h"
#include "views/common/widgets.h"
#include "views/timeline/timeline_chart.h"
#include "views/tuning/comparison.h"
#include "views/tuning/forecast.h"
#include "views/tuning/grid.h"
#include "views/tuning/sweeps.h"
#include "views/tuning/trial_dialog.h"

namespace gantry::views {
namespace {
namespace fs = std::filesystem;

using Opening = std::pair<tuning::Subject, std::optional<RunSettings>>;

/// For a workflow, which says nothing of how many scans there are.
constexpr int kUsualScans = 16;
constexpr std::chrono::seconds kSurveyPeriod(2);

Opening opening_of(Store& store, RunId run) {
  const RunSettings settings = store.run(run).settings;
  return {{.document = settings.workflow,
           .instances = std::max(1, store.tally(run).total()),
           .limits = settings.limits,
           .device = settings.device == Device::kCpu ? Device::kCpu : Device::kAuto},
          settings};
}

}  // namespace

TuningPage::TuningPage(Home home, bool may_work, tuning::Host host)
    : shelf_(std::move(home)), may_work_(may_work), host_(std::move(host)), draft_(host_.load) {
  editor_ = make_editor();
  auto* stack = new QStackedWidget;
  // Or the widest view would ask for its room beside the editor, which it replaces.
  stack->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  stack->addWidget(forecast_ = new Forecast(draft_));
  stack->setMinimumWidth(forecast_->minimumSizeHint().width());
  stack->addWidget(comparison_ = new Comparison(draft_, shelf_));
  stack->addWidget(sweeps_ = new Sweeps(draft_, std::bind_front(&TuningPage::save_file, this)));
  notice_ = named(paragraph(), "notice", "");
  notice_->setTextInteractionFlags(Qt::TextSelectableByMouse);
  notice_->hide();
  // The notice is not below the editor, whose buttons would move from under the mouse.
  auto* results = new QVBoxLayout;
  results->addWidget(stack, 1);
  results->addWidget(notice_);
  auto* row = new QHBoxLayout;
  row->addWidget(editor_);
  row->addLayout(results, 1);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(16, 16, 16, 16);
  column->setSpacing(10);
  column->addLayout(make_heading());
  column->addLayout(row, 1);
  setFocusProxy(grid_);

  connect(views_, &QTabBar::currentChanged, this, [this, stack](int view) {
    editor_->setVisible(view == kPrediction);
    stack->setCurrentIndex(view);
  });
  connect(&draft_, &Draft::closing, this, &TuningPage::keep_edits);
  connect(&draft_, &Draft::opened, this, [this] {
    const bool has_several = draft_.found().scenario.recipes.size() > 1;
    tell(has_several ? "The scenario has several workflows. The table is that of the first." : "");
    fill_subjects();
    survey();
    editor_->setEnabled(true);
    if (grid_->isVisible()) grid_->setFocus();
  });
  connect(&draft_, &Draft::changed, this, [this] {
    search_.cancel();
    if (std::exchange(is_optimising_, false) || notice_->property("role") == "bad") tell("");
    update_controls();
  });
  connect(&draft_, &Draft::failed, this, complaint());
  connect(&survey_timer_, &QTimer::timeout, this, [this] {
    if (isVisible() && !files_.is_busy()) survey();
  });
  survey_timer_.start(kSurveyPeriod);
  fill_subjects();
  update_controls();
}

TuningPage::~TuningPage() {
  stops_trial_ = true;
  // The panels refer to the draft, so they go before it.
  delete editor_;
  qDeleteAll(findChildren<QStackedWidget*>(Qt::FindDirectChildrenOnly));
}

void TuningPage::open(const fs::path& path) {
  opened_run_.reset();
  open_from([path, home = shelf_.home(), load = host_.load]() -> Opening {
    std::error_code absent;
    if (is_directory(path, absent) && path.has_parent_path()) {
      Store store(home);
      for (const RunId run : store.run_ids()) {
        if (store.run(run).settings.output == path) return opening_of(store, run);
      }
      throw Error("No run into `{}` is known here. Open its workflow's file instead.",
                  path.string());
    }
    const bool is_table = lower_case(path.extension().string()) == ".csv";
    tuning::Subject subject{path.empty() || is_table ? "volumetric" : path.string()};
    const simulate::Scenario scenario = load(subject).scenario;
    if (scenario.scans.size() == 1 && scenario.resource_names == PerColumn<std::string>{}) {
      subject.instances = kUsualScans;
    }
    subject.nodes = scenario.nodes;
    subject.links = scenario.links;
    if (!is_table) return {subject, {}};
    return {subject, RunSettings{.table = read_document(path), .policy = Policy::kInterWorkflow}};
  });
}

void TuningPage::open_run(RunId run) {
  opened_run_ = run;
  open_from([run, home = shelf_.home()] {
    Store store(home);
    return opening_of(store, run);
  });
}

void TuningPage::open_from(const std::function<Opening()>& find) {
  files_.start(
      find,
      [this](const Opening& opening) {
        const auto& [subject, settings] = opening;
        draft_.open(subject, settings ? settings->table : std::nullopt);
        if (settings) draft_.set_policy(settings->policy);
      },
      complaint());
}

void TuningPage::survey(const std::function<void()>& then) {
  files_.enqueue(
      [shelf = shelf_, workflow = draft_.is_open() ? draft_.workflow().name : ""] {
        return std::pair{shelf.versions(workflow), shelf.runs()};
      },
      [this, then](const auto& found) {
        if (std::tie(versions_, runs_) != std::tie(found.first, found.second)) {
          std::tie(versions_, runs_) = found;
          comparison_->offer(versions_, runs_);
          fill_subjects();
          update_controls();
        }
        then();
      },
      complaint());
}

std::vector<tuning::PastRun> TuningPage::own_runs() const {
  std::vector<tuning::PastRun> own = runs_;
  std::erase_if(own, [&](const auto& run) {
    return !draft_.is_open() || run.workflow != draft_.workflow().name;
  });
  std::ranges::stable_partition(own, [&](const auto& run) { return run.id == opened_run_; });
  return own;
}

void TuningPage::optimise() {
  is_optimising_ = !is_optimising_;
  update_controls();
  tell(is_optimising_ ? "Searching for the best safe table under " + policies_->currentText() + "…"
                      : "");
  if (!is_optimising_) return search_.cancel();
  search_.start(
      [scenario = draft_.scenario(), policy = draft_.policy()](const GiveUp& give_up) {
        return tuning::tune(scenario, {.policy = policy, .give_up = give_up});
      },
      [this](const tuning::Tuned& tuned) {
        is_optimising_ = false;
        const Duration before = tuned.before.timeline.makespan(),
                       after = tuned.after.timeline.makespan();
        // A safe table that cannot be bettered stays as the user wrote it.
        if (after != before || !draft_.warning().isEmpty()) draft_.edit(tuned.table);
        update_controls();
        std::string words = after == before
                                ? "No safe table was found that gives a shorter run."
                                : fmt::format("The table now gives {} instead of {}, simulated.",
                                              format_duration(after), format_duration(before));
        for (const std::string& note : tuned.notes) words += ' ' + note;
        tell(to_qt(words), after < before ? "good" : "muted");
      },
      [this](const QString& cause) {
        is_optimising_ = false;
        update_controls();
        complaint()(cause);
      });
}

void TuningPage::run_for_real() {
  if (trial_.is_busy()) {
    stops_trial_ = true;
    return;
  }
  std::optional<tuning::Trial> trial = ask_for_trial(this, own_runs(), draft_);
  if (!trial) return;
  trial->table = draft_.table();
  trial->policy = draft_.policy();
  trial->node = draft_.subject().nodes[0];
  stops_trial_ = false;
  tell("Preparing the run…");
  trial_.enqueue(
      [this, trial = *trial, stored = draft_.subject().document,
       file = draft_.found().scenario.recipes[0].file]() mutable {
        trial.workflow = stored ? *stored : read_document(file);
        const auto say = [this](const std::string& words) {
          QMetaObject::invokeMethod(this, [this, words] { tell(to_qt(words)); });
        };
        return host_.run(trial, say, stops_trial_);
      },
      [this](const tuning::TrialEnd& end) {
        draft_.reload();
        tell(to_qt(end.summary), end.is_good ? "good" : "warning");
        survey([this, run = end.run] {
          comparison_->show_run(run);
          views_->setCurrentIndex(kComparison);
        });
      },
      [this](const QString& cause) {
        update_controls();
        complaint()(cause);
      });
  update_controls();
}

void TuningPage::apply_to(RunId run) {
  if (const QString warning = draft_.warning();
      !warning.isEmpty() &&
      ask(this, QString("Apply an unsafe table to run %1?").arg(run), warning,
          {{"keep", "Cancel"}, {"confirm_apply", "Apply anyway", "danger"}}, 0) == 0) {
    return;
  }
  files_.enqueue(
      [run, home = shelf_.home(),
       text = tuning::to_csv(draft_.table(), draft_.workflow().stage_names())] {
        auto client = Client::connect(home);
        if (!client || !client->apply_table(run, {"table.csv", text})) {
          throw Error("Run {} is no longer under way, so it keeps its table.", run);
        }
      },
      [this, run] {
        tell(QString("The table now governs the tasks of run %1 that have not started.").arg(run),
             "good");
      },
      complaint());
}

bool TuningPage::is_settled() const {
  return !files_.is_busy() && !trial_.is_busy() && !search_.is_busy() && !draft_.is_loading() &&
         forecast_->is_settled() && comparison_->is_settled() && sweeps_->is_settled();
}

std::vector<KeyHelp> TuningPage::keys() const {
  std::vector<KeyHelp> all{{"Enter", "Edit the cell; or just type"},
                           {"+ -", "Raise or lower the cell"},
                           {"Delete", "Empty the cells"},
                           {"Ctrl+C Ctrl+V", "Copy, and paste from a spreadsheet"},
                           {"Ctrl+Z Ctrl+Shift+Z", "Undo and redo"},
                           {"Ctrl+S", "Save the table as a version"},
                           {"Ctrl+R", "Run it for real"}};
  std::ranges::copy(TimelineChart::keys(), std::back_inserter(all));
  return all;
}

bool TuningPage::may_close() {
  if (trial_.is_busy() &&
      ask(this, "Stop the run and quit?", "A run from the Tuning page is under way.",
          {{"stay", "Stay"}, {"confirm_stop", "Stop and quit", "danger"}}, 0) == 0) {
    return false;
  }
  keep_edits();
  return true;
}

}  // namespace gantry::views
