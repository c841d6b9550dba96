// One thread serves requests in the order of their coming. Only waits go to other threads, so that
// one of the client's threads does not hold up the rest.
#include "remote/cuda/server/session.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>
#include <thread>

#include "remote/cuda/server/gpu.h"

namespace gantry::cuda::server {
namespace {

using Lock = std::unique_lock<std::mutex>;

/// As many threads as there are waits, up to a number that no program has.
class Waiters {
 public:
  void run(std::function<void()> job) {
    constexpr int kMostThreads = 4096;
    const Lock lock(mutex_);
    jobs_.push_back(std::move(job));
    if (std::ssize(jobs_) > idle_ && threads_ < kMostThreads) {
      ++threads_;
      std::thread(&Waiters::work, this).detach();
    }
    has_job_.notify_one();
  }

 private:
  void work() {
    for (Lock lock(mutex_);; lock.lock()) {
      ++idle_;
      has_job_.wait(lock, [&] { return !jobs_.empty(); });
      --idle_;
      const std::function<void()> job = std::move(jobs_.front());
      jobs_.pop_front();
      lock.unlock();
      job();
    }
  }

  std::mutex mutex_;
  std::condition_variable has_job_;
  std::deque<std::function<void()>> jobs_;
  int idle_ = 0, threads_ = 0;
};

/// The driver writes what kernels print to standard output. A pipe in its place could fill up.
class KernelOutput {
 public:
  KernelOutput() : file_(memory_file()) {
    fcntl(file_, F_SETFL, O_APPEND);
    // Whoever started this process may take the end of its output for its death.
    fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    dup2(file_, STDOUT_FILENO);
  }

  void pass_on(Outbox& outbox) {
    const Lock lock(mutex_);
    std::fflush(stdout);
    for (ssize_t count = 0; (count = pread(file_, text_.data(), text_.size(), sent_)) > 0;) {
      outbox.add(Frame::kOutput, 0, {text_.data(), static_cast<std::size_t>(count)});
      sent_ += count;
      fallocate(file_, kPunchHole, 0, sent_);
    }
  }

 private:
  static constexpr int kPunchHole = 3;  // FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE

  std::mutex mutex_;
  int file_;
  off_t sent_ = 0;
  std::vector<char> text_ = std::vector<char>(kSmallCopyBytes);
};

class Session {
 public:
  Session(Channel& channel, const Options& options) : outbox_(channel), inbox_(channel, outbox_) {
    // It also ends this process if the client dies while the serving thread is in the driver.
    std::thread([this] {
      for (;; outbox_.flush()) {
        std::this_thread::sleep_for(std::chrono::seconds(1));
        outbox_.add(Frame::kPulse, 0);
      }
    }).detach();
    Moment start = now();
    try {
      gpu_.emplace(options, inbox_, outbox_);
    } catch (const Refusal& refusal) {
      start_failure_ = refusal;
    }
    count_since(start);
  }

  [[noreturn]] void run() {
    for (;;) {
      std::span<char> room;
      attempt(0, [&] { room = gpu_ ? gpu_->courier().room() : room; });
      const auto [frame, body] = inbox_.next(room);
      counted_ = now();
      if (frame.kind == Frame::kPiece) {
        attempt(0, [&] { gpu().courier().take_piece(body); });
      } else {
        serve_batch(body);
      }
      count_since(counted_);
      outbox_.flush();
    }
  }

 private:
  /// On a clock that stands still while the link is written to.
  using Moment = Clock::time_point;
  Moment now() const { return Clock::now() - outbox_.time_writing(); }

  Clock::duration count_since(Moment& start) {
    const Moment before = std::exchange(start, now());
    const Clock::duration time = std::max(start - before, {});
    serving_ += time.count();
    return time;
  }

  Gpu& gpu() {
    if (!gpu_) throw Refusal(start_failure_);
    return *gpu_;
  }

  void serve_batch(std::string_view batch) {
    static constexpr auto kHandlers = []<class... Request>(request::List<Request...>) {
      return std::array{&Session::handle<Request>...};
    }(request::Requests{});
    try {
      while (!batch.empty()) {
        const auto head = take<RequestHead>(batch);
        if (head.number >= kHandlers.size()) throw LinkError("a request is of an unknown kind");
        if (head.token != 0) count_since(counted_);
        (this->*kHandlers[head.number])(head, batch);
      }
    } catch (const std::exception& error) {
      outbox_.break_off(error.what());
    }
  }

  template <class Request>
  void handle(const RequestHead& head, std::string_view& batch) {
    const auto request = take<Request>(batch);
    Extras extras{take_bytes(batch, head.tail_size), head.token != 0, sticky_};
    if constexpr (std::is_same_v<Request, request::Reset>) sticky_ = CUDA_SUCCESS;
    attempt(head.token, [&] {
      if constexpr (std::is_same_v<Request, request::Wait>) {
        wait(request, head.token);
      } else if constexpr (std::is_same_v<typename Request::Reply, Nothing>) {
        gpu().serve(request, extras);
        if (extras.is_awaited) reply(head.token, CUDA_SUCCESS, counted_);
      } else {
        const typename Request::Reply value = gpu().serve(request, extras);
        extras.reply_tail.insert(0, bytes_of(value));
        if (extras.is_awaited) reply(head.token, CUDA_SUCCESS, counted_, extras.reply_tail);
      }
    });
  }

  /// A Refusal is the reply to `token`, or else is sticky. The program has been told of success,
  /// and were the error given only once, it could go to a call that nobody checks, such as
  /// cudaFree.
  template <class Work>
  void attempt(std::uint32_t token, Work work) {
    try {
      work();
    } catch (const Refusal& refusal) {
      if (!refusal.remark.empty()) outbox_.add(Frame::kRemark, 0, refusal.remark);
      if (token != 0) return reply(token, refusal.status, counted_);
      note(refusal.status);
      if (!stick(refusal.status) || !gpu_ || !refusal.remark.empty()) return;
      outbox_.add(Frame::kRemark, 0,
                  fmt::format("An asynchronous CUDA call failed with {} after it had returned.",
                              gpu_->driver().name_of(refusal.status)));
    }
  }

  /// False if there is a sticky error already.
  bool stick(int status) {
    int none = CUDA_SUCCESS;
    return sticky_.compare_exchange_strong(none, status);
  }

  void note(int status) {
    if (status == CUDA_SUCCESS || !is_sticky(status)) return;
    stick(status);
    if (gpu_) gpu_->courier().note_fault();
  }

  void wait(const request::Wait& request, std::uint32_t token) {
    const Waiter waiter = gpu().waiter_for(request);
    if (token == 0) return check(waiter.wait());
    if (request.only_asks) return reply(token, waiter.ask(), counted_);
    if (waiter.ask && spin_until([&] { return waiter.ask() != CUDA_ERROR_NOT_READY; })) {
      // It returns at once. Only a synchronisation makes the driver write what kernels have
      // printed.
      return reply(token, waiter.wait(), counted_);
    }
    count_since(counted_);
    waiters_.run([this, waiter, token, start = counted_]() mutable {
      gpu_->driver().enter();
      reply(token, waiter.wait(), start);
    });
  }

  void reply(std::uint32_t token, int status, Moment& start, std::string_view body = {}) {
    note(status);
    if (gpu_) gpu_->courier().deliver();
    output_.pass_on(outbox_);
    const Clock::duration answering = count_since(start);
    const int sticky = sticky_;
    const ReplyHead head{sticky ? sticky : status, sticky, serving_.exchange(0), answering.count()};
    outbox_.add(Frame::kReply, token, std::string(bytes_of(head)).append(body));
    outbox_.flush();
  }

  Outbox outbox_;
  Inbox inbox_;
  KernelOutput output_;
  std::optional<Gpu> gpu_;
  Refusal start_failure_{};
  Waiters waiters_;
  std::atomic<int> sticky_ = CUDA_SUCCESS;
  std::atomic<Clock::rep> serving_ = 0;
  Moment counted_;  ///< How far the serving thread's time has been added up.
};

}  // namespace

void serve_and_exit(Channel& channel, const Options& options) { Session(channel, options).run(); }

}  // namespace gantry::cuda::server
