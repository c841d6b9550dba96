#include "remote/exec/network.h"

#include <netdb.h>
#include <sys/socket.h>
#include <sys/time.h>

#include <memory>

#include "core/base/descriptor.h"

namespace gantry::remote {
namespace {

/// `call` is bind or connect.
bool succeeds(int (*call)(int, const sockaddr*, socklen_t), const std::string& address,
              const std::string& port) {
  addrinfo wanted{}, *found = nullptr;
  wanted.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV;
  wanted.ai_socktype = SOCK_STREAM;
  if (getaddrinfo(address.c_str(), port.c_str(), &wanted, &found) != 0) return false;
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, freeaddrinfo);
  const Descriptor end(socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
  // Long enough for one lost packet to be sent again.
  constexpr timeval kPatience{1, 500'000};
  setsockopt(end.get(), SOL_SOCKET, SO_SNDTIMEO, &kPatience, sizeof kPatience);
  return call(end.get(), found->ai_addr, found->ai_addrlen) == 0;
}

}  // namespace

bool is_own_address(const std::string& address) { return succeeds(bind, address, "0"); }

bool accepts_connections(const std::string& address, const std::string& port) {
  return succeeds(connect, address, port);
}

}  // namespace gantry::remote
