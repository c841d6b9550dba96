// What a program's file says about how it uses CUDA. The program is never run for this.
#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace gantry::remote {

struct Binary {
  std::vector<std::string> needed{};
  std::set<std::string> imports{}, exports{};  ///< Only those with a name like CUDA's.
  bool has_kernels = false;
  bool has_rpath = false;  ///< Which, unlike a RUNPATH, comes before LD_LIBRARY_PATH.
};

/// Empty for a file that is not ELF for x86-64, or is damaged.
std::optional<Binary> read_binary(const std::filesystem::path& path);

struct Verdict {
  bool can_be_forwarded = false;
  std::string reason{};  ///< Follows "since": "it uses managed memory".
  bool is_binary = false, uses_cuda = false;
  /// The replacements that an RPATH would pass by, and so must be preloaded.
  std::set<std::string> preloads{};
};

/// Of the program and all the libraries that it loads. `replacements` is the folder of Gantry's
/// replacement libraries.
Verdict judge(const std::filesystem::path& program, const std::filesystem::path& replacements);

}  // namespace gantry::remote
