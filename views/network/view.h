#pragma once

#include "views/common/notice.h"
#include "views/common/page.h"

class QMenu;
class QPushButton;

namespace gantry::views {

class Figure;

/// One of the Network page's tabs.
class View : public Page {
 public:
  /// Its own controls, which stand in the page's heading.
  QWidget* heading() const { return heading_; }

 protected:
  View();

  /// With the notice between them.
  void fill_heading(const std::vector<QWidget*>& left, const std::vector<QWidget*>& right);

  /// `fill` is called each time that its menu opens.
  QPushButton* make_export_button(std::function<void(QMenu&)> fill);
  /// Files are named after `name`, and never replace `shown`.
  void offer_figures(QMenu& menu, const std::vector<Figure*>& figures, const QString& name,
                     const std::filesystem::path& shown);
  Notice& notice() const { return *notice_; }

  /// A card of widgets, one above the other, of which the first grows.
  static QWidget* card_of(const std::vector<QWidget*>& widgets);

 private:
  QWidget* heading_;
  Notice* notice_;
};

}  // namespace gantry::views
