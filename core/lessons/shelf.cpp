#include <algorithm>

#include "core/base/error.h"
#include "core/base/resources.h"
#include "core/base/text.h"
#include "core/lessons/lesson.h"

namespace gantry::lessons {

namespace fs = std::filesystem;

std::vector<fs::path> shipped_lessons() {
  std::vector<fs::path> files;
  for (const auto& entry : fs::directory_iterator(resource_folder() / "lessons")) {
    if (entry.path().extension() == ".toml") files.push_back(entry.path());
  }
  std::ranges::sort(files, {}, [](const fs::path& file) {
    return std::pair{std::strtol(file.filename().c_str(), nullptr, 10), file};
  });
  return files;
}

std::string short_name(const fs::path& file) {
  const std::string stem = file.stem();
  const std::size_t start = stem.find_first_not_of("0123456789");
  return start != std::string::npos && stem[start] == '-' ? stem.substr(start + 1) : stem;
}

fs::path find_lesson(const std::string& name) {
  std::vector<std::string> names;
  for (const fs::path& file : shipped_lessons()) {
    if (names.emplace_back(short_name(file)) == name) return file;
  }
  std::error_code ignored;
  if (name.find_first_of("./") != std::string::npos || fs::exists(name, ignored)) return name;
  throw Error("`{}` is neither a file nor the name of a lesson. {}", name, suggestion(name, names));
}

}  // namespace gantry::lessons
