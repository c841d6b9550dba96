#include "views/timeline/timeline_chart.h"

#include <QPainter>
#include <QScrollBar>

#include "views/common/theme.h"
#include "views/common/widgets.h"

namespace gantry::views {
namespace {

constexpr int kScrollBarWidth = 10, kScrollStep = 24;

/// Whether `item` is the same attempt in both, as it is while a run grows.
bool is_kept(const Gantt& before, const Gantt& after, int item) {
  const Bar *old = before.bar(item), *now = after.bar(item);
  return old && now && old->start == now->start && old->stage == now->stage;
}

}  // namespace

TimelineChart::TimelineChart() : scroll_bar_(new QScrollBar(this)) {
  named(this, "chart", "Chart of tasks over time");
  named(scroll_bar_, "chart_rows", "Rows of the chart")->hide();
  scroll_bar_->setSingleStep(kScrollStep);
  connect(scroll_bar_, &QScrollBar::valueChanged, this, qOverload<>(&QWidget::update));
  setFocusPolicy(Qt::StrongFocus);
  setMouseTracking(true);
  setAttribute(Qt::WA_OpaquePaintEvent);
  setMinimumSize(3 * Frame::kLeft, 2 * Frame::kLeft);
  use_zoom(std::make_shared<Zoom>());
}

void TimelineChart::set_timeline(std::shared_ptr<const Timeline> timeline, ScanNames names) {
  timeline_ = std::move(timeline);
  names_ = std::move(names);
  rebuild();
}

void TimelineChart::arrange(Arrangement arrangement) {
  arrangement_ = std::move(arrangement);
  if (timeline_) rebuild();
}

void TimelineChart::rebuild() {
  // Work under way is not dropped as stale, or a steady drag would never show anything.
  has_news_ = jobs_.is_busy();
  if (has_news_) return;
  auto survey = gantt_ && gantt_->survey->timeline == timeline_ ? gantt_->survey : nullptr;
  jobs_.start(
      [survey, timeline = timeline_, names = names_, arrangement = arrangement_] {
        return std::make_shared<const Gantt>(
            survey ? survey : std::make_shared<const Survey>(timeline, names), arrangement);
      },
      [this](std::shared_ptr<const Gantt> gantt) {
        take(std::move(gantt));
        if (has_news_) rebuild();
      },
      [](const QString& cause) {
        qWarning("The timeline cannot be drawn: %s", qPrintable(cause));
      });
}

void TimelineChart::take(std::shared_ptr<const Gantt> gantt) {
  if (selection_.item && !is_kept(*gantt_, *gantt, *selection_.item)) selection_.item.reset();
  discard(std::exchange(gantt_, std::move(gantt)));
  zoom_->set_end(this, gantt_->survey->end);
  setAccessibleDescription(to_qt(summary_of(*gantt_->survey->timeline)));
  fit_frame();
  hovered_ = pointer_ ? item_at(*pointer_) : std::nullopt;
  Q_EMIT changed();
}

void TimelineChart::fit_frame() {
  if (!gantt_) return;
  legend_ = Legend(*gantt_->survey, width());
  frame_ = Frame(*gantt_, width(), height(), legend_.height);
  const int rows_height = frame_.rows_bottom - frame_.rows_top;
  scroll_bar_->setGeometry(width() - kScrollBarWidth - 3, frame_.rows_top, kScrollBarWidth,
                           rows_height);
  scroll_bar_->setRange(0, frame_.most_scroll());
  scroll_bar_->setPageStep(rows_height);
  scroll_bar_->setVisible(frame_.most_scroll() > 0);
  update();
}

void TimelineChart::use_zoom(std::shared_ptr<Zoom> zoom) {
  zoom_ = std::move(zoom);
  connect(zoom_.get(), &Zoom::changed, this, qOverload<>(&QWidget::update));
  if (gantt_) zoom_->set_end(this, gantt_->survey->end);
}

void TimelineChart::share_zoom(const TimelineChart& other) { use_zoom(other.zoom_); }

void TimelineChart::set_cursor(std::optional<Duration> time) {
  if (std::exchange(cursor_, time) != time) update();
}

void TimelineChart::select(Selection selection) {
  selection_ = selection;
  update();
  Q_EMIT changed();
}

Facts TimelineChart::facts() const {
  if (!gantt_) return {};
  const Survey& survey = *gantt_->survey;
  if (selection_.item) return facts_of_item(survey, *selection_.item);
  return selection_.range ? facts_of_range(survey, *selection_.range) : facts_of_run(survey);
}

Scene TimelineChart::scene() const {
  return {
      *gantt_,  legend_, frame_, frame_.scale(zoom_->window()), scroll_bar_->value(), selection_,
      hovered_, cursor_, true};
}

QRectF TimelineChart::box_of(int item) const { return scene().box_of(*gantt_->bar(item)); }

QImage TimelineChart::picture() const {
  constexpr int kRatio = 2, kMargin = 12;  // Sharp enough for print.
  QImage image(QSize(width(), frame_.bottom + kMargin) * kRatio, QImage::Format_RGB32);
  image.setDevicePixelRatio(kRatio);
  image.fill(theme().panel);
  Scene shared = scene();
  shared.hovered.reset();
  shared.shows_names = false;
  QPainter painter(&image);
  paint_scene(painter, shared);
  return image;
}

void TimelineChart::paintEvent(QPaintEvent*) {
  QPainter painter(this);
  painter.fillRect(rect(), theme().panel);
  if (gantt_) paint_scene(painter, scene());
}

void TimelineChart::resizeEvent(QResizeEvent*) { fit_frame(); }

void TimelineChart::changeEvent(QEvent* event) {
  if (event->type() == QEvent::PaletteChange) fit_frame();
}

}  // namespace gantry::views
