#include "tests/mpi/ranks.h"

#include <fcntl.h>
#include <poll.h>

#include "core/base/resources.h"
#include "core/run/process.h"
#include "tests/support/mpi_programs.h"

namespace gantry::mpi {

std::filesystem::path library_folder() { return program_folder() / "../lib/gantry/mpi"; }

void Outcome::add(const Event& event) {
  events.push_back(event);
  if (const auto* printed = std::get_if<Printed>(&event)) {
    (printed->is_error ? err : out) += printed->text;
  } else if (const auto* failed = std::get_if<Failed>(&event)) {
    code = failed->code;
    failure = failed->text;
  } else if (const auto* ended = std::get_if<Ended>(&event); ended && code == 0) {
    code = ended->code;
  }
}

void Ranks::SetUp() {
  if (!std::filesystem::exists(library_folder() / "libmpi.so.40")) {
    GTEST_SKIP() << "Open MPI is not installed.";
  }
}

Settings Ranks::settings(int ranks, std::vector<std::string> command) const {
  if (!command[0].starts_with('/')) command[0] = program_folder() / ("test-mpi-" + command[0]);
  return {.arguments = std::move(command),
          .environment = {{"PATH", "/usr/bin:/bin"}},
          .folder = folder.path(),
          .library = library_folder(),
          .ranks = ranks,
          .cores = 2,
          .log = {folder.path()}};
}

void Ranks::follow(Host& host, Outcome& outcome) {
  while (outcome.failure.empty()) {
    const bool is_stuck = host.census().is_stuck();
    const std::vector<Event> events = host.take_events();
    for (const Event& event : events) {
      outcome.add(event);
      // Its rank had not been added yet.
      const auto* sent = std::get_if<Sent>(&event);
      if (sent && !sent->is_delivered) host.deliver(sent->message);
    }
    if (is_stuck && events.empty()) return;
    pollfd ready{host.descriptor(), POLLIN, 0};
    if (events.empty()) poll(&ready, 1, -1);
  }
}

Outcome Ranks::run(const Settings& settings, std::string_view input) {
  Host host(settings);
  if (!input.empty()) host.give_input(input);
  host.give_input("");
  for (int rank = 0; rank < settings.ranks; ++rank) host.add({rank});
  Outcome outcome;
  follow(host, outcome);
  if (outcome.failure.empty()) outcome.failure = describe_deadlock(host.waits());
  return outcome;
}

Outcome Ranks::run_open_mpi(int ranks, std::vector<std::string> command) const {
  const Descriptor out = open_file(folder / "out", O_WRONLY | O_CREAT | O_TRUNC);
  Process mpirun(
      {.arguments = testing::under_mpirun(ranks, settings(ranks, std::move(command)).arguments),
       .environment = {{"PATH", "/usr/bin:/bin"},
                       {"TMPDIR", folder.path()},
                       {"OMPI_MCA_odls_base_sigkill_timeout", "0"}},
       .folder = folder.path(),
       .output = out.get()});
  Outcome outcome;
  outcome.code = mpirun.wait().code;
  outcome.out = read_text(folder / "out");
  return outcome;
}

}  // namespace gantry::mpi
