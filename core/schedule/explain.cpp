#include "core/schedule/explain.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

namespace gantry {
namespace {

constexpr std::size_t kMostNamed = 3;

std::string listed(std::vector<std::string> names, std::size_t others) {
  if (others > 0) names.push_back(fmt::format("{} more", others));
  if (names.size() < 2) return names.empty() ? "" : names[0];
  return fmt::format("{} and {}", fmt::join(names.begin(), names.end() - 1, ", "), names.back());
}

std::string shortage(const Wait& wait) {
  if (wait.column == Column::kCpu) {
    const std::string free = fmt::format("{:g}", in_natural_units(wait.column, wait.free));
    return fmt::format("needs {}; {} of {:g} {} free", describe(wait.column, wait.needed),
                       wait.free == 0 ? "none" : free, in_natural_units(wait.column, wait.capacity),
                       wait.free > kWhole ? "are" : "is");
  }
  const std::string what = wait.column == Column::kGpu ? fmt::format("GPU {}", *wait.gpu)
                           : wait.column == Column::kGpuMemory
                               ? fmt::format("GPU {}'s memory", *wait.gpu)
                               : fmt::format("the {}", name_of(wait.column));
  // To a hundredth, since shares that are rounded to bytes leave one or two over.
  const auto percent = [&](std::int64_t amount) {
    return std::round(1e4 * amount / wait.capacity) / 100;
  };
  return fmt::format("needs {:.3g}% of {}; {:.3g}% is free", percent(wait.needed), what,
                     percent(wait.free));
}

}  // namespace

std::string explain(const Wait& wait, const std::function<std::string(const TaskKey&)>& name) {
  std::vector<std::string> names;
  if (wait.outside > 0) names.emplace_back("other programs");
  const std::size_t named = std::min(kMostNamed, wait.others.size());
  for (std::size_t i = 0; i < named; ++i) names.push_back(name(wait.others[i]));
  const std::string others = listed(names, wait.others.size() - named);
  switch (wait.reason) {
    case Wait::Reason::kFull:
      return others.empty() ? shortage(wait)
                            : fmt::format("{}; held by {}", shortage(wait), others);
    case Wait::Reason::kSerial:
      return "runs after " + others + ", since the policy is serial";
    case Wait::Reason::kReserved:
      return "fits, but room is kept for " + others;
    case Wait::Reason::kRule:
      return "may not run beside " + others + ", by the table";
    case Wait::Reason::kTurn:
      return "takes turns on the GPU with " + others;
    case Wait::Reason::kPaced:
      return "starts when another scan is finished, which saves scratch space";
    case Wait::Reason::kPaused:
      return "is paused";
    case Wait::Reason::kBehind:
      return "fits, but may not pass " + others + ", which came first";
    case Wait::Reason::kSooner:
      return "fits, but ends sooner if it waits for another node";
    case Wait::Reason::kQueued:
      break;
  }
  return "is behind other tasks";
}

std::string explain(const Choice& choice, Policy policy,
                    const std::function<std::string(const TaskKey&)>& name) {
  if (choice.reason == Choice::Reason::kBackfills) {
    return fmt::format("fills a gap, and by the estimates {} can still start at {:g} s",
                       name(choice.passed), to_seconds(choice.until));
  }
  const bool is_picked = choice.reason == Choice::Reason::kPicked;
  switch (policy) {
    case Policy::kSerial:
      return "is next in order, and nothing else runs";
    case Policy::kUnrestricted:
      return "is ready, and this policy does not ask whether it fits";
    case Policy::kInterWorkflow:
      return "is the first ready task that fits";
    case Policy::kBatch:
      return is_picked ? "is in the set of ready tasks that fills the scarce resource best"
                       : "fits in the room that is left";
    case Policy::kAuto:
      return is_picked ? "is next in the plan" : "fits, and nothing else runs";
    case Policy::kFcfs:
    case Policy::kBackfilling:
      return "is at the head of the line, and fits";
    case Policy::kShortestFirst:
      return fmt::format("has the shortest estimate of the tasks that fit, {:g} s",
                         to_seconds(choice.measure));
    case Policy::kHeft:
      return fmt::format(
          "heads a chain of {:g} s, the longest that can start, and ends soonest here",
          to_seconds(choice.measure));
    case Policy::kByHand:
      return "was placed by hand";
  }
  return fmt::format("was chosen by {}", name_of(policy));
}

}  // namespace gantry
