#pragma once

#include <string>

namespace gantry {

/// Puts `entry` first in a list with colons between, such as LD_LIBRARY_PATH. An empty list gets no
/// colon, since an empty entry means the current folder.
inline void put_first(std::string& list, const std::string& entry) {
  list = list.empty() ? entry : entry + ':' + list;
}

}  // namespace gantry
