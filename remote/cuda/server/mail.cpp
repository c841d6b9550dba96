#include "remote/cuda/server/mail.h"

#include <fmt/format.h>
#include <unistd.h>

namespace gantry::cuda::server {
namespace {

constexpr std::size_t kMostKeptBytes = 1 << 30;
constexpr std::chrono::seconds kPatienceWhenFull{30};

}  // namespace

void Outbox::add(Frame::Kind kind, std::uint32_t token, std::string_view body) {
  const std::lock_guard lock(mutex_);
  held_ += bytes_of(Frame{kind, token, static_cast<std::uint32_t>(body.size())});
  if (held_.size() + body.size() > kSmallCopyBytes) return write(body);
  held_ += body;
}

void Outbox::flush() {
  const std::lock_guard lock(mutex_);
  if (!held_.empty()) write({});
}

void Outbox::write(std::string_view large) {
  const auto start = Clock::now();
  try {
    channel_.write({held_, large});
  } catch (const LinkError&) {
    _exit(0);
  }
  held_.clear();
  time_writing_ += (Clock::now() - start).count();
}

void Outbox::break_off(std::string_view cause) {
  const std::string sentence = fmt::format("The CUDA server gives up on its client: {}.", cause);
  fmt::print(stderr, "gantry: {}\n", sentence);
  // A client that has stopped reading must not keep the GPU.
  alarm(2);
  add(Frame::kRemark, 0, sentence);
  flush();
  _exit(1);
}

Inbox::Message Inbox::read(Lock& lock, std::span<char> room, std::string& body) {
  is_reading_ = true;
  lock.unlock();
  Frame frame{};
  try {
    frame = reader_.read<Frame>();
    if (frame.kind > Frame::kResume) outbox_.break_off("a message is of an unknown kind");
    if (frame.size > (frame.kind == Frame::kRequests ? kMostFrameBytes : kPieceBytes)) {
      outbox_.break_off("a message is too long");
    }
    if (frame.kind != Frame::kPiece) room = {};
    if (frame.kind == Frame::kResume) {
      const Lock looking(mutex_);
      if (awaited_.contains(frame.token)) room = awaited_[frame.token];
    }
    if (room.size() < frame.size) {
      // It only grows, so that it is not cleared for each batch.
      if (body.size() < frame.size) body.resize(frame.size);
      room = body;
    }
    reader_.read(room.first(frame.size));
  } catch (const LinkError&) {
    _exit(0);
  }
  lock.lock();
  is_reading_ = false;
  if (frame.kind == Frame::kResume) awaited_.erase(frame.token);
  changed_.notify_all();
  return {frame, {room.data(), frame.size}};
}

Inbox::Message Inbox::next(std::span<char> room) {
  for (Lock lock(mutex_);;) {
    changed_.wait(lock, [&] { return !kept_.empty() || !is_reading_; });
    if (!kept_.empty()) {
      const Frame frame = kept_.front().first;
      body_ = std::move(kept_.front().second);
      kept_.pop_front();
      kept_bytes_ -= sizeof kept_.front() + body_.size();
      changed_.notify_all();
      return {frame, body_};
    }
    const Message message = read(lock, room, body_);
    if (message.frame.kind != Frame::kResume) return message;
  }
}

void Inbox::await_errand(std::uint32_t token, std::span<char> room,
                         const std::function<void()>& announce) {
  Lock lock(mutex_);
  if (!awaited_.emplace(token, room).second) outbox_.break_off("two errands have one number");
  announce();
  while (awaited_.contains(token)) {
    if (is_reading_) {
      changed_.wait(lock);
    } else if (kept_bytes_ > kMostKeptBytes) {
      if (changed_.wait_for(lock, kPatienceWhenFull) == std::cv_status::timeout) {
        outbox_.break_off("more than 1 GiB of calls is held up by a host callback");
      }
    } else {
      std::string body;
      const Frame frame = read(lock, {}, body).frame;
      if (frame.kind == Frame::kResume) continue;
      kept_bytes_ += sizeof kept_.front() + body.size();
      kept_.emplace_back(frame, std::move(body));
    }
  }
}

}  // namespace gantry::cuda::server
