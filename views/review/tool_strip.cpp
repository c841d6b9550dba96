#include "views/review/tool_strip.h"

#include <QAbstractItemView>
#include <QComboBox>
#include <QHBoxLayout>
#include <QMenu>
#include <QSlider>
#include <QSpinBox>
#include <QToolButton>

#include "views/common/widgets.h"
#include "views/review/volume_model.h"

namespace gantry::views {
namespace {

constexpr int kGroupGap = 10;

/// Gantry's published images go by the stages that make them.
QString title_of(const std::filesystem::path& file, bool is_own) {
  const std::map<std::string, const char*> kTitles{{"orig.mgz", "conform: On the 1 mm grid"},
                                                   {"nu.mgz", "bias: Without its bias field"},
                                                   {"brainmask.mgz", "label: Inside the skull"}};
  return is_own && kTitles.contains(file.filename()) ? kTitles.at(file.filename())
                                                     : to_qt(file.filename());
}

/// To its longest entry. Qt's own measure lays each out, which is slow for thousands of labels.
void widen_list(QComboBox& box) {
  constexpr int kRoomAround = 70;  // For the swatch, the padding and the scroll bar.
  int widest = 0;
  for (int i = 0; i < box.count(); ++i)
    widest = std::max(widest, box.fontMetrics().horizontalAdvance(box.itemText(i)));
  box.view()->setMinimumWidth(widest + kRoomAround);
}

}  // namespace

ToolStrip::ToolStrip(Viewing& viewing, Session& session, Commands& commands, Requests requests)
    : viewing_(viewing),
      session_(session),
      commands_(commands),
      requests_(std::move(requests)),
      label_(narrow_box("brush_label", "The label to paint", 20)),
      image_(narrow_box("image", "The image to show", 21)),
      size_(named(new QSpinBox, "brush_size", "The brush's width")),
      opacity_(named(new QSlider(Qt::Horizontal), "opacity", "The labels' opacity")) {
  auto* row = new QHBoxLayout(this);
  row->setContentsMargins({});
  row->setSpacing(3);
  add_tools(*row);
  add_history(*row);
  row->addStretch();
  add_display(*row);
  connect(&viewing, &Viewing::scans_changed, this, &ToolStrip::list_choices);
  connect(&viewing, &Viewing::changed, this, &ToolStrip::refresh);
  connect(&session, &Session::image_failed, this, [this] {
    image_->setCurrentIndex(image_->findData(to_qt(viewing_.scan()->result.image_file)));
  });
  refresh();
}

const review::Editor* ToolStrip::editor() const {
  return viewing_.scan() && viewing_.scan()->editor ? &*viewing_.scan()->editor : nullptr;
}

void ToolStrip::add_tools(QHBoxLayout& row) {
  const auto add = [&](Tool tool, const char* name, const char* text, const char* key) {
    const bool edits = tool == Tool::kBrush || tool == Tool::kEraser;
    row.addWidget(commands_.button({name, text, QKeySequence(key), name,
                                    [=, this] { viewing_.set(&Style::tool, tool); },
                                    [=, this] { return !edits || editor(); },
                                    [=, this] { return viewing_.style().tool == tool; }}));
  };
  add(Tool::kCursor, "cursor", "Move the cursor", "C");
  add(Tool::kRuler, "ruler", "Measure a length", "D");
  add(Tool::kBrush, "brush", "Paint a label", "B");
  add(Tool::kEraser, "eraser", "Erase labels", "E");
  row.addSpacing(kGroupGap);
  row.addWidget(label_);
  row.addWidget(commands_.button({"pick", "Paint with the label at the cursor", Qt::Key_I, "pick",
                                  [this] {
                                    const review::Label found =
                                        review::label_at(editor()->labels(), viewing_.cursor());
                                    if (found != 0) viewing_.set(&Style::brush_label, found);
                                  },
                                  [this] { return editor() != nullptr; }}));
  row.addWidget(size_);
  size_->setRange(1, Style::kLargestBrushMm);
  size_->setSuffix(" mm");
  size_->setToolTip("The brush's width ([ and ])");
  connect(size_, &QSpinBox::valueChanged, this, [this](int mm) {
    if (mm != viewing_.style().brush_mm) viewing_.set(&Style::brush_mm, mm);
  });
  connect(label_, &QComboBox::activated, this,
          [this] { viewing_.set(&Style::brush_label, label_->currentData().toInt()); });
  commands_.add({"narrower", "A narrower brush", Qt::Key_BracketLeft, nullptr,
                 [this] { size_->setValue(size_->value() - 1); }});
  commands_.add({"wider", "A wider brush", Qt::Key_BracketRight, nullptr,
                 [this] { size_->setValue(size_->value() + 1); }});
}

void ToolStrip::add_history(QHBoxLayout& row) {
  row.addSpacing(kGroupGap);
  row.addWidget(commands_.button({"undo", "Undo", QKeySequence("Ctrl+Z"), "undo",
                                  [this] { viewing_.edit(&review::Editor::undo); },
                                  [this] { return editor() && editor()->can_undo(); }}));
  row.addWidget(commands_.button({"redo", "Redo", QKeySequence("Ctrl+Shift+Z"), "redo",
                                  [this] { viewing_.edit(&review::Editor::redo); },
                                  [this] { return editor() && editor()->can_redo(); }}));
  QToolButton* save =
      commands_.button({"save", "Save", QKeySequence("Ctrl+S"), "check", requests_.save,
                        [this] { return session_.has_unsaved_edits(); }});
  save->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  row.addWidget(save);
}

Commands::Command ToolStrip::toggle(const char* name, const QString& text, const char* key,
                                    const char* icon, bool Style::* member) {
  return {name,
          text,
          QKeySequence(key),
          icon,
          [=, this] { viewing_.set(member, !(viewing_.style().*member)); },
          {},
          [=, this] { return viewing_.style().*member; }};
}

void ToolStrip::add_display(QHBoxLayout& row) {
  row.addWidget(image_);
  connect(image_, &QComboBox::activated, this, &ToolStrip::choose_image);
  row.addSpacing(kGroupGap);
  row.addWidget(
      commands_.button(toggle("labels", "Show the labels", "G", "labels", &Style::shows_labels)));
  row.addWidget(commands_.button(
      toggle("fill", "Fill the labels, or outline them", "F", "fill", &Style::fills_labels)));
  row.addWidget(opacity_);
  opacity_->setRange(5, 100);
  opacity_->setSingleStep(5);
  opacity_->setFixedWidth(80);
  opacity_->setFocusPolicy(Qt::TabFocus);
  opacity_->setToolTip(opacity_->accessibleName());
  connect(opacity_, &QSlider::valueChanged, this, [this](int percent) {
    Style style = viewing_.style();
    if (std::exchange(style.opacity_percent(), percent) != percent) viewing_.set_style(style);
  });
  row.addSpacing(kGroupGap);
  row.addWidget(commands_.button(
      {"reset", "Reset the zoom and the grey levels", Qt::Key_R, "fit", requests_.reset_view}));
  QToolButton* view = menu_button("view", "View", "chevron-down");
  add_view_menu(*view->menu());
  row.addWidget(view);
}

void ToolStrip::add_view_menu(QMenu& menu) {
  menu.addAction(
      commands_.add(toggle("radiological", "Radiological: the patient's left on the right", "O",
                           nullptr, &Style::is_radiological)));
  menu.addAction(
      commands_.add(toggle("crosshair", "Show the cursor", "H", nullptr, &Style::shows_cursor)));
  QMenu* labels = menu.addMenu("Labels from");
  connect(labels, &QMenu::aboutToShow, this, [=, this] { fill_labels_menu(*labels); });
  menu.addSeparator();
  menu.addAction(commands_.add(toggle("head", "3D: the head", "", nullptr, &Style::shows_head)));
  menu.addAction(
      commands_.add(toggle("inner", "3D: the structures", "", nullptr, &Style::shows_inner)));
  menu.addAction(commands_.add(
      toggle("outer", "3D: the cortex and white matter", "", nullptr, &Style::shows_outer)));
  menu.addSeparator();
  const auto add_cut = [&](const char* name, const char* text, std::optional<Plane> cut) {
    menu.addAction(commands_.add({name,
                                  text,
                                  {},
                                  nullptr,
                                  [=, this] { viewing_.set(&Style::cut, cut); },
                                  {},
                                  [=, this] { return viewing_.style().cut == cut; }}));
  };
  add_cut("no_cut", "3D: whole", {});
  add_cut("axial_cut", "3D: cut at the axial slice", Plane::kAxial);
  add_cut("coronal_cut", "3D: cut at the coronal slice", Plane::kCoronal);
  add_cut("sagittal_cut", "3D: cut at the sagittal slice", Plane::kSagittal);
}

void ToolStrip::fill_labels_menu(QMenu& menu) {
  menu.clear();
  if (!viewing_.scan()) return;
  const review::Result& result = viewing_.scan()->result;
  for (const std::filesystem::path& file : result.other_labels) {
    QAction* action = menu.addAction(menu_text(to_qt(file.filename())), this,
                                     [=, this] { requests_.show_labels(file); });
    action->setCheckable(true);
    action->setChecked(file == result.labels_file);
  }
  menu.addAction("Another file…", this, [this] { requests_.show_labels({}); })
      ->setObjectName("other_labels");
}

void ToolStrip::list_choices() {
  const Shown* scan = viewing_.scan();
  // Between two first scans there is always none, so this is a second one that came or went.
  if (scan && image_->count() > 0) return;
  label_->clear();
  image_->clear();
  if (!scan) return;
  const review::Result& result = scan->result;
  for (const review::Label label : listed_labels(result)) {
    label_->addItem(swatch(scan->palette[label]),
                    to_qt(review::name_of(label, result.is_freesurfer).full()), label);
  }
  const auto add_file = [&](const std::filesystem::path& file) {
    image_->addItem(title_of(file, result.is_own), to_qt(file));
  };
  add_file(result.image_file);
  for (const std::filesystem::path& file : result.other_images) {
    if (file != result.image_file) add_file(file);
  }
  if (result.is_own) {
    image_->insertSeparator(image_->count());
    for (int index = 0; const imaging::StageImage& image : imaging::stage_images()) {
      image_->addItem(to_qt(image.stage) + ": " + to_qt(image.title), index++);
    }
  }
  for (QComboBox* box : {label_, image_}) widen_list(*box);
}

void ToolStrip::choose_image(int index) {
  const QVariant choice = image_->itemData(index);
  choice.typeId() == QMetaType::Int ? session_.show_image(imaging::stage_images()[choice.toInt()])
                                    : session_.show_image(to_path(choice.toString()));
}

void ToolStrip::refresh() {
  Style style = viewing_.style();
  if (label_->count() > 0 && label_->findData(style.brush_label) < 0) {
    return viewing_.set(&Style::brush_label, label_->itemData(0).toInt());
  }
  label_->setCurrentIndex(label_->findData(style.brush_label));
  size_->setValue(style.brush_mm);
  opacity_->setValue(style.opacity_percent());
  for (QWidget* control : std::array<QWidget*, 3>{label_, size_, opacity_})
    control->setEnabled(editor() != nullptr);
}

}  // namespace gantry::views
