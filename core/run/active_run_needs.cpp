// The part of an active run that settles what each scan's tasks reserve, and on which back end.
#include <algorithm>
#include <utility>

#include "core/base/error.h"
#include "core/run/active_run.h"

namespace gantry {
namespace {

constexpr int kMostShortfalls = 3;

}  // namespace

bool ActiveRun::knows_times() const {
  return std::ranges::any_of(ways_, [](const Way& way) { return way.needs.knows_times(); });
}

bool ActiveRun::may_leave_gpu() const {
  return ways_.size() > kOnCpu && recipe().settings().device != Device::kGpu;
}

std::optional<std::string> ActiveRun::refusal(const Entry& entry,
                                              const std::vector<bool>& missing) {
  Way& way = ways_[entry.way];
  return reach_.refusal(way.recipe, *way.needs.work(entry.size), missing, entry.size);
}

std::vector<std::shared_ptr<const Work>> ActiveRun::works(const Entry& entry) {
  std::vector<std::shared_ptr<const Work>> works;
  for (const int way : entry.ways) {
    const bool is_raised = entry.raised && way == entry.way;
    works.push_back(is_raised ? entry.raised : ways_[way].needs.work(entry.size));
  }
  return works;
}

std::vector<bool> ActiveRun::choose_ways(Entry& entry) {
  std::vector<bool> missing = files(entry).missing_stages();
  auto why = refusal(entry, missing);
  std::vector<int> ways{entry.way};
  const bool may_mix = recipe().settings().device == Device::kBoth;
  if (entry.way == 0 && may_leave_gpu() && (why || may_mix)) {
    entry.way = kOnCpu;
    const std::vector<bool> on_cpu = files(entry).missing_stages();
    if (!refusal(entry, on_cpu) && why) {
      entry.remark = "ran on the CPU. " + *std::exchange(why, std::nullopt);
      missing = on_cpu;
      ways = {kOnCpu};
    } else if (!why && on_cpu == missing && !refusal(entry, on_cpu)) {
      ways.push_back(kOnCpu);
    }
    entry.way = ways[0];
  }
  if (why) throw Error("{}", *why);
  entry.ways = ways;
  return missing;
}

void ActiveRun::learn(const Entry& entry, int stage, const Span& span, std::int64_t crowd) {
  Measurement measurement{entry.size, span.threads, crowd, span.end - span.start, span.peak};
  // Where the peak does not explain why less was too little, the amount that was enough stands in.
  if (const auto found = entry.shortfalls.find(stage); found != entry.shortfalls.end()) {
    const Amounts& too_little = found->second.too_little;
    Usage& peak = measurement.peak;
    if (peak.memory.count < too_little[Column::kMemory])
      peak.memory = {span.reserved[Column::kMemory]};
    if (peak.gpu_memory.value_or(Bytes{}).count < too_little[Column::kGpuMemory]) {
      peak.gpu_memory = Bytes{span.reserved[Column::kGpuMemory]};
    }
  }
  if (ways_[entry.way].needs.learn(stage, measurement)) revise_scans();
}

void ActiveRun::revise_scans() {
  for (const Entry& entry : scans_) {
    if (!entry.ways.empty()) commons_.scheduler.revise_scan(key(entry), works(entry));
  }
}

void ActiveRun::check_table(const Document& table) const {
  for (int way = 0; way < std::ssize(ways_); ++way) {
    Recipe recipe = ways_[way].recipe;
    recipe.set_table(table);
    for (const Entry& entry : scans_) {
      if (std::ranges::count(entry.ways, way) == 0) continue;
      const Work work = recipe.restricted(ways_[way].needs.own_work(entry.size));
      if (const auto why = reach_.refusal(recipe, work, entry.unfinished(), entry.size))
        throw Error("{}", *why);
    }
  }
}

void ActiveRun::apply_table(const Document& table) {
  for (Way& way : ways_) {
    way.recipe.set_table(table);
    way.needs.note_new_table();
  }
  for (Entry& entry : scans_) entry.raised = nullptr;
  commons_.scheduler.revise_run(id_, reach_.order(recipe()));
  revise_scans();
  commons_.store.update_run(id_, recipe().settings());
  commons_.store.add_marker(id_, {now(), "New table"});
  next_outlook_ = {};
}

/// Arranges another try after the task ran out of memory. False when nothing more can be given.
bool ActiveRun::makes_up_for(Entry& entry, int stage, const AttemptResult& result,
                             const Span& span) {
  const Column lacked = *result.lacked;
  if (lacked == Column::kGpuMemory && recipe().stage(stage).forwards_gpu) return false;
  const int shortfalls = ++entry.shortfalls[stage].count;
  if (!result.was_killed) entry.shortfalls[stage].too_little[lacked] = span.reserved[lacked] + 1;
  const Bytes used =
      lacked == Column::kMemory ? span.peak.memory : span.peak.gpu_memory.value_or(Bytes{});
  const auto work = entry.raised ? entry.raised : ways_[entry.way].needs.work(entry.size);
  const auto more = shortfalls > kMostShortfalls
                        ? nullptr
                        : with_more(*work, stage, lacked, span.reserved[lacked], used.count,
                                    shortfalls == kMostShortfalls,
                                    work->steps[stage].at_home ? node() : reach_.largest());
  if (more && !reach_.refusal(ways_[entry.way].recipe, *more, entry.unfinished(), entry.size)) {
    entry.raised = more;
    commons_.scheduler.revise_scan(key(entry), works(entry));
    return true;
  }
  const Stage& short_one = recipe().stage(stage);
  if (lacked != Column::kGpuMemory || !short_one.is_builtin() || !may_leave_gpu()) return false;
  entry.remark = fmt::format("ran on the CPU. Stage `{}` ran out of GPU memory.", short_one.name);
  commons_.scheduler.pause(key(entry), true);
  return true;
}

}  // namespace gantry
