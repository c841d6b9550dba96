#include "core/run/other_results.h"

#include "core/base/error.h"
#include "core/run/makers.h"

namespace gantry {
namespace {

namespace fs = std::filesystem;

constexpr std::array<std::string_view, 3> kCortexInReport{"surf", "label", kCortexFile};
constexpr std::array<std::string_view, 3> kOtherCortexFiles{"mri/aparc.DKTatlas+aseg.mgz",
                                                            "stats/lh.aparc.DKTatlas.stats",
                                                            "stats/rh.aparc.DKTatlas.stats"};

}  // namespace

bool has_fuller_report(const Recipe& recipe, int stage, const Results& results, Marks& marks) {
  return makes_report(recipe.stage(stage)) && maker_of(recipe.workflow(), kCortexFile) < 0 &&
         !marks[stage_mark(recipe.stage(stage).name)].empty() &&
         fs::exists(results.folder() / kCortexFile) && fs::exists(results.folder() / kReportFile);
}

void show_cortex(const Results& results, const fs::path& folder) {
  if (fs::exists(folder / kCortexFile) || !fs::exists(results.folder() / kCortexFile)) return;
  for (const std::string_view file : kCortexInReport) {
    if (!fs::exists(results.folder() / file) || fs::exists(folder / file)) continue;
    make_private_folders((folder / file).parent_path());
    copy_tree(results.folder() / file, folder / file, false);
  }
}

void withdraw_stale_cortex(const Recipe& recipe, const std::vector<bool>& missing,
                           const Results& results, Marks& marks) {
  const int of_volumes = maker_of(recipe.workflow(), kVolumesFile);
  const int of_cortex = maker_of(recipe.workflow(), kCortexFile);
  const std::string signature = marks[file_mark(kCortexFile)];
  if (signature.empty()) return;
  const bool is_remade = of_cortex >= 0 && missing[of_cortex];
  // The same stages on the same back end repeat the automatic labels exactly.
  const bool is_stale = of_volumes >= 0 && missing[of_volumes] &&
                        recipe.stage(of_volumes).is_builtin() && (of_cortex < 0 || is_remade) &&
                        (marks[file_mark(kVolumesFile)] != recipe.signature(of_volumes) ||
                         marks[kBackendMark] != recipe.settings().backend());
  if (!is_stale) return;
  for (const auto& files : {kCortexInReport, kOtherCortexFiles}) {
    for (const std::string_view file : files) {
      if (marks[file_mark(file)] == signature) results.withdraw(file);
    }
  }
  Marks cleared;
  for (auto& [key, value] : marks) {
    if (value == signature) cleared[key] = value = "";
  }
  results.mark(cleared);
}

void check_subject(const Recipe& recipe, const std::vector<bool>& missing, const Results& results,
                   Marks& marks) {
  const int collector = maker_of(recipe.workflow(), "mri");
  if (collector < 0 || !missing[collector] || marks[file_mark("mri")].empty() ||
      marks[stage_mark(recipe.stage(collector).name)].empty() ||
      !fs::exists(results.folder() / kReconAllLog)) {
    return;
  }
  throw Error(
      "`{}` is a finished FreeSurfer subject, and running it again would replace it and any edits. "
      "Delete it first, or give another folder.",
      results.folder().string());
}

}  // namespace gantry
