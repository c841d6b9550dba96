#pragma once

#include <QFrame>

#include "core/tuning/sweep.h"
#include "views/common/jobs.h"
#include "views/tuning/draft.h"

class QComboBox;
class QPushButton;

namespace gantry::views {

class SweepPlot;

/// A sweep of the draft. It is made only while it is in view.
class Sweeps : public QFrame {
 public:
  /// `save` gets a proposed name and the text of a file.
  Sweeps(const Draft& draft, const std::function<void(const QString&, const std::string&)>& save);

  bool is_settled() const { return !jobs_.is_busy(); }

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  tuning::Axis axis() const;
  void refresh();

  const Draft& draft_;
  QComboBox* axes_;
  QPushButton* export_;
  SweepPlot* plot_;
  Jobs jobs_;
};

}  // namespace gantry::views
