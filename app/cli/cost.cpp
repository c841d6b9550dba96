#include <algorithm>
#include <charconv>
#include <cmath>
#include <memory>
#include <ranges>

#include "app/cli/planning.h"
#include "app/cli/terminal.h"
#include "core/base/descriptor.h"
#include "core/base/text.h"
#include "core/cost/study.h"
#include "core/network/quantities.h"
#include "core/run/home.h"
#include "remote/cuda/record.h"
#include "remote/exec/forward.h"

namespace gantry::cli {
namespace {

using cost::Case;
using cost::Cluster;
using cost::Study;
using network::format_percentage;
using network::format_seconds;
using Rows = std::vector<std::vector<std::string>>;
using Text = const std::string&;

constexpr int kMostNodes = 1'000'000;
constexpr std::size_t kMostLinks = 12;  ///< As many as the plot has colours.
constexpr double kLeastAmount = 1e-9, kMostAmount = 1e15;

struct CostOptions {
  std::vector<std::filesystem::path> records;
  std::vector<double> sizes;
  std::vector<cost::Link> links;
  double slowdown_limit = Study().slowdown_limit;
  Cluster cluster;
  std::vector<std::string> cluster_options;  ///< Those that were given.
  std::optional<std::filesystem::path> plot;
  bool is_json = false;
};

/// `unit` may be left out.
double parse_amount(Text text, std::string_view unit = "") {
  const Quantity quantity = parse_quantity(text);
  if (!quantity.unit.empty() && quantity.unit != lower_case(unit)) {
    throw Error("`{}` is not a plain number{}{}.", text, unit.empty() ? "" : " of ", unit);
  }
  if (quantity.number > kMostAmount) throw Error("`{}` is more than {:g}.", text, kMostAmount);
  return quantity.number;
}

double positive(double amount, Text text) {
  if (amount < kLeastAmount) throw Error("`{}` is too small. Give more than 0.", text);
  return amount;
}

double parse_share(Text text) { return positive(network::parse_percentage(text), text); }

std::optional<Cluster> cluster_of(const CostOptions& request) {
  if (request.cluster_options.empty()) return {};
  for (const std::string_view needed : {"--nodes", "--busy", "--gpu-price", "--energy-price"}) {
    if (std::ranges::count(request.cluster_options, needed) > 0) continue;
    throw WrongCall("{} is missing. Savings need --nodes, --busy, --gpu-price and --energy-price.",
                    needed);
  }
  return request.cluster;
}

/// Exact, or rounding would make neighbours overlap. Unlike an integer it cannot overflow.
using Exact = std::chrono::duration<long double, std::nano>;

double seconds_in(Exact time) { return std::chrono::duration<double>(time).count(); }

/// 0 for a name that is no run's number.
RunId run_in(const std::string& name) {
  RunId run = 0;
  const char* const end = name.data() + name.size();
  return std::from_chars(name.data(), end, run).ptr == end ? run : 0;
}

std::filesystem::path record_of(RunId run) {
  const auto path = Home::from_environment().run_folder(run) / remote::kRecordFile;
  if (!exists(path)) throw WrongCall("`{}` is neither a file nor a forwarded run.", run);
  return path;
}

/// The files of these names, or else of runs with these numbers. For none, the latest run's.
std::vector<std::filesystem::path> find_records(std::vector<std::filesystem::path> names) {
  for (std::filesystem::path& name : names) {
    if (const RunId run = run_in(name); run > 0 && !exists(name)) name = record_of(run);
  }
  if (!names.empty()) return names;
  RunId latest = 0;
  std::error_code absent;
  const auto runs = Home::from_environment().run_folder(0).parent_path();
  for (const auto& entry : std::filesystem::directory_iterator(runs, absent)) {
    if (!exists(entry.path() / remote::kRecordFile)) continue;
    latest = std::max(latest, run_in(entry.path().filename()));
  }
  if (latest == 0)
    throw WrongCall("No run was forwarded yet. Name a record, or use `gantry exec`.");
  tell(fmt::format("This is run {}, the latest that was forwarded.", latest));
  return {record_of(latest)};
}

cost::Record read_run(const std::filesystem::path& path) {
  if (!exists(path)) throw WrongCall("`{}` does not exist.", path.string());
  const std::vector<cuda::DeviceRecord> devices = cuda::read_record(path);
  std::vector<cost::Exchange> exchanges;
  double seconds = 0;
  for (int server = 0; server < std::ssize(devices); ++server) {
    const Exact started = devices[server].started;
    seconds = std::max(seconds, seconds_in(devices[server].ended - started));
    for (const cuda::Phase& phase : devices[server].phases) {
      // A thread may have begun to wait before another's reply opened the phase. Where threads'
      // times are added up, they can exceed the time that passed.
      const Exact end = phase.end - started, asked = end - phase.waiting;
      Exact earliest = phase.start - started;
      if (phase.round_trips == 1) earliest = std::min(earliest, asked);
      exchanges.push_back(
          {server, seconds_in(std::max(earliest, asked - phase.sending)), seconds_in(end),
           seconds_in(std::min<Exact>(phase.serving, end - earliest)), seconds_in(phase.answering),
           phase.calls, phase.round_trips, Bytes{phase.bytes_sent}, Bytes{phase.bytes_received}});
    }
  }
  try {
    return {seconds, std::move(exchanges)};
  } catch (const Error& error) {
    throw Error("`{}` cannot be used. {} Record a run with `gantry exec --record FILE`.",
                path.string(), error.what());
  }
}

std::string runs_text(const Study& study) {
  Rows rows{{"Size", "Calls", "Round trips", "Sent", "Received", "Recorded", "Local (estimated)"}};
  for (const Case& each : study.cases) {
    const auto& [calls, round_trips, sent, received] = each.totals;
    rows.push_back({study.format_size(each.size), fmt::to_string(calls),
                    fmt::to_string(round_trips), format_size(sent), format_size(received),
                    format_seconds(each.recorded_seconds), format_seconds(each.local_seconds)});
  }
  return format_table(rows);
}

double to_two_digits(double number) {
  const double step = std::pow(10, std::floor(std::log10(number)) - 1);
  return step * std::round(number / step);
}

std::string slowdowns_text(const Study& study) {
  Rows rows{{"Network"}};
  for (const Case& each : study.cases) rows[0].push_back(study.format_size(each.size));
  rows[0].push_back(fmt::format("Break-even ({:g}%)", 100 * study.slowdown_limit));
  const double first = study.cases.front().size, last = study.cases.back().size;
  for (std::size_t link = 0; link < study.links.size(); ++link) {
    auto& row = rows.emplace_back(1, cost::name_of(study.links[link]));
    for (const Case& each : study.cases) row.push_back(format_percentage(each.slowdown(link)));
    const auto size = break_even_size(study, link);
    row.push_back(!size            ? "above " + study.format_size(last)
                  : *size == first ? study.format_size(first) + " or less"
                                   : "about " + study.format_size(to_two_digits(*size)));
  }
  return "\nPredicted slow-down, by size:\n" + format_table(rows);
}

std::string savings_text(const Study& study, const Cluster& cluster) {
  const Case& largest = study.cases.back();
  Rows rows{{"Network", "GPUs", "Energy saved", "Money saved"}};
  for (std::size_t link = 0; link < study.links.size(); ++link) {
    const std::string name = cost::name_of(study.links[link]);
    if (const auto saving = saving_of(cluster, largest.slowdown(link))) {
      rows.push_back({name, fmt::to_string(saving->gpus),
                      fmt::format("{} kWh", std::round(saving->kilowatt_hours) + 0.0),
                      fmt::to_string(std::round(saving->money) + 0.0)});
    } else {
      rows.push_back({name, "too slow", "-", "-"});
    }
  }
  const auto most = break_even_slowdown(cluster);
  return fmt::format(
      "\nShared GPUs in place of one in each of {}, at size {}, over {:g} years:\n{}{}\n"
      "An idle GPU draws {:g} W, a waiting node {:g} W, and shared GPUs are at most {:g}% busy.\n",
      counted(cluster.nodes, "node"), study.format_size(largest.size), cluster.years,
      format_table(rows),
      most ? fmt::format("Sharing saves money up to a slow-down of {}.", format_percentage(*most))
           : "At these prices sharing saves no money on any network.",
      cluster.idle_gpu_watts, cluster.node_watts, 100 * cluster.most_load);
}

int show_cost(CostOptions request) {
  request.records = find_records(request.records);
  const auto& sizes = request.sizes;
  if (!sizes.empty() && sizes.size() != request.records.size()) {
    throw WrongCall("--sizes has {} for {}. Give one for each, in the same order.",
                    counted(sizes.size(), "size"), counted(request.records.size(), "record"));
  }
  Study study{request.links.empty() ? cost::usual_links() : request.links, request.slowdown_limit,
              cluster_of(request)};
  const auto plot = blaming_the_call(
      [&] { return request.plot ? check_output(*request.plot, request.records) : ""; });
  for (std::size_t i = 0; i < request.records.size(); ++i) {
    study.add(read_run(request.records[i]), sizes.empty() ? std::nullopt : std::optional(sizes[i]));
  }
  if (request.plot) replace_text(plot, cost::to_svg(study));
  print(request.is_json ? cost::to_json(study)
                        : runs_text(study) + slowdowns_text(study) +
                              (study.cluster ? savings_text(study, *study.cluster) : ""));
  return kAllDone;
}

void add_cluster_options(std::vector<Option>& options, CostOptions& request) {
  const auto add = [&](Text name, Text value, Text help, const std::function<void(Text)>& take) {
    options.push_back({name, value, help, [&request, name, take](Text text) {
                         take(text);
                         request.cluster_options.push_back(name);
                       }});
  };
  Cluster& cluster = request.cluster;
  add("--nodes", "N", "For savings: the nodes that would each have a GPU",
      [&](Text text) { cluster.nodes = parse_count(text, kMostNodes); });
  add("--busy", "PERCENT", "How much of its time such a node runs GPU programs",
      [&](Text text) { cluster.busy = parse_share(text); });
  add("--gpu-price", "PRICE", "Of one GPU, in any currency",
      [&](Text text) { cluster.gpu_price = parse_amount(text); });
  add("--energy-price", "PRICE", "Of a kilowatt-hour",
      [&](Text text) { cluster.energy_price = parse_amount(text); });
  add("--link-price", "PRICE", "What the network adds to each node (default: 0)",
      [&](Text text) { cluster.link_price = parse_amount(text); });
  add("--idle-power", "WATTS", fmt::format("Of an idle GPU (default: {})", cluster.idle_gpu_watts),
      [&](Text text) { cluster.idle_gpu_watts = parse_amount(text, "W"); });
  add("--node-power", "WATTS",
      fmt::format("Of a node that waits for the network (default: {})", cluster.node_watts),
      [&](Text text) { cluster.node_watts = parse_amount(text, "W"); });
  add("--years", "N", fmt::format("The cluster's life (default: {})", cluster.years),
      [&](Text text) { cluster.years = positive(parse_amount(text), text); });
  add("--load", "PERCENT",
      fmt::format("How busy shared GPUs may be (default: {:g}%)", 100 * cluster.most_load),
      [&](Text text) { cluster.most_load = parse_share(text); });
}

}  // namespace

Command cost_command() {
  const auto request = std::make_shared<CostOptions>();
  Command command{
      "cost",
      "Predict what a remote GPU costs a CUDA program on other networks, and what sharing saves.",
      {{"RECORD", "FILE",
        "For each problem size, a run's number or what `gantry exec --record` wrote (default: the "
        "latest forwarded run)",
        [request](Text path) { request->records.emplace_back(path); }, false, true},
       {"--sizes", "LIST",
        "The records' problem sizes, like 1000,8000 (default: their local times)",
        [request](Text list) {
          for (const auto part : std::views::split(list, ',')) {
            const std::string text(part.begin(), part.end());
            request->sizes.push_back(positive(parse_amount(text), text));
          }
        }},
       {"--network", "RATE:LATENCY",
        "Like 10Gbit/s:50us, one way. Repeatable (default: six, from 100Gbit/s:2us to "
        "1Gbit/s:20ms)",
        [request](Text text) {
          if (request->links.size() == kMostLinks) throw Error("Give at most {}.", kMostLinks);
          request->links.push_back(cost::parse_link(text));
        },
        false, true},
       {"--slowdown", "PERCENT", "The limit that sets the break-even size (default: 10%)",
        [request](Text text) { request->slowdown_limit = parse_share(text); }},
       {"--plot", "SVG", "Also draw slow-down against size",
        [request](Text path) { request->plot = path; }},
       {"--json", "", "Write JSON", [request](Text) { request->is_json = true; }}},
      [request] { return show_cost(*request); }};
  add_cluster_options(command.options, *request);
  return command;
}

}  // namespace gantry::cli
