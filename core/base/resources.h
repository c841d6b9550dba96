// Where Gantry's own files are. Both folders are found from the running program, so a tree of bin/
// and share/ works wherever it is put.
#pragma once

#include <filesystem>

namespace gantry {

/// Holds the running program and Gantry's other programs.
std::filesystem::path program_folder();

/// Holds what is in resources/ of the source tree, the fonts and the sample scans.
std::filesystem::path resource_folder();

}  // namespace gantry
