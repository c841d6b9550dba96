#include "app/host/builtins.h"

#include <csignal>
#include <fstream>
#include <future>

#include "core/base/error.h"
#include "core/base/resources.h"
#include "core/base/temporary_folder.h"
#include "core/imaging/atlas/models.h"
#include "core/imaging/formats/scan.h"
#include "core/imaging/stages.h"

namespace gantry::host {
namespace fs = std::filesystem;

Builtins builtins() {
  const auto need = [](std::string_view stage, std::int64_t voxels, bool uses_cuda) {
    const imaging::StageNeed own = imaging::stage_need(stage, voxels, uses_cuda);
    return BuiltinNeed{own.memory, own.gpu_memory, own.duration, own.useful_cores};
  };
  return {program_folder() / "gantry-stage",
          imaging::is_stage,
          need,
          imaging::count_voxels,
          imaging::series_in,
          imaging::models_of};
}

std::vector<Scan> scans_in(const fs::path& input, const Workflow& workflow) {
  if (!workflow.has_builtins()) {
    return {{.source = input, .name = imaging::named_after_itself(input).name}};
  }
  std::vector<Scan> scans;
  for (auto& [path, name, series, person, voxels] : imaging::find_scans(input)) {
    scans.push_back({.source = std::move(path),
                     .name = std::move(name),
                     .voxels = voxels,
                     .series = std::move(series),
                     .person = std::move(person)});
  }
  return scans;
}

StageAnswer ask_stage_program(std::vector<std::string> arguments, const std::string& gpu) {
  // A wedged driver never answers; compiling kernels for a new GPU can take a minute.
  constexpr std::chrono::minutes kPatience{3};
  const TemporaryFolder scratch;
  arguments.insert(arguments.begin(), builtins().program);
  Launch launch{std::move(arguments), current_environment(), "/", scratch / "output"};
  launch.environment["CUDA_VISIBLE_DEVICES"] = gpu;
  launch.makes_private_files = false;
  Process process(launch);
  auto ending = std::async(std::launch::async, [&] { return process.wait(); });
  if (ending.wait_for(kPatience) == std::future_status::timeout) {
    process.signal(SIGKILL);
    return {false, {"gantry-stage did not answer"}};
  }
  const Exit exit = ending.get();
  StageAnswer answer{exit.ok()};
  std::ifstream output(launch.log);
  for (std::string line; std::getline(output, line);) {
    if (!line.empty()) answer.lines.push_back(line);
  }
  if (answer.lines.empty()) answer.lines.push_back("gantry-stage " + exit.describe());
  return answer;
}

std::vector<fs::path> make_sample_scans(const fs::path& folder,
                                        const std::function<void(std::string_view)>& tell) {
  fs::create_directories(folder);
  const StageAnswer made = ask_stage_program({"--make-demo", fs::absolute(folder)});
  if (!made.ok) throw Error("The sample scans could not be made: {}", made.lines.back());
  std::vector<fs::path> scans;
  for (const std::string& line : made.lines) {
    // Anything else is a remark, since both of the program's streams arrive here.
    line.starts_with('/') ? void(scans.emplace_back(line)) : tell(line);
  }
  return scans;
}

}  // namespace gantry::host
