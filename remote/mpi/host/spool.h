// Logs whose newest part is in memory, and the rest in a file that has no name.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/base/bytes.h"
#include "remote/mpi/host/events.h"

namespace gantry::mpi {

struct LogLimits {
  std::filesystem::path folder;  ///< Takes what spills. It should be on a disk.
  Bytes memory = mebibytes(64);
  std::optional<Bytes> disk{};  ///< By default, half of what is free in `folder`.
};

/// Bytes that are written once. Any thread may call it.
class Spool {
 public:
  /// Space is given back a segment at a time, when nobody holds the segment.
  struct Segment;
  using Hold = std::shared_ptr<Segment>;
  struct Piece {
    Hold segment;
    std::uint64_t offset = 0;
  };

  explicit Spool(const LogLimits& limits);

  /// Throws `Error` when the disk fails.
  Piece write(std::string_view bytes);
  void read(const Piece& piece, char* into, std::size_t bytes) const;

  Bytes in_memory() const;
  Bytes on_disk() const;
  /// Past the limit of the disk. Writing still works: it is for the owner to drop what it can.
  bool is_full() const;

 private:
  struct Store;
  std::shared_ptr<Store> store_;
};

/// Records of any length in a spool, to be read back in order. For one thread at a time.
class Tape {
 public:
  struct Position {
    std::size_t page = 0, offset = 0;
  };

  explicit Tape(Spool& spool) : spool_(&spool) {}

  void append(std::string_view record);
  /// The record at `position`, which it moves on. It is valid until the next call of the tape.
  std::optional<std::string_view> read(Position& position);

 private:
  struct Page {
    Spool::Piece piece;
    std::size_t bytes = 0;
  };

  Spool* spool_;
  std::vector<Page> pages_;
  std::string open_;  ///< The page after the last.
  std::string loaded_;
  std::optional<std::size_t> loaded_page_;
};

/// A mirror of the logs of ranks on other machines. For one thread at a time.
class Mirror {
 public:
  explicit Mirror(const LogLimits& limits) : spool_(limits) {}

  void add(const Message& message);
  void add(const Logged& logged);
  /// Gives the rank's history, and hands the messages to it to `take` in the order of `add`.
  std::vector<Step> read(int rank, const std::function<void(const Message&)>& take);
  void drop(int rank) { tapes_.erase(rank); }
  const Spool& spool() const { return spool_; }

 private:
  Spool spool_;
  std::unordered_map<int, Tape> tapes_;
};

}  // namespace gantry::mpi
