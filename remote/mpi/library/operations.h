#pragma once

#include "remote/mpi/library/types.h"

namespace gantry::mpi {

struct Operation;

/// An operation on so many items of one type.
class Reduction {
 public:
  Reduction(MPI_Op op, MPI_Datatype type, MPI_Aint count);

  /// Sets `right` to `left` and `right` combined, in that order.
  void apply(const Packed& left, Packed& right) const;

 private:
  void apply_to_items(void* left, void* right) const;

  MPI_Op op_;
  MPI_Datatype handle_;
  MPI_Aint count_;
  std::shared_ptr<const Type> type_;
  std::shared_ptr<const Operation> own_;  ///< Null for a predefined operation.
};

}  // namespace gantry::mpi
