#include "views/review/viewing.h"

#include "views/common/jobs.h"

namespace gantry::views {
namespace {

constexpr float kLeastZoom = 0.25F, kMostZoom = 32;

/// The labels with some of the head around them, or else the whole image.
Box subject_of(const review::Result& result) {
  constexpr Vec3 kMarginMm{17, 17, 17};
  if (!result.is_freesurfer || result.regions.empty()) return box_around(result.image->volume.grid);
  const imaging::Grid& grid = result.labels->grid;
  const Vec3 inside = grid.to_world(result.regions.begin()->second.centre);
  Box box{{inside, inside}};
  for (const auto& [label, region] : result.regions) box.add(grid, region.low, region.high);
  return {{box.low - kMarginMm, box.high + kMarginMm}};
}

float largest_part(Vec3 v) { return std::max({std::abs(v.x), std::abs(v.y), std::abs(v.z)}); }

bool is_along_world_axes(const imaging::Grid& grid) {
  constexpr float kLeastCosine = 0.999999F;
  const imaging::Affine& map = grid.to_world;
  return std::ranges::all_of(std::array{map.x, map.y, map.z},
                             [](Vec3 axis) { return largest_part(unit(axis)) > kLeastCosine; });
}

}  // namespace

Shown::Shown(review::Result opened, QString name)
    : result(std::move(opened)),
      person(std::move(name)),
      image(result.image),
      levels{image->black, image->white},
      palette(make_palette(result)) {
  if (result.labels) editor.emplace(result.labels);
}

std::optional<double> Shown::volume(review::Label label) const {
  if (!editor) return {};
  const auto& gains = editor->gains();
  return result.volume(label, gains.contains(label) ? gains.at(label) : 0);
}

void Viewing::redraw() {
  ++picture_version_;
  Q_EMIT changed();
}

void Viewing::show_none(const QString& placeholder) {
  discard(std::exchange(scans_[0], {}));
  placeholder_ = placeholder;
  compare_with({}, {});
}

void Viewing::show(Shown scan, bool keeps_view) {
  scans_[0] = std::move(scan);
  ++labels_version_;
  subject_ = subject_of(scans_[0]->result);
  // A click that was meant to look must not paint the next patient.
  if (style_.tool != Tool::kRuler) style_.tool = Tool::kCursor;
  compare_with({}, {});
  if (keeps_view) return;
  reset_view();
  // Through a thalamus, the three slices show most of the deep structures.
  constexpr review::Label kLeftThalamus = 10;
  const review::Result& result = scans_[0]->result;
  const bool has_thalamus = result.is_freesurfer && result.regions.contains(kLeftThalamus);
  move_cursor(has_thalamus ? result.labels->grid.to_world(result.regions.at(kLeftThalamus).centre)
                           : centre_);
}

void Viewing::compare_with(std::optional<Shown> second, review::Comparison comparison) {
  discard(std::exchange(scans_[1], std::move(second)));
  comparison_ = std::move(comparison);
  if (scans_[1]) scans_[1]->placing = comparison_.between;
  Q_EMIT scans_changed();
  redraw();
}

void Viewing::set_image(std::shared_ptr<const review::Greys> image) {
  scans_[0]->image = std::move(image);
  set_levels(0, {scans_[0]->image->black, scans_[0]->image->white});
}

void Viewing::set_levels(int scan, Levels levels) {
  scans_.at(scan)->levels = levels;
  redraw();
}

void Viewing::set_standing(Review review, std::int64_t corrected_voxels) {
  scans_[0]->result.review = std::move(review);
  scans_[0]->result.measurements.corrected_voxels = corrected_voxels;
  Q_EMIT changed();
}

void Viewing::set_style(const Style& style) {
  style_ = style;
  redraw();
}

const imaging::Grid& Viewing::grid() const {
  const review::Result& result = scans_[0]->result;
  return result.labels ? result.labels->grid : result.image->volume.grid;
}

void Viewing::move_cursor(Vec3 to) {
  if (!scan()) return;
  Box bounds = box_around(scan()->image->volume.grid);
  for (const Vec3 corner : {box_around(grid()).low, box_around(grid()).high}) bounds.add(corner);
  cursor_ = bounds.nearest(to);
  if (is_along_world_axes(grid())) {
    const Vec3 voxel = grid().voxel({cursor_});
    cursor_ = grid().to_world({std::round(voxel.x), std::round(voxel.y), std::round(voxel.z)});
  }
  Q_EMIT changed();
}

void Viewing::jump_to(Vec3 to) {
  if (zoom_ > 1) centre_ = to;
  move_cursor(to);
}

void Viewing::step(Vec3 axis, int slices) {
  if (scan())
    move_cursor(cursor_ + axis * (slices / largest_part(inverse(grid().to_world).linear(axis))));
}

void Viewing::pan(Vec3 by) {
  centre_ = centre_ + by;
  Q_EMIT changed();
}

void Viewing::zoom_by(float factor, Vec3 fixed) {
  const float before = std::exchange(zoom_, std::clamp(zoom_ * factor, kLeastZoom, kMostZoom));
  pan((fixed - centre_) * (1 - before / zoom_));
}

void Viewing::reset_view() {
  centre_ = subject_.centre();
  zoom_ = 1;
  for (auto& shown : scans_) {
    if (shown) shown->levels = {shown->image->black, shown->image->white};
  }
  redraw();
}

void Viewing::edit(const std::function<void(review::Editor&)>& change) {
  if (!scan() || !scan()->editor) return;
  review::Editor& editor = *scans_[0]->editor;
  const int before = editor.state();
  change(editor);
  if (editor.state() != before) ++labels_version_;
  Q_EMIT labels_changed();
  redraw();
}

}  // namespace gantry::views
