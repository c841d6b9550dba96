#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/base/text.h"
#include "remote/mpi/host/host.h"

namespace gantry::mpi {
namespace {

constexpr std::size_t kMostLines = 16, kMostPeers = 4, kMostInCycle = 8;

using Waits = std::map<int, const Wait*>;

/// The first rank that it names, and that waits itself.
std::optional<int> next_after(const Wait& wait, const Waits& waits) {
  for (const Wanted& wanted : wait.from) {
    if (waits.contains(wanted.from)) return wanted.from;
  }
  return {};
}

std::vector<int> find_cycle(const Waits& waits) {
  std::set<int> seen;
  for (const auto& [first, ignored] : waits) {
    std::vector<int> path;
    std::optional<int> rank = first;
    for (; rank && seen.insert(*rank).second; rank = next_after(*waits.at(*rank), waits)) {
      path.push_back(*rank);
    }
    const auto start = rank ? std::ranges::find(path, *rank) : path.end();
    if (start != path.end()) return {start, path.end()};
  }
  return {};
}

std::string describe(const Wanted& wanted, const Waits& waits) {
  std::string text = wanted.from == kAny ? "any rank" : fmt::format("rank {}", wanted.from);
  if (wanted.purpose == Purpose::point && wanted.tag != kAny) {
    text += fmt::format(" (tag {})", wanted.tag);
  }
  if (wanted.purpose == Purpose::receipt) text += " to receive";
  if (wanted.from != kAny && !waits.contains(wanted.from)) text += ", which has ended";
  return text;
}

std::string describe(const Wait& wait, const Waits& waits) {
  if (wait.call.empty()) {
    return fmt::format("Rank {} has not started, and waits for its messages.\n", wait.rank);
  }
  std::vector<std::string> peers;
  for (const Wanted& wanted : std::span(wait.from).first(std::min(wait.from.size(), kMostPeers))) {
    peers.push_back(describe(wanted, waits));
  }
  if (wait.from.size() > kMostPeers)
    peers.push_back(counted(wait.from.size() - kMostPeers, "other"));
  return fmt::format("Rank {} waits in {} for {}.\n", wait.rank, printable(wait.call),
                     fmt::join(peers, " or "));
}

}  // namespace

std::string describe_deadlock(std::span<const Wait> waits) {
  Waits by_rank;
  for (const Wait& wait : waits) by_rank[wait.rank] = &wait;

  std::string text;
  std::vector<int> order = find_cycle(by_rank);
  if (!order.empty()) {
    const auto shown = std::span(order).first(std::min(order.size(), kMostInCycle));
    text = fmt::format("A cycle of {}: {} -> {}{}.\n", counted(order.size(), "rank"),
                       fmt::join(shown, " -> "), shown.size() < order.size() ? "... -> " : "",
                       order[0]);
  }
  // Then those that wait for no other waiting rank, since the rest may only be waiting for them.
  std::set<int> listed(order.begin(), order.end());
  for (const bool is_cause : {true, false}) {
    for (const auto& [rank, wait] : by_rank) {
      if (is_cause && (wait->call.empty() || next_after(*wait, by_rank))) continue;
      if (listed.insert(rank).second) order.push_back(rank);
    }
  }
  for (const int rank : std::span(order).first(std::min(order.size(), kMostLines))) {
    text += describe(*by_rank[rank], by_rank);
  }
  if (order.size() > kMostLines) {
    text += fmt::format("And {} more.\n", order.size() - kMostLines);
  }
  return text;
}

}  // namespace gantry::mpi
