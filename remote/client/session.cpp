#include "remote/client/session.h"

#include <random>

namespace gantry::remote {
namespace {
using namespace std::chrono_literals;

/// A task that ignores the first signal is killed after two seconds.
constexpr auto kTimeToLeave = 4s;

std::string random_id() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

}  // namespace

struct Session::Call {
  Moment sent = now();
  Window* window = nullptr;
  std::int64_t bytes = 0;
  std::optional<Response> response;  ///< The latest, since only the last of a task's matters.
  std::condition_variable_any changed;
};

Session::Session(MachineOptions options, Opener open)
    : options_(std::move(options)),
      open_(std::move(open)),
      id_(random_id()),
      known_{.state = {MachineState::Health::kSilent, {.name = options_.name}}},
      keeper_([this](const std::stop_token& stop) { keep(stop); }) {}

void Session::fail(std::string_view step, std::string_view why) const {
  throw MachineFault("Node `{}`: {} failed. {}", options_.name, step, why);
}

void Session::check(const Try& on) const {
  if (on.stop.stop_requested()) fail(on.step, "It was stopped.");
  if (why_gone_) throw MachineFault("{}", *why_gone_);
  if (on.link != link_) throw Broken();
}

void Session::persist(std::string_view step, const std::stop_token& stop,
                      const std::function<void(const Try&)>& work) {
  for (;;) {
    try {
      std::unique_lock lock(mutex_);
      changed_.wait(lock, stop, [&] { return link_ || why_gone_; });
      const Try on{link_, step, stop};
      check(on);
      lock.unlock();
      work(on);
      return;
    } catch (const Broken&) {
      continue;
    } catch (const Nonsense& nonsense) {
      fail(step, fmt::format("{} Remove the node and add it again.", nonsense.what()));
    }
  }
}

Session::Ticket Session::post(wire::Request& request, std::string payload) {
  request.set_id(++last_id_);
  link_->send({request.SerializeAsString(), std::move(payload)});
  return calls_[last_id_] = std::make_shared<Call>();
}

Session::Ticket Session::ask(const Try& on, wire::Request request) {
  if (request.ByteSizeLong() > kLargestMessage / 2) {
    fail(on.step, "The task has too many files to run on a node.");
  }
  const std::scoped_lock lock(mutex_);
  check(on);
  return post(request);
}

Session::Ticket Session::ask_in_turn(const Try& on, wire::Request request, std::string payload,
                                     std::int64_t bytes) {
  const bool is_outward = !payload.empty();
  Window& window = windows_[is_outward];
  auto& turns = turns_[is_outward];
  std::unique_lock lock(mutex_);
  const auto turn = turns.insert(turns.end(), &request);
  changed_.wait(lock, on.stop,
                [&] { return on.link != link_ || (turn == turns.begin() && window.is_open()); });
  turns.erase(turn);
  if (!turns.empty()) changed_.notify_all();
  check(on);
  Ticket ticket = post(request, std::move(payload));
  ticket->window = &window;
  ticket->bytes = bytes;
  window.note_sent(bytes);
  return ticket;
}

bool Session::is_answered(const Ticket& ticket) {
  const std::scoped_lock lock(mutex_);
  return ticket->response.has_value();
}

Response Session::wait(const Try& on, const Ticket& ticket) {
  std::unique_lock lock(mutex_);
  ticket->changed.wait(lock, on.stop, [&] { return ticket->response || on.link != link_; });
  if (!ticket->response || on.stop.stop_requested()) check(on);
  Response response = *std::exchange(ticket->response, {});
  if (!response.reply.fault().empty()) fail(on.step, read_words(response.reply.fault()));
  return response;
}

void Session::tell(wire::Request request) {
  const std::scoped_lock lock(mutex_);
  if (why_gone_) return;
  request.set_id(++last_id_);
  const std::string& message = untold_[last_id_] = request.SerializeAsString();
  if (link_) link_->send({message});
}

void Session::note(const wire::Pong& pong, Moment sent) {
  clock_.note(sent, Duration(read_amount(pong.time())), now());
  known_.latency = clock_.latency();
  MachineState& state = known_.state;
  if (pong.has_closes()) state.closes = clock_.to_own(Duration(read_amount(pong.closes())));
  const auto lacking = [](Bytes capacity, std::int64_t left) {
    return std::max<std::int64_t>(0, capacity.count - read_amount(left));
  };
  state.outside[""][Column::kMemory] = lacking(state.node.memory, pong.memory());
  if (std::cmp_not_equal(pong.gpu_memory_size(),
                         state.node.gpus.size() + state.spare_gpus.size())) {
    throw Nonsense("list of GPUs");
  }
  for (int i = 0; auto* gpus : {&state.node.gpus, &state.spare_gpus}) {
    for (Gpu& gpu : *gpus) {
      gpu.memory = std::max(gpu.memory, std::min(gpu.installed, {read_amount(pong.gpu_memory(i))}));
      state.outside[gpu.uuid][Column::kGpuMemory] = lacking(gpu.memory, pong.gpu_memory(i++));
    }
  }
}

void Session::take(Frame frame) {
  Response response{parse<wire::Reply>(frame), std::move(frame.payload)};
  const wire::Reply& reply = response.reply;
  const std::scoped_lock lock(mutex_);
  untold_.erase(reply.id());
  const auto found = calls_.find(reply.id());
  if (found == calls_.end()) return;
  const Ticket call = found->second;
  if (!reply.has_progress()) calls_.erase(found);
  if (call->window || reply.has_result()) sound_ = now();
  if (call->window) {
    std::exchange(call->window, nullptr)
        ->note_answered(call->bytes, since(call->sent) - known_.latency);
    changed_.notify_all();
  } else if (reply.has_pong()) {
    note(reply.pong(), call->sent);
  }
  call->response = std::move(response);
  call->changed.notify_all();
}

void Session::disconnect() {
  if (link_) std::exchange(link_, nullptr)->shut_down();
  for (const auto& [id, call] : std::exchange(calls_, {})) call->changed.notify_all();
  for (Window& window : windows_) window.note_break();
  changed_.notify_all();
}

Window Session::window(bool is_outward) {
  const std::scoped_lock lock(mutex_);
  return windows_[is_outward];
}

Moment Session::to_own_clock(std::int64_t far) {
  const std::scoped_lock lock(mutex_);
  return clock_.to_own(Duration(read_amount(far)));
}

Knowledge Session::knowledge() {
  const std::scoped_lock lock(mutex_);
  if (!link_) note_silence(since(heard_));
  return known_;
}

std::vector<std::string> Session::take_notices() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(notices_, {});
}

void Session::close(bool retires) {
  std::unique_lock lock(mutex_);
  if (link_) {
    wire::Request request;
    request.mutable_leave()->set_retires(retires);
    const Ticket ticket = post(request);
    if (known_.state.health == MachineState::Health::kUp) {
      ticket->changed.wait_for(lock, kTimeToLeave, [&] { return ticket->response || !link_; });
    }
  }
  end(fmt::format("Node `{}` was let go.", options_.name));
  lock.unlock();
  keeper_.request_stop();
}

void Session::end(const std::string& why) {
  if (!why_gone_) why_gone_ = why;
  known_.state.health = MachineState::Health::kGone;
  disconnect();
}

}  // namespace gantry::remote
