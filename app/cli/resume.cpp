#include <atomic>
#include <memory>

#include "app/cli/execute.h"
#include "app/cli/terminal.h"
#include "app/host/queue_host.h"
#include "core/base/descriptor.h"
#include "core/queue/queue.h"
#include "core/run/volumes.h"

namespace gantry::cli {
namespace {

struct Resume {
  std::optional<RunId> run;
  Limits limits;
  bool is_for_window = false;
};

int finish_queue() {
  std::atomic<int> code = kAllDone;
  const queue::Host own = host::queue_host();
  const auto complain = [&](const std::string& cause) {
    tell(cause);
    code = kSomeFailed;
  };
  try {
    queue::Queue(Home::from_environment(), own, complain).finish();
  } catch (const std::exception& error) {
    complain(cause_of(error));
  }
  if (code != kAllDone) own.notify("The work has stopped. Open Gantry to go on.");
  return code;
}

int resume(const Resume& request) {
  const Home home = Home::from_environment();
  Store store(home);
  const auto ids =
      request.run ? std::vector{find_run(store, request.run).id} : runs_with_scans(store);
  if (request.run) require_scans(store.run(*request.run));
  for (const RunId id : ids) {
    const Tally tally = store.tally(id);
    // An old run that was cancelled on purpose is taken up only when it is named.
    if (tally.waiting == 0 && (tally.cancelled == 0 || id != ids.front())) continue;
    return continue_run(home, store, store.run(id), request.limits,
                        {ScanState::kWaiting, ScanState::kCancelled});
  }
  if (!ids.empty()) mend_volumes(store.run(ids.front()).settings.output);
  print("There is nothing to resume.\n");
  if (ids.empty() || store.tally(ids.front()).failed == 0) return kAllDone;
  tell_next_step(ids.front(), store.tally(ids.front()));
  return kSomeFailed;
}

}  // namespace

Command resume_command() {
  const auto request = std::make_shared<Resume>();
  Command command{
      "resume",
      "Go on with a run that was stopped or cancelled.",
      {run_option(request->run, "the latest that is unfinished"),
       {"--window", "", "Finish all that the window has started instead, and notify the desktop",
        [request](const std::string&) { request->is_for_window = true; }}},
      [request] { return request->is_for_window ? finish_queue() : resume(*request); }};
  add_limit_options(command.options, request->limits);
  return command;
}

}  // namespace gantry::cli
