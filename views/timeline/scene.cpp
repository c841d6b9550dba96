#include "views/timeline/scene.h"

#include <QApplication>
#include <QPainter>

#include <QPainterStateGuard>
#include "core/model/timeline_axis.h"
#include "views/common/theme.h"
#include "views/common/widgets.h"

namespace gantry::views {
namespace {

constexpr int kMargin = 12, kSwatch = 10, kLegendLine = 20, kLegendGap = 12, kTickSpacing = 96;

void paint_legend(QPainter& painter, const Legend& legend) {
  painter.setPen(theme().text);
  for (const auto& [text, colour, look, at] : legend.entries) {
    const QRect swatch(at + QPoint(0, (kLegendLine - kSwatch) / 2), QSize(kSwatch, kSwatch));
    if (colour.isValid()) {
      painter.fillRect(look == Look::kRepeated ? swatch.adjusted(0, 3, 0, -4) : swatch, colour);
    }
    painter.drawText(
        QRect(at + QPoint(colour.isValid() ? kSwatch + 4 : 0, 0), QSize(0, kLegendLine)),
        Qt::AlignVCenter | Qt::TextDontClip | Qt::TextSingleLine, text);
  }
}

void paint_axis(QPainter& painter, const Scene& scene) {
  const Frame& frame = scene.frame;
  const TimeScale& scale = scene.scale;
  const int base = frame.axis_top + Frame::kAxisHeight;
  painter.setPen(theme().muted);
  for (const auto& [time, label] :
       ticks_between(scale.time_at(Frame::kLeft), scale.time_at(frame.right()),
                     scale.length_of(kTickSpacing))) {
    const int x = std::lround(scale.x_of(time));
    painter.fillRect(x, base - 16, 1, frame.bottom - base + 16,
                     blend(theme().panel, theme().line, 0.55));
    const QString text = to_qt(label);
    if (x + 4 + painter.fontMetrics().horizontalAdvance(text) < frame.width) {
      painter.drawText(x + 4, base - 6, text);
    }
  }
  painter.fillRect(0, base, frame.width, 1, theme().line);
  if (!scene.gantt.survey->timeline->is_prediction) return;
  painter.setPen(theme().accent);
  painter.drawText(kMargin, base - 6, "Predicted");
}

void paint_markers(QPainter& painter, const Scene& scene) {
  const Frame& frame = scene.frame;
  const int top = frame.rows_top - Frame::kMarkerHeight;
  std::map<int, const Marker*> by_pixel;
  for (const Marker& marker : scene.gantt.survey->timeline->markers) {
    const double x = scene.scale.x_of(marker.time);
    if (x >= Frame::kLeft && x <= frame.right()) by_pixel.try_emplace(std::lround(x), &marker);
  }
  painter.setPen(QPen(theme().warning, 1, Qt::DashLine));
  for (auto next = by_pixel.begin(); next != by_pixel.end();) {
    const auto [x, marker] = *next++;
    painter.drawLine(QLineF(x + 0.5, top + 1, x + 0.5, frame.bottom));
    const int room = (next == by_pixel.end() ? frame.width : next->first) - x - 6;
    painter.drawText(x + 4, frame.rows_top - 3,
                     painter.fontMetrics().elidedText(to_qt(marker->text), Qt::ElideRight, room));
  }
}

void paint_range_and_cursor(QPainter& painter, const Scene& scene) {
  const Frame& frame = scene.frame;
  const int top = frame.axis_top + Frame::kAxisHeight;
  const auto line_at = [&](Duration time, int width) {
    const double x = scene.scale.x_of(time);
    if (x < Frame::kLeft - 1 || x > frame.right() + 1) return;
    painter.fillRect(std::lround(x), top, width, frame.bottom - top, theme().accent);
  };
  if (const auto& range = scene.selection.range) {
    const auto x_of = [&](Duration time) {
      return std::clamp<double>(scene.scale.x_of(time), Frame::kLeft, frame.right());
    };
    QColor veil = theme().accent;
    veil.setAlphaF(0.14F);
    painter.fillRect(
        QRectF(QPointF(x_of(range->from), top), QPointF(x_of(range->to), frame.bottom)), veil);
    line_at(range->from, 1);
    line_at(range->to, 1);
  }
  if (!scene.cursor) return;
  line_at(*scene.cursor, 2);
  if (const double x = std::round(scene.scale.x_of(*scene.cursor)) + 1;
      x >= Frame::kLeft && x <= frame.right() + 1) {
    paint_handle(painter, {x, top + 1.0});
  }
}

}  // namespace

Legend::Legend(const Survey& survey, int width) {
  constexpr int kLongestName = 140, kMostLines = 2;
  const QFontMetrics metrics(chart_font());
  QPoint at(kMargin, kMargin / 2);
  const auto add = [&](const QString& name, QColor colour, Look look = Look::kPlain) {
    const QString text = metrics.elidedText(name, Qt::ElideRight, kLongestName);
    const int length = kSwatch + 4 + metrics.horizontalAdvance(text);
    if (at.x() + length > width - kMargin) at = {kMargin, at.y() + kLegendLine};
    entries.push_back({text, colour, look, at});
    at.rx() += length + kLegendGap;
  };
  const int stages = survey.stages.names.size();
  for (int stage = 0; stage < stages; ++stage) {
    if (at.y() >= (kMostLines - 1) * kLegendLine && at.x() > width / 2) {
      add(QString("and %1 more").arg(stages - stage), {});
      break;
    }
    add(to_qt(survey.stages.names[stage]), stage_colour(stage));
  }
  if (!survey.arrows.empty()) add("—● message", {});
  if (survey.has_failed) add("× failed", bar_colour(0, Look::kFailed));
  if (survey.has_stopped) add("stopped", bar_colour(0, Look::kStopped));
  if (survey.has_repeats) add("repeated", theme().text, Look::kRepeated);
  height = at.y() + kLegendLine;
}

QRectF Scene::box_of(const Bar& bar) const {
  const auto x_of = [&](Duration time) {
    return std::clamp<double>(scale.x_of(time), 0, frame.width + kMargin);
  };
  const int top = frame.rows_top - scroll + frame.row_top(gantt, gantt.row_of(bar.item));
  return {QPointF(x_of(bar.start), top), QPointF(x_of(bar.end), top + frame.row_height)};
}

void Scene::stripe(QPainter& painter, const QRect& area) const {
  if (!gantt.survey->timeline->is_prediction) return;
  QColor colour = theme().panel;
  colour.setAlphaF(theme().is_dark ? 0.45F : 0.9F);
  painter.fillRect(area, QBrush(colour, Qt::BDiagPattern));
}

QFont chart_font() {
  QFont font = QApplication::font();
  font.setPixelSize(12);
  return font;
}

void paint_handle(QPainter& painter, QPointF tip) {
  const QPainterStateGuard guard(&painter);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(Qt::NoPen);
  painter.setBrush(theme().accent);
  painter.drawPolygon(QPolygonF{tip, tip + QPointF(-5, -7), tip + QPointF(5, -7)});
}

QColor bar_colour(int stage, Look look) {
  // Darker than every stage, so that they stand out without their hue too.
  if (look == Look::kFailed) return 0xc4122a;
  if (look == Look::kStopped) return 0x5d6878;
  const QColor colour = stage < 0 ? QColor(0xa9b4c4) : stage_colour(stage);
  return look == Look::kDimmed ? blend(colour, theme().panel, 0.8) : colour;
}

void paint_scene(QPainter& painter, const Scene& scene) {
  painter.setFont(chart_font());
  paint_legend(painter, scene.legend);
  paint_axis(painter, scene);
  paint_rows(painter, scene);
  paint_tracks(painter, scene);
  paint_markers(painter, scene);
  paint_range_and_cursor(painter, scene);
}

}  // namespace gantry::views
