#pragma once

#include <QTimer>
#include <atomic>
#include <filesystem>

#include "core/tuning/host.h"
#include "core/tuning/shelf.h"
#include "views/common/jobs.h"
#include "views/common/page.h"
#include "views/tuning/draft.h"

class QComboBox;
class QLabel;
class QMenu;
class QPushButton;
class QSpinBox;
class QTabBar;
class QToolButton;

namespace gantry::views {

class Comparison;
class Forecast;
class Grid;
class Sweeps;

/// Edits a restriction table, predicts what it does, runs it, and compares the two.
class TuningPage : public Page {
 public:
  /// Without `may_work` it writes nothing to the state folder by itself.
  TuningPage(Home home, bool may_work, tuning::Host host);
  ~TuningPage() override;

  /// A shipped name, a file that `gantry plan` takes, a table of the volumetric workflow, or an
  /// output folder, which stands for its latest run. Empty for the volumetric workflow.
  void open(const std::filesystem::path& path);
  void open_run(RunId run);
  Draft& draft() { return draft_; }
  const Forecast& forecast() const { return *forecast_; }

  bool is_settled() const override;
  QString problem() const override { return draft_.is_open() ? QString() : problem_; }
  std::vector<KeyHelp> keys() const override;
  bool may_close() override;

 protected:
  void showEvent(QShowEvent*) override { survey(); }

 private:
  enum View { kPrediction, kComparison, kSweeps };

  // tuning_layout.cpp
  QLayout* make_heading();
  QWidget* make_editor();
  QLayout* make_tools();
  void fill_subjects();
  void fill_table_menu(QMenu& menu);
  void update_controls();
  void tell(const QString& words, const char* role = "muted");
  Jobs::Fail complaint();

  // tuning_page.cpp
  void open_from(
      const std::function<std::pair<tuning::Subject, std::optional<RunSettings>>()>& find);
  /// Reads the versions and the runs anew.
  void survey(const std::function<void()>& then = [] {});
  std::vector<tuning::PastRun> own_runs() const;
  void optimise();
  void run_for_real();
  void apply_to(RunId run);

  // tuning_files.cpp
  void take_table(const std::function<Table(const Workflow&)>& read);
  void import_table();
  void save_file(const QString& proposed, const std::string& text);
  void ask_to_save_version();
  void save_version(const std::string& name);
  void keep_edits();

  tuning::Shelf shelf_;
  bool may_work_;
  tuning::Host host_;
  Draft draft_;
  std::vector<std::string> versions_;
  std::vector<tuning::PastRun> runs_;
  std::optional<RunId> opened_run_;
  QString problem_;
  bool is_optimising_ = false;

  QTabBar* views_;
  QComboBox *subjects_, *policies_;
  QSpinBox* scans_;
  QPushButton *run_, *apply_, *optimise_;
  QToolButton *undo_, *redo_;
  QLabel *notice_, *cell_words_;
  QWidget* editor_;
  Grid* grid_;
  Forecast* forecast_;
  Comparison* comparison_;
  Sweeps* sweeps_;

  QTimer survey_timer_;
  std::atomic<bool> stops_trial_ = false;
  Jobs files_, trial_, search_;
};

}  // namespace gantry::views
