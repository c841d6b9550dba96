#include <QMouseEvent>
#include <QPainter>
#include <numeric>

#include "core/base/text.h"
#include "core/network/quantities.h"
#include "views/common/theme.h"
#include "views/common/widgets.h"
#include "views/network/trace_figures.h"

namespace gantry::views {
namespace {

/// More would be a blot, and too slow to play.
constexpr int kMostLinks = 4096, kMostSmoothLinks = 1500;
constexpr double kLargestRadius = 11, kLabelledRadius = 8, kReach = 5;

/// From amber, which draws power, to a quiet blue.
QColor sleep_colour(double share) {
  const QColor middle = blend(theme().line, theme().muted, 0.4);
  return share < 0.5 ? blend(series_colour(1), middle, 2 * share)
                     : blend(middle, series_colour(0), std::min(2 * share - 1, 1.0));
}

double distance(QPointF point, QPointF from, QPointF to) {
  const QPointF way = to - from;
  const double along =
      QPointF::dotProduct(point - from, way) / std::max(QPointF::dotProduct(way, way), 1e-9);
  return QLineF(point, from + way * std::clamp(along, 0.0, 1.0)).length();
}

/// The least distance between two of the places, or a fair guess when there are many.
double spacing_of(const std::vector<QPointF>& places) {
  constexpr std::size_t kSamples = 24;
  double least = 4 * kLargestRadius;
  for (std::size_t i = 0; i < places.size(); i += places.size() / kSamples + 1) {
    for (const QPointF& other : places) {
      if (&other != &places[i]) least = std::min(least, QLineF(places[i], other).length());
    }
  }
  return least;
}

}  // namespace

TopologyFigure::TopologyFigure(const Focus& focus, std::function<void(std::optional<int>)> select)
    : TraceFigure("topology", "The topology", focus), select_(std::move(select)) {
  setFocusPolicy(Qt::StrongFocus);
}

std::vector<int> TopologyFigure::order_of(const std::vector<double>& shares) const {
  const std::vector<network::LinkUse>& links = focus.result().links;
  std::vector<int> order(shares.size());
  std::iota(order.begin(), order.end(), 0);
  if (std::ssize(order) > kMostLinks) {
    std::ranges::nth_element(order, order.begin() + kMostLinks, std::greater(),
                             [&](int link) { return links[link].bytes; });
    order.resize(kMostLinks);
  }
  const double sign = focus.colouring == Colouring::kLoad ? 1 : -1;
  std::ranges::stable_sort(order, {}, [&](int link) { return sign * shares[link]; });
  return order;
}

QPolygonF TopologyFigure::line_of(int index) const {
  constexpr int kPieces = 12;
  constexpr double kBow = 0.22, kDeepestBow = 52;
  const network::Link& link = focus.analysis->topology.links[index];
  const QPointF from = places_[link.from], to = places_[link.to];
  if (!link.is_curved) return {from, to};
  const QLineF chord(from, to);
  QPointF aside = QPointF(chord.dy(), -chord.dx()) *
                  std::min(kBow, kDeepestBow / std::max(chord.length(), 1.0));
  // In a grid, a switch has its node below it to the right.
  if (chord.dx() * chord.dy() == 0 && aside.x() + aside.y() > 0) aside = -aside;
  QPolygonF line;
  for (int piece = 0; piece <= kPieces; ++piece) {
    const double t = 1.0 * piece / kPieces;
    line << chord.pointAt(t) + aside * 2 * t * (1 - t);
  }
  return line;
}

void TopologyFigure::paint(QPainter& painter, QRectF area) {
  if (!focus.analysis) return;
  const network::Topology& topology = focus.analysis->topology;
  const bool is_load = focus.colouring == Colouring::kLoad;
  const std::vector<double> shares = link_shares(focus.result(), focus.colouring, focus.time);
  const double top = is_load ? std::max(top_load(focus.result(), focus.time.has_value()), 1e-9) : 1;
  painted_ = focus.analysis;
  drawn_ = order_of(shares);
  paint_heading(
      painter, area, to_qt(topology.spec),
      to_qt(fmt::format("simulated, {}, {}", name_of(focus.result().policy),
                        focus.time ? "at " + format_time(*focus.time, focus.result().seconds)
                                   : "over the whole run")));
  const QRectF footer(area.left(), area.bottom() - kLine, area.width(), kLine);
  write(painter, footer.adjusted(0, 0, -area.width() / 2, 0),
        to_qt(drawn_.size() < shares.size()
                  ? fmt::format("The {} busiest of {} links", drawn_.size(), shares.size())
                  : fmt::format(
                        "{} ○, {} {} □, {}", counted(topology.nodes, "node"),
                        topology.vertices.size() - topology.nodes,
                        std::ssize(topology.vertices) - topology.nodes == 1 ? "switch" : "switches",
                        counted(shares.size(), "link"))),
        theme().muted);
  is_load ? paint_ramp(painter, footer, heat, "load 0", to_qt(network::format_percentage(top)))
          : paint_ramp(painter, footer, sleep_colour, "awake", "asleep");
  area.setBottom(footer.top());
  add_spot({area, [this](QPointF point) { return facts_at(point); }});

  area.adjust(kLargestRadius, kLargestRadius, -kLargestRadius, -kLargestRadius);
  places_.clear();
  for (const auto [x, y] : topology.vertices)
    places_.push_back(area.topLeft() + QPointF(x * area.width(), y * area.height()));
  radius_ = std::clamp(0.4 * spacing_of(places_), 1.0, kLargestRadius);
  const double width =
      std::clamp(radius_ / 4, 1.2, 2.2) * (drawn_.size() > 4 * places_.size() ? 0.6 : 1);
  const bool is_smooth = drawn_.size() <= kMostSmoothLinks;
  painter.setRenderHint(QPainter::Antialiasing, is_smooth);
  for (const int link : drawn_) {
    const double share = std::min(shares[link] / top, 1.0);
    painter.setPen(QPen(is_load ? heat(share) : sleep_colour(share),
                        is_smooth ? width * (0.6 + (is_load ? share : 1 - share)) : 0));
    painter.drawPolyline(line_of(link));
  }
  painter.setRenderHint(QPainter::Antialiasing);
  if (focus.link) {
    painter.setPen(QPen(theme().text, 2 * width, Qt::DotLine));
    painter.drawPolyline(line_of(*focus.link));
  }
  paint_vertices(painter);
}

void TopologyFigure::paint_vertices(QPainter& painter) const {
  const network::Analysis& analysis = *focus.analysis;
  // A node shows its first rank.
  std::vector<int> ranks(analysis.topology.nodes, -1);
  for (int rank = analysis.character.ranks.size(); rank-- > 0;)
    ranks[analysis.character.ranks[rank].node] = rank;
  QFont font = painter.font();
  font.setPixelSize(10);
  painter.setFont(font);
  for (int vertex = 0; vertex < std::ssize(places_); ++vertex) {
    const bool is_node = vertex < analysis.topology.nodes;
    const QPointF corner = QPointF(radius_, radius_) * (is_node ? 1 : 0.75);
    const QRectF box(places_[vertex] - corner, places_[vertex] + corner);
    if (radius_ < 2) {
      painter.fillRect(box, theme().muted);
      continue;
    }
    painter.setPen(is_node && ranks[vertex] < 0 ? theme().line : theme().muted);
    painter.setBrush(is_node ? theme().panel : blend(theme().panel, theme().muted, 0.45));
    is_node ? painter.drawEllipse(box) : painter.drawRoundedRect(box, 2, 2);
    if (!is_node || ranks[vertex] < 0 || radius_ < kLabelledRadius) continue;
    write(painter, box, QString::number(ranks[vertex]), theme().text, Qt::AlignHCenter,
          Qt::ElideNone);
  }
}

std::optional<int> TopologyFigure::link_at(QPointF point) const {
  if (!focus.analysis || painted_.lock() != focus.analysis) return {};
  std::optional<int> nearest;
  double least = kReach;
  for (const int link : drawn_) {
    const QPolygonF line = line_of(link);
    for (int i = 1; i < line.size(); ++i) {
      if (const double away = distance(point, line[i - 1], line[i]); away <= least)
        std::tie(least, nearest) = std::pair{away, link};
    }
  }
  return nearest;
}

Facts TopologyFigure::facts_at(QPointF point) const {
  if (!focus.analysis || painted_.lock() != focus.analysis) return {};
  const auto vertex = std::ranges::find_if(
      places_, [&](QPointF place) { return QLineF(place, point).length() <= radius_; });
  if (vertex != places_.end()) return facts_of_vertex(*focus.analysis, vertex - places_.begin());
  const std::optional<int> link = link_at(point);
  return link ? facts_of_link(*focus.analysis, focus.result(), *link, focus.time) : Facts();
}

void TopologyFigure::mousePressEvent(QMouseEvent* event) { select_(link_at(event->position())); }

}  // namespace gantry::views
