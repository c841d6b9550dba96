#include "core/tuning/sweep.h"

#include <memory>
#include <ranges>

#include "app/cli/planning.h"
#include "app/cli/terminal.h"
#include "app/host/scenario.h"
#include "core/base/descriptor.h"
#include "core/base/text.h"

namespace gantry::cli {
namespace {

using tuning::Axis;

struct SweepOptions : PlanRequest {
  Axis axis = Axis::kScans;
  std::string values;
  std::optional<std::filesystem::path> output;
};

std::vector<std::int64_t> parse_values(Axis axis, std::string_view list) {
  constexpr int kMostCount = 100'000;
  std::vector<std::int64_t> values;
  for (const auto part : std::views::split(list, ',')) {
    const std::string text(trimmed({part.begin(), part.end()}));
    values.push_back(axis == Axis::kGpuMemory ? parse_size(text).count
                                              : parse_count(text, kMostCount));
    if (values.back() == 0) throw Error("A GPU cannot have `{}` of memory.", text);
  }
  return values;
}

void sweep(const SweepOptions& request) {
  const auto output = request.output ? check_output(*request.output, request.subject) : "";
  tuning::Sweep wanted{request.axis, parse_values(request.axis, request.values)};
  if (request.policy) wanted.policies = {*request.policy};
  wanted.planning = request.time.value_or(wanted.planning);
  tuning::Subject subject = request.subject;
  const simulate::Scenario base = scenario_for(subject);
  subject.nodes = base.nodes;
  subject.links = base.links;
  const std::string text =
      to_csv(wanted.axis, tuning::sweep(host::case_for, subject, {}, wanted, [] { return false; }));
  request.output ? replace_text(output, text) : print(text);
}

}  // namespace

Command sweep_command() {
  const auto request = std::make_shared<SweepOptions>();
  using Text = const std::string&;
  Command command{
      "sweep",
      "Simulate each policy's speed-up as the scans, the cores or the GPU memory change, as CSV.",
      {{"--over", "NAME", "scans (the default), cores or gpu-memory",
        [request](Text name) {
          request->axis = static_cast<Axis>(choose(name, {"scans", "cores", "gpu-memory"}));
        }},
       {"--values", "LIST", "Like 1,4,16 or 4GiB,8GiB (default: some around the file's own)",
        [request](Text list) { request->values = list; }},
       {"-o,--output", "CSV", "Where to write it (default: standard output)",
        [request](Text path) { request->output = path; }}},
      [request] {
        blaming_the_call([&] { sweep(*request); });
        return kAllDone;
      }};
  add_plan_options(command.options, *request, "the first five",
                   "How long auto may plan each point (default: 0.05)");
  return command;
}

}  // namespace gantry::cli
