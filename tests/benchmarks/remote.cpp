// Real runs on nodes in network namespaces and on a real Slurm. All share this machine's cores.
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <set>

#include "core/model/timeline.h"
#include "tests/benchmarks/benchmarks.h"
#include "tests/benchmarks/cores.h"
#include "tests/benchmarks/measure.h"
#include "tests/benchmarks/transfers.h"
#include "tests/cluster/network.h"
#include "tests/cluster/slurm_cluster.h"

namespace gantry::bench {
namespace {
namespace fs = std::filesystem;
using testing::LinkedNode;

constexpr std::int64_t kGigabit = 1'000'000'000;

/// Its nodes share one copy of the agent.
class Lab : public Workbench {
 public:
  Lab() {
    if (!testing::Sshd::is_installed() || !testing::enter_private_network()) {
      throw Error("This benchmark needs sshd, iproute2 and the right to make network namespaces.");
    }
    setenv("GANTRY_SSH", testing::Sshd::ssh_command().c_str(), 1);
  }

  const LinkedNode& add(const std::string& name, int cores) {
    const LinkedNode& node = *nodes_.emplace_back(std::make_unique<LinkedNode>());
    gantry({"node", "add", name, fmt::format("{}&cores={}", address_of(node), cores)});
    return node;
  }
  std::string address_of(const LinkedNode& node) const {
    return node.sshd().address() + "?folder=" + (folder / "agent").string();
  }

 private:
  std::vector<std::unique_ptr<LinkedNode>> nodes_;
};

Timeline last_timeline(const Workbench& bench) {
  replace_text(bench.folder / "timeline.json", bench.gantry({"timeline"}).output);
  return read_timeline(bench.folder / "timeline.json");
}

Paths noise_files(const Workbench& bench, int count, Bytes size) {
  Paths files;
  for (int i = 0; i < count; ++i) {
    write_noise(files.emplace_back(bench.folder / fmt::format("noise-{}", i)), size, i);
  }
  return files;
}

/// Each of its stages waits. The first turns the input into an output of the same size.
fs::path waiting_workflow(const Workbench& bench, int stages, double seconds) {
  std::string text = fmt::format(
      "[[stage]]\nname = 's0'\noutputs = ['swapped']\ncommand = ['sh', '-c', "
      "'sleep {} & dd bs=1M conv=swab if=\"$0\" of=swapped; wait', '{{input}}']\n",
      seconds);
  for (int i = 1; i < stages; ++i) {
    text += fmt::format("[[stage]]\nname = 's{}'\nafter = ['s{}']\ncommand = ['sleep', '{}']\n", i,
                        i - 1, seconds);
  }
  replace_text(bench.folder / "waiting.toml", text);
  return bench.folder / "waiting.toml";
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

/// The peer's login is timed apart and taken off, since the agent is connected already.
Seconds ssh_cat(const LinkedNode& node, const fs::path& file) {
  const auto time = [&](const std::string& rest) {
    return measure(
               {"sh", "-c",
                fmt::format("{} {} {}", testing::Sshd::ssh_command(), node.sshd().address(), rest)})
        .seconds;
  };
  const double login = time("true");
  const Seconds seconds{time(fmt::format("'cat > {0}.there' < {0}", file.string())) - login,
                        time(fmt::format("cat {0}.there > {0}.back", file.string())) - login};
  for (const char* copy : {".there", ".back"}) fs::remove(file.string() + copy);
  return seconds;
}

/// In turns, after a pair of short runs from which both learn the stages' needs.
bool compare_with_home(Lab& lab, std::string_view label, const Paths& scans,
                       const std::string& workflow) {
  const auto time = [&](const Paths& inputs, const std::string& node) {
    return lab.run(inputs, {"--workflow", workflow, "--device", "cpu", "--node", node}).seconds;
  };
  for (const char* node : {"local", "far"}) time({scans.begin(), scans.begin() + 2}, node);
  const Paths cohort(scans.begin() + 2, scans.end());
  const double home = time(cohort, "local"), away = time(cohort, "far");
  Bytes moved;
  for (const Transfer& transfer : last_timeline(lab).transfers) moved = moved + transfer.bytes;
  return verdict(
      fmt::format("{}, {} scans: {:.1f} s here, {:.1f} s on the node with {} moved, so {:+.1f}%",
                  label, cohort.size(), home, away, format_size(moved), 100 * (away / home - 1)),
      "at most +5%", away <= 1.05 * home);
}

}  // namespace

bool transfers(const fs::path&) {
  constexpr Bytes kSize = mebibytes(256);
  constexpr int kRounds = 3;
  Lab lab;
  const LinkedNode& node = lab.add("far", 1);
  Ferry ferry(lab.address_of(node));
  fmt::print("{} that cannot be compressed; the median of {} turns\n", format_size(kSize), kRounds);
  bool is_met = true;
  for (int seed = 0; const std::int64_t rate : {std::int64_t{0}, kGigabit}) {
    node.shape(rate);
    std::vector<Seconds> ours, theirs;
    for (int round = 0; round < kRounds; ++round) {
      write_noise(lab.folder / "noise", kSize, ++seed);
      theirs.push_back(ssh_cat(node, lab.folder / "noise"));
      ours.push_back(ferry.carry(lab.folder / "noise"));
    }
    for (const auto& [name, way] : {std::pair{"out", &Seconds::out}, {"back", &Seconds::back}}) {
      const auto speed = [&](const std::vector<Seconds>& turns) {
        std::vector<double> times(turns.size());
        std::ranges::transform(turns, times.begin(), way);
        return kSize.count / 1e6 / median(times);
      };
      is_met &= verdict(fmt::format("{}, {}: Gantry {:.0f} MB/s, ssh cat {:.0f} MB/s, so {:.0f}%",
                                    rate == 0 ? "Unshaped" : "1 Gbit/s", name, speed(ours),
                                    speed(theirs), 100 * speed(ours) / speed(theirs)),
                        "at least 90%", speed(ours) >= 0.9 * speed(theirs));
    }
  }
  return is_met;
}

bool remote_cohort(const fs::path& scan) {
  Lab lab;
  const int cores = count_cores();
  lab.add("far", cores).shape(kGigabit);
  fmt::print("At 1 Gbit/s. The node is on the same {} cores, which also pay for ssh and zstd.\n",
             cores);
  const Paths scans = make_cohort(scan, 2 + 4 * cores, lab.folder);
  const bool is_waiting_met =
      compare_with_home(lab, "Stages that wait, 6 s a scan", scans, waiting_workflow(lab, 4, 1.5));
  return compare_with_home(lab, "Volumetric", scans, "volumetric") && is_waiting_met;
}

bool remote_cohort_apart(const fs::path& scan) {
  const auto [ours, theirs] = two_cores();
  Lab lab;
  const Paths scans = make_cohort(scan, 2 + 4, lab.folder);
  pin(0, {theirs});
  const LinkedNode& node = lab.add("far", 1);
  node.shape(kGigabit);
  pin(0, {ours});
  fmt::print("At 1 Gbit/s. The desktop has one core, and the node another.\n");
  return compare_with_home(lab, "Volumetric", scans, "volumetric");
}

bool drawn_traffic(const fs::path&) {
  Lab lab;
  const LinkedNode& node = lab.add("far", 2);
  node.shape(kGigabit);
  const testing::Counters before = node.counters();
  lab.run(noise_files(lab, 12, mebibytes(16)),
          {"--workflow", waiting_workflow(lab, 2, 0.1), "--node", "far"});
  const testing::Counters after = node.counters();
  testing::Counters drawn;
  for (const Transfer& transfer : last_timeline(lab).transfers) {
    Bytes& sum = transfer.to == "far" ? drawn.sent : drawn.received;
    sum = sum + transfer.bytes;
  }
  bool is_met = true;
  for (const auto& [name, way] :
       {std::pair{"Sent", &testing::Counters::sent}, {"Received", &testing::Counters::received}}) {
    const Bytes counted = after.*way - before.*way;
    const double error = static_cast<double>((drawn.*way).count) / counted.count - 1;
    is_met &= verdict(fmt::format("{}: {} in the timeline, {} by the interface, so {:+.2f}%", name,
                                  format_size(drawn.*way), format_size(counted), 100 * error),
                      "within 2%", std::abs(error) <= 0.02);
  }
  return is_met;
}

bool many_agents(const fs::path&) {
  constexpr int kAgents = 32, kTurns = 4;
  constexpr double kSeconds = 4;
  Lab lab;
  std::vector<std::string> options{"--workflow", waiting_workflow(lab, 1, kSeconds)};
  for (int i = 0; i < kAgents; ++i) {
    options.insert(options.end(), {"--node", fmt::format("n{}", i)});
    lab.add(options.back(), 1);
  }
  const Cost cost = lab.run(noise_files(lab, kAgents * kTurns, mebibytes(1)), options);
  const std::vector<Span> spans = last_timeline(lab).spans;
  std::size_t most = 0;
  for (const Span& span : spans) {
    std::set<std::string> busy;
    for (const Span& other : spans) {
      if (other.start <= span.start && span.start < other.end) busy.insert(other.node);
    }
    most = std::max(most, busy.size());
  }
  return verdict(fmt::format("{} tasks of {} s took {:.1f} s, where {} s is the least. The desktop "
                             "held {}, with its ssh. {} agents ran tasks at once",
                             kAgents * kTurns, kSeconds, cost.seconds, kTurns * kSeconds,
                             format_size(cost.memory), most),
                 std::to_string(kAgents), most == kAgents);
}

bool slurm_tasks(const fs::path&) {
  constexpr int kTasks = 500;
  if (!testing::SlurmCluster::is_installed()) throw Error("This benchmark needs Slurm and munge.");
  const testing::SlurmCluster cluster;
  setenv("SLURM_CONF", cluster.configuration().c_str(), 1);
  Workbench bench;
  const std::string address =
      "slurm://?cores=4&allocations=2&folder=" + (bench.folder / "agent").string();
  bench.gantry({"node", "add", "hpc", address});
  replace_text(bench.folder / "empty.toml",
               "[[stage]]\nname = 'nothing'\ncommand = ['true', '{input}']\n");
  const double ours = bench
                          .run(noise_files(bench, kTasks, {8}),
                               {"--workflow", bench.folder / "empty.toml", "--node", "hpc"})
                          .seconds;
  const double theirs =
      measure({"sh", "-ec",
               fmt::format("cd {}; for i in $(seq {}); do sbatch --quiet --wrap true; done\n"
                           "while squeue --noheader | grep -q .; do sleep 0.5; done",
                           bench.folder.path().string(), kTasks)})
          .seconds;

  constexpr Bytes kSize = mebibytes(64);
  const Seconds carried = Ferry(address).carry(noise_files(bench, 1, kSize).front());
  fmt::print("Through srun, files go out at {:.0f} MB/s and come back at {:.0f} MB/s\n",
             kSize.count / 1e6 / carried.out, kSize.count / 1e6 / carried.back);
  return verdict(
      fmt::format("{} empty tasks on 8 CPUs: Gantry {:.1f} s with its wait in the queue, "
                  "one sbatch each {:.1f} s, so {:.1f}x",
                  kTasks, ours, theirs, theirs / ours),
      "at least 10x", theirs >= 10 * ours);
}

}  // namespace gantry::bench
