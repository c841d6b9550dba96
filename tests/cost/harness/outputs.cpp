#include "tests/cost/harness/outputs.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <functional>
#include <set>
#include <sstream>
#include <vector>

#include "core/base/text.h"
#include "core/run/identity.h"

namespace gantry::testing {
namespace {

constexpr std::array<std::string_view, 20> kWordsOfTime{
    "time",   "times",     "elapsed", "s",          "ms",     "us",          "sec",
    "msec",   "seconds",   "speedup", "throughput", "clocks", "cycles",      "gflops",
    "tflops", "bandwidth", "second",  "secs",       "usec",   "milliseconds"};

bool is_letter(char c) { return std::isalpha(static_cast<unsigned char>(c)); }

bool speaks_of_time(const std::string& line) {
  std::string letters = lower_case(line);
  std::ranges::replace_if(letters, std::not_fn(is_letter), ' ');
  std::istringstream words(letters);
  for (std::string word; words >> word;) {
    if (std::ranges::count(kWordsOfTime, word) > 0) return true;
  }
  return false;
}

std::string without_numbers(std::string line) {
  std::erase_if(line, std::not_fn(is_letter));
  return line;
}

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

/// In no order, since threads print in any.
std::multiset<std::string> comparable(const std::string& text,
                                      const std::set<std::string>& unsteady) {
  std::multiset<std::string> lines;
  for (const std::string& line : lines_of(text)) {
    const std::string words = without_numbers(line);
    lines.insert(speaks_of_time(line) || unsteady.contains(words) ? words : line);
  }
  return lines;
}

std::vector<std::string> only_in(const std::multiset<std::string>& lines,
                                 const std::multiset<std::string>& others) {
  std::vector<std::string> rest;
  std::ranges::set_difference(lines, others, std::back_inserter(rest));
  return rest;
}

}  // namespace

std::map<std::string, std::string> hashes_in(const std::filesystem::path& folder) {
  std::map<std::string, std::string> hashes;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) {
      hashes[entry.path().lexically_relative(folder)] = hash_of_file(entry.path());
    }
  }
  return hashes;
}

std::optional<std::string> difference(const Outputs& first, const Outputs& second,
                                      const Outputs& other) {
  std::set<std::string> unsteady;
  for (const std::string& line : only_in(comparable(first.text, {}), comparable(second.text, {}))) {
    unsteady.insert(without_numbers(line));
  }
  const auto expected = comparable(first.text, unsteady), seen = comparable(other.text, unsteady);
  if (const auto extra = only_in(seen, expected); !extra.empty()) {
    return fmt::format("it also printed `{}`", printable(extra[0]));
  }
  if (const auto missing = only_in(expected, seen); !missing.empty()) {
    return fmt::format("it did not print `{}`", printable(missing[0]));
  }
  for (const auto& [name, hash] : first.files) {
    if (!other.files.contains(name)) return fmt::format("it did not write `{}`", name);
    const bool is_steady = second.files.contains(name) && second.files.at(name) == hash;
    if (is_steady && other.files.at(name) != hash) return fmt::format("`{}` differs", name);
  }
  return {};
}

}  // namespace gantry::testing
