#include "app/cli/command.h"

#include <unistd.h>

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

void take_variable(Environment& variables, const std::string& text) {
  const std::size_t sign = text.find('=');
  const char* value = sign == text.npos ? std::getenv(text.c_str()) : &text[sign + 1];
  if (!value || sign == 0)
    throw Error("`{}` is neither NAME=VALUE nor a variable that is set.", text);
  variables[text.substr(0, sign)] = value;
}

std::filesystem::path find_runnable(const std::string& word) {
  std::filesystem::path program = find_program(word, current_environment());
  if (!exists(program)) throw Error("The program `{}` does not exist.", word);
  if (!is_regular_file(program) || access(program.c_str(), X_OK) != 0)
    throw Error("`{}` is not a program that you may run.", word);
  return program;
}

std::filesystem::path check_output(const std::filesystem::path& path,
                                   const std::vector<std::filesystem::path>& inputs) {
  if (path.empty() || (exists(path) && !is_regular_file(path)) ||
      !is_directory(absolute(path).parent_path())) {
    throw Error("`{}` is not a file in a folder that exists.", path.string());
  }
  std::error_code absent;
  if (std::ranges::any_of(inputs,
                          [&](const auto& input) { return equivalent(path, input, absent); })) {
    throw Error("The output would replace the input `{}`. Give it another name.", path.string());
  }
  return weakly_canonical(path);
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
