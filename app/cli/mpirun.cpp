#include <algorithm>
#include <csignal>

#include "app/cli/command.h"
#include "app/cli/crew.h"
#include "app/cli/execute.h"
#include "app/cli/terminal.h"
#include "core/base/text.h"
#include "core/run/machine.h"
#include "remote/mpi/coordinator/known_graphs.h"

namespace gantry::cli {
namespace {
namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr int kMostRanks = 1'000'000, kMostTries = 1000;
constexpr std::array kOpenMpi{"libmpi.", "libmpi_cxx.", "libopen-pal.", "libopen-rte."};
constexpr double kMostSpeed = 1000;
constexpr Duration kShortTick = 1ms, kTick = 50ms, kRecordEvery = 500ms;

struct MpirunOptions {
  int ranks = 0;
  Limits limits;
  std::vector<std::string> nodes;
  std::map<std::string, double> speeds;
  mpi::Settings settings;  ///< Its environment is what `-x` names.
  fs::path graph, saved_graph;
  bool is_fresh = false;
};

/// What the program needs on a node. Open MPI's own libraries stay, since Gantry's replace them.
remote::GuestFiles files_for(const fs::path& program, const std::string& name) {
  remote::GuestFiles files{{mpi::kProgramFolder / fs::path(name).filename(), program}};
  for (const auto& [library, path] : remote::libraries_of(program)) {
    if (library.starts_with("libmpi_mpifh"))
      throw Error("`{}` uses MPI from Fortran, and only C and C++ are covered.", name);
    if (library.starts_with("libmpich") ||
        (library.starts_with("libmpi.so") && library != "libmpi.so.40")) {
      throw Error("`{}` needs {}. Build it with the mpicc of Open MPI 4.", name, library);
    }
    const auto is_prefix = [&](std::string_view start) { return library.starts_with(start); };
    if (!path.empty() && std::ranges::none_of(kOpenMpi, is_prefix))
      files[fs::path(mpi::kLibraryFolder) / library] = path;
  }
  return files;
}

Crew::Terms terms_of(const MpirunOptions& request, const fs::path& program) {
  Crew::Terms terms{request.nodes,
                    request.speeds,
                    request.ranks,
                    limited(measure_machine(), request.limits).cores,
                    request.settings,
                    request.settings,
                    files_for(program, request.settings.arguments[0])};
  if (terms.nodes.empty()) terms.nodes.emplace_back(kLocalNode);
  for (const auto& [node, speed] : terms.speeds) {
    if (std::ranges::count(terms.nodes, node) == 0)
      throw Error("--speed: `{}` is not a node of this run. {}", node,
                  suggestion(node, terms.nodes));
  }
  terms.here.folder = terms.there.folder = fs::current_path();
  terms.here.environment.merge(current_environment());
  return terms;
}

/// The timeline is written beside the run, since a commit can take longer than a task.
mpi::Verdict see_through(Lease& lease, mpi::Coordinator& coordinator, Crew::Terms terms) {
  std::future<void> recording;
  Crew crew(lease, coordinator, std::move(terms));
  const auto record = [&](Moment until) {
    Timeline more = coordinator.journal().take(lease.now());
    crew.add_transfers(more, until);
    if (recording.valid()) recording.get();
    recording =
        std::async(std::launch::async, [&lease, more = std::move(more)] { lease.record(more); });
  };
  for (Moment recorded = remote::now();
       !coordinator.verdict() && !interrupted && !crew.is_cancelled();) {
    crew.tend();
    coordinator.serve(crew.is_gathering() ? kShortTick : kTick);
    if (remote::since(recorded) >= kRecordEvery &&
        (!recording.valid() || recording.wait_for(0s) == std::future_status::ready)) {
      record(recorded = remote::now());
    }
  }
  record(remote::now() + 1h);
  recording.get();
  return coordinator.verdict().value_or(mpi::Verdict{
      kSomeFailed, crew.is_cancelled() ? "The run was cancelled." : "The run was interrupted."});
}

int run_ranks(const MpirunOptions& request) {
  const std::vector<std::string>& arguments = request.settings.arguments;
  const fs::path program = blaming_the_call([&] { return absolute(find_runnable(arguments[0])); });
  Crew::Terms terms = blaming_the_call([&] { return terms_of(request, program); });
  const fs::path saved_graph = blaming_the_call([&] {
    return request.saved_graph.empty() ? ""
                                       : check_output(request.saved_graph, std::vector{program});
  });
  if (!exists(mpi::library_folder() / "libmpi.so.40"))
    throw Error(
        "This Gantry was built without Open MPI's headers. Install them, and build it again.");
  const Home home = Home::from_environment();
  terms.here.log.folder = home.folder();
  const mpi::KnownGraph known(home.folder() / "graphs", program, arguments, request.ranks);
  std::optional<mpi::Graph> graph;
  if (!request.graph.empty()) {
    graph = blaming_the_call([&] { return mpi::read_graph(request.graph, request.ranks); });
  } else if (!request.is_fresh) {
    graph = known.read();
  }

  std::signal(SIGPIPE, SIG_IGN);
  catch_interruptions();
  const auto lease = blaming_the_call([&] {
    return host::open_lease(
        home, {"mpirun", mpi::kStages, program.filename(), terms.nodes, request.limits});
  });
  mpi::Job job{graph ? std::move(*graph) : mpi::blank_graph(request.ranks), std::nullopt,
               remote::now() - lease->now(), tell};
  if (terms.nodes != std::vector{std::string(kLocalNode)}) {
    // The mirror and this machine's own ranks share one memory and one disk.
    if (std::ranges::count(terms.nodes, kLocalNode) > 0) terms.here.log = halved(terms.here.log);
    job.mirror = terms.here.log;
  }
  mpi::Coordinator coordinator(std::move(job));
  mpi::Verdict verdict;
  try {
    verdict = see_through(*lease, coordinator, std::move(terms));
  } catch (const Error& error) {
    verdict = {kSomeFailed, error.what()};
  }

  mpi::tell_lines(verdict.text, tell);
  if (verdict.text.empty()) {
    if (coordinator.was_graph_wrong() && !request.graph.empty()) {
      tell(fmt::format(
          "`{}` did not fit the run, and was set aside. --save-graph writes one that does.",
          request.graph.string()));
    }
    const mpi::Graph learned = coordinator.journal().graph();
    known.keep(learned);
    if (!saved_graph.empty()) replace_text(saved_graph, to_csv(learned));
  } else {
    lease->remark(verdict.text.substr(0, verdict.text.find('\n')));
  }
  lease->end(verdict.text.empty()    ? Outcome::kDone
             : coordinator.verdict() ? Outcome::kFailed
                                     : Outcome::kInterrupted,
             tell, [] { return interrupted.load(); });
  return verdict.code;
}

void take_speed(std::map<std::string, double>& speeds, const std::string& text) {
  const std::size_t sign = text.find('=');
  const Quantity speed =
      sign == std::string::npos ? Quantity{} : parse_quantity(text.substr(sign + 1));
  if (!speed.unit.empty() || speed.number < 1 / kMostSpeed || speed.number > kMostSpeed) {
    throw Error("`{}` is not like `gpu1=0.5`, with a factor from {} to {}.", text, 1 / kMostSpeed,
                kMostSpeed);
  }
  speeds[text.substr(0, sign)] = speed.number;
}

}  // namespace

Command mpirun_command() {
  using Text = const std::string&;
  const auto request = std::make_shared<MpirunOptions>();
  mpi::Settings& settings = request->settings;
  return {
      "mpirun",
      "Run an MPI program with each rank as a task, on however few cores.",
      {{"-n,--np", "N", "The number of ranks",
        [request](Text text) { request->ranks = parse_count(text, kMostRanks); }, true},
       {"--cores", "N", "Cores to use on this machine (default: all that this process may use)",
        [request](Text text) { request->limits.cores = parse_count(text, 100'000); }},
       {"--node", "NAME", "A node to use; `local` is this machine, and the default",
        [&nodes = request->nodes](Text name) {
          if (std::ranges::count(nodes, name) == 0) nodes.push_back(name);
        },
        false, true},
       {"-x", "NAME[=VALUE]", "A variable for the ranks, on nodes too",
        [&settings](Text text) { take_variable(settings.environment, text); }, false, true},
       {"--graph", "FILE", "The task graph (default: that of the last run of this command)",
        [request](Text path) { request->graph = path; }},
       {"--fresh", "", "Do without the graph of the last run",
        [request](Text) { request->is_fresh = true; }},
       {"--save-graph", "FILE", "Write the graph that this run turns out to have",
        [request](Text path) { request->saved_graph = path; }},
       {"--speed", "NODE=FACTOR",
        "How fast a node's cores are, until that is measured (default: 1)",
        [request](Text text) { take_speed(request->speeds, text); }, false, true},
       {"--tries", "N", "How often a rank may die at one point before the run fails (default: 4)",
        [&settings](Text text) { settings.tries = parse_count(text, kMostTries); }},
       {"--log-memory", "SIZE", "Memory for each machine's message logs (default: 256MiB)",
        [&settings](Text text) { settings.log.memory = parse_size(text); }},
       {"--log-disk", "SIZE", "Disk for them beyond that (default: half of what is free)",
        [&settings](Text text) { settings.log.disk = parse_size(text); }},
       {"PROGRAM", "WORD", "The program and its arguments, after `--`",
        [&settings](Text word) { settings.arguments.push_back(word); }, false, true, true}},
      [request] { return run_ranks(*request); }};
}

}  // namespace gantry::cli
