#include "views/scans/series_dialog.h"

#include <QBoxLayout>
#include <QDate>
#include <QHeaderView>
#include <QLabel>
#include <QPainter>
#include <QPushButton>
#include <QScrollBar>
#include <QTreeWidget>

#include "views/common/widgets.h"
#include "views/scans/wording.h"

namespace gantry::views {
namespace {

using imaging::DicomSeries;

constexpr int kThumbnailSide = 64;
/// A series' index, until its thumbnail is asked for.
constexpr int kLacksThumbnail = Qt::UserRole;
enum Column { kTitle, kImages, kNote };

/// At twice its size, for dense screens. Any thread may call it.
QImage picture_of(const queue::Thumbnail& thumbnail) {
  constexpr int kSide = 2 * kThumbnailSide;
  QImage picture(kSide, kSide, QImage::Format_RGB32);
  picture.fill(Qt::black);
  if (thumbnail.greys.empty()) return picture;
  const QImage slice(thumbnail.greys.data(), thumbnail.width, thumbnail.height, thumbnail.width,
                     QImage::Format_Grayscale8);
  const QSize size = QSizeF(thumbnail.aspect, 1).scaled(kSide, kSide, Qt::KeepAspectRatio).toSize();
  QPainter(&picture).drawImage((kSide - size.width()) / 2, (kSide - size.height()) / 2,
                               slice.scaled(size, Qt::IgnoreAspectRatio, Qt::SmoothTransformation));
  return picture;
}

QIcon icon_of(const QImage& picture) {
  QIcon icon(QPixmap::fromImage(picture));
  icon.addPixmap(QPixmap::fromImage(picture), QIcon::Selected);  // Untinted.
  return icon;
}

QString joined(QStringList parts) {
  parts.removeAll(QString());
  return parts.join(" · ");
}

QTreeWidgetItem* add_heading(QTreeWidgetItem* parent, const QString& text, const char* otherwise) {
  auto* item = new QTreeWidgetItem(parent, {text.isEmpty() ? otherwise : text});
  item->setFlags(Qt::ItemIsEnabled);
  item->setSizeHint(kTitle, {0, 28});
  return item;
}

QString note_on(const DicomSeries& series) {
  if (series.is_t1) return "Proposed as the T1";
  if (series.modality != "MR") return to_qt(series.modality) + ", not MRI";
  return series.may_be_t1 ? "May be the T1" : "";
}

}  // namespace

SeriesDialog::SeriesDialog(std::vector<DicomSeries> all, QWidget* parent)
    : QDialog(parent),
      all_(std::move(all)),
      tree_(named(new QTreeWidget, "series", "Patients, studies and series")),
      add_(named(new QPushButton, "add_series", "Add the ticked series")) {
  named(this, "series_dialog", "Choose the series");
  setWindowTitle("Choose the series");
  resize(760, 600);
  tree_->setHeaderLabels({"Series", "Slices", ""});
  tree_->setIconSize({kThumbnailSide, kThumbnailSide});
  tree_->header()->setStretchLastSection(false);
  tree_->header()->setSectionResizeMode(kTitle, QHeaderView::Stretch);
  tree_->header()->resizeSection(kImages, 70);
  tree_->header()->resizeSection(kNote, 160);
  fill();

  auto* cancel = named(new QPushButton("Cancel"), "cancel_series", "Cancel");
  set_role(add_, "primary");
  auto* buttons = new QHBoxLayout;
  buttons->addStretch();
  buttons->addWidget(cancel);
  buttons->addWidget(add_);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(16, 16, 16, 16);
  column->setSpacing(8);
  column->addWidget(plain_label("Choose the series to measure", "heading"));
  column->addWidget(
      plain_label("Gantry needs a 3D T1-weighted series of the whole head.", "muted"));
  column->addWidget(tree_);
  column->addLayout(buttons);
  add_->setDefault(true);

  connect(cancel, &QPushButton::clicked, this, &QDialog::reject);
  connect(add_, &QPushButton::clicked, this, &QDialog::accept);
  connect(tree_, &QTreeWidget::itemChanged, this, &SeriesDialog::count);
  const QScrollBar* bar = tree_->verticalScrollBar();
  connect(bar, &QScrollBar::valueChanged, this, &SeriesDialog::load_thumbnail);
  // Queued, since the tree is then in the middle of its layout.
  connect(bar, &QScrollBar::rangeChanged, this, &SeriesDialog::load_thumbnail,
          Qt::QueuedConnection);
  count();
  load_thumbnail();
}

void SeriesDialog::fill() {
  const QIcon blank = icon_of(picture_of({}));
  // They join the tree when they are whole, since it would answer each change to each of them.
  QList<QTreeWidgetItem*> patients;
  QTreeWidgetItem *patient = nullptr, *study = nullptr;
  const DicomSeries* last = nullptr;
  for (const DicomSeries& series : all_) {
    if (!last || last->patient != series.patient || last->person != series.person) {
      patient =
          add_heading(nullptr, joined({to_qt(series.person), to_qt(series.patient)}), "No name");
      patients << patient;
      QFont bold = font();
      bold.setWeight(QFont::Medium);
      patient->setFont(kTitle, bold);
      last = nullptr;
    }
    if (!last || last->study != series.study) {
      const QString date = QDate::fromString(to_qt(series.date), "yyyyMMdd").toString("d MMM yyyy");
      study = add_heading(
          patient, joined({date, to_qt(series.study_description).replace('^', ' ')}), "Study");
      study->setForeground(kTitle, theme().muted);
    }
    last = &series;
    int slices = 0;
    for (const auto& image : series.images) slices += image.slices.size();
    auto* item = items_.emplace_back(new QTreeWidgetItem(
        study, {joined({QString::number(series.number), to_qt(series.description)}),
                QString::number(slices), note_on(series)}));
    item->setCheckState(kTitle, series.is_t1 ? Qt::Checked : Qt::Unchecked);
    item->setForeground(kNote, series.is_t1 ? theme().accent : theme().muted);
    item->setIcon(kTitle, blank);
    item->setData(kTitle, kLacksThumbnail, static_cast<int>(items_.size() - 1));
    item->setSizeHint(kTitle, {0, kThumbnailSide + 8});
  }
  tree_->addTopLevelItems(patients);
  for (QTreeWidgetItemIterator heading(tree_, QTreeWidgetItemIterator::HasChildren); *heading;
       ++heading)
    (*heading)->setFirstColumnSpanned(true);
  tree_->expandAll();
  tree_->setCurrentItem(items_.at(0));
}

void SeriesDialog::count() {
  const auto ticked = std::ranges::count_if(
      items_, [](const QTreeWidgetItem* item) { return item->checkState(kTitle) == Qt::Checked; });
  add_->setText(ticked > 0 ? "Add " + scans_text(ticked) : "Add");
  add_->setEnabled(ticked > 0);
}

// One at a time, and only those in view or just below it, since each starts a program.
void SeriesDialog::load_thumbnail() {
  if (thumbnails_.is_busy()) return;
  QTreeWidgetItem* item = tree_->itemAt(0, 0);
  while (item && !item->data(kTitle, kLacksThumbnail).isValid()) {
    if (tree_->visualItemRect(item).top() > tree_->viewport()->height()) return;
    item = tree_->itemBelow(item);
  }
  if (!item) return;
  const DicomSeries& wanted = all_[item->data(kTitle, kLacksThumbnail).toInt()];
  item->setData(kTitle, kLacksThumbnail, {});
  thumbnails_.start([series = wanted] { return picture_of(queue::thumbnail_of(series)); },
                    [this, item](const QImage& picture) {
                      item->setIcon(kTitle, icon_of(picture));
                      load_thumbnail();
                    },
                    [this](const QString&) { load_thumbnail(); });
}

std::vector<DicomSeries> SeriesDialog::take_chosen() {
  thumbnails_.cancel();
  std::vector<DicomSeries> chosen;
  for (std::size_t i = 0; i < all_.size(); ++i) {
    if (items_[i]->checkState(kTitle) == Qt::Checked) chosen.push_back(std::move(all_[i]));
  }
  return chosen;
}

}  // namespace gantry::views
