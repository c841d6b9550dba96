#include <fcntl.h>
#include <fmt/ranges.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <future>

#include "app/cli/command.h"
#include "app/cli/terminal.h"
#include "app/host/devices.h"
#include "app/host/lease.h"
#include "app/host/nodes.h"
#include "core/base/text.h"
#include "core/model/table_cells.h"
#include "core/run/fleet.h"
#include "gpu/monitor.h"
#include "remote/cuda/record.h"
#include "remote/exec/forward.h"
#include "remote/exec/move.h"

namespace gantry::cli {
namespace {
namespace fs = std::filesystem;
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using State = Share::State;
using remote::Sender;

constexpr auto kGlance = 20ms, kTimeToCleanUp = 2000ms;
/// A login or a free GPU takes less than this, and needs no word.
constexpr auto kSilentWait = 1s;
/// A new engine may keep its answer for five seconds, and a suspended one for ever.
constexpr auto kPatienceWithEngine = 6s;
constexpr std::array kCarriedSignals{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
/// The rest of the environment stays here, since it may hold secrets.
constexpr std::array kCarriedVariables{"CUDA_", "CUBLAS_", "OMP_", "LC_", "LANG=", "TZ=", "TERM="};

struct ExecOptions {
  std::vector<std::string> words, nodes;
  int gpus = 1;
  TableRow cells;
  std::optional<fs::path> table, record;
  bool forwards = false, moves = false, is_quiet = false, uses_tcp = false;
  std::vector<fs::path> files;
  Environment variables;
  std::optional<Duration> patience;
};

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
  constexpr int kAfterSignal = 128;
  if (exit.signal == 0) return exit.code;
  constexpr rlimit kNoDump{};
  setrlimit(RLIMIT_CORE, &kNoDump);
  std::signal(exit.signal, SIG_DFL);
  std::raise(exit.signal);
  return kAfterSignal + exit.signal;
}

/// Makes sure that a record can be written there, and would replace nothing but a record.
void prepare_record(const fs::path& path) {
  try {
    if (fs::exists(path) && !fs::is_regular_file(path)) throw Error("It is no file.");
    cuda::read_record(path);
  } catch (const Error&) {
    throw Error("`{}` exists and is not a record. Give `--record` another name.", path.string());
  }
  open_file(path, O_WRONLY | O_CREAT);
}

class Exec {
 public:
  /// Throws `Error` for what is wrong with the request itself.
  explicit Exec(const ExecOptions& request) : request_(request), nodes_(request.nodes) {
    if (request.forwards && request.moves) throw Error("Give `--forward` or `--move`, not both.");
    if (nodes_.empty()) {
      nodes_.emplace_back(kLocalNode);
      for (const KnownNode& known : NodeList(home_).all()) {
        if (known.is_enabled) nodes_.push_back(known.node.name);
      }
    }
    known_ = host::find_nodes(home_, nodes_);
    inspect_program();
    if (request.record && !is_forwarded()) {
      throw Error("Only a forwarded program has a record, and `{}` is moved, since {}.", name(),
                  reason());
    }
    make_wish();
    if (request.record) prepare_record(*request.record);
  }

  Exit run() {
    check_gpus();
    check_luggage();
    catch_signals();
    lease_ = host::open_lease(
        home_,
        {std::string(is_task_ ? kExecOfStage : "exec"), {stage()}, request_.words[0], nodes_});
    asked_ = Clock::now();
    lease_->ask(wish_, request_.gpus);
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
  std::string name() const { return fs::path(request_.words[0]).filename(); }
  bool is_forwarded() const {
    return request_.forwards || (!request_.moves && verdict_.can_be_forwarded);
  }
  std::string stage() const { return is_forwarded() ? "forwarded" : "moved"; }
  std::string reason() const {
    if (request_.forwards) return "--forward says so";
    return request_.moves ? "--move says so" : verdict_.reason;
  }
  bool may_stay() const { return std::ranges::count(nodes_, kLocalNode) > 0; }

  void inspect_program() {
    const std::string& word = request_.words[0];
    try {
      program_ = find_program(word, current_environment());
      if (access(program_.c_str(), X_OK) != 0 || !fs::is_regular_file(program_)) {
        throw Error("`{}` {}.", word,
                    fs::exists(program_) ? "is not a program that you may run" : "does not exist");
      }
    } catch (const Error&) {
      const bool may_be_there =
          word.find('/') == word.npos || (word.starts_with('/') && !fs::exists(word));
      if (known_.empty() || request_.forwards || word.empty() || !may_be_there) throw;
      program_.clear();
      std::erase(nodes_, kLocalNode);
      verdict_.reason = "this machine does not have it";
      return;
    }
    verdict_ = remote::judge(program_, remote::replacement_folder());
    if (name().starts_with("python") && !verdict_.uses_cuda) verdict_.reason = "it is Python";
  }

  void make_wish() {
    if (request_.table) {
      const Document table = read_document(*request_.table);
      const std::vector<std::string> stages = stages_in(table.text);
      const std::vector<TableRow> rows = parse_table(table, stages).rows;
      auto row = std::ranges::find(stages, lower_case(name()), lower_case);
      if (row == stages.end()) row = std::ranges::find(stages, "exec", lower_case);
      if (row == stages.end()) {
        throw Error("`{}` has no row for `{}`. Add one, or a row `exec` for any program.",
                    request_.table->string(), name());
      }
      lay_over(rows[row - stages.begin()], wish_.demand);
    }
    lay_over(request_.cells, wish_.demand);
    states_need_ = wish_.demand.needs_gpu() || request_.gpus > 1;
    wish_.takes_free_gpu_memory = wish_.demand.cells[Column::kGpuMemory].value == 0;
    wish_.is_for_one_machine = !is_forwarded();
  }

  void check_gpus() {
    const auto has_gpus = [](const KnownNode& known) {
      return !known.node.gpus.empty() || !known.spare_gpus.empty();
    };
    if (std::ranges::any_of(known_, has_gpus)) return;
    std::string here;
    if (may_stay()) {
      const host::Devices devices = host::find_devices(*gpu::make_monitor(), false);
      if (!devices.usable.empty()) return;
      here = fmt::format(" (here, {})", devices.reason());
    }
    // Nothing says that a script needs one.
    wish_.takes_free_gpu_memory = false;
    if (!is_forwarded() && !verdict_.uses_cuda && !states_need_) return;
    throw Error(
        "`{}` needs a GPU, but there is none on {}{}. Add a node with `gantry node add`, and name "
        "it with `--node` or allow it with `gantry node enable`. `gantry node test` looks again.",
        name(), fmt::join(nodes_, ", "), here);
  }

  remote::Luggage pack(const KnownNode& known) const {
    const char* own = std::getenv("HOME");
    return remote::Luggage({request_.words, program_, verdict_, fs::current_path(), request_.files,
                            own && *own ? resolved_folder(own) : "/", home_.folder(),
                            host::address_of(known).shared});
  }

  /// So that too many files are refused before the queue, where that is certain.
  void check_luggage() const {
    if (!is_forwarded() && !may_stay() && known_.size() == 1) pack(known_[0]);
  }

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
      if (share.state != State::kWaiting) throw Error("`{}` {}", name(), share.why);
      const bool is_heard = !share.why.empty();
      const auto waited = Clock::now() - asked_;
      if (request_.patience && waited > *request_.patience &&
          (is_heard || waited > kPatienceWithEngine)) {
        throw Error("`{}` got no GPU within {}. It {}.", name(),
                    format_duration(*request_.patience),
                    is_heard ? share.why : "has had no answer from the running `gantry`");
      }
      if (!is_heard) continue;
      // The figures in a reason may change all the time.
      if (share.why == last || Clock::now() - told < (last.empty() ? kSilentWait : 1min)) continue;
      tell(fmt::format("Run {} is queued: `{}` {}.", lease_->run(), name(), last = share.why));
      if (told == asked_ && wish_.takes_free_gpu_memory && !share.why.starts_with("waits")) {
        tell("It waits for a GPU that is half free. With `--gpu-memory SIZE`, less will do.");
      }
      told = Clock::now();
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
      const std::shared_ptr<void> noting(nullptr, [&](void*) { record_traffic(errand.shares); });
      return is_forwarded() ? forward(errand) : move(errand);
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
        cancelled = Clock::now();
        if (!reins_.signal(SIGTERM, Sender::kGantry)) reins_.killing.request_stop();
      }
      if (cancelled && Clock::now() - *cancelled > kTimeToCleanUp) reins_.killing.request_stop();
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
      if (request_.patience && Clock::now() - asked_ > *request_.patience) {
        throw Error("Another desktop still held its GPU after {}.",
                    format_duration(*request_.patience));
      }
      if (std::exchange(is_told, true)) return;
      tell(fmt::format("Run {} is queued: another desktop holds {}.", lease_->run(),
                       place_of(share)));
    };
    return host::start_guest(*lease_, share, guest, stop, is_forwarded() ? nullptr : meter_);
  }

  void begin(const std::vector<Share>& shares, int process) {
    has_begun_ = true;
    for (const Share& share : shares) {
      spans_.push_back(lease_->begin_span(share, stage()));
      if (!is_forwarded() && process != 0) lease_->note_process(share.id, process);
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
      announce(fmt::format("`{}` is forwarded, since {}. It uses {}.", name(), reason(),
                           fmt::join(places, ", and ")));
    };
    return remote::run_forwarded(
        errand, {verdict_, request_.uses_tcp, record(), home_.folder() / "cuda-modules", connected,
                 request_.variables});
  }

  Exit move(const remote::Errand& errand) {
    const Share& first = errand.shares[0];
    std::vector<std::string> places, uuids;
    for (const Share& share : errand.shares) {
      places.push_back(place_of(share));
      if (share.gpu) uuids.push_back(share.gpu->uuid);
    }
    Environment variables = request_.variables;
    if (first.gpu) {
      variables["CUDA_VISIBLE_DEVICES"] = fmt::to_string(fmt::join(uuids, ","));
      variables["GANTRY_GPU_MEMORY"] = std::to_string(first.amounts[Column::kGpuMemory]);
    }
    const std::string start = fmt::format("`{}` is moved whole, since {}. It runs on {}", name(),
                                          reason(), fmt::join(places, " and "));
    if (first.machine == kLocalNode) {
      announce(start + '.');
      return remote::run_here(errand, variables);
    }
    for (const auto& [variable, value] : current_environment()) {
      const auto is_carried = [&](const char* mark) { return (variable + '=').starts_with(mark); };
      // Such as CUDA_HOME and CUDA_VISIBLE_DEVICES, these describe this machine.
      if (value.starts_with('/') || variable == "CUDA_VISIBLE_DEVICES") continue;
      if (std::ranges::any_of(kCarriedVariables, is_carried)) {
        variables.emplace(variable, value);
      }
    }
    const remote::Luggage luggage = pack(NodeList(home_).find(node_of(first.machine)));
    announce(fmt::format("{}, with {}.", start, luggage.summary()));
    return remote::run_moved(errand, luggage, variables, lease_->folder() / "files");
  }

  void record_traffic(const std::vector<Share>& shares) try {
    Timeline more;
    if (is_forwarded()) {
      more = remote::timeline_of_record(record(), shares, std::bind_front(&Lease::at, &*lease_));
      if (request_.record && fs::exists(record())) {
        fs::copy_file(record(), *request_.record, fs::copy_options::overwrite_existing);
      } else if (request_.record) {
        tell(fmt::format("No CUDA call was recorded, so `{}` is as it was.",
                         request_.record->string()));
      }
    }
    const std::string home(kLocalNode);
    for (const auto& [machine, is_outward, bytes, start, end] :
         meter_->take(shares[0].machine, Moment::max())) {
      more.transfers.push_back({machine, is_outward ? home : machine, is_outward ? machine : home,
                                bytes, lease_->at(start), lease_->at(end)});
    }
    lease_->record(more);
  } catch (const std::exception& error) {
    tell("The run's traffic could not be recorded. " + cause_of(error));
  }

  const ExecOptions& request_;
  const Home home_ = Home::from_environment();
  const bool is_task_ = std::getenv("GANTRY_THREADS") != nullptr;
  std::vector<std::string> nodes_;
  std::vector<KnownNode> known_;
  fs::path program_;
  remote::Verdict verdict_;
  Wish wish_;
  bool states_need_ = false;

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

int exec(const ExecOptions& request) {
  const auto own = blaming_the_call([&] { return std::make_unique<Exec>(request); });
  return exit_as(own->run());
}

void add_variable(Environment& variables, const std::string& text) {
  const std::size_t sign = text.find('=');
  const char* value = sign == text.npos ? std::getenv(text.c_str()) : &text[sign + 1];
  if (!value || sign == 0)
    throw Error("`{}` is neither NAME=VALUE nor a variable that is set.", text);
  variables[text.substr(0, sign)] = value;
}

}  // namespace

Command exec_command() {
  using Text = const std::string&;
  const auto request = std::make_shared<ExecOptions>();
  ExecOptions& r = *request;
  return {
      "exec",
      "Run a CUDA program on a GPU that has room, here or on a node.",
      {{"--node", "NAME",
        "A node whose GPUs it may use; name each (default: `local` and those that are enabled)",
        [&r](Text name) { r.nodes.push_back(name); }, false, true},
       {"--gpus", "N", "How many GPUs it gets (default: 1)",
        [&r](Text text) { r.gpus = parse_count(text, 64); }},
       {"--gpu-memory", "SIZE", "Of each GPU, like 4GiB or 25% (default: all that is free)",
        [&r](Text text) {
          const Cell cell = text.ends_with('%') ? parse_cell(Column::kGpuMemory, text)
                                                : Cell{parse_size(text).count};
          if (cell.value == 0) throw Error("It must be more than nothing.");
          r.cells[Column::kGpuMemory] = cell;
        }},
       {"--gpu-share", "PERCENT", "Of each GPU's time, as in a table's `gpu` column (default: 0)",
        [&r](Text text) { r.cells[Column::kGpu] = parse_cell(Column::kGpu, text); }},
       {"--table", "FILE", "A restriction table, with a row for the program's name or for `exec`",
        [&r](Text path) { r.table = path; }},
       {"--wait", "TIME", "Give up after so long in the queue (default: never)",
        [&r](Text time) { r.patience = parse_duration(time); }},
       {"--forward", "", "Run it here and forward its CUDA calls, whatever its binary says",
        [&r](Text) { r.forwards = true; }},
       {"--move", "", "Run it on the GPU's machine, whatever its binary says",
        [&r](Text) { r.moves = true; }},
       {"--link", "NAME", "For forwarded calls: ssh (the default), or tcp to open a port with TLS",
        [&r](Text name) { r.uses_tcp = choose(name, {"ssh", "tcp"}) == 1; }},
       {"--record", "FILE", "Also keep the record of forwarded calls here, for `gantry cost`",
        [&r](Text path) { r.record = path; }},
       {"--file", "PATH", "Send this with a moved program, in place of the whole working folder",
        [&r](Text path) { r.files.emplace_back(path); }, false, true},
       {"--env", "NAME[=VALUE]", "Give the program this variable, also on a node",
        [&r](Text text) { add_variable(r.variables, text); }, false, true},
       {"-q,--quiet", "", "Do not say where and how it runs", [&r](Text) { r.is_quiet = true; }},
       {"PROGRAM", "WORD", "The program and its arguments",
        [&r](Text word) { r.words.push_back(word); }, true, true, true}},
      [request] { return exec(*request); }};
}

}  // namespace gantry::cli
