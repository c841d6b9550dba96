#include "tests/cost/harness/relay.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <deque>

#include "core/base/error.h"

namespace gantry::testing {
namespace {

constexpr std::size_t kPiece = 128 << 10;
/// In seconds: how much may queue before the link, so that a late thread does not leave it idle.
constexpr double kLongestQueue = 0.01;

double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

sockaddr_in loopback(int port) { return {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}}; }

/// Accepted sockets inherit the option.
Descriptor prompt_socket() {
  Descriptor made(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const int yes = 1;
  setsockopt(made.get(), IPPROTO_TCP, TCP_NODELAY, &yes, sizeof yes);
  return made;
}

/// One direction, until it ends or `stop` is set.
void carry(const Descriptor& from, const Descriptor& to, const cost::Link& link,
           const Descriptor& stop) {
  struct Piece {
    double due;
    std::string bytes;
  };
  // The kernel would otherwise add up to 50 us to each sleep.
  prctl(PR_SET_TIMERSLACK, 1);
  std::deque<Piece> queue;
  std::vector<char> buffer(kPiece);
  double free_at = 0;
  for (bool is_open = true; is_open || !queue.empty();) {
    const double time = now();
    const bool is_due = !queue.empty() && queue.front().due <= time;
    const bool has_room = is_open && !is_due && free_at - time < kLongestQueue;
    std::array<pollfd, 3> polled{{{stop.get(), POLLIN, 0},
                                  {has_room ? from.get() : -1, POLLIN, 0},
                                  {is_due ? to.get() : -1, POLLOUT, 0}}};
    double wait = queue.empty() || is_due ? 1 : queue.front().due - time;
    if (is_open && !is_due && !has_room) wait = std::min(wait, free_at - time - kLongestQueue / 2);
    const timespec timeout{std::lround(std::floor(wait)),
                           static_cast<long>(std::fmod(wait, 1) * 1e9)};
    ppoll(polled.data(), polled.size(), &timeout, nullptr);
    if (polled[0].revents) return;
    if (polled[1].revents) {
      const ssize_t size = recv(from.get(), buffer.data(), buffer.size(), 0);
      is_open = size > 0;
      if (!is_open) continue;
      free_at = std::max(free_at, now()) + size / link.bandwidth;
      queue.emplace_back(free_at + link.latency, std::string(buffer.data(), size));
    } else if (polled[2].revents) {
      std::string& bytes = queue.front().bytes;
      const ssize_t size = send(to.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
      if (size < 0 && errno != EAGAIN) break;
      if (bytes.erase(0, std::max<ssize_t>(size, 0)).empty()) queue.pop_front();
    }
  }
  shutdown(to.get(), SHUT_WR);
}

}  // namespace

Descriptor listen_on_loopback(int& port) {
  Descriptor listener = prompt_socket();
  sockaddr_in address = loopback(0);
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  if (bind(listener.get(), generic, size) != 0 || listen(listener.get(), 1) != 0 ||
      getsockname(listener.get(), generic, &size) != 0) {
    throw Error("Cannot listen on loopback: {}.", last_system_error());
  }
  port = ntohs(address.sin_port);
  return listener;
}

Descriptor dial_loopback(int port) {
  Descriptor dialled = prompt_socket();
  const sockaddr_in address = loopback(port);
  if (connect(dialled.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
    return {};
  }
  return dialled;
}

Relay::Relay(int target, const cost::Link& link) : stop_(eventfd(0, EFD_CLOEXEC)) {
  listener_ = listen_on_loopback(port_);
  thread_ = std::jthread([this, target, link] {
    const Descriptor client(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC));
    const Descriptor server = client ? dial_loopback(target) : Descriptor();
    if (!server) return;
    // TCP's own handshake, which the kernel has answered at once.
    std::this_thread::sleep_for(std::chrono::duration<double>(2 * link.latency));
    const std::jthread back([&] { carry(server, client, link, stop_); });
    carry(client, server, link, stop_);
  });
}

Relay::~Relay() {
  shutdown(listener_.get(), SHUT_RDWR);
  eventfd_write(stop_.get(), 1);
}

}  // namespace gantry::testing
