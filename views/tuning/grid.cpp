#include "views/tuning/grid.h"

#include <QClipboard>
#include <QHeaderView>
#include <QStyledItemDelegate>
#include <cmath>

#include "core/base/error.h"
#include "core/tuning/table_text.h"
#include "views/tuning/cell_look.h"
#include "views/tuning/stage_model.h"

namespace gantry::views {
namespace {

using tuning::kAtMostField;

constexpr int kRowHeight = 40, kWidestName = 150;
constexpr double kPixelsPerPercent = 2, kPixelsPerTask = 12;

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
    const CellLook look = look_of_cell(draft(), cell.row(), cell.column());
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
        const bool is_same =
            field == kAtMostField
                ? before.rules.at_most[stage] == table.rules.at_most[stage]
                : before.rows[stage][kColumns[field]] == table.rows[stage][kColumns[field]];
        if (!is_same) Q_EMIT dataChanged(index(stage, field), index(stage, field));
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
    paint_cell(*painter, option, look_of_cell(draft_, cell.row(), cell.column()));
  }

 private:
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
  const auto fault = look_of_cell(draft_, cell.row(), cell.column()).fault;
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
