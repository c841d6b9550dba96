#include "remote/mpi/library/collectives.h"

#include <bit>
#include <numeric>
#include <utility>

#include "remote/mpi/library/operations.h"
#include "remote/mpi/library/requests.h"

namespace gantry::mpi {
namespace {

/// The tags. Ranks that call different collectives then deadlock, and do not swap wrong data.
enum class Kind {
  barrier,
  broadcast,
  gather,
  scatter,
  allgather,
  alltoall,
  reduce,
  allreduce,
  scan
};

Buffer bytes_in(const Packed& packed) { return {packed.data(), std::ssize(packed), MPI_BYTE}; }

void copy(const Buffer& from, const Buffer& to) {
  require(from.bytes() <= to.bytes(), MPI_ERR_TRUNCATE, "the rank's own part does not fit");
  to.unpack(from.packed());
}

class Collective {
 public:
  Collective(const Communicator& comm, Kind kind)
      : rank(comm.rank), size(comm.size()), comm_(comm), tag_(static_cast<int>(kind)) {}
  Collective(MPI_Comm comm, Kind kind) : Collective(*communicator(comm), kind) {}

  bool is_root(int root) const {
    require(root >= 0 && root < size, MPI_ERR_ROOT, "the root is not in the communicator");
    return rank == root;
  }

  void send(int to, const Buffer& buffer) const {
    mpi::send({0, comm_.group->in_world(to), tag_, Purpose::collective, comm_.context}, buffer);
  }

  void receive(int from, const Buffer& buffer) const {
    const Wanted wanted{comm_.group->in_world(from), tag_, comm_.context, Purpose::collective};
    finish({.group = comm_.group, .receive = post(wanted, buffer)}, MPI_STATUS_IGNORE);
  }

  Packed receive(int from, std::size_t bytes) const {
    Packed packed(bytes);
    receive(from, bytes_in(packed));
    return packed;
  }

  /// Down a binomial tree.
  void broadcast(const Buffer& buffer, int root) const {
    const unsigned place = is_root(root) ? 0 : (rank - root + size) % size;
    int step = place == 0 ? std::bit_ceil<unsigned>(size) : 1 << std::countr_zero(place);
    if (place != 0) receive((rank - step + size) % size, buffer);
    while ((step /= 2) > 0) {
      if (static_cast<int>(place) + step < size) send((rank + step) % size, buffer);
    }
  }

  /// Gives rank 0 all the values combined in the order of their ranks. The brackets are those of
  /// recursive doubling, which Open MPI uses for a small MPI_Allreduce: the first ranks pair off
  /// until a power of two is left, and those form a balanced tree.
  template <class Combine>
  Packed reduce(Packed value, Combine combine) const {
    const auto absorb = [&](int from) {
      Packed right = receive(from, value.size());
      combine(value, right);
      value = std::move(right);
    };
    const auto hand_to = [&](int to) {
      send(to, bytes_in(value));
      return std::move(value);
    };
    const int leaves = std::bit_floor<unsigned>(size), pairs = size - leaves;
    const auto rank_of = [&](int leaf) { return leaf + std::min(leaf, pairs); };
    if (rank < 2 * pairs && rank % 2 == 1) return hand_to(rank - 1);
    if (rank < 2 * pairs) absorb(rank + 1);
    const int leaf = rank < 2 * pairs ? rank / 2 : rank - pairs;
    for (int step = 1; step < leaves; step *= 2) {
      if ((leaf & step) != 0) return hand_to(rank_of(leaf - step));
      absorb(rank_of(leaf + step));
    }
    return value;
  }

  Packed reduce(const void* items, MPI_Aint count, MPI_Datatype type, MPI_Op op) const {
    const Reduction reduction(op, type, count);
    return reduce(Buffer(items, count, type).packed(),
                  [&](const Packed& left, Packed& right) { reduction.apply(left, right); });
  }

  /// The root's own part is left to the caller, as it may be in place.
  void collect(const Parts& parts) const {
    for (int other = 0; other < size; ++other) {
      if (other != rank) receive(other, parts(other));
    }
  }

  void deal(const Parts& parts) const {
    for (int step = 1; step < size; ++step) send((rank + step) % size, parts((rank + step) % size));
  }

  const int rank, size;

 private:
  const Communicator& comm_;
  int tag_;
};

Parts equal_parts(const void* buffer, int count, MPI_Datatype type) {
  return [=](int rank) { return Buffer(buffer, count, type, MPI_Aint{rank} * count); };
}

Parts listed_parts(const void* buffer, const int* counts, const int* offsets, MPI_Datatype type) {
  return [=](int rank) {
    require(counts && offsets, MPI_ERR_ARG, "the counts or displacements are a null pointer");
    return Buffer(buffer, counts[rank], type, offsets[rank]);
  };
}

int gather(const char* name, const void* sendbuf, int count, MPI_Datatype type, const Parts& parts,
           int root, MPI_Comm comm) {
  return call(name, comm, [&] {
    const Collective all(comm, Kind::gather);
    if (!all.is_root(root)) return all.send(root, {sendbuf, count, type});
    if (sendbuf != MPI_IN_PLACE) copy({sendbuf, count, type}, parts(root));
    all.collect(parts);
  });
}

int scatter(const char* name, const Parts& parts, void* recvbuf, int count, MPI_Datatype type,
            int root, MPI_Comm comm) {
  return call(name, comm, [&] {
    const Collective all(comm, Kind::scatter);
    if (!all.is_root(root)) return all.receive(root, Buffer(recvbuf, count, type));
    all.deal(parts);
    if (recvbuf != MPI_IN_PLACE) copy(parts(root), {recvbuf, count, type});
  });
}

int allgather(const char* name, const void* sendbuf, int count, MPI_Datatype type,
              const Parts& parts, MPI_Comm comm) {
  return call(name, comm, [&] {
    const auto known = communicator(comm);
    allgather(*known, sendbuf == MPI_IN_PLACE ? parts(known->rank) : Buffer(sendbuf, count, type),
              parts);
  });
}

int alltoall(const char* name, const void* sendbuf, const Parts& out, const Parts& in,
             MPI_Comm comm) {
  return call(name, comm, [&] {
    const Collective all(comm, Kind::alltoall);
    // All has left before anything is received, so in place needs no copy.
    all.deal(sendbuf == MPI_IN_PLACE ? in : out);
    if (sendbuf != MPI_IN_PLACE) copy(out(all.rank), in(all.rank));
    all.collect(in);
  });
}

const void* input_of(const void* sendbuf, const void* recvbuf) {
  return sendbuf == MPI_IN_PLACE ? recvbuf : sendbuf;
}

void reduce_scatter(const void* sendbuf, void* recvbuf, std::span<const int> counts,
                    MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  const Collective all(comm, Kind::reduce);
  const Buffer result(recvbuf, counts[all.rank], type);
  const MPI_Aint total = std::accumulate(counts.begin(), counts.end(), MPI_Aint{0});
  const Packed whole = all.reduce(input_of(sendbuf, recvbuf), total, type, op);
  if (all.rank != 0) return all.receive(0, result);
  result.unpack(whole);
  MPI_Aint offset = result.bytes();
  for (int rank = 1; rank < all.size; ++rank) {
    const MPI_Aint bytes = counts[rank] * datatype(type)->size;
    all.send(rank, {whole.data(), bytes, MPI_BYTE, std::exchange(offset, offset + bytes)});
  }
}

/// Along a chain, as in Open MPI. A tree would send more, and ranks take turns on the cores anyway.
int scan(const char* name, bool includes_own, const void* sendbuf, void* recvbuf, int count,
         MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  return call(name, comm, [&] {
    const Collective all(comm, Kind::scan);
    const Reduction reduction(op, type, count);
    Packed through = Buffer(input_of(sendbuf, recvbuf), count, type).packed(), before;
    if (all.rank > 0) {
      before = all.receive(all.rank - 1, through.size());
      reduction.apply(before, through);
    }
    if (all.rank + 1 < all.size) all.send(all.rank + 1, bytes_in(through));
    if (includes_own || all.rank > 0) {
      Buffer(recvbuf, count, type).unpack(includes_own ? through : before);
    }
  });
}

}  // namespace

void allgather(const Communicator& comm, const Buffer& own, const Parts& parts) {
  const Collective all(comm, Kind::allgather);
  std::vector<std::size_t> offsets{0};
  for (int rank = 0; rank < all.size; ++rank)
    offsets.push_back(offsets.back() + parts(rank).bytes());
  Packed whole(offsets.back());
  const auto part = [&](int rank) {
    return Buffer(whole.data(), offsets[rank + 1] - offsets[rank], MPI_BYTE, offsets[rank]);
  };
  if (all.rank == 0) {
    copy(own, part(0));
    all.collect(part);
  } else {
    all.send(0, own);
  }
  all.broadcast(bytes_in(whole), 0);
  for (int rank = 0; rank < all.size; ++rank) {
    parts(rank).unpack(std::span(whole).subspan(offsets[rank]));
  }
}

}  // namespace gantry::mpi

using namespace gantry::mpi;

int MPI_Barrier(MPI_Comm comm) {
  return call(__func__, comm, [&] {
    const Collective all(comm, Kind::barrier);
    all.reduce({}, [](const Packed&, Packed&) {});
    all.broadcast({}, 0);
  });
}

int MPI_Bcast(void* buffer, int count, MPI_Datatype type, int root, MPI_Comm comm) {
  return call(__func__, comm, [&] {
    const Buffer items(buffer, count, type);
    Collective(comm, Kind::broadcast).broadcast(items, root);
  });
}

int MPI_Gather(const void* sendbuf, int sendcount, MPI_Datatype sendtype, void* recvbuf,
               int recvcount, MPI_Datatype recvtype, int root, MPI_Comm comm) {
  return gather(__func__, sendbuf, sendcount, sendtype, equal_parts(recvbuf, recvcount, recvtype),
                root, comm);
}

int MPI_Gatherv(const void* sendbuf, int sendcount, MPI_Datatype sendtype, void* recvbuf,
                const int recvcounts[], const int displs[], MPI_Datatype recvtype, int root,
                MPI_Comm comm) {
  return gather(__func__, sendbuf, sendcount, sendtype,
                listed_parts(recvbuf, recvcounts, displs, recvtype), root, comm);
}

int MPI_Scatter(const void* sendbuf, int sendcount, MPI_Datatype sendtype, void* recvbuf,
                int recvcount, MPI_Datatype recvtype, int root, MPI_Comm comm) {
  return scatter(__func__, equal_parts(sendbuf, sendcount, sendtype), recvbuf, recvcount, recvtype,
                 root, comm);
}

int MPI_Scatterv(const void* sendbuf, const int sendcounts[], const int displs[],
                 MPI_Datatype sendtype, void* recvbuf, int recvcount, MPI_Datatype recvtype,
                 int root, MPI_Comm comm) {
  return scatter(__func__, listed_parts(sendbuf, sendcounts, displs, sendtype), recvbuf, recvcount,
                 recvtype, root, comm);
}

int MPI_Allgather(const void* sendbuf, int sendcount, MPI_Datatype sendtype, void* recvbuf,
                  int recvcount, MPI_Datatype recvtype, MPI_Comm comm) {
  return allgather(__func__, sendbuf, sendcount, sendtype,
                   equal_parts(recvbuf, recvcount, recvtype), comm);
}

int MPI_Allgatherv(const void* sendbuf, int sendcount, MPI_Datatype sendtype, void* recvbuf,
                   const int recvcounts[], const int displs[], MPI_Datatype recvtype,
                   MPI_Comm comm) {
  return allgather(__func__, sendbuf, sendcount, sendtype,
                   listed_parts(recvbuf, recvcounts, displs, recvtype), comm);
}

int MPI_Alltoall(const void* sendbuf, int sendcount, MPI_Datatype sendtype, void* recvbuf,
                 int recvcount, MPI_Datatype recvtype, MPI_Comm comm) {
  return alltoall(__func__, sendbuf, equal_parts(sendbuf, sendcount, sendtype),
                  equal_parts(recvbuf, recvcount, recvtype), comm);
}

int MPI_Alltoallv(const void* sendbuf, const int sendcounts[], const int sdispls[],
                  MPI_Datatype sendtype, void* recvbuf, const int recvcounts[], const int rdispls[],
                  MPI_Datatype recvtype, MPI_Comm comm) {
  return alltoall(__func__, sendbuf, listed_parts(sendbuf, sendcounts, sdispls, sendtype),
                  listed_parts(recvbuf, recvcounts, rdispls, recvtype), comm);
}

int MPI_Reduce(const void* sendbuf, void* recvbuf, int count, MPI_Datatype type, MPI_Op op,
               int root, MPI_Comm comm) {
  return call(__func__, comm, [&] {
    const Collective all(comm, Kind::reduce);
    const bool is_root = all.is_root(root);
    const Packed value =
        all.reduce(is_root ? input_of(sendbuf, recvbuf) : sendbuf, count, type, op);
    if (all.rank == 0) {
      is_root ? Buffer(recvbuf, count, type).unpack(value) : all.send(root, bytes_in(value));
    } else if (is_root) {
      all.receive(0, Buffer(recvbuf, count, type));
    }
  });
}

int MPI_Allreduce(const void* sendbuf, void* recvbuf, int count, MPI_Datatype type, MPI_Op op,
                  MPI_Comm comm) {
  return call(__func__, comm, [&] {
    const Collective all(comm, Kind::allreduce);
    const Buffer result(recvbuf, count, type);
    const Packed value = all.reduce(input_of(sendbuf, recvbuf), count, type, op);
    if (all.rank == 0) result.unpack(value);
    all.broadcast(result, 0);
  });
}

int MPI_Reduce_scatter(const void* sendbuf, void* recvbuf, const int recvcounts[],
                       MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  return call(__func__, comm, [&] {
    reduce_scatter(sendbuf, recvbuf, array_of(recvcounts, communicator(comm)->size()), type, op,
                   comm);
  });
}

int MPI_Reduce_scatter_block(const void* sendbuf, void* recvbuf, int recvcount, MPI_Datatype type,
                             MPI_Op op, MPI_Comm comm) {
  return call(__func__, comm, [&] {
    const std::vector counts(communicator(comm)->size(), recvcount);
    reduce_scatter(sendbuf, recvbuf, counts, type, op, comm);
  });
}

int MPI_Scan(const void* sendbuf, void* recvbuf, int count, MPI_Datatype type, MPI_Op op,
             MPI_Comm comm) {
  return scan(__func__, true, sendbuf, recvbuf, count, type, op, comm);
}

int MPI_Exscan(const void* sendbuf, void* recvbuf, int count, MPI_Datatype type, MPI_Op op,
               MPI_Comm comm) {
  return scan(__func__, false, sendbuf, recvbuf, count, type, op, comm);
}
