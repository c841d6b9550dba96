// DIR/volumes.csv. It is rebuilt from the scans' folders each time, so it holds every finished
// scan in DIR, from whichever run, and nothing that has since failed or been deleted.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/base/result_files.h"
#include "core/run/review.h"

namespace gantry {

struct VolumesRow {
  std::string id, source, content, remarks;
  std::vector<std::string> flags, flag_messages;
  Review review;
  bool is_corrected = false;
  /// Volumes, and then the figures of the cortex. In mm³, mm² or mm, and empty where not measured.
  std::vector<std::pair<std::string, std::optional<double>>> volumes;
};

/// Nothing for a folder that holds no finished scan.
std::optional<VolumesRow> read_volumes_row(const std::filesystem::path& results);

/// Says of each scan that is among the rows twice which the other is.
void remark_twins(std::vector<VolumesRow>& rows);

/// Sorted by ID.
std::vector<VolumesRow> read_volumes(const std::filesystem::path& output);

std::string volumes_csv(const std::vector<VolumesRow>& rows);

void write_volumes(const std::filesystem::path& output);
/// Writes the table if it is not as it should be: a kill may have come after a run's last scan.
void mend_volumes(const std::filesystem::path& output);

}  // namespace gantry
