#include "app/cli/execute.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <csignal>

#include "app/cli/display.h"
#include "app/cli/terminal.h"
#include "app/host/builtins.h"
#include "core/base/text.h"
#include "core/run/control.h"
#include "core/run/results.h"
#include "core/run/submit.h"

namespace gantry::cli {
namespace fs = std::filesystem;

std::atomic<bool> interrupted;

void catch_interruptions() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action{};
    sigaction(number, nullptr, &action);
    if (number == SIGHUP && action.sa_handler == SIG_IGN) continue;  // Under nohup.
    action.sa_handler = [](int) { interrupted = true; };
    action.sa_flags = SA_RESETHAND | SA_RESTART;
    sigaction(number, &action, nullptr);
  }
}

namespace {

void tell_plan(RunId run, int scans, const host::Setup& setup) {
  const auto& [recipe, devices, machine, monitor, connect] = setup;
  const Node node = limited(machine, recipe.settings().limits);
  std::string means = fmt::format("{}, {}", counted(node.cores, "core"), format_size(node.memory));
  for (const Gpu& gpu : node.gpus)
    means += fmt::format(", {} ({})", gpu.name, format_size(gpu.memory));
  std::vector<std::string> nodes = recipe.settings().nodes;
  const bool stays_here = std::erase(nodes, kLocalNode) > 0;
  if (!nodes.empty()) {
    means = fmt::format("{}{}", stays_here ? "this machine (" + means + ") and " : "",
                        fmt::join(nodes, ", "));
  }
  tell(fmt::format("Run {}: {} through {}, on {}.", run, counted(scans, "scan"),
                   recipe.workflow().name, means));
  if (!nodes.empty()) tell(kWhatNodesSee);
  if (devices.problems.empty()) return;
  const bool falls_back = node.gpus.empty() && recipe.workflow().has_builtins();
  tell(fmt::format("{}: {}.", falls_back ? "Using the CPU" : "Note", devices.reason()));
}

void tell_suffixes(const std::vector<Scan>& scans) {
  constexpr int kMostTold = 5;
  int count = 0;
  for (const Scan& scan : scans) {
    if (scan.id.empty() || scan.id == folder_name_for(scan.name) || ++count > kMostTold) continue;
    tell(fmt::format("The name {} is taken, so the results of {} go to {}.", scan.name,
                     short_path(scan.source), scan.id));
  }
  if (count > kMostTold) tell(fmt::format("{} more have a suffix too.", count - kMostTold));
}

void check_room(const Home& home, const RunSettings& settings) {
  Display display;
  wait_for_room({home.folder(), settings.output}, display, interrupted);
}

void unpause(const Home& home, Store& store, RunId run) {
  if (auto client = Client::connect(home); client && client->pause(run, {}, false)) return;
  for (Scan& scan : store.scans(run)) {
    if (std::exchange(scan.is_paused, false)) store.update_turn(run, scan);
  }
}

int follow(const Home& home, RunId run, int scans, const host::Setup& setup) {
  const auto start = std::chrono::steady_clock::now();
  const Recipe& recipe = setup.recipe;
  catch_interruptions();
  tell_plan(run, scans, setup);

  Tally tally;
  int already_done = 0;
  {
    Display display;
    tally = drive(home, run, recipe, setup.machine, *setup.monitor, setup.connect, display,
                  interrupted);
    already_done = display.already_done();
  }
  const auto taken = std::chrono::duration_cast<Duration>(std::chrono::steady_clock::now() - start);
  print(fmt::format("{} in {}: {}{}.\n", counted(tally.total(), "scan"), format_duration(taken),
                    format_tally(tally, "not finished"),
                    already_done > 0 ? fmt::format(" ({} done before)", already_done) : ""));
  const fs::path& output = recipe.settings().output;
  if (tally.done > 0) {
    print(fmt::format("Results: {}\n", short_path(output)));
    if (recipe.makes_volumes())
      print(fmt::format("Volumes: {}\n", short_path(output / "volumes.csv")));
  }
  tell_next_step(run, tally);
  return tally.done == tally.total() ? kAllDone : kSomeFailed;
}

}  // namespace

void add_run_options(std::vector<Option>& options, RunRequest& request) {
  using Text = const std::string&;
  options.insert(
      options.end(),
      {{"--policy", "NAME",
        "auto (the default), serial, unrestricted, inter-workflow, batch, fcfs, "
        "shortest-first, backfilling or heft",
        [&request](Text name) { request.settings.policy = parse_policy(name); }},
       {"--table", "FILE", "A restriction table, in CSV",
        [&request](Text path) { request.table = path; }},
       {"--device", "NAME",
        "auto (the default), cpu, gpu, or both to share the scans between the two",
        [&request](Text name) {
          request.settings.device =
              static_cast<Device>(choose(name, {"auto", "cpu", "gpu", "both"}));
        }},
       {"--node", "NAME",
        "A node that the run may use; name each, and `local` for this machine (the default)",
        [&request, is_first = true](Text name) mutable {
          if (std::exchange(is_first, false)) request.settings.nodes.clear();
          request.settings.nodes.push_back(name);
        },
        false, true},
       {"--urgent", "", "Put these scans before those of other runs",
        [&request](Text) { request.settings.is_urgent = true; }},
       {"--deadline", "TIME", "When the scans should be done, such as 90min or 2h",
        [&request](Text time) {
          request.settings.deadline =
              std::time(nullptr) +
              std::chrono::ceil<std::chrono::seconds>(parse_duration(time)).count();
        }}});
  add_limit_options(options, request.settings.limits);
}

int start_run(const RunRequest& request) {
  const Recipe recipe = blaming_the_call([&] { return host::recipe_for(request); });
  const Home home = Home::from_environment();
  check_room(home, recipe.settings());
  Store store(home);
  const host::Setup setup = host::set_up_new_run(recipe);

  std::vector<Scan> scans;
  for (const fs::path& input : request.inputs) {
    std::ranges::move(host::scans_in(input, recipe.workflow()), std::back_inserter(scans));
  }
  const RunId run = submit(store, setup.recipe, std::move(scans));
  scans = store.scans(run);
  tell_suffixes(scans);
  return follow(home, run, scans.size(), setup);
}

int continue_run(const Home& home, Store& store, Run run, const Limits& limits,
                 const std::vector<ScanState>& states) {
  RunSettings& settings = run.settings;
  const auto replace = [&](auto member) {
    if (limits.*member) settings.limits.*member = limits.*member;
  };
  replace(&Limits::cores);
  replace(&Limits::memory);
  replace(&Limits::gpu_memory);
  replace(&Limits::disk);
  replace(&Limits::network);

  std::vector<ScanState> chosen = states;
  const bool is_live = live_runs(home).contains(run.id);
  if (is_live) {
    tell(fmt::format("Run {} is under way, and keeps its workflow, table and limits.", run.id));
    settings = store.run(run.id).settings;
    std::erase(chosen, ScanState::kWaiting);
  }
  const std::vector<KnownNode> known = NodeList(home).all();
  const auto is_removed = [&](const std::string& name) {
    return name != kLocalNode &&
           std::ranges::none_of(known, [&](const KnownNode& one) { return one.node.name == name; });
  };
  if (!std::ranges::all_of(settings.nodes, is_removed)) std::erase_if(settings.nodes, is_removed);
  const Recipe recipe = blaming_the_call([&] { return Recipe(settings, host::builtins()); });
  const host::Setup setup = host::set_up_stored_run(recipe);
  check_room(home, settings);
  store.update_run(run.id, settings);
  resubmit(store, run.id, recipe, chosen);
  unpause(home, store, run.id);
  return follow(home, run.id, store.tally(run.id).waiting, setup);
}

}  // namespace gantry::cli
