// How the thread that watches a lease steers the one that runs its program.
#pragma once

#include <functional>
#include <mutex>
#include <stop_token>
#include <string>
#include <vector>

#include "remote/exec/guest.h"

namespace gantry::remote {

enum class Sender : char {
  kProcess,   ///< It means the program alone, and not its children.
  kTerminal,  ///< It means all, and has reached those in the terminal's foreground.
  kGantry,    ///< It means all.
};

class Reins {
 public:
  using Receiver = std::function<void(int number, Sender)>;

  std::stop_source killing;  ///< Ends the program, or its start, at once.
  std::stop_source cutting;  ///< Ends the streams, since a machine is lost.

  /// False while there is no receiver.
  bool signal(int number, Sender sender);
  void pass_signals_to(Receiver receiver);

 private:
  std::mutex mutex_;
  Receiver receiver_;
};

/// What either way of running a program is given.
struct Errand {
  std::vector<std::string> words;
  std::vector<Share> shares;
  std::function<StartedGuest(const Share&, const Guest&, const std::stop_token&)> start_guest;
  /// When the program has started. `process` is 0 unless it runs here.
  std::function<void(int process)> started;
  std::function<void(std::string_view)> tell;
  Reins& reins;
  bool is_in_task = false;  ///< This process is part of a task, whose process group is measured.
};

/// For a process that leads a group.
void deliver(Process& process, int number, Sender sender);

/// Runs it here, with this process's folder, streams and terminal. `more` is laid over the
/// environment.
Exit run_here(const Errand& errand, const Environment& more);

}  // namespace gantry::remote
