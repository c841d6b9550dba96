#pragma once

#include <QWidget>
#include <array>

#include "core/tuning/compare.h"
#include "core/tuning/shelf.h"
#include "views/common/jobs.h"
#include "views/tuning/draft.h"

class QComboBox;
class QLabel;
class QTableWidget;

namespace gantry::views {

class TimelineChart;

/// Two tables, two policies, two runs, or a prediction and its run, on one time axis.
class Comparison : public QWidget {
 public:
  Comparison(const Draft& draft, tuning::Shelf shelf);

  void offer(const std::vector<std::string>& versions, const std::vector<tuning::PastRun>& runs);
  /// Its prediction beside it. The run must be on offer.
  void show_run(RunId run);
  bool is_settled() const;

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  using Timelines = std::array<std::shared_ptr<const Timeline>, 2>;
  using Source = std::function<Timeline(const GiveUp&)>;

  Source source_of(const QVariantList& choice) const;
  void refresh();
  void show_differences(const std::vector<tuning::StageDifference>& differences);

  const Draft& draft_;
  tuning::Shelf shelf_;
  std::array<QComboBox*, 2> choices_{};
  std::array<QLabel*, 2> captions_{};
  std::array<TimelineChart*, 2> charts_{};
  QLabel* verdict_;
  QTableWidget* stages_;
  Timelines timelines_;  ///< Null until those of the present choices are made.
  Jobs jobs_;
};

}  // namespace gantry::views
