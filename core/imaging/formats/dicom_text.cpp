// The character sets of DICOM PS3.3, C.12.1.1.2. A value may switch between them by the escape
// sequences of ISO 2022 (PS3.5, 6.1.2.5).
#include "core/imaging/formats/dicom_text.h"

#include <algorithm>
#include <array>

#include "core/base/text.h"
#include "core/imaging/formats/encodings.h"
#include "core/imaging/formats/names.h"

namespace gantry::imaging {
namespace {

constexpr char kEscape = '\x1b';

/// One that gives the bytes above ASCII their meaning.
struct CharacterSet {
  std::string_view term, escape;
  const char* encoding;  ///< iconv's name.
};

/// "IR 13" comes after the term that starts with it.
constexpr auto kCharacterSets = std::to_array<CharacterSet>({
    {"IR 100", "-A", "UTF-8"},  // Exports that say Latin-1 often hold this. Latin-1 is tried next.
    {"IR 101", "-B", "ISO-8859-2"},
    {"IR 109", "-C", "ISO-8859-3"},
    {"IR 110", "-D", "ISO-8859-4"},
    {"IR 126", "-F", "ISO-8859-7"},
    {"IR 127", "-G", "ISO-8859-6"},
    {"IR 138", "-H", "ISO-8859-8"},
    {"IR 144", "-L", "ISO-8859-5"},
    {"IR 148", "-M", "ISO-8859-9"},
    {"IR 166", "-T", "TIS-620"},
    {"IR 203", "-b", "ISO-8859-15"},
    {"IR 13", ")I", "SHIFT_JIS"},
    {"IR 149", "$)C", "EUC-KR"},
    {"IR 58", "$)A", "GB18030"},
    {"GB", "$)A", "GB18030"},
});

std::string decoded(std::string_view bytes, const char* stated) {
  for (const char* encoding : {stated, "UTF-8", "ISO-8859-1"}) {
    if (const auto text = to_utf8(std::string(bytes), encoding)) return *text;
  }
  return {};
}

}  // namespace

std::string from_dicom_text(std::string_view text, std::string_view character_set) {
  const auto* stated = std::ranges::find_if(
      kCharacterSets, [&](const CharacterSet& set) { return mentions(character_set, {set.term}); });
  const char* encoding = stated == kCharacterSets.end() ? "UTF-8" : stated->encoding;
  std::string result;
  while (!text.empty()) {
    std::string_view piece = text.substr(0, text.find(kEscape, 1));
    text.remove_prefix(piece.size());
    const auto selects = [&](std::string_view escape) {
      return piece.starts_with(kEscape) && piece.substr(1).starts_with(escape);
    };
    // Kanji take the place of ASCII, until one of the two escapes below brings it back.
    if (selects("$B") || selects("$(D")) {
      result += decoded(piece, "ISO-2022-JP-2");
      continue;
    }
    if (selects("(B") || selects("(J")) {
      piece.remove_prefix(3);
    } else if (const auto* next =
                   std::ranges::find_if(kCharacterSets, selects, &CharacterSet::escape);
               next != kCharacterSets.end()) {
      encoding = next->encoding;
      piece.remove_prefix(1 + next->escape.size());
    }
    result += decoded(piece, encoding);
  }
  return printable(result);
}

}  // namespace gantry::imaging
