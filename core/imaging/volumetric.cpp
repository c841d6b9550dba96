#include "core/imaging/volumetric.h"

#include <fmt/format.h>
#include <tbb/parallel_invoke.h>

#include <algorithm>
#include <cmath>

#include "core/base/error.h"
#include "core/base/result_files.h"
#include "core/imaging/alignment/align.h"
#include "core/imaging/alignment/skull.h"
#include "core/imaging/atlas/atlas.h"
#include "core/imaging/backend/filters.h"
#include "core/imaging/bias/gain.h"
#include "core/imaging/conforming/conform.h"
#include "core/imaging/correction/correction.h"
#include "core/imaging/correction/label_images.h"
#include "core/imaging/formats/mgz.h"
#include "core/imaging/formats/scan.h"
#include "core/imaging/formats/transforms.h"
#include "core/imaging/labelling/labels.h"
#include "core/imaging/labelling/network.h"
#include "core/imaging/quantile.h"
#include "core/imaging/registration/demons.h"
#include "core/imaging/report/report.h"
#include "core/imaging/volumetric_files.h"

namespace gantry::imaging::volumetric {
namespace {

Image<float> evened(const Intermediates& files, Voxels<float> log_gain) {
  Image<float> image = files.read(kAligned);
  remove_gain(image, files.read(log_gain));
  return image;
}

/// Writes the scan in the atlas's box, and its rough gain.
Alignment place_in_atlas(const Image<std::uint16_t>& scan, const Intermediates& files) {
  const Alignment alignment = align(scan);
  fmt::print("match {:.3f} at {:.0f} degrees\n", alignment.match, alignment.degrees_from_upright());
  check_alignment(alignment);
  const Image<float> image = to_atlas_box(scan, alignment.atlas_to_world);
  files.write(kAligned, image);
  files.write(kRoughLogGain, estimate_rough_gain(halved(image)));
  return alignment;
}

/// As in FreeSurfer's aseg, the fluid around the brain has no label.
Volume<std::uint8_t> aseg(const Intermediates& files, Voxels<std::uint8_t> file) {
  Volume<std::uint8_t> labels = files.read_volume(file);
  for (std::uint8_t& label : labels.voxels) label = label == kFluid ? kOutside : label;
  return labels;
}

Volume<std::uint8_t> brain_mask(const Intermediates& files) {
  Volume<std::uint8_t> image = files.read_volume(kNu);
  std::ranges::transform(image.voxels, files.read_volume(kConformedLabels).voxels,
                         image.voxels.begin(), [](std::uint8_t value, std::uint8_t label) {
                           // Never 0 inside, so that "greater than 0" gives the mask.
                           return label == kOutside ? 0 : std::max<std::uint8_t>(value, 1);
                         });
  return image;
}

Measurements measurements(const Intermediates& files) {
  const Evidence evidence = files.read(kEvidence);
  Measurements result = to_measurements(evidence.statistics, has_skull(evidence.coverage));
  result.flags = check_result(evidence);
  result.backend = files.read(kLabelling).backend.data();
  return result;
}

std::optional<Volume<std::uint8_t>> read_correction(const StageJob& job, const Grid& grid) {
  if (!std::filesystem::exists(job.folder / kCorrectionFile)) return {};
  try {
    return read_labels_on(grid, job.folder / kCorrectionFile);
  } catch (const Error&) {
    throw Error(
        "`{}/{}` was changed, and is no longer an image of labels from 0 to 255; mend it, or "
        "delete it to get the automatic labels back.",
        job.id, kLabelsFile);
  }
}

}  // namespace

void import_stage(const StageJob& job, Backend& backend) {
  const Intermediates files(job.folder, backend);
  const auto [stored, caveat] = read_scan_and_caveat(job.input, job.series);
  ImportedScan scan = import_scan(stored);
  scan.geometry.caveat = caveat;
  files.write(kScan, scan.image);
  files.write(kGeometry, scan.geometry);
}

void align_stage(const StageJob& job, Backend& backend) {
  const Intermediates files(job.folder, backend);
  const Image<std::uint16_t> scan = files.read(kScan);
  Alignment alignment = place_in_atlas(scan, files);
  const Coverage coverage =
      measure_coverage(evened(files, kRoughLogGain), scan.grid(), alignment.atlas_to_world);
  fmt::print("unseen {:.3f} blank {:.3f} scalp {:.2f} grey {:.2f}\n", coverage.unseen,
             coverage.blank, coverage.scalp, coverage.grey);
  check_coverage(coverage);
  if (!has_skull(coverage)) {
    std::vector<float> log_gains = files.read_volume(kRoughLogGain).voxels;
    const float white = std::exp(quantile(log_gains, 0.5));
    alignment = place_in_atlas(with_stand_in_skull(scan, white), files);
  }
  const Grid conformed = conformed_grid(files.read(kGeometry).centre, alignment.atlas_to_world);
  files.write(kPlacement, {alignment, conformed, coverage});
}

void conform_stage(const StageJob& job, Backend& backend) {
  const Intermediates files(job.folder, backend);
  files.write(kOrig, conform(files.read(kScan), files.read(kPlacement).conformed));
}

void strip_stage(const StageJob& job, Backend& backend) {
  const Intermediates files(job.folder, backend);
  const Image<Chances> chances = predict_roughly(evened(files, kRoughLogGain));
  files.write(kWhiteShares, summarise(chances, kWhite));
  files.write(kGreyShares, summarise(chances, kGrey));
  // The brain alone and in the atlas's contrast, so that registration needs to allow for neither.
  files.write(kStripped, summarise(chances, atlas().landmarks));
}

void bias_stage(const StageJob& job, Backend& backend) {
  const Intermediates files(job.folder, backend);
  const Image<float> log_gain = estimate_gain(halved(files.read(kAligned)),
                                              files.read(kWhiteShares), files.read(kGreyShares));
  files.write(kLogGain, log_gain);
  const Placement placement = files.read(kPlacement);
  files.write(kNu, conform_evenly(files.read(kScan), placement.conformed, log_gain,
                                  placement.alignment.atlas_to_world));
}

void register_stage(const StageJob& job, Backend& backend) {
  const Intermediates files(job.folder, backend);
  files.write(kField, demons(files.read(kStripped), Image(backend, atlas().landmark_image)));
}

void label_stage(const StageJob& job, Backend& backend) {
  const Intermediates files(job.folder, backend);
  const Image<Chances> chances = predict(evened(files, kLogGain), files.read(kField));
  const Placement placement = files.read(kPlacement);
  const Affine& pose = placement.alignment.atlas_to_world;
  files.write(kConformedLabels, label_grid(chances, placement.conformed, pose));
  files.write(kNativeLabels, label_grid(chances, files.read(kGeometry).stored, pose));
  Labelling labelling{measure_volumes(chances, pose), {}};
  backend.name().copy(labelling.backend.data(), labelling.backend.size() - 1);
  files.write(kLabelling, labelling);
}

void statistics_stage(const StageJob& job, Backend& backend) {
  const Intermediates files(job.folder, backend);
  files.write(kStatistics, measure_labels(files.read(kConformedLabels), files.read(kNu),
                                          files.read(kLabelling).volumes));
}

void quality_stage(const StageJob& job, Backend& backend) {
  const Intermediates files(job.folder, backend);
  const Placement placement = files.read(kPlacement);
  const ScanGeometry geometry = files.read(kGeometry);
  const Evidence evidence{geometry.stored.spacing(),
                          placement.alignment.match,
                          placement.coverage,
                          cut_area(files.read_volume(kConformedLabels), files.read_grid(kScan)),
                          files.read(kStatistics),
                          geometry.caveat};
  const LabelStatistics& statistics = evidence.statistics;
  fmt::print("cut {:.0f} white {:.0f} +- {:.1f} grey {:.0f} fluid {:.0f}\n", evidence.cut_area,
             statistics.mean(kWhiteMatter), statistics.deviation(kWhiteMatter),
             statistics.mean(kCortex), statistics.mean(kLateralVentricle));
  for (const Flag& flag : check_result(evidence)) fmt::print("{}\n", flag.message);
  files.write(kEvidence, evidence);
}

void export_stage(const StageJob& job, Backend& backend) {
  const Intermediates files(job.folder, backend);
  const std::filesystem::path mri = job.folder / "mri";
  std::filesystem::create_directories(mri / "transforms");
  Segmentation automatic{aseg(files, kConformedLabels), aseg(files, kNativeLabels),
                         measurements(files)};
  tbb::parallel_invoke([&] { write_mgz(mri / "orig.mgz", files.read_volume(kOrig)); },
                       [&] { write_mgz(job.folder / kImageFile, files.read_volume(kNu)); },
                       [&] { write_mgz(mri / "brainmask.mgz", brain_mask(files)); },
                       [&] { write_segmentation(job.folder, automatic, job.id); });
  const Placement placement = files.read(kPlacement);
  const Affine to_atlas = inverse(placement.alignment.atlas_to_world);
  write_xfm(mri / "transforms/talairach.xfm", to_atlas);
  write_lta(mri / "transforms/talairach.lta", to_atlas, placement.conformed, kAtlasVoxels);
  for (const auto& [file, copy] : kAutomaticCopies) {
    std::filesystem::copy_file(job.folder / file, job.folder / copy,
                               std::filesystem::copy_options::overwrite_existing);
  }
  if (auto labels = read_correction(job, placement.conformed)) {
    write_segmentation(job.folder,
                       corrected(std::move(automatic), std::move(*labels), files.read_volume(kNu)),
                       job.id);
  }
}

void report_stage(const StageJob& job, Backend& backend) {
  const Intermediates files(job.folder, backend);
  const Volume<std::uint8_t> image = files.read_volume(kNu);
  Volume<std::uint8_t> labels = aseg(files, kConformedLabels);
  Measurements result = measurements(files);
  if (auto correction = read_correction(job, labels.grid)) {
    result = remeasured(result, labels, *correction, image);
    labels = std::move(*correction);
  }
  write_report(job.folder / kReportFile, job.id, result, image, labels, {}, job.folder);
}

}  // namespace gantry::imaging::volumetric
