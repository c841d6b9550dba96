#include "remote/cuda/client/dial.h"

#include <fcntl.h>
#include <netdb.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <charconv>
#include <cstdlib>

#include "remote/cuda/setup.h"
#include "remote/cuda/wire/protocol.h"

namespace gantry::cuda::client {
namespace {

constexpr int kDefaultPatienceSeconds = 30;
/// The server's pulse must fit in with room to spare.
constexpr int kLeastPatienceSeconds = 2;

LinkError malformed() { return LinkError(std::string(kServersVariable) + " is malformed"); }

Patience chosen_patience() {
  const char* const text = std::getenv(kPatienceVariable);
  const int seconds = text ? static_cast<int>(std::strtol(text, nullptr, 10)) : 0;
  return {seconds > 0 ? std::max(seconds, kLeastPatienceSeconds) : kDefaultPatienceSeconds};
}

bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::string take_last_field(std::string_view& text) {
  const std::size_t colon = text.rfind(':');
  if (colon == text.npos) throw malformed();
  std::string field(text.substr(colon + 1));
  text = text.substr(0, colon);
  return field;
}

int adopt(std::string_view number_and_inode) {
  int socket = -1;
  std::from_chars(number_and_inode.begin(), number_and_inode.end(), socket);
  if (inherited_address(socket) != "fd:" + std::string(number_and_inode)) {
    throw LinkError("its socket was not passed on to this process");
  }
  fcntl(socket, F_SETFD, FD_CLOEXEC);
  return socket;
}

/// -1 with `errno` set when it fails.
int connect_to(const sockaddr* address, socklen_t size, Patience patience) {
  const int socket = ::socket(address->sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  if (socket < 0) return -1;
  int error = connect(socket, address, size) == 0 ? 0 : errno;
  if (error == EINPROGRESS) {
    pollfd wanted{socket, POLLOUT, 0};
    socklen_t length = sizeof error;
    error = ETIMEDOUT;
    if (TEMP_FAILURE_RETRY(poll(&wanted, 1, std::min(patience.seconds, 3600) * 1000)) > 0) {
      getsockopt(socket, SOL_SOCKET, SO_ERROR, &error, &length);
    }
  }
  if (error == 0) return socket;
  close(socket);
  errno = error;
  return -1;
}

int connect_unix(std::string_view path, Patience patience) {
  sockaddr_un address{AF_UNIX, {}};
  if (path.size() >= sizeof address.sun_path) throw LinkError("its socket's path is too long");
  path.copy(address.sun_path, path.size());
  const int socket = connect_to(reinterpret_cast<sockaddr*>(&address), sizeof address, patience);
  if (socket < 0) throw system_failure();
  return socket;
}

int connect_tcp(const std::string& host, const std::string& port, Patience patience) {
  addrinfo wanted{}, *found = nullptr;
  wanted.ai_socktype = SOCK_STREAM;
  if (const int error = getaddrinfo(host.c_str(), port.c_str(), &wanted, &found)) {
    throw LinkError(gai_strerror(error));
  }
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(found, freeaddrinfo);
  for (; found; found = found->ai_next) {
    const int socket = connect_to(found->ai_addr, found->ai_addrlen, patience);
    if (socket >= 0) return socket;
  }
  throw system_failure();
}

}  // namespace

Line dial(std::string_view address) {
  const Patience patience = chosen_patience();
  const bool shares_memory = take_prefix(address, "shm+");
  Line line;
  if (!shares_memory && take_prefix(address, "tcp:")) {
    const std::string key = take_last_field(address), port = take_last_field(address);
    line.socket = connect_tcp(std::string(address), port, patience);
    line.channel = secure_channel(line.socket, key, Role::kClient, patience);
    line.round_trips = kSecureRoundTrips;
  } else {
    if (take_prefix(address, "fd:")) {
      line.socket = adopt(address);
    } else if (take_prefix(address, "unix:")) {
      line.socket = connect_unix(address, patience);
    } else {
      throw malformed();
    }
    line.channel = plain_channel(line.socket, line.socket);
    line.channel->set_patience(patience);
  }
  line.channel->write({bytes_of(shares_memory ? kSharedMemoryGreeting : kPlainGreeting)});
  if (shares_memory) {
    line.channel = accept_shared_memory(line.socket, patience);
    line.round_trips = 1;
  }
  return line;
}

}  // namespace gantry::cuda::client
