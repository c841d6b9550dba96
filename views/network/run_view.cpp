#include "views/network/run_view.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QKeyEvent>
#include <QLabel>
#include <QPushButton>
#include <QStackedLayout>

#include "views/common/controls.h"
#include "views/common/widgets.h"
#include "views/network/bar_figure.h"
#include "views/network/player.h"
#include "views/network/run_figure.h"
#include "views/timeline/panels.h"

namespace gantry::views {

RunView::RunView(std::shared_ptr<RunFeed> feed, const std::function<void()>& replay)
    : feed_(std::move(feed)),
      stack_(new QStackedLayout(this)),
      message_(paragraph("", "muted")),
      figure_(new RunFigure([this](std::optional<int> machine) { select(machine); })),
      player_(new Player("traffic", "Traffic over time",
                         [this](std::optional<double> time) {
                           feed_->set_cursor(time ? std::optional(from_seconds(*time))
                                                  : std::nullopt);
                         })),
      details_(new FactsPanel),
      replay_(button({}, "Analyse as a trace", "replay",
                     "Replay the run's traffic, and see what sleeping links would save", replay)),
      export_(make_export_button([this](QMenu& menu) {
        offer_figures(menu, {figure_, &player_->figure()}, feed_->name(), feed_->file());
      })) {
  replay_->setEnabled(false);
  fill_heading({make_run_picker(*feed_)}, {replay_, export_});
  message_->setObjectName("message");
  message_->setAlignment(Qt::AlignCenter);
  details_->setFeatures(QDockWidget::NoDockWidgetFeatures);
  details_->setFixedWidth(details_->widget()->minimumWidth());
  auto* body = new QWidget;
  auto* row = new QHBoxLayout(body);
  row->setContentsMargins({});
  row->setSpacing(8);
  row->addWidget(card_of({figure_, player_}), 1);
  row->addWidget(details_);
  stack_->addWidget(message_);
  stack_->addWidget(body);
  setFocusPolicy(Qt::ClickFocus);

  feed_->show_in(this, [this](bool is_another) { take(is_another); });
  connect(feed_.get(), &RunFeed::cursor_moved, this, &RunView::show_moment);
}

void RunView::take(bool is_another) {
  const Snapshot& shown = feed_->snapshot();
  const QString absence = feed_->absence();
  if (is_another || !absence.isEmpty()) {
    mapping_.cancel();
    mapped_ = nullptr;
    selected_.reset();
    player_->set_playing(false);
    notice().tell("");
  }
  export_->setEnabled(absence.isEmpty());
  replay_->setEnabled(absence.isEmpty() &&
                      !(shown.timeline->transfers.empty() && shown.timeline->messages.empty()));
  if (!absence.isEmpty()) {
    message_->setText(absence);
    set_role(message_, problem().isEmpty() ? "muted" : "bad");
    return stack_->setCurrentIndex(0);
  }
  show_moment();
  // Work under way is not dropped, or a large live run would never be shown.
  if (mapped_ == shown.timeline || (mapped_ && mapping_.is_busy())) return;
  mapped_ = shown.timeline;
  mapping_.start(
      [timeline = shown.timeline, names = shown.names,
       live = shown.progress ? std::optional(shown.progress->machines) : std::nullopt] {
        return std::make_shared<const RunMap>(timeline, names, live);
      },
      [this](std::shared_ptr<const RunMap> map) {
        discard(std::exchange(map_, std::move(map)));
        player_->figure().set_chart(map_->traffic());
        stack_->setCurrentIndex(1);
        show_moment();
      },
      [this](const QString& cause) { notice().tell(cause, "bad"); });
}

void RunView::select(std::optional<int> machine) {
  selected_ = machine;
  show_moment();
}

void RunView::show_moment() {
  if (!map_ || !isVisible()) return;
  if (selected_ >= std::ssize(map_->machines())) selected_.reset();
  const Duration time = map_->moment(feed_->cursor());
  figure_->show_moment(map_, time, selected_);
  player_->set_time(to_seconds(time));
  player_->offer_release(map_->is_live() && feed_->cursor() ? "Go live" : "");
  details_->set_facts(selected_ ? map_->facts(*selected_, time) : map_->facts(time));
}

void RunView::keyPressEvent(QKeyEvent* event) {
  if (!map_ || event->modifiers().testAnyFlags(Qt::ControlModifier | Qt::AltModifier))
    return event->ignore();
  const int key = event->key(), count = map_->machines().size();
  if (key == Qt::Key_Down) return select((selected_.value_or(-1) + 1) % count);
  if (key == Qt::Key_Up) return select((selected_.value_or(0) + count - 1) % count);
  if (key == Qt::Key_Escape) select({});
  event->setAccepted(player_->take_key(key));
}

void RunView::changeEvent(QEvent* event) {
  if (event->type() == QEvent::PaletteChange) show_moment();
}

bool RunView::is_settled() const {
  return !feed_->is_opening() && !mapping_.is_busy() && !notice().is_saving();
}

std::vector<KeyHelp> RunView::keys() const {
  std::vector<KeyHelp> keys = Player::keys();
  keys.insert(keys.end(), {{"↑ ↓", "Select another node"}, {"Ctrl+E", "Export"}});
  return keys;
}

}  // namespace gantry::views
