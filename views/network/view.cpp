#include "views/network/view.h"

#include <QBoxLayout>
#include <QLabel>
#include <QMenu>
#include <QPushButton>
#include <QShortcut>

#include "core/base/descriptor.h"
#include "views/common/controls.h"
#include "views/common/files.h"
#include "views/common/icons.h"
#include "views/common/widgets.h"
#include "views/network/figure.h"

namespace gantry::views {
namespace fs = std::filesystem;

View::View() : heading_(new QWidget), notice_(new Notice) {}

void View::fill_heading(const std::vector<QWidget*>& left, const std::vector<QWidget*>& right) {
  auto* row = new QHBoxLayout(heading_);
  row->setContentsMargins({});
  for (QWidget* widget : left) row->addWidget(widget);
  row->addWidget(notice_, 1);
  for (QWidget* widget : right) row->addWidget(widget);
}

QPushButton* View::make_export_button(std::function<void(QMenu&)> fill) {
  QPushButton* made = button(icon("export"), "Export", "export", "Export (Ctrl+E)", [] {});
  auto* menu = new QMenu(made);
  connect(menu, &QMenu::aboutToShow, this, [menu, fill = std::move(fill)] {
    menu->clear();
    qDeleteAll(menu->findChildren<QMenu*>(Qt::FindDirectChildrenOnly));
    fill(*menu);
  });
  made->setMenu(menu);
  made->setEnabled(false);
  new QShortcut(QKeySequence("Ctrl+E"), this, made, &QPushButton::click);
  return made;
}

void View::offer_figures(QMenu& menu, const std::vector<Figure*>& figures, const QString& name,
                         const fs::path& shown) {
  for (const QString ending : {"png", "svg"}) {
    QMenu* list = menu.addMenu("A figure as &" + ending.toUpper());
    for (Figure* figure : figures) {
      const QString proposed = name + '-' + figure->objectName() + '.' + ending;
      list->addAction(
              figure->accessibleName() + "…", this,
              [=, this] {
                if (ending == "svg") {
                  return notice().save(
                      proposed, shown,
                      [text = figure->svg()](const fs::path& file) { replace_text(file, text); });
                }
                notice().save(proposed, shown, [image = figure->picture()](const fs::path& file) {
                  save_png(image, file);
                });
              })
          ->setObjectName("export_" + figure->objectName() + '_' + ending);
    }
  }
}

QWidget* View::card_of(const std::vector<QWidget*>& widgets) {
  auto* card = new QFrame;
  set_role(card, "card");
  auto* column = new QVBoxLayout(card);
  column->setContentsMargins(1, 6, 1, 6);
  column->setSpacing(0);
  for (QWidget* widget : widgets) column->addWidget(widget, widget == widgets.front() ? 1 : 0);
  return card;
}

}  // namespace gantry::views
