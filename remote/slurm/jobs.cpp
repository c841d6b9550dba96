#include "remote/slurm/jobs.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "remote/slurm/fields.h"
#include "remote/slurm/request.h"

namespace gantry::remote::slurm {
namespace {
using Nature = Complaint::Kind;

const std::map<std::string_view, std::string_view> kFates{
    {"BOOT_FAIL", "lost its node, which did not boot"},
    {"CANCELLED", "was cancelled"},
    {"COMPLETED", "ended"},
    {"DEADLINE", "passed its deadline"},
    {"FAILED", "failed"},
    {"NODE_FAIL", "lost its node"},
    {"OUT_OF_MEMORY", "ran out of memory"},
    {"PREEMPTED", "was pre-empted"},
    {"REQUEUED", "was requeued"},
    {"REQUEUE_FED", "was requeued"},
    {"REQUEUE_HOLD", "was requeued"},
    {"RESV_DEL_HOLD", "lost its reservation"},
    {"REVOKED", "moved to another cluster"},
    {"SPECIAL_EXIT", "was requeued"},
    {"TIMEOUT", "reached its time limit"}};

constexpr std::string_view
    kFixTime = "Lower `time` in the node's address.",
    kFixAccount = "Set `account` to one that may use the partition.",
    kFixQos = "Set `qos` to one that the account may use there.",
    kFixSize =
        "Change `cores`, `memory` or `gpus` in the node's address to what "
        "the partition allows a job.",
    kFixPath = "Give the address a login host that has Slurm's commands on its PATH.",
    kFixOutage = "`scontrol ping` shows whether the controller is up.";

struct Sign {
  std::string_view words;  ///< In lower case.
  std::string_view fix;
  Nature kind = Nature::kLasting;
};

/// Limits on one job, as reasons in the queue and in sbatch's complaints. Limits on all of a user's
/// or a group's jobs pass as those end.
const std::vector<Sign> kLastingReasons{
    {"partitiontimelimit", kFixTime},
    {"maxwallduration", kFixTime},
    {"minutesperjob", "Lower `time`, `cores` or `gpus` in the node's address."},
    {"perjob", kFixSize},
    {"pernode", kFixSize},
    {"qosmin", kFixSize},
    {"maxmemperlimit", kFixSize},
    {"badconstraints", kFixSize},
    {"accountnotallowed", kFixAccount},
    {"qosnotallowed", kFixQos}};

const std::vector<Sign> kComplaints{
    {"submitjob", "It is asked for again as other jobs end.", Nature::kLimit},
    {"jobs per hour", "It is asked for again later.", Nature::kLimit},
    {"rate limit", "It is asked for again later.", Nature::kPassing},
    {"submissions disabled", "It is asked for again later.", Nature::kLimit},
    {"connection", kFixOutage, Nature::kPassing},
    {"send failure", kFixOutage, Nature::kPassing},
    {"receive failure", kFixOutage, Nature::kPassing},
    {"unable to contact", kFixOutage, Nature::kPassing},
    {"socket timed out", kFixOutage, Nature::kPassing},
    {"zero bytes", kFixOutage, Nature::kPassing},
    {"standby mode", kFixOutage, Nature::kPassing},
    {"temporarily", kFixOutage, Nature::kPassing},
    {"queue full", kFixOutage, Nature::kPassing},
    {": not found", kFixPath},
    {"command not found", kFixPath},
    {"account or account", kFixAccount},
    {"invalid qos", kFixQos},
    {"time limit is invalid", kFixTime},
    {"partition", "Set `partition` to one that `sinfo` lists as up, and that you may use."},
    {"feature", "Set `constraint` to features that `sinfo -o %f` lists."},
    {"reservation", "Set `reservation` to one that `sinfo -T` lists."},
    {"node configuration", kFixSize},
    {"gres", kFixSize},
    {"memory", kFixSize},
    {"processors", kFixSize}};

const Sign* find_sign(const std::vector<Sign>& signs, std::string_view text) {
  const std::string lower = lower_case(text);
  const auto found = std::ranges::find_if(
      signs, [&](const Sign& sign) { return lower.find(sign.words) != std::string::npos; });
  return found == signs.end() ? nullptr : &*found;
}

/// The last few different lines, without the names of the commands that wrote them.
std::string words_in(std::string_view errors) {
  constexpr std::size_t kLines = 3, kLineBytes = 200;
  constexpr std::string_view kMark = "error: ";
  std::vector<std::string> lines;
  for (std::string_view line : fields_of(errors, '\n')) {
    if (const auto mark = line.find(kMark); mark != std::string_view::npos) {
      line.remove_prefix(mark + kMark.size());
    }
    if (line.ends_with('.')) line.remove_suffix(1);
    std::string words = printable(cut_to(line, kLineBytes));
    if (words.empty() || std::ranges::count(lines, words) > 0) continue;
    if (lines.size() == kLines) lines.erase(lines.begin());
    lines.push_back(std::move(words));
  }
  return lines.empty() ? "no reason was given" : fmt::to_string(fmt::join(lines, "; "));
}

}  // namespace

Job::Phase Job::phase() const {
  // After a failed launch, Slurm may requeue a job in spite of --no-requeue, and hold it for good.
  if (kFates.contains(state) || reason.ends_with("requeued held") ||
      reason == "JobHoldMaxRequeue") {
    return Phase::kEnded;
  }
  if (state == "COMPLETING" || state == "STAGE_OUT") return Phase::kEnding;
  if (state == "PENDING" || state == "EXPEDITING" || state == "CONFIGURING" || reason == "Prolog") {
    return Phase::kQueued;
  }
  // A suspended job keeps its processes. It, and any state of a later Slurm, is judged by whether
  // its agent answers.
  return Phase::kGranted;
}

bool Job::has_failed() const {
  return state == "FAILED" || state == "OUT_OF_MEMORY" || reason == "JobLaunchFailure";
}

std::string Job::fate() const {
  // Slurm shows a job that it has requeued as pending.
  return std::string(kFates.contains(state) ? kFates.at(state) : "was requeued");
}

std::optional<std::string> Job::fix() const {
  // What follows a reason's code is free text, with the names of nodes.
  const std::string code = reason.substr(0, reason.find_first_of(", "));
  const Sign* sign = state == "PENDING" ? find_sign(kLastingReasons, code) : nullptr;
  return sign ? std::optional(std::string(sign->fix)) : std::nullopt;
}

std::vector<Job> parse_jobs(std::string_view listing) {
  std::vector<Job> jobs;
  for (const std::string_view line : fields_of(listing, '\n')) {
    const std::vector<std::string_view> fields = fields_of(line, '|');
    if (const auto id = fields.size() < 4 ? std::nullopt : whole_number(fields[0])) {
      jobs.push_back(
          {*id, printable(fields[1]), printable(fields[3]), parse_slurm_time(fields[2])});
    }
  }
  return jobs;
}

std::optional<JobId> parse_job_id(std::string_view output) {
  std::optional<JobId> id;
  for (const std::string_view line : fields_of(output, '\n')) {
    if (const auto number = whole_number(line.substr(0, line.find(';')))) id = number;
  }
  return id;
}

Complaint read_complaint(std::string_view errors) {
  const Sign other{"", "Check the node's address against the cluster's rules."};
  const Sign* sign = find_sign(kLastingReasons, errors);
  if (!sign) sign = find_sign(kComplaints, errors);
  if (!sign) sign = &other;
  return {sign->kind, words_in(errors), std::string(sign->fix)};
}

}  // namespace gantry::remote::slurm
