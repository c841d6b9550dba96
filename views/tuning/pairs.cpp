#include <QHeaderView>
#include <QShortcut>
#include <QTableView>

#include "views/tuning/panels.h"
#include "views/tuning/stage_model.h"

namespace gantry::views {
namespace {

class PairsModel : public StageModel {
 public:
  using StageModel::StageModel;

  int columnCount(const QModelIndex&) const override { return draft().stage_count(); }

  QVariant headerData(int stage, Qt::Orientation side, int role) const override {
    if (side == Qt::Vertical) return stage_heading(stage, role, QString("%1  ").arg(stage + 1));
    if (role == Qt::DisplayRole) return stage + 1;
    return role == Qt::ToolTipRole ? stage_heading(stage, role) : QVariant();
  }

  QVariant data(const QModelIndex& pair, int role) const override {
    if (role == Qt::TextAlignmentRole) return Qt::AlignCenter;
    const bool is_apart = tuning::are_apart(draft().table(), pair.row(), pair.column());
    const bool fits = draft().gauge().fit_together(draft().table(), pair.row(), pair.column());
    const QColor tone = is_apart ? theme().bad : fits ? theme().good : theme().muted;
    if (role == Qt::DisplayRole) return is_apart ? "×" : fits ? "•" : "–";
    if (role == Qt::ForegroundRole) return tone;
    if (role == Qt::BackgroundRole) return blend(theme().panel, tone, is_apart || fits ? 0.16 : 0);
    if (role != Qt::ToolTipRole && role != Qt::AccessibleTextRole) return {};
    const QString words = QString("%1 and %2 %3.")
                              .arg(name(pair.row()), name(pair.column()),
                                   is_apart ? "are kept apart"
                                   : fits   ? "may run together"
                                            : "reserve too much to run together");
    return role == Qt::ToolTipRole ? plain_tooltip(words) : words;
  }
};

}  // namespace

QWidget* make_pairs(Draft& draft) {
  constexpr int kSide = 30;
  auto* view = named(new QTableView, "pairs", "Pairs of stages that may run together");
  auto* model = new PairsModel(draft, view);
  QObject::connect(&draft, &Draft::changed, model, &PairsModel::change_all);
  view->setModel(model);
  view->setSelectionMode(QAbstractItemView::NoSelection);
  view->setTabKeyNavigation(false);
  view->setCornerButtonEnabled(false);
  for (QHeaderView* header : {view->horizontalHeader(), view->verticalHeader()}) {
    header->setMinimumSectionSize(kSide);
    header->setDefaultSectionSize(kSide);
    header->setSectionResizeMode(QHeaderView::Fixed);
  }
  const auto toggle = [&draft, view] {
    const QModelIndex pair = view->currentIndex();
    if (!pair.isValid()) return;
    Table table = draft.table();
    tuning::set_apart(table, pair.row(), pair.column(),
                      !tuning::are_apart(table, pair.row(), pair.column()));
    draft.edit(table);
  };
  QObject::connect(view, &QTableView::clicked, view, toggle);
  new QShortcut(Qt::Key_Space, view, view, toggle, Qt::WidgetShortcut);

  QLabel* key = plain_label(
      "•  may run together      ×  kept apart      –  reserve too much to fit together\n"
      "Click a pair, or press Space, to keep it apart or allow it again.",
      "muted");
  key->setWordWrap(true);
  auto* panel = new QWidget;
  auto* column = new QVBoxLayout(panel);
  column->setContentsMargins(0, 6, 0, 0);
  column->addWidget(view, 1);
  column->addWidget(key);
  return panel;
}

}  // namespace gantry::views
