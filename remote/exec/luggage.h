// The files that go with a moved program, and where those that it changes land.
//
// On the node they lie under one root at the paths that they have here, so that relative paths,
// also with `..`, mean the same on both machines.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/base/bytes.h"
#include "remote/exec/binary.h"
#include "remote/exec/guest.h"

namespace gantry::remote {

/// Changes when a file does.
struct Stamp {
  std::int64_t size = 0, seconds = 0, nanoseconds = 0;
  std::uint64_t inode = 0, mode = 0;

  bool operator==(const Stamp&) const = default;
};

/// Follows links. Empty when there is nothing at `path`.
std::optional<Stamp> stamp_of(const std::filesystem::path& path);

/// "`a` and 2 more"
std::string first_of(const std::vector<std::filesystem::path>& paths);

struct Trip {
  std::vector<std::string> words;  ///< The program and its arguments.
  std::filesystem::path program;   ///< As it is found here, or empty.
  Verdict verdict;
  std::filesystem::path folder;                 ///< The working folder, with no links in its path.
  std::vector<std::filesystem::path> chosen{};  ///< In place of all of that folder.
  /// These, and the folders that hold them, are never sent whole: the home and the state folder.
  std::filesystem::path home{}, state{};
  std::vector<std::filesystem::path> shared{};  ///< The node has them under the same paths.
};

class Luggage {
 public:
  static constexpr std::string_view kRoot = "root", kLibraries = "lib";
  /// Of what the user has not chosen.
  static constexpr std::size_t kMostFiles = 20'000;
  static constexpr Bytes kMostBytes = mebibytes(2048);

  /// Throws `Error` past the limits, and for a chosen file that is missing.
  explicit Luggage(Trip trip);

  const GuestFiles& files() const { return files_; }
  /// "12 files (3 MiB)"
  std::string summary() const;
  /// The links in folders that go, which lead out of those or to what is hidden, and which the user
  /// has not named. Their paths are from the working folder.
  std::vector<std::filesystem::path> unfollowed_links() const;
  // For a guest's folder `there`.
  std::vector<std::string> words_in(const std::filesystem::path& there) const;
  std::filesystem::path folder_in(const std::filesystem::path& there) const;

  /// Where a file that came back from this absolute path may be put. Empty if that is outside the
  /// working folder, is hidden, or would replace what the node did not get.
  std::optional<std::filesystem::path> landing(const std::filesystem::path& path,
                                               bool is_folder) const;

 private:
  bool is_shared(const std::filesystem::path& path) const;
  bool may_go_whole(const std::filesystem::path& folder) const;
  bool may_follow(const std::filesystem::path& link, const std::filesystem::path& top) const;
  void add_one(const std::filesystem::path& path, bool counts);
  void add(const std::filesystem::path& path, bool counts,
           std::vector<std::filesystem::path> above = {});
  void add_program();
  void add_argument(std::size_t index, std::size_t start);

  Trip trip_;
  GuestFiles files_;
  std::map<std::filesystem::path, std::optional<Stamp>> stamps_;
  std::map<std::size_t, std::size_t> rooted_;  ///< Where in a word an absolute path starts.
  std::set<std::filesystem::path> unfollowed_;
  std::size_t count_ = 0, unchosen_ = 0;
  Bytes size_, unchosen_size_;
};

}  // namespace gantry::remote
