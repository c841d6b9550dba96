// Allocations on the device, in stream order, and pinned on the host.
#include <sys/mman.h>

#include "remote/cuda/client/api.h"

namespace gantry::cuda::client {
namespace {

/// What current GPUs give, and enough for textures on all.
constexpr std::uint64_t kPitchStep = 512;
/// More than this in the pool is given back before the pool grows, unless the program asks for
/// more.
constexpr std::uint64_t kMostPooledBytes = 256 << 20;
constexpr std::uint64_t kPageBytes = 4096;

/// Pinned memory lies where no server has anything, so that a kernel that follows a pointer to it
/// faults, and never reads something else.
constexpr std::uint64_t kFirstPinnedAddress = 0x1800'0000'0000, kPinnedAddresses = 1ULL << 43;

/// Gives back what the pool holds beyond `kept_bytes`. False if that was nothing.
bool trim(Device& device, std::uint64_t kept_bytes) {
  std::vector<std::uint64_t> addresses;
  {
    const auto lock = lock_tables();
    for (Context& context = device.context; context.pooled_bytes > kept_bytes;) {
      const auto node = context.pooled.extract(context.pooled.begin());
      context.pooled_bytes -= node.key().second;
      addresses.push_back(node.mapped());
    }
  }
  if (addresses.empty()) return false;
  device.wait(request::Wait::kDevice);
  for (const std::uint64_t address : addresses) device.link().post(request::Free{{}, address});
  return true;
}

std::uint64_t allocate_on(Device& device, std::uint64_t size) {
  Connection& link = device.link();
  link.check();
  if (size == 0) return 0;
  const std::uint64_t address =
      with_room_made(device, [&] { return link.ask(request::Allocate{{}, size}).value; });
  const auto lock = lock_tables();
  device.context.allocations[address] = size;
  return address;
}

/// The device of the allocation that starts there.
Device& allocator_of(void* address) {
  Device* const device = owner_of(address, true);
  require(device != nullptr);
  look_up(device->context.allocations, word_of(address), cudaErrorInvalidValue);
  return *device;
}

cudaMemPool_t pool_of(Device& device) { return reinterpret_cast<cudaMemPool_t>(&device); }

Device& device_of(cudaMemPool_t pool) {
  for (const auto& device : devices()) {
    if (pool_of(*device) == pool) return *device;
  }
  throw Failure{cudaErrorInvalidValue};
}

void add_pinning(Range range, Tables::Pinning pinning) {
  const auto lock = lock_tables();
  Ranges& pinned = tables().pinned;
  const auto after = pinned.lower_bound(range.address);
  require(holder_of(pinned, {range.address, 1}).size == 0 &&
              (after == pinned.end() || !range.holds({after->first, 1})),
          cudaErrorHostMemoryAlreadyRegistered);
  pinned[range.address] = range.size;
  tables().pinnings[range.address] = pinning;
}

/// Gives its size, once no queued work can touch it.
std::uint64_t remove_pinning(void* address, bool is_ours, cudaError_t error) {
  require(look_up(tables().pinnings, word_of(address), error).is_ours == is_ours, error);
  for (const auto& device : devices()) {
    Connection* const link = device->link_if_any();
    if (link && link->has_unfinished_business()) device->wait(request::Wait::kDevice);
  }
  take_out(tables().pinnings, word_of(address), error);
  return take_out(tables().pinned, word_of(address), error);
}

}  // namespace

bool empty_pool(Device& device) { return trim(device, 0); }

Device* owner_of(const void* address, std::optional<bool> is_said_to_be_on_device) {
  const Range byte{word_of(address), 1};
  for (const auto& device : devices()) {
    if (device->addresses().holds(byte)) return device.get();
  }
  const auto lock = lock_tables();
  Device* owner = nullptr;
  for (const auto& device : devices()) {
    if (holder_of(device->context.exposed_variables, byte).size == 0) continue;
    if (!owner || device->number == this_thread().device) owner = device.get();
  }
  if (!owner || holder_of(tables().claimed_pages, byte).size != 0) return owner;
  if (!is_said_to_be_on_device) refuse("Guessing where an address lies that both sides use");
  return *is_said_to_be_on_device ? owner : nullptr;
}

bool is_allocated(Device& device, Range range) {
  const auto lock = lock_tables();
  return holder_of(device.context.allocations, range).size != 0 ||
         holder_of(device.context.exposed_variables, range).size != 0;
}

bool is_pinned(Range range) {
  const auto lock = lock_tables();
  return holder_of(tables().pinned, range).size != 0;
}

void api::allocate(void** pointer, size_t size) {
  output(pointer) = nullptr;
  *pointer = pointer_to(allocate_on(current_device(), size));
}

void api::allocate_pitched(void** pointer, size_t* pitch, size_t width, size_t height) {
  output(pitch) = rounded_up(width, kPitchStep);
  allocate(pointer, saturated_product(*pitch, height));
}

void api::allocate_3d(cudaPitchedPtr* pointer, cudaExtent extent) {
  output(pointer) = {nullptr, 0, extent.width, extent.height};
  allocate_pitched(&pointer->ptr, &pointer->pitch, extent.width,
                   saturated_product(extent.height, extent.depth));
}

void api::free_memory(void* pointer) {
  current_device().link().check();
  if (!pointer) return;
  Device& device = allocator_of(pointer);
  device.wait(request::Wait::kDevice);
  take_out(device.context.allocations, word_of(pointer), cudaErrorInvalidValue);
  {
    const auto lock = lock_tables();
    device.context.from_pool.erase(word_of(pointer));
  }
  device.link().post(request::Free{{}, word_of(pointer)});
}

void api::memory_info(size_t* free, size_t* total) {
  Device& device = current_device();
  const MemoryFacts facts = device.link().ask(request::MeasureMemory{});
  const auto lock = lock_tables();
  // The pool gives way to any allocation.
  if (free) *free = std::min(facts.total, facts.free + device.context.pooled_bytes);
  if (total) *total = facts.total;
}

void api::pointer_attributes(cudaPointerAttributes* attributes, const void* pointer) {
  cudaPointerAttributes& to = output(attributes) = {};
  const Range byte{word_of(pointer), 1};
  Device* const device = owner_of(pointer, std::nullopt);
  if (device && is_allocated(*device, byte)) {
    to.type = cudaMemoryTypeDevice;
    to.device = device->number;
    to.devicePointer = const_cast<void*>(pointer);
  } else {
    to.type = is_pinned(byte) ? cudaMemoryTypeHost : cudaMemoryTypeUnregistered;
    to.device = to.type == cudaMemoryTypeHost ? this_thread().device : cudaInvalidDeviceId;
    to.hostPointer = const_cast<void*>(pointer);
  }
}

void api::allocate_async(void** pointer, size_t size, cudaStream_t stream) {
  allocate_from_pool(pointer, size, pool_of(*stream_of(stream).device), stream);
}

void api::allocate_from_pool(void** pointer, size_t size, cudaMemPool_t pool, cudaStream_t handle) {
  output(pointer) = nullptr;
  const Stream stream = stream_of(handle);
  Device& device = device_of(pool);
  device.link().check();
  if (size == 0) return;
  Context& context = device.context;
  auto lock = lock_tables();
  const auto found = context.pooled.lower_bound({stream.id, size});
  if (stream.device == &device && found != context.pooled.end() &&
      found->first.first == stream.id && found->first.second / 2 <= size) {
    const Range block{found->second, found->first.second};
    context.pooled.erase(found);
    context.pooled_bytes -= block.size;
    context.allocations[block.address] = context.from_pool[block.address] = block.size;
    *pointer = pointer_to(block.address);
    return;
  }
  const bool is_too_full =
      context.pooled_bytes > std::max(kMostPooledBytes, context.release_threshold);
  lock.unlock();
  if (is_too_full) empty_pool(device);
  *pointer = pointer_to(allocate_on(device, size));
  lock.lock();
  context.from_pool[word_of(*pointer)] = size;
}

void api::free_async(void* pointer, cudaStream_t handle) {
  const Stream stream = stream_of(handle);
  stream.device->link().check();
  if (!pointer) return;
  Device& device = allocator_of(pointer);
  if (stream.device != &device) {
    stream.device->wait(request::Wait::kStream, stream.id);
    return free_memory(pointer);
  }
  const std::uint64_t size =
      take_out(device.context.allocations, word_of(pointer), cudaErrorInvalidValue);
  const auto lock = lock_tables();
  device.context.from_pool.erase(word_of(pointer));
  device.context.pooled.emplace(std::pair(stream.id, size), word_of(pointer));
  device.context.pooled_bytes += size;
}

void api::default_pool(cudaMemPool_t* pool, int device) {
  output(pool) = pool_of(device_numbered(device));
}

void api::current_pool(cudaMemPool_t* pool, int device) { default_pool(pool, device); }

void api::set_pool_attribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  Context& context = device_of(pool).context;
  if (attribute != cudaMemPoolAttrReleaseThreshold) refuse("cudaMemPoolSetAttribute of this kind");
  const auto lock = lock_tables();
  context.release_threshold = output(static_cast<std::uint64_t*>(value));
}

void api::get_pool_attribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  const Context& context = device_of(pool).context;
  std::uint64_t& number = output(static_cast<std::uint64_t*>(value));
  const auto lock = lock_tables();
  if (attribute == cudaMemPoolAttrReleaseThreshold) {
    number = context.release_threshold;
    return;
  }
  if (attribute != cudaMemPoolAttrUsedMemCurrent &&
      attribute != cudaMemPoolAttrReservedMemCurrent) {
    refuse("cudaMemPoolGetAttribute of this kind");
  }
  number = attribute == cudaMemPoolAttrUsedMemCurrent ? 0 : context.pooled_bytes;
  for (const auto& [address, size] : context.from_pool) number += size;
}

void api::trim_pool(cudaMemPool_t pool, size_t kept_bytes) { trim(device_of(pool), kept_bytes); }

void api::allocate_host(void** pointer, size_t size) { allocate_host_with_flags(pointer, size, 0); }

void api::allocate_host_with_flags(void** pointer, size_t size, unsigned flags) {
  static std::atomic<std::uint64_t> used_addresses = 0;
  output(pointer) = nullptr;
  require((flags & ~(cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined)) ==
          0);
  current_device();
  if (size == 0) return;
  const std::uint64_t offset = used_addresses.fetch_add(rounded_up(size, kPageBytes));
  void* const memory = mmap(pointer_to(kFirstPinnedAddress + offset % kPinnedAddresses), size,
                            PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  require(memory != MAP_FAILED, cudaErrorMemoryAllocation);
  madvise(memory, size, MADV_HUGEPAGE);
  add_pinning({word_of(memory), size}, {flags, true});
  *pointer = memory;
}

void api::register_host(void* pointer, size_t size, unsigned flags) {
  current_device();
  require(pointer && size > 0 && !owner_of(pointer, false));
  if (flags & cudaHostRegisterIoMemory) refuse("cudaHostRegister of another device's memory");
  add_pinning({word_of(pointer), size}, {flags, false});
}

void api::host_flags(unsigned* flags, void* pointer) {
  const auto lock = lock_tables();
  const Range range = holder_of(tables().pinned, {word_of(pointer), 1});
  require(range.size != 0);
  output(flags) = tables().pinnings[range.address].flags;
}

void api::free_host(void* pointer) {
  if (pointer) munmap(pointer, remove_pinning(pointer, true, cudaErrorInvalidValue));
}

void api::unregister_host(void* pointer) {
  remove_pinning(pointer, false, cudaErrorHostMemoryNotRegistered);
}

void api::symbol_address(void** pointer, const void* symbol) {
  Device& device = current_device();
  const Range variable = variable_on(device, symbol);
  output(pointer) = pointer_to(variable.address);
  const auto lock = lock_tables();
  if (!device.context.exposed_variables.emplace(variable.address, variable.size).second) return;
  // The driver chose this address, and the program may have memory of its own there.
  Ranges& claimed = tables().claimed_pages;
  const std::uint64_t end = rounded_up(variable.address + variable.size, kPageBytes);
  for (std::uint64_t page = variable.address / kPageBytes * kPageBytes; page < end;
       page += kPageBytes) {
    if (!claimed.contains(page) && claim_addresses({page, kPageBytes})) claimed[page] = kPageBytes;
  }
}

void api::symbol_size(size_t* size, const void* symbol) {
  output(size) = variable_on(current_device(), symbol).size;
}

}  // namespace gantry::cuda::client
