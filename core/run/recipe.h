// A run's settings, read and joined: what each task needs, and what makes a stage's result stale.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <map>
#include "core/model/table.h"
#include "core/model/workflow.h"
#include "core/run/records.h"

namespace gantry {

struct BuiltinNeed {
  Bytes memory;
  Bytes gpu_memory;  ///< Zero for a stage that runs on the CPU.
  Duration duration{};
  int useful_cores = 1;
};

/// All that the engine knows of built-in stages.
struct Builtins {
  std::filesystem::path program;  ///< Calls `serve_tasks`.
  bool (*is_stage)(std::string_view stage);
  BuiltinNeed (*need)(std::string_view stage, std::int64_t voxels, bool uses_cuda);
  std::int64_t (*count_voxels)(const std::filesystem::path& input, const Series& series);
  /// All the series in and below a folder, as they are now.
  std::vector<Series> (*series_in)(const std::filesystem::path& folder) = nullptr;
  /// The files whose change makes the stage's results stale.
  std::vector<std::filesystem::path> (*models)(std::string_view stage) = nullptr;
};

class Recipe {
 public:
  /// Throws `Error` for a wrong workflow or table.
  Recipe(RunSettings settings, Builtins builtins);

  /// Throws `Error` for a wrong one. It touches nothing that an attempt reads.
  void set_table(const Document& table);
  void set_nodes(std::vector<std::string> nodes) { settings_.nodes = std::move(nodes); }

  const RunSettings& settings() const { return settings_; }
  const Builtins& builtins() const { return builtins_; }
  const Workflow& workflow() const { return workflow_; }
  const Stage& stage(int index) const { return workflow_.stages[index]; }
  int stage_count() const { return static_cast<int>(workflow_.stages.size()); }

  /// By the workflow's estimates, or else the stages' own, with no table and no measurement.
  Work guess(std::int64_t voxels) const;
  /// With the table's cells laid over it.
  Work restricted(Work work) const;
  /// By the table's cell, or else the workflow's estimate.
  int stated_threads(int index, const Node& node) const;
  RunOrder order_on(const Node& node) const;
  /// The sentence that refuses the stage, if it cannot run on `node`.
  std::optional<std::string> refusal(const Work& work, int index, std::int64_t voxels,
                                     const Node& node) const;
  /// What a command names in the workflow's folder, which goes with it to other machines.
  const std::vector<std::filesystem::path>& luggage(int index) const { return luggage_[index]; }

  /// See `hash_uses`.
  const std::map<std::string, std::string>& uses(int index) const { return uses_[index]; }
  /// Changes with what the stage or any before it does or uses, but not with its estimates.
  const std::string& signature(int index) const { return signatures_[index]; }
  /// What its measurements are kept under: the same for the same work on the same device.
  std::string profile_name(int index) const;
  /// What a task runs: for a stage that forwards its GPU, `gantry exec` with the stage's command.
  std::vector<std::string> command(int index) const;
  bool commands_need_gpu() const;
  bool makes_volumes() const;

 private:
  BuiltinNeed need(int index, std::int64_t voxels) const;
  TableRow for_device(TableRow row, int index) const;

  RunSettings settings_;
  Builtins builtins_;
  Workflow workflow_;
  Table table_;
  std::vector<std::string> signatures_;
  std::vector<std::vector<std::filesystem::path>> luggage_;
  std::vector<std::map<std::string, std::string>> uses_;
};

}  // namespace gantry
