// Transfers that share links, as fluids with max-min fair rates (Bertsekas and Gallager, Data
// Networks, section 6.5.2). It knows nothing of nodes or tasks.
//
// Flows with one route have one rate, so they share a count of the bytes served. An event costs
// time by the number of routes whose rates it changes. Solving each connected set of routes anew
// would be simpler, but in a busy network that set is all of them. Times are seconds in doubles,
// since packets need nanoseconds and cohorts need years. Only IEEE 754's exact operations are used.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "core/simulate/due_list.h"

namespace gantry::simulate {

class Flows {
 public:
  /// One direction of a link.
  struct Channel {
    double bandwidth = 0;  ///< Bytes per second.
    double latency = 0;
  };
  using Id = std::int64_t;
  using Route = std::vector<int>;  ///< One or more channels.

  explicit Flows(const std::vector<Channel>& channels);

  /// The flow waits for the sum of its route's latencies, and then takes its share. `now` is no
  /// later than the next event.
  void start(Id id, const Route& route, double bytes, double now);
  void cancel(Id id, double now);

  /// When a flow next ends or begins to take its share.
  std::optional<double> next_event();
  /// Goes to the next event, and gives the flows that end then. The list lasts until the next call.
  const std::vector<Id>& advance();

 private:
  static constexpr double kNever = std::numeric_limits<double>::infinity();
  static constexpr int kOpen = -1;

  /// The flows of one route, or one flow that waits for its latency.
  struct Stream {
    Route route;
    std::vector<std::pair<double, Id>> ends;  ///< A heap, by `served` at their ends.
    double served = 0, since = 0;             ///< For each flow, and when that was so.
    bool is_delayed = true;
  };
  /// What sharing reads of a stream, kept apart so that it stays in the cache.
  struct Claim {
    double rate = 0;
    int flows = 0;
    int bottleneck = kOpen;  ///< The full channel on which no other flow is faster.
  };
  struct Use {
    Channel channel;
    std::vector<int> streams{};
    int flows = 0;
    int held = 0;            ///< The streams whose bottleneck it is.
    double level = 0;        ///< Their rate.
    double review = kNever;  ///< Its key in `reviews_`.
  };

  void begin(int stream);
  void resize(int stream, int change);
  void release(int stream);
  void serve(int stream);
  void expect_end(int stream);

  void share();
  double level_of(int channel) const;
  void raise(int channel);
  void settle(int channel, double level);
  void hold(int stream, int channel);
  void review(int channel, double level);
  void review_route(int stream);

  std::vector<Use> uses_;
  std::vector<Stream> streams_;
  std::vector<Claim> claims_;
  std::vector<int> spare_;
  DueList due_;      ///< Of streams.
  DueList reviews_;  ///< Of channels, by a bound on the level.
  std::vector<Id> ended_;
  double now_ = 0;
};

}  // namespace gantry::simulate
