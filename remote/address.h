// A node's address: SCHEME://[USER@]HOST[:PORT][?NAME=VALUE&...], with %XX for awkward characters.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/resources.h"

namespace gantry::remote {

inline constexpr int kMostCores = 65536;  ///< Of one machine.

struct Address {
  // None of these three can be taken for an option or a shell word. No host means this machine.
  std::string user{}, host{};
  int port = 0;  ///< 0 leaves it to the person's SSH configuration.

  Limits limits{};  ///< `cores`, `memory` and `gpu_memory`.
  /// For the agent's files. Absolute, or else within the account's home folder.
  std::filesystem::path folder = ".cache/gantry-agent";
  /// Folders that have the same path and files on both machines.
  std::vector<std::filesystem::path> shared{};
  std::map<std::string, std::string> more{};  ///< The scheme's own options, as they were given.
};

/// What stands before `://`, in lower case. Empty when there is no such part.
std::string scheme_of(std::string_view address);

/// `more` names the options that the scheme has beside the common ones. Throws `Error`.
Address parse_address(std::string_view text, const std::vector<std::string>& more = {});

}  // namespace gantry::remote
