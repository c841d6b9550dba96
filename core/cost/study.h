// One program at several problem sizes, on several links.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/cost/replay.h"
#include "core/cost/sharing.h"

namespace gantry::cost {

struct Case {
  double size = 0;
  Totals totals{};
  double recorded_seconds = 0, local_seconds = 0;
  std::vector<double> seconds{};  ///< Over each link.

  double slowdown(std::size_t link) const { return seconds[link] / local_seconds - 1; }
};

struct Study {
  std::vector<Link> links = usual_links();
  double slowdown_limit = 0.1;
  std::optional<Cluster> cluster{};
  /// Without sizes from the user, a case's size is its local time.
  bool has_sizes = false;
  std::vector<Case> cases{};  ///< By size.

  void add(const Record& record, std::optional<double> size);
  std::string format_size(double size) const;
};

/// The size from which on the slow-down stays within the limit. It is the first case's size if all
/// are within it, and empty if the last is not. Between cases it follows the plot's lines.
std::optional<double> break_even_size(const Study& study, std::size_t link);

/// Smaller slow-downs are lost in the noise of a recording, and are drawn as this one.
inline constexpr double kLeastSlowdown = 1e-3;

/// Slow-down against size, with logarithmic axes.
std::string to_svg(const Study& study);
std::string to_json(const Study& study);

}  // namespace gantry::cost
