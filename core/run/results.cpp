#include "core/run/results.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <fstream>
#include <set>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/run/identity.h"
#include "core/run/lock.h"

namespace gantry {
namespace {
namespace fs = std::filesystem;

constexpr std::string_view kRecord = ".gantry";
constexpr std::string_view kLock = ".gantry-lock";
// Not the record itself: on a Windows share, a lock would keep it from being read.
constexpr std::string_view kTurn = ".gantry-turn";
constexpr std::string_view kPartial = ".gantry-partial-";

std::string lines_of(const Marks& marks) {
  std::string lines;
  for (const auto& [key, value] : marks) lines += key + '\t' + printable(value) + '\n';
  return lines;
}

bool starts_with(const fs::directory_entry& entry, std::string_view prefix) {
  return entry.path().filename().string().starts_with(prefix);
}

std::string hash_mark(const fs::path& output) { return "hash " + printable(output.string()); }

/// Empty if nothing is there. Links are not followed, since Gantry publishes none.
std::string hash_of_tree(const fs::path& path) {
  const fs::file_status status = fs::symlink_status(path);
  if (!fs::exists(status)) return "";
  if (fs::is_regular_file(status)) return hash_of_file(path);
  if (!fs::is_directory(status)) return "special";
  std::string list = "folder";
  for (const fs::path& entry : std::set<fs::path>(fs::directory_iterator(path), {})) {
    list += hash_of_tree(entry) + entry.filename().native() + '\0';
  }
  return hash_of(list);
}

/// What cannot be read matches nothing, and so is kept.
std::string hash_of_found(const fs::path& path) {
  try {
    return hash_of_tree(path);
  } catch (const std::exception&) {
    return "unreadable";
  }
}

struct FileCopy {
  fs::path from, to;
  int mode = 0;
};

/// Adds the files that are then left to copy.
void copy_folders(const fs::path& from, const fs::path& to, std::vector<FileCopy>& files) {
  const fs::file_status status = fs::status(from);
  if (!fs::is_directory(status)) {
    const bool is_program = (status.permissions() & fs::perms::owner_exec) != fs::perms::none;
    return files.push_back({from, to, is_program ? 0777 : 0666});
  }
  fs::create_directory(to);
  for (const auto& entry : fs::directory_iterator(from)) {
    copy_folders(entry.path(), to / entry.path().filename(), files);
  }
}

void make_copy(const FileCopy& file, bool flush) {
  const Descriptor copy = open_file(file.to, O_WRONLY | O_CREAT | O_EXCL, file.mode);
  read_pieces(file.from, [&](std::string_view piece) { write_all(copy, piece, file.to); });
  if (flush && fdatasync(copy.get()) != 0) {
    throw Error("`{}` cannot be written: {}.", file.to.string(), last_system_error());
  }
}

}  // namespace

std::string file_mark(const fs::path& output) { return "file " + printable(output.string()); }

Descriptor lock_output_folder(const fs::path& output) {
  fs::create_directories(output);
  return lock_file(output / kLock, 0666);
}

bool is_output_folder(const fs::path& folder) { return fs::exists(folder / kLock); }

std::string folder_name_for(std::string_view name) {
  constexpr std::size_t kLongest = 160;  // Bytes. File systems take 255, and a suffix may follow.
  name.remove_prefix(std::min(name.find_first_not_of(". "), name.size()));
  std::string safe(trimmed(cut_to(name, kLongest)));
  std::ranges::replace_if(safe, [](unsigned char c) { return c < ' ' || c == '/'; }, '_');
  return safe.empty() || lower_case(safe) == "volumes.csv" ? "scan" : safe;
}

void copy_tree(const fs::path& from, const fs::path& to, bool flush) {
  // Each flush waits for the disk, which serves many in the time of one.
  constexpr int kFlushesAtOnce = 16;
  std::vector<FileCopy> files;
  copy_folders(from, to, files);
  for_each_in_parallel(files.size(), flush ? kFlushesAtOnce : 1,
                       [&](std::size_t i) { make_copy(files[i], flush); });
}

Descriptor Results::lock() const { return lock_file(folder_ / kTurn, 0666); }

Marks Results::marks() const {
  Marks marks;
  std::ifstream record(folder_ / kRecord);
  for (std::string line; std::getline(record, line);) {
    const auto tab = line.find('\t');
    if (tab != std::string::npos) marks[line.substr(0, tab)] = line.substr(tab + 1);
  }
  return marks;
}

void Results::mark(const Marks& changes) const {
  if (changes.empty()) return;
  const Descriptor record = open_file(folder_ / kRecord, O_RDWR | O_APPEND);
  // A full disk may have cut the last line off, and it must not swallow the next.
  char last = '\n';
  const bool is_cut =
      pread(record.get(), &last, 1, lseek(record.get(), 0, SEEK_END) - 1) == 1 && last != '\n';
  write_all(record, (is_cut ? "\n" : "") + lines_of(changes), folder_);
}

bool Results::has_only_own_files() const {
  return fs::is_directory(folder_) &&
         std::ranges::all_of(fs::directory_iterator(folder_),
                             [](const auto& entry) { return starts_with(entry, kRecord); });
}

bool Results::claim(const std::string& content, const fs::path& source) const {
  const Descriptor turn = lock_output_folder(folder_.parent_path());
  Marks found = marks();
  if (found[kContentMark] == content) {
    if (found[kSourceMark] != printable(source.string())) mark({{kSourceMark, source}});
    return true;
  }
  if (!found[kContentMark].empty()) return false;
  if (fs::exists(fs::symlink_status(folder_)) && !has_only_own_files()) return false;
  fs::create_directory(folder_);
  replace_text(folder_ / kRecord, lines_of({{kContentMark, content}, {kSourceMark, source}}));
  return true;
}

void Results::release_if_empty() const {
  if (!has_only_own_files()) return;
  const Descriptor turn = lock_output_folder(folder_.parent_path());
  const auto is_done_stage = [](const auto& mark) {
    return mark.first.starts_with(stage_mark("")) && !mark.second.empty();
  };
  if (has_only_own_files() && std::ranges::none_of(marks(), is_done_stage)) fs::remove_all(folder_);
}

bool Results::has_published(const fs::path& output, const std::string& hash) const {
  return marks()[hash_mark(output)].find(hash) != std::string::npos;
}

bool Results::is_edited(const fs::path& output) const {
  const std::string found = hash_of_found(folder_ / output);
  return !found.empty() && !has_published(output, found);
}

void Results::adopt(const fs::path& output) const {
  mark({{hash_mark(output), hash_of_tree(folder_ / output)}});
}

fs::path Results::partial_name() const {
  static std::atomic<int> count;
  return folder_ / fmt::format("{}{}-{}", kPartial, getpid(), ++count);
}

void Results::set_aside(const fs::path& output) const {
  fs::path stem = output;
  std::string extension;
  while (stem.has_extension() && (extension.empty() || extension == ".gz")) {
    extension.insert(0, stem.extension());
    stem.replace_extension();
  }
  for (int number = 1;; ++number) {
    const fs::path kept = fmt::format("{}.edited-{}{}", stem.native(), number, extension);
    if (fs::exists(fs::symlink_status(folder_ / kept))) continue;
    mark({{file_mark(kept), "kept"}});
    return fs::rename(folder_ / output, folder_ / kept);
  }
}

void Results::discard(const fs::path& path) const {
  if (!fs::is_directory(path)) return void(fs::remove_all(path));
  // Half of a folder, left by a kill, would pass for an edit.
  const fs::path rubbish = partial_name();
  fs::rename(path, rubbish);
  fs::remove_all(rubbish);
}

void Results::publish(const fs::path& from, const fs::path& output) const {
  const fs::path partial = partial_name();
  const fs::path target = folder_ / output;
  try {
    copy_tree(from, partial, true);
    const std::string made = hash_of_tree(partial), found = hash_of_found(target);
    const bool is_own = !found.empty() && (found == made || has_published(output, found));
    // A kill may leave either.
    mark({{hash_mark(output), is_own ? made + ' ' + found : made}});
    if (!is_own && !found.empty()) set_aside(output);
    fs::create_directories(target.parent_path());
    if (fs::is_directory(partial) || fs::is_directory(target)) discard(target);
    fs::rename(partial, target);
    if (is_own) mark({{hash_mark(output), made}});
  } catch (const std::exception&) {
    std::error_code ignored;
    fs::remove_all(partial, ignored);
    throw;
  }
}

void Results::withdraw(const fs::path& output) const {
  if (is_edited(output)) set_aside(output);
  discard(folder_ / output);
  // Folders that hold other files stay.
  for (fs::path parent = output.parent_path(); !parent.empty(); parent = parent.parent_path()) {
    rmdir((folder_ / parent).c_str());
  }
}

void Results::sweep() const {
  for (const auto& entry : fs::directory_iterator(folder_)) {
    if (starts_with(entry, kPartial)) fs::remove_all(entry.path());
  }
}

std::vector<fs::path> Results::made_files() const {
  const std::string prefix = file_mark("");
  std::vector<fs::path> files;
  for (const auto& [key, value] : marks()) {
    if (key.starts_with(prefix)) files.emplace_back(key.substr(prefix.size()));
  }
  return files;
}

void Results::forget() const {
  // The record goes last, so that after a kill the folder is still known as the scan's.
  for (const auto& entry : fs::directory_iterator(folder_)) {
    if (starts_with(entry, std::string(kRecord) + '-')) fs::remove_all(entry.path());
  }
  fs::remove(folder_ / kRecord);
  rmdir(folder_.c_str());
}

}  // namespace gantry
