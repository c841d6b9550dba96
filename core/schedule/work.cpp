#include "core/schedule/work.h"

#include <algorithm>
#include <array>
#include <deque>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/schedule/added_policies.h"

namespace gantry {
namespace {

constexpr std::array<std::string_view, 9> kPolicyNames{
    "serial", "unrestricted",   "inter-workflow", "batch", "auto",
    "fcfs",   "shortest-first", "backfilling",    "heft"};

constexpr int kFirstAdded = static_cast<int>(Policy::kByHand) + 1;

/// A deque, so that views of their names last.
std::deque<AddedPolicy>& added_policies() {
  static std::deque<AddedPolicy> policies;
  return policies;
}

/// All that users can name.
std::vector<Policy> named_policies() {
  std::vector<Policy> policies;
  for (int number = 0; number < kFirstAdded + std::ssize(added_policies()); ++number) {
    if (Policy(number) != Policy::kByHand) policies.push_back(Policy(number));
  }
  return policies;
}

}  // namespace

Policy add_policy(AddedPolicy policy) {
  const auto is_namesake = [&](Policy other) { return name_of(other) == policy.name; };
  if (std::ranges::any_of(named_policies(), is_namesake)) {
    throw Error("`{}` is a policy already. Choose another name.", policy.name);
  }
  added_policies().push_back(std::move(policy));
  return named_policies().back();
}

const AddedPolicy* as_added(Policy policy) {
  const int index = static_cast<int>(policy) - kFirstAdded;
  return index < 0 ? nullptr : &added_policies().at(index);
}

std::string_view name_of(Policy policy) {
  if (const AddedPolicy* added = as_added(policy)) return added->name;
  return policy == Policy::kByHand ? "by hand" : kPolicyNames.at(static_cast<std::size_t>(policy));
}

Policy parse_policy(std::string_view name) {
  std::vector<std::string> names;
  for (const Policy policy : named_policies()) {
    if (names.emplace_back(name_of(policy)) == name) return policy;
  }
  throw Error("`{}` is not a policy. {}", name, suggestion(name, names));
}

Duration Timing::with(int threads, std::int64_t crowd) const {
  const auto part = [](std::int64_t amount, std::int64_t share) {
    return Cell{share, true}.of(amount);
  };
  const std::int64_t divided = part(alone.count(), parallel);
  const std::int64_t time = alone.count() - divided + divided / threads;
  return Duration(time + part(time, part(slowdown, crowd)));
}

void lay_over(const TableRow& row, Demand& demand) {
  for (const Column column : kColumns) {
    if (row[column]) demand.cells[column] = *row[column];
  }
  if (row[Column::kCpu]) demand.useful_cores = 1;
}

Work work_of(const Workflow& workflow, const Table& table) {
  Work work;
  for (int index = 0; const Stage& stage : workflow.stages) {
    Step& step = work.steps.emplace_back(Step{index, stage.after});
    step.demand.cells[Column::kCpu] = {kWhole};
    lay_over(stage.estimates, step.demand);
    if (!table.rows.empty()) lay_over(table.rows[index], step.demand);
    step.timing.alone = stage.duration.value_or(std::chrono::seconds(1));
    step.at_home = stage.at_home;
    ++index;
  }
  return work;
}

int Grant::threads() const {
  // To the nearest, so that 33% of six cores is two; halves go down, so as not to oversubscribe.
  return std::max<std::int64_t>(1, (amounts[Column::kCpu] + kWhole / 2 - 1) / kWhole);
}

}  // namespace gantry
