// The files of a scan's results folder that the engine, the stages and the window all handle.
#pragma once

#include <array>
#include <string_view>
#include <utility>

namespace gantry {

inline constexpr std::string_view kImageFile = "mri/nu.mgz";
inline constexpr std::string_view kLabelsFile = "mri/aseg.mgz";
inline constexpr std::string_view kNativeLabelsFile = "mri/aseg.native.nii.gz";
inline constexpr std::string_view kStatisticsFile = "stats/aseg.stats";
inline constexpr std::string_view kVolumesFile = "stats/volumes.json";
inline constexpr std::string_view kReportFile = "report.pdf";

/// The flags and figures of the cortex, if the scan has surfaces.
inline constexpr std::string_view kCortexFile = "stats/cortex.json";

inline constexpr std::string_view kAutomaticLabelsFile = "mri/aseg.auto.mgz";
inline constexpr std::string_view kAutomaticNativeFile = "mri/aseg.native.auto.nii.gz";
inline constexpr std::string_view kAutomaticVolumesFile = "stats/volumes.auto.json";

/// Each file that a correction changes and cannot be worked out again, with its untouched copy.
inline constexpr auto kAutomaticCopies =
    std::to_array<std::pair<std::string_view, std::string_view>>(
        {{kLabelsFile, kAutomaticLabelsFile},
         {kNativeLabelsFile, kAutomaticNativeFile},
         {kVolumesFile, kAutomaticVolumesFile}});

/// What follows from `kLabelsFile`, and so is made again when that is corrected.
inline constexpr std::array kDerivedFiles{kNativeLabelsFile, kStatisticsFile, kVolumesFile,
                                          kReportFile};

/// In a built-in task's folder: the corrected labels, if the scan has any.
inline constexpr std::string_view kCorrectionFile = "correction.mgz";

}  // namespace gantry
