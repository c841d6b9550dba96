#include "core/queue/watch.h"

#include <algorithm>

#include "core/base/descriptor.h"
#include "core/queue/enabled_nodes.h"
#include "core/queue/words.h"
#include "core/run/control.h"
#include "core/run/fleet.h"

namespace gantry::queue {
namespace {

using namespace std::chrono_literals;

/// A run is not live for a moment after it is submitted, and while its engine changes hands.
constexpr auto kLongestGap = 2s;
constexpr auto kReadingPerLook = 30ms;
/// Other windows review, and users move folders, without a trace in the store.
constexpr int kSweptPerLook = 8;

/// The earlier forecast stands while the new one is close to it, so that the list keeps still.
std::time_t steadied(std::time_t earlier, std::time_t now, Duration time_left) {
  constexpr double kSlackSeconds = 15, kSlackShare = 0.03;
  const double left = to_seconds(time_left);
  const auto finish = now + static_cast<std::time_t>(left);
  const bool is_close = std::abs(finish - earlier) <= kSlackSeconds + kSlackShare * left;
  return is_close && earlier >= now ? earlier : finish;
}

/// An allocation, "NODE/JOB", counts as its node.
std::vector<std::string> other_nodes(const std::vector<std::string>& machines) {
  std::set<std::string> nodes;
  for (const std::string& machine : machines) {
    if (machine != kLocalNode) nodes.insert(node_of(machine));
  }
  return {nodes.begin(), nodes.end()};
}

}  // namespace

Update Watch::look(const std::set<RunId>& followed, const std::vector<ScanKey>& reviewed) {
  if (!store_) store_.emplace(home_);
  if (!nodes_) nodes_.emplace(home_);
  Update update;
  std::map<RunId, Progress> live;
  try {
    // A full state folder may have stopped the engine itself.
    if (const Room room = room_at(home_.folder()); !followed.empty() && room.is_short()) {
      update.problem = room.pause_sentence();
    }
    live = live_runs(home_);
  } catch (const std::exception& error) {
    update.problem = cause_of(error);
  }
  read_changes();
  read_activity(live);
  read_nodes(live, update);
  std::set<RunId> alive = followed;
  for (const auto& [run, progress] : live) alive.insert(run);
  note_stopped_runs(alive);
  unread_.insert(reviewed.begin(), reviewed.end());
  read_findings();

  for (const ScanKey key : std::exchange(touched_, {})) {
    const auto scan = ledger_.scans().find(key);
    if (scan == ledger_.scans().end() || ledger_.heir(key) != key) {
      if (told_.erase(key) > 0) update.gone.push_back(key);
    } else if (Entry entry = entry_of(key, scan->second); entry != told_[key]) {
      told_[key] = entry;
      update.changed.push_back(std::move(entry));
    }
  }
  update.has_more = !unread_.empty();
  has_looked_ = true;
  return update;
}

void Watch::read_changes() {
  std::int64_t last_change = last_change_;
  for (const ScanKey key : store_->changed_scans(last_change)) {
    if (!runs_.contains(key.run)) {
      const Run stored = key.run == kArrivals ? Run{} : store_->run(key.run);
      runs_[key.run] = {stored.settings.output, stored.submitted};
      runs_[key.run].nodes = other_nodes(key.run == kArrivals ? usable_ : stored.settings.nodes);
      if (has_looked_) runs_[key.run].last_alive = Clock::now();
    }
    std::optional<Scan> scan = store_->scan(key);
    findings_.erase(key);
    if (scan && scan->state == ScanState::kDone) unread_.insert(key);
    ledger_.put(key, std::move(scan), runs_[key.run].output, touched_);
  }
  last_change_ = last_change;  // Only now, so that an error loses no change.
  const std::vector<Start> starts = store_->starts();
  const int last_started = starts.empty() ? 0 : starts.back().last_arrival;
  if (std::exchange(last_started_, last_started) != last_started) touch_run(kArrivals);
}

void Watch::read_activity(const std::map<RunId, Progress>& live) {
  const std::time_t now = std::time(nullptr);
  std::map<ScanKey, Activity> found;
  for (const auto& [run, progress] : live) {
    for (const auto& [position, done, time_left] : progress.outlook) {
      const ScanKey key = ledger_.heir({run, position});
      Activity& activity = found[key];
      activity.percent = std::max(activity.percent, static_cast<int>(100 * done));
      if (time_left && activity.finish == 0) {
        activity.finish = steadied(activity_[key].finish, now, *time_left);
      }
    }
    for (const TaskStatus& task : progress.running) {
      Activity& activity = found[ledger_.heir({run, task.position})];
      activity.stage = plain_stage(task.stage);
      activity.node = task.node == kLocalNode ? "" : task.node;
    }
  }
  for (const auto& [key, activity] : found) {
    if (const auto old = activity_.extract(key); !old || old.mapped() != activity) {
      touched_.insert(key);
    }
  }
  for (const auto& [key, ended] : activity_) touched_.insert(key);
  activity_ = std::move(found);
}

void Watch::read_nodes(const std::map<RunId, Progress>& live, Update& update) {
  const bool has_changed = std::exchange(usable_, usable_nodes(*nodes_)) != usable_;
  for (auto& [id, run] : runs_) {
    if (!has_changed && !live.contains(id)) continue;
    const auto nodes = other_nodes(id == kArrivals ? usable_ : store_->run(id).settings.nodes);
    if (std::exchange(run.nodes, nodes) != nodes) touch_run(id);
  }
  std::erase_if(notices_told_, [&](const auto& told) { return !live.contains(told.first); });
  for (const auto& [id, progress] : live) {
    if (!progress.pause.empty()) update.pause = progress.pause;
    for (std::size_t& told = notices_told_[id]; told < progress.notices.size(); ++told) {
      // A pause is a notice too, with the figures of its start.
      const std::string& notice = progress.notices[told];
      if (!notice.starts_with("Paused:")) update.notices.push_back(notice);
    }
  }
}

void Watch::note_stopped_runs(const std::set<RunId>& alive) {
  const Clock::time_point now = Clock::now();
  for (auto& [id, run] : runs_) {
    if (alive.contains(id)) run.last_alive = now;
    const bool is_stopped = !run.last_alive || now - *run.last_alive > kLongestGap;
    if (std::exchange(run.is_stopped, is_stopped) != is_stopped) touch_run(id);
  }
}

void Watch::read_findings() {
  const auto results_of = [&](ScanKey key) {
    return runs_.at(key.run).output / ledger_.scans().at(key).id;
  };
  const Clock::time_point deadline = Clock::now() + kReadingPerLook;
  const auto count = std::min<std::ptrdiff_t>(kSweptPerLook, std::ssize(findings_));
  for (int i = 0; i < count && Clock::now() < deadline; ++i) {
    auto next = findings_.upper_bound(swept_);
    if (next == findings_.end()) next = findings_.begin();
    swept_ = next->first;
    if (stamp_of(results_of(swept_)) != next->second.stamp) unread_.insert(swept_);
  }
  // The latest first, which are at the top of the list. At least one, however slow the disk.
  for (bool has_time = true; has_time && !unread_.empty(); has_time = Clock::now() < deadline) {
    const ScanKey key = unread_.extract(std::prev(unread_.end())).value();
    const auto scan = ledger_.scans().find(key);
    if (scan == ledger_.scans().end() || scan->second.state != ScanState::kDone) continue;
    if (ledger_.heir(key) != key) continue;
    findings_[key] = findings_in(results_of(key), scan->second.content);
    touched_.insert(key);
  }
}

void Watch::touch_run(RunId run) {
  const auto& scans = ledger_.scans();
  for (auto scan = scans.lower_bound({run, 0}); scan != scans.lower_bound({run + 1, 0}); ++scan) {
    if (scan->second.state == ScanState::kWaiting) touched_.insert(ledger_.heir(scan->first));
  }
}

Status Watch::status_of(ScanKey key, const Scan& scan, const Entry& entry) const {
  if (key.run == kArrivals) {
    if (scan.state == ScanState::kFailed) return Status::kBlocked;
    if (scan.content.empty()) return Status::kChecking;
    if (entry.is_started) return Status::kWaiting;
    return scan.warning.empty() ? Status::kReady : Status::kWarning;
  }
  if (scan.state == ScanState::kFailed) return Status::kFailed;
  if (scan.state == ScanState::kCancelled) return Status::kCancelled;
  if (scan.state == ScanState::kDone) {
    return entry.findings.is_there ? Status::kDone : Status::kMissing;
  }
  if (scan.is_paused) return Status::kPaused;
  if (!entry.activity.stage.empty()) return Status::kRunning;
  const bool is_stopped = runs_.at(key.run).is_stopped && !activity_.contains(key);
  return is_stopped ? Status::kStopped : Status::kWaiting;
}

Entry Watch::entry_of(ScanKey key, const Scan& scan) {
  const KnownRun& run = runs_.at(key.run);
  Entry entry{.key = key,
              .twins = ledger_.twins(key),
              .name = scan.label(),
              .person = scan.person,
              .source = scan.source,
              .results = scan.id.empty() ? "" : run.output / scan.id,
              .log = scan.log,
              .is_started = key.run != kArrivals || key.position <= last_started_,
              .warning = scan.warning,
              .submitted = run.submitted};
  if (const auto found = findings_.find(key); found != findings_.end()) {
    entry.findings = found->second;
  }
  if (scan.state == ScanState::kWaiting) {
    entry.urgency = scan.urgency;
    entry.may_go_to = run.nodes;
    if (activity_.contains(key)) entry.activity = activity_.at(key);
  }
  if (scan.state == ScanState::kFailed) {
    const auto [cause, next_step] = explain(scan);
    entry.cause = cause;
    entry.next_step = next_step;
  }
  if (scan.instance != 0) entry.went_to = other_nodes(store_->machines_of(scan.instance));
  entry.status = status_of(key, scan, entry);
  return entry;
}

}  // namespace gantry::queue
