#include "views/lessons/note_list.h"

#include <QGridLayout>
#include <QLabel>

#include "views/common/controls.h"
#include "views/common/widgets.h"

namespace gantry::views {
namespace {

constexpr int kLongestChip = 14;  // Letters.

}  // namespace

NoteList::NoteList(const char* name, const QString& accessible_name) {
  named(this, name, accessible_name);
  set_role(this, "notes");
  setWidgetResizable(true);
  setFocusPolicy(Qt::TabFocus);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
}

void NoteList::clear() {
  if (QWidget* old = takeWidget()) old->deleteLater();
  setWidget(new QWidget);
  widget()->setAutoFillBackground(false);
  grid_ = new QGridLayout(widget());
  grid_->setContentsMargins(12, 10, 12, 10);
  grid_->setHorizontalSpacing(8);
  grid_->setVerticalSpacing(6);
  grid_->setColumnStretch(1, 1);
  rows_ = 0;
}

void NoteList::add_row(QWidget* left, QWidget* right) {
  grid_->setRowStretch(rows_, 0);
  grid_->setRowStretch(rows_ + 1, 1);
  if (left)
    grid_->addWidget(left, rows_, 0, 1, right ? 1 : 2, right ? Qt::AlignTop : Qt::Alignment());
  if (right) grid_->addWidget(right, rows_, 1, left ? Qt::Alignment() : Qt::AlignLeft);
  ++rows_;
  // The layout would show them only after the next paint. It is off meanwhile, or each would lay
  // out all the rows again.
  grid_->setEnabled(false);
  for (QWidget* added : {left, right}) {
    if (added) added->show();
  }
  grid_->setEnabled(true);
}

void NoteList::add_heading(const QString& text) {
  QLabel* label = paragraph(text, "heading");
  label->setContentsMargins(0, rows_ > 0 ? 8 : 0, 0, 0);
  label->setIndent(0);
  add_row(label, nullptr);
}

void NoteList::add_text(const std::string& text, const char* role) {
  add_row(paragraph(to_qt(text), role), nullptr);
}

void NoteList::add_notes(const lessons::Race& race, const std::vector<lessons::Note>& notes) {
  for (const lessons::Note& note : notes) {
    const char* role = note.is_bad ? "bad" : "";
    if (note.task.empty()) {
      add_text(note.text, role);
      continue;
    }
    QString task = to_qt(note.task);
    // The end holds the scan's number.
    if (task.size() > kLongestChip)
      task = task.left(kLongestChip / 2) + "…" + task.right(kLongestChip / 2 - 1);
    QLabel* chip = plain_label(task, "chip");
    chip->setAlignment(Qt::AlignCenter);
    chip->setToolTip(plain_tooltip(to_qt(note.task)));
    chip->setStyleSheet("QLabel { background: " + to_qt(race.colour_of(note.stage)) + " }");
    add_row(chip, paragraph(to_qt(note.text), role));
  }
}

void NoteList::add_control(QWidget* control) { add_row(nullptr, control); }

}  // namespace gantry::views
