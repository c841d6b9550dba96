#include <QPainterPath>
#include <QScrollArea>
#include <QScrollBar>

#include "views/common/theme.h"
#include "views/common/widgets.h"
#include "views/tuning/panels.h"

namespace gantry::views {
namespace {

constexpr double kBoxWidth = 150, kBoxHeight = 30, kLaneWidth = 8, kGap = 14, kLayerHeight = 56;

/// Layers from the top down, after Sugiyama, Tagawa and Toda (1981). A stage's edges to later
/// layers share a lane through those between, so that none passes behind a box.
struct Layout {
  Layout() = default;
  explicit Layout(const Workflow& workflow);

  /// From the layer above into a box, or into a lane and through it.
  struct Edge {
    QPointF from, to;
    double end;
  };

  std::vector<QRectF> boxes;
  std::vector<Edge> edges;
  QSizeF size;  ///< The boxes are centred on x = 0.
};

Layout::Layout(const Workflow& workflow) : boxes(workflow.stages.size()) {
  const int count = boxes.size();
  std::vector<int> layers(count), last_layers(count);
  for (int stage = 0; stage < count; ++stage) {
    const std::vector<int>& after = workflow.stages[stage].after;
    for (const int parent : after) layers[stage] = std::max(layers[stage], layers[parent] + 1);
    for (const int parent : after)
      last_layers[parent] = std::max(last_layers[parent], layers[stage]);
  }
  std::vector<double> xs(count);  // Of each stage's box or lane, in the layer above.
  for (int layer = 0; layer <= std::ranges::max(layers); ++layer) {
    const auto sources = [&](int stage) {
      return layers[stage] == layer ? workflow.stages[stage].after : std::vector{stage};
    };
    const auto width_of = [&](int stage) {
      return layers[stage] == layer ? kBoxWidth : kLaneWidth;
    };
    std::vector<std::pair<double, int>> order;
    double width = -kGap;
    for (int stage = 0; stage < count; ++stage) {
      if (layers[stage] != layer && (layers[stage] > layer || last_layers[stage] <= layer))
        continue;
      const std::vector<int> above = sources(stage);
      double mean = 0;
      for (const int source : above) mean += xs[source] / above.size();
      order.emplace_back(mean, stage);
      width += width_of(stage) + kGap;
    }
    std::ranges::sort(order);
    const std::vector<double> before = xs;
    const double top = kGap + layer * kLayerHeight, from = top - kLayerHeight + kBoxHeight;
    for (double left = -width / 2; const auto& [mean, stage] : order) {
      const double x = xs[stage] = left + width_of(stage) / 2;
      const bool is_box = layers[stage] == layer;
      for (const int source : sources(stage))
        edges.push_back({{before[source], from}, {x, top}, is_box ? top : top + kBoxHeight});
      if (is_box) boxes[stage] = {left, top, kBoxWidth, kBoxHeight};
      left += width_of(stage) + kGap;
    }
    size = {std::max(size.width(), width + 2 * kGap), top + kBoxHeight + kGap};
  }
}

class Graph : public QWidget {
 public:
  Graph(const Draft& draft, std::function<void(int)> pick) : draft_(draft), pick_(std::move(pick)) {
    named(this, "graph", "The workflow's stages, in their order from the top down");
    connect(&draft, &Draft::loaded, this, [this] {
      layout_ = Layout(draft_.workflow());
      setMinimumSize(layout_.size.toSize());
      update();
    });
  }

 protected:
  void paintEvent(QPaintEvent* event) override {
    QPainter painter(this);
    painter.fillRect(rect(), theme().panel);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.translate(width() / 2.0, 0);
    const QRectF seen = QRectF(event->rect()).translated(-width() / 2.0, 0).adjusted(-2, -2, 2, 2);
    for (const auto& [from, to, end] : layout_.edges) {
      if (!QRectF(from, QPointF(to.x(), end)).normalized().adjusted(0, 0, 1, 0).intersects(seen))
        continue;
      const double middle = (from.y() + to.y()) / 2;
      QPainterPath path(from);
      path.cubicTo({from.x(), middle}, {to.x(), middle}, to);
      path.lineTo(to.x(), end);
      // Qt draws a hairline many times as fast as any other.
      painter.strokePath(path, QPen(theme().muted, 0));
    }
    for (int stage = 0; stage < std::ssize(layout_.boxes); ++stage) {
      const QRectF& box = layout_.boxes[stage];
      if (!box.intersects(seen)) continue;
      painter.setPen(Qt::NoPen);
      painter.setBrush(stage_colour(stage));
      painter.drawRoundedRect(box, 6, 6);
      painter.setPen(Qt::black);
      const Step& step = draft_.gauge().step(stage);
      const QString time =
          (step.demand.needs_gpu() ? "GPU " : "") + to_qt(format_duration(step.timing.alone));
      QFont small = font();
      small.setPixelSize(10);
      const QRectF inside = box.adjusted(8, 0, -8, 0);
      const int room = inside.width() - QFontMetrics(small).horizontalAdvance(time) - 4;
      painter.setFont(font());
      painter.drawText(inside, Qt::AlignVCenter,
                       fontMetrics().elidedText(to_qt(draft_.workflow().stages[stage].name),
                                                Qt::ElideMiddle, room));
      painter.setFont(small);
      painter.drawText(inside, Qt::AlignVCenter | Qt::AlignRight, time);
    }
  }

  void mousePressEvent(QMouseEvent* event) override {
    for (int stage = 0; stage < std::ssize(layout_.boxes); ++stage) {
      if (layout_.boxes[stage].contains(event->position() - QPointF(width() / 2.0, 0)))
        pick_(stage);
    }
  }

 private:
  const Draft& draft_;
  std::function<void(int)> pick_;
  Layout layout_;
};

}  // namespace

QWidget* make_graph(const Draft& draft, std::function<void(int)> pick) {
  auto* area = named(new QScrollArea, "graph_area", "Graph");
  area->setWidgetResizable(true);
  area->setWidget(new Graph(draft, std::move(pick)));
  QScrollBar* across = area->horizontalScrollBar();
  QObject::connect(across, &QScrollBar::rangeChanged, across,
                   [across](int, int most) { across->setValue(most / 2); });
  return area;
}

}  // namespace gantry::views
