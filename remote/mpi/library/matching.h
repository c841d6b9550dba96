// Matching messages to receives, by section 3.5 of the MPI 3.1 standard: a message goes to the
// first posted receive that fits it, and a receive takes the first message that came.
#pragma once

#include <optional>

#include "remote/mpi/library/types.h"

namespace gantry::mpi {

struct Receive {
  Wanted wanted;
  Buffer buffer{};
  /// Of the message, which may be longer than the buffer.
  std::optional<Envelope> matched{};
};

/// Never waits for the receiver. The envelope's source, sequence and size are set here. A
/// synchronous send gives the receive of its receipt.
std::shared_ptr<Receive> send(Envelope envelope, const Buffer& buffer);

std::shared_ptr<Receive> post(const Wanted& wanted, Buffer buffer);

/// False if it has been matched.
bool withdraw(const std::shared_ptr<Receive>& receive);

/// The first message that has come, fits, and has no receive yet.
std::optional<Envelope> find_unexpected(const Wanted& wanted);

/// Takes in some of the messages that have come, which need not be wanted ones. With none, it gives
/// false, or if `waits`, gives the core up until a wanted one comes.
bool take_messages(std::span<const Wanted> wanted, bool waits);

void wait_for(const Receive& receive);

/// For MPI_Finalize. Rank 0 waits until all have come here, as it may then read what they wrote. It
/// is the only rank that the standard lets count on returning (section 8.7). The others must not
/// wait, or no task could end before the last had a process.
void take_leave();

}  // namespace gantry::mpi
