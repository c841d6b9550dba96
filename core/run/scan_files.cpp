#include "core/run/scan_files.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/result_files.h"
#include "core/base/text.h"
#include "core/run/corrections.h"
#include "core/run/identity.h"
#include "core/run/makers.h"
#include "core/run/other_results.h"
#include "core/run/provenance.h"
#include "core/run/review.h"
#include "core/run/volumes.h"

namespace gantry {
namespace {
namespace fs = std::filesystem;

constexpr std::string_view kFailedFlag = "failed";
/// In a built-in stage's kept folder, which may outlast the scan's record.
constexpr std::string_view kOriginFile = ".gantry-origin";
const std::string kOwnProvenance = "provenance";

/// Makes a task's file, or all in its folder, stand on its own and read-only.
void seal(const fs::path& path, const Stage& stage, const fs::path& declared) {
  const fs::file_status status = fs::symlink_status(path);
  if (fs::is_directory(status)) {
    for (const fs::path& entry : std::vector<fs::path>(fs::directory_iterator(path), {})) {
      seal(entry, stage, declared);
    }
    return;
  }
  if (!fs::is_regular_file(path)) {
    throw Error("Stage `{}` made `{}` a broken link, a link to a folder or a special file.",
                stage.name, declared.string());
  }
  if (fs::is_symlink(status)) {
    const fs::path target = fs::canonical(path);
    fs::remove(path);
    fs::copy_file(target, path);
  }
  // A file with another name may be the user's input, whose mode is not ours to change.
  if (fs::hard_link_count(path) == 1) {
    fs::permissions(path, fs::perms::owner_write, fs::perm_options::remove);
  }
}

void link_tree(const fs::path& from, const fs::path& to, const fs::path& declared,
               std::vector<ScanFiles::Shown>& shown) {
  if (!fs::is_directory(from)) {
    fs::create_hard_link(from, to);
    shown.push_back({declared, from, fs::last_write_time(from), fs::file_size(from)});
    return;
  }
  make_private_folders(to);
  for (const auto& entry : fs::directory_iterator(from)) {
    link_tree(entry.path(), to / entry.path().filename(), declared, shown);
  }
}

std::vector<int> descendants(const Workflow& workflow, int index) {
  std::vector<bool> is_reached(workflow.stages.size());
  is_reached[index] = true;
  std::vector<int> found;
  for (int i = index + 1; i < std::ssize(is_reached); ++i) {
    is_reached[i] =
        std::ranges::any_of(workflow.stages[i].after, [&](int p) -> bool { return is_reached[p]; });
    if (is_reached[i]) found.push_back(i);
  }
  return found;
}

void add_hashes(const fs::path& folder, const fs::path& file, ScanFiles::Hashes& hashes) {
  if (!fs::is_directory(folder / file)) return void(hashes[file] = hash_of_file(folder / file));
  for (const auto& entry : fs::directory_iterator(folder / file)) {
    add_hashes(folder, file / entry.path().filename(), hashes);
  }
}

std::string hash_products(const Stage& stage, const fs::path& folder, ScanFiles::Hashes hashes) {
  if (hashes.empty()) {
    for (const fs::path& file : stage.files()) add_hashes(folder, file, hashes);
  }
  std::string list;
  for (const auto& [file, hash] : hashes) list += hash + file.native() + '\0';
  return hash_of(list);
}

/// Only results with volumes are reviewed and corrected, and so have a second writer.
Descriptor take_turn(const Recipe& recipe, const Results& results) {
  const bool may_be_reviewed =
      recipe.makes_volumes() || fs::exists(results.folder() / kVolumesFile);
  return may_be_reviewed ? results.lock() : Descriptor();
}

}  // namespace

Error lacking_file(const Stage& stage, const fs::path& file) {
  return Error("Stage `{}` ended without writing `{}` in its folder.", stage.name, file.string());
}

ScanFiles::ScanFiles(const Home& home, const Recipe& recipe, Scan scan)
    : recipe_(recipe),
      scan_(std::move(scan)),
      results_(recipe.settings().output / scan_.id),
      scratch_(home.scan_folder(scan_.instance)) {}

fs::path ScanFiles::kept(int stage) const {
  return scratch_ / (recipe_.signature(stage) + recipe_.settings().backend());
}

fs::path ScanFiles::location(int stage, const fs::path& file) const {
  const fs::path original = kept(stage) / file;
  return fs::exists(original) ? original : results_.folder() / file;
}

void ScanFiles::claim() const {
  if (!results_.belongs_to(scan_.content) && !results_.claim(scan_.content, scan_.source)) {
    throw Error("`{}` now holds another scan's results. Run again to give this scan a new folder.",
                results_.folder().string());
  }
}

void ScanFiles::begin(const std::vector<bool>& missing) const {
  claim();
  const Descriptor turn = take_turn(recipe_, results_);
  results_.sweep();
  fs::remove(scratch_ / kFailedFlag);
  if (voids_verdict(missing)) {
    results_.withdraw(kReportFile);
    void_review(results_.folder(), "the results were made again");
  }
  const Corrections corrections(results_);
  if (has_builtin(missing) && recipe_.makes_volumes() && corrections.is_unmeasured()) {
    corrections.withdraw_derived();
  }
  Marks marks = results_.marks();
  withdraw_provenance(marks);
  withdraw_stale_cortex(recipe_, missing, results_, marks);
  Marks changes;
  const auto set = [&](const std::string& key, const std::string& value) {
    if (marks[key] != value) changes[key] = value;
  };
  for (int i = 0; i < recipe_.stage_count(); ++i) {
    set(stage_mark(recipe_.stage(i).name), missing[i] ? "" : recipe_.signature(i));
    if (const fs::path origin = kept(i) / kOriginFile; !missing[i] && fs::exists(origin)) {
      set(origin_mark(recipe_, i, "", "").first, read_text(origin));
    }
    if (missing[i] && recipe_.stage(i).is_builtin())
      set(kBackendMark, recipe_.settings().backend());
  }
  set(kSeriesMark, printable(scan_.series.key));
  // Volumes stand while only surfaces are added to them.
  const int exporter = maker_of(recipe_.workflow(), kVolumesFile);
  if (exporter >= 0 && (missing[exporter] || maker_of(recipe_.workflow(), kCortexFile) < 0) &&
      !earlier_results_stand())
    set(kVolumesMark, "");
  results_.mark(changes);
}

void ScanFiles::remark(const std::string& text) const {
  if (results_.marks()[kRemarkMark] != text) results_.mark({{kRemarkMark, text}});
}

std::vector<ScanFiles::Shown> ScanFiles::prepare(int stage, const fs::path& folder) const {
  make_private_folders(folder);
  const auto place_for = [&](const fs::path& file) {
    if (file.has_parent_path()) make_private_folders(folder / file.parent_path());
    return folder / file;
  };
  std::vector<Shown> shown;
  for (const auto& [earlier, file] : recipe_.workflow().shown_to(stage)) {
    if (const fs::path original = kept(earlier) / file; fs::exists(original)) {
      link_tree(original, place_for(file), original, shown);
    } else {
      // Done in an earlier run. A copy, so that this task cannot damage the result.
      copy_tree(results_.folder() / file, place_for(file), false);
      seal(folder / file, recipe_.stage(earlier), file);
    }
  }
  for (const fs::path& file : recipe_.stage(stage).files()) place_for(file);
  if (recipe_.stage(stage).is_builtin() &&
      std::ranges::any_of(recipe_.stage(stage).outputs, is_derived) && is_correction(kLabelsFile)) {
    copy_tree(results_.folder() / kLabelsFile, folder / kCorrectionFile, false);
  }
  if (makes_report(recipe_.stage(stage))) show_cortex(results_, folder);
  return shown;
}

void ScanFiles::check_input() const {
  const InputIdentity input(scan_.source, scan_.series);
  if (input.stamp() != scan_.stamp && input.content() != scan_.content) {
    throw Error("`{}` changed during the run. Run again.", scan_.source.string());
  }
}

Marks ScanFiles::publish(int index, const fs::path& folder) const {
  const Stage& stage = recipe_.stage(index);
  const Corrections corrections(results_);
  const bool only_fills_gaps = stage.is_builtin() && earlier_results_stand();
  Marks changes;
  for (const fs::path& file : stage.outputs) {
    // The file would be the same, unless the user has changed it.
    if (only_fills_gaps && fs::exists(results_.folder() / file)) continue;
    changes[file_mark(file)] = recipe_.signature(index);
    if (!is_correction(file)) results_.publish(folder / file, file);
  }
  if (stage.is_builtin() && changes.contains(file_mark(kVolumesFile))) {
    const std::string measured =
        corrections.current().empty() ? "" : hash_if_present(folder / kCorrectionFile);
    if (measured != results_.marks()[kCorrectionMark]) changes[kCorrectionMark] = measured;
  }
  return changes;
}

bool ScanFiles::outdate(const std::vector<int>& stages, Marks& marks) const {
  Marks changes;
  const auto clear = [&](const std::string& key) {
    if (!marks[key].empty()) changes[key] = "";
  };
  for (const int later : stages) {
    fs::remove_all(kept(later));
    clear(stage_mark(recipe_.stage(later).name));
    for (const fs::path& file : recipe_.stage(later).outputs) {
      if (marks[file_mark(file)] == recipe_.signature(later)) clear(file_mark(file));
    }
  }
  results_.mark(changes);
  return !changes.empty();
}

bool ScanFiles::accept(int index, const fs::path& folder, const std::vector<Shown>& shown,
                       const std::string& device, const Hashes& afar) const {
  const Stage& stage = recipe_.stage(index);
  // A read-only mode does not hold back root, or a task that changes the mode.
  for (const Shown& file : shown) {
    if (fs::last_write_time(file.kept) != file.time || fs::file_size(file.kept) != file.size) {
      fs::remove_all(file.declared);
      throw Error("Stage `{}` changed `{}`, an earlier stage's file. Make it work on a copy.",
                  stage.name, file.declared.filename().string());
    }
  }
  for (const fs::path& file : afar.empty() ? stage.files() : stage.outputs) {
    const fs::path path = folder / file;
    if (!fs::exists(fs::symlink_status(path)) ||
        fs::canonical(path.parent_path()) != path.parent_path()) {
      throw lacking_file(stage, file);
    }
    seal(path, stage, file);
  }
  if (stage.after.empty() || !stage.is_builtin()) check_input();
  // A built-in stage repeats itself exactly, and a command need not.
  const auto later =
      stage.is_builtin() ? std::vector<int>{} : descendants(recipe_.workflow(), index);
  const std::string products = later.empty() ? "" : hash_products(stage, folder, afar);

  claim();
  const Descriptor turn = take_turn(recipe_, results_);
  Marks marks = later.empty() ? Marks{} : results_.marks();
  const bool outdates = products != recorded_products(marks, stage) && outdate(later, marks);
  Marks changes = publish(index, folder);
  const auto origin = origin_mark(recipe_, index, device, products);
  changes.insert(origin);
  if (stage.is_builtin()) replace_text(folder / kOriginFile, origin.second);
  changes[stage_mark(stage.name)] = recipe_.signature(index);
  if (stage.files().empty()) {
    std::error_code ignored;
    if (!fs::remove(folder, ignored)) fs::remove_all(folder, ignored);
  } else {
    make_private_folders(scratch_);
    fs::remove_all(kept(index));
    fs::rename(folder, kept(index));
  }
  results_.mark(changes);
  return outdates;
}

void ScanFiles::finish() const {
  if (results_.made_files().empty()) return;
  Marks marks = results_.marks();
  // One that is there is up to date, or is the user's own.
  if (!fs::exists(results_.folder() / kProvenanceFile)) {
    results_.mark({{file_mark(kProvenanceFile), kOwnProvenance}});
    replace_text(results_.folder() / kProvenanceFile, provenance_json(marks));
  }
  if (recipe_.makes_volumes() && marks[kVolumesMark].empty())
    results_.mark({{kVolumesMark, "valid"}});
}

void ScanFiles::withdraw_provenance(Marks& marks) const {
  if (marks[file_mark(kProvenanceFile)] != kOwnProvenance) return;
  fs::remove(results_.folder() / kProvenanceFile);
  results_.mark({{file_mark(kProvenanceFile), ""}});
}

void ScanFiles::withdraw(const std::vector<bool>& stages) const {
  if (!results_.belongs_to(scan_.content)) return;
  const bool spares_builtins = earlier_results_stand();
  const bool is_corrected = is_correction(kLabelsFile);
  Marks changes;
  for (int i = 0; i < recipe_.stage_count(); ++i) {
    if (!stages[i] || (spares_builtins && recipe_.stage(i).is_builtin())) continue;
    changes[stage_mark(recipe_.stage(i).name)] = "";
    for (const fs::path& file : recipe_.stage(i).outputs) {
      if (is_corrected && (file == kLabelsFile || file == kAutomaticLabelsFile)) continue;
      results_.withdraw(file);
    }
  }
  results_.mark(changes);
}

std::vector<fs::path> ScanFiles::keep_for_retry() const {
  // Each holds a few hundred megabytes.
  constexpr std::size_t kMostKept = 4;
  replace_text(scratch_ / kFailedFlag, "");
  std::vector<fs::path> others;
  for (const auto& entry : fs::directory_iterator(scratch_.parent_path())) {
    if (entry.path() != scratch_ && fs::exists(entry.path() / kFailedFlag)) others.push_back(entry);
  }
  std::ranges::sort(others, {},
                    [](const fs::path& f) { return fs::last_write_time(f / kFailedFlag); });
  others.resize(others.size() - std::min(others.size(), kMostKept - 1));
  return others;
}

void ScanFiles::release() const {
  if (!results_.belongs_to(scan_.content)) return;
  results_.sweep();
  results_.release_if_empty();
}

}  // namespace gantry
