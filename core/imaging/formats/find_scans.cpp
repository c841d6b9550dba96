#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <set>

#include "core/base/text.h"
#include "core/imaging/formats/dicom_listing.h"
#include "core/imaging/formats/dicom_stack.h"
#include "core/imaging/formats/names.h"
#include "core/imaging/formats/scan.h"
#include "core/imaging/formats/scan_list.h"

namespace gantry::imaging {
namespace {

namespace fs = std::filesystem;

/// Leaves room, within a file name's 255 bytes, for a suffix that tells two scans apart.
constexpr std::size_t kLongestName = 200;
/// Data set, subject, session, anat. Bounds the walk where links form a loop.
constexpr int kBidsDepth = 4;

bool is_folder(const fs::path& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

/// Makes `name` one visible folder name.
std::string safe_name(std::string name) {
  std::ranges::replace_if(
      name, [](unsigned char c) { return c < ' ' || c == 0x7f || c == '/'; }, '_');
  name.erase(0, name.find_first_not_of('.'));
  return name.empty() ? "scan" : std::string(cut_to(name, kLongestName));
}

std::string bare_name(const fs::path& file) {
  const std::string last = lower_case(file.extension().native());
  const bool packed = last == ".gz" || last == ".xz" || last == ".bz2" || last == ".zst";
  return (packed ? file.stem() : file).stem();
}

struct BidsName {
  std::string entities, suffix;
};

/// "sub-01_ses-2_T1w.nii" has the entities "sub-01_ses-2" and the suffix "T1w".
std::optional<BidsName> bids_name(const fs::path& file) {
  const std::string name = bare_name(file);
  const std::size_t split = name.rfind('_');
  if (!name.starts_with("sub-") || split == std::string::npos ||
      name.find('-', split) != std::string::npos) {
    return std::nullopt;
  }
  return BidsName{name.substr(0, split), name.substr(split + 1)};
}

bool is_bids_t1(const fs::path& file) {
  const auto name = bids_name(file);
  return name && name->suffix == "T1w";
}

std::string study_name(const DicomSeries& series) {
  std::string patient = series.patient.empty() ? "anonymous" : series.patient;
  // Also safe on a Windows share, and in a shell.
  std::ranges::replace_if(
      patient,
      [](unsigned char c) {
        return c > '~' || std::string_view(R"( \:*?"<>|'$`&;())").find(c) != std::string_view::npos;
      },
      '_');
  return patient + '_' + series.date;
}

std::vector<std::string> files_from(const fs::path& folder, const std::vector<DicomImage>& images) {
  std::vector<std::string> files;
  files.reserve(images.size());
  for (const DicomImage& image : images) files.push_back(image.file.lexically_relative(folder));
  return files;
}

ScanSource scan_of_images(const std::vector<DicomImage>& images, const std::string& name) {
  fs::path folder = images.at(0).file.parent_path();
  for (const DicomImage& image : images) {
    while (std::ranges::mismatch(folder, image.file).in1 != folder.end()) {
      folder = folder.parent_path();
    }
  }
  return {folder, safe_name(name), {"", files_from(folder, images)}};
}

std::int64_t voxels_of(const DicomSeries& series) try {
  return series.modality == "MR" ? stack_slices({}, series).grid.extent.count() : 0;
} catch (const Error&) {
  return 0;
}

std::vector<fs::path> volume_files(const fs::path& folder) {
  std::vector<fs::path> files = sorted_entries(folder);
  std::erase_if(files, std::not_fn(is_volume_file));
  return files;
}

/// Follows only the folders that BIDS defines for raw data, so never derivatives/ or sourcedata/.
void add_bids_scans(const fs::path& folder, int depth, std::vector<ScanSource>& scans) {
  for (const fs::path& entry : sorted_entries(folder)) {
    const std::string name = entry.filename();
    if (depth < kBidsDepth &&
        (name.starts_with("sub-") || name.starts_with("ses-") || name == "anat")) {
      for (const fs::path& file : volume_files(entry)) {
        if (is_bids_t1(file)) scans.push_back(named_after_itself(file));
      }
      add_bids_scans(entry, depth + 1, scans);
    }
  }
}

/// Outside BIDS a name does not say what a file is, so every one counts. Within it, the other
/// contrasts are left out.
void add_volume_files(const fs::path& folder, std::vector<ScanSource>& scans) {
  std::vector<fs::path> files = volume_files(folder);
  if (std::ranges::any_of(files, is_bids_t1)) {
    std::erase_if(files, [](const fs::path& file) { return bids_name(file) && !is_bids_t1(file); });
  }
  std::ranges::transform(files, std::back_inserter(scans), named_after_itself);
}

/// A study whose series tie with no name to go by stays one input, to be refused.
std::vector<ScanSource> dicom_scans(const fs::path& folder) {
  const std::vector<DicomSeries> all = list_dicom(files_of_export(folder));
  std::map<std::string, std::vector<const DicomSeries*>> studies;
  for (const DicomSeries& series : all) {
    if (series.may_be_t1)
      studies[series.patient + '/' + series.date + series.study].push_back(&series);
  }
  std::vector<ScanSource> scans;
  for (const auto& [order, study] : studies) {
    if (study.size() == 1 || study[0]->is_t1) {
      for (const DicomSeries* series : study) scans.push_back(scan_of(*series));
    } else {
      std::vector<DicomImage> images;
      for (const auto* series : study)
        std::ranges::copy(series->images, std::back_inserter(images));
      scans.push_back(studies.size() > 1 ? scan_of_images(images, study_name(*study[0]))
                                         : named_after_itself(folder));
    }
  }
  return scans;
}

/// One multi-frame file needs no list of files.
std::vector<ScanSource> dicom_file_scans(const fs::path& file) {
  const std::vector<DicomSeries> all = list_dicom({fs::absolute(file)});
  if (all.empty()) return {};
  return {{file, scan_of(all[0]).name, {}, all[0].person}};
}

std::vector<ScanSource> dicom_scans_or_none(const fs::path& path) try {
  return is_folder(path) || is_zip(path) ? dicom_scans(path) : dicom_file_scans(path);
} catch (const std::exception&) {
  return {};
}

void append(std::vector<ScanSource>& scans, std::vector<ScanSource> more) {
  std::ranges::move(more, std::back_inserter(scans));
}

void add_nested(const fs::path& folder, int depth, std::set<fs::path>& visited,
                std::vector<ScanSource>& scans) {
  std::error_code ignored;
  if (depth > kDeepestFolder || !visited.insert(fs::canonical(folder, ignored)).second) return;
  for (const fs::path& entry : sorted_entries(folder)) {
    // Gantry's own results have this record.
    if (!is_folder(entry) || entry.filename() == "derivatives" ||
        fs::exists(entry / ".gantry", ignored)) {
      continue;
    }
    std::vector<ScanSource> own = find_volume_files(entry);
    const auto is_t1 = [](const ScanSource& scan) {
      return is_named_t1(lower_case(scan.path.filename().native()));
    };
    if (std::ranges::any_of(own, is_t1)) std::erase_if(own, std::not_fn(is_t1));
    if (own.empty()) add_nested(entry, depth + 1, visited, scans);
    append(scans, std::move(own));
  }
}

std::vector<ScanSource> scans_at(const fs::path& path) {
  std::vector<ScanSource> scans = find_volume_files(path);
  if (!scans.empty()) return scans;
  scans = dicom_scans_or_none(path);
  append(scans, find_nested_volume_files(path));
  // Only now, since a zip often lies beside what was unpacked from it.
  for (const fs::path& entry : scans.empty() ? sorted_entries(path) : std::vector<fs::path>{}) {
    if (format_extension(entry) == ".zip") append(scans, scans_at(entry));
  }
  return scans.empty() ? std::vector{named_after_itself(path)} : scans;
}

}  // namespace

ScanSource named_after_itself(const fs::path& path) {
  if (is_folder(path)) {
    std::error_code ignored;
    // The empty last part gives "scans", "scans/" and "scans/." one form.
    const fs::path folder = (fs::absolute(path, ignored) / "").lexically_normal().parent_path();
    return {path, safe_name(folder.filename())};
  }
  return {path, safe_name(is_bids_t1(path) ? bids_name(path)->entities : bare_name(path))};
}

ScanSource scan_of(const DicomSeries& series) {
  ScanSource scan =
      scan_of_images(series.images, fmt::format("{}_{}", study_name(series), series.number));
  scan.series.key = series.key;
  scan.person = series.person;
  scan.voxels = voxels_of(series);
  return scan;
}

std::vector<Series> series_in(const fs::path& path) try {
  std::vector<Series> all;
  for (const DicomSeries& series : list_dicom(files_of_export(path))) {
    all.push_back({series.key, files_from(path, series.images)});
  }
  return all;
} catch (const std::exception&) {
  return {};
}

std::vector<ScanSource> find_volume_files(const fs::path& path) {
  std::vector<ScanSource> scans;
  if (is_folder(path)) {
    add_volume_files(path, scans);
    add_bids_scans(path, 1, scans);
  } else if (!is_dicom(path) && !is_zip(path)) {
    scans.push_back(named_after_itself(path));
  }
  return scans;
}

std::vector<ScanSource> find_nested_volume_files(const fs::path& folder) {
  std::set<fs::path> visited;
  std::vector<ScanSource> scans;
  add_nested(folder, 1, visited, scans);
  return scans;
}

std::vector<ScanSource> find_scans(const fs::path& path) {
  std::vector<ScanSource> scans;
  for (const fs::path& listed : listed_paths(path)) {
    const bool is_index = lower_case(listed.filename().native()) == "dicomdir" && is_dicom(listed);
    append(scans, scans_at(is_index ? fs::absolute(listed).parent_path() : listed));
  }
  return scans;
}

}  // namespace gantry::imaging
