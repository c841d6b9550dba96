#include "core/base/units.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <map>
#include <optional>

#include "core/base/error.h"
#include "core/base/text.h"

namespace gantry {
namespace {

// A pebibyte: beyond any machine, and thousands of them still sum within 64 bits.
constexpr double kMostBytes = 0x1p50;

std::optional<double> bytes_in(std::string_view unit) {
  if (unit == "b") return 1;
  const auto power = std::string_view("kmgt").find(unit.empty() ? ' ' : unit.front());
  if (power == std::string_view::npos) return {};
  const std::string_view rest = unit.substr(1);
  if (rest.empty() || rest == "i" || rest == "ib") return std::pow(1024.0, power + 1);
  if (rest == "b") return std::pow(1000.0, power + 1);
  if (rest == "bit") return std::pow(1000.0, power + 1) / 8;
  return {};
}

std::optional<std::int64_t> to_bytes(double number, std::string_view unit) {
  if (number == 0 && unit.empty()) return 0;
  const auto scale = bytes_in(unit);
  if (!scale || number * *scale > kMostBytes) return {};
  return std::llround(number * *scale);
}

}  // namespace

Quantity parse_quantity(std::string_view text) {
  text = trimmed(text);
  std::string digits(text);
  const auto length = std::min(digits.find_first_not_of("0123456789.,"), digits.size());
  if (const auto comma = digits.find(','); comma < length) {
    if (length - comma == 4 && digits.front() != '0') {
      throw Error("`{}` is ambiguous. Write it with a decimal point or with no separator.", text);
    }
    digits[comma] = '.';
  }
  Quantity quantity;
  const auto [end, error] =
      std::from_chars(digits.data(), digits.data() + digits.size(), quantity.number);
  const std::size_t used = end - digits.data();
  if (error != std::errc{} || used < length || !std::isfinite(quantity.number)) {
    throw Error("`{}` is not a number.", text);
  }
  if (quantity.number < 0) throw Error("`{}` is negative.", text);
  quantity.unit = lower_case(trimmed(text.substr(used)));
  return quantity;
}

Bytes parse_size(std::string_view text) {
  const Quantity quantity = parse_quantity(text);
  if (const auto count = to_bytes(quantity.number, quantity.unit)) return {*count};
  throw Error("`{}` is not a size. Write it like 512MiB or 8GiB.", text);
}

std::int64_t parse_rate(std::string_view text) {
  const Quantity quantity = parse_quantity(text);
  const std::string_view unit = quantity.unit;
  if (unit.ends_with("/s")) {
    if (const auto count = to_bytes(quantity.number, unit.substr(0, unit.size() - 2))) {
      return *count;
    }
  }
  throw Error("`{}` is not a rate. Write it like 200MB/s or 10Gbit/s.", text);
}

Duration parse_duration(std::string_view text) {
  constexpr double kMostSeconds = 1e9;
  const std::map<std::string, int> units{{"", 1},     {"s", 1},    {"m", 60},
                                         {"min", 60}, {"h", 3600}, {"d", 86400}};
  const auto [number, unit] = parse_quantity(text);
  if (!units.contains(unit) || number * units.at(unit) > kMostSeconds) {
    throw Error("`{}` is not a time like `90s`, `20min` or `2h`.", text);
  }
  return from_seconds(number * units.at(unit));
}

std::string format_size(Bytes size) {
  constexpr std::array kUnits{"B", "KiB", "MiB", "GiB", "TiB"};
  auto number = static_cast<double>(size.count);
  std::size_t unit = 0;
  for (; number >= 1024 && unit + 1 < kUnits.size(); ++unit) number /= 1024;
  return fmt::format("{:.{}g} {}", number, number < 999.5 ? 3 : 4, kUnits[unit]);
}

std::string format_duration(Duration time) {
  const double seconds = to_seconds(time);
  if (seconds < 0.9995) return fmt::format("{:.0f} ms", seconds * 1000);
  if (seconds < 9.95) return fmt::format("{:.1f} s", seconds);
  const auto whole = std::llround(seconds);
  if (whole < 60) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {:02} s", whole / 60, whole % 60);
  return fmt::format("{} h {:02} min", whole / 3600, whole / 60 % 60);
}

}  // namespace gantry
