#pragma once

#include <functional>

#include "remote/mpi/library/communicators.h"
#include "remote/mpi/library/matching.h"

namespace gantry::mpi {

/// A send or a receive that has been started.
struct Transfer {
  MPI_Comm comm = MPI_COMM_WORLD;
  std::shared_ptr<const Group> group{};  ///< Null for a send.
  /// Of the message, or of a synchronous send's receipt. Null if there is nothing to wait for.
  std::shared_ptr<Receive> receive{};
  bool is_cancelled = false;

  bool is_done() const { return !receive || receive->matched; }
};

/// Waits, and sets `status` unless it is ignored. Throws if the message was too long.
void finish(const Transfer& transfer, MPI_Status* status);

/// Sets `status`, unless it is ignored, for a message from a rank of `group`. With no envelope, it
/// is for MPI_PROC_NULL.
void describe(const std::optional<Envelope>& envelope, const Group& group, MPI_Status* status);

MPI_Request request_for(Transfer transfer);
MPI_Request persistent_request(std::function<Transfer()> start);

}  // namespace gantry::mpi
