#pragma once

#include <string>
#include <vector>

#include "core/model/timeline_load.h"

namespace gantry::views {

/// One resource over time, under the Gantt chart.
struct Track {
  std::string title;
  Column column;
  std::int64_t capacity;  ///< 0 where it is not known.
  Load load;
  std::int64_t ceiling;
};

/// GPU memory, CPU, memory and traffic, less those that no task took. A few GPUs get a track
/// each, and all else is summed.
std::vector<Track> tracks_of(const Timeline& timeline);

/// "GPU 1" or "CPU", after the node's name unless that is this machine.
std::string device_name(const std::string& node, std::optional<int> gpu);
/// "core 1", "north core 0". For the span of a rank.
std::string core_name(const Span& span);

}  // namespace gantry::views
