// Who holds which core.
#include <sys/syscall.h>
#include <unistd.h>

#include "core/base/error.h"
#include "remote/mpi/host/state.h"

namespace gantry::mpi {
namespace {

/// A rank that has tested in vain so often in a row loses little on a slow core.
constexpr int kMissesOfASpinner = 16;

}  // namespace

void Host::State::work(Seat& seat) {
  seat.thread_id = static_cast<int>(syscall(SYS_gettid));
  pin(seat);
  while (take_rank(seat)) {
    const int rank = seat.rank->number;
    try {
      serve(seat);
    } catch (const Divergence& divergence) {
      give_up(
          seat, 1,
          fmt::format("Rank {} had to run again, and did not repeat itself: it {}. To survive a "
                      "fault, a rank must depend only on its messages, its input and "
                      "MPI_Wtime: not on the date, its process id, an unseeded random number, "
                      "unset memory or a file that it changes.",
                      rank, divergence.how));
    } catch (const std::exception& error) {
      give_up(seat, 1, fmt::format("Rank {} cannot go on. {}", rank, cause_of(error)));
    }
  }
}

bool Host::State::take_rank(Seat& seat) {
  for (bool has_paused = false;; has_paused = true) {
    const Reading fresh =
        has_paused ? read_clocks(nullptr) : Reading{seat.measured_at, seat.own_cpu};
    Seat* slower = nullptr;
    {
      Guard guard(*this);
      if (is_stopping_) return false;
      seat.rank = pick();
      if (seat.rank) {
        Rank& rank = *seat.rank;
        ++holding_;
        set_status(rank, Status::running);
        rank.has_started = true;
        if (forgets_) rank.log.forget();
        seat.held_since = now();
        seat.held_cpu = {};
        seat.measured_at = fresh.time == Instant() ? seat.held_since : fresh.time;
        seat.own_cpu = fresh.own_cpu;
        return true;
      }
      slower = far_slower_than(seat, now());
      if (slower) {
        swap_cores(*slower, seat, now());
      } else {
        seat.is_idle = true;
        ++idle_;
        seat.wake.wait(guard.lock, [&] { return !seat.is_idle || is_stopping_; });
      }
    }
    if (slower) move(*slower, seat);
  }
}

Host::State::Seat* Host::State::fastest_idle() {
  Seat* fastest = nullptr;
  for (Seat& seat : seats_) {
    if (seat.is_idle && (!fastest || speeds_[seat.core].share() > speeds_[fastest->core].share())) {
      fastest = &seat;
    }
  }
  return fastest;
}

Host::State::Seat* Host::State::far_slower_than(const Seat& seat, Instant now) {
  if (cpus_.empty()) return nullptr;
  Seat* slowest = nullptr;
  for (Seat& other : seats_) {
    if (!other.rank || &other == &seat || other.rank->attempt.misses >= kMissesOfASpinner) continue;
    if (!slowest || speeds_[other.core].share() < speeds_[slowest->core].share()) slowest = &other;
  }
  if (!slowest) return nullptr;
  const Speed &theirs = speeds_[slowest->core], &own = speeds_[seat.core];
  return theirs.is_far_below(own, now) && !slowest->has_moved ? slowest : nullptr;
}

void Host::State::swap_cores(Seat& busy, Seat& other, Instant now) {
  for (Seat* seat : {&busy, &other}) {
    if (!seat->rank) continue;
    // The rank's clock is not read here, as a system call could end this thread's turn.
    const auto unmeasured = std::chrono::duration_cast<Duration>(
        (now - std::max(seat->measured_at, seat->held_since)) * speeds_[seat->core].share());
    emit(Ran{seat->rank->number, seat->core, seat->held_since, now,
             std::max(seat->held_cpu + unmeasured, Duration::zero())},
         false);
    seat->held_since = now;
    seat->held_cpu = -unmeasured;
    seat->has_moved = true;
  }
  busy.core = other.core.exchange(busy.core);
}

void Host::State::move(Seat& busy, Seat& other) {
  // First and without its lock, which it may hold while it waits for its turn on the slow core.
  pin_thread(busy.thread_id, cpus_[busy.core]);
  pin(busy);
  pin(other);
}

void Host::State::pin(Seat& seat) {
  if (cpus_.empty()) return;
  const std::scoped_lock pinning(seat.pinning);
  std::shared_ptr<RankProcess> process;
  if (const std::scoped_lock lock(mutex_); seat.rank) process = seat.rank->attempt.process;
  const int cpu = cpus_[seat.core];
  if (process) process->pin(cpu);
  if (const int thread = seat.thread_id) pin_thread(thread, cpu);
}

void Host::State::seek_better_core(Seat& seat) {
  if (cpus_.empty()) return;
  Seat *busy = nullptr, *other = nullptr;
  {
    const Guard guard(*this);
    const Instant time = now();
    if (seat.rank->attempt.misses >= kMissesOfASpinner) {
      busy = far_slower_than(seat, time);
      other = &seat;
    } else if (idle_ > 0 && !seat.has_moved) {
      other = fastest_idle();
      if (speeds_[seat.core].is_far_below(speeds_[other->core], time)) busy = &seat;
    }
    if (!busy) return;
    swap_cores(*busy, *other, time);
  }
  move(*busy, *other);
}

Host::State::Reading Host::State::read_clocks(const RankProcess* process) {
  timespec own{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &own);
  const Duration rank_cpu = process ? process->cpu_time() : Duration();
  return {now(), std::chrono::seconds(own.tv_sec) + Duration(own.tv_nsec / 1000), rank_cpu};
}

void Host::State::account(Seat& seat, const Reading& reading) {
  Attempt& attempt = seat.rank->attempt;
  // A process that has gone reads as zero.
  const Duration used = std::max(reading.rank_cpu - attempt.cpu, Duration::zero());
  attempt.cpu += used;
  // The seat's own work counts too, or a core would look slow whenever messages are many.
  const Duration both = used + (reading.own_cpu - std::exchange(seat.own_cpu, reading.own_cpu));
  seat.held_cpu += both;
  if (!std::exchange(seat.has_moved, false)) {
    speeds_[seat.core].add(seat.measured_at, reading.time, both);
  }
  seat.measured_at = reading.time;
}

void Host::State::vacate(Seat& seat, const Reading& reading) {
  account(seat, reading);
  const Instant end = std::max(reading.time, seat.held_since);
  const auto held = std::chrono::duration_cast<Duration>(end - seat.held_since);
  emit(Ran{seat.rank->number, seat.core, seat.held_since, end,
           std::clamp(seat.held_cpu, Duration::zero(), held)},
       false);
  seat.rank = nullptr;
  --holding_;
}

void Host::State::release(Seat& seat, Status status) {
  const std::shared_ptr<Rank> rank = seat.rank;
  Attempt& attempt = rank->attempt;
  const bool is_asleep = seat.last_fell_asleep = status == Status::asleep;
  if (status != Status::ready) attempt.process->watch(epoll_.get(), rank->number, is_asleep);
  const Reading reading = read_clocks(attempt.process.get());
  const Guard guard(*this);
  // Time asleep says nothing of the core.
  seat.has_moved |= is_asleep;
  vacate(seat, reading);
  if (is_gone(*rank)) return;
  if (attempt.is_stirred || (status == Status::waiting && rank->log.has_answer())) {
    status = Status::ready;
  }
  set_status(*rank, status);
  if (status != Status::asleep) return;
  sleepers_.push_back({rank, attempt.process, reading.time, attempt.cpu, ++rank->sleeps});
}

void Host::State::give_up(Seat& seat, int code, std::string text) {
  const std::shared_ptr<Rank> rank = seat.rank;
  if (!rank) return;
  const Reading reading = read_clocks(rank->attempt.process.get());
  if (rank->attempt.process) rank->attempt.process->kill();
  const Guard guard(*this);
  vacate(seat, reading);
  fail(*rank, code, std::move(text));
}

}  // namespace gantry::mpi
