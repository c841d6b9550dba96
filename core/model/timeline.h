// The one record of what happened when. It holds no name of a scan, no path and no message, so it
// can be shared.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/units.h"
#include "core/model/resources.h"

namespace gantry {

/// The numbers are stored: add to the end.
enum class Outcome { kRunning, kDone, kFailed, kCancelled, kInterrupted };

std::string_view name_of(Outcome outcome);

/// What a task used, all its processes together.
struct Usage {
  Duration cpu_time{};  ///< Since the task began.
  Bytes memory{};
  std::optional<Bytes> gpu_memory{};  ///< Empty where the driver does not tell.
};

struct Sample {
  Duration time{};
  Usage usage{};
};

/// One attempt at a task. Times count from the start of the run, less the pauses between resumes.
struct Span {
  std::int64_t attempt = 0;
  std::int64_t instance = 0;  ///< The scan's opaque id.
  std::string stage{};
  std::string node{kLocalNode};
  std::optional<int> gpu{};
  int threads = 1;
  Duration start{}, end{};
  Outcome outcome = Outcome::kRunning;
  Amounts reserved{};
  Usage peak{};
  std::vector<Sample> samples{};
  std::optional<int> core{};  ///< Of its node, for an MPI rank.

  /// The mean number of busy cores between sample `index` and the one before it.
  double cores_at(std::size_t index) const;
};

/// Bytes that crossed a link.
struct Transfer {
  std::string link{}, from{}, to{};  ///< The last two are nodes.
  Bytes bytes{};
  Duration start{}, end{};
};

/// The numbers are stored: add to the end.
enum class NodeState { kConnecting, kUp, kDraining, kSilent, kGone };
std::string_view name_of(NodeState state);

/// Something that happened at one moment, such as the loss of a node.
struct Marker {
  Duration time{};
  std::string text{};  ///< For people only.
  std::string node{};  ///< If there is one, it is in `state` from now on.
  NodeState state = NodeState::kUp;
  bool is_cut = false;  ///< From now on, the timeline leaves out some of what happened.
};

/// From one MPI rank to another.
struct RankMessage {
  int from = 0, to = 0, tag = 0;
  Bytes bytes{};
  Duration sent{}, received{};
};

/// How many of something, such as round trips, there had been by a time.
struct Count {
  std::string name{};
  Duration time{};
  std::int64_t value = 0;
};

struct Timeline {
  std::string workflow, policy, backend;
  std::vector<std::string> stages;
  std::vector<std::vector<int>> after;  ///< For each stage, the stages that it waits for.
  /// Of each node and GPU. Without them, only the sum in `capacity` is known.
  std::vector<Node> nodes;
  Amounts capacity;         ///< With all nodes and GPUs summed.
  std::vector<Span> spans;  ///< By start.
  std::vector<Transfer> transfers;
  std::vector<Marker> markers;
  bool is_prediction = false;
  Duration lower_bound{};
  std::vector<Count> counts{};  ///< By time.
  int ranks = 0;                ///< Of an MPI program.
  std::vector<RankMessage> messages{};

  Duration makespan() const;
};

/// "scan-12"
std::string instance_name(std::int64_t instance);

/// 0xRRGGBB, for the stage with this index. Dark text can be read on it.
std::uint32_t stage_rgb(int stage);

struct StageIndex {
  std::vector<std::string> names;  ///< The timeline's stages, and then any that only spans name.
  std::vector<int> of_span;
};
StageIndex index_stages(const Timeline& timeline);

/// Gives intervals, in the order of their starts, rows in which they do not overlap. It uses as
/// few rows as can be, and always the first that is free.
class Lanes {
 public:
  int place(Duration start, Duration end);
  int count() const { return free_.size() + busy_.size(); }

 private:
  std::set<int> free_;
  std::set<std::pair<Duration, int>> busy_;
};

/// "66 tasks in 41 s under the batch policy. The lower bound is 39 s."
std::string summary_of(const Timeline& timeline);

/// Reads what `to_json` writes. Throws `Error` with the file and the cause.
Timeline read_timeline(const std::filesystem::path& path);

std::string to_json(const Timeline& timeline);
/// Chrome's trace event format, which ui.perfetto.dev opens.
std::string to_perfetto(const Timeline& timeline);
std::string to_svg(const Timeline& timeline);

}  // namespace gantry
