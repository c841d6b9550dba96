// `backfilling` is EASY (Lifka 1995). `heft` is after Topcuoglu, Hariri and Wu (2002), applied to
// the ready tasks at each decision rather than once to all.
#include "core/schedule/textbook.h"

#include <algorithm>
#include <tuple>

#include "core/schedule/calendar.h"

namespace gantry {
namespace {

// So that the cost of a decision does not grow with the cohort.
constexpr int kLongestLine = 1000, kMostBooked = 64;

bool has_place(const View& view, const TaskKey& task) {
  bool is_found = false;
  view.each_place(task, [&](const Grant&) { is_found = true; });
  return is_found;
}

}  // namespace

void Textbook::note_arrival(int scan) {
  if (scan >= std::ssize(arrivals_)) arrivals_.resize(scan + 1);
  arrivals_[scan] = arrived_++;
}

std::vector<Textbook::Entry> Textbook::line(const View& view) const {
  const RunState& run = view.run;
  std::vector<Entry> line;
  for (auto next = run.ready().begin();
       next != run.ready().end() && std::ssize(line) < kLongestLine; ++next) {
    const TaskKey task = run.key(*next);
    line.push_back({task, run.policy() == Policy::kShortestFirst ? run.step(task).timing.alone
                          : run.policy() == Policy::kHeft        ? run.facts(task).tail
                                                                 : Duration{}});
  }
  const int sign = run.policy() == Policy::kHeft ? -1 : 1;
  std::ranges::stable_sort(line, {}, [&](const Entry& entry) {
    return std::tuple{-run.scan(entry.task.scan).urgency, sign * entry.measure,
                      arrivals_[entry.task.scan]};
  });
  return line;
}

/// The place at which the task would start first, or else end first.
std::optional<Textbook::Booking> Textbook::best_booking(const View& view, Calendar& calendar,
                                                        const TaskKey& task, bool by_start) {
  std::optional<Booking> best;
  const auto cost = [&](const Booking& booking) {
    return std::tuple{by_start ? booking.start : Duration{}, booking.start + booking.length,
                      booking.start, view.bustle(booking.grant)};
  };
  view.each_place(task, [&](const Grant& grant) {
    if (view.barred_by(task, grant.node)) return;
    const Duration length = view.run.expected(task, grant.node, 1);
    const auto start = calendar.earliest(grant, view.now, length);
    if (!start) return;
    const Booking booking{task, grant, *start, length};
    if (!best || cost(booking) < cost(*best)) best = booking;
  });
  return best;
}

void Textbook::start_until_blocked(Round& round, const std::vector<Entry>& line) {
  for (const auto& [task, measure] : line) {
    if (round.try_start(task, {Choice::Reason::kPicked, measure})) continue;
    if (!round.has_any_room()) return;
    // A task that is held back, or whose nodes are down, has stepped out of the line.
    if (round.run.policy() == Policy::kFcfs && !round.hold_on(task) && has_place(round, task)) {
      return booked_.push_back({task});
    }
  }
}

void Textbook::start_around_bookings(Round& round, const std::vector<Entry>& line) {
  const bool is_easy = round.run.policy() == Policy::kBackfilling;
  Calendar calendar(round);
  for (const auto& [task, measure] : line) {
    if (!round.has_any_room()) return;
    const bool may_book = std::ssize(booked_) < (is_easy ? 1 : kMostBooked);
    if (round.hold_on(task) || (!may_book && !round.place_now(task))) continue;
    const auto booking = best_booking(round, calendar, task, is_easy || !may_book);
    if (!booking) continue;
    if (booking->start == round.now) {
      round.start(task, booking->grant,
                  is_easy && !may_book
                      ? Choice{Choice::Reason::kBackfills, {}, booked_[0].task, booked_[0].start}
                      : Choice{Choice::Reason::kPicked, measure});
      calendar.note_start(task);
    } else if (may_book) {
      calendar.book(booking->grant, booking->start, booking->length);
      booked_.push_back(*booking);
    }
  }
}

void Textbook::serve(Round& round) {
  booked_.clear();
  if (!round.has_any_room()) return;
  const Policy policy = round.run.policy();
  const bool keeps_calendar = policy == Policy::kBackfilling || policy == Policy::kHeft;
  keeps_calendar ? start_around_bookings(round, line(round))
                 : start_until_blocked(round, line(round));
  // Idle cores may be those that are booked.
  if (booked_.empty()) round.share_out_the_rest();
}

void Textbook::account_for(Wait& wait, const View& view) const {
  if (booked_.empty()) return;
  const bool fits = wait.reason == Wait::Reason::kQueued;
  if (view.run.policy() == Policy::kFcfs) {
    if (fits) wait = {wait.task, Wait::Reason::kBehind, {booked_[0].task}};
    return;
  }
  const auto own = std::ranges::find(booked_, wait.task, &Booking::task);
  if (own != booked_.end()) wait.booked = own->start;
  if (!fits) return;
  if (own != booked_.end() && view.place_now(wait.task)->node != own->grant.node) {
    wait.reason = Wait::Reason::kSooner;
    wait.node = own->grant.node;
  } else if (own != booked_.begin()) {
    wait.reason = Wait::Reason::kReserved;
    wait.booked = booked_[0].start;
    for (auto other = booked_.begin(); other != own; ++other) wait.others.push_back(other->task);
  }
}

}  // namespace gantry
