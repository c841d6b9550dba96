// A timeline, arranged for drawing. It is made off the window's thread, and then never changes.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/model/timeline.h"
#include "views/timeline/layout/time_scale.h"
#include "views/timeline/layout/tracks.h"

namespace gantry::views {

/// Scans' IDs by instance. They are kept apart from the timeline, which is what gets exported.
using ScanNames = std::map<std::int64_t, std::string>;
/// Or else its name in exports. A rank is "rank 12".
std::string scan_name(const Timeline& timeline, const ScanNames& names, std::int64_t instance);

/// A message between ranks, from one span to another.
struct Arrow {
  const RankMessage* message;
  int from, to;
};

/// What follows from a timeline, however it is arranged.
struct Survey {
  Survey(std::shared_ptr<const Timeline> surveyed, ScanNames scan_names);

  /// Items number the spans, and then the transfers. One of these two is null.
  const Span* span(int item) const;
  const Transfer* transfer(int item) const;
  std::string scan_name(std::int64_t instance) const {
    return views::scan_name(*timeline, names, instance);
  }

  std::shared_ptr<const Timeline> timeline;
  ScanNames names;
  StageIndex stages;
  std::vector<Transfer> transfers;  ///< Those that get a bar.
  std::vector<int> tries;           ///< For each span, which attempt at its task it is, from 1.
  std::vector<Arrow> arrows;
  std::vector<int> critical;
  std::vector<Track> tracks;
  Duration end{};
  bool has_failed = false, has_stopped = false, has_repeats = false;
};

enum class Grouping { kDevice, kScan };

struct Arrangement {
  Grouping grouping = Grouping::kDevice;
  std::string filter{};  ///< Words that a task's scan, stage, device or outcome must all hold.
  bool shows_critical_path = false;
};

/// Where bars share a pixel, the later look wins.
enum class Look : std::uint8_t { kDimmed, kPlain, kRepeated, kStopped, kFailed };

struct Bar {
  Duration start, end;
  int item;
  int stage;  ///< -1 for a transfer.
  Look look;
};

/// By start, with no overlap.
using Row = std::vector<Bar>;

/// A device, a scan or a link.
struct Group {
  std::string title;                     ///< It never holds a scan's name.
  std::optional<std::int64_t> instance;  ///< For a scan.
  int first_row, rows;
};

struct Gantt {
  Gantt(std::shared_ptr<const Survey> surveyed, Arrangement wanted);

  /// Null for an item that the filter hides.
  const Bar* bar(int item) const;
  int row_of(int item) const { return places[item].first; }
  /// The item that is one step across or down from `item`, or else `item`.
  int neighbour(int item, int across, int down) const;

  std::shared_ptr<const Survey> survey;
  Arrangement arrangement;
  std::vector<Group> groups;
  std::vector<Row> rows;
  std::vector<std::pair<int, int>> places;  ///< Each item's row and its place in it, or -1.
  int matches = 0;                          ///< Spans that pass the filter.
};

/// Sets each of `pixels`, which span `window`, to the bar that it shows or to null. However short
/// a bar is, its pixel is not left empty, and a failure is a few pixels wide.
void rasterize(const Row& row, TimeWindow window, std::span<const Bar*> pixels);

}  // namespace gantry::views
