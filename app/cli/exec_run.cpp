// A `gantry exec` in its lease: the queue, signals and cancelling, and what the run records.
#include <absl/cleanup/cleanup.h>
#include <fmt/ranges.h>
#include <sys/resource.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <future>

#include "app/cli/command.h"
#include "app/cli/exec.h"
#include "app/cli/terminal.h"
#include "app/host/lease.h"
#include "core/run/fleet.h"
#include "remote/exec/forward.h"
#include "remote/exec/move.h"

namespace gantry::cli {
namespace {
namespace fs = std::filesystem;
using namespace std::chrono_literals;
using State = Share::State;
using remote::Sender;

constexpr auto kGlance = 20ms, kTimeToCleanUp = 2000ms;
/// A login or a free GPU takes less than this, and needs no word.
constexpr auto kSilentWait = 1s;
/// A new engine may keep its answer for five seconds, and a suspended one for ever.
constexpr auto kPatienceWithEngine = 6s;
constexpr std::array kCarriedSignals{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};

/// A bit for each signal that has come, from a process or from the terminal.
std::array<std::atomic<std::uint32_t>, 2> pending;

void catch_signals() {
  struct sigaction action{};
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  action.sa_sigaction = [](int number, siginfo_t* about, void*) {
    if (number != SIGPIPE) pending[about->si_code == SI_KERNEL] |= 1U << number;
  };
  const auto take = [&](int number) {
    struct sigaction old{};
    sigaction(number, nullptr, &old);
    if (old.sa_handler != SIG_IGN) sigaction(number, &action, nullptr);  // As under nohup.
  };
  std::ranges::for_each(kCarriedSignals, take);
  take(SIGPIPE);
}

/// So that a shell sees what it would have seen of the program itself.
int exit_as(const Exit& exit) {
  if (exit.signal == 0) return exit.code;
  constexpr rlimit kNoDump{};
  setrlimit(RLIMIT_CORE, &kNoDump);
  std::signal(exit.signal, SIG_DFL);
  std::raise(exit.signal);
  return remote::kAfterSignal + exit.signal;
}

class Exec {
 public:
  explicit Exec(const ExecPlan& plan) : plan_(plan), request_(plan.request) {}

  Exit run() {
    catch_signals();
    lease_ = host::open_lease(
        plan_.home,
        {std::string(is_task_ ? kExecOfStage : "exec"), {stage()}, request_.words[0], plan_.nodes});
    asked_ = remote::now();
    lease_->ask(plan_.wish, request_.gpus);
    Exit exit{kSomeFailed};
    try {
      if (wait_for_shares()) exit = supervise();
    } catch (const std::exception& error) {
      if (!is_cancelled_ && stopped_by_ == 0) {
        tell("gantry: " + cause_of(error));
        lease_->remark(cause_of(error));
      }
    }
    if (is_cancelled_) tell(fmt::format("Run {} was cancelled.", lease_->run()));
    const Outcome outcome = is_cancelled_      ? Outcome::kCancelled
                            : stopped_by_ != 0 ? Outcome::kInterrupted
                            : exit.ok()        ? Outcome::kDone
                                               : Outcome::kFailed;
    for (const std::int64_t span : spans_) {
      lease_->end_span(span, outcome, span == spans_[0] ? exit.usage : Usage{});
    }
    lease_->end(outcome, tell, [] { return (pending[0] | pending[1]) != 0; });
    if (is_cancelled_) return {kSomeFailed};
    return stopped_by_ != 0 ? Exit{0, stopped_by_} : exit;
  }

 private:
  std::string stage() const { return plan_.is_forwarded() ? "forwarded" : "moved"; }

  /// Passes on signals and notices.
  void look(Duration patience) {
    const bool is_silent = std::ranges::count(shares_, State::kSilent, &Share::state) > 0;
    for (const bool is_from_terminal : {false, true}) {
      const std::uint32_t signals = pending[is_from_terminal].exchange(0);
      for (const int number : kCarriedSignals) {
        if ((signals >> number & 1) == 0) continue;
        const bool is_taken =
            reins_.signal(number, is_from_terminal ? Sender::kTerminal : Sender::kProcess);
        // The others must not cost the work of a program, whose files may be on their way.
        const bool insists = number == SIGINT || number == SIGQUIT || number == SIGTERM;
        if ((!is_taken || is_silent) && (insists || !has_begun_)) stopped_by_ = number;
      }
    }
    if (stopped_by_ != 0) reins_.killing.request_stop();
    const LeaseState state = lease_->wait(patience);
    shares_ = state.shares;
    is_cancelled_ = state.is_cancelled;
    std::ranges::for_each(state.notices, tell);
  }

  bool wait_for_shares() {
    Moment told = asked_;
    for (std::string last; !is_cancelled_ && stopped_by_ == 0;) {
      look(kGlance);
      const Share& share = shares_.at(0);
      if (share.is_held()) return !is_cancelled_ && stopped_by_ == 0;
      if (share.state != State::kWaiting) throw Error("`{}` {}", plan_.name(), share.why);
      const bool is_heard = !share.why.empty();
      const auto waited = remote::now() - asked_;
      if (request_.patience && waited > *request_.patience &&
          (is_heard || waited > kPatienceWithEngine)) {
        throw Error("`{}` got no GPU within {}. It {}.", plan_.name(),
                    format_duration(*request_.patience),
                    is_heard ? share.why : "has had no answer from the running `gantry`");
      }
      if (!is_heard) continue;
      // The figures in a reason may change all the time.
      const bool is_first = last.empty() || last.starts_with("waits for");
      if (share.why == last || remote::now() - told < (is_first ? kSilentWait : 1min)) continue;
      tell(
          fmt::format("Run {} is queued: `{}` {}.", lease_->run(), plan_.name(), last = share.why));
      if (told == asked_ && plan_.wish.takes_free_gpu_memory && !share.why.starts_with("waits")) {
        tell("It waits for a GPU that is half free. With `--gpu-memory SIZE`, less will do.");
      }
      told = remote::now();
    }
    return false;
  }

  Exit supervise() {
    const remote::Errand errand{request_.words,
                                shares_,
                                std::bind_front(&Exec::start_guest, this),
                                [this, shares = shares_](int process) { begin(shares, process); },
                                tell,
                                reins_,
                                is_task_};
    auto running = std::async(std::launch::async, [&] {
      const absl::Cleanup noting = [&] { record_traffic(errand.shares); };
      return plan_.is_forwarded() ? forward(errand) : move(errand);
    });
    std::optional<Moment> cancelled;
    bool has_engine = true;
    while (running.wait_for(kGlance) != std::future_status::ready) {
      try {
        look({});
      } catch (const Error& error) {
        // The program has its GPU, and needs no more of the engine.
        if (std::exchange(has_engine, false)) tell(error.what());
      }
      if (is_cancelled_ && !cancelled) {
        cancelled = remote::now();
        if (!reins_.signal(SIGTERM, Sender::kGantry)) reins_.killing.request_stop();
      }
      if (cancelled && remote::now() - *cancelled > kTimeToCleanUp) reins_.killing.request_stop();
      const auto lost = std::ranges::find(shares_, State::kLost, &Share::state);
      if (lost != shares_.end() && reins_.cutting.request_stop()) tell(lost->why);
    }
    // What has come until now was meant for the program.
    for (auto& signals : pending) signals = 0;
    const Exit exit = running.get();
    if (!exit.ok()) lease_->remark(fmt::format("{} It {}.", remark_, exit.describe()));
    return exit;
  }

  remote::StartedGuest start_guest(const Share& share, remote::Guest guest,
                                   const std::stop_token& stop) {
    guest.while_waiting = [&, is_told = false]() mutable {
      if (request_.patience && remote::now() - asked_ > *request_.patience) {
        throw Error("Another desktop still held its GPU after {}.",
                    format_duration(*request_.patience));
      }
      if (std::exchange(is_told, true)) return;
      tell(fmt::format("Run {} is queued: another desktop holds {}.", lease_->run(),
                       place_of(share)));
    };
    return host::start_guest(*lease_, share, guest, stop, plan_.is_forwarded() ? nullptr : meter_);
  }

  void begin(const std::vector<Share>& shares, int process) {
    has_begun_ = true;
    for (const Share& share : shares) {
      spans_.push_back(lease_->begin_span(share, stage()));
      if (!plan_.is_forwarded() && process != 0) lease_->note_process(share.id, process);
    }
  }

  void announce(const std::string& sentence) {
    lease_->remark(remark_ = sentence);
    if (!request_.is_quiet) tell(fmt::format("Run {}: {}", lease_->run(), sentence));
  }

  static std::string place_of(const Share& share) {
    const std::string machine =
        share.machine == kLocalNode ? "this machine" : '`' + share.machine + '`';
    if (!share.gpu) return machine + ", which has no GPU";
    return fmt::format("GPU {} of {} ({}, {})", share.gpu_index, machine, share.gpu->name,
                       format_size({share.amounts[Column::kGpuMemory]}));
  }

  fs::path record() const { return lease_->folder() / remote::kRecordFile; }

  Exit forward(const remote::Errand& errand) {
    const auto connected = [&](const std::vector<std::string>& routes) {
      std::vector<std::string> places;
      places.reserve(routes.size());
      for (const std::string& route : routes) {
        places.push_back(place_of(errand.shares[places.size()]) + " through " + route);
      }
      announce(fmt::format("`{}` is forwarded, since {}. It uses {}.", plan_.name(), plan_.reason(),
                           fmt::join(places, ", and ")));
    };
    return remote::run_forwarded(
        errand, {plan_.verdict, request_.uses_tcp, record(), plan_.home.folder() / "cuda-modules",
                 connected, request_.variables});
  }

  Exit move(const remote::Errand& errand) {
    const Share& first = errand.shares[0];
    std::vector<std::string> places(errand.shares.size());
    std::ranges::transform(errand.shares, places.begin(), place_of);
    Environment variables = request_.variables;
    remote::show_only_gpus_of(errand.shares, variables);
    if (first.gpu)
      variables["GANTRY_GPU_MEMORY"] = std::to_string(first.amounts[Column::kGpuMemory]);
    const std::string start = fmt::format("`{}` is moved whole, since {}. It runs on {}",
                                          plan_.name(), plan_.reason(), fmt::join(places, " and "));
    if (first.machine == kLocalNode) {
      announce(start + '.');
      return remote::run_here(errand, variables);
    }
    const remote::Luggage luggage = plan_.pack(NodeList(plan_.home).find(node_of(first.machine)));
    announce(fmt::format("{}, with {}.", start, luggage.summary()));
    return remote::run_moved(errand, luggage, variables, lease_->folder() / "files");
  }

  void record_traffic(const std::vector<Share>& shares) try {
    Timeline more;
    if (plan_.is_forwarded()) {
      more = remote::timeline_of_record(record(), shares, std::bind_front(&Lease::at, &*lease_));
      if (request_.record && fs::exists(record())) {
        fs::copy_file(record(), *request_.record, fs::copy_options::overwrite_existing);
      } else if (request_.record) {
        tell(fmt::format("No CUDA call was recorded, so `{}` is as it was.",
                         request_.record->string()));
      }
    }
    for (const Crossing& crossing : meter_->take(shares[0].machine, Moment::max()))
      more.transfers.push_back(crossing.as_transfer(*lease_));
    lease_->record(more);
  } catch (const std::exception& error) {
    tell("The run's traffic could not be recorded. " + cause_of(error));
  }

  const ExecPlan& plan_;
  const ExecOptions& request_;
  const bool is_task_ = std::getenv("GANTRY_THREADS") != nullptr;

  std::unique_ptr<Lease> lease_;
  Moment asked_;
  remote::Reins reins_;
  std::vector<Share> shares_;
  bool is_cancelled_ = false;
  int stopped_by_ = 0;  ///< A signal that no program took.
  std::atomic<bool> has_begun_ = false;

  // The program's thread has these until it ends.
  std::shared_ptr<remote::Meter> meter_ = std::make_shared<remote::Meter>();
  std::vector<std::int64_t> spans_;
  std::string remark_;
};

}  // namespace

int run_in_lease(const ExecPlan& plan) {
  Exec exec(plan);
  return exit_as(exec.run());
}

}  // namespace gantry::cli
