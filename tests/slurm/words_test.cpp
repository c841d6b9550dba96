// The addresses that users write and the text that Slurm prints. The expected values are from
// sbatch(1), squeue(1) the output of Slurm 22.05, and the texts in the source of 26.05.
#include <gmock/gmock.h>

#include "remote/slurm/jobs.h"
#include "remote/slurm/request.h"
#include "tests/support/checks.h"
#include "tests/support/seeded.h"

namespace gantry::remote::slurm {
namespace {
using namespace std::chrono_literals;
using ::testing::Contains;
using ::testing::ElementsAre;
using testing::fails_with;
using ::testing::HasSubstr;
using ::testing::IsSupersetOf;

constexpr std::string_view kPartitions = R"(Welcome to the cluster!
short*|30:00|4|6000|(null)
mixed|2-00:00:00|128|512000|(null)
mixed|2-00:00:00|6|96000|gpu:a100:4(S:0-1)
plain|infinite|2|1|(null)
)";

std::vector<std::string> options_for(std::string_view address) {
  return sbatch_options(fitted(parse_request(address), kPartitions));
}

TEST(SlurmRequest, BecomesOptionsOfSbatch) {
  EXPECT_THAT(
      options_for("slurm://ada@login:2200?partition=mixed&account=lab&qos=high&gpus=a100:2"
                  "&cores=5&memory=1.5GB&time=90min"),
      ElementsAre("--nodes=1", "--ntasks=1", "--cpus-per-task=5", "--time=90", "--mem=1431M",
                  "--gres=gpu:a100:2", "--account=lab", "--partition=mixed", "--qos=high"));
}

TEST(SlurmRequest, TakesThePartitionAsThePath) {
  for (const char* address : {"slurm:///mixed", "slurm://login/mixed/", "slurm://login:22/mixed?",
                              "slurm://ada@login/mixed?folder=/a/b"}) {
    EXPECT_EQ(parse_request(address).partition(), "mixed") << address;
  }
  EXPECT_EQ(parse_request("slurm://login/?folder=/a/b").partition(), "");
}

TEST(SlurmRequest, HasDefaultsThatThePartitionCanGrant) {
  EXPECT_THAT(options_for("slurm://"),
              IsSupersetOf({"--cpus-per-task=4", "--time=30", "--mem=6000M"}));
  EXPECT_THAT(options_for("slurm:///mixed"),
              IsSupersetOf({"--cpus-per-task=8", "--time=240", "--mem=16384M"}));
  EXPECT_THAT(options_for("slurm:///mixed?gpus=1"), Contains("--cpus-per-task=6"));
  EXPECT_THAT(options_for("slurm:///plain"), Not(Contains(HasSubstr("--mem"))));
}

TEST(SlurmRequest, FitsThePartitionOfTheEnvironmentUnlessItNamesOne) {
  const std::string listing = "SBATCH_PARTITION=mixed\n" + std::string(kPartitions);
  EXPECT_THAT(sbatch_options(fitted(parse_request("slurm://"), listing)),
              IsSupersetOf({"--partition=mixed", "--time=240"}));
  EXPECT_THAT(sbatch_options(fitted(parse_request("slurm:///short"), listing)),
              IsSupersetOf({"--partition=short", "--time=30"}));
}

TEST(SlurmRequest, RefusesATimeThatSlurmWouldQueueForever) {
  EXPECT_THAT([] { options_for("slurm://?time=31"); }, fails_with("30 min", "Lower `time`"));
  EXPECT_THAT(options_for("slurm:///short,mixed?time=31"), Contains("--time=31"));
}

TEST(SlurmRequest, NamesAWrongOption) {
  for (const std::string option : {"gpus=-1", "gpus=two", "gpus=a100:", "time=0", "time=soon",
                                   "time=1:2:3:4", "allocations=0", "allocations=99999999999"}) {
    EXPECT_THAT([&] { parse_request("slurm://?" + option); }, fails_with(option));
  }
  EXPECT_THAT([] { parse_request("slurm://?partiton=a"); }, fails_with("partition"));
}

TEST(SlurmTime, HasTheSixFormsOfSbatch) {
  EXPECT_EQ(parse_slurm_time("90"), 90min);
  EXPECT_EQ(parse_slurm_time("9:59"), 9min + 59s);
  EXPECT_EQ(parse_slurm_time("1:40:05"), 1h + 40min + 5s);
  EXPECT_EQ(parse_slurm_time("2-12"), 60h);
  EXPECT_EQ(parse_slurm_time("1-00:30"), 24h + 30min);
  EXPECT_EQ(parse_slurm_time("1-02:03:04"), 26h + 3min + 4s);
  for (const char* other : {"UNLIMITED", "INVALID", "NOT_SET", "", "-5", "1-", "4h"}) {
    EXPECT_EQ(parse_slurm_time(other), std::nullopt) << other;
  }
}

TEST(SlurmJobs, AreReadPastABanner) {
  const std::vector<Job> jobs = parse_jobs(
      "CLUSTER: test\n13|RUNNING|9:59|None\n"
      "14|PENDING|UNLIMITED|ReqNodeNotAvail, UnavailableNodes:n[1-2]\n");
  ASSERT_EQ(jobs.size(), 2U);
  EXPECT_EQ(jobs[0].id, 13);
  EXPECT_EQ(jobs[0].left, 599s);
  EXPECT_EQ(jobs[1].reason, "ReqNodeNotAvail, UnavailableNodes:n[1-2]");
  EXPECT_EQ(parse_job_id("Charged to lab 7\n4711;cluster\n"), 4711);
  EXPECT_EQ(parse_job_id("Submitted\n"), std::nullopt);
}

TEST(SlurmJobs, HaveAPhaseForEveryStateInTheManual) {
  using enum Job::Phase;
  const std::map<Job::Phase, std::vector<std::string>> states{
      {kQueued, {"PENDING", "EXPEDITING", "CONFIGURING"}},
      {kGranted, {"RUNNING", "RESIZING", "SIGNALING", "STOPPED", "SUSPENDED"}},
      {kEnding, {"COMPLETING", "STAGE_OUT"}},
      {kEnded,
       {"BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE", "FAILED", "NODE_FAIL", "OUT_OF_MEMORY",
        "PREEMPTED", "RESV_DEL_HOLD", "REQUEUE_FED", "REQUEUE_HOLD", "REQUEUED", "REVOKED",
        "SPECIAL_EXIT", "TIMEOUT"}}};
  for (const auto& [phase, names] : states) {
    for (const std::string& name : names) EXPECT_EQ((Job{1, name}.phase()), phase) << name;
  }
  EXPECT_EQ((Job{1, "RUNNING", "Prolog"}.phase()), kQueued);
  for (const char* held : {"launch failed requeued held", "JobHoldMaxRequeue"}) {
    EXPECT_EQ((Job{1, "PENDING", held}.phase()), kEnded) << held;
  }
}

TEST(SlurmJobs, AreHopelessOnlyForALimitOnOneJob) {
  for (const char* reason : {"PartitionTimeLimit", "QOSMaxWallDurationPerJobLimit", "QOSMinGRES",
                             "AssocMaxCpuPerNode", "QOSMaxGRESPerJob", "AccountNotAllowed"}) {
    EXPECT_TRUE((Job{1, "PENDING", reason}.fix())) << reason;
  }
  for (const char* reason :
       {"Priority", "Resources", "QOSMaxJobsPerUserLimit", "QOSMaxGRESPerUser",
        "QOSMaxNodePerUserLimit", "AssocGrpCPUMinutesLimit", "PartitionDown", "JobHeldAdmin",
        "ReqNodeNotAvail, Reserved for maintenance", "InvalidAccount", "MaxCpuRunMinsPerUser",
        "ReqNodeNotAvail, UnavailableNodes:supernode1"}) {
    EXPECT_FALSE((Job{1, "PENDING", reason}.fix())) << reason;
  }
}

TEST(SlurmComplaints, TellWhatPassesFromWhatLasts) {
  using enum Complaint::Kind;
  const std::string failed = "sbatch: error: Batch job submission failed: ";
  const std::string policy =
      failed +
      "Job violates accounting/QOS policy (job submit limit, user's size and/or time limits)";
  const std::vector<std::tuple<std::string, Complaint::Kind, std::string>> cases{
      {"sbatch: error: QOSMaxSubmitJobPerUserLimit\n" + policy, kLimit, "as other jobs end"},
      {"sbatch: error: AssocGrpSubmitJobsLimit\n" + policy, kLimit, "as other jobs end"},
      {"sbatch: error: QOSMaxWallDurationPerJobLimit\n" + policy, kLasting, "`time`"},
      {"sbatch: error: QOSMinGRES\n" + policy, kLasting, "`gpus`"},
      {failed + "Socket timed out on send/recv operation", kPassing, "scontrol ping"},
      {failed + "Resource temporarily unavailable", kPassing, "scontrol ping"},
      {failed + "Invalid account or account/partition combination specified", kLasting,
       "`account`"},
      {failed + "Invalid qos specification", kLasting, "`qos`"},
      {"sbatch: error: AssocMaxCpuMinutesPerJobLimit\n" + policy, kLasting, "`time`"},
      {failed + "Rate limit exceeded, please retry later", kPassing, "again later"},
      {failed + "System submissions disabled", kLimit, "again later"},
      {failed + "Communication connection failure", kPassing, "scontrol ping"},
      {failed + "Connection timed out reading", kPassing, "scontrol ping"},
      {failed + "Message receive failure", kPassing, "scontrol ping"},
      {"sbatch: error: Project not found\n" + failed + "Invalid qos specification", kLasting,
       "`qos`"},
      {"sh: line 12: sinfo: command not found", kLasting, "login host"},
      {"sh: 12: sinfo: not found", kLasting, "login host"}};
  for (const auto& [errors, kind, fix] : cases) {
    EXPECT_EQ(read_complaint(errors).kind, kind) << errors;
    EXPECT_THAT(read_complaint(errors).fix, HasSubstr(fix)) << errors;
  }
  EXPECT_EQ(read_complaint("sbatch: error: Ask \x1b[1mBob.\n\nfailure\n").words,
            "Ask ?[1mBob; failure");
}

TEST(SlurmText, OfAnyKindGivesAValueOrAnError) {
  const auto pieces = rc::gen::container<std::vector<std::string>>(rc::gen::element<std::string>(
      "|", "\n", "-", ":", "*", "/", "?", "0", "7", "4294967295", "gpu", "time=", " ", "error: "));
  testing::check_property([&] {
    std::string text;
    for (const std::string& piece : *pieces) text += piece;
    RC_ASSERT(parse_slurm_time(text).value_or(0s) >= 0s);
    for (const Job& job : parse_jobs(text)) RC_ASSERT(job.id >= 0);
    RC_ASSERT(!read_complaint(text).words.empty());
    RC_ASSERT(fitted({}, text).address.limits.cores > 0);
    try {
      RC_ASSERT(parse_request("slurm://" + text).time.value_or(1min) >= 1min);
    } catch (const Error& error) {
      RC_ASSERT(*error.what() != 0);
    }
  });
}

}  // namespace
}  // namespace gantry::remote::slurm
