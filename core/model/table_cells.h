// The parts of table.h's reader that an editor of single cells shares.
#pragma once

#include <exception>
#include <string>
#include <string_view>
#include <vector>

namespace gantry {

inline constexpr std::string_view kAtMost = "at_most", kNeverWith = "never_with",
                                  kOnlyWith = "only_with";

/// Throws `Error` with the cause.
int parse_at_most(std::string_view text);

bool has_table_header(std::string_view text);
/// The names that a table has rows for.
std::vector<std::string> stages_in(std::string_view text);

/// The error's message, and which cell it is about.
std::string in_cell(const std::exception& error, std::string_view stage, std::string_view column);

}  // namespace gantry
