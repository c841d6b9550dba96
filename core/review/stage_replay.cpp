#include "core/review/stage_replay.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/resources.h"
#include "core/base/text.h"
#include "core/imaging/backend/cpu_backend.h"
#include "core/imaging/formats/scan.h"
#include "core/model/workflow.h"
#include "core/run/identity.h"
#include "core/run/machine.h"
#include "core/run/scan_files.h"

namespace gantry::review {
namespace fs = std::filesystem;

imaging::StageJob StageReplay::find_source() const {
  Marks marks = Results(results_).marks();
  const fs::path source = marks[kSourceMark];
  const bool is_gone = !fs::exists(source);
  Series series;
  if (!is_gone && !marks[kSeriesMark].empty()) {
    for (Series& found : imaging::series_in(source)) {
      if (printable(found.key) == marks[kSeriesMark]) series = std::move(found);
    }
  }
  if (is_gone || InputIdentity(source, series).content() != marks[kContentMark]) {
    throw Error(
        "This stage's image is made again from the scan's source, but `{}` {}. Put the source back "
        "to see it.",
        source.string(), is_gone ? "is gone" : "has changed");
  }
  return {{}, source, {}, {}, 1, series};
}

imaging::Volume<float> StageReplay::image(const imaging::StageImage& wanted,
                                          const std::stop_token& stop) {
  const std::scoped_lock lock(mutex_);
  const Workflow workflow = parse_workflow(
      read_document(resource_folder() / "workflows/volumetric.toml"), imaging::is_stage);
  const int last =
      std::ranges::find(workflow.stages, wanted.stage, &Stage::builtin) - workflow.stages.begin();
  std::vector<int> stages = workflow.ancestors(last);
  stages.push_back(last);

  if (!scratch_) scratch_.emplace();
  // Only the first stage reads the source.
  imaging::StageJob job = done_.empty() ? find_source() : imaging::StageJob{};
  job.folder = scratch_->path();
  // One core stays free for the window.
  job.threads = std::max(1, measure_machine().cores - 1);
  imaging::CpuBackend backend;
  for (const int index : stages) {
    const std::string& stage = workflow.stages[index].builtin;
    if (done_.contains(stage)) continue;
    if (stop.stop_requested()) throw Error("The stage's image is no longer wanted.");
    job.stage = stage;
    imaging::run_stage(job, backend);
    done_.insert(stage);
  }
  return wanted.read(scratch_->path());
}

}  // namespace gantry::review
