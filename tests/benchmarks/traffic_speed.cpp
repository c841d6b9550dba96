// Times are those of the CPU, so that a busy machine changes little. Both programs use one thread.

#include <fmt/ranges.h>

#include <cmath>
#include <cstdlib>
#include <fstream>
#include <map>
#include <set>

#include "core/base/descriptor.h"
#include "core/base/error.h"
#include "core/base/resources.h"
#include "core/base/temporary_folder.h"
#include "core/network/formats/vef.h"
#include "core/network/replay/collectives.h"
#include "core/network/replay/fabric.h"
#include "core/network/synthetic.h"
#include "core/run/process.h"
#include "tests/benchmarks/benchmarks.h"

namespace gantry::bench {
namespace {

namespace fs = std::filesystem;
using namespace network;

struct Timed {
  double seconds = 0;
  Bytes memory;
  std::string output;
};

Timed timed(const std::vector<std::string>& command) {
  const TemporaryFolder folder;
  const Exit exit = Process({command, current_environment(), folder.path(), folder / "log"}).wait();
  const std::string output = read_text(folder / "log", 1 << 30);
  if (!exit.ok()) throw Error("`{}` {}:\n{}", command[0], exit.describe(), output);
  return {to_seconds(exit.usage.cpu_time), exit.usage.memory, output};
}

Timed timed_replay(const fs::path& trace, const std::string& topology) {
  return timed({program_folder() / "gantry", "traffic", trace, "--topology", topology, "--json"});
}

/// The trace as actions of simgrid_peer.cc, with our routes and our collectives' messages.
class Script {
 public:
  Script(const Trace& trace, const Fabric& fabric) : trace_(trace), fabric_(fabric) {
    for (int index = 0; index < std::ssize(trace.records); ++index) add_record(index);
  }

  std::string text() const {
    return fmt::format("{} {} {} {} {}\n{}", trace_.ranks, fabric_.channels(),
                       fabric_.profile().bandwidth, fabric_.profile().latency, numbers_.size(),
                       lines_);
  }

 private:
  /// A message is known by its record, or by its receiver's part and its round.
  int number_of(int place, int round) {
    return numbers_.try_emplace({place, round}, numbers_.size()).first->second;
  }
  void wait(int rank, int message) { lines_ += fmt::format("w {} {}\n", rank, message); }

  void send(int from, int to, int message, std::int64_t bytes) {
    if (routed_.emplace(from, to).second) {
      std::vector<int> route;
      fabric_.find_route(from, to, route);
      lines_ += fmt::format("r {} {} {} {}\n", from, to, route.size(), fmt::join(route, " "));
    }
    lines_ += fmt::format("s {} {} {} {}\n", from, message, to, bytes);
  }

  void add_record(int index) {
    const Record& record = trace_.records[index];
    if (record.is_recalled)
      throw Error("The peer cannot follow the dependencies of {}.", trace_.name);
    if (record.after == Event::kReceived) wait(record.rank, number_of(record.cause, kNone));
    if (record.delay > 0) {
      lines_ += fmt::format("{} {} {}\n", record.after == Event::kStart ? 'u' : 'c', record.rank,
                            record.delay);
    }
    if (record.is_message()) send(record.rank, record.peer, number_of(index, kNone), record.bytes);
    if (!record.is_collective) return;
    const Collective& whole = trace_.collectives[trace_.parts[record.peer].collective];
    for (int i = 0; i < count_steps(trace_, record.peer); ++i) {
      const network::Step step = step_of(trace_, record.peer, i);
      if (step.to != kNone) {
        const int message = number_of(whole.first_part + step.to, step.round);
        send(record.rank, trace_.members_of(whole)[step.to], message, step.bytes);
        wait(record.rank, message);
      }
      if (step.receives) wait(record.rank, number_of(record.peer, step.round));
    }
  }

  const Trace& trace_;
  const Fabric& fabric_;
  std::map<std::pair<int, int>, int> numbers_;
  std::set<std::pair<int, int>> routed_;
  std::string lines_;
};

bool compare(const std::string& name, const fs::path& file, const std::string& spec,
             const TemporaryFolder& folder) {
  const Trace trace = read_vef(file);
  const Topology topology = make_topology(spec, trace.ranks);
  const Fabric fabric(topology, read_profile(kDefaultProfile),
                      map_ranks(topology, Mapping::kLinear, trace.ranks, 1));
  replace_text(folder / "script", Script(trace, fabric).text());
  const Timed peer = timed({folder / "peer", folder / "script", "--log=root.thres:error"});
  const Timed ours = timed_replay(file, spec);
  constexpr std::string_view kKey = "\"seconds\":";
  const double theirs = std::stod(peer.output),
               own = std::stod(ours.output.substr(ours.output.find(kKey) + kKey.size()));
  const double apart = std::abs(own / theirs - 1), factor = peer.seconds / ours.seconds;
  return verdict(
      fmt::format("{} on {}: {:.6g} s, SimGrid {:.6g} s, {:.3f}% apart; computed in {:.2f} s and "
                  "{:.2f} s, {:.1f}x",
                  name, spec, own, theirs, 100 * apart, ours.seconds, peer.seconds, factor),
      "within 5%, 5x", apart <= 0.05 && factor >= 5);
}

}  // namespace

bool against_simgrid(const fs::path& traces) {
  const char* source = std::getenv("GANTRY_SIMGRID_PEER");
  if (!source) throw Error("Run this as `./gantry bench simgrid`.");
  const TemporaryFolder folder;
  timed({"g++", "-std=c++17", "-O2", source, "-o", folder / "peer", "-lsimgrid"});
  bool met = true;
  for (const auto& [recipe, spec] : std::vector<std::pair<Synthetic, std::string>>{
           {{"stencil", 64, 100, 1 << 18, 1e-4, 0.2}, "torus:8x8"},
           {{"stencil", 256, 20, 1 << 18, 1e-4, 0.2}, "slim-tree:16,4,2"},
           {{"all-to-all", 32, 20, 1 << 16, 1e-4, 0.2}, "dragonfly:4,2,1"},
           {{"allreduce", 64, 10, 1 << 22, 1e-3, 0.2}, "fat-tree:4,3"},
           {{"master and workers", 64, 200, 1 << 20, 1e-3, 0.5}, "switch:64"}}) {
    write_vef(synthetic_trace(recipe), folder / "t.vef");
    met &= compare(fmt::format("{} of {}", recipe.pattern, recipe.ranks), folder / "t.vef", spec,
                   folder);
  }
  if (const fs::path resnet = traces / "vef/output_trace_resnet50.vef"; exists(resnet)) {
    met &= compare("ResNet-50", absolute(resnet), "mesh:2x2", folder);
  }
  return met;
}

bool traffic_scale(const fs::path&) {
  constexpr int kRanks = 1024, kRounds = 1630;  // Of six messages from each.
  const TemporaryFolder folder;
  const auto make = [&](const char* name, int rounds) {
    write_vef(synthetic_trace({"stencil", kRanks, rounds, 1 << 16, 1e-4, 0.1}), folder / name);
  };
  make("tenth.vef", kRounds / 10);
  const Duration start = own_cpu_time();
  const double rate =
      read_vef(folder / "tenth.vef").records.size() / to_seconds(own_cpu_time() - start);
  bool met = verdict(fmt::format("Reading: {:.1f} million records a second", rate / 1e6), "5",
                     rate >= 5e6);
  make("whole.vef", kRounds);
  // Forgets our own peak of memory, which a child would start with.
  std::ofstream("/proc/self/clear_refs") << 5;
  for (const char* spec : {"switch:1024", "torus:16x8x8", "fat-tree:32,2"}) {
    const Timed tenth = timed_replay(folder / "tenth.vef", spec),
                whole = timed_replay(folder / "whole.vef", spec);
    const double growth = whole.seconds / tenth.seconds;
    met &= verdict(fmt::format("10 million messages of a stencil on {}: {:.1f} s, {}, {:.1f} times "
                               "the time of a tenth",
                               spec, whole.seconds, format_size(whole.memory), growth),
                   "60 s, 2 GiB, 13 times",
                   whole.seconds <= 60 && whole.memory.count > 0 &&
                       whole.memory.count <= 2LL << 30 && growth <= 13);
  }
  return met;
}

}  // namespace gantry::bench
