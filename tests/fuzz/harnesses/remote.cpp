// How people name nodes and networks, and what Slurm and the agents answer.
#include "core/cost/replay.h"
#include "core/network/policy.h"
#include "core/network/topology.h"
#include "remote/mpi/wire/records.h"
#include "remote/protocol/messages.h"
#include "remote/slurm/jobs.h"
#include "remote/slurm/request.h"
#include "remote/ssh/ssh_node.h"
#include "tests/fuzz/harnesses/harnesses.h"

namespace gantry::fuzz {
namespace {
namespace slurm = remote::slurm;

void check_address(const remote::Address& address) {
  for (const std::string& word : {address.user, address.host}) {
    require(!word.starts_with('-') && word.find_first_of(" \n;'\"$`") == word.npos,
            "a name is neither an option nor shell code");
  }
}

void check_network(const network::Topology& topology) {
  std::vector<int> path;
  if (topology.nodes > 1) topology.find_path(0, topology.nodes - 1, path);
  for (const int vertex : path) {
    require(vertex >= topology.nodes && vertex < std::ssize(topology.vertices),
            "a path is made of switches");
  }
}

void check_parcels(const std::vector<gantry::Parcel>& parcels) {
  for (const auto& parcel : parcels) {
    require(is_within(("/task" / parcel.name).lexically_normal(), "/task"),
            "a file stays in its task's folder");
  }
}

void read_remote(const std::string& bytes) {
  const std::string text = after_letter(bytes);
  switch (bytes[0]) {
    case 'a':
      return check_address(remote::parse_ssh_address(text));
    case 's': {
      const slurm::Request request = slurm::parse_request(text);
      slurm::sbatch_options(slurm::fitted(request, ""));
      return check_address(request.address);
    }
    case 'q':
      for (const slurm::Job& job : slurm::parse_jobs(text)) job.fate();
      slurm::parse_job_id(text);
      slurm::read_complaint(text);
      return require(slurm::fitted({}, text).address.limits.cores > 0, "a job has a core");
    case 'n':
      return check_network(network::make_topology(text, 8));
    case 'p':
      return require(network::parse_power_policy(text).setting.value_or(0) >= 0,
                     "no setting is negative");
    case 'l':
      return require(cost::parse_link(text).latency >= 0, "no latency is negative");
    case 't':
      return check_parcels(remote::read(remote::parse<wire::Task>({text})).shown);
    case 'r':
      return check_parcels(remote::read(remote::parse<wire::Result>({text}), {"a"}).made);
    case 'w':
      return require(remote::read(remote::parse<wire::Welcome>({text})).cores > 0,
                     "a node has a core");
    case 'o':
      mpi::decode_order(text);
      return;
    default:
      mpi::decode_report(text);
  }
}

Seeds remote_seeds() {
  const gantry::Parcel parcel{"a/b", std::string(32, 'a'), {5}};
  wire::Task task;
  remote::write({.action = {.command = {"true"}}, .shown = {parcel}, .input = "d"}, task);
  wire::Result result;
  remote::write(RemoteResult{.made = {parcel}}, result);
  wire::Welcome welcome;
  remote::write(Node{.cores = 2, .memory = mebibytes(512)}, welcome);
  std::string order = "o", report = "m";
  mpi::encode(mpi::order::Recall{{1, 2}}, order);
  mpi::encode(mpi::Report{.yielded = {3}}, report);
  return {"assh://ada@box:22?cores=2&memory=4GiB&shared=/data%20set",
          "sslurm://login?partition=gpu&gpus=a100:2&time=1-02:00:00&allocations=2",
          "q12|RUNNING|1-02:03:04|None\nmain*|2:00:00|32+|64000|gpu:a100:4(S:0-1)\n",
          "ntorus:4x4",
          "nfat-tree",
          "ndragonfly",
          "ptimer:50us",
          "l10Gbit/s:50us",
          "t" + task.SerializeAsString(),
          "r" + result.SerializeAsString(),
          "w" + welcome.SerializeAsString(),
          order,
          report};
}

}  // namespace

Harness remote_harness() { return {"remote", read_remote, remote_seeds}; }

}  // namespace gantry::fuzz
