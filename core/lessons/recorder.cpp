#include "core/lessons/recorder.h"

#include <algorithm>
#include <climits>

#include "core/base/error.h"
#include "core/schedule/explain.h"

namespace gantry::lessons {
namespace {

/// For the searches of `auto`, which is ample for a lesson's few tasks.
constexpr Duration kPlanning = std::chrono::milliseconds(10);
constexpr std::size_t kMostEvents = 1000, kLongestQueue = 20;

/// By `Simulation::Fate`.
constexpr std::array kEndings{"is done", "fails", "runs out of memory, and fails",
                              "is lost, and must start again"};

}  // namespace

Recorder::Recorder(const Variant& variant, Policy policy)
    : policy_(policy),
      simulation_(variant.scenario, {policy, kPlanning}),
      moments_{{kBeforeStart}} {
  for (int scan = 0; scan < std::ssize(scenario().scans); ++scan) {
    const simulate::Recipe& recipe = simulation_.world().recipe_of(scan);
    for (int stage = 0; stage < std::ssize(recipe.workflow.stages); ++stage) {
      if (scenario().scans[scan].arrival > Duration{} ||
          !recipe.workflow.stages[stage].after.empty())
        continue;
      moments_[0].queue.push_back(
          note_on(scenario(), {scan, simulate::kRun, stage}, needs_of(recipe, stage)));
    }
  }
}

bool Recorder::step() {
  if (!simulation_.advance()) return false;
  if (moments_.size() + tasks_.size() > kMostEvents) {
    throw Error("There are more than {} events, which is too many to follow.", kMostEvents);
  }
  if (moments_.back().time < simulation_.now()) moments_.push_back({simulation_.now()});
  note_events(moments_.back());
  for (const Placement& placement : simulation_.decide()) note_start(placement);
  note_queue();
  return true;
}

void Recorder::start(const TaskKey& task, const Grant& place) {
  note_start(simulation_.start(task, place));
  note_queue();
}

void Recorder::note_events(Moment& moment) {
  const Timeline& timeline = simulation_.timeline();
  const auto say = [&](Note note) {
    const auto is_same = [&](const Note& other) {
      return other.task == note.task && other.text == note.text;
    };
    if (std::ranges::none_of(moment.events, is_same)) moment.events.push_back(std::move(note));
  };
  for (; markers_ < timeline.markers.size(); ++markers_) {
    const Marker& marker = timeline.markers[markers_];
    say({.text = "Node " + marker.text, .is_bad = marker.state == NodeState::kGone});
  }
  for (int number = 1; const simulate::Scan& scan : scenario().scans) {
    if (scan.arrival == moment.time && moment.time > Duration{})
      say({.text = fmt::format("Scan {} arrives", number)});
    ++number;
  }
  for (const Transfer& transfer : timeline.transfers) {
    if (transfer.end != moment.time) continue;
    say({.text = fmt::format("A transfer from {} to {} ends after {}", transfer.from, transfer.to,
                             in_seconds(transfer.end - transfer.start))});
  }
  std::erase_if(running_, [&](int span) {
    const Outcome outcome = timeline.spans[span].outcome;
    if (outcome == Outcome::kRunning) return false;
    moment.events.push_back(
        note_on(scenario(), tasks_[span], kEndings[static_cast<int>(simulation_.fate(span))]));
    moment.events.back().is_bad = outcome != Outcome::kDone;
    return true;
  });
}

void Recorder::note_start(const Placement& placement) {
  running_.push_back(static_cast<int>(tasks_.size()));
  tasks_.push_back(placement.task);
  const std::vector<Node>& nodes = scenario().nodes;
  std::string text = nodes.size() > 1 ? "starts on " + nodes[placement.grant.node].name : "starts";
  if (policy_ != Policy::kByHand) {
    text += ": it " + explain(placement.choice, policy_,
                              [&](const TaskKey& task) { return task_name(scenario(), task); });
  }
  moments_.back().events.push_back(note_on(scenario(), placement.task, text));
}

std::vector<Wait> Recorder::waits() const {
  return simulation_.scheduler().waits(simulate::kRun, INT_MAX);
}

Note Recorder::note_of(const Wait& wait) const {
  std::string text =
      explain(wait, [&](const TaskKey& task) { return task_name(scenario(), task); });
  if (wait.reason == Wait::Reason::kQueued) {
    text = simulation_.scheduler().places(wait.task).empty()
               ? "has no node that is up and large enough"
           : policy_ == Policy::kByHand
               ? needs_of(simulation_.world().recipe_of(wait.task.scan), wait.task.stage)
               : text;
  }
  if (wait.reason == Wait::Reason::kFull && scenario().nodes.size() > 1) {
    text = fmt::format("fits on no node now. On {} it {}", scenario().nodes[wait.node].name, text);
  }
  if (wait.booked) {
    text += (wait.reason == Wait::Reason::kReserved ? " from " : ". It is booked for ") +
            in_seconds(*wait.booked);
  }
  return note_on(scenario(), wait.task, text);
}

void Recorder::note_queue() {
  const std::vector<Wait> all = waits();
  std::vector<Note>& queue = moments_.back().queue = {};
  for (std::size_t i = 0; i < std::min(all.size(), kLongestQueue); ++i)
    queue.push_back(note_of(all[i]));
  if (all.size() > queue.size())
    queue.push_back({.text = fmt::format("And {} more", all.size() - queue.size())});
}

}  // namespace gantry::lessons
