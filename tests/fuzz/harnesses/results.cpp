// What Gantry wrote, and reads again after people and their tools have had it.
#include "core/run/results.h"

#include "core/base/descriptor.h"
#include "core/base/result_files.h"
#include "core/imaging/formats/binary.h"
#include "core/imaging/report/statistics_files.h"
#include "core/imaging/structures.h"
#include "core/imaging/surface/measure_files.h"
#include "core/model/csv.h"
#include "core/network/formats/recorder_log.h"
#include "core/network/formats/recording.h"
#include "core/run/volumes.h"
#include "tests/fuzz/harnesses/harnesses.h"

namespace gantry::fuzz {
namespace {

/// By the letter that chooses each.
const std::map<char, std::string_view> kResultFiles{{'s', kStatisticsFile},
                                                    {'v', kVolumesFile},
                                                    {'c', kCortexFile},
                                                    {'r', "review.json"},
                                                    {'m', ".gantry"}};

/// The files of a finished and accepted scan.
const std::map<char, std::string>& sound_results() {
  static const auto texts = [] {
    const std::filesystem::path folder = scratch("scan");
    std::filesystem::create_directories(folder / "stats");
    imaging::Measurements measured;
    measured.intracranial_mm3 = 1.5e6;
    measured.flags = {{"no-skull", "None."}};
    for (const imaging::Structure& structure : imaging::kStructures) {
      measured.structures.push_back({structure.label, 1000, 1000});
    }
    imaging::write_aseg_stats(folder / kStatisticsFile, measured, "scan");
    imaging::write_volumes_json(folder / kVolumesFile, measured);
    imaging::write_cortex_json(folder / kCortexFile, {});
    replace_text(folder / ".gantry", "content\t1\nsource\t/a.nii\nvolumes\t1\n");
    add_review(folder, {ReviewStatus::kAccepted, "A", review_time()});
    std::map<char, std::string> all;
    for (const auto& [letter, file] : kResultFiles) all[letter] = read_text(folder / file);
    return all;
  }();
  return texts;
}

void read_scan_results(char letter, const std::string& text) {
  const std::filesystem::path folder = "scan", file = folder / kResultFiles.at(letter);
  static char damaged = letter;
  const std::string& sound = sound_results().at(damaged);
  saved_as(folder / kResultFiles.at(std::exchange(damaged, letter)), sound);
  const std::filesystem::path path = saved_as(file, text);
  if (const auto row = read_volumes_row(scratch(folder))) {
    const std::vector<CsvRow> rows = parse_csv(volumes_csv({*row}), ',');
    require(rows.size() == 2 && rows[0].cells.size() == rows[1].cells.size(),
            "a scan is one row, with a cell for each column");
  }
  if (letter == 's') imaging::read_aseg_stats(path);
  if (letter == 'v') imaging::read_volumes_json(path);
  if (letter == 'c') imaging::read_cortex_json(path);
}

void read_result(const std::string& bytes) {
  if (kResultFiles.contains(bytes[0])) return read_scan_results(bytes[0], after_letter(bytes));
  std::filesystem::create_directory(scratch("logs"));
  const network::Trace trace =
      network::read_recording(saved_as("logs/0", after_letter(bytes)).parent_path());
  for (const network::Record& record : trace.records) {
    require(record.rank == 0 && record.bytes >= 0, "a record is of the one rank");
  }
}

Seeds result_seeds() {
  using enum network::LogEntry::Kind;
  const std::vector<network::LogEntry> log{{kBegin, 0, 1},   {kSend, 0, 7, 0, 64, 0.5},
                                           {kReceive, 0, 7}, {kMember},
                                           {kCollective},    {kEnd}};
  Seeds seeds{"l" + std::string(imaging::as_text(std::as_bytes(std::span(log))))};
  for (const auto& [letter, text] : sound_results()) seeds.push_back(letter + text);
  return seeds;
}

}  // namespace

Harness results_harness() { return {"results", read_result, result_seeds}; }

}  // namespace gantry::fuzz
