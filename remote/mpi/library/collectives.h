// Collectives, as messages. A rank waits only for the data that it needs, and a reduction's order
// depends only on the number of ranks, so a rerun repeats it to the last bit.
#pragma once

#include <functional>

#include "remote/mpi/library/communicators.h"
#include "remote/mpi/library/types.h"

namespace gantry::mpi {

/// The part of a buffer that is for, or from, each rank.
using Parts = std::function<Buffer(int rank)>;

void allgather(const Communicator& comm, const Buffer& own, const Parts& parts);

}  // namespace gantry::mpi
