// Pipes and standard streams.
#pragma once

#include <string_view>

#include "core/base/descriptor.h"

namespace gantry::remote {

/// Child processes inherit neither end. Both are invalid on failure, with the cause in `errno`.
struct Pipe {
  Pipe();

  Descriptor reading, writing;
};

/// False when the descriptor takes no more, with the cause in `errno`.
bool write_to(int descriptor, std::string_view bytes);

/// Standard input, or -1 while to read it would suspend this process, as a job in the background.
int readable_input();

}  // namespace gantry::remote
