// Adds a policy to Gantry's scheduler, and simulates a scenario under it and two built-in ones.
#include <algorithm>
#include <functional>
#include <vector>

#include "core/base/error.h"
#include "core/schedule/added_policies.h"
#include "core/simulate/prediction.h"
#include "core/simulate/readers/read.h"

namespace {
using namespace gantry;

/// Starts each ready task that fits, the longest first.
void start_longest_first(Round& round) {
  std::vector<TaskKey> ready;
  for (const Rank& rank : round.run.ready()) ready.push_back(round.run.key(rank));
  std::ranges::stable_sort(ready, std::greater(),
                           [&](const TaskKey& task) { return round.run.step(task).timing.alone; });
  for (const TaskKey& task : ready) round.try_start(task);
  round.share_out_the_rest();
}

void compare_policies(const std::string& name) {
  const Policy own = add_policy({"longest-first", start_longest_first});
  const auto scenario = simulate::read_scenario(simulate::find_scenario(name)).scenario;
  if (scenario.nodes.empty()) throw Error("`{}` has no `[[node]]` to run on. Add one.", name);
  for (const Policy policy : {Policy::kInterWorkflow, own, Policy::kAuto}) {
    const Timeline timeline = simulate::predict(scenario, {policy}).timeline;
    fmt::print("{:<15} {:.0f} s\n", name_of(policy), to_seconds(timeline.makespan()));
  }
}

}  // namespace

int main(int count, char** arguments) {
  try {
    compare_policies(count > 1 ? arguments[1] : "reference");
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "longest-first: {}\n", error.what());
    return 1;
  }
}
