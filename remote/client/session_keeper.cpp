// The part of a session that connects, listens, and connects again.
#include "core/base/text.h"
#include "core/base/version.h"
#include "core/run/identity.h"
#include "remote/client/session.h"
#include "remote/ssh/host.h"

namespace gantry::remote {
namespace {
using namespace std::chrono_literals;
using Health = MachineState::Health;

/// Six heartbeats, which come from a thread that does nothing else.
constexpr auto kSilence = 3s;
/// By then TCP retries so seldom that a new connection is the quicker way back.
constexpr auto kDeadLink = 15s;
/// A daemon tries its GPUs first, for up to three minutes.
constexpr auto kGreetingPatience = 200s;
constexpr auto kPingPeriod = 500ms;
constexpr Duration kFirstPause = 100ms, kLongestPause = 10s;
/// Servers ban an address that is refused often.
constexpr Duration kPauseAfterRefusal = 1min;

/// The session cannot go on.
class Lost : public Error {
 public:
  using Error::Error;
};

Node within_limits(Node node, Limits limits) {
  limits.cores = std::min(node.cores, limits.cores.value_or(node.cores));
  limits.memory = std::min(node.memory, limits.memory.value_or(node.memory));
  return limited(std::move(node), limits);
}

}  // namespace

void Session::keep(const std::stop_token& stop) {
  for (Duration pause = kFirstPause;; pause = std::min(2 * pause, kLongestPause)) {
    const Moment start = now();
    std::string why;
    bool is_final = false;
    try {
      connect(stop);
      if (since(start) > kLongestPause) pause = kFirstPause;
      why = fmt::format("Node `{}`: the connection broke. Check the network.", options_.name);
    } catch (const Lost& lost) {
      why = lost.what();
      is_final = true;
    } catch (const Refusal& refusal) {
      why = refusal.what();
      // After a sleep, a key may be locked only until its owner is back.
      is_final = !knowledge().was_reached;
      pause = kPauseAfterRefusal;
    } catch (const std::exception& error) {
      why = cause_of(error);
    }
    std::unique_lock lock(mutex_);
    disconnect();
    if (why_gone_ || stop.stop_requested()) return;
    if (is_final ||
        since(sound_) >= (known_.was_reached ? options_.patience : options_.first_patience)) {
      notices_.push_back(why);
      end(why);
      return;
    }
    if (changed_.wait_for(lock, stop, pause, [&] { return why_gone_.has_value(); })) return;
  }
}

void Session::connect(const std::stop_token& stop) {
  std::unique_ptr<Stream> stream = open_(stop);
  std::string version;
  {
    const std::stop_callback on_stop(stop, [&] { stream->shut_down(); });
    version = greet(*stream);
  }
  const auto link = std::make_shared<Link>(std::move(stream));
  const std::stop_callback on_stop(stop, [&] { link->shut_down(); });
  try {
    shake_hands(link, version);
    while (auto frame = link->receive([&](Duration silence) { return listen(silence); })) {
      take(std::move(*frame));
    }
  } catch (const Nonsense& nonsense) {
    throw Lost(
        "Node `{}`: talking to the agent failed. {} Check that no login script there prints in "
        "the background.",
        options_.name, nonsense.what());
  }
}

std::string Session::greet(Stream& stream) const {
  const auto line = stream.find_line(kGreeting, kGreetingPatience);
  if (!line) {
    throw Error("Node `{}`: starting the agent failed ({}). Check the machine and its disks.",
                options_.name, stream.finish().last_words());
  }
  const std::string protocol = line->substr(0, line->find(' '));
  std::string its_version = read_words(trimmed(line->substr(protocol.size())));
  if (protocol != kProtocol) {
    throw Refusal(
        "Node `{}`: greeting the agent failed, since it is version {} with protocol {}, and this "
        "is version {} with protocol {}. Another desktop on that account has started it: give both "
        "the same version of Gantry, or wait until its runs end.",
        options_.name, its_version, read_words(protocol), version(), kProtocol);
  }
  return its_version;
}

void Session::shake_hands(const std::shared_ptr<Link>& link, const std::string& version) {
  wire::Request request;
  wire::Hello& hello = *request.mutable_hello();
  hello.set_session(id_);
  if (!options_.desktop.empty()) hello.set_desktop(hash_of(options_.desktop + options_.name));
  hello.set_resumes(knowledge().was_reached);
  const Moment sent = now();
  link->send({request.SerializeAsString()});
  const auto frame = link->receive([](Duration silence) { return silence < kDeadLink; });
  if (!frame) throw Error("Node `{}`: the agent did not answer. Check the network.", options_.name);
  const auto reply = parse<wire::Reply>(*frame);
  if (!reply.fault().empty()) {
    throw Refusal("Node `{}`: opening a session failed. {}", options_.name,
                  read_words(reply.fault()));
  }
  const wire::Welcome& welcome = reply.welcome();
  const std::scoped_lock lock(mutex_);
  if (why_gone_) throw Lost("{}", *why_gone_);
  if (welcome.session() == wire::Welcome::SUPERSEDED) {
    throw Lost(
        "Node `{}` was taken over by another Gantry with a copy of this state folder. Give each "
        "machine a state folder of its own.",
        options_.name);
  }
  if (welcome.session() != wire::Welcome::OPEN) {
    known_.was_forgotten = true;
    throw Lost("Node `{}` was restarted, or was left alone too long. Its tasks run again.",
               options_.name);
  }
  if (!known_.was_reached) {
    known_.state.node = within_limits(read(welcome), options_.address.limits);
    known_.state.node.name = options_.name;
    std::vector<Gpu>& gpus = known_.state.node.gpus;
    if (welcome.spare_gpus() > gpus.size()) throw Nonsense("list of GPUs");
    known_.state.spare_gpus.assign(gpus.end() - welcome.spare_gpus(), gpus.end());
    gpus.resize(gpus.size() - welcome.spare_gpus());
    known_.version = version;
    for (const auto& problem : welcome.gpu_problems()) {
      known_.gpu_problems.push_back(read_words(problem));
    }
    known_.files_folder = welcome.files_folder();
  }
  note(welcome.pong(), sent);
  heard_ = connected_ = now();
  if (!std::exchange(known_.was_reached, true)) sound_ = heard_;
  note_silence({});
  link_ = link;
  for (const auto& [id, message] : untold_) link->send({message});
  changed_.notify_all();
}

bool Session::listen(Duration silence) {
  const std::scoped_lock lock(mutex_);
  if (silence == Duration()) heard_ = now();
  if (heard_ - connected_ > kSilence) sound_ = heard_;
  note_silence(silence);
  if (link_ && since(pinged_) >= kPingPeriod) {
    wire::Request request;
    request.set_ping(true);
    post(request);
    pinged_ = now();
  }
  return silence < kDeadLink;
}

void Session::note_silence(Duration silence) {
  if (why_gone_ || !known_.was_reached) return;
  known_.state.health = silence < kSilence ? Health::kUp : Health::kSilent;
}

}  // namespace gantry::remote
