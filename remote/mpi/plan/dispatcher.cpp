#include "remote/mpi/plan/dispatcher.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace gantry::mpi {
namespace {
using namespace std::chrono_literals;

/// A plan is renewed well before its horizon, and sooner when a speed has changed by `kDrift`.
constexpr Duration kHorizon = 2s, kLongestPlan = 1s, kShortestPlan = 200ms;
constexpr double kDrift = 0.15;
/// For each rank and node. It keeps planning to a few percent of a core.
constexpr Duration kPlanPause = 1us;
/// A measured speed forgets over this many seconds for each core, but by at most `kMostForgotten`
/// for one rank, whose estimate may be far off.
constexpr double kMemory = 0.5, kMostForgotten = 0.2;

}  // namespace

Dispatcher::Dispatcher(Graph graph)
    : graph_(std::move(graph)), ranks_(graph_.size()), unfinished_(graph_.size()) {}

template <class Change>
void Dispatcher::rewrite(int rank, Change change) {
  Rank& own = ranks_[rank];
  if (own.home != kNowhere && nodes_[own.home].ready.erase(own.turn) > 0)
    nodes_[own.home].backlog -= graph_[rank].estimate;
  change(own);
  if (own.home == kNowhere || own.state != State::kMovable || own.messages < awaited(rank)) return;
  nodes_[own.home].ready.insert(own.turn);
  nodes_[own.home].backlog += graph_[rank].estimate;
}

int Dispatcher::join(Offer offer) {
  nodes_.push_back({offer});
  must_replan_ = true;
  return nodes_.size() - 1;
}

void Dispatcher::set_cores(int node, int cores) {
  nodes_[node].offer.cores = cores;
  must_replan_ = true;
}

std::vector<int> Dispatcher::lose(int node) {
  std::vector<int> lost;
  for (int rank = 0; rank < std::ssize(ranks_); ++rank) {
    if (is_done(rank)) continue;
    if (ranks_[rank].host == node) {
      lost.push_back(rank);
      rewrite(rank, [](Rank& own) { own = {.turn = own.turn, .messages = own.messages}; });
    } else if (ranks_[rank].home == node) {
      rewrite(rank, [](Rank& own) { own.home = own.host; });
    }
  }
  set_cores(node, 0);
  return lost;
}

void Dispatcher::ignore_graph() {
  follows_graph_ = false;
  for (int rank = 0; rank < std::ssize(ranks_); ++rank) rewrite(rank, [](Rank&) {});
}

void Dispatcher::note_message(int to) {
  if (++ranks_[to].messages == awaited(to)) rewrite(to, [](Rank&) {});
}

void Dispatcher::pin(int rank) {
  nodes_[host_of(rank)].has_started = true;
  rewrite(rank, [](Rank& own) {
    own.state = std::max(own.state, State::kPinned);
    own.home = own.host;
  });
}

void Dispatcher::reserve(int rank, int node) {
  if (is_done(rank) || host_of(rank) != kNowhere) return;
  rewrite(rank, [](Rank& own) { own.state = State::kPinned; });
  send_to(rank, node);
}

void Dispatcher::note_held(int rank, Duration time) { ranks_[rank].held += time; }

void Dispatcher::note_end(int rank) {
  Node& node = nodes_[host_of(rank)];
  const double held = to_seconds(ranks_[rank].held);
  const double kept = 1 - std::min(kMostForgotten, held / (kMemory * node.offer.cores));
  node.estimated = kept * node.estimated + to_seconds(graph_[rank].estimate);
  node.held = kept * node.held + held;
  rewrite(rank, [](Rank& own) { own = {.state = State::kDone, .turn = own.turn}; });
  --unfinished_;
}

void Dispatcher::note_yield(int rank) {
  ranks_[rank].host = kNowhere;
  ranks_[rank].is_recalled = false;
  rewrite(rank, [](Rank& own) { own.state = State::kMovable; });
  unsettled_.push_back(rank);
}

Dispatcher::Decision Dispatcher::decide(Duration now) {
  const int count = nodes_.size();
  Decision decision{std::vector<std::vector<int>>(count), std::vector<std::vector<int>>(count)};
  const std::vector<Offer> offers = measured_offers();
  const auto live = count - std::ranges::count(offers, 0, &Offer::cores);
  if (live == 0) return decision;

  bool has_drifted = false;
  for (int node = 0; node < count; ++node) {
    const double planned = nodes_[node].planned_speed;
    has_drifted |=
        offers[node].cores > 0 && std::abs(offers[node].speed - planned) > kDrift * planned;
  }
  const Duration pause =
      std::max(has_drifted ? kShortestPlan : kLongestPlan, kPlanPause * std::ssize(ranks_) * count);
  if (std::exchange(must_replan_, false) || (live > 1 && now - planned_ >= pause)) {
    replan(offers);
    planned_ = now;
  }
  for (int node = 0; live > 1 && node < count; ++node) steal_for(node, offers);

  for (const int rank : std::exchange(unsettled_, {})) {
    Rank& own = ranks_[rank];
    if (own.host == own.home || own.is_recalled) continue;
    if (own.host == kNowhere) {
      decision.handed[own.host = own.home].push_back(rank);
    } else {
      decision.recalled[own.host].push_back(rank);
      own.is_recalled = true;
    }
  }
  return decision;
}

/// A node that has finished no rank is taken to be as far from its given speed as the others are.
std::vector<Offer> Dispatcher::measured_offers() const {
  double estimated = 0, expected = 0;
  for (const Node& node : nodes_) {
    estimated += node.estimated;
    expected += node.held * node.offer.speed;
  }
  std::vector<Offer> offers;
  offers.reserve(nodes_.size());
  for (const Node& node : nodes_) {
    const double guess = node.offer.speed * (expected > 0 ? estimated / expected : 1);
    offers.push_back({node.offer.cores, node.held > 0 ? node.estimated / node.held : guess});
  }
  return offers;
}

void Dispatcher::replan(const std::vector<Offer>& offers) {
  if (order_.empty()) {
    int cores = 0;
    for (const Offer& offer : offers) cores += offer.cores;
    order_ = plan_order(graph_, cores);
    for (int turn = 0; const int rank : order_) ranks_[rank].turn = turn++;
  }
  std::vector<Standing> standings;
  standings.reserve(ranks_.size());
  for (const Rank& rank : ranks_) standings.push_back({rank.state, rank.home});
  const std::vector<int> homes = place(graph_, order_, standings, offers, kHorizon);
  for (const int rank : order_) {
    if (homes[rank] != ranks_[rank].home) send_to(rank, homes[rank]);
  }
  for (std::size_t node = 0; node < nodes_.size(); ++node)
    nodes_[node].planned_speed = offers[node].speed;
}

void Dispatcher::steal_for(int thief, const std::vector<Offer>& offers) {
  // When the node would end a task that came behind `backlog`. Running ranks are half done.
  const auto end_of = [&](int node, int ahead, Duration backlog, Duration task) {
    const int cores = offers[node].cores, busy = nodes_[node].busy;
    const double wait = ahead + busy < cores ? 0 : to_seconds(backlog + task * busy / 2) / cores;
    return (wait + to_seconds(task)) / offers[node].speed;
  };
  const Node& own = nodes_[thief];
  // Until one ends, its ranks may be long processes that only wait. It would keep all that it took.
  if (own.has_started && own.estimated == 0) return;
  while (std::ssize(own.ready) < offers[thief].cores) {
    int best = kNowhere;
    double latest = 0;
    for (int victim = 0; victim < std::ssize(nodes_); ++victim) {
      const Node& other = nodes_[victim];
      if (victim == thief || other.ready.empty()) continue;
      // Its last, which it is the least likely to have started by now.
      const int rank = order_[*other.ready.rbegin()];
      const Duration task = graph_[rank].estimate;
      const double there = end_of(victim, other.ready.size() - 1, other.backlog - task, task);
      const double here = end_of(thief, own.ready.size(), own.backlog, task) + 2 * kCrossing;
      if (is_moving(rank) || here >= there || there <= latest) continue;
      best = rank;
      latest = there;
    }
    if (best == kNowhere) return;
    send_to(best, thief);
  }
}

void Dispatcher::send_to(int rank, int node) {
  rewrite(rank, [&](Rank& own) { own.home = node; });
  unsettled_.push_back(rank);
}

}  // namespace gantry::mpi
