#include "remote/ssh/host.h"

#include <array>
#include <atomic>
#include <cstdlib>
#include <future>

#include "core/base/text.h"

namespace gantry::remote {
namespace {
using namespace std::chrono_literals;

constexpr std::string_view kMark = "gantry-script-starts";
/// For jump hosts, slow name servers and long login scripts.
constexpr auto kLoginPatience = 60s;
constexpr auto kPatienceWithPerson = 5min;
constexpr std::size_t kMostOutput = 4 << 20;
constexpr int kCommandNotFound = 127;

class UnknownHostKey : public Refusal {
 public:
  using Refusal::Refusal;
};

std::string destination_of(const Address& address) {
  return address.user.empty() ? address.host : address.user + "@" + address.host;
}

/// What the person would type.
std::string login_of(const Address& address) {
  return fmt::format("ssh {}{}", address.port ? fmt::format("-p {} ", address.port) : "",
                     destination_of(address));
}

std::unique_ptr<Stream> start_shell(const Host& host, bool has_terminal) {
  if (host.address.host.empty()) {
    return std::make_unique<Stream>("cd; exec sh", std::vector<std::string>{}, false, host.meter);
  }
  // Of a configuration made for typing in, these undo what would break or slow a byte stream.
  // A master connection would take others' sessions with it when it is ended, and a quiet ssh does
  // not say why a login failed.
  std::vector<std::string> arguments{"-T", "-x", "-a"};
  for (const char* option :
       {has_terminal ? "BatchMode=no" : "BatchMode=yes", "ConnectTimeout=10",
        "ServerAliveInterval=10", "ClearAllForwardings=yes", "RemoteCommand=none", "Compression=no",
        "PermitLocalCommand=no", "ControlMaster=no", "LogLevel=ERROR"}) {
    arguments.insert(arguments.end(), {"-o", option});
  }
  if (host.address.port)
    arguments.insert(arguments.end(), {"-p", std::to_string(host.address.port)});
  arguments.insert(arguments.end(), {"--", destination_of(host.address), "sh"});
  const char* own = std::getenv("GANTRY_SSH");
  // BatchMode does not reach the ssh of a jump host.
  return std::make_unique<Stream>(
      fmt::format("{}{} \"$@\"", has_terminal ? "" : "export SSH_ASKPASS_REQUIRE=never; ",
                  own && *own ? own : "ssh"),
      arguments, has_terminal, host.meter);
}

[[noreturn]] void explain(const Host& host, const Ending& ending) {
  const auto says = [&](std::string_view words) {
    return ending.errors.find(words) != std::string::npos;
  };
  const std::string start = fmt::format("Node `{}`: logging in failed", host.node);
  const std::string login = login_of(host.address);
  if (says("HOST IDENTIFICATION HAS CHANGED") || says("REVOKED HOST KEY")) {
    throw Refusal(
        "{}, since its host key has changed or is revoked. Ask its administrator why before you "
        "trust the new one. `{}` says how to replace it.",
        start, login);
  }
  if (says("Host key verification failed")) {
    throw UnknownHostKey(
        "{}, since its host key is unknown. Run `{}` once, check the fingerprint and accept it.",
        start, login);
  }
  if (says("Permission denied (") || says("Too many authentication failures")) {
    throw Refusal(
        "{}, since the login was refused ({}). `{}` must work without a prompt: install your key "
        "with `ssh-copy-id`, and unlock it with `ssh-add`.",
        start, ending.last_words(), login);
  }
  if (ending.code == kCommandNotFound) {
    throw Refusal("{} ({}). Install OpenSSH's client, or correct GANTRY_SSH.", start,
                  ending.last_words());
  }
  throw Error("{} ({}). Check that the machine is on, and that `{}` gives a shell.", start,
              ending.errors.empty() ? "no shell answered" : ending.last_words(), login);
}

std::unique_ptr<Stream> start_script(const Host& host, const std::string& script, bool has_terminal,
                                     const std::stop_token& stop) {
  auto stream = start_shell(host, has_terminal);
  const std::stop_callback on_stop(stop, [open = stream.get()] { open->shut_down(); });
  // One command, so the shell has read it all before the mark, and reads nothing that comes later.
  stream->write(fmt::format("{{ echo; echo {}\n{}\n}}; exit\n", kMark, script));
  if (!stream->find_line(kMark, has_terminal ? Duration(kPatienceWithPerson) : kLoginPatience)) {
    if (stop.stop_requested()) throw Error("Node `{}`: logging in was stopped.", host.node);
    explain(host, stream->finish());
  }
  return stream;
}

}  // namespace

std::string shell_word(std::string_view text) {
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? std::string(R"('\'')") : std::string(1, c);
  return word + "'";
}

std::unique_ptr<Stream> Host::open(const std::string& script, const std::stop_token& stop) const {
  return start_script(*this, script, false, stop);
}

Answer Host::run(const std::string& script, Duration patience, const std::stop_token& stop,
                 const std::filesystem::path& input) const {
  const std::unique_ptr<Stream> stream = open(script, stop);
  const std::stop_callback on_stop(stop, [&] { stream->shut_down(); });
  std::atomic<bool> has_written = false;
  auto writing = std::async(std::launch::async, [&] {
    const auto write = [&](std::string_view piece) { has_written = stream->write(piece); };
    if (!input.empty()) read_pieces(input, write);
    stream->finish_writing();
  });
  Answer answer;
  std::optional<std::size_t> count;
  std::array<char, 1 << 14> buffer;
  while ((count = stream->read(buffer, patience)) != 0U && (count || has_written.exchange(false))) {
    if (answer.output.size() < kMostOutput) answer.output.append(buffer.data(), count.value_or(0));
  }
  // The exit code follows the end of the output, by a round trip or more.
  constexpr auto kFarewell = 10s;
  answer.ending = stream->finish(count && !stop.stop_requested() ? kFarewell : 0s);
  writing.get();
  if (stop.stop_requested()) throw Error("Node `{}`: a command was stopped.", node);
  if (!count) {
    throw Error("Node `{}`: a command gave no answer in {}. Check the machine and its disks.", node,
                format_duration(patience));
  }
  return answer;
}

void Host::introduce() const {
  try {
    open("true", {});
  } catch (const UnknownHostKey&) {
    start_script(*this, "true", true, {})->finish();
  }
}

}  // namespace gantry::remote
