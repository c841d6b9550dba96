#include "core/model/table.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/model/csv.h"
#include "core/model/table_cells.h"

namespace gantry {
namespace {

/// "GPU memory (%)" becomes "gpu_memory".
std::string heading(std::string_view cell) {
  cell = trimmed(cell);
  for (const std::string_view sign : {"(%)", "[%]", "%"}) {
    if (cell.ends_with(sign)) cell = trimmed(cell.substr(0, cell.size() - sign.size()));
  }
  std::string name = lower_case(cell);
  std::ranges::replace_if(name, [](char c) { return c == ' ' || c == '-'; }, '_');
  return name;
}

/// Any other unknown column is refused, since it may be a misspelt one.
bool is_free_text(std::string_view name) {
  if (name.ends_with('s')) name.remove_suffix(1);
  return name == "note" || name == "comment" || name == "remark" || name == "description";
}

bool is_total(std::string_view name) {
  const std::string word = lower_case(name);
  return word == "total" || word == "sum";
}

bool has_heading(const CsvRow& row, std::string_view name) {
  return std::ranges::any_of(row.cells, [&](const auto& cell) { return heading(cell) == name; });
}

bool is_header(const CsvRow& row) { return has_heading(row, "stage"); }

struct Sheet {
  std::vector<CsvRow> rows{};  ///< The header and what follows. None without a header.
  char separator = ',';
};

/// Split by whichever separator gives the header most cells.
Sheet sheet_of(std::string_view text) {
  Sheet best;
  for (const char separator : {',', ';', '\t', '|'}) {
    std::vector<CsvRow> rows = parse_csv(text, separator);
    auto header = std::ranges::find_if(rows, is_header);
    // A title may hold the word too.
    const auto fuller = std::find_if(header, rows.end(), [](const CsvRow& row) {
      return is_header(row) && std::ranges::any_of(kColumns, [&](Column column) {
               return has_heading(row, name_of(column));
             });
    });
    if (fuller != rows.end()) header = fuller;
    rows.erase(rows.begin(), header);
    if (!rows.empty() && (best.rows.empty() || rows[0].cells.size() > best.rows[0].cells.size())) {
      best = {std::move(rows), separator};
    }
  }
  return best;
}

/// Spreadsheets write semicolons where the decimal sign is a comma, and a point groups thousands.
/// Tabs tell nothing. In neither is a size of about one mebibyte likelier than one of a thousand.
std::string with_decimal_point(std::string_view text, char separator) {
  const std::size_t end = std::min(text.size(), text.find_first_not_of("0123456789.,"));
  const std::size_t mark = text.find_first_of(".,");
  std::string result(text);
  if (mark >= end || separator == ',') return result;
  const bool is_percentage = end == text.size() || text.ends_with('%');
  const bool may_be_thousands = end - mark == 4 && mark <= 3 && text[0] != '0' && !is_percentage;
  const bool has_small_unit = lower_case(trimmed(text.substr(end))).find_first_of("bkm") == 0;
  if (may_be_thousands && (has_small_unit || (separator == ';' && text[mark] == '.'))) {
    throw Error("`{}` is ambiguous. Write it with no separator, or with fewer decimals.", text);
  }
  if (separator == ';') result[mark] = '.';
  return result;
}

/// "%12,5", as in Turkish, becomes "12.5%". No percentage has thousands, so its comma is decimal.
std::string with_plain_percentage(std::string_view text) {
  text = trimmed(text);
  std::string result(text);
  for (const std::string_view sign : {"%", "\uff05", "\u066a"}) {
    if (text.starts_with(sign)) result = std::string(trimmed(text.substr(sign.size()))) + '%';
    if (text.ends_with(sign)) result = std::string(text.substr(0, text.size() - sign.size())) + '%';
  }
  if (result.ends_with('%')) std::ranges::replace(result, ',', '.');
  return result;
}

class TableReader {
 public:
  TableReader(const std::vector<std::string>& stages, char separator)
      : stages_(stages), separator_(separator), lines_(stages.size()), apart_(stages.size()) {
    table_.rows.resize(stages.size());
    table_.rules.at_most.resize(stages.size());
  }

  void read_header(const CsvRow& row) {
    std::vector<std::string> known{"stage"};
    for (const Column column : kColumns) known.emplace_back(name_of(column));
    for (const std::string_view rule : {kAtMost, kNeverWith, kOnlyWith}) known.emplace_back(rule);
    for (const std::string& cell : row.cells) {
      const std::string name = heading(cell);
      if (!name.empty() && !is_free_text(name) && std::ranges::count(known, name) == 0) {
        throw Error("`{}` is not a column. {}", trimmed(cell), suggestion(name, known));
      }
      if (!name.empty() && std::ranges::count(headings_, name) > 0) {
        throw Error("The column `{}` appears twice.", name);
      }
      headings_.push_back(name);
    }
  }

  void read_row(const CsvRow& row) {
    const auto place =
        static_cast<std::size_t>(std::ranges::find(headings_, "stage") - headings_.begin());
    const std::string_view stage = place < row.cells.size() ? trimmed(row.cells[place]) : "";
    if (trimmed(row.cells[0]).starts_with('#') && std::ranges::count(stages_, stage) == 0) return;
    std::vector<std::pair<std::string_view, std::string_view>> fields;
    for (std::size_t i = 0; i < row.cells.size(); ++i) {
      const std::string_view text = trimmed(row.cells[i]);
      if (text.empty() || i == place) continue;
      if (i >= headings_.size() || headings_[i].empty()) {
        throw Error(
            "`{}` stands under no heading. If it is a decimal, write it with a point. It is "
            "cell {} in the row of `{}`.",
            text, i + 1, stage);
      }
      if (!is_free_text(headings_[i])) fields.emplace_back(headings_[i], text);
    }
    const auto is_value = [&](const auto& field) {
      return field.second.find_first_of("0123456789") != std::string_view::npos ||
             field.first == kNeverWith || field.first == kOnlyWith;
    };
    // A row of units, or a spreadsheet's sums.
    if (stage.empty() ? std::ranges::none_of(fields, is_value)
                      : is_total(stage) && !known_stage(stage))
      return;
    const int index = static_cast<int>(find_stage(stage));
    if (lines_[index] != 0) {
      throw Error("`{}` already has a row, on line {}.", stage, lines_[index]);
    }
    lines_[index] = row.line;
    for (const auto& [name, text] : fields) {
      try {
        read_field(index, name, text);
      } catch (const Error& error) {
        throw Error("{}", in_cell(error, stages_[index], name));
      }
    }
  }

  Table table() && {
    for (const auto& others : apart_) table_.rules.apart.emplace_back(others.begin(), others.end());
    return std::move(table_);
  }

 private:
  void read_field(int stage, std::string_view name, std::string_view text) {
    if (name == kNeverWith || name == kOnlyWith) {
      const std::set<int> listed = find_stages(text);
      for (int other = 0; other < std::ssize(stages_); ++other) {
        if (listed.contains(other) == (name == kNeverWith)) keep_apart(stage, other);
      }
      return;
    }
    const std::string number = with_decimal_point(text, separator_);
    if (name == kAtMost) table_.rules.at_most[stage] = parse_at_most(number);
    for (const Column column : kColumns) {
      if (name == name_of(column)) table_.rows[stage][column] = parse_cell(column, number);
    }
  }

  void keep_apart(int one, int other) {
    apart_[one].insert(other);
    apart_[other].insert(one);
  }

  /// A stage's name may itself hold a separator, so the list is split only as far as it must be.
  std::set<int> find_stages(std::string_view list, std::string_view separators = "\n|;, ") const {
    list = trimmed(list);
    if (list.empty()) return {};
    if (separators.empty() || known_stage(list)) return {static_cast<int>(find_stage(list))};
    std::set<int> found;
    for (const auto part : std::views::split(list, separators.front())) {
      found.merge(find_stages({part.begin(), part.end()}, separators.substr(1)));
    }
    return found;
  }

  std::optional<std::size_t> known_stage(std::string_view name) const {
    auto found = std::ranges::find(stages_, name);
    // `csv_text` guards what looks like a formula with an apostrophe.
    if (found == stages_.end() && name.starts_with('\''))
      found = std::ranges::find(stages_, name.substr(1));
    if (found == stages_.end()) found = std::ranges::find(stages_, lower_case(name), lower_case);
    return found == stages_.end() ? std::nullopt : std::optional(found - stages_.begin());
  }

  std::size_t find_stage(std::string_view name) const {
    if (name.empty()) throw Error("This row names no stage.");
    if (const auto found = known_stage(name)) return *found;
    throw Error("The workflow has no stage `{}`. {}", name, suggestion(name, stages_));
  }

  const std::vector<std::string>& stages_;
  char separator_;
  std::vector<std::string> headings_;
  Table table_;
  std::vector<int> lines_;
  std::vector<std::set<int>> apart_;
};

}  // namespace

int parse_at_most(std::string_view text) {
  const auto [number, unit] = parse_quantity(text);
  if (!unit.empty() || number < 1 || number > kWhole || number != std::floor(number)) {
    throw Error("{} is `{}`, not a whole number of tasks from 1.", kAtMost, text);
  }
  return static_cast<int>(number);
}

bool has_table_header(std::string_view text) { return !sheet_of(text).rows.empty(); }

std::vector<std::string> stages_in(std::string_view text) {
  const std::vector<CsvRow> rows = sheet_of(text).rows;
  if (rows.empty()) return {};
  const std::vector<std::string>& headings = rows[0].cells;
  const std::size_t place = std::ranges::find(headings, "stage", heading) - headings.begin();
  std::vector<std::string> names;
  for (const CsvRow& row : rows | std::views::drop(1)) {
    const std::string_view name = place < row.cells.size() ? trimmed(row.cells[place]) : "";
    if (!name.empty() && !is_total(name) && !trimmed(row.cells[0]).starts_with('#')) {
      names.emplace_back(name);
    }
  }
  return names;
}

std::string in_cell(const std::exception& error, std::string_view stage, std::string_view column) {
  return fmt::format("{} It is in the row of `{}`, under `{}`.", error.what(), stage, column);
}

Cell parse_cell(Column column, std::string_view text) {
  const auto [number, unit] = parse_quantity(with_plain_percentage(text));
  if (unit.empty() || unit == "%") {
    if (number > 100) throw Error("{} is {:g}%, over 100%.", name_of(column), number);
    return {std::llround(number * kWhole / 100), true};
  }
  if (column == Column::kMemory || column == Column::kGpuMemory) return {parse_size(text).count};
  if (column == Column::kDisk || column == Column::kNetwork) return {parse_rate(text)};
  const std::string noun = column == Column::kCpu ? "core" : "gpu";
  if ((unit != noun && unit != noun + "s") || number > kWhole) {
    throw Error("`{}` is neither a percentage nor an amount like `1 {}`.", text, noun);
  }
  return {std::llround(number * kWhole)};
}

std::string format_cell(Column column, Cell cell) {
  if (cell.is_share) return fmt::format("{}%", 100.0 * cell.value / kWhole);
  if (column == Column::kCpu || column == Column::kGpu) {
    return fmt::format("{} {}{}", in_natural_units(column, cell.value),
                       column == Column::kCpu ? "core" : "gpu", cell.value == kWhole ? "" : "s");
  }
  const std::string_view rate = column == Column::kDisk || column == Column::kNetwork ? "/s" : "";
  const std::int64_t mebibyte = mebibytes(1).count;
  return cell.value % mebibyte == 0 ? fmt::format("{}MiB{}", cell.value / mebibyte, rate)
                                    : fmt::format("{}B{}", cell.value, rate);
}

Table parse_table(const Document& document, const std::vector<std::string>& stages) {
  const auto [rows, separator] = sheet_of(document.text);
  if (rows.empty()) {
    throw Error("{}:1: The table has no header. Begin it with a line like `stage,cpu,memory`.",
                document.path.string());
  }
  TableReader reader(stages, separator);
  for (const CsvRow& row : rows) {
    try {
      &row == &rows.front() ? reader.read_header(row) : reader.read_row(row);
    } catch (const Error& error) {
      throw Error("{}:{}: {}", document.path.string(), row.line, error.what());
    }
  }
  return std::move(reader).table();
}

}  // namespace gantry
