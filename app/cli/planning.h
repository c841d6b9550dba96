// What `plan`, `tune` and `sweep` share.
#pragma once

#include "app/cli/command.h"
#include "core/simulate/prediction.h"
#include "core/tuning/subject.h"

namespace gantry::cli {

struct PlanRequest {
  tuning::Subject subject;
  std::optional<Policy> policy;
  std::optional<Duration> time;  ///< For searching.
};

void add_plan_options(std::vector<Option>& options, PlanRequest& request,
                      const std::string& usual_policy, const std::string& time_help);

/// Tells the user what was assumed.
simulate::Scenario scenario_for(const tuning::Subject& subject);

std::string format_time(Duration time);
std::string format_makespan(const simulate::Prediction& prediction);
std::string format_gap(const simulate::Prediction& prediction);

/// With the files that `subject` reads as the inputs.
std::filesystem::path check_output(const std::filesystem::path& path,
                                   const tuning::Subject& subject);

}  // namespace gantry::cli
