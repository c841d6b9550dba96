#include "remote/exec/reins.h"

#include <unistd.h>

#include <csignal>

#include "core/base/error.h"

namespace gantry::remote {

bool Reins::signal(int number, bool is_from_terminal) {
  const std::scoped_lock lock(mutex_);
  if (receiver_) receiver_(number, is_from_terminal);
  return receiver_ != nullptr;
}

std::shared_ptr<void> Reins::pass_signals_to(Receiver receiver) {
  const std::scoped_lock lock(mutex_);
  receiver_ = std::move(receiver);
  return {nullptr, [this](void*) {
            const std::scoped_lock ending(mutex_);
            receiver_ = nullptr;
          }};
}

Exit run_in_foreground(const Errand& errand, const Environment& more) {
  Launch launch{.arguments = errand.words,
                .environment = more,
                .folder = ".",
                .input = STDIN_FILENO,
                .makes_private_files = false,
                .output = STDOUT_FILENO,
                .errors = STDERR_FILENO,
                .is_in_foreground = true};
  launch.environment.merge(current_environment());
  if (errand.reins.killing.stop_requested()) throw Error("The program was not started.");
  Process process(launch);
  const auto passing = errand.reins.pass_signals_to([&](int number, bool is_from_terminal) {
    if (!is_from_terminal) process.signal(number);
  });
  const std::stop_callback on_kill(errand.reins.killing.get_token(),
                                   [&] { process.signal(SIGKILL); });
  errand.started(process.group());
  return process.wait();
}

}  // namespace gantry::remote
