#include "core/run/submit.h"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>
#include <set>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/run/identity.h"
#include "core/run/machine.h"
#include "core/run/results.h"

namespace gantry {
namespace {
namespace fs = std::filesystem;

/// Whether a scan's name and person still hold now that its input has changed. A series' key is
/// bound to its patient. Without a key, only a name that comes from the path is safe.
bool keeps_its_name(const Builtins& builtins, const Scan& scan) {
  if (!scan.series.key.empty()) {
    return builtins.series_in &&
           std::ranges::count(builtins.series_in(scan.source), scan.series.key, &Series::key) > 0;
  }
  return scan.person.empty() && scan.series.files.empty() &&
         folder_name_for(scan.source.filename().native()).starts_with(folder_name_for(scan.name));
}

/// Reads the inputs on all cores, and gives the stamps that are worth remembering.
std::map<std::string, std::string> identify_all(Store& store, const Recipe& recipe,
                                                std::vector<Scan>& scans) {
  std::map<std::string, std::string> learned;
  std::mutex mutex;
  const auto identify_one = [&](Scan& scan) {
    const Scan before = scan;
    const bool is_new = identify(scan, [&](const std::string& stamp) {
      const std::scoped_lock lock(mutex);
      return store.known_content(stamp);
    });
    const bool has_changed = !before.content.empty() && scan.content != before.content;
    if (has_changed && !keeps_its_name(recipe.builtins(), scan)) {
      scan = before;
      throw Error(
          "`{}` has changed since it was added, and may be another patient's; add it again.",
          scan.source.string());
    }
    if (recipe.workflow().has_builtins() && (has_changed || scan.voxels == 0)) {
      scan.voxels = recipe.builtins().count_voxels(scan.source, scan.series);
    }
    const std::scoped_lock lock(mutex);
    if (is_new) learned[scan.stamp] = scan.content;
  };
  for_each_in_parallel(scans.size(), measure_machine().cores, [&](std::size_t i) {
    try {
      identify_one(scans[i]);
    } catch (const std::exception& error) {
      scans[i].state = ScanState::kFailed;
      scans[i].cause = cause_of(error);
    }
  });
  return learned;
}

std::string claim_id(const fs::path& output, const Scan& scan, std::set<std::string>& taken) {
  const auto claim = [&](const std::string& id) {
    // Where case is ignored, copies called `T1` and `t1` could both claim one folder.
    const std::string twin = lower_case(id) + '/' + scan.content;
    return !taken.contains(id) && !taken.contains(twin) &&
           Results(output / id).claim(scan.content, scan.source) && taken.insert(twin).second &&
           taken.insert(id).second;
  };
  if (!scan.id.empty() && claim(scan.id)) return scan.id;
  std::string plain = folder_name_for(scan.name);
  std::string suffixed = plain + '-' + scan.content.substr(0, 8);
  // A scan keeps its suffix when the plain name has become free.
  const bool has_suffix = Results(output / suffixed).belongs_to(scan.content) &&
                          !Results(output / plain).belongs_to(scan.content);
  if (!has_suffix && claim(plain)) return plain;
  if (claim(suffixed)) return suffixed;
  for (int copy = 2;; ++copy) {
    if (std::string id = fmt::format("{}-{}", suffixed, copy); claim(id)) return id;
  }
}

/// A Windows share refuses some characters, and text that is not Unicode.
std::string claim_allowed_id(const fs::path& output, Scan scan, std::set<std::string>& taken) {
  try {
    return claim_id(output, scan, taken);
  } catch (const fs::filesystem_error& error) {
    if (error.code() != std::errc::invalid_argument &&
        error.code() != std::errc::illegal_byte_sequence)
      throw;
  }
  std::ranges::replace_if(
      scan.name,
      [](unsigned char c) {
        return c > '~' || std::string_view(R"(\:*?"<>|.)").find(c) != std::string_view::npos;
      },
      '_');
  return claim_id(output, scan, taken);
}

/// `taken` holds the IDs of the run's other scans. `run` gives the run's id, within a transaction.
void admit(Store& store, const Recipe& recipe, std::vector<Scan>& scans,
           std::set<std::string> taken, const std::function<RunId()>& run) {
  const fs::path& output = recipe.settings().output;
  // An output folder that cannot be written is found before any input is read.
  lock_output_folder(output);
  const auto learned = identify_all(store, recipe, scans);
  for (Scan& scan : scans) {
    if (scan.state == ScanState::kWaiting) scan.id = claim_allowed_id(output, scan, taken);
  }
  store.transaction([&] {
    const RunId id = run();
    for (const auto& [stamp, content] : learned) store.remember_content(stamp, content);
    for (Scan& scan : scans) {
      if (!scan.id.empty()) scan.instance = store.instance_for(output / scan.id, scan.content);
      store.put_scan(id, scan);
    }
  });
}

}  // namespace

bool identify(Scan& scan,
              const std::function<std::optional<std::string>(const std::string&)>& known) {
  const InputIdentity input(scan.source, scan.series);
  const std::optional<std::string> remembered = known(input.stamp());
  const std::string content = remembered ? *remembered : input.content();
  if (content != scan.content) scan.id.clear();
  scan.content = content;
  scan.stamp = input.stamp();
  return !remembered && input.is_stamp_reliable();
}

void find_series_again(const Builtins& builtins, std::vector<Scan>& scans) {
  std::map<fs::path, std::vector<Scan*>> by_source;
  for (Scan& scan : scans) {
    if (!scan.series.key.empty() && builtins.series_in) by_source[scan.source].push_back(&scan);
  }
  const std::vector sources(by_source.begin(), by_source.end());
  for_each_in_parallel(sources.size(), measure_machine().cores, [&](std::size_t i) {
    const std::vector<Series> all = builtins.series_in(sources[i].first);
    for (Scan* scan : sources[i].second) {
      const auto found = std::ranges::find(all, scan->series.key, &Series::key);
      if (found != all.end()) scan->series = *found;
    }
  });
}

RunId submit(Store& store, const Recipe& recipe, std::vector<Scan> scans,
             const std::function<void(RunId)>& with_it) {
  std::set<std::tuple<fs::path, std::string, std::vector<std::string>>> seen;
  std::vector<Scan> distinct;
  for (Scan& scan : scans) {
    // Links stay as they are, because tools go by a file's name and its neighbours.
    fs::path source;
    for (const fs::path& part : fs::current_path() / scan.source) {
      if (part != "." && !part.empty()) source /= part;
    }
    if (!seen.emplace(source, scan.series.key, scan.series.files).second) continue;
    scan.source = source;
    scan.position = distinct.size();
    distinct.push_back(std::move(scan));
  }
  RunId run = 0;
  admit(store, recipe, distinct, {}, [&] {
    run = store.add_run(recipe.settings());
    with_it(run);
    return run;
  });
  return run;
}

int resubmit(Store& store, RunId run, const Recipe& recipe,
             const std::function<bool(const Scan&)>& is_chosen) {
  std::vector<Scan> chosen;
  std::set<std::string> taken;
  for (Scan& scan : store.scans(run)) {
    if (scan.state == ScanState::kDeleted || !is_chosen(scan)) {
      taken.insert(scan.id);
      continue;
    }
    if (std::exchange(scan.state, ScanState::kWaiting) != ScanState::kWaiting) scan.cause.clear();
    scan.log.clear();
    chosen.push_back(std::move(scan));
  }
  find_series_again(recipe.builtins(), chosen);
  if (!chosen.empty()) admit(store, recipe, chosen, std::move(taken), [&] { return run; });
  return chosen.size();
}

int resubmit(Store& store, RunId run, const Recipe& recipe, const std::vector<ScanState>& states) {
  return resubmit(store, run, recipe,
                  [&](const Scan& scan) { return std::ranges::count(states, scan.state) > 0; });
}

}  // namespace gantry
