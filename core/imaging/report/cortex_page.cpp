#include "core/imaging/report/cortex_page.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/imaging/report/style.h"
#include "core/imaging/surface/picture.h"

namespace gantry::imaging {
namespace {

constexpr double kParcelRowHeight = 12.4, kInset = 6;
constexpr double kViewCaptionHeight = 12, kScaleHeight = 22;
constexpr double kParcelTableHeight =
    kTableHeadHeight + kParcelRowHeight * (1 + std::ranges::count(kParcels, true, &Parcel::dkt));

Colour colour_from(std::uint32_t packed) {
  return {(packed >> 16 & 0xff) / 255.0, (packed >> 8 & 0xff) / 255.0, (packed & 0xff) / 255.0};
}

const std::vector<Vec3>& shape_of(const Cortex& cortex, Colouring colouring) {
  if (colouring == Colouring::kThickness && !cortex.inflated.empty()) return cortex.inflated;
  return cortex.pial.empty() ? cortex.white.vertices : cortex.pial;
}

void draw_hemisphere(Page& page, Box box, const Cortices& cortices, int side, bool from_left,
                     Colouring colouring) {
  constexpr double kPixelsPerPoint = 3.5, kFilled = 0.94;
  const std::vector<Vec3>& shape = shape_of(cortices[side], colouring);
  if (shape.empty()) return;
  CortexPicture picture(box.width * kPixelsPerPoint, box.height * kPixelsPerPoint, 0xffffffff);
  const Bounds bounds = bounds_of(shape);
  const Vec3 size = bounds.high - bounds.low;
  const float scale = kFilled * std::min(picture.width / size.y, picture.height / size.z);
  const float way = from_left ? scale : -scale;
  Affine view{{0, 0, way}, {-way, 0, 0}, {0, -scale, 0}};
  view.origin = Vec3{picture.width / 2.F, picture.height / 2.F} - view(bounds.centre());
  picture.draw(cortices, side, shape, colouring, view);
  page.paint(box, picture.pixels, picture.width);
}

void draw_scale(Page& page, double top) {
  constexpr double kBarWidth = 150, kBarLeft = (Page::kWidth - kBarWidth) / 2;
  std::vector<std::uint32_t> colours(kBarWidth);
  for (std::size_t i = 0; i < colours.size(); ++i)
    colours[i] = thickness_colour(std::lerp(kThinnestMm, kThickestMm, (i + 0.5) / kBarWidth));
  page.paint({kBarLeft, top + 2, kBarWidth, 6}, colours, colours.size());
  page.write(kBarLeft - kGap, top + 8, "Thickness (mm)", kSmall, Align::Right);
  for (int mm = kThinnestMm; mm <= kThickestMm; ++mm) {
    page.write(kBarLeft + kBarWidth * (mm - kThinnestMm) / (kThickestMm - kThinnestMm), top + 17,
               std::to_string(mm), kSmall, Align::Centre);
  }
}

void draw_views(Page& page, Box box, const Cortices& cortices) {
  Box cell{box.x, box.y + kViewCaptionHeight, box.width / 4,
           (box.height - kViewCaptionHeight - kScaleHeight) / 2};
  for (int side = 0; side < 2; ++side) {
    for (const bool from_left : {true, false}) {
      page.write(cell.x + cell.width / 2, box.y + 8,
                 fmt::format("{}, {}", kHemispheres[side].name,
                             from_left == (side == 0) ? "lateral" : "medial"),
                 kSmall, Align::Centre);
      draw_hemisphere(page, cell, cortices, side, from_left, Colouring::kThickness);
      draw_hemisphere(page, {cell.x, cell.y + cell.height + kScaleHeight, cell.width, cell.height},
                      cortices, side, from_left, Colouring::kParcels);
      cell.x += cell.width;
    }
  }
  draw_scale(page, cell.y + cell.height);
}

void draw_parcel_table(Page& page, const std::array<CortexMeasures, 2>& measures, double top) {
  struct Figure {
    const char* title;
    double ParcelMeasure::* value;
    double unit;
    int decimals;
  };
  constexpr auto kFigures = std::to_array<Figure>({
      {"Thickness (mm)", &ParcelMeasure::thickness_mm, 1, 2},
      {"Area (cm²)", &ParcelMeasure::area_mm2, 100, 1},
      {"Volume (mL)", &ParcelMeasure::volume_mm3, kMm3PerMl, 2},
  });
  const auto end_of = [&](int figure, int side) {
    constexpr double kGroup = 122, kColumn = 54;
    return kRight - kInset - (std::ssize(kFigures) - 1 - figure) * kGroup - (1 - side) * kColumn;
  };
  page.write(kLeft + kInset, top + 21, "Parcel (DKT)", kHeading);
  for (int figure = 0; figure < std::ssize(kFigures); ++figure) {
    page.write(end_of(figure, 1), top + 9, kFigures[figure].title, kHeading, Align::Right);
    for (int side = 0; side < 2; ++side)
      page.write(end_of(figure, side), top + 21, kHemispheres[side].name, kQuiet, Align::Right);
  }
  top += kTableHeadHeight;
  page.fill({kLeft, top, kTextWidth, 0.6}, kMuted);

  for (std::size_t parcel = 0, row = 0; parcel < kParcels.size(); ++parcel) {
    const bool is_whole = parcel == kNoParcel;
    if (!is_whole && !kParcels[parcel].dkt) continue;
    const double y = top + kParcelRowHeight * row, baseline = y + 9.2;
    const TextStyle& style = is_whole ? kHeading : kBody;
    if (row++ % 2 == 1) page.fill({kLeft, y, kTextWidth, kParcelRowHeight}, kTint);
    if (!is_whole)
      page.fill({kLeft + kInset, y + 3.2, 6, 6}, colour_from(parcel_colour(parcel)), 1.5);
    page.write(kLeft + kInset + 12, baseline, is_whole ? "Whole cortex" : kParcels[parcel].title,
               style);
    for (int figure = 0; const auto& [title, value, unit, decimals] : kFigures) {
      for (int side = 0; side < 2; ++side) {
        const double found =
            (is_whole ? measures[side].whole : measures[side].parcels[parcel]).*value;
        page.write(end_of(figure, side), baseline,
                   found > 0 ? fmt::format("{:.{}f}", found / unit, decimals) : kNotMeasured,
                   found > 0 ? style : kSmall, Align::Right);
      }
      ++figure;
    }
  }
}

}  // namespace

void draw_cortex(Page& page, Box box, const std::array<CortexMeasures, 2>& measures,
                 const Cortices& cortices) {
  constexpr double kLeastViewsHeight = 100;
  box.height -= kParcelTableHeight;
  if (box.height > kLeastViewsHeight) draw_views(page, box, cortices);
  draw_parcel_table(page, measures, box.y + box.height);
}

}  // namespace gantry::imaging
