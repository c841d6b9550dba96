// Cartesian communicators. Ranks keep their order, with the last axis running fastest.
#include <algorithm>
#include <functional>

#include "remote/mpi/library/communicators.h"

namespace gantry::mpi {
namespace {

const std::vector<Axis>& grid_of(MPI_Comm comm) {
  const auto& grid = communicator(comm)->grid;
  require(grid.has_value(), MPI_ERR_TOPOLOGY, "the communicator is not Cartesian");
  return *grid;
}

std::vector<int> coordinates_of(const std::vector<Axis>& grid, int rank) {
  std::vector<int> coordinates(grid.size());
  for (std::size_t axis = grid.size(); axis-- > 0; rank /= grid[axis].size) {
    coordinates[axis] = rank % grid[axis].size;
  }
  return coordinates;
}

/// MPI_PROC_NULL beyond the end of an axis that is not periodic.
int rank_at(const std::vector<Axis>& grid, const int* coordinates) {
  int rank = 0;
  for (const Axis& axis : grid) {
    const int coordinate = *coordinates++;
    if (!axis.is_periodic && (coordinate < 0 || coordinate >= axis.size)) return MPI_PROC_NULL;
    rank = rank * axis.size + (coordinate % axis.size + axis.size) % axis.size;
  }
  return rank;
}

/// The first `count` ranks of a group.
std::shared_ptr<const Group> first_of(const std::shared_ptr<const Group>& group, int count) {
  if (count == group->size()) return group;
  std::vector<int> members(count);
  for (int rank = 0; rank < count; ++rank) members[rank] = group->in_world(rank);
  return std::make_shared<Group>(std::move(members));
}

/// `count` factors of `product`, largest first. Each prime, from the largest, goes to the smallest
/// factor so far. That is not always the most even split, but it is the one that Open MPI gives.
std::vector<int> factors_of(int product, std::size_t count) {
  std::vector<int> primes, factors(count, 1);
  for (int divisor = 2; divisor <= product / divisor; ++divisor) {
    for (; product % divisor == 0; product /= divisor) primes.push_back(divisor);
  }
  primes.push_back(product);
  for (; !primes.empty(); primes.pop_back()) *std::ranges::min_element(factors) *= primes.back();
  std::ranges::sort(factors, std::greater());
  return factors;
}

}  // namespace
}  // namespace gantry::mpi

using namespace gantry::mpi;

int MPI_Dims_create(int nnodes, int ndims, int dims[]) {
  return call(__func__, [&] {
    const std::span sizes = array_of(dims, ndims);
    const std::size_t open = std::ranges::count(sizes, 0);
    for (const int size : sizes) {
      require(size == 0 || (size > 0 && nnodes % size == 0), MPI_ERR_DIMS,
              "the given dimensions do not divide the number of ranks");
      if (size > 0) nnodes /= size;
    }
    require(open > 0 ? nnodes > 0 : nnodes == 1, MPI_ERR_DIMS,
            "the dimensions cannot make up the number of ranks");
    if (open == 0) return;
    for (const int factor : factors_of(nnodes, open)) *std::ranges::find(sizes, 0) = factor;
  });
}

int MPI_Cart_create(MPI_Comm old_comm, int ndims, const int dims[], const int periods[],
                    int /*reorder*/, MPI_Comm* comm_cart) {
  return call(__func__, old_comm, [&] {
    const auto parent = communicator(old_comm);
    std::vector<Axis> grid;
    int ranks = 1;
    for (const int size : array_of(dims, ndims)) {
      require(size > 0, MPI_ERR_DIMS, "a dimension is not positive");
      require(size <= parent->size() / ranks, MPI_ERR_ARG,
              "the grid has more ranks than the communicator");
      ranks *= size;
      grid.push_back({size, periods[grid.size()] != 0});
    }
    *comm_cart = derive(*parent, first_of(parent->group, ranks), std::move(grid));
  });
}

int MPI_Cart_sub(MPI_Comm comm, const int remain_dims[], MPI_Comm* new_comm) {
  return call(__func__, comm, [&] {
    const auto parent = communicator(comm);
    const auto& grid = grid_of(comm);
    std::vector<Axis> kept;
    int ranks = 1;
    for (std::size_t axis = 0; axis < grid.size(); ++axis) {
      if (remain_dims[axis] != 0) ranks *= kept.emplace_back(grid[axis]).size;
    }
    std::vector<int> members(ranks), coordinates = coordinates_of(grid, parent->rank);
    for (int rank = 0; rank < ranks; ++rank) {
      const std::vector<int> inner = coordinates_of(kept, rank);
      for (std::size_t axis = 0, next = 0; axis < grid.size(); ++axis) {
        if (remain_dims[axis] != 0) coordinates[axis] = inner[next++];
      }
      members[rank] = parent->group->in_world(rank_at(grid, coordinates.data()));
    }
    *new_comm = derive(*parent, std::make_shared<Group>(std::move(members)), std::move(kept));
  });
}

int MPI_Topo_test(MPI_Comm comm, int* status) {
  return call(__func__, comm,
              [&] { *status = communicator(comm)->grid ? MPI_CART : MPI_UNDEFINED; });
}

int MPI_Cartdim_get(MPI_Comm comm, int* ndims) {
  return call(__func__, comm, [&] { *ndims = static_cast<int>(grid_of(comm).size()); });
}

int MPI_Cart_get(MPI_Comm comm, int maxdims, int dims[], int periods[], int coords[]) {
  return call(__func__, comm, [&] {
    const auto& grid = grid_of(comm);
    const std::vector<int> coordinates = coordinates_of(grid, communicator(comm)->rank);
    for (int axis = 0; axis < maxdims && axis < std::ssize(grid); ++axis) {
      dims[axis] = grid[axis].size;
      periods[axis] = grid[axis].is_periodic;
      coords[axis] = coordinates[axis];
    }
  });
}

int MPI_Cart_rank(MPI_Comm comm, const int coords[], int* rank) {
  return call(__func__, comm, [&] {
    const int found = rank_at(grid_of(comm), coords);
    require(found != MPI_PROC_NULL, MPI_ERR_ARG, "a coordinate is outside the grid");
    *rank = found;
  });
}

int MPI_Cart_coords(MPI_Comm comm, int rank, int maxdims, int coords[]) {
  return call(__func__, comm, [&] {
    require(rank >= 0 && rank < communicator(comm)->size(), MPI_ERR_RANK,
            "the rank is not in the grid");
    const std::vector<int> coordinates = coordinates_of(grid_of(comm), rank);
    std::copy_n(coordinates.begin(), std::min<long>(maxdims, std::ssize(coordinates)), coords);
  });
}

int MPI_Cart_shift(MPI_Comm comm, int direction, int disp, int* rank_source, int* rank_dest) {
  return call(__func__, comm, [&] {
    const auto& grid = grid_of(comm);
    require(direction >= 0 && direction < std::ssize(grid), MPI_ERR_DIMS,
            "the grid has no such direction");
    const auto shifted = [&](int by) {
      std::vector<int> coordinates = coordinates_of(grid, communicator(comm)->rank);
      coordinates[direction] += by;
      return rank_at(grid, coordinates.data());
    };
    *rank_source = shifted(-disp);
    *rank_dest = shifted(disp);
  });
}
