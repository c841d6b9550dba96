// A program's traffic, as in VEF: records that each wait for an event and then for a time. There
// are no clock times, since those depend on the network. A rank's records happen in their order,
// but for the messages in `Trace::fixed_times`.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace gantry::network {

inline constexpr int kMostRanks = 1 << 16;
inline constexpr int kMostRecords = 1 << 30;
inline constexpr std::int64_t kMostMessageBytes = 1LL << 44;
inline constexpr int kNone = -1;

/// The numbers are VEF's.
enum class Event : std::uint8_t { kStart, kSent, kReceived, kCollective };
enum class Operation : std::uint8_t {
  kBroadcast,
  kReduce,
  kAllreduce,
  kGather,
  kScatter,
  kAllgather,
  kBarrier,
  kAllToAll
};
inline constexpr int kOperations = 8;

std::string_view name_of(Operation operation);

/// A message, a rank's part in a collective, or a wait, which is an empty message to itself.
struct Record {
  std::int64_t bytes = 0;  ///< In a collective, of the rank's own block.
  double delay = 0;        ///< Seconds after the event.
  int rank = 0;
  int peer = 0;       ///< The receiver, or the place in `Trace::parts`.
  int cause = kNone;  ///< The record whose event it waits for.
  Event after = Event::kStart;
  bool is_collective = false;
  /// Whether a record waits for this one to be received, and whether one that is not the rank's
  /// next waits for it to be done.
  bool is_awaited = false, is_recalled = false;

  bool is_message() const { return !is_collective && peer != rank; }
};

struct Collective {
  Operation operation = Operation::kBarrier;
  int communicator = 0;
  int root = 0;        ///< A place in the communicator.
  int first_part = 0;  ///< Its parts follow each other, in the communicator's order.
};

struct Part {
  int collective = 0, record = kNone;
};

struct Trace {
  std::string name{}, format{};
  int ranks = 0;
  std::string ranks_line{};  ///< ":1", where a line of the file gives the number of ranks.
  std::vector<Record> records{};
  std::vector<std::vector<int>> communicators{};
  std::vector<Collective> collectives{};
  std::vector<Part> parts{};
  std::vector<std::string> lacks{}, remarks{};  ///< As in `Analysis`.

  /// Each rank's first record, and for each record the rank's next. `link_records` fills them.
  std::vector<int> first{}, next{};
  /// When the records start that no wait before them may hold back. `fix_times` fills it.
  std::map<int, double> fixed_times{};

  /// Adds a collective with room for its parts, and gives its number.
  int add_collective(Operation operation, int communicator);
  const std::vector<int>& members_of(const Collective& collective) const {
    return communicators[collective.communicator];
  }
};

/// Chains each rank's records, and marks those that others wait for.
void link_records(Trace& trace);

/// Whether linked records can all happen in their order, if every collective waits for all its
/// members, and no record is due before the one ahead of it.
bool can_run_in_order(const Trace& trace);

/// Sorts the records by when their dependencies alone would let them start, and links them. If
/// they form a circle, it changes nothing and gives a record of that circle; otherwise `kNone`.
int sort_by_dependencies(Trace& trace);

/// Finds the records that are timed from the start but follow one of their rank that is not, and
/// those that wait for the sending of such a record. The trace can run in order.
void fix_times(Trace& trace);

}  // namespace gantry::network
