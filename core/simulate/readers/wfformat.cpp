// WfCommons' records of workflow runs, in WfFormat 1.4 and 1.5. Each task is a stage.
#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>

#include "core/base/error.h"
#include "core/base/nesting.h"
#include "core/simulate/readers/formats.h"

namespace gantry::simulate {
namespace {

using Json = nlohmann::json;

constexpr double kMostSeconds = 1e9, kMostTaskCores = 1e5, kMostBytes = 0x1p50;

const Json& member(const Json& object, const char* key) {
  static const Json kNothing;
  return object.is_object() && object.contains(key) ? object[key] : kNothing;
}

/// The line on which each text is first the value of `key`. The JSON parser keeps no positions.
std::map<std::string, int> lines_of_values(std::string_view text, std::string_view key) {
  const std::string mark = fmt::format("\"{}\"", key);
  std::map<std::string, int> lines;
  int line = 1;
  for (auto at = text.find(mark); at != text.npos; at = text.find(mark)) {
    line += static_cast<int>(std::ranges::count(text.substr(0, at), '\n'));
    text.remove_prefix(at + mark.size());
    const auto open = text.find_first_not_of(": \t\r\n");
    if (open == text.npos || text[open] != '"') continue;
    lines.emplace(text.substr(open + 1, text.find('"', open + 1) - open - 1), line);
  }
  return lines;
}

Json parse_json(const Document& document) {
  check_nesting(document.text, document.path);
  try {
    return Json::parse(document.text);
  } catch (const Json::parse_error& error) {
    const std::string_view before = std::string_view(document.text).substr(0, error.byte);
    throw Error("{}:{}: This is not valid JSON{}.", document.path.string(),
                1 + std::ranges::count(before, '\n'),
                error.byte > document.text.size() ? ". It may be cut off" : "");
  } catch (const Json::out_of_range&) {
    throw Error("{}:1: The JSON has a number that is too large.", document.path.string());
  }
}

class WfFormatReader {
 public:
  explicit WfFormatReader(const Document& document)
      : document_(document), root_(parse_json(document)) {}

  Reading read() {
    const Json& workflow = member(root_, "workflow");
    const Json& specification = member(workflow, "specification");
    // Before 1.5, a task's measurements stood with it, and its name was its id.
    const bool is_old = specification.is_null();
    const Json& tasks = member(is_old ? workflow : specification, "tasks");
    if (!tasks.is_array() || tasks.empty()) {
      fail("This is not WfFormat: it lists no `workflow.specification.tasks`.");
    }
    if (tasks.size() > kMostStages) {
      fail(fmt::format("It has {} tasks, and the limit is {}.", tasks.size(), kMostStages));
    }
    key_ = is_old ? "name" : "id";
    name_stages(tasks);
    for (const Json& file : member(specification, "files")) {
      sizes_[text(member(file, "id"))] = number(file, "sizeInBytes", kMostBytes).value_or(0);
    }
    for (const Json& task : tasks) read_links(task);
    for (const Json& task : is_old ? tasks : member(member(workflow, "execution"), "tasks")) {
      read_measurements(task);
    }
    for (Stage& stage : stages_) {
      line_ = stage.line;
      if (!stage.duration) fail(fmt::format("Task `{}` has no `runtimeInSeconds`.", stage.name));
      std::ranges::sort(stage.after);
      stage.after.erase(std::ranges::unique(stage.after).begin(), stage.after.end());
    }
    Reading reading;
    add_workflow(reading.scenario, document_, std::move(stages_));
    return reading;
  }

 private:
  [[noreturn]] void fail(const std::string& cause) const {
    throw Error("{}:{}: {}", document_.path.string(), line_, cause);
  }

  std::string text(const Json& value) const {
    if (!value.is_string()) fail("An id is missing here or below, or is not text.");
    return value.get<std::string>();
  }

  std::optional<double> number(const Json& object, const char* key, double most) const {
    const Json& value = member(object, key);
    if (value.is_null()) return {};
    if (!value.is_number() || value < 0 || value > most) {
      fail(fmt::format("A `{}` here or below is not a number from 0 to {:.0f}.", key, most));
    }
    return value.get<double>();
  }

  int index_of(const Json& id) const {
    const auto found = indices_.find(text(id));
    if (found == indices_.end()) fail(fmt::format("No task has the id `{}`.", text(id)));
    return found->second;
  }

  void name_stages(const Json& tasks) {
    const std::map<std::string, int> lines = lines_of_values(document_.text, key_);
    for (const Json& task : tasks) {
      Stage& stage = stages_.emplace_back();
      stage.name = text(member(task, key_));
      if (const auto line = lines.find(stage.name); line != lines.end()) line_ = line->second;
      stage.line = line_;
      if (!indices_.emplace(stage.name, indices_.size()).second) {
        fail(fmt::format("Two tasks have the id `{}`.", stage.name));
      }
    }
  }

  /// Blames what follows on that task.
  int enter(const Json& task) {
    const int index = index_of(member(task, key_));
    line_ = stages_[index].line;
    return index;
  }

  void read_links(const Json& task) {
    const int index = enter(task);
    for (const Json& id : member(task, "parents")) stages_[index].after.push_back(index_of(id));
    for (const Json& id : member(task, "children")) stages_[index_of(id)].after.push_back(index);
    double bytes = 0;
    for (const Json& id : member(task, "outputFiles")) bytes += sizes_[text(id)];
    stages_[index].output_size = {std::llround(std::min(bytes, kMostBytes))};
  }

  void read_measurements(const Json& task) {
    Stage& stage = stages_[enter(task)];
    if (const auto seconds = number(task, "runtimeInSeconds", kMostSeconds)) {
      stage.duration = Duration(std::llround(*seconds * Duration::period::den));
    }
    if (const auto cores =
            number(task, task.contains("cores") ? "cores" : "coreCount", kMostTaskCores);
        cores > 0) {
      stage.estimates[Column::kCpu] = Cell{std::llround(*cores * kWhole)};
    }
    if (const auto bytes = number(task, "memoryInBytes", kMostBytes)) {
      stage.estimates[Column::kMemory] = Cell{std::llround(*bytes)};
    }
  }

  const Document& document_;
  Json root_;
  const char* key_ = "id";
  int line_ = 1;
  std::vector<Stage> stages_;  ///< In the file's order.
  std::map<std::string, int> indices_;
  std::map<std::string, double> sizes_;
};

}  // namespace

Reading parse_wfformat(const Document& document) { return WfFormatReader(document).read(); }

}  // namespace gantry::simulate
