#include "remote/mpi/library/communicators.h"

#include <algorithm>
#include <utility>

#include "remote/mpi/library/collectives.h"

GANTRY_MPI_OBJECT(communicator, 512) ompi_mpi_comm_world, ompi_mpi_comm_self, ompi_mpi_comm_null;

namespace gantry::mpi {
namespace {

std::shared_ptr<const Group> alone() { return std::make_shared<Group>(std::vector{world_rank()}); }

struct Communicators : Handles<MPI_Comm, Communicator> {
  Communicators() {
    predefine(MPI_COMM_WORLD,
              std::make_shared<Communicator>(std::make_shared<Group>(world_size()), world_rank(), 0,
                                             MPI_ERRORS_ARE_FATAL, "MPI_COMM_WORLD"));
    predefine(MPI_COMM_SELF,
              std::make_shared<Communicator>(alone(), 0, 1, MPI_ERRORS_ARE_FATAL, "MPI_COMM_SELF"));
  }

  /// By Fortran's number, which for the predefined ones is Open MPI's.
  std::vector<MPI_Comm> numbered{MPI_COMM_WORLD, MPI_COMM_SELF, MPI_COMM_NULL};
  /// How often MPI_Comm_create_group has had each parent, tag and group.
  std::unordered_map<std::uint64_t, std::uint64_t> created;
};

/// The output function of SplitMix64 (Steele, Lea and Flood 2014).
std::uint64_t scramble(std::uint64_t bits) {
  bits += 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

std::uint64_t mix(std::uint64_t context, std::uint64_t number) {
  return scramble(scramble(context) ^ number);
}

MPI_Comm make(const Communicator& parent, std::uint64_t context,
              std::shared_ptr<const Group> group) {
  const int rank = group->rank_of(world_rank());
  if (rank == MPI_UNDEFINED) return MPI_COMM_NULL;
  return the<Communicators>().add(
      std::make_shared<Communicator>(std::move(group), rank, context, parent.handler));
}

MPI_Comm split(Communicator& parent, int color, int key) {
  require(color >= 0 || color == MPI_UNDEFINED, MPI_ERR_ARG, "the color is negative");
  const std::array own{color, key};
  std::vector<std::array<int, 2>> all(parent.size());
  allgather(parent, Buffer(own.data(), 2, MPI_INT),
            [&](int rank) { return Buffer(all[rank].data(), 2, MPI_INT); });
  std::vector<int> members;
  for (int rank = 0; rank < parent.size(); ++rank) {
    if (color != MPI_UNDEFINED && all[rank][0] == color) members.push_back(rank);
  }
  std::ranges::sort(members, {}, [&](int rank) { return std::pair(all[rank][1], rank); });
  for (int& member : members) member = parent.group->in_world(member);
  return derive(parent, std::make_shared<Group>(std::move(members)));
}

}  // namespace

bool is_communicator(MPI_Comm handle) { return the<Communicators>().find(handle) != nullptr; }

std::shared_ptr<Communicator> communicator(MPI_Comm handle) {
  auto found = the<Communicators>().find(handle);
  require(found != nullptr, MPI_ERR_COMM, "the communicator is null or freed");
  return found;
}

MPI_Comm derive(Communicator& parent, std::shared_ptr<const Group> group,
                std::optional<std::vector<Axis>> grid) {
  MPI_Comm child = make(parent, mix(parent.context, parent.children++), std::move(group));
  if (child != MPI_COMM_NULL) communicator(child)->grid = std::move(grid);
  return child;
}

}  // namespace gantry::mpi

using namespace gantry::mpi;

int MPI_Comm_rank(MPI_Comm comm, int* rank) {
  return call(__func__, comm, [&] { *rank = communicator(comm)->rank; });
}

int MPI_Comm_size(MPI_Comm comm, int* size) {
  return call(__func__, comm, [&] { *size = communicator(comm)->size(); });
}

int MPI_Comm_group(MPI_Comm comm, MPI_Group* group) {
  return call(__func__, comm, [&] { *group = handle_of(*communicator(comm)->group); });
}

int MPI_Comm_compare(MPI_Comm comm1, MPI_Comm comm2, int* result) {
  return call(__func__, comm1, [&] {
    *result = communicator(comm1)->group->compare(*communicator(comm2)->group);
    if (*result == MPI_IDENT && comm1 != comm2) *result = MPI_CONGRUENT;
  });
}

int MPI_Comm_dup(MPI_Comm comm, MPI_Comm* newcomm) {
  return call(__func__, comm, [&] {
    const auto parent = communicator(comm);
    *newcomm = derive(*parent, parent->group, parent->grid);
    copy_attributes(comm, *newcomm);
  });
}

int MPI_Comm_split(MPI_Comm comm, int color, int key, MPI_Comm* newcomm) {
  return call(__func__, comm, [&] { *newcomm = split(*communicator(comm), color, key); });
}

int MPI_Comm_split_type(MPI_Comm comm, int split_type, int /*key*/, MPI_Info /*info*/,
                        MPI_Comm* newcomm) {
  // A rank can move, so it cannot count on sharing a machine with any other.
  return call(__func__, comm, [&] {
    *newcomm = derive(*communicator(comm),
                      split_type == MPI_UNDEFINED ? group_of(MPI_GROUP_EMPTY) : alone());
  });
}

int MPI_Comm_create(MPI_Comm comm, MPI_Group group, MPI_Comm* newcomm) {
  return call(__func__, comm, [&] { *newcomm = derive(*communicator(comm), group_of(group)); });
}

int MPI_Comm_create_group(MPI_Comm comm, MPI_Group group, int tag, MPI_Comm* newcomm) {
  return call(__func__, comm, [&] {
    const auto parent = communicator(comm);
    const auto members = group_of(group);
    // Only the members call it, so the parent's count of children must not change.
    std::uint64_t key = mix(~parent->context, tag);
    for (int rank = 0; rank < members->size(); ++rank) key = mix(key, members->in_world(rank));
    *newcomm = make(*parent, mix(~key, the<Communicators>().created[key]++), members);
  });
}

int MPI_Comm_free(MPI_Comm* comm) {
  return call(__func__, *comm, [&] {
    require(*comm != MPI_COMM_WORLD && *comm != MPI_COMM_SELF, MPI_ERR_COMM,
            "the communicator is predefined");
    delete_attributes(*comm);
    the<Communicators>().remove(std::exchange(*comm, MPI_COMM_NULL));
  });
}

int MPI_Comm_test_inter(MPI_Comm comm, int* flag) {
  return call(__func__, comm, [&] {
    communicator(comm);
    *flag = 0;
  });
}

int MPI_Comm_get_parent(MPI_Comm* parent) {
  return call(__func__, [&] { *parent = MPI_COMM_NULL; });
}

int MPI_Comm_get_name(MPI_Comm comm, char* comm_name, int* resultlen) {
  return call(__func__, comm, [&] {
    give_text(communicator(comm)->name, MPI_MAX_OBJECT_NAME, comm_name, resultlen);
  });
}

int MPI_Comm_set_name(MPI_Comm comm, const char* comm_name) {
  return call(__func__, comm, [&] { communicator(comm)->name = comm_name; });
}

MPI_Fint MPI_Comm_c2f(MPI_Comm comm) {
  const Entry entry(__func__);
  auto& numbered = the<Communicators>().numbered;
  const auto number = std::ranges::find(numbered, comm) - numbered.begin();
  if (number == std::ssize(numbered)) numbered.push_back(comm);
  return static_cast<MPI_Fint>(number);
}

MPI_Comm MPI_Comm_f2c(MPI_Fint comm) {
  const Entry entry(__func__);
  const auto& numbered = the<Communicators>().numbered;
  return comm >= 0 && comm < std::ssize(numbered) ? numbered[comm] : nullptr;
}
