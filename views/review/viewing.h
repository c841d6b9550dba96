// What the Review page shows and how. Its widgets share this and know nothing of each other.
#pragma once

#include <QObject>
#include <QString>
#include <optional>

#include "core/review/comparison.h"
#include "core/review/editor.h"
#include "views/review/pictures/slice.h"

namespace gantry::views {

/// One scan on show.
struct Shown {
  Shown(review::Result opened, QString name);

  std::optional<double> volume(review::Label label) const;

  review::Result result;
  QString person;  ///< Empty if not known.
  std::shared_ptr<const review::Greys> image;
  Levels levels;
  Palette palette;
  std::optional<review::Editor> editor;  ///< There is one if there are labels.
  imaging::Affine placing;               ///< From the first scan's world to this one's.
};

enum class Tool { kCursor, kRuler, kBrush, kEraser };

/// What carries over from scan to scan.
struct Style {
  static constexpr int kLargestBrushMm = 30;

  bool is_radiological = true;
  bool shows_labels = true, fills_labels = false, shows_cursor = true;
  int fill_percent = 35, outline_percent = 90;  ///< Opacities.
  Tool tool = Tool::kCursor;
  int brush_mm = 3;
  review::Label brush_label = 0;
  bool shows_head = true, shows_inner = true, shows_outer = false;
  std::optional<Plane> cut = Plane::kAxial;
  // For a scan with surfaces.
  bool shows_contours = true;
  bool shows_cortex = true;  ///< In 3D, in place of the head and the structures.
  review::CortexLook cortex;

  int& opacity_percent() { return fills_labels ? fill_percent : outline_percent; }
};

class Viewing : public QObject {
  Q_OBJECT

 public:
  /// The scan under review is 0, and the one that it is compared with is 1. Null if there is none.
  const Shown* scan(int index = 0) const { return scans_.at(index) ? &*scans_.at(index) : nullptr; }
  /// Those of the scan under review. Null if there are none.
  const review::Surfaces* surfaces() const {
    return scan() ? scan()->result.surfaces.get() : nullptr;
  }
  const review::Comparison& comparison() const { return comparison_; }
  const Style& style() const { return style_; }
  /// What panes say while there is no scan.
  const QString& placeholder() const { return placeholder_; }
  /// Changes with all that a slice's pixels depend on, other than its viewport.
  long picture_version() const { return picture_version_; }
  long labels_version() const { return labels_version_; }

  void show_none(const QString& placeholder);
  void show(Shown scan, bool keeps_view);
  void compare_with(std::optional<Shown> second, review::Comparison comparison);
  void set_image(std::shared_ptr<const review::Greys> image);
  void set_levels(int scan, Levels levels);
  void set_standing(Review review, std::int64_t corrected_voxels);
  void set_style(const Style& style);
  template <class T>
  void set(T Style::* member, std::type_identity_t<T> value) {
    Style changed = style_;
    changed.*member = value;
    set_style(changed);
  }

  // In the first scan's world.
  Vec3 cursor() const { return cursor_; }
  Vec3 centre() const { return centre_; }
  float zoom() const { return zoom_; }
  /// What fits a pane at a zoom of 1.
  const Box& subject() const { return subject_; }
  /// Goes to the middle of a voxel where the grid is along the world's axes.
  void move_cursor(Vec3 to);
  /// The same, and brings it into view.
  void jump_to(Vec3 to);
  void step(Vec3 axis, int slices);
  void pan(Vec3 by);
  /// `fixed` stays where it is in the panes.
  void zoom_by(float factor, Vec3 fixed);
  void reset_view();

  /// Calls `change` with the first scan's editor, if it has one.
  void edit(const std::function<void(review::Editor&)>& change);

 Q_SIGNALS:
  /// Another scan, or none, is first or second.
  void scans_changed();
  void labels_changed();
  /// Anything did.
  void changed();
  /// The mouse is over this point of a scan's pane, or has left it.
  // NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): moc numbers them.
  void hovered(int scan, std::optional<Vec3> point);

 private:
  const imaging::Grid& grid() const;
  void redraw();

  std::array<std::optional<Shown>, 2> scans_;
  review::Comparison comparison_;
  Style style_;
  QString placeholder_;
  long picture_version_ = 0, labels_version_ = 0;
  Box subject_;
  Vec3 cursor_, centre_;
  float zoom_ = 1;
};

}  // namespace gantry::views
