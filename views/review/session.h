// The list of scans under review, and all reading and writing for it, off the window's thread.
#pragma once

#include <QObject>
#include <set>

#include "core/review/holder.h"
#include "core/review/stage_replay.h"
#include "views/common/jobs.h"
#include "views/common/review_item.h"
#include "views/review/viewing.h"

namespace gantry::views {

/// The person, where known, and the folder or file.
QString title_of(const ReviewItem& item);

class Session : public QObject {
  Q_OBJECT

 public:
  Session(Viewing& viewing, Home home, bool reads_ahead);

  const std::vector<ReviewItem>& items() const { return items_; }
  int index() const { return index_; }
  QString title() const { return title_of(items_.at(index_)); }
  bool is_busy() const;
  bool is_saving() const { return held_ && being_written_.contains(held_->path); }
  bool is_saving_edits() const { return held_ && held_->saving_state != held_->saved_state; }
  bool has_unsaved_edits() const;

  // These drop unsaved edits, so the page asks first.
  void open(std::vector<ReviewItem> items, int index);
  void go_to(int index);
  void show_labels(const std::filesystem::path& file);
  void restore_automatic();

  void show_image(const std::filesystem::path& file);
  void show_image(const imaging::StageImage& stage);
  void compare_with(const ReviewItem& item);
  void stop_comparing();

  void save();
  void save_labels_as(const std::filesystem::path& file);
  /// Saves the edits first.
  void judge(Review verdict);
  /// Writes a file of the user's choice, in turn with the saves, unless `check_export` refuses.
  void export_file(const std::filesystem::path& file, std::function<void()> write);
  /// Looks whether another program has changed the scans on show, or they were deleted.
  void check_for_changes();
  /// Waits until the report of the scan on show is up to date. False if it cannot be.
  bool settle();
  /// Handles events other than the user's until all is written. False if a write failed.
  bool finish_writing();

 Q_SIGNALS:
  void list_changed();
  /// Something began or ended. It is empty when there is nothing to say.
  void told(QString text);
  void failed(QString cause);
  void image_failed();
  void writing_changed();
  void reviewed(std::filesystem::path results);

 private:
  /// What is known of the files behind the scan on show.
  struct Held {
    std::filesystem::path path;
    review::Holder holder;
    // These two are used only by `writes_`, whose jobs each leave them for the next.
    std::string fingerprint;
    bool lacks_edits = false;               ///< The last save failed.
    int saved_state = 0, saving_state = 0;  ///< Of the editor: on the disk, and on its way there.
    std::shared_ptr<review::StageReplay> replay;
    bool is_brush_prepared = false;
  };

  struct Opened {
    review::Result result;
    review::Holder holder;
  };

  /// Off the window's thread. `result` is what was read ahead, if anything.
  Opened read(const std::filesystem::path& path, const std::filesystem::path& labels = {},
              std::optional<review::Result> result = {}) const;
  void look_up_names();
  void check_for_edits();
  void let_go();
  void load(const std::filesystem::path& labels, bool keeps_view);
  void take(Opened opened, bool keeps_view);
  void read_ahead();
  void start_image(std::function<imaging::Volume<float>(const GiveUp&)> read);
  void prepare_brush();
  /// For where a failure is told later, by the step that the user asks for.
  static void ignore(const QString&) {}
  /// `change` runs with the results' fingerprint, and may replace it.
  void revise(const QString& what, std::function<void(Held&)> change,
              std::function<void(Held&)> then = {});

  Viewing& viewing_;
  const Home home_;
  const bool reads_ahead_;
  std::vector<ReviewItem> items_;
  int index_ = 0;
  std::shared_ptr<Held> held_;
  review::Holder second_holder_;
  std::multiset<std::filesystem::path> being_written_;
  int failures_ = 0;
  /// The next scan, by the path that it was asked for by. Used only by `loads_`.
  std::optional<std::pair<std::filesystem::path, review::Result>> ahead_;
  Jobs loads_, images_, seconds_, writes_, names_, copies_;
};

}  // namespace gantry::views
