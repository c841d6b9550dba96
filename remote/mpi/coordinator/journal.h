// What is kept of an MPI run: its timeline, and the graph that the next run can follow.
#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "core/model/timeline.h"
#include "remote/mpi/frames.h"
#include "remote/mpi/plan/graph.h"

namespace gantry::mpi {

/// The stages of the timeline: a rank's first process, and any later one.
inline const std::vector<std::string> kStages{"rank", "rerun"};

/// Times are on the run's clock. They come from several machines, so the journal moves them as
/// little as it takes to keep each core's, and each rank's, in order.
class Journal {
 public:
  explicit Journal(int ranks) : ranks_(ranks) {}

  void note_start(int rank);
  void note_init(int rank, Duration time);
  /// The rank's process is gone, and another will start from the beginning.
  void note_death(int rank);
  void note_end(int rank);
  void note_hold(int rank, const std::string& node, int core, Duration start, Duration end,
                 Duration cpu);
  void note_sent(const Envelope& envelope, Duration time);
  void note_received(const Envelope& envelope, Duration time);
  void mark(Marker marker) { new_.markers.push_back(std::move(marker)); }

  bool is_live(int rank) const { return ranks_[rank].is_live; }
  /// What is new since the last call.
  Timeline take(Duration now);
  /// Of a run in which all ranks have ended.
  Graph graph() const;

 private:
  /// MPI_Init, as from `kAny`, or a message that a rank took before its first send.
  struct Input {
    int from = 0;
    Duration time{};
    std::optional<Duration> computed{};  ///< By then. It is known when the rank gives its core up.
  };
  struct Rank {
    int processes = 0;
    bool is_live = false, has_sent = false;
    Duration cpu{}, latest{};
    std::vector<Input> inputs{};
  };

  Duration in_order(int rank, Duration time);
  bool has_room(std::size_t& count, Duration time, std::string_view what);

  std::vector<Rank> ranks_;
  std::map<std::pair<std::string, int>, Duration> cores_;  ///< When each was last given up.
  std::map<std::tuple<int, int, std::uint64_t>, Duration> in_flight_;
  Timeline new_;
  std::size_t spans_ = 0, messages_ = 0;
  int live_ = 0, most_live_ = 0, told_live_ = 0;  ///< The second is since the last `take`.
};

}  // namespace gantry::mpi
