#include <memory>

#include "app/cli/command.h"
#include "app/cli/terminal.h"
#include "core/base/text.h"
#include "core/run/control.h"

namespace gantry::cli {
namespace {

struct Cancel {
  std::optional<RunId> run;
  std::vector<std::string> ids;
};

int cancel(const Cancel& request) {
  const Home home = Home::from_environment();
  Store store(home);
  const auto live = live_runs(home);
  const RunId run =
      request.run ? find_run(store, request.run).id : latest_run(store, live).value_or(0);
  if (!live.contains(run)) {
    print(request.run ? fmt::format("Run {} is not running.\n", run) : "Nothing is running.\n");
    return kAllDone;
  }
  std::vector<std::string> labels;
  for (const Scan& scan : store.scans(run)) labels.push_back(scan.label());
  std::vector<int> positions;
  positions.reserve(request.ids.size());
  for (const std::string& id : request.ids) {
    positions.push_back(blaming_the_call([&] { return choose(id, labels); }));
  }
  auto client = Client::connect(home);
  const auto count = client ? client->cancel(run, positions) : std::nullopt;
  if (!count) throw Error("Run {} ended or changed hands just now. See `gantry status`.", run);
  print(store.run(run).settings.is_lease()
            ? fmt::format("Cancelled run {}.\n", run)
            : fmt::format("Cancelled {} of run {}.\n", counted(*count, "scan"), run));
  for (const auto& [other, progress] : live) {
    if (other != run && store.run(other).settings.workflow.path != kExecOfStage)
      tell(fmt::format("Run {} goes on.", other));
  }
  return kAllDone;
}

}  // namespace

Command cancel_command() {
  const auto request = std::make_shared<Cancel>();
  return {"cancel",
          "Stop a run, or some of its scans. Results so far are kept.",
          {run_option(request->run, "the latest that is running"),
           {"--scan", "ID", "Only these scans",
            [request](const std::string& id) { request->ids.push_back(id); }, false, true}},
          [request] { return cancel(*request); }};
}

}  // namespace gantry::cli
