#include "core/cost/study.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/network/quantities.h"

namespace gantry::cost {
namespace {

using Json = nlohmann::ordered_json;

constexpr double kShortestSeconds = 1e-9;

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

Json json_of(const Study& study, std::size_t link) {
  Json predictions = Json::array();
  for (const Case& each : study.cases) {
    Json prediction{{"seconds", each.seconds[link]}, {"slowdown", each.slowdown(link)}};
    if (study.cluster) {
      const auto saving = saving_of(*study.cluster, each.slowdown(link));
      prediction["saving"] = saving ? Json{{"gpus", saving->gpus},
                                           {"kilowatt_hours", saving->kilowatt_hours},
                                           {"money", saving->money}}
                                    : Json();
    }
    predictions.push_back(prediction);
  }
  return {{"bandwidth", study.links[link].bandwidth},
          {"latency", study.links[link].latency},
          {"break_even_size", or_null(break_even_size(study, link))},
          {"predictions", predictions}};
}

}  // namespace

void Study::add(const Record& record, std::optional<double> size) {
  const double local = std::max(local_seconds(record), kShortestSeconds);
  Case added{size.value_or(local), totals_of(record), record.seconds(), local};
  for (const Link& link : links) added.seconds.push_back(seconds_over(link, record));
  has_sizes = size.has_value();
  cases.insert(std::ranges::upper_bound(cases, added.size, {}, &Case::size), added);
}

std::string Study::format_size(double size) const {
  if (!has_sizes) return network::format_seconds(size);
  return size < 100 ? fmt::format("{:.3g}", size) : fmt::format("{:.0f}", size);
}

std::optional<double> break_even_size(const Study& study, std::size_t link) {
  const std::vector<Case>& cases = study.cases;
  std::size_t first = cases.size();
  while (first > 0 && cases[first - 1].slowdown(link) <= study.slowdown_limit) --first;
  if (first == cases.size()) return {};
  if (first == 0) return cases[0].size;
  const Case &over = cases[first - 1], &within = cases[first];
  const double high = over.slowdown(link), low = std::max(within.slowdown(link), kLeastSlowdown);
  if (low >= study.slowdown_limit) return within.size;
  const double part = std::log(high / study.slowdown_limit) / std::log(high / low);
  return over.size * std::pow(within.size / over.size, part);
}

std::string to_json(const Study& study) {
  Json json{{"slowdown_limit", study.slowdown_limit}};
  for (const Case& each : study.cases) {
    json["runs"].push_back({{"size", each.size},
                            {"calls", each.totals.calls},
                            {"round_trips", each.totals.round_trips},
                            {"bytes_sent", each.totals.sent.count},
                            {"bytes_received", each.totals.received.count},
                            {"recorded_seconds", each.recorded_seconds},
                            {"local_seconds", each.local_seconds}});
  }
  for (std::size_t link = 0; link < study.links.size(); ++link) {
    json["networks"].push_back(json_of(study, link));
  }
  if (study.cluster) json["break_even_slowdown"] = or_null(break_even_slowdown(*study.cluster));
  return json.dump(2) + '\n';
}

}  // namespace gantry::cost
