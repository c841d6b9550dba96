// What a seat does for the rank that holds it. Each step that gives a bool says whether the rank
// still does.
#include <xxhash.h>

#include <csignal>

#include "core/base/error.h"
#include "core/base/text.h"
#include "remote/mpi/host/state.h"

namespace gantry::mpi {
namespace {
using namespace std::chrono_literals;

/// How often a rank that says nothing is looked at. Sooner after one that fell asleep, as the next
/// is then likely to.
constexpr Duration kCheckEvery = 10ms, kCheckSoon = 2ms;
/// One that has computed less than this since then may be asleep.
constexpr Duration kLeastWork = 1ms;
/// A rank that always finds messages lets others have a turn after this.
constexpr Duration kLongestTurn = 100ms;
/// Tests that have failed for this long, with at most this much work between them, seem stuck.
constexpr Duration kLongPolling = 5s, kWorkBetweenPolls = 100us;
/// With any work between them, they may be waiting for a rank that has not been started.
constexpr Duration kLongTesting = 1s;
/// Times `Settings::tries`, for a rank that gets further each time.
constexpr int kRoundsOfTries = 5;
/// A shell exits with this plus the signal that ended its child, and so does mpirun.
constexpr int kSignalCodes = 128;
constexpr int kCodeMask = 0xff;

std::uint64_t digest_of(const Said& said) {
  return XXH3_64bits_withSeed(said.body->data(), said.body->size(),
                              XXH3_64bits(&said.envelope, sizeof said.envelope));
}

}  // namespace

void Host::State::serve(Seat& seat) {
  // Held here so that the seat's letting go, which is under the lock, is never the last.
  const std::shared_ptr<Rank> rank = seat.rank;
  Attempt& attempt = rank->attempt;
  const bool is_new = !attempt.process;
  seek_better_core(seat);
  if (is_new) start_process(seat);
  pin(seat);
  attempt.process->resume();

  bool is_stirred = false;
  {
    const std::scoped_lock lock(mutex_);
    is_stirred = std::exchange(attempt.is_stirred, false);
  }
  if (is_stirred && !hear(seat, now())) return;

  Instant check_at = now() + (seat.last_fell_asleep ? kCheckSoon : kCheckEvery);
  while (true) {
    if (attempt.is_asking && !answer(seat)) return;
    if (!hear(seat, check_at)) return;
    if (now() < check_at || attempt.is_asking) continue;
    if (!check(seat)) return;
    check_at = now() + kCheckEvery;
  }
}

void Host::State::start_process(Seat& seat) {
  Rank& rank = *seat.rank;
  seat.launch.environment[kRankVariable] = std::to_string(rank.number);
  seat.launch.input = rank.number == 0 ? input_.open(epoll_.get(), kInputKey) : -1;
  auto process = std::make_shared<RankProcess>(seat.launch);
  const Guard guard(*this);
  rank.attempt.process = process;
  if (is_gone(rank)) return process->kill();
  emit(Started{rank.number, process->id()}, false);
}

bool Host::State::hear(Seat& seat, Instant until) {
  Rank& rank = *seat.rank;
  if (event_bytes_ > kMostEventBytes) {
    std::unique_lock lock(mutex_);
    events_taken_.wait(lock, [&] { return event_bytes_ <= kMostEventBytes || is_stopping_; });
  }
  const RankProcess::Heard heard = rank.attempt.process->listen(until);
  for (const bool is_error : {false, true}) {
    if (heard.output[is_error].empty()) continue;
    const Guard guard(*this);
    if (is_gone(rank)) break;
    const std::string_view text = rank.log.print(is_error, heard.output[is_error]);
    emit_steps(rank);
    if (!text.empty()) emit(Printed{rank.number, is_error, std::string(text)}, true);
  }
  for (const Said& said : heard.said) {
    if (!obey(seat, said)) return false;
  }
  spill();
  if (heard.exit) {
    bury(seat, *heard.exit);
    return false;
  }
  if (!rank.attempt.process->is_connected()) rank.attempt.is_asking = false;
  if (heard.said.empty() || rank.attempt.is_asking || !spool_.is_full()) return true;

  // The log holds only unread messages by now, so the sender must let their receivers catch up.
  if (spool_.on_disk() >
      spool_.disk_limit() + Bytes{spool_.disk_limit().count / 2} + settings_.log.memory) {
    throw Error("Messages that no rank has received have filled {} in `{}`. Make room there.",
                format_size(spool_.on_disk()), settings_.log.folder.string());
  }
  rank.attempt.process->pause();
  std::this_thread::sleep_for(kCheckSoon);
  rank.attempt.has_yielded = true;
  release(seat, Status::ready);
  return false;
}

bool Host::State::obey(Seat& seat, const Said& said) {
  Rank& rank = *seat.rank;
  Attempt& attempt = rank.attempt;
  switch (said.frame.kind) {
    case Frame::Kind::init:
      if (std::exchange(attempt.has_initialised, true)) {
        throw Error("It started a second MPI program. Give each its own `gantry mpirun`.");
      }
      if (said.frame.number != attempt.process->id()) {
        attempt.process->follow(said.frame.number);
        attempt.cpu = {};
        pin(seat);
      }
      if (const Guard guard(*this); !is_gone(rank)) emit(Initialised{rank.number, now()}, false);
      break;
    case Frame::Kind::send:
      send(rank, said);
      break;
    case Frame::Kind::take:
    case Frame::Kind::peek: {
      Request request{said.frame.kind == Frame::Kind::take, said.frame.call.data(),
                      std::vector<Wanted>(said.body->size() / sizeof(Wanted))};
      said.body->copy(reinterpret_cast<char*>(request.wanted.data()),
                      request.wanted.size() * sizeof(Wanted));
      const std::scoped_lock lock(mutex_);
      std::swap(attempt.request, request);
      attempt.is_asking = true;
      if (attempt.request.waits) end_testing(rank);
      attempt.has_yielded = false;
      break;
    }
    case Frame::Kind::time:
    case Frame::Kind::recall: {
      const bool is_time = said.frame.kind == Frame::Kind::time;
      Answer value = is_time ? std::max(now() - epoch_, Instant::duration::zero()) / 1ns : 0;
      said.body->copy(reinterpret_cast<char*>(&value), sizeof value);
      if (const Guard guard(*this); !is_gone(rank)) {
        value = is_time ? rank.log.time(value) : rank.log.recall(value);
        emit_steps(rank);
      }
      attempt.process->answer(std::array{bytes_of(value)});
      break;
    }
    case Frame::Kind::finalize:
      attempt.has_finalised = true;
      break;
    case Frame::Kind::abort:
      give_up(seat, said.frame.number & kCodeMask,
              fmt::format("Rank {} {}", rank.number, printable(*said.body)));
      return false;
  }
  return true;
}

void Host::State::send(Rank& rank, const Said& said) {
  const Envelope& envelope = said.envelope;
  if (envelope.from != rank.number || envelope.to < 0 || envelope.to >= settings_.ranks) {
    throw Error("It has changed {} or {}, which must stay as they are.", kRankVariable,
                kSizeVariable);
  }
  const std::uint64_t digest = digest_of(said);
  const Guard guard(*this);
  if (is_gone(rank) || !rank.log.send(envelope, digest)) return;
  end_testing(rank);
  emit_steps(rank);
  Sent sent{{envelope, said.body}, false, now()};
  if (const auto to = ranks_.find(envelope.to);
      to != ranks_.end() && to->second->status != Status::absent) {
    receive(*to->second, sent.message);
    sent.is_delivered = true;
    if (!settings_.is_mirrored) sent.message.payload = nullptr;
  }
  const bool is_urgent = !sent.is_delivered && envelope.purpose != Purpose::farewell;
  emit(std::move(sent), is_urgent);
}

bool Host::State::answer(Seat& seat) {
  Rank& rank = *seat.rank;
  Attempt& attempt = rank.attempt;
  std::optional<Status> leaves_as;
  std::vector<Parcel> parcels;
  {
    const Guard guard(*this);
    RankLog& log = rank.log;
    const bool has_answer = log.has_answer(), is_new = !log.is_replaying();
    const Instant time = now();
    if (is_gone(rank) || is_halted_ || (!has_answer && (attempt.request.waits || !is_new))) {
      leaves_as = Status::waiting;
    } else if (is_new && !attempt.has_yielded && (runnable() > 0 || holding_ > core_limit_) &&
               (!has_answer || time - seat.held_since > kLongestTurn)) {
      leaves_as = Status::ready;
      attempt.has_yielded = true;
    } else {
      parcels = log.answer(attempt.request.waits);
      attempt.is_asking = attempt.has_yielded = false;
      emit_steps(rank);
      if (is_new && parcels.empty()) count_miss(rank);
      for (const Parcel& parcel : parcels) {
        if (is_new) emit(Received{parcel.envelope, time}, false);
      }
    }
  }
  if (leaves_as) {
    release(seat, *leaves_as);
    return false;
  }
  const Answer count = parcels.size();
  std::vector<Payload> payloads;
  std::vector parts{bytes_of(count)};
  for (const Parcel& parcel : parcels) {
    parts.push_back(bytes_of(parcel.envelope));
    parts.emplace_back(*payloads.emplace_back(parcel.open().payload));
  }
  attempt.process->answer(parts);
  return true;
}

void Host::State::count_miss(Rank& rank) {
  Attempt& attempt = rank.attempt;
  if (!rank.testing_since) rank.testing_since = now();
  if (now() - *rank.testing_since > kLongTesting) testing_ += !std::exchange(rank.is_testing, true);
  if (attempt.misses++ == 0) {
    attempt.first_miss = now();
    attempt.cpu_at_first_miss = attempt.cpu;
  } else if (now() - attempt.first_miss > kLongPolling) {
    set_polling(rank, attempt.cpu - attempt.cpu_at_first_miss < attempt.misses * kWorkBetweenPolls);
  }
}

bool Host::State::check(Seat& seat) {
  Attempt& attempt = seat.rank->attempt;
  attempt.process->resume();
  const Reading reading = read_clocks(attempt.process.get());
  const bool is_busy = reading.rank_cpu - attempt.cpu > kLeastWork;
  if (!is_busy && attempt.process->is_asleep()) {
    release(seat, Status::asleep);
    return false;
  }
  {
    const Guard guard(*this);
    // A rank that has gone back to computing is not stuck.
    if (std::exchange(attempt.misses_at_check, attempt.misses) == attempt.misses && is_busy) {
      set_polling(*seat.rank, false);
    }
    account(seat, reading);
  }
  seek_better_core(seat);
  return true;
}

void Host::State::bury(Seat& seat, const Exit& exit) {
  const std::shared_ptr<Rank> rank = seat.rank;
  Reading reading = read_clocks(nullptr);
  reading.rank_cpu = exit.usage.cpu_time;
  // Freed after the lock.
  Attempt attempt;
  RankLog log(spool_);

  const Guard guard(*this);
  Exit end = exit;
  if (rank->attempt.process->is_wrapped() && !rank->attempt.has_finalised &&
      exit.code > kSignalCodes && exit.code < kSignalCodes + NSIG) {
    end = {.signal = exit.code - kSignalCodes};
  }
  if (end.ok()) rank->log.end();
  vacate(seat, reading);
  if (is_gone(*rank)) return;
  end_testing(*rank);
  std::swap(attempt, rank->attempt);
  if (end.signal != 0) return judge_death(*rank, end);
  if (!attempt.has_finalised && (end.code != 0 || attempt.has_initialised)) {
    return fail(*rank, std::max(end.code, 1),
                fmt::format("Rank {} {}{}.", rank->number, end.describe(),
                            attempt.has_initialised ? " without calling MPI_Finalize" : ""));
  }
  std::swap(log, rank->log);
  set_status(*rank, Status::ended);
  emit(Ended{rank->number, end.code}, runnable() == 0);
}

void Host::State::judge_death(Rank& rank, const Exit& exit) {
  const std::int64_t progress = rank.log.progress();
  if (std::exchange(rank.progress_at_death, progress) < progress) rank.deaths_in_place = 0;
  ++rank.deaths;
  ++rank.deaths_in_place;
  const int code = kSignalCodes + exit.signal;
  if (!rank.log.is_complete()) {
    return fail(rank, code,
                fmt::format("Rank {} {}, and cannot run again because its log was dropped.",
                            rank.number, exit.describe()));
  }
  if (failure_ || rank.deaths_in_place >= settings_.tries ||
      rank.deaths >= kRoundsOfTries * settings_.tries) {
    return fail(rank, code,
                fmt::format("Rank {} {}. It has died in each of {} tries, so the run stops.",
                            rank.number, exit.describe(), rank.deaths));
  }
  rank.log.rewind();
  set_status(rank, Status::ready);
  emit(Restarted{rank.number, exit.describe()}, true);
}

}  // namespace gantry::mpi
