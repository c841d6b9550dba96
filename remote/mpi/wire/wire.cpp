#include "remote/mpi/wire/wire.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

namespace gantry::mpi {
namespace {

constexpr std::size_t kMostQueued = 16 << 20, kPiece = 1 << 20;

bool is_passing(int error) { return error == EAGAIN || error == EINTR; }

}  // namespace

Wire::Wire(int inward, int outward) : inward_(inward), outward_(outward) {
  for (const int end : {inward, outward}) fcntl(end, F_SETFL, fcntl(end, F_GETFL) | O_NONBLOCK);
}

bool Wire::is_backed_up() const { return is_open_ && out_.size() - written_ > kMostQueued; }

std::array<pollfd, 2> Wire::interests() const {
  return {{{inward_, POLLIN, 0}, {written_ < out_.size() ? outward_ : -1, POLLOUT, 0}}};
}

std::size_t Wire::write() {
  if (written_ == out_.size()) return 0;
  const ssize_t count = ::write(outward_, out_.data() + written_, out_.size() - written_);
  if (count < 0) {
    is_open_ &= is_passing(errno);
    return 0;
  }
  written_ += count;
  if (written_ > out_.size() / 2) out_.erase(0, std::exchange(written_, 0));
  return count;
}

std::size_t Wire::read() {
  if (taken_ > 0) {
    std::memmove(in_.data(), in_.data() + taken_, filled_ - taken_);
    filled_ -= std::exchange(taken_, 0);
  }
  if (in_.size() < filled_ + kPiece) in_.resize(filled_ + kPiece);
  const ssize_t count = ::read(inward_, in_.data() + filled_, in_.size() - filled_);
  if (count <= 0) {
    is_open_ &= count < 0 && is_passing(errno);
    return 0;
  }
  filled_ += count;
  return count;
}

std::optional<std::string_view> Wire::receive() {
  Length length = 0;
  if (filled_ - taken_ < sizeof length) return {};
  std::memcpy(&length, in_.data() + taken_, sizeof length);
  if (filled_ - taken_ - sizeof length < length) return {};
  taken_ += sizeof length + length;
  return std::string_view(in_).substr(taken_ - length, length);
}

}  // namespace gantry::mpi
