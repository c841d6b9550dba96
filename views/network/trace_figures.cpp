#include "views/network/trace_figures.h"

#include <QPainter>
#include <cmath>

#include "core/model/round_step.h"
#include "core/network/quantities.h"
#include "views/common/theme.h"
#include "views/common/widgets.h"

namespace gantry::views {
namespace {

using network::PolicyResult;

constexpr double kScaleWidth = 42, kTickSpacing = 30, kMarker = 5.5;
constexpr double kTableWidth = 322, kNumberWidth = 66;
/// The axis of slow-downs is logarithmic, and starts with all that is smaller than this.
constexpr double kLeastSlowdown = 1e-4;

QString percent(double share) { return to_qt(network::format_percentage(share)); }

/// A shape as well as a colour, for readers who cannot tell colours apart. A bound is hollow.
void paint_marker(QPainter& painter, QPointF at, network::PowerPolicy::Kind kind) {
  using enum network::PowerPolicy::Kind;
  constexpr std::array kColours{5, 4, 1, 3, 0, 2};  // By kind.
  const QColor colour = series_colour(kColours.at(static_cast<int>(kind)));
  const double r = kMarker;
  painter.setPen(kind == kClairvoyant ? QPen(colour, 2) : QPen(theme().panel, 0.8));
  painter.setBrush(kind == kClairvoyant ? QBrush() : colour);
  const auto polygon = [&](const QPolygonF& corners) {
    painter.drawPolygon(corners.translated(at));
  };
  if (kind == kAlwaysOn) return polygon(QRectF(-r + 1, -r + 1, 2 * r - 2, 2 * r - 2));
  if (kind == kAtOnce) return polygon({{-r, r - 1}, {r, r - 1}, {0, -r - 1}});
  if (kind == kTimer) return polygon({{-r, 1 - r}, {r, 1 - r}, {0, r + 1}});
  if (kind == kPerfBound) return polygon({{-r, 0}, {0, -r - 1}, {r, 0}, {0, r + 1}});
  painter.drawEllipse(at, kind == kAuto ? r : r + 1.5, kind == kAuto ? r : r + 1.5);
}

}  // namespace

void MatrixFigure::paint(QPainter& painter, QRectF area) {
  if (!focus.analysis) return;
  const network::Matrix& matrix = focus.analysis->character.matrix;
  paint_heading(painter, area, accessibleName(), "with collectives");
  if (matrix.side == 0) return;
  const auto bytes_in = [&](int cell) {
    return matrix.point_to_point[cell] + matrix.collective[cell];
  };
  const int cells = matrix.side * matrix.side;
  std::int64_t most = 0;
  for (int cell = 0; cell < cells; ++cell) most = std::max(most, bytes_in(cell));
  paint_ramp(
      painter, {area.left(), area.top() - kLine - 2, area.width(), kLine},
      [](double share) { return heat(std::sqrt(share)); }, "0", to_qt(format_size({most})));

  const double side =
      std::floor(std::min(area.width() - 2 * kScaleWidth, area.height() - 2 * kLine - 4));
  const QRectF plot(std::round(area.center().x() - side / 2), area.top() + 2 * kLine, side, side);
  const double step = side / matrix.side, gap = step >= 8 ? 1 : 0;
  const auto edge = [&](int index) { return std::round(index * step); };
  painter.setRenderHint(QPainter::Antialiasing, false);
  painter.fillRect(plot, blend(theme().panel, theme().window, 0.7));
  for (int cell = 0; cell < cells; ++cell) {
    if (bytes_in(cell) == 0) continue;
    const int row = cell / matrix.side, column = cell % matrix.side;
    const QSizeF size(std::max(edge(column + 1) - edge(column) - gap, 1.0),
                      std::max(edge(row + 1) - edge(row) - gap, 1.0));
    painter.fillRect(QRectF(plot.topLeft() + QPointF(edge(column), edge(row)), size),
                     heat(std::sqrt(1.0 * bytes_in(cell) / most)));
  }
  const int stride = round_step(std::max(kTickSpacing * (step > kLine ? 0 : 1) / step, 1.0));
  for (int index = 0; index < matrix.side; index += stride) {
    const QString rank = QString::number(index * matrix.ranks_per_cell);
    const double middle = (index + 0.5) * step;
    write(painter, {plot.left() + middle - kScaleWidth / 2, plot.top() - kLine, kScaleWidth, kLine},
          rank, theme().muted, Qt::AlignHCenter);
    write(painter,
          {plot.left() - kScaleWidth - 6, plot.top() + middle - kLine / 2, kScaleWidth, kLine},
          rank, theme().muted, Qt::AlignRight);
  }
  write(painter, {plot.left(), area.top() + 2, side, kLine}, "Receiver", theme().text,
        Qt::AlignHCenter);
  painter.rotate(-90);
  write(painter, {-plot.bottom(), plot.left() - kScaleWidth - kLine / 2, side, kLine}, "Sender",
        theme().text, Qt::AlignHCenter);
  add_spot({plot, [analysis = focus.analysis, plot, step](QPointF point) {
              const auto index = [&](double pixels) {
                return std::clamp<int>(pixels / step, 0, analysis->character.matrix.side - 1);
              };
              return facts_of_cell(analysis->character, index(point.y() - plot.top()),
                                   index(point.x() - plot.left()));
            }});
}

void PolicyFigure::paint(QPainter& painter, QRectF area) {
  if (!focus.analysis) return;
  paint_heading(painter, area, "Link energy saved against slow-down", "simulated");
  paint_plot(painter, area.adjusted(0, 0, -kTableWidth - kLine, 0));
  paint_table(painter, area.adjusted(area.width() - kTableWidth, 0, 0, 0));
}

void PolicyFigure::add_policy_spot(const QRectF& box, int policy) {
  add_spot({box,
            [analysis = focus.analysis, policy](QPointF) {
              return facts_of_policy(analysis->policies[policy]);
            },
            [this, policy] { select_(policy); }});
}

void PolicyFigure::paint_plot(QPainter& painter, QRectF area) {
  constexpr int kQuarters = 4;
  const std::vector<PolicyResult>& results = focus.analysis->policies;
  const QRectF plot = area.adjusted(kScaleWidth, kLine / 2, -kMarker, -2 * kLine + 2).toRect();
  double slowest = 10 * focus.slowdown_limit, least = 0;
  for (const PolicyResult& result : results) {
    slowest = std::max(slowest, result.slowdown);
    least = std::clamp(std::floor(result.link_energy_saved * kQuarters) / kQuarters, -1.0, least);
  }
  const int decades = std::ceil(std::log10(slowest / kLeastSlowdown) - 1e-9);
  const auto at = [&](double slowdown, double saved) {
    return QPointF(
        plot.left() + plot.width() * std::log10(std::max(slowdown / kLeastSlowdown, 1.0)) / decades,
        plot.bottom() - plot.height() * (std::max(saved, least) - least) / (1 - least));
  };
  const double limit = at(focus.slowdown_limit, 0).x();
  painter.fillRect(QRectF(QPointF(limit, plot.top()), plot.bottomRight()),
                   blend(theme().panel, theme().bad, 0.07));
  for (int quarter = std::lround(least * kQuarters); quarter <= kQuarters; ++quarter) {
    const double y = std::round(at(0, 1.0 * quarter / kQuarters).y());
    painter.fillRect(QRectF(plot.left(), y, plot.width(), 1),
                     blend(theme().panel, theme().line, quarter == 0 ? 1 : 0.55));
    write(painter, {area.left(), y - kLine / 2, kScaleWidth - 8, kLine},
          QString("%1%").arg(100 * quarter / kQuarters), theme().muted, Qt::AlignRight,
          Qt::ElideNone);
  }
  for (int decade = 0; decade <= decades;
       decade += std::ceil(decades * kScaleWidth / std::max(plot.width(), 1.0))) {
    const double slowdown = kLeastSlowdown * std::pow(10, decade);
    write(painter, {at(slowdown, 0).x() - kScaleWidth, plot.bottom() + 4, 2 * kScaleWidth, kLine},
          QString(decade == 0 ? "≤%1%" : "%1%").arg(100 * slowdown), theme().muted,
          Qt::AlignHCenter);
  }
  write(painter, {plot.left(), plot.bottom() + kLine, plot.width(), kLine}, "Slow-down",
        theme().muted, Qt::AlignHCenter);
  write(painter, {QPointF(limit, plot.bottom() - kLine), plot.bottomRight()}, "too slow",
        theme().bad, Qt::AlignHCenter);
  for (int policy = 0; policy < std::ssize(results); ++policy) {
    const QPointF place = at(results[policy].slowdown, results[policy].link_energy_saved);
    paint_marker(painter, place, results[policy].policy.kind);
    add_policy_spot(QRectF(place, place).adjusted(-kMarker, -kMarker, kMarker, kMarker), policy);
  }
}

void PolicyFigure::paint_table(QPainter& painter, QRectF area) {
  const std::vector<PolicyResult>& results = focus.analysis->policies;
  const auto cell = [&](const QRectF& row, int column, const QString& text, const QColor& colour) {
    write(painter,
          {row.right() - (3 - column) * kNumberWidth - 6, row.top(), kNumberWidth, row.height()},
          text, colour, Qt::AlignRight);
  };
  QRectF row(area.topLeft(), QSizeF(area.width(), kLine - 6));
  for (const auto& titles :
       {std::array{"Slow-", "Saved on", "Saved"}, {"down", "links", "in all"}}) {
    for (int column = 0; column < 3; ++column) cell(row, column, titles[column], theme().muted);
    row.translate(0, row.height());
  }
  row.translate(0, 4);
  row.setHeight(std::min(kLine + 6, (area.bottom() - kLine - row.top()) / results.size()));
  for (int policy = 0; policy < std::ssize(results); ++policy) {
    const PolicyResult& result = results[policy];
    if (policy == focus.policy)
      fill_round(painter, row, blend(theme().panel, theme().accent, 0.14), 4);
    paint_marker(painter, {row.left() + 2 * kMarker, row.center().y()}, result.policy.kind);
    write(painter, row.adjusted(4 * kMarker, 0, -2.7 * kNumberWidth, 0),
          to_qt(name_of(result.policy)) + (policy == focus.analysis->recommended ? " ★" : ""),
          theme().text, Qt::AlignLeft, Qt::ElideMiddle);
    cell(row, 0, percent(result.slowdown),
         result.slowdown > focus.slowdown_limit ? theme().bad : theme().text);
    cell(row, 1, percent(result.link_energy_saved),
         result.link_energy_saved < 0 ? theme().bad : theme().text);
    cell(row, 2, percent(result.system_energy_saved),
         result.system_energy_saved < 0 ? theme().bad : theme().text);
    add_policy_spot(row, policy);
    row.translate(0, row.height());
  }
  write(painter, {row.left() + 6, row.top(), row.width(), kLine},
        "★ recommended. Clairvoyant is only a bound.", theme().muted);
}

}  // namespace gantry::views
