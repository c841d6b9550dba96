#include "app/cli/crew.h"

#include <algorithm>

#include "app/cli/terminal.h"
#include "core/base/text.h"
#include "remote/slurm/request.h"

namespace gantry::cli {
namespace {
using namespace std::chrono_literals;

/// After the first machine, the others are awaited for so long before ranks start.
constexpr Duration kGathering = 10s;
/// A node is given up after so many failures in a row. A stay of `kLongStay` ends such a row, as
/// when allocations expire. The pause before it is asked again grows with each.
constexpr int kMostFailures = 4;
constexpr Duration kLongStay = 60s, kPause = 500ms;

/// A cluster is asked for as many allocations as the ranks could fill.
int machines_of(const Home& home, const std::string& node, int ranks) {
  if (node == kLocalNode) return 1;
  const KnownNode known = NodeList(home).find(node);
  if (remote::scheme_of(known.address) != "slurm") return 1;
  return std::min(remote::slurm::parse_request(known.address).allocations,
                  (ranks - 1) / std::max(known.node.cores, 1) + 1);
}

}  // namespace

Crew::Crew(Lease& lease, mpi::Coordinator& coordinator, Terms terms)
    : lease_(lease), coordinator_(coordinator), terms_(std::move(terms)) {
  terms_.local_cores = std::min(terms_.local_cores, terms_.ranks);
  for (const std::string& node : terms_.nodes) {
    for (int count = machines_of(lease.home(), node, terms_.ranks); count > 0; --count)
      ask(seats_.emplace_back(node));
  }
}

void Crew::tend() {
  const LeaseState state = lease_.wait({});
  is_cancelled_ = state.is_cancelled;
  for (const std::string& notice : state.notices) tell(notice);
  for (Seat& seat : seats_) {
    if (const auto share = std::ranges::find(state.shares, seat.share, &Share::id);
        share != state.shares.end()) {
      follow(seat, *share);
      grow(seat, state.shares);
    } else if (!seat.share && seat.failures < kMostFailures &&
               remote::since(seat.changed) >= kPause * (1 << seat.failures)) {
      ask(seat);
    }
  }
  if (coordinator_.verdict()) return;
  if (std::ranges::all_of(seats_, [](const Seat& seat) { return seat.failures >= kMostFailures; }))
    throw Error("No node is left to run the ranks. `gantry node list` shows how each is.");
  const auto is_expected = [](const Seat& seat) { return !seat.member && seat.failures == 0; };
  if (!has_begun_ && first_join_ &&
      (std::ranges::none_of(seats_, is_expected) || remote::since(*first_join_) >= kGathering)) {
    has_begun_ = true;
    coordinator_.begin();
  }
}

bool Crew::is_gathering() const {
  return std::ranges::any_of(seats_, [](const Seat& seat) {
    return seat.share && !seat.member && remote::since(seat.changed) < kGathering;
  });
}

void Crew::add_transfers(Timeline& timeline, Moment now) {
  for (Seat& seat : seats_) {
    for (const Crossing& crossing : seat.meter.take(seat.machine, now))
      timeline.transfers.push_back(crossing.as_transfer(lease_));
  }
}

int Crew::ask(const std::string& node, int most_cores) {
  Wish wish{.node = node};
  wish.demand.cells[Column::kCpu] = {kWhole};
  wish.demand.useful_cores = most_cores;
  return lease_.ask(wish).front();
}

void Crew::ask(Seat& seat) {
  seat.share = ask(seat.node, terms_.ranks);
  seat.changed = remote::now();
}

/// Takes up the cores of this machine that other runs held at first.
void Crew::grow(Seat& seat, const std::vector<Share>& shares) {
  if (seat.node != kLocalNode || !seat.member || seat.cores >= terms_.local_cores) return;
  if (!seat.more.empty()) {
    const auto share = std::ranges::find(shares, seat.more.back(), &Share::id);
    if (share == shares.end() || !share->is_held()) return;
    coordinator_.grant(*seat.member, seat.cores += share->cores());
  }
  if (seat.cores < terms_.local_cores)
    seat.more.push_back(ask(seat.node, terms_.local_cores - seat.cores));
}

void Crew::follow(Seat& seat, const Share& share) {
  using enum Share::State;
  if (seat.starting.valid()) {
    if (seat.starting.wait_for(0s) == std::future_status::ready) join(seat);
  } else if (share.state == kWaiting) {
    if (remote::since(seat.changed) > 1s && !share.why.empty() && seat.why.empty())
      tell(fmt::format("Waiting for {}: {}", seat.node, seat.why = share.why));
  } else if (share.state == kRefused) {
    seat.failures = kMostFailures;
    vacate(seat, fmt::format("{} cannot be used: {}", seat.node, share.why));
  } else if (share.state == kLost) {
    vacate(seat, share.why);
  } else if (share.state == kSilent) {
    vacate(seat, fmt::format("{} is lost: it does not answer.", share.machine));
  } else if (!seat.member) {
    seat.machine = share.machine;
    seat.cores = share.cores();
    remote::Guest guest{{"gantry-ranks"}};
    if (seat.node != kLocalNode) guest.files = terms_.files;
    seat.starting =
        std::async(std::launch::async, [&lease = lease_, share, guest, stop = stop_.get_token()] {
          return host::start_guest(lease, share, guest, stop);
        });
  } else if (!coordinator_.is_open(*seat.member)) {
    vacate(seat, fmt::format("{} is lost: {}.", seat.machine,
                             seat.guest.stream->finish(10ms).last_words()));
  }
}

void Crew::join(Seat& seat) {
  try {
    seat.guest = seat.starting.get();
  } catch (const Error& error) {
    return vacate(seat, error.what());
  }
  const bool is_far = seat.node != kLocalNode;
  const auto speed = terms_.speeds.find(seat.node);
  mpi::Member member{seat.machine,
                     {is_far ? terms_.there : terms_.here, is_far},
                     speed == terms_.speeds.end() ? 1 : speed->second,
                     seat.guest.stream->inward(),
                     seat.guest.stream->outward()};
  member.begin.settings.cores = is_far ? seat.cores : std::max(seat.cores, terms_.local_cores);
  if (is_far) {
    member.count = [&seat](bool is_outward, Bytes bytes) { seat.meter.add(is_outward, bytes); };
  }
  seat.member = coordinator_.join(std::move(member));
  coordinator_.grant(*seat.member, seat.cores);
  seat.changed = remote::now();
  if (!first_join_) first_join_ = seat.changed;
  if (!has_begun_) return;
  coordinator_.journal().mark(
      {lease_.now(), seat.machine + " is back", seat.machine, NodeState::kUp});
  tell(fmt::format("{} has joined, with {}.", seat.machine, counted(seat.cores, "core")));
}

void Crew::vacate(Seat& seat, const std::string& cause) {
  tell(cause);
  if (const auto member = std::exchange(seat.member, {})) {
    coordinator_.lose(*member);
    if (remote::since(seat.changed) >= kLongStay) seat.failures = 0;
  }
  seat.guest = {};
  lease_.give_back(*std::exchange(seat.share, {}));
  for (const int share : std::exchange(seat.more, {})) lease_.give_back(share);
  seat.changed = remote::now();
  ++seat.failures;
}

}  // namespace gantry::cli
