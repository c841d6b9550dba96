#include "views/timeline/run_reader.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/run/control.h"
#include "core/run/run_timeline.h"

namespace gantry::views {
namespace {

/// The store has a running task only up to its last sample, and keeps those of a killed engine as
/// running until the next engine starts.
void bring_up_to_date(Timeline& timeline, bool is_live) {
  if (timeline.spans.empty()) return;
  const Duration now = std::ranges::max_element(timeline.spans, {}, &Span::end)->end;
  for (Span& span : timeline.spans) {
    if (span.outcome != Outcome::kRunning) continue;
    if (is_live) {
      span.end = now;
    } else {
      span.outcome = Outcome::kInterrupted;
    }
  }
}

}  // namespace

Snapshot RunReader::read(const TimelineSource& source) {
  Snapshot snapshot;
  if (!store_ && exists(home_.database())) store_.emplace(home_);
  std::map<RunId, Progress> live;
  if (store_) {
    live = live_runs(home_);
    for (const RunId id : store_->run_ids()) {
      if (!entries_.contains(id)) {
        const Run run = store_->run(id);
        entries_[id] = {id, run.submitted, run.settings.output};
        // A lease has no output folder to be known by, so its program stands in.
        if (run.settings.is_lease())
          entries_[id].output = std::filesystem::path(store_->lease(id).program).filename();
      }
      snapshot.runs.emplace_back(entries_[id]).is_live = live.contains(id);
    }
  }

  if (const auto* file = std::get_if<TimelineFile>(&source)) {
    read_file(snapshot, file->path);
  } else {
    const auto* latest = std::get_if<LatestRun>(&source);
    const auto found = std::ranges::find_if(snapshot.runs, [&](const RunEntry& run) {
      if (!latest) return run.id == std::get<RunId>(source);
      return latest->output.empty() || run.output == latest->output;
    });
    if (found != snapshot.runs.end()) {
      snapshot.run = found->id;
      if (found->is_live) snapshot.progress = std::move(live[found->id]);
      read_run(snapshot);
    }
  }
  return last_ = std::move(snapshot);
}

void RunReader::read_file(Snapshot& snapshot, const std::filesystem::path& path) try {
  std::error_code absent;
  const std::pair file{path, last_write_time(path, absent)};
  if (std::exchange(last_file_, file) == file && !last_.run && last_.timeline) {
    snapshot.timeline = last_.timeline;
  } else {
    snapshot.timeline = std::make_shared<Timeline>(read_timeline(path));
  }
} catch (const Error& error) {
  snapshot.problem = error.what();
}

void RunReader::read_run(Snapshot& snapshot) {
  const RunId id = *snapshot.run;
  const Duration end = store_->last_end(id);
  if (last_.run == id && last_end_ == end && !last_.progress && !snapshot.progress) {
    snapshot.timeline = last_.timeline;
    snapshot.names = last_.names;
    return;
  }
  Timeline timeline = timeline_of(*store_, store_->run(id));
  bring_up_to_date(timeline, snapshot.progress.has_value());
  snapshot.timeline = std::make_shared<Timeline>(std::move(timeline));
  for (const Scan& scan : store_->scans(id)) {
    if (!scan.label().empty()) snapshot.names[scan.instance] = scan.label();
  }
  last_end_ = end;
}

}  // namespace gantry::views
