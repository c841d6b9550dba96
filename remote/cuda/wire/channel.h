// Bytes both ways between a client and its server. This folder is linked into users' programs, and
// so uses nothing of core, which would bring shared libraries along.
#pragma once

#include <chrono>
#include <initializer_list>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace gantry::cuda {

using Clock = std::chrono::steady_clock;

/// The other end is gone or silent, or has broken the protocol. The text is a clause.
struct LinkError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// What `errno` says.
LinkError system_failure();

/// Whole seconds that a read may go without a byte. They are counted one by one, so that a process
/// that was stopped does not blame the other end when it wakes.
struct Patience {
  int seconds = 0;  ///< 0 is for ever.

  /// Throws once `silent_seconds` is too many.
  void check(int silent_seconds) const;
};

/// Zero where a spinning thread would take its core from the one that it waits for.
Clock::duration spin_time();

/// Looks at `is_ready` for a moment, since being put to sleep and woken takes as long as a reply.
template <class Condition>
bool spin_until(Condition is_ready) {
  if (is_ready()) return true;
  for (const auto end = Clock::now() + spin_time(); Clock::now() < end;) {
    if (is_ready()) return true;
  }
  return false;
}

/// One thread may read while another writes. Failures are LinkErrors.
class Channel {
 public:
  virtual ~Channel() = default;
  /// Gives at least one byte.
  virtual std::size_t read_some(std::span<char> buffer) = 0;
  virtual void write(std::initializer_list<std::string_view> parts) = 0;
  /// Ends reads and writes, from any thread.
  virtual void shut_down() = 0;
  virtual void set_patience(Patience patience) = 0;
};

/// Reads exact amounts, with few system calls for small ones and no extra copy for large ones.
class Reader {
 public:
  explicit Reader(Channel& channel) : channel_(channel) {}
  void read(std::span<char> bytes);

  template <class Value>
  Value read() {
    Value value;
    read({reinterpret_cast<char*>(&value), sizeof value});
    return value;
  }

 private:
  Channel& channel_;
  std::vector<char> buffer_ = std::vector<char>(4096);
  std::span<char> unread_;
};

/// Over sockets or pipes, which stay the caller's to close.
std::unique_ptr<Channel> plain_channel(int input, int output);

/// A file that lies in memory and has no name.
int memory_file();

/// The server makes the memory and hands it over the Unix socket, which then only tells each end
/// whether the other lives.
std::unique_ptr<Channel> offer_shared_memory(int socket);
std::unique_ptr<Channel> accept_shared_memory(int socket, Patience patience);

/// 256 random bits, in hexadecimal.
std::string new_key();

enum class Role { kClient, kServer };
/// TLS 1.3 with a pre-shared key and a fresh key exchange. Throws unless both ends have `key`.
std::unique_ptr<Channel> secure_channel(int socket, const std::string& key, Role role,
                                        Patience patience);
/// What TCP and TLS take before the first request.
inline constexpr int kSecureRoundTrips = 3;

}  // namespace gantry::cuda
