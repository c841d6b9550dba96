// Whether a scan's labels were corrected, by the brush or by any other tool, and whether its
// numbers have caught up. mri/aseg.mgz is the one truth: a correction is made by replacing it, and
// all else is derived. So a save that was killed midway is just an edit that has not yet been
// measured.
#pragma once

#include <filesystem>
#include <string>

#include "core/run/results.h"

namespace gantry {

/// The hash of the corrected labels that the numbers come from. Empty for the automatic ones.
inline const std::string kCorrectionMark = "correction";

/// Empty if there is no such file.
std::string hash_if_present(const std::filesystem::path& file);

class Corrections {
 public:
  explicit Corrections(Results results) : results_(std::move(results)) {}

  /// The hash of the labels if they differ from the automatic ones, and else empty.
  std::string current() const;
  /// The numbers are not those of the labels.
  bool is_unmeasured() const;
  /// Another tool changed the labels on the scan's own grid, from which nothing is measured.
  bool has_native_edits() const;

  /// Before the derived files are made again. The caller holds `Results::lock`.
  void withdraw_derived() const;

 private:
  Results results_;
};

}  // namespace gantry
