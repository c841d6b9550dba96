#include <fcntl.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/base/search_path.h"
#include "remote/exec/binary.h"
#include "remote/mpi/host/state.h"

namespace gantry::mpi {
namespace {

/// Ranks that have a process go first, which keeps their number low, but not for ever.
constexpr int kMostResumedInARow = 64;

bool has_rpath(const Settings& settings) try {
  const auto program = find_program(settings.arguments.at(0), settings.environment);
  const auto binary = remote::read_binary(settings.folder / program);
  return binary && binary->has_rpath;
} catch (const std::exception&) {
  // It will fail to start, and that is reported.
  return false;
}

Launch rank_launch(const Settings& settings, const Descriptor& library) {
  Launch launch{.arguments = settings.arguments,
                .environment = settings.environment,
                .folder = settings.folder,
                .makes_private_files = false};
  put_first(launch.environment["LD_LIBRARY_PATH"], settings.library);
  launch.environment[kSizeVariable] = std::to_string(settings.ranks);
  // An RPATH outranks that path, but not a library that is loaded already.
  if (has_rpath(settings)) {
    // The loader splits this list at spaces, which the folder's own path may have.
    const std::string folder = fmt::format("/proc/{}/fd/{}", getpid(), library.get());
    for (const char* name : {"/libmpi_cxx.so.40", "/libmpi.so.40"})
      put_first(launch.environment["LD_PRELOAD"], folder + name);
  }
  // A script can hide such a program. Open MPI would then run each rank as a world of one, and give
  // a wrong answer; asking for a component that it lacks makes it stop, and print this name.
  launch.environment["OMPI_MCA_pml"] = "none:gantry-cannot-replace-a-libmpi-named-by-RPATH";
  return launch;
}

std::size_t weight_of(const Event& event) {
  std::size_t bytes = sizeof event;
  if (const auto* sent = std::get_if<Sent>(&event); sent && sent->message.payload) {
    bytes += sent->message.payload->size();
  }
  if (const auto* printed = std::get_if<Printed>(&event)) bytes += printed->text.size();
  return bytes;
}

}  // namespace

Host::State::State(Settings settings)
    : settings_(std::move(settings)),
      library_(open_file(settings_.library, O_PATH)),
      epoch_(now() - (std::chrono::system_clock::now() - settings_.epoch)),
      cpus_(allowed_cpus()),
      spool_(settings_.log, settings_.ranks),
      input_(spool_),
      signal_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)),
      epoll_(epoll_create1(EPOLL_CLOEXEC)),
      stop_signal_(eventfd(0, EFD_CLOEXEC)),
      core_limit_(settings_.cores),
      speeds_(settings_.cores) {
  epoll_event stop{EPOLLIN, {.u64 = kStopKey}};
  if (!signal_ || epoll_ctl(epoll_.get(), EPOLL_CTL_ADD, stop_signal_.get(), &stop) != 0) {
    throw Error("The ranks cannot be watched: {}.", last_system_error());
  }
  // With cores to spare, the kernel knows better which are free.
  if (std::ssize(cpus_) != settings_.cores || settings_.cores == 1) cpus_.clear();
  prepare_descriptors(settings_.ranks);
  const Launch launch = rank_launch(settings_, library_);
  for (int core = 0; core < settings_.cores; ++core) {
    Seat& seat = seats_.emplace_back();
    seat.core = core;
    seat.launch = launch;
  }
  for (Seat& seat : seats_) seat.thread = std::jthread([this, &seat] { work(seat); });
  watcher_ = std::jthread([this] { watch(); });
}

Host::State::~State() {
  {
    const std::scoped_lock lock(mutex_);
    is_halted_ = is_stopping_ = true;
    for (const auto& [number, rank] : ranks_) {
      if (rank->attempt.process) rank->attempt.process->kill();
      set_status(*rank, Status::absent);
    }
  }
  eventfd_write(stop_signal_.get(), 1);
  events_taken_.notify_all();
  for (Seat& seat : seats_) seat.wake.notify_one();
  for (Seat& seat : seats_) seat.thread.join();
  watcher_.join();
}

Host::State::Guard::~Guard() {
  State& state = state_;
  std::vector<Seat*> summoned;
  const int wanted = std::min(state.runnable(), state.core_limit_ - state.holding_);
  while (state.idle_ > 0 && std::ssize(state.seats_) - state.holding_ - state.idle_ < wanted) {
    summoned.emplace_back(state.fastest_idle())->is_idle = false;
    --state.idle_;
  }
  const bool is_stuck = state.census().seems_stuck();
  if (is_stuck) state.announce_failure();
  if (!std::exchange(state.was_stuck_, is_stuck) && is_stuck) {
    state.is_urgent_ = state.is_stuck_unseen_ = true;
  }
  const bool signals =
      std::exchange(state.is_urgent_, false) && !std::exchange(state.is_signalled_, true);
  lock.unlock();
  for (Seat* seat : summoned) seat->wake.notify_one();
  if (signals) eventfd_write(state.signal_.get(), 1);
}

const std::shared_ptr<Host::State::Rank>& Host::State::rank_of(int number) {
  auto& rank = ranks_[number];
  if (!rank) rank = std::make_shared<Rank>(number, spool_);
  return rank;
}

void Host::State::set_status(Rank& rank, Status status) {
  if (rank.status == Status::startable) startable_.erase({-rank.priority, rank.number});
  if (status == Status::startable) startable_.emplace(-rank.priority, rank.number);
  if (status == Status::ready) ready_.push_back(ranks_.at(rank.number));
  --counts_[static_cast<int>(rank.status)];
  ++counts_[static_cast<int>(status)];
  rank.status = status;
  if (is_gone(rank)) end_testing(rank);
}

void Host::State::set_polling(Rank& rank, bool is_polling) {
  polling_ += is_polling - std::exchange(rank.is_polling, is_polling);
  if (!is_polling) rank.attempt.misses = 0;
}

void Host::State::end_testing(Rank& rank) {
  testing_ -= std::exchange(rank.is_testing, false);
  rank.testing_since.reset();
  set_polling(rank, false);
}

void Host::State::stir(Rank& rank) {
  rank.attempt.is_stirred = true;
  if (rank.status == Status::waiting || rank.status == Status::asleep) {
    set_status(rank, Status::ready);
  }
}

void Host::State::receive(Rank& rank, const Message& message) {
  if (rank.status == Status::ended) return;
  const bool is_waiting = rank.status == Status::waiting;
  const bool wakes =
      rank.log.receive({message.envelope, message.payload},
                       is_waiting ? rank.attempt.request.wanted : std::span<const Wanted>());
  if (is_waiting && wakes) set_status(rank, Status::ready);
  if (rank.status == Status::unready && rank.log.arrived() >= rank.awaited) {
    set_status(rank, Status::startable);
  }
  end_testing(rank);
}

void Host::State::emit(Event event, bool is_urgent) {
  if (is_halted_) return;
  event_bytes_ += weight_of(event);
  is_urgent_ |= is_urgent || event_bytes_ > kMostEventBytes / 4;
  events_.push_back(std::move(event));
}

void Host::State::emit_steps(Rank& rank) {
  std::vector<Step> steps = rank.log.take_new_steps();
  if (steps.empty()) return;
  set_polling(rank, false);
  if (settings_.is_mirrored) emit(Logged{rank.number, std::move(steps)}, false);
}

void Host::State::fail(Rank& rank, int code, std::string text) {
  if (is_gone(rank)) return;
  set_status(rank, Status::ended);
  if (failure_) return;
  failure_ = Failed{rank.number, code, std::move(text)};
  failed_at_ = now();
}

void Host::State::announce_failure() {
  if (!failure_ || is_halted_) return;
  emit(*failure_, true);
  is_halted_ = true;
}

void Host::State::forget_logs() {
  if (forgets_.exchange(true)) return;
  for (const auto& [number, rank] : ranks_) {
    if (rank->has_started) rank->log.forget();
  }
  emit(Noted{fmt::format("The log of messages has reached its limit of {} in `{}`, and is dropped. "
                         "The run goes on, but a rank that dies can no longer run again.",
                         format_size(spool_.disk_limit()), settings_.log.folder.string())},
       true);
}

int Host::State::startable() const {
  return count(Status::waiting) < waiting_limit_ ? count(Status::startable) : 0;
}

int Host::State::runnable() const { return is_halted_ ? 0 : count(Status::ready) + startable(); }

Census Host::State::census() const {
  return {.computing = count(Status::running) + count(Status::asleep),
          .ready = count(Status::ready),
          .startable = startable(),
          .held_back = count(Status::startable) - startable(),
          .waiting = count(Status::waiting),
          .unready = count(Status::unready),
          .polling = polling_,
          .testing = testing_};
}

std::shared_ptr<Host::State::Rank> Host::State::pick() {
  if (holding_ >= core_limit_ || runnable() == 0) return nullptr;
  while (!ready_.empty() && ready_.front()->status != Status::ready) ready_.pop_front();
  if (startable() > 0 && (ready_.empty() || resumed_in_a_row_ >= kMostResumedInARow ||
                          ready_.front()->attempt.has_yielded)) {
    resumed_in_a_row_ = 0;
    return ranks_.at(startable_.begin()->second);
  }
  resumed_in_a_row_ = std::min(resumed_in_a_row_ + 1, kMostResumedInARow);
  std::shared_ptr<Rank> rank = std::move(ready_.front());
  ready_.pop_front();
  return rank;
}

void Host::State::spill() {
  spool_.spill();
  if (forgets_ || !spool_.is_full()) return;
  const Guard guard(*this);
  forget_logs();
}

Host::Host(Settings settings) : state_(std::make_unique<State>(std::move(settings))) {}

Host::~Host() = default;

void Host::add(Task task) {
  const State::Guard guard(*state_);
  State::Rank& rank = *state_->rank_of(task.rank);
  if (rank.status != State::Status::absent) return;
  rank.priority = task.priority;
  rank.awaited = task.awaited;
  rank.log.adopt(task.history);
  state_->set_status(
      rank, rank.log.arrived() >= rank.awaited ? State::Status::startable : State::Status::unready);
}

void Host::deliver(const Message& message) {
  {
    const State::Guard guard(*state_);
    state_->receive(*state_->rank_of(message.envelope.to), message);
  }
  state_->spill();
}

void Host::give_input(std::string_view text) {
  state_->input_.add(text);
  state_->feed_input();
  state_->spill();
}

void Host::limit_cores(int cores) {
  const State::Guard guard(*state_);
  state_->core_limit_ = cores;
}

void Host::limit_waiting(int processes) {
  const State::Guard guard(*state_);
  state_->waiting_limit_ = processes;
}

void Host::stop_awaiting() {
  const State::Guard guard(*state_);
  for (const auto& [number, rank] : state_->ranks_) {
    if (rank->status == State::Status::unready) state_->set_status(*rank, State::Status::startable);
  }
}

bool Host::yield(int rank) {
  const State::Guard guard(*state_);
  const auto found = state_->ranks_.find(rank);
  if (found == state_->ranks_.end()) return false;
  State::Rank& leaving = *found->second;
  if (State::is_gone(leaving) || leaving.has_started) return false;
  state_->set_status(leaving, State::Status::absent);
  state_->ranks_.erase(found);
  return true;
}

int Host::descriptor() const { return state_->signal_.get(); }

std::vector<Event> Host::take_events() {
  eventfd_t ignored = 0;
  eventfd_read(descriptor(), &ignored);
  std::vector<Event> events;
  {
    const std::scoped_lock lock(state_->mutex_);
    events.swap(state_->events_);
    state_->event_bytes_ = 0;
    state_->is_signalled_ = false;
  }
  state_->events_taken_.notify_all();
  return events;
}

Census Host::census() const {
  const std::scoped_lock lock(state_->mutex_);
  state_->is_stuck_unseen_ = false;
  return state_->census();
}

std::vector<Wait> Host::waits() const {
  const std::scoped_lock lock(state_->mutex_);
  std::vector<Wait> waits;
  for (const auto& [number, rank] : state_->ranks_) {
    if (rank->status == State::Status::waiting || rank->status == State::Status::unready ||
        rank->is_polling) {
      waits.push_back({number, rank->attempt.request.call, rank->attempt.request.wanted});
    }
  }
  std::ranges::sort(waits, {}, &Wait::rank);
  return waits;
}

}  // namespace gantry::mpi
