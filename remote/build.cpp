#include "remote/build.h"

#include <algorithm>
#include <array>
#include <functional>
#include <sstream>
#include <vector>

#include "core/base/resources.h"
#include "core/run/identity.h"
#include "remote/ssh/host.h"

namespace gantry::remote {
namespace {
namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr std::string_view kLoader = "/lib64/ld-linux-x86-64.so.2";
constexpr std::array kPartsOfGlibc{"libc.so",       "libm.so",  "libmvec.so", "libdl.so",
                                   "libpthread.so", "librt.so", "libutil.so", "libresolv.so"};
/// Desktops that share an account may have different builds.
constexpr std::size_t kBuildsAlwaysKept = 3;
constexpr auto kRecentUse = 2h;

void add_libraries(const fs::path& program, BuildFiles& files) {
  for (const auto& [name, path] : loaded_libraries(program)) {
    if (path.empty()) {
      throw Refusal("`{}` cannot be run without `{}`. Install Gantry again.", program.string(),
                    name);
    }
    files[fs::path("lib") / name] = path;
  }
}

void remove_old_builds(const fs::path& folder) {
  std::vector<std::pair<fs::file_time_type, fs::path>> builds;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder)) {
    if (!entry.path().filename().native().starts_with(kBuildPrefix)) continue;
    builds.emplace_back(entry.last_write_time(ignored), entry.path());
  }
  std::ranges::sort(builds, std::greater());
  std::size_t kept = 0;
  for (const auto& [used, path] : builds) {
    // One with an extension is being unpacked, or was when its link broke.
    if (!path.has_extension() && ++kept <= kBuildsAlwaysKept) continue;
    if (used > fs::file_time_type::clock::now() - kRecentUse) continue;
    const fs::path rubbish = path.native() + ".old";
    fs::rename(path, rubbish, ignored);
    fs::remove_all(rubbish, ignored);
  }
}

}  // namespace

std::map<std::string, fs::path> loaded_libraries(const fs::path& program) {
  // What ldd does. For a program that is not dynamic, the loader prints no such lines.
  const Answer answer = Host{std::string(kLocalNode), {}}.run(
      fmt::format("cd {0} && {1} --verify {2} && LD_TRACE_LOADED_OBJECTS=1 {1} {2}",
                  shell_word(fs::current_path().native()), kLoader,
                  shell_word(fs::canonical(program).native())),
      1min, {});
  std::map<std::string, fs::path> libraries;
  std::istringstream lines(answer.output);
  for (std::string name, rest; lines >> name && std::getline(lines, rest);) {
    // " => PATH (ADDRESS)", or " => not found"
    constexpr std::string_view kArrow = " => ";
    const auto is_it = [&](const char* part) { return name.starts_with(part); };
    if (!rest.starts_with(kArrow) || name.starts_with('/') ||
        std::ranges::any_of(kPartsOfGlibc, is_it)) {
      continue;
    }
    const std::size_t end = rest.rfind(" (");
    libraries[name] = end == std::string::npos
                          ? fs::path()
                          : fs::absolute(rest.substr(kArrow.size(), end - kArrow.size()));
  }
  return libraries;
}

BuildFiles own_build() {
  BuildFiles files;
  for (const char* name : {"gantry-agent", "gantry-stage"}) {
    add_libraries(files[fs::path("bin") / name] = program_folder() / name, files);
  }
  // A checkout has these only once they are built.
  for (const char* name : {"gantry-cuda-server", "gantry-ranks"}) {
    if (!fs::exists(program_folder() / name)) continue;
    add_libraries(files[fs::path("bin") / name] = program_folder() / name, files);
  }
  const fs::path mpi = "lib/gantry/mpi";
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(program_folder().parent_path() / mpi, ignored)) {
    if (entry.is_regular_file()) files[mpi / entry.path().filename()] = entry.path();
  }
  for (const char* folder : {"models", "fsaverage5", "fonts"}) {
    for (const auto& entry : fs::directory_iterator(resource_folder() / folder)) {
      if (!entry.is_regular_file()) continue;
      files[fs::path("share/gantry") / folder / entry.path().filename()] = entry.path();
    }
  }
  return files;
}

std::string name_of_build(const BuildFiles& files) {
  std::string list;
  for (const auto& [name, path] : files) list += name.string() + hash_of_file(path);
  return std::string(kBuildPrefix) + hash_of(list);
}

void install_build(const fs::path& unpacked, const std::string& name) {
  BuildFiles files;
  for (const auto& entry : fs::recursive_directory_iterator(unpacked)) {
    if (entry.is_regular_file()) files[entry.path().lexically_relative(unpacked)] = entry.path();
  }
  if (name_of_build(files) != name) throw Error("The copy differs from its original.");
  const fs::path build = unpacked.parent_path() / name;
  std::error_code error;
  // Another desktop may have been quicker.
  fs::rename(unpacked, build, error);
  if (error && !fs::exists(build / "bin/gantry-agent")) {
    fs::remove_all(build);
    fs::rename(unpacked, build);
  }
  mark_build_used(build / "bin");
  remove_old_builds(build.parent_path());
}

void mark_build_used(const fs::path& programs) {
  const fs::path build = programs.parent_path();
  std::error_code ignored;
  if (build.filename().native().starts_with(kBuildPrefix)) {
    fs::last_write_time(build, fs::file_time_type::clock::now(), ignored);
  }
}

}  // namespace gantry::remote
