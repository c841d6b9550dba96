#include "remote/exec/reins.h"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>

#include "core/base/error.h"
#include "core/run/usage.h"

namespace gantry::remote {

bool Reins::signal(int number, Sender sender) {
  const std::scoped_lock lock(mutex_);
  if (receiver_) receiver_(number, sender);
  return receiver_ != nullptr;
}

void Reins::pass_signals_to(Receiver receiver) {
  const std::scoped_lock lock(mutex_);
  receiver_ = std::move(receiver);
}

void deliver(Process& process, int number, Sender sender) {
  if (sender != Sender::kProcess) return process.signal(number);
  if (!process.has_ended()) kill(process.group(), number);
}

Exit run_here(const Errand& errand, const Environment& more) {
  // A group of its own dies whole with this process, but could not read the terminal.
  const bool shares_group =
      errand.is_in_task || Descriptor(open("/dev/tty", O_RDONLY | O_NOCTTY | O_CLOEXEC));
  Launch launch{.arguments = errand.words,
                .environment = more,
                .folder = ".",
                .input = STDIN_FILENO,
                .makes_private_files = false,
                .output = STDOUT_FILENO,
                .errors = STDERR_FILENO,
                .is_in_foreground = shares_group};
  launch.environment.merge(current_environment());
  if (errand.reins.killing.stop_requested()) throw Error("The program was not started.");
  const auto process = std::make_shared<Process>(launch);
  const auto receiver = [process, shares_group](int number, Sender sender) {
    if (!shares_group || sender == Sender::kProcess) return deliver(*process, number, sender);
    if (sender == Sender::kTerminal || process->has_ended()) return;
    for (const int id : tree_of(process->group())) kill(id, number);
  };
  // It stays, since a signal from the terminal may end the program before it is seen here.
  errand.reins.pass_signals_to(receiver);
  const std::stop_callback on_kill(errand.reins.killing.get_token(),
                                   [&] { receiver(SIGKILL, Sender::kGantry); });
  errand.started(process->group());
  return process->wait();
}

}  // namespace gantry::remote
