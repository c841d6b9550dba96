#include "app/cli/crew.h"

#include <algorithm>

#include "app/cli/terminal.h"
#include "core/base/text.h"

namespace gantry::cli {
namespace {
using namespace std::chrono_literals;

/// After the first machine, the others are awaited for so long before ranks start.
constexpr Duration kGathering = 10s;
/// A node is given up after so many failures in a row. A stay of `kLongStay` ends such a row, as
/// when allocations expire. The pause before it is asked again grows with each.
constexpr int kMostFailures = 4;
constexpr Duration kLongStay = 60s, kPause = 500ms;

}  // namespace

Crew::Crew(Lease& lease, mpi::Coordinator& coordinator, Terms terms)
    : lease_(lease), coordinator_(coordinator), terms_(std::move(terms)) {
  for (const std::string& node : terms_.nodes) ask(seats_.emplace_back(node));
}

void Crew::tend() {
  const LeaseState state = lease_.wait({});
  is_cancelled_ = state.is_cancelled;
  for (const std::string& notice : state.notices) tell(notice);
  for (Seat& seat : seats_) {
    if (const auto share = std::ranges::find(state.shares, seat.share, &Share::id);
        share != state.shares.end()) {
      follow(seat, *share);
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
  const std::string home(kLocalNode);
  for (Seat& seat : seats_) {
    for (const auto& [machine, is_outward, bytes, start, end] :
         seat.meter.take(seat.machine, now)) {
      timeline.transfers.push_back({machine, is_outward ? home : machine,
                                    is_outward ? machine : home, bytes, lease_.at(start),
                                    lease_.at(end)});
    }
  }
}

void Crew::ask(Seat& seat) {
  Wish wish{.node = seat.node};
  wish.demand.cells[Column::kCpu] = {kWhole};
  wish.demand.useful_cores = terms_.most_cores;
  seat.share = lease_.ask(wish).front();
  seat.changed = remote::now();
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
  } else if (share.state != kHeld) {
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
  member.begin.settings.cores = seat.cores;
  if (is_far) {
    member.count = [&seat](bool is_outward, Bytes bytes) { seat.meter.add(is_outward, bytes); };
  } else {
    lease_.note_process(*seat.share, seat.guest.process);
  }
  seat.member = coordinator_.join(std::move(member));
  seat.changed = remote::now();
  if (!first_join_) first_join_ = seat.changed;
  if (!has_begun_) return;
  coordinator_.journal().mark(lease_.now(), seat.machine + " is back");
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
  seat.changed = remote::now();
  ++seat.failures;
}

}  // namespace gantry::cli
