#include "tests/review/example.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/imaging/correction/correction.h"
#include "core/imaging/correction/label_images.h"
#include "core/imaging/formats/mgz.h"
#include "core/imaging/report/report.h"
#include "core/imaging/structures.h"
#include "core/model/csv.h"
#include "core/run/results.h"
#include "core/run/volumes.h"
#include "tests/scans/alter.h"

namespace gantry::testing {
namespace {
namespace fs = std::filesystem;
using imaging::Vec3;

bool is_within(Vec3 p, Vec3 centre, float reach) {
  const Vec3 d = p - centre;
  return std::max({std::abs(d.x), std::abs(d.y), std::abs(d.z)}) <= reach;
}

int example_label(Vec3 p, int fold) {
  const bool is_left = p.x < 0;
  p.x = std::abs(p.x);
  if (is_within(p, kRightHippocampus, 4)) return is_left ? 17 : 53;
  if (is_within(p, {6, 12, 0}, 3)) return is_left ? 10 : 49;
  // A hollow ventricle, whose centre is not in it.
  if (is_within(p, {12, -14, 12}, 6)) return is_within(p, {12, -14, 12}, 3) ? 0 : is_left ? 4 : 43;
  if (p.z < -10 && p.z > -26 && p.x < 26 && std::abs(p.y) < 26) {
    return (is_left ? 2 : 41) + static_cast<int>(p.y + 32) / fold % 2;
  }
  return 0;
}

imaging::Volume<std::uint8_t> bytes_of(const Scan& scan, Vec3 shift) {
  return {{scan.grid.extent, imaging::Affine{.origin = shift} * scan.grid.to_world},
          {scan.voxels.begin(), scan.voxels.end()}};
}

}  // namespace

fs::path Example::write(const fs::path& output, const std::string& id) const {
  const Results results(output / id);
  const fs::path& folder = results.folder();
  results.claim(id, output / (id + ".nii"));
  const Scan labels = drawn(kExampleGrid, [&](Vec3 p) { return example_label(p, fold); });
  const auto image =
      bytes_of(drawn(kExampleGrid, [](Vec3 p) { return length(p) < 30 ? 110 + p.y : 0; }), shift);
  imaging::Segmentation result{bytes_of(labels, shift),
                               bytes_of(reordered(labels, 13), shift),
                               {{}, intracranial_mm3, 90'000, flags, backend}};
  for (const imaging::Structure& structure : imaging::kStructures) {
    const double count = std::ranges::count(result.labels.voxels, structure.label);
    result.measurements.structures.push_back(
        {.label = structure.label,
         .volume_mm3 = structure.label == 17   ? kLeftHippocampusMm3 * growth
                       : structure.label == 53 ? kRightHippocampusMm3
                                               : count});
  }
  result.measurements = remeasured(result.measurements, result.labels, result.labels, image);
  write_segmentation(folder, result, id);
  write_mgz(folder / kImageFile, image);
  write_report(folder / kReportFile, id, result.measurements, image, result.labels);
  for (const auto& [file, copy] : kAutomaticCopies) fs::copy_file(folder / file, folder / copy);
  for (const auto file : kDerivedFiles) results.adopt(file);
  results.mark({{kVolumesMark, "valid"}});
  write_volumes(output);
  return folder;
}

void edit_outside(const fs::path& results, int from, int to, int count) {
  auto labels = imaging::read_whole_numbers<std::uint8_t>(results / kLabelsFile);
  for (std::uint8_t& label : labels.voxels) {
    if (label == from && count-- > 0) label = to;
  }
  write_mgz(results / kLabelsFile, labels);
}

std::string cohort_cell(const fs::path& results, const std::string& column) {
  const auto rows = parse_csv(read_text(results.parent_path() / "volumes.csv"), ',');
  for (const CsvRow& row : rows) {
    if (row.cells.at(0) != results.filename()) continue;
    const auto index = std::ranges::find(rows[0].cells, column) - rows[0].cells.begin();
    return index < std::ssize(row.cells) ? row.cells[index] : "";
  }
  throw Error("volumes.csv has no row for {}.", results.string());
}

std::string report_text(const fs::path& results) {
  return output_of({"pdftotext", "-layout", results / kReportFile, "-"});
}

}  // namespace gantry::testing
