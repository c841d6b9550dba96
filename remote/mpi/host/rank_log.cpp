#include "remote/mpi/host/rank_log.h"

#include <fmt/format.h>

#include <algorithm>

namespace gantry::mpi {
namespace {

/// An answer stops growing here. The library keeps what it has no receive for, in its own memory.
constexpr std::uint64_t kAnswerBytes = 128 << 10;
/// A `printed` step has the stream and the place in the line in its subject.
constexpr std::uint64_t kLongestLine = (1 << 30) - 1;

std::string act_of(const Step& step) {
  if (step.kind == Step::Kind::sent) return fmt::format("sent to rank {}", step.subject);
  if (step.kind == Step::Kind::recalled) return "read its processor's name";
  return step.kind == Step::Kind::timed ? "read MPI_Wtime" : "looked for a message";
}

}  // namespace

void RankLog::adopt(std::span<const Step> history) {
  if (history.empty()) return;
  RankLog earlier = std::exchange(*this, RankLog(*spool_));
  for (const Step& step : history) {
    history_.append(step);
    if (step.kind == Step::Kind::took) dictated_.push_back(step.subject);
    if (step.kind == Step::Kind::printed) {
      shown_[step.subject % 2] = {step.value, static_cast<std::uint64_t>(step.subject / 2)};
    }
  }
  std::ranges::reverse(dictated_);
  earlier.for_each_message([&](const Parcel& parcel) {
    receive(parcel, {});
    // Small messages are copied, and all of them together need not fit in memory.
    spool_->spill();
  });
  rewind();
}

void RankLog::rewind() {
  unread_at_ = replayed_to_ = {};
  read_ = 0;
  misses_ = 0;
  printed_ = {};
  find_expected();
}

void RankLog::forget() {
  forgets_ = true;
  inbox_.forget_before(unread_at_);
  if (!expected_) history_ = Tape(*spool_);
}

bool RankLog::receive(const Parcel& parcel, std::span<const Wanted> wanted) {
  const int source = parcel.envelope.from;
  const std::uint64_t sequence = parcel.envelope.sequence;
  if (sequence < next_sequence_[source]) return false;
  const auto [added, is_new] = early_.try_emplace({source, sequence}, parcel);
  if (!is_new) return false;

  bool is_wanted = false;
  const auto store_next_from = [&](int from) {
    const auto next = early_.extract({from, next_sequence_[from]});
    if (!next) return false;
    const Envelope& envelope = next.mapped().envelope;
    // A synchronous sender waits for a receive that the rank may have posted earlier.
    is_wanted =
        is_wanted || envelope.purpose == Purpose::synchronous ||
        std::ranges::any_of(wanted, [&](const Wanted& one) { return one.matches(envelope); });
    inbox_.append(next.mapped());
    ++next_sequence_[from];
    ++arrived_;
    return true;
  };
  if (dictated_.empty()) {
    while (store_next_from(source)) {
    }
  } else {
    while (!dictated_.empty() && store_next_from(dictated_.back())) dictated_.pop_back();
    for (auto next = early_.begin(); dictated_.empty() && next != early_.end();) {
      const int from = next->first.first;
      while (store_next_from(from)) {
      }
      next = early_.lower_bound({from + 1, 0});
    }
  }
  if (sequence >= next_sequence_[source]) {
    auto& payload = added->second.payload;
    if (const auto* bytes = std::get_if<Payload>(&payload); bytes && *bytes) {
      payload = spool_->keep(*bytes);
    }
  }
  return expected_ ? has_answer() : is_wanted;
}

bool RankLog::has_answer() const {
  if (!expected_) return read_ < arrived_;
  return expected_->kind != Step::Kind::answered ||
         std::cmp_less_equal(expected_->value, arrived_ - read_);
}

bool RankLog::send(const Envelope& envelope, std::uint64_t digest) {
  const Step step{Step::Kind::sent, envelope.to, digest};
  if (!expected_) {
    note(step);
    ++progress_;
    return true;
  }
  const Step before = replay(step.kind, act_of(step));
  if (before.subject != step.subject) {
    throw Divergence{fmt::format("{} where it had {}", act_of(step), act_of(before))};
  }
  if (before.value != digest) {
    throw Divergence{fmt::format("sent different data in its message number {} to rank {}",
                                 envelope.sequence + 1, envelope.to)};
  }
  return false;
}

std::vector<Parcel> RankLog::answer(bool waits) {
  std::vector<Parcel> parcels;
  if (expected_ && expected_->kind == Step::Kind::missed && !waits) {
    if (--expected_->value == 0) find_expected();
  } else if (expected_) {
    parcels.resize(replay(Step::Kind::answered, "looked for a message").value);
    std::ranges::generate(parcels, [&] { return read_parcel(); });
  } else if (read_ == arrived_) {
    ++misses_;
  } else {
    for (std::uint64_t bytes = 0; read_ < arrived_ && bytes < kAnswerBytes;) {
      const Envelope& envelope = parcels.emplace_back(read_parcel()).envelope;
      note({Step::Kind::took, envelope.from, envelope.sequence});
      bytes += sizeof envelope + envelope.bytes;
    }
    note({Step::Kind::answered, 0, parcels.size()});
    // No earlier process got this far. What more it printed was of its death, and will not come
    // again.
    shown_ = printed_;
    ++progress_;
  }
  if (forgets_) forget();
  return parcels;
}

std::uint64_t RankLog::time(std::uint64_t now) {
  if (expected_) return last_time_ = replay(Step::Kind::timed, "read MPI_Wtime").value;
  // Another machine's clock may have been ahead.
  last_time_ = std::max(last_time_, now);
  note({Step::Kind::timed, 0, last_time_});
  return last_time_;
}

std::uint64_t RankLog::recall(std::uint64_t value) {
  const Step step{Step::Kind::recalled, 0, value};
  if (expected_) return replay(step.kind, act_of(step)).value;
  note(step);
  return value;
}

void RankLog::end() {
  if (expected_) throw Divergence{"ended where it had " + act_of(*expected_)};
}

std::string_view RankLog::print(bool is_error, std::string_view text) {
  Place &printed = printed_[is_error], &shown = shown_[is_error];
  const auto pass = [&](char next) {
    printed = next == '\n' ? Place{printed.lines + 1, 0}
                           : Place{printed.lines, std::min(printed.bytes + 1, kLongestLine)};
  };
  // The end of the line that was cut short is new, even if the line is shorter this time.
  for (; !text.empty() && printed < shown && !(text[0] == '\n' && printed.lines == shown.lines);
       text.remove_prefix(1)) {
    pass(text[0]);
  }
  if (text.empty()) return text;
  std::ranges::for_each(text, pass);
  shown = printed;
  note({Step::Kind::printed, static_cast<std::int32_t>(2 * shown.bytes + is_error), shown.lines});
  return text;
}

void RankLog::for_each_message(const std::function<void(const Parcel&)>& visit) {
  for (Tape::Position position; const auto record = inbox_.read(position);) {
    visit(std::get<Parcel>(*record));
  }
  for (const auto& [key, parcel] : early_) visit(parcel);
}

void RankLog::note(const Step& step) {
  const auto write = [&](const Step& one) {
    if (!forgets_) history_.append(one);
    new_steps_.push_back(one);
  };
  if (misses_ > 0) write({Step::Kind::missed, 0, std::exchange(misses_, 0)});
  write(step);
}

Step RankLog::replay(Step::Kind kind, std::string_view act) {
  const Step step = *expected_;
  if (step.kind != kind) {
    throw Divergence{act == act_of(step) ? "waited for a message where it had only tested"
                                         : fmt::format("{} where it had {}", act, act_of(step))};
  }
  find_expected();
  return step;
}

void RankLog::find_expected() {
  do {
    const auto record = history_.read(replayed_to_);
    expected_ = record ? std::optional(std::get<Step>(*record)) : std::nullopt;
  } while (expected_ &&
           (expected_->kind == Step::Kind::took || expected_->kind == Step::Kind::printed));
}

Parcel RankLog::read_parcel() {
  ++read_;
  return std::get<Parcel>(*inbox_.read(unread_at_));
}

}  // namespace gantry::mpi
