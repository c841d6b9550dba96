// Attributes of communicators.
#include <algorithm>
#include <climits>

#include "remote/mpi/library/communicators.h"

namespace gantry::mpi {
namespace {

struct Key {
  MPI_Comm_copy_attr_function* copy = nullptr;
  MPI_Comm_delete_attr_function* remove = nullptr;
  void* state = nullptr;
};
using Keys = std::vector<Key>;

/// The numbers below are the predefined keys of mpi.h.
constexpr int kFirstKey = IMPI_HOST_COLOR + 1;

Key key_of(int number) {
  require(number >= kFirstKey && number - kFirstKey < std::ssize(the<Keys>()), MPI_ERR_KEYVAL,
          "the key is not one from MPI_Comm_create_keyval");
  return the<Keys>()[number - kFirstKey];
}

int* predefined_attribute(int key) {
  static_assert(MPI_TAG_UB == 0 && MPI_UNIVERSE_SIZE == 6);
  // MPI_TAG_UB, MPI_HOST, MPI_IO, MPI_WTIME_IS_GLOBAL, MPI_APPNUM, MPI_LASTUSEDCODE, and that.
  static std::array values{INT_MAX, MPI_PROC_NULL,    MPI_ANY_SOURCE, 0,
                           0,       MPI_ERR_LASTCODE, world_size()};
  return key >= 0 && key < std::ssize(values) ? &values[key] : nullptr;
}

void delete_attribute(MPI_Comm comm, int number) {
  const Key key = key_of(number);
  auto& attributes = communicator(comm)->attributes;
  const auto found = std::ranges::find(attributes, number, &Communicator::Attribute::key);
  if (found == attributes.end()) return;
  const int code = key.remove ? key.remove(comm, number, found->value, key.state) : MPI_SUCCESS;
  require(code == MPI_SUCCESS, code, "an attribute's delete function failed");
  std::erase_if(attributes, [&](const auto& attribute) { return attribute.key == number; });
}

}  // namespace

void copy_attributes(MPI_Comm from, MPI_Comm to) {
  for (const auto& [number, value] : std::vector(communicator(from)->attributes)) {
    const Key key = key_of(number);
    void* copy = nullptr;
    int keeps = 0;
    const int code =
        key.copy ? key.copy(from, number, key.state, value, static_cast<void*>(&copy), &keeps)
                 : MPI_SUCCESS;
    require(code == MPI_SUCCESS, code, "an attribute's copy function failed");
    if (keeps != 0) communicator(to)->attributes.push_back({number, copy});
  }
}

void delete_attributes(MPI_Comm comm) {
  const auto owner = communicator(comm);
  while (!owner->attributes.empty()) delete_attribute(comm, owner->attributes.back().key);
}

}  // namespace gantry::mpi

using namespace gantry::mpi;

int MPI_Comm_create_keyval(MPI_Comm_copy_attr_function* comm_copy_attr_fn,
                           MPI_Comm_delete_attr_function* comm_delete_attr_fn, int* comm_keyval,
                           void* extra_state) {
  return call(__func__, [&] {
    *comm_keyval = kFirstKey + static_cast<int>(the<Keys>().size());
    the<Keys>().push_back({comm_copy_attr_fn, comm_delete_attr_fn, extra_state});
  });
}

int MPI_Comm_free_keyval(int* comm_keyval) {
  return call(__func__, [&] {
    key_of(*comm_keyval);
    *comm_keyval = MPI_KEYVAL_INVALID;
  });
}

int MPI_Comm_set_attr(MPI_Comm comm, int comm_keyval, void* attribute_val) {
  return call(__func__, comm, [&] {
    delete_attribute(comm, comm_keyval);
    communicator(comm)->attributes.push_back({comm_keyval, attribute_val});
  });
}

int MPI_Comm_get_attr(MPI_Comm comm, int comm_keyval, void* attribute_val, int* flag) {
  return call(__func__, comm, [&] {
    const auto& attributes = communicator(comm)->attributes;
    const auto found = std::ranges::find(attributes, comm_keyval, &Communicator::Attribute::key);
    int* predefined = predefined_attribute(comm_keyval);
    if (predefined == nullptr) key_of(comm_keyval);
    *flag = predefined != nullptr || found != attributes.end();
    if (*flag != 0) *static_cast<void**>(attribute_val) = predefined ? predefined : found->value;
  });
}

int MPI_Comm_delete_attr(MPI_Comm comm, int comm_keyval) {
  return call(__func__, comm, [&] { delete_attribute(comm, comm_keyval); });
}

int MPI_COMM_NULL_COPY_FN(MPI_Comm, int, void*, void*, void*, int* flag) {
  *flag = 0;
  return MPI_SUCCESS;
}

int MPI_COMM_DUP_FN(MPI_Comm, int, void*, void* attribute_val_in, void* attribute_val_out,
                    int* flag) {
  *static_cast<void**>(attribute_val_out) = attribute_val_in;
  *flag = 1;
  return MPI_SUCCESS;
}

int MPI_COMM_NULL_DELETE_FN(MPI_Comm, int, void*, void*) { return MPI_SUCCESS; }
