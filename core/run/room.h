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

/// Counts the times that a disk was seen with nothing left. Files come and go, so the room that a
/// task finds at its end does not show that its writes went through.
class Overflows {
 public:
  std::int64_t count() const { return count_; }
  /// Called now and then, and before a task's files are removed.
  void note(const Room& room) { count_ += room.is_used_up(); }
  /// Looks once more. `before` is the count at a task's start.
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
  /// A try without more room waits while `is_busy`, since it would spoil the other tasks' work.
  void look(const std::vector<Room>& rooms, Duration now, bool is_busy = false);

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
