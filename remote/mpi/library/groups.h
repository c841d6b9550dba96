#pragma once

#include <vector>

#include "remote/mpi/library/call.h"

namespace gantry::mpi {

/// An ordered set of ranks of MPI_COMM_WORLD.
class Group {
 public:
  /// The first `size` ranks. They are not listed, since the world can have a great many.
  explicit Group(int size) : size_(size) {}
  explicit Group(std::vector<int> members);

  int size() const { return size_; }
  int in_world(int rank) const { return members_.empty() ? rank : members_[rank]; }
  /// MPI_UNDEFINED for one that is not a member.
  int rank_of(int world_rank) const;
  /// MPI_IDENT, MPI_SIMILAR or MPI_UNEQUAL.
  int compare(const Group& other) const;

 private:
  int size_;
  std::vector<int> members_;
  std::vector<int> sorted_;  ///< The group's ranks, in the order of their ranks in the world.
};

std::shared_ptr<const Group> group_of(MPI_Group handle);
MPI_Group handle_of(Group group);

}  // namespace gantry::mpi
