#include "remote/mpi/plan/graph.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>

#include "core/base/descriptor.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/model/csv.h"

namespace gantry::mpi {
namespace {

constexpr std::size_t kLargestFile = std::size_t{64} << 20;
constexpr Duration kBlankEstimate = std::chrono::milliseconds(10);
/// So that a million of them can be added up.
constexpr Duration kLongestEstimate = std::chrono::days(10);

enum Heading { kRank, kSeconds, kAfter };
const std::vector<std::string> kHeadings{"rank", "seconds", "after"};

bool is_header(const CsvRow& row) {
  return std::ranges::any_of(row.cells, [](const std::string& cell) {
    return lower_case(trimmed(cell)) == kHeadings[kRank];
  });
}

/// The header and what follows, by the first separator that gives a header of several cells.
std::vector<CsvRow> rows_of(std::string_view text) {
  for (const char separator : {',', ';', '\t', '|'}) {
    std::vector<CsvRow> rows = parse_csv(text, separator);
    rows.erase(rows.begin(), std::ranges::find_if(rows, is_header));
    if (!rows.empty() && rows[0].cells.size() > 1) return rows;
  }
  return {};
}

class Reader {
 public:
  explicit Reader(int ranks) : graph_(ranks), lines_(ranks) {}

  /// Other columns are passed over, unless one could be a misspelling of one that is missing.
  void read_header(const CsvRow& row) {
    width_ = row.cells.size();
    std::string other;
    for (std::size_t column = 0; column < width_; ++column) {
      const std::string name = lower_case(trimmed(row.cells[column]));
      const std::size_t heading = std::ranges::find(kHeadings, name) - kHeadings.begin();
      if (heading == kHeadings.size()) {
        if (other.empty()) other = name;
      } else if (std::exchange(columns_.at(heading), column)) {
        throw Error("`{}` comes twice.", name);
      }
    }
    if (!other.empty() && std::ranges::count(columns_, std::optional<std::size_t>()) > 0)
      throw Error("`{}` is not a column. {}", other, suggestion(other, kHeadings));
  }

  void read_row(const CsvRow& row) {
    const auto is_empty = [](const std::string& text) { return trimmed(text).empty(); };
    if (std::ranges::all_of(row.cells, is_empty) || is_header(row)) return;
    if (!std::all_of(row.cells.begin() + std::min(width_, row.cells.size()), row.cells.end(),
                     is_empty)) {
      throw Error("It has more cells than the header. Put spaces between the ranks in `after`.");
    }
    const auto cell = [&](Heading heading) {
      const std::size_t column = columns_.at(heading).value_or(row.cells.size());
      return column < row.cells.size() ? trimmed(row.cells[column]) : "";
    };
    const int rank = rank_in(cell(kRank));
    if (const int line = std::exchange(lines_[rank], row.line))
      throw Error("Rank {} has a row already, on line {}.", rank, line);
    Forecast& forecast = graph_[rank];
    if (!cell(kSeconds).empty()) {
      forecast.estimate = std::clamp(parse_duration(cell(kSeconds)), Duration(1), kLongestEstimate);
    }
    for (std::string_view rest = cell(kAfter); !rest.empty();) {
      const std::size_t end = std::min(rest.find_first_of(" ,;\t"), rest.size());
      if (end > 0) forecast.after.push_back(rank_in(rest.substr(0, end)));
      rest.remove_prefix(std::min(end + 1, rest.size()));
    }
  }

  Graph finish(const std::string& name) && {
    fill_estimates();
    const std::vector<int> order = senders_first(graph_);
    if (order.size() == graph_.size()) return std::move(graph_);
    std::vector<bool> is_free(graph_.size()), is_seen(graph_.size());
    for (const int rank : order) is_free[rank] = true;
    int rank = std::ranges::find(is_free, false) - is_free.begin();
    while (!is_seen[rank]) {
      is_seen[rank] = true;
      rank = *std::ranges::find_if(graph_[rank].after, [&](int from) { return !is_free[from]; });
    }
    throw Error(
        "{}:{}: Rank {} comes after itself, so it could never start. Under `after`, name only the "
        "ranks whose messages it needs before its own first send.",
        name, lines_[rank], rank);
  }

 private:
  int rank_in(std::string_view text) const {
    int rank = -1;
    const auto read = std::from_chars(text.data(), text.data() + text.size(), rank);
    if (read.ptr != text.data() + text.size() || rank < 0 || rank >= std::ssize(graph_)) {
      throw Error("`{}` is not a rank. With -n {}, they go from 0 to {}.", text, graph_.size(),
                  graph_.size() - 1);
    }
    return rank;
  }

  /// A rank without an estimate gets the mean of the others.
  void fill_estimates() {
    Duration sum{};
    int count = 0;
    for (const Forecast& forecast : graph_) {
      sum += forecast.estimate;
      count += forecast.estimate > Duration::zero() ? 1 : 0;
    }
    for (Forecast& forecast : graph_) {
      if (forecast.estimate == Duration::zero())
        forecast.estimate = count > 0 ? sum / count : kBlankEstimate;
    }
  }

  Graph graph_;
  std::vector<int> lines_;  ///< Of each rank's row, or 0.
  std::array<std::optional<std::size_t>, 3> columns_;
  std::size_t width_ = 0;
};

}  // namespace

Graph blank_graph(int ranks) { return Graph(ranks, Forecast{kBlankEstimate}); }

std::vector<int> senders_first(const Graph& graph) {
  std::vector<std::vector<int>> receivers(graph.size());
  std::vector<int> missing(graph.size()), order;
  for (int rank = 0; rank < std::ssize(graph); ++rank) {
    for (const int sender : graph[rank].after) receivers[sender].push_back(rank);
    missing[rank] = graph[rank].after.size();
    if (missing[rank] == 0) order.push_back(rank);
  }
  for (std::size_t i = 0; i < order.size(); ++i) {
    for (const int receiver : receivers[order[i]]) {
      if (--missing[receiver] == 0) order.push_back(receiver);
    }
  }
  return order;
}

Graph parse_graph(const std::string& name, std::string_view text, int ranks) {
  const std::vector<CsvRow> rows = rows_of(text);
  if (rows.empty()) {
    throw Error("`{}` is not a task graph, which is CSV in UTF-8 under the header `{}`.", name,
                fmt::join(kHeadings, ","));
  }
  Reader reader(ranks);
  for (const CsvRow& row : rows) {
    try {
      &row == rows.data() ? reader.read_header(row) : reader.read_row(row);
    } catch (const Error& error) {
      throw Error("{}:{}: {}", name, row.line, error.what());
    }
  }
  return std::move(reader).finish(name);
}

Graph read_graph(const std::filesystem::path& path, int ranks) {
  return parse_graph(path, read_text(path, kLargestFile), ranks);
}

std::string to_csv(const Graph& graph) {
  std::string text = fmt::format("{}\n", fmt::join(kHeadings, ","));
  for (int rank = 0; const Forecast& forecast : graph) {
    fmt::format_to(std::back_inserter(text), "{},{:.6f},{}\n", rank++,
                   to_seconds(forecast.estimate), fmt::join(forecast.after, " "));
  }
  return text;
}

}  // namespace gantry::mpi
