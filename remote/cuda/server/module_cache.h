#pragma once

#include <filesystem>

#include "remote/cuda/wire/protocol.h"

namespace gantry::cuda::server {

inline constexpr std::size_t kMostImageBytes = 1 << 30;

/// Modules' images by their hashes, in a folder that several servers share. It only saves sending
/// them, so a failure to use it is none. The least recently used go when it is full.
class ModuleCache {
 public:
  /// An empty `folder` keeps nothing.
  explicit ModuleCache(std::filesystem::path folder, std::uintmax_t most_bytes = kMostImageBytes)
      : folder_(std::move(folder)), most_bytes_(most_bytes) {}

  /// Empty if it is missing or damaged.
  std::string find(const Hash& hash) const;
  void keep(const Hash& hash, std::string_view image) const;

 private:
  std::filesystem::path path_of(const Hash& hash) const;

  std::filesystem::path folder_;
  std::uintmax_t most_bytes_;
};

}  // namespace gantry::cuda::server
