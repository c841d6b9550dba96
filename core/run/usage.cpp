#include "core/run/usage.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace gantry {
namespace {
namespace fs = std::filesystem;

fs::path folder_of(int process) { return fs::path("/proc") / std::to_string(process); }

/// Adds nothing for a process that has just ended.
void add_process(int id, const std::map<int, Bytes>& gpu_memory, Usage& usage) {
  std::string line;
  std::getline(std::ifstream(folder_of(id) / "stat"), line, '\0');
  // The numbers of proc(5). The second field is a name in brackets, and the third a letter.
  constexpr int kFirstNumber = 4, kFirstTime = 14, kLastTime = 17, kResidentPages = 24;
  std::istringstream fields(line.substr(line.rfind(')') + 1));
  char state = 0;
  fields >> state;
  std::array<std::int64_t, kResidentPages + 1> numbers{};
  for (int i = kFirstNumber; i <= kResidentPages; ++i) fields >> numbers[i];
  for (int i = kFirstTime; i <= kLastTime; ++i) {
    usage.cpu_time += Duration(std::chrono::seconds(numbers[i])) / sysconf(_SC_CLK_TCK);
  }
  usage.memory.count += numbers[kResidentPages] * sysconf(_SC_PAGESIZE);
  if (const auto held = gpu_memory.find(id); held != gpu_memory.end()) {
    usage.gpu_memory = usage.gpu_memory.value_or(Bytes{}) + held->second;
  }
}

}  // namespace

std::map<int, Usage> usage_of_groups(const std::set<int>& groups,
                                     const std::map<int, Bytes>& gpu_memory) {
  std::map<int, Usage> sums;
  std::error_code error;
  for (fs::directory_iterator entry("/proc", error), end; entry != end; entry.increment(error)) {
    const std::string name = entry->path().filename();
    int id = 0;
    std::from_chars(name.data(), name.data() + name.size(), id);
    const int group = id > 0 ? getpgid(id) : -1;
    if (groups.contains(group)) add_process(id, gpu_memory, sums[group]);
  }
  return sums;
}

std::vector<int> tree_of(int root) {
  std::vector<int> tree{root};
  for (std::size_t i = 0; i < tree.size(); ++i) {
    std::error_code error;
    for (fs::directory_iterator thread(folder_of(tree[i]) / "task", error), end; thread != end;
         thread.increment(error)) {
      std::ifstream children(thread->path() / "children");
      for (int child = 0; children >> child;) tree.push_back(child);
    }
  }
  return tree;
}

std::map<int, Usage> usage_of_trees(const std::set<int>& roots,
                                    const std::map<int, Bytes>& gpu_memory) {
  std::map<int, Usage> sums;
  for (const int root : roots) {
    for (const int id : tree_of(root)) add_process(id, gpu_memory, sums[root]);
  }
  return sums;
}

OwnMemory own_memory() {
  OwnMemory memory;
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word;) {
    if (word != "VmRSS:" && word != "VmHWM:") continue;
    std::int64_t kibibytes = 0;
    status >> kibibytes;
    (word == "VmRSS:" ? memory.now : memory.peak) = {kibibytes * 1024};
  }
  memory.peak = std::max(memory.peak, memory.now);
  return memory;
}

void reset_own_peak_memory() { std::ofstream("/proc/self/clear_refs") << "5"; }

}  // namespace gantry
