#include "views/lessons/lessons_page.h"

#include <QComboBox>
#include <QCoreApplication>
#include <QFileDialog>
#include <QKeyEvent>
#include <QLabel>
#include <QPushButton>
#include <QSlider>
#include <QStackedWidget>

#include "core/base/descriptor.h"
#include "core/base/error.h"
#include "core/lessons/web_page.h"
#include "views/common/files.h"
#include "views/common/icons.h"
#include "views/common/widgets.h"
#include "views/lessons/note_list.h"
#include "views/lessons/race_chart.h"

namespace gantry::views {
namespace {

using namespace lessons;
namespace fs = std::filesystem;

constexpr std::chrono::milliseconds kStepTime{1200};
constexpr int kDigits = 9;

QString joined(const Paragraphs& paragraphs) {
  QStringList texts;
  for (const std::string& text : paragraphs) texts << to_qt(with_units_joined(text));
  return texts.join("\n\n");
}

}  // namespace

LessonsPage::LessonsPage(const fs::path& file) {
  lay_out();
  player_.setInterval(kStepTime);
  connect(&player_, &QTimer::timeout, this, [this] { step_->setValue(step_->value() + 1); });
  jobs_.enqueue(
      [] {
        std::vector<std::pair<QString, QString>> shelf;
        for (const fs::path& path : shipped_lessons())
          shelf.emplace_back(to_qt(read_lesson(path).title), to_qt(path));
        return shelf;
      },
      [this, file](const std::vector<std::pair<QString, QString>>& shelf) {
        for (int i = 0; const auto& [title, path] : shelf)
          lessons_->addItem(QString("%1. %2").arg(QString::number(++i), title), path);
        open(file.empty() ? to_path(lessons_->itemData(0).toString()) : file);
      },
      [this](const QString& cause) { message_->setText(problem_ = cause); });
}

void LessonsPage::open(const fs::path& file) {
  set_playing(false);
  file_ = file;
  if (lessons_->findData(to_qt(file)) < 0) lessons_->addItem(to_qt(file.filename()), to_qt(file));
  lessons_->setCurrentIndex(lessons_->findData(to_qt(file)));
  notice_->tell({});
  jobs_.start([file] { return race(read_lesson(file)); },
              [this](Race played) { take(std::move(played)); },
              [this](const QString& cause) {
                race_ = shown_ = nullptr;
                game_.reset();
                message_->setText(problem_ = cause);
                stack_->setCurrentIndex(0);
                export_->setEnabled(false);
              });
}

void LessonsPage::take(Race race) {
  problem_.clear();
  race_ = std::make_shared<const Race>(std::move(race));
  steps_ = race_->steps();
  lane_ = 0;
  question_->setText(joined(race_->lesson->question));
  answer_->setText(joined(race_->lesson->answer));
  reveal_->setChecked(false);
  export_->setEnabled(true);
  by_hand_->setEnabled(!race_->lesson->link);
  by_hand_->setVisible(by_hand_->isEnabled());
  stack_->setCurrentIndex(1);
  {
    const QSignalBlocker quiet(step_);
    step_->setRange(0, std::ssize(steps_) - 1);
    step_->setValue(0);
  }
  show_text();
  set_by_hand(false);
  if (isVisible()) setFocus();
  // So that the page is whole as soon as it is settled.
  QCoreApplication::sendPostedEvents(nullptr, QEvent::LayoutRequest);
}

void LessonsPage::choose_file() {
  const QString path =
      QFileDialog::getOpenFileName(this, "Open a lesson", {}, "Lessons (*.toml);;All files (*)");
  if (!path.isEmpty()) open(to_path(path));
}

void LessonsPage::export_as(Format format) {
  if (!shown_) return;
  set_playing(false);
  constexpr std::array kEndings{".html", ".svg", ".png"};
  notice_->save(to_qt(short_name(file_)) + kEndings[static_cast<int>(format)], file_,
                [format, race = shown_, time = now()](const fs::path& path) {
                  if (format == Format::kHtml) return replace_text(path, to_html(*race));
                  if (format == Format::kSvg)
                    return replace_text(path, draw_slide(*race, time).svg);
                  save_png(slide_picture(*race, time), path);
                });
}

Duration LessonsPage::now() const {
  if (!game_) return steps_[step_->value()];
  return game_->is_over() ? shown_->steps().back() : game_->now();
}

void LessonsPage::go_to(int step) {
  set_playing(false);
  step_->setValue(step);
}

void LessonsPage::set_playing(bool is_on) {
  is_on ? player_.start() : player_.stop();
  play_->setIcon(icon(is_on ? "pause" : "play", &Theme::on_accent));
  if (is_on) step_->setValue(step_->value() == step_->maximum() ? 0 : step_->value() + 1);
}

void LessonsPage::choose_lane(int lane) {
  if (game_) return;
  const int variant = race_->lanes[lane_].variant;
  lane_ = std::clamp<int>(lane, 0, std::ssize(race_->lanes) - 1);
  if (race_->lanes[lane_].variant != variant) show_text();
  show_step();
}

void LessonsPage::set_by_hand(bool is_on) {
  set_playing(false);
  controls_->setCurrentIndex(is_on ? 1 : 0);
  if (is_on) {
    game_.emplace(*race_, race_->lanes[lane_].variant);
    return act([](Game&) {});
  }
  game_.reset();
  shown_ = race_;
  show_step();
}

void LessonsPage::act(const std::function<void(Game&)>& action) {
  if (!game_) return;
  try {
    action(*game_);
  } catch (const Error& error) {
    game_->undo();
    notice_->tell(error.what(), "bad");
  }
  shown_ = std::make_shared<const Race>(game_->race());
  show_step();
  setFocus();
}

void LessonsPage::show_text() {
  const Lesson& lesson = *race_->lesson;
  const Variant& variant = lesson.variants[race_->lanes[lane_].variant];
  text_->clear();
  for (const std::string& fault : failed_checks(*race_)) text_->add_text(fault, "warning");
  text_->add_heading(to_qt(lesson.title));
  for (const std::string& text : lesson.explanation) text_->add_text(with_units_joined(text));
  text_->add_heading(lesson.link            ? "Key"
                     : variant.name.empty() ? "Tasks"
                                            : "Tasks · " + to_qt(variant.name));
  text_->add_notes(*race_, race_->key(race_->lanes[lane_].variant));
}

void LessonsPage::show_step() {
  if (!shown_) return;
  const int index = game_ ? 0 : lane_;
  const Lane& lane = shown_->lanes[index];
  chart_->show_race(shown_, now(), index, zoom_);
  time_->setText(now() == kBeforeStart ? "Start" : to_qt(in_seconds(now())));
  back_->setEnabled(step_->value() > 0);
  next_->setEnabled(step_->value() < step_->maximum());
  if (!next_->isEnabled()) set_playing(false);

  const Moment& moment = lane.moment_at(now());
  notes_->clear();
  notes_->add_text(lane.title, "muted");
  if (moment.time != kBeforeStart && (game_ || !moment.events.empty())) {
    notes_->add_heading("At " + to_qt(in_seconds(moment.time)));
    notes_->add_notes(*shown_, moment.events);
  }
  if (game_) return show_offers();
  notes_->add_heading(shown_->queue_title());
  notes_->add_notes(*shown_, moment.queue);
  if (moment.queue.empty()) notes_->add_text("Empty", "muted");
  if (now() != kBeforeStart) return;
  notes_->add_text("Play, or press → for the first choices.", "muted");
  if (shown_->lanes.size() > 1) notes_->add_text("Click a lane to read its reasons.", "muted");
}

void LessonsPage::show_offers() {
  undo_->setEnabled(game_->can_undo());
  wait_->setEnabled(game_->can_wait());
  moves_.clear();
  if (game_->is_over()) {
    notes_->add_heading("Score");
    for (const std::string& sentence : game_->score()) notes_->add_text(sentence);
    return;
  }
  notes_->add_heading("Ready queue");
  for (const Offer& offer : game_->offers()) {
    notes_->add_notes(*shown_, {offer.note});
    for (const Move& move : offer.moves) {
      moves_.push_back(move);
      const int number = std::ssize(moves_);
      const QString where = move.where.empty() ? "" : " on " + to_qt(move.where);
      auto* start = new QPushButton("Start" + QString(where).replace("&", "&&") +
                                    (number <= kDigits ? QString("  (%1)").arg(number) : ""));
      named(start, fmt::format("move_{}", number).c_str(),
            "Start " + to_qt(offer.note.task) + where);
      connect(start, &QPushButton::clicked, this,
              [this, move] { act([&](Game& game) { game.play(move); }); });
      notes_->add_control(start);
    }
  }
}

void LessonsPage::keyPressEvent(QKeyEvent* event) {
  const int key = event->key(), digit = key - Qt::Key_1;
  const bool is_back = key == Qt::Key_Left || key == Qt::Key_PageUp;
  const bool is_on = key == Qt::Key_Right || key == Qt::Key_PageDown;
  if (key == Qt::Key_Escape) return present_->setChecked(false);
  if (!shown_ || event->modifiers().testAnyFlags(Qt::ControlModifier | Qt::AltModifier))
    return event->ignore();
  if (key == Qt::Key_A) return reveal_->toggle();
  if (key == Qt::Key_H) return game_ ? set_by_hand(false) : by_hand_->click();
  if (game_) {
    if (is_back) return undo_->click();
    if (is_on || key == Qt::Key_W) return wait_->click();
    if (key == Qt::Key_Home) return set_by_hand(true);
    if (digit < 0 || digit >= std::min<int>(kDigits, std::ssize(moves_))) return event->ignore();
    return act([move = moves_[digit]](Game& game) { game.play(move); });
  }
  if (is_back || is_on) return go_to(step_->value() + (is_on ? 1 : -1));
  if (key == Qt::Key_Home || key == Qt::Key_End)
    return go_to(key == Qt::Key_End ? step_->maximum() : 0);
  if (key == Qt::Key_Up || key == Qt::Key_Down)
    return choose_lane(lane_ + (key == Qt::Key_Down ? 1 : -1));
  if (key == Qt::Key_Space) return play_->click();
  event->ignore();
}

void LessonsPage::hideEvent(QHideEvent*) { set_playing(false); }

bool LessonsPage::may_close() {
  present_->setChecked(false);
  return true;
}

std::vector<KeyHelp> LessonsPage::keys() const {
  return {{"Space", "Play or pause"},
          {"← →", "One event back or on"},
          {"Home End", "The start or the end"},
          {"↑ ↓", "Another lane's reasons"},
          {"A", "Show or hide the answer"},
          {"H", "Place by hand, or go back to the race"},
          {"1 to 9", "By hand: start a task"},
          {"W", "By hand: wait for the next event"},
          {"Ctrl+Z", "By hand: undo"},
          {"F5", "Present. Esc ends it"},
          {"Ctrl+R", "Read the lesson's file again"},
          {"Ctrl+E", "Export"}};
}

}  // namespace gantry::views
