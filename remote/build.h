// A build: the files that a node needs, named by their content.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>

namespace gantry::remote {

inline constexpr std::string_view kBuildPrefix = "gantry-build-";
inline constexpr std::string_view kMachinePrefix = "gantry-machine-";

/// Each file's path here, by its path in the build.
using BuildFiles = std::map<std::filesystem::path, std::filesystem::path>;

/// The shared libraries that `program` loads, by the names that it asks for, less glibc's, which
/// must match a machine's own loader. A path is empty for one that is missing. It is not run.
std::map<std::string, std::filesystem::path> loaded_libraries(const std::filesystem::path& program);

/// The programs that run on nodes, the libraries that they load, and their data.
BuildFiles own_build();

/// The name of the build's folder on a node.
std::string name_of_build(const BuildFiles& files);

/// On a node: gives the folder `unpacked` its name as a build, and removes the builds beside it
/// that have gone out of use. Throws `Error` when that is not `name`.
void install_build(const std::filesystem::path& unpacked, const std::string& name);

/// Keeps the build whose programs are in `programs` from being removed for some hours.
void mark_build_used(const std::filesystem::path& programs);

}  // namespace gantry::remote
