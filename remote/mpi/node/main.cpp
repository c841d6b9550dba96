// gantry-ranks: one node's queue of ranks. It takes orders on its standard input, reports on its
// standard output, and ends with its input.
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "core/base/search_path.h"
#include "core/run/process.h"
#include "remote/mpi/wire/wire.h"

namespace gantry::mpi {
namespace {
namespace fs = std::filesystem;
using namespace std::chrono_literals;

// For each core, how many processes may wait for a message. With few, most ranks can still move to
// another node. The limit grows to the second while a core is idle, and past it only when the whole
// run would otherwise stand still.
constexpr int kFirstWaiting = 4, kWaitingWhileIdle = 32;
/// How often the census is taken when nothing happens, with ranks held back and without.
constexpr std::chrono::milliseconds kShortTick = 20ms, kLongTick = 500ms;

/// As under mpirun, ranks start in the caller's folder where a node has it, and else at home.
Settings settled(order::Begin begin, std::vector<Event>& news) {
  Settings& settings = begin.settings;
  const fs::path own = fs::current_path();
  settings.environment.merge(current_environment());
  settings.library = library_folder();
  if (settings.log.folder.empty()) settings.log.folder = own;
  if (begin.is_carried) {
    settings.arguments.at(0) = own / kProgramFolder / fs::path(settings.arguments[0]).filename();
    put_first(settings.environment["LD_LIBRARY_PATH"], own / kLibraryFolder);
  }
  if (access(settings.folder.c_str(), X_OK) != 0) {
    const std::string& home = settings.environment["HOME"];
    news.emplace_back(Noted{fmt::format("There is no folder `{}`, so ranks start in `{}`.",
                                        settings.folder.string(), home)});
    settings.folder = home;
  }
  settings.environment["PWD"] = settings.folder;
  return std::move(settings);
}

class Node {
 public:
  void serve() {
    while (wire_.is_open()) {
      const auto [in, out] = wire_.interests();
      const bool may_report = host_ && !wire_.is_backed_up();
      std::array<pollfd, 3> waits{in, out, {may_report ? host_->descriptor() : -1, POLLIN, 0}};
      // Taking the events has cleared the signal, if it became stuck just after the census.
      const bool has_news = may_report && !told_.is_stuck() && host_->census().is_stuck();
      const auto tick = told_.held_back > 0 ? kShortTick : kLongTick;
      poll(waits.data(), waits.size(), has_news ? 0 : tick.count());
      if (waits[0].revents != 0) wire_.read();
      while (const auto bytes = wire_.receive()) {
        Order order = decode_order(*bytes);
        std::visit([this](auto& each) { obey(each); }, order);
        ++next_.orders;
      }
      wire_.write();
      if (host_ && !wire_.is_backed_up()) report();
    }
  }

 private:
  void obey(order::Begin& begin) {
    cores_ = begin.settings.cores;
    is_here_.resize(begin.settings.ranks);
    host_.emplace(settled(std::move(begin), next_.events));
    limit_waiting(kFirstWaiting * cores_);
  }
  void obey(order::Grant grant) { host_.value().limit_cores(cores_ = grant.cores); }
  void obey(order::Add& add) {
    for (Task& task : add.ranks) {
      is_here_.at(task.rank) = true;
      host_.value().add(std::move(task));
    }
  }
  // A message may cross the report that gave its rank back.
  void obey(const order::Deliver& deliver) {
    if (deliver.is_ahead || is_here_.at(deliver.message.envelope.to))
      host_.value().deliver(deliver.message);
  }
  void obey(const order::Recall& recall) {
    for (const int rank : recall.ranks) {
      if (!host_.value().yield(rank)) continue;
      is_here_.at(rank) = false;
      next_.yielded.push_back(rank);
    }
  }
  void obey(const order::Input& input) { host_.value().give_input(input.text); }
  void obey(order::Widen) { limit_waiting(2 * most_waiting_); }
  void obey(order::IgnoreGraph) { host_.value().stop_awaiting(); }
  void obey(order::TellWaits) { next_.waits = host_.value().waits(); }

  void limit_waiting(std::size_t processes) {
    host_.value().limit_waiting(most_waiting_ = std::min(processes, is_here_.size()));
  }

  void report() {
    next_.time = std::chrono::steady_clock::now();
    Census census = host_->census();
    if (census.held_back == 0 || census.computing + census.ready >= cores_) {
      last_busy_ = next_.time;
    } else if (next_.time - last_busy_ >= kShortTick &&
               most_waiting_ < kWaitingWhileIdle * cores_) {
      obey(order::Widen{});
      last_busy_ = next_.time;
      census = host_->census();
    }
    std::ranges::move(host_->take_events(), std::back_inserter(next_.events));
    if (next_.events.empty() && next_.orders == orders_told_ && !census.testing &&
        census.is_stuck() == told_.is_stuck()) {
      return;
    }
    told_ = next_.census = census;
    orders_told_ = next_.orders;
    wire_.send(std::exchange(next_, {orders_told_}));
    wire_.write();
  }

  Wire wire_{STDIN_FILENO, STDOUT_FILENO};
  std::optional<Host> host_;
  std::vector<bool> is_here_;
  int cores_ = 1, most_waiting_ = 0;
  Instant last_busy_;
  Report next_;
  Census told_;
  std::uint64_t orders_told_ = 0;
};

}  // namespace
}  // namespace gantry::mpi

int main(int count, char**) try {
  if (count > 1 || isatty(STDIN_FILENO)) {
    fmt::print(stderr, "gantry-ranks is started by `gantry mpirun`.\n");
    return 2;
  }
  std::signal(SIGPIPE, SIG_IGN);
  gantry::allow_many_processes();
  gantry::mpi::Node().serve();
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", gantry::cause_of(error));
  return 1;
}
