// How the thread that watches a lease steers the one that runs its program.
#pragma once

#include <functional>
#include <mutex>
#include <stop_token>
#include <string>
#include <vector>

#include "remote/exec/guest.h"

namespace gantry::remote {

class Reins {
 public:
  /// A signal from the terminal has reached the processes of the foreground already.
  using Receiver = std::function<void(int number, bool is_from_terminal)>;

  std::stop_source killing;  ///< Ends the program, or its start, at once.
  std::stop_source cutting;  ///< Ends the streams, since a machine is lost.

  /// False while there is no program.
  bool signal(int number, bool is_from_terminal);
  /// Signals go to `receiver` while the result lives.
  [[nodiscard]] std::shared_ptr<void> pass_signals_to(Receiver receiver);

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
};

/// Runs it here, with this process's folder, streams and terminal. `more` is laid over the
/// environment.
Exit run_in_foreground(const Errand& errand, const Environment& more);

}  // namespace gantry::remote
