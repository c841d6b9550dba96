// Runs whole programs, as a user would, and measures them from outside.
#pragma once

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "core/base/bytes.h"
#include "core/base/temporary_folder.h"
#include "core/run/process.h"

namespace gantry::bench {

using Paths = std::vector<std::filesystem::path>;

struct Cost {
  double seconds = 0;
  Bytes memory;  ///< The most that the program and all its descendants held at once.
  std::string output;
};

/// The process and all its descendants.
std::vector<int> family_of(int process);

/// Throws `Error`, with the program's output, unless it exits with `code`.
Cost measure(const std::vector<std::string>& command, const Environment& more = {}, int code = 0);

/// `gantry`, with a state folder that lasts from one call to the next.
class Workbench {
 public:
  Cost gantry(std::vector<std::string> arguments) const;
  /// Into a new output folder, which `results` then names.
  Cost run(const Paths& scans, std::vector<std::string> options);

  TemporaryFolder folder;
  std::filesystem::path results;
};

/// Copies of `scan` in `folder` that differ in bias and noise.
Paths make_cohort(const std::filesystem::path& scan, int count, const TemporaryFolder& folder);

/// `gantry run`, with new state and results folders.
class GantryRun {
 public:
  GantryRun(const Paths& scans, const std::string& device,
            const std::string& workflow = "volumetric");

  const Cost& cost() const { return cost_; }
  /// The folder of the scan whose file is `id` with extensions.
  std::filesystem::path result(const std::string& id) const { return bench_.results / id; }
  /// Prints each task's time, threads and memory.
  void print_stages() const;

 private:
  Workbench bench_;
  Cost cost_;
};

/// The cores that this process may use.
int count_cores();

}  // namespace gantry::bench
