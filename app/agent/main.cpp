// gantry-agent: runs tasks on a node, for the desktops that reach it through ssh or srun.
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <fstream>
#include <thread>

#include "app/host/devices.h"
#include "core/base/resources.h"
#include "core/run/identity.h"
#include "core/run/process.h"
#include "gpu/monitor.h"
#include "remote/agent/daemon.h"
#include "remote/build.h"
#include "remote/exec/host.h"
#include "remote/exec/move.h"
#include "remote/stream/meter.h"
#include "remote/stream/relay.h"

namespace gantry::remote {
namespace {
namespace fs = std::filesystem;
using namespace std::chrono_literals;

std::atomic<bool> is_stopped = false;

/// Beside the builds. Machines can share a home folder, and some share a host name too.
fs::path machine_folder() {
  constexpr std::size_t kDigits = 16;
  utsname system{};
  uname(&system);
  std::string id;
  std::ifstream("/etc/machine-id") >> id;
  return program_folder().parent_path().parent_path() /
         (std::string(kMachinePrefix) + hash_of(id + system.nodename).substr(0, kDigits));
}

/// With `detaches`, this process exits once the socket listens, and a child of it goes on.
bool serve_here(DaemonOptions options, bool detaches) {
  umask(S_IRWXG | S_IRWXO);
  allow_many_processes();
  // A core dump would put a scan outside the agent's folder.
  constexpr rlimit kNoDumps{};
  setrlimit(RLIMIT_CORE, &kNoDumps);
  for (const int number : {SIGTERM, SIGINT, SIGHUP}) {
    std::signal(number, [](int) { is_stopped = true; });
  }
  const auto monitor = gpu::make_monitor();
  options.prepare = [&](const fs::path& scratch) {
    if (detaches && daemon(0, 0) != 0) throw Error("It cannot fork: {}.", last_system_error());
    for (const char* name : {"TMPDIR", "CUDA_CACHE_PATH"}) setenv(name, scratch.c_str(), 1);
    host::Devices devices = host::find_devices(*monitor, true);
    return UsableGpus{std::move(devices.usable), std::move(devices.problems),
                      std::move(devices.spare)};
  };
  return serve(options, *monitor, is_stopped);
}

/// Returns when a daemon listens or another has the folder.
void start_daemon(const DaemonOptions& options) {
  const int child = fork();
  if (child < 0) throw Error("It cannot fork: {}.", last_system_error());
  if (child == 0) {
    serve_here(options, true);
    std::exit(0);
  }
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  // The child has said why.
  if (status != 0) std::exit(1);
}

Descriptor reach_daemon(DaemonOptions options) {
  constexpr auto kPatience = 5s;
  constexpr auto kPause = 50ms;
  const bool may_start = options.folder.empty();
  if (may_start) options.folder = machine_folder();
  for (const Moment start = now(); since(start) < kPatience; std::this_thread::sleep_for(kPause)) {
    Descriptor socket = connect_to_daemon(options.folder, program_folder());
    if (!socket && may_start) {
      start_daemon(options);
      socket = connect_to_daemon(options.folder, program_folder());
    }
    if (socket) return socket;
  }
  throw Error("No daemon listens in `{}`.", options.folder.string());
}

DaemonOptions read_options(std::span<const std::string> words) {
  DaemonOptions options;
  for (; !words.empty(); words = words.subspan(2)) {
    const std::string& name = words[0];
    if (words.size() == 1) throw Error("`{}` needs a value.", name);
    const std::string& value = words[1];
    if (name == "--folder") {
      options.folder = value;
    } else if (name == "--cores") {
      options.limits.cores = parse_quantity(value).number;
    } else if (name == "--memory") {
      options.limits.memory = parse_size(value);
    } else if (name == "--time-limit") {
      options.time_limit = parse_duration(value);
    } else if (name == "--idle") {
      options.idle = parse_duration(value);
    } else if (name == "--session-life") {
      options.session_life = parse_duration(value);
    } else {
      throw Error("`{}` is not an option.", name);
    }
  }
  return options;
}

int dispatch(std::span<const std::string> words) {
  const std::string verb = words.empty() ? "" : words[0];
  if (verb == "attach") relay_and_exit(reach_daemon(read_options(words.subspan(1))));
  if (verb == "host") {
    return host_guest([options = read_options(words.subspan(1))] { return reach_daemon(options); });
  }
  if (verb == "carry") carry_and_exit();
  if (verb == "host-here") return host_guest({});
  if (verb == "serve") {
    const DaemonOptions options = read_options(words.subspan(1));
    if (options.folder.empty()) throw Error("`serve` needs --folder.");
    if (!serve_here(options, false))
      throw Error("Another daemon has `{}`.", options.folder.string());
    return 0;
  }
  if (verb == "install" && words.size() == 2) {
    install_build(program_folder().parent_path(), words[1]);
    return 0;
  }
  fmt::print(stderr, "gantry runs this program on its nodes; see gantry node --help.\n");
  return 2;
}

}  // namespace
}  // namespace gantry::remote

int main(int count, char** arguments) {
  try {
    return gantry::remote::dispatch(std::vector<std::string>(arguments + 1, arguments + count));
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", gantry::cause_of(error));
    return 1;
  }
}
