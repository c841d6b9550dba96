#include "core/schedule/planner/tidy.h"

#include <algorithm>
#include <bit>
#include <map>
#include <numeric>

namespace gantry::planner {
namespace {

/// Gathering ends after this many failures in a row, and as many more as there are groups.
constexpr int kPatience = 48;
/// The measured cost of a pass here beside its schedules, in steps for each job.
constexpr int kTidyJobSteps = 16;

/// The jobs of each group, for groups that differ in nothing and wait for no other.
using Twins = std::vector<std::vector<int>>;

std::vector<Twins> find_twins(const Model& model) {
  std::vector<Time> lengths(model.group_count);
  for (int job = 0; job < model.size; ++job) lengths[model.groups[job]] += model.durations[job];

  std::ranges::sort(lengths);
  if (std::ranges::adjacent_find(lengths) == lengths.end()) return {};

  Twins groups(model.group_count);
  std::vector<int> places(model.size);
  std::vector<char> is_tied(model.group_count);
  for (int job = 0; job < model.size; ++job) {
    const int group = model.groups[job];
    places[job] = static_cast<int>(groups[group].size());
    groups[group].push_back(job);
    for (const int other : model.before[job]) {
      if (model.groups[other] != group) is_tied[group] = is_tied[model.groups[other]] = 1;
    }
  }
  std::map<std::vector<Word>, Twins> kinds;
  std::vector<Word> kind;
  for (int group = 0; group < model.group_count; ++group) {
    if (is_tied[group] != 0) continue;
    kind.clear();
    for (const int job : groups[group]) {
      kind.insert(kind.end(), {Word(model.durations[job]), Word(model.releases[job]),
                               Word(model.has_started[job]), model.before[job].size()});
      kind.insert(kind.end(), model.needs_of(job), model.needs_of(job + 1));
      for (const int other : model.before[job]) kind.push_back(places[other]);
    }
    kinds[kind].push_back(std::move(groups[group]));
  }
  std::vector<Twins> result;
  for (auto& entry : kinds) {
    if (entry.second.size() > 1) result.push_back(std::move(entry.second));
  }
  return result;
}

/// Twins swap jobs so that the first is first at every one. Precedence survives: if each job of
/// one kind ends before its partner starts, then so it is with both kinds sorted.
void sort_twins(Lane& lane, const std::vector<Twins>& kinds) {
  Schedule schedule = lane.best();
  std::vector<Time> ends;
  for (const Twins& twins : kinds) {
    for (std::size_t place = 0; place < twins.front().size(); ++place) {
      ends.clear();
      for (const auto& jobs : twins) ends.push_back(schedule.ends[jobs[place]]);
      std::ranges::sort(ends);
      for (auto end = ends.begin(); const auto& jobs : twins) schedule.ends[jobs[place]] = *end++;
    }
  }
  lane.offer(schedule);
}

/// Moves each job as late as its group's end allows, and back as early as it can go. If
/// `opens_late`, that is no earlier than its group's first job then was.
void settle(Lane& lane, bool opens_late) {
  const Model& model = lane.model;
  Schedule schedule = lane.best();
  const Time horizon = schedule.makespan;
  const std::vector<Time>& ends = lane.group_ends(schedule);
  std::vector<Time> margins(model.size), releases = model.releases;
  for (int job = 0; job < model.size; ++job) margins[job] = horizon - ends[model.groups[job]];
  Order order = lane.serial.order_by(schedule.ends);
  const Schedule& mirrored = lane.serial.backward(order, horizon, Look::kThorough, margins);
  if (opens_late) {
    const std::vector<Time>& openings = lane.group_ends(mirrored);
    for (int job = 0; job < model.size; ++job) {
      releases[job] = std::max(releases[job], horizon - openings[model.groups[job]]);
    }
  }
  lane.serial.forward(order, schedule, Look::kQuick, releases);
  lane.offer(schedule);
}

/// Reorders the jobs in some places of the best schedule by the `turns` of their groups.
void gather(Lane& lane, int first, int last, const std::vector<Time>& turns) {
  const Model& model = lane.model;
  std::vector<Time> keys(model.size);
  for (int job = 0; job < model.size; ++job) {
    keys[job] = lane.best().ends[job] - model.durations[job];
  }
  Order order = lane.serial.order_by(keys);
  std::ranges::stable_sort(order.begin() + first, order.begin() + last, {},
                           [&](int job) { return turns[model.groups[job]]; });
  for (int place = 0; place < model.size; ++place) keys[order[place]] = place;
  Schedule schedule;
  lane.serial.forward(lane.serial.order_by(std::move(keys)), schedule);
  if (schedule.makespan > lane.best().makespan) lane.serial.justify(schedule);
  lane.offer(schedule);
  lane.steps += std::int64_t{kTidyJobSteps} * (model.size + last - first);
}

void gather_groups(Lane& lane, std::int64_t limit) {
  const Model& model = lane.model;
  Random& random = lane.random;
  std::vector<Time> numbers(model.group_count);
  std::iota(numbers.begin(), numbers.end(), 0);
  if (lane.has_time(limit)) gather(lane, 0, model.size, numbers);

  const int scales = static_cast<int>(std::bit_width(static_cast<unsigned>(model.size)));
  for (int failures = 0; failures < kPatience + model.group_count && lane.has_time(limit);
       ++failures) {
    const Lateness before = lane.lateness();
    std::vector<Time> turns = random.one_in(2) ? numbers : lane.group_ends(lane.best());
    if (random.one_in(4)) {
      const int group = random.below(model.group_count);
      turns[group] = random.below(turns[group] + 1);
    }
    const int most = model.size >> random.below(scales / 2 + 1);
    const int length = most - random.below(most / 2 + 1);
    const int first = std::clamp(random.below(model.size) - length / 2, 0, model.size - length);
    gather(lane, first, first + length, turns);
    if (lane.lateness() < before) failures = 0;
  }
}

}  // namespace

void tidy(Lane& lane, std::int64_t limit) {
  if (lane.model.group_count < 2) return;
  const std::vector<Twins> twins = find_twins(lane.model);
  sort_twins(lane, twins);
  if (lane.has_time(limit)) {
    settle(lane, false);
    gather_groups(lane, limit);
    sort_twins(lane, twins);
  }
  settle(lane, true);
}

}  // namespace gantry::planner
