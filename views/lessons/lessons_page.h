#pragma once

#include <QTimer>
#include <filesystem>
#include <memory>
#include <optional>

#include "core/lessons/game.h"
#include "views/common/jobs.h"
#include "views/common/notice.h"
#include "views/common/page.h"

class QBoxLayout;
class QComboBox;
class QPushButton;
class QSlider;
class QStackedWidget;

namespace gantry::views {

class NoteList;
class RaceChart;

class LessonsPage : public Page {
  Q_OBJECT

 public:
  /// Opens `file`, or else the first shipped lesson.
  explicit LessonsPage(const std::filesystem::path& file = {});

  void open(const std::filesystem::path& file);

  bool is_settled() const override { return !jobs_.is_busy() && !notice_->is_saving(); }
  QString problem() const override { return problem_; }
  std::vector<KeyHelp> keys() const override;
  bool may_close() override;

 Q_SIGNALS:
  /// While it is true, the page should have the whole screen.
  void presenting(bool is_on);

 protected:
  void keyPressEvent(QKeyEvent* event) override;
  void hideEvent(QHideEvent* event) override;

 private:
  enum class Format { kHtml, kSvg, kPng };

  // In lessons_layout.cpp.
  void lay_out();
  QWidget* make_heading();
  QWidget* make_question();
  QWidget* make_race_controls();
  QWidget* make_hand_controls();
  void present(bool is_on);

  void take(lessons::Race race);
  void choose_file();
  void export_as(Format format);

  Duration now() const;
  void go_to(int step);
  void set_playing(bool is_on);
  void choose_lane(int lane);
  void set_by_hand(bool is_on);
  /// Runs one of the student's actions, and shows what comes of it.
  void act(const std::function<void(lessons::Game&)>& action);

  void show_text();
  void show_step();
  void show_offers();

  std::filesystem::path file_;
  QString problem_;
  std::shared_ptr<const lessons::Race> race_;
  std::shared_ptr<const lessons::Race> shown_;  ///< The race, or the game's.
  std::optional<lessons::Game> game_;
  std::vector<lessons::Move> moves_;  ///< By the digits of their buttons.
  std::vector<Duration> steps_;
  int lane_ = 0;  ///< Of `race_`.
  double zoom_ = 1;

  QComboBox* lessons_ = nullptr;
  QLabel *title_ = nullptr, *message_ = nullptr;
  Notice* notice_ = nullptr;
  QLabel *question_ = nullptr, *answer_ = nullptr, *time_ = nullptr;
  QPushButton *present_ = nullptr, *export_ = nullptr, *reveal_ = nullptr;
  QPushButton *play_ = nullptr, *back_ = nullptr, *next_ = nullptr;
  QPushButton *wait_ = nullptr, *undo_ = nullptr, *by_hand_ = nullptr;
  QSlider* step_ = nullptr;
  QStackedWidget *stack_ = nullptr, *controls_ = nullptr;
  NoteList *text_ = nullptr, *notes_ = nullptr;
  RaceChart* chart_ = nullptr;
  QWidget *heading_ = nullptr, *banner_ = nullptr;
  QBoxLayout *above_chart_ = nullptr, *above_notes_ = nullptr;
  std::vector<QWidget*> desk_only_;  ///< What a presentation hides.
  QTimer player_;
  Jobs jobs_;
};

}  // namespace gantry::views
