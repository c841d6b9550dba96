#include "tests/cuda/forwarding/forwarded.h"

#include <fcntl.h>
#include <fmt/ranges.h>

#include "core/base/error.h"
#include "core/base/resources.h"
#include "core/base/search_path.h"
#include "core/run/socket.h"
#include "remote/cuda/setup.h"

namespace gantry::testing {
namespace {

constexpr std::size_t kMostOutputBytes = 64 << 20;

/// `libraries` is from the folder of the programs.
Environment environment_of(const Forwarding& forwarding, std::string_view libraries) {
  Environment environment = forwarding.environment;
  environment.merge(current_environment());
  if (libraries.empty()) return environment;
  put_first(environment["LD_LIBRARY_PATH"], program_folder() / libraries);
  return environment;
}

}  // namespace

ForwardedRun::ForwardedRun(Forwarding forwarding) : forwarding_(std::move(forwarding)) {
  while (std::ssize(servers_) < forwarding_.gpus) add_server();
}

std::filesystem::path ForwardedRun::server_log(int gpu) const {
  return scratch_ / fmt::format("server-{}", gpu);
}

void ForwardedRun::add_server() {
  const Transport transport = forwarding_.transport;
  const std::string socket = scratch_ / fmt::format("socket-{}", servers_.size());
  Launch launch{{program_folder() / cuda::kServerProgram},
                environment_of(forwarding_, forwarding_.uses_real_driver ? "" : "../lib/stand-in")};
  launch.environment["GANTRY_STAND_IN_TWINS"] = forwarding_.twins;
  std::vector<std::string>& arguments = launch.arguments;
  arguments.insert(arguments.end(), forwarding_.server_arguments.begin(),
                   forwarding_.server_arguments.end());
  if (transport == Transport::kStandardStreams) {
    arguments.emplace_back("--stdio");
  } else if (transport == Transport::kTcp) {
    arguments.insert(arguments.end(), {"--listen", "127.0.0.1"});
  } else {
    arguments.insert(arguments.end(), {"--socket", socket});
  }
  auto [ours, theirs] = socket_pair();
  launch.input = launch.output = theirs.get();
  launch.log = server_log(servers_.size());
  Server& server = servers_.emplace_back(std::make_unique<Process>(launch));
  theirs = {};
  if (transport == Transport::kStandardStreams) {
    addresses.push_back(cuda::inherited_address(ours.get()));
    inherited_ = std::move(ours);
    return;
  }

  server.input = std::move(ours);
  std::string line;
  for (char byte = 0; read_up_to(server.input, &byte, 1, socket) == 1 && byte != '\n';)
    line += byte;
  if (!line.starts_with(cuda::kReadyMark)) {
    throw Error("The CUDA server did not start: {}", server_errors(servers_.size() - 1));
  }
  std::string ticket = line.substr(cuda::kReadyMark.size());
  if (transport != Transport::kTcp) {
    addresses.push_back(cuda::socket_address(socket, transport == Transport::kSocket
                                                         ? cuda::Carrier::kStream
                                                         : cuda::Carrier::kSharedMemory));
    return;
  }
  if (forwarding_.route) {
    ticket.replace(0, ticket.find(':'), std::to_string(forwarding_.route(std::stoi(ticket))));
  }
  addresses.push_back(cuda::tcp_address("127.0.0.1", ticket));
}

void ForwardedRun::start(const std::vector<std::string>& command) {
  Launch launch{command, environment_of(forwarding_, cuda::kLibraryFolder),
                forwarding_.folder.empty() ? scratch_.path() : forwarding_.folder};
  launch.environment[cuda::kServersVariable] = fmt::format("{}", fmt::join(addresses, ","));
  launch.environment.try_emplace(cuda::kRecordVariable, scratch_ / "record");
  forwarding_.environment[cuda::kRecordVariable] = launch.environment[cuda::kRecordVariable];
  const Descriptor output = open_file(scratch_ / "output", O_WRONLY | O_CREAT | O_TRUNC);
  const Descriptor errors = open_file(scratch_ / "errors", O_WRONLY | O_CREAT | O_TRUNC);
  launch.output = output.get();
  launch.errors = errors.get();
  launch.inherited = inherited_.get();
  program_ = std::make_unique<Process>(launch);
  inherited_ = {};
}

std::string ForwardedRun::output() const {
  return read_text(scratch_ / "output", kMostOutputBytes);
}

std::string ForwardedRun::server_errors(int gpu) const { return read_text(server_log(gpu)); }

ProgramOutcome ForwardedRun::finish() {
  const Exit exit = program_->wait();
  return {exit, output(), read_text(scratch_ / "errors", kMostOutputBytes),
          cuda::read_record(forwarding_.environment.at(cuda::kRecordVariable))};
}

ProgramOutcome run_forwarded(const Forwarding& forwarding,
                             const std::vector<std::string>& command) {
  ForwardedRun run(forwarding);
  run.start(command);
  return run.finish();
}

}  // namespace gantry::testing
