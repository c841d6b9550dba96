#pragma once

#include "views/common/notice.h"
#include "views/common/page.h"
#include "views/timeline/run_feed.h"

class QComboBox;
class QLayout;
class QLineEdit;
class QMainWindow;
class QPushButton;
class QStackedWidget;

namespace gantry::views {

class FactsPanel;
class TimelineChart;
class WaitingPanel;

/// Shows a run, live or past, or a timeline's file.
class TimelinePage : public Page {
 public:
  explicit TimelinePage(std::shared_ptr<RunFeed> feed);

  bool is_settled() const override;
  QString problem() const override { return feed_->problem(); }
  std::vector<KeyHelp> keys() const override;
  void save_layout(QSettings& settings) const override;
  void restore_layout(QSettings& settings) override;

 protected:
  void changeEvent(QEvent* event) override;

 private:
  enum class Format { kSvg, kPng, kPerfetto, kJson };

  QLayout* make_heading();
  QWidget* make_tools();
  QWidget* make_body();
  void arrange();
  void take(bool is_another);
  void show_message(const QString& text);
  void describe();
  void export_as(Format format);

  QComboBox *runs_, *grouping_;
  QPushButton *export_, *critical_;
  QLineEdit* filter_;
  QLabel *summary_, *message_;
  Notice* notice_;
  QWidget* tools_;
  QStackedWidget* stack_;
  QMainWindow* docks_;
  TimelineChart* chart_;
  FactsPanel* details_;
  WaitingPanel* waiting_;

  std::shared_ptr<RunFeed> feed_;
  std::shared_ptr<const Timeline> drawn_;
};

}  // namespace gantry::views
