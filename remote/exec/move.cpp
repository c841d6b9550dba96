#include "remote/exec/move.h"

#include <absl/cleanup/cleanup.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <condition_variable>
#include <thread>

#include "remote/exec/bring_back.h"
#include "remote/exec/packets.h"
#include "remote/stream/ends.h"

namespace gantry::remote {
namespace {
namespace fs = std::filesystem;
using Kind = Packet::Kind;

/// Sends standard input, but only so far ahead of the program that a signal never waits behind it.
class InputSender {
 public:
  explicit InputSender(Packets& packets)
      : packets_(packets), thread_(std::bind_front(&InputSender::send, this)) {}

  void note_taken() {
    const std::scoped_lock lock(mutex_);
    --untaken_;
    taken_.notify_one();
  }

 private:
  static constexpr int kMostUntaken = 16, kPiece = 64 << 10, kGlanceMilliseconds = 20;

  void send(const std::stop_token& stop) {
    std::string piece(kPiece, '\0');
    while (!stop.stop_requested()) {
      pollfd request{readable_input(), POLLIN, 0};
      if (poll(&request, 1, kGlanceMilliseconds) <= 0) continue;
      const auto count = ::read(STDIN_FILENO, piece.data(), piece.size());
      if (count < 0 && (errno == EINTR || errno == EAGAIN)) continue;
      const std::size_t size = std::max<ssize_t>(count, 0);
      if (!packets_.send(Kind::kInput, {piece.data(), size}) || size == 0) return;
      std::unique_lock lock(mutex_);
      ++untaken_;
      taken_.wait(lock, stop, [&] { return untaken_ < kMostUntaken; });
    }
  }

  Packets& packets_;
  std::mutex mutex_;
  std::condition_variable_any taken_;
  int untaken_ = 0;
  std::jthread thread_;
};

/// `unwritten` gets the cause if output is dropped. The program goes on then, as it would here, so
/// that a closed terminal or a full disk does not also cost its files.
Exit follow(Packets& packets, InputSender& input, const Errand& errand, std::string& unwritten) {
  errand.reins.pass_signals_to([&](int number, Sender sender) {
    packets.send(Kind::kSignal, std::string{static_cast<char>(number), static_cast<char>(sender)});
  });
  const absl::Cleanup ending = [&] { errand.reins.pass_signals_to({}); };
  errand.started(0);
  for (;;) {
    const Packet packet = packets.receive();
    if (packet.kind == Kind::kTookInput) {
      input.note_taken();
    } else if (packet.kind == Kind::kOutput || packet.kind == Kind::kErrors) {
      if (write_to(packet.kind == Kind::kOutput ? STDOUT_FILENO : STDERR_FILENO, packet.body))
        continue;
      if (errno == EPIPE) {
        packets.send(Kind::kOutputClosed, std::string(1, static_cast<char>(packet.kind)));
      } else {
        unwritten = last_system_error();
      }
    } else {
      const auto ended = packet.as<wire::Ended>(Kind::kEnded);
      return {ended.code(), ended.signal(), read(ended.usage())};
    }
  }
}

/// `given`, over those of this process that say how to compute and print. The rest stay here, since
/// they may hold secrets.
Environment carried_variables(Environment given) {
  constexpr std::array kMarks{"CUDA_", "CUBLAS_", "OMP_", "LC_", "LANG=", "TZ=", "TERM="};
  for (const auto& [name, value] : current_environment()) {
    const auto is_marked = [&](const char* mark) { return (name + '=').starts_with(mark); };
    // Such as CUDA_HOME and CUDA_VISIBLE_DEVICES, these describe this machine.
    if (value.starts_with('/') || name == "CUDA_VISIBLE_DEVICES") continue;
    if (std::ranges::any_of(kMarks, is_marked)) given.emplace(name, value);
  }
  return given;
}

}  // namespace

Exit run_moved(const Errand& errand, const Luggage& luggage, const Environment& environment,
               const fs::path& aside) {
  if (const std::vector<fs::path> links = luggage.unfollowed_links(); !links.empty()) {
    errand.tell(fmt::format(
        "Not sent, being links out of their folder or to what is hidden: {}. `--file . --file "
        "LINK` sends one with the working folder.",
        first_of(links)));
  }
  const mode_t mask = umask(S_IRWXG | S_IRWXO);
  umask(mask);
  const Guest carrier{{"gantry-agent", "carry"},
                      {{kMaskVariable, std::to_string(mask)}},
                      luggage.files(),
                      {errand.shares.begin() + 1, errand.shares.end()}};
  const StartedGuest guest =
      errand.start_guest(errand.shares[0], carrier, errand.reins.killing.get_token());
  const auto hang_up = [&] { guest.stream->shut_down(); };
  const std::stop_callback on_kill(errand.reins.killing.get_token(), hang_up);
  const std::stop_callback on_cut(errand.reins.cutting.get_token(), hang_up);
  Packets packets(*guest.stream);
  wire::Start start;
  write(luggage.words_in(guest.folder), carried_variables(environment), start);
  start.set_folder(luggage.folder_in(guest.folder).native());
  packets.send(Kind::kStart, start.SerializeAsString());
  constexpr std::string_view kFetching = "fetching the program's files";
  std::string_view step = "running the program";
  try {
    InputSender input(packets);
    // Before the sender is waited for, which may be writing.
    const absl::Cleanup ending = [&] { hang_up(); };
    std::string unwritten;
    Exit exit = follow(packets, input, errand, unwritten);
    step = kFetching;
    bring_back(packets, luggage, aside, luggage.folder_in(guest.folder), errand);
    if (unwritten.empty()) return exit;
    errand.tell(fmt::format("Some of the program's output could not be written: {}.", unwritten));
    if (exit.ok()) exit.code = 1;
    return exit;
  } catch (const StreamEnded&) {
    if (errand.reins.killing.stop_requested()) {
      errand.tell(step == kFetching ? "Stopped before all of the program's files had come back."
                                    : "The program was killed, and none of its files came back.");
    }
    throw Error("Node `{}`: {} failed, since the connection was lost ({}). Run it again.",
                errand.shares[0].machine, step, guest.stream->finish().last_words());
  } catch (const std::exception& error) {
    throw Error("Node `{}`: {} failed. {}", errand.shares[0].machine, step, cause_of(error));
  }
}

}  // namespace gantry::remote
