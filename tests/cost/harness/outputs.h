// Whether two runs of a program that we know nothing of gave the same results.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

namespace gantry::testing {

struct Outputs {
  std::string text{};                          ///< Of both streams.
  std::map<std::string, std::string> files{};  ///< A hash for each name in its folder.
};

std::map<std::string, std::string> hashes_in(const std::filesystem::path& folder);

/// The first way in which `other` is not what two runs, `first` and `second`, agree on. Numbers
/// count, but not in lines that speak of time or speed, or in which those two runs differ.
std::optional<std::string> difference(const Outputs& first, const Outputs& second,
                                      const Outputs& other);

}  // namespace gantry::testing
