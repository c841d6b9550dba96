// gantry-cuda-server gives one GPU to one forwarded program. remote/cuda/setup.h has its arguments.
#include <fcntl.h>
#include <unistd.h>

#include <charconv>
#include <csignal>
#include <optional>
#include <vector>

#include "core/base/descriptor.h"
#include "core/base/error.h"
#include "remote/cuda/calls/supported.h"
#include "remote/cuda/server/doors.h"
#include "remote/cuda/server/session.h"

namespace gantry::cuda::server {
namespace {

constexpr std::string_view kUsage =
    "usage: gantry-cuda-server [--memory-limit BYTES] [--cache FOLDER]\n"
    "                          --stdio | --socket PATH | --listen HOST\n"
    "       gantry-cuda-server --calls\n"
    "`gantry exec` starts this program. --calls lists what it forwards.\n";

struct WrongCall {};

std::int64_t number_in(std::string_view text) {
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end() || number < 0) throw WrongCall{};
  return number;
}

int run(const std::vector<std::string>& arguments) {
  if (arguments.size() == 1 && (arguments[0] == "--calls" || arguments[0] == "--help")) {
    fmt::print("{}", arguments[0] == "--help" ? std::string(kUsage) : supported_calls_tables());
    return 0;
  }
  Options options;
  std::vector<std::function<std::unique_ptr<Channel>()>> ways;
  for (auto next = arguments.begin(); next != arguments.end();) {
    const std::string& option = *next++;
    if (option == "--stdio") {
      ways.emplace_back(
          [] { return meet_on(STDIN_FILENO, fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3)); });
      continue;
    }
    if (next == arguments.end()) throw WrongCall{};
    const std::string& value = *next++;
    if (option == "--memory-limit") {
      options.memory_limit = number_in(value);
    } else if (option == "--cache") {
      options.cache = value;
    } else if (option == "--socket") {
      ways.emplace_back([&value] { return meet_at_socket(value); });
    } else if (option == "--listen") {
      ways.emplace_back([&value] { return meet_over_tcp(value); });
    } else {
      throw WrongCall{};
    }
  }
  if (ways.size() != 1) throw WrongCall{};
  if (const std::unique_ptr<Channel> channel = ways.front()()) serve_and_exit(*channel, options);
  return 0;
}

}  // namespace
}  // namespace gantry::cuda::server

int main(int count, char** arguments) {
  using namespace gantry::cuda::server;
  std::signal(SIGPIPE, SIG_IGN);
  try {
    return run({arguments + 1, arguments + count});
  } catch (const WrongCall&) {
    fmt::print(stderr, "{}", kUsage);
    return 2;
  } catch (const std::exception& error) {
    fmt::print(stderr, "gantry: {}\n", gantry::cause_of(error));
    return 1;
  }
}
