// Each parser as a function of arbitrary bytes. It must give a sound result or throw `Error`: any
// other exception, a crash, a hang or a sanitizer's report is a fault.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace gantry::fuzz {

using Seeds = std::vector<std::string>;

struct Harness {
  std::string name;
  void (*read)(const std::string& bytes);
  Seeds (*seeds)();  ///< Inputs that it accepts.
};

const std::vector<Harness>& harnesses();

/// False if the parser refuses `bytes` with an `Error`.
bool accepts(const Harness& harness, const std::string& bytes);

// For the harnesses themselves.

Harness dicom_harness();
Harness programs_harness();
Harness remote_harness();
Harness results_harness();
std::vector<Harness> imaging_harnesses();
std::vector<Harness> text_harnesses();

/// A path in a folder that lasts as long as the process.
std::filesystem::path scratch(const std::filesystem::path& name);
std::filesystem::path saved_as(const std::filesystem::path& name, const std::string& bytes);

/// For a harness of several readers, where the first letter chooses one.
inline std::string after_letter(const std::string& bytes) {
  return bytes.substr(bytes.empty() ? 0 : 1);
}

/// Throws what `accepts` does not catch.
void require(bool condition, const char* claim);

}  // namespace gantry::fuzz
