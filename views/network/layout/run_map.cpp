#include "views/network/layout/run_map.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "core/base/text.h"
#include "core/model/timeline_traffic.h"
#include "core/run/nodes.h"

namespace gantry::views {
namespace {

constexpr int kTrafficBars = 1200;
/// Bytes are recorded after they have crossed, so the present shows those of just before.
constexpr Duration kLiveLag = std::chrono::milliseconds(500);
/// A file may name any GPU.
constexpr int kMostGpus = 64;

double share_of(const Span& span, const Node& node) {
  constexpr double kLeast = 0.05;
  if (!span.gpu) {
    const double cores = std::max(in_natural_units(Column::kCpu, span.reserved[Column::kCpu]),
                                  static_cast<double>(span.threads));
    return cores / std::max(node.cores, 1);
  }
  const double memory = node.gpus[std::min(*span.gpu, kMostGpus - 1)].memory.count;
  return std::max({kLeast, in_natural_units(Column::kGpu, span.reserved[Column::kGpu]),
                   memory > 0 ? span.reserved[Column::kGpuMemory] / memory : 1});
}

/// Sent, and not yet taken by their ranks.
void add_messages_under_way(Facts& facts, const Timeline& timeline, Duration time) {
  constexpr int kMostListed = 12;
  const std::size_t heading = facts.list.size();
  facts.list.push_back({"Messages under way", ""});
  int count = 0;
  for (const RankMessage& message : timeline.messages) {
    if (message.sent > time || message.received <= time || ++count > kMostListed) continue;
    facts.list.push_back(
        {fmt::format("Rank {} to {}", message.from, message.to), format_size(message.bytes)});
  }
  facts.list[heading].value = std::to_string(count);
}

/// What ranks send each other, whether or not it leaves a node.
Steps rate_of_messages(const Timeline& timeline) {
  std::vector<Transfer> sends;
  sends.reserve(timeline.messages.size());
  std::vector<const Transfer*> all;
  all.reserve(timeline.messages.size());
  for (const RankMessage& message : timeline.messages)
    all.push_back(
        &sends.emplace_back(Transfer{{}, {}, {}, message.bytes, message.sent, message.sent}));
  return rate_of(all);
}

}  // namespace

RunMap::RunMap(std::shared_ptr<const Timeline> timeline, ScanNames names,
               const std::optional<std::vector<MachineStatus>>& live)
    : timeline_(std::move(timeline)),
      names_(std::move(names)),
      stages_(index_stages(*timeline_)),
      is_live_(live.has_value()) {
  add_machines(live.value_or(std::vector<MachineStatus>()));
  chart_traffic();
  usual_ = is_live_ ? end_ : busiest();
}

void RunMap::add_machines(const std::vector<MachineStatus>& live) {
  std::map<std::string, int> indices;
  const auto index_of = [&](const std::string& name) {
    const auto [place, is_new] = indices.try_emplace(name, machines_.size());
    if (is_new) machines_.push_back({{.cores = 0, .name = name}});
    return place->second;
  };
  // A simulation's inputs start on its first node.
  if (!timeline_->is_prediction || timeline_->nodes.empty()) index_of(std::string(kLocalNode));
  for (const Node& node : timeline_->nodes) machines_[index_of(node.name)].node = node;
  for (const auto& [name, state] : live) machines_[index_of(name)].state = state;
  for (int index = 0; const Span& span : timeline_->spans) {
    Machine& machine = machines_[index_of(span.node)];
    machine.spans.push_back(index++);
    machine.reach.push_back(
        std::max(span.end, machine.reach.empty() ? span.end : machine.reach.back()));
    if (span.gpu && *span.gpu >= std::ssize(machine.node.gpus)) {
      machine.node.gpus.resize(std::min(*span.gpu + 1, kMostGpus));
    }
    end_ = std::max(end_, span.end);
  }

  for (const Marker& marker : timeline_->markers) {
    const auto known = indices.find(marker.node);
    if (known == indices.end()) continue;
    auto& states = machines_[known->second].states;
    if (states.empty() && known->second > 0 && marker.state == NodeState::kUp) {
      states[Duration::min()] = NodeState::kConnecting;
    }
    states[marker.time] = marker.state;
  }

  std::map<int, std::vector<const Transfer*>> inward, outward;
  for (const Transfer* transfer : journeys_of(*timeline_)) {
    const int from = index_of(transfer->from), to = index_of(transfer->to);
    outward[from].push_back(transfer);
    inward[to].push_back(transfer);
    machines_[from].sent = machines_[from].sent + transfer->bytes;
    machines_[to].received = machines_[to].received + transfer->bytes;
    // A live run's tasks are known up to their last sample, which is its present.
    if (!is_live_ || timeline_->spans.empty()) end_ = std::max(end_, transfer->end);
  }
  for (int index = 0; Machine& machine : machines_) {
    machine.inward = rate_of(inward[index]);
    machine.outward = rate_of(outward[index]);
    if (index++ == 0) continue;
    top_rate_ =
        std::max<double>(top_rate_, std::max(machine.inward.peak(), machine.outward.peak()));
  }
}

void RunMap::chart_traffic() {
  const Duration length = std::max(end_, Duration(kTrafficBars));
  const bool has_ranks = timeline_->ranks > 0;
  const Steps rate =
      has_ranks ? rate_of_messages(*timeline_) : load_of(*timeline_, Column::kNetwork).used;
  const auto edge = [&](int bar) { return from_seconds(to_seconds(length) * bar / kTrafficBars); };
  std::vector<double> bits(kTrafficBars);
  for (int bar = 0; bar < kTrafficBars; ++bar)
    bits[bar] = 8.0 * rate.peak(edge(bar), edge(bar + 1));
  traffic_ = {.title = has_ranks ? "Messages between all ranks" : "Traffic between all nodes",
              .note = timeline_->is_prediction ? "predicted" : "",
              .series = {{"Traffic", std::move(bits)}},
              .format = [](double value) { return format_rate(value / 8); }};
  traffic_.set_times(to_seconds(length) / kTrafficBars);
  for (const Marker& marker : timeline_->markers) {
    if (marker.time > length) continue;
    traffic_.marks.push_back(
        {to_seconds(marker.time) / traffic_.seconds * kTrafficBars, marker.text});
  }
}

/// The middle of the longest stretch in which the most tasks and transfers are under way.
Duration RunMap::busiest() const {
  constexpr int kGpuWeight = 4;  // A machine has few of them, and they are why it is used.
  std::vector<Steps::Change> changes;
  const auto add = [&](const auto& item, int weight) {
    changes.insert(changes.end(), {{item.start, weight}, {item.end, -weight}});
  };
  for (const Span& span : timeline_->spans) add(span, span.gpu ? kGpuWeight : 1);
  for (const Transfer& bar : bars_of(*timeline_, journeys_of(*timeline_))) add(bar, 1);
  const Steps count(std::move(changes));
  const std::vector<Duration>& times = count.times();
  std::tuple<std::int64_t, Duration, Duration> best;
  for (std::size_t i = 1; i < times.size(); ++i) {
    const Duration length = times[i] - times[i - 1];
    best = std::max(best, {count.peak(times[i - 1], times[i]), length, times[i - 1] + length / 2});
  }
  return get<2>(best);
}

Duration RunMap::moment(std::optional<Duration> cursor) const {
  return std::clamp(cursor.value_or(usual_), Duration::zero(), end_);
}

Activity RunMap::activity(int index, Duration time) const {
  const Machine& machine = machines_[index];
  const bool is_present = is_live_ && time >= end_;
  const Duration since = is_present ? time - kLiveLag : time;
  Activity found{std::vector<std::vector<Activity::Task>>(1 + machine.node.gpus.size()),
                 static_cast<double>(machine.inward.peak(since, time)),
                 static_cast<double>(machine.outward.peak(since, time)),
                 is_present ? machine.state : std::nullopt};
  if (const auto next = machine.states.upper_bound(time);
      !found.state && next != machine.states.begin()) {
    found.state = std::prev(next)->second;
  }
  for (auto i = std::ranges::lower_bound(machine.reach, time) - machine.reach.begin();
       i < std::ssize(machine.spans) && timeline_->spans[machine.spans[i]].start <= time; ++i) {
    const Span& span = timeline_->spans[machine.spans[i]];
    if (span.end <= time && span.outcome != Outcome::kRunning) continue;
    found.devices[span.gpu ? 1 + std::min(*span.gpu, kMostGpus - 1) : 0].push_back(
        {machine.spans[i], stages_.of_span[machine.spans[i]], share_of(span, machine.node)});
  }
  for (std::vector<Activity::Task>& tasks : found.devices) {
    double sum = 0;
    for (const Activity::Task& task : tasks) sum += task.share;
    for (Activity::Task& task : tasks) task.share /= std::max(sum, 1.0);
  }
  return found;
}

Facts RunMap::facts(Duration time) const {
  std::map<int, int> tasks;
  int busy = 0;
  double rate = 0;
  Bytes moved;
  for (int index = 0; index < std::ssize(machines_); ++index) {
    const Activity now = activity(index, time);
    bool is_busy = false;
    for (const auto& device : now.devices) {
      for (const Activity::Task& task : device) ++tasks[task.stage];
      is_busy |= !device.empty();
    }
    busy += is_busy ? 1 : 0;
    rate += now.inward;
    moved = moved + machines_[index].received;
  }
  Facts facts{
      is_live_ && time >= end_ ? "Now" : "At " + format_time(to_seconds(time), traffic_.seconds),
      {{"Nodes at work", fmt::format("{} of {}", busy, machines_.size())},
       {"Traffic", format_rate(rate)},
       {"Moved in the whole run", format_size(moved)}}};
  for (const auto [stage, count] : tasks) {
    facts.list.push_back({stages_.names[stage], counted(count, "task"), stage});
  }
  if (timeline_->ranks > 0) add_messages_under_way(facts, *timeline_, time);
  return facts;
}

Facts RunMap::facts(int index, Duration time) const {
  constexpr std::size_t kMostFacts = 60;
  const Machine& machine = machines_[index];
  const Activity now = activity(index, time);
  Facts facts{machine.node.name};
  const auto add = [&](std::string name, std::string value, int stage = -1) {
    if (facts.list.size() < kMostFacts)
      facts.list.push_back({std::move(name), std::move(value), stage});
  };
  if (now.state) add("State", word_for(*now.state));
  if (machine.node.cores > 0) add("Cores", std::to_string(machine.node.cores));
  if (machine.node.memory.count > 0) add("Memory", format_size(machine.node.memory));
  for (int gpu = 0; const Gpu& one : machine.node.gpus) {
    add(fmt::format("GPU {}", gpu++),
        std::string(trimmed(one.name + ' ' + format_size(one.memory))));
  }
  add("Receiving", format_rate(now.inward));
  add("Sending", format_rate(now.outward));
  add("Received in the whole run", format_size(machine.received));
  add("Sent in the whole run", format_size(machine.sent));
  for (const auto& device : now.devices) {
    for (const Activity::Task& task : device) {
      const Span& span = timeline_->spans[task.span];
      const std::string name = scan_name(*timeline_, names_, span.instance);
      if (timeline_->ranks > 0) {
        add(name, core_name({.core = span.core}), task.stage);
      } else {
        add(span.stage + " of " + name, device_name(std::string(kLocalNode), span.gpu), task.stage);
      }
    }
  }
  return facts;
}

const char* word_for(NodeState state) {
  constexpr std::array kWords{"connecting", "connected", "draining", "not answering", "gone"};
  return kWords.at(static_cast<std::size_t>(state));
}

}  // namespace gantry::views
