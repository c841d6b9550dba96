// The rank's end of the socket to its host.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "remote/mpi/frames.h"

namespace gantry::mpi {

/// The MPI call that the program is in.
extern const char* current_call;

int world_rank();
int world_size();

/// Writes one frame, whose body is `head` and then `rest`.
void tell(Frame::Kind kind, int number = 0, std::span<const std::byte> head = {},
          std::span<const std::byte> rest = {});

/// Reads the next bytes of an answer.
void hear(void* into, std::size_t bytes);

template <class Value>
Value hear() {
  Value value{};
  hear(&value, sizeof value);
  return value;
}

/// Ends the run. `text` continues a sentence that starts with "Rank 3 ".
[[noreturn]] void stop(int code, std::string_view text);

}  // namespace gantry::mpi
