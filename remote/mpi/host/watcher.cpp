// The thread that watches the ranks that hold no core. It reads nothing from them: it only puts
// them in the queue, for a seat to look at.
#include <sys/epoll.h>

#include "remote/mpi/host/state.h"

namespace gantry::mpi {
namespace {
using namespace std::chrono_literals;

constexpr std::chrono::milliseconds kTick = 20ms;
/// After a failure the other ranks go on for this long, unless they all stop sooner. Programs often
/// have one rank print what is wrong while all of them exit, and mpirun is slow enough for that.
constexpr Duration kLastWords = 300ms;
constexpr std::size_t kSleepersPerTick = 128;
/// A sleeper that has used more than one part in this many of the time is computing again.
constexpr int kAwakeRatio = 8;

}  // namespace

void Host::State::watch() {
  std::array<epoll_event, 64> events{};
  for (Instant tick = now() + kTick;;) {
    const int count = epoll_wait(epoll_.get(), events.data(), events.size(), kTick.count());
    for (int i = 0; i < count; ++i) {
      const std::uint64_t key = events[i].data.u64;
      if (key == kStopKey) return;
      if (key == kInputKey) {
        feed_input();
      } else if (const Guard guard(*this); ranks_.contains(static_cast<int>(key))) {
        stir(*ranks_[static_cast<int>(key)]);
      }
    }
    if (now() < tick) continue;
    tick = now() + kTick;
    check_sleepers();
    const Guard guard(*this);
    if (failure_ && now() > failed_at_ + kLastWords) announce_failure();
    is_urgent_ |= !events_.empty() || is_stuck_unseen_;
  }
}

bool Host::State::has_free_core() {
  const std::scoped_lock lock(mutex_);
  return holding_ + runnable() < core_limit_;
}

void Host::State::check_sleepers() {
  std::vector<Sleeper> some;
  {
    const std::scoped_lock lock(mutex_);
    for (; !sleepers_.empty() && some.size() < kSleepersPerTick; sleepers_.pop_front()) {
      if (sleepers_.front().is_current()) some.push_back(std::move(sleepers_.front()));
    }
  }
  for (Sleeper& sleeper : some) {
    const auto process = sleeper.process.lock();
    if (!process) continue;
    const Duration cpu = process->cpu_time();
    const bool is_awake = kAwakeRatio * (cpu - sleeper.cpu) >
                          std::max<Instant::duration>(now() - sleeper.time, kTick);
    if (is_awake && !has_free_core()) process->pause();
    const bool needs_seat = is_awake || process->has_ended();
    const Guard guard(*this);
    if (needs_seat) {
      stir(*sleeper.rank);
    } else {
      sleepers_.push_back({sleeper.rank, process, now(), cpu, sleeper.number});
    }
  }
}

void Host::State::feed_input() {
  try {
    if (!input_.feed(forgets_)) return;
    const Guard guard(*this);
    emit(InputTaken{}, true);
  } catch (const std::exception& error) {
    const Guard guard(*this);
    fail(*rank_of(0), 1, cause_of(error));
  }
}

}  // namespace gantry::mpi
