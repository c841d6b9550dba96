// One machine's ranks. Only as many compute as there are cores, and one that waits gives its core
// up.
//
// Each core has a thread that stays on it and serves the rank that holds it. With one thread for
// all, a fast core would stand idle whenever that thread sat behind other load on a slow one. For
// the same reason, messages between ranks of one host do not wait for whoever reads the events.
#pragma once

#include <map>
#include <span>
#include <string_view>

#include "remote/mpi/host/events.h"
#include "remote/mpi/host/spool.h"

namespace gantry::mpi {

struct Settings {
  std::vector<std::string> arguments;
  std::map<std::string, std::string> environment;
  std::filesystem::path folder;   ///< Where the program runs.
  std::filesystem::path library;  ///< Holds the replacement libmpi.so.40.
  int ranks = 1;                  ///< In the whole run.
  /// When it is all that this process may run on, each rank is pinned to the core that it holds.
  int cores = 1;
  LogLimits log;
  /// The run fails when a rank has died this often without getting further, or five times as often
  /// in all.
  int tries = 4;
  /// Whether another machine keeps a copy of the logs. If not, there is no `Logged`, and a `Sent`
  /// that is delivered has no payload.
  bool is_mirrored = false;
  /// MPI_Wtime counts from here. Give all hosts of a run the same.
  std::chrono::system_clock::time_point epoch = std::chrono::system_clock::now();
};

struct Task {
  int rank = 0;
  std::int64_t priority = 0;    ///< Of the tasks that could start, the highest does.
  std::int64_t awaited = 0;     ///< It has no process until this many messages have come.
  std::vector<Step> history{};  ///< Of a rank that ran elsewhere. Deliver all its messages again.
};

struct Census {
  int computing = 0;  ///< Hold a core, or sleep outside MPI.
  int ready = 0;      ///< Have a process, and wait for a core.
  int startable = 0;  ///< Have no process, and wait for a core.
  int held_back = 0;  ///< Would be `startable` but for `limit_waiting`.
  int waiting = 0;    ///< Have a process, and wait for a message.
  int unready = 0;    ///< Have no process, and wait for their `awaited` messages.
  int polling = 0;    ///< Of `computing` and `ready`: have only tested in vain for seconds.
  int testing = 0;    ///< The same for a second, whatever else they have done. Includes `polling`.

  /// Nothing will happen here until a message is delivered or a task is added.
  bool is_stuck() const { return computing + ready + startable == 0; }
  /// The same, unless a loop of MPI_Test or MPI_Iprobe gives up by itself.
  bool seems_stuck() const { return computing + ready + startable == polling; }
  /// The same, for loops that also compute, print or read the clock. It is reason enough to start
  /// the ranks that are held back, since those loops may be waiting for them.
  bool may_be_stuck() const { return computing + ready + startable == testing; }
};

/// Any thread may call it. Mistakes of the program come as `Failed`, and nothing runs after one.
class Host {
 public:
  explicit Host(Settings settings);
  /// Kills what still runs.
  ~Host();

  /// The rank is here from now on. Its process is created when it is ready and a core is free.
  void add(Task task);
  /// For a rank that is here or will be. Order and repeats do not matter.
  void deliver(const Message& message);
  /// Adds to rank 0's standard input, which empty text ends. Other ranks read /dev/null. If rank 0
  /// moves, give its new host all of the input again.
  void give_input(std::string_view text);
  /// Lets only so many of the cores be held, from when their ranks next wait.
  void limit_cores(int cores);
  /// Starts no task while so many processes wait for messages.
  void limit_waiting(int processes);
  /// Lets the tasks that are here start without their `awaited` messages.
  void stop_awaiting();
  /// Forgets a rank and its messages, so that it can be added elsewhere. False, and nothing is
  /// done, if it has started or is not here.
  bool yield(int rank);

  /// Readable when events should be taken, when the host becomes stuck, and when a rank ends and
  /// leaves a core idle. Those that only feed the timeline or a mirror make it so within 20 ms.
  int descriptor() const;
  /// All events so far, in causal order, without waiting. A mirror must apply all of one call's or
  /// none. Ranks are held up while many megabytes of events wait.
  std::vector<Event> take_events();

  /// A host is idle if this says stuck, and `take_events` after it gives nothing.
  Census census() const;
  /// The ranks that are `waiting`, `unready` or `polling`.
  std::vector<Wait> waits() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

/// Lines that say who waits for whom, a cycle first. `waits` is of all hosts, and any other rank is
/// taken to have ended.
std::string describe_deadlock(std::span<const Wait> waits);

}  // namespace gantry::mpi
