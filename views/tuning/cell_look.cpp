#include "views/tuning/cell_look.h"

#include <QPainter>
#include <QStyleOptionViewItem>
#include <cmath>

#include "core/tuning/table_text.h"
#include "views/common/theme.h"
#include "views/common/widgets.h"

namespace gantry::views {
namespace {

QString percent(double share) {
  const double value = 100 * share;
  return value > 0 && value < 0.05 ? "<0.1%" : QString::number(std::round(10 * value) / 10) + '%';
}

CellLook look_of_limit(const Draft& draft, int stage) {
  const int most = draft.table().rules.at_most[stage];
  if (most == 0) return {.figure = "any", .words = "may run in any number at once."};
  return {QString::number(most), "at once", QString("runs at most %1 at once on a node.").arg(most),
          true};
}

/// A bar for the measured use, and a tick for the need.
void paint_use(QPainter& painter, const QRectF& track, const CellLook& look) {
  const auto length = [&](double share) { return track.width() * std::min(share, 1.0); };
  QColor faint = theme().text;
  faint.setAlphaF(0.1F);
  painter.fillRect(track, faint);
  painter.fillRect(QRectF(track.topLeft(), QSizeF(length(look.used.value_or(0)), track.height())),
                   theme().good);
  painter.fillRect(QRectF(track.left() + length(*look.need) - 0.75, track.top() - 1, 1.5, 4),
                   theme().muted);
}

}  // namespace

CellLook look_of_cell(const Draft& draft, int stage, int field) {
  if (field == tuning::kAtMostField) return look_of_limit(draft, stage);
  const Column column = kColumns[field];
  const tuning::Gauge& gauge = draft.gauge();
  const std::optional<Cell>& cell = draft.table().rows[stage][column];
  const Cell need = gauge.need(stage, column), given = cell.value_or(need);
  const std::int64_t capacity = gauge.capacity(column);
  const auto amount = [&](Cell own) {
    return to_qt(tuning::format_amount(column, own.of(capacity)));
  };
  CellLook look{.is_set = cell.has_value(), .fault = gauge.fault(stage, column, cell)};
  if (cell || need.value > 0) {
    look.share = gauge.share(column, given);
    look.figure = capacity > 0 || given.is_share ? percent(look.share) : "no GPU";
    look.amount = capacity > 0 || !given.is_share ? amount(given) : "no GPU";
  }
  if (gauge.ignores(stage, column)) {
    look.share = 0;
    look.amount = cell ? "ignored" : "";
    look.words = "runs on the CPU here, so it ignores this column.";
    return look;
  }
  const bool is_flexible = column == Column::kCpu && gauge.step(stage).demand.useful_cores > 1;
  if (!cell && is_flexible) look.amount += '+';
  look.words = look.fault ? to_qt(look.fault->cause) + '.'
               : cell     ? QString("reserves %1, which is %2 here.").arg(look.figure, look.amount)
               : is_flexible ? "has no cell, so the policy gives it a core and any idle ones."
                             : "has no cell, so it reserves what it needs.";
  const std::vector<Amounts>& peaks = draft.found().peaks;
  if (!peaks.empty() && peaks[stage][column] > 0) {
    look.used = gauge.share(column, {peaks[stage][column]});
    look.words += QString(" Measured: up to %1 (%2).")
                      .arg(amount({peaks[stage][column]}), percent(*look.used));
  }
  if (need.value > 0) look.need = gauge.share(column, need);
  if (look.fault) return look;
  look.words +=
      need.value == 0
          ? QString(" No need is known.")
          : QString(" %1: %2.").arg(look.used ? "Safe from" : "Estimated need", amount(need));
  return look;
}

void paint_cell(QPainter& painter, const QStyleOptionViewItem& option, const CellLook& look) {
  const Theme& colours = theme();
  const QRectF box = QRectF(option.rect).adjusted(1.5, 1.5, -1.5, -1.5);
  const QColor tone = !look.fault              ? colours.accent
                      : look.fault->never_runs ? colours.bad
                                               : colours.warning;
  // The root keeps small shares apart, and the text can be read on the hottest.
  const double heat =
      look.fault ? 0.16 : std::sqrt(std::min(look.share, 1.0)) * (look.is_set ? 0.5 : 0.2);
  const bool is_selected = option.state.testFlag(QStyle::State_Selected);
  painter.save();
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(is_selected ? QPen(colours.text, 1.5) : look.fault ? QPen(tone) : QPen(Qt::NoPen));
  painter.setBrush(blend(blend(colours.panel, colours.window, 0.6), tone, heat));
  painter.drawRoundedRect(box, 4, 4);

  QFont font = option.font;
  font.setWeight(look.is_set ? QFont::Medium : QFont::Normal);
  font.setItalic(!look.is_set);
  painter.setFont(font);
  painter.setPen(look.fault ? tone : look.is_set ? colours.text : colours.muted);
  painter.drawText(box.adjusted(0, 1, 0, look.amount.isEmpty() ? 0 : -19), Qt::AlignCenter,
                   look.figure);
  font.setPixelSize(10);
  font.setWeight(QFont::Normal);
  painter.setFont(font);
  painter.drawText(box.adjusted(0, 17, 0, -6), Qt::AlignCenter,
                   !look.fault              ? look.amount
                   : look.fault->never_runs ? "never runs"
                                            : "below need");
  if (look.need) paint_use(painter, box.adjusted(5, box.height() - 5, -5, -3), look);
  painter.restore();
}

}  // namespace gantry::views
