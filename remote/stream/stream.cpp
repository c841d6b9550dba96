#include "remote/stream/stream.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <thread>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/run/socket.h"
#include "remote/stream/ends.h"

namespace gantry::remote {
namespace {
using namespace std::chrono_literals;

constexpr std::size_t kLongestLine = 4096, kErrorsKept = 8192, kMostSkipped = 1 << 20;
/// The kernel's usual limit. A whole piece of a file then takes one write.
constexpr int kSocketBuffer = 1 << 20;
constexpr int kNotStarted = 127;

/// Unlike a `Process`, the child has its output apart from its errors, and a session of its own,
/// where no terminal can be asked. It needs no lifeline: it ends when its input does.
[[gnu::noinline]] int spawn(char* const* arguments, int input, int output, int errors,
                            bool has_terminal) {
  const int id = vfork();  // NOLINT(bugprone-unsafe-functions)
  if (id != 0) return id;
  if (!has_terminal) setsid();
  dup2(input, STDIN_FILENO);
  dup2(output, STDOUT_FILENO);
  dup2(errors, STDERR_FILENO);
  execv(arguments[0], arguments);
  _exit(kNotStarted);
}

}  // namespace

std::string Ending::last_words() const {
  constexpr std::size_t kLongest = 300;
  const std::string_view text = trimmed(errors);
  if (text.empty()) return fmt::format("exit code {}", code);
  std::string_view line = trimmed(text.substr(text.rfind('\n') + 1));
  if (line.ends_with('.')) line.remove_suffix(1);
  return printable(cut_to(line, kLongest));
}

Stream::Stream(Descriptor socket)
    : inward_(std::move(socket)), outward_(fcntl(inward_.get(), F_DUPFD_CLOEXEC, 0)) {}

Stream::Stream(const std::string& line, const std::vector<std::string>& arguments,
               bool has_terminal, std::shared_ptr<Meter> meter)
    : has_terminal_(has_terminal), meter_(std::move(meter)) {
  std::vector<std::string> words{"/bin/sh", "-c", line, "sh"};
  words.insert(words.end(), arguments.begin(), arguments.end());
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });

  Descriptor its_input, its_output;
  std::tie(outward_, its_input) = socket_pair();
  std::tie(inward_, its_output) = socket_pair();
  Pipe errors;
  errors_ = std::move(errors.reading);
  const bool is_ready = outward_ && inward_ && errors_;
  for (const int end : {outward_.get(), its_output.get()})
    setsockopt(end, SOL_SOCKET, SO_SNDBUF, &kSocketBuffer, sizeof(int));
  fcntl(errors_.get(), F_SETFL, O_NONBLOCK);
  process_ = is_ready ? spawn(pointers.data(), its_input.get(), its_output.get(),
                              errors.writing.get(), has_terminal)
                      : -1;
  if (process_ < 0) throw Error("A shell cannot be started: {}.", last_system_error());
}

Stream::~Stream() {
  if (process_ <= 0) return;
  kill(has_terminal_ ? process_ : -process_, SIGKILL);
  TEMP_FAILURE_RETRY(waitpid(process_, nullptr, 0));
}

void Stream::read_errors() {
  std::array<char, kErrorsKept> buffer;
  const auto count = ::read(errors_.get(), buffer.data(), buffer.size());
  if (count == 0) errors_ = {};
  if (count <= 0) return;
  std::string& text = ending_.errors.append(buffer.data(), count);
  text.erase(0, text.size() - std::min(text.size(), kErrorsKept));
}

std::optional<std::size_t> Stream::read(std::span<char> buffer, Duration patience) {
  for (const Moment start = now();;) {
    const auto count = recv(inward_.get(), buffer.data(), buffer.size(), MSG_DONTWAIT);
    if (count > 0 && meter_) meter_->add(false, {count});
    if (count >= 0 || (errno != EAGAIN && errno != EINTR)) return std::max<ssize_t>(count, 0);
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(patience - since(start));
    if (left <= 0ms) return {};
    std::array<pollfd, 2> requests{{{inward_.get(), POLLIN, 0}, {errors_.get(), POLLIN, 0}}};
    poll(requests.data(), requests.size(), left.count());
    if (requests[1].revents != 0) read_errors();
  }
}

std::optional<std::string> Stream::find_line(std::string_view mark, Duration patience) {
  const Moment start = now();
  std::string line;
  // A byte at a time, since what follows the line is another's to read.
  for (std::size_t skipped = 0; skipped < kMostSkipped; ++skipped) {
    char byte = 0;
    if (read({&byte, 1}, patience - since(start)) != 1U) break;
    if (byte != '\n') {
      if (line.size() < kLongestLine) line += byte;
    } else if (line.starts_with(mark)) {
      return line.substr(mark.size());
    } else {
      line.clear();
    }
  }
  return {};
}

bool Stream::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const auto count =
        TEMP_FAILURE_RETRY(send(outward_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL));
    if (count < 0) return false;
    if (meter_) meter_->add(true, {count});
    bytes.remove_prefix(count);
  }
  return true;
}

void Stream::finish_writing() { shutdown(outward_.get(), SHUT_WR); }

void Stream::shut_down() {
  for (const int end : {inward_.get(), outward_.get()}) shutdown(end, SHUT_RDWR);
}

Ending Stream::finish(Duration patience) {
  constexpr auto kGlance = 2ms;
  if (process_ <= 0) return ending_;
  shut_down();
  siginfo_t info{};
  // Left unreaped, so that the destructor's kill cannot reach another process of this id.
  for (const Moment start = now();; std::this_thread::sleep_for(kGlance)) {
    waitid(P_PID, process_, &info, WEXITED | WNOWAIT | WNOHANG);
    read_errors();
    if (info.si_pid != 0 || since(start) >= patience) break;
  }
  ending_.code = info.si_code == CLD_EXITED
                     ? info.si_status
                     : kAfterSignal + (info.si_pid ? info.si_status : SIGKILL);
  return ending_;
}

}  // namespace gantry::remote
