#include "core/review/revision.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/result_files.h"
#include "core/base/temporary_folder.h"
#include "core/base/text.h"
#include "core/imaging/correction/correction.h"
#include "core/imaging/correction/label_images.h"
#include "core/imaging/formats/mgz.h"
#include "core/imaging/report/report.h"
#include "core/imaging/report/statistics_files.h"
#include "core/run/corrections.h"
#include "core/run/volumes.h"

namespace gantry::review {
namespace {
namespace fs = std::filesystem;
using imaging::Volume;

Volume<std::uint8_t> read_bytes(const fs::path& path) {
  return imaging::read_whole_numbers<std::uint8_t>(path);
}

/// A run clears the marks of the stages that it has yet to do.
bool is_finished(const Results& results) {
  Marks marks = results.marks();
  const auto is_cleared = [&](const std::string& stage) {
    return marks.contains(stage_mark(stage)) && marks[stage_mark(stage)].empty();
  };
  return !marks[kVolumesMark].empty() && !is_cleared("export") && !is_cleared("report");
}

std::optional<imaging::SignOff> sign_off(const Review& review) {
  if (review.status == ReviewStatus::kUnreviewed) return {};
  std::string time = review.time;
  std::ranges::replace(time, 'T', ' ');
  return imaging::SignOff{review.status == ReviewStatus::kAccepted, review.reviewer,
                          time.substr(0, time.rfind(':')) + " UTC", review.reason};
}

/// One change, with the results locked. New files are made in `made_` before any is published.
class Revision {
 public:
  explicit Revision(const fs::path& folder)
      : folder_(resolved_folder(folder)), results_(folder_), turn_(results_.lock()) {}

  void expect(const std::string& seen) const {
    if (!is_finished(results_)) {
      throw Error("`{}` is being made again, or its run was interrupted. Let the run finish first.",
                  folder_.string());
    }
    if (fingerprint(folder_) != seen) {
      throw Error("`{}` has changed since it was opened. Open it again to see how.",
                  folder_.string());
    }
  }

  const TemporaryFolder& made() const { return made_; }

  /// Makes `file` the labels, and derives the rest from it.
  void install(const fs::path& file) const {
    const auto image = read_bytes(folder_ / kImageFile);
    imaging::Segmentation automatic{
        imaging::read_labels_on(image.grid, automatic_file(folder_, kLabelsFile)),
        read_bytes(automatic_file(folder_, kNativeLabelsFile)),
        imaging::read_volumes_json(automatic_file(folder_, kVolumesFile))};
    const auto result =
        corrected(std::move(automatic), imaging::read_labels_on(image.grid, file), image);
    write_segmentation(made_.path(), result, id());
    write_report(made_ / kReportFile, id(), result.measurements, image, result.labels, {}, folder_);

    for (const auto& [original, copy] : kAutomaticCopies) {
      if (fs::exists(folder_ / copy)) continue;
      results_.mark({{file_mark(copy), "copied"}});
      results_.publish(folder_ / original, copy);
    }
    const Corrections corrections(results_);
    void_review(folder_, "the labels were corrected");
    corrections.withdraw_derived();
    write_volumes(folder_.parent_path());
    results_.adopt(kLabelsFile);
    if (file != folder_ / kLabelsFile) results_.publish(file, kLabelsFile);
    for (const auto derived : kDerivedFiles) results_.publish(made_ / derived, derived);
    results_.mark({{kCorrectionMark, corrections.current()}});
    write_volumes(folder_.parent_path());
  }

  /// Makes the report show `review`, which `record` stores.
  template <class Record>
  void sign(const Review& review, Record record) const {
    const auto image = read_bytes(folder_ / kImageFile);
    write_report(made_ / kReportFile, id(), imaging::read_volumes_json(folder_ / kVolumesFile),
                 image, imaging::read_labels_on(image.grid, folder_ / kLabelsFile),
                 sign_off(review), folder_);
    results_.withdraw(kReportFile);
    record();
    write_volumes(folder_.parent_path());
    results_.publish(made_ / kReportFile, kReportFile);
  }

 private:
  std::string id() const { return folder_.filename(); }

  fs::path folder_;
  Results results_;
  Descriptor turn_;
  TemporaryFolder made_;
};

}  // namespace

fs::path automatic_file(const fs::path& results, std::string_view file) {
  fs::path copy = results / std::ranges::find(kAutomaticCopies, file, [](auto pair) {
                              return pair.first;
                            })->second;
  if (fs::exists(copy)) return copy;
  if (!Results(results).marks()[kCorrectionMark].empty()) {
    throw Error("`{}` is gone. Run the scan again to make it; the correction is kept.",
                copy.string());
  }
  return results / file;
}

Review record_verdict(const fs::path& results, const std::string& seen, Review verdict) {
  verdict.reviewer = trimmed(printable(verdict.reviewer));
  verdict.reason = trimmed(printable(verdict.reason));
  verdict.time = review_time();
  if (verdict.reviewer.empty()) throw Error("A verdict needs the reviewer's name.");
  if (verdict.status == ReviewStatus::kRejected && verdict.reason.empty())
    throw Error("A rejection needs a reason.");
  const Revision revision(results);
  revision.expect(seen);
  if (Corrections(Results(results)).is_unmeasured()) {
    throw Error("The labels of `{}` have changed and are not yet measured. Open it again.",
                results.string());
  }
  revision.sign(verdict, [&] {
    verdict.status == ReviewStatus::kUnreviewed
        ? void_review(results, verdict.reviewer + " withdrew it")
        : add_review(results, verdict);
  });
  return verdict;
}

std::string save_correction(const fs::path& results, const std::string& seen,
                            const Volume<std::uint16_t>& labels) {
  const Revision revision(results);
  revision.expect(seen);
  const fs::path automatic = automatic_file(results, kLabelsFile);
  const Volume<std::uint8_t> bytes{labels.grid, {labels.voxels.begin(), labels.voxels.end()}};
  if (!std::ranges::equal(bytes.voxels, labels.voxels)) {
    throw Error("`{}` cannot hold labels over 255.", (results / kLabelsFile).string());
  }
  const fs::path file = revision.made() / kCorrectionFile;
  // Labels that were painted back are the automatic ones again, byte for byte.
  if (imaging::read_labels_on(bytes.grid, automatic).voxels == bytes.voxels) {
    fs::copy_file(automatic, file);
  } else {
    write_mgz(file, bytes);
  }
  revision.install(file);
  return fingerprint(results);
}

std::string restore_automatic(const fs::path& results, const std::string& seen) {
  const Revision revision(results);
  revision.expect(seen);
  revision.install(automatic_file(results, kLabelsFile));
  return fingerprint(results);
}

void settle(const fs::path& results) {
  const auto is_unmeasured = [&] { return Corrections(Results(results)).is_unmeasured(); };
  const auto is_unsettled = [&] {
    return is_finished(Results(results)) && (is_unmeasured() || read_review(results).has_lapsed ||
                                             !fs::exists(results / kReportFile));
  };
  // Asked twice, so that results in order need not be writable.
  if (!is_unsettled()) return;
  const Revision revision(results);
  if (!is_unsettled()) return;
  // First, so that the verdict is gone from there even if the labels cannot be read.
  if (read_review(results).has_lapsed) write_volumes(resolved_folder(results).parent_path());
  if (is_unmeasured()) return revision.install(resolved_folder(results) / kLabelsFile);
  const Review review = read_review(results);
  revision.sign(review, [&] {
    if (review.has_lapsed) void_review(results, {});
  });
}

}  // namespace gantry::review
