// The timeline of an MPI program. Its instances are ranks, and a rank has a span for each time that
// it held a core.
#pragma once

#include <optional>
#include <unordered_map>

#include "core/model/timeline.h"

namespace gantry {

/// "rank-12", or in any other timeline "scan-12".
std::string instance_name(const Timeline& timeline, std::int64_t instance);

/// Finds a rank's spans.
class RankSpans {
 public:
  explicit RankSpans(const Timeline& timeline);

  /// The span in which the rank sent a message at `time`, and that in which it took one.
  std::optional<int> sending(int rank, Duration time) const;
  std::optional<int> receiving(int rank, Duration time) const;
  /// How long the rank had held a core by then.
  Duration held(int rank, Duration time) const;

 private:
  struct Hold {
    int span;
    Duration start, end, before;  ///< The last is the length of all earlier ones.
  };

  const Hold* last_begun(int rank, Duration time) const;

  std::unordered_map<std::int64_t, std::vector<Hold>> holds_;
};

}  // namespace gantry
