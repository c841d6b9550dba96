#include "app/cli/planning.h"

#include "app/cli/terminal.h"
#include "app/host/scenario.h"

namespace gantry::cli {

void add_plan_options(std::vector<Option>& options, PlanRequest& request,
                      const std::string& usual_policy, const std::string& time_help) {
  constexpr int kMostSeed = 1'000'000'000;
  using Text = const std::string&;
  options.insert(
      options.begin(),
      {{"FILE", "NAME|FILE",
        "A workflow, a scenario, a PSPLIB, MPLIB or WfFormat file, or a recon-all log",
        [&request](Text file) { request.subject.file = file; }, true},
       {"--instances", "N", "How many scans (default: 1, or the scenario's)",
        [&request](Text text) {
          request.subject.instances = parse_count(text, simulate::kMostTasks);
        }},
       {"--policy", "NAME",
        "serial, unrestricted, inter-workflow, batch, auto, fcfs, shortest-first, backfilling or "
        "heft (default: " +
            usual_policy + ")",
        [&request](Text name) { request.policy = parse_policy(name); }},
       {"--table", "FILE", "A restriction table, in CSV",
        [&request](Text path) { request.subject.table = path; }},
       {"--seconds", "S", time_help,
        [&request](Text text) { request.time = parse_duration(text); }},
       {"--seed", "N", "For the noise, the failures and the search (default: 0, or the scenario's)",
        [&request](Text text) {
          request.subject.seed = text == "0" ? 0 : parse_count(text, kMostSeed);
        }},
       {"--device", "NAME", "auto (the default), cpu or gpu",
        [&request](Text name) {
          request.subject.device = static_cast<Device>(choose(name, {"auto", "cpu", "gpu"}));
        }},
       {"--learned", "", "Take a workflow's needs from its runs on this machine, not its estimates",
        [&request](Text) { request.subject.is_learned = true; }}});
  add_limit_options(options, request.subject.limits);
}

simulate::Scenario scenario_for(const tuning::Subject& subject) {
  tuning::Case found = host::case_for(subject);
  for (const std::string& note : found.notes) tell(note);
  return std::move(found.scenario);
}

std::string format_time(Duration time) {
  const double seconds = to_seconds(time);
  if (seconds < 60) return fmt::format("{:.4g} s", seconds);
  return fmt::format("{:.0f} s ({})", seconds, format_duration(time));
}

std::string format_makespan(const simulate::Prediction& prediction) {
  if (prediction.unfinished_scans > 0) return "does not finish";
  return format_time(prediction.timeline.makespan());
}

std::string format_gap(const simulate::Prediction& prediction) {
  return prediction.unfinished_scans > 0 ? "-" : fmt::format("{:.2f}%", 100 * prediction.gap());
}

std::filesystem::path check_output(const std::filesystem::path& path,
                                   const tuning::Subject& subject) {
  return check_output(path,
                      std::vector<std::filesystem::path>{subject.file, subject.table.value_or("")});
}

}  // namespace gantry::cli
