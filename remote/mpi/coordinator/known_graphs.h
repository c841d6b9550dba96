// The graphs of earlier runs, by their commands. Only the latest few are kept.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "remote/mpi/plan/graph.h"

namespace gantry::mpi {

class KnownGraph {
 public:
  /// Two commands are the same if their programs' bytes, their arguments and their ranks are.
  KnownGraph(const std::filesystem::path& folder, const std::filesystem::path& program,
             const std::vector<std::string>& arguments, int ranks);

  /// Empty if there is none, or if it is damaged.
  std::optional<Graph> read() const;
  /// It only saves time, so a failure is passed over.
  void keep(const Graph& graph) const;

 private:
  std::filesystem::path file_;
  int ranks_;
};

}  // namespace gantry::mpi
