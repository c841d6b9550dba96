// `gantry mpirun` beside Open MPI with one process for each core. Every run's output is compared.
#include <fmt/ranges.h>

#include <algorithm>
#include <csignal>
#include <random>

#include "core/base/error.h"
#include "remote/mpi/plan/graph.h"
#include "tests/benchmarks/benchmarks.h"
#include "tests/benchmarks/mpi_rig.h"

namespace gantry::bench {
namespace {
namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr OtherLoad kQuarter{3}, kMovingQuarter{3, 2s}, kHalf{2};

double percent_over(double time, double base) { return 100 * (time / base - 1); }

double cpu_of(const MpiRun& run) {
  Duration sum{};
  for (const Span& span : run.timeline.spans) sum += span.peak.cpu_time;
  return to_seconds(sum);
}

/// Ring N-body, in each of its forms.
class NBody {
 public:
  NBody(MpiRig& rig, int bodies, int steps) : rig_(rig), bodies_(bodies), steps_(steps) {
    const MpiRun alone = rig.gantry({"-n", "1"}, program("nbody"));
    expected_ = alone.output;
    work = cpu_of(alone);
    fmt::print("{} bodies and {} steps are {:.2f} s of work for one process.\n", bodies, steps,
               work);
  }

  MpiRun open_mpi(OtherLoad load) const {
    return checked(rig_.open_mpi(2, program("nbody"), load));
  }
  MpiRun processes(int ranks, OtherLoad load) const {
    return checked(rig_.gantry({"-n", std::to_string(ranks)}, program("nbody"), load));
  }
  MpiRun tasks(int blocks, OtherLoad load, Words options = {},
               const std::function<void(int, const std::stop_token&)>& meanwhile = {}) const {
    options.insert(options.end(), {"-n", std::to_string(count(blocks))});
    return checked(rig_.gantry(options, program("nbody_tasks"), load, meanwhile));
  }
  int count(int blocks) const { return blocks * blocks * steps_; }

  double work = 0;  ///< In seconds of CPU time.

 private:
  Words program(const std::string& name) const {
    return {rig_.example(name), std::to_string(bodies_), std::to_string(steps_)};
  }
  MpiRun checked(MpiRun run) const {
    if (run.output != expected_) throw Error("`{}` is not `{}`.", run.output, expected_);
    return run;
  }

  MpiRig& rig_;
  int bodies_, steps_;
  std::string expected_;
};

/// The median of three.
double typical(const std::function<double()>& time) {
  std::array times{time(), time(), time()};
  std::ranges::sort(times);
  return times[1];
}

double makespan_of(const MpiRun& run) { return to_seconds(run.timeline.makespan()); }

}  // namespace

bool mpi_load(const fs::path&) {
  constexpr int kBlocks = 4, kProcesses = 8;
  MpiRig rig;
  const NBody nbody(rig, 12'000, 8);
  bool is_met = true;
  for (const auto& [name, load] : {std::pair{"Idle cores", OtherLoad{}},
                                   {"One core slowed to a quarter", kQuarter},
                                   {"The load moves every 2 s", kMovingQuarter}}) {
    const MpiRun theirs = nbody.open_mpi(load);
    const double cores = 2 - load.quarters / 4.0;
    fmt::print("{}: Open MPI {:.2f} s (the load got {:.0f}% of a core)\n", name, theirs.seconds,
               100 * theirs.load_share);
    for (const auto& [style, ours] :
         {std::pair{fmt::format("{} tasks, first run", nbody.count(kBlocks)),
                    nbody.tasks(kBlocks, load, {"--fresh"})},
          {fmt::format("{} tasks, graph known", nbody.count(kBlocks)), nbody.tasks(kBlocks, load)},
          {fmt::format("{} long processes", kProcesses), nbody.processes(kProcesses, load)}}) {
      // A machine's speed wanders, and a slow first measurement must not flatter later runs.
      const double bound = std::min(nbody.work, cpu_of(ours)) / cores;
      const double gain = theirs.seconds / ours.seconds, gap = percent_over(ours.seconds, bound);
      const bool is_idle = load.quarters == 0;
      is_met &=
          verdict(fmt::format("  {}: {:.2f} s, {:.2f}x Open MPI's speed, {:+.1f}% on the bound. "
                              "The ranks had {:.2f} s of CPU, and the load {:.0f}%",
                              style, ours.seconds, gain, gap, cpu_of(ours), 100 * ours.load_share),
                  is_idle ? "loses at most 5%" : "2x, and within 10%",
                  is_idle ? ours.seconds <= 1.05 * theirs.seconds : gain >= 2 && gap <= 10);
    }
  }
  return is_met;
}

bool mpi_faults(const fs::path&) {
  constexpr int kBlocks = 6, kKills = 10;
  MpiRig rig;
  const NBody nbody(rig, 12'000, 8);
  rig.split_into_nodes();
  nbody.tasks(kBlocks, {});
  const double calm = typical([&] { return makespan_of(nbody.tasks(kBlocks, {})); });
  const double task = nbody.work / nbody.count(kBlocks);
  const auto pause = std::chrono::round<Duration>(calm * 1s / (2 * kKills));
  const auto kill_tasks = [&](int gantry, const std::stop_token& stop) {
    for (int kills = 0; kills < kKills && !stop.stop_requested();) {
      std::this_thread::sleep_for(pause);
      const std::vector<int> ranks = descendants_named(gantry, "nbody_tasks");
      if (!ranks.empty()) kill(ranks[kills++ % ranks.size()], SIGKILL);
    }
  };
  const auto lost_in = [](const MpiRun& run) {
    Duration lost{};
    for (const Span& span : run.timeline.spans)
      lost += span.outcome == Outcome::kFailed ? span.end - span.start : Duration();
    return to_seconds(lost);
  };
  const auto judge = [&](const std::string& what, const MpiRun& run, double expected) {
    const double more = percent_over(makespan_of(run), expected);
    return verdict(fmt::format("{}: {:.2f} s, against {:.2f} s for the lost work alone ({:+.1f}%)",
                               what, makespan_of(run), expected, more),
                   "within 5%", more <= 5);
  };
  fmt::print("{} tasks on two nodes of one core: {:.2f} s\n", nbody.count(kBlocks), calm);
  const MpiRun struck = nbody.tasks(kBlocks, {}, {}, kill_tasks);
  const auto deaths = std::ranges::count(struck.timeline.spans, Outcome::kFailed, &Span::outcome);
  const bool is_cheap =
      judge(fmt::format("{} tasks killed", deaths), struck, calm + lost_in(struck) / 2);

  const MpiRun halved = nbody.tasks(kBlocks, {}, {}, [&](int gantry, const std::stop_token& stop) {
    kill_tasks(gantry, stop);
    replace_text(rig.down(), "");
    for (const int host : descendants_named(gantry, "gantry-ranks")) {
      std::error_code gone;
      const fs::path folder = fs::read_symlink(fmt::format("/proc/{}/cwd", host), gone);
      if (folder.string().starts_with((rig.folder / "far").string())) kill(host, SIGKILL);
    }
  });
  const auto loss = std::ranges::find(halved.timeline.markers, "far fails", &Marker::text);
  if (loss == halved.timeline.markers.end()) throw Error("The node was not lost.");
  // One core does what two had left, and on average half a task again.
  const double before = to_seconds(loss->time - halved.timeline.spans[0].start);
  return judge(fmt::format("Tasks killed, and at {:.2f} s a node", before), halved,
               2 * calm - before + lost_in(halved) + task / 2) &&
         is_cheap;
}

bool mpi_estimates(const fs::path&) {
  constexpr int kBlocks = 6;
  MpiRig rig;
  const NBody nbody(rig, 12'000, 4);
  const fs::path file = rig.folder / "graph.csv";
  nbody.tasks(kBlocks, {}, {"--save-graph", file});
  const mpi::Graph truth = mpi::read_graph(file, nbody.count(kBlocks));
  rig.split_into_nodes();
  std::mt19937 random(1);
  // Each task's estimate is too long or too short by the whole error, at the toss of a coin. The
  // slow node is said to be faster by the error, and the fast one slower.
  const auto time_with = [&](double of_tasks, double of_nodes) {
    return typical([&] {
      mpi::Graph told = truth;
      for (mpi::Forecast& forecast : told) {
        const double factor = 1 + (random() % 2 == 0 ? of_tasks : -of_tasks);
        forecast.estimate = std::chrono::round<Duration>(forecast.estimate * factor);
      }
      replace_text(file, to_csv(told));
      return makespan_of(
          nbody.tasks(kBlocks, kHalf,
                      {"--graph", file, "--speed", fmt::format("local={}", 1 - of_nodes), "--speed",
                       fmt::format("far={}", 0.5 * (1 + of_nodes))}));
    });
  };
  const double exact = time_with(0, 0);
  Curve tasks{"Error in each task's time", {exact}}, nodes{"Error in the nodes' speeds", {exact}};
  Words labels{"0%"};
  fmt::print("{} tasks on two nodes, one at half speed. Right estimates: {:.2f} s\n",
             nbody.count(kBlocks), exact);
  bool is_met = true;
  for (const int percent : {25, 50, 75}) {
    labels.push_back(fmt::format("{}%", percent));
    const double by_tasks =
        percent_over(tasks.seconds.emplace_back(time_with(percent / 100.0, 0)), exact);
    const double by_nodes =
        percent_over(nodes.seconds.emplace_back(time_with(0, percent / 100.0)), exact);
    const std::string line = fmt::format("{}% wrong: {:+.1f}% for tasks, {:+.1f}% for nodes",
                                         percent, by_tasks, by_nodes);
    if (percent == 50) {
      is_met = verdict(line, "at most 5%", std::max(by_tasks, by_nodes) <= 5);
    } else {
      fmt::print("{}\n", line);
    }
  }
  plot_times("mpi-estimates.svg", "N-body on a fast and a slow node, with wrong estimates",
             "Error of the estimates", labels,
             {tasks,
              nodes,
              {"Lower bound", {nbody.work / 1.5}, true},
              {"Open MPI", {nbody.open_mpi(kHalf).seconds}, true}});
  return is_met;
}

bool mpi_sizes(const fs::path&) {
  MpiRig rig;
  const NBody nbody(rig, 12'000, 3);
  Curve slowed{"Gantry, one core slowed", {}}, idle{"Gantry, idle cores", {}};
  Words labels;
  for (const int blocks : {24, 16, 12, 8, 6, 4, 3, 2, 1}) {
    labels.push_back(fmt::format("{:.2g}", 1000 * nbody.work / nbody.count(blocks)));
    if (labels.back().find('e') != std::string::npos)
      labels.back() = fmt::format("{:.0f}", 1000 * nbody.work / nbody.count(blocks));
    idle.seconds.push_back(nbody.tasks(blocks, {}).seconds);
    slowed.seconds.push_back(nbody.tasks(blocks, kQuarter).seconds);
    fmt::print("{:5} tasks of {:>4} ms: {:.2f} s on idle cores, {:.2f} s with one slowed\n",
               nbody.count(blocks), labels.back(), idle.seconds.back(), slowed.seconds.back());
  }
  const double theirs = nbody.open_mpi({}).seconds,
               theirs_slowed = nbody.open_mpi(kQuarter).seconds;
  fmt::print("Open MPI: {:.2f} s and {:.2f} s\n", theirs, theirs_slowed);
  plot_times("mpi-sizes.svg", "N-body on two cores, in tasks of different sizes",
             "Work of one task, in milliseconds", labels,
             {slowed,
              idle,
              {"Open MPI, one core slowed", {theirs_slowed}, true},
              {"Open MPI, idle cores", {theirs}, true},
              {"Lower bound, one core slowed", {nbody.work / 1.25}, true}});
  return true;
}

bool mpi_scale(const fs::path&) {
  constexpr int kStrips = 10, kSteps = 10'000, kFew = 100;
  const MpiRig rig;
  const Words arguments{"100", std::to_string(kSteps)};
  const std::string expected =
      rig.open_mpi(2, {rig.example("heat"), arguments[0], arguments[1]}).output;
  bool is_met = true;
  for (const char* name : {"with no graph", "with that run's graph"}) {
    const MpiRun run = rig.gantry({"-n", std::to_string(kStrips * kSteps)},
                                  {rig.example("heat_tasks"), arguments[0], arguments[1]});
    const auto most = std::ranges::max(run.timeline.counts, {}, &Count::value).value;
    is_met &=
        verdict(fmt::format("{} tasks {}: {:.1f} s, at most {} processes at once, {} output",
                            kStrips * kSteps, name, run.seconds, most,
                            run.output == expected ? "Open MPI's" : "WRONG"),
                fmt::format("under {} processes", kFew), most < kFew && run.output == expected);
  }
  return is_met;
}

}  // namespace gantry::bench
