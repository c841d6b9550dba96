#include "core/run/provenance.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/base/text.h"
#include "core/base/version.h"
#include "core/run/corrections.h"
#include "core/run/identity.h"
#include "core/run/scan_files.h"

namespace gantry {
namespace {
namespace fs = std::filesystem;
using OrderedJson = nlohmann::ordered_json;

const std::string kOrigin = "origin ";

std::string text_of(const OrderedJson& json, int indent = -1) {
  return json.dump(indent, ' ', false, OrderedJson::error_handler_t::replace);
}

std::string value_of(const Marks& marks, const std::string& key) {
  const auto found = marks.find(key);
  return found == marks.end() ? "" : found->second;
}

/// Empty if there is none, or if its line was cut off.
OrderedJson origin_of(const Marks& marks, const std::string& stage) {
  OrderedJson origin = OrderedJson::parse(value_of(marks, kOrigin + stage), nullptr, false);
  return origin.is_object() ? origin : OrderedJson::object();
}

/// A model may have gigabytes, and a run reads its workflow several times.
std::string hash_of_used(const fs::path& file) try {
  return remembered_hash(file);
} catch (const std::exception&) {
  return "unreadable";
}

/// Any other file that a command names by its whole path may be one that it writes to.
bool is_script(const fs::path& file) {
  constexpr std::array kExtensions{".sh", ".bash", ".csh", ".py", ".r", ".m", ".pl", ".jl"};
  std::error_code ignored;
  return std::ranges::count(kExtensions, lower_case(file.extension().native())) > 0 ||
         (fs::status(file, ignored).permissions() & fs::perms::owner_exec) != fs::perms::none;
}

void add_reasons(const Recipe& recipe, int index, const fs::path& results, const Marks& marks,
                 bool is_edited, std::vector<std::string>& reasons) {
  const Stage& stage = recipe.stage(index);
  const OrderedJson origin = origin_of(marks, stage.name);
  const auto add = [&](const std::string& reason) {
    if (std::ranges::count(reasons, reason) == 0) reasons.push_back(reason);
  };
  if (value_of(marks, stage_mark(stage.name)) == recipe.signature(index)) {
    if (is_edited) return add("the labels were edited");
    for (const fs::path& file : stage.outputs) {
      if (!fs::exists(results / file)) return add(fmt::format("`{}` went missing", file.string()));
      if (value_of(marks, file_mark(file)) == recipe.signature(index)) continue;
      return add(fmt::format("another workflow replaced `{}`", file.string()));
    }
  } else if (origin.empty()) {
    if (fs::exists(results / kProvenanceFile)) add(fmt::format("`{}` is new", stage.name));
  } else if (origin.value("definition", OrderedJson()) != definition_of(recipe.workflow(), stage)) {
    add(fmt::format("the definition of `{}` changed", stage.name));
  } else if (stage.is_builtin() &&
             origin.value("gantry", OrderedJson()) != std::string(version())) {
    add(fmt::format("Gantry changed to version {}", version()));
  } else {
    const OrderedJson used = origin.value("uses", OrderedJson::object());
    for (const auto& [name, hash] : recipe.uses(index)) {
      if (used.contains(name) && used[name] == hash) continue;
      add(fmt::format("`{}`, which `{}` uses, changed", name, stage.name));
    }
  }
}

}  // namespace

std::string definition_of(const Workflow& workflow, const Stage& stage) {
  std::string facts;
  const auto add = [&](char kind, std::string_view fact) {
    facts += fmt::format("{}{}:{}", kind, fact.size(), fact);
  };
  add('n', stage.name);
  add('b', stage.builtin);
  for (const std::string& argument : stage.command) add('c', argument);
  for (const fs::path& file : stage.outputs) add('o', file.native());
  for (const fs::path& file : stage.intermediates) add('i', file.native());
  for (const int parent : stage.after) add('a', workflow.stages[parent].name);
  if (stage.reads) {
    add('s', "");
    for (const fs::path& file : *stage.reads) add('r', file.native());
  }
  return hash_of(facts);
}

std::map<std::string, std::string> hash_uses(const Recipe& recipe, const Stage& stage,
                                             const std::vector<fs::path>& luggage) {
  std::map<std::string, std::string> uses;
  if (stage.is_builtin() && recipe.builtins().models) {
    for (const fs::path& model : recipe.builtins().models(stage.builtin)) {
      uses[model.filename()] = hash_of_used(model);
    }
  }
  const fs::path& folder = recipe.workflow().folder;
  std::vector<fs::path> files = luggage;
  for (const std::string& word : stage.command) {
    if (is_within(word, folder) && is_script(word)) {
      files.push_back(fs::path(word).lexically_relative(folder));
    }
  }
  for (const fs::path& file : files) {
    std::error_code ignored;
    if (fs::is_regular_file(folder / file, ignored)) uses[file] = hash_of_used(folder / file);
  }
  return uses;
}

Marks::value_type origin_mark(const Recipe& recipe, int index, const std::string& device,
                              const std::string& products) {
  const Stage& stage = recipe.stage(index);
  OrderedJson origin{{"gantry", std::string(version())}, {"device", device}};
  stage.is_builtin() ? origin["builtin"] = stage.builtin : origin["command"] = stage.command;
  origin["definition"] = definition_of(recipe.workflow(), stage);
  if (!recipe.uses(index).empty()) origin["uses"] = recipe.uses(index);
  if (!products.empty()) origin["products"] = products;
  return {kOrigin + stage.name, text_of(origin)};
}

std::string recorded_products(const Marks& marks, const Stage& stage) {
  const OrderedJson products = origin_of(marks, stage.name).value("products", OrderedJson());
  return products.is_string() ? products.get<std::string>() : "";
}

std::string provenance_json(const Marks& marks) {
  OrderedJson record{{"input", {{"xxh128", value_of(marks, kContentMark)}}}};
  if (marks.contains(kBackendMark)) record["backend"] = marks.at(kBackendMark);
  for (const auto& [key, text] : marks) {
    if (!key.starts_with(kOrigin)) continue;
    const std::string stage = key.substr(kOrigin.size());
    if (value_of(marks, stage_mark(stage)).empty()) continue;
    OrderedJson& origin = record["stages"][stage] = origin_of(marks, stage);
    origin.erase("products");
  }
  return text_of(record, 2) + '\n';
}

std::string why_out_of_date(const Recipe& recipe, const Scan& scan) {
  constexpr std::size_t kMostTold = 3;
  const fs::path& output = recipe.settings().output;
  const Marks marks = Results(output / scan.id).marks();
  const auto origin = marks.lower_bound(kOrigin);
  if (origin == marks.end() || !origin->first.starts_with(kOrigin)) {
    const std::string plain = folder_name_for(scan.name);
    Marks other = plain == scan.id ? Marks{} : Results(output / plain).marks();
    const bool has_changed = other[kSourceMark] == printable(scan.source.native()) &&
                             other[kSeriesMark] == printable(scan.series.key);
    return has_changed
               ? fmt::format("the input changed, and its earlier results stay in `{}`", plain)
               : "";
  }
  std::vector<std::string> reasons;
  const bool is_edited = Corrections(Results(output / scan.id)).is_unmeasured();
  for (int i = 0; i < recipe.stage_count() && reasons.size() < kMostTold; ++i) {
    add_reasons(recipe, i, output / scan.id, marks, is_edited, reasons);
  }
  return fmt::to_string(fmt::join(reasons, "; "));
}

}  // namespace gantry
