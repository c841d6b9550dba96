#include "tests/schedule/playground.h"

#include <algorithm>
#include <cmath>

namespace gantry::testing {

Demand share_of(Column column, double percent) {
  Demand demand;
  demand.cells[column] = {std::llround(percent * 10'000), true};
  return demand;
}

Demand cores(int count, int useful) { return {{{Cell{count * kWhole}}}, useful}; }

Node node_with(int cores) {
  return {.cores = cores,
          .memory = mebibytes(1000),
          .gpus = {{"a", "", mebibytes(800)}, {"b", "", mebibytes(400)}}};
}

std::shared_ptr<const Work> chain(const std::vector<std::pair<Demand, int>>& demands_and_seconds) {
  Work work;
  for (const auto& [demand, seconds] : demands_and_seconds) {
    const int index = work.steps.size();
    work.steps.push_back({index,
                          index > 0 ? std::vector{index - 1} : std::vector<int>{},
                          demand,
                          {std::chrono::seconds(seconds), demand.useful_cores > 1 ? kWhole : 0}});
  }
  return std::make_shared<Work>(work);
}

Playground::Playground(Policy policy, Node node, Rules rules, int most_open) {
  scheduler.add_run(1, {policy, {std::move(node)}, std::move(rules), most_open});
}

void Playground::add(std::shared_ptr<const Work> work, int copies, RunId run) {
  const ScanOrder order{{std::move(work)}};
  for (int i = 0; i < copies; ++i) add(order, run);
}

void Playground::add(const ScanOrder& order, RunId run) {
  ways[{run, scans[run]}] = order.ways;
  scheduler.add_scan({run, scans[run]++}, order);
}

std::vector<Placement> Playground::start() {
  while (auto study = scheduler.wanted_study(now)) {
    study->search({planner::kStepsPerSecond / 100});
    scheduler.adopt(*study);
  }
  std::vector<Placement> placements = scheduler.decide(now);
  for (const Placement& placement : placements) {
    const Step& step = ways[placement.task.scan_key()][placement.way]->steps[placement.task.stage];
    const Duration time = step.timing.with(placement.grant.threads(), 0);
    running.push_back(
        {placement, now, now + Duration(std::llround(time.count() * error(placement.task)))});
  }
  return placements;
}

bool Playground::advance() {
  if (running.empty()) return false;
  now = std::ranges::min(running, {}, &Done::end).end;
  std::erase_if(running, [&](const Done& task) {
    if (task.end > now) return false;
    scheduler.finish(task.placement.task, Scheduler::Ending::kDone, now);
    done.push_back(task);
    return true;
  });
  return true;
}

Duration Playground::play() {
  do {
    start();
  } while (advance());
  return now;
}

Duration Playground::end_of(int scan) const {
  Duration end{};
  for (const Done& task : done) {
    if (task.placement.task.scan == scan) end = task.end;
  }
  return end;
}

}  // namespace gantry::testing
