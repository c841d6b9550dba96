// What a cell of the restriction table says, and how it is drawn.
#pragma once

#include <QString>
#include <optional>

#include "views/tuning/draft.h"

class QPainter;
class QStyleOptionViewItem;

namespace gantry::views {

struct CellLook {
  QString figure{}, amount{}, words{};
  bool is_set = false;
  double share = 0;
  std::optional<double> need{}, used{};  ///< Shares.
  std::optional<tuning::Fault> fault{};
};

CellLook look_of_cell(const Draft& draft, int stage, int field);
void paint_cell(QPainter& painter, const QStyleOptionViewItem& option, const CellLook& look);

}  // namespace gantry::views
