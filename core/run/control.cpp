#include "core/run/control.h"

#include "core/base/error.h"
#include "core/base/version.h"
#include "core/run/encoding.h"

namespace gantry {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Gpu, uuid, name, memory, is_exclusive, installed)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Node, cores, memory, disk, network, gpus)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Scan, position, source, name, id, instance, state, cause, log)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Document, path, text)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Tally, waiting, done, failed, cancelled)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ScanEvent, scan, was_already_done, remark)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ScanProgress, position, done, time_left)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TaskStatus, position, id, stage, elapsed, threads, gpu, why,
                                   node, idle)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(MachineStatus, name, state)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Progress, scans, tasks, tasks_ended, running, waiting, outlook,
                                   time_left, events, is_over, machines, notices, pause)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Cell, value, is_share)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PerColumn<Cell>, values)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Amounts, values)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Demand, cells, useful_cores)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Wish, demand, node, takes_free_gpu_memory, is_for_one_machine)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Share, id, group, wish, state, why, machine, gpu, gpu_index,
                                   amounts, process)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LeaseState, shares, notices, is_cancelled)

namespace {

using Json = nlohmann::json;

/// One client's dealings with the engine.
class Conversation {
 public:
  explicit Conversation(Engine& engine) : engine_(engine) {}
  ~Conversation() { leave(); }

  Json answer(const Json& request) {
    if (request.at("version") != std::string(version())) {
      throw Error("Gantry {} is running on this state folder. Wait for it to end.", version());
    }
    const std::string verb = request.at("verb");
    if (verb == "status") return engine_.status();
    if (verb == "cancel") return engine_.cancel(request.at("run"), request.at("positions"));
    if (verb == "pause") {
      return engine_.pause(request.at("run"), request.at("positions"), request.at("is_paused"));
    }
    if (verb == "hurry") return engine_.hurry(request.at("run"), request.at("position"));
    if (verb == "table") return engine_.apply_table(request.at("run"), request.at("table"));
    if (verb == "node") {
      return engine_.use_node(request.at("run"), request.at("node"), request.at("is_used"));
    }
    if (verb == "watch") return engine_.watch(run_.value(), seen_, request.at("patience"));
    if (verb == "shares") {
      return engine_.update_lease(lease_.value(), request.at("shares"), request.at("patience"));
    }
    leave();
    if (verb == "lease") {
      Node machine =
          engine_.open_lease(request.at("run"), request.at("machine"), request.at("shares"));
      lease_ = request.at("run").get<RunId>();
      return machine;
    }
    if (verb == "join") {
      seen_ = engine_.join(request.at("run"), request.at("machine"), request.at("environment"));
      run_ = request.at("run").get<RunId>();
    }
    return {};
  }

 private:
  void leave() {
    if (run_) engine_.leave(*std::exchange(run_, std::nullopt));
    if (lease_) engine_.close_lease(*std::exchange(lease_, std::nullopt));
  }

  Engine& engine_;
  std::optional<RunId> run_, lease_;
  Engine::Seen seen_;
};

std::string request(std::string_view verb, Json details = Json::object()) {
  details["verb"] = verb;
  details["version"] = version();
  return encode(details);
}

Json result_of(const std::string& bytes) {
  Json reply = decode(bytes);
  if (reply.contains("error")) throw Error("{}", reply["error"].get<std::string>());
  return std::move(reply["result"]);
}

/// For requests that an owner answers at once.
std::function<bool()> until_too_long(const Channel& owner) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(30);
  return [deadline, &owner] {
    if (owner.is_peer_suspended()) throw Error("{}", kOwnerIsSuspended);
    if (std::chrono::steady_clock::now() < deadline) return false;
    throw Error("The running `gantry` does not answer. A disk that it uses may be out of reach.");
  };
}

}  // namespace

Owner::Owner(Descriptor lock, const Home& home, const Builtins& builtins, GpuMonitor& monitor,
             const Connector& connect)
    : lock_(std::move(lock)), engine_(home, builtins, monitor, connect), listener_(home.socket()) {
  doorman_ = std::thread([this] {
    while (auto accepted = listener_.accept()) {
      auto client = std::make_shared<Channel>(std::move(*accepted));
      clients_.remove_if([](const auto& other) { return other.expired(); });
      clients_.push_back(client);
      threads_.start([this, client] { serve(*client); });
    }
  });
}

Owner::~Owner() {
  engine_.stop_granting();
  listener_.shut_down();
  doorman_.join();
  // Only their requests are cut off: the answer to a `cancel` that ended the run is still due.
  for (const auto& client : clients_) {
    if (const auto channel = client.lock()) channel->stop_receiving();
  }
}

void Owner::serve(Channel& client) {
  Conversation conversation(engine_);
  while (const auto bytes = client.receive()) {
    Json reply;
    try {
      reply = {{"result", conversation.answer(decode(*bytes))}};
    } catch (const std::exception& error) {
      reply = {{"error", cause_of(error)}};
    }
    client.send(encode(reply));
  }
  client.shut_down();
}

std::optional<Client> Client::connect(const Home& home) {
  auto channel = Channel::connect(home.socket());
  return channel ? std::optional(Client(std::move(*channel))) : std::nullopt;
}

std::optional<std::string> Client::ask(const std::string& request,
                                       const std::function<bool()>& give_up) {
  if (!channel_.send(request)) return {};
  while (!channel_.wait(std::chrono::milliseconds(100))) {
    if (!give_up()) continue;
    channel_.shut_down();
    return {};
  }
  return channel_.receive();
}

bool Client::join(RunId run, const Node& machine, const Environment& environment,
                  const std::function<bool()>& give_up) {
  const auto reply = ask(
      request("join", {{"run", run}, {"machine", machine}, {"environment", environment}}), give_up);
  if (reply) result_of(*reply);
  return reply.has_value();
}

std::optional<Progress> Client::watch(Duration patience, const std::function<bool()>& give_up) {
  const auto reply = ask(request("watch", {{"patience", patience}}), give_up);
  return reply ? std::optional(result_of(*reply).get<Progress>()) : std::nullopt;
}

std::optional<Node> Client::open_lease(RunId run, const Node& machine,
                                       const std::vector<Share>& shares,
                                       const std::function<bool()>& give_up) {
  const auto reply =
      ask(request("lease", {{"run", run}, {"machine", machine}, {"shares", shares}}), give_up);
  return reply ? std::optional(result_of(*reply).get<Node>()) : std::nullopt;
}

std::optional<LeaseState> Client::update_lease(const std::vector<Share>& shares, Duration patience,
                                               const std::function<bool()>& give_up) {
  const auto reply = ask(request("shares", {{"shares", shares}, {"patience", patience}}), give_up);
  return reply ? std::optional(result_of(*reply).get<LeaseState>()) : std::nullopt;
}

void Client::leave() { ask(request("leave"), until_too_long(channel_)); }

std::optional<int> Client::cancel(RunId run, const std::vector<int>& positions) {
  const auto reply =
      ask(request("cancel", {{"run", run}, {"positions", positions}}), until_too_long(channel_));
  return reply ? std::optional(result_of(*reply).get<int>()) : std::nullopt;
}

bool Client::command(const std::string& request) {
  const auto reply = ask(request, until_too_long(channel_));
  return reply && result_of(*reply).get<bool>();
}

bool Client::pause(RunId run, const std::vector<int>& positions, bool is_paused) {
  return command(
      request("pause", {{"run", run}, {"positions", positions}, {"is_paused", is_paused}}));
}

bool Client::hurry(RunId run, int position) {
  return command(request("hurry", {{"run", run}, {"position", position}}));
}

bool Client::apply_table(RunId run, const Document& table) {
  return command(request("table", {{"run", run}, {"table", table}}));
}

bool Client::use_node(RunId run, const std::string& node, bool is_used) {
  return command(request("node", {{"run", run}, {"node", node}, {"is_used", is_used}}));
}

std::map<RunId, Progress> Client::status() {
  const auto reply = ask(request("status"), until_too_long(channel_));
  return reply ? result_of(*reply).get<std::map<RunId, Progress>>() : std::map<RunId, Progress>{};
}

std::map<RunId, Progress> live_runs(const Home& home) {
  auto client = Client::connect(home);
  return client ? client->status() : std::map<RunId, Progress>{};
}

}  // namespace gantry
