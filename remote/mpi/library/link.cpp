#include "remote/mpi/library/link.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>

/// From glibc 2.32 on.
extern "C" [[gnu::weak]] char __libc_single_threaded;  // NOLINT(readability-identifier-naming)

namespace gantry::mpi {
namespace {

struct Place {
  int socket = -1, rank = 0, size = 1;
};
Place place;

std::array<char, 1 << 16> buffer;
std::size_t buffer_start = 0, buffer_end = 0;

int number_in(const char* variable, int otherwise) {
  const char* text = std::getenv(variable);
  return text ? static_cast<int>(std::strtol(text, nullptr, 10)) : otherwise;
}

[[gnu::constructor]] void find_place() {
  place = {number_in(kSocketVariable, -1), number_in(kRankVariable, 0),
           number_in(kSizeVariable, 1)};
  struct stat status{};
  if (fstat(place.socket, &status) != 0 || !S_ISSOCK(status.st_mode)) {
    place.socket = -1;
    return;
  }
  // Open MPI gives ranks a terminal, so programs count on each line leaving at once.
  setvbuf(stdout, nullptr, _IOLBF, 0);
}

[[noreturn]] void lose_host() {
  std::fputs(
      "This MPI library cannot reach its host. Start the program with `gantry mpirun`, and through "
      "no wrapper that closes descriptors.\n",
      stderr);
  _exit(1);
}

std::size_t read_some(char* into, std::size_t bytes) {
  const ssize_t count = TEMP_FAILURE_RETRY(read(place.socket, into, bytes));
  if (count < 0 && errno == EFAULT) std::raise(SIGSEGV);
  if (count <= 0) lose_host();
  return count;
}

iovec part_of(std::span<const std::byte> bytes) {
  return {const_cast<std::byte*>(bytes.data()), bytes.size()};
}

}  // namespace

const char* current_call = "";

int world_rank() { return place.rank; }
int world_size() { return place.size; }

void tell(Frame::Kind kind, int number, std::span<const std::byte> head,
          std::span<const std::byte> rest) {
  // Not sooner: a program that links MPI may yet replace itself with another.
  if (kind == Frame::Kind::init) fcntl(place.socket, F_SETFD, FD_CLOEXEC);
  const bool has_threads = &__libc_single_threaded == nullptr || __libc_single_threaded == 0;
  Frame frame{kind, has_threads, number, head.size() + rest.size()};
  std::string_view(current_call).copy(frame.call.data(), frame.call.size() - 1);

  std::array parts{iovec{&frame, sizeof frame}, part_of(head), part_of(rest)};
  msghdr message{};
  message.msg_iov = parts.data();
  message.msg_iovlen = parts.size();
  for (std::size_t left = sizeof frame + frame.bytes; left > 0;) {
    ssize_t count = TEMP_FAILURE_RETRY(sendmsg(place.socket, &message, MSG_NOSIGNAL));
    // The program's buffer is not all there. It would have crashed in a copy, and so it does here.
    if (count < 0 && errno == EFAULT) std::raise(SIGSEGV);
    if (count < 0) lose_host();
    left -= count;
    for (iovec& part : parts) {
      const std::size_t done = std::min<std::size_t>(count, part.iov_len);
      part = {static_cast<char*>(part.iov_base) + done, part.iov_len - done};
      count -= done;
    }
  }
}

void hear(void* into, std::size_t bytes) {
  for (char* next = static_cast<char*>(into); bytes > 0;) {
    std::size_t count = std::min(bytes, buffer_end - buffer_start);
    if (count > 0) {
      std::memcpy(next, buffer.data() + buffer_start, count);
      buffer_start += count;
    } else if (bytes >= buffer.size()) {
      count = read_some(next, bytes);
    } else {
      buffer_start = 0;
      buffer_end = read_some(buffer.data(), buffer.size());
    }
    next += count;
    bytes -= count;
  }
}

void stop(int code, std::string_view text) {
  std::fflush(nullptr);
  tell(Frame::Kind::abort, code, std::as_bytes(std::span(text)));
  _exit(code);
}

}  // namespace gantry::mpi
