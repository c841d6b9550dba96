#include "remote/slurm/node.h"

#include <condition_variable>
#include <thread>

#include "remote/slurm/keeper.h"
#include "remote/ssh/ssh_node.h"

namespace gantry::remote::slurm {
namespace {

constexpr std::chrono::milliseconds kNodeTick{100};
/// Slurm does not know a GPU's memory. This stands in until a job has seen it.
constexpr Bytes kAssumedGpuMemory{std::int64_t{16} << 30};

/// Runs a `Keeper` on a thread, so that the engine never waits for the cluster.
class SlurmNode final : public RemoteNode {
 public:
  SlurmNode(const KnownNode& node, const std::string& desktop)
      : thread_(std::bind_front(&SlurmNode::keep, this), node.node.name,
                parse_request(node.address), desktop) {}

  NodeNews exchange(const Appetite& appetite) override {
    const std::scoped_lock lock(mutex_);
    appetite_ = appetite;
    NodeNews news{{}, {}, std::exchange(notices_, {}), has_given_up_};
    for (const auto& allocation : allocations_) {
      std::ranges::move(allocation->take_crossings(), std::back_inserter(news.crossings));
      if (allocation->agent().was_reached() &&
          allocation->state().health != MachineState::Health::kGone) {
        news.machines.push_back(allocation);
      }
    }
    return news;
  }

 private:
  void keep(const std::stop_token& stop, const std::string& node, const Request& request,
            const std::string& desktop) {
    Keeper keeper(node, request, desktop, [this](std::string notice) {
      const std::scoped_lock lock(mutex_);
      notices_.push_back(std::move(notice));
    });
    std::condition_variable_any never;
    for (Appetite appetite; !stop.stop_requested();) {
      keeper.step(appetite, stop);
      std::unique_lock lock(mutex_);
      allocations_ = keeper.allocations();
      has_given_up_ = keeper.has_given_up();
      never.wait_for(lock, stop, kNodeTick, [] { return false; });
      appetite = appetite_;
    }
  }

  std::mutex mutex_;
  Appetite appetite_;
  std::vector<std::shared_ptr<Allocation>> allocations_;
  std::vector<std::string> notices_;
  bool has_given_up_ = false;
  std::jthread thread_;
};

}  // namespace

Address parse(const std::string& address) { return parse_request(address).address; }

std::unique_ptr<RemoteNode> connect(const KnownNode& node, const std::string& desktop) {
  return std::make_unique<SlurmNode>(node, desktop);
}

std::unique_ptr<Stream> open_host(const KnownNode& node, const std::string& desktop,
                                  const std::string& machine, std::shared_ptr<Meter> meter,
                                  const std::stop_token& stop) {
  const JobId job = std::stoll(machine.substr(machine.find('/') + 1));
  return Cluster(node.node.name, parse_request(node.address), desktop, stop)
      .attach(job, std::move(meter), stop, "host");
}

NodeReport survey(const KnownNode& known, const std::stop_token& stop) {
  const Cluster cluster(known.node.name, parse_request(known.address), "", stop);
  cluster.test(stop);
  const Request& request = cluster.request();
  const Limits& limits = request.address.limits;
  // No task runs on the login host, so nothing of Gantry's should go on running there.
  NodeReport report{survey_host(cluster.host(), true, stop).known};
  Node& node = report.known.node;
  node.cores = *limits.cores;
  if (limits.memory) node.memory = {limits.memory->count * kUsableMemoryPercent / 100};
  node.gpus.assign(request.gpus, {"", request.gpu_type.empty() ? "GPU" : request.gpu_type,
                                  limits.gpu_memory.value_or(kAssumedGpuMemory)});
  report.known.spare_gpus.clear();
  report.known.time_limit = request.time;
  report.remarks.push_back(
      fmt::format("That is one allocation, for {}. A run asks Slurm for up to {} as it needs them.",
                  format_duration(*request.time), request.allocations));
  if (request.gpus > 0 && !limits.gpu_memory) {
    report.remarks.emplace_back(
        "The GPU memory is assumed, and is measured in each allocation. `gpu_memory` in the "
        "address states it.");
  }
  return report;
}

void release(const KnownNode& node, const std::string& desktop, const std::stop_token& stop) {
  Cluster(node.node.name, parse_request(node.address), desktop, stop).clear_all(stop);
}

}  // namespace gantry::remote::slurm
