#include "remote/cuda/wire/channel.h"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <system_error>

namespace gantry::cuda {
namespace {

constexpr int kBufferBytes = 1 << 20;
/// After a read of this size more is on its way, and the core has better things to do than spin.
constexpr int kBulkBytes = 4096;

bool is_socket(int file) {
  struct stat status{};
  return fstat(file, &status) == 0 && S_ISSOCK(status.st_mode);
}

/// False when a second has passed.
bool await(int file, short event) {
  pollfd wanted{file, event, 0};
  return poll(&wanted, 1, 1000) != 0;
}

class PlainChannel final : public Channel {
 public:
  PlainChannel(int input, int output)
      : input_(input), output_(output), has_sockets_(is_socket(input) && is_socket(output)) {
    // TCP sizes its own buffers, unless it is told a size.
    int domain = 0;
    socklen_t size = sizeof domain;
    if (!has_sockets_) {
      for (const int pipe : {input, output}) fcntl(pipe, F_SETPIPE_SZ, kBufferBytes);
    } else if (getsockopt(output, SOL_SOCKET, SO_DOMAIN, &domain, &size) == 0 &&
               domain == AF_UNIX) {
      setsockopt(output, SOL_SOCKET, SO_SNDBUF, &kBufferBytes, sizeof kBufferBytes);
    }
  }

  std::size_t read_some(std::span<char> buffer) override {
    ssize_t count = 0;
    const auto has_read = [&] {
      count = has_sockets_ ? recv(input_, buffer.data(), buffer.size(), MSG_DONTWAIT)
                           : ::read(input_, buffer.data(), buffer.size());
      return count >= 0 || (errno != EAGAIN && errno != EINTR);
    };
    if (!(is_in_bulk_ ? has_read() : spin_until(has_read))) {
      int silent_seconds = 0;
      do {
        if (!await(input_, POLLIN)) patience_.check(++silent_seconds);
      } while (!has_read());
    }
    if (count < 0) throw system_failure();
    if (count == 0) throw LinkError("the other end has gone");
    is_in_bulk_ = count >= kBulkBytes;
    return count;
  }

  void write(std::initializer_list<std::string_view> parts) override {
    pieces_.clear();
    for (const std::string_view part : parts) {
      if (!part.empty()) pieces_.push_back({const_cast<char*>(part.data()), part.size()});
    }
    for (std::span<iovec> left = pieces_; !left.empty();) {
      msghdr message{};
      message.msg_iov = left.data();
      message.msg_iovlen = left.size();
      const ssize_t count = has_sockets_ ? sendmsg(output_, &message, MSG_NOSIGNAL)
                                         : writev(output_, left.data(), left.size());
      if (count < 0) {
        if (errno != EAGAIN && errno != EINTR) throw system_failure();
        await(output_, POLLOUT);
        continue;
      }
      std::size_t done = count;
      for (; !left.empty() && done >= left[0].iov_len; left = left.subspan(1)) {
        done -= left[0].iov_len;
      }
      if (done > 0) left[0] = {static_cast<char*>(left[0].iov_base) + done, left[0].iov_len - done};
    }
  }

  void shut_down() override {
    for (const int socket : {input_, output_}) shutdown(socket, SHUT_RDWR);
  }

  void set_patience(Patience patience) override { patience_ = patience; }

 private:
  int input_, output_;
  bool has_sockets_;
  bool is_in_bulk_ = false;
  Patience patience_;
  std::vector<iovec> pieces_;
};

}  // namespace

LinkError system_failure() { return LinkError(std::generic_category().message(errno)); }

Clock::duration spin_time() {
  static const std::chrono::microseconds kTime = [] {
    cpu_set_t cores;
    const bool has_cores = sched_getaffinity(0, sizeof cores, &cores) != 0 || CPU_COUNT(&cores) > 1;
    return std::chrono::microseconds(has_cores ? 50 : 0);
  }();
  return kTime;
}

void Patience::check(int silent_seconds) const {
  if (seconds > 0 && silent_seconds >= seconds) {
    throw LinkError("nothing has come for " + std::to_string(seconds) + " s");
  }
}

void Reader::read(std::span<char> bytes) {
  while (!bytes.empty()) {
    if (unread_.empty() && bytes.size() >= buffer_.size()) {
      bytes = bytes.subspan(channel_.read_some(bytes));
      continue;
    }
    if (unread_.empty()) unread_ = {buffer_.data(), channel_.read_some(buffer_)};
    const std::size_t count = std::min(bytes.size(), unread_.size());
    std::memcpy(bytes.data(), unread_.data(), count);
    bytes = bytes.subspan(count);
    unread_ = unread_.subspan(count);
  }
}

std::unique_ptr<Channel> plain_channel(int input, int output) {
  return std::make_unique<PlainChannel>(input, output);
}

}  // namespace gantry::cuda
