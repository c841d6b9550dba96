// The many forms of cudaMemcpy and cudaMemset, as boxes for transfer.h.
#include "remote/cuda/client/api.h"
#include "remote/cuda/client/transfer.h"

namespace gantry::cuda::client {
namespace {

enum class End { kTarget, kSource };

/// Empty for cudaMemcpyDefault.
std::optional<bool> is_on_device(cudaMemcpyKind kind, End end) {
  require(kind <= cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection);
  if (kind == cudaMemcpyDefault) return std::nullopt;
  return kind == cudaMemcpyDeviceToDevice ||
         kind == (end == End::kTarget ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost);
}

/// As under unified addressing, the address counts for more than `kind`.
Side linear(const void* address, std::size_t pitch, cudaMemcpyKind kind, End end) {
  const std::optional<bool> is_said = is_on_device(kind, end);
  const Side side{owner_of(address, is_said), {word_of(address), pitch}};
  if (side.device || is_said != true || !address || is_pinned({word_of(address), 1})) return side;
  // It is on no device, which the check of the copy's bounds then finds.
  return {&current_device(), side.place};
}

Side in_array(cudaArray_const_t array, std::size_t x, std::size_t y, cudaMemcpyKind kind, End end) {
  require(is_on_device(kind, end) != false, cudaErrorInvalidMemcpyDirection);
  return {look_up(tables().arrays, word_of(array)).device, {0, 0, 0, word_of(array), x, y, 0}};
}

Side in_symbol(const void* symbol, std::size_t offset, std::size_t size, cudaMemcpyKind kind,
               End end) {
  require(is_on_device(kind, end) != false, cudaErrorInvalidMemcpyDirection);
  const Range variable = variable_on(current_device(), symbol);
  require(saturated_sum(offset, size) <= variable.size);
  return {&current_device(), {variable.address + offset}, true};
}

void copy_rows(void* to, size_t to_pitch, const void* from, size_t from_pitch, Extent extent,
               cudaMemcpyKind kind, Order order) {
  require(extent.is_empty() || std::min(to_pitch, from_pitch) >= extent.width,
          cudaErrorInvalidPitchValue);
  transfer(linear(to, to_pitch, kind, End::kTarget), linear(from, from_pitch, kind, End::kSource),
           extent, order);
}

void copy_box(const cudaMemcpy3DParms* copy, Order order) {
  require(copy != nullptr);
  std::uint64_t element_bytes = 0;
  const auto side = [&](cudaArray_t array, const cudaPitchedPtr& memory, cudaPos at, End end) {
    require((array != nullptr) != (memory.ptr != nullptr));
    if (!array) {
      Side found = linear(memory.ptr, memory.pitch, copy->kind, end);
      found.place.slice_rows = memory.ysize;
      found.place = found.place.moved(at.x, at.y, at.z);
      return found;
    }
    const std::uint64_t bytes = look_up(tables().arrays, word_of(array)).shape.element_bytes();
    require(element_bytes == 0 || element_bytes == bytes);
    element_bytes = bytes;
    Side found = in_array(array, saturated_product(at.x, bytes), at.y, copy->kind, end);
    found.place.z = at.z;
    return found;
  };
  const Side to = side(copy->dstArray, copy->dstPtr, copy->dstPos, End::kTarget);
  const Side from = side(copy->srcArray, copy->srcPtr, copy->srcPos, End::kSource);
  const std::uint64_t width = saturated_product(copy->extent.width, std::max(element_bytes, 1UL));
  transfer(to, from, {width, copy->extent.height, copy->extent.depth}, order);
}

/// The addresses say which devices they are on.
void copy_box(const cudaMemcpy3DPeerParms* peers, Order order) {
  require(peers != nullptr);
  for (const int device : {peers->srcDevice, peers->dstDevice}) device_numbered(device);
  const cudaMemcpy3DParms copy{peers->srcArray, peers->srcPos,           peers->srcPtr,
                               peers->dstArray, peers->dstPos,           peers->dstPtr,
                               peers->extent,   cudaMemcpyDeviceToDevice};
  copy_box(&copy, order);
}

void copy_between(void* to, int to_device, const void* from, int from_device, size_t size,
                  Order order) {
  transfer({&device_numbered(to_device), {word_of(to)}},
           {&device_numbered(from_device), {word_of(from)}}, {size}, order);
}

/// The older calls for arrays take a count of bytes, which runs on from one row into the next.
void copy_run(cudaArray_const_t array, End array_end, size_t x, size_t y, const void* memory,
              size_t size, cudaMemcpyKind kind, Order order) {
  const Extent all = look_up(tables().arrays, word_of(array)).shape.extent();
  require(x < all.width && y < all.rows && size <= (all.rows - y) * all.width - x);
  const bool is_target = array_end == End::kTarget;
  Side inside = in_array(array, x, y, kind, array_end);
  Side outside = linear(memory, all.width, kind, is_target ? End::kSource : End::kTarget);
  while (size > 0) {
    const bool has_whole_rows = inside.place.x == 0 && size >= all.width;
    const Extent part = has_whole_rows ? Extent{all.width, size / all.width}
                                       : Extent{std::min(size, all.width - inside.place.x)};
    transfer(is_target ? inside : outside, is_target ? outside : inside, part, order);
    inside.place.x = 0;
    inside.place.y += part.rows;
    outside.place.address += part.width * part.rows;
    size -= part.width * part.rows;
  }
}

void fill_box(const cudaPitchedPtr& memory, int byte, Extent extent, Order order) {
  require(extent.is_one_row() || extent.is_empty() || memory.pitch >= extent.width);
  fill({owner_of(memory.ptr, true), {word_of(memory.ptr), memory.pitch, memory.ysize}}, extent,
       byte, order);
}

void write_symbol(const void* symbol, const void* from, size_t size, size_t offset,
                  cudaMemcpyKind kind, Order order) {
  transfer(in_symbol(symbol, offset, size, kind, End::kTarget), linear(from, 0, kind, End::kSource),
           {size}, order);
}

void read_symbol(void* to, const void* symbol, size_t size, size_t offset, cudaMemcpyKind kind,
                 Order order) {
  transfer(linear(to, 0, kind, End::kTarget), in_symbol(symbol, offset, size, kind, End::kSource),
           {size}, order);
}

void write_array(cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch, Extent extent,
                 cudaMemcpyKind kind, Order order) {
  transfer(in_array(to, x, y, kind, End::kTarget), linear(from, pitch, kind, End::kSource), extent,
           order);
}

void read_array(void* to, size_t pitch, cudaArray_const_t from, size_t x, size_t y, Extent extent,
                cudaMemcpyKind kind, Order order) {
  transfer(linear(to, pitch, kind, End::kTarget), in_array(from, x, y, kind, End::kSource), extent,
           order);
}

constexpr Order kNow = std::nullopt;

}  // namespace

void api::copy_1d(void* to, const void* from, size_t size, cudaMemcpyKind kind) {
  copy_rows(to, size, from, size, {size}, kind, kNow);
}

void api::copy_1d_async(void* to, const void* from, size_t size, cudaMemcpyKind kind,
                        cudaStream_t stream) {
  copy_rows(to, size, from, size, {size}, kind, stream);
}

void api::copy_2d(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                  size_t height, cudaMemcpyKind kind) {
  copy_rows(to, to_pitch, from, from_pitch, {width, height}, kind, kNow);
}

void api::copy_2d_async(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                        size_t width, size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
  copy_rows(to, to_pitch, from, from_pitch, {width, height}, kind, stream);
}

void api::copy_3d(const cudaMemcpy3DParms* copy) { copy_box(copy, kNow); }

void api::copy_3d_async(const cudaMemcpy3DParms* copy, cudaStream_t stream) {
  copy_box(copy, stream);
}

void api::copy_peer(void* to, int to_device, const void* from, int from_device, size_t size) {
  copy_between(to, to_device, from, from_device, size, kNow);
}

void api::copy_peer_async(void* to, int to_device, const void* from, int from_device, size_t size,
                          cudaStream_t stream) {
  copy_between(to, to_device, from, from_device, size, stream);
}

void api::copy_3d_peer(const cudaMemcpy3DPeerParms* copy) { copy_box(copy, kNow); }

void api::copy_3d_peer_async(const cudaMemcpy3DPeerParms* copy, cudaStream_t stream) {
  copy_box(copy, stream);
}

void api::copy_to_symbol(const void* symbol, const void* from, size_t size, size_t offset,
                         cudaMemcpyKind kind) {
  write_symbol(symbol, from, size, offset, kind, kNow);
}

void api::copy_to_symbol_async(const void* symbol, const void* from, size_t size, size_t offset,
                               cudaMemcpyKind kind, cudaStream_t stream) {
  write_symbol(symbol, from, size, offset, kind, stream);
}

void api::copy_from_symbol(void* to, const void* symbol, size_t size, size_t offset,
                           cudaMemcpyKind kind) {
  read_symbol(to, symbol, size, offset, kind, kNow);
}

void api::copy_from_symbol_async(void* to, const void* symbol, size_t size, size_t offset,
                                 cudaMemcpyKind kind, cudaStream_t stream) {
  read_symbol(to, symbol, size, offset, kind, stream);
}

void api::copy_to_array(cudaArray_t to, size_t x, size_t y, const void* from, size_t size,
                        cudaMemcpyKind kind) {
  copy_run(to, End::kTarget, x, y, from, size, kind, kNow);
}

void api::copy_to_array_async(cudaArray_t to, size_t x, size_t y, const void* from, size_t size,
                              cudaMemcpyKind kind, cudaStream_t stream) {
  copy_run(to, End::kTarget, x, y, from, size, kind, stream);
}

void api::copy_from_array(void* to, cudaArray_const_t from, size_t x, size_t y, size_t size,
                          cudaMemcpyKind kind) {
  copy_run(from, End::kSource, x, y, to, size, kind, kNow);
}

void api::copy_from_array_async(void* to, cudaArray_const_t from, size_t x, size_t y, size_t size,
                                cudaMemcpyKind kind, cudaStream_t stream) {
  copy_run(from, End::kSource, x, y, to, size, kind, stream);
}

void api::copy_2d_to_array(cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch,
                           size_t width, size_t height, cudaMemcpyKind kind) {
  write_array(to, x, y, from, pitch, {width, height}, kind, kNow);
}

void api::copy_2d_to_array_async(cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch,
                                 size_t width, size_t height, cudaMemcpyKind kind,
                                 cudaStream_t stream) {
  write_array(to, x, y, from, pitch, {width, height}, kind, stream);
}

void api::copy_2d_from_array(void* to, size_t pitch, cudaArray_const_t from, size_t x, size_t y,
                             size_t width, size_t height, cudaMemcpyKind kind) {
  read_array(to, pitch, from, x, y, {width, height}, kind, kNow);
}

void api::copy_2d_from_array_async(void* to, size_t pitch, cudaArray_const_t from, size_t x,
                                   size_t y, size_t width, size_t height, cudaMemcpyKind kind,
                                   cudaStream_t stream) {
  read_array(to, pitch, from, x, y, {width, height}, kind, stream);
}

void api::copy_between_arrays(cudaArray_t to, size_t to_x, size_t to_y, cudaArray_const_t from,
                              size_t from_x, size_t from_y, size_t width, size_t height,
                              cudaMemcpyKind kind) {
  transfer(in_array(to, to_x, to_y, kind, End::kTarget),
           in_array(from, from_x, from_y, kind, End::kSource), {width, height}, kNow);
}

void api::fill_1d(void* to, int byte, size_t size) { fill_box({to, 0, 0, 0}, byte, {size}, kNow); }

void api::fill_1d_async(void* to, int byte, size_t size, cudaStream_t stream) {
  fill_box({to, 0, 0, 0}, byte, {size}, stream);
}

void api::fill_2d(void* to, size_t pitch, int byte, size_t width, size_t height) {
  fill_box({to, pitch, 0, 0}, byte, {width, height}, kNow);
}

void api::fill_2d_async(void* to, size_t pitch, int byte, size_t width, size_t height,
                        cudaStream_t stream) {
  fill_box({to, pitch, 0, 0}, byte, {width, height}, stream);
}

void api::fill_3d(cudaPitchedPtr to, int byte, cudaExtent extent) {
  fill_box(to, byte, {extent.width, extent.height, extent.depth}, kNow);
}

void api::fill_3d_async(cudaPitchedPtr to, int byte, cudaExtent extent, cudaStream_t stream) {
  fill_box(to, byte, {extent.width, extent.height, extent.depth}, stream);
}

}  // namespace gantry::cuda::client
