#include "tests/chaos/chaos.h"

#include <algorithm>
#include <csignal>
#include <fstream>
#include <random>
#include <set>
#include <sstream>
#include <thread>

#include "core/base/error.h"
#include "core/base/resources.h"
#include "core/base/temporary_folder.h"
#include "core/run/identity.h"
#include "core/run/process.h"

namespace gantry::testing {
namespace {
namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;
using Files = std::map<fs::path, std::string>;

constexpr std::string_view kSlowWriters = R"toml(
[[stage]]
name = "repeat"
command = ["sh", "-ec", 'for i in 1 2 3; do yes "$i $(cat "$0")" | head -n 20000; sleep 0.01; done > raw', "{input}"]
intermediates = ["raw"]
[[stage]]
name = "split"
after = ["repeat"]
command = ["sh", "-ec", 'mkdir parts; for i in 1 2 3; do grep ^$i raw > parts/$i; sleep 0.01; done']
outputs = ["parts"]
[[stage]]
name = "pack"
after = ["repeat"]
command = ["sh", "-ec", '(gzip -n < raw; sleep 0.02; gzip -n < raw) > deep/raw.gz; cp raw copy']
outputs = ["deep/raw.gz", "copy"]
[[stage]]
name = "sum"
after = ["split", "pack"]
command = ["sh", "-ec", 'cksum parts/* > sums; sleep 0.02; cksum deep/raw.gz copy >> sums']
intermediates = ["sums"]
[[stage]]
name = "report"
after = ["sum"]
command = ["sh", "-ec", 'cat sums > report; sleep 0.01; echo end >> report']
outputs = ["report"]
)toml";

struct Running {
  int id = 0, parent = 0, group = 0;
};

std::vector<Running> processes() {
  std::vector<Running> all;
  std::error_code ended;
  for (fs::directory_iterator entry("/proc", ended), end; entry != end; entry.increment(ended)) {
    std::string line;
    Running process;
    char state = 'Z';
    std::getline(std::ifstream(entry->path() / "stat"), line);
    std::istringstream(line) >> process.id;
    std::istringstream(line.substr(line.rfind(')') + 1)) >> state >> process.parent >>
        process.group;
    if (process.id > 0 && state != 'Z') all.push_back(process);
  }
  return all;
}

std::string fingerprint_of(const fs::path& file) {
  if (file.extension() != ".pdf") return hash_of_file(file);
  // A report holds the time at which it was made.
  return read_text(file, 1 << 26).ends_with("%%EOF\n") ? "whole" : "cut off";
}

/// What a user sees in an output folder.
Files files_in(const fs::path& output) {
  Files files;
  std::error_code absent;
  for (fs::recursive_directory_iterator entry(output, absent), end; entry != end; ++entry) {
    if (entry->path().filename().string().starts_with(".gantry")) {
      entry.disable_recursion_pending();
    } else if (entry->is_regular_file()) {
      files[entry->path().lexically_relative(output)] = fingerprint_of(*entry);
    }
  }
  return files;
}

class Saboteur {
 public:
  explicit Saboteur(const Chaos& chaos) : chaos_(chaos), random_(chaos.seed) {
    const TemporaryFolder folder;
    const auto began = Clock::now();
    if (!start(folder, false)->wait().ok()) throw Error("{}", read_text(folder / "log"));
    mean_gap_ = (Clock::now() - began) / chaos.kills_per_calm_run;
    calm_ = files_in(folder / "out");
  }

  ChaosReport run() {
    while (has_kills_left() && report_.faults.empty()) finish_a_run();
    return report_;
  }

 private:
  bool has_kills_left() const { return report_.engine_kills + report_.task_kills < chaos_.kills; }

  std::unique_ptr<Process> start(const TemporaryFolder& folder, bool resumes) const {
    Launch launch{{program_folder() / "gantry", resumes ? "resume" : "run"},
                  current_environment(),
                  folder.path(),
                  folder / "log"};
    launch.environment["GANTRY_HOME"] = folder / "home";
    // The leak check has a child process, and waits for ever if that is taken for a task.
    launch.environment["ASAN_OPTIONS"] = "detect_leaks=0";
    if (!resumes) {
      launch.arguments.insert(launch.arguments.end(), {"-o", "out"});
      std::ranges::copy(chaos_.arguments, std::back_inserter(launch.arguments));
    }
    fs::remove(launch.log);
    return std::make_unique<Process>(launch);
  }

  void harass(Process& engine) {
    for (bool spares_engine = random_() % 2 == 0; has_kills_left();) {
      const auto moment = Clock::now() + std::exponential_distribution()(random_) * mean_gap_;
      while (Clock::now() < moment && !engine.has_ended()) {
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
      }
      std::vector<Running> tasks = processes();
      std::erase_if(tasks, [&](const Running& task) { return task.parent != engine.group(); });
      for (const Running& task : tasks) groups_.insert(task.id);
      if (engine.has_ended()) return;
      if (!spares_engine) return engine.signal(SIGKILL);
      if (!tasks.empty() && kill(tasks[random_() % tasks.size()].id, SIGKILL) == 0) {
        ++report_.task_kills;
        spares_engine = random_() % 2 == 0;
      }
    }
  }

  void finish_a_run() {
    const TemporaryFolder folder;
    // Only a run that was stored, and has no failed scan, can be resumed to its end.
    for (bool may_resume = false; report_.faults.empty();) {
      const auto engine = start(folder, may_resume && random_() % 2 == 0);
      harass(*engine);
      const Exit exit = engine->wait();
      const std::string log = read_text(folder / "log");
      const bool has_failures = check_failures(log);
      if (exit.ok()) return check_end(folder);
      if (exit.signal == SIGKILL) {
        ++report_.engine_kills;
      } else if (!has_failures) {
        fault("`gantry` {}: {}", exit.describe(), log);
      }
      may_resume = exit.signal == SIGKILL && log.starts_with("Run ");
      for (const auto& [file, hash] : files_in(folder / "out")) {
        if (file != "volumes.csv") compare(file, hash);
      }
    }
  }

  /// A task that is killed again and again fails its scan. Nothing else may.
  bool check_failures(const std::string& log) {
    std::istringstream lines(log);
    for (std::string line; std::getline(lines, line);) {
      if (line.starts_with("failed") && line.find("was killed") == line.npos) fault("{}", line);
    }
    return log.find("failed") != log.npos;
  }

  void compare(const fs::path& file, const std::string& hash) {
    ++report_.files_compared;
    const auto calm = calm_.find(file);
    if (calm == calm_.end() || calm->second != hash) fault("`{}` differs.", file.string());
  }

  void check_end(const TemporaryFolder& folder) {
    ++report_.finished_runs;
    Files found = files_in(folder / "out");
    for (const auto& [file, hash] : calm_) found.try_emplace(file);
    for (const auto& [file, hash] : found) compare(file, hash);
    for (const auto& entry : fs::recursive_directory_iterator(folder.path())) {
      const std::string path = entry.path();
      const bool is_scratch = path.find("gantry-scratch") != path.npos && entry.is_regular_file();
      if (is_scratch || path.find(".gantry-partial") != path.npos) fault("`{}` was left.", path);
    }
    for (const Running& process : processes()) {
      if (groups_.contains(process.group)) fault("Process {} outlived its engine.", process.id);
    }
    groups_.clear();
  }

  template <class... Parts>
  void fault(fmt::format_string<Parts...> format, Parts&&... parts) {
    report_.faults.push_back(fmt::format(format, std::forward<Parts>(parts)...));
  }

  const Chaos& chaos_;
  std::mt19937 random_;
  Clock::duration mean_gap_{};
  Files calm_;
  std::set<int> groups_;  ///< Of the tasks that were seen.
  ChaosReport report_;
};

}  // namespace

ChaosReport run_chaos(const Chaos& chaos) { return Saboteur(chaos).run(); }

std::vector<std::string> slow_writers(const fs::path& folder, int scans) {
  replace_text(folder / "slow.toml", kSlowWriters);
  std::vector<std::string> arguments{"--workflow", folder / "slow.toml", "--cores", "4"};
  for (int i = 0; i < scans; ++i) {
    replace_text(arguments.emplace_back(folder / fmt::format("s{}", i)), fmt::format("scan {}", i));
  }
  return arguments;
}

}  // namespace gantry::testing
