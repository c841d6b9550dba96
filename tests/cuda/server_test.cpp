// The server, given requests that Gantry's own client would never make.
#include <sys/socket.h>

#include <random>

#include "core/base/resources.h"
#include "core/run/socket.h"
#include "remote/cuda/server/gaps.h"
#include "remote/cuda/server/module_cache.h"
#include "remote/cuda/setup.h"
#include "remote/cuda/wire/protocol.h"
#include "tests/cuda/forwarding/forwarded.h"
#include "tests/support/checks.h"
#include "tests/support/seeded.h"

namespace gantry::cuda {
namespace {

using namespace request;

/// Speaks the protocol by hand to a server over the stand-in driver.
class RawClient {
 public:
  RawClient() {
    Descriptor theirs;
    std::tie(socket_, theirs) = socket_pair();
    const std::filesystem::path stand_in = program_folder() / "../lib/stand-in";
    server.emplace(gantry::Launch{
        .arguments = {program_folder() / kServerProgram, "--memory-limit", "33554432", "--stdio"},
        .environment = {{"LD_LIBRARY_PATH", stand_in},
                        {"GANTRY_STAND_IN_TWINS", stand_in / "libcuda-check-twins.so"}},
        .input = theirs.get(),
        .output = theirs.get()});
    channel_ = plain_channel(socket_.get(), socket_.get());
    reader_.emplace(*channel_);
    channel_->write({bytes_of(kPlainGreeting)});
    ask(ReserveAddresses{});
  }

  void send(Frame frame, std::string_view body) { channel_->write({bytes_of(frame), body}); }

  /// Gives the status. `batch` must hold one request, with the token 1.
  int ask_bytes(std::string_view batch) {
    send({Frame::kRequests, 0, static_cast<std::uint32_t>(batch.size())}, batch);
    for (;;) {
      const auto frame = reader_->read<Frame>();
      std::string body(frame.size, '\0');
      reader_->read(body);
      if (frame.kind == Frame::kErrand) send({Frame::kResume, frame.token, 0}, {});
      if (frame.kind != Frame::kReply) continue;
      std::string_view rest = body;
      const int status = take<ReplyHead>(rest).status;
      number = rest.size() >= sizeof number ? take<std::uint64_t>(rest) : 0;
      return status;
    }
  }

  template <class Request>
  static std::string batch_of(const Request& request, std::string_view tail = {}) {
    std::string batch;
    append_request(batch, request, 1, tail);
    return batch;
  }

  template <class Request>
  int ask(const Request& request, std::string_view tail = {}) {
    return ask_bytes(batch_of(request, tail));
  }

  std::uint64_t allocate(std::uint64_t size) {
    EXPECT_EQ(ask(Allocate{{}, size}), CUDA_SUCCESS);
    return number;
  }

  std::optional<Process> server;
  std::uint64_t number = 0;  ///< The start of the last reply.

 private:
  Descriptor socket_;
  std::unique_ptr<Channel> channel_;
  std::optional<Reader> reader_;
};

constexpr ArrayShape kShape{8, 4, 0, CU_AD_FORMAT_FLOAT, 1};
/// The head of a fat binary with nothing in it.
constexpr std::string_view kImage("\x50\xED\x55\xBA\x01\0\x10\0\0\0\0\0\0\0\0\0", 16);

TEST(Server, RefusesWhatLiesOutsideAnAllocation) {
  RawClient client;
  const std::uint64_t memory = client.allocate(100);
  ASSERT_EQ(client.ask(CreateArray{{}, 5, kShape}), CUDA_SUCCESS);
  EXPECT_EQ(client.ask(Fill{{}, 0, {memory, 10}, {10, 10}, 0}), CUDA_SUCCESS);
  for (const auto& [place, extent] :
       std::vector<std::pair<Place, Extent>>{{{memory + 1}, {100}},
                                             {{memory - 1}, {1}},
                                             {{memory, 11}, {10, 10}},
                                             {{memory, 0}, {10, 1'000'000}},
                                             {{memory, 1ULL << 63}, {1, 3}},
                                             {{memory, 1, 1ULL << 62}, {1, 1, 5}},
                                             {{memory + 10}, {UINT64_MAX - 4}},
                                             {{0, 0, 0, 5, 4}, {32}},
                                             {{0, 0, 0, 5, 0, UINT64_MAX}, {4, 2}}}) {
    EXPECT_EQ(client.ask(Copy{{}, 0, place, place, extent}), CUDA_ERROR_INVALID_VALUE)
        << place.pitch << " " << extent.width;
  }
  EXPECT_EQ(client.ask(Upload{{}, 0, {memory}, 100, 1, 0}, "short"), CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(client.ask(Upload{{}, 0, {memory}, 100, 1, 0}), CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(client.ask(Free{{}, memory}), CUDA_SUCCESS);
  EXPECT_EQ(client.ask(Free{{}, memory}), CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(client.ask(Download{{}, 0, {memory}, 1, 1, 2, 0}), CUDA_ERROR_INVALID_VALUE);
}

TEST(Server, RefusesHandlesThatItNeverGave) {
  RawClient client;
  EXPECT_EQ(client.ask(Wait{{}, 7, Wait::kStream, 0}), CUDA_ERROR_INVALID_HANDLE);
  EXPECT_EQ(client.ask(DestroyStream{{}, 0}), CUDA_ERROR_INVALID_HANDLE);
  EXPECT_EQ(client.ask(RecordEvent{{}, 7, 0}), CUDA_ERROR_INVALID_HANDLE);
  EXPECT_EQ(client.ask(CreateSurface{{}, 7}), CUDA_ERROR_INVALID_HANDLE);
  EXPECT_EQ(client.ask(FindKernel{{}, 0}, "add"), CUDA_ERROR_INVALID_HANDLE);
  EXPECT_EQ(client.ask(request::Launch{}), CUDA_ERROR_INVALID_HANDLE);
  EXPECT_EQ(client.ask(CallLibrary{{}, 0, 1}, bytes_of(Id{7})), CUDA_ERROR_INVALID_HANDLE);
  EXPECT_EQ(client.ask(DestroyTexture{{}, 7}), CUDA_ERROR_INVALID_VALUE);
}

TEST(Server, RefusesAModuleOrALaunchThatIsCutShort) {
  RawClient client;
  const std::string longer = std::string(kImage).replace(8, 1, "\x01");
  client.ask(SendImage{}, longer);
  EXPECT_EQ(client.ask(LoadModule{{}, hash_of(longer)}), CUDA_ERROR_INVALID_IMAGE);
  client.ask(SendImage{}, kImage);
  ASSERT_EQ(client.ask(LoadModule{{}, hash_of(kImage)}), CUDA_SUCCESS);
  ASSERT_EQ(client.ask(FindKernel{{}, 1}, "linger"), CUDA_SUCCESS);
  const request::Launch launch{{}, 0, 1, 0, {1, 1, 1}, {1, 1, 1}};
  EXPECT_EQ(client.ask(launch, bytes_of(0)), CUDA_SUCCESS);
  EXPECT_EQ(client.ask(launch, bytes_of(short{})), CUDA_ERROR_INVALID_VALUE);
}

TEST(Server, BreaksOffAtAMessageThatIsTooLongOrUnknown) {
  for (const Frame frame : {Frame{Frame::kPiece, 0, UINT32_MAX}, Frame{Frame::kReply, 0, 0}}) {
    RawClient client;
    client.send(frame, {});
    EXPECT_EQ(client.server->wait().code, 1);
  }
}

// The stand-in checks no address, so a request that got through would crash the server.
TEST(Server, SurvivesDamagedRequests) {
  std::mt19937_64 random(GTEST_FLAG_GET(random_seed));
  int served = 0, refused = 0;
  for (int session = 0; session < 40; ++session) {
    RawClient client;
    const Place memory{client.allocate(4096), 64, 8}, array{0, 0, 0, 5};
    const auto batch = [](const auto& request, std::string_view tail = {}) {
      return RawClient::batch_of(request, tail);
    };
    const std::vector<std::string> sound{batch(CreateStream{{}, 3, 0, 0}),
                                         batch(CreateEvent{{}, 4, 0}),
                                         batch(CreateArray{{}, 5, kShape}),
                                         batch(Upload{{}, 3, memory, 2, 2, 0}, "data"),
                                         batch(Download{{}, 3, array, 32, 4, 9, 0}),
                                         batch(Copy{{}, 3, array, memory, {32, 4}}),
                                         batch(Copy{{}, 0, memory, memory, {64, 8, 8}}),
                                         batch(Fill{{}, 3, memory, {64, 8, 8}, 1}),
                                         batch(RecordEvent{{}, 4, 3}),
                                         batch(TimeEvents{{}, 4, 4}),
                                         batch(Wait{{}, 3, Wait::kStream, 0}),
                                         batch(CreateTexture{{}, memory, kShape, {}, 0, 0, 0, {}}),
                                         batch(Allocate{{}, 1000}),
                                         batch(SendImage{}, kImage),
                                         batch(LoadModule{{}, hash_of(kImage)}),
                                         batch(FindVariable{{}, 1}, "table"),
                                         batch(CallLibrary{{}, 0, 0}, bytes_of(Id{6}))};
    for (const std::string& bytes : sound) client.ask_bytes(bytes);
    try {
      for (int round = 0; round < 300; ++round) {
        std::string bytes = sound[random() % sound.size()];
        const std::size_t body = bytes.size() - sizeof(RequestHead);
        // Mostly a field, and now and then the request's kind.
        const std::size_t at = random() % 200 == 0 ? 0 : sizeof(RequestHead) + random() % body;
        bytes[at] = static_cast<char>(round % 2 == 0 ? random() : bytes[at] + 1);
        ++(client.ask_bytes(bytes) == CUDA_SUCCESS ? served : refused);
      }
      // A request that failed after its reply has left a sticky error.
      client.ask(Reset{});
      ASSERT_EQ(client.ask(Wait{}), CUDA_SUCCESS);
    } catch (const LinkError&) {
      const Exit exit = client.server->wait();
      ASSERT_EQ(exit.code, 1) << "session " << session << " " << exit.describe();
    }
  }
  EXPECT_GT(served, 500);
  EXPECT_GT(refused, 500);
}

TEST(Gaps, NeverGiveAnAddressTwiceAndJoinUpAgain) {
  testing::check_property([](const std::vector<std::uint8_t>& steps) {
    constexpr Range kAll{1000, 600};
    server::Gaps gaps(kAll);
    std::vector<Range> taken;
    for (const std::uint8_t step : steps) {
      if (step % 3 == 0 && !taken.empty()) {
        const auto range = taken.begin() + step % taken.size();
        gaps.give_back(*range);
        taken.erase(range);
      } else if (const auto address = gaps.take(step + 1)) {
        const Range range{*address, step + 1U};
        RC_ASSERT(range.address >= 1000U && range.address + range.size <= 1600U);
        for (const Range& other : taken) {
          RC_ASSERT(range.address + range.size <= other.address ||
                    other.address + other.size <= range.address);
        }
        taken.push_back(range);
      }
    }
    RC_ASSERT(gaps.is_unused() == taken.empty());
    for (const Range& range : taken) gaps.give_back(range);
    RC_ASSERT(gaps.take(kAll.size).has_value());
  });
}

TEST(ModuleCache, DropsTheLeastRecentlyUsedWhenFull) {
  const TemporaryFolder folder;
  const server::ModuleCache cache(folder / "modules", 10);
  for (const auto* const image : {"old1", "old2"}) cache.keep(hash_of(image), image);
  for (const auto& file : std::filesystem::directory_iterator(folder / "modules")) {
    std::filesystem::last_write_time(file, file.last_write_time() - std::chrono::hours(1));
  }
  EXPECT_EQ(cache.find(hash_of("old1")), "old1");
  cache.keep(hash_of("new"), "new");
  EXPECT_EQ(cache.find(hash_of("old1")), "old1");
  EXPECT_EQ(cache.find(hash_of("old2")), "");
  EXPECT_EQ(cache.find(hash_of("new")), "new");
}

}  // namespace
}  // namespace gantry::cuda
