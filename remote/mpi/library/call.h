// What every MPI call shares: handles, errors and the lock.
#pragma once

#include <mpi.h>

#include <memory>
#include <span>
#include <string>
#include <unordered_map>

#include "remote/mpi/library/link.h"

/// Defines one of the objects whose addresses are Open MPI's predefined handles. A program may hold
/// its own copy, of exactly this size, so only the address has a meaning.
#define GANTRY_MPI_OBJECT(kind, bytes) \
  struct ompi_predefined_##kind##_t {  \
    alignas(32) char space[bytes];     \
  }

namespace gantry::mpi {

/// Goes to the communicator's error handler.
struct Failure {
  int code = MPI_ERR_OTHER;
  std::string cause;
};

inline void require(bool holds, int code, const char* cause) {
  if (!holds) throw Failure{code, cause};
}

/// An array argument.
template <class Item>
std::span<Item> array_of(Item* items, int count) {
  require(count >= 0, MPI_ERR_COUNT, "a count is negative");
  require(items != nullptr || count == 0, MPI_ERR_ARG, "an array is a null pointer");
  return {items, static_cast<std::size_t>(count)};
}

/// The one of its type. It is never destroyed, since programs call MPI from their own destructors.
template <class State>
State& the() {
  static State& state = *new State;
  return state;
}

/// The objects of one kind that the program has handles to.
template <class Handle, class Object>
class Handles {
 public:
  Handle add(std::shared_ptr<Object> object) {
    auto handle = reinterpret_cast<Handle>(object.get());
    objects_[handle] = std::move(object);
    return handle;
  }
  void predefine(Handle handle, std::shared_ptr<Object> object) {
    objects_[handle] = std::move(object);
  }
  std::shared_ptr<Object> find(Handle handle) const {
    const auto found = objects_.find(handle);
    return found == objects_.end() ? nullptr : found->second;
  }
  /// False for a predefined handle, which stays.
  bool remove(Handle handle) {
    return reinterpret_cast<Handle>(find(handle).get()) == handle && objects_.erase(handle) > 0;
  }

 private:
  std::unordered_map<Handle, std::shared_ptr<Object>> objects_;
};

enum class Phase { before, running, after };
extern Phase phase;

/// Holds the library's lock, and names the call.
class Entry {
 public:
  explicit Entry(const char* name);
  ~Entry();
  Entry(const Entry&) = delete;
  Entry& operator=(const Entry&) = delete;

 private:
  const char* outer_;
};

void require_running();

/// Stops the run, or gives the code, as the communicator's error handler says.
int handle(const Failure& failure, MPI_Comm comm);

/// The body of an MPI call. Errors go to the handler of `comm`.
template <class Body>
int call(const char* name, MPI_Comm comm, Body body) {
  const Entry entry(name);
  require_running();
  try {
    body();
    return MPI_SUCCESS;
  } catch (const Failure& failure) {
    return handle(failure, comm);
  } catch (const std::bad_alloc&) {
    return handle({MPI_ERR_NO_MEM, "there is not enough memory"}, comm);
  }
}

template <class Body>
int call(const char* name, Body body) {
  return call(name, MPI_COMM_WORLD, body);
}

/// Writes a string result, which the program gave `room` bytes for.
void give_text(std::string_view text, std::size_t room, char* into, int* length);

}  // namespace gantry::mpi
