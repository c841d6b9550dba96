#include "tests/benchmarks/measure.h"

#include <tbb/info.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <nlohmann/json.hpp>
#include <thread>

#include "core/base/error.h"
#include "core/base/resources.h"
#include "core/base/units.h"
#include "core/imaging/formats/nifti.h"
#include "core/imaging/formats/scan.h"
#include "tests/scans/alter.h"

namespace gantry::bench {
namespace {

Bytes tree_memory(int process) {
  Bytes total;
  for (const int member : family_of(process)) {
    std::int64_t size = 0;
    std::int64_t resident = 0;
    std::ifstream(fmt::format("/proc/{}/statm", member)) >> size >> resident;
    total.count += resident * getpagesize();
  }
  return total;
}

}  // namespace

std::vector<int> family_of(int process) {
  std::vector<int> family{process};
  for (std::size_t i = 0; i < family.size(); ++i) {
    std::error_code ended;
    for (std::filesystem::directory_iterator thread(fmt::format("/proc/{}/task", family[i]), ended),
         end;
         thread != end; thread.increment(ended)) {
      std::ifstream children(thread->path() / "children");
      for (int child = 0; children >> child;) family.push_back(child);
    }
  }
  return family;
}

Cost measure(const std::vector<std::string>& command, const Environment& more, int code) {
  using Clock = std::chrono::steady_clock;
  const TemporaryFolder scratch;
  Environment environment = more;
  environment.merge(current_environment());
  Cost cost;
  const auto start = Clock::now();
  Process process({command, environment, std::filesystem::current_path(), scratch / "log"});
  std::jthread watcher([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      cost.memory = std::max(cost.memory, tree_memory(process.group()));
      std::this_thread::sleep_for(std::chrono::milliseconds(25));
    }
  });
  const Exit exit = process.wait();
  cost.seconds = std::chrono::duration<double>(Clock::now() - start).count();
  watcher = {};
  cost.output = read_text(scratch / "log", 1 << 28);
  if (exit.signal != 0 || exit.code != code)
    throw Error("{} {}:\n{}", command[0], exit.describe(), cost.output);
  return cost;
}

Cost Workbench::gantry(std::vector<std::string> arguments) const {
  arguments.insert(arguments.begin(), program_folder() / "gantry");
  return measure(arguments, {{"GANTRY_HOME", folder / "home"}});
}

Cost Workbench::run(const Paths& scans, std::vector<std::string> options) {
  results = results.empty() ? folder / "results" : results += '+';
  options.insert(options.begin(), {"run", "-o", results});
  options.insert(options.end(), scans.begin(), scans.end());
  return gantry(options);
}

Paths make_cohort(const std::filesystem::path& scan, int count, const TemporaryFolder& folder) {
  const testing::Scan original = imaging::read_scan(scan);
  const float noise = 0.005F * std::ranges::max(original.voxels);
  Paths scans;
  for (int i = 0; i < count; ++i) {
    testing::Scan member = testing::degraded(original, 0.1F, noise, i);
    // Whole numbers, as scanners store, so that the files take a usual time to unpack.
    for (float& value : member.voxels) value = std::round(4 * value / noise);
    imaging::write_nifti(scans.emplace_back(folder / fmt::format("{}.nii.gz", i)), member);
  }
  return scans;
}

GantryRun::GantryRun(const Paths& scans, const std::string& device, const std::string& workflow)
    : cost_(bench_.run(scans, {"--device", device, "--workflow", workflow})) {}

void GantryRun::print_stages() const {
  const auto timeline =
      nlohmann::json::parse(bench_.gantry({"timeline", "--format", "json"}).output);
  const auto size = [](const nlohmann::json& bytes) {
    return bytes.is_null() ? "-" : format_size({bytes.get<std::int64_t>()});
  };
  constexpr std::string_view kRow = "  {:<12}{:>8}{:>9}{:>11}{:>12}\n";
  fmt::print(kRow, "stage", "seconds", "threads", "memory", "GPU memory");
  for (const auto& task : timeline.at("tasks")) {
    const double seconds = task.at("end").get<double>() - task.at("start").get<double>();
    fmt::print(kRow, task.at("stage").get<std::string>(), fmt::format("{:.2f}", seconds),
               task.at("threads").get<int>(), size(task.at("peak_memory")),
               size(task.at("peak_gpu_memory")));
  }
}

int count_cores() { return tbb::info::default_concurrency(); }

}  // namespace gantry::bench
