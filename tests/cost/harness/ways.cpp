#include "tests/cost/harness/ways.h"

#include <fcntl.h>

#include <list>

#include "core/base/resources.h"
#include "remote/cuda/setup.h"
#include "tests/cost/harness/relay.h"
#include "tests/cuda/forwarding/forwarded.h"

namespace gantry::testing {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t kMostOutputBytes = 64 << 20;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

Ran run_locally(const std::vector<std::string>& command, const Way& way) {
  const TemporaryFolder scratch;
  const Descriptor output = open_file(scratch / "output", O_WRONLY | O_CREAT);
  Launch launch{command, current_environment(), way.folder, scratch / "errors"};
  launch.output = output.get();
  const auto start = Clock::now();
  const Exit exit = Process(launch).wait();
  const double seconds = seconds_since(start);
  return {exit, read_text(scratch / "output", kMostOutputBytes),
          read_text(scratch / "errors", kMostOutputBytes), seconds};
}

}  // namespace

Ran run_cuda(const std::vector<std::string>& command, const Way& way) {
  if (way.reach == Reach::kLocal) return run_locally(command, way);
  Forwarding forwarding{
      .transport = way.reach == Reach::kTcp ? Transport::kTcp : Transport::kSharedMemory,
      .gpus = way.servers,
      .uses_real_driver = way.has_gpu,
      .twins = program_folder() / "../lib/stand-in/libworkload-twins.so",
      .folder = way.folder};
  if (!way.record.empty()) {
    remove(way.record);
    forwarding.environment[cuda::kRecordVariable] = absolute(way.record);
  }
  std::list<Relay> relays;
  if (way.link) {
    forwarding.route = [&](int port) { return relays.emplace_back(port, *way.link).port(); };
  }
  const auto start = Clock::now();
  ForwardedRun run(forwarding);
  run.start(command);
  run.program().wait();
  const double seconds = seconds_since(start);
  ProgramOutcome outcome = run.finish();
  return {outcome.exit, std::move(outcome.output), std::move(outcome.errors), seconds};
}

}  // namespace gantry::testing
