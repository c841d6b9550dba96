#include "core/schedule/view.h"

#include <algorithm>
#include <tuple>

#include "core/schedule/fit.h"
#include "core/schedule/spread.h"
#include "core/schedule/textbook.h"

namespace gantry {
namespace {

int count_of(const Site& site, int kind) {
  return kind < std::ssize(site.running) ? site.running[kind] : 0;
}

/// The running tasks that `weigh` gives more than 0, the heaviest first.
template <class Weigh>
std::vector<TaskKey> heaviest(const Floor& floor, Weigh weigh) {
  std::vector<std::pair<std::int64_t, TaskKey>> found;
  for (const auto& [task, running] : floor.running) {
    if (const std::int64_t weight = weigh(task, running); weight > 0) {
      found.emplace_back(-weight, task);
    }
  }
  std::ranges::sort(found);
  std::vector<TaskKey> tasks(found.size());
  std::ranges::transform(found, tasks.begin(), [](const auto& entry) { return entry.second; });
  return tasks;
}

}  // namespace

std::optional<Grant> View::grant_on(const Demand& demand, int node, int gpu) const {
  const Node& machine = run.order().nodes[node];
  const Gpu* device = gpu < 0 ? nullptr : &machine.gpus[gpu];
  Grant grant{amounts_on(demand, machine, device), {}, node};
  if (device) grant.gpu = gpu;
  if (first_excess(grant.amounts, machine.capacity(device))) return {};
  return grant;
}

bool View::admits(const TaskKey& task, int node) const {
  if (floor.ledger[run.sites[node].node.tank].is_down) return false;
  if (run.step(task).at_home) return node == 0;
  if (run.order().terms.empty()) return true;
  const Terms& terms = run.order().terms[node];
  if (terms.is_closed) return false;
  return !terms.until ||
         now + std::min(time_needed(run, task, node), terms.longest) <= *terms.until;
}

int View::anchor_of(const TaskKey& task) const {
  if (run.sites.size() == 1 || is_textbook(run.policy()) || run.policy() == Policy::kByHand)
    return -1;
  const int node = run.keeper_of(task);
  bool could_run = false;
  if (node < 0) return -1;
  each_place_on(task, node, [&](const Grant& grant) {
    const Site& site = run.sites[node];
    Amounts wanted = grant.amounts;
    wanted += floor.ledger[site.node.tank].outside;
    if (grant.gpu) wanted += floor.ledger[site.gpus[*grant.gpu].tank].outside;
    const Node& machine = run.order().nodes[node];
    could_run |=
        !first_excess(wanted, machine.capacity(grant.gpu ? &machine.gpus[*grant.gpu] : nullptr));
  });
  return could_run ? node : -1;
}

const std::vector<int>& View::nodes_with_room(const Step& step) const {
  const auto is_full = [&](int node) {
    bool has_any = false;
    each_grant(step.demand, node, [&](const Grant& grant) { has_any |= has_room(grant); });
    return !has_any;
  };
  const auto [entry, is_new] = roomy_.try_emplace(&step);
  std::vector<int>& nodes = entry->second;
  if (is_new) {
    // Two quick looks pass over most nodes of a busy run.
    const auto lacks = [&](const Account& account, Column column) {
      const std::int64_t limit = account.limit[column];
      return step.demand.cells[column].of(limit) > limit - account.load[column];
    };
    const auto lacks_gpu = [&](const Account& gpu) { return lacks(gpu, Column::kGpuMemory); };
    const bool needs_gpu = step.demand.needs_gpu();
    for (int node = 0; node < (step.at_home ? 1 : std::ssize(run.sites)); ++node) {
      const Site& site = run.sites[node];
      const bool is_busy = lacks(site.node, Column::kCpu) ||
                           (needs_gpu && std::ranges::all_of(site.gpus, lacks_gpu));
      if (!is_busy || run.policy() == Policy::kUnrestricted) nodes.push_back(node);
    }
  }
  while (!nodes.empty() && is_full(nodes.back())) nodes.pop_back();
  return nodes;
}

bool View::has_room(const Grant& grant) const {
  return run.policy() == Policy::kUnrestricted || !first_excess(grant.amounts, free(grant));
}

bool View::has_any_room() const {
  if (run.policy() == Policy::kUnrestricted || run.least_cpu() == 0) return true;
  if (run.policy() == Policy::kSerial && run.running > 0) return false;
  return std::ranges::any_of(run.sites, [&](const Site& site) {
    return !floor.ledger[site.node.tank].is_down &&
           floor.ledger.free(site.node)[Column::kCpu] >= run.least_cpu();
  });
}

std::optional<Wait::Reason> View::hold_on(const TaskKey& task) const {
  const ScanRecord& scan = run.scan(task.scan);
  if (scan.is_paused) return Wait::Reason::kPaused;
  if (run.policy() == Policy::kSerial && run.running > 0) return Wait::Reason::kSerial;
  if (scan.has_turn_taken && run.step(task).takes_turns) return Wait::Reason::kTurn;
  const int most = run.policy() == Policy::kUnrestricted ? 0 : run.order().most_open;
  if (most > 0 && !scan.has_begun && run.scans_open() >= (scan.urgency == 0 ? most : 2 * most)) {
    return Wait::Reason::kPaced;
  }
  return {};
}

std::optional<int> View::barred_by(const TaskKey& task, int node) const {
  if (run.policy() == Policy::kUnrestricted) return {};
  const Rules& rules = run.order().rules;
  const Site& site = run.sites[node];
  const int kind = run.step(task).kind;
  const int most = kind < std::ssize(rules.at_most) ? rules.at_most[kind] : 0;
  if (most > 0 && count_of(site, kind) >= most) return kind;
  if (kind >= std::ssize(rules.apart)) return {};
  for (const int other : rules.apart[kind]) {
    if (count_of(site, other) > 0) return other;
  }
  return {};
}

std::array<std::int64_t, 3> View::bustle(const Grant& place) const {
  const Site& site = run.sites[place.node];
  const Amounts gpu = place.gpu ? floor.ledger[site.gpus[*place.gpu].tank].load : Amounts{};
  return {gpu[Column::kGpu], gpu[Column::kGpuMemory],
          floor.ledger[site.node.tank].load[Column::kCpu] / run.order().nodes[place.node].cores};
}

std::optional<Grant> View::place_now(const TaskKey& task) const {
  if (hold_on(task)) return {};
  std::optional<Grant> best;
  const auto cost = [&](const Grant& place) {
    const auto busy = bustle(place);
    // Only the unrestricted policy fills a node's cores more than once.
    return std::pair{run.estimate(task, place.node, 1) * (1 + busy.back() / kWhole), busy};
  };
  decltype(cost(*best)) least;
  each_vacancy(task, [&](const Grant& grant) {
    if (barred_by(task, grant.node)) return;
    const auto own = cost(grant);
    if (best && own >= least) return;
    best = grant;
    least = own;
  });
  return best;
}

Wait View::why_waiting(const TaskKey& task) const {
  Wait wait{task};
  const auto own = [&](auto is_chosen) {
    return heaviest(floor, [&](const TaskKey& other, const Running& running) {
      return other.run == task.run && is_chosen(other, running) ? 1 : 0;
    });
  };
  if (const auto hold = hold_on(task)) {
    wait.reason = *hold;
    wait.others = own([&](const TaskKey& other, const Running&) {
      return hold == Wait::Reason::kSerial ||
             (hold == Wait::Reason::kTurn && other.scan == task.scan &&
              run.step(other).takes_turns);
    });
    return wait;
  }
  if (place_now(task)) return wait;

  double closest = -1;
  each_place(task, [&](const Grant& grant) {
    if (const auto kind = barred_by(task, grant.node)) {
      if (closest >= 0) return;
      wait = {task, Wait::Reason::kRule, own([&](const TaskKey& other, const Running& running) {
                return running.grant.node == grant.node && run.step(other).kind == kind;
              })};
      return;
    }
    const Amounts left = free(grant);
    const Column column = *first_excess(grant.amounts, left);
    const std::int64_t available = std::max<std::int64_t>(0, left[column]);
    const double closeness = static_cast<double>(available) / grant.amounts[column];
    if (closeness <= closest) return;
    closest = closeness;
    const Site& site = run.sites[grant.node];
    const Account& account = is_per_gpu(column) ? site.gpus[*grant.gpu] : site.node;
    const auto holding = [&](const TaskKey&, const Running& other) {
      const bool is_here = other.tank == account.tank || other.gpu_tank == account.tank;
      return is_here ? other.grant.amounts[column] : 0;
    };
    wait = {task,
            Wait::Reason::kFull,
            heaviest(floor, holding),
            column,
            grant.node,
            grant.gpu,
            grant.amounts[column],
            available,
            account.limit[column],
            floor.ledger[account.tank].outside[column]};
  });
  return wait;
}

Running occupy(Floor& floor, RunState& run, const TaskKey& task, const Grant& grant, Duration now) {
  const Step& step = run.step(task);
  Site& site = run.sites[grant.node];
  floor.ledger.take(site, grant.gpu, grant.amounts);
  if (step.kind >= std::ssize(site.running)) site.running.resize(step.kind + 1);
  ++site.running[step.kind];
  const int threads = step.demand.useful_cores > 1 ? grant.threads() : 1;
  return {grant,
          site.node.tank,
          grant.gpu ? site.gpus[*grant.gpu].tank : -1,
          step.kind,
          threads,
          now,
          run.estimate(task, grant.node, threads),
          run.expected(task, grant.node, threads)};
}

void Round::start(const TaskKey& task, const Grant& grant, const Choice& choice) {
  const ScanRecord& scan = run.scan(task.scan);
  placements_.push_back({task, grant, scan.way, choice});
  floor_.running[task] = occupy(floor_, run_, task, grant, now);
  ++run_.running;
  run_.set_state(task, TaskState::kRunning, grant.node);
}

bool Round::try_start(const TaskKey& task, const Choice& choice) {
  const auto grant = place_now(task);
  if (!grant) return false;
  start(task, *grant, choice);
  add_idle_cores(placements_.back(), false);
  return true;
}

void Round::share_out_the_rest() {
  for (std::size_t i = first_; i < placements_.size(); ++i) add_idle_cores(placements_[i], true);
}

/// A task gets only its scan's part, since the other scans' next stages need cores too. It cannot
/// grow later, so a scan's stages get its cores one after the other: side by side, a short one
/// would leave a long one with half for good.
void Round::add_idle_cores(Placement& placement, bool rounds_up) {
  Grant& grant = placement.grant;
  const int useful = run.step(placement.task).demand.useful_cores;
  if (useful == 1) return;
  const int scans = run.policy() == Policy::kSerial ? 1 : std::max(1, run.scans_left());
  const int cores = run.capacity()[Column::kCpu] / kWhole;
  const int most = std::min(useful, (cores + (rounds_up ? scans - 1 : 0)) / scans);
  const auto more =
      std::min<std::int64_t>(most - grant.threads(), free(grant)[Column::kCpu] / kWhole);
  if (more <= 0) return;
  const Amounts extra{{more * kWhole}};
  floor_.ledger.take(run_.sites[grant.node], {}, extra);
  grant.amounts += extra;
  Running& running = floor_.running.at(placement.task);
  running.grant = grant;
  running.threads = grant.threads();
  running.estimated = run.estimate(placement.task, grant.node, running.threads);
  running.expected = run.expected(placement.task, grant.node, running.threads);
}

}  // namespace gantry
