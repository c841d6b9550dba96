#include "core/run/room.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "core/base/descriptor.h"

namespace gantry {
namespace {
using namespace std::chrono_literals;

constexpr Bytes kMargin = mebibytes(64);
constexpr int kMarginsPerSmallDisk = 16;
constexpr int kScrapsPerMargin = 64;  ///< File systems refuse writes a few blocks before the end.
/// A program may remove its partial files before it exits, and so leave this much room.
constexpr Bytes kLittle = mebibytes(1024);
// A raised quota cannot be seen, so a waiting task is tried now and then, for a small part of the
// time.
constexpr int kRestPerTry = 10;
constexpr Duration kShortestRest = 30s, kLongestRest = 1h;

}  // namespace

bool Room::is_used_up() const { return free.count < margin.count / kScrapsPerMargin; }

std::string Room::pause_sentence() const {
  return fmt::format(
      "Paused: the disk of `{}` has {} free, and the run needs {} or more. Make room there, and it "
      "goes on by itself.",
      folder.string(), format_size(free), format_size(margin + wanted));
}

Room room_at(const std::filesystem::path& folder, Bytes wanted) {
  struct statvfs disk{};
  std::filesystem::path place = folder;
  while (statvfs(place.c_str(), &disk) != 0 && errno == ENOENT && place.has_relative_path()) {
    place = place.parent_path();
  }
  if (disk.f_blocks == 0) return {folder};
  const auto bytes = [&](fsblkcnt_t blocks) {
    return Bytes{static_cast<std::int64_t>(blocks * disk.f_frsize)};
  };
  const bool has_inodes = disk.f_files == 0 || disk.f_favail > 0;
  return {folder, bytes(has_inodes ? disk.f_bavail : 0),
          std::min(kMargin, bytes(disk.f_blocks / kMarginsPerSmallDisk)), wanted};
}

bool is_for_lack_of(const Room& room, std::string_view cause) {
  const auto tells = [&](int error, std::string_view english) {
    return cause.find(english) != cause.npos || cause.find(std::strerror(error)) != cause.npos;
  };
  const auto has = [&](std::string_view text) { return cause.find(text) != cause.npos; };
  // Room here would not help a task that names only a file on some other disk.
  const bool is_elsewhere = (has(" /") || has("'/") || has("\"/")) && !has(room.folder.native());
  return room.is_short() ||
         (!is_elsewhere && (tells(EDQUOT, "Disk quota exceeded") ||
                            (room.free < kLittle && tells(ENOSPC, "No space left"))));
}

void reserve_growth(const std::filesystem::path& file) {
  constexpr int kReservesPerMargin = 4;
  const Descriptor opened(open(file.c_str(), O_WRONLY | O_CLOEXEC));
  if (!opened) return;
  fallocate(opened.get(), FALLOC_FL_KEEP_SIZE, 0,
            lseek(opened.get(), 0, SEEK_END) + room_at(file).margin.count / kReservesPerMargin);
}

bool Overflows::any_since(std::int64_t before, const std::filesystem::path& folder) {
  note(room_at(folder));
  return count_ != before;
}

void Ration::note_lack(const Room& room, int scans, Duration start, Duration now) {
  // Tasks that ran together fail together, and count once.
  if (most_scans_ && start < halved_at_) return;
  lack_ = room;
  if (scans > 1) {
    most_scans_ = std::max(1, std::min(scans, most_scans_.value_or(scans)) / 2);
    halved_at_ = now;
    return;
  }
  lack_.wanted = room.free;
  short_ = lack_;
  next_try_ = now + std::clamp((now - start) * kRestPerTry, kShortestRest, kLongestRest);
}

void Ration::look(const std::vector<Room>& rooms, Duration now, bool is_busy) {
  const bool rests = next_try_ != Duration{} && (now < next_try_ || is_busy);
  short_.reset();
  for (Room room : rooms) {
    if (room.folder == lack_.folder) {
      if (room.free > lack_.free + lack_.free + kLittle) most_scans_.reset();
      if (rests) room.wanted = std::max(room.wanted, lack_.wanted);
      if (!room.is_short()) next_try_ = {};
    }
    if (room.is_short() && !short_) short_ = room;
  }
}

}  // namespace gantry
