// A command as plain data. Only main.cpp sees the argument parser, whose header is slow to compile.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/choose.h"
#include "core/base/error.h"
#include "core/model/resources.h"
#include "core/run/process.h"
#include "core/run/progress.h"
#include "core/run/store.h"

namespace gantry::cli {

inline constexpr int kAllDone = 0, kSomeFailed = 1, kWrongCall = 2;

/// An error that the arguments caused.
class WrongCall : public Error {
 public:
  using Error::Error;
};

template <class Work>
auto blaming_the_call(Work work) {
  try {
    return work();
  } catch (const Error& error) {
    throw WrongCall("{}", error.what());
  }
}

struct Option {
  std::string names;  ///< "-o,--output", or "INPUT" for a positional.
  std::string value;  ///< What the help calls the value. Empty for a flag.
  std::string help;
  std::function<void(const std::string&)> take;  ///< May throw `Error`.
  bool is_required = false;
  bool is_repeatable = false;
  /// For a last positional, a program and its arguments: no word after its first is an option.
  bool takes_the_rest = false;
};

struct Command {
  std::string name, help;
  std::vector<Option> options;
  std::function<int()> run;            ///< Gives the exit code, and owns what the options write to.
  std::vector<Command> subcommands{};  ///< `run` is for when none of them is named.
};

Command run_command();
Command demo_command();
Command status_command();
Command cancel_command();
Command retry_command();
Command resume_command();
Command timeline_command();
Command plan_command();
Command tune_command();
Command sweep_command();
Command lesson_command();
Command traffic_command();
Command traffic_record_command();
Command cost_command();
Command view_command();
Command node_command();
Command exec_command();
Command doctor_command();
Command mpirun_command();

/// What `gantry` does with no command. It returns only by throwing.
int open_window();

/// Throws `Error` unless `text` is a whole number from 1 to `most`.
int parse_count(const std::string& text, int most);

/// Adds NAME=VALUE, or NAME with the value that it has here. Throws `Error` for anything else.
void take_variable(Environment& variables, const std::string& text);

/// The file that a command's first word names. Throws `Error` unless the user may run it.
std::filesystem::path find_runnable(const std::string& word);

/// Throws `Error` unless `path` is a file in a folder that exists, and none of `inputs`. Gives the
/// file itself where `path` is a link.
std::filesystem::path check_output(const std::filesystem::path& path,
                                   const std::vector<std::filesystem::path>& inputs);

Option run_option(std::optional<RunId>& run, const std::string& by_default);
void add_limit_options(std::vector<Option>& options, Limits& limits);

/// Throws `WrongCall` for the run of a lease, which has no scans to take up again.
void require_scans(const Run& run);

/// The latest first.
std::vector<RunId> runs_with_scans(Store& store);

/// Stands for the workflow of a `gantry exec` that a task of another run has started. Such a run is
/// never taken for the latest.
inline constexpr std::string_view kExecOfStage = "exec (of a stage)";

/// The latest of `live`, or else of all runs.
std::optional<RunId> latest_run(Store& store, const std::map<RunId, Progress>& live = {});

/// The run that was named, or else the latest.
Run find_run(Store& store, std::optional<RunId> id);

}  // namespace gantry::cli
