// A workflow's file is the simplest scenario: one scan, and no nodes.
#include "core/simulate/readers/scenario_toml.h"

#include <algorithm>
#include <set>

#include "core/base/resources.h"
#include "core/base/text.h"
#include "core/model/workflow_toml.h"
#include "core/simulate/arithmetic.h"
#include "core/simulate/network.h"
#include "core/simulate/readers/formats.h"

namespace gantry::simulate {
namespace {
namespace fs = std::filesystem;

constexpr std::int64_t kMostNodes = 10'000, kMostCores = 100'000, kMostGpus = 64;
constexpr std::int64_t kMostRetries = 100, kMostWorkflows = 1000;
constexpr double kMostFactor = 1000;
constexpr Bytes kNodeMemory = mebibytes(1 << 20);  // A tebibyte: so much that it limits nothing.

class ScenarioReader {
 public:
  ScenarioReader(const TomlFile& file, const ReadOptions& options)
      : file_(file), root_(file_.root()), options_(options) {}

  Scenario read() {
    file_.check_keys(
        root_,
        {"name", "description", "extends", "stage", "table", "input_size", "workflow", "scans",
         "node", "switches", "link", "outage", "noise", "estimate_error", "failure_chance",
         "retries", "most_open", "seed", "guess",
         // A lesson's own, which core/lessons reads.
         "title", "explanation", "question", "answer", "policies", "show", "variant", "check"});
    scenario_.name = name_in(root_, file_.path().stem());
    read_recipes();
    for (const toml::table* table : file_.tables(root_, "scans")) read_scans(*table);
    if (scenario_.scans.empty()) read_scans({});
    for (const toml::table* table : file_.tables(root_, "node")) read_nodes(*table);
    for (const toml::table* table : file_.tables(root_, "outage")) read_outage(*table);
    read_links();
    scenario_.noise = read_noise("noise");
    scenario_.estimate_error = read_noise("estimate_error");
    scenario_.failure_chance = file_.millionths(root_, "failure_chance", 1).value_or(0);
    scenario_.retries = file_.whole(root_, "retries", 0, kMostRetries).value_or(scenario_.retries);
    scenario_.most_open = file_.whole(root_, "most_open", 0, kMostTasks).value_or(0);
    scenario_.seed = file_.whole(root_, "seed", 0, INT64_MAX).value_or(0);
    return std::move(scenario_);
  }

 private:
  const toml::node& required(const toml::table& table, std::string_view key) const {
    if (!table.contains(key)) file_.fail(table, "`{}` is missing here.", key);
    return *table.get(key);
  }

  std::string name_in(const toml::table& table, const std::string& otherwise) const {
    return table.contains("name") ? file_.text(*table.get("name")) : otherwise;
  }

  int find(const toml::node& at, std::string_view noun,
           const std::vector<std::string>& names) const {
    return file_.find(at, noun, file_.text(at), names);
  }

  /// From the scenario's folder.
  Document read_beside(const toml::node& at) const {
    return file_.parsed(at, [&](const std::string& name) {
      const fs::path shipped = resource_folder() / "workflows" / (name + ".toml");
      const bool is_name = name.find_first_of("./") == std::string::npos && fs::exists(shipped);
      return read_document(is_name ? shipped : file_.path().parent_path() / name);
    });
  }

  /// A text of several lines is the table itself.
  Document table_at(const toml::node& at) const {
    const std::string text = file_.text(at);
    if (text.find('\n') == std::string::npos) return read_beside(at);
    return {fmt::format("{}:{}: table", file_.path().string(), line_of(at)), text};
  }

  void read_guesses(const toml::node& at, Recipe& recipe) const {
    if (!at.is_table()) file_.fail(at, "Write a guess like `guess.label = 5`, in seconds.");
    recipe.guesses.resize(recipe.workflow.stages.size());
    for (const auto& [name, value] : *at.as_table()) {
      const int stage =
          file_.find(value, "stage", std::string(name), recipe.workflow.stage_names());
      recipe.guesses[stage] = file_.seconds(*at.as_table(), name);
    }
  }

  void read_recipes() {
    const std::vector<const toml::table*> tables = file_.tables(root_, "workflow");
    if (tables.empty()) return read_recipe(root_);
    for (const std::string_view key : {"stage", "table", "input_size", "guess"}) {
      if (const toml::node* node = root_.get(key)) {
        file_.fail(*node, "With `[[workflow]]`, each workflow has its own `{}`.", key);
      }
    }
    if (tables.size() > kMostWorkflows) {
      file_.fail(*tables[kMostWorkflows], "The limit is {} workflows.", kMostWorkflows);
    }
    for (const toml::table* table : tables) {
      file_.check_keys(*table,
                       {"name", "description", "stage", "from", "table", "input_size", "guess"});
      read_recipe(*table);
    }
  }

  void read_recipe(const toml::table& table) {
    Recipe& recipe = scenario_.recipes.emplace_back();
    const auto read_stages = [&](const TomlFile& file, const toml::table& owner) {
      recipe.workflow = read_workflow(file, owner, options_.is_builtin, true);
      recipe.file = file.path();
    };
    if (const toml::node* from = table.get("from")) {
      if (table.contains("stage")) file_.fail(*from, "A workflow has `from` or stages, not both.");
      const TomlFile other(read_beside(*from));
      read_stages(other, other.root());
    } else {
      read_stages(file_, table);
    }
    const std::string& name = recipe.workflow.name = name_in(table, recipe.workflow.name);
    if (std::ranges::count(workflows_, name) > 0) {
      file_.fail(table, "Two workflows are named `{}`. Give each its own `name`.", name);
    }
    workflows_.push_back(name);
    if (const toml::node* node = table.get("table")) {
      recipe.table = parse_table(table_at(*node), recipe.workflow.stage_names());
    }
    if (const toml::node* node = table.get("guess")) read_guesses(*node, recipe);
    recipe.input = file_.parsed(table, "input_size", parse_size).value_or(Bytes{});
  }

  void read_scans(const toml::table& table) {
    file_.check_keys(table, {"workflow", "count", "arrival", "every", "urgent", "deadline"});
    if (workflows_.size() > 1 && !table.contains("workflow")) {
      file_.fail(table.source().begin ? table : root_,
                 "With several workflows, each `[[scans]]` names its `workflow`.");
    }
    Scan scan{table.contains("workflow") ? find(*table.get("workflow"), "workflow", workflows_) : 0,
              file_.seconds(table, "arrival").value_or(Duration{}), file_.is_true(table, "urgent")};
    std::int64_t count = file_.whole(table, "count", 1, kMostTasks).value_or(1);
    if (scenario_.scans.empty()) count = options_.instances.value_or(count);
    tasks_ += count * std::ssize(scenario_.recipes[scan.recipe].workflow.stages);
    if (tasks_ > kMostTasks) {
      file_.fail(table.source().begin ? table : root_,
                 "{} scans make {} tasks, and the limit is {}.",
                 count + std::ssize(scenario_.scans), tasks_, kMostTasks);
    }
    const Duration every = file_.seconds(table, "every").value_or(Duration{});
    const std::optional<Duration> allowed = file_.seconds(table, "deadline");
    for (; count > 0; --count, scan.arrival += every) {
      if (scan.arrival > kLongestTime) file_.fail(table, "These scans arrive too far apart.");
      if (allowed) scan.deadline = scan.arrival + *allowed;
      scenario_.scans.push_back(scan);
    }
  }

  std::int64_t rate(const toml::node& node) const {
    const std::int64_t value = file_.parsed(node, parse_rate);
    if (value == 0) file_.fail(node, "A rate must be above 0.");
    return value;
  }

  void read_nodes(const toml::table& table) {
    file_.check_keys(table,
                     {"name", "count", "cores", "memory", "gpus", "speed", "disk", "network"});
    Node node;
    required(table, "cores");
    node.cores = *file_.whole(table, "cores", 1, kMostCores);
    node.memory = file_.parsed(table, "memory", parse_size).value_or(kNodeMemory);
    if (table.contains("disk")) node.disk = rate(*table.get("disk"));
    if (table.contains("network")) node.network = rate(*table.get("network"));
    node.speed = file_.millionths(table, "speed", kMostFactor).value_or(kWhole);
    if (node.speed == 0) file_.fail(*table.get("speed"), "`speed` must be above 0.");
    const std::size_t gpus = file_.texts(table, "gpus").size();
    if (gpus > kMostGpus) file_.fail(*table.get("gpus"), "The limit is {} GPUs a node.", kMostGpus);
    for (std::size_t i = 0; i < gpus; ++i) {
      node.gpus.push_back({"", "GPU", file_.parsed(*table["gpus"][i].node(), parse_size)});
    }
    const auto count = file_.whole(table, "count", 1, kMostNodes);
    if (count.value_or(1) + std::ssize(nodes_) > kMostNodes) {
      file_.fail(table, "The limit is {} nodes.", kMostNodes);
    }
    const std::string name = name_in(table, node.name);
    for (int number = 1; number <= count.value_or(1); ++number) {
      node.name = count ? fmt::format("{}-{}", name, number) : name;
      claim(table, node.name);
      nodes_.push_back(node.name);
      node_tables_.push_back(&table);
      scenario_.nodes.push_back(node);
    }
  }

  void claim(const toml::node& at, const std::string& name) {
    if (name.empty() || !claimed_.insert(name).second) {
      file_.fail(at, "Each node and switch needs a name of its own, which `{}` is not.", name);
    }
  }

  void read_links() {
    std::vector<std::string> ends = nodes_;
    for (const std::string& name : file_.texts(root_, "switches")) {
      claim(*root_.get("switches"), name);
      ends.push_back(name);
    }
    for (const toml::table* table : file_.tables(root_, "link")) {
      file_.check_keys(*table, {"between", "bandwidth", "latency"});
      const toml::node& at = required(*table, "between");
      const std::vector<std::string> pair = file_.texts(*table, "between");
      if (pair.size() != 2 || pair[0] == pair[1]) file_.fail(at, "A link is between two names.");
      for (const std::string& name : pair) file_.find(at, "node or switch", name, ends);
      scenario_.links.push_back({pair[0], pair[1], rate(required(*table, "bandwidth")),
                                 file_.seconds(*table, "latency").value_or(Duration{})});
    }
    Network network(scenario_);
    for (int node = 0; node < std::ssize(nodes_); ++node) {
      if (network.reaches(node)) continue;
      file_.fail(*node_tables_[node], "No links lead from `{}` to `{}`.", nodes_[0], nodes_[node]);
    }
  }

  void read_outage(const toml::table& table) {
    file_.check_keys(table, {"node", "start", "end"});
    const Outage outage{find(required(table, "node"), "node", nodes_),
                        file_.seconds(table, "start").value_or(Duration{}),
                        file_.seconds(table, "end")};
    if (outage.end && *outage.end <= outage.start) {
      file_.fail(*table.get("end"), "An outage ends after its `start`.");
    }
    scenario_.outages.push_back(outage);
  }

  Spread read_spread(const toml::table& table, std::string_view key) const {
    const toml::node* node = table.get(key);
    if (!node) return {};
    const toml::array* range = node->as_array();
    if (!range) {
      const std::int64_t share = file_.millionths_of(*node, key, 1);
      return {kWhole - share, kWhole + share};
    }
    if (range->size() != 2) file_.fail(*node, "A range has two factors, like [0.1, 10].");
    const Spread spread{file_.millionths_of((*range)[0], key, 1),
                        file_.millionths_of((*range)[1], key, kMostFactor)};
    if (spread.high < kWhole) file_.fail(*node, "A range's second factor is 1 or more.");
    return spread;
  }

  Noise read_noise(std::string_view key) const {
    const toml::node* node = root_.get(key);
    if (!node) return {};
    const toml::table* table = node->as_table();
    if (!table) file_.fail(*node, "Write a line `[{}]`, and under it one like `task = 0.2`.", key);
    file_.check_keys(*table, {"task", "stage", "memory"});
    return {read_spread(*table, "task"), read_spread(*table, "stage"),
            read_spread(*table, "memory")};
  }

  const TomlFile& file_;
  const toml::table& root_;
  const ReadOptions& options_;
  Scenario scenario_;
  std::vector<std::string> workflows_, nodes_;
  std::vector<const toml::table*> node_tables_;
  std::set<std::string> claimed_;
  std::int64_t tasks_ = 0;
};

}  // namespace

Scenario scenario_in(const TomlFile& file, const ReadOptions& options) {
  return ScenarioReader(file, options).read();
}

Reading parse_toml(const Document& document, const ReadOptions& options) {
  return {scenario_in(TomlFile(document), options)};
}

}  // namespace gantry::simulate
