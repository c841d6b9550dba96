#include "core/run/fleet.h"

#include <algorithm>

namespace gantry {
namespace {

using Health = MachineState::Health;

// A silence is noticed after a few seconds. With this on top, a change of network is ridden out.
constexpr Duration kPatienceWithSilence = std::chrono::seconds(6);
constexpr int kMostFaults = 5;
constexpr Duration kFirstRest = std::chrono::seconds(1);
// The end of an allocation moves by more than this only if it was changed, or this machine slept.
constexpr std::chrono::seconds kClockNoise{5};

}  // namespace

void Fleet::join(const KnownNode& node, const std::string& desktop) {
  Member& member = members_[node.node.name];
  if (member.remote && member.known.address != node.address) {
    throw Error("A run that is going on still knows `{}` as {}. Let it end, or use another name.",
                node.node.name, member.known.address);
  }
  if (member.remote) return;
  if (!connect_) throw Error("This program cannot reach node `{}`.", node.node.name);
  member = {node, connect_(node, desktop), std::move(member.seats)};
  scheduler_.set_down(node.node.name, true);
  ++edition_;
}

void Fleet::let_go(Member& member) {
  if (member.remote) leavers_.push_back(std::move(member.remote));
  ++edition_;
}

void Fleet::leave(const std::string& node) {
  Member& member = members_.at(node);
  News unheard;
  while (!member.seats.empty()) unseat(member, member.seats.begin()->first, unheard);
  let_go(member);
  members_.erase(node);
}

void Fleet::unseat(Member& member, const std::string& name, News& news) {
  const auto entry = member.seats.extract(name);
  news.lost.push_back(entry.mapped().machine);
  news.markers.push_back({{}, entry.key() + " left", entry.key(), NodeState::kGone});
  silent_.erase(entry.mapped().machine.get());
  scheduler_.set_down(entry.key(), true);
  ++edition_;
}

void Fleet::seat(Member& member, const std::shared_ptr<Machine>& machine, Duration now,
                 News& news) {
  const MachineState state = machine->state();
  const std::string& name = state.node.name;
  if (state.health == Health::kGone) return;
  const auto [entry, is_new] = member.seats.try_emplace(name, machine, state);
  Seat& seat = entry->second;
  if (is_new) news.markers.push_back({{}, name + " joined", name, NodeState::kUp});
  const auto shift = state.closes.value_or(Moment()) - seat.state.closes.value_or(Moment());
  if (is_new || std::chrono::abs(shift) > kClockNoise) {
    seat.state.closes = state.closes;
    ++edition_;
  }
  // Other accounts may have left more of a GPU than there was at first.
  const auto follow = [&](std::vector<Gpu>& known, const std::vector<Gpu>& gpus) {
    if (std::ranges::equal(known, gpus, {}, &Gpu::memory, &Gpu::memory)) return;
    known = gpus;
    ++edition_;
  };
  follow(seat.state.node.gpus, state.node.gpus);
  follow(seat.state.spare_gpus, state.spare_gpus);
  const bool is_silent = state.health == Health::kSilent;
  if (std::exchange(seat.state.health, state.health) != state.health) {
    news.markers.push_back({{},
                            name + (is_silent ? " went silent" : " is back"),
                            name,
                            is_silent ? NodeState::kSilent : NodeState::kUp});
  }
  is_silent ? void(silent_.try_emplace(machine.get(), now)) : void(silent_.erase(machine.get()));
  const bool is_down = is_silent || now < member.rests_until;
  if (std::exchange(seat.is_down, is_down) != is_down) scheduler_.set_down(name, is_down);

  const auto pass_on = [&](const std::string& gpu) {
    const auto load = state.outside.find(gpu);
    scheduler_.set_outside_load(name, gpu, load == state.outside.end() ? Amounts{} : load->second);
  };
  pass_on("");
  for (const Gpu& gpu : seat.state.node.gpus) pass_on(gpu.uuid);
  for (const Gpu& gpu : seat.state.spare_gpus) pass_on(gpu.uuid);
}

Fleet::News Fleet::exchange(const std::string& node, const Appetite& appetite, Duration now) {
  Member& member = members_.at(node);
  NodeNews heard = member.remote ? member.remote->exchange(appetite) : NodeNews{};
  News news{std::move(heard.crossings), std::move(heard.notices), {}, {}};
  if (!news.notices.empty()) member.last_notice = news.notices.back();
  std::vector<std::string> gone;
  for (const auto& [name, seat] : member.seats) {
    const bool is_listed = std::ranges::count(heard.machines, seat.machine) > 0;
    if (!is_listed || seat.machine->state().health == Health::kGone) gone.push_back(name);
  }
  for (const std::string& name : gone) unseat(member, name, news);
  for (const auto& machine : heard.machines) seat(member, machine, now, news);
  if (heard.has_given_up && member.seats.empty()) let_go(member);
  return news;
}

std::vector<std::string> Fleet::note_fault(const std::string& node, const std::string& cause,
                                           Duration age_of_task, Duration now) {
  Member& member = members_.at(node);
  // The tasks that it had at the time all meet the same fault.
  if (!member.remote || now - age_of_task < member.rests_until) return {};
  std::vector<std::string> notices;
  if (std::exchange(member.last_notice, cause) != cause) notices.push_back(cause);
  member.rests_until = now + kFirstRest * (1 << member.faults);
  if (++member.faults == kMostFaults) {
    notices.push_back(
        fmt::format("Node `{}` failed {} times, and gets no more tasks.", node, kMostFaults));
    let_go(member);
  }
  return notices;
}

void Fleet::note_success(const std::string& node) { members_.at(node).faults = 0; }

bool Fleet::is_overdue(const Machine* machine, Duration now) const {
  const auto since = silent_.find(machine);
  return since != silent_.end() && now - since->second > kPatienceWithSilence;
}

}  // namespace gantry
