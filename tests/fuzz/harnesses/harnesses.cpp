#include "tests/fuzz/harnesses/harnesses.h"

#include <fcntl.h>

#include "core/base/descriptor.h"
#include "core/base/error.h"
#include "core/base/temporary_folder.h"

namespace gantry::fuzz {

const std::vector<Harness>& harnesses() {
  static const std::vector<Harness> all = [] {
    std::vector<Harness> joined = imaging_harnesses();
    for (const Harness& harness : text_harnesses()) joined.push_back(harness);
    joined.insert(joined.end(), {programs_harness(), results_harness(), remote_harness()});
    return joined;
  }();
  return all;
}

bool accepts(const Harness& harness, const std::string& bytes) {
  try {
    harness.read(bytes);
    return true;
  } catch (const Error&) {
    return false;
  }
}

std::filesystem::path scratch(const std::filesystem::path& name) {
  static const TemporaryFolder folder;
  return folder / name;
}

std::filesystem::path saved_as(const std::filesystem::path& name, const std::string& bytes) {
  std::filesystem::path path = scratch(name);
  write_all(open_file(path, O_WRONLY | O_CREAT | O_TRUNC), bytes, path);
  return path;
}

void require(bool condition, const char* claim) {
  if (!condition) throw std::logic_error(fmt::format("It is not so that {}.", claim));
}

}  // namespace gantry::fuzz
