#include <array>
#include <memory>

#include "app/cli/command.h"
#include "app/cli/terminal.h"
#include "core/network/formats/timelines.h"
#include "core/network/formats/vef.h"
#include "core/run/run_timeline.h"

namespace gantry::cli {
namespace {

struct Export {
  std::optional<RunId> run;
  std::size_t format = 0;
};

int export_timeline(const Export& request) {
  Store store(Home::from_environment());
  const Run run = find_run(store, request.run);
  const Timeline timeline = timeline_of(store, run);
  if (timeline.spans.empty()) {
    tell(fmt::format("Run {} started no task. `gantry status` lists the other runs.", run.id));
  }
  constexpr std::array kWriters{to_json, to_perfetto, to_svg};
  if (request.format < kWriters.size()) {
    print(kWriters[request.format](timeline));
  } else {
    network::to_vef(network::trace_of(timeline, fmt::format("Run {}", run.id)), print);
  }
  return kAllDone;
}

}  // namespace

Command timeline_command() {
  const auto request = std::make_shared<Export>();
  return {"timeline",
          "Write when each task ran and what it used. It names no scan.",
          {run_option(request->run, "the latest"),
           {"--format", "NAME", "json (the default), perfetto, svg, or vef for its traffic",
            [request](const std::string& name) {
              request->format = choose(name, {"json", "perfetto", "svg", "vef"});
            }}},
          [request] { return export_timeline(*request); }};
}

}  // namespace gantry::cli
