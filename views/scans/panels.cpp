#include "views/scans/panels.h"

#include <QAction>
#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>
#include <QRegularExpression>

#include "views/common/controls.h"
#include "views/common/widgets.h"
#include "views/scans/wording.h"

namespace gantry::views {
namespace {

QLabel* selectable(const char* name, const char* role = "") {
  QLabel* label = paragraph({}, role);
  label->setObjectName(name);
  label->setTextInteractionFlags(Qt::TextSelectableByMouse);
  return label;
}

}  // namespace

QPushButton* button_for(QAction* action, const char* role) {
  auto* button = new QPushButton;
  button->setObjectName(action->objectName());
  set_role(button, role);
  const auto follow = [button, action] {
    button->setText(action->text());
    button->setAccessibleName(action->text());
    button->setEnabled(action->isEnabled());
  };
  follow();
  QObject::connect(action, &QAction::changed, button, follow);
  QObject::connect(button, &QPushButton::clicked, action, &QAction::trigger);
  return button;
}

QPushButton* button_while_enabled(QAction* action, const char* role) {
  QPushButton* button = button_for(action, role);
  if (!action->isEnabled()) button->hide();
  QObject::connect(action, &QAction::enabledChanged, button, &QPushButton::setVisible);
  return button;
}

QWidget* make_welcome(QAction* add_files, QAction* add_folder, QAction* try_samples) {
  return make_invitation("scans", "Drop brain scans here",
                         "T1-weighted MRI, as DICOM exports, NIfTI or MGZ files, or BIDS folders.\n"
                         "Gantry checks each scan, measures its structures and writes a report.\n"
                         "Your files are never changed.",
                         {button_for(add_folder), button_for(add_files), button_for(try_samples)});
}

Banner::Banner(const char* name, const std::vector<QPushButton*>& buttons)
    : text_(selectable(name)) {
  set_role(this, "banner");
  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(14, 8, 8, 8);
  row->addWidget(text_, 1);
  for (QPushButton* button : buttons) row->addWidget(button);
  hide();
}

void Banner::say(const QString& text, const char* role) {
  // Messages mark names with backticks, as for a terminal.
  static const QRegularExpression kName("`([^`]*)`");
  text_->setText(QString(text).replace(kName, "“\\1”"));
  set_role(text_, role);
  set_role(this, std::string_view(role) == "warning" ? "warning-banner" : "banner");
  setVisible(!text.isEmpty());
}

Details::Details(const std::vector<QAction*>& actions)
    : name_(selectable("details_name", "heading")),
      story_(selectable("details_story")),
      source_(selectable("details_source", "muted")) {
  named(this, "details", "The selected scan");
  set_role(this, "card");
  auto* column = new QVBoxLayout;
  column->setSpacing(4);
  for (QLabel* label : {name_, story_, source_}) column->addWidget(label);
  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(14, 12, 12, 12);
  row->addLayout(column, 1);
  for (QAction* action : actions) {
    row->addWidget(button_while_enabled(action, action == actions.back() ? "primary" : ""), 0,
                   Qt::AlignTop);
  }
  hide();
}

void Details::show_entry(const queue::Entry* entry) {
  setVisible(entry != nullptr);
  if (!entry) return;
  name_->setText(to_qt(entry->person.empty() ? entry->name : entry->person + " · " + entry->name));
  story_->setText(story_of(*entry).join('\n'));
  story_->setVisible(!story_->text().isEmpty());
  const bool has_results = entry->status == queue::Status::kDone;
  source_->setText(
      to_qt("From " + entry->source + (has_results ? "\nResults in " + entry->results : "")));
}

}  // namespace gantry::views
