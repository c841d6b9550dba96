#pragma once

#include <variant>

#include "core/network/analysis.h"
#include "core/network/report.h"
#include "views/network/trace_figures.h"
#include "views/network/view.h"

class QComboBox;
class QSpinBox;
class QTabWidget;

namespace gantry::views {

class BarFigure;
class Player;

struct ExampleTrace {};
using TraceSource =
    std::variant<ExampleTrace, std::filesystem::path, std::shared_ptr<const Timeline>>;

/// A trace, replayed on the network that the user picks.
class TraceView : public View {
 public:
  TraceView();

  /// `name` is shown, and starts the names of exports.
  void open(TraceSource source, const QString& name);
  void choose_file();

  bool is_settled() const override { return !analysing_.is_busy() && !notice().is_saving(); }
  QString problem() const override { return problem_; }
  std::vector<KeyHelp> keys() const override;

 protected:
  void keyPressEvent(QKeyEvent* event) override;

 private:
  struct Study {
    std::shared_ptr<const network::Analysis> analysis;
    std::vector<network::Sheet> sheets;
    std::string summary;
  };

  // In trace_layout.cpp.
  void lay_out();
  QLayout* make_options();
  QWidget* make_map();
  QWidget* make_tabs();
  void fill_export_menu(QMenu& menu);

  network::Options options() const;
  void choose_profile();
  /// First without the policies, so that a large trace is soon seen.
  void analyse();
  void study(network::Options options, bool is_last);
  void take(Study study, bool is_last);
  void fail(const QString& cause);
  void select_policy(int policy);
  void select_link(std::optional<int> link);
  void show_focus();

  TraceSource source_;
  QString name_, problem_;
  std::vector<network::Sheet> sheets_;
  Focus focus_;

  QLabel *title_ = nullptr, *advice_ = nullptr, *caveats_ = nullptr, *summary_ = nullptr;
  QComboBox *topology_ = nullptr, *mapping_ = nullptr, *profile_ = nullptr, *limit_ = nullptr;
  QComboBox *colouring_ = nullptr, *policy_ = nullptr;
  QSpinBox* ranks_per_node_ = nullptr;
  QPushButton* export_ = nullptr;
  QWidget *welcome_ = nullptr, *body_ = nullptr, *results_ = nullptr;
  QTabWidget* tabs_ = nullptr;
  Player* player_ = nullptr;
  Figure *map_ = nullptr, *policies_ = nullptr, *matrix_ = nullptr;
  BarFigure *idling_ = nullptr, *ranks_ = nullptr, *sizes_ = nullptr, *traffic_ = nullptr;
  Jobs analysing_;
};

}  // namespace gantry::views
