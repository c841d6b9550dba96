#include "remote/mpi/library/groups.h"

#include <algorithm>
#include <numeric>
#include <utility>

GANTRY_MPI_OBJECT(group, 256) ompi_mpi_group_null, ompi_mpi_group_empty;

namespace gantry::mpi {
namespace {

struct Groups : Handles<MPI_Group, Group> {
  Groups() { predefine(MPI_GROUP_EMPTY, std::make_shared<Group>(0)); }
};

void require_rank(const Group& group, int rank) {
  require(rank >= 0 && rank < group.size(), MPI_ERR_RANK, "a rank is not in the group");
}

/// Those of `from` that are in `other`, or that are not.
std::vector<int> members(const Group& from, const Group& other, bool are_in_other) {
  std::vector<int> result;
  for (int rank = 0; rank < from.size(); ++rank) {
    const int member = from.in_world(rank);
    if ((other.rank_of(member) != MPI_UNDEFINED) == are_in_other) result.push_back(member);
  }
  return result;
}

Group including(const Group& from, std::span<const int> ranks) {
  std::vector<int> result;
  for (const int rank : ranks) {
    require_rank(from, rank);
    result.push_back(from.in_world(rank));
  }
  return Group(std::move(result));
}

Group excluding(const Group& from, std::span<const int> ranks) {
  return Group(members(from, including(from, ranks), false));
}

std::vector<int> ranks_in(const Group& from, std::span<int[3]> ranges) {
  std::vector<int> ranks;
  for (const auto& [first, last, stride] : ranges) {
    require(stride != 0, MPI_ERR_ARG, "a range has a stride of 0");
    for (long rank = first; stride > 0 ? rank <= last : rank >= last; rank += stride) {
      require_rank(from, static_cast<int>(rank));
      ranks.push_back(static_cast<int>(rank));
    }
  }
  return ranks;
}

}  // namespace

Group::Group(std::vector<int> members)
    : size_(static_cast<int>(members.size())), members_(std::move(members)), sorted_(size_) {
  const auto member = [&](int rank) { return members_[rank]; };
  std::iota(sorted_.begin(), sorted_.end(), 0);
  std::ranges::sort(sorted_, {}, member);
  require(std::ranges::adjacent_find(sorted_, {}, member) == sorted_.end(), MPI_ERR_RANK,
          "a rank is named twice");
}

int Group::rank_of(int world_rank) const {
  if (members_.empty()) return world_rank < size_ ? world_rank : MPI_UNDEFINED;
  const auto found =
      std::ranges::lower_bound(sorted_, world_rank, {}, [&](int rank) { return members_[rank]; });
  return found != sorted_.end() && members_[*found] == world_rank ? *found : MPI_UNDEFINED;
}

int Group::compare(const Group& other) const {
  if (size_ != other.size_) return MPI_UNEQUAL;
  int result = MPI_IDENT;
  for (int rank = 0; rank < size_; ++rank) {
    const int there = other.rank_of(in_world(rank));
    if (there == MPI_UNDEFINED) return MPI_UNEQUAL;
    if (there != rank) result = MPI_SIMILAR;
  }
  return result;
}

std::shared_ptr<const Group> group_of(MPI_Group handle) {
  auto found = the<Groups>().find(handle);
  require(found != nullptr, MPI_ERR_GROUP, "the group is null or freed");
  return found;
}

MPI_Group handle_of(Group group) {
  if (group.size() == 0) return MPI_GROUP_EMPTY;
  return the<Groups>().add(std::make_shared<Group>(std::move(group)));
}

}  // namespace gantry::mpi

using namespace gantry::mpi;

int MPI_Group_size(MPI_Group group, int* size) {
  return call(__func__, [&] { *size = group_of(group)->size(); });
}

int MPI_Group_rank(MPI_Group group, int* rank) {
  return call(__func__, [&] { *rank = group_of(group)->rank_of(world_rank()); });
}

int MPI_Group_translate_ranks(MPI_Group group1, int n, const int ranks1[], MPI_Group group2,
                              int ranks2[]) {
  return call(__func__, [&] {
    const auto from = group_of(group1), to = group_of(group2);
    std::ranges::transform(array_of(ranks1, n), ranks2, [&](int rank) {
      if (rank == MPI_PROC_NULL) return rank;
      require_rank(*from, rank);
      return to->rank_of(from->in_world(rank));
    });
  });
}

int MPI_Group_compare(MPI_Group group1, MPI_Group group2, int* result) {
  return call(__func__, [&] { *result = group_of(group1)->compare(*group_of(group2)); });
}

int MPI_Group_incl(MPI_Group group, int n, const int ranks[], MPI_Group* newgroup) {
  return call(__func__,
              [&] { *newgroup = handle_of(including(*group_of(group), array_of(ranks, n))); });
}

int MPI_Group_excl(MPI_Group group, int n, const int ranks[], MPI_Group* newgroup) {
  return call(__func__,
              [&] { *newgroup = handle_of(excluding(*group_of(group), array_of(ranks, n))); });
}

int MPI_Group_range_incl(MPI_Group group, int n, int ranges[][3], MPI_Group* newgroup) {
  return call(__func__, [&] {
    const auto from = group_of(group);
    *newgroup = handle_of(including(*from, ranks_in(*from, array_of(ranges, n))));
  });
}

int MPI_Group_range_excl(MPI_Group group, int n, int ranges[][3], MPI_Group* newgroup) {
  return call(__func__, [&] {
    const auto from = group_of(group);
    *newgroup = handle_of(excluding(*from, ranks_in(*from, array_of(ranges, n))));
  });
}

int MPI_Group_union(MPI_Group group1, MPI_Group group2, MPI_Group* newgroup) {
  return call(__func__, [&] {
    const auto first = group_of(group1);
    std::vector<int> all = members(*first, *first, true);
    for (const int member : members(*group_of(group2), *first, false)) all.push_back(member);
    *newgroup = handle_of(Group(std::move(all)));
  });
}

int MPI_Group_intersection(MPI_Group group1, MPI_Group group2, MPI_Group* newgroup) {
  return call(__func__, [&] {
    *newgroup = handle_of(Group(members(*group_of(group1), *group_of(group2), true)));
  });
}

int MPI_Group_difference(MPI_Group group1, MPI_Group group2, MPI_Group* newgroup) {
  return call(__func__, [&] {
    *newgroup = handle_of(Group(members(*group_of(group1), *group_of(group2), false)));
  });
}

int MPI_Group_free(MPI_Group* group) {
  return call(__func__, [&] {
    group_of(*group);
    the<Groups>().remove(std::exchange(*group, MPI_GROUP_NULL));
  });
}
