#include "core/run/reach.h"

#include <algorithm>

namespace gantry {
namespace {

/// An allocation needs some of its time to start, and to hand its files back.
Duration usable(Duration time_limit) { return time_limit * 8 / 10; }

}  // namespace

Reach::Reach(const Fleet& fleet, Node home, const RunSettings& settings)
    : fleet_(fleet),
      hides_gpus_(settings.device == Device::kCpu),
      takes_spare_gpus_(settings.is_lease()),
      uses_{{std::string(kLocalNode), false}},
      nodes_{std::move(home)} {
  for (const std::string& node : settings.nodes) uses_[node] = true;
}

void Reach::use(const std::string& node, bool is_used) {
  uses_[node] = is_used;
  edition_ = -1;
}

void Reach::set_home(Node home) {
  nodes_[0] = std::move(home);
  edition_ = -1;
}

std::vector<std::string> Reach::used() const {
  std::vector<std::string> names;
  for (const auto& [name, is_used] : uses_) {
    if (is_used) names.push_back(name);
  }
  return names;
}

void Reach::place(Node node, std::shared_ptr<Machine> machine, const Terms& terms) {
  if (hides_gpus_) node.gpus.clear();
  const auto [entry, is_new] = numbers_.try_emplace(node.name, nodes_.size());
  if (is_new) {
    nodes_.emplace_back();
    machines_.emplace_back();
    terms_.emplace_back();
  }
  nodes_[entry->second] = std::move(node);
  machines_[entry->second] = std::move(machine);
  terms_[entry->second] = terms;
}

bool Reach::update(Moment origin) {
  if (std::exchange(edition_, fleet_.edition()) == fleet_.edition()) return false;
  // The scheduler cannot forget a node, so one that has left stays, with nothing to offer.
  for (const auto& [name, number] : numbers_) place({0, {}, 0, 0, {}, name}, {}, {true});
  terms_[0].is_closed = !uses(nodes_[0].name);
  prospects_.clear();
  if (!terms_[0].is_closed) prospects_.push_back({nodes_[0]});
  losses_.clear();
  for (const auto& [name, member] : fleet_.members()) {
    if (!knows(name)) continue;
    const auto& limit = member.known.time_limit;
    const auto add = [&](Node node, const Fleet::Seat* seat) {
      const auto& spare = seat ? seat->state.spare_gpus : member.known.spare_gpus;
      if (takes_spare_gpus_) node.gpus.insert(node.gpus.end(), spare.begin(), spare.end());
      Terms terms{!uses(name) || !seat};
      if (seat && seat->state.closes) {
        terms.until = std::chrono::duration_cast<Duration>(*seat->state.closes - origin);
        terms.longest = limit ? usable(*limit) : *terms.until;
      }
      place(node, seat ? seat->machine : nullptr, terms);
      if (uses(name)) prospects_.push_back({nodes_[numbers_.at(node.name)], limit});
    };
    if (!member.remote) {
      if (uses(name)) losses_ += ' ' + member.last_notice;
      continue;
    }
    for (const auto& [machine, seat] : member.seats) add(seat.state.node, &seat);
    // What is known of it stands in until a machine comes, so that its work is counted.
    if (member.seats.empty()) add(member.known.node, nullptr);
  }
  largest_ = nodes_[0];
  if (!prospects_.empty()) largest_ = {0, {}, largest_.disk, largest_.network};
  for (const auto& [node, time_limit] : prospects_) {
    largest_.cores = std::max(largest_.cores, node.cores);
    largest_.memory = std::max(largest_.memory, node.memory);
    largest_.gpus.insert(largest_.gpus.end(), node.gpus.begin(), node.gpus.end());
  }
  return true;
}

bool Reach::has_other_than(const Machine* machine) const {
  for (std::size_t i = 0; i < nodes_.size(); ++i) {
    if (terms_[i].is_closed || machines_[i].get() == machine) continue;
    if (i == 0 || machines_[i]->state().health == MachineState::Health::kUp) return true;
  }
  return false;
}

RunOrder Reach::order(const Recipe& recipe) const {
  Node all{0};
  for (const Node& node : nodes_) all.cores += node.cores;
  RunOrder order = recipe.order_on(all);
  order.nodes = nodes_;
  order.terms = terms_;
  return order;
}

std::optional<std::string> Reach::refusal(const Recipe& recipe, const Work& work,
                                          const std::vector<bool>& stages,
                                          std::int64_t voxels) const {
  for (int stage = 0; stage < recipe.stage_count(); ++stage) {
    if (!stages[stage]) continue;
    if (work.steps[stage].at_home) {
      if (auto why = recipe.refusal(work, stage, voxels, nodes_[0])) return why;
      continue;
    }
    std::optional<std::string> why = "No node is left for it.";
    for (auto prospect = prospects_.begin(); why && prospect != prospects_.end(); ++prospect) {
      const auto& [node, limit] = *prospect;
      const Duration time = work.steps[stage].timing.alone;
      why = recipe.refusal(work, stage, voxels, node);
      if (why || !limit || time <= usable(*limit)) continue;
      why = fmt::format("Stage `{}` takes about {}, too long for the time limit of `{}`, {}.",
                        recipe.stage(stage).name, format_duration(time), node_of(node.name),
                        format_duration(*limit));
    }
    if (why) return *why + losses_;
  }
  return {};
}

std::vector<MachineStatus> Reach::status() const {
  using State = NodeState;
  std::vector<MachineStatus> all;
  for (const auto& [name, member] : fleet_.members()) {
    if (!knows(name)) continue;
    if (member.seats.empty() && uses(name)) {
      all.push_back({name, member.remote ? State::kConnecting : State::kGone});
    }
    for (const auto& [machine, seat] : member.seats) {
      const bool is_silent = seat.state.health == MachineState::Health::kSilent;
      all.push_back({machine, is_silent    ? State::kSilent
                              : uses(name) ? State::kUp
                                           : State::kDraining});
    }
  }
  return all;
}

}  // namespace gantry
