#include "views/timeline/layout/tracks.h"

namespace gantry::views {

std::vector<Track> tracks_of(const Timeline& timeline) {
  constexpr std::size_t kMostGpuTracks = 4;
  std::vector<Track> tracks;
  const auto add = [&](std::string title, Column column, std::int64_t capacity,
                       const std::function<bool(const Span&)>& counts = {}) {
    Load load = load_of(timeline, column, counts);
    if (load.reserved.peak() == 0 && load.used.peak() == 0) return;
    const std::int64_t ceiling = ceiling_of(load, column, capacity);
    tracks.push_back({std::move(title), column, capacity, std::move(load), ceiling});
  };

  std::size_t gpus = 0;
  for (const Node& node : timeline.nodes) gpus += node.gpus.size();
  if (gpus < 2 || gpus > kMostGpuTracks) {
    add("GPU memory", Column::kGpuMemory, timeline.capacity[Column::kGpuMemory]);
  } else {
    for (const Node& node : timeline.nodes) {
      for (int gpu = 0; gpu < std::ssize(node.gpus); ++gpu) {
        add(device_name(node.name, gpu) + " memory", Column::kGpuMemory,
            node.gpus[gpu].memory.count,
            [&](const Span& span) { return span.gpu == gpu && span.node == node.name; });
      }
    }
  }
  add("CPU", Column::kCpu, timeline.capacity[Column::kCpu]);
  add("Memory", Column::kMemory, timeline.capacity[Column::kMemory]);
  add("Traffic", Column::kNetwork, 0);
  return tracks;
}

std::string device_name(const std::string& node, std::optional<int> gpu) {
  return (node == Node().name ? "" : node + ' ') + (gpu ? "GPU " + std::to_string(*gpu) : "CPU");
}

std::string core_name(const Span& span) {
  return (span.node == Node().name ? "" : span.node + ' ') + "core " +
         std::to_string(span.core.value_or(0));
}

}  // namespace gantry::views
