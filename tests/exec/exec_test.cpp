// The real `gantry exec`, over stand-ins for NVIDIA's libraries. Each machine has the two GPUs of
// tests/cli/driver, with 8 and 4 GiB free.
#include <csignal>
#include <sstream>

#include "core/base/resources.h"
#include "tests/cluster/gated_cohort.h"
#include "tests/cluster/slurm_cluster.h"
#include "tests/sshd/sshd.h"

namespace gantry::testing {
namespace {
namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using Words = std::vector<std::string>;

bool comes_to_hold(const fs::path& file, const std::string& words) {
  return eventually([&] { return fs::exists(file) && read_text(file).find(words) != words.npos; });
}

bool is_alive(int process) {
  std::error_code error;
  return !fs::read_symlink(fmt::format("/proc/{}/exe", process), error).empty();
}

class Exec : public GatedCohort {
 public:
  Exec() {
    environment.erase("SSH_CONNECTION");
    environment["GANTRY_SSH"] = fmt::format("env -u CUDA_VISIBLE_DEVICES {} sh #", drivers());
    fs::create_directory(folder / "work");
  }

  static std::string built(const char* name) { return build() / "test-exec" / name; }
  void install_gpus() {
    install_two_gpus();
    environment["LD_LIBRARY_PATH"] = libraries();
    environment["GANTRY_STAND_IN_TWINS"] = built("libdoubler-twin.so");
  }
  void add(const std::string& name, const std::string& address = "ssh://box") {
    const Ending ending = add_node(name, address);
    EXPECT_EQ(ending.code, 0) << ending.err;
  }
  void add_through_sshd() {
    sshd.emplace(SshdOptions{
        .settings = fmt::format("SetEnv {} 'HOME={}'\n", drivers(), folder.path().string())});
    environment["GANTRY_SSH"] = Sshd::ssh_command();
    add("far", sshd->address());
  }

  /// In the folder `work`, from a line of `sh` in which "$@" is the command.
  Job begin(Words words, const std::string& line = R"(exec "$@")") {
    words.insert(words.begin(), {"-c", "cd work && " + line, "sh", program, "exec"});
    const fs::path own = std::exchange(program, "/bin/sh");
    Job job = start(std::move(words));
    program = own;
    return job;
  }
  Ending exec(Words words, const std::string& line = R"(exec "$@")") {
    return begin(std::move(words), line).wait();
  }
  /// A script that prints its process id and its GPUs, and waits for the file `gate`.
  Job hold(Words options, const std::string& gate = "gate") {
    options.insert(
        options.end(),
        {"sh", "-c",
         fmt::format("echo $$ $CUDA_VISIBLE_DEVICES; until [ -e {} ]; do sleep 0.02; done",
                     (folder / gate).string())});
    return begin(std::move(options));
  }
  static int process_of(const Job& job) {
    EXPECT_TRUE(comes_to_hold(job.out, "\n")) << read_text(job.err);
    return std::stoi(read_text(job.out));
  }

  void expect_queueing(const Words& node) {
    const auto with = [&](Words words) {
      words.insert(words.begin(), node.begin(), node.end());
      return words;
    };
    const Job first = hold(with({"--gpu-memory", "6GiB"}), "never");
    const int process = process_of(first);
    const Job second = hold(with({"--gpu-memory", "5GiB"}));
    EXPECT_TRUE(comes_to_hold(second.err, "held by sh of run 1")) << read_text(second.err);
    EXPECT_THAT(gantry({"status"}).out, HasSubstr("Run 2, waiting"));
    EXPECT_EQ(read_text(second.out), "");
    first.process->signal(SIGKILL);
    EXPECT_TRUE(comes_to_hold(second.out, "GPU-aaaa")) << read_text(second.err);
    EXPECT_TRUE(eventually([&] { return !is_alive(process); }));
    open_gate();
    EXPECT_EQ(second.wait().code, 0);
    EXPECT_THAT(gantry({"status", "1"}).out, HasSubstr("Run 1, stopped"));
  }

  std::optional<Sshd> sshd;

 private:
  static fs::path build() { return program_folder().parent_path(); }
  static std::string libraries() {
    return fmt::format("{0}/test-driver:{0}/lib/stand-in", build().string());
  }
  static std::string drivers() {
    return fmt::format("'LD_LIBRARY_PATH={}' 'GANTRY_STAND_IN_TWINS={}'", libraries(),
                       built("libdoubler-twin.so"));
  }
};

// The queue.

TEST_F(Exec, QueuesWhenNoGpuHasRoomAndAClientsDeathFreesItsShare) {
  install_gpus();
  expect_queueing({});
}

TEST_F(Exec, QueuesForANodeBehindSshd) {
  GANTRY_REQUIRE_SSHD();
  add_through_sshd();
  expect_queueing({"--node", "far"});
}

TEST_F(Exec, AShareOutlivesTheEngineThatGrantedIt) {
  install_gpus();
  const Job owner = hold({"--gpu-memory", "2GiB"}, "first");
  process_of(owner);
  const Job holder = hold({"--gpu-memory", "6GiB"});
  process_of(holder);
  const Job waiter = hold({"--gpu-memory", "5GiB"});
  EXPECT_TRUE(comes_to_hold(waiter.err, "queued"));
  write("first", "");
  EXPECT_EQ(owner.wait().code, 0);
  EXPECT_TRUE(eventually([&] {
    return gantry({"status", "3"}).out.find("25% is free; held by sh of run 2") !=
           std::string::npos;
  }));
  EXPECT_EQ(read_text(waiter.out), "");
  open_gate();
  EXPECT_EQ(holder.wait().code, 0);
  EXPECT_EQ(waiter.wait().code, 0);
}

TEST_F(Exec, ASmallRequestPassesOnlyOneThatOtherProgramsKeepOut) {
  install_gpus();
  const Job holder = hold({"--gpu-memory", "6GiB"});
  process_of(holder);
  const Job too_large = hold({"--gpu-memory", "12GiB"});
  EXPECT_TRUE(comes_to_hold(too_large.err, "other programs"));
  EXPECT_EQ(exec({"--gpu-memory", "1GiB", "true"}).code, 0);
  const Job large = hold({"--gpu-memory", "8GiB"});
  EXPECT_TRUE(comes_to_hold(large.err, "queued"));
  const Job small = hold({"--gpu-memory", "1GiB"});
  EXPECT_TRUE(comes_to_hold(small.err, "is behind sh of run 4"));
  open_gate();
  EXPECT_EQ(large.wait().code + small.wait().code, 0);
}

TEST_F(Exec, SharesItsGpusWithTheStagesOfARun) {
  install_gpus();
  const Job holder = hold({"--gpus", "2"});
  process_of(holder);
  write("w.toml", shell_stage("use", "true", "gpu_memory = '1GiB'"));
  const Job run = start(run_on({"ada"}));
  EXPECT_TRUE(eventually(
      [&] { return gantry({"status"}).out.find("held by sh of run 1") != std::string::npos; }));
  open_gate();
  EXPECT_THAT(holder.wait().out, HasSubstr("GPU-aaaa,GPU-bbbb"));
  EXPECT_EQ(run.wait().code, 0);
}

TEST_F(Exec, WaitsForOtherProgramsToLeaveANodesGpus) {
  write("filled", "");
  environment["TEST_GPUS_FILLED"] = folder / "filled";
  add("far");
  const Job job = hold({"--node", "far", "--gpu-memory", "6GiB"});
  EXPECT_TRUE(comes_to_hold(job.err, "other programs")) << read_text(job.err);
  fs::remove(folder / "filled");
  open_gate();
  EXPECT_THAT(job.wait().out, HasSubstr("GPU-aaaa"));
}

TEST_F(Exec, SaysThatAnotherDesktopHoldsItsGpuAndWaitsNoLongerThanAsked) {
  const Words most{"--node", "far", "--gpu-memory", "6GiB"};
  add("far");
  const Job holder = hold(most);
  process_of(holder);
  environment["GANTRY_HOME"] = folder / "other-home";
  add("far");
  Words impatient = most;
  impatient.insert(impatient.end(), {"--wait", "2s", "true"});
  // On a slow machine, the time is up before the node has answered.
  EXPECT_THAT(exec(impatient).err,
              ::testing::ContainsRegex("still held its GPU|got no GPU within"));
  const Job waiter = hold(most);
  EXPECT_TRUE(comes_to_hold(waiter.err, "another desktop holds GPU 0")) << read_text(waiter.err);
  EXPECT_EQ(read_text(waiter.out), "");
  open_gate();
  EXPECT_EQ(holder.wait().code + waiter.wait().code, 0);
}

TEST_F(Exec, CancelAndSignalsEndARunningAndAQueuedProgram) {
  install_gpus();
  const Job running = hold({"--gpus", "2"});
  const int process = process_of(running);
  const Job queued = hold({});
  EXPECT_TRUE(comes_to_hold(queued.err, "queued"));
  EXPECT_THAT(exec({"--wait", "0.1s", "true"}).err, HasSubstr("got no GPU within"));
  queued.process->signal(SIGINT);
  EXPECT_EQ(queued.wait().code, -SIGINT);
  EXPECT_EQ(gantry({"cancel"}).out, "Cancelled run 1.\n");
  EXPECT_EQ(running.wait().code, 1);
  EXPECT_FALSE(is_alive(process));
  EXPECT_THAT(gantry({"status", "1"}).out, HasSubstr("cancelled"));
  EXPECT_EQ(gantry({"resume", "1"}).code, 2);
  EXPECT_EQ(gantry({"resume"}).out, "There is nothing to resume.\n");
}

TEST_F(Exec, WaitEndsAlsoWhenTheEngineIsSuspended) {
  install_gpus();
  const Job owner = hold({});
  process_of(owner);
  owner.process->signal(SIGSTOP);
  const Ending ending = exec({"--wait", "0.1s", "true"});
  owner.process->signal(SIGCONT);
  EXPECT_EQ(ending.code, 1);
  EXPECT_THAT(ending.err, HasSubstr("got no GPU within"));
  open_gate();
  EXPECT_EQ(owner.wait().code, 0);
}

TEST_F(Exec, RefusesWhatCouldNeverRun) {
  EXPECT_THAT(exec({built("doubler-shared")}).err, HasSubstr("needs a GPU, but there is none"));
  install_gpus();
  write("work/t.csv", "stage,gpu_memory\nother,50\n");
  for (const auto& [words, code, cause] : std::vector<std::tuple<Words, int, const char*>>{
           {{"--gpu-memory", "17GiB", "true"}, 1, "no GPU offers more than 16 GiB"},
           {{"--gpus", "3", "true"}, 1, "only 2"},
           {{"--table", "t.csv", "true"}, 2, "no row for `true`"},
           {{"--node", "absent", "true"}, 2, "not a node"},
           {{"--record", "t.csv", built("doubler-shared")},
            2,
            "`t.csv` exists and is not a record"},
           {{"./absent"}, 2, "does not exist"},
           {{"--"}, 2, "No program"}}) {
    const Ending ending = exec(words);
    EXPECT_EQ(ending.code, code) << ending.err;
    EXPECT_THAT(ending.err, HasSubstr(cause));
  }
}

// Moving.

TEST_F(Exec, MovesAProgramWithItsFilesStreamsAndExitCode) {
  GANTRY_REQUIRE_SSHD();
  add_through_sshd();
  environment["SECRET"] = "s";
  write("work/job", R"(#!/bin/sh
tr a-z A-Z < "$1" > sub/made; echo more >> log; echo out > ../outside
cksum; printf '[%s]' "$2" "$SECRET" "$GIVEN" "$CUDA_VISIBLE_DEVICES"; echo oops >&2; exit 7)");
  fs::permissions(folder / "work/job", fs::perms::owner_all);
  write("work/log", "first\n");
  write("work/sub/kept", "");
  write("input", "abc");
  const Ending ending =
      exec({"--node", "far", "--env", "GIVEN=g", "./job", "../input", "$x {folder}"},
           R"(seq 500000 | cksum; seq 500000 | "$@")");
  EXPECT_EQ(ending.code, 7) << ending.err;
  const std::string sum = ending.out.substr(0, ending.out.find('\n') + 1);
  EXPECT_EQ(ending.out, sum + sum + "[$x {folder}][][g][GPU-aaaa]");
  EXPECT_THAT(ending.err, AllOf(HasSubstr("moved whole, since it is a script"), HasSubstr("oops\n"),
                                HasSubstr("Not put in place")));
  EXPECT_EQ(read("work/sub/made") + read("work/log"), "ABCfirst\nmore\n");
  EXPECT_FALSE(exists("outside"));
  EXPECT_EQ(read("home/runs/1/files" + resolved_folder(folder / "outside").string()), "out\n");
  const Timeline recorded = timeline();
  ASSERT_EQ(recorded.spans.size(), 1U);
  EXPECT_EQ(recorded.spans[0].node, "far");
  EXPECT_EQ(recorded.spans[0].outcome, Outcome::kFailed);
  EXPECT_FALSE(recorded.transfers.empty());
}

TEST_F(Exec, FilesComeBackWhenTheOutputCannotBeWrittenOrOneCannotLand) {
  add("far");
  write("work/a/old", "old");
  const Ending ending =
      exec({"--node", "far", "sh", "-c", "echo lost; rm -r a; echo file > a; echo kept > b"},
           R"(exec "$@" > /dev/full)");
  EXPECT_EQ(ending.code, 1);
  EXPECT_THAT(ending.err, AllOf(HasSubstr("could not be written"), HasSubstr("Not put in place")));
  EXPECT_EQ(read("work/a/old") + read("work/b"), "oldkept\n");
}

TEST_F(Exec, AFileThatCanBeWrittenNowhereCostsNoOther) {
  environment["GANTRY_SSH"] = "ulimit -S -f unlimited; " + environment["GANTRY_SSH"];
  add("far");
  write("work/big", "old");
  const Ending ending =
      exec({"--node", "far", "sh", "-c", "head -c 9000000 /dev/zero > big; echo kept > small"},
           R"(trap '' XFSZ; ulimit -S -f 8000; exec "$@")");
  EXPECT_EQ(ending.code, 1);
  EXPECT_THAT(ending.err, AllOf(HasSubstr("big`"), HasSubstr("File too large")));
  EXPECT_EQ(read("work/big") + read("work/small"), "oldkept\n");
}

TEST_F(Exec, SaysWhichLinksItLeavesBehind) {
  add("far");
  write("secret", "s");
  fs::create_symlink("../secret", folder / "work/link");
  const Ending ending = exec({"--node", "far", "ls"});
  EXPECT_EQ(ending.out, "");
  EXPECT_THAT(ending.err, AllOf(HasSubstr("Not sent"), HasSubstr("`link`")));
  EXPECT_EQ(exec({"--node", "far", "--file", ".", "--file", "link", "sh", "-c", "cat l*"}).out,
            "s");
}

TEST_F(Exec, AMovedProgramHasTheUsersUmask) {
  environment["GANTRY_SSH"] = "umask 022; " + environment["GANTRY_SSH"];
  add("far");
  EXPECT_EQ(exec({"--node", "far", "touch", "made"}, R"(umask 077; exec "$@")").code, 0);
  EXPECT_EQ(fs::status(folder / "work/made").permissions(),
            fs::perms::owner_read | fs::perms::owner_write);
}

TEST_F(Exec, CarriesSignalsBothWays) {
  add("far");
  const Job job =
      begin({"--node", "far", "sh", "-c",
             "trap 'echo got > said; kill $$' USR1; echo; while :; do sleep 0.02; done"});
  EXPECT_TRUE(comes_to_hold(job.out, "\n"));
  job.process->signal(SIGUSR1);
  EXPECT_EQ(job.wait().code, -SIGTERM);
  EXPECT_EQ(read("work/said"), "got\n");
  EXPECT_EQ(exec({"--node", "far", "yes"}, R"("$@" | head -1)").out, "y\n");
}

TEST_F(Exec, MovesABinaryWithItsLibrariesOnlyToANodeThatIsEnabled) {
  add("far");
  EXPECT_EQ(exec({built("uses-managed")}).code, 1);
  gantry({"node", "enable", "far"});
  const Ending ending = exec({built("uses-managed")});
  EXPECT_THAT(ending.err, AllOf(HasSubstr("managed memory"), HasSubstr("of `far`")));
  // NVIDIA's runtime has loaded, and cannot work on the stand-in.
  EXPECT_THAT(ending.out, HasSubstr("cudaError")) << ending.err;
}

TEST_F(Exec, ALostNodeFailsAMovedProgramAndChangesNothing) {
  GANTRY_REQUIRE_SSHD();
  add_through_sshd();
  environment["GANTRY_SSH"] = R"(echo $$ >> "$HERE/logins"; exec )" + Sshd::ssh_command();
  write("work/data", "old");
  const Job job = begin({"--node", "far", "sh", "-c", "echo new > data; echo $$; exec sleep 600"});
  const int process = process_of(job);
  std::istringstream logins(read("logins"));
  int last = 0;
  for (int login = 0; logins >> login;) last = login;
  kill(last, SIGKILL);
  const Ending ending = job.wait();
  EXPECT_EQ(ending.code, 1);
  EXPECT_THAT(ending.err, HasSubstr("Node `far`: running the program failed"));
  EXPECT_EQ(read("work/data"), "old");
  EXPECT_TRUE(eventually([&] { return !is_alive(process); }));
}

TEST_F(Exec, RunsInAnAllocationOfSlurmAndGivesItBack) {
  if (!SlurmCluster::is_installed()) GTEST_SKIP() << "Slurm and munge are not installed.";
  install_gpus();
  const SlurmCluster cluster;
  environment["SLURM_CONF"] = cluster.configuration();
  add("hpc", "slurm://?cores=1&gpus=1");
  const Ending moved = exec({"--node", "hpc", "sh", "-c", "echo $SLURM_JOB_ID > job"});
  EXPECT_EQ(moved.code, 0) << moved.err;
  EXPECT_EQ("hpc/" + read("work/job"), timeline().spans.at(0).node + '\n');
  const Ending forwarded = exec({"--node", "hpc", built("doubler-shared")});
  EXPECT_EQ(forwarded.out, "42\n") << forwarded.err;
  EXPECT_TRUE(eventually([&] { return cluster.shell("squeue -h").empty(); }));
}

// Forwarding.

TEST_F(Exec, ForwardsHereThroughSharedMemoryWithinTheTablesLimit) {
  install_gpus();
  write("work/t.csv", "stage,gpu_memory\nexec,100\ndoubler-shared,64MiB\n");
  const Ending within = exec({"--table", "t.csv", built("doubler-shared"), "32"});
  EXPECT_EQ(within.out, "42\n");
  EXPECT_THAT(within.err, AllOf(HasSubstr("is forwarded"), HasSubstr("shared memory")));
  const Ending beyond = exec({"--table", "t.csv", built("doubler-shared"), "65"});
  EXPECT_EQ(beyond.out, "cudaErrorMemoryAllocation\n");
  EXPECT_EQ(beyond.code, 3);
  exec({"true"});
  EXPECT_THAT(gantry({"cost"}).err, HasSubstr("run 2"));
  EXPECT_EQ(gantry({"cost"}).out, gantry({"cost", "2"}).out);
  EXPECT_THAT(gantry({"cost", "1", "2"}).out, HasSubstr("Predicted slow-down"));
  EXPECT_THAT(gantry({"cost", "3"}).err, HasSubstr("nor a forwarded run"));
}

TEST_F(Exec, AForwardedProgramGetsTheVariablesThatAreGiven) {
  install_gpus();
  environment["GIVEN"] = "old";
  EXPECT_THAT(exec({"--forward", "--env", "GIVEN=new", "--env", "LD_LIBRARY_PATH=/own", "sh", "-c",
                    "echo $LD_LIBRARY_PATH $GIVEN"})
                  .out,
              HasSubstr("/lib:/own new\n"));
}

TEST_F(Exec, ForwardsOverTcpOrTheStreamOfSshAndRecordsTheTraffic) {
  GANTRY_REQUIRE_SSHD();
  add_through_sshd();
  for (const auto& [link, route] : {std::pair{"tcp", "through TCP"}, {"ssh", "through SSH"}}) {
    const Ending ending =
        exec({"--node", "far", "--link", link, "--record", link, built("doubler-shared")});
    EXPECT_EQ(ending.out, "42\n");
    EXPECT_EQ(ending.code, 0);
    EXPECT_THAT(ending.err, HasSubstr(route));
    EXPECT_GT(fs::file_size(folder / "work" / link), 0U);
    const Timeline recorded = timeline();
    std::map<std::string, std::int64_t> totals;
    for (const Count& count : recorded.counts) totals[count.name] = count.value;
    std::int64_t outward = 0;
    for (const Transfer& one : recorded.transfers) outward += one.to == "far" ? one.bytes.count : 0;
    // An allocation and a copy back wait, and a copy there and a launch do not.
    EXPECT_GE(totals["round trips"], 2);
    EXPECT_GE(totals["CUDA calls"], 4);
    EXPECT_GT(outward, 0);
    EXPECT_EQ(totals["bytes to GPUs"], outward);
  }
  EXPECT_THAT(exec({"--node", "far", built("doubler-shared")}).err, HasSubstr("through SSH"));
}

TEST_F(Exec, OpensNoPortOnANodeThatIsNotReachedDirectly) {
  add("far");
  const Ending ending = exec({"--node", "far", "--link", "tcp", built("doubler-shared")});
  EXPECT_EQ(ending.code, 1);
  EXPECT_THAT(ending.err, HasSubstr("does not go straight there"));
}

TEST_F(Exec, OneProgramSeesTheGpusOfSeveralMachines) {
  install_gpus();
  add("far");
  const Ending ending = exec({"--node", "far", "--node", "local", "--gpus", "3", "--gpu-memory",
                              "1GiB", built("doubler-shared")});
  EXPECT_EQ(ending.out, "42\n42\n42\n") << ending.err;
  Words nodes;
  for (const Span& span : timeline().spans) nodes.push_back(span.node);
  EXPECT_THAT(nodes, ElementsAre("local", "local", "far"));
}

TEST_F(Exec, ALostNodeIsAnErrorEvenForAProgramThatIgnoresIt) {
  add("far");
  environment["GANTRY_SSH"] = R"(echo $$ >> "$HERE/logins"; exec )" + environment["GANTRY_SSH"];
  const Job job = begin({"--node", "far", built("doubler-shared"), "1", "never"});
  EXPECT_TRUE(comes_to_hold(job.out, "42")) << read_text(job.err);
  std::istringstream logins(read("logins"));
  int login = 0, host = 0, server = 0;
  for (int next = 0; logins >> next;) login = next;
  const auto children = [](int id) {
    return read_text(fmt::format("/proc/{0}/task/{0}/children", id));
  };
  std::istringstream(children(login)) >> host;
  std::istringstream(children(host)) >> server;
  ASSERT_GT(server, 0);
  kill(host, SIGKILL);
  const Ending ending = job.wait();
  EXPECT_EQ(ending.out, "42\nfailed\n");
  EXPECT_EQ(ending.code, 1);
  EXPECT_THAT(ending.err, HasSubstr("The GPU of `far` was lost"));
}

TEST_F(Exec, AStageStaysAtHomeAndForwardsToANode) {
  add("far");
  write(
      "w.toml",
      shell_stage("double", fmt::format("{} 32 > fits; echo $PWD > place", built("doubler-shared")),
                  "gpu_access = 'forward'\ngpu_memory = '64MiB'\n"
                  "outputs = ['fits', 'place']"));
  const Ending ending = gantry(run_on({"ada", "bob"}, {"--node", "far"}));
  EXPECT_EQ(ending.code, 0) << ending.err;
  EXPECT_EQ(read("out/ada/fits") + read("out/bob/fits"), "42\n42\n");
  EXPECT_THAT(read("out/ada/place"), Not(HasSubstr("nodes/far")));
  EXPECT_THAT(gantry({"status", "2"}).out, AllOf(HasSubstr("of `far`"), HasSubstr("64 MiB")));
  EXPECT_EQ(timeline().stages, Words{"double"});
}

}  // namespace
}  // namespace gantry::testing
