#pragma once

#include <QDialog>
#include <vector>

#include "core/queue/sorting.h"
#include "views/common/jobs.h"

class QPushButton;
class QTreeWidget;
class QTreeWidgetItem;

namespace gantry::views {

/// A DICOM export's patients, studies and series, with the T1 of each study ticked.
class SeriesDialog : public QDialog {
 public:
  SeriesDialog(std::vector<imaging::DicomSeries> all, QWidget* parent);

  /// Takes the series out of the dialog.
  std::vector<imaging::DicomSeries> take_chosen();
  bool is_settled() const { return !thumbnails_.is_busy(); }

 private:
  void fill();
  void count();
  void load_thumbnail();

  std::vector<imaging::DicomSeries> all_;
  std::vector<QTreeWidgetItem*> items_;  ///< One for each of `all_`.
  QTreeWidget* tree_;
  QPushButton* add_;
  Jobs thumbnails_;
};

}  // namespace gantry::views
