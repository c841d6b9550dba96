#include "remote/cuda/server/module_cache.h"

#include <fmt/format.h>

#include "core/base/descriptor.h"

namespace gantry::cuda::server {
namespace fs = std::filesystem;

fs::path ModuleCache::path_of(const Hash& hash) const {
  return folder_ / fmt::format("{:016x}{:016x}.fatbin", hash[0], hash[1]);
}

std::string ModuleCache::find(const Hash& hash) const {
  if (folder_.empty()) return {};
  try {
    std::string image = read_text(path_of(hash), kMostImageBytes);
    fs::last_write_time(path_of(hash), fs::file_time_type::clock::now());
    return hash_of(image) == hash ? std::move(image) : std::string();
  } catch (const std::runtime_error&) {
    return {};
  }
}

void ModuleCache::keep(const Hash& hash, std::string_view image) const {
  if (folder_.empty()) return;
  try {
    make_private_folders(folder_);
    std::multimap<fs::file_time_type, fs::directory_entry, std::greater<>> newest_first;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
      if (entry.path().extension() == ".fatbin")
        newest_first.emplace(entry.last_write_time(), entry);
    }
    std::uintmax_t bytes = image.size();
    for (const auto& [time, entry] : newest_first) {
      bytes += entry.file_size();
      if (bytes > most_bytes_) fs::remove(entry);
    }
    // Two servers that write one image at once can spoil it, which `find` sees.
    replace_text(path_of(hash), image);
  } catch (const std::runtime_error&) {
    return;
  }
}

}  // namespace gantry::cuda::server
