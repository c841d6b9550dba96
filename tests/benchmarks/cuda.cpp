// CUDA forwarding, on a GPU where there is one, and else on the stand-in driver.
#include <fmt/ranges.h>
#include <sys/socket.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <sstream>

#include "core/base/error.h"
#include "core/base/resources.h"
#include "core/base/text.h"
#include "core/network/quantities.h"
#include "tests/benchmarks/benchmarks.h"
#include "tests/benchmarks/measure.h"
#include "tests/cost/harness/outputs.h"
#include "tests/cost/harness/relay.h"
#include "tests/cost/harness/ways.h"

namespace gantry::bench {
namespace {

using network::format_percentage;
using network::format_seconds;
using testing::Ran;
using testing::Reach;
using testing::Way;
using Command = std::vector<std::string>;

constexpr double kGigabitInBytes = 1e9 / 8;
constexpr int kRounds = 3;

Ran must_run(const Command& command, const Way& way) {
  Ran ran = testing::run_cuda(command, way);
  if (!ran.exit.ok()) throw Error("{} {}:\n{}", command[0], ran.exit.describe(), ran.errors);
  return ran;
}

Command rates_command(int launches, int mebibytes) {
  return {program_folder() / "cuda-rates", fmt::to_string(launches), fmt::to_string(mebibytes)};
}

/// Says what it found.
bool find_gpu() {
  const Ran ran = testing::run_cuda(rates_command(100, 1), {Reach::kLocal});
  if (ran.exit.ok()) return true;
  if (std::getenv("GANTRY_REQUIRE_GPU")) throw Error("No GPU can be used: {}", ran.errors);
  fmt::print("No GPU: all figures are of the STAND-IN driver, whose kernels run on the CPU.\n");
  return false;
}

/// Each for a second.
struct Rates {
  double launches = 0, round_trips = 0, bytes_to = 0, bytes_from = 0;
};

Rates rates_of(const Way& way, int launches, int mebibytes) {
  const std::string output = must_run(rates_command(launches, mebibytes), way).output;
  Rates rates;
  if (!(std::istringstream(output) >> rates.launches >> rates.round_trips >> rates.bytes_to >>
        rates.bytes_from)) {
    throw Error("cuda-rates printed no rates:\n{}", output);
  }
  return rates;
}

/// TCP with no encryption, directly or through a relay.
struct Plain {
  explicit Plain(const std::optional<cost::Link>& link) {
    int port = 0;
    const Descriptor listener = testing::listen_on_loopback(port);
    if (link) port = relay.emplace(port, *link).port();
    near = testing::dial_loopback(port);
    far = Descriptor(accept(listener.get(), nullptr, nullptr));
  }

  /// The seconds in which `pieces` go out, each answered by a byte if `is_answered`.
  double time(int pieces, std::size_t size, bool is_answered) const {
    std::string sent(size, 'x'), received = sent;
    const auto start = std::chrono::steady_clock::now();
    std::jthread reader([&] {
      for (int i = 0; i < pieces; ++i) {
        read_up_to(far, received.data(), size, "socket");
        if (is_answered) write_all(far, "x", "socket");
      }
    });
    for (int i = 0; i < pieces; ++i) {
      write_all(near, sent, "socket");
      if (is_answered) read_up_to(near, sent.data(), 1, "socket");
    }
    reader.join();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

  std::optional<testing::Relay> relay;
  Descriptor near, far;
};

/// Bytes a second, to a reader that drops them.
double plain_rate(const std::optional<cost::Link>& link, int mebibytes) {
  constexpr std::size_t kMebibyte = 1 << 20;
  const Plain plain(link);
  double best = 0;
  for (int round = 0; round < kRounds; ++round) {
    best = std::max(best, mebibytes * kMebibyte / plain.time(mebibytes, kMebibyte, false));
  }
  return best;
}

/// With the latency that a ping finds: the relay's threads take time to wake.
cost::Link as_pinged(const cost::Link& link) {
  constexpr double kSeconds = 0.3;
  const int pings = std::ceil(kSeconds / (2 * link.latency));
  const auto ping = [&](const Plain& plain) {
    plain.time(1, 1, true);
    return plain.time(pings, 1, true) / pings;
  };
  return {link.bandwidth, (ping(Plain(link)) - ping(Plain(std::nullopt))) / 2};
}

struct Workload {
  std::string name;
  std::vector<int> sizes;  ///< The last is the large one.
  Command more{};

  Command at(int size) const {
    Command command{program_folder() / ("cuda-" + name), fmt::to_string(size)};
    command.insert(command.end(), more.begin(), more.end());
    return command;
  }
};

/// Each large size takes some seconds.
std::vector<Workload> workloads(bool has_gpu) {
  if (!has_gpu) return {{"dynamics", {512, 1728, 4096}, {"300"}}, {"motifs", {16, 48, 144}}};
  return {{"dynamics", {4096, 32'768, 262'144, 4'096'000}, {"4000"}},
          {"motifs", {512, 2048, 8192, 32'768}}};
}

/// Runs take turns, so that a change of clock speed touches both.
bool compare_on_loopback(const Workload& workload, const Way& tcp) {
  const Way near{tcp.has_gpu ? Reach::kLocal : Reach::kSharedMemory, tcp.has_gpu};
  const Command command = workload.at(workload.sizes.back());
  std::vector<double> near_times, tcp_times;
  for (int round = 0; round < kRounds; ++round) {
    const Ran first = must_run(command, near), second = must_run(command, tcp);
    if (first.output != second.output) {
      throw Error("The results differ:\n{}\nOver TCP:\n{}", first.output, second.output);
    }
    near_times.push_back(first.seconds);
    tcp_times.push_back(second.seconds);
  }
  const auto median = [](std::vector<double>& times) {
    std::ranges::sort(times);
    return times[times.size() / 2];
  };
  const double loss = median(tcp_times) / median(near_times) - 1;
  const std::string figure = fmt::format(
      "{} {}: {} {}, {} over TCP on loopback, a loss of {}", workload.name, workload.sizes.back(),
      format_seconds(median(near_times)), tcp.has_gpu ? "local" : "over shared memory",
      format_seconds(median(tcp_times)), format_percentage(loss));
  if (tcp.has_gpu) return verdict(figure, "at most 3%", loss <= 0.03);
  fmt::print("{} (the target needs a GPU)\n", figure);
  return true;
}

std::string spec_of(const cost::Link& link) {
  return fmt::format("{:f}B/s:{:f}s", link.bandwidth, link.latency);
}

/// From a record on loopback, as `gantry cost` gives them.
bool check_predictions(const Command& command, Way way, const std::vector<cost::Link>& links) {
  const Workbench bench;
  Command arguments{"cost", std::exchange(way.record, {}), "--json"};
  std::vector<cost::Link> pinged;
  for (const cost::Link& link : links) {
    arguments.push_back("--network=" + spec_of(pinged.emplace_back(as_pinged(link))));
  }
  const auto study = nlohmann::json::parse(bench.gantry(arguments).output);
  bool met = true;
  for (std::size_t i = 0; i < links.size(); ++i) {
    const double predicted = study.at("networks").at(i).at("predictions").at(0).at("seconds");
    way.link = links[i];
    const double measured = must_run(command, way).seconds, error = predicted / measured - 1;
    met &= verdict(fmt::format("  size {} through {}: {}, predicted {}, off by {}", command[1],
                               cost::name_of(pinged[i]), format_seconds(measured),
                               format_seconds(predicted), format_percentage(error)),
                   "within 10%", std::abs(error) <= 0.1);
  }
  return met;
}

/// Runs in a copy of the program's folder, which has the same path each time.
std::pair<Exit, testing::Outputs> outputs_of(const std::filesystem::path& program, Way way,
                                             const TemporaryFolder& scratch) {
  way.folder = scratch / "copy";
  remove_all(way.folder);
  copy(program.parent_path(), way.folder, std::filesystem::copy_options::recursive);
  Command command{way.folder / program.filename()};
  if (const std::filesystem::path list = program.string() + ".args"; exists(list)) {
    std::istringstream lines(read_text(list));
    for (std::string line; std::getline(lines, line);) command.push_back(line);
  }
  const Ran ran = testing::run_cuda(command, way);
  return {ran.exit, {ran.output + ran.errors, testing::hashes_in(way.folder)}};
}

}  // namespace

bool cuda_rates(const std::filesystem::path& /*unused*/) {
  constexpr int kLaunches = 200'000, kMebibytes = 256;
  const bool has_gpu = find_gpu();
  for (const auto& [name, reach] : {std::pair{"Local", Reach::kLocal},
                                    {"Shared memory", Reach::kSharedMemory},
                                    {"TCP on loopback", Reach::kTcp}}) {
    if (reach == Reach::kLocal && !has_gpu) continue;
    const Rates rates = rates_of({reach, has_gpu}, kLaunches, kMebibytes);
    fmt::print("{}: {:.0f} launches/s, a round trip in {}, {:.1f} Gbit/s to the GPU, {:.1f} back\n",
               name, rates.launches, format_seconds(1 / rates.round_trips),
               rates.bytes_to / kGigabitInBytes, rates.bytes_from / kGigabitInBytes);
  }
  fmt::print("Plain TCP on loopback: {:.1f} Gbit/s\n",
             plain_rate({}, kMebibytes) / kGigabitInBytes);

  bool met = true;
  for (const auto& [link, mebibytes] : {std::pair{cost::Link{kGigabitInBytes, 200e-6}, 32},
                                        {{kGigabitInBytes, 5e-3}, 64},
                                        {{10 * kGigabitInBytes, 50e-6}, kMebibytes}}) {
    const Rates rates = rates_of({Reach::kTcp, has_gpu, link}, 100, mebibytes);
    const auto share = [&](double rate) { return format_percentage(rate / link.bandwidth); };
    met &=
        verdict(fmt::format("Copies through {}: {} of the link to the GPU, {} back; plain TCP {}",
                            cost::name_of(link), share(rates.bytes_to), share(rates.bytes_from),
                            share(plain_rate(link, mebibytes))),
                "90%", std::min(rates.bytes_to, rates.bytes_from) >= 0.9 * link.bandwidth);
  }
  return met;
}

bool cuda_workloads(const std::filesystem::path& folder) {
  const std::vector<cost::Link> links{{kGigabitInBytes, 500e-6}, {kGigabitInBytes / 10, 2e-3}};
  constexpr cost::Link kFar{kGigabitInBytes, 20e-3};
  const bool has_gpu = find_gpu();
  const Workbench bench;
  const std::filesystem::path kept = is_directory(folder) ? folder : bench.folder / "";
  bool met = true;
  for (const Workload& workload : workloads(has_gpu)) {
    Way tcp{Reach::kTcp, has_gpu};
    // The driver compiles the kernels for its GPU once.
    must_run(workload.at(workload.sizes.front()), tcp);
    met &= compare_on_loopback(workload, tcp);
    Command study{"cost", "--sizes", fmt::to_string(fmt::join(workload.sizes, ",")), "--plot",
                  kept / (workload.name + ".svg")};
    for (const int size : workload.sizes) {
      tcp.record = kept / fmt::format("{}-{}.record", workload.name, size);
      must_run(workload.at(size), tcp);
      study.push_back(tcp.record);
      if (size == workload.sizes.front() || size == workload.sizes.back()) {
        met &= check_predictions(workload.at(size), tcp, links);
      }
    }
    // Thousands of steps would take minutes at this distance.
    const Command brief =
        Workload{workload.name, {}, Command(workload.more.size(), "50")}.at(workload.sizes.front());
    tcp.record = bench.folder / "brief";
    must_run(brief, tcp);
    met &= check_predictions(brief, tcp, {kFar});
    fmt::print("\n{}\n", bench.gantry(study).output);
  }
  return met;
}

bool cuda_programs(const std::filesystem::path& folder) {
  constexpr int kFewest = 15;
  if (!is_directory(folder)) throw Error("Name a folder that has a folder for each program.");
  if (!find_gpu()) throw Error("The stand-in cannot run other programs' kernels. Use a GPU host.");
  Paths programs;
  for (const auto& entry : std::filesystem::directory_iterator(absolute(folder))) {
    const auto program = entry.path() / entry.path().filename();
    if (is_regular_file(program)) programs.push_back(program);
  }
  std::ranges::sort(programs);
  const TemporaryFolder scratch;
  int same = 0, different = 0;
  for (const std::filesystem::path& program : programs) {
    fmt::print("{}: ", printable(program.filename().string()));
    const auto [local_exit, first] = outputs_of(program, {Reach::kLocal}, scratch);
    if (!local_exit.ok()) {
      fmt::print("left out, since it {} on the local GPU\n", local_exit.describe());
      continue;
    }
    const testing::Outputs second = outputs_of(program, {Reach::kLocal}, scratch).second;
    const Way tcp{.reach = Reach::kTcp, .has_gpu = true, .record = scratch / "record"};
    const auto [exit, forwarded] = outputs_of(program, tcp, scratch);
    auto fault = testing::difference(first, second, forwarded);
    if (!exit.ok())
      fault = fmt::format("it {}, and {}", exit.describe(), fault.value_or("no more"));
    if (!exists(tcp.record) || is_empty(tcp.record)) {
      fault = "it forwarded no call. Build it with -cudart shared";
    }
    fmt::print("{}\n", fault ? "DIFFERENT: " + *fault : "the same");
    ++(fault ? different : same);
  }
  return verdict(fmt::format("{} the same forwarded as local, {} not", same, different),
                 "at least 15, and all", same >= kFewest && different == 0);
}

}  // namespace gantry::bench
