#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QMenu>
#include <QPushButton>
#include <QScreen>
#include <QShortcut>
#include <QSlider>
#include <QStackedWidget>

#include "views/common/controls.h"
#include "views/common/icons.h"
#include "views/common/widgets.h"
#include "views/lessons/lessons_page.h"
#include "views/lessons/note_list.h"
#include "views/lessons/race_chart.h"

namespace gantry::views {
namespace {

constexpr int kGap = 10;
/// A presentation is enlarged as if its screen had so many lines of pixels.
constexpr double kSlideHeight = 520, kLeastZoom = 1.4, kMostZoom = 2.2;
/// The shares of the width: the lesson's text, the chart and the notes.
constexpr int kTextShare = 25, kChartShare = 51, kNotesShare = 24;

QWidget* row_of(std::initializer_list<QWidget*> widgets, QWidget* growing) {
  auto* bar = new QWidget;
  auto* row = new QHBoxLayout(bar);
  row->setContentsMargins(12, 0, 12, 0);
  for (QWidget* widget : widgets) row->addWidget(widget, widget == growing ? 1 : 0);
  return bar;
}

}  // namespace

void LessonsPage::lay_out() {
  chart_ = new RaceChart;
  connect(chart_, &RaceChart::lane_clicked, this, &LessonsPage::choose_lane);
  controls_ = new QStackedWidget;
  controls_->addWidget(make_race_controls());
  controls_->addWidget(make_hand_controls());
  auto* card = new QFrame;
  set_role(card, "card");
  auto* inside = new QVBoxLayout(card);
  inside->setContentsMargins(1, kGap, 1, kGap);
  inside->addWidget(chart_, 1);
  inside->addWidget(controls_);

  auto* board = new QHBoxLayout;
  board->addWidget(card, kChartShare);
  board->addLayout(above_notes_ = new QVBoxLayout, kNotesShare);
  above_notes_->addWidget(notes_ = new NoteList("notes", "What happens, and why"), 1);
  above_chart_ = new QVBoxLayout;
  above_chart_->addWidget(banner_ = make_question());
  above_chart_->addLayout(board, 1);
  auto* body = new QWidget;
  auto* row = new QHBoxLayout(body);
  row->setContentsMargins({});
  row->setSpacing(kGap);
  row->addWidget(text_ = new NoteList("explanation", "The lesson"), kTextShare);
  row->addLayout(above_chart_, kChartShare + kNotesShare);
  desk_only_.push_back(text_);

  message_ = paragraph("", "muted");
  message_->setObjectName("message");
  message_->setAlignment(Qt::AlignCenter);
  stack_ = new QStackedWidget;
  stack_->addWidget(message_);
  stack_->addWidget(body);

  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(16, 16, 16, 16);
  column->setSpacing(kGap);
  column->addWidget(heading_ = make_heading());
  column->addWidget(stack_, 1);
  setFocusPolicy(Qt::StrongFocus);

  // A button's own shortcut clicks late, and merges two quick presses into one.
  for (const auto& [key, name] : {std::pair{"F5", "present"},
                                  {"Ctrl+E", "export"},
                                  {"Ctrl+R", "reload"},
                                  {"Ctrl+Z", "undo"}}) {
    new QShortcut(QKeySequence(key), this, findChild<QPushButton*>(name), &QPushButton::click,
                  Qt::WidgetWithChildrenShortcut);
  }
}

QWidget* LessonsPage::make_heading() {
  lessons_ = named(new QComboBox, "lessons", "Lesson");
  lessons_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  lessons_->setMinimumContentsLength(30);
  lessons_->setMaxVisibleItems(20);
  lessons_->setFocusPolicy(Qt::TabFocus);
  connect(lessons_, &QComboBox::activated, this,
          [this] { open(to_path(lessons_->currentData().toString())); });
  QPushButton* choose = button(icon("file"), "Open…", "open_lesson", "Open a lesson's file",
                               [this] { choose_file(); });
  QPushButton* reload =
      button(icon("retry"), "", "reload", "Read the file again (Ctrl+R)", [this] { open(file_); });
  notice_ = new Notice;
  present_ =
      button(icon("present"), "Present", "present", "Large type on the whole screen (F5)", [] {});
  present_->setCheckable(true);
  connect(present_, &QPushButton::toggled, this, &LessonsPage::present);

  export_ = button(icon("export"), "Export", "export", "Export (Ctrl+E)", [] {});
  auto* menu = new QMenu(export_);
  for (const auto& [format, name, text] :
       {std::tuple{Format::kHtml, "export_html", "A &web page for students…"},
        {Format::kSvg, "export_svg", "This step as &SVG…"},
        {Format::kPng, "export_png", "This step as &PNG…"}}) {
    menu->addAction(text, this, [this, format] { export_as(format); })->setObjectName(name);
  }
  export_->setMenu(menu);
  desk_only_.insert(desk_only_.end(), {lessons_, choose, reload, notice_, export_});

  auto* row = new QHBoxLayout(new QWidget);
  row->setContentsMargins({});
  row->setSpacing(kGap);
  row->addWidget(title_ = plain_label("Lessons", "title"));
  title_->setMinimumWidth(1);
  row->addSpacing(12);
  for (QWidget* widget : std::initializer_list<QWidget*>{lessons_, choose, reload})
    row->addWidget(widget);
  row->addWidget(notice_, kChartShare);
  row->addStretch(1);
  row->addWidget(present_);
  row->addWidget(export_);
  return row->parentWidget();
}

QWidget* LessonsPage::make_question() {
  question_ = paragraph("", "heading");
  question_->setObjectName("question");
  answer_ = paragraph();
  answer_->setObjectName("answer");
  answer_->hide();
  reveal_ = button({}, "Answer", "reveal", "Show or hide the answer (A)", [] {});
  reveal_->setCheckable(true);
  connect(reveal_, &QPushButton::toggled, answer_, &QWidget::setVisible);
  auto* banner = new QFrame;
  set_role(banner, "banner");
  auto* grid = new QGridLayout(banner);
  grid->setContentsMargins(14, 8, 8, 8);
  grid->setVerticalSpacing(4);
  grid->addWidget(question_, 0, 0);
  grid->addWidget(reveal_, 0, 1, Qt::AlignTop);
  grid->addWidget(answer_, 1, 0, 1, 2);
  grid->setColumnStretch(0, 1);
  return banner;
}

QWidget* LessonsPage::make_race_controls() {
  back_ = button(icon("chevron-left"), "", "back", "One event back (←)",
                 [this] { go_to(step_->value() - 1); });
  next_ = button(icon("chevron-right"), "", "next", "One event on (→)",
                 [this] { go_to(step_->value() + 1); });
  play_ =
      button({}, "", "play", "Play or pause (Space)", [this] { set_playing(!player_.isActive()); });
  set_role(play_, "primary");
  step_ = named(new QSlider(Qt::Horizontal), "step", "Step");
  step_->setFocusPolicy(Qt::TabFocus);
  step_->setPageStep(1);
  connect(step_, &QSlider::actionTriggered, this, [this] { set_playing(false); });
  connect(step_, &QSlider::valueChanged, this, &LessonsPage::show_step);
  time_ = plain_label("", "clock");
  time_->setObjectName("time");
  by_hand_ = button({}, "Place by hand", "by_hand", "Take the policy's place (H)",
                    [this] { set_by_hand(true); });
  return row_of({back_, play_, next_, step_, time_, by_hand_}, step_);
}

QWidget* LessonsPage::make_hand_controls() {
  undo_ = button({}, "Undo", "undo", "Take back your last choice (Ctrl+Z)",
                 [this] { act(&lessons::Game::undo); });
  wait_ = button({}, "Wait", "wait", "Start nothing until the next event (W)",
                 [this] { act(&lessons::Game::wait); });
  QPushButton* restart =
      button({}, "Start over", "restart", "Start over (Home)", [this] { set_by_hand(true); });
  QPushButton* leave = button({}, "Back to the race", "leave", "Back to the race (H)",
                              [this] { set_by_hand(false); });
  auto* gap = new QWidget;
  return row_of({wait_, undo_, restart, gap, leave}, gap);
}

void LessonsPage::present(bool is_on) {
  for (QWidget* widget : desk_only_) widget->hide();
  // The chart's height limits its type, so in a presentation nothing stands above it.
  const bool is_aside = is_on && race_;
  (is_aside ? above_notes_ : above_chart_)->insertWidget(0, banner_);
  auto* heading_row = static_cast<QBoxLayout*>(heading_->layout());
  (is_aside ? above_notes_ : static_cast<QBoxLayout*>(layout()))->insertWidget(0, heading_);
  heading_row->setStretchFactor(title_, is_aside ? kChartShare : 0);
  title_->setWordWrap(is_aside);
  zoom_ = is_on ? std::clamp(screen()->size().height() / kSlideHeight, kLeastZoom, kMostZoom) : 1;
  const auto rule = [this](const QString& selector, int pixels) {
    return QString("%1 { font-size: %2px }").arg(selector).arg(qRound(zoom_ * pixels));
  };
  setStyleSheet(is_on ? rule("*", 13) + rule("*[role=heading]", 15) + rule("*[role=title]", 20)
                      : "");
  title_->setText(is_on && race_ ? to_qt(race_->lesson->title) : "Lessons");
  // Last, or they would widen the window.
  for (QWidget* widget : desk_only_) widget->setVisible(!is_on);
  show_step();
  setFocus();
  Q_EMIT presenting(is_on);
}

}  // namespace gantry::views
