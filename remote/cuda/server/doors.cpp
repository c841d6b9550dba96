#include "remote/cuda/server/doors.h"

#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <list>
#include <mutex>
#include <thread>

#include "core/base/descriptor.h"
#include "core/base/error.h"
#include "remote/cuda/setup.h"
#include "remote/cuda/wire/protocol.h"

namespace gantry::cuda::server {
namespace {

/// Strangers cannot keep the client out by being slow: the oldest handshake makes way for a new
/// one.
constexpr std::size_t kMostHandshakes = 64;
constexpr Patience kHandshakePatience{10};
/// The pulse is then unanswered, as when the client's machine is off. A program that stays stopped
/// for this long in the middle of a download looks the same.
constexpr unsigned kUnacknowledgedMilliseconds = 10 * 60 * 1000;

/// The client's socket stays open until the process exits.
int keep_open(Descriptor socket) {
  static auto* const kept = new Descriptor;
  return (*kept = std::move(socket)).get();
}

void announce(std::string_view ticket) {
  fmt::print("{}{}\n", kReadyMark, ticket);
  std::fflush(stdout);
}

/// False once standard input has ended, which is how whoever started this server calls it off.
bool is_still_wanted() {
  std::array<char, 256> ignored;
  const ssize_t count = read(STDIN_FILENO, ignored.data(), ignored.size());
  return count > 0 || (count < 0 && (errno == EINTR || errno == EAGAIN));
}

void exit_when_called_off() {
  std::thread([] {
    for (pollfd input{STDIN_FILENO, POLLIN, 0}; poll(&input, 1, -1) < 0 || is_still_wanted();) {
    }
    _exit(0);
  }).detach();
}

/// Empty when the server is called off, or `listener` is shut down.
Descriptor next_caller(const Descriptor& listener) {
  for (;;) {
    std::array<pollfd, 2> files{{{listener.get(), POLLIN, 0}, {STDIN_FILENO, POLLIN, 0}}};
    if (poll(files.data(), files.size(), -1) < 0) continue;
    if ((files[1].revents && !is_still_wanted()) || (files[0].revents & POLLHUP)) return {};
    if (Descriptor caller{accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC)}) return caller;
  }
}

/// Reads no further than the greeting. Empty if the other end leaves first.
std::optional<Greeting> greeting_on(Channel& channel) {
  Greeting greeting{};
  try {
    for (std::span<char> rest = greeting; !rest.empty();)
      rest = rest.subspan(channel.read_some(rest));
  } catch (const LinkError&) {
    return std::nullopt;
  }
  if (greeting == kPlainGreeting || greeting == kSharedMemoryGreeting) return greeting;
  throw Error(
      "The CUDA server's client is not Gantry's CUDA runtime of this version. Install the "
      "same Gantry on both sides.");
}

Descriptor listen_on(const sockaddr* address, socklen_t size) {
  Descriptor listener(socket(address->sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  const mode_t mask = umask(S_IRWXG | S_IRWXO);
  const bool listens = listener && bind(listener.get(), address, size) == 0 &&
                       listen(listener.get(), kMostHandshakes) == 0;
  umask(mask);
  return listens ? std::move(listener) : Descriptor();
}

Descriptor listen_at(const std::string& host) {
  addrinfo wanted{}, *found = nullptr;
  wanted.ai_socktype = SOCK_STREAM;
  const int error = getaddrinfo(host.c_str(), "0", &wanted, &found);
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(found, freeaddrinfo);
  for (; found; found = found->ai_next) {
    if (Descriptor listener = listen_on(found->ai_addr, found->ai_addrlen)) return listener;
  }
  throw Error("The CUDA server cannot listen on `{}`: {}. Give one of this machine's addresses.",
              host, error ? gai_strerror(error) : last_system_error());
}

std::string port_of(const Descriptor& listener) {
  sockaddr_storage address{};
  socklen_t size = sizeof address;
  std::array<char, NI_MAXSERV> port{};
  getsockname(listener.get(), reinterpret_cast<sockaddr*>(&address), &size);
  getnameinfo(reinterpret_cast<sockaddr*>(&address), size, nullptr, 0, port.data(), port.size(),
              NI_NUMERICSERV);
  return port.data();
}

/// One caller's attempt to prove that it has the key. A success shuts the listener down.
class Handshake {
 public:
  Handshake(Descriptor caller, const std::string& key, const Descriptor& listener)
      : socket_(std::move(caller)), thread_([this, &key, &listener] {
          try {
            auto channel = secure_channel(socket_.get(), key, Role::kServer, kHandshakePatience);
            if (greeting_on(*channel) != kPlainGreeting) throw LinkError("no greeting");
            const std::lock_guard lock(mutex_);
            channel_ = std::move(channel);
            shutdown(listener.get(), SHUT_RDWR);
          } catch (const std::runtime_error&) {
            shutdown(socket_.get(), SHUT_RDWR);
          }
        }) {}

  ~Handshake() {
    if (socket_) shutdown(socket_.get(), SHUT_RDWR);
    thread_.join();
  }

  bool has_succeeded() {
    const std::lock_guard lock(mutex_);
    return channel_ != nullptr;
  }

  std::unique_ptr<Channel> take() {
    setsockopt(socket_.get(), IPPROTO_TCP, TCP_USER_TIMEOUT, &kUnacknowledgedMilliseconds,
               sizeof kUnacknowledgedMilliseconds);
    keep_open(std::move(socket_));
    channel_->set_patience({});
    return std::move(channel_);
  }

 private:
  Descriptor socket_;
  std::mutex mutex_;
  std::unique_ptr<Channel> channel_;
  std::thread thread_;
};

}  // namespace

std::unique_ptr<Channel> meet_on(int input, int output) {
  std::unique_ptr<Channel> channel = plain_channel(input, output);
  const std::optional<Greeting> greeting = greeting_on(*channel);
  if (!greeting) return nullptr;
  if (greeting == kPlainGreeting) return channel;
  try {
    return offer_shared_memory(output);
  } catch (const LinkError& error) {
    throw Error("The CUDA server cannot share memory with its client: {}. Use a stream.",
                error.what());
  }
}

std::unique_ptr<Channel> meet_at_socket(const std::filesystem::path& path) {
  sockaddr_un address{AF_UNIX, {}};
  errno = ENAMETOOLONG;
  Descriptor listener;
  if (path.native().copy(address.sun_path, sizeof address.sun_path) < sizeof address.sun_path) {
    listener = listen_on(reinterpret_cast<sockaddr*>(&address), sizeof address);
  }
  if (!listener) {
    throw Error("The CUDA server cannot listen on `{}`: {}. Choose another path.", path.string(),
                last_system_error());
  }
  announce("");
  Descriptor caller = next_caller(listener);
  unlink(path.c_str());
  listener = {};
  if (!caller) return nullptr;
  exit_when_called_off();
  const int socket = keep_open(std::move(caller));
  return meet_on(socket, socket);
}

std::unique_ptr<Channel> meet_over_tcp(const std::string& host) {
  const Descriptor listener = listen_at(host);
  const std::string key = new_key();
  announce(port_of(listener) + ":" + key);
  std::list<Handshake> handshakes;
  while (Descriptor caller = next_caller(listener)) {
    if (handshakes.size() == kMostHandshakes) {
      if (handshakes.front().has_succeeded()) break;
      handshakes.pop_front();
    }
    handshakes.emplace_back(std::move(caller), key, listener);
  }
  const auto client = std::ranges::find_if(handshakes, &Handshake::has_succeeded);
  if (client == handshakes.end()) return nullptr;
  exit_when_called_off();
  return client->take();
}

}  // namespace gantry::cuda::server
