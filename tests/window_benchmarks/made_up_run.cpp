#include "tests/window_benchmarks/made_up_run.h"

#include <fmt/format.h>

#include <algorithm>
#include <random>

namespace gantry::bench {

Timeline made_up_run(int scans, int nodes) {
  using namespace std::chrono_literals;
  constexpr int kRunStages = 10, kSamples = 5;
  const int cores = std::max(64 / nodes, 4);
  Timeline timeline;
  for (int stage = 0; stage < kRunStages; ++stage) {
    timeline.stages.push_back(fmt::format("stage-{}", stage));
    timeline.after.push_back(stage == 0 ? std::vector<int>{} : std::vector{stage - 1});
  }
  for (int index = 0; index < nodes; ++index) {
    Node& node = timeline.nodes.emplace_back(cores, mebibytes(128 << 10));
    node.gpus.assign(2, {"", "", mebibytes(24 << 10)});
    if (index > 0) node.name = fmt::format("node-{}", index);
    timeline.capacity += node.total();
  }
  std::mt19937 random(1);
  std::vector<Duration> free_from(cores * nodes);
  for (int scan = 0; scan < scans; ++scan) {
    const auto core = std::ranges::min_element(free_from);
    const std::string &node = timeline.nodes[(core - free_from.begin()) / cores].name,
                      &first = timeline.nodes[0].name;
    Duration& time = *core;
    if (node != first)
      timeline.transfers.push_back({node, first, node, mebibytes(16), time, time + 100ms});
    for (int stage = 0; stage < kRunStages; ++stage) {
      const Duration length = 100ms + 1ms * (random() % (600 * (stage + 1)));
      const Bytes memory = mebibytes(200 * (stage + 1));
      Span span{.instance = scan,
                .stage = timeline.stages[stage],
                .node = node,
                .start = time,
                .end = time + length,
                .outcome = random() % 2000 == 0 ? Outcome::kFailed : Outcome::kDone,
                .reserved = {{kWhole, memory.count}}};
      if (stage % 4 == 1) span.gpu = scan % 2;
      if (span.gpu) span.reserved[Column::kGpuMemory] = memory.count;
      for (int i = 1; i <= kSamples; ++i) {
        const Bytes used{memory.count / 100 * std::int64_t(40 + random() % 60)};
        span.samples.push_back({time + length * i / kSamples,
                                {length * i / (kSamples + 1), used, span.gpu ? used : Bytes{}}});
      }
      time = span.end;
      timeline.spans.push_back(std::move(span));
    }
  }
  std::ranges::stable_sort(timeline.spans, {}, &Span::start);
  return timeline;
}

}  // namespace gantry::bench
