#include <fmt/format.h>

#include <cstdio>
#include <exception>
#include <map>
#include <string>

#include "core/base/resources.h"
#include "tests/benchmarks/benchmarks.h"

namespace gantry::bench {
namespace {

constexpr std::string_view kUsage = R"(Usage: ./gantry bench [NAME] [PATH]

  ants [SCAN]        One scan on the CPU, by stage, and then ANTs on the same cores (the default)
  scan [SCAN]        The same without ANTs
  cohort [SCAN]      Eight scans for each core, made from SCAN
  gpu [SCAN]         One scan and 64 scans on a GPU, and its agreement with the CPU
  commands           Each command, on a usual input and on one ten times as large
  tasks              2,000 empty tasks, and the same with GNU parallel
  chaos [SCAN]       500 kills of a workflow of commands and 36 of SCAN's run, against calm runs
  prediction [SCAN]  A run of 16 scans, beside what was predicted from a run of 4
  policies [SCAN]    64 scans under each policy, on a GPU whose memory is the bottleneck
  transfers          Files to a node and back against `ssh cat`, unshaped and at 1 Gbit/s
  remote [SCAN]      What running on a node adds to a cohort's time at 1 Gbit/s
  remote-apart [SCAN]
                     The same, where the desktop and the node each have a core of their own
  counters           The timeline's traffic against the interface's counters
  agents             One run on 32 real agents
  slurm              500 empty tasks through Slurm, and the same with one sbatch each
  cuda-rates         Launches, round trips and copies of forwarded CUDA, and copies against the link
  cuda-workloads [DIR]
                     Dynamics and motifs forwarded against local, and predictions against a relay
  cuda-programs DIR  Each program DIR/NAME/NAME forwarded against local, on a GPU
  accuracy SUBJECTS  Dice against the FreeSurfer results in the folder SUBJECTS
  forms [SCAN]       SCAN tilted, resampled, spoilt and replaced: the outcomes, and how volumes move
  structural [SCAN]  Cortical thickness on phantoms, and one scan's surfaces on the CPU, by stage
  structural SUBJECTS, structural-noise SUBJECTS
                     Surfaces, thickness and parcels against FreeSurfer's; with bias and noise
  structural-gpu [SCAN]
                     One scan's surfaces on a GPU, by stage
  repeatability      How far volumes differ between simulated rescans of three heads
  reference          The five policies on the reference scenario, simulated
  estimates          What wrong estimates cost there
  scale              Decisions, time and memory for 1,000 and 10,000 scans of 70 stages
  many-nodes         The same on 100 and 1,000 simulated nodes
  traffic            Reading traces, and replaying 10 million messages on 1,024 ranks
  simgrid [DIR]      Replays beside SimGrid's. DIR is ../shared/data/traces by default
  traffic-study      The power policies on LAMMPS, HPCC, the traces in that DIR and synthetic ones
  mpi-load           N-body beside Open MPI, on idle cores and with one slowed to a quarter
  mpi-faults         What it costs to kill ranks, and then a node
  mpi-estimates, mpi-sizes
                     Time against the error of estimates, or the size of tasks. Each writes NAME.svg
  mpi-scale          How many processes 100,000 tasks need
  tune               `gantry tune` against an exhaustive search, on small cases
  psplib DIR         The j30, j60 and j120 files in DIR against its bounds.csv
  cpsat DIR          The j120 files against CP-SAT, on the same cores
  mplib DIR          The MPLIB files in DIR against its bounds.csv

SCAN is Colin27 by default. The exit code is 1 if a target is missed.
)";

std::filesystem::path sample_scan() {
  const auto colin = resource_folder() / "samples/colin27.nii.gz";
  return exists(colin) ? colin : resource_folder() / "samples/icbm152.nii.gz";
}

int dispatch(const std::string& name, const std::filesystem::path& path) {
  const std::map<std::string, bool (*)(const std::filesystem::path&)> benchmarks{
      {"ants", against_ants},
      {"scan", one_scan},
      {"cohort", cohort},
      {"gpu", on_gpu},
      {"chaos", chaos},
      {"commands", commands},
      {"tasks", empty_tasks},
      {"prediction", prediction},
      {"policies", policies_on_gpu},
      {"transfers", transfers},
      {"remote", remote_cohort},
      {"remote-apart", remote_cohort_apart},
      {"counters", drawn_traffic},
      {"agents", many_agents},
      {"slurm", slurm_tasks},
      {"cuda-rates", cuda_rates},
      {"cuda-workloads", cuda_workloads},
      {"cuda-programs", cuda_programs},
      {"accuracy", accuracy},
      {"forms", forms},
      {"structural", structural},
      {"structural-noise", structural_with_noise},
      {"structural-gpu", structural_on_gpu},
      {"repeatability", repeatability},
      {"reference", reference},
      {"estimates", wrong_estimates},
      {"scale", scale},
      {"many-nodes", many_nodes},
      {"traffic", traffic_scale},
      {"simgrid", against_simgrid},
      {"traffic-study", traffic_study},
      {"mpi-load", mpi_load},
      {"mpi-faults", mpi_faults},
      {"mpi-estimates", mpi_estimates},
      {"mpi-sizes", mpi_sizes},
      {"mpi-scale", mpi_scale},
      {"tune", tuning_against_exhaustive},
      {"psplib", psplib},
      {"cpsat", against_cpsat},
      {"mplib", mplib}};
  if (!benchmarks.contains(name)) {
    fmt::print(name == "--help" ? stdout : stderr, "{}", kUsage);
    return name == "--help" ? 0 : 2;
  }
  fmt::print("Benchmark {}, on {}\n", name, path.filename().string());
  return benchmarks.at(name)(path) ? 0 : 1;
}

}  // namespace
}  // namespace gantry::bench

int main(int count, char** arguments) {
  try {
    return gantry::bench::dispatch(count > 1 ? arguments[1] : "ants",
                                   count > 2 ? arguments[2] : gantry::bench::sample_scan());
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
  }
}
