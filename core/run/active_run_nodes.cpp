// The part of an active run that follows its machines as they come and go.
#include <algorithm>

#include "core/run/active_run.h"

namespace gantry {
namespace {

// Pre-emption may strike a scan many times, but a task that takes its machine down must stop.
constexpr int kMostTaskFaults = 12;

}  // namespace

void ActiveRun::use_node(const std::string& node, bool is_used) {
  const bool changes = reach_.knows(node) && reach_.uses(node) != is_used;
  reach_.use(node, is_used);
  for (Way& way : ways_) way.recipe.set_nodes(reach_.used());
  commons_.store.update_run(id_, recipe().settings());
  if (!changes) return;
  const NodeState state = is_used ? NodeState::kUp : NodeState::kDraining;
  std::vector<MachineStatus> machines = reach_.status();
  machines.push_back({std::string(kLocalNode), state});
  for (const MachineStatus& machine : machines) {
    if (node_of(machine.name) != node || machine.state != state) continue;
    commons_.store.add_marker(
        id_,
        {now(), machine.name + (is_used ? " takes tasks" : " is drained"), machine.name, state});
  }
}

void ActiveRun::follow_nodes() {
  if (!reach_.update(commons_.origin)) return;
  for (int i = 0; const Node& node : reach_.nodes()) {
    if (reach_.machine(i++)) commons_.store.note_capacity(id_, node);
  }
  commons_.scheduler.revise_run(id_, reach_.order(recipe()));
  if (!reach_.is_only_home()) {
    for (Way& way : ways_) way.needs.spread_over(reach_.largest());
    revise_scans();
  }
  next_outlook_ = {};
  std::map<std::pair<int, std::int64_t>, bool> fits;  // By way and size.
  for (Entry& entry : scans_) {
    if (entry.ways.empty()) continue;
    const auto [known, is_new] = fits.try_emplace({entry.way, entry.size});
    if (is_new) known->second = !refusal(entry, std::vector(entry.tasks.size(), true));
    // It then goes to the CPU, or fails with the cause.
    const bool is_too_large = entry.raised && reach_.refusal(ways_[entry.way].recipe, *entry.raised,
                                                             entry.unfinished(), entry.size);
    if (is_too_large || (!known->second && refusal(entry, entry.unfinished()))) restart(entry);
  }
}

void ActiveRun::restart(Entry& entry) {
  entry.must_restart = true;
  commons_.scheduler.pause(key(entry), true);
  advance(entry);
}

std::vector<int> ActiveRun::write_off(const Machine* machine) {
  std::vector<int> positions;
  for (const int position : std::set(stocked_)) {
    Entry& entry = scans_[position];
    if (entry.must_restart || !entry.stock->keepers().contains(machine)) continue;
    positions.push_back(position);
    restart(entry);
  }
  return positions;
}

bool ActiveRun::bears_fault(Entry& entry, const AttemptEnd& end) {
  // All the tasks that a machine had meet the same fault.
  if (entry.must_restart) return true;
  // After a second fault, what a machine was thought to have is in doubt too.
  if (end.fault == AttemptEnd::Fault::kKeeper || entry.faults > 0) {
    entry.must_restart = true;
    commons_.scheduler.pause(key(entry), true);
  }
  return ++entry.faults < kMostTaskFaults;
}

std::shared_ptr<Stock> ActiveRun::stock(Entry& entry) {
  if (!entry.stock && !reach_.is_only_home()) {
    entry.stock = std::make_shared<Stock>(++commons_.last_holder);
    stocked_.insert(entry.scan.position);
  }
  return entry.stock;
}

std::function<void(const std::stop_token&)> ActiveRun::prefetch(const Placement& placement) {
  Entry& entry = scans_[placement.task.scan];
  commons_.store.add_prefetch(entry.scan.instance, reach_.nodes()[placement.grant.node].name);
  return [stock = stock(entry), files = files(entry), stage = placement.task.stage,
          machine = reach_.machine(placement.grant.node)](const std::stop_token& stop) {
    stock->send(files, stage, machine, stop);
  };
}

Appetite ActiveRun::appetite_for(const Node& node) const {
  if (is_halted_) return {};
  const Backlog backlog = commons_.scheduler.backlog(id_, node);
  return {backlog.scans, backlog.waiting, backlog.work, backlog.longest};
}

void ActiveRun::tell(const std::string& notice) {
  if (notices_.empty() || notices_.back() != notice) notices_.push_back(notice);
}

void ActiveRun::hear(const Fleet::News& news) {
  for (const std::string& notice : news.notices) notices_.push_back(notice);
  for (Marker marker : news.markers) {
    marker.time = now();
    commons_.store.add_marker(id_, marker);
  }
  for (const Crossing& crossing : news.crossings) {
    commons_.store.add_transfer(id_, crossing.as_transfer(*this));
  }
}

}  // namespace gantry
