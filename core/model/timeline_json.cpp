#include <nlohmann/json.hpp>

#include <map>
#include "core/model/overrun.h"
#include "core/model/timeline.h"
#include "core/model/timeline_ranks.h"
#include "core/model/timeline_traffic.h"

namespace gantry {
namespace {

using OrderedJson = nlohmann::ordered_json;

OrderedJson amounts_json(const Amounts& amounts) {
  OrderedJson json;
  for (const Column column : kColumns) json[name_of(column)] = amounts[column];
  for (const Column column : {Column::kCpu, Column::kGpu}) {
    json[name_of(column)] = in_natural_units(column, amounts[column]);
  }
  return json;
}

OrderedJson bytes_json(const std::optional<Bytes>& bytes) {
  return bytes ? OrderedJson(bytes->count) : OrderedJson();
}

/// A task can end before anything looks at it, and no process takes no memory.
OrderedJson memory_json(const Usage& usage) {
  return usage.memory.count > 0 ? OrderedJson(usage.memory.count) : OrderedJson();
}

OrderedJson span_json(const Timeline& timeline, const Span& span) {
  OrderedJson overran = OrderedJson::array();
  for (const Column column : overruns(span)) overran.push_back(name_of(column));
  // Assigned, since a braced list makes an array of each pair first.
  OrderedJson json;
  json["instance"] = instance_name(timeline, span.instance);
  json["stage"] = span.stage;
  json["node"] = span.node;
  json["start"] = to_seconds(span.start);
  json["end"] = to_seconds(span.end);
  json["attempt"] = span.attempt;
  json["outcome"] = name_of(span.outcome);
  json["gpu"] = span.gpu ? OrderedJson(*span.gpu) : OrderedJson();
  json["threads"] = span.threads;
  if (span.core) json["core"] = *span.core;
  json["reserved"] = amounts_json(span.reserved);
  json["cpu_seconds"] = to_seconds(span.peak.cpu_time);
  json["peak_memory"] = memory_json(span.peak);
  json["peak_gpu_memory"] = bytes_json(span.peak.gpu_memory);
  json["overran"] = std::move(overran);
  return json;
}

OrderedJson stages_json(const Timeline& timeline) {
  OrderedJson stages = OrderedJson::array();
  for (std::size_t i = 0; i < timeline.stages.size(); ++i) {
    OrderedJson after = OrderedJson::array();
    if (i < timeline.after.size()) {
      for (const int parent : timeline.after[i]) after.push_back(timeline.stages[parent]);
    }
    stages.push_back({{"name", timeline.stages[i]}, {"after", std::move(after)}});
  }
  return stages;
}

template <class Item>
OrderedJson list_json(const std::vector<Item>& items, OrderedJson (*write)(const Item&)) {
  OrderedJson list = OrderedJson::array();
  for (const Item& item : items) list.push_back(write(item));
  return list;
}

OrderedJson gpu_json(const Gpu& gpu) { return {{"name", gpu.name}, {"memory", gpu.memory.count}}; }

OrderedJson node_json(const Node& node) {
  return {{"name", node.name},
          {"cores", node.cores},
          {"memory", node.memory.count},
          {"gpus", list_json(node.gpus, gpu_json)}};
}

OrderedJson transfer_json(const Transfer& transfer) {
  return {{"link", transfer.link},
          {"from", transfer.from},
          {"to", transfer.to},
          {"bytes", transfer.bytes.count},
          {"start", to_seconds(transfer.start)},
          {"end", to_seconds(transfer.end)}};
}

OrderedJson marker_json(const Marker& marker) {
  OrderedJson json{{"time", to_seconds(marker.time)}, {"text", marker.text}};
  if (!marker.node.empty()) {
    json["node"] = marker.node;
    json["state"] = name_of(marker.state);
  }
  if (marker.is_cut) json["cut"] = true;
  return json;
}

OrderedJson count_json(const Count& count) {
  return {{"name", count.name}, {"time", to_seconds(count.time)}, {"value", count.value}};
}

OrderedJson message_json(const RankMessage& message) {
  OrderedJson json;
  json["from"] = message.from;
  json["to"] = message.to;
  json["tag"] = message.tag;
  json["bytes"] = message.bytes.count;
  json["sent"] = to_seconds(message.sent);
  json["received"] = to_seconds(message.received);
  return json;
}

std::string dump(const OrderedJson& json) {
  return json.dump(-1, ' ', false, OrderedJson::error_handler_t::replace) + '\n';
}

/// Each link is a process of its own, with a counter of its traffic above its transfers.
void add_links(OrderedJson& events, const Timeline& timeline) {
  std::map<std::string, std::vector<const Transfer*>> links;
  for (const Transfer& transfer : timeline.transfers) links[transfer.link].push_back(&transfer);
  for (int process = 1; const auto& [link, transfers] : links) {
    const auto add = [&, id = ++process](const char* phase, std::string name,
                                         OrderedJson args) -> OrderedJson& {
      return events.emplace_back(OrderedJson{
          {"ph", phase}, {"name", std::move(name)}, {"pid", id}, {"args", std::move(args)}});
    };
    add("M", "process_name", {{"name", "Link " + link}});
    Lanes lanes;
    for (const Transfer& bar : bars_of(timeline, transfers)) {
      add("X", bar.from + " to " + bar.to, transfer_json(bar))
          .update({{"tid", lanes.place(bar.start, bar.end) + 1},
                   {"ts", bar.start.count()},
                   {"dur", (bar.end - bar.start).count()}});
    }
    const Steps rate = rate_of(transfers);
    for (const Duration time : rate.times()) {
      add("C", "traffic", {{"bytes per second", rate.peak(time, time)}})["ts"] = time.count();
    }
  }
}

}  // namespace

std::string to_json(const Timeline& timeline) {
  std::string text = dump({{"workflow", timeline.workflow},
                           {"policy", timeline.policy},
                           {"backend", timeline.backend},
                           {"makespan", to_seconds(timeline.makespan())},
                           {"lower_bound", to_seconds(timeline.lower_bound)},
                           {"capacity", amounts_json(timeline.capacity)},
                           {"prediction", timeline.is_prediction},
                           {"stages", stages_json(timeline)},
                           {"nodes", list_json(timeline.nodes, node_json)},
                           {"transfers", list_json(timeline.transfers, transfer_json)},
                           {"markers", list_json(timeline.markers, marker_json)},
                           {"counts", list_json(timeline.counts, count_json)},
                           {"ranks", timeline.ranks},
                           {"messages", list_json(timeline.messages, message_json)},
                           {"tasks", OrderedJson::array()}});
  // The tasks are written one by one, since a tree of them all takes several times their text.
  text.resize(text.rfind(']'));
  for (const Span& span : timeline.spans) {
    OrderedJson samples = OrderedJson::array();
    for (std::size_t i = 0; i < span.samples.size(); ++i) {
      const Sample& sample = span.samples[i];
      samples.push_back({{"time", to_seconds(sample.time)},
                         {"cpu", span.cores_at(i)},
                         {"memory", memory_json(sample.usage)},
                         {"gpu_memory", bytes_json(sample.usage.gpu_memory)}});
    }
    OrderedJson task = span_json(timeline, span);
    task["samples"] = std::move(samples);
    text += &span == timeline.spans.data() ? "" : ",";
    text += dump(task);
  }
  return std::move(text) + "]}\n";
}

std::string to_perfetto(const Timeline& timeline) {
  OrderedJson events = OrderedJson::array();
  const auto add = [&](std::string_view phase, const std::string& name,
                       OrderedJson args) -> OrderedJson& {
    return events.emplace_back(
        OrderedJson{{"ph", phase}, {"name", name}, {"pid", 1}, {"args", std::move(args)}});
  };
  add("M", "process_name", {{"name", timeline.workflow}});
  Lanes lanes;
  int lanes_named = 0;
  for (const Span& span : timeline.spans) {
    const int thread = lanes.place(span.start, span.end) + 1;
    const std::string lane = "lane " + std::to_string(thread);
    if (thread > lanes_named) add("M", "thread_name", {{"name", lane}})["tid"] = ++lanes_named;
    add("X", span.stage, span_json(timeline, span))
        .update({{"tid", thread},
                 {"ts", span.start.count()},
                 {"dur", (span.end - span.start).count()}});

    const auto count = [&](Duration time, double cores, const Usage& usage) {
      OrderedJson values{{"cores", cores}, {"memory (bytes)", usage.memory.count}};
      if (span.peak.gpu_memory) {
        values["GPU memory (bytes)"] = usage.gpu_memory.value_or(Bytes{}).count;
      }
      add("C", lane, std::move(values))["ts"] = time.count();
    };
    // A counter holds until the next, while a sample tells of the time before it.
    for (std::size_t j = 0; j < span.samples.size(); ++j) {
      count(j == 0 ? span.start : span.samples[j - 1].time, span.cores_at(j),
            span.samples[j].usage);
    }
    count(span.end, 0, {});
  }
  add_links(events, timeline);
  for (const auto& [name, time, value] : timeline.counts) {
    add("C", name, {{name, value}})["ts"] = time.count();
  }
  for (const Marker& marker : timeline.markers) {
    add("i", marker.text, OrderedJson::object()).update({{"s", "g"}, {"ts", marker.time.count()}});
  }
  return dump({{"displayTimeUnit", "ms"}, {"traceEvents", std::move(events)}});
}

}  // namespace gantry
