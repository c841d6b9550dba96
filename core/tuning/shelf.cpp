#include "core/tuning/shelf.h"

#include <algorithm>

#include "core/base/descriptor.h"
#include "core/base/error.h"
#include "core/run/control.h"
#include "core/run/identity.h"
#include "core/run/store.h"
#include "core/tuning/table_text.h"

namespace gantry::tuning {
namespace fs = std::filesystem;

fs::path Shelf::folder_of(const std::string& workflow) const {
  return home_.folder() / "tables" / hash_of(workflow);
}

fs::path Shelf::file_of(const std::string& workflow, const std::string& name) const {
  constexpr std::size_t kLongestName = 120;
  if (name.empty() || name.size() > kLongestName || name.starts_with('.') ||
      name.find('/') != std::string::npos) {
    throw Error("`{}` cannot name a version. Use up to {} letters, with no slash or leading dot.",
                name, kLongestName);
  }
  return folder_of(workflow) / (name + ".csv");
}

fs::path Shelf::file_of(RunId run) const {
  return home_.folder() / "predictions" / fmt::format("run-{}.json", run);
}

std::vector<std::string> Shelf::versions(const std::string& workflow) const {
  std::vector<std::string> names;
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(folder_of(workflow), absent)) {
    if (entry.path().extension() == ".csv") names.push_back(entry.path().stem());
  }
  std::ranges::sort(names);
  return names;
}

Table Shelf::version(const Workflow& workflow, const std::string& name) const {
  return parse_table(read_document(file_of(workflow.name, name)), workflow.stage_names());
}

void Shelf::save_version(const Workflow& workflow, const std::string& name,
                         const Table& table) const {
  const fs::path file = file_of(workflow.name, name);
  make_private_folders(file.parent_path());
  replace_text(file, to_csv(table, workflow.stage_names()));
}

void Shelf::remove_version(const std::string& workflow, const std::string& name) const {
  fs::remove(file_of(workflow, name));
}

std::vector<PastRun> Shelf::runs() const {
  constexpr std::size_t kMostRuns = 30;
  if (!exists(home_.database())) return {};
  Store store(home_);
  const auto live = live_runs(home_);
  std::vector<PastRun> runs;
  for (const RunId id : store.run_ids()) {
    if (runs.size() >= kMostRuns && !live.contains(id)) continue;
    if (store.run(id).settings.is_lease()) continue;
    // An old run may name a built-in stage that is no more.
    const Workflow workflow =
        parse_workflow(store.run(id).settings.workflow, [](std::string_view) { return true; });
    runs.push_back(
        {id, workflow.name, store.tally(id).total(), live.contains(id), exists(file_of(id))});
  }
  return runs;
}

Timeline Shelf::prediction(RunId run) const { return read_timeline(file_of(run)); }

void Shelf::save_prediction(RunId run, const Timeline& timeline) const {
  make_private_folders(file_of(run).parent_path());
  replace_text(file_of(run), to_json(timeline));
}

}  // namespace gantry::tuning
