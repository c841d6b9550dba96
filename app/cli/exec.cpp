#include "app/cli/exec.h"

#include <fcntl.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "app/cli/command.h"
#include "app/host/devices.h"
#include "app/host/nodes.h"
#include "core/base/text.h"
#include "core/model/table_cells.h"
#include "gpu/monitor.h"
#include "remote/cuda/record.h"
#include "remote/exec/forward.h"

namespace gantry::cli {
namespace {
namespace fs = std::filesystem;

/// Makes sure that a record can be written there, and would replace nothing but a record.
void prepare_record(const fs::path& path) {
  try {
    if (fs::exists(path) && !fs::is_regular_file(path)) throw Error("It is no file.");
    cuda::read_record(path);
  } catch (const Error&) {
    throw Error("`{}` exists and is not a record. Give `--record` another name.", path.string());
  }
  open_file(path, O_WRONLY | O_CREAT);
}

bool may_stay(const ExecPlan& plan) { return std::ranges::count(plan.nodes, kLocalNode) > 0; }

void inspect_program(ExecPlan& plan) {
  const std::string& word = plan.request.words[0];
  try {
    plan.program = find_runnable(word);
  } catch (const Error&) {
    const bool may_be_there =
        word.find('/') == word.npos || (word.starts_with('/') && !fs::exists(word));
    if (plan.known.empty() || plan.request.forwards || word.empty() || !may_be_there) throw;
    plan.program.clear();
    std::erase(plan.nodes, kLocalNode);
    plan.verdict.reason = "this machine does not have it";
    return;
  }
  plan.verdict = remote::judge(plan.program, remote::replacement_folder());
  if (plan.name().starts_with("python") && !plan.verdict.uses_cuda)
    plan.verdict.reason = "it is Python";
}

void make_wish(ExecPlan& plan) {
  if (plan.request.table) {
    const Document table = read_document(*plan.request.table);
    const std::vector<std::string> stages = stages_in(table.text);
    const std::vector<TableRow> rows = parse_table(table, stages).rows;
    auto row = std::ranges::find(stages, lower_case(plan.name()), lower_case);
    if (row == stages.end()) row = std::ranges::find(stages, "exec", lower_case);
    if (row == stages.end()) {
      throw Error("`{}` has no row for `{}`. Add one, or a row `exec` for any program.",
                  plan.request.table->string(), plan.name());
    }
    lay_over(rows[row - stages.begin()], plan.wish.demand);
  }
  lay_over(plan.request.cells, plan.wish.demand);
  plan.wish.takes_free_gpu_memory = plan.wish.demand.cells[Column::kGpuMemory].value == 0;
  plan.wish.is_for_one_machine = !plan.is_forwarded();
}

void check_gpus(ExecPlan& plan) {
  const auto has_gpus = [](const KnownNode& known) {
    return !known.node.gpus.empty() || !known.spare_gpus.empty();
  };
  if (std::ranges::any_of(plan.known, has_gpus)) return;
  std::string here;
  if (may_stay(plan)) {
    const host::Devices devices = host::find_devices(*gpu::make_monitor(), false);
    if (!devices.usable.empty()) return;
    here = fmt::format(" (here, {})", devices.reason());
  }
  // Nothing says that a script needs one.
  plan.wish.takes_free_gpu_memory = false;
  const bool states_need = plan.wish.demand.needs_gpu() || plan.request.gpus > 1;
  if (!plan.is_forwarded() && !plan.verdict.uses_cuda && !states_need) return;
  throw Error(
      "`{}` needs a GPU, but there is none on {}{}. Add a node with `gantry node add`, and name "
      "it with `--node` or allow it with `gantry node enable`. `gantry node test` looks again.",
      plan.name(), fmt::join(plan.nodes, ", "), here);
}

/// Throws `Error` for what is wrong with the request itself.
ExecPlan plan_exec(const ExecOptions& request) {
  if (request.forwards && request.moves) throw Error("Give `--forward` or `--move`, not both.");
  ExecPlan plan{.request = request, .nodes = request.nodes};
  if (plan.nodes.empty()) {
    plan.nodes.emplace_back(kLocalNode);
    for (const KnownNode& known : NodeList(plan.home).all()) {
      if (known.is_enabled) plan.nodes.push_back(known.node.name);
    }
  }
  plan.known = host::find_nodes(plan.home, plan.nodes);
  inspect_program(plan);
  if (request.record && !plan.is_forwarded()) {
    throw Error("Only a forwarded program has a record, and `{}` is moved, since {}.", plan.name(),
                plan.reason());
  }
  make_wish(plan);
  if (request.record) prepare_record(*request.record);
  return plan;
}

int exec(const ExecOptions& request) {
  ExecPlan plan = blaming_the_call([&] { return plan_exec(request); });
  check_gpus(plan);
  // So that too many files are refused before the queue, where that is certain.
  if (!plan.is_forwarded() && !may_stay(plan) && plan.known.size() == 1) plan.pack(plan.known[0]);
  return run_in_lease(plan);
}

}  // namespace

std::string ExecPlan::reason() const {
  if (request.forwards) return "--forward says so";
  return request.moves ? "--move says so" : verdict.reason;
}

remote::Luggage ExecPlan::pack(const KnownNode& node) const {
  const char* own = std::getenv("HOME");
  return remote::Luggage({request.words, program, verdict, fs::current_path(), request.files,
                          own && *own ? resolved_folder(own) : "/", home.folder(),
                          host::address_of(node).shared});
}

Command exec_command() {
  using Text = const std::string&;
  const auto request = std::make_shared<ExecOptions>();
  ExecOptions& r = *request;
  return {
      "exec",
      "Run a CUDA program on a GPU that has room, here or on a node.",
      {{"--node", "NAME",
        "A node whose GPUs it may use; name each (default: `local` and those that are enabled)",
        [&r](Text name) { r.nodes.push_back(name); }, false, true},
       {"--gpus", "N", "How many GPUs it gets (default: 1)",
        [&r](Text text) { r.gpus = parse_count(text, 64); }},
       {"--gpu-memory", "SIZE", "Of each GPU, like 4GiB or 25% (default: all that is free)",
        [&r](Text text) {
          const Cell cell = text.ends_with('%') ? parse_cell(Column::kGpuMemory, text)
                                                : Cell{parse_size(text).count};
          if (cell.value == 0) throw Error("It must be more than nothing.");
          r.cells[Column::kGpuMemory] = cell;
        }},
       {"--gpu-share", "PERCENT", "Of each GPU's time, as in a table's `gpu` column (default: 0)",
        [&r](Text text) { r.cells[Column::kGpu] = parse_cell(Column::kGpu, text); }},
       {"--table", "FILE", "A restriction table, with a row for the program's name or for `exec`",
        [&r](Text path) { r.table = path; }},
       {"--wait", "TIME", "Give up after so long in the queue (default: never)",
        [&r](Text time) { r.patience = parse_duration(time); }},
       {"--forward", "", "Run it here and forward its CUDA calls, whatever its binary says",
        [&r](Text) { r.forwards = true; }},
       {"--move", "", "Run it on the GPU's machine, whatever its binary says",
        [&r](Text) { r.moves = true; }},
       {"--link", "NAME", "For forwarded calls: ssh (the default), or tcp to open a port with TLS",
        [&r](Text name) { r.uses_tcp = choose(name, {"ssh", "tcp"}) == 1; }},
       {"--record", "FILE", "Also keep the record of forwarded calls here, for `gantry cost`",
        [&r](Text path) { r.record = path; }},
       {"--file", "PATH", "Send this with a moved program, in place of the whole working folder",
        [&r](Text path) { r.files.emplace_back(path); }, false, true},
       {"--env", "NAME[=VALUE]", "Give the program this variable, also on a node",
        [&r](Text text) { take_variable(r.variables, text); }, false, true},
       {"-q,--quiet", "", "Do not say where and how it runs", [&r](Text) { r.is_quiet = true; }},
       {"PROGRAM", "WORD", "The program and its arguments",
        [&r](Text word) { r.words.push_back(word); }, true, true, true}},
      [request] { return exec(*request); }};
}

}  // namespace gantry::cli
