#include "remote/slurm/cluster.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/run/identity.h"
#include "remote/build.h"

namespace gantry::remote::slurm {
namespace {
using namespace std::chrono_literals;

/// Slurm's own MessageTimeout is 10 s by default, and is tried several times.
constexpr Duration kPatience = 1min;
/// How long a job waits for its desktop to notice that it has started.
constexpr Duration kFirstWait = 2min;
constexpr std::size_t kNameDigits = 12;

/// Many sites put Slurm on the PATH only for login shells. And each command takes options from the
/// environment, which inside another job describes that job: only what finds the cluster, and a
/// profile's defaults for the options of an address, are kept.
constexpr std::string_view kPreamble = R"sh(umask 077
kept='SLURM_CONF SLURM_CONF_SERVER SLURM_SACK_SOCKET'
kept="$kept SBATCH_ACCOUNT SBATCH_CONSTRAINT SBATCH_PARTITION SBATCH_QOS SBATCH_RESERVATION"
kept="$kept SBATCH_WCKEY"
command -v sbatch >/dev/null || eval "$(bash -lc 'for name in $0; do
  [ -z "${!name}" ] || printf "export %s=%q\n" "$name" "${!name}" >&3
done' "PATH LD_LIBRARY_PATH $kept" 3>&1 >/dev/null 2>&1 </dev/null)"
for name in $(env | sed -n 's/^\(S[A-Z]*_[A-Za-z0-9_]*\)=.*/\1/p'); do
  case " $kept " in *" $name "*) continue ;; esac
  case $name in
    SLURM_* | SBATCH_* | SRUN_* | SQUEUE_* | SCANCEL_* | SCONTROL_* | SINFO_*) unset "$name" ;;
  esac
done
unset CUDA_VISIBLE_DEVICES
)sh";

/// A federation offers each job to all its clusters unless one is named, and the others need not
/// have the agent's folder. Elsewhere the option fails without an accounting database.
constexpr std::string_view kOwnCluster =
    R"sh($(scontrol show federation 2>/dev/null | sed -n 's/^Self: *\([^:]*\):.*/--clusters=\1/p'))sh";

constexpr std::string_view kOwn = R"sh(--user="$(id -u)")sh";

}  // namespace

Cluster::Cluster(const std::string& node, Request request, const std::string& desktop,
                 const std::stop_token& stop)
    : host_{node, request.address},
      job_name_("gantry-" + hash_of(desktop + '/' + host_.node).substr(0, kNameDigits)) {
  const std::string partitions =
      run("reading its partitions",
          fmt::format(
              R"(echo "{}$SBATCH_PARTITION"; sinfo --noheader --local --all --exact --format={})",
              kUsualPartitionMark, shell_word(kPartitionFormat)),
          stop, true);
  try {
    request_ = fitted(std::move(request), partitions);
  } catch (const Refusal& refusal) {
    throw Refusal("Node `{}`: checking the request failed. {}", host_.node, refusal.what());
  }
  deployment_ = deploy(host_, stop);
}

void Cluster::test(const std::stop_token& stop) const {
  run("checking a job with `sbatch --test-only`", sbatch("--test-only"), stop, true);
}

JobId Cluster::submit(const std::stop_token& stop) const {
  const std::string output = run("submitting a job", sbatch("--parsable"), stop, true);
  if (const auto id = parse_job_id(output)) return *id;
  throw Refusal(
      "Node `{}`: submitting a job failed (`sbatch --parsable` printed no job id). Put Slurm's own "
      "sbatch first on the PATH there.",
      host_.node);
}

std::vector<Job> Cluster::list(const std::stop_token& stop) const {
  return parse_jobs(
      run("listing its jobs",
          fmt::format("squeue --noheader --local --all --states=all {} --name={} --format={}", kOwn,
                      job_name_, shell_word(kJobFormat)),
          stop));
}

std::string Cluster::clear(JobId job, const std::stop_token& stop) const {
  const std::string id = std::to_string(job);
  const std::string log =
      run("giving an allocation back",
          fmt::format("scancel --quiet {0} || exit; tail -n 2 {1}; rm -rf {1} {2}; true", id,
                      log_of(id), folder_of(id)),
          stop);
  std::string words(trimmed(log));
  std::ranges::replace(words, '\n', ' ');
  return printable(words);
}

void Cluster::clear_all(const std::stop_token& stop) const {
  run("giving its allocations back",
      fmt::format("scancel --quiet {} --name={} || exit; rm -rf {} {}; true", kOwn, job_name_,
                  log_of("*"), folder_of("*")),
      stop);
}

std::unique_ptr<Stream> Cluster::attach(JobId job, std::shared_ptr<Meter> meter,
                                        const std::stop_token& stop, std::string_view verb) const {
  Host host = host_;
  host.meter = std::move(meter);
  // Without --unbuffered, Slurm holds output back until a line ends. A site's default binding would
  // keep a step of one task, and all that it starts, to one core. Before 22.05, --overlap shared
  // neither memory, which --mem=0 does, nor GPUs, which a mere relay therefore leaves alone.
  return host.open(
      fmt::format("{}exec srun --jobid={} --job-name=gantry --overlap --nodes=1 --ntasks=1 --mem=0 "
                  "{}--cpu-bind=none --mpi=none --unbuffered --quiet --chdir=/ {} {} --folder {}",
                  kPreamble, job, verb == "attach" ? "--gres=none " : "",
                  shell_word(deployment_.agent.string()), verb, folder_of(std::to_string(job))),
      stop);
}

std::string Cluster::run(std::string_view step, const std::string& script,
                         const std::stop_token& stop, bool may_refuse) const {
  const Answer answer = host_.run(std::string(kPreamble) + script, kPatience, stop);
  if (answer.ending.code == 0) return answer.output;
  const Complaint complaint = read_complaint(answer.ending.errors);
  const std::string message = fmt::format("Node `{}`: {} failed ({}). {}", host_.node, step,
                                          complaint.words, complaint.fix);
  // This is ssh's own code, for a connection that broke.
  constexpr int kBroken = 255;
  if (complaint.kind == Complaint::Kind::kLimit) throw SubmissionLimit("{}", message);
  if (!may_refuse || complaint.kind == Complaint::Kind::kPassing || answer.ending.code == kBroken) {
    throw Error("{}", message);
  }
  throw Refusal("{}", message);
}

std::string Cluster::sbatch(std::string_view option) const {
  // The node asks for a new job itself, if it still needs one.
  std::string line = fmt::format(
      "printf %s {} | sbatch {} {} --no-requeue --job-name={} --chdir={} --output={}-%j.log",
      shell_word(job_script()), option, kOwnCluster, job_name_,
      shell_word(deployment_.folder.string()), job_name_);
  for (const std::string& word : sbatch_options(request_)) line += ' ' + shell_word(word);
  return line;
}

std::string Cluster::job_script() const {
  // A shell that died of SIGTERM would end the job before the agent has removed its files.
  return fmt::format(
      R"sh(#!/bin/sh
[ "${{SLURM_RESTART_COUNT:-0}}" = 0 ] || exit 0
trap : TERM
export CUDA_VISIBLE_DEVICES="${{CUDA_VISIBLE_DEVICES-}}"
cores=${{SLURM_CPUS_ON_NODE:-1}}
memory=${{SLURM_MEM_PER_NODE:-$((${{SLURM_MEM_PER_CPU:-0}} * cores))}}
set -- --cores "$cores" --idle {idle} --session-life {linger}
[ "$memory" -le 1 ] || set -- "$@" --memory "$((memory * {percent} / 100))MiB"
{agent} serve --folder {folder} "$@"
code=$?
rm -rf {folder}
if [ $code = 0 ]; then rm -f {log}; else echo "The agent exited with code $code."; fi
exit $code
)sh",
      fmt::arg("idle", std::min(kFirstWait, request_.linger) / 1s),
      fmt::arg("linger", request_.linger / 1s), fmt::arg("percent", kUsableMemoryPercent),
      fmt::arg("agent", shell_word(deployment_.agent.string())),
      fmt::arg("folder", folder_of("$SLURM_JOB_ID")), fmt::arg("log", log_of("$SLURM_JOB_ID")));
}

std::string Cluster::folder_of(std::string_view job) const {
  return fmt::format("{}/{}{}-{}", shell_word(deployment_.folder.string()), kMachinePrefix,
                     job_name_, job);
}

std::string Cluster::log_of(std::string_view job) const {
  return fmt::format("{}/{}-{}.log", shell_word(deployment_.folder.string()), job_name_, job);
}

}  // namespace gantry::remote::slurm
