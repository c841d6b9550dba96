#include "views/tuning/trial_dialog.h"

#include <QDialogButtonBox>
#include <QFileDialog>
#include <QGridLayout>
#include <QStandardPaths>

#include "core/base/text.h"
#include "views/common/controls.h"
#include "views/common/widgets.h"

namespace gantry::views {

std::optional<tuning::Trial> ask_for_trial(QWidget* parent,
                                           const std::vector<tuning::PastRun>& runs,
                                           const Draft& draft) {
  const bool takes_scans = draft.workflow().has_builtins();
  constexpr const char* kFolderSetting = "tuning/trials";
  QDialog dialog(parent);
  dialog.setWindowTitle("Run it for real");
  dialog.setMinimumWidth(600);
  // An item's data is a run, a list of paths, or for the samples an empty list.
  auto* scans = named(new QComboBox, "trial_scans", "Scans");
  scans->setPlaceholderText("Choose files or a folder");
  for (const tuning::PastRun& run : runs) {
    scans->addItem(to_qt(fmt::format("The {} of run {}", counted(run.scans, "scan"), run.id)),
                   qlonglong{run.id});
  }
  if (takes_scans) scans->addItem("The sample scans", QStringList());
  scans->setCurrentIndex(0);
  const QString usual =
      QStandardPaths::writableLocation(QStandardPaths::DocumentsLocation) + "/Gantry trials";
  auto* folder = named(new QLineEdit(QSettings().value(kFolderSetting, usual).toString()),
                       "trial_folder", "Folder for the results");
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
  QPushButton* start =
      named(buttons->addButton("Run", QDialogButtonBox::AcceptRole), "start_trial", "Run");
  set_role(start, "primary");
  start->setDefault(true);
  QLabel* words = paragraph(
      "The table and the policy run on this machine, within the first node's limits. The results "
      "go into a new folder, so that all the work is done. Then the run is shown beside what was "
      "predicted for it.",
      "muted");
  QLabel* warning = named(paragraph(draft.warning(), "notice"), "trial_warning", "");

  auto* grid = new QGridLayout(&dialog);
  grid->setContentsMargins(20, 20, 20, 20);
  grid->setSpacing(10);
  grid->setColumnStretch(1, 1);
  grid->addWidget(words, 0, 0, 1, 4);
  grid->addWidget(plain_label("Scans"), 1, 0);
  grid->addWidget(scans, 1, 1);
  grid->addWidget(plain_label("New folder in"), 2, 0);
  grid->addWidget(folder, 2, 1, 1, 2);
  grid->addWidget(warning, 3, 0, 1, 4);
  grid->addWidget(buttons, 4, 0, 1, 4);
  if (warning->text().isEmpty()) {
    warning->hide();
  } else {
    warning->setText(warning->text() + " Scans may fail, or crowd this machine.");
    start->setText("Run anyway");
  }
  const auto add_button = [&](const char* name, const QString& text, int row, int column,
                              auto action) {
    auto* button = named(new QPushButton(text), name, text);
    QObject::connect(button, &QPushButton::clicked, &dialog, action);
    grid->addWidget(button, row, column);
  };
  const auto choose = [&](QStringList paths) {
    paths.removeAll(QString());
    if (paths.isEmpty()) return;
    scans->insertItem(
        0,
        paths.size() == 1 ? QFileInfo(paths[0]).fileName() : to_qt(counted(paths.size(), "file")),
        paths);
    scans->setCurrentIndex(0);
  };
  add_button("trial_files", "Files…", 1, 2,
             [&] { choose(QFileDialog::getOpenFileNames(&dialog, "Scans to run")); });
  add_button("trial_input_folder", takes_scans ? "A folder…" : "A folder as one scan…", 1, 3,
             [&] { choose({QFileDialog::getExistingDirectory(&dialog, "Scans to run")}); });
  add_button("trial_change_folder", "Change…", 2, 3, [&] {
    const QString chosen = QFileDialog::getExistingDirectory(&dialog, "Folder for the results");
    if (!chosen.isEmpty()) folder->setText(chosen);
  });
  const auto check = [&] {
    start->setEnabled(scans->currentIndex() >= 0 && QDir::isAbsolutePath(folder->text()));
  };
  check();
  QObject::connect(scans, &QComboBox::currentIndexChanged, start, check);
  QObject::connect(folder, &QLineEdit::textChanged, start, check);
  QObject::connect(buttons, &QDialogButtonBox::accepted, &dialog, &QDialog::accept);
  QObject::connect(buttons, &QDialogButtonBox::rejected, &dialog, &QDialog::reject);
  if (dialog.exec() != QDialog::Accepted) return {};

  QSettings().setValue(kFolderSetting, folder->text());
  tuning::Trial trial{.folder = to_path(folder->text())};
  const QVariant chosen = scans->currentData();
  if (chosen.typeId() == QMetaType::LongLong) {
    trial.earlier = chosen.toLongLong();
  } else {
    for (const QString& path : chosen.toStringList()) trial.inputs.push_back(to_path(path));
  }
  return trial;
}

}  // namespace gantry::views
