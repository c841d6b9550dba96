// gantry-stage: the worker that runs built-in stages, and the errands for which `gantry` would
// otherwise have to link the imaging code.
#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <exception>
#include <memory>
#include <string_view>
#include <vector>

#include "core/base/descriptor.h"
#include "core/freesurfer/driver.h"
#include "core/imaging/backend/cpu_backend.h"
#include "core/imaging/backend/self_test.h"
#include "core/imaging/demo/cohort.h"
#include "core/imaging/stages.h"
#include "core/run/worker.h"
#include "gpu/cuda_backend.h"

namespace gantry {
namespace {

int serve() {
  imaging::CpuBackend cpu;
  std::unique_ptr<imaging::Backend> cuda;
  return serve_tasks([&](const WorkerTask& task) {
    if (task.gpu) {
      if (!cuda) cuda = gpu::make_cuda_backend();
      cuda->set_budget(std::max(Bytes{}, task.gpu_memory - imaging::kGpuContext));
    }
    imaging::run_stage({task.stage, task.input, task.folder, task.id, task.threads, task.series},
                       task.gpu ? *cuda : cpu);
  });
}

int probe() {
  try {
    imaging::self_test(*gpu::make_cuda_backend());
    fmt::print("{}\n", gpu::cuda_device_name());
    return 0;
  } catch (const std::exception& error) {
    fmt::print("{}\n", cause_of(error));
    return 1;
  }
}

int dispatch(const std::vector<std::string_view>& words) {
  if (words.empty()) return serve();
  if (words.size() == 1 && words[0] == "--probe") return probe();
  if (words.size() == 1 && words[0] == "--describe") {
    fmt::print("{}\n", imaging::CpuBackend::instruction_set());
    return 0;
  }
  if (words.size() == 2 && words[0] == "--make-demo") {
    for (const auto& scan : imaging::make_demo_cohort(words[1])) fmt::print("{}\n", scan.string());
    return 0;
  }
  if (words.size() > 2 && words[0] == freesurfer::kStepOption) {
    freesurfer::run_step(words[1], std::span(words).subspan(2));
    return 0;
  }
  if (words.size() == 1 && words[0] == freesurfer::kCollectOption) {
    freesurfer::collect_subject();
    return 0;
  }
  fmt::print(stderr, "gantry runs this program for you; see gantry --help.\n");
  return 2;
}

}  // namespace
}  // namespace gantry

int main(int count, char** arguments) {
  try {
    return gantry::dispatch({arguments + 1, arguments + count});
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", gantry::cause_of(error));
    return 1;
  }
}
