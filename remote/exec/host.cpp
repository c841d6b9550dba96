#include "remote/exec/host.h"

#include <absl/cleanup/cleanup.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <sstream>
#include <thread>

#include "core/base/resources.h"
#include "core/base/temporary_folder.h"
#include "core/model/workflow.h"
#include "remote/agent/disk.h"
#include "remote/exec/network.h"
#include "remote/exec/packets.h"

namespace gantry::remote {
namespace {
namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr auto kTimeToEnd = 1s;

/// Never waits for the bytes that are still to be read.
bool has_hung_up(int milliseconds) {
  pollfd request{STDIN_FILENO, POLLRDHUP, 0};
  return poll(&request, 1, milliseconds) > 0;
}

/// The guest's part of the machine, which the daemon counts for as long as this lives.
class Hold {
 public:
  Hold(Descriptor daemon, wire::Hold hold, Packets& packets) {
    auto stream = std::make_unique<Stream>(std::move(daemon));
    if (!stream->find_line(kGreeting, 1min)) throw Error("Its agent does not answer.");
    link_ = std::make_unique<Link>(std::move(stream));
    wire::Request request;
    hold.set_process(getpid());
    *request.mutable_hold() = std::move(hold);
    link_->send({request.SerializeAsString()});
    Moment told = now();
    const auto frame = link_->receive([&](Duration) {
      if (since(told) > 1s) {
        told = now();
        packets.send(Packet::Kind::kWaiting);
      }
      return !has_hung_up(0);
    });
    if (!frame) throw Error("Its agent has ended, or is older. Try again once it has been idle.");
    const auto reply = parse<wire::Reply>(*frame);
    if (!reply.has_folder()) throw Error("{}", reply.fault());
    folder_ = reply.folder();
    reader_ = std::jthread([this] { link_->receive([](Duration) { return true; }); });
  }
  ~Hold() { link_->shut_down(); }

  const fs::path& folder() const { return folder_; }

 private:
  std::unique_ptr<Link> link_;
  fs::path folder_;
  std::jthread reader_;
};

wire::Route own_route() {
  const char* connection = std::getenv("SSH_CONNECTION");
  std::string client, port, own;
  std::istringstream(connection ? connection : "") >> client >> port >> own;
  wire::Route route;
  // A job of Slurm has the variable of the login host.
  if (!is_own_address(own)) return route;
  route.set_client(client);
  route.set_server(own);
  return route;
}

Launch guest_launch(const wire::Start& start, const fs::path& folder) {
  const std::map<std::string, std::string, std::less<>> values{
      {"folder", folder},
      {"build", program_folder().parent_path()},
      {"address", own_route().server()}};
  Launch launch = read(start);
  for (std::string& word : launch.arguments) word = fill_placeholders(word, values);
  for (auto& [name, value] : launch.environment) value = fill_placeholders(value, values);
  std::string& program = launch.arguments[0];
  if (program.starts_with("gantry-")) program = program_folder() / program;
  if (access((folder / find_program(program, launch.environment)).c_str(), X_OK) != 0) {
    throw Error("The program `{}` cannot be started: {}.", program, last_system_error());
  }
  launch.folder = folder;
  launch.input = STDIN_FILENO;
  launch.output = STDOUT_FILENO;
  launch.errors = STDERR_FILENO;
  launch.makes_private_files = false;
  return launch;
}

int run_guest(Packets& packets, const wire::Start& start, const fs::path& folder) {
  packets.send(Packet::Kind::kAdmitted);
  receive_files(packets, {[&](const fs::path& name, bool) { return folder / name; }});
  const Launch launch = guest_launch(start, folder);
  wire::Started started;
  started.set_process(getpid());
  started.set_folder(folder.native());
  packets.send(Packet::Kind::kStarted, started.SerializeAsString());
  const auto process = std::make_shared<Process>(launch);
  static std::atomic<bool> has_lingered = false;
  std::thread([process] {
    while (!has_hung_up(-1)) continue;
    std::this_thread::sleep_for(kTimeToEnd);
    has_lingered = true;
    process->signal(SIGKILL);
  }).detach();
  const Exit exit = process->wait();
  if (has_lingered && exit.signal == SIGKILL) return 0;
  return exit.signal != 0 ? kAfterSignal + exit.signal : exit.code;
}

}  // namespace

int host_guest(const std::function<Descriptor()>& reach_daemon) {
  // The front end kills the process group that it started, which must not reach the cleaning up.
  if (const int child = fork(); child != 0) {
    int status = 0;
    if (child < 0) throw Error("It cannot fork: {}.", last_system_error());
    TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    return WIFEXITED(status) ? WEXITSTATUS(status) : kAfterSignal + WTERMSIG(status);
  }
  setsid();
  Packets packets;
  try {
    Descriptor daemon = reach_daemon ? reach_daemon() : Descriptor();
    std::signal(SIGPIPE, SIG_IGN);
    packets.send(Packet::Kind::kRoute, own_route().SerializeAsString());
    const auto start = packets.receive().as<wire::Start>(Packet::Kind::kStart);
    if (daemon) {
      return run_guest(packets, start, Hold(std::move(daemon), start.hold(), packets).folder());
    }
    const TemporaryFolder folder;
    const absl::Cleanup clean_up = [&] { remove_tree(folder.path()); };
    return run_guest(packets, start, folder.path());
  } catch (const std::exception& error) {
    packets.send(Packet::Kind::kFault, cause_of(error));
    // For a front end that is still sending, and sees only the end of the stream.
    fmt::print(stderr, "{}\n", cause_of(error));
    return 1;
  }
}

}  // namespace gantry::remote
