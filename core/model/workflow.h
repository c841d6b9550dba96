// What is done to each scan. docs/workflows.md describes the TOML form.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/paths.h"
#include "core/base/units.h"
#include "core/model/document.h"
#include "core/model/resources.h"

namespace gantry {

struct Stage {
  std::string name;
  std::string builtin;               ///< Empty for a command.
  std::vector<std::string> command;  ///< Empty for a built-in stage.
  std::vector<int> after;            ///< Indices, all smaller than this stage's own.
  /// Relative paths that stay inside the task's folder. No two of a workflow overlap.
  std::vector<std::filesystem::path> outputs, intermediates;
  /// Those of earlier stages' files that the task is shown, if not all.
  std::optional<std::vector<std::filesystem::path>> reads;
  bool at_home = false;  ///< It never runs on a remote node. `Recipe` adds those that cannot.
  PerColumn<std::optional<Cell>> estimates;
  std::optional<Duration> duration;
  std::optional<Duration> timeout;
  int line = 1;               ///< In its file.
  bool forwards_gpu = false;  ///< It runs at home, and its CUDA calls go to a GPU on any node.

  // Only simulations have these.
  Bytes output_size;                     ///< As `Step::output`.
  std::int64_t slowdown = 0;             ///< As `Timing::slowdown`.
  std::optional<Duration> cpu_duration;  ///< Of a GPU stage, on a machine without a GPU.

  bool is_builtin() const { return !builtin.empty(); }
  /// Its outputs, and then its intermediates.
  std::vector<std::filesystem::path> files() const;
  /// Whether its command has the placeholder, such as "{input}".
  bool names(std::string_view placeholder) const;
};

struct Workflow {
  std::string name;
  std::filesystem::path folder;  ///< Holds the workflow's file.
  /// In the file's order, except that each stage follows those it depends on.
  std::vector<Stage> stages;

  bool has_builtins() const;
  std::vector<std::string> stage_names() const;
  /// The stages that `stage` depends on, directly or not, in ascending order.
  std::vector<int> ancestors(int stage) const;
  /// The files that a task of `stage` is shown, each with the stage that made it.
  std::vector<std::pair<int, std::filesystem::path>> shown_to(int stage) const;
};

/// Moves each stage behind those in its `after`, which may hold any index until then. Throws
/// `Error` for a cycle, with `file` and the line of a stage in it.
void sort_stages(std::vector<Stage>& stages, const std::filesystem::path& file);

/// Throws `Error` with the file, the line and the cause. `is_builtin` knows the built-in stages.
Workflow parse_workflow(const Document& document, bool (*is_builtin)(std::string_view));

/// The names of the workflows that come with Gantry.
std::vector<std::string> named_workflows();
Document read_named_workflow(const std::string& name);

/// The stages' names, order and estimates as TOML, without what they run.
std::string profile_toml(const Workflow& workflow);
/// The stages' estimates as a restriction table.
std::string profile_csv(const Workflow& workflow);

/// Whether a command's first word is a path from the workflow's folder.
inline bool is_relative_program(std::string_view word) {
  return word.find('/') != std::string_view::npos && word[0] != '{' && word[0] != '/';
}

/// Replaces each `{name}` of `values`. Other braces, and braces within the values, stay text.
std::string fill_placeholders(std::string_view argument,
                              const std::map<std::string, std::string, std::less<>>& values);

}  // namespace gantry
