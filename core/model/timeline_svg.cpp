#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/base/svg.h"
#include "core/model/timeline.h"
#include "core/model/timeline_axis.h"
#include "core/model/timeline_load.h"
#include "core/model/timeline_ranks.h"
#include "core/model/timeline_traffic.h"

namespace gantry {
namespace {

// In pixels.
constexpr double kWidth = 1200, kLeft = 84, kRight = kWidth - 28, kTickSpacing = 85;
constexpr double kLetterWidth = 6.8, kChartHeight = 64, kTallestLane = 24, kAllLanes = 720,
                 kAllTransferLanes = 160;

class Drawing : Svg {
 public:
  explicit Drawing(const Timeline& timeline)
      : timeline_(timeline), stages_(index_stages(timeline)) {
    for (const Span& span : timeline.spans) length_ = std::max(length_, span.end);
    for (const Transfer& transfer : timeline.transfers) length_ = std::max(length_, transfer.end);
    for (const Marker& marker : timeline.markers) length_ = std::max(length_, marker.time);
  }

  std::string draw() {
    heading();
    legend();
    const double top = y_;
    lanes();
    transfers();
    chart(Column::kCpu, "CPU");
    chart(Column::kMemory, "Memory");
    if (timeline_.capacity[Column::kGpuMemory] > 0) chart(Column::kGpuMemory, "GPU memory");
    if (!timeline_.transfers.empty()) chart(Column::kNetwork, "Traffic");
    markers(top);
    axis(top);
    return document(kWidth, y_);
  }

 private:
  double x_of(Duration time) const { return kLeft + (kRight - kLeft) * time / length_; }
  Duration time_at(double x) const {
    return std::chrono::round<Duration>(length_ * (x - kLeft) / (kRight - kLeft));
  }

  static std::string colour(int stage) { return fmt::format("#{:06x}", stage_rgb(stage)); }

  void heading() {
    text(kLeft, 30, timeline_.workflow, R"(font-size="18" font-weight="bold")");
    text(kLeft, 50, summary_of(timeline_));
    y_ = 66;
  }

  void legend() {
    double x = kLeft;
    const auto entry = [&](std::string_view name, const std::string& style) {
      const double width = 32 + name.size() * kLetterWidth;
      if (x + width > kRight) {
        x = kLeft;
        y_ += 20;
      }
      add(R"(<rect x="{:.1f}" y="{}" width="12" height="12" {}/>)", x, y_, style);
      text(x + 17, y_ + 10, name);
      x += width;
    };
    for (std::size_t i = 0; i < stages_.names.size(); ++i) {
      entry(stages_.names[i], fmt::format(R"(fill="{}")", colour(i)));
    }
    if (std::ranges::any_of(timeline_.spans, is_unfinished)) {
      entry("not finished", fmt::format(R"(fill="white" {})", kUnfinished));
    }
    y_ += 28;
  }

  void lanes() {
    Lanes rows;
    std::vector<int> lanes;
    lanes.reserve(timeline_.spans.size());
    for (const Span& span : timeline_.spans) lanes.push_back(rows.place(span.start, span.end));
    const int count = std::max(rows.count(), 1);
    const double height = std::min(kTallestLane, kAllLanes / count);
    text(kLeft - 8, y_ + 15, "Tasks", R"(text-anchor="end")");
    for (std::size_t i = 0; i < lanes.size(); ++i) {
      const Span& span = timeline_.spans[i];
      const std::string label =
          instance_name(timeline_, span.instance) + (timeline_.ranks > 0 ? "" : " " + span.stage);
      bar({span.start, span.end}, y_ + lanes[i] * height, height,
          fmt::format(R"(fill="{}" {})", colour(stages_.of_span[i]), style_of(span)),
          fmt::format(
              "{}{}: {}, {}, {}, {}", label, span.node == kLocalNode ? "" : " on " + span.node,
              name_of(span.outcome), format_duration(span.end - span.start),
              counted(span.threads, "thread"),
              span.peak.memory.count > 0 ? format_size(span.peak.memory) : "memory not measured"),
          {label, span.stage});
    }
    y_ += count * height;
  }

  void transfers() {
    const std::vector<Transfer> shown = bars_of(timeline_, journeys_of(timeline_));
    if (shown.empty()) return;
    Lanes rows;
    std::vector<int> lanes;
    lanes.reserve(shown.size());
    for (const Transfer& transfer : shown)
      lanes.push_back(rows.place(transfer.start, transfer.end));
    const double height = std::min(kTallestLane, kAllTransferLanes / rows.count());
    y_ += 12;
    text(kLeft - 8, y_ + 15, "Transfers", R"(text-anchor="end")");
    for (std::size_t i = 0; i < shown.size(); ++i) {
      const auto& [link, from, to, bytes, start, end] = shown[i];
      const std::string label = fmt::format("{} from {} to {}", format_size(bytes), from, to);
      bar({start, end}, y_ + lanes[i] * height, height, R"(fill="#a9b4c4")",
          label + ": " + format_duration(end - start), {label, format_size(bytes)});
    }
    y_ += std::max(rows.count() * height, kTallestLane);
  }

  /// With the first of `labels` that fits.
  void bar(std::pair<Duration, Duration> times, double y, double height, std::string_view style,
           std::string_view title, std::initializer_list<std::string> labels) {
    const double x = x_of(times.first), width = std::max(0.5, x_of(times.second) - x - 0.5);
    add(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" {}><title>{}</title></rect>)",
        x, y, width, height * 0.9, style, escaped(title));
    for (const std::string& words : labels) {
      if (height < 14 || words.size() * kLetterWidth + 6 > width) continue;
      return text(x + 4, y + height * 0.45 + 4, words, R"(font-size="11" pointer-events="none")");
    }
  }

  void chart(Column column, std::string_view title) {
    const Load load = load_of(timeline_, column);
    const bool is_traffic = column == Column::kNetwork;
    const std::int64_t most = ceiling_of(load, column, is_traffic ? 0 : timeline_.capacity[column]);
    y_ += 34;
    text(kLeft, y_ - 8,
         fmt::format("{}: {}{}.", title, timeline_.is_prediction ? "predicted" : "measured",
                     is_traffic ? ", between all nodes"
                                : " (filled) and reserved (line). The run may use " +
                                      describe(column, timeline_.capacity[column])));
    text(kLeft - 8, y_ + 9, format_load(column, most), R"(text-anchor="end")");
    y_ += kChartHeight;
    text(kLeft - 8, y_, "0", R"(text-anchor="end")");
    curve(load.used, most, R"(fill="#b9d3ea")");
    curve(load.reserved, most, R"(fill="none" stroke="#234")");
    add(R"(<path d="M{} {:.1f}H{}" stroke="#888"/>)", kLeft, y_, kRight);
  }

  void curve(const Steps& steps, std::int64_t most, std::string_view style) {
    std::string path = fmt::format("M{} {:.1f}", kLeft, y_);
    std::int64_t level = 0;
    for (int x = kLeft; x < kRight; ++x) {
      // Changes within a pixel become their peak, which also hides the gaps between tasks.
      const std::int64_t peak = std::min(most, steps.peak(time_at(x), time_at(x + 1)));
      if (peak != level) path += fmt::format("H{}V{:.1f}", x, y_ - kChartHeight * peak / most);
      level = peak;
    }
    add(R"(<path d="{}H{}V{:.1f}" {}/>)", path, kRight, y_, style);
  }

  void markers(double top) {
    for (const Marker& marker : timeline_.markers) {
      const double x = x_of(marker.time);
      add(R"(<path d="M{:.1f} {:.1f}V{:.1f}" stroke="#9a5b00" stroke-dasharray="4 3"/>)", x, top,
          y_);
      text(x + 3, top - 3, marker.text, R"(font-size="11" fill="#9a5b00")");
    }
  }

  void axis(double top) {
    for (const auto& [time, label] : ticks_between({}, length_, time_at(kLeft + kTickSpacing))) {
      add(R"(<path d="M{:.1f} {:.1f}V{:.1f}" stroke="black" opacity="0.1"/>)", x_of(time), top,
          y_ + 5);
      text(x_of(time), y_ + 19, label, R"(text-anchor="middle")");
    }
    y_ += 36;
  }

  const char* style_of(const Span& span) const {
    if (is_unfinished(span)) return kUnfinished;
    return timeline_.is_prediction ? R"(fill-opacity="0.55" stroke="#666" stroke-width="0.5")" : "";
  }

  static bool is_unfinished(const Span& span) { return span.outcome != Outcome::kDone; }
  static constexpr const char* kUnfinished =
      R"(stroke="#b00020" stroke-dasharray="3 2" fill-opacity="0.35")";

  const Timeline& timeline_;
  StageIndex stages_;
  Duration length_ = std::chrono::milliseconds(1);
  double y_ = 0;
};

}  // namespace

std::string to_svg(const Timeline& timeline) { return Drawing(timeline).draw(); }

}  // namespace gantry
