#pragma once

#include <cstdint>
#include <filesystem>

namespace gantry::cuda::server {

struct Options {
  std::uint64_t memory_limit = INT64_MAX;
  std::filesystem::path cache;
};

}  // namespace gantry::cuda::server
