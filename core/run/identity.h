// Telling inputs apart by what they hold. The hash is XXH3 with 128 bits: it guards against
// accidents, not forgery, and runs at the speed of the disk.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/series.h"

struct XXH3_state_s;

namespace gantry {

/// 32 hexadecimal digits.
std::string hash_of(std::string_view bytes);
std::string hash_of_file(const std::filesystem::path& path);
/// The `content` of a large file that is asked about often. It is read again only once it changes.
std::string remembered_hash(const std::filesystem::path& file);

/// `hash_of` for bytes that come a piece at a time.
class Hasher {
 public:
  Hasher();

  void add(std::string_view piece);
  std::string digits() const;

 private:
  std::shared_ptr<XXH3_state_s> state_;
};

/// A file, a header and image pair, a series, or all the files in and below a folder.
class InputIdentity {
 public:
  /// Looks at the files without reading them. Throws `Error` when there is no such input.
  explicit InputIdentity(const std::filesystem::path& input, const Series& series = {});

  /// A hash of the files' paths, sizes and times, which changes when their content does.
  const std::string& stamp() const { return stamp_; }
  /// False while a file is so new that another write could leave its times the same.
  bool is_stamp_reliable() const { return is_stamp_reliable_; }
  /// A hash of the files' bytes and, within a folder, of their names there. A series' names do
  /// not count, since each export has its own. Reads them all.
  std::string content() const;
  const std::vector<std::filesystem::path>& files() const { return files_; }

 private:
  std::filesystem::path folder_;  ///< Empty unless the input is a whole one.
  std::string key_;
  std::vector<std::filesystem::path> files_;
  std::string stamp_;
  bool is_stamp_reliable_ = true;
};

}  // namespace gantry
