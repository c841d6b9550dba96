#include <algorithm>
#include <cmath>
#include <memory>
#include <span>

#include "app/cli/command.h"
#include "app/cli/planning.h"
#include "app/cli/terminal.h"
#include "core/base/descriptor.h"
#include "core/network/analysis.h"
#include "core/network/quantities.h"
#include "core/network/report.h"
#include "core/network/trace.h"
#include "core/run/run_timeline.h"

namespace gantry::cli {
namespace {

using namespace network;
using Rows = std::vector<std::vector<std::string>>;

struct TrafficOptions {
  std::string trace;
  Options options;
  std::optional<PowerPolicy> asked;  ///< Empty for `all`, or without --power.
  bool has_power = false, is_json = false;
  std::filesystem::path sheets, timeline;
};

Analysis analysis_of(const TrafficOptions& request) {
  const std::string& name = request.trace;
  const bool is_run = !name.empty() && name.find_first_not_of("0123456789") == std::string::npos;
  if (std::filesystem::exists(name) || (!is_run && name != "latest")) {
    return analyse(std::filesystem::path(name), request.options);
  }
  Store store(Home::from_environment());
  std::optional<RunId> id;
  if (is_run) run_option(id, "").take(name);
  return analyse(timeline_of(store, find_run(store, id)), request.options);
}

const PolicyResult* featured_of(const Analysis& analysis, const TrafficOptions& request) {
  if (!request.has_power) return nullptr;
  if (!request.asked) return &analysis.policies[analysis.recommended];
  return &*std::ranges::find(analysis.policies, request.asked->kind,
                             [](const PolicyResult& result) { return result.policy.kind; });
}

std::string size_of(double bytes) { return format_size({std::llround(bytes)}); }

Rows rank_rows(const Character& character) {
  constexpr int kMostRows = 16;
  Rows rows{{"Rank", "Computing", "Communicating"}};
  const int ranks = character.ranks.size(), each = (ranks - 1) / kMostRows + 1;
  for (int first = 0; first < ranks; first += each) {
    const int count = std::min(each, ranks - first);
    RankTime mean;
    for (const RankTime& rank : std::span(character.ranks).subspan(first, count)) {
      mean.computing += rank.computing / count;
      mean.communicating += rank.communicating / count;
    }
    rows.push_back(
        {count == 1 ? fmt::to_string(first) : fmt::format("{}-{}", first, first + count - 1),
         format_seconds(mean.computing), format_seconds(mean.communicating)});
  }
  return rows;
}

std::string text_of(const Analysis& analysis) {
  const Character& character = analysis.character;
  Rows sizes{{"Size from", "Messages", "Bytes"}},
      collectives{{"Collective", "Calls", "Bytes", "Algorithm"}};
  Rows phases{{"Phase from", "To", "Bytes", "Traffic"}};
  Rows policies{{"Policy", "Link energy saved", "Slow-down", "System energy saved"}};
  for (std::size_t i = 0; i < character.sizes.size(); ++i) {
    const auto [count, bytes] = character.sizes[i];
    if (count > 0)
      sizes.push_back(
          {size_of((std::int64_t{1} << i) >> 1), fmt::to_string(count), size_of(bytes)});
  }
  for (const auto& [name, algorithm, volume] : character.collective_uses) {
    collectives.push_back({name, fmt::to_string(volume.count), size_of(volume.bytes), algorithm});
  }
  for (const Phase& phase : character.phases) {
    phases.push_back(
        {format_seconds(phase.start), format_seconds(phase.end), size_of(phase.bytes), phase.kind});
  }
  for (const PolicyResult& result : analysis.policies) {
    policies.push_back({name_of(result.policy), format_percentage(result.link_energy_saved),
                        format_percentage(result.slowdown),
                        format_percentage(result.system_energy_saved)});
  }
  std::string text = summary_of(analysis) + '\n';
  for (const std::string& remark : analysis.remarks) text += printable(remark) + '\n';
  text += fmt::format(
      "Messages are routed {}. The links' profile is {}. All times and energies are simulated.\n",
      analysis.topology.routing, printable(analysis.profile.name));
  for (const Rows& rows : {rank_rows(character), sizes, collectives, phases, policies}) {
    if (rows.size() > 1) text += '\n' + format_table(rows);
  }
  return text + '\n' + analysis.recommendation + '\n';
}

int show_traffic(const TrafficOptions& request) {
  if (request.trace.empty()) throw WrongCall("Name a trace. See `gantry traffic --help`.");
  const auto checked = [&](const std::filesystem::path& path) {
    return blaming_the_call(
        [&] { return check_output(path, std::vector<std::filesystem::path>{request.trace}); });
  };
  if (request.options.wants_timeline) checked(request.timeline);
  const Analysis analysis = analysis_of(request);
  for (const std::string& lack : analysis.lacks) tell("The trace is incomplete. " + lack);
  if (!request.sheets.empty()) {
    create_directories(request.sheets);
    for (const Sheet& sheet : to_csv(analysis))
      replace_text(checked(request.sheets / sheet.name), sheet.text);
  }
  if (analysis.timeline)
    replace_text(checked(request.timeline), gantry::to_json(*analysis.timeline));
  print(request.is_json ? to_json(analysis, featured_of(analysis, request)) : text_of(analysis));
  if (!request.has_power && !request.is_json)
    tell("`--power all` compares the policies, and recommends one.");
  return kAllDone;
}

std::string topology_help() {
  std::string help = "The network (default: switch). A name alone is sized to the trace:";
  for (const Family& family : topology_families())
    help += fmt::format("\n{}:{}", family.name, family.sizes);
  return help;
}

}  // namespace

Command traffic_command() {
  using Text = const std::string&;
  const auto request = std::make_shared<TrafficOptions>();
  Options& options = request->options;
  return {
      "traffic",
      "Describe a network trace, and find the energy that sleeping links would save.",
      {{"TRACE", "FILE", "A VEF or OTF2 trace, a timeline's JSON, a run's number, or `latest`",
        [request](Text name) { request->trace = name; }},
       {"--topology", "SPEC", topology_help(),
        [&options](Text spec) { make_topology(options.topology = spec, 1); }},
       {"--power", "POLICY",
        "always-on, at-once, timer (the best), timer:50us, perfbound, auto, clairvoyant, or all",
        [request](Text name) {
          request->has_power = true;
          if (name != "all") request->asked = parse_power_policy(name);
          request->options.policies =
              request->asked ? std::vector{*request->asked} : all_power_policies();
        }},
       {"--slowdown", "PERCENT", "The most that a policy may slow the program (default: 1%)",
        [&options](Text text) { options.slowdown_limit = parse_slowdown(text); }},
       {"--profile", "NAME|FILE",
        "The links: deep-sleep (the default), fast-wake, 10gbase-t, or a TOML file",
        [&options](Text name) { read_profile(options.profile = name); }},
       {"--mapping", "NAME", "Ranks to nodes: linear (the default), spread, round-robin or random",
        [&options](Text name) { options.mapping = Mapping(choose(name, mapping_names())); }},
       {"--ranks-per-node", "N", "Messages within a node take no time (default: 1)",
        [&options](Text text) { options.ranks_per_node = parse_count(text, kMostRanks); }},
       {"--json", "", "Write JSON", [request](Text) { request->is_json = true; }},
       {"--csv", "DIR", "Also write the tables into this folder",
        [request](Text path) { request->sheets = path; }},
       {"--timeline", "FILE", "Also write the replay as a timeline, for `gantry view`",
        [request](Text path) {
          request->timeline = path;
          request->options.wants_timeline = true;
        }}},
      [request] { return show_traffic(*request); },
      {traffic_record_command()}};
}

}  // namespace gantry::cli
