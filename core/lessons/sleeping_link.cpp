#include "core/lessons/sleeping_link.h"

#include <algorithm>
#include <array>
#include <map>

#include "core/model/toml_file.h"
#include "core/network/builder.h"
#include "core/network/replay/replay.h"

namespace gantry::lessons {
namespace {

using Kind = network::PowerPolicy::Kind;

// What can still be followed by eye.
constexpr std::size_t kMostTurns = 24, kMostPolicies = 12;
constexpr double kMostSeconds = 1e4, kMostWatts = 1e4;
/// A message is as many bytes as it takes microseconds.
constexpr double kBandwidth = 1e6;

constexpr std::array kRows{"Computers", "A to B", "B to A"};

struct State {
  const char *name, *start, *going_on;
  int colour;  ///< As for `stage_rgb`.
};
/// Those of `network::LinkState`, and then a computer's.
constexpr auto kStates =
    std::to_array<State>({{"send", "starts to send", "is sending", 2},
                          {"doze", "starts to fall asleep", "is falling asleep", 1},
                          {"asleep", "is asleep", "is asleep", 10},
                          {"wake", "starts to wake", "is waking", 8},
                          {"compute", "starts to compute", "", 0}});
constexpr const State& kComputing = kStates.back();

const State& state_named(const std::string& name) {
  return *std::ranges::find(kStates, name, &State::name);
}

class Bars : public network::Observer {
 public:
  explicit Bars(const network::Trace& trace) : trace_(trace) {}

  void computed(int record, double from, double to) override {
    add(0, kComputing, trace_.records[record].rank == 0 ? "A" : "B", from, to);
  }
  void spent(int channel, network::LinkState state, double from, double to) override {
    const State& shown = kStates[static_cast<int>(state)];
    add(1 + channel, shown, shown.name, from, to);
  }

  /// With their labels, by start.
  std::multimap<Duration, std::pair<Span, std::string>> all;

 private:
  void add(int row, const State& state, std::string label, double from, double to) {
    const Span span{.stage = state.name,
                    .node = kRows[row],
                    .start = from_seconds(from),
                    .end = from_seconds(to),
                    .outcome = Outcome::kDone,
                    .reserved = {{kWhole}}};
    if (span.end > span.start) all.insert({span.start, {span, std::move(label)}});
  }

  const network::Trace& trace_;
};

network::Trace trace_of(const SleepingLink& link) {
  network::TraceBuilder builder("The lesson", "lesson", 2);
  for (int rank = 0; const Duration turn : link.turns) {
    builder.compute(rank, to_seconds(turn));
    builder.send(rank, 1 - rank, 0, link.send_time.count());
    builder.receive(1 - rank, rank, 0);
    rank = 1 - rank;
  }
  return std::move(builder).finish();
}

Moment moment_of(const Lane& lane, Duration time) {
  Moment moment{time};
  for (std::size_t i = 0; i < lane.spans.size(); ++i) {
    const Span& span = lane.spans[i];
    if (span.start != time) continue;
    const State& state = state_named(span.stage);
    moment.events.push_back(
        {&state == &kComputing ? lane.tasks[i] : span.node, state.start, span.stage});
  }
  if (time == lane.end) moment.events.push_back({.text = "The last message has arrived"});
  for (const char* row : std::span(kRows).subspan(1)) {
    const auto span = std::ranges::find_if(lane.spans, [&](const Span& one) {
      return one.node == row && one.start <= time && time < one.end;
    });
    moment.queue.push_back(span == lane.spans.end()
                               ? Note{row, "is awake and idle"}
                               : Note{row, state_named(span->stage).going_on, span->stage});
  }
  return moment;
}

network::PowerPolicy parse_policy_with_setting(const std::string& text) {
  const network::PowerPolicy policy = network::parse_power_policy(text);
  if (!policy.setting && policy.kind >= Kind::kTimer && policy.kind <= Kind::kAuto) {
    throw Error("`{}` needs its setting, as in `timer:4s` or `auto:5%`.", text);
  }
  return policy;
}

}  // namespace

void read_sleeping_link(const TomlFile& file, Lesson& lesson) {
  file.check_keys(file.root(), {"title", "explanation", "question", "answer", "policies", "check",
                                "sleeping_link"});
  const toml::node& node = *file.root().get("sleeping_link");
  if (!node.is_table()) file.fail(node, "Describe the link under a line `[sleeping_link]`.");
  const toml::table& table = *node.as_table();
  file.check_keys(table, {"turns", "send_seconds", "sleep_seconds", "wake_seconds", "link_watts",
                          "sleeping_watts", "computer_watts"});
  const auto millionths = [&](const char* key, double most) {
    if (!table.contains(key)) file.fail(table, "The link needs its `{}`.", key);
    return file.millionths_of(*table.get(key), key, most);
  };
  const auto number = [&](const char* key, double most) {
    return 1.0 * millionths(key, most) / kWhole;
  };
  SleepingLink link{.send_time = Duration(millionths("send_seconds", kMostSeconds)),
                    .profile = {.bandwidth = kBandwidth,
                                .sleep_time = number("sleep_seconds", kMostSeconds),
                                .wake_time = number("wake_seconds", kMostSeconds),
                                .link_watts = number("link_watts", kMostWatts),
                                .node_watts = number("computer_watts", kMostWatts)}};
  const double sleeping_watts = number("sleeping_watts", kMostWatts);
  if (sleeping_watts >= link.profile.link_watts)
    file.fail(table, "`sleeping_watts` must be less than `link_watts`.");
  link.profile.sleep_power = sleeping_watts / link.profile.link_watts;

  const toml::array* turns = table.get_as<toml::array>("turns");
  if (!turns || turns->empty() || turns->size() > kMostTurns) {
    file.fail(table, "Give the seconds of 1 to {} turns, like `turns = [1, 8]`.", kMostTurns);
  }
  for (const toml::node& turn : *turns)
    link.turns.emplace_back(file.millionths_of(turn, "turns", kMostSeconds));

  simulate::Scenario rows;
  for (const char* row : kRows) rows.nodes.push_back({.name = row});
  for (const std::string& name : file.texts(file.root(), "policies")) {
    const toml::node& at = *file.root()["policies"][link.policies.size()].node();
    if (std::ranges::count(lesson.variants, name, &Variant::name) > 0)
      file.fail(at, "`{}` comes twice.", name);
    link.policies.push_back(file.parsed(at, parse_policy_with_setting));
    lesson.variants.push_back({name, rows, {Policy::kFcfs}});
  }
  if (link.policies.empty() || link.policies.size() > kMostPolicies) {
    file.fail(file.root(),
              R"(Name 1 to {} policies to race, like `policies = ["always-on", "at-once"]`.)",
              kMostPolicies);
  }
  lesson.shown = {Column::kCpu};
  lesson.link = std::move(link);
}

Lane replay_lane(const SleepingLink& link, const Variant& variant, int index) {
  const network::Trace trace = trace_of(link);
  const network::Topology pair{.nodes = 2,
                               .vertices = {{}, {}},
                               .links = {{0, 1}},
                               .find_path = [](int, int, std::vector<int>&) {}};
  Bars bars(trace);
  const network::PolicyResult result =
      replay(trace, {pair, link.profile, {0, 1}}, link.policies[index], {&bars});

  Lane lane(variant.name, index);
  lane.end = from_seconds(result.seconds);
  lane.energy = {result.link_joules, result.system_joules};
  for (const Duration turn : link.turns) lane.bound += turn + link.send_time;
  std::set<Duration> times{kBeforeStart, lane.end};
  for (auto& [start, bar] : bars.all) {
    if (start >= lane.end) continue;
    bar.first.end = std::min(bar.first.end, lane.end);
    times.insert({start, bar.first.end});
    lane.spans.push_back(bar.first);
    lane.tasks.push_back(bar.second);
  }
  for (const Duration time : times) lane.moments.push_back(moment_of(lane, time));
  return lane;
}

std::vector<Note> key_to(const SleepingLink& link) {
  const network::LinkProfile& profile = link.profile;
  const double awake = profile.link_watts / 2;
  const auto note = [](const State& state, std::string text) {
    return Note{state.name, std::move(text), state.name};
  };
  const auto at_full_power = [&](const char* what, double seconds) {
    return fmt::format("{}{}, at {:g} W", what, in_seconds(from_seconds(seconds)), awake);
  };
  const auto& [send, doze, asleep, wake, compute] = kStates;
  return {note(compute, fmt::format("A computer always draws {:g} W", profile.node_watts)),
          {"idle", fmt::format("A direction draws {:g} W", awake)},
          note(send, at_full_power("", to_seconds(link.send_time))),
          note(doze, at_full_power("Falling asleep: ", profile.sleep_time)),
          note(asleep, fmt::format("{:g} W", awake * profile.sleep_power)),
          note(wake, at_full_power("", profile.wake_time))};
}

std::string colour_of_state(const std::string& stage) {
  constexpr std::uint32_t kIdle = 0xdde2e9;
  return fmt::format("#{:06x}", stage.empty() ? kIdle : stage_rgb(state_named(stage).colour));
}

}  // namespace gantry::lessons
