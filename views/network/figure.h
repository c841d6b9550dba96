// A drawing with a heading and tooltips, which can be saved as it is shown.
#pragma once

#include <QWidget>
#include <functional>
#include <vector>

#include "views/timeline/layout/facts.h"

namespace gantry::views {

inline constexpr double kLine = 20;  ///< The height of a line of text.

class Figure : public QWidget {
 public:
  /// `name` is also that of its files.
  Figure(const char* name, const QString& title);

  // Both are large enough to read, whatever room the figure has.
  QImage picture();
  std::string svg();

 protected:
  struct Spot {
    QRectF box;
    std::function<Facts(QPointF)> facts;
    std::function<void()> click{};
  };

  /// It names each spot anew.
  virtual void paint(QPainter& painter, QRectF area) = 0;
  /// A later spot lies above an earlier one.
  void add_spot(Spot spot) { spots_.push_back(std::move(spot)); }
  /// Draws them at the top of `area`, and takes their place from it. The key stands at the right.
  static void paint_heading(QPainter& painter, QRectF& area, const QString& title,
                            const QString& note,
                            const std::vector<std::pair<QString, QColor>>& key = {});

  void paintEvent(QPaintEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;

 private:
  void paint_all(QPainter& painter, QSize size);
  QSize export_size() const;
  const Spot* spot_at(QPointF point) const;

  std::vector<Spot> spots_;
};

/// Cut short to fit `box`.
void write(QPainter& painter, const QRectF& box, const QString& text, const QColor& colour,
           Qt::Alignment side = Qt::AlignLeft, Qt::TextElideMode cut = Qt::ElideRight);
void fill_round(QPainter& painter, const QRectF& box, const QColor& colour, double radius = 3);

/// A scale of colours, from 0 to 1.
using Ramp = QColor (*)(double share);
/// From near the panel's colour through blue to its opposite, so lightness alone tells the value.
QColor heat(double share);
/// With its two ends named, ending at the right of `line`.
void paint_ramp(QPainter& painter, const QRectF& line, Ramp ramp, const QString& low,
                const QString& high);

/// Of a chart's series, and of policies.
QColor series_colour(int index);

}  // namespace gantry::views
