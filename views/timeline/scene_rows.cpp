#include <QImage>
#include <QPainter>
#include <QPainterStateGuard>
#include <QStaticText>
#include <array>

#include "core/base/text.h"
#include "views/common/theme.h"
#include "views/common/widgets.h"
#include "views/timeline/scene.h"

namespace gantry::views {
namespace {

constexpr int kTextMargin = 4, kShortestLabel = 22, kLabelledRow = 15, kNarrowestParted = 5;
constexpr std::size_t kFewestLetters = 3;
constexpr double kLetterWidth = 7;
constexpr QRgb kInk = 0xff141a24;

/// Paints each row as one line of pixels, stretched to its height: a call for each of thousands of
/// bars would take longer than a frame.
class RowPainter {
 public:
  RowPainter(QPainter& painter, const Scene& scene)
      : painter_(painter),
        scene_(scene),
        ratio_(painter.device()->devicePixelRatio()),
        pixels_(std::lround(scene.scale.width * ratio_)),
        line_(pixels_.size(), 1, QImage::Format_ARGB32_Premultiplied),
        repeats_(line_.size(), line_.format()) {}

  void paint(const Row& row, int top) {
    rasterize(row, scene_.scale.window, pixels_);
    const int height = scene_.frame.row_height - (scene_.frame.row_height >= kLabelledRow ? 2 : 1);
    auto* line = reinterpret_cast<QRgb*>(line_.bits());
    auto* repeats = reinterpret_cast<QRgb*>(repeats_.bits());
    std::fill_n(line, pixels_.size(), 0);
    std::fill_n(repeats, pixels_.size(), 0);
    bool has_repeats = false;
    const int count = pixels_.size();
    for (int from = 0, to = 0; from < count; from = to) {
      const Bar* bar = pixels_[from];
      while (to < count && pixels_[to] == bar) ++to;
      if (!bar) continue;
      const int end = to - from >= kNarrowestParted * ratio_ ? to - 1 : to;
      std::fill(line + from, line + end, colour_of(*bar));
      if (bar->look == Look::kRepeated) {
        std::fill(repeats + from, repeats + end, theme().text.rgb());
        has_repeats = true;
      }
      if (scene_.frame.row_height >= kLabelledRow && to - from >= kShortestLabel * ratio_) {
        labels_.emplace_back(
            bar, QRectF(Frame::kLeft + from / ratio_, top, (to - from) / ratio_, height));
      }
    }
    painter_.drawImage(QRectF(Frame::kLeft, top, count / ratio_, height), line_);
    if (has_repeats) {
      painter_.drawImage(QRectF(Frame::kLeft, top, count / ratio_, std::min(height / 2, 3)),
                         repeats_);
    }
  }

  /// Each bar gets the fullest of its labels that fits.
  void paint_labels() {
    const Survey& survey = *scene_.gantt.survey;
    const bool by_scan = scene_.gantt.arrangement.grouping == Grouping::kScan;
    for (const auto& [bar, box] : labels_) {
      const bool is_dark = bar->look >= Look::kStopped;
      painter_.setPen(bar->look == Look::kDimmed ? theme().muted
                      : is_dark                  ? Qt::white
                                                 : QColor(kInk));
      QRectF room = box.adjusted(kTextMargin, 0, -1, 0);
      const Span* span = survey.span(bar->item);
      if (!span) {
        write(room, format_size(survey.transfer(bar->item)->bytes));
        continue;
      }
      if (bar->look == Look::kFailed) write(room, "×");
      if (survey.timeline->ranks > 0) {
        if (!by_scan && !write(room, survey.scan_name(span->instance)))
          write(room, std::to_string(span->instance));
        continue;
      }
      if (!write(room, span->stage)) {
        const auto letters =
            static_cast<std::size_t>(std::max(room.width() / kLetterWidth - 1, 0.0));
        if (letters >= kFewestLetters) write(room, std::string(cut_to(span->stage, letters)) + "…");
        continue;
      }
      if (span->outcome != Outcome::kDone) write(room, fmt::format("({})", name_of(span->outcome)));
      if (const int tries = survey.tries[bar->item]; tries > 1) {
        write(room, fmt::format("(attempt {})", tries));
      }
      if (by_scan || room.width() < 2 * kShortestLabel) continue;
      write(room, "· " + (scene_.shows_names ? survey.scan_name(span->instance)
                                             : instance_name(span->instance)));
    }
  }

 private:
  QRgb colour_of(const Bar& bar) {
    const std::size_t index = bar.stage + 1;
    if (index >= colours_.size()) colours_.resize(index + 1);
    QRgb& colour = colours_[index][static_cast<int>(bar.look)];
    if (colour == 0) colour = bar_colour(bar.stage, bar.look).rgb();
    return colour;
  }

  /// Writes at the left of `room`, if the words fit, and takes their place from it.
  bool write(QRectF& room, const std::string& words) {
    const auto [known, is_new] = texts_.try_emplace(words);
    QStaticText& text = known->second;
    if (is_new) {
      text.setTextFormat(Qt::PlainText);
      text.setText(to_qt(words));
      text.prepare(painter_.transform(), painter_.font());
    }
    const QSizeF size = text.size();
    if (size.width() > room.width()) return false;
    painter_.drawStaticText(QPointF(room.left(), room.center().y() - size.height() / 2).toPoint(),
                            text);
    room.setLeft(room.left() + size.width() + kTextMargin);
    return true;
  }

  QPainter& painter_;
  const Scene& scene_;
  double ratio_;
  std::vector<const Bar*> pixels_;
  QImage line_, repeats_;
  std::vector<std::array<QRgb, static_cast<int>(Look::kFailed) + 1>> colours_;
  std::vector<std::pair<const Bar*, QRectF>> labels_;
  std::map<std::string, QStaticText> texts_;
};

void paint_title(QPainter& painter, const Scene& scene, const Group& group, int top, int bottom) {
  constexpr int kMargin = 12, kTallest = 42;
  const Frame& frame = scene.frame;
  painter.fillRect(0, bottom - 1, frame.width, 1, theme().line);
  const bool is_named = group.instance && scene.shows_names;
  const QString title =
      to_qt(is_named ? scene.gantt.survey->scan_name(*group.instance) : group.title);
  // It stays in view while any of its group is.
  const int height = std::min(bottom - top, kTallest);
  const QRect box(kMargin, std::clamp(frame.rows_top, top, bottom - height),
                  Frame::kLeft - kMargin - 6, height);
  painter.setPen(theme().text);
  painter.drawText(box, Qt::AlignVCenter | Qt::TextSingleLine,
                   painter.fontMetrics().elidedText(title, Qt::ElideMiddle, box.width()));
}

/// Joins each step of the critical path to the next, where they are few enough to follow.
void paint_path(QPainter& painter, const Scene& scene) {
  constexpr int kMostLinks = 200;
  const Gantt& gantt = scene.gantt;
  const std::vector<int>& path = gantt.survey->critical;
  QList<QLineF> links;
  for (std::size_t i = 1; i < path.size(); ++i) {
    const Bar *before = gantt.bar(path[i - 1]), *after = gantt.bar(path[i]);
    if (!before || !after || after->start.count() < scene.scale.window.from) continue;
    if (before->end.count() > scene.scale.window.to) break;
    const QRectF from = scene.box_of(*before), to = scene.box_of(*after);
    links.emplace_back(from.right(), from.center().y(), to.left(), to.center().y());
    if (links.size() > kMostLinks) return;
  }
  painter.setPen(QPen(theme().text, 1, Qt::SolidLine, Qt::FlatCap));
  painter.drawLines(links);
}

/// Those of the chosen spans, and the others in view where they are few enough to follow.
void paint_messages(QPainter& painter, const Scene& scene) {
  constexpr int kMostArrows = 300;
  constexpr double kHead = 2.2, kFaint = 0.3;
  const Gantt& gantt = scene.gantt;
  QList<QLineF> chosen, others;
  for (const auto& [message, from, to] : gantt.survey->arrows) {
    if (message->received.count() < scene.scale.window.from ||
        message->sent.count() > scene.scale.window.to || !gantt.bar(from) || !gantt.bar(to)) {
      continue;
    }
    const auto is_end = [&](std::optional<int> item) { return item == from || item == to; };
    QList<QLineF>& lines = is_end(scene.selection.item) || is_end(scene.hovered) ? chosen : others;
    if (lines.size() > kMostArrows) continue;
    // From low in one bar to high in the other, so that those within a row slope too.
    const QRectF sender = scene.box_of(*gantt.bar(from)), receiver = scene.box_of(*gantt.bar(to));
    lines.emplace_back(scene.scale.x_of(message->sent), sender.bottom() - sender.height() / 4,
                       scene.scale.x_of(message->received), receiver.top() + receiver.height() / 5);
  }
  const QPainterStateGuard guard(&painter);
  painter.setRenderHint(QPainter::Antialiasing);
  const auto paint = [&](const QList<QLineF>& lines, const QPen& pen) {
    painter.setPen(pen);
    painter.setBrush(pen.color());
    painter.drawLines(lines);
    for (const QLineF& line : lines) painter.drawEllipse(line.p2(), kHead, kHead);
  };
  QColor faint = theme().text;
  faint.setAlphaF(kFaint);
  if (others.size() <= kMostArrows) paint(others, QPen(faint, 1));
  paint(chosen, QPen(theme().accent, 1.5));
}

void outline(QPainter& painter, const Scene& scene, std::optional<int> item, const QPen& pen) {
  const Bar* bar = item ? scene.gantt.bar(*item) : nullptr;
  if (!bar) return;
  painter.setPen(pen);
  painter.drawRect(scene.box_of(*bar).adjusted(0, 0, -1, -2));
}

}  // namespace

void paint_rows(QPainter& painter, const Scene& scene) {
  const Gantt& gantt = scene.gantt;
  const Frame& frame = scene.frame;
  const QRect area(0, frame.rows_top, frame.width, frame.rows_bottom - frame.rows_top);
  const int shift = frame.rows_top - scene.scroll;
  painter.save();
  painter.setClipRect(area);
  RowPainter rows(painter, scene);
  for (int index = frame.group_at(scene.scroll); index < std::ssize(gantt.groups); ++index) {
    const Group& group = gantt.groups[index];
    const int top = frame.group_tops[index] + shift;
    if (top >= frame.rows_bottom) break;
    paint_title(painter, scene, group, top, frame.group_tops[index + 1] + shift);
    const int first_top = top + Frame::kGroupMargin;
    for (int row = std::max(frame.rows_top - first_top, 0) / frame.row_height;
         row < group.rows && first_top + row * frame.row_height < frame.rows_bottom; ++row) {
      rows.paint(gantt.rows[group.first_row + row], first_top + row * frame.row_height);
    }
  }
  const QRect bars = area.adjusted(Frame::kLeft, 0, -Frame::kRightMargin, 0);
  painter.setClipRect(bars.adjusted(-1, 0, 1, 0));
  scene.stripe(painter, bars);
  if (!gantt.arrangement.shows_critical_path) paint_messages(painter, scene);
  rows.paint_labels();
  if (gantt.arrangement.shows_critical_path) paint_path(painter, scene);
  outline(painter, scene, scene.hovered, QPen(theme().text, 1));
  outline(painter, scene, scene.selection.item,
          QPen(theme().text, 2, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
  painter.restore();
}

}  // namespace gantry::views
