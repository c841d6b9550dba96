#include <gmock/gmock.h>
#include <sys/socket.h>

#include <chrono>
#include <random>

#include "tests/cost/harness/outputs.h"
#include "tests/cost/harness/relay.h"

namespace gantry::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Optional;

std::string read_all(const Descriptor& socket, std::size_t most) {
  std::string bytes(most, 0);
  bytes.resize(read_up_to(socket, bytes.data(), most, "socket"));
  return bytes;
}

TEST(Relay, CarriesEveryByteAndTheEndNoFasterThanItsLink) {
  std::string sent(1'000'000, 0);
  std::ranges::generate(sent, std::minstd_rand());
  int port = 0;
  const Descriptor listener = listen_on_loopback(port);
  const Relay relay(port, {20e6, 0.01});
  const auto start = std::chrono::steady_clock::now();
  const std::jthread echo([&] {
    const Descriptor server(accept(listener.get(), nullptr, nullptr));
    write_all(server, read_all(server, sent.size() + 1), "socket");
  });
  const Descriptor client = dial_loopback(relay.port());
  write_all(client, sent, "socket");
  shutdown(client.get(), SHUT_WR);
  EXPECT_TRUE(read_all(client, sent.size() + 1) == sent);
  // No load can make it faster.
  EXPECT_GE(std::chrono::steady_clock::now() - start, std::chrono::milliseconds(2 * (50 + 10)));
}

TEST(Outputs, MayDifferOnlyInTimesAndInWhatVariesAnyway) {
  const Outputs first{"Took 1.5 ms\nseed 1\nsum 42\n", {{"image", "a"}, {"log", "x"}}};
  const Outputs second{"Took 1.5 ms\nseed 2\nsum 42\n", {{"image", "a"}, {"log", "y"}}};
  const auto against = [&](const Outputs& other) { return difference(first, second, other); };
  const std::map<std::string, std::string> files{{"image", "a"}, {"log", "z"}};
  EXPECT_EQ(against({"seed 3\nTook 12.25 ms\nsum 42\n", files}), std::nullopt);
  EXPECT_THAT(against({"Took 2 ms\nseed 3\nsum 43\n", files}), Optional(HasSubstr("sum 43")));
  EXPECT_THAT(against({"Took 2 ms\nseed 3\n", files}), Optional(HasSubstr("sum 42")));
  EXPECT_THAT(against({first.text, {{"image", "b"}, {"log", "x"}}}), Optional(HasSubstr("image")));
  EXPECT_THAT(against({first.text, {{"image", "a"}}}), Optional(HasSubstr("log")));
}

}  // namespace
}  // namespace gantry::testing
