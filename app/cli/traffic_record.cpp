#include <unistd.h>

#include <csignal>
#include <memory>

#include "app/cli/command.h"
#include "app/cli/terminal.h"
#include "core/base/descriptor.h"
#include "core/base/resources.h"
#include "core/base/search_path.h"
#include "core/base/text.h"
#include "core/network/formats/recorder_log.h"
#include "core/network/formats/recording.h"
#include "core/network/formats/vef.h"
#include "core/run/process.h"

namespace gantry::cli {
namespace {

namespace fs = std::filesystem;

constexpr auto kRecorder = "libgantry-recorder.so";

struct RecordOptions {
  fs::path output;
  std::string clock = "wall";
  std::vector<std::string> command;
};

/// Beside the output, which ranks on other machines are likelier to reach than our /tmp.
class LogFolder {
 public:
  explicit LogFolder(const fs::path& output)
      : path_(absolute(output).parent_path() / ".gantry-logs-XXXXXX") {
    if (mkdtemp(path_.data())) return;
    throw WrongCall("`{}` cannot be written: {}.", output.string(), last_system_error());
  }
  ~LogFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }
  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

volatile std::sig_atomic_t child = 0;

/// It keeps our terminal and our process group, unlike a task, so Ctrl-C reaches it by itself.
Exit run_in_foreground(const std::vector<std::string>& command, const Environment& environment) {
  std::signal(SIGINT, [](int) {});
  std::signal(SIGTERM, [](int) {
    if (child > 0) kill(child, SIGTERM);
  });
  Process process({.arguments = command,
                   .environment = environment,
                   .folder = ".",
                   .input = STDIN_FILENO,
                   .makes_private_files = false,
                   .output = STDOUT_FILENO,
                   .errors = STDERR_FILENO,
                   .is_in_foreground = true});
  child = process.group();
  const Exit exit = process.wait();
  for (const int number : {SIGINT, SIGTERM}) std::signal(number, SIG_DFL);
  return exit;
}

int record(const RecordOptions& request) {
  if (!exists(program_folder() / kRecorder)) {
    throw Error(
        "This Gantry was built without the MPI recorder. On Debian, install libopenmpi-dev and run "
        "`./gantry build`.");
  }
  const std::vector<fs::path> inputs(request.command.begin(), request.command.end());
  blaming_the_call([&] { return check_output(request.output, inputs); });
  const LogFolder logs(request.output);
  Environment environment = current_environment();
  environment[network::kRecordingVariable] = logs.path();
  environment[network::kClockVariable] = request.clock;
  // LD_PRELOAD cannot hold a path with a space.
  put_first(environment["LD_LIBRARY_PATH"], program_folder());
  put_first(environment["LD_PRELOAD"], kRecorder);
  if (const Exit exit = run_in_foreground(request.command, environment); !exit.ok()) {
    throw Error("`{}` {}, so no trace was written.", request.command[0], exit.describe());
  }
  const network::Trace trace = network::read_recording(logs.path());
  write_vef(trace, request.output);
  for (const std::string& lack : trace.lacks) tell("The trace is incomplete. " + lack);
  tell(fmt::format(
      "Recorded {}, {} and {} in {}.", counted(trace.ranks, "rank"),
      counted(std::ranges::count_if(trace.records, &network::Record::is_message), "message"),
      counted(trace.collectives.size(), "collective"), short_path(request.output)));
  return kAllDone;
}

}  // namespace

Command traffic_record_command() {
  using Text = const std::string&;
  const auto request = std::make_shared<RecordOptions>();
  return {"record",
          "Trace an unmodified Open MPI program, and write VEF.",
          {{"-o,--output", "FILE", "The trace to write",
            [request](Text path) { request->output = path; }, true},
           {"--clock", "NAME",
            "What times the computing: wall (the default), or cpu for ranks that share cores",
            [request](Text name) { choose(request->clock = name, {"wall", "cpu"}); }},
           {"COMMAND", "WORD", "After `--`, what starts the program: mpirun -n 4 ./program",
            [request](Text word) { request->command.push_back(word); }, true, true}},
          [request] { return record(*request); }};
}

}  // namespace gantry::cli
