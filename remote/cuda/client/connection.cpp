#include "remote/cuda/client/connection.h"

#include <csignal>
#include <cstdio>
#include <thread>

#include "remote/cuda/client/state.h"

namespace gantry::cuda::client {
namespace {

using std::chrono::nanoseconds;

/// About 500 launches.
constexpr std::size_t kFullBatchBytes = 32 << 10;
/// Linux adds 50 us of slack to a sleep.
constexpr std::chrono::microseconds kFlushDelay{50};
/// The flusher looks this often in vain before it has to be woken, which costs the caller time.
constexpr int kIdleLooks = 20;
constexpr cudaError_t kLost = cudaErrorDevicesUnavailable;

/// The program's signals must go to its own threads.
void start_thread(Connection* connection, void (Connection::*run)()) {
  sigset_t all, old;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &old);
  const std::unique_ptr<sigset_t, void (*)(sigset_t*)> restore(
      &old, [](sigset_t* mask) { pthread_sigmask(SIG_SETMASK, mask, nullptr); });
  std::thread(run, connection).detach();
}

}  // namespace

std::string_view HostRows::packed(std::string& scratch) const {
  if (is_packed()) return {start, width * count};
  scratch.clear();
  for (std::size_t row = 0; row < count; ++row) scratch.append(start + row * pitch, width);
  return scratch;
}

Connection::Connection(Line line, int device, int devices, nanoseconds dialled_at)
    : line_(std::move(line)), device_(device), recorder_(device, devices), reader_(*line_.channel) {
  if (line_.round_trips > 0) {
    recorder_.add({.round_trips = line_.round_trips, .waiting = moment() - dialled_at});
  }
  start_thread(this, &Connection::flush_when_idle);
  start_thread(this, &Connection::read_when_nobody_does);
}

void Connection::fail() {
  // The caller may free a buffer whose data is still to come, or that the reader is filling.
  Lock lock(mutex_);
  for (auto& [token, rows] : landings_) rows.start = nullptr;
  has_read_.wait(lock, [&] { return !is_landing_; });
  throw Failure{sticky_};
}

void Connection::forget_sticky() {
  const Lock lock(mutex_);
  if (!is_lost_) sticky_ = cudaSuccess;
}

std::uint32_t Connection::new_token() { return ++last_token_ ? last_token_ : ++last_token_; }

void Connection::lose(const char* cause) {
  const Lock lock(mutex_);
  if (std::exchange(is_lost_, true)) return;
  remark("The connection to GPU " + std::to_string(device_) + " is lost: " + cause +
         ". Its CUDA calls fail from now on.");
  sticky_ = kLost;
  line_.channel->shut_down();
  // Callbacks hear of it, since the program may be waiting for nothing but them.
  const std::map<std::uint32_t, Errand> in_order(errands_.begin(), errands_.end());
  for (const auto& [token, errand] : in_order) due_.push_back({token, kLost, errand});
  errands_.clear();
  landings_.clear();
  has_read_.notify_all();
  has_due_errand_.notify_one();
}

void Connection::write(std::initializer_list<std::string_view> parts) {
  const nanoseconds start = moment();
  Phase traffic{.calls = std::exchange(batched_calls_, 0)};
  for (const std::string_view part : parts) traffic.bytes_sent += part.size();
  try {
    line_.channel->write(parts);
  } catch (const LinkError& error) {
    lose(error.what());
  }
  traffic.sending = moment() - start;
  recorder_.add(traffic);
}

void Connection::flush(std::string_view piece) {
  if (batch_.empty()) return;
  const Frame of_piece{Frame::kPiece, 0, static_cast<std::uint32_t>(piece.size())};
  const Frame of_batch{Frame::kRequests, 0, static_cast<std::uint32_t>(batch_.size())};
  write({piece.empty() ? piece : bytes_of(of_piece), piece, bytes_of(of_batch), batch_});
  batch_.clear();
}

void Connection::added_to_batch() {
  ++batched_calls_;
  if (batch_.size() >= kFullBatchBytes) {
    flush();
  } else if (std::exchange(is_flusher_parked_, false)) {
    has_batch_.notify_one();
  }
}

void Connection::flush_when_idle() {
  for (Lock lock(send_mutex_);;) {
    is_flusher_parked_ = batch_.empty();
    has_batch_.wait(lock, [&] { return !is_flusher_parked_; });
    for (int looks = 0; looks < kIdleLooks; ++looks) {
      lock.unlock();
      std::this_thread::sleep_for(kFlushDelay);
      lock.lock();
      if (!batch_.empty()) looks = 0;
      flush();
    }
  }
}

void Connection::upload(const request::Upload& request, std::string_view piece) {
  if (piece.size() <= kSmallCopyBytes) return post(request, piece);
  check();
  const Lock lock(send_mutex_);
  flush();
  append_request(batch_, request, 0, {});
  ++batched_calls_;
  flush(piece);
}

void Connection::download(request::Download request, HostRows landing) {
  check();
  {
    const Lock lock(mutex_);
    request.token = new_token();
    landings_.emplace(request.token, landing);
    if (!request.is_before_wait || has_several_threads()) needs_reader_.notify_one();
  }
  post(request);
}

std::uint32_t Connection::add_errand(Errand errand) {
  check();
  const Lock lock(mutex_);
  if (!has_errand_thread_) start_thread(this, &Connection::run_errands);
  has_errand_thread_ = true;
  ++open_errands_;
  callbacks_ += errand.callback != nullptr;
  const std::uint32_t token = new_token();
  errands_.emplace(token, std::move(errand));
  needs_reader_.notify_one();
  return token;
}

bool Connection::may_write(Range host) {
  const Lock lock(mutex_);
  return callbacks_ > 0 || std::ranges::any_of(landings_, [&](const auto& entry) {
           return entry.second.span().overlaps(host);
         });
}

bool Connection::has_unfinished_business() {
  const Lock lock(mutex_);
  return open_errands_ > 0 || !landings_.empty();
}

std::string Connection::exchange(const std::function<void(std::uint32_t)>& append) {
  check();
  Lock lock(mutex_);
  const std::uint32_t token = new_token();
  Answer& answer = answers_[token];
  lock.unlock();
  {
    const Lock sending(send_mutex_);
    append(token);
    ++batched_calls_;
    flush();
  }
  const nanoseconds sent = moment();
  lock.lock();
  ++listeners_;
  while (!answer.has_come && (!is_lost_ || is_reading_)) {
    if (is_reading_) {
      has_read_.wait(lock);
    } else {
      read_frame(lock);
    }
  }
  if (--listeners_ == 0 && expects_frames()) needs_reader_.notify_one();
  const Answer taken = std::move(answers_.extract(token).mapped());
  lock.unlock();
  require(taken.has_come, kLost);

  std::string_view reply = taken.bytes;
  const auto head = take<ReplyHead>(reply);
  recorder_.add({.round_trips = 1,
                 .bytes_received = static_cast<std::int64_t>(sizeof(Frame) + taken.bytes.size()),
                 .waiting = moment() - sent,
                 .serving = nanoseconds(head.serving_ns),
                 .answering = nanoseconds(head.answering_ns)});
  cudaError_t none = cudaSuccess;
  if (head.sticky) sticky_.compare_exchange_strong(none, static_cast<cudaError_t>(head.sticky));
  require(head.status == cudaSuccess, static_cast<cudaError_t>(head.status));
  return std::string(reply);
}

void Connection::read_frame(Lock& lock) {
  is_reading_ = true;
  lock.unlock();
  try {
    take_frame(reader_.read<Frame>());
  } catch (const LinkError& error) {
    lose(error.what());
  }
  lock.lock();
  is_reading_ = is_landing_ = false;
  ++frames_;
  has_read_.notify_all();
}

void Connection::take_frame(Frame frame) {
  if (frame.size > kMostFrameBytes) throw LinkError("the server sent too long a message");
  if (frame.kind != Frame::kReply && frame.kind != Frame::kPulse) {
    recorder_.add({.bytes_received = static_cast<std::int64_t>(sizeof frame + frame.size)});
  }
  if (frame.kind == Frame::kData) return land(frame);
  body_.resize(frame.size);
  reader_.read(body_);
  if (frame.kind == Frame::kPulse) return;
  if (frame.kind == Frame::kRemark) return remark(body_);
  if (frame.kind == Frame::kOutput) {
    std::fwrite(body_.data(), 1, body_.size(), stdout);
    return;
  }
  const Lock lock(mutex_);
  if (frame.kind == Frame::kReply && answers_.contains(frame.token)) {
    answers_[frame.token] = {true, body_};
  } else if (frame.kind == Frame::kErrand && errands_.contains(frame.token)) {
    std::string_view body = body_;
    const auto status = static_cast<cudaError_t>(take<int>(body));
    due_.push_back({frame.token, status, std::move(errands_.extract(frame.token).mapped())});
    has_due_errand_.notify_one();
  } else {
    throw LinkError("the server sent what nobody asked for");
  }
}

void Connection::land(Frame frame) {
  Lock lock(mutex_);
  const auto found = landings_.find(frame.token);
  if (found == landings_.end() ||
      (frame.size != 0 && frame.size != found->second.width * found->second.count)) {
    throw LinkError("the server sent data that nobody asked for");
  }
  const HostRows rows = found->second;
  is_landing_ = rows.start != nullptr;
  lock.unlock();
  if (!rows.start) {
    body_.resize(frame.size);
    reader_.read(body_);
  } else if (rows.is_packed()) {
    reader_.read({rows.start, frame.size});
  } else if (frame.size != 0) {
    for (std::size_t row = 0; row < rows.count; ++row) {
      reader_.read({rows.start + row * rows.pitch, rows.width});
    }
  }
  lock.lock();
  landings_.erase(frame.token);
}

void Connection::read_when_nobody_does() {
  for (Lock lock(mutex_); !is_lost_;) {
    const std::uint64_t frames = frames_;
    const bool is_needed = needs_reader_.wait_for(lock, std::chrono::seconds(1), [&] {
      return expects_frames() && !is_reading_ && listeners_ == 0;
    });
    // Taking the pulse is what frees a thread that is stuck in a write to a dead server.
    if (!is_lost_ && !is_reading_ && (is_needed || frames == frames_)) read_frame(lock);
  }
}

void Connection::run_errands() {
  this_thread().is_in_callback = true;
  std::string scratch;
  for (Lock lock(mutex_);;) {
    has_due_errand_.wait(lock, [&] { return !due_.empty(); });
    const DueErrand due = std::move(due_.front());
    due_.pop_front();
    lock.unlock();
    std::string_view data;
    if (due.errand.callback) {
      due.errand.callback(due.status);
    } else if (due.status == cudaSuccess) {
      data = due.errand.upload.packed(scratch);
    }
    {
      const Lock sending(send_mutex_);
      // Counted down before the stream goes on, and so before any wait for it ends.
      lock.lock();
      callbacks_ -= due.errand.callback != nullptr;
      open_errands_ -= data.empty();
      lock.unlock();
      write({bytes_of(Frame{Frame::kResume, due.token, static_cast<std::uint32_t>(data.size())}),
             data});
    }
    lock.lock();
    open_errands_ -= !data.empty();
  }
}

}  // namespace gantry::cuda::client
