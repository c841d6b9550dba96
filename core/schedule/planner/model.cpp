#include "core/schedule/planner/model.h"

#include <algorithm>
#include <bit>
#include <functional>
#include <limits>
#include <numeric>
#include <stdexcept>

namespace gantry::planner {
namespace {

void require(bool holds, const char* fault) {
  if (!holds) throw std::invalid_argument(fault);
}

/// Quick once the divisor has settled, which is after a few values.
void refine_divisor(std::int64_t& divisor, std::int64_t value) {
  if (divisor != 1 && value != 0 && (divisor == 0 || value % divisor != 0)) {
    divisor = std::gcd(divisor, value);
  }
}

Links reversed(const Links& links, int size) {
  Links result{std::vector<int>(size + 1), std::vector<int>(links.jobs.size())};
  for (const int job : links.jobs) ++result.offsets[job];
  std::partial_sum(result.offsets.begin(), result.offsets.end(), result.offsets.begin());
  for (int job = size - 1; job >= 0; --job) {
    for (const int other : links[job]) result.jobs[--result.offsets[other]] = job;
  }
  return result;
}

void read_times(const Problem& problem, Model& model) {
  for (const Job& job : problem.jobs) {
    require(job.duration >= 0, "A job's duration is negative.");
    refine_divisor(model.unit, job.duration);
    refine_divisor(model.unit, std::max<Time>(job.release, 0));
  }
  model.unit = std::max<Time>(model.unit, 1);
  for (int index = 0; const Job& job : problem.jobs) {
    model.durations.push_back(job.duration / model.unit);
    model.releases.push_back(std::max<Time>(job.release, 0) / model.unit);
    Time head = model.releases.back();
    for (const int other : job.after) {
      require(0 <= other && other < index, "A job comes after one that is not listed before it.");
      head = std::max(head, model.heads[other] + model.durations[other]);
      model.before.jobs.push_back(other);
    }
    model.before.offsets.push_back(static_cast<int>(model.before.jobs.size()));
    model.heads.push_back(head);
    model.chain = std::max(model.chain, head + model.durations.back());
    model.has_started.push_back(job.has_started);
    if (job.has_started) {
      require(job.after.empty() && head == 0, "A job that has started waits for something.");
      model.started.push_back(index);
    }
    ++index;
  }
  // Longest first, each is placed in the profile's first segment. Otherwise it crosses the others'.
  std::ranges::stable_sort(model.started, std::greater(),
                           [&](int job) { return model.durations[job]; });
  model.after = reversed(model.before, model.size);
  model.tails.resize(model.size);
  for (int job = model.size - 1; job >= 0; --job) {
    for (const int other : model.after[job]) {
      model.tails[job] = std::max(model.tails[job], model.durations[other] + model.tails[other]);
    }
  }
}

void read_resources(const Problem& problem, Model& model) {
  for (int index = 0; index < std::ssize(problem.capacities); ++index) {
    Resource resource{index, problem.capacities[index], {}};
    resource.needs.reserve(model.size);
    Wide total = 0, held = 0;
    std::int64_t divisor = 0;
    for (const Job& job : problem.jobs) {
      const auto need = job.duration > 0 && index < std::ssize(job.needs) ? job.needs[index] : 0;
      require(0 <= need && need <= resource.capacity, "A job needs more than there is.");
      resource.needs.push_back(need);
      refine_divisor(divisor, need);
      total += need;
      if (job.has_started) held += need;
    }
    require(held <= resource.capacity, "The jobs that have started do not fit together.");
    if (total <= resource.capacity) continue;
    if (divisor > 1) {
      resource.capacity /= divisor;
      for (std::int64_t& need : resource.needs) need /= divisor;
    }
    model.resources.push_back(std::move(resource));
  }
}

void pack_resources(Model& model) {
  struct Field {
    int word, shift, width;
  };
  std::vector<Field> fields;
  std::vector<int> used{0};
  for (const Resource& resource : model.resources) {
    const int width = static_cast<int>(std::bit_width(static_cast<Word>(resource.capacity)));
    const auto has_space = [&](int bits) {
      return bits + width < std::numeric_limits<Word>::digits;
    };
    const int word = static_cast<int>(std::ranges::find_if(used, has_space) - used.begin());
    if (word == std::ssize(used)) used.push_back(0);
    fields.push_back({word, used[word], width});
    used[word] += width + 1;
  }
  model.words = static_cast<int>(used.size());
  model.guards = model.capacity = model.least_needs = std::vector<Word>(model.words);
  model.needs.resize(used.size() * model.size);
  model.needs_room.resize(model.size);
  for (const Resource& resource : model.resources) {
    for (int job = 0; job < model.size; ++job) model.needs_room[job] |= resource.needs[job] > 0;
  }
  for (auto field = fields.begin(); const Resource& resource : model.resources) {
    const auto [word, shift, width] = *field++;
    std::int64_t least = resource.capacity;
    for (int job = 0; job < model.size; ++job) {
      model.needs[job * used.size() + word] |= static_cast<Word>(resource.needs[job]) << shift;
      if (model.needs_room[job]) least = std::min(least, resource.needs[job]);
    }
    model.guards[word] |= Word{1} << (shift + width);
    model.capacity[word] |= model.guards[word] | static_cast<Word>(resource.capacity) << shift;
    model.least_needs[word] |= static_cast<Word>(least) << shift;
  }
}

void read_groups(const Problem& problem, Model& model) {
  std::vector<int> names;
  for (const Job& job : problem.jobs) {
    if (names.empty() || names.back() != job.group) names.push_back(job.group);
  }
  std::ranges::sort(names);
  names.erase(std::ranges::unique(names).begin(), names.end());
  model.group_count = static_cast<int>(names.size());
  for (const Job& job : problem.jobs) {
    model.groups.push_back(
        static_cast<int>(std::ranges::lower_bound(names, job.group) - names.begin()));
  }
}

}  // namespace

Model::Model(const Problem& problem) : size(static_cast<int>(problem.jobs.size())) {
  read_times(problem, *this);
  read_resources(problem, *this);
  pack_resources(*this);
  read_groups(problem, *this);
}

Wide Model::work_on(const Resource& resource) const {
  Wide work = 0;
  for (int job = 0; job < size; ++job) work += Wide{resource.needs[job]} * durations[job];
  return work;
}

}  // namespace gantry::planner
