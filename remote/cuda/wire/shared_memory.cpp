// A ring each way in memory that both processes map. An end that finds nothing to do sleeps on a
// futex, and the other makes a system call only to wake it.
#include <fcntl.h>
#include <linux/futex.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <cstring>

#include "remote/cuda/wire/channel.h"

namespace gantry::cuda {
namespace {

constexpr std::uint32_t kRingBytes = 4 << 20;
/// The other end can start on one step while this one copies the next.
constexpr std::uint32_t kStepBytes = 256 << 10;
constexpr int kNapsPerSecond = 10;

// The C library that Gantry is built against is older than these parts of Linux 3.17.
constexpr long kMemfdCreate = 319;
constexpr unsigned kCloseOnExec = 1, kAllowSealing = 2;
constexpr int kAddSeals = 1033, kSealShrink = 2;

/// Bytes so far, modulo 2^32. It has a cache line to itself.
struct alignas(64) Counter {
  std::atomic<std::uint32_t> bytes, has_sleeper;

  void advance(std::uint32_t value) {
    bytes = value;
    if (has_sleeper && has_sleeper.exchange(0)) syscall(SYS_futex, &bytes, FUTEX_WAKE, 1, 0, 0, 0);
  }
};

struct Ring {
  Counter written, taken;
  std::array<char, kRingBytes> bytes;
};

using Rings = std::array<Ring, 2>;

class SharedMemoryChannel final : public Channel {
 public:
  /// Closes `memory`.
  SharedMemoryChannel(int socket, int memory, Role role) : socket_(socket) {
    struct stat status{};
    const bool is_whole = fstat(memory, &status) == 0 && status.st_size == sizeof(Rings);
    void* const mapped =
        mmap(nullptr, sizeof(Rings), PROT_READ | PROT_WRITE, MAP_SHARED, memory, 0);
    close(memory);
    if (!is_whole || mapped == MAP_FAILED) throw LinkError("the shared memory cannot be mapped");
    rings_ = static_cast<Rings*>(mapped);
    inward_ = &(*rings_)[role == Role::kClient];
    outward_ = &(*rings_)[role != Role::kClient];
  }
  ~SharedMemoryChannel() override { munmap(rings_, sizeof(Rings)); }

  // The other end can write anything to the counters, so they only ever bound a step.
  std::size_t read_some(std::span<char> buffer) override {
    const std::uint32_t ready = await_other_than(inward_->written, taken_, patience_) - taken_;
    const std::size_t count = step(taken_, ready, buffer.size());
    std::memcpy(buffer.data(), &inward_->bytes[taken_ % kRingBytes], count);
    inward_->taken.advance(taken_ += count);
    return count;
  }

  void write(std::initializer_list<std::string_view> parts) override {
    // Writes that find room never sleep, and so would never learn that the reader has died.
    if (const auto now = Clock::now(); now > next_look_) {
      next_look_ = now + std::chrono::milliseconds(1000 / kNapsPerSecond);
      check_other_end();
    }
    for (std::string_view part : parts) {
      while (!part.empty()) {
        const std::uint32_t full = written_ - kRingBytes;
        if (outward_->taken.bytes == full) outward_->written.advance(written_);
        const std::uint32_t room = await_other_than(outward_->taken, full, {}) - full;
        const std::size_t count = step(written_, room, part.size());
        std::memcpy(&outward_->bytes[written_ % kRingBytes], part.data(), count);
        part.remove_prefix(count);
        written_ += count;
        if (count == kStepBytes) outward_->written.advance(written_);
      }
    }
    outward_->written.advance(written_);
  }

  void shut_down() override { shutdown(socket_, SHUT_RDWR); }
  void set_patience(Patience patience) override { patience_ = patience; }

 private:
  static std::size_t step(std::uint32_t position, std::size_t possible, std::size_t wanted) {
    return std::min<std::size_t>(
        {possible, wanted, kStepBytes, kRingBytes - position % kRingBytes});
  }

  void check_other_end() const {
    pollfd end{socket_, POLLRDHUP, 0};
    if (poll(&end, 1, 0) > 0) throw LinkError("the other end has gone");
  }

  std::uint32_t await_other_than(Counter& counter, std::uint32_t old, Patience patience) const {
    std::uint32_t value = old;
    const auto has_moved = [&] { return (value = counter.bytes) != old; };
    if (spin_until(has_moved)) return value;
    for (int naps = 0;;) {
      counter.has_sleeper = 1;
      const timespec nap{0, 1'000'000'000 / kNapsPerSecond};
      const bool has_napped =
          syscall(SYS_futex, &counter.bytes, FUTEX_WAIT, old, &nap, 0, 0) != 0 &&
          errno == ETIMEDOUT;
      if (has_moved()) return value;
      check_other_end();
      if (has_napped) patience.check(++naps / kNapsPerSecond);
    }
  }

  int socket_;
  Rings* rings_;
  Ring *inward_, *outward_;
  std::uint32_t taken_ = 0, written_ = 0;
  Clock::time_point next_look_;
  Patience patience_;
};

/// One byte with one descriptor.
struct Handover {
  Handover() {
    message.msg_iov = &piece;
    message.msg_iovlen = 1;
    message.msg_control = control.data();
    message.msg_controllen = control.size();
  }

  char byte = 0;
  iovec piece{&byte, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr message{};
};

}  // namespace

int memory_file() {
  const int file = syscall(kMemfdCreate, "gantry-cuda", kCloseOnExec | kAllowSealing);
  if (file < 0) throw system_failure();
  return file;
}

std::unique_ptr<Channel> offer_shared_memory(int socket) {
  const int memory = memory_file();
  if (ftruncate(memory, sizeof(Rings)) != 0 || fcntl(memory, kAddSeals, kSealShrink) != 0) {
    throw system_failure();
  }
  Handover handover;
  cmsghdr* const header = CMSG_FIRSTHDR(&handover.message);
  header->cmsg_len = CMSG_LEN(sizeof memory);
  header->cmsg_level = SOL_SOCKET;
  header->cmsg_type = SCM_RIGHTS;
  std::memcpy(CMSG_DATA(header), &memory, sizeof memory);
  if (sendmsg(socket, &handover.message, MSG_NOSIGNAL) != 1) throw system_failure();
  return std::make_unique<SharedMemoryChannel>(socket, memory, Role::kServer);
}

std::unique_ptr<Channel> accept_shared_memory(int socket, Patience patience) {
  Handover handover;
  for (int silent_seconds = 0;
       recvmsg(socket, &handover.message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC) < 0;) {
    if (errno != EAGAIN && errno != EINTR) throw system_failure();
    pollfd wanted{socket, POLLIN, 0};
    if (poll(&wanted, 1, 1000) == 0) patience.check(++silent_seconds);
  }
  const cmsghdr* const header = CMSG_FIRSTHDR(&handover.message);
  if (!header || header->cmsg_type != SCM_RIGHTS) throw LinkError("no shared memory was offered");
  int memory = -1;
  std::memcpy(&memory, CMSG_DATA(header), sizeof memory);
  auto channel = std::make_unique<SharedMemoryChannel>(socket, memory, Role::kClient);
  channel->set_patience(patience);
  return channel;
}

}  // namespace gantry::cuda
