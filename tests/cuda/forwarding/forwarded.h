// Runs a CUDA program through real servers on this machine, without the engine.
#pragma once

#include <functional>
#include <memory>

#include "core/base/temporary_folder.h"
#include "core/run/process.h"
#include "remote/cuda/record.h"

namespace gantry::testing {

enum class Transport { kTcp, kSharedMemory, kSocket, kStandardStreams };

struct Forwarding {
  Transport transport = Transport::kTcp;
  int gpus = 1;  ///< That many servers, all on the first GPU.
  bool uses_real_driver = false;
  std::filesystem::path twins{};  ///< For the stand-in.
  std::vector<std::string> server_arguments{};
  std::filesystem::path folder{};  ///< The program's. A scratch folder if it is empty.
  Environment environment{};       ///< More variables, for the program and the servers.
  /// Is given a server's port on 127.0.0.1, and gives the one that the program is to dial.
  std::function<int(int port)> route{};
};

struct ProgramOutcome {
  Exit exit;
  std::string output, errors;
  std::vector<cuda::DeviceRecord> record;
};

/// Starts the servers, and waits until they are ready. They are killed with it.
class ForwardedRun {
 public:
  explicit ForwardedRun(Forwarding forwarding);

  void start(const std::vector<std::string>& command);
  /// So far.
  std::string output() const;
  ProgramOutcome finish();

  Process& program() { return *program_; }
  Process& server(int gpu = 0) { return *servers_.at(gpu).process; }
  std::string server_errors(int gpu = 0) const;

  /// What the program is given. A test may change them before `start`.
  std::vector<std::string> addresses;

 private:
  struct Server {
    std::unique_ptr<Process> process;
    Descriptor input;
  };

  void add_server();
  std::filesystem::path server_log(int gpu) const;

  Forwarding forwarding_;
  TemporaryFolder scratch_;
  std::vector<Server> servers_;
  Descriptor inherited_;
  std::unique_ptr<Process> program_;
};

ProgramOutcome run_forwarded(const Forwarding& forwarding, const std::vector<std::string>& command);

}  // namespace gantry::testing
