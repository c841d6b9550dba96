// Room on disks. A run that lacks it waits, and fails no scan.
#pragma once

#include <atomic>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/units.h"

namespace gantry {

struct Room {
  std::filesystem::path folder{};
  Bytes free{};
  Bytes margin{};  ///< With less than this free, the disk counts as full.
  Bytes wanted{};  ///< On top of the margin.

  bool is_short() const { return free < margin + wanted; }
  /// Nothing more fits, so a write may have been cut off.
  bool is_used_up() const;
  /// "Paused: the disk of ..."
  std::string pause_sentence() const;
};

/// `folder` need not exist yet. A disk that does not tell its size has room.
Room room_at(const std::filesystem::path& folder, Bytes wanted = {});

/// Whether the cause of a failure on this disk is a lack of room. A quota shows only in the words,
/// and the words alone may be about another disk.
bool is_for_lack_of(const Room& room, std::string_view cause);

/// Sets a margin of the disk aside for `file` to grow into, where the file system can.
void reserve_growth(const std::filesystem::path& file);

/// Counts the tasks that ended on a disk with nothing left. Their files are removed, so the room
/// that a task beside them finds at its own end does not show that its writes went through.
class Overflows {
 public:
  std::int64_t count() const { return count_; }
  /// For a task that has ended, before its files are removed. `before` is the count at its start.
  bool any_since(std::int64_t before, const std::filesystem::path& folder);

 private:
  std::atomic<std::int64_t> count_ = 0;
};

/// Decides how many of a run's scans may go on. A lack of room halves them. When a scan lacks room
/// on its own, all wait until there is more than it had.
class Ration {
 public:
  /// `room` is what there is without the files of the task that failed, which began at `start`.
  /// `scans` were at work beside it, its own included.
  void note_lack(const Room& room, int scans, Duration start, Duration now);
  void look(const std::vector<Room>& rooms, Duration now);

  /// Empty for any number.
  std::optional<int> most_scans() const { return short_ ? 0 : most_scans_; }
  /// The disk that the run waits for.
  const std::optional<Room>& awaited() const { return short_; }

 private:
  std::optional<Room> short_;
  std::optional<int> most_scans_;
  Room lack_;
  Duration halved_at_{}, next_try_{};
};

}  // namespace gantry
