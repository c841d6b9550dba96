#include "core/imaging/formats/dicom_listing.h"

#include <algorithm>
#include <fstream>
#include <set>
#include <thread>

#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/imaging/formats/dicom_reader.h"
#include "core/imaging/formats/names.h"

namespace gantry::imaging {
namespace {

namespace fs = std::filesystem;

/// Every file's header is kept in memory.
constexpr std::int64_t kMostFiles = 200'000;

std::string start_of(const fs::path& file) {
  std::error_code ignored;
  if (!fs::is_regular_file(file, ignored)) return {};
  std::string start(kDicomMarkBytes, '\0');
  std::ifstream stream(file, std::ios::binary);
  start.resize(stream.read(start.data(), std::ssize(start)).gcount());
  return start;
}

void add_files(const fs::path& folder, int depth, std::set<fs::path>& visited,
               std::vector<fs::path>& files) {
  std::error_code ignored;
  if (!visited.insert(fs::canonical(folder, ignored)).second) return;
  for (const fs::path& entry : sorted_entries(folder)) {
    const fs::file_status status = fs::status(entry, ignored);
    if (std::ssize(files) > kMostFiles) return;
    if (fs::is_directory(status) && depth < kDeepestFolder) {
      add_files(entry, depth + 1, visited, files);
    }
    if (fs::is_regular_file(status) && lower_case(entry.filename().native()) != "dicomdir") {
      files.push_back(entry);
    }
  }
}

}  // namespace

bool is_dicom(const fs::path& file) {
  const std::string start = start_of(file);
  const std::string extension = lower_case(file.extension().native());
  // The image of a NIfTI pair can start with anything.
  if (extension == ".img") return start.ends_with("DICM");
  return starts_as_dicom(start) || (!start.empty() && (extension == ".dcm" || extension == ".ima"));
}

bool is_zip(const fs::path& file) { return start_of(file).starts_with("PK\3\4"); }

std::vector<fs::path> files_of_export(const fs::path& path) {
  std::vector<fs::path> files;
  if (is_zip(path)) {
    const std::int64_t count = std::min(DicomReader().count_members(path), kMostFiles + 1);
    for (int index = 0; index < count; ++index) files.push_back(path / std::to_string(index));
  } else if (std::set<fs::path> visited; fs::is_directory(path)) {
    add_files(path, 0, visited, files);
  } else if (fs::is_regular_file(path)) {
    files.push_back(path);
  }
  if (std::ssize(files) > kMostFiles) {
    throw Error("`{}` has more than the limit of {} files; give its sub-folders one by one.",
                path.string(), kMostFiles);
  }
  return files;
}

std::vector<DicomSeries> list_dicom(const std::vector<fs::path>& files) {
  // A reader takes as long to start as to read some hundred headers. One series gets just one.
  constexpr std::size_t kFilesPerReader = 1000;
  const std::size_t readers = std::clamp<std::size_t>(
      files.size() / kFilesPerReader, 1, std::max(1U, std::thread::hardware_concurrency()));
  std::vector<DicomFile> headers(files.size());
  for_each_in_parallel(readers, readers, [&](std::size_t first) {
    DicomReader reader;
    for (std::size_t i = first; i < files.size(); i += readers)
      headers[i] = {files[i], reader.header(files[i])};
  });
  return group_series(headers);
}

}  // namespace gantry::imaging
