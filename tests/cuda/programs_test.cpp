// Programs that nvcc built run through the real client and server. With GANTRY_REQUIRE_GPU set the
// server uses the real driver, and the same programs also run on NVIDIA's own runtime.
#include <dlfcn.h>
#include <fcntl.h>

#include <climits>
#include <csignal>
#include <set>
#include <sstream>

#include "core/base/resources.h"
#include "remote/cuda/calls/supported.h"
#include "remote/cuda/setup.h"
#include "tests/cuda/forwarding/forwarded.h"
#include "tests/support/checks.h"
#include "tests/support/output_of.h"

namespace gantry::cuda {
namespace {

namespace fs = std::filesystem;
using testing::ForwardedRun;
using ::testing::HasSubstr;
using ::testing::Not;
using testing::ProgramOutcome;
using testing::Transport;

const bool kHasGpu = std::getenv("GANTRY_REQUIRE_GPU") != nullptr;

testing::Forwarding over(Transport transport, std::vector<std::string> server_arguments = {}) {
  return {.transport = transport,
          .uses_real_driver = kHasGpu,
          .twins = program_folder() / "../lib/stand-in/libcuda-check-twins.so",
          .server_arguments = std::move(server_arguments)};
}

std::vector<std::string> check(const std::string& name, const std::string& of = "runtime") {
  return {program_folder() / ("cuda-" + of + "-checks"), name};
}

MATCHER(passes, "") {
  *result_listener << arg.exit.describe() << ": " << arg.errors;
  return arg.exit.ok();
}

int count_of(std::string_view text, std::string_view part) {
  int count = 0;
  for (std::size_t at = 0; (at = text.find(part, at)) != text.npos; at += part.size()) ++count;
  return count;
}

/// Empty when this machine has no cuBLAS of its own.
std::string toolkit_folder() {
  std::array<char, PATH_MAX> folder{};
  for (const auto* const path : {"libcublas.so.13", "/usr/local/cuda/lib64/libcublas.so.13"}) {
    void* const library = dlopen(path, RTLD_LAZY);
    if (library && dlinfo(library, RTLD_DI_ORIGIN, folder.data()) == 0) break;
  }
  return folder.data();
}

class PlainCuda : public ::testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    const bool needs_libraries = GetParam() == "blas" || GetParam() == "fft";
    if (kHasGpu && needs_libraries && toolkit_folder().empty()) GTEST_SKIP() << "no cuBLAS 13 here";
    command = check(GetParam(), needs_libraries ? "library" : "runtime");
    if (GetParam() == "printing") expected = "before\nkernel says 42\nafter\nkernel says 43\n";
  }

  std::vector<std::string> command;
  std::string expected;
};

TEST_P(PlainCuda, WorksOverEachTransport) {
  for (const Transport transport : {Transport::kTcp, Transport::kSharedMemory, Transport::kSocket,
                                    Transport::kStandardStreams}) {
    const ProgramOutcome outcome = run_forwarded(over(transport), command);
    ASSERT_THAT(outcome, passes()) << "transport " << static_cast<int>(transport);
    EXPECT_EQ(outcome.output, expected);
    EXPECT_EQ(outcome.errors, "");
    ASSERT_EQ(outcome.record.size(), 1) << "NVIDIA's runtime was loaded in place of Gantry's";
  }
}

TEST_P(PlainCuda, WorksOnALocalGpu) {
  if (!kHasGpu) GTEST_SKIP() << "needs a GPU";
  const TemporaryFolder folder;
  Launch launch{command, current_environment(), folder.path(), folder / "log"};
  launch.environment["LD_LIBRARY_PATH"] +=
      fmt::format(":{}:{}:{}", (program_folder() / "../lib").string(),
                  fs::path(GANTRY_REAL_RUNTIME).parent_path().string(), toolkit_folder());
  EXPECT_TRUE(Process(launch).wait().ok());
  EXPECT_EQ(read_text(folder / "log"), expected);
}

INSTANTIATE_TEST_SUITE_P(, PlainCuda,
                         ::testing::Values("devices", "copies", "boxes", "symbols", "launches",
                                           "streams", "pinned_order", "pageable_order", "callbacks",
                                           "first_use", "threads", "textures", "errors", "reset",
                                           "printing", "blas", "fft"),
                         [](const auto& info) { return info.param; });

TEST(Forwarding, TakesOneRoundTripForAThousandLaunchesAndASynchronisation) {
  const ProgramOutcome outcome = run_forwarded(over(Transport::kTcp), check("thousand_launches"));
  ASSERT_THAT(outcome, passes());
  // The last phase is the copy that proves that they all ran.
  const std::vector<Phase>& phases = outcome.record.at(0).phases;
  const Phase& launches = phases.at(phases.size() - 2);
  EXPECT_EQ(launches.calls, 1001);
  EXPECT_EQ(launches.round_trips, 1);
}

TEST(Forwarding, WaitsForEachLaunchWhenAskedToBlock) {
  testing::Forwarding forwarding = over(Transport::kSharedMemory);
  forwarding.environment["CUDA_LAUNCH_BLOCKING"] = "1";
  const ProgramOutcome outcome = run_forwarded(forwarding, check("thousand_launches"));
  ASSERT_THAT(outcome, passes());
  EXPECT_GT(outcome.record.at(0).total.round_trips, 1000);
}

TEST(Forwarding, RecordsTheBytesOfCopies) {
  const ProgramOutcome outcome = run_forwarded(over(Transport::kTcp), check("reset"));
  ASSERT_THAT(outcome, passes());
  const DeviceRecord& record = outcome.record.at(0);
  constexpr std::int64_t kEachWay = 2 * 700'001 * 4;
  EXPECT_NEAR(record.total.bytes_received, kEachWay + 5'000, 5'000);
  EXPECT_GT(record.total.bytes_sent, kEachWay);
  EXPECT_LE(record.started, record.total.start);
  EXPECT_LE(record.total.end, record.ended);
  EXPECT_LE(record.total.answering, record.total.serving);
}

TEST(Forwarding, GivesOneProgramTheGpusOfSeveralServers) {
  testing::Forwarding forwarding = over(Transport::kTcp);
  forwarding.gpus = 2;
  const ProgramOutcome outcome = run_forwarded(forwarding, check("two_gpus"));
  ASSERT_THAT(outcome, passes());
  EXPECT_GT(outcome.record.at(1).total.calls, 0);
}

TEST(Forwarding, NamesEachRefusalOnce) {
  const ProgramOutcome outcome = run_forwarded(over(Transport::kSocket), check("refusals"));
  ASSERT_THAT(outcome, passes());
  for (const auto* const part : {"cudaMallocManaged is not supported", "cudaHostGetDevicePointer",
                                 "points to host memory", "An asynchronous CUDA call failed"}) {
    EXPECT_EQ(count_of(outcome.errors, part), 1) << part << " in " << outcome.errors;
  }
}

TEST(Forwarding, ReportsWrongCallsOfTheLibraries) {
  if (kHasGpu) GTEST_SKIP() << "counts on the stand-in's size of a plan";
  const ProgramOutcome outcome = run_forwarded(
      over(Transport::kSocket, {"--memory-limit", "67108864"}), check("refusals", "library"));
  ASSERT_THAT(outcome, passes());
  EXPECT_THAT(outcome.errors, HasSubstr("cublasSrotg_v2 is not supported"));
  EXPECT_THAT(outcome.errors, HasSubstr("cublasSgemm_v2 failed with status 7"));
}

TEST(Forwarding, KeepsAProgramWithinItsMemoryLimit) {
  const ProgramOutcome outcome =
      run_forwarded(over(Transport::kSharedMemory, {"--memory-limit", "67108864"}), check("limit"));
  ASSERT_THAT(outcome, passes());
  EXPECT_EQ(count_of(outcome.errors, "limit of 64"), 1) << outcome.errors;
}

TEST(Forwarding, SendsAModuleAgainOnlyIfItsCopyIsDamaged) {
  const TemporaryFolder cache;
  const auto bytes_sent = [&] {
    const ProgramOutcome outcome =
        run_forwarded(over(Transport::kSocket, {"--cache", cache / "modules"}), check("launches"));
    EXPECT_THAT(outcome, passes());
    return outcome.record.at(0).total.bytes_sent;
  };
  const std::int64_t first = bytes_sent();
  const fs::path copy = *fs::directory_iterator(cache / "modules");
  // The count of batches, each with a few bytes of its own, depends on the timing.
  const std::int64_t module = fs::file_size(copy), slack = module / 2;
  EXPECT_NEAR(bytes_sent(), first - module, slack);
  write_all(open_file(copy, O_WRONLY | O_APPEND), "x", copy);
  EXPECT_NEAR(bytes_sent(), first, slack);
}

TEST(Forwarding, SaysWhenTheNodeHasNoDriver) {
  if (dlopen("libcuda.so.1", RTLD_LAZY)) GTEST_SKIP() << "this machine has one";
  const ProgramOutcome outcome =
      run_forwarded(testing::Forwarding{.uses_real_driver = true}, check("copies"));
  EXPECT_THAT(outcome.errors, HasSubstr("no NVIDIA driver for CUDA 13"));
  EXPECT_THAT(outcome.errors, HasSubstr("gave 35"));
}

TEST(Forwarding, ServesOnlyTheClientWithTheKey) {
  ForwardedRun run(over(Transport::kTcp));
  const std::string right = run.addresses[0];
  run.addresses[0].back() = right.back() == '0' ? '1' : '0';
  run.start(check("copies"));
  const ProgramOutcome refused = run.finish();
  EXPECT_THAT(refused.errors, HasSubstr("GPU 0 cannot be reached"));
  EXPECT_THAT(refused.errors, Not(HasSubstr(right.substr(right.size() - 20, 16))));

  run.addresses[0] = right;
  run.start(check("copies"));
  EXPECT_THAT(run.finish(), passes());
  EXPECT_TRUE(run.server().wait().ok());
}

TEST(Forwarding, WaitsForAKernelThatTakesLongerThanItsPatience) {
  testing::Forwarding forwarding = over(Transport::kTcp);
  forwarding.environment[kPatienceVariable] = "5";
  EXPECT_THAT(run_forwarded(forwarding, check("long_kernel")), passes());
}

class Loss : public ::testing::TestWithParam<std::tuple<Transport, std::string>> {
 protected:
  void start(const std::string& patience) {
    testing::Forwarding forwarding = over(std::get<Transport>(GetParam()));
    forwarding.environment[kPatienceVariable] = patience;
    run.emplace(forwarding);
    run->start(check(std::get<std::string>(GetParam())));
    ASSERT_TRUE(testing::eventually([&] { return run->output() == "running\n"; }));
  }

  std::optional<ForwardedRun> run;
};

TEST_P(Loss, OfTheServerIsAStickyError) {
  start("600");
  run->server().signal(SIGKILL);
  const ProgramOutcome outcome = run->finish();
  EXPECT_THAT(outcome, passes());
  EXPECT_EQ(count_of(outcome.errors, "The connection to GPU 0 is lost"), 1);
}

TEST_P(Loss, OfAllSignsOfLifeIsAStickyError) {
  start(kHasGpu ? "10" : "3");
  run->server().signal(SIGSTOP);
  const ProgramOutcome outcome = run->finish();
  EXPECT_THAT(outcome, passes());
  EXPECT_THAT(outcome.errors, HasSubstr("nothing has come for"));
}

TEST_P(Loss, OfTheClientEndsTheServerAndLeavesARecord) {
  start("600");
  run->program().signal(SIGKILL);
  EXPECT_GT(run->finish().record.at(0).total.round_trips, 0);
  EXPECT_TRUE(run->server().wait().ok());
}

INSTANTIATE_TEST_SUITE_P(, Loss,
                         ::testing::Values(std::tuple(Transport::kTcp, "endless_upload"),
                                           std::tuple(Transport::kSharedMemory, "endless_wait")),
                         [](const auto& info) { return std::get<std::string>(info.param); });

/// With their versions.
std::set<std::string> functions_of(const fs::path& library) {
  std::istringstream lines(testing::output_of({"nm", "--dynamic", "--defined-only", library}));
  std::set<std::string> functions;
  for (std::string address, kind, name; lines >> address >> kind >> name;) {
    if (kind != "A" && !name.starts_with("gantry_")) functions.insert(name);
  }
  return functions;
}

TEST(Replacements, ExportWhatNvidiasLibrariesDoAndNothingElse) {
  if (!fs::exists(GANTRY_REAL_RUNTIME) || testing::output_of({"nm", "--version"}).empty()) {
    GTEST_SKIP() << "needs nm and the build environment";
  }
  const fs::path ours = program_folder() / kLibraryFolder, stubs = GANTRY_REAL_STUBS;
  std::set<std::string> names;
  for (const auto& [name, real] :
       std::map<std::string, fs::path>{{"libcudart.so.13", GANTRY_REAL_RUNTIME},
                                       {"libcublas.so.13", stubs / "libcublas.so"},
                                       {"libcufft.so.12", stubs / "libcufft.so"}}) {
    const std::set<std::string> exported = functions_of(ours / name);
    EXPECT_EQ(exported, functions_of(real)) << name;
    for (const std::string& symbol : exported) names.insert(symbol.substr(0, symbol.find('@')));
    EXPECT_THAT(
        testing::output_of({"ldd", ours / name}),
        ::testing::AllOf(HasSubstr("libc.so"), Not(HasSubstr("libssl")), Not(HasSubstr("libfmt"))));
  }
  for (const SupportedCall& call : supported_calls()) {
    EXPECT_TRUE(names.contains(std::string(call.name))) << call.name;
  }
}

TEST(Replacements, KnowWhichImportsTheyServe) {
  for (const auto* const symbol : {"cudaMemcpy_ptds", "__cudaLaunchKernel", "cublasDgemm_v2"}) {
    EXPECT_TRUE(is_forwarded(symbol)) << symbol;
  }
  for (const auto* const symbol : {"cudaMallocManaged", "__cudaRegisterManagedVar", "_ptsz", ""}) {
    EXPECT_FALSE(is_forwarded(symbol)) << symbol;
  }
}

TEST(Replacements, AreListedInTheDocs) {
  const fs::path page = fs::path(GANTRY_SOURCE) / "docs/cuda-calls.md";
  if (!fs::exists(GANTRY_SOURCE)) GTEST_SKIP() << "needs the source";
  EXPECT_TRUE(read_text(page).ends_with(supported_calls_tables()))
      << "Replace the tables at the end of " << page << " with `gantry-cuda-server --calls`.";
}

}  // namespace
}  // namespace gantry::cuda
