// Each benchmark prints its figures beside their targets, and returns whether it met them.
#pragma once

#include <filesystem>

#include "tests/benchmarks/verdict.h"

namespace gantry::bench {

bool one_scan(const std::filesystem::path& scan);
bool tuning_against_exhaustive(const std::filesystem::path&);
bool against_ants(const std::filesystem::path& scan);
bool cohort(const std::filesystem::path& scan);
bool on_gpu(const std::filesystem::path& scan);
bool repeatability(const std::filesystem::path& scan);
bool forms(const std::filesystem::path& scan);
bool accuracy(const std::filesystem::path& subjects);
bool chaos(const std::filesystem::path& scan);
bool structural(const std::filesystem::path& path);  ///< A scan, or a subjects folder.
bool structural_with_noise(const std::filesystem::path& subjects);
bool structural_on_gpu(const std::filesystem::path& scan);
bool commands(const std::filesystem::path&);
bool empty_tasks(const std::filesystem::path&);
bool prediction(const std::filesystem::path& scan);
bool policies_on_gpu(const std::filesystem::path& scan);
bool transfers(const std::filesystem::path&);
bool remote_cohort(const std::filesystem::path& scan);
bool remote_cohort_apart(const std::filesystem::path& scan);
bool drawn_traffic(const std::filesystem::path&);
bool many_agents(const std::filesystem::path&);
bool slurm_tasks(const std::filesystem::path&);
bool reference(const std::filesystem::path& unused);
bool wrong_estimates(const std::filesystem::path& unused);
bool scale(const std::filesystem::path& unused);
bool many_nodes(const std::filesystem::path& unused);
bool psplib(const std::filesystem::path& folder);
bool against_cpsat(const std::filesystem::path& folder);
bool cuda_rates(const std::filesystem::path& unused);
bool cuda_workloads(const std::filesystem::path& folder);  ///< Keeps the records and plots.
bool cuda_programs(const std::filesystem::path& folder);
bool traffic_scale(const std::filesystem::path& unused);
bool against_simgrid(const std::filesystem::path& traces);
bool traffic_study(const std::filesystem::path& traces);
bool mpi_load(const std::filesystem::path& unused);
bool mpi_faults(const std::filesystem::path& unused);
bool mpi_estimates(const std::filesystem::path& unused);
bool mpi_sizes(const std::filesystem::path& unused);
bool mpi_scale(const std::filesystem::path& unused);
bool mplib(const std::filesystem::path& folder);

}  // namespace gantry::bench
