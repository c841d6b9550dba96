// The part of an active run that holds scans back while a disk lacks room.
#include <algorithm>

#include "core/base/text.h"
#include "core/run/active_run.h"

namespace gantry {

void ActiveRun::see_rooms(const std::vector<Room>& rooms, bool is_busy) {
  ration_.look(rooms, now(), is_busy);
  apply_ration();
}

void ActiveRun::note_lack(const Entry& entry, const Room& room, const Span& span) {
  const auto is_other = [&](const Entry& other) { return &other != &entry && other.running > 0; };
  const bool had_company = last_end_.position != entry.scan.position && last_end_.time > span.start;
  ration_.note_lack(room, 1 + std::ranges::count_if(scans_, is_other) + had_company, span.start,
                    now());
}

void ActiveRun::apply_ration() {
  const std::optional<int> most = ration_.most_scans();
  const std::optional<int> before = std::exchange(applied_ration_, most);
  if (most != before && most == 0) {
    notices_.push_back(ration_.awaited()->pause_sentence());
    commons_.store.add_marker(id_, {now(), "A disk is full"});
  } else if (most != before && (before == 0 || most)) {
    notices_.push_back(most ? fmt::format("A disk is short of room, so the run goes on with {} at "
                                          "a time.",
                                          counted(*most, "scan"))
                            : "There is room again, and the run goes on.");
  }
  if (most == before && most.value_or(0) == 0) return;

  // Those that hold scratch files go first, since to finish them makes room.
  std::vector<Entry*> entries;
  for (Entry& entry : scans_) {
    if (!entry.ways.empty()) entries.push_back(&entry);
  }
  std::ranges::stable_sort(entries, std::greater(), [](const Entry* entry) {
    return std::tuple(entry->running > 0, !entry->scan.is_paused, entry->phase == Phase::kBegun,
                      entry->scan.urgency);
  });
  for (int rank = 0; Entry* entry : entries) {
    const bool is_held = most && rank++ >= *most;
    if (std::exchange(entry->lacks_room, is_held) != is_held) update_pause(*entry);
  }
}

}  // namespace gantry
