#pragma once

#include <string>
#include <string_view>

namespace gantry::imaging {

/// A DICOM value as printable UTF-8. `character_set` is its file's tag (0008,0005).
std::string from_dicom_text(std::string_view text, std::string_view character_set);

}  // namespace gantry::imaging
