// Datatypes. A message is the bytes of its items with no gaps: all ranks have one architecture.
#pragma once

#include <cstddef>
#include <vector>

#include "remote/mpi/library/call.h"

namespace gantry::mpi {

/// Sets `inout` to `in` and `inout` combined by a predefined operation. False if that operation is
/// not defined for the type.
using Combine = bool (*)(MPI_Op op, const void* in, void* inout, std::size_t count);

struct Type {
  struct Block {
    MPI_Aint offset = 0, bytes = 0;
  };
  /// So many basic elements of one size.
  struct Run {
    MPI_Aint bytes = 0, count = 0;
    bool is_padded = false;  ///< They are long doubles, whose last bytes hold whatever was there.
  };

  std::vector<Block> blocks{};
  std::vector<Run> signature{};  ///< An item is this, a whole number of times.
  MPI_Aint size = 0;
  MPI_Aint lower = 0, upper = 0;
  MPI_Aint true_lower = 0, true_upper = 0;
  MPI_Aint alignment = 1;
  bool is_resized = false;  ///< Its bounds outrank those of unresized types beside it.
  bool is_committed = false;
  Combine combine = nullptr;
  std::string name{};

  MPI_Aint extent() const { return upper - lower; }
  /// Whether items follow each other with no gap.
  bool is_dense() const { return blocks.size() == 1 && size == extent(); }
  bool has_padding() const;
  /// Of whole packed items, so that equal values are equal bytes when a rerun is checked.
  void clear_padding(std::span<std::byte> packed) const;
};

using Types = Handles<MPI_Datatype, Type>;

std::shared_ptr<Type> datatype(MPI_Datatype handle);

/// Null if the handle is not predefined.
std::shared_ptr<Type> predefined_type(MPI_Datatype handle);

using Packed = std::vector<std::byte>;

/// Items in the program's memory.
class Buffer {
 public:
  Buffer() = default;
  /// Starts `skipped` items after `address`.
  Buffer(const void* address, MPI_Aint count, MPI_Datatype type, MPI_Aint skipped = 0);

  std::size_t bytes() const { return type_ ? count_ * type_->size : 0; }
  /// Where all the bytes are, or null if they have gaps.
  std::byte* dense() const;
  bool has_padding() const { return type_ && type_->has_padding(); }

  void pack(std::byte* into) const;
  Packed packed() const;
  /// Fills as much as `from` is enough for.
  void unpack(std::span<const std::byte> from) const;

 private:
  template <class Visit>
  void for_blocks(std::size_t bytes, Visit visit) const;
  std::byte* at(MPI_Aint offset) const;

  MPI_Aint address_ = 0;  ///< A number, since MPI_BOTTOM is a null pointer.
  MPI_Aint count_ = 0;
  std::shared_ptr<const Type> type_;
};

}  // namespace gantry::mpi
