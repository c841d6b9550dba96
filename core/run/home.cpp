#include "core/run/home.h"

#include <chrono>
#include <cstdlib>
#include <fstream>

#include "core/base/descriptor.h"
#include "core/base/error.h"

namespace gantry {
namespace fs = std::filesystem;

Home::Home(const fs::path& folder) : folder_(resolved_folder(folder)) {
  // Intermediates are not flushed to disk, so those from before a restart cannot be trusted.
  std::string boot;
  std::ifstream("/proc/sys/kernel/random/boot_id") >> boot;
  scans_ = folder_ / "gantry-scratch" / ("scans-" + boot);
}

Home Home::from_environment() {
  for (const auto& [variable, below] : {std::pair{"GANTRY_HOME", "."},
                                        {"XDG_STATE_HOME", "gantry"},
                                        {"HOME", ".local/state/gantry"}}) {
    const char* value = std::getenv(variable);
    if (value && *value) return Home(fs::path(value) / below);
  }
  throw Error("Neither GANTRY_HOME nor HOME is set. Set one to a folder on a local disk.");
}

fs::path Home::log(std::int64_t attempt) const {
  return folder_ / "logs" / fmt::format("{}.log", attempt);
}

fs::path Home::attempt_folder(std::int64_t attempt) const {
  return scans_.parent_path() / fmt::format("attempt-{}", attempt);
}

fs::path Home::scan_folder(std::int64_t instance) const {
  return scans_ / std::to_string(instance);
}

fs::path Home::rubbish_folder() const {
  const auto now = std::chrono::steady_clock::now().time_since_epoch();
  return scans_.parent_path() / fmt::format("rubbish-{}", now.count());
}

void Home::prepare() const {
  make_private_folders(folder_ / "logs");
  make_private_folders(scans_);
  for (const auto& entry : fs::directory_iterator(scans_.parent_path())) {
    std::error_code ignored;
    if (entry.path() != scans_) fs::remove_all(entry.path(), ignored);
  }
}

}  // namespace gantry
