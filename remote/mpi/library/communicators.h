// Communicators. Each rank works a new one's context out alone, from the parent's and from how many
// the parent has had, so only MPI_Comm_split waits for others. A task that has no process yet could
// not answer.
#pragma once

#include <cstdint>
#include <optional>

#include "remote/mpi/library/groups.h"

namespace gantry::mpi {

struct Axis {
  int size = 1;
  bool is_periodic = false;
};

struct Communicator {
  struct Attribute {
    int key = 0;
    void* value = nullptr;
  };

  std::shared_ptr<const Group> group;
  int rank = 0;
  std::uint64_t context = 0;
  MPI_Errhandler handler = MPI_ERRORS_ARE_FATAL;
  std::string name{};
  std::uint64_t children = 0;
  std::optional<std::vector<Axis>> grid{};
  std::vector<Attribute> attributes{};  ///< In the order of their setting.

  int size() const { return group->size(); }
};

bool is_communicator(MPI_Comm handle);
std::shared_ptr<Communicator> communicator(MPI_Comm handle);

/// Every rank of `parent` must call it, with groups that are equal or disjoint. Gives MPI_COMM_NULL
/// to one that is not in its group.
MPI_Comm derive(Communicator& parent, std::shared_ptr<const Group> group,
                std::optional<std::vector<Axis>> grid = {});

/// Both run the program's functions for each attribute.
void copy_attributes(MPI_Comm from, MPI_Comm to);
void delete_attributes(MPI_Comm comm);

}  // namespace gantry::mpi
