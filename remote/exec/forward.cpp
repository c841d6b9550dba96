#include "remote/exec/forward.h"

#include <fmt/ranges.h>
#include <sys/socket.h>

#include <algorithm>
#include <future>
#include <ranges>
#include <thread>

#include "core/base/resources.h"
#include "core/base/search_path.h"
#include "core/base/temporary_folder.h"
#include "core/base/text.h"
#include "core/run/socket.h"
#include "remote/cuda/record.h"
#include "remote/cuda/setup.h"
#include "remote/exec/network.h"

namespace gantry::remote {
namespace {
namespace fs = std::filesystem;
using namespace std::chrono_literals;

/// For a driver that has to wake its GPU first.
constexpr auto kPatienceWithServer = 2min;
constexpr std::size_t kPiece = 256 << 10;
/// Of each device in a timeline, which is enough for any plot.
constexpr std::size_t kMostPoints = 250;

void pour(Stream& from, Stream* to) {
  std::vector<char> piece(kPiece);
  for (std::optional<std::size_t> count; (count = from.read(piece, 1min)) != 0U;) {
    if (count && to && !to->write({piece.data(), *count})) break;
  }
  if (to) to->finish_writing();
}

/// One GPU's server, and the way to it.
class Server {
 public:
  Server(const Errand& errand, const Share& share, const Forwarding& forwarding,
         const fs::path& socket)
      : errand_(errand), share_(share), forwarding_(forwarding) {
    const bool is_here = share.machine == kLocalNode;
    if (forwarding.uses_tcp) {
      start_on_tcp(is_here);
    } else if (is_here) {
      start({"--socket", "{folder}/socket"});
      wait_until_ready();
      address_ = cuda::socket_address(guest_.folder / "socket", cuda::Carrier::kSharedMemory);
      route_ = "shared memory";
    } else {
      start({"--stdio"});
    }
    if (!address_.empty()) {
      thread_ = std::jthread([this] { pour(*guest_.stream, nullptr); });
      return;
    }
    listener_ = listen_at(socket);
    if (!listener_) throw Error("`{}` cannot be made: {}.", socket.string(), last_system_error());
    address_ = cuda::socket_address(socket, cuda::Carrier::kStream);
    route_ = "SSH";
    thread_ = std::jthread([this] { relay(); });
  }
  ~Server() { hang_up(); }

  const std::string& address() const { return address_; }
  const std::string& route() const { return route_; }

  /// From any thread.
  void hang_up() {
    shutdown(listener_.get(), SHUT_RDWR);
    if (guest_.stream) guest_.stream->shut_down();
  }

  /// After the program's end. False if the server failed.
  bool finish() {
    shutdown(listener_.get(), SHUT_RDWR);
    guest_.stream->finish_writing();
    thread_.join();
    const Ending ending = guest_.stream->finish(10s);
    const bool has_failed = ending.code != 0 || errand_.reins.cutting.stop_requested();
    if (has_failed) {
      errand_.tell(
          fmt::format("The GPU of `{}` was lost ({}).", share_.machine, ending.last_words()));
    } else {
      for (const auto line : std::views::split(trimmed(ending.errors), '\n')) {
        errand_.tell({line.begin(), line.end()});
      }
    }
    return !has_failed;
  }

 private:
  std::vector<std::string> words_for(const std::vector<std::string>& way) const {
    std::vector<std::string> words{
        std::string(cuda::kServerProgram), "--memory-limit",
        std::to_string(share_.amounts[Column::kGpuMemory]), "--cache",
        share_.machine == kLocalNode ? forwarding_.cache.string() : "{build}/cuda-modules"};
    words.insert(words.end(), way.begin(), way.end());
    return words;
  }

  void start(const std::vector<std::string>& way, bool needs_address = false) {
    const Guest server{.arguments = words_for(way), .needs_address = needs_address};
    guest_ = errand_.start_guest(share_, server, errand_.reins.killing.get_token());
  }

  std::string wait_until_ready() {
    const std::stop_callback on_kill(errand_.reins.killing.get_token(), [&] { hang_up(); });
    if (auto ticket = guest_.stream->find_line(cuda::kReadyMark, kPatienceWithServer))
      return *ticket;
    throw Error("Node `{}`: starting its CUDA server failed ({}). Check `nvidia-smi` there.",
                share_.machine, guest_.stream->finish().last_words());
  }

  void start_on_tcp(bool is_here) {
    const std::string loopback = "127.0.0.1";
    start({"--listen", is_here ? loopback : "{address}"}, !is_here);
    const std::string host = is_here ? loopback : guest_.address;
    const std::string ticket = wait_until_ready();
    const std::string port = ticket.substr(0, ticket.find(':'));
    if (!is_here && !accepts_connections(host, port)) {
      throw Error(
          "Node `{}`: port {} does not answer, perhaps for a firewall. Leave out `--link tcp`.",
          share_.machine, port);
    }
    address_ = cuda::tcp_address(host, ticket);
    route_ = "TCP with TLS";
  }

  void relay() {
    Descriptor accepted = accept_from(listener_);
    // A server has one client, and another must not wait for it.
    shutdown(listener_.get(), SHUT_RDWR);
    if (!accepted) return pour(*guest_.stream, nullptr);
    Stream client(std::move(accepted));
    const std::jthread outward([&] { pour(client, guest_.stream.get()); });
    pour(*guest_.stream, &client);
    client.shut_down();
  }

  const Errand& errand_;
  const Share& share_;
  const Forwarding& forwarding_;
  StartedGuest guest_;
  Descriptor listener_;
  std::string address_, route_;
  std::jthread thread_;
};

}  // namespace

fs::path replacement_folder() {
  return (program_folder() / cuda::kLibraryFolder).lexically_normal();
}

Exit run_forwarded(const Errand& errand, const Forwarding& forwarding) {
  const TemporaryFolder scratch;
  std::vector<std::future<std::unique_ptr<Server>>> starts;
  starts.reserve(errand.shares.size());
  for (const Share& share : errand.shares) {
    starts.push_back(std::async(std::launch::async, [&] {
      return std::make_unique<Server>(errand, share, forwarding,
                                      scratch / std::to_string(share.id));
    }));
  }
  std::vector<std::unique_ptr<Server>> servers;
  std::vector<std::string> addresses, routes;
  for (auto& start : starts) {
    servers.push_back(start.get());
    addresses.push_back(servers.back()->address());
    routes.push_back(servers.back()->route());
  }
  forwarding.connected(routes);

  // The loader splits its lists at spaces and colons, which the installation's path may have.
  const fs::path libraries = scratch / "lib";
  fs::create_directory_symlink(replacement_folder(), libraries);
  Environment environment = forwarding.variables;
  environment.merge(current_environment());
  environment[cuda::kServersVariable] = fmt::to_string(fmt::join(addresses, ","));
  environment[cuda::kRecordVariable] = forwarding.record;
  // A part of it that is not forwarded must not take a GPU that is not its own.
  environment["CUDA_VISIBLE_DEVICES"] = "";
  put_first(environment["LD_LIBRARY_PATH"], libraries);
  for (const std::string& name : forwarding.verdict.preloads | std::views::reverse) {
    put_first(environment["LD_PRELOAD"], libraries / name);
  }

  const auto hang_up = [&] {
    for (const auto& server : servers) server->hang_up();
  };
  const std::stop_callback on_cut(errand.reins.cutting.get_token(), hang_up);
  const std::stop_callback on_kill(errand.reins.killing.get_token(), hang_up);
  Exit exit = run_here(errand, environment);
  if (errand.reins.killing.stop_requested()) return exit;
  for (const auto& server : servers) {
    if (!server->finish() && exit.ok()) exit.code = 1;
  }
  return exit;
}

Timeline timeline_of_record(const fs::path& record, const std::vector<Share>& shares,
                            const std::function<Duration(Moment)>& at) {
  Timeline timeline;
  const std::vector<cuda::DeviceRecord> devices = cuda::read_record(record);
  std::vector<cuda::Phase> points;
  for (std::size_t i = 0; i < std::min(devices.size(), shares.size()); ++i) {
    const std::vector<cuda::Phase>& phases = devices[i].phases;
    const std::size_t first = points.size(), stride = phases.size() / kMostPoints + 1;
    for (std::size_t j = 0; j < phases.size(); ++j) {
      j % stride == 0 ? points.push_back(phases[j]) : void(points.back() += phases[j]);
    }
    const std::string home(kLocalNode), &machine = shares[i].machine;
    if (machine == home) continue;
    for (const cuda::Phase& point : points | std::views::drop(first)) {
      const Duration start = at(Moment(point.start)), end = at(Moment(point.end));
      timeline.transfers.push_back({machine, home, machine, {point.bytes_sent}, start, end});
      timeline.transfers.push_back({machine, machine, home, {point.bytes_received}, start, end});
    }
  }
  std::ranges::stable_sort(points, {}, &cuda::Phase::end);
  for (cuda::Phase sum; const cuda::Phase& point : points) {
    sum += point;
    const Duration time = at(Moment(point.end));
    timeline.counts.insert(timeline.counts.end(), {{"CUDA calls", time, sum.calls},
                                                   {"round trips", time, sum.round_trips},
                                                   {"bytes to GPUs", time, sum.bytes_sent},
                                                   {"bytes from GPUs", time, sum.bytes_received}});
  }
  return timeline;
}

}  // namespace gantry::remote
