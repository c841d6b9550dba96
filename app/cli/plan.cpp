#include <atomic>
#include <memory>

#include "app/cli/command.h"
#include "app/cli/planning.h"
#include "app/cli/terminal.h"
#include "core/base/text.h"
#include "core/simulate/prediction.h"
#include "core/simulate/report.h"

namespace gantry::cli {
namespace {

using simulate::Prediction;
using simulate::Scenario;

enum class PlanFormat { kText, kJson, kPerfetto, kSvg, kWorkflow, kTable };

struct PlanOptions : PlanRequest {
  PlanFormat format = PlanFormat::kText;
};

/// Keeps the searches to their time on a machine that is slower than their steps allow for.
Prediction predict_in_time(const Scenario& scenario, Policy policy, Duration planning) {
  using Clock = std::chrono::steady_clock;
  Clock::duration left = planning;
  std::atomic<bool> was_cut = false;
  const auto search = [&](Study& study, planner::Effort effort) {
    if (effort.steps == 0) return study.search(effort);
    const auto end = Clock::now() + left;
    effort.give_up = [&] { return Clock::now() > end && (was_cut = true); };
    study.search(effort);
    left = end - Clock::now();
  };
  Prediction prediction = simulate::predict(scenario, {policy, planning, search});
  if (was_cut) {
    tell(fmt::format("The search was cut short at {}, so another call may give another plan.",
                     format_duration(planning)));
  }
  return prediction;
}

/// A run that leaves scans out is quick for the wrong reason, and gets no figure.
std::string format_speed_up(Duration base, const Prediction& prediction) {
  const Duration own = prediction.timeline.makespan();
  if (prediction.unfinished_scans > 0 || own == Duration{} || base == Duration{}) return "-";
  return fmt::format("{:.2f}x", to_seconds(base) / to_seconds(own));
}

std::string compare_policies(const Scenario& scenario, const Prediction& automatic) {
  const std::optional<Duration> on_cpu = simulate::serial_cpu_time(scenario);
  std::vector<std::vector<std::string>> rows{
      {"policy", "makespan", "over serial", "over serial CPU", "gap", "failures"}};
  Duration serial{};
  const auto add = [&](const Prediction& prediction) {
    const Timeline& timeline = prediction.timeline;
    if (rows.size() == 1 && prediction.unfinished_scans == 0) serial = timeline.makespan();
    rows.push_back({timeline.policy, format_makespan(prediction),
                    format_speed_up(serial, prediction),
                    format_speed_up(on_cpu.value_or(Duration{}), prediction),
                    format_gap(prediction), simulate::failures_in_words(prediction)});
  };
  for (const Policy policy :
       {Policy::kSerial, Policy::kUnrestricted, Policy::kInterWorkflow, Policy::kBatch}) {
    add(simulate::predict(scenario, {policy}));
  }
  add(automatic);
  for (auto& row : rows) {
    if (!on_cpu) row.erase(row.begin() + 3);
  }
  return format_table(rows) + '\n';
}

void print_text(const Scenario& scenario, const Prediction& prediction, bool compares) {
  print(printable("Simulated: " + simulate::scenario_in_words(scenario)) + ".\n\n");
  if (compares) print(compare_policies(scenario, prediction));
  const Timeline& timeline = prediction.timeline;
  print(format_table({{"Policy", timeline.policy},
                      {"Makespan", format_makespan(prediction)},
                      {"Lower bound", format_time(timeline.lower_bound)},
                      {"Gap", format_gap(prediction)},
                      {"Bottleneck", prediction.bottleneck},
                      {"Failures", simulate::failures_in_words(prediction)}}));
}

void print_profile(const Scenario& scenario, PlanFormat format) {
  if (scenario.recipes.size() > 1 || scenario.recipes[0].workflow.has_builtins()) {
    throw Error("Only one workflow, without built-in stages, can be written as a profile.");
  }
  const Workflow& workflow = scenario.recipes[0].workflow;
  print(format == PlanFormat::kTable ? profile_csv(workflow) : profile_toml(workflow));
}

/// A file's `seconds` are exact, so a table that gives a stage less of a rate does not slow it.
/// Too little memory still fails it.
void let_table_lower_rates(Scenario& scenario) {
  simulate::Recipe& recipe = scenario.recipes[0];
  if (!recipe.learned.empty()) return;
  const Amounts capacity = scenario.nodes[0].total();
  for (std::size_t i = 0; i < recipe.table.rows.size(); ++i) {
    Stage& stage = recipe.workflow.stages[i];
    for (const Column column : {Column::kCpu, Column::kDisk, Column::kNetwork}) {
      const std::optional<Cell>& cell = recipe.table.rows[i][column];
      std::optional<Cell>& estimate = stage.estimates[column];
      if (!cell || !estimate || cell->of(capacity[column]) >= estimate->of(capacity[column]))
        continue;
      estimate = cell;
      tell(fmt::format(
          "The table gives `{}` less `{}` than its estimate. It is taken to need no more.",
          stage.name, name_of(column)));
    }
  }
}

void plan(const PlanOptions& request) {
  Scenario scenario = scenario_for(request.subject);
  if (request.subject.table) let_table_lower_rates(scenario);
  if (request.format == PlanFormat::kWorkflow || request.format == PlanFormat::kTable) {
    return print_profile(scenario, request.format);
  }
  const Prediction prediction =
      predict_in_time(scenario, request.policy.value_or(Policy::kAuto),
                      request.time.value_or(simulate::Settings{}.planning));
  if (request.format == PlanFormat::kText) return print_text(scenario, prediction, !request.policy);
  if (prediction.unfinished_scans > 0) tell("Simulated: " + failures_in_words(prediction) + ".");
  if (request.format == PlanFormat::kJson) return print(simulate::to_json(scenario, prediction));
  print((request.format == PlanFormat::kSvg ? to_svg : to_perfetto)(prediction.timeline));
}

}  // namespace

Command plan_command() {
  const auto request = std::make_shared<PlanOptions>();
  using Text = const std::string&;
  Command command{
      "plan",
      "Simulate a run and compare policies. Limits describe an imagined node, and --gpu-memory "
      "gives it a GPU.",
      {{"--json", "", "As --format json", [request](Text) { request->format = PlanFormat::kJson; }},
       {"--format", "NAME",
        "text (the default); the timeline as json, perfetto or svg; or the file's estimates as a "
        "workflow or a table",
        [request](Text name) {
          request->format = static_cast<PlanFormat>(
              choose(name, {"text", "json", "perfetto", "svg", "workflow", "table"}));
        }}},
      [request] {
        blaming_the_call([&] { plan(*request); });
        return kAllDone;
      }};
  add_plan_options(command.options, *request, "the first five",
                   "How long auto may plan (default: 1)");
  return command;
}

}  // namespace gantry::cli
