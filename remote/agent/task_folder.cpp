#include "remote/agent/task_folder.h"

#include <algorithm>

#include "remote/agent/disk.h"

namespace gantry::remote {
namespace {
namespace fs = std::filesystem;

/// Their list then fits in one message.
constexpr std::size_t kMostMade = 100'000;

std::string end_of(const fs::path& log) {
  constexpr std::uintmax_t kLongest = 64 << 10;
  std::error_code error;
  const std::uintmax_t size = fs::file_size(log, error), kept = std::min(size, kLongest);
  return error ? "" : read_piece(log, size - kept, kept);
}

}  // namespace

TaskFolder::TaskFolder(fs::path root, const RemoteTask& task, FileStore& files,
                       Overflows& overflows)
    : root_(std::move(root)),
      work_(root_ / "work"),
      task_(task),
      files_(files),
      overflows_(overflows) {}

Places TaskFolder::places(const fs::path& worker_program) const {
  return {work_, root_ / "log", root_ / "input" / task_.input, root_ / "workflow", worker_program};
}

void TaskFolder::show(const std::vector<Parcel>& parcels, const fs::path& folder) {
  make_private_folders(folder);
  for (const Parcel& parcel : parcels) {
    const fs::path path = folder / parcel.name;
    make_private_folders(parcel.hash.empty() ? path : path.parent_path());
    if (parcel.hash.empty()) continue;
    const fs::path original = files_.path_of(parcel.hash);
    // The mode of a file that is used in place is not ours to change.
    if (parcel.is_executable && !fs::is_symlink(original)) {
      fs::permissions(original, fs::perms::owner_exec, fs::perm_options::add);
    }
    link_or_copy(original, path);
    shown_.push_back({&parcel, fs::last_write_time(original)});
  }
}

void TaskFolder::lay_out() {
  require_room(files_.folder());
  show(task_.shown, work_);
  show(task_.workflow_files, root_ / "workflow");
  show(task_.inputs, root_ / "input");
  make_private_folders(scratch());
  for (const fs::path& name : task_.declared) make_private_folders((work_ / name).parent_path());
}

std::string TaskFolder::find_changes() {
  std::string complaint;
  for (const auto& [parcel, time] : shown_) {
    const fs::path original = files_.folder() / parcel->hash;
    std::error_code ignored;
    if (fs::last_write_time(original, ignored) == time &&
        std::cmp_equal(fs::file_size(original, ignored), parcel->size.count)) {
      continue;
    }
    // One that is gone was changed by another task, which shared it.
    if (!fs::exists(original)) throw Error("A file that the task read is no longer there.");
    files_.discard(parcel->hash);
    complaint = fmt::format("Stage `{}` changed `{}`, which it may only read.", task_.action.stage,
                            parcel->name.string());
  }
  return complaint;
}

std::string TaskFolder::gather(const fs::path& name, Holder holder, std::vector<Parcel>& made) {
  const fs::path path = work_ / name;
  std::error_code ignored;
  const fs::file_status own = fs::symlink_status(path, ignored), status = fs::status(path, ignored);
  if (!fs::exists(own)) return "";
  if (made.size() == kMostMade) {
    return fmt::format("Stage `{}` made more than {} files, which is the limit on a node.",
                       task_.action.stage, kMostMade);
  }
  if (fs::is_regular_file(status)) {
    const Bytes size{static_cast<std::int64_t>(fs::file_size(path))};
    const bool is_executable = (status.permissions() & fs::perms::owner_exec) != fs::perms::none;
    made.push_back({name, files_.adopt(holder, path), size, is_executable});
    return "";
  }
  if (!fs::is_directory(own)) {
    return fmt::format("Stage `{}` made `{}` a broken link, a link to a folder or a special file.",
                       task_.action.stage, name.string());
  }
  made.push_back({name});
  for (const auto& entry : fs::directory_iterator(path)) {
    std::string complaint = gather(name / entry.path().filename(), holder, made);
    if (!complaint.empty()) return complaint;
  }
  return "";
}

void TaskFolder::collect(RemoteResult& result, Holder holder) {
  AttemptResult& attempt = result.result;
  result.log = end_of(root_ / "log");
  std::string complaint = find_changes();
  // A program may overlook a failed write, and its log may have had no room for the cause.
  if (overflows_.any_since(overflows_before_, root_)) {
    throw Error("Its disk is full, or was while the task ran.");
  }
  if (attempt.outcome != Outcome::kDone) {
    require_room(files_.folder());
    // A quota does not show as a lack of room, and a program may have removed what it began.
    for (const char* words : {"No space left on device", "Disk quota exceeded"}) {
      if (attempt.cause.find(words) != std::string::npos)
        throw Error("Its disk is full: {}.", words);
    }
    return;
  }
  for (const fs::path& name : task_.declared) {
    if (complaint.empty()) complaint = gather(name, holder, result.made);
  }
  if (complaint.empty()) return;
  attempt = {Outcome::kFailed, complaint, attempt.usage};
  result.made.clear();
}

void TaskFolder::remove() const {
  overflows_.note(room_at(root_));
  remove_tree(root_);
}

}  // namespace gantry::remote
