#include "core/run/volumes.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "core/base/result_files.h"
#include "core/model/csv.h"
#include "core/run/corrections.h"
#include "core/run/identity.h"
#include "core/run/results.h"

namespace gantry {
namespace {
namespace fs = std::filesystem;

const std::string kTwin = "same scan as ";

void remark(VolumesRow& row, std::string_view text) {
  if (text.empty()) return;
  if (row.remarks.ends_with('.')) row.remarks.pop_back();
  row.remarks += row.remarks.empty() ? "" : "; ";
  row.remarks += text;
}

void read_numbers(const fs::path& folder, std::string_view file, const char* key, VolumesRow& row) {
  const std::size_t before = row.volumes.size();
  try {
    const auto json = nlohmann::ordered_json::parse(read_text(folder / file));
    for (const auto& flag : json.value("flags", nlohmann::ordered_json::array())) {
      const std::string name = flag.at("name");
      if (std::ranges::count(row.flags, name) == 0) row.flags.push_back(name);
      row.flag_messages.push_back(flag.value("message", name));
    }
    for (const auto& [name, volume] : json.at(key).items()) {
      row.volumes.emplace_back(
          name, volume.is_null() ? std::nullopt : std::optional(volume.get<double>()));
    }
  } catch (const std::exception&) {
    row.volumes.resize(before);
    remark(row, fmt::format("{} is damaged: delete it and run again", file));
  }
}

void read_row(const fs::path& folder, VolumesRow& row) {
  const Corrections corrections{Results(folder)};
  row.review = read_review(folder);
  remark(row, row.review.voided);
  try {
    row.is_corrected = !corrections.current().empty();
    if (corrections.is_unmeasured()) {
      return remark(row, "the labels changed: run again, or open the scan, to measure them");
    }
    if (corrections.has_native_edits()) {
      remark(row, fmt::format("edits to {} are not measured", kNativeLabelsFile));
    }
  } catch (const std::exception& error) {
    return remark(row, cause_of(error));
  }
  read_numbers(folder, kVolumesFile, "volumes_mm3", row);
  if (fs::exists(folder / kCortexFile)) read_numbers(folder, kCortexFile, "figures", row);
}

}  // namespace

std::optional<VolumesRow> read_volumes_row(const fs::path& results) {
  Marks marks = Results(results).marks();
  if (marks[kVolumesMark].empty()) return {};
  if (marks[kCorrectionMark].empty() && !fs::exists(results / kVolumesFile)) return {};
  VolumesRow row;
  row.id = results.filename();
  row.source = marks[kSourceMark];
  row.content = marks[kContentMark];
  remark(row, marks[kRemarkMark]);
  read_row(results, row);
  return row;
}

void remark_twins(std::vector<VolumesRow>& rows) {
  std::map<std::string, VolumesRow*> first_with_content;
  for (VolumesRow& row : rows) {
    const auto [first, is_first] = first_with_content.emplace(row.content, &row);
    if (is_first) continue;
    VolumesRow& twin = *first->second;
    remark(row, kTwin + twin.id);
    if (twin.remarks.find(kTwin) == std::string::npos) remark(twin, kTwin + row.id);
  }
}

std::vector<VolumesRow> read_volumes(const fs::path& output) {
  std::vector<fs::path> folders(fs::directory_iterator(output), {});
  std::ranges::sort(folders);
  std::vector<VolumesRow> rows;
  for (const fs::path& folder : folders) {
    if (auto row = read_volumes_row(folder)) rows.push_back(std::move(*row));
  }
  remark_twins(rows);
  return rows;
}

std::string volumes_csv(const std::vector<VolumesRow>& rows) {
  std::string text = "id,source,quality_flags,review_status";
  std::map<std::string, std::size_t> columns;
  for (const VolumesRow& row : rows) {
    for (const auto& [name, volume] : row.volumes) {
      if (columns.emplace(name, columns.size()).second) text += ',' + csv_text(name);
    }
  }
  text += ",remarks,corrected,reviewer,review_time,review_reason\n";
  for (const VolumesRow& row : rows) {
    std::vector<std::string> cells(columns.size());
    for (const auto& [name, volume] : row.volumes) {
      const int decimals = name.ends_with("_thickness") ? 3 : 1;
      if (volume) cells[columns.at(name)] = fmt::format("{:.{}f}", *volume, decimals);
    }
    const Review& review = row.review;
    cells.insert(cells.end(),
                 {csv_text(row.remarks), row.is_corrected ? "yes" : "no", csv_text(review.reviewer),
                  csv_text(review.time), csv_text(review.reason)});
    text += fmt::format("{},{},{},{},{}\n", csv_text(row.id), csv_text(row.source),
                        csv_text(fmt::to_string(fmt::join(row.flags, " "))), name_of(review.status),
                        fmt::join(cells, ","));
  }
  return text;
}

void mend_volumes(const fs::path& output) {
  if (!is_output_folder(output)) return;
  const std::vector<VolumesRow> rows = read_volumes(output);
  if (rows.empty() || hash_if_present(output / "volumes.csv") == hash_of(volumes_csv(rows))) return;
  write_volumes(output);
}

void write_volumes(const fs::path& output) {
  const Descriptor turn = lock_output_folder(output);
  replace_text(output / "volumes.csv", volumes_csv(read_volumes(output)));
}

}  // namespace gantry
