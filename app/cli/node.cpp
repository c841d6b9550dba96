#include "app/cli/node.h"

#include <unistd.h>

#include <memory>

#include "app/cli/command.h"
#include "app/cli/terminal.h"
#include "app/host/nodes.h"
#include "core/base/text.h"
#include "core/model/timeline_traffic.h"
#include "core/run/control.h"

namespace gantry::cli {
namespace {

struct NodeOptions {
  std::string name, address;
  std::optional<RunId> run;
};

/// The state folder, after checking that it has the node.
Home home_with(const std::string& name) {
  Home home = Home::from_environment();
  NodeList list(home);
  blaming_the_call([&] { return list.find(name); });
  return home;
}

void print_report(const host::NodeReport& report) {
  const KnownNode& known = report.known;
  std::vector<std::vector<std::string>> rows{{"Node", known.node.name},
                                             {"Address", known.address},
                                             {"Agent", "version " + known.version},
                                             {"Cores", std::to_string(known.node.cores)},
                                             {"Memory", format_size(known.node.memory)}};
  for (const Gpu& gpu : known.node.gpus) {
    rows.push_back({"GPU", fmt::format("{} with {} free", gpu.name, format_size(gpu.memory))});
  }
  for (const Gpu& gpu : known.spare_gpus) {
    rows.push_back(
        {"GPU", fmt::format("{} ({}), only for `gantry exec`", gpu.name, format_size(gpu.memory))});
  }
  if (known.node.gpus.empty() && known.spare_gpus.empty()) rows.push_back({"GPU", "none"});
  if (known.time_limit) rows.push_back({"Time limit", format_duration(*known.time_limit)});
  rows.push_back({"Latency", fmt::format("{:.2f} ms", to_seconds(known.latency) * 1000)});
  rows.push_back({"Bandwidth", format_rate(known.node.network)});
  for (const std::string& remark : report.remarks) rows.push_back({"Remark", remark});
  print(format_table(rows));
}

int add(const NodeOptions& request) {
  const bool has_person = isatty(STDIN_FILENO) != 0 && isatty(STDERR_FILENO) != 0;
  tell(fmt::format("Connecting to `{}`, and copying the agent if it lacks it.", request.name));
  print_report(
      host::add_node(Home::from_environment(), request.name, request.address, {}, has_person));
  tell(kWhatNodesSee);
  tell(fmt::format(
      "Use it with `gantry run --node {0}`, or for the window `gantry node enable {0}`.",
      request.name));
  return kAllDone;
}

int test(const NodeOptions& request) {
  print_report(host::test_node(home_with(request.name), request.name));
  return kAllDone;
}

int list() {
  std::vector<std::vector<std::string>> rows{
      {"Node", "Address", "Offers", "Link", "In the window"}};
  for (const KnownNode& known : NodeList(Home::from_environment()).all()) {
    rows.push_back({known.node.name, known.address, summary_of(known),
                    format_rate(known.node.network), known.is_enabled ? "enabled" : "disabled"});
  }
  rows.size() > 1 ? print(format_table(rows))
                  : tell("There are no nodes. `gantry node add NAME ssh://HOST` adds one.");
  return kAllDone;
}

int remove(const NodeOptions& request) {
  const std::string remark = host::remove_node(home_with(request.name), request.name);
  print(fmt::format("Removed `{}`.\n", request.name));
  if (!remark.empty()) tell(remark);
  return kAllDone;
}

int enable(const NodeOptions& request, bool is_enabled) {
  host::enable_node(home_with(request.name), request.name, is_enabled);
  print(fmt::format("The window's queue {} `{}`.\n", is_enabled ? "now uses" : "no longer uses",
                    request.name));
  if (!is_enabled) return kAllDone;
  tell(kWhatNodesSee);
  tell("`gantry exec` now uses it too, and sends it a moved program's working folder.");
  return kAllDone;
}

int use(const NodeOptions& request, bool is_used) {
  const Home home = request.name == kLocalNode ? Home::from_environment() : home_with(request.name);
  auto live = live_runs(home);
  Store store(home);
  std::erase_if(live, [&](const auto& run) { return store.run(run.first).settings.is_lease(); });
  if (request.run) std::erase_if(live, [&](const auto& run) { return run.first != *request.run; });
  auto client = Client::connect(home);
  if (live.empty() || !client) {
    throw Error("{} running.",
                request.run ? fmt::format("Run {} is not", *request.run) : "Nothing is");
  }
  // Scans leave the machine only for a node that was named for their own run.
  if (is_used && live.size() > 1)
    throw WrongCall("Several runs are going on. Name one with --run.");
  bool has_changed = false;
  for (const auto& [run, progress] : live) {
    if (!client->use_node(run, request.name, is_used)) continue;
    has_changed = true;
    print(is_used ? fmt::format("Run {} now uses `{}`.\n", run, request.name)
                  : fmt::format("Run {} starts no more tasks on `{}`.\n", run, request.name));
  }
  if (!has_changed) throw Error("No run that is going on uses `{}`.", request.name);
  if (is_used && request.name != kLocalNode) tell(kWhatNodesSee);
  return kAllDone;
}

}  // namespace

std::string summary_of(const KnownNode& known) {
  const Node& node = known.node;
  return fmt::format("{}, {}, {}", counted(node.cores, "core"), format_size(node.memory),
                     node.gpus.empty() ? "no GPU" : counted(node.gpus.size(), "GPU"));
}

Command node_command() {
  const auto request = std::make_shared<NodeOptions>();
  const Option name{"NAME", "NAME", "The node",
                    [request](const std::string& text) { request->name = text; }, true};
  const Option new_name{
      "NAME", "NAME", "What to call it",
      [request](const std::string& text) { check_node_name(request->name = text); }, true};
  const Option address{
      "ADDRESS", "ADDRESS",
      "ssh://[USER@]HOST[:PORT] or slurm://[[USER@]HOST], with any options after a `?`: "
      "cores=N&memory=SIZE&gpu_memory=SIZE&folder=PATH&shared=PATH",
      [request](const std::string& text) { host::check_address(request->address = text); }, true};
  return {
      "node",
      "Add other machines, and choose where scans may go.",
      {},
      list,
      {{"add",
        "Copy the agent to a workstation or a cluster, and measure it.",
        {new_name, address},
        [request] { return add(*request); }},
       {"list", "Show the nodes as they were last measured.", {}, list},
       {"test", "Reach a node and measure it again.", {name}, [request] { return test(*request); }},
       {"remove",
        "Forget a node, and remove the agent and its data from it.",
        {name},
        [request] { return remove(*request); }},
       {"enable",
        "Let the window's queue, and `gantry exec`, use a node.",
        {name},
        [request] { return enable(*request, true); }},
       {"disable",
        "Keep them off a node, unless --node names it.",
        {name},
        [request] { return enable(*request, false); }},
       {"join",
        "Let a run that is going on use a node too.",
        {name, run_option(request->run, "the only one that is running")},
        [request] { return use(*request, true); }},
       {"drain",
        "Let a node's tasks finish, and give it no more.",
        {name, run_option(request->run, "all that are running")},
        [request] { return use(*request, false); }}}};
}

}  // namespace gantry::cli
