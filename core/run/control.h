// How others talk to a state folder's owner: requests and replies over a socket in that folder.
// The owner's own command line uses it too, so there is one way to drive a run.
#pragma once

#include <list>
#include <map>
#include <memory>
#include <optional>
#include <thread>
#include <vector>

#include "core/run/channel.h"
#include "core/run/engine.h"

namespace gantry {

/// A state folder's lock, its engine and its socket.
class Owner {
 public:
  Owner(Descriptor lock, const Home& home, const Builtins& builtins, GpuMonitor& monitor,
        const Connector& connect);
  /// Drops the clients, which interrupts their runs.
  ~Owner();

  Engine& engine() { return engine_; }

 private:
  void serve(Channel& client);

  Descriptor lock_;
  Engine engine_;
  Listener listener_;
  std::list<std::weak_ptr<Channel>> clients_;
  Threads threads_;
  std::thread doorman_;
};

inline constexpr std::string_view kOwnerIsSuspended =
    "The running `gantry` is suspended. Continue it with `fg` in its terminal.";

/// See `Engine` for the meanings. An empty answer means that the owner is gone. A run that was
/// joined is left when the connection ends, however it ends.
class Client {
 public:
  /// Empty when no process owns the folder.
  static std::optional<Client> connect(const Home& home);
  explicit Client(Channel channel) : channel_(std::move(channel)) {}

  /// `give_up` is asked while the owner is silent.
  bool join(RunId run, const Node& machine, const Environment& environment,
            const std::function<bool()>& give_up);
  /// Has the events since the last call.
  std::optional<Progress> watch(Duration patience, const std::function<bool()>& give_up);
  void leave();
  std::optional<int> cancel(RunId run, const std::vector<int>& positions);
  bool pause(RunId run, const std::vector<int>& positions, bool is_paused);
  bool hurry(RunId run, int position);
  bool apply_table(RunId run, const Document& table);
  bool use_node(RunId run, const std::string& node, bool is_used);
  std::map<RunId, Progress> status();
  std::optional<Node> open_lease(RunId run, const Node& machine, const std::vector<Share>& shares,
                                 const std::function<bool()>& give_up);
  std::optional<LeaseState> update_lease(const std::vector<Share>& shares, Duration patience,
                                         const std::function<bool()>& give_up);
  bool is_owner_suspended() const { return channel_.is_peer_suspended(); }

 private:
  std::optional<std::string> ask(const std::string& request, const std::function<bool()>& give_up);
  bool command(const std::string& request);

  Channel channel_;
};

/// The live runs of the folder's owner, if it has one.
std::map<RunId, Progress> live_runs(const Home& home);

}  // namespace gantry
