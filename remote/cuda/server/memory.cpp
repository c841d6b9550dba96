#include "remote/cuda/server/memory.h"

#include <fmt/format.h>

#include <ranges>

#include "core/base/units.h"

namespace gantry::cuda::server {
namespace {

/// What cudaMalloc gives, and textures need.
constexpr std::uint64_t kAlignment = 512;
constexpr std::uint64_t kGibibyte = 1 << 30;
constexpr int kMostReservations = 16;

std::string size_text(std::uint64_t bytes) {
  return format_size({static_cast<std::int64_t>(std::min<std::uint64_t>(bytes, INT64_MAX))});
}

}  // namespace

Memory::Memory(const Driver& driver, std::uint64_t limit) : driver_(driver), limit_(limit) {
  kind_.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  kind_.location = {CU_MEM_LOCATION_TYPE_DEVICE, driver.device};
  check(driver.cuDeviceTotalMem(&total_, driver.device));
  total_ = std::min(total_, limit);
  if (const CUresult status =
          driver.cuMemGetAllocationGranularity(&page_, &kind_, CU_MEM_ALLOC_GRANULARITY_MINIMUM)) {
    throw Refusal{status,
                  "This GPU lacks the virtual memory management that forwarding needs. Run the "
                  "whole program on its node."};
  }
}

Range Memory::reserve(std::uint64_t wish) {
  require(blocks_.empty() && ++reservations_ <= kMostReservations);
  // With room for the gaps between allocations.
  const std::uint64_t size = rounded_up(2 * total_, kGibibyte) + 4 * kGibibyte;
  CUdeviceptr address = 0;
  if (driver_.cuMemAddressReserve(&address, size, page_, wish, 0) != CUDA_SUCCESS) {
    check(driver_.cuMemAddressReserve(&address, size, page_, 0, 0));
  }
  range_ = {address, size};
  gaps_ = Gaps(range_);
  return range_;
}

void Memory::recharge(std::uint64_t& charged, std::uint64_t bytes) {
  const std::uint64_t others = charged_ - charged;
  if (bytes > limit_ - others) {
    if (limit_ > total_) throw Refusal{CUDA_ERROR_OUT_OF_MEMORY};
    throw Refusal{CUDA_ERROR_OUT_OF_MEMORY,
                  fmt::format("The program asked for more GPU memory than its limit of {}. If it "
                              "fails, raise the limit.",
                              size_text(limit_))};
  }
  charged_ = others + bytes;
  charged = bytes;
}

std::map<std::uint64_t, Memory::Block>::iterator Memory::map_block(std::uint64_t size) {
  Block block{rounded_up(size, page_), 0, {}};
  recharge(block.charged, block.size);
  const std::optional<std::uint64_t> address = gaps_.take(block.size);
  CUmemGenericAllocationHandle handle = 0;
  CUresult status =
      address ? driver_.cuMemCreate(&handle, block.size, &kind_, 0) : CUDA_ERROR_OUT_OF_MEMORY;
  if (status == CUDA_SUCCESS) {
    status = driver_.cuMemMap(*address, block.size, 0, handle, 0);
    // From here on the mapping alone holds the memory.
    driver_.cuMemRelease(handle);
  }
  if (status == CUDA_SUCCESS) {
    const CUmemAccessDesc access{kind_.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    status = driver_.cuMemSetAccess(*address, block.size, &access, 1);
    if (status == CUDA_SUCCESS) return blocks_.emplace(*address, block).first;
    driver_.cuMemUnmap(*address, block.size);
  }
  if (address) gaps_.give_back({*address, block.size});
  recharge(block.charged, 0);
  throw Refusal{status};
}

std::uint64_t Memory::allocate(std::uint64_t size) {
  require(size > 0);
  const std::uint64_t address = [&] {
    if (size > page_ / 2) return map_block(size)->first;
    const std::uint64_t share = rounded_up(size, kAlignment);
    for (auto& [start, block] : blocks_ | std::views::reverse) {
      if (const auto found = block.shares ? block.shares->take(share) : std::nullopt) return *found;
    }
    auto& [start, block] = *map_block(page_);
    return *block.shares.emplace(Range{start, page_}).take(share);
  }();
  allocations_[address] = size;
  return address;
}

void Memory::free(std::uint64_t address) {
  const auto allocation = allocations_.extract(address);
  require(!allocation.empty());
  const auto found = std::prev(blocks_.upper_bound(address));
  auto& [start, block] = *found;
  if (block.shares) {
    block.shares->give_back({address, rounded_up(allocation.mapped(), kAlignment)});
    if (!block.shares->is_unused()) return;
  }
  check(driver_.cuMemUnmap(start, block.size));
  gaps_.give_back({start, block.size});
  recharge(block.charged, 0);
  blocks_.erase(found);
}

void Memory::create_array(Id id, const ArrayShape& shape) {
  const Extent extent = shape.extent();
  require(id != 0 && !arrays_.contains(id) && !extent.is_empty() &&
          (shape.flags & ~kForwardedArrayFlags) == 0);
  Array array{nullptr, shape, 0};
  recharge(array.charged,
           saturated_product(extent.width, saturated_product(extent.rows, extent.slices)));
  const CUDA_ARRAY3D_DESCRIPTOR descriptor{
      shape.width,    shape.height,
      shape.depth,    static_cast<CUarray_format>(shape.format),
      shape.channels, static_cast<unsigned>(shape.flags)};
  if (const CUresult status = driver_.cuArray3DCreate(&array.handle, &descriptor)) {
    recharge(array.charged, 0);
    throw Refusal{status};
  }
  arrays_.emplace(id, array);
}

void Memory::destroy_array(Id id) {
  Array& array = entry_in(arrays_, id);
  check(driver_.cuArrayDestroy(array.handle));
  recharge(array.charged, 0);
  arrays_.erase(id);
}

Spot Memory::checked(const Place& place, Extent extent) {
  require(!extent.is_empty());
  if (place.array) {
    const Array& array = entry_in(arrays_, place.array);
    require(array.shape.holds(place, extent));
    return {place, array.handle};
  }
  const Range span = place.span(extent);
  require(place.has_room_for(extent) &&
          (holder_of(allocations_, span).size != 0 || holder_of(variables_, span).size != 0));
  return {{place.address, place.pitch, place.slice_rows}};
}

bool Memory::is_on_device(std::uint64_t address) const {
  return range_.holds({address, 1}) || holder_of(variables_, {address, 1}).size != 0;
}

MemoryFacts Memory::measure() const {
  MemoryFacts facts{};
  check(driver_.cuMemGetInfo(&facts.free, &facts.total));
  return {std::min(facts.free, limit_ - charged_), total_};
}

void Memory::clear() {
  for (const auto& [start, block] : blocks_) driver_.cuMemUnmap(start, block.size);
  for (const auto& [id, array] : arrays_) driver_.cuArrayDestroy(array.handle);
  blocks_.clear();
  arrays_.clear();
  allocations_.clear();
  variables_.clear();
  gaps_ = Gaps(range_);
  charged_ = 0;
}

void enqueue_copy(const Driver& driver, const Spot& to, const Spot& from, Extent extent,
                  CUstream stream) {
  if (extent.is_one_row() && !to.array && !from.array) {
    const std::uint64_t target = to.place.address, source = from.place.address;
    return check(from.host ? driver.cuMemcpyHtoDAsync(target, from.host, extent.width, stream)
                 : to.host ? driver.cuMemcpyDtoHAsync(to.host, source, extent.width, stream)
                           : driver.cuMemcpyDtoDAsync(target, source, extent.width, stream));
  }
  const auto type_of = [](const Spot& spot) {
    return spot.array ? CU_MEMORYTYPE_ARRAY : spot.host ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
  };
  const auto pitch_of = [&](const Spot& spot) {
    return spot.host || extent.is_one_row() ? extent.width : spot.place.pitch;
  };
  const auto rows_of = [&](const Spot& spot) {
    return extent.slices == 1 ? extent.rows : spot.place.slice_rows;
  };
  CUDA_MEMCPY3D copy{};  // NOLINT(bugprone-invalid-enum-default-initialization): set below.
  copy.srcMemoryType = type_of(from);
  copy.srcHost = from.host;
  copy.srcDevice = from.place.address;
  copy.srcArray = from.array;
  copy.srcXInBytes = from.place.x;
  copy.srcY = from.place.y;
  copy.srcZ = from.place.z;
  copy.srcPitch = pitch_of(from);
  copy.srcHeight = rows_of(from);
  copy.dstMemoryType = type_of(to);
  copy.dstHost = to.host;
  copy.dstDevice = to.place.address;
  copy.dstArray = to.array;
  copy.dstXInBytes = to.place.x;
  copy.dstY = to.place.y;
  copy.dstZ = to.place.z;
  copy.dstPitch = pitch_of(to);
  copy.dstHeight = rows_of(to);
  copy.WidthInBytes = extent.width;
  copy.Height = extent.rows;
  copy.Depth = extent.slices;
  check(driver.cuMemcpy3DAsync(&copy, stream));
}

}  // namespace gantry::cuda::server
