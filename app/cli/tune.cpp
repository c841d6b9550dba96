#include <memory>

#include "app/cli/planning.h"
#include "app/cli/terminal.h"
#include "core/base/descriptor.h"
#include "core/base/text.h"
#include "core/simulate/report.h"
#include "core/tuning/search.h"
#include "core/tuning/table_text.h"

namespace gantry::cli {
namespace {

struct TuneOptions : PlanRequest {
  std::filesystem::path output;
  bool is_json = false;
};

void tune(const TuneOptions& request) {
  const std::filesystem::path output = check_output(request.output, request.subject);
  if (request.policy == Policy::kUnrestricted)
    throw Error("The unrestricted policy ignores tables, so there is nothing to tune.");
  const simulate::Scenario scenario = scenario_for(request.subject);
  if (scenario.recipes.size() > 1) {
    throw Error("`{}` has several workflows, and a table is for one.", request.subject.file);
  }
  tuning::Effort effort{request.policy.value_or(Policy::kAuto)};
  effort.time = request.time.value_or(effort.time);
  const tuning::Tuned tuned = tuning::tune(scenario, effort);
  for (const std::string& note : tuned.notes) tell(note);
  if (tuned.was_cut) {
    tell(fmt::format("The search was cut short at {}, so another call may give another table.",
                     format_duration(effort.time)));
  }
  replace_text(output, tuning::to_csv(tuned.table, scenario.recipes[0].workflow.stage_names()));
  if (request.is_json) return print(simulate::to_json(scenario, tuned.after));
  print(printable("Simulated: " + simulate::scenario_in_words(scenario)) + ".\n\n");
  print(format_table({{"Policy", tuned.after.timeline.policy},
                      {"Makespan before", format_makespan(tuned.before)},
                      {"Makespan after", format_makespan(tuned.after)},
                      {"Gap for this table", format_gap(tuned.after)},
                      {"Bottleneck", tuned.after.bottleneck},
                      {"Table", short_path(request.output)}}));
}

}  // namespace

Command tune_command() {
  const auto request = std::make_shared<TuneOptions>();
  Command command{
      "tune",
      "Search for the best restriction table that is safe, starting from --table if it is given.",
      {{"-o,--output", "TABLE", "Where to write the table",
        [request](const std::string& path) { request->output = path; }, true},
       {"--json", "", "Print the table's prediction as `plan --json` does",
        [request](const std::string&) { request->is_json = true; }}},
      [request] {
        blaming_the_call([&] { tune(*request); });
        return kAllDone;
      }};
  add_plan_options(command.options, *request, "auto", "How long the search may take (default: 4)");
  return command;
}

}  // namespace gantry::cli
