#include "core/run/recipe.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/resources.h"
#include "core/base/version.h"
#include "core/run/identity.h"
#include "core/run/makers.h"
#include "core/run/provenance.h"
#include "core/schedule/fit.h"

namespace gantry {
namespace {

// Processes share a GPU by taking turns, and each pays for a context. A few keep it busy while the
// others read and write files.
constexpr std::int64_t kBuiltinTasksPerGpu = 8;

/// False if the command reaches into the workflow's folder in a way that cannot be followed.
bool pack(const Stage& stage, const std::filesystem::path& folder,
          std::vector<std::filesystem::path>& luggage) {
  constexpr std::string_view kMark = "{workflow_dir}";
  const auto add = [&](const std::string& name) {
    std::filesystem::path file = ("./" + name + "/x");
    file = file.lexically_normal().parent_path();
    std::error_code unreadable;
    if (file.empty() || *file.begin() == ".." ||
        !std::filesystem::exists(folder / file, unreadable))
      return false;
    if (std::ranges::count(luggage, file) == 0) luggage.push_back(file);
    return true;
  };
  bool is_whole = !is_relative_program(stage.command[0]) || add(stage.command[0]);
  for (const std::string& word : stage.command) {
    for (auto at = word.find(kMark); at != std::string::npos; at = word.find(kMark, at + 1)) {
      const std::string rest = word.substr(at + kMark.size());
      // Within a shell line, more may follow the path.
      is_whole &= add(rest) || add(rest.substr(0, rest.find_first_of(" \t\n\"';|&)")));
    }
  }
  return is_whole;
}

}  // namespace

Recipe::Recipe(RunSettings settings, Builtins builtins)
    : settings_(std::move(settings)),
      builtins_(std::move(builtins)),
      workflow_(parse_workflow(settings_.workflow, builtins_.is_stage)),
      table_(settings_.table ? parse_table(*settings_.table, workflow_.stage_names())
                             : Table{std::vector<TableRow>(workflow_.stages.size())}) {
  for (Stage& stage : workflow_.stages) {
    luggage_.emplace_back();
    // A built-in stage that starts or ends the work sees the input file or the scan's name.
    const bool may_leave = stage.is_builtin() ? !stage.after.empty() && stage.outputs.empty()
                                              : pack(stage, workflow_.folder, luggage_.back());
    stage.at_home |= !may_leave || stage.forwards_gpu;
    uses_.push_back(hash_uses(*this, stage, luggage_.back()));
    // A folder travels with all that it holds.
    std::erase_if(luggage_.back(), [all = luggage_.back()](const auto& file) {
      return std::ranges::any_of(
          all, [&](auto& other) { return other != file && is_within(file, other); });
    });
    std::string facts = definition_of(workflow_, stage);
    if (stage.is_builtin()) facts += version();
    for (const auto& [name, hash] : uses_.back()) facts += hash;
    for (const int parent : stage.after) facts += signatures_[parent];
    signatures_.push_back(hash_of(facts));
  }
}

void Recipe::set_table(const Document& table) {
  table_ = parse_table(table, workflow_.stage_names());
  settings_.table = table;
}

BuiltinNeed Recipe::need(int index, std::int64_t voxels) const {
  return stage(index).is_builtin()
             ? builtins_.need(stage(index).builtin, voxels, settings_.uses_cuda)
             : BuiltinNeed{};
}

Work Recipe::guess(std::int64_t voxels) const {
  Work work = work_of(workflow_, {});
  for (int index = 0; index < stage_count(); ++index) {
    Step& step = work.steps[index];
    if (stage(index).forwards_gpu) {
      step.demand.cells[Column::kGpu] = step.demand.cells[Column::kGpuMemory] = {};
    }
    if (!stage(index).is_builtin()) continue;
    const BuiltinNeed own = need(index, voxels);
    step.demand.cells[Column::kMemory] = {own.memory.count};
    step.demand.cells[Column::kGpuMemory] = {own.gpu_memory.count};
    step.demand.useful_cores = own.useful_cores;
    // A second worker's context would cost a scan more than waiting does.
    step.takes_turns = own.gpu_memory.count > 0;
    if (step.takes_turns) step.demand.cells[Column::kGpu] = {kWhole / kBuiltinTasksPerGpu, true};
    step.timing = {stage(index).duration.value_or(own.duration),
                   kWhole - kWhole / own.useful_cores};
    lay_over(for_device(stage(index).estimates, index), step.demand);
  }
  return work;
}

/// One table serves both back ends: a built-in stage that runs on the CPU takes no GPU. Nor does
/// a stage that forwards its GPU, since its `gantry exec` asks for that.
TableRow Recipe::for_device(TableRow row, int index) const {
  if (stage(index).forwards_gpu ||
      (stage(index).is_builtin() && need(index, 1).gpu_memory == Bytes{})) {
    row[Column::kGpu] = row[Column::kGpuMemory] = std::nullopt;
  }
  return row;
}

Work Recipe::restricted(Work work) const {
  for (int i = 0; i < stage_count(); ++i)
    lay_over(for_device(table_.rows[i], i), work.steps[i].demand);
  return work;
}

int Recipe::stated_threads(int index, const Node& node) const {
  Demand demand;
  lay_over(stage(index).estimates, demand);
  lay_over(table_.rows[index], demand);
  return Grant{demand.of(node.capacity())}.threads();
}

RunOrder Recipe::order_on(const Node& node) const {
  // When the GPU is the bottleneck, the first stages of every scan would otherwise run ahead and
  // fill the disk with intermediates.
  constexpr int kFewestOpen = 8;
  const int most_open = workflow_.has_builtins() ? std::max(kFewestOpen, node.cores * 3 / 2) : 0;
  return {settings_.policy, {node}, table_.rules, most_open};
}

std::string Recipe::profile_name(int index) const {
  std::string facts = signature(index) + (stage(index).is_builtin() ? settings_.backend() : "");
  // A user who changes an estimate knows something that the measurements do not.
  for (const auto& cell : stage(index).estimates.values)
    facts += fmt::format(" {}", cell ? cell->value : -1);
  return hash_of(fmt::format("{} {}", facts, stage(index).duration.value_or(Duration{}).count()));
}

std::optional<std::string> Recipe::refusal(const Work& work, int index, std::int64_t voxels,
                                           const Node& node) const {
  const Demand& wanted = work.steps[index].demand;
  if (const auto why = why_unfit(wanted, node))
    return fmt::format("Stage `{}` {}.", stage(index).name, *why);
  const std::int64_t needed = need(index, voxels).gpu_memory.count;
  std::int64_t given = 0;
  for (const Gpu& gpu : node.gpus) {
    given = std::max(given, wanted.cells[Column::kGpuMemory].of(gpu.memory.count));
  }
  if (given >= needed) return {};
  return fmt::format("Stage `{}` needs {}, but its `gpu_memory` setting gives it only {}.",
                     stage(index).name, describe(Column::kGpuMemory, needed), format_size({given}));
}

std::vector<std::string> Recipe::command(int index) const {
  const Stage& own = stage(index);
  if (!own.forwards_gpu) return own.command;
  std::vector<std::string> words{program_folder() / "gantry", "exec", "--forward"};
  for (const std::string& node : settings_.nodes) words.push_back("--node=" + node);
  for (const auto& [column, option] :
       {std::pair{Column::kGpu, "--gpu-share="}, {Column::kGpuMemory, "--gpu-memory="}}) {
    const auto& cell =
        table_.rows[index][column] ? table_.rows[index][column] : own.estimates[column];
    if (cell && cell->value > 0) words.push_back(option + format_cell(column, *cell));
  }
  words.emplace_back("--");
  words.push_back((is_relative_program(own.command[0]) ? "{workflow_dir}/" : "") + own.command[0]);
  words.insert(words.end(), own.command.begin() + 1, own.command.end());
  return words;
}

bool Recipe::commands_need_gpu() const {
  const Work work = restricted(guess(0));
  for (int i = 0; i < stage_count(); ++i) {
    if (!stage(i).is_builtin() && work.steps[i].demand.needs_gpu()) return true;
  }
  return false;
}

bool Recipe::makes_volumes() const { return maker_of(workflow_, kVolumesFile) >= 0; }

}  // namespace gantry
