#include "core/model/workflow_toml.h"

#include <algorithm>
#include <set>
#include <sstream>

#include "core/base/resources.h"
#include "core/base/text.h"
#include "core/model/table.h"

namespace gantry {
namespace {
namespace fs = std::filesystem;

constexpr std::size_t kMostStages = 1000;
constexpr std::size_t kLongestName = 64;
constexpr double kMostCores = 1e5;
constexpr double kMostSlowdown = 100;

fs::path tidied(const std::string& name) {
  const fs::path file = fs::path(name).lexically_normal();
  return file.has_filename() ? file : file.parent_path();
}

class WorkflowReader {
 public:
  WorkflowReader(const TomlFile& file, bool (*is_builtin)(std::string_view), bool is_simulated)
      : file_(file), is_builtin_(is_builtin), is_simulated_(is_simulated) {}

  /// `stages` are those of the workflow that this one extends. One with the same name replaces it.
  std::vector<Stage> read(const toml::table& owner, std::vector<Stage> stages) {
    const std::vector<const toml::table*> tables = file_.tables(owner, "stage");
    if (tables.empty()) {
      file_.fail(owner, "The workflow has no stages. Begin each with a line `[[stage]]`.");
    }
    if (tables.size() > kMostStages) {
      file_.fail(*owner.get("stage"), "The workflow has {} stages, and the limit is {}.",
                 tables.size(), kMostStages);
    }
    for (const Stage& stage : stages) names_.push_back(stage.name);
    std::map<std::string, const toml::table*> own;
    for (const toml::table* table : tables) {
      const std::string name = read_name(*table);
      if (!own.emplace(name, table).second) file_.fail(*table, "Two stages are named `{}`.", name);
      if (std::ranges::count(names_, name) == 0) names_.push_back(name);
    }
    for (const Stage& stage : stages) {
      if (own.contains(stage.name)) continue;
      for (const fs::path& file : stage.files()) files_.insert(file);
    }
    stages.resize(names_.size());
    for (std::size_t i = 0; i < stages.size(); ++i) {
      if (!own.contains(names_[i])) continue;
      stages[i] = {};
      stages[i].name = names_[i];
      read_stage(*own.at(names_[i]), stages[i]);
    }
    // A cycle is blamed on an `after`, and all else on the stage's first line.
    sort_stages(stages, file_.path());
    for (Stage& stage : stages) {
      stage.line =
          own.contains(stage.name) ? line_of(*own.at(stage.name)) : line_of(*owner.get("extends"));
    }
    return stages;
  }

 private:
  std::string read_name(const toml::table& table) const {
    if (!table.contains("name")) file_.fail(table, "This stage has no `name`.");
    std::string name = file_.text(*table.get("name"));
    if (name.empty() || name.size() > kLongestName || trimmed(printable(name)) != name) {
      file_.fail(*table.get("name"),
                 "A stage's name is 1 to {} characters, with no space at its ends.", kLongestName);
    }
    return name;
  }

  std::vector<fs::path> read_files(const toml::table& table, std::string_view key) {
    std::vector<fs::path> files;
    for (const std::string& name : file_.texts(table, key)) {
      const toml::node& at = *table.get(key);
      const fs::path file = tidied(name);
      if (file.empty() || file.is_absolute() || file == "." || *file.begin() == ".." ||
          name.find("{dir}") != std::string::npos) {
        file_.fail(at, "`{}` must be a path within the task's folder, like \"mri/nu.mgz\".", name);
      }
      if (file.string().starts_with(".gantry")) file_.fail(at, "The name `{}` is reserved.", name);
      // Paths sort by their parts, so a folder's neighbour is what it holds.
      const auto [place, is_new] = files_.insert(file);
      if (!is_new || (place != files_.begin() && is_within(file, *std::prev(place))) ||
          (std::next(place) != files_.end() && is_within(*std::next(place), file))) {
        file_.fail(at, "`{}` overlaps another output of the workflow. Give each its own name.",
                   name);
      }
      files.push_back(file);
    }
    return files;
  }

  void read_action(const toml::table& table, Stage& stage) const {
    if (is_simulated_ && !table.contains("command") && !table.contains("builtin")) return;
    if (table.contains("command") == table.contains("builtin")) {
      file_.fail(table, "Stage `{}` needs either a `command` or a `builtin`.", stage.name);
    }
    if (const toml::node* builtin = table.get("builtin")) {
      stage.builtin = file_.text(*builtin);
      if (!is_builtin_(stage.builtin)) file_.fail(*builtin, "`{}` is not built in.", stage.builtin);
      return;
    }
    const toml::node& command = *table.get("command");
    if (command.is_string()) {
      file_.fail(command, "A command is a list of arguments, never a shell line. Write it like {}.",
                 R"(["cp", "{input}", "{dir}/copy.txt"])");
    }
    stage.command = file_.texts(table, "command");
    if (stage.command.empty() || stage.command[0].empty())
      file_.fail(command, "The command is empty.");
  }

  std::optional<Cell> read_cell(const toml::table& table, Column column) const {
    return file_.parsed(table, name_of(column), [&](const std::string& text) {
      const bool is_size = column == Column::kMemory || column == Column::kGpuMemory;
      if (is_size && !text.ends_with('%')) return Cell{parse_size(text).count};
      return parse_cell(column, text);
    });
  }

  void read_estimates(const toml::table& table, Stage& stage) const {
    for (const Column column : kColumns) stage.estimates[column] = read_cell(table, column);
    if (const auto cores = file_.millionths(table, "cores", kMostCores)) {
      stage.estimates[Column::kCpu] = Cell{*cores};
    }
    stage.duration = file_.seconds(table, "seconds");
    if (const auto time = file_.seconds(table, "timeout"); time > Duration{}) stage.timeout = time;
    stage.cpu_duration = file_.seconds(table, "cpu_seconds");
    stage.output_size = file_.parsed(table, "output_size", parse_size).value_or(Bytes{});
    stage.slowdown = file_.millionths(table, "slowdown", kMostSlowdown).value_or(0);
  }

  void read_stage(const toml::table& table, Stage& stage) {
    std::vector<std::string> keys{"name",    "description",   "command", "builtin", "after",
                                  "outputs", "intermediates", "cores",   "memory",  "gpu_memory",
                                  "seconds", "timeout",       "reads",   "at_home", "gpu_access"};
    if (is_simulated_) {
      keys.insert(keys.end(), {"gpu", "disk", "network", "cpu_seconds", "output_size", "slowdown"});
    }
    file_.check_keys(table, keys);
    for (const std::string& parent : file_.texts(table, "after")) {
      stage.line = line_of(*table.get("after"));
      const int index = file_.find(*table.get("after"), "stage", parent, names_);
      if (std::ranges::count(stage.after, index) == 0) stage.after.push_back(index);
    }
    read_action(table, stage);
    stage.outputs = read_files(table, "outputs");
    stage.intermediates = read_files(table, "intermediates");
    if (table.contains("reads")) {
      stage.reads.emplace();
      for (const std::string& name : file_.texts(table, "reads")) {
        stage.reads->push_back(tidied(name));
      }
    }
    stage.at_home = file_.is_true(table, "at_home");
    if (const toml::node* access = table.get("gpu_access")) {
      stage.forwards_gpu =
          file_.find(*access, "way", file_.text(*access), {"move", "forward"}) == 1;
      if (stage.is_builtin()) file_.fail(*access, "Only a command has a `gpu_access`.");
    }
    read_estimates(table, stage);
  }

  const TomlFile& file_;
  bool (*is_builtin_)(std::string_view);
  bool is_simulated_;
  std::vector<std::string> names_;  ///< In the file's order.
  std::set<fs::path> files_;
};

std::vector<Stage> inherited(const TomlFile& file, const toml::table& table,
                             bool (*is_builtin)(std::string_view)) {
  const toml::node* key = table.get("extends");
  if (!key) return {};
  const std::vector<std::string> names = named_workflows();
  const int base = file.find(*key, "workflow", file.text(*key), names);
  return parse_workflow(read_named_workflow(names[base]), is_builtin).stages;
}

void check_reads(const Workflow& workflow, const fs::path& path) {
  for (int i = 0; const Stage& stage : workflow.stages) {
    if (const int index = i++; stage.reads) {
      std::set<fs::path> unknown(stage.reads->begin(), stage.reads->end());
      for (const auto& [maker, file] : workflow.shown_to(index)) unknown.erase(file);
      if (unknown.empty()) continue;
      throw Error("{}:{}: Stage `{}` reads `{}`, which none of the stages that it follows makes.",
                  path.string(), stage.line, stage.name, unknown.begin()->string());
    }
  }
}

std::string quoted(const std::string& text) {
  std::ostringstream out;
  out << toml::toml_formatter(toml::value(text), toml::format_flags::allow_unicode_strings);
  return out.str();
}

}  // namespace

Workflow read_workflow(const TomlFile& file, const toml::table& table,
                       bool (*is_builtin)(std::string_view), bool is_simulated) {
  Workflow workflow{
      table.contains("name") ? file.text(*table.get("name")) : file.path().stem().string(),
      file.path().parent_path(),
      WorkflowReader(file, is_builtin, is_simulated)
          .read(table, inherited(file, table, is_builtin))};
  check_reads(workflow, file.path());
  return workflow;
}

std::vector<std::string> named_workflows() {
  std::vector<std::string> names;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(resource_folder() / "workflows", ignored)) {
    if (entry.path().extension() == ".toml") names.push_back(entry.path().stem());
  }
  std::ranges::sort(names);
  return names;
}

Document read_named_workflow(const std::string& name) {
  return read_document(resource_folder() / "workflows" / (name + ".toml"));
}

Workflow parse_workflow(const Document& document, bool (*is_builtin)(std::string_view)) {
  const TomlFile file(document);
  file.check_keys(file.root(), {"name", "description", "extends", "stage"});
  return read_workflow(file, file.root(), is_builtin, false);
}

std::string profile_toml(const Workflow& workflow) {
  std::string text = fmt::format("name = {}\n", quoted(workflow.name));
  for (const Stage& stage : workflow.stages) {
    text += fmt::format("\n[[stage]]\nname = {}\n", quoted(stage.name));
    std::string after;
    for (const int parent : stage.after) {
      after += (after.empty() ? "" : ", ") + quoted(workflow.stages[parent].name);
    }
    if (!after.empty()) text += fmt::format("after = [{}]\n", after);
    if (stage.duration) text += fmt::format("seconds = {}\n", to_seconds(*stage.duration));
    for (const Column column : kColumns) {
      const std::optional<Cell>& cell = stage.estimates[column];
      if (!cell) continue;
      text += column == Column::kCpu
                  ? fmt::format("cores = {}\n", in_natural_units(column, cell->value))
                  : fmt::format("{} = \"{}\"\n", name_of(column), format_cell(column, *cell));
    }
  }
  return text;
}

}  // namespace gantry
