// A file that fails is asked for again from its start. To go on from the write that failed would
// leave a hole on a network share, which tells of a lost write only at a later one.
#include "remote/exec/bring_back.h"

#include <absl/cleanup/cleanup.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <set>
#include <thread>

#include "core/run/room.h"

namespace gantry::remote {
namespace {
namespace fs = std::filesystem;
using namespace std::chrono_literals;

/// A file that could not be written.
struct Stranded {
  fs::path name, folder;
  Bytes size;
  std::string cause;
};

bool lacks_room(const Stranded& file) {
  return std::ranges::any_of(std::array{ENOSPC, EDQUOT}, [&](int error) {
    return file.cause.find(std::strerror(error)) != std::string::npos;
  });
}

/// Takes one list of files. Those that are `refused` go aside, and `set_aside` gets all that do.
std::vector<Stranded> take_files(Packets& packets, const Luggage& luggage, const fs::path& aside,
                                 const std::set<fs::path>& refused,
                                 std::vector<fs::path>& set_aside) {
  std::vector<Stranded> stranded;
  std::error_code ignored;
  fs::path part;
  const absl::Cleanup clean_up = [&] { fs::remove(part, ignored); };
  const auto place = [&](const fs::path& name, bool is_folder) {
    const auto landing =
        refused.contains(name) ? std::nullopt : luggage.landing("/" / name, is_folder);
    std::error_code error;
    if (landing) fs::create_directories(is_folder ? *landing : landing->parent_path(), error);
    const bool may_land = landing && !error && access(landing->parent_path().c_str(), W_OK) == 0;
    if (is_folder) return may_land ? *landing : aside.parent_path();
    if (!may_land) return aside / name;
    // A process with this id may have been killed here before.
    fs::remove(part = landing->parent_path() / fmt::format(".gantry-{}.part", getpid()), ignored);
    return part;
  };
  const auto placed = [&](const fs::path& name, const fs::path& path) {
    if (path == part) {
      // It may have changed here while it came.
      const auto landing = luggage.landing("/" / name, false);
      if (landing && rename(part.c_str(), landing->c_str()) == 0) return;
      fs::create_directories((aside / name).parent_path());
      fs::copy_file(part, aside / name);
      fs::remove(part);
    }
    set_aside.push_back("/" / name);
  };
  const auto failed = [&](const fs::path& name, const fs::path& path, Bytes size,
                          const std::string& cause) {
    for (const fs::path& partial : {part, aside / name}) fs::remove(partial, ignored);
    stranded.push_back({name, path.parent_path(), size, cause});
  };
  receive_files(packets, {place, placed, failed});
  return stranded;
}

/// For at least `pause`, since a quota does not show as a lack of room.
void await_room(const Stranded& file, Duration pause, const Reins& reins) {
  constexpr auto kGlance = 100ms;
  for (const Moment start = now();; std::this_thread::sleep_for(kGlance)) {
    if (reins.killing.stop_requested() || reins.cutting.stop_requested()) throw StreamEnded();
    const Room room = room_at(file.folder, file.size);
    if (since(start) >= pause && room.free >= room.wanted) return;
  }
}

}  // namespace

void bring_back(Packets& packets, const Luggage& luggage, const fs::path& aside,
                const fs::path& there, const Errand& errand) {
  constexpr Duration kShortestWait = 1s, kLongestWait = 5min;
  std::vector<fs::path> set_aside;
  const absl::Cleanup telling = [&] {
    if (set_aside.empty()) return;
    errand.tell(fmt::format(
        "Not put in place, being outside the working folder, hidden, changed here or unwritable: "
        "{}. See `{}`.",
        first_of(set_aside),
        (set_aside.size() > 1 ? aside : aside / set_aside[0].relative_path()).string()));
  };
  std::set<fs::path> refused;
  for (Duration pause = kShortestWait;;) {
    const std::vector<Stranded> stranded = take_files(packets, luggage, aside, refused, set_aside);
    if (stranded.empty()) return;
    const auto is_hopeless = [&](const Stranded& file) {
      return !lacks_room(file) && refused.contains(file.name);
    };
    if (std::ranges::all_of(stranded, is_hopeless)) throw Error("{}", stranded[0].cause);
    if (const auto file = std::ranges::find_if(stranded, lacks_room); file != stranded.end()) {
      errand.tell(fmt::format(
          "Paused: `{}` has no room for `{}` ({}). Make room there, and it goes on by itself. "
          "Until then the program's files are in `{}` on `{}`, and Ctrl-C gives them up.",
          file->folder.string(), file->name.filename().string(), format_size(file->size),
          there.string(), errand.shares[0].machine));
      await_room(*file, pause, errand.reins);
      pause = std::min(2 * pause, kLongestWait);
    }
    for (const Stranded& file : stranded) {
      if (!lacks_room(file)) refused.insert(file.name);
      packets.send(Packet::Kind::kAgain, file.name.native());
    }
    packets.send(Packet::Kind::kNoMoreFiles);
  }
}

}  // namespace gantry::remote
