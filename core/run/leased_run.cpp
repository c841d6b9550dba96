#include "core/run/leased_run.h"

#include <algorithm>
#include <set>

#include "core/base/text.h"
#include "core/schedule/explain.h"
#include "core/schedule/fit.h"

namespace gantry {
namespace {

using State = Share::State;

/// Nothing is known of a lease's length. This much is worth an allocation of its own.
constexpr Duration kAssumedLength = std::chrono::minutes(1);
constexpr Duration kLeastLength = std::chrono::seconds(1);

Demand demand_of(const Wish& wish) {
  Demand demand = wish.demand;
  demand.useful_cores = 1;
  if (wish.takes_free_gpu_memory) demand.cells[Column::kGpuMemory] = {kWhole / 2, true};
  return demand;
}

/// With the memory that other programs may yet give back.
Gpu at_best(Gpu gpu) {
  gpu.memory = std::max(gpu.memory, gpu.installed);
  return gpu;
}

}  // namespace

LeasedRun::LeasedRun(Commons& commons, const Fleet& fleet, RunId id, const Node& machine)
    : commons_(commons),
      fleet_(fleet),
      id_(id),
      settings_(commons.store.run(id).settings),
      program_(std::filesystem::path(commons.store.lease(id).program).filename()),
      reach_(fleet, limited(machine, settings_.limits), settings_) {
  if (reach_.uses(node().name)) commons_.store.note_capacity(id, node());
  commons_.scheduler.add_run(id, order());
}

LeasedRun::~LeasedRun() {
  for (auto& [id, entry] : entries_) unbook(entry);
  commons_.scheduler.remove_run(id_);
}

RunOrder LeasedRun::order() const {
  return {Policy::kByHand, reach_.nodes(), {}, 0, reach_.terms()};
}

void LeasedRun::book(Entry& entry, const Grant& grant) {
  commons_.scheduler.start(key(entry), grant);
  entry.is_booked = true;
  const auto& machine = reach_.machine(grant.node);
  if (entry.machine == machine) return;
  entry.keeping = machine ? machine->keep() : nullptr;
  entry.machine = machine;
}

void LeasedRun::unbook(Entry& entry) {
  if (!std::exchange(entry.is_booked, false)) return;
  commons_.scheduler.finish(key(entry), Scheduler::Ending::kAgain, commons_.now());
}

void LeasedRun::follow(Entry& entry) {
  Share& share = entry.share;
  if (share.is_held() && !entry.is_booked) {
    const auto node = std::ranges::find(reach_.nodes(), share.machine, &Node::name);
    bool is_there = node != reach_.nodes().end() && node->cores > 0;
    Grant grant{share.amounts, {}, static_cast<int>(node - reach_.nodes().begin())};
    if (is_there && share.gpu) {
      grant.gpu = std::ranges::find(node->gpus, share.gpu->uuid, &Gpu::uuid) - node->gpus.begin();
      is_there = grant.gpu < std::ssize(node->gpus);
    }
    if (is_there) {
      book(entry, grant);
    } else {
      share.state = State::kLost;
      share.why = fmt::format("`{}` is gone.{}", share.machine, reach_.losses());
      entry.keeping = nullptr;
    }
  }
  if (share.is_held()) {
    const bool is_silent = fleet_.is_overdue(entry.machine.get(), commons_.now());
    share.state = is_silent ? State::kSilent : State::kHeld;
  } else if (share.state != State::kWaiting) {
    commons_.scheduler.pause(key(entry).scan_key(), true);
  }
}

void LeasedRun::update(const std::vector<Share>& shares) {
  for (auto next = entries_.begin(); next != entries_.end();) {
    const auto entry = next++;
    if (std::ranges::count(shares, entry->first, &Share::id) > 0) continue;
    unbook(entry->second);
    commons_.scheduler.remove_scan({id_, entry->first});
    entries_.erase(entry);
  }
  for (const Share& share : shares) {
    const auto [entry, is_new] = entries_.try_emplace(share.id, share, false, commons_.now());
    entry->second.share.process = share.process;
    if (!is_new) continue;
    const Step step{0, {}, demand_of(share.wish), {kLeastLength}};
    commons_.scheduler.add_scan({id_, share.id}, {{std::make_shared<Work>(Work{{step}})}});
    follow(entry->second);
  }
}

void LeasedRun::follow_nodes() {
  if (reach_.update(commons_.origin)) {
    // A machine's GPUs may be numbered anew.
    for (auto& [id, entry] : entries_) unbook(entry);
    for (int i = 0; const Node& node : reach_.nodes()) {
      if (reach_.machine(i++)) commons_.store.note_capacity(id_, node);
    }
    commons_.scheduler.revise_run(id_, order());
  }
  for (auto& [id, entry] : entries_) follow(entry);
}

void LeasedRun::see_gpus(const std::vector<Gpu>& gpus) {
  Node home = node();
  for (Gpu& own : home.gpus) {
    const auto seen = std::ranges::find(gpus, own.uuid, &Gpu::uuid);
    if (seen != gpus.end()) own.memory = std::max(own.memory, seen->memory);
  }
  home = limited(home, settings_.limits);
  if (home.total() == node().total()) return;
  reach_.set_home(home);
  follow_nodes();
}

void LeasedRun::hear(const Fleet::News& news) {
  notices_.insert(notices_.end(), news.notices.begin(), news.notices.end());
}

bool LeasedRun::may_use(const Wish& wish, const std::string& machine) const {
  const std::string node = node_of(machine);
  return reach_.uses(node) && (wish.node.empty() || wish.node == node);
}

bool LeasedRun::competes(const Wish& wish, const LeasedRun& other, const Wish& others) const {
  return demand_of(wish).needs_gpu() == demand_of(others).needs_gpu() &&
         std::ranges::any_of(reach_.nodes(), [&](const Node& node) {
           return may_use(wish, node.name) && other.may_use(others, node.name) &&
                  !why_unfit(demand_of(others), node);
         });
}

std::optional<std::string> LeasedRun::refusal(const Wish& wish, int count) const {
  const Demand demand = demand_of(wish);
  std::string why =
      demand.needs_gpu() ? "needs a GPU, but its nodes have none" : "has no node left";
  int places = 0;
  for (Node node : reach_.nodes()) {
    if (node.cores == 0 || !may_use(wish, node.name)) continue;
    std::ranges::transform(node.gpus, node.gpus.begin(), at_best);
    if (const auto unfit = why_unfit(demand, node)) {
      if (!demand.needs_gpu() || !node.gpus.empty()) why = *unfit;
      continue;
    }
    if (!demand.needs_gpu()) return {};
    const int own = std::ranges::count_if(node.gpus, [&](const Gpu& gpu) {
      return !first_excess(amounts_on(demand, node, &gpu), node.capacity(&gpu));
    });
    places = wish.is_for_one_machine ? std::max(places, own) : places + own;
  }
  if (places >= count) return {};
  if (places > 0) {
    why = fmt::format("needs {}{}, but the nodes offer only {}", counted(count, "GPU"),
                      wish.is_for_one_machine ? " on one machine" : "", places);
  }
  return why + '.' + reach_.losses();
}

std::vector<Grant> LeasedRun::places(const Entry& entry) const {
  const Wish& wish = entry.share.wish;
  std::vector<std::pair<std::array<std::int64_t, 3>, Grant>> ranked;
  for (Grant grant : commons_.scheduler.places(key(entry))) {
    const Node& node = reach_.nodes()[grant.node];
    if (!may_use(wish, node.name)) continue;
    const Gpu* gpu = grant.gpu ? &node.gpus[*grant.gpu] : nullptr;
    Amounts free = commons_.scheduler.free(node.name, gpu ? gpu->uuid : "");
    // Other runs may have higher limits than this one.
    Amounts allowed = node.capacity(gpu);
    for (const auto& [id, other] : entries_) {
      if (!other.is_booked || other.share.machine != node.name) continue;
      allowed[Column::kCpu] -= other.share.amounts[Column::kCpu];
      if (gpu && other.share.gpu && other.share.gpu->uuid == gpu->uuid) {
        allowed[Column::kGpuMemory] -= other.share.amounts[Column::kGpuMemory];
      }
    }
    for (const Column column : kColumns) free[column] = std::min(free[column], allowed[column]);
    if (wish.takes_free_gpu_memory) {
      if (2 * free[Column::kGpuMemory] < at_best(*gpu).memory.count) continue;
      grant.amounts[Column::kGpuMemory] = free[Column::kGpuMemory];
    }
    if (const std::int64_t useful = wish.demand.useful_cores; useful > 1) {
      std::int64_t& cpu = grant.amounts[Column::kCpu];
      cpu = std::max(cpu, std::min(useful, free[Column::kCpu] / kWhole) * kWhole);
    }
    // This machine is reached without a network.
    ranked.push_back({{grant.node == 0, free[Column::kGpuMemory], free[Column::kCpu]}, grant});
  }
  std::ranges::stable_sort(ranked, std::greater(), [](const auto& place) { return place.first; });
  std::vector<Grant> grants(ranked.size());
  std::ranges::transform(ranked, grants.begin(), [](const auto& place) { return place.second; });
  return grants;
}

std::vector<Grant> LeasedRun::places(const std::vector<Entry*>& group, std::optional<int> node) {
  std::vector<Grant> taken;
  const auto is_new = [&](const Grant& place) {
    if (place.node != node.value_or(place.node)) return false;
    return !place.gpu || std::ranges::none_of(taken, [&](const Grant& other) {
      return other.node == place.node && other.gpu == place.gpu;
    });
  };
  for (Entry* entry : group) {
    const std::vector<Grant> found = places(*entry);
    const auto place = std::ranges::find_if(found, is_new);
    if (place == found.end()) break;
    taken.push_back(*place);
    commons_.scheduler.start(key(*entry), *place);
    entry->is_booked = true;
  }
  for (Entry* entry : group) unbook(*entry);
  if (taken.size() < group.size()) taken.clear();
  return taken;
}

bool LeasedRun::try_granting(const std::vector<Entry*>& group) {
  std::vector<Grant> taken;
  for (const Grant& first : places(*group[0])) {
    if (taken.empty()) taken = places(group, first.node);
  }
  if (taken.empty() && !group[0]->share.wish.is_for_one_machine) taken = places(group, {});
  if (taken.empty()) return false;
  for (std::size_t i = 0; i < group.size(); ++i) {
    const Node& node = reach_.nodes()[taken[i].node];
    Share& share = group[i]->share;
    share.state = State::kHeld;
    share.why.clear();
    share.machine = node.name;
    share.amounts = taken[i].amounts;
    share.gpu_index = taken[i].gpu.value_or(0);
    if (taken[i].gpu) share.gpu = node.gpus[*taken[i].gpu];
    group[i]->since = commons_.now();
    book(*group[i], taken[i]);
  }
  return true;
}

LeasedRun::Obstacle LeasedRun::obstacle(const Entry& entry, int count, const Namer& name) const {
  const Wish& wish = entry.share.wish;
  if (!places(entry).empty()) return {fmt::format("needs {} at once", counted(count, "GPU")), true};
  for (const Wait& wait : commons_.scheduler.waits(id_, entries_.size())) {
    if (wait.task != key(entry) || wait.reason != Wait::Reason::kFull) continue;
    const std::string& machine = reach_.nodes()[wait.node].name;
    if (!may_use(wish, machine)) continue;
    return {fmt::format("{} (on {})", explain(wait, name), machine),
            wait.needed <= wait.capacity - wait.outside};
  }
  for (const auto& [machine, state] : reach_.status()) {
    if (!may_use(wish, machine) || state == NodeState::kUp) continue;
    if (state != NodeState::kGone) return {fmt::format("waits for `{}`", machine)};
  }
  return {demand_of(wish).needs_gpu() ? "needs more of a GPU than other programs leave"
                                      : "needs more than other runs leave"};
}

void LeasedRun::grant(std::vector<std::pair<const LeasedRun*, Wish>>& earlier, const Namer& name) {
  if (is_cancelled_) return;
  std::map<int, std::vector<Entry*>> groups;
  for (auto& [id, entry] : entries_) {
    if (entry.share.state == State::kWaiting) groups[entry.share.group].push_back(&entry);
  }
  for (const auto& [number, group] : groups) {
    const Wish& wish = group[0]->share.wish;
    const auto refused = refusal(wish, group.size());
    const auto rival = std::ranges::find_if(earlier, [&](const auto& other) {
      return other.first != this && competes(wish, *other.first, other.second);
    });
    if (!refused && rival == earlier.end() && try_granting(group)) continue;
    Obstacle found{refused.value_or("")};
    if (!refused) {
      found = rival == earlier.end() || places(*group[0]).empty()
                  ? obstacle(*group[0], group.size(), name)
                  : Obstacle{fmt::format("is behind {}", name({0, rival->first->id_, 0}))};
    }
    for (Entry* entry : group) {
      entry->share.why = found.words;
      if (refused) entry->share.state = State::kRefused;
      follow(*entry);
    }
    if (found.will_pass) earlier.emplace_back(this, wish);
  }
}

std::vector<Share> LeasedRun::shares() const {
  std::vector<Share> all;
  all.reserve(entries_.size());
  for (const auto& [id, entry] : entries_) all.push_back(entry.share);
  return all;
}

bool LeasedRun::has_news(const std::vector<Share>& known) const {
  return is_cancelled_ || !notices_.empty() || std::ranges::any_of(known, [&](const Share& share) {
           const Share& own = entries_.at(share.id).share;
           return own.state != share.state || own.why != share.why;
         });
}

LeaseState LeasedRun::take_state() {
  return {shares(), std::exchange(notices_, {}), is_cancelled_};
}

Appetite LeasedRun::appetite_for(const std::string& node) const {
  std::set<int> all, waiting;
  for (const auto& [id, entry] : entries_) {
    const Share& share = entry.share;
    const bool waits = share.state == State::kWaiting && may_use(share.wish, node);
    if (waits) waiting.insert(share.group);
    if (waits || (share.is_held() && node_of(share.machine) == node)) all.insert(share.group);
  }
  const int groups = all.size();
  if (waiting.empty()) return {groups};
  return {groups, static_cast<int>(waiting.size()), kAssumedLength * groups, kLeastLength};
}

Progress LeasedRun::progress() const {
  Progress progress;
  progress.machines = reach_.status();
  for (const auto& [id, entry] : entries_) {
    const Share& share = entry.share;
    const TaskStatus task{id,
                          program_,
                          settings_.workflow.path,
                          commons_.now() - entry.since,
                          std::max(1, share.cores()),
                          share.gpu ? std::optional(share.gpu_index) : std::nullopt,
                          share.why,
                          share.machine};
    if (share.is_held()) progress.running.push_back(task);
    if (share.state == State::kWaiting) progress.waiting.push_back(task);
  }
  return progress;
}

bool LeasedRun::needs_this_engine() const {
  return std::ranges::any_of(entries_,
                             [](const auto& entry) { return entry.second.keeping != nullptr; });
}

}  // namespace gantry
