#include "views/network/run_figure.h"

#include <QPainter>
#include <QPainterPath>
#include <QPainterStateGuard>

#include "core/base/text.h"
#include "core/model/timeline_traffic.h"
#include "views/common/theme.h"
#include "views/common/widgets.h"

namespace gantry::views {
namespace {

using State = NodeState;

constexpr double kPadding = 8, kNodeLine = 18, kDeviceRow = 28, kThinnestRow = 5,
                 kNarrowestNamed = 56, kDeviceName = 42;
/// Below this, in bytes per second, a link carries only signs of life.
constexpr double kQuiet = 1000;
constexpr QRgb kInk = 0xff141a24;

bool is_troubled(const Activity& activity) {
  return activity.state == State::kSilent || activity.state == State::kGone;
}

double rate_in(const Activity& activity) { return activity.inward + activity.outward; }

QPainterPath curve(QPointF from, QPointF to) {
  const double middle = (from.x() + to.x()) / 2;
  QPainterPath path(from);
  path.cubicTo({middle, from.y()}, {middle, to.y()}, to);
  return path;
}

QPointF port_of(const QRectF& desktop) { return {desktop.right(), desktop.center().y()}; }

/// "↓940 Mbit/s  ↑3 Mbit/s", or only the larger where there is no room for both.
QString rates_of(const Activity& activity, bool has_room) {
  QStringList parts;
  if (activity.inward >= kQuiet && (has_room || activity.inward >= activity.outward)) {
    parts << "↓" + to_qt(format_rate(activity.inward));
  }
  if (activity.outward >= kQuiet && (has_room || parts.isEmpty())) {
    parts << "↑" + to_qt(format_rate(activity.outward));
  }
  return parts.join("   ");
}

}  // namespace

RunFigure::RunFigure(std::function<void(std::optional<int>)> select)
    : Figure("map", "The run's nodes and links"), select_(std::move(select)) {
  setFocusPolicy(Qt::StrongFocus);
}

void RunFigure::show_moment(std::shared_ptr<const RunMap> map, Duration time,
                            std::optional<int> selected) {
  map_ = std::move(map);
  time_ = time;
  selected_ = selected;
  update();
}

void RunFigure::paint(QPainter& painter, QRectF area) {
  if (!map_) return;
  const int count = map_->machines().size();
  std::vector<std::pair<QString, QColor>> key;
  for (const std::string& stage : map_->stages())
    key.emplace_back(to_qt(stage), stage_colour(key.size()));
  add_spot({area, [](QPointF) { return Facts(); }, [this] { select_({}); }});
  paint_heading(painter, area,
                to_qt(counted(count, "node") + " at " +
                      format_time(to_seconds(time_), map_->traffic().seconds)),
                map_->timeline().is_prediction ? "predicted" : "", key);
  area.adjust(2, kPadding, -2, -kPadding);

  std::vector<double> heights;
  heights.reserve(count);
  for (const RunMap::Machine& machine : map_->machines()) {
    heights.push_back(2 * kPadding + 2 * kNodeLine + kDeviceRow * (1 + machine.node.gpus.size()));
  }
  const Board board(heights, area.width(), area.height());
  std::vector<Card> cards;
  cards.reserve(count);
  for (const auto& [x, y, width, height] : board.cards) {
    cards.push_back(
        {{area.left() + x, area.top() + y, width, height}, map_->activity(cards.size(), time_)});
  }
  board.columns == 1 ? paint_lines(painter, cards) : paint_bundles(painter, cards, board);
  for (int i = 0; i < count; ++i) {
    paint_card(painter, i, cards[i], i == 0 || board.columns > 1);
    add_spot({cards[i].box, [map = map_, i, time = time_](QPointF) { return map->facts(i, time); },
              [this, i] { select_(i); }});
  }
  if (count > 1) return;
  write(painter, {area.left(), cards[0].box.bottom() + kNodeLine, area.width(), kNodeLine},
        "This run uses one machine. Under Nodes, add a workstation or a cluster to share the work.",
        theme().muted, Qt::AlignHCenter);
}

/// Its width goes by the root of the rate, so that a slow link can be seen beside a fast one.
QPen RunFigure::pen_for(double rate, double scale) const {
  constexpr double kThinnest = 1.5, kThickest = 8;
  if (rate < kQuiet)
    return {blend(theme().line, theme().muted, 0.2), std::max(kThinnest * scale, 1.0)};
  const double share = std::sqrt(std::min(rate / std::max(map_->top_rate(), kQuiet), 1.0));
  return {blend(theme().line, theme().accent, 0.5 + share / 2),
          std::max((kThinnest + (kThickest - kThinnest) * share) * scale, kThinnest), Qt::SolidLine,
          Qt::FlatCap};
}

void RunFigure::paint_lines(QPainter& painter, const std::vector<Card>& cards) const {
  constexpr double kLabel = 116;
  const QPointF port = port_of(cards[0].box);
  // Busy links lie above quiet ones.
  for (const bool is_busy : {false, true}) {
    for (const auto& [box, activity] : std::span(cards).subspan(1)) {
      if ((rate_in(activity) >= kQuiet) != is_busy) continue;
      const QPointF bend(std::max(box.left() - kLabel, port.x()), box.center().y());
      QPainterPath path = curve(port, bend);
      path.lineTo(box.left(), bend.y());
      painter.strokePath(path, is_troubled(activity) ? QPen(theme().bad, 1.5, Qt::DashLine)
                                                     : pen_for(rate_in(activity), 1));
      const auto label = [&](double rate, const char* arrow, double y) {
        if (rate < kQuiet) return;
        write(painter, {bend.x(), y, box.left() - bend.x() - kPadding, kNodeLine},
              to_qt(format_rate(rate)) + ' ' + arrow, theme().text, Qt::AlignRight);
      };
      label(activity.inward, "→", bend.y() - kNodeLine - 4);
      label(activity.outward, "←", bend.y() + 4);
    }
  }
}

void RunFigure::paint_bundles(QPainter& painter, const std::vector<Card>& cards,
                              const Board& board) const {
  const double scale = board.drop / 18;
  for (std::size_t first = 1; first < cards.size(); first += board.columns) {
    const double y = cards[first].box.top() - board.drop;
    // From the far end, so that each stretch carries all that lies beyond it.
    double rate = 0;
    for (std::size_t i = std::min(first + board.columns, cards.size()); i-- > first;) {
      const auto& [box, activity] = cards[i];
      rate += rate_in(activity);
      painter.setPen(pen_for(rate_in(activity), scale));
      painter.drawLine(QLineF(box.center().x(), y, box.center().x(), box.top()));
      painter.setPen(pen_for(rate, scale));
      painter.drawLine(
          QLineF(i == first ? box.left() : cards[i - 1].box.center().x(), y, box.center().x(), y));
    }
    painter.strokePath(curve(port_of(cards[0].box), {cards[first].box.left(), y}),
                       pen_for(rate, scale));
  }
}

void RunFigure::paint_card(QPainter& painter, int machine, const Card& card,
                           bool shows_rates) const {
  const auto& [box, activity] = card;
  const bool is_named = box.width() >= kNarrowestNamed && box.height() >= 1.6 * kNodeLine;
  const bool is_selected = selected_ == machine;
  if (is_named || is_selected || is_troubled(activity)) {
    painter.setPen(QPen(is_selected             ? theme().accent
                        : is_troubled(activity) ? theme().bad
                                                : theme().line,
                        is_selected ? 2 : 1));
    painter.setBrush(theme().window);
    painter.drawRoundedRect(box, is_named ? 7 : 2, is_named ? 7 : 2);
  }
  const double padding = is_named ? std::min(kPadding, box.height() / 14) : 0.5;
  QRectF room =
      box.adjusted(padding + (is_named ? 2 : 0), padding, -padding - (is_named ? 2 : 0), -padding);
  const int devices = activity.devices.size();
  if (is_named) paint_words(painter, room, machine, activity, shows_rates);

  // A desktop that only hands out the work has no device to show.
  if (map_->machines()[machine].node.cores == 0 && devices == 1 && activity.devices[0].empty())
    return;
  const double pitch = std::min(room.height() / devices, kDeviceRow),
               gap = is_named ? std::min(4.0, pitch / 5) : 0;
  if (pitch < kThinnestRow) {
    const auto idle = std::ranges::count(activity.devices, 0, &std::vector<Activity::Task>::size);
    std::vector<Activity::Task> all;
    for (const auto& tasks : activity.devices) all.insert(all.end(), tasks.begin(), tasks.end());
    for (Activity::Task& task : all) task.share /= devices - idle;
    return paint_tasks(painter, room, all);
  }
  for (int device = 0; device < devices; ++device) {
    QRectF bar(room.left(), room.top() + device * pitch + gap / 2, room.width(), pitch - gap);
    if (pitch >= kNodeLine - 5 && room.width() > 3 * kDeviceName) {
      write(painter, bar, device == 0 ? "CPU" : QString("GPU %1").arg(device - 1), theme().muted);
      bar.setLeft(bar.left() + kDeviceName);
    }
    paint_tasks(painter, bar, activity.devices[device]);
  }
}

/// The name, the state and the rates. It takes their place from `room`.
void RunFigure::paint_words(QPainter& painter, QRectF& room, int machine, const Activity& activity,
                            bool shows_rates) const {
  const bool is_wide = room.width() > 4 * kNarrowestNamed;
  const QString rates = shows_rates ? rates_of(activity, is_wide) : "";
  const QString state = activity.state && activity.state != State::kUp ? word_for(*activity.state)
                        : machine == 0 && is_wide && !map_->timeline().is_prediction
                            ? "this machine"
                            : "";
  QRectF title(room.topLeft(), QSizeF(room.width(), kNodeLine));
  room.setTop(title.bottom() + (is_wide ? kPadding / 2 : 1));
  const auto add_to_title = [&](const QString& text, const QColor& colour) {
    const double width = painter.fontMetrics().horizontalAdvance(text);
    if (text.isEmpty() || title.width() - width < 2 * kNodeLine) return;
    write(painter, title, text, colour, Qt::AlignRight);
    title.setRight(title.right() - width - 2);
  };
  add_to_title(state, is_troubled(activity) ? theme().bad : theme().muted);
  if (shows_rates && room.height() >= kNodeLine + 2.0 * kThinnestRow * activity.devices.size()) {
    room.setBottom(room.bottom() - kNodeLine + 2);
    write(painter, {room.left(), room.bottom(), room.width(), kNodeLine}, rates, theme().accent);
  } else {
    add_to_title(rates, theme().accent);
  }
  const QPainterStateGuard guard(&painter);
  QFont font = painter.font();
  font.setWeight(QFont::Medium);
  painter.setFont(font);
  write(painter, title, to_qt(map_->machines()[machine].node.name), theme().text, Qt::AlignLeft,
        Qt::ElideMiddle);
}

/// The tasks of one stage share a bar.
void RunFigure::paint_tasks(QPainter& painter, QRectF bar,
                            const std::vector<Activity::Task>& tasks) const {
  const double radius = bar.height() >= kPadding ? 3 : 0, width = bar.width();
  const auto fill = [&](const QRectF& box, const QColor& colour) {
    radius > 0 ? fill_round(painter, box, colour) : painter.fillRect(box, colour);
  };
  fill(bar, blend(theme().window, theme().line, 0.8));
  std::map<int, std::pair<int, double>> stages;
  for (const Activity::Task& task : tasks) {
    ++stages[task.stage].first;
    stages[task.stage].second += task.share;
  }
  for (const auto& [stage, use] : stages) {
    bar.setWidth(std::max(width * use.second, 2.0));
    fill(bar.adjusted(0, 0, radius > 0 ? -1 : 0, 0), stage_colour(stage));
    QString name = to_qt(map_->stages()[stage]);
    if (use.first > 1) name += QString(" ×%1").arg(use.first);
    if (bar.height() >= kNodeLine - 6 && bar.width() >= 1.6 * kNodeLine)
      write(painter, bar.adjusted(4, 0, -2, 0), name, kInk);
    bar.moveLeft(bar.right());
  }
}

}  // namespace gantry::views
