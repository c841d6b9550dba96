// The real `gantry` on a real Slurm.
#include <csignal>

#include "tests/cluster/gated_cohort.h"
#include "tests/cluster/slurm_cluster.h"
#include "tests/sshd/sshd.h"

namespace gantry::testing {
namespace {
namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

/// A site's script for each submission. Its first call is that of `node add`.
std::string rules(const std::string& lua) {
  return "calls = 0\nfunction slurm_job_modify() return 0 end\n"
         "function slurm_job_submit(job) calls = calls + 1 " +
         lua + " return 0 end";
}

bool says(const Job& run, const std::string& words) {
  return eventually([&] { return read_text(run.err).find(words) != std::string::npos; });
}

class Slurm : public GatedCohort {
 protected:
  void SetUp() override {
    if (!SlurmCluster::is_installed()) GTEST_SKIP() << "Slurm and munge are not installed.";
  }

  void start_cluster(const std::string& script = "") {
    cluster = std::make_unique<SlurmCluster>(script);
    environment["SLURM_CONF"] = cluster->configuration();
  }
  void add(const std::string& address) {
    if (!cluster) start_cluster();
    const Ending ending = add_node("hpc", address);
    EXPECT_EQ(ending.code, 0) << ending.err;
  }
  /// A line for each of Gantry's jobs that has one of these states.
  std::string jobs(const std::string& states, const std::string& format = "%i") const {
    return cluster->shell(fmt::format(
        "squeue -h -S i -t {} -o '%j {}' | sed -n 's/^gantry-[0-9a-f]* //p'", states, format));
  }
  bool has_job_files() const {
    return std::ranges::any_of(fs::directory_iterator(folder / "nodes/hpc"), [](const auto& entry) {
      return !entry.path().filename().string().starts_with("gantry-build-");
    });
  }
  void expect_nothing_left() const {
    EXPECT_TRUE(eventually([&] { return jobs("PD,R,S,CG").empty() && !has_job_files(); }));
  }
  /// Gantry then runs `script` for Slurm's command `name`, and it finds Slurm's own on its PATH.
  void wrap(const std::string& name, const std::string& script) {
    if (!fs::exists(folder / "bin")) environment["PATH"].insert(0, (folder / "bin:").string());
    write("bin/" + name, "#!/bin/sh\nPATH=${PATH#*:}\n" + script);
    fs::permissions(folder / "bin" / name, fs::perms::owner_all);
  }
  /// Lets `line` strike $job while two tasks run in it. The run must tell its `fate`.
  void survive(const std::string& line, const std::string& fate, const std::string& options = "") {
    add("slurm://?cores=2&allocations=1" + options);
    const Job run = start_cohort(3, {"hpc"});
    EXPECT_TRUE(eventually([&] { return arrivals() == 2; }));
    cluster->shell(fmt::format("job={}; node={}; {}", jobs("R"), jobs("R", "%N"), line));
    EXPECT_TRUE(eventually([&] { return arrivals() >= 4; })) << read_text(run.err);
    EXPECT_TRUE(says(run, fate)) << read_text(run.err);
    open_gate();
    expect_all_right(run);
    expect_nothing_left();
  }

  std::unique_ptr<SlurmCluster> cluster;
};

TEST_F(Slurm, PacksTasksIntoWhatWasGrantedAndGivesItBack) {
  // As inside another job, or from a profile.
  environment.insert({{"SLURM_JOB_ID", "999"},
                      {"SLURM_NTASKS", "7"},
                      {"SLURM_LABELIO", "1"},
                      {"SBATCH_ARRAY_INX", "1-3"},
                      {"SBATCH_WAIT", "1"},
                      {"SQUEUE_PARTITION", "closed"},
                      {"SCANCEL_STATE", "suspended"}});
  add("slurm:///main?cores=3&memory=1GiB&time=20&allocations=1");
  EXPECT_EQ(jobs("all"), "");
  const Job run = start_cohort(7, {"hpc"});
  ASSERT_TRUE(eventually([&] { return arrivals("hpc") == 3; })) << read_text(run.err);
  EXPECT_EQ(jobs("all", "%T %P %C %m %l"), "RUNNING main 3 1G 20:00");
  EXPECT_THAT(cluster->shell("scontrol show jobs; scontrol show steps"), Not(HasSubstr("ada")));
  EXPECT_EQ(run_line("find " + (folder / "nodes/hpc").string() +
                     " ! -path '*-build-*/*' ! -type l -perm /077"),
            "");
  const std::string machine = "hpc/" + jobs("R");
  EXPECT_EQ(arrivals(), 3);
  open_gate();
  expect_all_right(run);
  for (const Span& span : timeline().spans) EXPECT_EQ(span.node, machine);
  expect_nothing_left();
}

TEST_F(Slurm, TellsTheLoginHostsDaemonToEndWithTheVisit) {
  // Left alone, a daemon ends only when it has idled, and this one would not for an hour.
  add("slurm://");
  ASSERT_TRUE(eventually([&] { return !has_job_files(); }));
  const fs::path agent =
      run_line(fmt::format("ls {}/*/bin/gantry-agent", (folder / "nodes/hpc").string()));
  run_line(fmt::format("{} attach --idle 1h </dev/null", agent.string()));
  ASSERT_TRUE(has_job_files());
  EXPECT_EQ(gantry({"node", "test", "hpc"}).code, 0);
  EXPECT_TRUE(eventually([&] { return !has_job_files(); }));
}

TEST_F(Slurm, TakesItsPartitionFromAProfile) {
  environment["SBATCH_PARTITION"] = "urgent";
  add("slurm://?time=2h");
  open_gate();
  expect_all_right(start_cohort(1, {"hpc"}));
  EXPECT_EQ(jobs("all", "%P %l"), "urgent 2:00:00");
}

TEST_F(Slurm, KeepsItsJobsOnItsOwnClusterOfAFederation) {
  // A real federation needs an accounting database.
  wrap("scontrol",
       "echo 'Federation: all'\n"
       "echo 'Self:       test:127.0.0.1:6817 ID:1 FedState:ACTIVE Features:'\n"
       "echo 'Sibling:    other:127.0.0.1:6827 ID:2 FedState:ACTIVE Features:'");
  wrap("sbatch", R"(for word; do
  shift; case $word in --clusters=*) echo $word >> $HERE/named ;; *) set -- "$@" "$word" ;; esac
done; exec sbatch "$@")");
  add("slurm://?allocations=1");
  open_gate();
  expect_all_right(start_cohort(1, {"hpc"}));
  EXPECT_EQ(read("named"), "--clusters=test\n--clusters=test\n");
}

TEST_F(Slurm, WaitsForOnePartitionThoughAnotherRefusesItsJob) {
  add("slurm:///urgent,main?time=2h");
  cluster->shell("scontrol update partition=urgent state=down");
  const Job run = start_cohort(1, {"hpc"});
  EXPECT_TRUE(says(run, "waits in Slurm's queue (PartitionTimeLimit)")) << read_text(run.err);
  cluster->shell("scontrol update partition=urgent state=up");
  open_gate();
  expect_all_right(run);
}

TEST_F(Slurm, TriesOnlyTheGpuOfItsJob) {
  install_two_gpus();
  start_cluster();
  cluster->shell(
      "sbatch -w n1 --gres=gpu:1 --wrap 'sleep 600'; scontrol update node=n2 state=drain "
      "reason=test");
  wrap("note", R"(echo "[$SLURM_STEP_GPUS]" > $HERE/relay)");
  wrap("srun", R"(exec srun --task-prolog=$HERE/bin/note "$@")");
  add("slurm://?cores=2&gpus=1");
  const Job run = start_cohort(1, {"hpc"});
  // The stand-in driver lists its cards, and cannot run anything on them.
  EXPECT_TRUE(says(run, "cannot use a GPU that Slurm granted: Small Card"));
  // Before 22.05, a relay that held the GPU, as a step does by default, would keep others out.
  EXPECT_EQ(read("relay"), "[]\n");
  EXPECT_EQ(cluster->shell("srun --overlap --jobid=$(squeue -h -S -i -o %i | head -n 1) "
                           "printenv SLURM_STEP_GPUS"),
            "1");
  open_gate();
  EXPECT_THAT(expect_all_right(run), Not(HasSubstr("Large Card")));
}

TEST_F(Slurm, ShowsNoGpuToAJobThatHasNone) {
  install_two_gpus();
  add("slurm://");
  open_gate();
  expect_all_right(start_cohort(1, {"hpc"}, "echo \"[${CUDA_VISIBLE_DEVICES-all}]\" > $HERE/gpu"));
  EXPECT_EQ(read("gpu"), "[]\n");
}

TEST_F(Slurm, GrowsWithTheQueueAndShrinksWithIt) {
  // The cluster has room for two.
  add("slurm://?cores=4&allocations=3&idle=1s");
  const Job run = start_cohort(
      12, {"hpc"},
      "case $PWD in */nodes/*) ;; *) until [ -e $HERE/end ]; do sleep 0.1; done ;; esac",
      "seconds = 60");
  ASSERT_TRUE(eventually([&] { return arrivals() == 8; })) << read_text(run.err);
  EXPECT_TRUE(eventually([&] { return jobs("all", "%T") == "RUNNING\nRUNNING\nPENDING"; }));
  EXPECT_EQ(gantry({"node", "join", "local"}).code, 0);
  EXPECT_EQ(gantry({"node", "drain", "hpc"}).code, 0);
  EXPECT_TRUE(eventually([&] { return jobs("all", "%T") == "RUNNING\nRUNNING\nCANCELLED"; }));
  open_gate();
  expect_nothing_left();
  EXPECT_FALSE(run.process->has_ended());
  write("end", "");
  expect_all_right(run);
}

TEST_F(Slurm, SurvivesPreemption) {
  survive("sbatch -p urgent -w $node -c 4 --wrap 'sleep 600'", "was pre-empted");
}

TEST_F(Slurm, SurvivesACancellationByAPerson) { survive("scancel $job", "was cancelled"); }

TEST_F(Slurm, SurvivesRequeueing) {
  survive("scontrol update job=$job requeue=1; scontrol requeue $job", "was requeued");
}

TEST_F(Slurm, SurvivesTheFailureOfANode) {
  survive("scontrol update node=$node state=down reason=test", "lost its node");
}

TEST_F(Slurm, SurvivesSuspension) {
  survive("scontrol suspend $job", "was suspended", "&linger=8s");
}

TEST_F(Slurm, SurvivesATimeLimitThatIsCutShort) {
  // Slurm looks for overdue jobs every 30 s, which cannot be configured.
  survive("scontrol update job=$job endtime=now+1", "reached its time limit");
}

TEST_F(Slurm, StartsNothingThatCannotEndInTimeAndRenews) {
  start_cluster(rules("if calls == 2 then job.time_limit = 2 end"));
  add("slurm://?cores=2&time=30&allocations=1");
  // That this stage beats its stated time by far is no reason to doubt that of the next.
  first_seconds = 60;
  const Job run = start_cohort(1, {"hpc"}, ":", "seconds = 300");
  ASSERT_TRUE(eventually([&] { return arrivals() == 1; })) << read_text(run.err);
  EXPECT_EQ(jobs("R", "%l"), "2:00\n30:00");
  const std::string ids = jobs("R");
  open_gate();
  expect_all_right(run);
  EXPECT_EQ(timeline().spans.back().node, "hpc/" + ids.substr(ids.find('\n') + 1));
}

TEST_F(Slurm, BlamesATaskThatFailsByItself) {
  add("slurm://");
  open_gate();
  const Ending ending = start_cohort(1, {"hpc"}, "exit 7").wait();
  EXPECT_EQ(ending.code, 1);
  EXPECT_THAT(ending.err, HasSubstr("code 7"));
}

TEST_F(Slurm, RidesOutARestartOfTheController) {
  add("slurm://?cores=1&allocations=1");
  const Job run = start_cohort(1, {"hpc"});
  ASSERT_TRUE(eventually([&] { return arrivals() == 1; }));
  cluster->stop_controller();
  EXPECT_TRUE(says(run, "Node `hpc`: listing its jobs failed"));
  cluster->start_controller();
  open_gate();
  expect_all_right(run);
  EXPECT_EQ(arrivals(), 1);
}

TEST_F(Slurm, LeavesNothingWhenTheEngineIsKilled) {
  add("slurm://?cores=1&allocations=1&linger=10s");
  const Job run = start_cohort(1, {"hpc"});
  ASSERT_TRUE(eventually([&] { return arrivals() == 1; }));
  run.process->signal(SIGKILL);
  open_gate();
  expect_nothing_left();
  EXPECT_THAT(jobs("all", "%T"), ::testing::EndsWith("COMPLETED"));
}

TEST_F(Slurm, CancelsTheJobsOfAnEarlierEngineAndNoOthers) {
  add("slurm://?cores=1&allocations=1");
  const std::string other = cluster->shell("sbatch --parsable --wrap 'sleep 600'");
  const Job killed = start_cohort(1, {"hpc"});
  ASSERT_TRUE(eventually([&] { return arrivals() == 1; }));
  killed.process->signal(SIGKILL);
  killed.wait();
  const Job run = start_cohort(1, {"hpc"});
  ASSERT_TRUE(eventually([&] { return arrivals() == 2; }));
  EXPECT_TRUE(eventually([&] { return jobs("all", "%T") == "CANCELLED\nRUNNING"; }));
  open_gate();
  expect_all_right(run);
  expect_nothing_left();
  EXPECT_EQ(cluster->shell("squeue -h -o %T -j " + other), "RUNNING");
}

TEST_F(Slurm, WorksThroughALoginHostAndLosesNoTaskToABrokenConnection) {
  GANTRY_REQUIRE_SSHD();
  start_cluster();
  // Only its login shells find Slurm.
  run_line(fmt::format("cd {}; mkdir bin; ln -s /usr/bin/* bin; rm bin/sbatch bin/sinfo",
                       folder.path().string()));
  write(".bash_profile",
        "echo Welcome; export PATH=/usr/bin:/bin SLURM_CONF=" + cluster->configuration().string());
  const Sshd sshd(
      {.settings = fmt::format("SetEnv HOME={0} PATH={0}/bin", folder.path().string())});
  environment.erase("SLURM_CONF");
  environment["GANTRY_SSH"] = "echo $$ >> $HERE/logins; exec " + Sshd::ssh_command();
  add("slurm" + sshd.address().substr(3) + "?cores=2&allocations=1");
  const Job run = start_cohort(2, {"hpc"});
  ASSERT_TRUE(eventually([&] { return arrivals("hpc") == 2; })) << read_text(run.err);
  const std::string logins = read("logins");
  run_line("kill " + logins.substr(logins.rfind('\n', logins.size() - 2) + 1));
  open_gate();
  expect_all_right(run);
  EXPECT_EQ(arrivals(), 2);
  expect_nothing_left();
}

TEST_F(Slurm, NamesTheNodeTheStepAndTheFixOfARejectedRequest) {
  start_cluster();
  for (const auto& [option, fix] : {std::pair{"partition=nowhere", "Set `partition`"},
                                    {"gpus=3", "`gpus`"},
                                    {"memory=1TiB", "`memory`"},
                                    {"time=2h", "Lower `time`"},
                                    {"constraint=big", "sinfo"}}) {
    const Ending ending = add_node("hpc", std::string("slurm://?") + option);
    EXPECT_NE(ending.code, 0);
    EXPECT_THAT(ending.err, AllOf(HasSubstr("Node `hpc`: checking"), HasSubstr(fix)));
  }
  EXPECT_EQ(jobs("all"), "");
}

TEST_F(Slurm, GoesOnElsewhereWhenItsJobIsRejected) {
  add("slurm:///urgent");
  cluster->shell("scontrol update partition=urgent state=inactive");
  const Job run = start_cohort(2 + std::thread::hardware_concurrency(), {"hpc", "local"});
  EXPECT_TRUE(says(run, "Node `hpc`: submitting a job failed"));
  open_gate();
  EXPECT_THAT(expect_all_right(run), HasSubstr("Set `partition`"));
}

TEST_F(Slurm, PollsAQueuedJobSeldomAndCancelsItWhenTheRunEndsElsewhere) {
  add("slurm:///closed?allocations=1");
  wrap("squeue", R"(echo >> $HERE/polls; exec squeue "$@")");
  const Job run = start_cohort(2 + std::thread::hardware_concurrency(), {"hpc", "local"});
  EXPECT_TRUE(says(run, "waits in Slurm's queue (PartitionDown)"));
  open_gate();
  expect_all_right(run);
  EXPECT_EQ(jobs("all", "%T"), "CANCELLED");
  // Waits of 0.5 s that grow by half come to a minute in eleven polls.
  EXPECT_THAT(read("polls").size(), AllOf(::testing::Gt(0U), ::testing::Lt(12U)));
}

TEST_F(Slurm, BacksOffFromASubmissionLimitAndSaysSoOnce) {
  // 2050 is ESLURM_ACCOUNTING_POLICY.
  start_cluster(
      rules("if calls == 2 or calls == 3 then slurm.log_user('QOSMaxSubmitJobPerUserLimit') return "
            "2050 end"));
  add("slurm://");
  open_gate();
  const std::string said = expect_all_right(start_cohort(1, {"hpc"}));
  EXPECT_THAT(said, ::testing::ContainsRegex("submitting a job failed .QOSMaxSubmitJobPerUser"));
  EXPECT_EQ(said.find("QOSMaxSubmit"), said.rfind("QOSMaxSubmit"));
}

TEST_F(Slurm, GivesUpOnJobsWhoseAgentCannotRun) {
  add("slurm://");
  run_line(
      fmt::format("for agent in {}/*/bin/gantry-agent; do rm $agent\n"
                  "printf '#!/bin/sh\\necho too old; exit 3' > $agent; chmod +x $agent; done",
                  (folder / "nodes/hpc").string()));
  const Ending ending = start_cohort(1, {"hpc"}).wait();
  EXPECT_EQ(ending.code, 1);
  EXPECT_THAT(ending.err, AllOf(HasSubstr("Node `hpc`: running the agent failed"),
                                HasSubstr("too old"), HasSubstr("code 3")));
  EXPECT_EQ(jobs("all", "%T"), "FAILED\nFAILED\nFAILED");
  expect_nothing_left();
}

}  // namespace
}  // namespace gantry::testing
