#include "remote/mpi/host/input.h"

#include <fcntl.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "core/base/error.h"
#include "remote/stream/ends.h"

namespace gantry::mpi {

void Input::add(std::string_view text) {
  const std::scoped_lock lock(mutex_);
  if (text.empty()) {
    has_ended_ = true;
  } else {
    tape_.append(Parcel{{.bytes = text.size()}, std::make_shared<const std::string>(text)});
    is_owed_ = true;
  }
}

int Input::open(int epoll, std::uint64_t key) {
  const std::scoped_lock lock(mutex_);
  remote::Pipe pipe;
  if (!pipe.reading) throw Error("Its standard input cannot be made: {}.", last_system_error());
  reading_ = std::move(pipe.reading);
  writing_ = std::move(pipe.writing);
  position_ = {};
  unwritten_.clear();
  fcntl(writing_.get(), F_SETFL, O_NONBLOCK);
  epoll_event event{EPOLLOUT | EPOLLET, {.u64 = key}};
  epoll_ctl(epoll, EPOLL_CTL_ADD, writing_.get(), &event);
  return reading_.get();
}

bool Input::feed(bool forgets) {
  const std::scoped_lock lock(mutex_);
  if (!writing_) return false;
  while (true) {
    if (unwritten_.empty()) {
      const auto record = tape_.read(position_);
      if (!record) break;
      unwritten_ = *std::get<Parcel>(*record).open().payload;
      if (forgets) tape_.forget_before(position_);
    }
    const ssize_t count = write(writing_.get(), unwritten_.data(), unwritten_.size());
    if (count < 0) return false;
    unwritten_.erase(0, count);
  }
  if (has_ended_) writing_ = {};
  return std::exchange(is_owed_, false);
}

}  // namespace gantry::mpi
