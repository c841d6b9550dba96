// Which of a workflow's stages make the results that Gantry itself understands.
#pragma once

#include <algorithm>
#include <string_view>

#include "core/base/result_files.h"
#include "core/model/workflow.h"

namespace gantry {

/// Marks a results folder as a FreeSurfer subject.
inline constexpr std::string_view kReconAllLog = "scripts/recon-all.log";

/// The stage that publishes `file`, or -1.
inline int maker_of(const Workflow& workflow, std::string_view file) {
  for (int i = 0; i < std::ssize(workflow.stages); ++i) {
    if (std::ranges::count(workflow.stages[i].outputs, std::filesystem::path(file)) > 0) return i;
  }
  return -1;
}

inline bool is_derived(const std::filesystem::path& file) {
  return std::ranges::count(kDerivedFiles, file.native()) > 0;
}

inline bool makes_report(const Stage& stage) {
  return stage.is_builtin() &&
         std::ranges::count(stage.outputs, std::filesystem::path(kReportFile)) > 0;
}

/// Whether the surfaces need the stage, and the volumes do not.
inline bool is_only_for_surfaces(const Workflow& workflow, int stage) {
  const auto leads_to = [&](std::string_view file) {
    const int maker = maker_of(workflow, file);
    return maker == stage ||
           (maker >= 0 && std::ranges::count(workflow.ancestors(maker), stage) > 0);
  };
  return leads_to(kCortexFile) && !leads_to(kVolumesFile);
}

}  // namespace gantry
