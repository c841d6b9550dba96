#include "remote/exec/luggage.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "core/base/text.h"
#include "remote/protocol/messages.h"

namespace gantry::remote {
namespace {
namespace fs = std::filesystem;

/// Each machine has its own.
bool is_of_system(const fs::path& path) {
  constexpr std::array kFolders{"/bin",  "/dev", "/etc",  "/lib", "/lib64",
                                "/proc", "/run", "/sbin", "/sys", "/usr"};
  return std::ranges::any_of(kFolders, [&](const char* one) { return is_within(path, one); }) &&
         !is_within(path, "/dev/shm") && !is_within(path, "/run/media");
}

bool is_hidden(const fs::path& name) { return name.native().starts_with('.'); }

fs::path tidied(const fs::path& path) {
  const fs::path normal = path.lexically_normal();
  return normal.has_filename() ? normal : normal.parent_path();
}

/// With `folder` in place of a start that leads there through links, as a shell's $PWD may.
fs::path straightened(const fs::path& path, const fs::path& folder) {
  if (!path.is_absolute() || is_within(path, folder)) return path;
  fs::path start;
  for (auto part = path.begin(); part != path.end(); ++part) {
    start /= *part;
    if (std::error_code ignored; !fs::equivalent(start, folder, ignored)) continue;
    for (start = folder; ++part != path.end();) start /= *part;
    return start;
  }
  return path;
}

fs::path under_root(const fs::path& path) { return tidied(Luggage::kRoot / path.relative_path()); }

}  // namespace

std::optional<Stamp> stamp_of(const fs::path& path) {
  struct stat about{};
  if (stat(path.c_str(), &about) != 0) return {};
  return Stamp{about.st_size, about.st_mtim.tv_sec, about.st_mtim.tv_nsec, about.st_ino,
               about.st_mode};
}

std::string first_of(const std::vector<fs::path>& paths) {
  return fmt::format("`{}`{}", paths.at(0).string(),
                     paths.size() > 1 ? fmt::format(" and {} more", paths.size() - 1) : "");
}

Luggage::Luggage(Trip trip) : trip_(std::move(trip)) {
  files_[kRoot] = "/";
  if (!is_shared(trip_.folder)) add_one(trip_.folder, false);
  add_program();
  for (const fs::path& chosen : trip_.chosen) {
    const fs::path path = tidied(trip_.folder / straightened(chosen, trip_.folder));
    if (!stamp_of(path)) throw Error("`{}` does not exist, so it cannot be sent.", chosen.string());
    add(path, false);
  }
  if (trip_.chosen.empty() && may_go_whole(trip_.folder)) add(trip_.folder, true);
  for (std::size_t i = 1; i < trip_.words.size(); ++i) {
    const std::string& word = trip_.words[i];
    const std::size_t sign = word.find('=');
    std::error_code ignored;
    const bool is_whole = sign == std::string::npos || fs::exists(trip_.folder / word, ignored);
    add_argument(i, is_whole ? 0 : sign + 1);
  }
}

bool Luggage::is_shared(const fs::path& path) const {
  return std::ranges::any_of(trip_.shared, [&](auto& folder) { return is_within(path, folder); });
}

bool Luggage::may_go_whole(const fs::path& folder) const {
  const fs::path real = resolved_folder(folder);
  // Such as /tmp, which holds all programs' files.
  const bool is_common = (stamp_of(real).value_or(Stamp{}).mode & S_ISVTX) != 0;
  return real != "/" && !is_common && !is_within(trip_.home, real) && !is_within(real, trip_.state);
}

/// `top` is the folder that was asked for. Whoever made a link in it, as in an archive, must not
/// get to choose what else leaves this machine.
bool Luggage::may_follow(const fs::path& link, const fs::path& top) const {
  std::error_code broken;
  const fs::path real = fs::canonical(link, broken);
  if (broken || real == top || is_shared(real)) return true;
  const bool is_state = is_within(real, trip_.state) && !is_within(top, trip_.state);
  return is_within(real, top) && !is_state &&
         std::ranges::none_of(real.lexically_relative(top), is_hidden);
}

void Luggage::add_one(const fs::path& path, bool counts) {
  if (!files_.emplace(under_root(path), path).second) return;
  const std::optional<Stamp>& stamp = stamps_[path] = stamp_of(path);
  const bool is_file = stamp && S_ISREG(stamp->mode);
  const Bytes size{is_file ? stamp->size : 0};
  count_ += is_file ? 1 : 0;
  size_ = size_ + size;
  if (!counts) return;
  unchosen_size_ = unchosen_size_ + size;
  if (++unchosen_ <= kMostFiles && unchosen_size_ <= kMostBytes) return;
  throw Error(
      "The working folder and the arguments hold more than {}, too much to send unasked (the limit "
      "was passed at `{}`). Name what the program needs with `--file PATH`.",
      unchosen_ > kMostFiles ? counted(kMostFiles, "file") : format_size(kMostBytes),
      path.string());
}

void Luggage::add(const fs::path& path, bool counts, std::vector<fs::path> above) {
  std::error_code error;
  if (is_shared(path) || access(path.c_str(), R_OK) != 0) return;
  if (fs::is_regular_file(path, error)) return add_one(path, counts);
  if (!fs::is_directory(path, error)) return;
  const fs::path real = resolved_folder(path);
  // A link may lead back up.
  const auto is_below = [&](const fs::path& other) { return is_within(other, real); };
  const bool is_chosen = !counts && above.empty();
  if (std::ranges::any_of(above, is_below) || (!is_chosen && !may_go_whole(path))) return;
  add_one(path, counts);
  above.push_back(real);
  for (const auto& entry : fs::directory_iterator(path, error)) {
    if (is_hidden(entry.path().filename())) continue;
    if (entry.is_symlink(error) && !may_follow(entry, above.front())) {
      unfollowed_.insert(entry);
    } else {
      add(entry, counts, above);
    }
  }
}

void Luggage::add_program() {
  std::string& word = trip_.words[0];
  if (trip_.program.empty()) return;
  if (!is_shared(trip_.program)) trip_.program = straightened(trip_.program, trip_.folder);
  const fs::path path = tidied(trip_.folder / trip_.program);
  // An interpreter is of no use without its installation.
  const bool is_python = trip_.verdict.is_binary && path.filename().native().starts_with("python");
  const bool is_installed =
      word.find('/') == std::string::npos || (is_of_system(path) && !is_within(path, trip_.folder));
  if (!trip_.verdict.uses_cuda && (is_python || is_installed)) return;
  word = path;
  if (!is_shared(path)) {
    add_one(path, false);
    rooted_[0] = 0;
  }
  if (!trip_.verdict.is_binary) return;
  for (const auto& [name, library] : libraries_of(path)) {
    if (library.empty() || (is_shared(path) && is_shared(library))) continue;
    files_[kLibraries / fs::path(name)] = library;
    ++count_;
    size_.count += fs::file_size(library);
  }
}

void Luggage::add_argument(std::size_t index, std::size_t start) {
  std::string& word = trip_.words[index];
  fs::path named = word.substr(start);
  if (!is_shared(named)) named = straightened(named, trip_.folder);
  word = word.substr(0, start) + named.native();
  const fs::path path = tidied(trip_.folder / named);
  const bool is_near = is_within(path, trip_.folder) && may_go_whole(trip_.folder);
  if (named.empty() || is_shared(path) || (is_of_system(path) && !is_near)) return;
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) {
    if (!files_.contains(under_root(path)) && !may_go_whole(path)) return;
    trip_.chosen.empty() && may_go_whole(path) ? add(path, true) : add_one(path, false);
  } else if (fs::exists(path, ignored)) {
    add(path, true);
  } else if (path.parent_path() != "/" && fs::is_directory(path.parent_path(), ignored)) {
    // It may be an output.
    add_one(path.parent_path(), false);
  } else if (!is_near) {
    return;
  }
  if (named.is_absolute()) rooted_[index] = start;
}

std::string Luggage::summary() const {
  return count_ == 0 ? "no files"
                     : fmt::format("{} ({})", counted(count_, "file"), format_size(size_));
}

std::vector<fs::path> Luggage::unfollowed_links() const {
  std::vector<fs::path> links;
  for (const fs::path& link : unfollowed_) {
    const auto next = files_.lower_bound(under_root(link));
    const bool is_named = next != files_.end() && is_within(next->first, under_root(link));
    if (!is_named) links.push_back(link.lexically_relative(trip_.folder));
  }
  return links;
}

std::vector<std::string> Luggage::words_in(const fs::path& there) const {
  std::vector<std::string> words = trip_.words;
  for (const auto& [index, start] : rooted_) words[index].insert(start, there / kRoot);
  return words;
}

fs::path Luggage::folder_in(const fs::path& there) const {
  return is_shared(trip_.folder) ? trip_.folder : there / under_root(trip_.folder);
}

std::optional<fs::path> Luggage::landing(const fs::path& path, bool is_folder) const {
  std::error_code error;
  fs::path real = fs::weakly_canonical(path, error);
  if (error || !is_within(real, trip_.folder) || !is_within(path, trip_.folder)) return {};
  if (is_within(real, trip_.state) && !is_within(trip_.folder, trip_.state)) return {};
  const auto sent = stamps_.find(path);
  if (sent != stamps_.end()) {
    if (is_folder != fs::is_directory(real, error)) return {};
    return is_folder || stamp_of(real) == sent->second ? std::optional(real) : std::nullopt;
  }
  // Such as .git/hooks and .profile, which other programs would run.
  if (std::ranges::any_of(real.lexically_relative(trip_.folder), is_hidden)) return {};
  for (fs::path part = real; part != trip_.folder; part = part.parent_path()) {
    const fs::file_status status = fs::symlink_status(part, error);
    const bool needs_folder = is_folder || part != real;
    if (fs::exists(status) && !(needs_folder && fs::is_directory(status))) return {};
  }
  return real;
}

}  // namespace gantry::remote
