// What a session writes: corrections, verdicts and exports.
#include <QCoreApplication>

#include "core/base/error.h"
#include "core/base/result_files.h"
#include "core/imaging/formats/names.h"
#include "core/imaging/formats/nifti.h"
#include "core/imaging/report/statistics_files.h"
#include "core/review/exports.h"
#include "core/review/revision.h"
#include "views/common/widgets.h"
#include "views/review/session.h"

namespace gantry::views {
namespace fs = std::filesystem;

void Session::revise(const QString& what, std::function<void(Held&)> change,
                     std::function<void(Held&)> then) {
  const std::shared_ptr<Held> held = held_;
  const auto entry = being_written_.insert(held->path);
  const QString whose = title();
  writes_.enqueue(
      [held, change = std::move(change)] {
        change(*held);
        return std::pair(read_review(held->path),
                         imaging::read_volumes_json(held->path / kVolumesFile).corrected_voxels);
      },
      [=, this, then = std::move(then)](const auto& standing) {
        being_written_.erase(entry);
        if (held == held_ && viewing_.scan())
          viewing_.set_standing(standing.first, standing.second);
        if (then) then(*held);
        Q_EMIT writing_changed();
        Q_EMIT reviewed(held->path);
      },
      [=, this](const QString& cause) {
        being_written_.erase(entry);
        ++failures_;
        held->saving_state = held->saved_state;
        Q_EMIT writing_changed();
        Q_EMIT failed(QString("%1 of %2 was not saved. %3").arg(what, whose, cause));
      });
  Q_EMIT writing_changed();
}

void Session::save() {
  viewing_.edit(&review::Editor::end_stroke);
  if (!has_unsaved_edits() || !viewing_.scan()->result.is_reviewable) return;
  const review::Editor& editor = *viewing_.scan()->editor;
  const int state = held_->saving_state = editor.state();
  revise(
      "The correction",
      [labels = editor.snapshot()](Held& held) {
        held.lacks_edits = true;
        held.fingerprint = review::save_correction(held.path, held.fingerprint, *labels());
        held.lacks_edits = false;
      },
      [state](Held& held) { held.saved_state = state; });
}

void Session::judge(Review verdict) {
  save();
  const bool follows_save = is_saving_edits();
  revise("The verdict", [follows_save, verdict = std::move(verdict)](Held& held) {
    if (follows_save && held.lacks_edits)
      throw Error("The correction that it is about could not be saved.");
    review::record_verdict(held.path, held.fingerprint, verdict);
  });
}

void Session::restore_automatic() {
  revise(
      "The restoring",
      [](Held& held) { held.fingerprint = review::restore_automatic(held.path, held.fingerprint); },
      [this](Held& held) {
        if (&held == held_.get()) load({}, true);
      });
}

void Session::export_file(const fs::path& file, std::function<void()> write) {
  std::vector<fs::path> results, inputs;
  for (const Shown* scan : {viewing_.scan(0), viewing_.scan(1)}) {
    if (!scan) continue;
    const review::Result& result = scan->result;
    if (result.is_own) results.push_back(result.path);
    inputs.insert(inputs.end(), {result.image_file, result.labels_file});
    for (const auto* others : {&result.other_images, &result.other_labels})
      inputs.insert(inputs.end(), others->begin(), others->end());
  }
  writes_.enqueue(
      [=, write = std::move(write)] {
        review::check_export(file, results, inputs);
        write();
      },
      [this, file] {
        Q_EMIT told("Saved " + to_qt(file));
        Q_EMIT writing_changed();
      },
      [this](const QString& cause) {
        ++failures_;
        if (held_) held_->saving_state = held_->saved_state;
        Q_EMIT writing_changed();
        Q_EMIT failed(cause);
      });
}

void Session::save_labels_as(const fs::path& file) {
  viewing_.edit(&review::Editor::end_stroke);
  const Shown& scan = *viewing_.scan();
  export_file(file, [file, labels = scan.editor->snapshot()] {
    if (imaging::format_extension(file) != ".nii")
      throw Error("`{}` must be named .nii or .nii.gz.", file.string());
    const auto now = labels();
    const auto& [grid, voxels] = *now;
    if (std::ranges::max(voxels) <= std::numeric_limits<std::uint8_t>::max()) {
      imaging::write_nifti(file,
                           imaging::Volume<std::uint8_t>{grid, {voxels.begin(), voxels.end()}});
    } else {
      imaging::write_nifti(file, imaging::Volume<float>{grid, {voxels.begin(), voxels.end()}});
    }
  });
  // For labels that are not Gantry's, this is what saving means.
  if (scan.result.is_reviewable) return;
  const int state = held_->saving_state = scan.editor->state();
  writes_.enqueue([] {},
                  [held = held_, state] {
                    if (held->saving_state == state) held->saved_state = state;
                  },
                  ignore);
}

bool Session::settle() {
  revise("The report", [](Held& held) { review::settle(held.path); });
  return finish_writing();
}

bool Session::finish_writing() {
  const int before = failures_;
  while (writes_.is_busy())
    QCoreApplication::processEvents(QEventLoop::ExcludeUserInputEvents |
                                    QEventLoop::WaitForMoreEvents);
  return failures_ == before;
}

}  // namespace gantry::views
