#include "app/cli/command.h"

#include <algorithm>
#include <charconv>

#include "core/base/text.h"

namespace gantry::cli {

int parse_count(const std::string& text, int most) {
  int number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (end != text.data() + text.size() || number < 1 || number > most) {
    throw Error("`{}` is not a whole number from 1 to {}.", text, most);
  }
  return number;
}

Option run_option(std::optional<RunId>& run, const std::string& by_default) {
  return {"RUN", "NUMBER", "The run (default: " + by_default + ")",
          [&run](const std::string& text) { run = parse_count(text, 1'000'000'000); }};
}

void add_limit_options(std::vector<Option>& options, Limits& limits) {
  using Text = const std::string&;
  options.insert(
      options.end(),
      {{"--cores", "N", "Cores to use (default: all that this process may use)",
        [&limits](Text text) { limits.cores = parse_count(text, 100'000); }},
       {"--memory", "SIZE", "Memory to use, like 8GiB (default: 90% of the machine's)",
        [&limits](Text text) { limits.memory = parse_size(text); }},
       {"--gpu-memory", "SIZE", "Memory to use on each GPU (default: all that is free)",
        [&limits](Text text) { limits.gpu_memory = parse_size(text); }},
       {"--disk", "RATE", "What 100% of a table's disk column is (default: 500MB/s)",
        [&limits](Text text) { limits.disk = parse_rate(text); }},
       {"--network", "RATE", "What 100% of a table's network column is (default: 1Gbit/s)",
        [&limits](Text text) { limits.network = parse_rate(text); }}});
}

void require_scans(const Run& run) {
  if (!run.settings.is_lease()) return;
  throw WrongCall("Run {} is that of a `gantry {}`. Give that command again, or name another run.",
                  run.id, run.settings.workflow.path.string());
}

std::vector<RunId> runs_with_scans(Store& store) {
  std::vector<RunId> ids = store.run_ids();
  std::erase_if(ids, [&](RunId id) { return store.run(id).settings.is_lease(); });
  return ids;
}

std::optional<RunId> latest_run(Store& store, const std::map<RunId, Progress>& live) {
  std::vector<RunId> ids = store.run_ids();
  if (!live.empty()) std::erase_if(ids, [&](RunId id) { return !live.contains(id); });
  for (const RunId id : ids) {
    if (store.run(id).settings.workflow.path != kExecOfStage) return id;
  }
  return ids.empty() ? std::nullopt : std::optional(ids.front());
}

Run find_run(Store& store, std::optional<RunId> id) {
  if (id) return blaming_the_call([&] { return store.run(*id); });
  id = latest_run(store);
  if (!id) throw Error("There are no runs yet. Start one with `gantry run`.");
  return store.run(*id);
}

}  // namespace gantry::cli
