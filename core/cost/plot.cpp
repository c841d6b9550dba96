#include <algorithm>
#include <cmath>

#include "core/base/svg.h"
#include "core/cost/study.h"
#include "core/model/timeline.h"

namespace gantry::cost {
namespace {

// In pixels.
constexpr double kWidth = 880, kHeight = 540, kLeft = 104, kRight = 720, kTop = 76, kBottom = 480;
constexpr double kInset = 24, kLine = 17, kLabelSpacing = 64;

std::string percent(double share) {
  if (share < 10 || share > 1e6) return fmt::format("{:g}%", 100 * share);
  return fmt::format("{}%", fmt::group_digits(std::llround(100 * share)));
}

class Plot : Svg {
 public:
  explicit Plot(const Study& study) : study_(study) {
    double least = std::max(study.slowdown_limit, kLeastSlowdown), most = least;
    for (const Case& each : study.cases) {
      for (std::size_t link = 0; link < study.links.size(); ++link) {
        least = std::clamp(each.slowdown(link), kLeastSlowdown, least);
        most = std::max(most, each.slowdown(link));
      }
    }
    lowest_ = std::floor(std::log10(least));
    highest_ = std::floor(std::log10(most)) + 1;
  }

  std::string draw() {
    text(kLeft, 30, "Slow-down with a remote GPU", R"(font-size="18" font-weight="bold")");
    text(kLeft, 50,
         fmt::format("Predicted from {}. A ring marks the break-even size, at the limit of {}.",
                     counted(study_.cases.size(), "recorded run"), percent(study_.slowdown_limit)));
    axes();
    for (std::size_t link = 0; link < study_.links.size(); ++link) curve(link);
    names();
    return document(kWidth, kHeight);
  }

 private:
  double x_of(double size) const {
    const double first = study_.cases.front().size, last = study_.cases.back().size;
    const double part = first < last ? std::log(size / first) / std::log(last / first) : 1;
    return std::lerp(kLeft + kInset, kRight - kInset, part);
  }

  double y_of(double slowdown) const {
    const double decade = std::log10(std::max(slowdown, kLeastSlowdown));
    return std::lerp(kBottom, kTop, (decade - lowest_) / (highest_ - lowest_));
  }

  static std::string colour(std::size_t link) { return fmt::format("#{:06x}", stage_rgb(link)); }

  void axes() {
    for (int decade = lowest_; decade <= highest_; ++decade) {
      const double slowdown = std::pow(10, decade), y = y_of(slowdown);
      add(R"(<path d="M{} {:.1f}H{}" stroke="black" opacity="0.1"/>)", kLeft, y, kRight);
      text(kLeft - 8, y + 4, (y == y_of(0) ? "≤ " : "") + percent(slowdown),
           R"(text-anchor="end")");
    }
    double labelled = -kLabelSpacing;
    for (const Case& each : study_.cases) {
      const double x = x_of(each.size);
      add(R"(<path d="M{:.1f} {}V{}" stroke="black" opacity="0.1"/>)", x, kTop, kBottom + 5);
      if (x - labelled < kLabelSpacing) continue;
      text(labelled = x, kBottom + 19, study_.format_size(each.size), R"(text-anchor="middle")");
    }
    text((kLeft + kRight) / 2, kBottom + 42,
         study_.has_sizes ? "Problem size" : "Problem size, as the time with a local GPU",
         R"(text-anchor="middle")");
    text(-(kTop + kBottom) / 2, 20, "Time added to that with a local GPU",
         R"x(text-anchor="middle" transform="rotate(-90)")x");
    const double limit = y_of(study_.slowdown_limit);
    add(R"(<path d="M{} {:.1f}H{}" stroke="#222"/>)", kLeft, limit, kRight);
  }

  void curve(std::size_t link) {
    std::string points;
    for (const Case& each : study_.cases) {
      const double x = x_of(each.size), y = y_of(each.slowdown(link));
      points += fmt::format("{:.1f},{:.1f} ", x, y);
      add(R"(<circle cx="{:.1f}" cy="{:.1f}" r="3.5" fill="{}"/>)", x, y, colour(link));
    }
    add(R"(<polyline points="{}" fill="none" stroke="{}" stroke-width="2.5" stroke-dasharray="7 3"/>)",
        points, colour(link));
    const auto size = break_even_size(study_, link);
    if (!size || *size == study_.cases.front().size) return;
    add(R"(<circle cx="{:.1f}" cy="{:.1f}" r="5.5" fill="{}" stroke="#222" stroke-width="1.5"/>)",
        x_of(*size), y_of(study_.slowdown_limit), colour(link));
  }

  /// Each beside the end of its line, or as near above it as the others allow.
  void names() {
    std::vector<std::pair<double, std::size_t>> ends;
    ends.reserve(study_.links.size());
    for (std::size_t link = 0; link < study_.links.size(); ++link) {
      ends.emplace_back(study_.cases.back().slowdown(link), link);
    }
    std::ranges::sort(ends);
    double y = kBottom + kLine;
    for (const auto& [slowdown, link] : ends) {
      y = std::min(y - kLine, y_of(slowdown));
      add(R"(<rect x="{}" y="{:.1f}" width="12" height="12" fill="{}"/>)", kRight + 10, y - 6,
          colour(link));
      text(kRight + 27, y + 4, name_of(study_.links[link]));
    }
  }

  const Study& study_;
  int lowest_ = 0, highest_ = 0;  ///< Powers of ten.
};

}  // namespace

std::string to_svg(const Study& study) { return Plot(study).draw(); }

}  // namespace gantry::cost
