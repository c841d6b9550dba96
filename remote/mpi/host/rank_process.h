// One attempt at a rank: its process, its socket and its output.
#pragma once

#include <array>
#include <atomic>
#include <span>

#include "core/run/process.h"
#include "remote/mpi/host/events.h"

namespace gantry::mpi {

/// A frame, with its body.
struct Said {
  Frame frame;
  Envelope envelope;  ///< Of a send, whose `body` is then only the payload.
  std::shared_ptr<std::string> body;
};

/// For the thread that serves the rank, except where a call says otherwise.
class RankProcess {
 public:
  struct Heard {
    std::array<std::string, 2> output;  ///< With all that was printed before `said`.
    std::vector<Said> said;
    std::optional<Exit> exit;
  };

  /// Adds the socket and the pipes to `launch`. It starts on the cores of the calling thread.
  explicit RankProcess(Launch launch);

  /// Waits until there is something, or the time is up.
  Heard listen(Instant until);
  /// Does nothing if the process has died.
  void answer(std::span<const std::string_view> parts);

  /// The program that was started may be a script around the one that calls MPI.
  void follow(int process);
  bool is_wrapped() const { return id_ != process_->group(); }
  /// False once its end of the socket has closed.
  bool is_connected() const { return static_cast<bool>(socket_); }

  /// Has `epoll` report `key` once, when the rank dies or, with `is_listening`, writes anything.
  void watch(int epoll, std::uint64_t key, bool is_listening);

  /// Whether none of its threads or descendants is running or could run.
  bool is_asleep() const;

  // Any thread may call these.
  int id() const { return id_; }
  Duration cpu_time() const;
  bool has_ended() const { return process_->has_ended(); }
  void pin(int cpu);
  void pause();
  void resume();
  void kill();

 private:
  void read_frames(Heard& heard);
  void parse(std::string_view bytes, Heard& heard);
  void read_output(Heard& heard);
  std::size_t head_bytes() const;

  Descriptor socket_;
  std::array<Descriptor, 2> output_;
  Descriptor ending_;  ///< Takes the socket's place once that has closed.
  std::optional<Process> process_;
  std::optional<bool> watched_as_listening_;

  std::string head_;  ///< Of the frame that is coming, until it is whole.
  std::optional<Said> coming_;
  std::size_t filled_ = 0;

  std::atomic<int> id_ = 0, cpu_clock_ = 0;
  std::atomic<bool> has_threads_ = false;
  std::mutex mutex_;  ///< For the rest.
  bool is_paused_ = false;
  int cpu_ = -1;
};

/// Lets a thread, or with 0 the caller, run only on `cpu`.
void pin_thread(int thread, int cpu);

/// Those that this process may run on.
std::vector<int> allowed_cpus();

/// Lets this process hold the descriptors of so many ranks, if the system does.
void prepare_descriptors(int ranks);

}  // namespace gantry::mpi
