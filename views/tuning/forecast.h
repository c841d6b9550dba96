#pragma once

#include <QFrame>
#include <QTimer>
#include <array>

#include "core/simulate/prediction.h"
#include "views/common/jobs.h"
#include "views/tuning/draft.h"

class QLabel;

namespace gantry::views {

class TimelineChart;

/// What a draft would do, simulated anew at each change. Under `auto` it shows the plan that rules
/// give at once, and searches when the changes pause.
class Forecast : public QFrame {
 public:
  explicit Forecast(const Draft& draft);

  /// What shows is of the draft as it is now.
  bool is_current() const { return is_current_; }
  bool is_settled() const;

 private:
  enum Figure { kMakespan, kRate, kGap, kBottleneck, kFigureCount };

  void go_stale();
  void simulate(bool searches);
  void show_figures();
  void cover(const QString& words);

  const Draft& draft_;
  std::array<QLabel*, kFigureCount> figures_{};
  QLabel *state_, *warning_, *veil_;
  TimelineChart* chart_;
  std::shared_ptr<const simulate::Prediction> coming_;  ///< The chart is still arranging it.
  bool is_current_ = false, has_searched_ = false;
  QTimer veil_timer_, search_timer_;
  Jobs jobs_;
};

}  // namespace gantry::views
