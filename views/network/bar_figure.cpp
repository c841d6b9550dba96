#include "views/network/bar_figure.h"

#include <QMouseEvent>
#include <QPainter>
#include <QPainterStateGuard>

#include "core/model/round_step.h"
#include "views/common/theme.h"
#include "views/common/widgets.h"
#include "views/timeline/scene.h"

namespace gantry::views {
namespace {

constexpr double kBarScaleWidth = 66, kNarrowestParted = 5;

}  // namespace

void BarFigure::set_chart(Chart chart) {
  chart_ = std::move(chart);
  update();
}

void BarFigure::set_cursor(std::optional<double> time) {
  if (std::exchange(cursor_, time) != time) update();
}

double BarFigure::x_of(double bars) const {
  return plot_.left() + plot_.width() * bars / chart_.bars();
}

void BarFigure::paint(QPainter& painter, QRectF area) {
  std::vector<std::pair<QString, QColor>> key;
  for (const Chart::Series& series : chart_.series) {
    if (chart_.series.size() > 1) key.emplace_back(to_qt(series.name), series_colour(key.size()));
  }
  paint_heading(painter, area, to_qt(chart_.title), to_qt(chart_.note), key);
  plot_ = area.adjusted(kBarScaleWidth, chart_.marks.empty() ? 10 : kLine - 4, -4, -kLine).toRect();
  if (chart_.bars() == 0) return write(painter, area, "None", theme().muted, Qt::AlignHCenter);
  paint_bars(painter, paint_scale(painter));
  paint_labels(painter);
  add_spot({plot_, [this](QPointF point) { return facts_at(point); }});
  if (!cursor_ || chart_.seconds == 0) return;
  const double x = std::round(x_of(chart_.bars() * std::min(*cursor_ / chart_.seconds, 1.0)));
  painter.fillRect(QRectF(x - 1, plot_.top(), 2, plot_.height()), theme().accent);
  paint_handle(painter, {x, plot_.top() + 1});
}

double BarFigure::paint_scale(QPainter& painter) const {
  constexpr double kMostSteps = 5, kRounding = 1e-5;
  const double most = chart_.total(chart_.tallest(0, chart_.bars())) * (1 - kRounding);
  const double step = most > 0 ? round_step(most / kMostSteps) : 0;
  const int steps = most > 0 ? std::ceil(most / step) : 0;
  for (int i = 0; i <= steps; i += plot_.height() < steps * kLine ? std::max(steps, 1) : 1) {
    const double y = std::round(plot_.bottom() - plot_.height() * i / std::max(steps, 1));
    painter.fillRect(QRectF(plot_.left(), y, plot_.width(), 1),
                     blend(theme().panel, theme().line, i == 0 ? 1 : 0.55));
    write(painter, {plot_.left() - kBarScaleWidth - 8, y - kLine / 2, kBarScaleWidth + 2, kLine},
          i == 0 ? "0" : to_qt(chart_.format(i * step)), theme().muted, Qt::AlignRight);
  }
  return steps * step;
}

void BarFigure::paint_bars(QPainter& painter, double top) const {
  const QPainterStateGuard guard(&painter);
  painter.setRenderHint(QPainter::Antialiasing, false);
  const int bars = chart_.bars(), columns = std::min<int>(bars, plot_.width());
  const double gap = plot_.width() / bars >= kNarrowestParted && chart_.seconds == 0 ? 1 : 0;
  for (int column = 0; column < columns; ++column) {
    const auto first_of = [&](std::int64_t index) {
      return static_cast<int>(index * bars / columns);
    };
    const auto edge = [&](int index) {
      return std::round(plot_.left() + plot_.width() * index / columns);
    };
    const int bar = chart_.tallest(first_of(column), first_of(column + 1));
    double base = plot_.bottom(), sum = 0;
    for (int index = 0; index < std::ssize(chart_.series); ++index) {
      if (chart_.series[index].values[bar] <= 0) continue;
      sum += chart_.series[index].values[bar];
      // No value is too small to see.
      const double y = plot_.bottom() - std::ceil(plot_.height() * std::min(sum / top, 1.0));
      painter.fillRect(QRectF(QPointF(edge(column), y), QPointF(edge(column + 1) - gap, base)),
                       blend(theme().panel, series_colour(index), scrub ? 0.55 : 1));
      base = y;
    }
  }
}

void BarFigure::paint_labels(QPainter& painter) const {
  double widest = 0;
  for (const auto& [at, text] : chart_.ticks) {
    widest =
        std::max<double>(widest, painter.fontMetrics().horizontalAdvance(to_qt(text)) + kLine / 2);
  }
  const int count = chart_.ticks.size();
  const int stride =
      count < 2 ? 1 : std::ceil(widest / (x_of(chart_.ticks[1].at) - x_of(chart_.ticks[0].at)));
  for (int i = 0; i < count; i += std::max(stride, 1)) {
    const double x = std::round(x_of(chart_.ticks[i].at));
    painter.fillRect(QRectF(x, plot_.bottom(), 1, 4), theme().line);
    write(painter,
          {std::min(x - widest / 2, plot_.right() + kLine - widest), plot_.bottom() + 2, widest,
           kLine},
          to_qt(chart_.ticks[i].text), theme().muted, Qt::AlignHCenter);
  }
  for (auto mark = chart_.marks.begin(); mark != chart_.marks.end(); ++mark) {
    const double x = std::round(x_of(mark->at)) + 0.5, top = plot_.top() - kLine + 4;
    const double next = mark + 1 == chart_.marks.end() ? plot_.right() : x_of(mark[1].at);
    painter.setPen(QPen(theme().warning, 1, Qt::DashLine));
    painter.drawLine(QLineF(x, top + 2, x, plot_.bottom()));
    write(painter, {x + 4, top, next - x - 6, kLine - 4}, to_qt(mark->text), theme().warning);
  }
}

Facts BarFigure::facts_at(QPointF point) const {
  if (chart_.bars() == 0) return {};
  const auto bar_at = [&](double x) {
    return std::clamp<int>((x - plot_.left()) / plot_.width() * chart_.bars(), 0,
                           chart_.bars() - 1);
  };
  const int bar = chart_.tallest(bar_at(point.x()), bar_at(point.x() + 1));
  Facts facts{chart_.name_of_bar(bar)};
  for (const auto& [name, values] : chart_.series)
    facts.list.push_back({name, chart_.format(values[bar])});
  return facts;
}

void BarFigure::mousePressEvent(QMouseEvent* event) { mouseMoveEvent(event); }

void BarFigure::mouseMoveEvent(QMouseEvent* event) {
  if (!scrub || !event->buttons().testFlag(Qt::LeftButton)) return Figure::mouseMoveEvent(event);
  scrub(chart_.seconds *
        std::clamp((event->position().x() - plot_.left()) / plot_.width(), 0.0, 1.0));
}

}  // namespace gantry::views
