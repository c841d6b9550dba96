#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>

#include "core/base/descriptor.h"
#include "core/base/error.h"
#include "core/base/nesting.h"
#include "core/model/timeline.h"

namespace gantry {
namespace {

using Json = nlohmann::json;

constexpr std::size_t kLargestFile = std::size_t{512} << 20;
// With these limits no sum over a file's tasks, and no time in microseconds, passes 64 bits.
constexpr double kMostSeconds = 1e9, kMostBytes = 1e15, kMostCount = 1e6, kMostHeld = 4e18;

/// Null for a field that is absent.
const Json& field(const Json& object, std::string_view name) {
  static const Json kAbsent;
  const auto found = object.find(name);
  return found == object.end() ? kAbsent : *found;
}

const Json& list(const Json& object, std::string_view name) {
  const Json& value = field(object, name);
  if (!value.is_null() && !value.is_array()) throw Error("`{}` is not a list", name);
  return value;
}

double number(const Json& object, std::string_view name, double most,
              std::optional<double> by_default = 0) {
  const Json& value = field(object, name);
  if (value.is_null() && by_default) return *by_default;
  if (!value.is_number() || value.get<double>() < 0 || value.get<double>() > most) {
    throw Error("`{}` must be a number from 0 to {:g}", name, most);
  }
  return value.get<double>();
}

/// A number stands for its digits.
std::string text(const Json& object, std::string_view name, const char* by_default = "") {
  const Json& value = field(object, name);
  if (value.is_null() && by_default) return by_default;
  if (!value.is_string() && !value.is_number()) throw Error("`{}` must be a name", name);
  return value.is_string() ? value.get<std::string>() : value.dump();
}

Duration time_of(const Json& object, std::string_view name, std::optional<double> by_default = {}) {
  return from_seconds(number(object, name, kMostSeconds, by_default));
}

Bytes bytes_of(const Json& object, std::string_view name) {
  return {std::llround(number(object, name, kMostBytes))};
}

std::optional<Bytes> maybe_bytes(const Json& object, std::string_view name) {
  return field(object, name).is_null() ? std::nullopt : std::optional(bytes_of(object, name));
}

Amounts amounts_of(const Json& object) {
  Amounts amounts;
  for (const Column column : kColumns) {
    const double unit = in_natural_units(column, 1);
    amounts[column] = std::llround(number(object, name_of(column), kMostBytes * unit) / unit);
  }
  return amounts;
}

std::pair<Duration, Duration> interval_of(const Json& object) {
  const Duration start = time_of(object, "start"), end = time_of(object, "end");
  if (end < start) throw Error("`end` is before `start`");
  return {start, end};
}

/// The value up to `last` that has this name.
template <class Enum>
Enum named(std::string_view name, Enum last, std::string_view noun) {
  for (int number = 0; number <= static_cast<int>(last); ++number) {
    if (name == name_of(Enum(number))) return Enum(number);
  }
  throw Error("`{}` is not {}", name, noun);
}

class TimelineReader {
 public:
  Timeline read(const std::string& json) {
    // Each task is taken and dropped as it is parsed: as a tree it would take ten times the memory.
    bool in_tasks = false;
    const Json top =
        Json::parse(json, [&](int depth, Json::parse_event_t event, const Json& value) {
          if (depth == 1 && event == Json::parse_event_t::key) in_tasks = value == "tasks";
          if (!in_tasks || depth != 2 || event != Json::parse_event_t::object_end) return true;
          add_task(value);
          return false;
        });
    if (field(top, "tasks") != Json::array()) throw Error("it has no list of `tasks`");
    std::ranges::stable_sort(timeline_.spans, {}, &Span::start);
    timeline_.workflow = text(top, "workflow");
    timeline_.policy = text(top, "policy");
    timeline_.backend = text(top, "backend");
    timeline_.is_prediction = field(top, "prediction") == true;
    timeline_.lower_bound = time_of(top, "lower_bound", 0);
    timeline_.capacity = amounts_of(field(top, "capacity"));
    for (const Json& stage : list(top, "stages")) add_stage(stage);
    for (const Json& node : list(top, "nodes")) add_node(node);
    for (const Json& transfer : list(top, "transfers")) {
      const auto [start, end] = interval_of(transfer);
      timeline_.transfers.push_back({text(transfer, "link"), text(transfer, "from"),
                                     text(transfer, "to"), bytes_of(transfer, "bytes"), start,
                                     end});
    }
    for (const Json& marker : list(top, "markers")) {
      timeline_.markers.push_back(
          {time_of(marker, "time"), text(marker, "text"), text(marker, "node"),
           named(text(marker, "state", "up"), NodeState::kGone, "a node's state"),
           field(marker, "cut") == true});
    }
    for (const Json& count : list(top, "counts")) {
      timeline_.counts.push_back(
          {text(count, "name"), time_of(count, "time"), bytes_of(count, "value").count});
    }
    timeline_.ranks = static_cast<int>(number(top, "ranks", kMostCount));
    for (const Json& message : list(top, "messages")) add_message(message);
    return std::move(timeline_);
  }

 private:
  void add_task(const Json& task) try {
    Span span{.attempt = std::llround(number(task, "attempt", kMostBytes)),
              .instance = instance_named(text(task, "instance", nullptr)),
              .stage = text(task, "stage", nullptr),
              .node = text(task, "node", "local"),
              .threads = static_cast<int>(number(task, "threads", kMostCount, 1)),
              .outcome = named(text(task, "outcome", "done"), Outcome::kInterrupted, "an outcome"),
              .reserved = amounts_of(field(task, "reserved")),
              .peak = {time_of(task, "cpu_seconds", 0), bytes_of(task, "peak_memory"),
                       maybe_bytes(task, "peak_gpu_memory")}};
    std::tie(span.start, span.end) = interval_of(task);
    if (!field(task, "gpu").is_null()) span.gpu = static_cast<int>(number(task, "gpu", kMostCount));
    if (!field(task, "core").is_null()) {
      span.core = static_cast<int>(number(task, "core", kMostCount));
    }
    std::int64_t most = std::ranges::max(span.reserved.values);
    Sample last{span.start};
    for (const Json& sample : list(task, "samples")) {
      const Duration time = time_of(sample, "time");
      if (time < last.time || time > span.end) throw Error("its `samples` are out of order");
      const auto busy = (time - last.time) * number(sample, "cpu", kMostHeld / kMostBytes);
      last = {time,
              {last.usage.cpu_time + std::chrono::round<Duration>(busy), bytes_of(sample, "memory"),
               maybe_bytes(sample, "gpu_memory")}};
      span.samples.push_back(last);
      most =
          std::max({most, last.usage.memory.count, last.usage.gpu_memory.value_or(Bytes{}).count});
    }
    held_ += most;
    if (held_ > kMostHeld) throw Error("the tasks up to it hold too much to add up");
    timeline_.spans.push_back(std::move(span));
  } catch (const Error& error) {
    throw Error("in task {}, {}", timeline_.spans.size() + 1, error.what());
  }

  /// "scan-12", "rank-12" and "12" keep their number, and other names get one that is out of their
  /// way.
  std::int64_t instance_named(const std::string& name) {
    constexpr std::int64_t kFirstGiven = 1'000'000;
    const char* end = name.data() + name.size();
    const bool has_noun = name.starts_with("scan-") || name.starts_with("rank-");
    const char* digits = name.data() + (has_noun ? name.find('-') + 1 : 0);
    std::int64_t instance = 0;
    const auto [stop, error] = std::from_chars(digits, end, instance);
    if (stop == end && error == std::errc{}) return instance;
    return given_.try_emplace(name, kFirstGiven + given_.size()).first->second;
  }

  void add_message(const Json& message) {
    const auto rank = [&](std::string_view name) {
      return static_cast<int>(number(message, name, timeline_.ranks - 1, {}));
    };
    const Json& tag = field(message, "tag");
    timeline_.messages.push_back(
        {rank("from"), rank("to"), tag.is_number_integer() ? tag.get<int>() : 0,
         bytes_of(message, "bytes"), time_of(message, "sent"), time_of(message, "received")});
  }

  void add_stage(const Json& stage) {
    std::vector<int>& after = timeline_.after.emplace_back();
    for (const Json& parent : list(stage, "after")) {
      const auto found = stages_.find(parent.is_string() ? parent.get<std::string>() : "");
      if (found == stages_.end()) throw Error("a stage's `after` names no earlier stage");
      after.push_back(found->second);
    }
    timeline_.stages.push_back(text(stage, "name", nullptr));
    stages_[timeline_.stages.back()] = timeline_.stages.size() - 1;
  }

  void add_node(const Json& json) {
    Node& node = timeline_.nodes.emplace_back();
    node.name = text(json, "name", nullptr);
    node.cores = static_cast<int>(number(json, "cores", kMostCount));
    node.memory = bytes_of(json, "memory");
    for (const Json& gpu : list(json, "gpus")) {
      node.gpus.push_back({"", text(gpu, "name"), bytes_of(gpu, "memory")});
    }
  }

  Timeline timeline_;
  std::map<std::string, std::int64_t> given_;
  std::map<std::string, int> stages_;
  double held_ = 0;
};

}  // namespace

Timeline read_timeline(const std::filesystem::path& path) {
  const std::string json = read_text(path, kLargestFile);
  check_nesting(json, path);
  std::string cause;
  try {
    return TimelineReader().read(json);
  } catch (const Json::parse_error& error) {
    cause = fmt::format("its JSON breaks off or is wrong at byte {}", error.byte);
  } catch (const Json::out_of_range&) {
    cause = "it has a number that is too large";
  } catch (const Error& error) {
    cause = error.what();
  }
  throw Error("`{}` is not a timeline: {}. `gantry timeline --format json` writes one.",
              path.string(), cause);
}

}  // namespace gantry
