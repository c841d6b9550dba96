#include "core/run/corrections.h"

#include "core/base/result_files.h"
#include "core/run/identity.h"

namespace gantry {
namespace {
namespace fs = std::filesystem;

/// No hash has this form, so the numbers count as out of date while it is set.
constexpr std::string_view kUnderWay = "being measured";

/// A copy is published just after its file, so an untouched pair need not be read.
bool differs_from_copy(const fs::path& file, const fs::path& copy) {
  if (!fs::exists(file) || !fs::exists(copy)) return false;
  if (fs::file_size(file) != fs::file_size(copy)) return true;
  return fs::last_write_time(file) > fs::last_write_time(copy) &&
         hash_if_present(file) != hash_if_present(copy);
}

}  // namespace

std::string hash_if_present(const fs::path& file) {
  return fs::exists(file) ? InputIdentity(file).content() : "";
}

std::string Corrections::current() const {
  const fs::path labels = results_.folder() / kLabelsFile;
  const fs::path automatic = results_.folder() / kAutomaticLabelsFile;
  const bool is_corrected = fs::exists(automatic) ? differs_from_copy(labels, automatic)
                                                  : !results_.marks()[kCorrectionMark].empty();
  return is_corrected ? hash_if_present(labels) : "";
}

bool Corrections::is_unmeasured() const { return current() != results_.marks()[kCorrectionMark]; }

bool Corrections::has_native_edits() const {
  const fs::path native = results_.folder() / kNativeLabelsFile;
  return differs_from_copy(native, results_.folder() / kAutomaticNativeFile) &&
         results_.is_edited(kNativeLabelsFile);
}

void Corrections::withdraw_derived() const {
  results_.mark({{kCorrectionMark, std::string(kUnderWay)}});
  for (const auto file : kDerivedFiles) results_.withdraw(file);
}

}  // namespace gantry
