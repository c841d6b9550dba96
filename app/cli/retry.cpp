#include <memory>

#include "app/cli/execute.h"
#include "app/cli/terminal.h"
#include "core/run/volumes.h"

namespace gantry::cli {
namespace {

struct Retry {
  std::optional<RunId> run;
  Limits limits;
};

/// The user may have corrected the file since.
void read_again(Document& document) {
  if (std::filesystem::is_regular_file(document.path)) document = read_document(document.path);
}

int retry(const Retry& request) {
  const Home home = Home::from_environment();
  Store store(home);
  const std::vector<RunId> ids = runs_with_scans(store);
  Run run = find_run(store, request.run || ids.empty() ? request.run : ids.front());
  require_scans(run);
  if (const Tally tally = store.tally(run.id); tally.done == tally.total()) {
    mend_volumes(run.settings.output);
    print(fmt::format("Run {} has nothing to retry: all its scans are done.\n", run.id));
    return kAllDone;
  }
  blaming_the_call([&] {
    read_again(run.settings.workflow);
    if (run.settings.table) read_again(*run.settings.table);
  });
  return continue_run(home, store, run, request.limits,
                      {ScanState::kWaiting, ScanState::kFailed, ScanState::kCancelled});
}

}  // namespace

Command retry_command() {
  const auto request = std::make_shared<Retry>();
  Command command{"retry",
                  "Try a run's failed scans again, and finish the rest.",
                  {run_option(request->run, "the latest")},
                  [request] { return retry(*request); }};
  add_limit_options(command.options, request->limits);
  return command;
}

}  // namespace gantry::cli
