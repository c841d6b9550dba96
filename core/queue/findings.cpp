#include "core/queue/findings.h"

#include <fmt/format.h>

#include "core/base/result_files.h"
#include "core/review/exports.h"
#include "core/run/results.h"
#include "core/run/volumes.h"

namespace gantry::queue {
namespace fs = std::filesystem;

Findings findings_in(const fs::path& results, const std::string& content) {
  std::error_code ignored;
  Findings findings{.is_there = Results(results).belongs_to(content), .stamp = stamp_of(results)};
  if (!findings.is_there) return findings;
  findings.has_report = fs::exists(results / kReportFile, ignored);
  const std::optional<VolumesRow> row = read_volumes_row(results);
  if (!row) return findings;
  const Review& review = row->review;
  findings.review = review.status;
  findings.has_lapsed = review.has_lapsed;
  findings.is_corrected = row->is_corrected;
  findings.flags = row->flags;
  findings.remarks = row->flag_messages;
  if (!row->remarks.empty()) findings.remarks.push_back(row->remarks);
  if (review.status != ReviewStatus::kUnreviewed) {
    findings.remarks.push_back(fmt::format("It was {} by {}{}{}", name_of(review.status),
                                           review.reviewer, review.reason.empty() ? "." : ": ",
                                           review.reason));
  }
  return findings;
}

std::uint64_t stamp_of(const fs::path& results) {
  std::uint64_t sum = 0;
  // A verdict is renamed into the folder, which changes the folder's own time.
  for (const fs::path& path :
       {results, results / kLabelsFile, results / kVolumesFile, results / kCortexFile}) {
    std::error_code ignored;
    sum = 3 * sum + fs::last_write_time(path, ignored).time_since_epoch().count();
  }
  return sum;
}

int export_cohort(const std::vector<fs::path>& results, const fs::path& file) {
  review::check_export(file, results);
  std::vector<VolumesRow> rows;
  for (const fs::path& folder : results) {
    if (auto row = read_volumes_row(folder)) rows.push_back(std::move(*row));
  }
  remark_twins(rows);
  replace_text(file, volumes_csv(rows));
  return rows.size();
}

}  // namespace gantry::queue
