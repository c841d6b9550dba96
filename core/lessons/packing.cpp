#include "core/lessons/packing.h"

#include <fmt/format.h>

#include <algorithm>

namespace gantry::lessons {
namespace {

/// In the first gap that holds it whole, or else in the first gaps.
void place(Track& track, const std::vector<Span>& spans, int span) {
  std::vector<Piece> busy;
  std::ranges::copy_if(track.pieces, std::back_inserter(busy), [&](const Piece& piece) {
    return spans[piece.span].end > spans[span].start;
  });
  std::ranges::sort(busy, {}, &Piece::from);
  std::vector<Piece> gaps;
  std::int64_t top = 0;
  for (const Piece& piece : busy) {
    if (piece.from > top) gaps.push_back({span, top, piece.from});
    top = piece.to;
  }
  std::int64_t left = spans[span].reserved[track.column];
  gaps.push_back({span, top, top + left});
  const auto whole = std::ranges::find_if(gaps, [&](const Piece& gap) {
    return gap.to - gap.from >= left && gap.from + left <= track.capacity;
  });
  for (auto gap = whole == gaps.end() ? gaps.begin() : whole; left > 0; ++gap) {
    const std::int64_t taken = std::min(left, gap->to - gap->from);
    track.pieces.push_back({span, gap->from, gap->from + taken});
    track.extent = std::max(track.extent, gap->from + taken);
    left -= taken;
  }
}

bool is_shown(const Lesson& lesson, const Lane& lane, Column column) {
  if (!lesson.shown.empty()) return std::ranges::count(lesson.shown, column) > 0;
  return column == Column::kCpu ||
         std::ranges::any_of(
             lesson.variants[lane.variant].scenario.recipes, [&](const auto& recipe) {
               return std::ranges::any_of(
                   work_of(recipe.workflow, recipe.table).steps,
                   [&](const Step& step) { return step.demand.cells[column].value > 0; });
             });
}

std::string title_of(const Node& node, const Track& track, std::optional<int> gpu,
                     bool names_node) {
  const std::string device = node.gpus.size() > 1 && gpu ? fmt::format("GPU {}", *gpu) : "GPU";
  std::string what = track.column == Column::kCpu   ? describe(track.column, track.capacity)
                     : track.column == Column::kGpu ? device
                     : track.column == Column::kGpuMemory
                         ? fmt::format("{}, {}", device, format_size({track.capacity}))
                         : std::string(name_of(track.column));
  if (!names_node) return what;
  return track.column == Column::kCpu ? node.name : node.name + " " + what;
}

}  // namespace

std::vector<Track> tracks_of(const Lesson& lesson, const Lane& lane) {
  const std::vector<Node>& nodes = lesson.variants[lane.variant].scenario.nodes;
  std::vector<Track> tracks;
  const auto add = [&](int index, Column column, std::optional<int> gpu) {
    const Node& node = nodes[index];
    const std::int64_t capacity = node.capacity(gpu ? &node.gpus[*gpu] : nullptr)[column];
    if (capacity == 0) return;
    Track& track = tracks.emplace_back(Track{"", index, column, capacity, capacity});
    track.title = title_of(node, track, gpu, nodes.size() > 1 || node.name != kLocalNode);
    for (int i = 0; i < std::ssize(lane.spans); ++i) {
      if (lane.spans[i].node == node.name && (!gpu || lane.spans[i].gpu == gpu))
        place(track, lane.spans, i);
    }
  };
  for (int node = 0; node < std::ssize(nodes); ++node) {
    for (const Column column : kColumns) {
      if (!is_shown(lesson, lane, column)) continue;
      if (!is_per_gpu(column)) add(node, column, {});
      for (int gpu = 0; is_per_gpu(column) && gpu < std::ssize(nodes[node].gpus); ++gpu)
        add(node, column, gpu);
    }
  }
  return tracks;
}

}  // namespace gantry::lessons
