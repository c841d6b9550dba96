#include "core/run/front_end.h"

#include <fmt/format.h>

#include "core/base/text.h"
#include "core/run/lock.h"

namespace gantry {
namespace {

constexpr Duration kOwnerPoll = std::chrono::milliseconds(10);
constexpr Duration kLongestStart = std::chrono::seconds(10);

}  // namespace

void FrontEnd::attend(const Follow& follow, const Tell& tell, const GivesUp& gives_up) {
  for (int unanswered = 0; !gives_up();) {
    if (auto lock = owner_ ? std::nullopt : try_lock_file(home_.engine_lock(), 0600)) {
      owner_ = std::make_unique<Owner>(std::move(*lock), home_, builtins_, monitor_, connect_);
    }
    if (auto client = Client::connect(home_)) {
      bool has_told = false;
      const auto in_silence = [&] {
        if (!has_told && client->is_owner_suspended()) {
          tell(kOwnerIsSuspended);
          has_told = true;
        }
        return gives_up();
      };
      if (follow(*client, in_silence) || gives_up()) return;
    } else if (++unanswered * kOwnerPoll == kLongestStart) {
      tell(fmt::format(
          "Waiting for a `gantry` that holds `{}` and cannot be reached, perhaps on another "
          "machine. Give each machine its own GANTRY_HOME.",
          home_.folder().string()));
    }
    // An owner has the lock a moment before it listens, and after.
    std::this_thread::sleep_for(kOwnerPoll);
  }
}

void FrontEnd::hand_over(const Tell& tell, const GivesUp& gives_up) {
  if (!owner_) return;
  // A lease that this process has just closed takes a moment to leave.
  constexpr int kPollsInSilence = 20;
  for (int polls = 0, running = 0; (running = owner_->engine().drain()) > 0 && !gives_up();
       ++polls) {
    if (polls == kPollsInSilence) {
      tell(fmt::format("Waiting for {} of other runs, which then go on by themselves.",
                       counted(running, "task")));
    }
    std::this_thread::sleep_for(kOwnerPoll);
  }
  owner_.reset();
}

}  // namespace gantry
