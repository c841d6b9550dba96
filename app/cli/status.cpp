#include <fmt/chrono.h>

#include <algorithm>
#include <memory>

#include <fmt/ranges.h>
#include "app/cli/command.h"
#include "app/cli/display.h"
#include "app/cli/terminal.h"
#include "app/host/builtins.h"
#include "core/base/text.h"
#include "core/model/overrun.h"
#include "core/run/control.h"
#include "core/run/fleet.h"
#include "core/run/identity.h"
#include "core/run/provenance.h"

namespace gantry::cli {
namespace {

constexpr int kMostQuietScans = 20;
constexpr std::size_t kMostOtherRuns = 5;

struct Status {
  std::optional<RunId> run;
  bool shows_all = false;
};

using Rows = std::vector<std::vector<std::string>>;

std::string state_of(const Tally& tally, bool is_live) {
  if (is_live) return "running";
  if (tally.waiting > 0) return "stopped";
  if (tally.cancelled > 0) return "cancelled";
  return tally.failed > 0 ? "failed" : "done";
}

std::string submitted(const Run& run) {
  std::tm local{};
  localtime_r(&run.submitted, &local);
  return fmt::format("{:%Y-%m-%d %H:%M}", local);
}

/// The rows for each scan's running tasks, or else for its first waiting one.
std::map<int, Rows> activity_of(const Progress& progress) {
  std::map<int, Rows> rows;
  for (const TaskStatus& task : progress.running) {
    rows[task.position].push_back({"running", task.stage + ": " + format_running(task)});
  }
  for (const TaskStatus& task : progress.waiting) {
    rows.try_emplace(task.position, Rows{{"waiting", task.stage + ' ' + task.why}});
  }
  return rows;
}

/// The run's workflow as its file is now, unless that cannot be used.
std::optional<Recipe> present_recipe(RunSettings settings) {
  try {
    settings.table.reset();
    if (!std::filesystem::is_regular_file(settings.workflow.path)) return {};
    settings.workflow = read_document(settings.workflow.path);
    return Recipe(settings, host::builtins());
  } catch (const std::exception&) {
    return {};
  }
}

/// What the same run would now do again.
std::string change_since(const Scan& scan, const std::optional<Recipe>& recipe) {
  try {
    const InputIdentity input(scan.source, scan.series);
    if (input.stamp() != scan.stamp && input.content() != scan.content) return "the input changed";
    return recipe ? why_out_of_date(*recipe, scan) : "";
  } catch (const std::exception&) {
    return "";  // Results stand when their input is moved away.
  }
}

Rows rows_of(const Scan& scan, Rows activity, bool is_live) {
  if (scan.state == ScanState::kDone) return {{"done", ""}};
  if (scan.state == ScanState::kCancelled) return {{"cancelled", ""}};
  if (scan.state == ScanState::kFailed) {
    activity.push_back({"failed", scan.cause});
    if (!scan.log.empty()) activity.push_back({"", "log: " + scan.log.string()});
  }
  return activity.empty() ? Rows{{is_live ? "waiting" : "stopped", ""}} : activity;
}

void add_note(Rows& rows, const std::string& heading, const std::string& text) {
  if (text.empty()) return;
  if (!rows.back()[1].empty()) rows.push_back({"", ""});
  rows.back()[1] = heading + text;
}

std::string machines_of(const Run& run, const Progress* live) {
  constexpr std::array kStates{"connecting", "up", "draining", "silent", "gone"};
  std::vector<std::string> names = run.settings.nodes;
  for (const auto& [name, state] : live ? live->machines : std::vector<MachineStatus>{}) {
    std::erase(names, node_of(name));
    names.push_back(fmt::format("{} ({})", name, kStates.at(static_cast<int>(state))));
  }
  return fmt::to_string(fmt::join(names, ", "));
}

void print_overruns(const Timeline& timeline) {
  std::map<std::pair<std::string, Column>, int> counts;
  for (const Span& span : timeline.spans) {
    for (const Column column : overruns(span)) ++counts[{span.stage, column}];
  }
  for (const auto& [what, count] : counts) {
    print(fmt::format("  {} of `{}` took more `{}` than reserved.\n", counted(count, "task"),
                      printable(what.first), name_of(what.second)));
  }
}

std::string state_of(const LeaseRecord& lease, const Progress* live) {
  if (live) return live->running.empty() && !live->waiting.empty() ? "waiting" : "running";
  const bool was_stopped =
      lease.outcome == Outcome::kRunning || lease.outcome == Outcome::kInterrupted;
  return std::string(was_stopped ? "stopped" : name_of(lease.outcome));
}

void print_lease(const Run& run, const LeaseRecord& lease, const Progress* live) {
  print(fmt::format("Run {}, {}: gantry {}\n", run.id, state_of(lease, live),
                    run.settings.workflow.path.string()));
  Rows rows{{"Started", submitted(run)},
            {"Program", short_path(lease.program)},
            {"Nodes", machines_of(run, live)}};
  if (!lease.remark.empty()) rows.push_back({"Remark", lease.remark});
  if (live) {
    for (const TaskStatus& task : live->running) rows.push_back({"Running", format_running(task)});
    for (const TaskStatus& task : live->waiting) rows.push_back({"Waiting", task.why});
  }
  print(format_table(rows, "  "));
}

void print_run(Store& store, const Run& run, const Progress* live, bool shows_all) {
  if (run.settings.is_lease()) return print_lease(run, store.lease(run.id), live);
  const Tally tally = store.tally(run.id);
  const std::string left = live ? format_time_left(*live) : "";
  print(fmt::format("Run {}, {}: {}{}\n", run.id, state_of(tally, live != nullptr),
                    format_tally(tally, "to do"), left.empty() ? "" : ", " + left));
  print(format_table({{"Started", submitted(run)},
                      {"Workflow", short_path(run.settings.workflow.path)},
                      {"Policy", std::string(name_of(run.settings.policy))},
                      {"Back end", run.settings.backend()},
                      {"Nodes", machines_of(run, live)},
                      {"Results", short_path(run.settings.output)}},
                     "  "));
  if (live && !live->pause.empty()) print(printable(live->pause) + '\n');

  const std::optional<Recipe> recipe = present_recipe(run.settings);
  std::map<int, Rows> activity = live ? activity_of(*live) : std::map<int, Rows>{};
  Rows table{{"Scan", "In timeline", "State", ""}};
  int quiet = 0;
  for (const Scan& scan : store.scans(run.id)) {
    if (scan.state == ScanState::kDeleted) continue;
    Rows rows = rows_of(scan, activity[scan.position], live != nullptr);
    const bool is_notable = scan.state == ScanState::kFailed || rows[0][0] == "running";
    if (!is_notable && !shows_all && ++quiet > kMostQuietScans) continue;
    if (scan.state != ScanState::kFailed) add_note(rows, "run again: ", scan.cause);
    if (scan.state == ScanState::kDone) add_note(rows, "out of date: ", change_since(scan, recipe));
    for (const auto& row : rows) {
      const bool is_first = &row == &rows.front();
      table.push_back({is_first ? scan.label() : "",
                       is_first && !scan.id.empty() ? instance_name(scan.instance) : "", row[0],
                       row[1]});
    }
  }
  print('\n' + format_table(table, "  "));
  if (quiet > kMostQuietScans) {
    print(fmt::format("  and {} more, which --all lists\n", quiet - kMostQuietScans));
  }
  if (live) return;
  print_overruns(store.timeline(run.id));
  tell_next_step(run.id, tally);
}

int status(const Status& request) {
  const Home home = Home::from_environment();
  Store store(home);
  const std::vector<RunId> ids = store.run_ids();
  if (ids.empty() && !request.run) {
    print("There are no runs yet. Try `gantry demo`.\n");
    return kAllDone;
  }
  std::map<RunId, Progress> live;
  try {
    live = live_runs(home);
  } catch (const Error& error) {
    tell(error.what());
  }
  const Run run = find_run(store, request.run ? request.run : latest_run(store, live));
  print_run(store, run, live.contains(run.id) ? &live.at(run.id) : nullptr, request.shows_all);
  if (request.run) return kAllDone;

  Rows others;
  for (const RunId id : ids) {
    const bool is_live = live.contains(id);
    if (id == run.id || (others.size() >= kMostOtherRuns && !is_live && !request.shows_all))
      continue;
    const Run other = store.run(id);
    if (other.settings.is_lease()) {
      const LeaseRecord lease = store.lease(id);
      others.push_back({fmt::format("Run {}", id), submitted(other),
                        state_of(lease, is_live ? &live.at(id) : nullptr),
                        "gantry " + other.settings.workflow.path.string(),
                        short_path(lease.program)});
      continue;
    }
    const Tally tally = store.tally(id);
    others.push_back({fmt::format("Run {}", id), submitted(other), state_of(tally, is_live),
                      format_tally(tally, "to do"), short_path(other.settings.output)});
  }
  if (!others.empty()) print("\nOther runs:\n" + format_table(others, "  "));
  return kAllDone;
}

}  // namespace

Command status_command() {
  const auto request = std::make_shared<Status>();
  return {"status",
          "Show what a run has done, what it is doing and what waits.",
          {run_option(request->run, "the latest that is running, or else the latest"),
           {"--all", "", "List every scan and every run",
            [request](const std::string&) { request->shows_all = true; }}},
          [request] { return status(*request); }};
}

}  // namespace gantry::cli
