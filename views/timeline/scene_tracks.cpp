#include <QPainter>

#include "views/common/theme.h"
#include "views/common/widgets.h"
#include "views/timeline/scene.h"

namespace gantry::views {
namespace {

constexpr int kTrackMargin = 12, kTrackSwatch = 14;

QColor used_colour() { return blend(theme().panel, theme().accent, 0.45); }
QBrush gap_brush() { return {blend(theme().panel, theme().muted, 0.6), Qt::FDiagPattern}; }
QPen capacity_pen() { return {theme().muted, 1, Qt::DashLine}; }

/// Calls `take(from, to, value)` for each run of equal values.
template <class Take>
void for_each_run(const std::vector<int>& values, Take take) {
  for (int from = 0, to = 0; from < std::ssize(values); from = to) {
    while (to < std::ssize(values) && values[to] == values[from]) ++to;
    take(from, to, values[from]);
  }
}

/// Gives whether there is a gap in view.
bool paint_curves(QPainter& painter, const Scene& scene, const Track& track, const QRect& area) {
  const double ratio = painter.device()->devicePixelRatio();
  const int count = std::lround(area.width() * ratio), height = std::lround(area.height() * ratio);
  const auto height_of = [&](std::int64_t amount) {
    return static_cast<int>(std::ceil(std::min(1.0, double(amount) / track.ceiling) * height));
  };
  // Each pixel shows the peak of its times, so that no zoom hides one.
  const TimeScale scale{scene.scale.window, 0, double(count)};
  const bool is_measured = !scene.gantt.survey->timeline->is_prediction;
  std::vector<int> used(count), reserved(count), gaps(count);
  for (int x = 0; x < count; ++x) {
    const Duration from = scale.time_at(x), to = scale.time_at(x + 1);
    used[x] = height_of(track.load.used.peak(from, to));
    reserved[x] = height_of(track.load.reserved.peak(from, to));
    gaps[x] = is_measured && used[x] == 0 && track.load.unmeasured.peak(from, to) > 0 ? height : 0;
  }

  // In the screen's own pixels, up from the track's base.
  const auto fill = [&](int from, int to, int low, int high, const auto& paint) {
    if (high <= low) return;
    painter.fillRect(QRectF(area.left() + from / ratio, area.top() + (height - high) / ratio,
                            (to - from) / ratio, (high - low) / ratio),
                     paint);
  };
  const QBrush gap = gap_brush();
  const QColor colour = used_colour(), ink = theme().text;
  for_each_run(gaps, [&](int from, int to, int top) { fill(from, to, 0, top, gap); });
  for_each_run(used, [&](int from, int to, int top) { fill(from, to, 0, top, colour); });
  scene.stripe(painter, area);
  const int stroke = std::lround(ratio);
  int before = reserved.front();
  for_each_run(reserved, [&](int from, int to, int top) {
    if (top > 0) fill(from, to, top, top + stroke, ink);
    if (top != before)
      fill(from, from + stroke, std::min(before, top), std::max(before, top) + stroke, ink);
    before = top;
  });
  return std::ranges::max(gaps) > 0;
}

void paint_key(QPainter& painter, const Scene& scene, const Track& track, int top, bool has_gaps) {
  const int middle = top + Frame::kTrackHeading / 2 + 1, base = middle + 4;
  int x = kTrackMargin;
  const auto write = [&](const QString& text, const QColor& colour) {
    painter.setPen(colour);
    painter.drawText(x, base, text);
    x = std::max(x + painter.fontMetrics().horizontalAdvance(text) + kTrackMargin, Frame::kLeft);
  };
  const auto entry = [&](const QString& text, const QBrush& brush, int height) {
    painter.fillRect(x, middle - height / 2, kTrackSwatch, height, brush);
    x += kTrackSwatch + 4;
    write(text, theme().muted);
  };
  write(to_qt(track.title), theme().text);
  if (track.column == Column::kNetwork) return entry("between all nodes", used_colour(), 10);
  if (!scene.gantt.survey->timeline->is_prediction) {
    entry("used", used_colour(), 10);
  } else if (track.load.used.peak() > 0) {
    entry("predicted use", used_colour(), 10);
  }
  entry("reserved", theme().text, 1);
  if (track.capacity > 0) {
    painter.setPen(capacity_pen());
    painter.drawLine(x, middle, x + kTrackSwatch, middle);
    entry("capacity " + to_qt(format_load(track.column, track.capacity)) +
              (track.capacity > track.ceiling ? ", above the chart" : ""),
          Qt::NoBrush, 0);
  }
  if (has_gaps) entry("not measured", gap_brush(), 10);
}

}  // namespace

void paint_tracks(QPainter& painter, const Scene& scene) {
  const Frame& frame = scene.frame;
  int index = 0;
  painter.fillRect(0, frame.rows_bottom - 1, frame.width, 1, theme().line);
  for (const Track& track : scene.gantt.survey->tracks) {
    const int top = frame.track_top(index++);
    const QRect area(Frame::kLeft, top + Frame::kTrackHeading, frame.right() - Frame::kLeft,
                     frame.track_height - Frame::kTrackHeading);
    painter.fillRect(0, top, frame.width, Frame::kTrackHeading - 2, theme().panel);
    painter.fillRect(area.left(), area.bottom() + 1, area.width(), 1, theme().line);
    const bool has_gaps = paint_curves(painter, scene, track, area);
    if (track.capacity > 0 && track.capacity <= track.ceiling) {
      const double y =
          area.bottom() + 0.5 - area.height() * (double(track.capacity) / track.ceiling);
      painter.setPen(capacity_pen());
      painter.drawLine(QLineF(area.left(), y, area.right(), y));
    }
    paint_key(painter, scene, track, top, has_gaps);
    painter.setPen(theme().muted);
    const QRect labels(0, area.top() - 3, Frame::kLeft - 8, area.height() + 4);
    painter.drawText(labels, Qt::AlignRight | Qt::AlignTop,
                     to_qt(format_load(track.column, track.ceiling)));
    if (area.height() > 2 * kTrackSwatch)
      painter.drawText(labels, Qt::AlignRight | Qt::AlignBottom, "0");
  }
}

}  // namespace gantry::views
