// A run whose tasks say where they are and then wait at a gate, so that a test can choose the
// moment of a fault.
#pragma once

#include <string>
#include <vector>

#include "core/model/timeline.h"
#include "tests/cli/shell.h"

namespace gantry::testing {

class GatedCohort : public Shell {
 public:
  /// The node's files go to `nodes/NAME`.
  Ending add_node(const std::string& name, const std::string& address);
  /// Starts a run of `count` scans, through the stages `first` and `second`. The latter runs `wait`
  /// after the gate. `estimates` are its lines in the workflow.
  Job start_cohort(int count, const std::vector<std::string>& nodes, const std::string& wait = ":",
                   const std::string& estimates = "");
  void open_gate() const { write("gate", ""); }
  /// How many tasks have reached the gate, on the node or anywhere.
  int arrivals(const std::string& node = "") const { return lines_of("arrivals", node); }
  /// How many have written their output.
  int departures(const std::string& node = "") const { return lines_of("departures", node); }

  Timeline timeline();
  /// Waits for the run. Each scan must have its right result, and each of its stages one success.
  /// Gives what the run said.
  std::string expect_all_right(const Job& job);

  /// The stated time of the stage `first`, which takes next to none.
  double first_seconds = 0.01;

 private:
  int lines_of(const std::string& file, const std::string& node) const;

  std::vector<std::string> inputs_;
};

}  // namespace gantry::testing
