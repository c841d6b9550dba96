// The server's two ends of the link. When either finds the client gone, the process exits at once,
// whatever the GPU is doing, and the driver frees all that it had.
#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <map>
#include <mutex>

#include "remote/cuda/wire/protocol.h"

namespace gantry::cuda::server {

/// For any thread.
class Outbox {
 public:
  explicit Outbox(Channel& channel) : channel_(channel) {}

  /// A small frame waits for the next `flush`.
  void add(Frame::Kind kind, std::uint32_t token, std::string_view body = {});
  void flush();
  /// Says why on both sides, and exits.
  [[noreturn]] void break_off(std::string_view cause);

  /// All the time that has gone to writing.
  Clock::duration time_writing() const { return Clock::duration(time_writing_); }

 private:
  void write(std::string_view large);

  Channel& channel_;
  std::mutex mutex_;
  std::string held_;
  std::atomic<Clock::rep> time_writing_ = 0;
};

/// A stream that waits for the client can block the thread that serves requests inside the driver.
/// So whoever waits for a kResume reads the link too, and keeps other frames for that thread.
class Inbox {
 public:
  Inbox(Channel& channel, Outbox& outbox) : reader_(channel), outbox_(outbox) {}

  struct Message {
    Frame frame;
    std::string_view body;  ///< Until the next call.
  };
  /// For the one thread that serves. A piece goes straight into `room` if it can.
  Message next(std::span<char> room);

  /// Calls `announce`, and returns once the client has done the errand. Its data fills `room`.
  void await_errand(std::uint32_t token, std::span<char> room,
                    const std::function<void()>& announce);

 private:
  using Lock = std::unique_lock<std::mutex>;

  /// Into `room` or `body`. It deals with a kResume itself.
  Message read(Lock& lock, std::span<char> room, std::string& body);

  Reader reader_;
  Outbox& outbox_;
  std::mutex mutex_;
  std::condition_variable changed_;
  bool is_reading_ = false;
  std::string body_;
  std::deque<std::pair<Frame, std::string>> kept_;
  std::size_t kept_bytes_ = 0;
  std::map<std::uint32_t, std::span<char>> awaited_;
};

}  // namespace gantry::cuda::server
