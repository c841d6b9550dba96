#include "core/run/identity.h"

#include <fmt/ranges.h>
#include <sys/stat.h>
#include <xxhash.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "core/base/descriptor.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/run/results.h"

namespace gantry {
namespace {
namespace fs = std::filesystem;

// FAT keeps times to two seconds.
constexpr std::time_t kCoarsestClockSeconds = 2;

std::string digits_of(XXH128_hash_t hash) {
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

/// Two scans from one scanner can have the same header, so a pair counts as a whole.
std::vector<fs::path> with_its_pair(const fs::path& file) {
  fs::path base =
      lower_case(file.extension().string()) == ".gz" ? fs::path(file).replace_extension() : file;
  const std::string extension = lower_case(base.extension().string());
  std::vector<fs::path> files{file};
  if (extension != ".hdr" && extension != ".img") return files;
  for (const char* other : {".hdr", ".hdr.gz", ".HDR", ".img", ".img.gz", ".IMG"}) {
    const fs::path path = fs::path(base).replace_extension(other);
    if (path != file && fs::is_regular_file(path)) files.push_back(path);
  }
  return files;
}

// Links are followed, as the programs that read the folder do.
std::vector<fs::path> files_below(const fs::path& folder) {
  std::vector<fs::path> files;
  std::vector<fs::path> above{fs::canonical(folder)};
  for (fs::recursive_directory_iterator
           entry(folder, fs::directory_options::follow_directory_symlink),
       end;
       entry != end; ++entry) {
    if (entry->is_regular_file()) files.push_back(entry->path());
    if (!entry->is_directory()) continue;
    above.resize(entry.depth() + 1);
    above.push_back(fs::canonical(entry->path()));
    // Results may be written inside an input folder, and do not change the input.
    if (std::ranges::count(above, above.back()) > 1 || is_output_folder(entry->path())) {
      entry.disable_recursion_pending();
    }
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace

std::string hash_of(std::string_view bytes) {
  return digits_of(XXH3_128bits(bytes.data(), bytes.size()));
}

Hasher::Hasher() : state_(XXH3_createState(), XXH3_freeState) { XXH3_128bits_reset(state_.get()); }

void Hasher::add(std::string_view piece) {
  XXH3_128bits_update(state_.get(), piece.data(), piece.size());
}

std::string Hasher::digits() const { return digits_of(XXH3_128bits_digest(state_.get())); }

std::string hash_of_file(const fs::path& path) {
  Hasher hasher;
  read_pieces(path, [&](std::string_view piece) { hasher.add(piece); });
  return hasher.digits();
}

std::string remembered_hash(const fs::path& file) {
  struct Memory {
    std::mutex reading;
    std::string hash;
  };
  static std::mutex mutex;
  static std::map<std::string, Memory> by_stamp;
  const InputIdentity identity(file);
  if (!identity.is_stamp_reliable()) return identity.content();
  std::unique_lock lock(mutex);
  Memory& memory = by_stamp[identity.stamp()];
  lock.unlock();
  const std::scoped_lock turn(memory.reading);
  return memory.hash.empty() ? memory.hash = identity.content() : memory.hash;
}

InputIdentity::InputIdentity(const fs::path& input, const Series& series) : key_(series.key) {
  std::error_code error;
  const fs::file_status status = fs::status(input, error);
  if (error) throw Error("`{}` cannot be read: {}.", input.string(), error.message());
  if (!fs::is_directory(status) && !fs::is_regular_file(status)) {
    throw Error("`{}` is neither a file nor a folder.", input.string());
  }
  // A series in a zip is known by the whole zip, and its key.
  if (fs::is_directory(status)) {
    for (const std::string& file : series.files) files_.push_back(input / file);
  }
  if (files_.empty()) {
    if (fs::is_directory(status)) folder_ = input;
    files_ = folder_.empty() ? with_its_pair(input) : files_below(input);
  }

  std::string facts = key_;
  for (const fs::path& file : files_) {
    struct stat about{};
    stat(file.c_str(), &about);
    facts += fmt::format("{}\n{} {} {}.{} {}.{}\n", file.string(), about.st_ino, about.st_size,
                         about.st_mtim.tv_sec, about.st_mtim.tv_nsec, about.st_ctim.tv_sec,
                         about.st_ctim.tv_nsec);
    is_stamp_reliable_ &= std::time(nullptr) - about.st_ctime > kCoarsestClockSeconds;
  }
  stamp_ = hash_of(facts);
}

std::string InputIdentity::content() const {
  // A zip may hold hundreds of series.
  if (!key_.empty() && files_.size() == 1 && folder_.empty())
    return hash_of(remembered_hash(files_[0]) + key_);
  std::vector<std::string> hashes(files_.size());
  std::ranges::transform(files_, hashes.begin(), [&](const fs::path& file) {
    const std::string bytes = hash_of_file(file);
    return folder_.empty() ? bytes : hash_of(bytes + file.lexically_relative(folder_).string());
  });
  std::ranges::sort(hashes);
  if (!key_.empty()) hashes.push_back(key_);
  return hashes.size() == 1 ? hashes[0] : hash_of(fmt::to_string(fmt::join(hashes, "")));
}

}  // namespace gantry
