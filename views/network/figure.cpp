#include "views/network/figure.h"

#include <QBuffer>
#include <QMouseEvent>
#include <QPainter>
#include <QPainterStateGuard>
#include <QSvgGenerator>
#include <QToolTip>
#include <array>
#include <ranges>

#include "views/common/theme.h"
#include "views/common/widgets.h"
#include "views/timeline/panels.h"
#include "views/timeline/scene.h"

namespace gantry::views {
namespace {

constexpr int kMargin = 12, kSwatch = 10;

}  // namespace

Figure::Figure(const char* name, const QString& title) {
  named(this, name, title);
  setMouseTracking(true);
  setFocusPolicy(Qt::ClickFocus);
  setMinimumSize(280, 110);
}

void Figure::paint_all(QPainter& painter, QSize size) {
  spots_.clear();
  painter.fillRect(QRect({}, size), theme().panel);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setFont(chart_font());
  paint(painter, QRectF({}, size).adjusted(kMargin, kMargin / 3.0, -kMargin, -kMargin / 3.0));
}

QSize Figure::export_size() const {
  constexpr QSize kLeast(720, 320);
  return isVisible() ? size().expandedTo(kLeast) : kLeast + QSize(0, kLeast.height() / 2);
}

QImage Figure::picture() {
  constexpr int kRatio = 2;  // Sharp enough for print.
  QImage image(export_size() * kRatio, QImage::Format_RGB32);
  image.setDevicePixelRatio(kRatio);
  QPainter painter(&image);
  paint_all(painter, export_size());
  update();
  return image;
}

std::string Figure::svg() {
  QBuffer bytes;
  QSvgGenerator generator;
  generator.setOutputDevice(&bytes);
  generator.setSize(export_size());
  generator.setViewBox(QRect({}, export_size()));
  generator.setResolution(logicalDpiY());
  generator.setTitle(accessibleName());
  generator.setDescription("Drawn by Gantry");
  QPainter painter(&generator);
  paint_all(painter, export_size());
  painter.end();
  update();
  return bytes.data().toStdString();
}

void Figure::paint_heading(QPainter& painter, QRectF& area, const QString& title,
                           const QString& note,
                           const std::vector<std::pair<QString, QColor>>& key) {
  QRectF line(area.topLeft(), QSizeF(area.width(), kLine + 4));
  area.setTop(line.bottom());
  const auto width_of = [&](const QString& text) {
    return painter.fontMetrics().horizontalAdvance(text) + 1;
  };
  {
    const QPainterStateGuard guard(&painter);
    QFont font = painter.font();
    font.setPixelSize(13);
    font.setWeight(QFont::Medium);
    painter.setFont(font);
    write(painter, line, title, theme().text);
    line.setLeft(line.left() + width_of(title) + kSwatch);
  }
  write(painter, line, note, theme().muted);
  if (!note.isEmpty()) line.setLeft(line.left() + width_of(note) + kSwatch);

  const auto length_of = [&](const QString& name) { return 2.5 * kSwatch + width_of(name); };
  double length = 0;
  for (const auto& [name, colour] : key) length += length_of(name);
  if (length > line.width()) {
    line = {area.topLeft(), QSizeF(area.width(), kLine)};
    area.setTop(line.bottom());
  }
  line.setLeft(std::max(line.left(), line.right() - length + kSwatch));
  for (const auto& [name, colour] : key) {
    if (length_of(name) > line.width() + kSwatch + 1)
      return write(painter, line, "…", theme().muted);
    fill_round(painter, {line.left(), line.center().y() - kSwatch / 2.0, kSwatch, kSwatch}, colour,
               2);
    write(painter, line.adjusted(kSwatch + 4, 0, 2, 0), name, theme().muted);
    line.setLeft(line.left() + length_of(name));
  }
}

void Figure::paintEvent(QPaintEvent*) {
  QPainter painter(this);
  paint_all(painter, size());
}

const Figure::Spot* Figure::spot_at(QPointF point) const {
  for (const Spot& spot : spots_ | std::views::reverse) {
    if (spot.box.contains(point)) return &spot;
  }
  return nullptr;
}

void Figure::mouseMoveEvent(QMouseEvent* event) {
  const Spot* spot = spot_at(event->position());
  const Facts facts = spot ? spot->facts(event->position()) : Facts();
  if (facts.title.empty()) return QToolTip::hideText();
  QToolTip::showText(event->globalPosition().toPoint(), tooltip_of(facts), this);
}

void Figure::mousePressEvent(QMouseEvent* event) {
  if (const Spot* spot = spot_at(event->position()); spot && spot->click) spot->click();
}

void write(QPainter& painter, const QRectF& box, const QString& text, const QColor& colour,
           Qt::Alignment side, Qt::TextElideMode cut) {
  if (text.isEmpty() || box.width() < 1) return;
  painter.setPen(colour);
  painter.drawText(box, side | Qt::AlignVCenter | Qt::TextSingleLine | Qt::TextDontClip,
                   painter.fontMetrics().elidedText(text, cut, std::ceil(box.width())));
}

void fill_round(QPainter& painter, const QRectF& box, const QColor& colour, double radius) {
  painter.setPen(Qt::NoPen);
  painter.setBrush(colour);
  painter.drawRoundedRect(box, radius, radius);
}

QColor heat(double share) {
  const QColor low = blend(theme().panel, theme().line, 0.9);
  const QColor middle = theme().is_dark ? 0x3f86e0 : 0x4c8fe6,
               high = theme().is_dark ? 0xeaf5ff : 0x101f5c;
  share = std::clamp(share, 0.0, 1.0);
  return share < 0.5 ? blend(low, middle, 2 * share) : blend(middle, high, 2 * share - 1);
}

void paint_ramp(QPainter& painter, const QRectF& line, Ramp ramp, const QString& low,
                const QString& high) {
  constexpr double kLength = 96, kGap = 6;
  const double right = line.right() - painter.fontMetrics().horizontalAdvance(high) - kGap;
  QLinearGradient colours(right - kLength, 0, right, 0);
  for (const double share : {0.0, 0.5, 1.0}) colours.setColorAt(share, ramp(share));
  painter.fillRect(QRectF(right - kLength, line.center().y() - 4, kLength, 8), colours);
  write(painter, line, high, theme().muted, Qt::AlignRight);
  write(painter, {line.topLeft(), QPointF(right - kLength - kGap, line.bottom())}, low,
        theme().muted, Qt::AlignRight);
}

QColor series_colour(int index) {
  // Okabe and Ito's palette for colour-blind readers.
  constexpr std::array kColours{0x3d95d8U, 0xe69f00U, 0x009e73U, 0xcc79a7U, 0xd55e00U, 0x8a8f98U};
  return QColor::fromRgb(kColours[index % kColours.size()]);
}

}  // namespace gantry::views
