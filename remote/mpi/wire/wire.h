// Records of any length over a pair of descriptors, for a loop around poll(2). Unlike a
// `remote::Link` it has no thread: on a node, each thread that wakes takes a core from a rank.
#pragma once

#include <poll.h>

#include <array>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>

#include "remote/mpi/wire/records.h"

namespace gantry::mpi {

class Wire {
 public:
  /// Makes both non-blocking, and owns neither. SIGPIPE must be ignored.
  Wire(int inward, int outward);

  /// Only queues it.
  template <class Record>
  void send(const Record& record) {
    const std::size_t start = out_.size();
    out_.append(sizeof(Length), '\0');
    encode(record, out_);
    const Length length = out_.size() - start - sizeof(Length);
    std::memcpy(&out_[start], &length, sizeof length);
  }
  /// Whether so much is queued that the caller should make no more.
  bool is_backed_up() const;

  /// What to wait for.
  std::array<pollfd, 2> interests() const;
  // Each does what it can without waiting, and gives the count of bytes.
  std::size_t write();
  std::size_t read();
  /// The next whole record that was read. It is valid until the next `read`.
  std::optional<std::string_view> receive();
  bool is_open() const { return is_open_; }
  void close() { is_open_ = false; }

 private:
  using Length = std::uint64_t;

  int inward_, outward_;
  std::string in_, out_;
  std::size_t filled_ = 0, taken_ = 0, written_ = 0;
  bool is_open_ = true;
};

}  // namespace gantry::mpi
