// The stand-in's streams. Each runs its work on a thread of its own, later than it is queued, so a
// mistake in ordering shows as it would on a GPU.
#pragma once

#include <cuda.h>

#include <functional>

namespace gantry::stand_in {

/// Blocks while the stream's queue is full, as the driver does. After a fault, `work` is skipped.
CUresult enqueue(CUstream stream, std::function<void()> work);
CUresult synchronize(CUstream stream);
CUresult synchronize_all();
/// As the driver loads a kernel: it waits for all streams, and meanwhile no event can be asked
/// about.
CUresult load_code();

/// The sticky error, if a twin has faulted.
CUresult health();
void heal();

}  // namespace gantry::stand_in
