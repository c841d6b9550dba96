#pragma once

#include <mutex>

#include "core/base/descriptor.h"
#include "remote/mpi/host/spool.h"

namespace gantry::mpi {

/// Rank 0's standard input. It is logged, so that each process reads it from the start. Any thread
/// may call it.
class Input {
 public:
  explicit Input(Spool& spool) : tape_(spool) {}

  /// Empty text ends it.
  void add(std::string_view text);
  /// A descriptor for a new process to read. `epoll` reports `key` when there is room for more.
  int open(int epoll, std::uint64_t key);
  /// Writes what fits. True when that was the last of what has been added.
  bool feed(bool forgets);

 private:
  std::mutex mutex_;
  Tape tape_;
  Tape::Position position_;
  std::string unwritten_;
  bool has_ended_ = false, is_owed_ = false;
  /// The reading end stays open here too, so that a dead reader raises no SIGPIPE.
  Descriptor reading_, writing_;
};

}  // namespace gantry::mpi
