#include "core/imaging/quality/checks.h"

#include <algorithm>
#include <cmath>
#include <string>

#include "core/base/error.h"
#include "core/imaging/importing/import.h"

namespace gantry::imaging {
namespace {

constexpr double kMillilitre = 1000;

// Between what heads and what other volumes give; docs/volumetric.md has both.
constexpr float kLeastMatch = 0.76F;
constexpr float kUsualMatch = 0.81F;
/// Mixed-up axes turn a head by 90 degrees or more, less any real tilt.
constexpr float kMostDegrees = 60;
constexpr float kMostMissing = 0.015F;
constexpr float kLeastScalp = 0.15F;

// A cut of this area takes about 7 mL, and about 1 mL, off a sphere of a brain's size.
constexpr float kMostCutArea = 2500;
constexpr float kNotableCutArea = 900;

// Cortex and ventricles as shares of white matter and of cortex. The network was trained on up to
// 0.82 and 0.65.
constexpr double kMostGreyLevel = 0.92;
/// By the atlas, whose tissues are mixed in any one scan, the two are closer.
constexpr double kMostAtlasGreyLevel = 0.95;
constexpr double kUsualGreyLevel = 0.84;
constexpr double kMostFluidLevel = 0.9;
/// The cortex-to-white contrast over white matter's standard deviation.
constexpr double kLeastContrastToNoise = 2;

// Not normal ranges, but reasons to look. A wrong voxel size is the usual cause of the first two,
// and the third is where the heads that the models come from end.
constexpr double kSmallestBrain = 850 * kMillilitre;
constexpr double kLargestBrain = 1900 * kMillilitre;
constexpr double kLargestVentricles = 90 * kMillilitre;
/// The difference between the sides over their mean.
constexpr double kMostAsymmetry = 0.35;

Error cut_off() {
  return Error(
      "Part of the brain is missing from the image, so its volumes would be too small; use a scan "
      "that covers the whole brain.");
}

Error not_t1() {
  return Error(
      "The image does not show a brain in T1 contrast, where white matter is brightest and fluid "
      "darkest; choose the study's T1 series.");
}

void refuse_unsound(const Evidence& evidence) {
  const LabelStatistics& statistics = evidence.statistics;
  if (evidence.cut_area > kMostCutArea) throw cut_off();
  const double grey = statistics.mean(kCortex);
  if (grey > kMostGreyLevel * statistics.mean(kWhiteMatter) ||
      statistics.mean(kLateralVentricle) > kMostFluidLevel * grey) {
    throw not_t1();
  }
}

void flag_header(Caveat caveat, std::vector<Flag>& flags) {
  if (caveat == Caveat::kSformOverQform) {
    flags.push_back({"sform-used",
                     "The header's sform disagrees with its qform or its voxel sizes, though not "
                     "about left and right. The sform was used."});
  } else if (caveat == Caveat::kQformOverSform) {
    flags.push_back({"qform-used",
                     "The header's sform is empty or scales the head to fit another, so its qform "
                     "was used."});
  } else if (caveat == Caveat::kContrastAgent) {
    flags.push_back({"contrast-agent",
                     "The scan's tags name a contrast agent, which the models were not checked on. "
                     "Check the outlines."});
  }
}

void flag_image(const Evidence& evidence, std::vector<Flag>& flags) {
  const LabelStatistics& statistics = evidence.statistics;
  const float coarsest = std::max({evidence.spacing.x, evidence.spacing.y, evidence.spacing.z});
  if (coarsest > kCoarsestUsualVoxel) {
    flags.push_back({"coarse-voxels",
                     fmt::format("Voxels of up to {:.1f} mm make the volumes less accurate, most "
                                 "of all those of the cortex and of small structures.",
                                 coarsest)});
  }
  const double white = statistics.mean(kWhiteMatter);
  const double grey = statistics.mean(kCortex);
  if (grey > kUsualGreyLevel * white ||
      white - grey < kLeastContrastToNoise * statistics.deviation(kWhiteMatter)) {
    flags.push_back({"low-contrast",
                     "Grey and white matter are hard to tell apart, from noise, motion or weak "
                     "contrast. Check the outlines."});
  }
  if (!has_skull(evidence.coverage)) {
    flags.push_back({"no-skull",
                     "The scan shows no skull, so the intracranial volume is not measured, and "
                     "the other volumes may differ by a few per cent from the whole head's."});
  } else if (evidence.cut_area > kNotableCutArea) {
    flags.push_back({"brain-at-edge",
                     "The brain touches the edge of the field of view, so a little of it may be "
                     "missing."});
  }
}

void flag_anatomy(const Evidence& evidence, std::vector<Flag>& flags) {
  const LabelStatistics& statistics = evidence.statistics;
  const double brain = statistics.volume(kBrain);
  if (brain < kSmallestBrain || brain > kLargestBrain) {
    flags.push_back({"unusual-size",
                     fmt::format("At {:.0f} mL the brain is unusually {}. "
                                 "Check the outlines and the voxel size.",
                                 brain / kMillilitre, brain < kSmallestBrain ? "small" : "large")});
  }
  constexpr ClassLabels kTemporalHorn{5, 44}, kChoroidPlexus{31, 63};
  const double size = statistics.volume(kLateralVentricle) + statistics.volume(kTemporalHorn) +
                      statistics.volume(kChoroidPlexus);
  if (size > kLargestVentricles) {
    flags.push_back({"large-ventricles",
                     fmt::format("At {:.0f} mL the lateral ventricles are larger than those the "
                                 "models come from. Check the outlines.",
                                 size / kMillilitre)});
  }
  if (evidence.match < kUsualMatch) {
    flags.push_back(
        {"unusual-shape", "The brain's shape is far from the atlas's. Check the outlines."});
  }
  for (int k = 0; k < kClasses; ++k) {
    const double left = statistics.of[kClassLabels[k].left].volume_mm3;
    const double right = statistics.of[kClassLabels[k].right].volume_mm3;
    // Ventricles and structures of under a millilitre often differ this much.
    if (kBrain[k] == 0 || std::max(left, right) < kMillilitre) continue;
    if (std::abs(left - right) > kMostAsymmetry * (left + right) / 2) {
      flags.push_back({"asymmetry",
                       "A structure is much larger on one side than on the other, from disease or "
                       "a wrong outline. Check the outlines."});
      break;
    }
  }
}

}  // namespace

void check_alignment(const Alignment& alignment) {
  const float degrees = alignment.degrees_from_upright();
  const bool upright = degrees <= kMostDegrees;
  // With every way of lying to choose from, things that are no heads match better too.
  if (alignment.match < (upright ? kLeastMatch : kUsualMatch)) {
    throw Error(
        "No brain could be aligned in the image, whose best match with the atlas is {:.2f} where "
        "heads give about 0.9; check that it is a T1 scan of a whole head.",
        alignment.match);
  }
  if (!upright) {
    throw Error(
        "By its header the head lies {:.0f} degrees from upright, so the header is probably wrong "
        "and left and right are unknown; export the scan again from the DICOM files.",
        degrees);
  }
}

void check_coverage(const Coverage& coverage) {
  if (coverage.grey > kMostAtlasGreyLevel) throw not_t1();
  if (coverage.unseen + coverage.blank > kMostMissing) throw cut_off();
}

bool has_skull(const Coverage& coverage) { return coverage.scalp >= kLeastScalp; }

std::vector<Flag> check_result(const Evidence& evidence) {
  refuse_unsound(evidence);
  std::vector<Flag> flags;
  flag_image(evidence, flags);
  flag_anatomy(evidence, flags);
  flag_header(evidence.caveat, flags);
  return flags;
}

}  // namespace gantry::imaging
