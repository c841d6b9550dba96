#include "remote/slurm/allocation.h"

#include <thread>

namespace gantry::remote::slurm {
namespace {
using Health = MachineState::Health;

/// How long an agent must outlive a task for the failure to be the task's own.
constexpr std::chrono::seconds kDoubt{2};
constexpr std::chrono::milliseconds kAllocationGlance{50};

/// Slurm signals all of a job's processes at once, so a task may be seen to die before its job.
bool goes_on(Machine& machine, const std::stop_token& stop) {
  for (const Moment start = now();; std::this_thread::sleep_for(kAllocationGlance)) {
    const Health health = machine.state().health;
    if (health == Health::kGone || stop.stop_requested()) return false;
    if (health == Health::kUp && since(start) > kDoubt) return true;
  }
}

}  // namespace

class Allocation::Use {
 public:
  explicit Use(Allocation& allocation) : allocation_(allocation) { count(1); }
  ~Use() { count(-1); }

 private:
  void count(int change) {
    const std::scoped_lock lock(allocation_.mutex_);
    allocation_.uses_ += change;
    allocation_.last_use_ = now();
  }

  Allocation& allocation_;
};

Allocation::Allocation(const std::shared_ptr<const Cluster>& cluster, const std::string& node,
                       JobId job)
    : job_(job), name_(fmt::format("{}/{}", node, job)) {
  const Request& request = cluster->request();
  MachineOptions options{name_, name_, request.address, request.linger, request.linger};
  // The agent has what was granted, which may be more than was asked for.
  options.address.limits.cores.reset();
  options.address.limits.memory.reset();
  agent_ = make_machine(options, [cluster, job, meter = meter_](const std::stop_token& stop) {
    return cluster->attach(job, meter, stop);
  });
}

MachineState Allocation::state() {
  MachineState state = agent_->state();
  const std::scoped_lock lock(mutex_);
  state.closes = closes_;
  return state;
}

void Allocation::send(Holder holder, const std::vector<Cargo>& files, const std::stop_token& stop) {
  const Use use(*this);
  agent_->send(holder, files, stop);
}

void Allocation::fetch(const std::vector<Cargo>& files, const std::stop_token& stop) {
  const Use use(*this);
  agent_->fetch(files, stop);
}

RemoteResult Allocation::run(const RemoteTask& task,
                             const std::function<void(Moment start, const Usage&)>& watch,
                             const std::stop_token& stop) {
  const Use use(*this);
  {
    const std::scoped_lock lock(mutex_);
    holders_.insert(task.holder);
    has_run_a_task_ = true;
  }
  try {
    RemoteResult result = agent_->run(task, watch, stop);
    if (result.result.outcome == Outcome::kDone || goes_on(*agent_, stop)) return result;
  } catch (const MachineFault&) {
    // The engine holds it against the node unless the machine is gone by then.
    if (goes_on(*agent_, stop)) throw;
  }
  throw MachineFault("Node `{}`: running a task failed, since its job ended.", name_);
}

void Allocation::forget(Holder holder) {
  agent_->forget(holder);
  const std::scoped_lock lock(mutex_);
  holders_.erase(holder);
}

std::shared_ptr<void> Allocation::keep() {
  auto use = std::make_shared<Use>(*this);
  const std::scoped_lock lock(mutex_);
  has_run_a_task_ = true;
  return use;
}

void Allocation::set_closing(Moment closes) {
  const std::scoped_lock lock(mutex_);
  closes_ = closes;
}

bool Allocation::has_run_a_task() {
  const std::scoped_lock lock(mutex_);
  return has_run_a_task_;
}

Holding Allocation::holding() {
  if (!agent_->was_reached()) return {job_};
  const std::scoped_lock lock(mutex_);
  if (!last_use_) last_use_ = now();
  return {job_, closes_ ? -since(*closes_) : Duration::max(),
          uses_ > 0 ? Duration() : since(*last_use_), !holders_.empty()};
}

}  // namespace gantry::remote::slurm
