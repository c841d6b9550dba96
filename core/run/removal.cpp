#include "core/run/removal.h"

#include <unistd.h>

#include <algorithm>
#include <set>

#include "core/model/workflow.h"
#include "core/run/control.h"
#include "core/run/lock.h"
#include "core/run/results.h"
#include "core/run/volumes.h"

namespace gantry {
namespace {
namespace fs = std::filesystem;

/// Where `path` itself is, which may be a link.
fs::path place_of(const fs::path& path) {
  std::error_code ignored;
  return fs::weakly_canonical(path.parent_path(), ignored) / path.filename();
}

std::set<fs::path> places_of_sources(Store& store) {
  std::set<fs::path> places;
  for (const fs::path& source : store.sources()) {
    std::error_code ignored;
    places.insert({place_of(source), fs::weakly_canonical(source, ignored)});
  }
  return places;
}

void remove_sparing(const fs::path& path, const std::vector<fs::path>& spared) {
  if (std::ranges::any_of(spared, [&](const fs::path& kept) { return is_within(path, kept); })) {
    return;
  }
  if (!fs::is_directory(fs::symlink_status(path))) return void(fs::remove(path));
  for (const fs::path& entry : std::vector<fs::path>(fs::directory_iterator(path), {})) {
    remove_sparing(entry, spared);
  }
  rmdir(path.c_str());
}

void remove_results(const fs::path& results, const Workflow& workflow,
                    const std::set<fs::path>& sources) {
  const Descriptor turn = lock_output_folder(results.parent_path());
  const fs::path folder = fs::canonical(results);
  std::vector<fs::path> spared;
  for (auto source = sources.lower_bound(folder);
       source != sources.end() && is_within(*source, folder); ++source) {
    spared.push_back(*source);
  }
  const Descriptor saving = Results(folder).lock();
  std::vector<fs::path> files = Results(folder).made_files();
  // A kill can come between publishing an output and recording it.
  for (const Stage& stage : workflow.stages)
    std::ranges::copy(stage.outputs, std::back_inserter(files));
  for (const fs::path& file : files) {
    // A folder on the way may have been replaced by a link to the user's own files.
    const fs::path path = (folder / file).lexically_normal();
    if (path != place_of(path) || !is_within(path.parent_path(), folder)) continue;
    remove_sparing(path, spared);
    for (fs::path above = path.parent_path(); above != folder; above = above.parent_path()) {
      rmdir(above.c_str());
    }
  }
  Results(folder).forget();
}

}  // namespace

std::map<RunId, std::vector<int>> by_run(const std::vector<ScanKey>& keys) {
  std::map<RunId, std::vector<int>> positions;
  for (const auto& [run, position] : keys) {
    if (run != kArrivals) positions[run].push_back(position);
  }
  return positions;
}

void cancel_scans(const Home& home, Store& store, const std::vector<ScanKey>& keys) {
  for (const auto& [run, positions] : by_run(keys)) {
    // Stored first, for an engine that takes the run up meanwhile.
    store.transaction([&] {
      for (const int position : positions) {
        std::optional<Scan> scan = store.scan({run, position});
        if (!scan || scan->state != ScanState::kWaiting) continue;
        scan->state = ScanState::kCancelled;
        store.update_scan(run, *scan);
      }
    });
    if (auto client = Client::connect(home)) client->cancel(run, positions);
  }
}

void delete_scans(const Home& home, Store& store, const std::vector<ScanKey>& keys) {
  cancel_scans(home, store, keys);
  // What a killed engine left may be theirs. A running engine has cleared it already.
  if (const auto ownership = try_lock_file(home.engine_lock(), 0600)) home.prepare();
  const std::set<fs::path> sources = places_of_sources(store);
  for (const auto& [run, positions] : by_run(keys)) {
    const RunSettings settings = store.run(run).settings;
    const fs::path& output = settings.output;
    const Workflow workflow =
        parse_workflow(settings.workflow, [](std::string_view) { return true; });
    for (const int position : positions) {
      for (const auto& [instance, results, content] : store.instances_of({run, position})) {
        // A failed scan's ID may have passed to another.
        if (Results(results).belongs_to(content)) remove_results(results, workflow, sources);
        fs::remove_all(home.scan_folder(instance));
        for (const auto attempt : store.attempts_of(instance)) fs::remove(home.log(attempt));
      }
    }
    if (is_output_folder(output) && fs::exists(output / "volumes.csv")) write_volumes(output);
  }
  // Last, so that after a kill or an error the scans are still there to be deleted.
  store.transaction([&] {
    for (const ScanKey key : keys) store.forget_scan(key);
  });
  store.scrub();
}

}  // namespace gantry
