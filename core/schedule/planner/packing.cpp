#include "core/schedule/planner/packing.h"

#include <algorithm>
#include <limits>

#include "core/schedule/planner/parallel.h"

namespace gantry::planner {
namespace {

/// Fractions are integers, which come out the same on any machine.
constexpr std::int64_t kOne = 1 << 16;
/// A resource's first price is its load, relative to the greatest, squared this many times.
constexpr int kLoadSquarings = 5;
constexpr std::int64_t kNoise = kOne / 100;
/// Added to each first price, so that no resource is ignored. No value falls below `kLeastValue`.
constexpr std::int64_t kBasePrice = kOne / 256, kLeastValue = 16;
constexpr int kWidth = 128;
/// The climb ends after this many failures in a row. If it leads, it gets one more for each job.
constexpr int kPackingPatience = 20;

/// What the climb varies.
struct Taste {
  std::vector<std::int64_t> prices;  ///< Of the whole of each resource.
  std::int64_t urgency =
      kOne / 2;  ///< How much more a job is worth at the head of the longest chain.
  std::int64_t tries = 600;
};

Taste first_taste(const Model& model) {
  std::vector<Wide> loads;
  loads.reserve(model.resources.size());
  for (const Resource& resource : model.resources) {
    loads.push_back(model.work_on(resource) / resource.capacity);
  }
  const Wide greatest = std::ranges::max(loads);
  Taste taste;
  for (const Wide load : loads) {
    auto price = static_cast<std::int64_t>(load * kOne / greatest);
    for (int round = 0; round < kLoadSquarings; ++round) price = price * price / kOne;
    taste.prices.push_back(price + kBasePrice);
  }
  return taste;
}

/// Scales one value by a factor between a half and two.
Taste varied(Taste taste, Random& random) {
  const auto vary = [&](std::int64_t& value, std::int64_t most) {
    value *= kOne + random.below(kOne);
    value = std::clamp(value / (kOne + random.below(kOne)), kLeastValue, most);
  };
  if (random.one_in(2)) {
    vary(taste.prices[random.below(taste.prices.size())], 4 * kOne);
  } else if (random.one_in(2)) {
    vary(taste.urgency, 16 * kOne);
  } else {
    vary(taste.tries, kWidth * kWidth / 2);
  }
  return taste;
}

/// `value` over `whole`, in `kOne`ths.
std::int64_t fraction(std::int64_t value, std::int64_t whole) {
  return static_cast<std::int64_t>(Wide{value} * kOne / whole);
}

}  // namespace

void pack(Lane& lane, std::int64_t limit) {
  const Model& model = lane.model;
  std::vector<std::int64_t> shares, chains;
  for (int job = 0; job < model.size; ++job) {
    for (const Resource& resource : model.resources) {
      shares.push_back(fraction(resource.needs[job], resource.capacity));
    }
    chains.push_back(fraction(model.durations[job] + model.tails[job], model.chain));
  }
  const auto generate = [&](const Taste& taste) {
    Choice choice{chains, kWidth, std::vector<std::int64_t>(model.size), 0,
                  static_cast<int>(taste.tries)};
    for (const std::int64_t price : taste.prices) choice.whole_size += price;
    for (int job = 0, share = 0; job < model.size; ++job) {
      choice.priorities[job] =
          kOne + chains[job] * taste.urgency / kOne + lane.random.below(kNoise);
      for (const std::int64_t price : taste.prices) {
        choice.sizes[job] += price * shares[share++] / kOne;
      }
    }
    lane.steps += std::ssize(shares);
    Schedule schedule = generate_parallel(model, choice, lane.steps);
    lane.serial.justify(schedule);
    return schedule;
  };

  const Time to_beat = lane.best().makespan;
  Taste taste = first_taste(model), trial = taste;
  Time shortest = std::numeric_limits<Time>::max();
  for (int failures = 0; failures < kPackingPatience + (shortest < to_beat ? model.size : 0) &&
                         lane.may_shorten(limit);
       ++failures) {
    const Schedule schedule = generate(trial);
    lane.offer(schedule);
    if (schedule.makespan < shortest) failures = 0;
    if (schedule.makespan <= shortest) taste = trial;
    shortest = std::min(shortest, schedule.makespan);
    trial = varied(varied(taste, lane.random), lane.random);
  }
}

}  // namespace gantry::planner
