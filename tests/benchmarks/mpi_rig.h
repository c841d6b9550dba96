// What the benchmarks of `gantry mpirun` share: two cores, other load on them, and a node.
#pragma once

#include <array>
#include <functional>
#include <string>
#include <thread>
#include <vector>

#include "core/model/timeline.h"
#include "tests/benchmarks/measure.h"

namespace gantry::bench {

using Words = std::vector<std::string>;

struct MpiRun {
  double seconds = 0;  ///< Of the whole command.
  std::string output{};
  Timeline timeline{};    ///< Gantry's.
  double load_share = 0;  ///< Of one core: what the other load got meanwhile.
};

/// Busy processes on the second core, or on each core in turn.
struct OtherLoad {
  int quarters = 0;  ///< Of a core, that it takes.
  Duration stay{};   ///< On one core. Zero for ever.
};

class MpiRig {
 public:
  /// Keeps this process to two cores. Throws `Error` with fewer, or without Open MPI.
  MpiRig();

  /// Of resources/examples/mpi, built with `mpicc -O2`.
  std::string example(const std::string& name) const;
  /// From now on this machine is the first core, and the node `far` is the second.
  void split_into_nodes();

  /// With one process bound to each core.
  MpiRun open_mpi(int ranks, const Words& program, OtherLoad load = {}) const;
  /// `meanwhile` runs beside it, and is given its process.
  MpiRun gantry(Words options, const Words& program, OtherLoad load = {},
                const std::function<void(int, const std::stop_token&)>& meanwhile = {}) const;

  /// While this file exists, `far` cannot be reached.
  std::filesystem::path down() const { return folder / "down"; }

  TemporaryFolder folder;

 private:
  MpiRun run(const Words& command, OtherLoad load,
             const std::function<void(int, const std::stop_token&)>& meanwhile) const;

  std::array<int, 2> cores_{};
  Environment environment_;
  Words gantry_, nodes_;
};

/// Those of the process's descendants that have this name.
std::vector<int> descendants_named(int process, const std::string& name);

struct Curve {
  std::string name;
  std::vector<double> seconds;  ///< At each of the plot's labels.
  bool is_reference = false;    ///< Drawn as a dashed line.
};

/// Writes an SVG of times against evenly spaced `labels`, and says so.
void plot_times(const std::filesystem::path& path, const std::string& title,
                const std::string& axis, const Words& labels, const std::vector<Curve>& curves);

}  // namespace gantry::bench
