#include "remote/slurm/request.h"

#include <algorithm>
#include <array>

#include "remote/slurm/fields.h"
#include "remote/ssh/host.h"

namespace gantry::remote::slurm {
namespace {
using namespace std::chrono_literals;

/// These go to sbatch under the same names.
const std::vector<std::string> kPassedOn{"partition", "account", "qos", "constraint",
                                         "reservation"};
constexpr int kMostJobGpus = 64, kMostAllocations = 256;
constexpr Duration kLongestTime = std::chrono::days(365);
constexpr std::int64_t kMebibyte = 1 << 20;

// Small enough to be backfilled, and enough for a few scans at once.
constexpr std::int64_t kUsualCores = 8, kUsualMemoryPerCore = 2048 * kMebibyte;
constexpr Duration kUsualTime = 4h;

/// slurm://HOST/NAME is slurm://HOST?partition=NAME.
std::string with_path_as_option(std::string_view address) {
  const std::size_t query = std::min(address.find('?'), address.size());
  const std::size_t path = address.find('/', address.find("://") + 3);
  if (path >= query) return std::string(address);
  std::string_view name = address.substr(path + 1, query - path - 1);
  if (name.ends_with('/')) name.remove_suffix(1);
  if (name.empty()) return fmt::format("{}{}", address.substr(0, path), address.substr(query));
  return fmt::format("{}?partition={}{}{}", address.substr(0, path), name,
                     query + 1 < address.size() ? "&" : "",
                     address.substr(std::min(query + 1, address.size())));
}

int count_within(std::string_view text, int least, int most) {
  const auto count = whole_number(text);
  if (!count || *count < least || *count > most) {
    throw Error("It must be a whole number from {} to {}.", least, most);
  }
  return *count;
}

Duration time_within(Duration time, Duration least) {
  if (time < least || time > kLongestTime) {
    throw Error("It must be at least {} and at most a year.", format_duration(least));
  }
  return time;
}

void read_option(Request& request, const std::string& name, const std::string& value) {
  if (name == "gpus") {
    const std::size_t colon = value.rfind(':');
    if (colon != std::string::npos) request.gpu_type = value.substr(0, colon);
    request.gpus = count_within(value.substr(colon + 1), 0, kMostJobGpus);
  } else if (name == "time") {
    const auto time = parse_slurm_time(value);
    request.time = std::chrono::ceil<std::chrono::minutes>(
        time_within(time ? *time : parse_duration(value), 1s));
  } else if (name == "allocations") {
    request.allocations = count_within(value, 1, kMostAllocations);
  } else if (name == "idle") {
    request.idle = time_within(parse_duration(value), 1s);
  } else if (name == "linger") {
    request.linger = time_within(parse_duration(value), 1s);
  }
}

/// One kind of node in a partition.
struct Offer {
  std::optional<Duration> time;
  std::int64_t cores = 0, memory = 0;
};

/// The kinds with GPUs if the request has any, and else all.
std::vector<Offer> offers_for(const Request& request, std::string_view partitions) {
  const std::string chosen = request.partition();
  const std::vector<std::string_view> names = fields_of(chosen, ',');
  std::vector<Offer> offers;
  for (const std::string_view line : fields_of(partitions, '\n')) {
    const std::vector<std::string_view> fields = fields_of(line, '|');
    if (fields.size() != 5) continue;
    const bool is_default = fields[0].ends_with('*');
    const std::string_view name = fields[0].substr(0, fields[0].size() - (is_default ? 1 : 0));
    const auto cores = whole_number(fields[2]), memory = whole_number(fields[3]);
    if ((names.empty() ? is_default : std::ranges::count(names, name) > 0) && cores > 0 && memory &&
        (request.gpus == 0 || fields[4].find("gpu") != std::string::npos)) {
      offers.push_back({parse_slurm_time(fields[1]), *cores, *memory * kMebibyte});
    }
  }
  return offers;
}

}  // namespace

std::string Request::partition() const {
  return address.more.contains("partition") ? address.more.at("partition") : "";
}

Request parse_request(std::string_view address) {
  std::vector<std::string> names = kPassedOn;
  names.insert(names.end(), {"gpus", "time", "allocations", "idle", "linger"});
  Request request{parse_address(with_path_as_option(address), names)};
  for (const auto& [name, value] : request.address.more) {
    try {
      read_option(request, name, value);
    } catch (const Error& error) {
      throw Error("`{}={}` in the address is wrong. {}", name, printable(value), error.what());
    }
  }
  return request;
}

std::optional<Duration> parse_slurm_time(std::string_view text) {
  constexpr std::array<Duration, 4> kUnits{24h, 1h, 1min, 1s};
  const std::size_t dash = text.find('-');
  std::vector<std::string_view> fields = fields_of(text.substr(dash + 1), ':');
  if (fields.empty() || fields.size() > 3) return std::nullopt;
  std::size_t unit = fields.size() == 3 ? 1 : 2;
  if (dash != std::string_view::npos) {
    fields.insert(fields.begin(), text.substr(0, dash));
    unit = 0;
  }
  Duration time{};
  for (const std::string_view field : fields) {
    const auto count = whole_number(field);
    if (!count || *count > kLongestTime / 1s) return std::nullopt;
    time += *count * kUnits.at(unit++);
  }
  return time;
}

Request fitted(Request request, std::string_view partitions) {
  for (const std::string_view line : fields_of(partitions, '\n')) {
    if (line.starts_with(kUsualPartitionMark) && request.partition().empty()) {
      request.address.more["partition"] = line.substr(kUsualPartitionMark.size());
    }
  }
  // With no offer, sbatch says what is wrong.
  Offer best{kLongestTime, kUsualCores, kUsualCores * kUsualMemoryPerCore};
  if (const std::vector<Offer> offers = offers_for(request, partitions); !offers.empty()) {
    best = std::ranges::max(offers, {}, [](const Offer& offer) {
      return std::tuple(offer.time.value_or(kLongestTime), offer.cores, offer.memory);
    });
  }
  const Duration longest = best.time.value_or(kLongestTime);
  if (request.time > longest) {
    throw Refusal("The partition allows a job {}, not {}. Lower `time`, or choose another.",
                  format_duration(longest), format_duration(*request.time));
  }
  request.time = request.time.value_or(std::min(kUsualTime, longest));
  Limits& limits = request.address.limits;
  limits.cores = limits.cores.value_or(std::min(kUsualCores, best.cores));
  // A node's memory is 1 MiB unless slurm.conf says more.
  if (!limits.memory && best.memory > kMebibyte) {
    const std::int64_t share = std::min(kUsualMemoryPerCore, best.memory / best.cores);
    limits.memory = Bytes{*limits.cores * (share / kMebibyte) * kMebibyte};
  }
  return request;
}

std::vector<std::string> sbatch_options(const Request& request) {
  const Limits& limits = request.address.limits;
  std::vector<std::string> options{"--nodes=1", "--ntasks=1",
                                   fmt::format("--cpus-per-task={}", *limits.cores),
                                   fmt::format("--time={}", *request.time / 1min)};
  if (limits.memory) {
    // Rounded up, and never 0, which would ask for all of the node's.
    options.push_back(fmt::format("--mem={}M", (limits.memory->count - 1) / kMebibyte + 1));
  }
  if (request.gpus > 0) {
    // Unlike --gpus, this works with every select plugin.
    options.push_back(fmt::format("--gres=gpu:{}{}{}", request.gpu_type,
                                  request.gpu_type.empty() ? "" : ":", request.gpus));
  }
  for (const auto& [name, value] : request.address.more) {
    if (std::ranges::count(kPassedOn, name) > 0 && !value.empty()) {
      options.push_back(fmt::format("--{}={}", name, value));
    }
  }
  return options;
}

}  // namespace gantry::remote::slurm
