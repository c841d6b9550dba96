// What a slurm:// address asks of a cluster.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/units.h"
#include "remote/address.h"

namespace gantry::remote::slurm {

struct Request {
  /// Its `cores` and `memory` are those of one allocation.
  Address address{};
  int gpus = 0;
  std::string gpu_type{};
  std::optional<Duration> time{};
  int allocations = 4;                         ///< The most at once, not counting any that closes.
  Duration idle = std::chrono::seconds(30);    ///< An allocation is given back after this.
  Duration linger = std::chrono::minutes(10);  ///< A job outlasts its desktop by this.

  /// Empty for the cluster's default.
  std::string partition() const;
  /// A queued job then shows the reason of only one of them, and another may yet start it.
  bool has_several_partitions() const { return partition().find(',') != std::string::npos; }
};

/// Throws `Error`.
Request parse_request(std::string_view address);

/// In any form of sbatch's `--time`, where a bare number is minutes. Empty for other text.
std::optional<Duration> parse_slurm_time(std::string_view text);

/// The format of `sinfo` that `fitted` reads.
inline constexpr std::string_view kPartitionFormat = "%P|%l|%c|%m|%G";
/// Starts a line beside those, which has the partition that sbatch takes from the environment.
inline constexpr std::string_view kUsualPartitionMark = "SBATCH_PARTITION=";

/// With defaults for cores, memory and time that the partition can grant. It has no memory if the
/// cluster does not share memory out. Throws `Refusal` for a time past the partition's limit, which
/// sbatch would accept and never start.
Request fitted(Request request, std::string_view partitions);

/// For a request that is fitted.
std::vector<std::string> sbatch_options(const Request& request);

}  // namespace gantry::remote::slurm
