#include "views/review/session.h"

#include "core/base/error.h"
#include "core/imaging/formats/scan.h"
#include "core/review/revision.h"
#include "core/run/results.h"
#include "views/common/widgets.h"

namespace gantry::views {
namespace fs = std::filesystem;

QString title_of(const ReviewItem& item) {
  const QString name = to_qt((item.path / "").parent_path().filename());
  return item.person.empty() ? name : to_qt(item.person) + " · " + name;
}

Session::Session(Viewing& viewing, Home home, bool reads_ahead)
    : viewing_(viewing), home_(std::move(home)), reads_ahead_(reads_ahead) {
  connect(&viewing, &Viewing::changed, this, &Session::prepare_brush);
}

bool Session::is_busy() const {
  return loads_.is_busy() || images_.is_busy() || seconds_.is_busy() || writes_.is_busy() ||
         names_.is_busy() || copies_.is_busy();
}

bool Session::has_unsaved_edits() const {
  const Shown* scan = viewing_.scan();
  return scan && scan->editor && scan->editor->state() != held_->saving_state;
}

void Session::open(std::vector<ReviewItem> items, int index) {
  if (items.empty()) return;
  items_ = std::move(items);
  look_up_names();
  if (items_.size() > 1) return go_to(index);
  index_ = 0;
  let_go();
  Q_EMIT list_changed();
  loads_.start([path = items_[0].path] { return review::find_results(path); },
               [this](const std::vector<fs::path>& paths) {
                 if (paths != std::vector{items_[0].path}) {
                   items_.clear();
                   for (const fs::path& path : paths) items_.push_back({path});
                   look_up_names();
                 }
                 go_to(0);
               },
               [this](const QString& cause) { viewing_.show_none(cause); });
}

void Session::go_to(int index) {
  index_ = std::clamp<int>(index, 0, std::ssize(items_) - 1);
  load({}, false);
}

void Session::look_up_names() {
  std::vector<fs::path> paths(items_.size());
  std::ranges::transform(items_, paths.begin(), &ReviewItem::path);
  names_.start([this, paths] { return review::holders_of(home_, paths); },
               [this](const std::vector<review::Holder>& holders) {
                 // The scan on show keeps the name that was read with its pictures.
                 for (int i = 0; i < std::ssize(items_); ++i) {
                   if (i != index_) items_[i].person = holders[i].person;
                 }
               },
               ignore);
}

Session::Opened Session::read(const fs::path& path, const fs::path& labels,
                              std::optional<review::Result> result) const {
  review::Holder holder = review::holder_of(home_, path);
  if (!result || !result->is_current()) result = review::open_result(path, labels);
  if (!Results(path).belongs_to(holder.content))
    throw Error("`{}` changed while it was being opened. Open it again.", path.string());
  return {std::move(*result), std::move(holder)};
}

void Session::show_labels(const fs::path& file) { load(file, true); }

void Session::let_go() {
  // Nothing of the last scan may be seen or judged under this one's name.
  viewing_.show_none("Opening…");
  held_.reset();
  for (Jobs* jobs : {&images_, &seconds_, &copies_}) jobs->cancel();
}

void Session::load(const fs::path& labels, bool keeps_view) {
  let_go();
  const fs::path path = items_[index_].path;
  items_[index_].person.clear();
  Q_EMIT list_changed();
  if (being_written_.contains(path)) finish_writing();
  loads_.start(
      [this, path, labels] {
        auto ahead = std::exchange(ahead_, {});
        if (!ahead || ahead->first != path || !labels.empty()) return read(path, labels);
        return read(path, {}, std::move(ahead->second));
      },
      [this, keeps_view](Opened opened) { take(std::move(opened), keeps_view); },
      [this](const QString& cause) {
        viewing_.show_none(cause);
        read_ahead();
      });
}

void Session::take(Opened opened, bool keeps_view) {
  auto& [result, holder] = opened;
  items_[index_].person = holder.person;
  Q_EMIT list_changed();
  held_ =
      std::make_shared<Held>(Held{.path = items_[index_].path,
                                  .holder = holder,
                                  .fingerprint = result.fingerprint,
                                  .replay = std::make_shared<review::StageReplay>(result.path)});
  // Opening settles what another tool has changed, which may have voided a verdict.
  if (!result.review.voided.empty()) Q_EMIT reviewed(held_->path);
  viewing_.show({std::move(result), to_qt(items_[index_].person)}, keeps_view);
  read_ahead();
}

void Session::read_ahead() {
  if (!reads_ahead_ || index_ + 1 >= std::ssize(items_)) return;
  loads_.start(
      [this, path = items_[index_ + 1].path] { ahead_ = {path, review::open_result(path)}; }, [] {},
      ignore);
}

// Only once a brush is taken, since most scans are only looked at.
void Session::prepare_brush() {
  const Shown* scan = viewing_.scan();
  const Tool tool = viewing_.style().tool;
  if (!scan || !scan->editor || (tool != Tool::kBrush && tool != Tool::kEraser)) return;
  if (std::exchange(held_->is_brush_prepared, true)) return;
  copies_.start([opened = scan->result.labels] { return *opened; },
                [this](review::Labels copy) {
                  viewing_.edit([&](review::Editor& editor) { editor.take_copy(std::move(copy)); });
                },
                ignore);
}

void Session::start_image(std::function<imaging::Volume<float>(const GiveUp&)> read) {
  images_.start([read = std::move(read)](
                    const GiveUp& give_up) { return review::with_levels(read(give_up)); },
                [this](std::shared_ptr<const review::Greys> image) {
                  viewing_.set_image(std::move(image));
                  Q_EMIT told({});
                },
                [this](const QString& cause) {
                  viewing_.set_image(viewing_.scan()->result.image);
                  Q_EMIT image_failed();
                  Q_EMIT failed(cause);
                });
}

void Session::show_image(const fs::path& file) {
  start_image([file](const GiveUp&) { return imaging::read_scan(file); });
}

void Session::show_image(const imaging::StageImage& stage) {
  Q_EMIT told("Making this stage's image again from the scan's source…");
  start_image([&stage, replay = held_->replay](const GiveUp& give_up) {
    return replay->image(stage, give_up);
  });
}

void Session::compare_with(const ReviewItem& item) {
  if (!viewing_.scan()) return;
  Q_EMIT told("Opening " + title_of(item) + "…");
  seconds_.start(
      [this, first = viewing_.scan()->result, path = item.path] {
        Opened second = read(path);
        review::Comparison comparison = review::compare(first, second.result);
        return std::pair(std::move(second), std::move(comparison));
      },
      [this](auto loaded) {
        auto& [second, comparison] = loaded;
        second_holder_ = second.holder;
        const QString person = to_qt(second_holder_.person);
        const QString& first = viewing_.scan()->person;
        if (!person.isEmpty() && !first.isEmpty() &&
            person.compare(first, Qt::CaseInsensitive) != 0) {
          comparison.warnings.insert(comparison.warnings.begin(),
                                     "The two scans bear different names.");
        }
        viewing_.compare_with(Shown(std::move(second.result), person), std::move(comparison));
      },
      [this](const QString& cause) { Q_EMIT failed(cause); });
}

void Session::stop_comparing() {
  seconds_.cancel();
  viewing_.compare_with({}, {});
}

void Session::check_for_changes() {
  if (items_.empty()) return;
  look_up_names();
  if (!viewing_.scan()) return;
  const fs::path second = viewing_.scan(1) ? viewing_.scan(1)->result.path : "";
  names_.enqueue(
      [this, paths = std::vector{held_->path, second}] { return review::holders_of(home_, paths); },
      [this, held = held_, second](const std::vector<review::Holder>& now) {
        if (held != held_ || !viewing_.scan()) return;
        // Edits to a deleted scan go with it.
        if (now[0].content != held->holder.content) return load({}, false);
        if (!second.empty() && now[1].content != second_holder_.content) stop_comparing();
        check_for_edits();
      },
      ignore);
}

void Session::check_for_edits() {
  if (!viewing_.scan()->result.is_reviewable || writes_.is_busy()) return;
  writes_.enqueue(
      [held = held_] {
        return std::pair(fingerprint(held->path) != held->fingerprint, read_review(held->path));
      },
      [this, held = held_](const auto& found) {
        if (held != held_ || !viewing_.scan()) return;
        viewing_.set_standing(found.second, viewing_.scan()->result.measurements.corrected_voxels);
        if (!found.first) return;
        if (!has_unsaved_edits()) return load({}, true);
        Q_EMIT failed(
            "Another program has changed these results, so your edits cannot be saved over them. "
            "Keep yours with Export, Labels.");
      },
      ignore);
}

}  // namespace gantry::views
