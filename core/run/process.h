// Child processes. Each leads a process group, so that all it starts can be stopped with it.
//
// A group dies with the engine, even on SIGKILL: the child holds one end of a pipe, and the kernel
// is told to kill the group when the other end closes. PR_SET_PDEATHSIG would reach only the child
// itself, and a guardian process could be killed too.
#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "core/base/descriptor.h"
#include "core/model/timeline.h"

namespace gantry {

using Environment = std::map<std::string, std::string>;

Environment current_environment();

struct Launch {
  std::vector<std::string> arguments;  ///< A first without a slash is looked for on the PATH.
  Environment environment{};
  std::filesystem::path folder = "/";
  std::filesystem::path log = "/dev/null";  ///< Takes standard output and standard error.
  int input = -1;                           ///< A descriptor, or else /dev/null.
  bool makes_private_files = true;
  int output = -1, errors = -1;  ///< Descriptors, or else the log.
  /// It stays in this process's group, and so may use the terminal. Signals reach only itself.
  bool is_in_foreground = false;
  int inherited = -1;  ///< A descriptor that it keeps, under the same number.
};

/// As `Process` finds it. Throws `Error` when it is not on the PATH.
std::filesystem::path find_program(const std::string& name, const Environment& environment);

struct Exit {
  int code = 0;
  int signal = 0;
  Usage usage{};

  bool ok() const { return code == 0 && signal == 0; }
  /// "exited with code 3"
  std::string describe() const;
};

class Process {
 public:
  /// Throws `Error` when the program cannot be started.
  explicit Process(const Launch& launch);
  /// Kills what still runs.
  ~Process();

  int group() const { return id_; }
  bool has_ended() const;
  /// To the whole group. Any thread may call it, also after the end.
  void signal(int number);
  /// Waits for the process, then kills the rest of its group.
  Exit wait();

 private:
  int id_ = 0;
  int addressee_ = 0;  ///< Of signals: the group, as a negative number, or else the process.
  Descriptor lifeline_;
  mutable std::mutex mutex_;
  std::optional<Exit> exit_;
};

/// The user and system time of this process and of the children it has waited for.
Duration own_cpu_time();

/// Each running task holds a descriptor, and the usual soft limit is only 1024.
void allow_many_processes();

}  // namespace gantry
