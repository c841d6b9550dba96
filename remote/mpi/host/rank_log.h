// One rank's log: the messages that have come for it, and the steps that it has taken.
//
// A rank gets its messages in the order in which they came, so one tape is both its inbox and the
// log of them. To run again it goes back to the start of both tapes, and is given the same answers
// for as long as there are steps. Nothing here has a thread or a clock.
#pragma once

#include <array>
#include <map>
#include <span>
#include <utility>

#include "remote/mpi/host/spool.h"

namespace gantry::mpi {

/// A rerun has not done what the first run did. `how` follows "it".
struct Divergence {
  std::string how;
};

class RankLog {
 public:
  explicit RankLog(Spool& spool) : spool_(&spool), inbox_(spool), history_(spool) {}

  /// Takes the history of a rank that ran elsewhere. Its messages may have come already.
  void adopt(std::span<const Step> history);
  /// For a new process.
  void rewind();
  /// Drops all that only a rerun would need, now and from now on.
  void forget();
  bool is_complete() const { return !forgets_; }

  /// Repeats are dropped, and one that is early waits its turn. Says whether a rank that waits for
  /// `wanted` should wake.
  bool receive(const Parcel& parcel, std::span<const Wanted> wanted);
  std::int64_t arrived() const { return arrived_; }

  /// Whether the rank is still repeating itself.
  bool is_replaying() const { return expected_.has_value(); }
  /// Whether `answer` would give messages, or what it gave before.
  bool has_answer() const;

  /// What the rank does. Each throws `Divergence` if it is not what the rank did before.
  /// False for a repeat.
  bool send(const Envelope& envelope, std::uint64_t digest);
  /// With `waits`, only if `has_answer`.
  std::vector<Parcel> answer(bool waits);
  std::uint64_t time(std::uint64_t now);
  std::uint64_t recall(std::uint64_t value);
  void end();
  /// The part of `text` that no earlier process has printed. Whole lines are counted and not
  /// compared, since they often hold a time.
  std::string_view print(bool is_error, std::string_view text);

  /// How many sends and answers there have been, without repeats.
  std::int64_t progress() const { return progress_; }
  /// The steps since the last call.
  std::vector<Step> take_new_steps() { return std::exchange(new_steps_, {}); }

 private:
  struct Place {
    std::uint64_t lines = 0, bytes = 0;
    auto operator<=>(const Place&) const = default;
  };

  void for_each_message(const std::function<void(const Parcel&)>& visit);
  void note(const Step& step);
  /// Gives the expected step, which must be of this kind, and finds the next.
  Step replay(Step::Kind kind, std::string_view act);
  void find_expected();
  Parcel read_parcel();

  Spool* spool_;
  Tape inbox_, history_;
  Tape::Position unread_at_, replayed_to_;
  std::int64_t arrived_ = 0, read_ = 0, progress_ = 0;
  bool forgets_ = false;

  std::map<int, std::uint64_t> next_sequence_;  ///< By source.
  std::map<std::pair<int, std::uint64_t>, Parcel> early_;
  /// The sources of the messages that an adopted rank took, last first, until they have come again.
  std::vector<int> dictated_;

  std::optional<Step> expected_;
  std::vector<Step> new_steps_;
  std::uint64_t misses_ = 0;  ///< Logged as one step, and only once something else happens.
  std::uint64_t last_time_ = 0;
  std::array<Place, 2> shown_, printed_;  ///< By all processes, and by this one.
};

}  // namespace gantry::mpi
