#include "remote/exec/move.h"

#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <condition_variable>
#include <thread>

#include "core/base/text.h"
#include "remote/exec/packets.h"

namespace gantry::remote {
namespace {
namespace fs = std::filesystem;
using Kind = Packet::Kind;

/// Sends standard input, but only so far ahead of the program that a signal never waits behind it.
class InputSender {
 public:
  explicit InputSender(Packets& packets)
      : packets_(packets), thread_(std::bind_front(&InputSender::pour, this)) {}

  void note_taken() {
    const std::scoped_lock lock(mutex_);
    --untaken_;
    taken_.notify_one();
  }

 private:
  static constexpr int kMostUntaken = 16, kPiece = 64 << 10, kGlanceMilliseconds = 20;

  void pour(const std::stop_token& stop) {
    std::string piece(kPiece, '\0');
    while (!stop.stop_requested()) {
      // To read its terminal from the background would suspend this process.
      const int foreground = tcgetpgrp(STDIN_FILENO);
      pollfd request{foreground < 0 || foreground == getpgrp() ? STDIN_FILENO : -1, POLLIN, 0};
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
  const std::shared_ptr<void> ending(nullptr, [&](void*) { errand.reins.pass_signals_to({}); });
  errand.started(0);
  for (;;) {
    const Packet packet = packets.receive();
    if (packet.kind == Kind::kAlive) continue;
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

void bring_back(Packets& packets, const Luggage& luggage, const fs::path& aside,
                const Errand& errand) {
  std::vector<fs::path> set_aside;
  fs::path part;
  const std::shared_ptr<void> clean_up(nullptr, [&](void*) {
    std::error_code ignored;
    fs::remove(part, ignored);
  });
  const auto place = [&](const fs::path& name, bool is_folder) {
    const std::optional<fs::path> landing = luggage.landing("/" / name, is_folder);
    std::error_code error;
    if (landing) fs::create_directories(is_folder ? *landing : landing->parent_path(), error);
    const bool may_land = landing && !error && access(landing->parent_path().c_str(), W_OK) == 0;
    if (is_folder) return may_land ? *landing : aside.parent_path();
    if (!may_land) return aside / name;
    // A process with this id may have been killed here before.
    fs::remove(part = landing->parent_path() / fmt::format(".gantry-{}.part", getpid()), error);
    return part;
  };
  receive_files(packets, place, [&](const fs::path& name, const fs::path& path) {
    if (path == part) {
      // It may have changed here while it came.
      const auto landing = luggage.landing("/" / name, false);
      if (landing && rename(part.c_str(), landing->c_str()) == 0) return;
      fs::create_directories((aside / name).parent_path());
      fs::copy_file(part, aside / name);
      fs::remove(part);
    }
    set_aside.push_back(name);
  });
  if (set_aside.empty()) return;
  errand.tell(
      fmt::format("Not put in place, being outside the working folder, hidden or changed here: "
                  "`/{}`{}. See `{}`.",
                  set_aside[0].string(),
                  set_aside.size() > 1 ? fmt::format(" and {} more", set_aside.size() - 1) : "",
                  (set_aside.size() > 1 ? aside : aside / set_aside[0]).string()));
}

}  // namespace

Exit run_moved(const Errand& errand, const Luggage& luggage, const Environment& environment,
               const fs::path& aside) {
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
  write(luggage.words_in(guest.folder), environment, start);
  start.set_folder(luggage.folder_in(guest.folder).native());
  packets.send(Kind::kStart, start.SerializeAsString());
  constexpr std::string_view kFetching = "fetching the program's files";
  std::string_view step = "running the program";
  try {
    InputSender input(packets);
    // Before the sender is waited for, which may be writing.
    const std::shared_ptr<void> ending(nullptr, [&](void*) { hang_up(); });
    std::string unwritten;
    Exit exit = follow(packets, input, errand, unwritten);
    step = kFetching;
    bring_back(packets, luggage, aside, errand);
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
