#include "views/tuning/grid.h"

#include <QClipboard>
#include <QHeaderView>
#include <QStyledItemDelegate>
#include <cmath>

#include "core/base/error.h"
#include "core/tuning/table_text.h"
#include "views/tuning/stage_model.h"

namespace gantry::views {
namespace {

using tuning::kAtMostField;

constexpr int kRowHeight = 40, kWidestName = 150;
constexpr double kPixelsPerPercent = 2, kPixelsPerTask = 12;

/// What a cell shows.
struct Look {
  QString figure{}, amount{}, words{};
  bool is_set = false;
  double share = 0;
  std::optional<double> need{}, used{};  ///< Shares.
  std::optional<tuning::Fault> fault{};
};

QString percent(double share) {
  const double value = 100 * share;
  return value > 0 && value < 0.05 ? "<0.1%" : QString::number(std::round(10 * value) / 10) + '%';
}

Look look_of_limit(const Draft& draft, int stage) {
  const int most = draft.table().rules.at_most[stage];
  if (most == 0) return {.figure = "any", .words = "may run in any number at once."};
  return {QString::number(most), "at once", QString("runs at most %1 at once on a node.").arg(most),
          true};
}

Look look_of(const Draft& draft, int stage, int field) {
  if (field == kAtMostField) return look_of_limit(draft, stage);
  const Column column = kColumns[field];
  const tuning::Gauge& gauge = draft.gauge();
  const std::optional<Cell>& cell = draft.table().rows[stage][column];
  const Cell need = gauge.need(stage, column), given = cell.value_or(need);
  const std::int64_t capacity = gauge.capacity(column);
  const auto amount = [&](Cell own) {
    return to_qt(tuning::format_amount(column, own.of(capacity)));
  };
  Look look{.is_set = cell.has_value(), .fault = gauge.fault(stage, column, cell)};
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

class GridModel : public StageModel {
 public:
  GridModel(Draft& draft, Grid* grid) : StageModel(draft, grid), grid_(grid) {
    connect(&draft, &Draft::changed, this, &GridModel::change_edited);
  }

  int columnCount(const QModelIndex&) const override { return tuning::kFieldCount; }
  Qt::ItemFlags flags(const QModelIndex& cell) const override {
    return StageModel::flags(cell) | Qt::ItemIsEditable;
  }

  QVariant headerData(int section, Qt::Orientation side, int role) const override {
    constexpr std::array kTitles{"CPU", "Memory", "GPU", "GPU mem.", "Disk", "Network", "At most"};
    if (side == Qt::Vertical) return stage_heading(section, role);
    return role == Qt::DisplayRole ? kTitles.at(section) : QVariant();
  }

  QVariant data(const QModelIndex& cell, int role) const override {
    if (role == Qt::EditRole)
      return to_qt(tuning::field_text(draft().table(), cell.row(), cell.column()));
    if (role != Qt::DisplayRole && role != Qt::ToolTipRole && role != Qt::AccessibleTextRole)
      return {};
    const Look look = look_of(draft(), cell.row(), cell.column());
    const QString words = name(cell.row()) + ' ' + look.words;
    return role == Qt::DisplayRole   ? look.figure
           : role == Qt::ToolTipRole ? plain_tooltip(words)
                                     : words;
  }

  bool setData(const QModelIndex& cell, const QVariant& text, int) override try {
    Table table = draft().table();
    tuning::set_field(table, cell.row(), cell.column(), text.toString().toStdString());
    draft().edit(table);
    return true;
  } catch (const Error& error) {
    Q_EMIT grid_->refused(to_qt(error.what()));
    return false;
  }

 private:
  /// To paint all cells would take a good part of a drag's time.
  void change_edited() {
    if (!draft().is_open()) return;
    const Table& table = draft().table();
    const Table before = tuning::sized(std::exchange(shown_, table), draft().stage_count());
    for (int stage = 0; stage < draft().stage_count(); ++stage) {
      for (int field = 0; field < tuning::kFieldCount; ++field) {
        if (tuning::field_text(before, stage, field) == tuning::field_text(table, stage, field))
          continue;
        Q_EMIT dataChanged(index(stage, field), index(stage, field));
      }
    }
  }

  Grid* grid_;
  Table shown_;
};

class Painter : public QStyledItemDelegate {
 public:
  Painter(const Draft& draft, QObject* parent) : QStyledItemDelegate(parent), draft_(draft) {}

  void paint(QPainter* painter, const QStyleOptionViewItem& option,
             const QModelIndex& cell) const override {
    const Look look = look_of(draft_, cell.row(), cell.column());
    const Theme& colours = theme();
    const QRectF box = QRectF(option.rect).adjusted(1.5, 1.5, -1.5, -1.5);
    const QColor tone = !look.fault              ? colours.accent
                        : look.fault->never_runs ? colours.bad
                                                 : colours.warning;
    // The root keeps small shares apart, and the text can be read on the hottest.
    const double heat =
        look.fault ? 0.16 : std::sqrt(std::min(look.share, 1.0)) * (look.is_set ? 0.5 : 0.2);
    const bool is_selected = option.state.testFlag(QStyle::State_Selected);
    painter->save();
    painter->setRenderHint(QPainter::Antialiasing);
    painter->setPen(is_selected  ? QPen(colours.text, 1.5)
                    : look.fault ? QPen(tone)
                                 : QPen(Qt::NoPen));
    painter->setBrush(blend(blend(colours.panel, colours.window, 0.6), tone, heat));
    painter->drawRoundedRect(box, 4, 4);

    QFont font = option.font;
    font.setWeight(look.is_set ? QFont::Medium : QFont::Normal);
    font.setItalic(!look.is_set);
    painter->setFont(font);
    painter->setPen(look.fault ? tone : look.is_set ? colours.text : colours.muted);
    painter->drawText(box.adjusted(0, 1, 0, look.amount.isEmpty() ? 0 : -19), Qt::AlignCenter,
                      look.figure);
    font.setPixelSize(10);
    font.setWeight(QFont::Normal);
    painter->setFont(font);
    painter->drawText(box.adjusted(0, 17, 0, -6), Qt::AlignCenter,
                      !look.fault              ? look.amount
                      : look.fault->never_runs ? "never runs"
                                               : "below need");
    if (look.need) paint_use(*painter, box.adjusted(5, box.height() - 5, -5, -3), look);
    painter->restore();
  }

 private:
  /// A bar for the measured use, and a tick for the need.
  static void paint_use(QPainter& painter, const QRectF& track, const Look& look) {
    const auto length = [&](double share) { return track.width() * std::min(share, 1.0); };
    QColor faint = theme().text;
    faint.setAlphaF(0.1F);
    painter.fillRect(track, faint);
    painter.fillRect(QRectF(track.topLeft(), QSizeF(length(look.used.value_or(0)), track.height())),
                     theme().good);
    painter.fillRect(QRectF(track.left() + length(*look.need) - 0.75, track.top() - 1, 1.5, 4),
                     theme().muted);
  }

  const Draft& draft_;
};

}  // namespace

Grid::Grid(Draft& draft) : draft_(draft) {
  named(this, "grid", "Restriction table");
  setModel(new GridModel(draft, this));
  setItemDelegate(new Painter(draft, this));
  setShowGrid(false);
  setCornerButtonEnabled(false);
  setTabKeyNavigation(false);
  setSelectionMode(ContiguousSelection);
  setVerticalScrollMode(ScrollPerPixel);
  horizontalHeader()->setSectionResizeMode(QHeaderView::Stretch);
  horizontalHeader()->setHighlightSections(false);
  verticalHeader()->setSectionResizeMode(QHeaderView::Fixed);
  verticalHeader()->setDefaultSectionSize(kRowHeight);
  verticalHeader()->setHighlightSections(false);
  verticalHeader()->setMaximumWidth(kWidestName);
  viewport()->setCursor(Qt::SizeHorCursor);
}

std::pair<QString, const char*> Grid::description() const {
  const QModelIndex cell = currentIndex();
  if (!cell.isValid()) {
    return {
        "Drag a cell sideways, or type 25% or 2 GiB. Cells in italics are empty, and show the "
        "need. Under each, the tick is the need and the bar is the measured use.",
        "muted"};
  }
  const auto fault = look_of(draft_, cell.row(), cell.column()).fault;
  return {cell.data(Qt::AccessibleTextRole).toString(), !fault              ? "muted"
                                                        : fault->never_runs ? "bad"
                                                                            : "warning"};
}

double Grid::value_of(const QModelIndex& cell) const {
  if (cell.column() == kAtMostField) return draft_.table().rules.at_most[cell.row()];
  const Column column = kColumns[cell.column()];
  const tuning::Gauge& gauge = draft_.gauge();
  return 100 * gauge.share(column, draft_.table().rows[cell.row()][column].value_or(
                                       gauge.need(cell.row(), column)));
}

Table Grid::with_value(const QModelIndex& cell, double value) const {
  Table table = draft_.table();
  const std::int64_t whole = std::max(0L, std::lround(value));
  if (cell.column() == kAtMostField) {
    table.rules.at_most[cell.row()] = std::min(whole, kWhole);
  } else {
    table.rows[cell.row()][kColumns[cell.column()]] =
        Cell{std::min(whole * kWhole / 100, kWhole), true};
  }
  return table;
}

void Grid::mousePressEvent(QMouseEvent* event) {
  QTableView::mousePressEvent(event);
  const QModelIndex cell = indexAt(event->pos());
  if (cell.isValid() && event->button() == Qt::LeftButton && !event->modifiers()) {
    drag_ = {cell, event->pos().x(), value_of(cell)};
  }
}

void Grid::mouseMoveEvent(QMouseEvent* event) {
  if (!drag_ || !drag_->cell.isValid()) return QTableView::mouseMoveEvent(event);
  const int distance = event->pos().x() - drag_->from_x;
  drag_->has_moved |= std::abs(distance) >= QApplication::startDragDistance() / 2;
  if (!drag_->has_moved) return;
  const double pixels = drag_->cell.column() == kAtMostField ? kPixelsPerTask : kPixelsPerPercent;
  const Table table = with_value(drag_->cell, drag_->from_value + distance / pixels);
  if (!tuning::are_equal(table, draft_.table()))
    draft_.edit(table, std::exchange(drag_->has_edited, true));
}

void Grid::mouseReleaseEvent(QMouseEvent* event) {
  drag_.reset();
  QTableView::mouseReleaseEvent(event);
}

void Grid::keyPressEvent(QKeyEvent* event) {
  const QModelIndex cell = currentIndex();
  const int key = event->key();
  if (!draft_.is_open() || state() == EditingState) return QTableView::keyPressEvent(event);
  if (event->matches(QKeySequence::Paste)) return paste();
  if (event->matches(QKeySequence::Copy)) return copy();
  if (key == Qt::Key_Delete || key == Qt::Key_Backspace) {
    Table table = draft_.table();
    for (const QModelIndex& own : selectedIndexes())
      tuning::set_field(table, own.row(), own.column(), "");
    draft_.edit(table);
  } else if (cell.isValid() && (key == Qt::Key_Plus || key == Qt::Key_Minus)) {
    draft_.edit(with_value(cell, value_of(cell) + (key == Qt::Key_Plus ? 1 : -1)));
  } else if (cell.isValid() && (key == Qt::Key_Return || key == Qt::Key_Enter)) {
    edit(cell);
  } else {
    QTableView::keyPressEvent(event);
  }
}

void Grid::copy() const {
  QString text;
  const QItemSelectionRange block = selectionModel()->selection().value(0);
  for (int row = block.top(); block.isValid() && row <= block.bottom(); ++row) {
    for (int field = block.left(); field <= block.right(); ++field) {
      text += to_qt(tuning::field_text(draft_.table(), row, field)) +
              (field == block.right() ? '\n' : '\t');
    }
  }
  QApplication::clipboard()->setText(text);
}

void Grid::paste() try {
  const QString text = QApplication::clipboard()->text();
  if (text.isEmpty()) return;
  const QItemSelectionRange block = selectionModel()->selection().value(0);
  draft_.edit(tuning::pasted(draft_.table(), text.toStdString(), std::max(block.top(), 0),
                             std::max(block.left(), 0), draft_.workflow().stage_names()));
} catch (const Error& error) {
  Q_EMIT refused(to_qt(error.what()));
}

}  // namespace gantry::views
