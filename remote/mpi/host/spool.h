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

template <class Plain>
std::string_view bytes_of(const Plain& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

struct LogLimits {
  std::filesystem::path folder;  ///< Takes what spills. It should be on a disk.
  Bytes memory = mebibytes(256);
  std::optional<Bytes> disk{};  ///< By default, half of what is free in `folder`.
};

/// For each of two logs that share one machine.
LogLimits halved(const LogLimits& limits);

/// Strings that never change. Any thread may call it, and it throws `Error` when the disk fails.
class Spool {
 public:
  struct Entry;
  /// The string's space is given back when nobody holds this.
  using Kept = std::shared_ptr<Entry>;

  /// It is for the logs of so many `ranks`.
  explicit Spool(const LogLimits& limits, std::int64_t ranks = 1);

  /// What a tape may gather before it calls `keep`. That cannot spill, so with many ranks it is
  /// less.
  std::size_t page_bytes() const { return page_bytes_; }

  Kept keep(Payload bytes);
  static Payload read(const Kept& kept);
  /// Writes the oldest strings out until the rest are within the limit of memory. It is apart from
  /// `keep` so that the caller can first let go of its locks.
  void spill();

  Bytes in_memory() const;
  Bytes on_disk() const;
  Bytes disk_limit() const;
  /// Keeping still works: it is for the owner to drop what it can.
  bool is_full() const { return on_disk() > disk_limit(); }

 private:
  struct Store;
  std::shared_ptr<Store> store_;
  std::size_t page_bytes_;
};

/// A message that may be on disk.
struct Parcel {
  Envelope envelope;
  std::variant<Payload, Spool::Kept> payload;

  Message open() const;
};

/// Steps and messages in a spool, to be read back in order. For one thread at a time.
class Tape {
 public:
  struct Position {
    std::size_t page = 0, offset = 0, large = 0;
  };
  using Record = std::variant<Step, Parcel>;

  explicit Tape(Spool& spool) : spool_(&spool) {}

  void append(const Step& step);
  void append(const Parcel& parcel);
  /// The record at `position`, which it moves on.
  std::optional<Record> read(Position& position);
  void forget_before(const Position& position);

 private:
  enum class Tag : char { step, small, large };
  void append(Tag tag, std::string_view head, std::string_view rest = {});

  Spool* spool_;
  std::vector<Spool::Kept> pages_;
  std::string open_;                ///< The page after the last.
  std::vector<Spool::Kept> large_;  ///< Payloads that are not worth copying into a page.
  Payload loaded_;
  std::size_t loaded_page_ = 0;
  Position forgotten_;
};

/// A mirror of the logs of ranks on other machines. For one thread at a time.
class Mirror {
 public:
  Mirror(const LogLimits& limits, std::int64_t ranks) : spool_(limits, ranks) {}

  void add(const Message& message);
  void add(const Logged& logged);
  /// Gives the rank's history, and hands the messages to it to `take` in the order of `add`.
  std::vector<Step> read(int rank, const std::function<void(const Message&)>& take);
  void drop(int rank) { tapes_.erase(rank); }
  const Spool& spool() const { return spool_; }

 private:
  Tape& tape_of(int rank) { return tapes_.try_emplace(rank, spool_).first->second; }

  Spool spool_;
  std::unordered_map<int, Tape> tapes_;
};

}  // namespace gantry::mpi
