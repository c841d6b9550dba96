// Scans as users give them: NIfTI-1 and -2, MGH and MGZ, and DICOM. docs/formats.md states the
// rules and the limits.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "core/base/series.h"
#include "core/imaging/formats/caveat.h"
#include "core/imaging/formats/dicom_listing.h"
#include "core/imaging/volume.h"

namespace gantry::imaging {

/// Reads a file, or a folder or a zip of DICOM files. Voxels stay in the file's order, with their
/// scaling applied and with 0 for what is not finite. Throws `Error` for what is not one oriented
/// volume.
///
/// At its peak it holds the stored voxels and the result: 6 bytes a voxel for 16-bit scans, 8 for
/// 32-bit ones and up to 16 for 64-bit ones.
Volume<float> read_scan(const std::filesystem::path& path, const Series& series = {});
std::pair<Volume<float>, Caveat> read_scan_and_caveat(const std::filesystem::path& path,
                                                      const Series& series = {});

/// From the header alone; for DICOM it reads every file's header. Gives 0
/// for a scan whose header `read_scan` will refuse, and does not throw.
std::int64_t count_voxels(const std::filesystem::path& path, const Series& series = {});

struct ScanSource {
  std::filesystem::path path;
  std::string name;  ///< The wanted name of the results folder. Two scans may want the same.
  Series series{};
  std::string person{};     ///< The patient's name, where the scan has it.
  std::int64_t voxels = 0;  ///< As `count_voxels` gives, where finding the scan has told that.
};

/// The scans that a user means by `path`, in a fixed order and never none. Does not throw: what
/// cannot be read is named like any scan, and `read_scan` says what is wrong with it.
std::vector<ScanSource> find_scans(const std::filesystem::path& path);

/// The part of `find_scans` that goes by names alone. Empty for what may be DICOM.
std::vector<ScanSource> find_volume_files(const std::filesystem::path& path);

/// The part of `find_scans` that finds NIfTI and MGH files in sub-folders outside BIDS.
std::vector<ScanSource> find_nested_volume_files(const std::filesystem::path& folder);

/// A file or a folder as one input, whatever it holds.
ScanSource named_after_itself(const std::filesystem::path& path);

/// Its path is the zip, or the deepest folder, that has all its files.
ScanSource scan_of(const DicomSeries& series);

/// Every series in a zip, or in and below a folder, with its files relative to that. Does not
/// throw.
std::vector<Series> series_in(const std::filesystem::path& path);

}  // namespace gantry::imaging
