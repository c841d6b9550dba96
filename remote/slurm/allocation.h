// The machine of a running job. It adds to the agent's when the job ends, and how long it has
// idled.
#pragma once

#include <memory>
#include <mutex>
#include <set>

#include "remote/client/agent_machine.h"
#include "remote/slurm/cluster.h"
#include "remote/slurm/sizing.h"

namespace gantry::remote::slurm {

class Allocation final : public Machine {
 public:
  /// Starts to connect.
  Allocation(const std::shared_ptr<const Cluster>& cluster, const std::string& node, JobId job);

  MachineState state() override;
  void send(Holder holder, const std::vector<Cargo>& files, const std::stop_token& stop) override;
  void fetch(const std::vector<Cargo>& files, const std::stop_token& stop) override;
  RemoteResult run(const RemoteTask& task,
                   const std::function<void(Moment start, const Usage&)>& watch,
                   const std::stop_token& stop) override;
  void forget(Holder holder) override;
  /// The result must not outlive this.
  std::shared_ptr<void> keep() override;

  AgentMachine& agent() { return *agent_; }
  std::vector<Crossing> take_crossings() { return meter_->take(name_); }
  /// Slurm gives the time that is left, so that the two clocks need not agree.
  void set_closing(Moment closes);
  bool has_run_a_task();
  Holding holding();

 private:
  class Use;

  JobId job_;
  std::string name_;
  std::shared_ptr<Meter> meter_ = std::make_shared<Meter>();
  std::shared_ptr<AgentMachine> agent_;

  std::mutex mutex_;
  std::optional<Moment> closes_, last_use_;
  int uses_ = 0;
  std::set<Holder> holders_;
  bool has_run_a_task_ = false;
};

}  // namespace gantry::remote::slurm
