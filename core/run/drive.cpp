#include "core/run/drive.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/run/front_end.h"
#include "core/run/volumes.h"

namespace gantry {
namespace {

using Clock = std::chrono::steady_clock;

/// `ration` may know of a lack that the disks do not show.
void wait_for_room(Ration ration, const std::vector<std::filesystem::path>& folders,
                   RunObserver& observer, const std::atomic<bool>& interrupted) {
  std::filesystem::path told;
  for (const auto start = Clock::now(); !interrupted; std::this_thread::sleep_for(kRefresh)) {
    std::vector<Room> rooms(folders.size());
    std::ranges::transform(folders, rooms.begin(),
                           [](const auto& folder) { return room_at(folder); });
    ration.look(rooms, std::chrono::duration_cast<Duration>(Clock::now() - start));
    const std::optional<Room>& room = ration.awaited();
    if (!room) return;
    if (std::exchange(told, room->folder) != room->folder) observer.tell(room->pause_sentence());
  }
}

class Driver {
 public:
  Driver(const Home& home, RunId run, const Recipe& recipe, RunObserver& observer,
         const std::atomic<bool>& interrupted)
      : home_(home),
        store_(home),
        run_(run),
        recipe_(recipe),
        observer_(observer),
        interrupted_(interrupted) {}

  Tally drive(const Node& machine, GpuMonitor& monitor, const Connector& connect) {
    show_stored_failures();
    const std::vector<std::filesystem::path> folders{home_.folder(), recipe_.settings().output};
    for (Ration ration;;) {
      wait_for_room(std::exchange(ration, {}), folders, observer_, interrupted_);
      try {
        see_through(machine, monitor, connect);
        return store_.tally(run_);
      } catch (const std::exception& error) {
        // The engine has stopped its tasks, but all that was done is on record.
        const std::string cause = cause_of(error);
        const auto& folder = folders[cause.find('`' + folders[1].native()) == cause.npos ? 0 : 1];
        if (interrupted_ || !is_for_lack_of(room_at(folder), cause)) throw;
        ration.note_lack(room_at(folder), 1, {}, {});
      }
    }
  }

 private:
  void see_through(const Node& machine, GpuMonitor& monitor, const Connector& connect) {
    const auto tell = std::bind_front(&RunObserver::tell, &observer_);
    const auto is_interrupted = [&] { return interrupted_.load(); };
    FrontEnd front_end(home_, recipe_.builtins(), monitor, connect);
    front_end.attend(
        [&](Client& client, const FrontEnd::GivesUp& give_up) {
          if (!front_end.is_owner())
            tell("Another `gantry` is running; this run shares its scheduler.");
          return follow(client, machine, give_up);
        },
        tell, is_interrupted);
    show_stored_failures();
    const bool is_written = try_writing_volumes();
    front_end.hand_over(tell, is_interrupted);
    if (!is_written) write_volumes(recipe_.settings().output);
  }

  /// False when the owner went, or the user interrupted.
  bool follow(Client& client, const Node& machine, const FrontEnd::GivesUp& give_up) {
    if (!client.join(run_, machine, current_environment(), give_up)) return false;
    // The first look does not wait, so that refusals are seen at submission.
    for (Duration patience{};; patience = kRefresh) {
      const auto progress = client.watch(patience, give_up);
      if (!progress) return false;
      show(*progress);
      if (progress->is_over || interrupted_) {
        client.leave();
        return progress->is_over;
      }
      refresh_volumes(!progress->events.empty());
    }
  }

  void show(const Progress& progress) {
    for (const ScanEvent& event : progress.events) shown_.insert(event.scan.position);
    for (const std::string& notice : progress.notices) observer_.tell(notice);
    observer_.show(progress);
  }

  /// Those from before the engine had the run, and those that an owner took with it.
  void show_stored_failures() {
    Progress progress;
    for (const Scan& scan : store_.scans(run_)) {
      progress.scans.add(scan.state);
      if (scan.state == ScanState::kFailed && !shown_.contains(scan.position)) {
        progress.events.push_back({scan});
      }
    }
    if (!progress.events.empty()) show(progress);
  }

  /// A spreadsheet may hold the file on a share, which must stop no task.
  bool try_writing_volumes() const {
    try {
      if (recipe_.makes_volumes()) write_volumes(recipe_.settings().output);
      return true;
    } catch (const std::exception&) {
      return false;
    }
  }

  /// A rewrite takes longer as the cohort grows. Spacing them by their cost keeps the sum linear.
  void refresh_volumes(bool has_news) {
    constexpr int kRestPerWork = 50;
    are_volumes_stale_ |= has_news && recipe_.makes_volumes();
    const auto start = Clock::now();
    if (!are_volumes_stale_ || start < next_volumes_) return;
    are_volumes_stale_ = !try_writing_volumes();
    next_volumes_ = Clock::now() + (Clock::now() - start) * kRestPerWork;
  }

  const Home& home_;
  Store store_;
  RunId run_;
  const Recipe& recipe_;
  RunObserver& observer_;
  const std::atomic<bool>& interrupted_;
  std::set<int> shown_;
  bool are_volumes_stale_ = false;
  Clock::time_point next_volumes_;
};

}  // namespace

void wait_for_room(const std::vector<std::filesystem::path>& folders, RunObserver& observer,
                   const std::atomic<bool>& interrupted) {
  wait_for_room({}, folders, observer, interrupted);
}

Tally drive(const Home& home, RunId run, const Recipe& recipe, const Node& machine,
            GpuMonitor& monitor, const Connector& connect, RunObserver& observer,
            const std::atomic<bool>& interrupted) {
  return Driver(home, run, recipe, observer, interrupted).drive(machine, monitor, connect);
}

}  // namespace gantry
