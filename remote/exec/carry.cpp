// The end of a move that is on the node.
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <condition_variable>
#include <csignal>
#include <deque>
#include <set>
#include <thread>

#include "core/base/search_path.h"
#include "remote/exec/move.h"
#include "remote/exec/packets.h"
#include "remote/stream/ends.h"

namespace gantry::remote {
namespace {
namespace fs = std::filesystem;
using Kind = Packet::Kind;

constexpr std::chrono::seconds kSignsOfLifeApart{30};

/// Files and folders by their paths from `root`. A link to a file counts as that file.
std::map<fs::path, Stamp> stamps_in(const fs::path& root) {
  std::map<fs::path, Stamp> stamps;
  for (const auto& entry :
       fs::recursive_directory_iterator(root, fs::directory_options::skip_permission_denied)) {
    std::error_code ignored;
    const fs::path name = entry.path().lexically_relative(root);
    if (entry.is_directory(ignored) && !entry.is_symlink(ignored)) stamps[name] = {};
    if (entry.is_regular_file(ignored)) stamps[name] = stamp_of(entry).value_or(Stamp{});
  }
  return stamps;
}

Launch moved_launch(const wire::Start& start) {
  Launch launch = read(start);
  Environment& environment = launch.environment;
  environment["PWD"] = launch.folder = start.folder();
  if (const fs::path libraries = fs::absolute(Luggage::kLibraries); fs::exists(libraries)) {
    put_first(environment["LD_LIBRARY_PATH"], libraries);
  }
  fs::create_directory("tmp");
  environment["TMPDIR"] = fs::absolute("tmp");
  launch.makes_private_files = false;
  if (const auto mask = environment.extract(kMaskVariable)) umask(std::stoi(mask.mapped()));
  return launch;
}

/// Its threads last as long as the process.
class Carrier {
 public:
  /// Returns only by throwing. The process ends when the front end hangs up, having all the files.
  void carry() {
    if (!input_.reading || !outputs_[0].reading || !outputs_[1].reading)
      throw Error("A pipe cannot be made: {}.", last_system_error());
    Launch launch = moved_launch(packets_.receive().as<wire::Start>(Kind::kStart));
    const fs::path root = fs::absolute(Luggage::kRoot);
    const auto before = stamps_in(root);
    launch.input = input_.reading.get();
    launch.output = outputs_[0].writing.get();
    launch.errors = outputs_[1].writing.get();
    process_.emplace(launch);
    for (Descriptor* end : {&input_.reading, &outputs_[0].writing, &outputs_[1].writing}) *end = {};
    std::thread(&Carrier::listen, this).detach();
    std::thread(&Carrier::feed, this).detach();
    std::thread sending(&Carrier::send_outputs, this);
    const Exit exit = process_->wait();
    has_ended_ = true;
    sending.join();

    wire::Ended ended;
    ended.set_code(exit.code);
    ended.set_signal(exit.signal);
    write(Moment(), exit.usage, *ended.mutable_usage());
    {
      const std::scoped_lock lock(mutex_);
      is_sending_files_ = true;
    }
    packets_.send(Kind::kEnded, ended.SerializeAsString());
    GuestFiles changed;
    for (const auto& [name, stamp] : stamps_in(root)) {
      if (before.contains(name) && before.at(name) == stamp) continue;
      const fs::path& path = changed[name] = root / name;
      if (access(path.c_str(), R_OK) != 0) {
        fs::permissions(path, fs::perms::owner_read, fs::perm_options::add);
      }
    }
    send_files(packets_, changed);
    for (;;) {
      const std::set<fs::path> names = await_wanted();
      std::erase_if(changed, [&](const auto& file) { return !names.contains(file.first); });
      send_files(packets_, changed);
    }
  }

  void fail(const std::string& cause) { packets_.send(Kind::kFault, cause); }

 private:
  std::set<fs::path> await_wanted() {
    std::unique_lock lock(mutex_);
    while (!has_list_.wait_for(lock, kSignsOfLifeApart, [&] { return is_list_whole_; })) {
      packets_.send(Kind::kAlive);
    }
    is_list_whole_ = false;
    return std::exchange(wanted_, {});
  }

  void listen() try {
    for (;;) {
      Packet packet = packets_.receive();
      if (packet.kind == Kind::kInput) {
        const std::scoped_lock lock(mutex_);
        pieces_.push_back(std::move(packet.body));
        has_pieces_.notify_one();
      } else if (packet.kind == Kind::kSignal) {
        deliver(*process_, packet.body.at(0), static_cast<Sender>(packet.body.at(1)));
      } else if (packet.kind == Kind::kOutputClosed) {
        is_unread_[static_cast<Kind>(packet.body.at(0)) == Kind::kErrors] = true;
      } else if (packet.kind == Kind::kAgain) {
        const std::scoped_lock lock(mutex_);
        wanted_.insert(packet.body);
      } else if (packet.kind == Kind::kNoMoreFiles) {
        const std::scoped_lock lock(mutex_);
        is_list_whole_ = true;
        has_list_.notify_one();
      }
    }
  } catch (const std::exception&) {
    process_->signal(SIGKILL);
    _exit(1);
  }

  void feed() {
    for (std::unique_lock lock(mutex_);;) {
      has_pieces_.wait(lock, [&] { return !pieces_.empty(); });
      const std::string piece = std::move(pieces_.front());
      pieces_.pop_front();
      lock.unlock();
      if (piece.empty() || !write_to(input_.writing.get(), piece)) break;
      lock.lock();
      if (!is_sending_files_) packets_.send(Kind::kTookInput);
    }
    input_.writing = {};
  }

  void send_outputs() {
    constexpr int kGlanceMilliseconds = 50;
    Moment last_sign = now();
    constexpr std::array kKinds{Kind::kOutput, Kind::kErrors};
    // The most that a pipe can hold, so that one read empties it.
    std::string piece(1 << 20, '\0');
    for (bool is_last = false; !is_last && (outputs_[0].reading || outputs_[1].reading);) {
      // A process that has left the program's group may keep the pipes open for ever.
      is_last = has_ended_;
      if (since(last_sign) > kSignsOfLifeApart) {
        packets_.send(Kind::kAlive);
        last_sign = now();
      }
      std::array<pollfd, 2> requests{
          {{outputs_[0].reading.get(), POLLIN, 0}, {outputs_[1].reading.get(), POLLIN, 0}}};
      if (poll(requests.data(), requests.size(), is_last ? 0 : kGlanceMilliseconds) <= 0) continue;
      for (std::size_t i = 0; i < requests.size(); ++i) {
        if (requests[i].revents == 0) continue;
        const auto count = TEMP_FAILURE_RETRY(::read(requests[i].fd, piece.data(), piece.size()));
        if (count > 0) packets_.send(kKinds[i], {piece.data(), static_cast<std::size_t>(count)});
        if (count <= 0 || is_unread_[i]) outputs_[i].reading = {};
      }
    }
  }

  Packets packets_;
  Pipe input_;
  std::array<Pipe, 2> outputs_;
  std::optional<Process> process_;
  std::atomic<bool> has_ended_ = false;
  std::array<std::atomic<bool>, 2> is_unread_{};
  std::mutex mutex_;
  std::condition_variable has_pieces_, has_list_;
  std::deque<std::string> pieces_;
  std::set<fs::path> wanted_;  ///< The files that the front end could not write.
  bool is_sending_files_ = false, is_list_whole_ = false;
};

}  // namespace

void carry_and_exit() {
  std::signal(SIGPIPE, SIG_IGN);
  Carrier carrier;
  try {
    carrier.carry();
  } catch (const std::exception& error) {
    carrier.fail(cause_of(error));
  }
  _exit(0);
}

}  // namespace gantry::remote
