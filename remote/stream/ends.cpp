#include "remote/stream/ends.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "core/base/error.h"

namespace gantry::remote {

Pipe::Pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return;
  reading = Descriptor(ends[0]);
  writing = Descriptor(ends[1]);
}

bool write_to(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const auto count = TEMP_FAILURE_RETRY(::write(descriptor, bytes.data(), bytes.size()));
    if (count >= 0) {
      bytes.remove_prefix(count);
      continue;
    }
    if (errno != EAGAIN) return false;
    pollfd request{descriptor, POLLOUT, 0};
    poll(&request, 1, -1);
  }
  return true;
}

int readable_input() {
  const int foreground = tcgetpgrp(STDIN_FILENO);
  return foreground < 0 || foreground == getpgrp() ? STDIN_FILENO : -1;
}

}  // namespace gantry::remote
