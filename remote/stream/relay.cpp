#include "remote/stream/relay.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <thread>
#include <vector>

#include "remote/stream/ends.h"

namespace gantry::remote {
namespace {

/// A piece of a file. sshd's pipes hold only a quarter of one unless they are asked.
constexpr int kBuffer = 256 << 10;

void copy_to_end(int from, int to) {
  std::vector<char> buffer(kBuffer);
  for (;;) {
    const auto count = TEMP_FAILURE_RETRY(::read(from, buffer.data(), buffer.size()));
    if (count <= 0 || !write_to(to, {buffer.data(), static_cast<std::size_t>(count)})) return;
  }
}

}  // namespace

void relay_and_exit(const Descriptor& socket) {
  for (const int end : {STDIN_FILENO, STDOUT_FILENO}) fcntl(end, F_SETPIPE_SZ, kBuffer);
  std::thread([&] {
    copy_to_end(STDIN_FILENO, socket.get());
    shutdown(socket.get(), SHUT_WR);
  }).detach();
  copy_to_end(socket.get(), STDOUT_FILENO);
  _exit(0);
}

}  // namespace gantry::remote
