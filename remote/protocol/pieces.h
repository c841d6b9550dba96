// Files go in pieces, the same way in both directions.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "core/base/bytes.h"
#include "core/base/descriptor.h"
#include "core/run/identity.h"

namespace gantry::remote {

/// Throws `Error` when the file has less.
std::string read_piece(const std::filesystem::path& path, std::int64_t offset, std::size_t size);

/// Compressed where that makes it shorter, and otherwise as it is.
std::string compressed(std::string piece);

/// Throws `Nonsense` unless `payload` holds `size` bytes, compressed or not.
std::string expanded(std::string payload, std::size_t size);

/// A file that is arriving. What has come is removed unless it is finished.
class Arrival {
 public:
  Arrival(std::filesystem::path partial, std::string hash, Bytes size);
  ~Arrival();
  Arrival(const Arrival&) = delete;
  Arrival& operator=(const Arrival&) = delete;

  std::int64_t received() const { return received_; }
  std::int64_t lacking() const { return size_.count - received_; }
  /// Throws `Error` when the disk does not take it.
  void append(std::string_view piece);
  /// Moves it to `path`, if it has its hash.
  bool finish(const std::filesystem::path& path, std::filesystem::perms mode);

 private:
  std::filesystem::path partial_;
  std::string hash_;
  Bytes size_;
  std::int64_t received_ = 0;
  Hasher hasher_;
  Descriptor file_;  ///< Only from the first piece on, since thousands may be expected.
};

}  // namespace gantry::remote
