// A chart of stacked bars, as plain data.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/base/units.h"

namespace gantry::views {

struct Chart {
  struct Series {
    std::string name;
    std::vector<double> values;  ///< One for each bar.
  };
  struct Label {
    double at;  ///< In bars from the left.
    std::string text;
  };

  int bars() const { return series.empty() ? 0 : series.front().values.size(); }
  double total(int bar) const;
  /// Of the bars from `first` to before `last`, and at least `first`. So no width hides a peak.
  int tallest(int first, int last) const;
  /// Gives it an axis of time, on which a bar stands for `bar_seconds`.
  void set_times(double bar_seconds);

  std::string title{}, note{};
  std::vector<Series> series{};
  std::function<std::string(double)> format{};  ///< Of a value.
  std::function<std::string(int)> name_of_bar{};
  std::vector<Label> ticks{}, marks{};
  double seconds = 0;  ///< Of all bars, on an axis of time.
};

/// A moment of something that lasts `seconds`, as exactly as a chart of it shows.
std::string format_time(double time, double seconds);

}  // namespace gantry::views
