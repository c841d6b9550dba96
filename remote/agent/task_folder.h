// The files of one task on a node.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/run/room.h"
#include "remote/agent/file_store.h"

namespace gantry::remote {

class TaskFolder {
 public:
  /// Touches no file. `root` has no link in its path, and `task` outlives this.
  TaskFolder(std::filesystem::path root, const RemoteTask& task, FileStore& files,
             Overflows& overflows);

  Places places(const std::filesystem::path& worker_program) const;
  std::filesystem::path scratch() const { return root_ / "tmp"; }

  // What these two throw is the machine's fault.
  void lay_out();
  /// Adds the log, and gives what the task made to `holder`. Fails a task that has changed a file
  /// that it was shown, or has made something that is neither a file nor a folder.
  void collect(RemoteResult& result, Holder holder);
  void remove() const;

 private:
  struct Shown {
    const Parcel* parcel;
    std::filesystem::file_time_type time;
  };

  void show(const std::vector<Parcel>& parcels, const std::filesystem::path& folder);
  std::string find_changes();
  std::string gather(const std::filesystem::path& name, Holder holder, std::vector<Parcel>& made);

  std::filesystem::path root_, work_;
  const RemoteTask& task_;
  FileStore& files_;
  Overflows& overflows_;
  const std::int64_t overflows_before_ = overflows_.count();
  std::vector<Shown> shown_;
};

}  // namespace gantry::remote
