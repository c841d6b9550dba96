// The brush and its history.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "core/review/labels.h"

namespace gantry::review {

/// A move of a round brush within a plane. It paints one voxel deep.
struct Sweep {
  imaging::Vec3 from, to;
  imaging::Vec3 normal;  ///< Of the plane, with length 1.
  float radius = 0;      ///< In millimetres. The voxel under the brush is always painted.
  Label label = 0;
};

class Editor {
 public:
  /// `opened` is never changed: the first stroke copies it.
  explicit Editor(std::shared_ptr<const Labels> opened) : opened_(std::move(opened)) {}

  /// Of `opened`, made on another thread, so that the first stroke need not wait for one.
  void take_copy(Labels copy) {
    if (!edited_) edited_ = std::move(copy);
  }

  const Labels& labels() const { return edited_ ? *edited_ : *opened_; }
  /// Gives the labels as they are now, to any thread and at any later time.
  std::function<std::shared_ptr<const Labels>()> snapshot() const;
  /// Voxels gained since opening, by label.
  const std::map<Label, std::int64_t>& gains() const { return gains_; }

  /// Sweeps until `end_stroke` are undone as one.
  void paint(const Sweep& sweep);
  void end_stroke();
  bool is_painting() const { return !pending_.empty(); }

  bool can_undo() const { return !done_.empty(); }
  bool can_redo() const { return !undone_.empty(); }
  void undo();
  void redo();

  /// Names the present state. Undoing and redoing back to it gives the same number.
  int state() const { return done_.empty() ? 0 : done_.back()->number; }

 private:
  struct Change {
    std::int64_t index;
    Label before, after;
  };
  struct Stroke {
    int number = 0;
    std::vector<Change> changes;
  };

  void set(std::int64_t index, Label label);

  std::shared_ptr<const Labels> opened_;
  std::optional<Labels> edited_;
  std::map<Label, std::int64_t> gains_;
  std::vector<Change> pending_;
  std::vector<std::shared_ptr<const Stroke>> done_, undone_;
  int strokes_ = 0;
};

}  // namespace gantry::review
