#include "core/schedule/scheduler.h"

#include <algorithm>

#include "core/schedule/added_policies.h"
#include "core/schedule/agenda.h"
#include "core/schedule/fit.h"
#include "core/schedule/outlook.h"
#include "core/schedule/policies.h"
#include "core/schedule/spread.h"
#include "core/schedule/textbook.h"

namespace gantry {
namespace {

/// Scans that come as urgent count down from here, and hurried ones count up.
constexpr std::int64_t kFirstUrgency = std::int64_t{1} << 40;

}  // namespace

struct Scheduler::Parts {
  struct Run {
    RunState state;
    Agenda agenda{};
    std::int64_t served = 0;  ///< The last decision that gave it a task.
    Textbook textbook{};
  };

  Floor floor;
  std::map<TaskKey, Running> twins;
  std::map<RunId, Run> runs;
  std::int64_t least_urgency = kFirstUrgency, most_urgency = kFirstUrgency;
  Duration decided{};
  std::int64_t decisions = 0;

  /// For a change to one scan, which the plan must then take in.
  RunState& changing(ScanKey scan) {
    Run& run = runs.at(scan.run);
    run.agenda.reconsider(scan.position);
    return run.state;
  }

  void set_capacities() {
    for (Tank& tank : floor.ledger.tanks()) tank.capacity = {};
    const auto raise = [&](const Account& account) {
      Amounts& capacity = floor.ledger[account.tank].capacity;
      for (const Column c : kColumns) capacity[c] = std::max(capacity[c], account.limit[c]);
    };
    for (const auto& [id, run] : runs) {
      for (const Site& site : run.state.sites) {
        raise(site.node);
        std::ranges::for_each(site.gpus, raise);
      }
    }
  }

  void give_back(const TaskKey& task, Running& running) {
    Amounts returned;
    returned -= std::exchange(running.grant.amounts, {});
    floor.ledger.take(runs.at(task.run).state.sites[running.grant.node], running.grant.gpu,
                      returned);
  }

  void release(const TaskKey& task, Running& running) {
    give_back(task, running);
    --runs.at(task.run).state.sites[running.grant.node].running[running.kind];
  }

  /// The most urgent first, then those that hold the fewest cores, and then by turns.
  std::vector<Run*> runs_in_turn() {
    std::vector<Run*> order;
    for (auto& [id, run] : runs) {
      if (!run.state.ready().empty()) order.push_back(&run);
    }
    std::ranges::stable_sort(order, {}, [](const Run* run) {
      std::int64_t held = 0;
      for (const Site& site : run->state.sites) held += site.node.load[Column::kCpu];
      return std::tuple{run->state.ready().begin()->calm, held, run->served};
    });
    return order;
  }

  void serve(Run& run, std::vector<Placement>& placements) {
    Round round(floor, run.state, decided, placements);
    if (run.state.policy() == Policy::kByHand) return;
    if (const AddedPolicy* added = as_added(run.state.policy())) return added->serve(round);
    if (is_textbook(run.state.policy())) return run.textbook.serve(round);
    if (run.state.policy() == Policy::kBatch) return start_best_combination(round);
    if (run.state.policy() != Policy::kAuto) return start_in_order(round);
    run.agenda.refill(run.state);
    do {
      follow(round, run.agenda);
    } while (round.has_any_room() && run.agenda.refill(run.state));
  }

  /// A run with nothing running has the room for its first task kept from the other runs, whose
  /// small tasks could otherwise pass it for ever.
  bool claim_room(const RunState& run) {
    if (run.running > 0 || floor.running.empty() || run.ready().empty()) return false;
    const Wait wait = View(floor, run, decided).why_waiting(run.key(*run.ready().begin()));
    if (wait.reason != Wait::Reason::kFull || wait.others.empty()) return false;
    const Site& site = run.sites[wait.node];
    const Account& account = is_per_gpu(wait.column) ? site.gpus[*wait.gpu] : site.node;
    floor.ledger[account.tank].claimed[wait.column] += wait.needed;
    return true;
  }
};

Scheduler::Scheduler() : parts_(std::make_unique<Parts>()) {}
Scheduler::Scheduler(const Scheduler& other) : parts_(std::make_unique<Parts>(*other.parts_)) {}
Scheduler::~Scheduler() = default;

Scheduler& Scheduler::operator=(const Scheduler& other) {
  if (this != &other) *parts_ = *other.parts_;
  return *this;
}

void Scheduler::add_run(RunId id, RunOrder order) {
  parts_->runs.emplace(id, Parts::Run{RunState(id, std::move(order), parts_->floor.ledger)});
  parts_->set_capacities();
}

void Scheduler::revise_run(RunId id, RunOrder order) {
  Parts::Run& run = parts_->runs.at(id);
  run.state.revise(std::move(order), parts_->floor.ledger);
  for (int scan = 0; scan < std::ssize(run.state.scans()); ++scan) run.agenda.reconsider(scan);
  parts_->set_capacities();
}

void Scheduler::remove_run(RunId id) {
  parts_->runs.erase(id);
  parts_->set_capacities();
}

void Scheduler::add_scan(ScanKey scan, const ScanOrder& order) {
  parts_->runs.at(scan.run).textbook.note_arrival(scan.position);
  parts_->changing(scan).add_scan(scan.position, order,
                                  order.is_urgent ? --parts_->least_urgency : 0);
}

void Scheduler::revise_scan(ScanKey scan, const std::vector<std::shared_ptr<const Work>>& ways) {
  Parts::Run& run = parts_->runs.at(scan.run);
  run.state.set_ways(scan.position, ways);
  run.agenda.doubt();
}

void Scheduler::remove_scan(ScanKey scan) {
  Parts::Run& run = parts_->runs.at(scan.run);
  run.agenda.drop(run.state, scan.position);
  run.state.remove_scan(scan.position);
}

void Scheduler::pause(ScanKey scan, bool is_paused) {
  parts_->changing(scan).set_paused(scan.position, is_paused);
}

void Scheduler::hurry(ScanKey scan) {
  parts_->changing(scan).set_urgency(scan.position, ++parts_->most_urgency);
}

void Scheduler::set_down(const std::string& node, bool is_down) {
  Ledger& ledger = parts_->floor.ledger;
  ledger[ledger.tank_of(node, "")].is_down = is_down;
  for (auto& [id, run] : parts_->runs) run.agenda.doubt();
}

void Scheduler::set_outside_load(const std::string& node, const std::string& gpu,
                                 const Amounts& amounts) {
  Ledger& ledger = parts_->floor.ledger;
  ledger[ledger.tank_of(node, gpu)].outside = part_of(amounts, !gpu.empty());
}

std::vector<Placement> Scheduler::decide(Duration now) {
  parts_->decided = now;
  std::vector<Placement> placements;
  bool has_claims = false;
  for (Parts::Run* run : parts_->runs_in_turn()) {
    const std::size_t before = placements.size();
    parts_->serve(*run, placements);
    if (placements.size() > before) run->served = ++parts_->decisions;
    has_claims |= parts_->claim_room(run->state);
  }
  if (has_claims) {
    for (Tank& tank : parts_->floor.ledger.tanks()) tank.claimed = {};
  }
  return placements;
}

std::vector<Placement> Scheduler::decide_prefetches() {
  std::vector<Placement> placements;
  for (auto& [id, run] : parts_->runs) {
    const View view(parts_->floor, run.state, parts_->decided);
    for (const Placement& placement : prefetches(view, run.agenda)) {
      run.state.note_sent(placement.task.scan, placement.grant.node);
      placements.push_back(placement);
    }
  }
  return placements;
}

std::optional<Placement> Scheduler::add_twin(const TaskKey& task, bool is_lost, Duration now) {
  if (parts_->twins.contains(task)) return {};
  RunState& run = parts_->runs.at(task.run).state;
  const auto place = place_for_twin({parts_->floor, run, now}, task, is_lost);
  if (!place) return {};
  parts_->twins[task] = occupy(parts_->floor, run, task, *place, now);
  return Placement{task, *place, run.scan(task.scan).way};
}

void Scheduler::swap_twins(const TaskKey& task) {
  std::swap(parts_->twins.at(task), parts_->floor.running.at(task));
}

void Scheduler::end_twin(const TaskKey& task) {
  parts_->release(task, parts_->twins.extract(task).mapped());
}

Backlog Scheduler::backlog(RunId id, const Node& node) const {
  return backlog_of(parts_->runs.at(id).state, node);
}

std::vector<Grant> Scheduler::places(const TaskKey& task) const {
  const View view(parts_->floor, parts_->runs.at(task.run).state, parts_->decided);
  std::vector<Grant> places;
  if (view.run.state(task) != TaskState::kReady || view.hold_on(task)) return places;
  view.each_place(task, [&](const Grant& place) {
    if (view.has_room(place) && !view.barred_by(task, place.node)) places.push_back(place);
  });
  return places;
}

Placement Scheduler::start(const TaskKey& task, const Grant& place) {
  std::vector<Placement> placements;
  Round(parts_->floor, parts_->runs.at(task.run).state, parts_->decided, placements)
      .start(task, place);
  return placements.front();
}

void Scheduler::finish(const TaskKey& task, Ending ending, Duration now) {
  Running running = parts_->floor.running.extract(task).mapped();
  auto& [state, agenda, served, textbook] = parts_->runs.at(task.run);
  parts_->release(task, running);
  --state.running;
  if (ending == Ending::kDone) {
    state.note_time(task, running.grant.node, running.estimated, now - running.start);
    agenda.note_end(running.expected, now - running.start);
  } else {
    agenda.reconsider(task.scan);
  }
  constexpr std::array kStates{TaskState::kDone, TaskState::kReady, TaskState::kFailed};
  state.set_state(task, kStates[static_cast<int>(ending)], running.grant.node);
}

void Scheduler::revive(ScanKey scan) {
  RunState& run = parts_->changing(scan);
  for (int stage = 0; stage < std::ssize(run.scan(scan.position).tasks); ++stage) {
    const TaskKey task{scan.position, scan.run, stage};
    if (run.state(task) == TaskState::kFailed) run.set_state(task, TaskState::kReady);
  }
}

void Scheduler::give_back(const TaskKey& task) {
  parts_->give_back(task, parts_->floor.running.at(task));
  parts_->runs.at(task.run).agenda.leave_times();
}

std::optional<Study> Scheduler::wanted_study(Duration now) {
  for (auto& [id, run] : parts_->runs) {
    if (run.state.policy() != Policy::kAuto) continue;
    run.agenda.refill(run.state);
    if (auto study = run.agenda.wanted_study({parts_->floor, run.state, now})) return study;
  }
  return {};
}

void Scheduler::adopt(const Study& study) {
  const auto found = parts_->runs.find(study.run);
  if (found == parts_->runs.end()) return;
  auto& [state, agenda, served, textbook] = found->second;
  agenda.refill(state);
  agenda.adopt(study, state);
}

bool Scheduler::is_active(ScanKey scan) const {
  return parts_->runs.at(scan.run).state.scan(scan.position).active > 0;
}

std::vector<Wait> Scheduler::waits(RunId id, int most) const {
  const auto& [run, agenda, served, textbook] = parts_->runs.at(id);
  const View view(parts_->floor, run, parts_->decided);
  std::vector<Wait> waits;
  for (const Rank& rank : run.ready()) {
    if (std::ssize(waits) == most) return waits;
    Wait& wait = waits.emplace_back(view.why_waiting(run.key(rank)));
    if (is_textbook(run.policy())) textbook.account_for(wait, view);
    if (wait.reason != Wait::Reason::kQueued || run.policy() != Policy::kAuto) continue;
    for (const TaskKey& other : agenda.booked) {
      if (other == wait.task) break;
      if (run.scan(other.scan).is_present()) wait.others.push_back(other);
    }
    if (!wait.others.empty()) wait.reason = Wait::Reason::kReserved;
  }
  for (int scan = 0; scan < std::ssize(run.scans()); ++scan) {
    if (!run.scan(scan).is_paused) continue;
    for (int stage = 0; stage < std::ssize(run.scan(scan).tasks); ++stage) {
      if (std::ssize(waits) < most && run.state({scan, id, stage}) == TaskState::kReady) {
        waits.push_back({{scan, id, stage}, Wait::Reason::kPaused});
      }
    }
  }
  return waits;
}

std::vector<ScanOutlook> Scheduler::outlook(RunId id, Duration now) const {
  const auto& [run, agenda, served, textbook] = parts_->runs.at(id);
  return outlook_of({parts_->floor, run, now}, agenda);
}

Amounts Scheduler::free(const std::string& node, const std::string& gpu) const {
  const Ledger& ledger = parts_->floor.ledger;
  Amounts left;
  if (const Tank* tank = ledger.find(node, "")) left += tank->free();
  if (const Tank* tank = gpu.empty() ? nullptr : ledger.find(node, gpu)) left += tank->free();
  return left;
}

}  // namespace gantry
