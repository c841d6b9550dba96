#include "remote/mpi/library/types.h"

#include <algorithm>
#include <climits>
#include <cstring>
#include <utility>

namespace gantry::mpi {
namespace {

/// Lays a new type out from runs of older ones, by section 4.1 of the MPI 3.1 standard.
class Layout {
 public:
  /// `count` items of `old`, one extent apart, from the byte `offset`.
  void add(const Type& old, MPI_Aint offset, MPI_Aint count) {
    require(count >= 0, MPI_ERR_ARG, "a block's length is negative");
    if (count == 0 || (old.size == 0 && !old.is_resized)) return;
    widen(old, offset + std::min<MPI_Aint>(0, (count - 1) * old.extent()),
          offset + std::max<MPI_Aint>(0, (count - 1) * old.extent()));
    type_.size += count * old.size;
    if (old.is_dense()) return add_block({offset + old.blocks[0].offset, count * old.size});
    for (MPI_Aint item = 0; item < count; ++item) {
      for (const auto& block : old.blocks) {
        add_block({offset + item * old.extent() + block.offset, block.bytes});
      }
    }
  }

  Type finish(std::vector<Type::Run> signature) {
    type_.signature = std::move(signature);
    if (const MPI_Aint over = type_.extent() % type_.alignment; over != 0 && !type_.is_resized) {
      type_.upper += type_.alignment - over;
    }
    return std::move(type_);
  }

 private:
  /// For items from the offset `first` to the offset `last`.
  void widen(const Type& old, MPI_Aint first, MPI_Aint last) {
    const auto cover = [&](MPI_Aint Type::* lower, MPI_Aint Type::* upper, bool is_first) {
      type_.*lower = std::min(is_first ? LONG_MAX : type_.*lower, first + old.*lower);
      type_.*upper = std::max(is_first ? LONG_MIN : type_.*upper, last + old.*upper);
    };
    if (old.is_resized || !type_.is_resized) {
      cover(&Type::lower, &Type::upper, old.is_resized ? !type_.is_resized : type_.size == 0);
    }
    if (old.size > 0) cover(&Type::true_lower, &Type::true_upper, type_.size == 0);
    type_.is_resized |= old.is_resized;
    type_.alignment = std::max(type_.alignment, old.alignment);
  }

  void add_block(Type::Block block) {
    auto& blocks = type_.blocks;
    if (!blocks.empty() && blocks.back().offset + blocks.back().bytes == block.offset) {
      blocks.back().bytes += block.bytes;
    } else {
      blocks.push_back(block);
    }
  }

  Type type_;
};

MPI_Datatype publish(Type type) {
  return the<Types>().add(std::make_shared<Type>(std::move(type)));
}

/// A type of `count` blocks of `old`. `place` gives each one's offset in bytes, and its length.
template <class Place>
Type blocks_of(const Type& old, int count, Place place) {
  require(count >= 0, MPI_ERR_COUNT, "the count is negative");
  Layout layout;
  for (MPI_Aint block = 0; block < count; ++block) {
    const auto [offset, length] = place(block);
    layout.add(old, offset, length);
  }
  return layout.finish(old.signature);
}

/// The body of a constructor. `place` also gets the extent of `oldtype`.
template <class Place>
int derive(const char* name, int count, MPI_Datatype oldtype, MPI_Datatype* newtype, Place place) {
  return call(name, [&] {
    const auto old = datatype(oldtype);
    *newtype = publish(blocks_of(*old, count, [&](MPI_Aint i) { return place(i, old->extent()); }));
  });
}

Type resized(Type type, MPI_Aint lower, MPI_Aint extent) {
  type.lower = lower;
  type.upper = lower + extent;
  type.is_resized = true;
  type.is_committed = false;
  type.combine = nullptr;
  type.name.clear();
  return type;
}

MPI_Aint bytes_of(std::span<const Type::Run> signature) {
  MPI_Aint bytes = 0;
  for (const auto& run : signature) bytes += run.bytes * run.count;
  return bytes;
}

void extend(std::vector<Type::Run>& signature, const Type& type, MPI_Aint count) {
  if (type.size == 0) return;
  const MPI_Aint repeats = count * type.size / bytes_of(type.signature);
  if (type.signature.size() == 1) {
    signature.emplace_back(type.signature[0]).count *= repeats;
    return;
  }
  for (MPI_Aint i = 0; i < repeats; ++i) {
    signature.insert(signature.end(), type.signature.begin(), type.signature.end());
  }
}

int int_or_undefined(MPI_Aint number) {
  return number > INT_MAX ? MPI_UNDEFINED : static_cast<int>(number);
}

}  // namespace

bool Type::has_padding() const { return std::ranges::any_of(signature, &Run::is_padded); }

void Type::clear_padding(std::span<std::byte> packed) const {
  constexpr std::size_t kWhole = sizeof(long double), kUsed = 10;  // The x87's 80 bits.
  if (!has_padding()) return;
  for (std::size_t at = 0; at < packed.size();) {
    for (const Run& run : signature) {
      const std::size_t end = at + run.bytes * run.count;
      for (; run.is_padded && at < end; at += kWhole) {
        std::memset(&packed[at + kUsed], 0, kWhole - kUsed);
      }
      at = end;
    }
  }
}

std::shared_ptr<Type> datatype(MPI_Datatype handle) {
  if (auto known = the<Types>().find(handle)) return known;
  auto type = predefined_type(handle);
  require(type != nullptr, MPI_ERR_TYPE, "the datatype is null, freed or not covered");
  the<Types>().predefine(handle, type);
  return type;
}

Buffer::Buffer(const void* address, MPI_Aint count, MPI_Datatype type, MPI_Aint skipped)
    : count_(count), type_(datatype(type)) {
  require(count >= 0, MPI_ERR_COUNT, "a count is negative");
  require(type_->is_committed, MPI_ERR_TYPE, "the datatype has not been through MPI_Type_commit");
  require(address != MPI_IN_PLACE, MPI_ERR_ARG, "MPI_IN_PLACE is not allowed for this buffer");
  require(address != nullptr || bytes() == 0 || type_->true_lower != 0, MPI_ERR_BUFFER,
          "the buffer is a null pointer");
  address_ = reinterpret_cast<MPI_Aint>(address) + skipped * type_->extent();
}

std::byte* Buffer::at(MPI_Aint offset) const {
  return reinterpret_cast<std::byte*>(address_ + offset);  // NOLINT(performance-no-int-to-ptr)
}

std::byte* Buffer::dense() const {
  return type_ && type_->is_dense() ? at(type_->blocks[0].offset) : nullptr;
}

template <class Visit>
void Buffer::for_blocks(std::size_t bytes, Visit visit) const {
  if (bytes > 0 && dense()) return visit(dense(), 0, bytes);
  std::size_t done = 0;
  for (MPI_Aint item = 0; done < bytes; item += type_->extent()) {
    for (const auto& block : type_->blocks) {
      const std::size_t length = std::min<std::size_t>(block.bytes, bytes - done);
      visit(at(item + block.offset), done, length);
      done += length;
    }
  }
}

void Buffer::pack(std::byte* into) const {
  for_blocks(bytes(), [&](const std::byte* block, std::size_t done, std::size_t length) {
    std::memcpy(into + done, block, length);
  });
  if (type_) type_->clear_padding({into, bytes()});
}

Packed Buffer::packed() const {
  Packed result(bytes());
  pack(result.data());
  return result;
}

void Buffer::unpack(std::span<const std::byte> from) const {
  for_blocks(std::min(bytes(), from.size()),
             [&](std::byte* block, std::size_t done, std::size_t length) {
               std::memcpy(block, from.data() + done, length);
             });
}

}  // namespace gantry::mpi

using namespace gantry::mpi;

int MPI_Type_contiguous(int count, MPI_Datatype oldtype, MPI_Datatype* newtype) {
  return derive(__func__, std::min(count, 1), oldtype, newtype,
                [&](MPI_Aint, MPI_Aint) { return std::pair(0, count); });
}

int MPI_Type_vector(int count, int blocklength, int stride, MPI_Datatype oldtype,
                    MPI_Datatype* newtype) {
  return derive(__func__, count, oldtype, newtype, [&](MPI_Aint i, MPI_Aint extent) {
    return std::pair(i * stride * extent, blocklength);
  });
}

int MPI_Type_create_hvector(int count, int blocklength, MPI_Aint stride, MPI_Datatype oldtype,
                            MPI_Datatype* newtype) {
  return derive(__func__, count, oldtype, newtype,
                [&](MPI_Aint i, MPI_Aint) { return std::pair(i * stride, blocklength); });
}

int MPI_Type_indexed(int count, const int blocklengths[], const int displacements[],
                     MPI_Datatype oldtype, MPI_Datatype* newtype) {
  return derive(__func__, count, oldtype, newtype, [&](MPI_Aint i, MPI_Aint extent) {
    return std::pair(displacements[i] * extent, blocklengths[i]);
  });
}

int MPI_Type_create_hindexed(int count, const int blocklengths[], const MPI_Aint displacements[],
                             MPI_Datatype oldtype, MPI_Datatype* newtype) {
  return derive(__func__, count, oldtype, newtype,
                [&](MPI_Aint i, MPI_Aint) { return std::pair(displacements[i], blocklengths[i]); });
}

int MPI_Type_create_indexed_block(int count, int blocklength, const int displacements[],
                                  MPI_Datatype oldtype, MPI_Datatype* newtype) {
  return derive(__func__, count, oldtype, newtype, [&](MPI_Aint i, MPI_Aint extent) {
    return std::pair(displacements[i] * extent, blocklength);
  });
}

int MPI_Type_create_struct(int count, const int block_lengths[], const MPI_Aint displacements[],
                           const MPI_Datatype types[], MPI_Datatype* newtype) {
  return call(__func__, [&] {
    Layout layout;
    std::vector<Type::Run> signature;
    for (std::size_t i = 0; i < array_of(types, count).size(); ++i) {
      const auto member = datatype(types[i]);
      layout.add(*member, displacements[i], block_lengths[i]);
      extend(signature, *member, block_lengths[i]);
    }
    *newtype = publish(layout.finish(std::move(signature)));
  });
}

int MPI_Type_create_subarray(int ndims, const int size_array[], const int subsize_array[],
                             const int start_array[], int order, MPI_Datatype oldtype,
                             MPI_Datatype* newtype) {
  return call(__func__, [&] {
    require(ndims > 0, MPI_ERR_ARG, "there are no dimensions");
    Type type = *datatype(oldtype);
    for (int step = 0; step < ndims; ++step) {
      const int axis = order == MPI_ORDER_C ? ndims - 1 - step : step;
      const int start = start_array[axis], length = subsize_array[axis];
      require(start >= 0 && length >= 0 && length <= size_array[axis] - start, MPI_ERR_ARG,
              "the subarray is not inside the array");
      const MPI_Aint extent = type.extent();
      type =
          resized(blocks_of(type, 1, [&](MPI_Aint) { return std::pair(start * extent, length); }),
                  0, size_array[axis] * extent);
    }
    *newtype = publish(std::move(type));
  });
}

int MPI_Type_create_resized(MPI_Datatype oldtype, MPI_Aint lb, MPI_Aint extent,
                            MPI_Datatype* newtype) {
  return call(__func__, [&] { *newtype = publish(resized(*datatype(oldtype), lb, extent)); });
}

int MPI_Type_dup(MPI_Datatype type, MPI_Datatype* newtype) {
  return call(__func__, [&] { *newtype = publish(*datatype(type)); });
}

int MPI_Type_commit(MPI_Datatype* type) {
  return call(__func__, [&] { datatype(*type)->is_committed = true; });
}

int MPI_Type_free(MPI_Datatype* type) {
  return call(__func__, [&] {
    require(the<Types>().remove(*type), MPI_ERR_TYPE, "the datatype is null, freed or predefined");
    *type = MPI_DATATYPE_NULL;
  });
}

int MPI_Type_size(MPI_Datatype type, int* size) {
  return call(__func__, [&] { *size = int_or_undefined(datatype(type)->size); });
}

int MPI_Type_get_extent(MPI_Datatype type, MPI_Aint* lb, MPI_Aint* extent) {
  return call(__func__, [&] {
    *lb = datatype(type)->lower;
    *extent = datatype(type)->extent();
  });
}

int MPI_Type_get_true_extent(MPI_Datatype type, MPI_Aint* true_lb, MPI_Aint* true_extent) {
  return call(__func__, [&] {
    *true_lb = datatype(type)->true_lower;
    *true_extent = datatype(type)->true_upper - *true_lb;
  });
}

int MPI_Type_get_name(MPI_Datatype type, char* type_name, int* resultlen) {
  return call(__func__,
              [&] { give_text(datatype(type)->name, MPI_MAX_OBJECT_NAME, type_name, resultlen); });
}

int MPI_Type_set_name(MPI_Datatype type, const char* type_name) {
  return call(__func__, [&] { datatype(type)->name = type_name; });
}

int MPI_Get_address(const void* location, MPI_Aint* address) {
  *address = reinterpret_cast<MPI_Aint>(location);
  return MPI_SUCCESS;
}

int MPI_Get_count(const MPI_Status* status, MPI_Datatype type, int* count) {
  return call(__func__, [&] {
    const MPI_Aint size = datatype(type)->size, bytes = status->_ucount;
    *count = size == 0 ? 0 : bytes % size != 0 ? MPI_UNDEFINED : int_or_undefined(bytes / size);
  });
}

int MPI_Get_elements(const MPI_Status* status, MPI_Datatype type, int* count) {
  return call(__func__, [&] {
    const auto known = datatype(type);
    *count = 0;
    if (known->size == 0) return;
    const MPI_Aint period = bytes_of(known->signature), bytes = status->_ucount;
    MPI_Aint elements = 0, left = bytes % period;
    for (const auto& run : known->signature) elements += bytes / period * run.count;
    for (const auto& run : known->signature) {
      const MPI_Aint whole = std::min(run.count, left / run.bytes);
      elements += whole;
      left -= whole * run.bytes;
      if (whole < run.count) break;
    }
    *count = left == 0 ? int_or_undefined(elements) : MPI_UNDEFINED;
  });
}

int MPI_Pack(const void* inbuf, int incount, MPI_Datatype type, void* outbuf, int outsize,
             int* position, MPI_Comm comm) {
  return call(__func__, comm, [&] {
    const Buffer items(inbuf, incount, type);
    require(*position >= 0 && std::cmp_less_equal(*position + items.bytes(), outsize),
            MPI_ERR_TRUNCATE, "the items do not fit in the buffer");
    items.pack(static_cast<std::byte*>(outbuf) + *position);
    *position += items.bytes();
  });
}

int MPI_Unpack(const void* inbuf, int insize, int* position, void* outbuf, int outcount,
               MPI_Datatype type, MPI_Comm comm) {
  return call(__func__, comm, [&] {
    const Buffer items(outbuf, outcount, type);
    require(*position >= 0 && std::cmp_less_equal(*position + items.bytes(), insize),
            MPI_ERR_TRUNCATE, "the buffer ends before the items do");
    items.unpack({static_cast<const std::byte*>(inbuf) + *position, items.bytes()});
    *position += items.bytes();
  });
}

int MPI_Pack_size(int incount, MPI_Datatype type, MPI_Comm comm, int* size) {
  return call(__func__, comm, [&] { *size = int_or_undefined(incount * datatype(type)->size); });
}
