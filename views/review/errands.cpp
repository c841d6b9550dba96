#include "views/review/errands.h"

#include <QDesktopServices>
#include <QFileDialog>
#include <QMenu>
#include <QPushButton>
#include <QUrl>

#include "core/base/descriptor.h"
#include "core/base/result_files.h"
#include "core/run/volumes.h"
#include "views/common/controls.h"
#include "views/common/files.h"
#include "views/common/widgets.h"
#include "views/review/commands.h"
#include "views/review/pane_grid.h"

namespace gantry::views {
namespace {
namespace fs = std::filesystem;

constexpr const char* kImages = "Images (*.nii *.nii.gz *.mgz *.mgh *.hdr);;All files (*)";

}  // namespace

bool Errands::may_leave() {
  viewing_.edit(&review::Editor::end_stroke);
  // Edits that are on their way to the disk may yet come back unsaved.
  if (session_.is_saving_edits()) session_.finish_writing();
  if (!session_.has_unsaved_edits()) return true;
  enum { kCancel, kDiscard, kSave };
  const int answer = ask(
      &page_, QString("Save your corrections to %1?").arg(session_.title()),
      "Otherwise the edits since the last save are lost.",
      {{"stay", "Cancel"}, {"discard", "Discard", "danger"}, {"confirm_save", "Save", "primary"}},
      kSave);
  if (answer != kSave) return answer == kDiscard;
  save();
  return session_.finish_writing() && !session_.has_unsaved_edits();
}

void Errands::go_to(int index) {
  if (may_leave()) session_.go_to(index);
}

void Errands::save() { viewing_.scan()->result.is_reviewable ? session_.save() : export_labels(); }

void Errands::restore_automatic() {
  if (ask(&page_, QString("Go back to the automatic labels of %1?").arg(session_.title()),
          "All its corrections will be lost.",
          {{"keep", "Keep them"}, {"confirm_restore", "Restore", "danger"}}, 0) == 1) {
    session_.restore_automatic();
  }
}

void Errands::show_labels(fs::path file) {
  if (file.empty()) {
    file = to_path(QFileDialog::getOpenFileName(
        &page_, "Show labels", to_qt(viewing_.scan()->result.image_file.parent_path()), kImages));
  }
  if (!file.empty() && may_leave()) session_.show_labels(file);
}

void Errands::fill_comparison_menu(QMenu& menu) {
  constexpr int kMostListed = 15;
  menu.clear();
  if (!viewing_.scan()) return;
  if (viewing_.scan(1)) {
    menu.addAction("Stop comparing", &page_, [this] { session_.stop_comparing(); });
    menu.addSeparator();
  }
  // The same person's scans first, and then the nearest in the list.
  const std::vector<ReviewItem>& items = session_.items();
  const int own = session_.index();
  std::vector<std::tuple<bool, int, int>> others;
  for (int i = 0; i < std::ssize(items); ++i) {
    if (i != own) others.emplace_back(items[i].person != items[own].person, std::abs(i - own), i);
  }
  std::ranges::sort(others);
  others.resize(std::min<std::size_t>(others.size(), kMostListed));
  for (const auto& [is_other_person, distance, index] : others) {
    menu.addAction(menu_text(title_of(items[index])), &page_,
                   [this, item = items[index]] { session_.compare_with(item); });
  }
  menu.addSeparator();
  const QString near = to_qt(viewing_.scan()->result.path.parent_path());
  const auto compare = [this](const QString& path) {
    if (!path.isEmpty()) session_.compare_with({to_path(path)});
  };
  menu.addAction("Another scan's folder…", &page_, [=, this] {
    compare(QFileDialog::getExistingDirectory(&page_, "Compare with", near));
  });
  menu.addAction("An image…", &page_, [=, this] {
    compare(QFileDialog::getOpenFileName(&page_, "Compare with", near, kImages));
  });
}

void Errands::export_picture(PaneGrid& panes) {
  const QImage picture = panes.picture();
  if (const auto file = ask_where_to_save(&page_, "Export the picture",
                                          to_qt(viewing_.scan()->result.id) + ".png")) {
    session_.export_file(*file, [=] { save_png(picture, *file); });
  }
}

void Errands::export_labels() {
  const auto file = ask_where_to_save(&page_, "Save the labels",
                                      to_qt(viewing_.scan()->result.id) + "-labels.nii");
  if (file && viewing_.scan()) session_.save_labels_as(*file);
}

void Errands::export_cohort() {
  const fs::path output = viewing_.scan()->result.path.parent_path();
  if (const auto file = ask_where_to_save(&page_, "Export the volumes of every scan in this folder",
                                          "cohort.csv")) {
    session_.export_file(*file, [=] { replace_text(*file, volumes_csv(read_volumes(output))); });
  }
}

void Errands::open_report() {
  const fs::path report = viewing_.scan()->result.path / kReportFile;
  if (!session_.settle()) return;
  if (!QDesktopServices::openUrl(QUrl::fromLocalFile(to_qt(report)))) {
    Q_EMIT session_.failed("No program opened the report. It is " + to_qt(report));
  }
}

}  // namespace gantry::views
