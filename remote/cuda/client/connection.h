// One server, shared by all of the program's threads. Requests go out in the order in which they
// were made. A thread that waits for a reply reads the link itself, which saves waking another.
#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <unordered_map>

#include "remote/cuda/client/dial.h"
#include "remote/cuda/client/failure.h"
#include "remote/cuda/client/recorder.h"
#include "remote/cuda/wire/protocol.h"

namespace gantry::cuda::client {

/// Rows of the program's memory.
struct HostRows {
  char* start;
  std::size_t pitch, width, count;

  bool is_packed() const { return count == 1 || pitch == width; }
  Range span() const {
    return {reinterpret_cast<std::uint64_t>(start), pitch * (count - 1) + width};
  }
  /// The rows without their gaps, in `scratch` if they have any.
  std::string_view packed(std::string& scratch) const;
};

/// What the client does when a stream gets to a certain point. Errands run in turn on one thread.
struct Errand {
  std::function<void(cudaError_t)> callback;  ///< The program's code, or else
  HostRows upload{};                          ///< what to send then.
};

/// It lives as long as the process. Calls throw a Failure.
class Connection {
 public:
  Connection(Line line, int device, int devices, std::chrono::nanoseconds dialled_at);

  /// Adds to the batch. That is sent when it is full, when a thread waits, or within about 0.1 ms.
  template <class Request>
  void post(const Request& request, std::string_view tail = {}) {
    check();
    const std::lock_guard lock(send_mutex_);
    append_request(batch_, request, 0, tail);
    added_to_batch();
  }

  template <class Request>
  typename Request::Reply ask(const Request& request, std::string_view tail = {},
                              std::string* reply_tail = nullptr) {
    const std::string reply =
        exchange([&](std::uint32_t token) { append_request(batch_, request, token, tail); });
    std::string_view rest = reply;
    const auto value = take<typename Request::Reply>(rest);
    if (reply_tail) *reply_tail = rest;
    return value;
  }

  void upload(const request::Upload& request, std::string_view piece);
  void download(request::Download request, HostRows landing);
  /// Gives its token.
  std::uint32_t add_errand(Errand errand);

  /// Whether something that was queued may still write to this part of the program's memory.
  bool may_write(Range host);
  /// Whether anything that was queued may still touch the program.
  bool has_unfinished_business();

  /// Throws the sticky error, if there is one.
  void check() {
    if (sticky_.load(std::memory_order_relaxed) != cudaSuccess) fail();
  }
  cudaError_t sticky() const { return sticky_; }
  /// For a reset. A lost connection stays lost.
  void forget_sticky();
  int socket() const { return line_.socket; }

 private:
  using Lock = std::unique_lock<std::mutex>;
  struct Answer {
    bool has_come = false;
    std::string bytes;
  };
  struct DueErrand {
    std::uint32_t token;
    cudaError_t status;
    Errand errand;
  };

  [[noreturn]] void fail();
  std::string exchange(const std::function<void(std::uint32_t)>& append);
  std::uint32_t new_token();
  void lose(const char* cause);

  // With send_mutex_ held.
  void added_to_batch();
  void flush(std::string_view piece = {});
  void write(std::initializer_list<std::string_view> parts);

  // With mutex_ held.
  void read_frame(Lock& lock);
  bool expects_frames() const { return !landings_.empty() || !errands_.empty(); }

  // For the one thread that reads.
  void take_frame(Frame frame);
  void land(Frame frame);

  // Threads.
  void flush_when_idle();
  void read_when_nobody_does();
  void run_errands();

  Line line_;
  const int device_;
  Recorder recorder_;
  std::atomic<cudaError_t> sticky_ = cudaSuccess;

  std::mutex send_mutex_;  ///< Taken before mutex_.
  std::condition_variable has_batch_;
  std::string batch_;
  int batched_calls_ = 0;
  bool is_flusher_parked_ = false;

  std::mutex mutex_;
  std::condition_variable has_read_, needs_reader_, has_due_errand_;
  Reader reader_;
  std::string body_;
  bool is_reading_ = false, is_landing_ = false, is_lost_ = false, has_errand_thread_ = false;
  int listeners_ = 0, callbacks_ = 0, open_errands_ = 0;
  std::uint64_t frames_ = 0;
  std::uint32_t last_token_ = 0;
  std::unordered_map<std::uint32_t, Answer> answers_;
  std::unordered_map<std::uint32_t, HostRows> landings_;  ///< Without a start if not wanted.
  std::unordered_map<std::uint32_t, Errand> errands_;
  std::deque<DueErrand> due_;
};

}  // namespace gantry::cuda::client
