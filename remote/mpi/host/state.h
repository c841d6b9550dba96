// The inside of `Host`. host.cpp has the ranks and their queues, seats.cpp the thread of each core,
// serve.cpp what that does for the rank that holds it, and watcher.cpp the ranks that hold none.
#pragma once

#include <condition_variable>
#include <deque>
#include <limits>
#include <set>
#include <thread>

#include "remote/mpi/host/host.h"
#include "remote/mpi/host/input.h"
#include "remote/mpi/host/rank_log.h"
#include "remote/mpi/host/rank_process.h"
#include "remote/mpi/host/speed.h"

namespace gantry::mpi {

class Host::State {
 public:
  explicit State(Settings settings);
  ~State();

 private:
  friend class Host;

  enum class Status {
    absent,  ///< Not added yet, or evicted.
    unready,
    startable,
    ready,
    running,
    asleep,  ///< Outside MPI, and without a core.
    waiting,
    ended,
  };

  /// A `take` or a `peek`.
  struct Request {
    bool waits = false;
    std::string call;
    std::vector<Wanted> wanted;
  };

  /// What belongs to one process of a rank.
  struct Attempt {
    std::shared_ptr<RankProcess> process;
    Request request;  ///< The latest.
    bool is_asking = false, has_yielded = false;
    bool has_initialised = false, has_finalised = false;
    bool is_stirred = false;  ///< The watcher has seen something for a seat to look at.
    Duration cpu{};           ///< As of the last measurement.

    /// Of the tests in a row that have found nothing.
    std::int64_t misses = 0, misses_at_check = 0;
    Instant first_miss;
    Duration cpu_at_first_miss{};
  };

  struct Rank {
    Rank(int rank, Spool& spool) : number(rank), log(spool) {}

    int number;
    Status status = Status::absent;
    std::int64_t priority = 0, awaited = 0;
    bool has_started = false, is_polling = false, is_testing = false;
    std::optional<Instant> testing_since;  ///< In vain, and with no message in or out.
    int deaths = 0, deaths_in_place = 0;
    std::int64_t progress_at_death = 0, sleeps = 0;
    RankLog log;
    Attempt attempt;
  };

  /// A thread that serves one rank at a time. Two seats swap cores to move a rank.
  struct Seat {
    std::jthread thread;
    std::atomic<int> thread_id = 0, core = 0;
    std::mutex pinning;  ///< Whoever pins last pins to the latest `core`.
    std::condition_variable wake;
    bool is_idle = false;
    std::shared_ptr<Rank> rank;
    Launch launch;

    Instant held_since, measured_at;
    Duration held_cpu{}, own_cpu{};
    bool has_moved = false;  ///< Since `measured_at`.
    bool last_fell_asleep = false;
  };

  /// The clocks of a seat and its rank.
  struct Reading {
    Instant time;
    Duration own_cpu{}, rank_cpu{};
  };

  struct Sleeper {
    std::shared_ptr<Rank> rank;
    std::weak_ptr<RankProcess> process;
    Instant time;
    Duration cpu{};
    std::int64_t number = 0;  ///< Of the rank's `sleeps`.

    bool is_current() const { return rank->status == Status::asleep && rank->sleeps == number; }
  };

  /// Holds the one lock. Threads are woken only after it is let go: a wake can cost the waker its
  /// turn, which on a loaded core would stop every other core for milliseconds.
  class Guard {
   public:
    explicit Guard(State& state) : lock(state.mutex_), state_(state) {}
    ~Guard();

    std::unique_lock<std::mutex> lock;

   private:
    State& state_;
  };

  static constexpr std::uint64_t kInputKey = 1ULL << 32, kStopKey = 2ULL << 32;
  static constexpr std::size_t kMostEventBytes = 32 << 20;

  // With the lock held.
  const std::shared_ptr<Rank>& rank_of(int number);
  static bool is_gone(const Rank& rank) {
    return rank.status == Status::absent || rank.status == Status::ended;
  }
  void set_status(Rank& rank, Status status);
  void set_polling(Rank& rank, bool is_polling);
  void end_testing(Rank& rank);
  void stir(Rank& rank);
  void receive(Rank& rank, const Message& message);
  void emit(Event event, bool is_urgent);
  void emit_steps(Rank& rank);
  void fail(Rank& rank, int code, std::string text);
  void announce_failure();
  void forget_logs();
  int count(Status status) const { return counts_[static_cast<int>(status)]; }
  int startable() const;
  int runnable() const;
  Census census() const;
  std::shared_ptr<Rank> pick();
  Seat* fastest_idle();
  Seat* far_slower_than(const Seat& seat, Instant now);
  void swap_cores(Seat& busy, Seat& other, Instant now);
  void account(Seat& seat, const Reading& reading);
  void vacate(Seat& seat, const Reading& reading);

  // Without it.
  void work(Seat& seat);
  bool take_rank(Seat& seat);
  void pin(Seat& seat);
  void move(Seat& busy, Seat& other);
  void seek_better_core(Seat& seat);
  static Reading read_clocks(const RankProcess* process);
  void release(Seat& seat, Status status);
  void give_up(Seat& seat, int code, std::string text);
  void spill();

  void serve(Seat& seat);
  void start_process(Seat& seat);
  bool hear(Seat& seat, Instant until);
  bool obey(Seat& seat, const Said& said);
  void send(Rank& rank, const Said& said);
  bool answer(Seat& seat);
  void count_miss(Rank& rank);
  bool check(Seat& seat);
  void bury(Seat& seat, const Exit& exit);
  void judge_death(Rank& rank, const Exit& exit);

  void watch();
  bool has_free_core();
  void check_sleepers();
  void feed_input();

  const Settings settings_;
  const Descriptor library_;  ///< The folder, for a name without spaces.
  const Instant epoch_;
  std::vector<int> cpus_;  ///< Of each core. Empty if nothing is pinned.
  Spool spool_;
  Input input_;
  Descriptor signal_, epoll_, stop_signal_;

  std::mutex mutex_;
  std::unordered_map<int, std::shared_ptr<Rank>> ranks_;
  std::array<int, static_cast<int>(Status::ended) + 1> counts_{};
  std::deque<std::shared_ptr<Rank>> ready_;           ///< May hold some that are no longer.
  std::set<std::pair<std::int64_t, int>> startable_;  ///< Minus the priority, and the rank.
  std::deque<Sleeper> sleepers_;
  int resumed_in_a_row_ = 0, polling_ = 0, testing_ = 0;
  int core_limit_, waiting_limit_ = std::numeric_limits<int>::max();
  int holding_ = 0, idle_ = 0;  ///< Seats. The rest are about to look for a rank.
  std::vector<Speed> speeds_;

  std::vector<Event> events_;
  std::atomic<std::size_t> event_bytes_ = 0;
  std::condition_variable events_taken_;
  bool is_urgent_ = false, is_signalled_ = false, was_stuck_ = true;
  bool is_stuck_unseen_ = false;  ///< Its signal can be taken with the events, and so be missed.
  std::optional<Failed> failure_;
  Instant failed_at_;
  bool is_halted_ = false, is_stopping_ = false;
  std::atomic<bool> forgets_ = false;

  std::deque<Seat> seats_;
  std::jthread watcher_;
};

inline Instant now() { return std::chrono::steady_clock::now(); }

}  // namespace gantry::mpi
