#include "tests/cluster/slurm_cluster.h"

#include <csignal>
#include <set>

#include "core/base/error.h"
#include "tests/sshd/sshd.h"

namespace gantry::testing {
namespace {

// Slurm binds to the address of the host's name, or else to every address.
constexpr std::string_view kConfiguration = R"(ClusterName=test
SlurmctldHost={host}
SlurmctldPort={controller}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={folder}/munge
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/%n
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/%n.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
KillWait=2
SlurmdParameters=config_overrides
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
DefMemPerCPU=100
GresTypes=gpu
PreemptType=preempt/partition_prio
PreemptMode=REQUEUE
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
NodeName=DEFAULT CPUs=4 RealMemory=4000 Gres=gpu:2
NodeName=n1 NodeAddr={host} Port={first}
NodeName=n2 NodeAddr={host} Port={second}
PartitionName=main Nodes=ALL Default=YES MaxTime=60 PriorityTier=1
PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
PartitionName=closed Nodes=ALL State=DOWN
)";

}  // namespace

bool SlurmCluster::is_installed() {
  return succeeds("for name in munged slurmctld slurmd sbatch; do command -v $name; done");
}

SlurmCluster::SlurmCluster(const std::string& rules) {
  std::erase_if(environment_, [](const auto& entry) { return entry.first.starts_with("SLURM_"); });
  environment_["SLURM_CONF"] = configuration();
  const std::string folder = folder_.path();
  std::set<int> distinct;
  while (distinct.size() < 3) distinct.insert(free_port());
  const std::vector ports(distinct.begin(), distinct.end());
  replace_text(configuration(),
               fmt::format(kConfiguration, fmt::arg("folder", folder),
                           fmt::arg("host", run_line("uname -n | cut -d . -f 1")),
                           fmt::arg("user", run_line("id -un")), fmt::arg("controller", ports[0]),
                           fmt::arg("first", ports[1]), fmt::arg("second", ports[2])) +
                   (rules.empty() ? "" : "JobSubmitPlugins=lua\n"));
  replace_text(folder_ / "job_submit.lua", rules);
  // Slurm wants a GPU to be a device, and only looks at its number.
  std::filesystem::create_symlink("/dev/null", folder_ / "gpu0");
  std::filesystem::create_symlink("/dev/zero", folder_ / "gpu1");
  replace_text(folder_ / "gres.conf", fmt::format("Name=gpu File={}/gpu[0-1]\n", folder));

  shell("mkdir state; head -c 128 /dev/urandom > key");
  start("munged", {"munged", "--foreground", "--force", "--key-file=" + folder + "/key",
                   "--socket=" + folder + "/munge", "--pid-file=" + folder + "/munge.pid",
                   "--seed-file=" + folder + "/seed"});
  wait_until("[ -S munge ]");
  start_controller();
  for (const char* node : {"n1", "n2"}) start(node, {"slurmd", "-D", "-N", node});
  wait_until("[ $(scontrol show nodes | grep -c 'SlurmdStartTime=[0-9]') = 2 ]");
}

SlurmCluster::~SlurmCluster() {
  // A job's processes outlive slurmd, and are in groups of their own. Each step has a socket.
  try {
    if (!daemons_.contains("slurmctld")) start_controller();
    shell("scancel --user $(id -u)");
    wait_until("! find n1 n2 -type s | grep .");
  } catch (const Error& error) {
    fmt::print(stderr, "{}\n", error.what());
  }
}

std::string SlurmCluster::shell(const std::string& line) const {
  return run_line(fmt::format("cd '{}'; {}", folder_.path().string(), line), environment_);
}

void SlurmCluster::stop_controller() {
  // It saves its state on this signal.
  daemons_.at("slurmctld")->signal(SIGTERM);
  daemons_.extract("slurmctld").mapped()->wait();
}

void SlurmCluster::start_controller() {
  start("slurmctld", {"slurmctld", "-D"});
  wait_until("scontrol ping | grep -q UP");
}

void SlurmCluster::start(const std::string& name, std::vector<std::string> arguments) {
  daemons_[name] = std::make_unique<Process>(
      Launch{std::move(arguments), environment_, folder_.path(), folder_ / (name + ".log")});
}

void SlurmCluster::wait_until(const std::string& line) const {
  shell(
      fmt::format("until {{ {}; }} >wait.log 2>&1; do [ $((tries += 1)) -lt 600 ] || {{ tail "
                  "*.log; exit 1; }}; sleep 0.1; done",
                  line));
}

}  // namespace gantry::testing
