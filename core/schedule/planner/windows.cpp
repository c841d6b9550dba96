#include "core/schedule/planner/windows.h"

#include <algorithm>
#include <limits>

namespace gantry::planner {
namespace {

/// Beyond this many jobs, their pairs are too many to look at.
constexpr int kMostPairedJobs = 256;
/// Shaving tries to cut off one part in this many of a window.
constexpr int kSlices = 4;
// Measured costs, in steps.
constexpr int kWindowJobSteps = 12, kEventSteps = 25;

}  // namespace

Narrower::Narrower(const Model& model, std::int64_t& steps) : model_(model), steps_(steps) {
  if (model.size > kMostPairedJobs) return;
  for (int job = 0; job < model.size; ++job) {
    for (int other = 0; other < model.size; ++other) {
      if (job != other && model.clash(job, other)) clashes_.emplace_back(job, other);
    }
  }
  steps_ -= model.size * model.size;
}

bool Narrower::follow_links(Windows& windows, Time deadline) const {
  auto& [heads, tails] = windows;
  const std::vector<Time>& durations = model_.durations;
  for (int job = 0; job < model_.size; ++job) {
    for (const int other : model_.before[job]) {
      heads[job] = std::max(heads[job], heads[other] + durations[other]);
    }
  }
  for (int job = model_.size - 1; job >= 0; --job) {
    for (const int other : model_.after[job]) {
      tails[job] = std::max(tails[job], tails[other] + durations[other]);
    }
    if (heads[job] + durations[job] > deadline - tails[job]) return false;
  }
  return true;
}

bool Narrower::raise(std::vector<Time>& heads, const std::vector<Time>& tails, Time deadline) {
  const std::vector<Time>& durations = model_.durations;
  const auto latest_start = [&](int job) { return deadline - tails[job] - durations[job]; };
  // Of two jobs that clash, one that cannot go first goes second.
  for (const auto& [job, other] : clashes_) {
    if (heads[job] + durations[job] <= latest_start(other)) continue;
    heads[job] = std::max(heads[job], heads[other] + durations[other]);
    if (heads[job] > latest_start(job)) return false;
  }

  // From its latest start to its earliest end, a job runs in every plan. `~job` marks the end.
  events_.clear();
  for (int job = 0; job < model_.size; ++job) {
    if (latest_start(job) >= heads[job] + durations[job]) continue;
    events_.emplace_back(latest_start(job), job);
    events_.emplace_back(heads[job] + durations[job], ~job);
  }
  std::ranges::sort(events_);
  steps_ -= std::int64_t{kWindowJobSteps} * model_.size + kEventSteps * std::ssize(events_) +
            std::ssize(clashes_);
  const Packed<0> packed(model_);
  const auto room = [&](std::size_t segment) { return &room_[segment * model_.words]; };
  times_.assign(1, 0);
  room_.resize((events_.size() + 1) * model_.words);
  std::ranges::copy(model_.capacity, room_.begin());
  for (const auto& [time, job] : events_) {
    if (time > times_.back()) {
      std::copy_n(room(times_.size() - 1), model_.words, room(times_.size()));
      times_.push_back(time);
    }
    Word* const last = room(times_.size() - 1);
    if (job >= 0 && !packed.fits(model_.needs_of(job), last)) return false;
    job < 0 ? packed.give(model_.needs_of(~job), last) : packed.take(model_.needs_of(job), last);
  }
  times_.push_back(std::numeric_limits<Time>::max());

  for (int job = 0; job < model_.size && steps_ > 0; ++job) {
    const Time own_start = latest_start(job), own_end = heads[job] + durations[job];
    auto segment = std::ranges::upper_bound(times_, heads[job]) - times_.begin() - 1;
    for (; times_[segment] < heads[job] + durations[job]; ++segment, steps_ -= 2) {
      const bool is_own = own_start <= times_[segment] && times_[segment] < own_end;
      if (!is_own && !packed.fits(model_.needs_of(job), room(segment))) {
        heads[job] = times_[segment + 1];
      }
    }
    if (heads[job] > own_start) return false;
  }
  return true;
}

bool Narrower::narrow(Windows& windows, Time deadline) {
  for (Windows before;
       steps_ > 0 && (before.heads != windows.heads || before.tails != windows.tails);) {
    before = windows;
    if (!follow_links(windows, deadline) || !raise(windows.heads, windows.tails, deadline) ||
        !raise(windows.tails, windows.heads, deadline)) {
      return false;
    }
  }
  return true;
}

bool Narrower::shave(Windows& windows, Time deadline) {
  for (bool has_cut = true; std::exchange(has_cut, false);) {
    for (int job = 0; job < model_.size && steps_ > 0; ++job) {
      for (const auto& [near, far] : {std::pair(&Windows::heads, &Windows::tails),
                                      std::pair(&Windows::tails, &Windows::heads)}) {
        const Time slack =
            deadline - windows.heads[job] - model_.durations[job] - windows.tails[job];
        if (slack <= 0 || model_.needs_room[job] == 0) break;
        const Time slice = slack / kSlices;
        Windows trial = windows;
        (trial.*far)[job] += slack - slice;
        if (narrow(trial, deadline)) continue;
        (windows.*near)[job] += slice + 1;
        if (!narrow(windows, deadline)) return false;
        has_cut = true;
      }
    }
  }
  return true;
}

}  // namespace gantry::planner
