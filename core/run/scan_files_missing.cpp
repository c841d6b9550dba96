// What of a scan's earlier results stands, and so which stages must run.
#include <algorithm>

#include "core/run/corrections.h"
#include "core/run/makers.h"
#include "core/run/other_results.h"
#include "core/run/review.h"
#include "core/run/scan_files.h"
#include "core/run/volumes.h"

namespace gantry {
namespace fs = std::filesystem;

std::vector<bool> ScanFiles::missing_stages() const {
  claim();
  Marks marks = results_.marks();
  const int count = recipe_.stage_count();
  std::vector<bool> missing(count), feeds_missing(count);
  const auto add_lost_intermediates = [&] {
    for (int i = count - 1; i >= 0; --i) {
      const auto is_lost = [&](const fs::path& file) { return !fs::exists(kept(i) / file); };
      if (feeds_missing[i] && std::ranges::any_of(recipe_.stage(i).intermediates, is_lost)) {
        missing[i] = true;
      }
      if (!missing[i] && !feeds_missing[i]) continue;
      for (const int parent : recipe_.stage(i).after) feeds_missing[parent] = true;
    }
  };

  const bool is_unmeasured = Corrections(results_).is_unmeasured();
  for (int i = 0; i < count; ++i) {
    const std::string& signature = recipe_.signature(i);
    const auto is_gone = [&](const fs::path& file) {
      return marks[file_mark(file)] != signature || !fs::exists(results_.folder() / file) ||
             (is_unmeasured && recipe_.stage(i).is_builtin() && is_derived(file));
    };
    missing[i] = marks[stage_mark(recipe_.stage(i).name)] != signature ||
                 std::ranges::any_of(recipe_.stage(i).outputs, is_gone);
    if (!is_unmeasured && has_fuller_report(recipe_, i, results_, marks) &&
        std::count(missing.begin(), missing.begin() + i, true) == 0) {
      missing[i] = false;
    }
  }
  check_subject(recipe_, missing, results_, marks);
  // The report must not go on showing a verdict that is void.
  if (voids_verdict(missing)) {
    for (int i = 0; i < count; ++i) missing[i] = missing[i] || makes_report(recipe_.stage(i));
  }
  add_lost_intermediates();

  // A finished scan stands, but no scan's results come from two back ends.
  if (has_builtin(missing) && marks[kBackendMark] != recipe_.settings().backend()) {
    for (int i = 0; i < count; ++i) missing[i] = missing[i] || recipe_.stage(i).is_builtin();
    add_lost_intermediates();
  }
  // A scan that failed has no marks, but may have kept what its earlier stages made.
  for (int i = 0; i < count; ++i) {
    const Stage& stage = recipe_.stage(i);
    const auto is_kept = [&](const fs::path& file) { return fs::exists(kept(i) / file); };
    if (!missing[i] || !stage.is_builtin() || !stage.outputs.empty()) continue;
    missing[i] = stage.intermediates.empty() || !std::ranges::all_of(stage.intermediates, is_kept);
  }
  return missing;
}

bool ScanFiles::has_builtin(const std::vector<bool>& stages) const {
  for (int i = 0; i < recipe_.stage_count(); ++i) {
    if (stages[i] && recipe_.stage(i).is_builtin()) return true;
  }
  return false;
}

bool ScanFiles::voids_verdict(const std::vector<bool>& missing) const {
  const Review review = read_review(results_.folder());
  return review.has_lapsed || (review.status != ReviewStatus::kUnreviewed && has_builtin(missing));
}

bool ScanFiles::is_correction(const fs::path& file) const {
  return file == kLabelsFile && !Corrections(results_).current().empty();
}

bool ScanFiles::earlier_results_stand() const {
  Marks marks = results_.marks();
  if (marks[kVolumesMark].empty() || marks[kBackendMark] != recipe_.settings().backend())
    return false;
  for (int i = 0; i < recipe_.stage_count(); ++i) {
    for (const fs::path& file : recipe_.stage(i).outputs) {
      const bool is_current = marks[file_mark(file)] == recipe_.signature(i);
      if (recipe_.stage(i).is_builtin() ? !is_current : file == kVolumesFile) return false;
    }
  }
  return true;
}

}  // namespace gantry
