#include "tests/cluster/gated_cohort.h"

#include <fmt/format.h>

#include <csignal>
#include <set>
#include <sstream>

namespace gantry::testing {

Ending GatedCohort::add_node(const std::string& name, const std::string& address) {
  return gantry(
      {"node", "add", name,
       fmt::format("{}{}folder={}", address, address.find('?') == address.npos ? '?' : '&',
                   (folder / "nodes" / name).string())});
}

Job GatedCohort::start_cohort(int count, const std::vector<std::string>& nodes,
                              const std::string& wait, const std::string& estimates) {
  const std::string second = fmt::format(
      "pwd >> {0}/arrivals; until [ -e {0}/gate ]; do sleep 0.1; done; {1}\n"
      "cat upper upper > twice; pwd >> {0}/departures",
      folder.path().string(), wait);
  write("w.toml",
        shell_stage("first", R"(tr a-z A-Z < "$1" > upper)",
                    fmt::format("outputs = ['upper']\nseconds = {}", first_seconds)) +
            shell_stage("second", second, "after = ['first']\noutputs = ['twice']\n" + estimates));
  while (std::ssize(inputs_) < count) inputs_.push_back(fmt::format("ada{}", inputs_.size()));
  std::vector<std::string> options;
  for (const std::string& node : nodes) options.insert(options.end(), {"--node", node});
  return start(run_on(inputs_, options));
}

int GatedCohort::lines_of(const std::string& file, const std::string& node) const {
  std::istringstream lines(read(file));
  int count = 0;
  for (std::string line; std::getline(lines, line);) {
    if (node.empty() || line.find("/nodes/" + node + '/') != std::string::npos) ++count;
  }
  return count;
}

Timeline GatedCohort::timeline() {
  write("timeline.json", gantry({"timeline", "--format", "json"}).out);
  return read_timeline(folder / "timeline.json");
}

std::string GatedCohort::expect_all_right(const Job& job) {
  EXPECT_TRUE(eventually([&] { return job.process->has_ended(); })) << read_text(job.err);
  job.process->signal(SIGKILL);
  const Ending ending = job.wait();
  EXPECT_EQ(ending.code, 0) << ending.err;
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    EXPECT_EQ(read("out/" + inputs_[i] + "/twice"), fmt::format("ADA{0}ADA{0}", i));
  }
  std::multiset<std::int64_t> finished;
  for (const Span& span : timeline().spans) {
    if (span.stage == "second" && span.outcome == Outcome::kDone) finished.insert(span.instance);
  }
  for (const std::int64_t scan : finished) EXPECT_EQ(finished.count(scan), 1U);
  EXPECT_EQ(finished.size(), inputs_.size());
  return ending.err;
}

}  // namespace gantry::testing
