#include "remote/client/agent_machine.h"

#include <absl/cleanup/cleanup.h>

#include <algorithm>

#include "remote/client/session.h"
#include "remote/client/transfers.h"

namespace gantry::remote {
namespace {

class SessionMachine final : public AgentMachine {
 public:
  SessionMachine(MachineOptions options, Opener open)
      : session_(std::move(options), std::move(open)) {}
  ~SessionMachine() override { session_.close(false); }

  MachineState state() override { return session_.knowledge().state; }
  bool was_reached() override { return session_.knowledge().was_reached; }
  bool was_forgotten() override { return session_.knowledge().was_forgotten; }
  std::vector<std::string> gpu_problems() override { return session_.knowledge().gpu_problems; }
  std::vector<std::string> take_notices() override { return session_.take_notices(); }
  void close(bool retires) override { session_.close(retires); }

  void wait_for_contact(const std::stop_token& stop) override {
    session_.persist("connecting", stop, [](const Session::Try&) {});
  }

  KnownNode measure(const std::stop_token& stop) override {
    constexpr int kPings = 5;
    session_.persist("connecting", stop, [&](const Session::Try& on) {
      wire::Request request;
      request.set_ping(true);
      for (int i = 0; i < kPings; ++i) session_.wait(on, session_.ask(on, request));
    });
    Knowledge known = session_.knowledge();
    known.state.node.network = transfers_.measure_bandwidth(stop);
    return {.node = known.state.node,
            .version = known.version,
            .latency = known.latency,
            .spare_gpus = known.state.spare_gpus};
  }

  void send(Holder holder, const std::vector<Cargo>& files, const std::stop_token& stop) override {
    transfers_.send(holder, files, stop);
  }

  void fetch(const std::vector<Cargo>& files, const std::stop_token& stop) override {
    transfers_.fetch(files, stop);
  }

  RemoteResult run(const RemoteTask& task, const std::function<void(Moment, const Usage&)>& watch,
                   const std::stop_token& stop) override {
    const absl::Cleanup drop = [&] {
      wire::Request request;
      request.set_drop(task.attempt);
      session_.tell(std::move(request));
    };
    wire::Request request;
    write(task, *request.mutable_run());
    // The other clock is known only to within a ping, and runs on while this machine sleeps.
    const Moment asked = now();
    const auto own_time = [&](std::int64_t far, Moment earliest) {
      return std::clamp(session_.to_own_clock(far), earliest, now());
    };
    std::optional<Moment> start;
    RemoteResult result;
    session_.persist("running a task", stop, [&](const Session::Try& on) {
      const Session::Ticket ticket = session_.ask(on, request);
      wire::Reply reply;
      while ((reply = session_.wait(on, ticket).reply).has_progress()) {
        if (!start) start = own_time(reply.progress().start(), asked);
        watch(*start, read(reply.progress()));
      }
      if (!reply.has_result()) throw Nonsense("result");
      result = read(reply.result(), task.declared);
      result.start = start.value_or(own_time(reply.result().progress().start(), asked));
      result.end = own_time(reply.result().end(), result.start);
      if (!start) watch(result.start, {});
    });
    return result;
  }

  void forget(Holder holder) override {
    wire::Request request;
    request.set_forget(holder);
    session_.tell(std::move(request));
  }

 private:
  Session session_;
  Transfers transfers_{session_};
};

}  // namespace

std::shared_ptr<AgentMachine> make_machine(MachineOptions options, Opener open) {
  return std::make_shared<SessionMachine>(std::move(options), std::move(open));
}

}  // namespace gantry::remote
