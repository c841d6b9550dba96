#include "app/host/setup.h"

#include <algorithm>

#include "app/host/builtins.h"
#include "app/host/freesurfer.h"
#include "app/host/nodes.h"
#include "core/base/descriptor.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/run/machine.h"
#include "gpu/monitor.h"

namespace gantry::host {
namespace {
namespace fs = std::filesystem;

Document read_workflow(const std::string& name) {
  const std::vector<std::string> names = named_workflows();
  if (std::ranges::count(names, name) > 0) return read_named_workflow(name);
  if (name.find_first_of("./") == std::string::npos && !fs::exists(name)) {
    throw Error("`{}` is neither a file nor a workflow's name. {}", name, suggestion(name, names));
  }
  return read_document(name);
}

bool has_remote_gpus(const RunSettings& settings) {
  const auto has_gpus = [](const KnownNode& known) { return !known.node.gpus.empty(); };
  return std::ranges::any_of(find_nodes(Home::from_environment(), settings.nodes), has_gpus) &&
         settings.device != Device::kCpu;
}

Setup set_up(const Recipe& recipe, Device device) {
  allow_many_processes();
  Setup setup{recipe, {}, measure_machine(), gpu::make_monitor()};
  const RunSettings& settings = recipe.settings();
  const bool is_helped = has_remote_gpus(settings);
  if (std::ranges::count(settings.nodes, kLocalNode) > 0) {
    setup.devices = devices_for(
        recipe, is_helped && device == Device::kGpu ? Device::kAuto : device, *setup.monitor);
  } else if (!is_helped && device != Device::kCpu) {
    if (device == Device::kGpu) {
      throw Error(
          "The run needs a GPU, but its nodes have none. `gantry run --device cpu` runs without "
          "one.");
    }
    if (recipe.workflow().has_builtins()) setup.devices.problems = {"the nodes have no GPU"};
  }
  if (is_helped && setup.devices.usable.empty()) setup.devices.problems.clear();
  setup.machine.gpus = setup.devices.usable;
  setup.connect = connect_node;
  return setup;
}

}  // namespace

Recipe recipe_for(const RunRequest& request) {
  RunSettings settings = request.settings;
  if (settings.output.empty() ||
      (fs::exists(settings.output) && !fs::is_directory(settings.output))) {
    throw Error("`{}` is not a folder, so it cannot take the results.", settings.output.string());
  }
  settings.output = resolved_folder(settings.output);
  settings.nodes = checked_nodes(Home::from_environment(), settings.nodes);
  settings.workflow = read_workflow(request.workflow);
  if (request.table) settings.table = read_document(*request.table);
  return {settings, builtins()};
}

Setup set_up_new_run(const Recipe& recipe) {
  RunSettings settings = recipe.settings();
  prepare_for_freesurfer(recipe.workflow(), settings);
  Setup setup = set_up(recipe, settings.device);
  settings.uses_cuda = recipe.workflow().has_builtins() &&
                       (!setup.devices.usable.empty() || has_remote_gpus(settings));
  setup.recipe = Recipe(settings, builtins());
  return setup;
}

Setup set_up_stored_run(const Recipe& recipe) {
  const RunSettings& settings = recipe.settings();
  const bool began_on_cpu =
      recipe.workflow().has_builtins() && !recipe.commands_need_gpu() && !settings.uses_cuda;
  // Any other's GPU may be gone, as with a drained node. Scans then go to the CPU if they may.
  return set_up(recipe, began_on_cpu ? Device::kCpu : settings.device);
}

}  // namespace gantry::host
