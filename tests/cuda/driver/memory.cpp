// The stand-in's devices and their memory, which is this process's own. It checks no address, so a
// server that lets a wrong one through crashes.
#include <sys/mman.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "remote/cuda/wire/places.h"
#include "tests/cuda/driver/streams.h"
#include "tests/cuda/driver/twin.h"

namespace gantry::stand_in {
namespace {

constexpr std::size_t kPageBytes = 2 << 20;

std::size_t setting(const char* variable, std::size_t otherwise) {
  const char* const text = std::getenv(variable);
  return text ? std::strtoull(text, nullptr, 10) : otherwise;
}

const std::size_t kTotalBytes = setting("GANTRY_STAND_IN_MEMORY", 4ULL << 30);
std::size_t used_bytes = 0;
std::map<CUlimit, std::size_t> limits;
std::mutex pinned_mutex;
cuda::Ranges pinned;

/// Those of a Tesla T4, as far as programs look.
const std::map<CUdevice_attribute, int> kAttributes{
    {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 1024},
    {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, 1024},
    {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y, 1024},
    {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z, 64},
    {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, INT32_MAX},
    {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y, 65535},
    {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z, 65535},
    {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, 48 << 10},
    {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 64 << 10},
    {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, 64 << 10},
    {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, 1024},
    {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 40},
    {CU_DEVICE_ATTRIBUTE_WARP_SIZE, 32},
    {CU_DEVICE_ATTRIBUTE_CLOCK_RATE, 1'590'000},
    {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 7},
    {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 5},
    {CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING, 1},
    {CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY, 1},
    {CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY, 1},
    {CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED, 1},
    {CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH, 1}};

char* bytes_at(CUdeviceptr address) {
  return reinterpret_cast<char*>(address);  // NOLINT(performance-no-int-to-ptr)
}

struct Box {
  char* start;
  std::size_t pitch, slice_rows;

  char* row(std::size_t y, std::size_t z) const { return start + (z * slice_rows + y) * pitch; }
};

struct Array {
  cuda::ArrayShape shape;
  std::vector<char> bytes;

  Box box() { return {bytes.data(), shape.extent().width, shape.extent().rows}; }
};

struct Texture {
  Box box;
  std::size_t element_bytes;
};

Array& array_of(CUarray handle) { return *reinterpret_cast<Array*>(handle); }

void copy_box(Box to, Box from, cuda::Extent extent) {
  for (std::size_t z = 0; z < extent.slices; ++z) {
    for (std::size_t y = 0; y < extent.rows; ++y) {
      std::memmove(to.row(y, z), from.row(y, z), extent.width);
    }
  }
}

/// Pinned memory is read when the stream gets there, and other memory at once.
CUresult enqueue_copy(Box to, Box from, bool is_from_host, cuda::Extent extent, CUstream stream) {
  std::shared_ptr<std::vector<char>> staged;
  if (std::unique_lock lock(pinned_mutex);
      is_from_host &&
      cuda::holder_of(pinned, {reinterpret_cast<CUdeviceptr>(from.start), 1}).size == 0) {
    staged = std::make_shared<std::vector<char>>(extent.width * extent.rows * extent.slices);
    const Box packed{staged->data(), extent.width, extent.rows};
    copy_box(packed, std::exchange(from, packed), extent);
  }
  return enqueue(stream, [to, from, extent, staged] { copy_box(to, from, extent); });
}

Box box_of(CUmemorytype type, const void* host, CUdeviceptr device, CUarray array, Box layout,
           std::size_t x, std::size_t y, std::size_t z) {
  if (type == CU_MEMORYTYPE_ARRAY) {
    layout = array_of(array).box();
  } else {
    layout.start =
        bytes_at(type == CU_MEMORYTYPE_HOST ? reinterpret_cast<CUdeviceptr>(host) : device);
  }
  layout.start = layout.row(y, z) + x;
  return layout;
}

template <class Value, class Given>
CUresult give(Value* output, Given value) {
  *output = value;
  return CUDA_SUCCESS;
}

}  // namespace

float texel(unsigned long long texture, std::size_t x, std::size_t y) {
  const auto& [box, element_bytes] = *reinterpret_cast<Texture*>(bytes_at(texture));
  return *reinterpret_cast<float*>(box.row(y, 0) + x * element_bytes);
}

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" {

CUresult cuInit(unsigned) { return CUDA_SUCCESS; }
CUresult cuProfilerStart() { return CUDA_SUCCESS; }
CUresult cuProfilerStop() { return CUDA_SUCCESS; }
CUresult cuDriverGetVersion(int* version) { return give(version, CUDA_VERSION); }

CUresult cuGetErrorName(CUresult, const char** name) {
  *name = nullptr;
  return CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDeviceGetCount(int* count) { return give(count, setting("GANTRY_STAND_IN_GPUS", 1)); }

CUresult cuDeviceGet(CUdevice* device, int number) {
  cuDeviceGetCount(device);
  return number < *device ? give(device, number) : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDeviceGetName(char* name, int size, CUdevice device) {
  std::snprintf(name, size, "Stand-in GPU %d", device);
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid(CUuuid* uuid, CUdevice device) {
  return give(uuid, CUuuid{{static_cast<char>(device + 1)}});
}

CUresult cuDeviceTotalMem(size_t* bytes, CUdevice) { return give(bytes, kTotalBytes); }

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice) {
  if (attribute == 0) return CUDA_ERROR_INVALID_VALUE;
  return give(value, kAttributes.contains(attribute) ? kAttributes.at(attribute) : 0);
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice) {
  return give(context, reinterpret_cast<CUcontext>(&limits));
}

CUresult cuDevicePrimaryCtxRelease(CUdevice) { return CUDA_SUCCESS; }

CUresult cuDevicePrimaryCtxReset(CUdevice) {
  synchronize_all();
  heal();
  return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext) { return CUDA_SUCCESS; }
CUresult cuCtxSetCacheConfig(CUfunc_cache) { return health(); }
CUresult cuCtxGetLimit(size_t* value, CUlimit limit) { return give(value, limits[limit]); }
CUresult cuCtxSetLimit(CUlimit limit, size_t value) { return give(&limits[limit], value); }

CUresult cuCtxGetStreamPriorityRange(int* least, int* greatest) {
  *least = 0;
  return give(greatest, -5);
}

CUresult cuMemGetInfo(size_t* free, size_t* total) {
  *free = kTotalBytes - used_bytes;
  return give(total, kTotalBytes);
}

CUresult cuMemGetAllocationGranularity(size_t* bytes, const CUmemAllocationProp*,
                                       CUmemAllocationGranularity_flags) {
  return give(bytes, kPageBytes);
}

CUresult cuMemAddressReserve(CUdeviceptr* address, size_t size, size_t, CUdeviceptr wish,
                             unsigned long long) {
  void* const range = mmap(bytes_at(wish), size + kPageBytes, PROT_NONE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (range == MAP_FAILED) return CUDA_ERROR_OUT_OF_MEMORY;
  return give(address, cuda::rounded_up(reinterpret_cast<CUdeviceptr>(range), kPageBytes));
}

CUresult cuMemCreate(CUmemGenericAllocationHandle* handle, size_t size, const CUmemAllocationProp*,
                     unsigned long long) {
  if (size % kPageBytes != 0) return CUDA_ERROR_INVALID_VALUE;
  if (size > kTotalBytes - used_bytes) return CUDA_ERROR_OUT_OF_MEMORY;
  return health() != CUDA_SUCCESS ? health() : give(handle, size);
}

CUresult cuMemRelease(CUmemGenericAllocationHandle) { return CUDA_SUCCESS; }

CUresult cuMemMap(CUdeviceptr address, size_t size, size_t, CUmemGenericAllocationHandle handle,
                  unsigned long long) {
  if (address % kPageBytes != 0 || size != handle) return CUDA_ERROR_INVALID_VALUE;
  used_bytes += size;
  return CUDA_SUCCESS;
}

CUresult cuMemSetAccess(CUdeviceptr address, size_t size, const CUmemAccessDesc*, size_t) {
  madvise(bytes_at(address), size, MADV_HUGEPAGE);
  return mprotect(bytes_at(address), size, PROT_READ | PROT_WRITE) == 0 ? CUDA_SUCCESS
                                                                        : CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuMemUnmap(CUdeviceptr address, size_t size) {
  madvise(bytes_at(address), size, MADV_DONTNEED);
  mprotect(bytes_at(address), size, PROT_NONE);
  used_bytes -= size;
  return CUDA_SUCCESS;
}

CUresult cuMemHostAlloc(void** pointer, size_t size, unsigned) {
  *pointer = std::malloc(size);
  const std::lock_guard lock(pinned_mutex);
  return give(&pinned[reinterpret_cast<CUdeviceptr>(*pointer)], size);
}

CUresult cuMemFreeHost(void* pointer) {
  synchronize_all();
  const std::lock_guard lock(pinned_mutex);
  pinned.erase(reinterpret_cast<CUdeviceptr>(pointer));
  std::free(pointer);
  return CUDA_SUCCESS;
}

CUresult cuArray3DCreate(CUarray* handle, const CUDA_ARRAY3D_DESCRIPTOR* wanted) {
  const cuda::ArrayShape shape{wanted->Width, wanted->Height, wanted->Depth, wanted->Format,
                               wanted->NumChannels};
  const auto [width, rows, slices] = shape.extent();
  const std::size_t size = cuda::saturated_product(width, cuda::saturated_product(rows, slices));
  if (size > kTotalBytes - used_bytes) return CUDA_ERROR_OUT_OF_MEMORY;
  used_bytes += size;
  return give(handle, reinterpret_cast<CUarray>(new Array{shape, std::vector<char>(size)}));
}

CUresult cuArrayDestroy(CUarray handle) {
  synchronize_all();
  used_bytes -= array_of(handle).bytes.size();
  delete &array_of(handle);
  return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, size_t size, CUstream stream) {
  return enqueue_copy({bytes_at(to), 0, 0}, {static_cast<char*>(const_cast<void*>(from)), 0, 0},
                      true, {size}, stream);
}

CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, size_t size, CUstream stream) {
  return enqueue_copy({static_cast<char*>(to), 0, 0}, {bytes_at(from), 0, 0}, false, {size},
                      stream);
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream) {
  return cuMemcpyDtoHAsync(bytes_at(to), from, size, stream);
}

CUresult cuMemcpy3DAsync(const CUDA_MEMCPY3D* copy, CUstream stream) {
  const Box to =
      box_of(copy->dstMemoryType, copy->dstHost, copy->dstDevice, copy->dstArray,
             {nullptr, copy->dstPitch, copy->dstHeight}, copy->dstXInBytes, copy->dstY, copy->dstZ);
  const Box from =
      box_of(copy->srcMemoryType, copy->srcHost, copy->srcDevice, copy->srcArray,
             {nullptr, copy->srcPitch, copy->srcHeight}, copy->srcXInBytes, copy->srcY, copy->srcZ);
  if (std::min(to.pitch, from.pitch) < copy->WidthInBytes) return CUDA_ERROR_INVALID_VALUE;
  return enqueue_copy(to, from, copy->srcMemoryType == CU_MEMORYTYPE_HOST,
                      {copy->WidthInBytes, copy->Height, copy->Depth}, stream);
}

CUresult cuMemsetD2D8Async(CUdeviceptr to, size_t pitch, unsigned char byte, size_t width,
                           size_t rows, CUstream stream) {
  return enqueue(stream, [=] {
    for (size_t row = 0; row < rows; ++row) std::memset(bytes_at(to + row * pitch), byte, width);
  });
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char byte, size_t size, CUstream stream) {
  return cuMemsetD2D8Async(to, size, byte, size, 1, stream);
}

CUresult cuTexObjectCreate(CUtexObject* handle, const CUDA_RESOURCE_DESC* resource,
                           const CUDA_TEXTURE_DESC*, const CUDA_RESOURCE_VIEW_DESC*) {
  const auto& [linear, rows] = std::tie(resource->res.linear, resource->res.pitch2D);
  const auto element_bytes = [](const auto& memory) {
    return cuda::ArrayShape{0, 0, 0, memory.format, memory.numChannels}.element_bytes();
  };
  auto* const texture = new Texture;
  if (resource->resType == CU_RESOURCE_TYPE_ARRAY) {
    Array& array = array_of(resource->res.array.hArray);
    *texture = {array.box(), array.shape.element_bytes()};
  } else if (resource->resType == CU_RESOURCE_TYPE_LINEAR) {
    *texture = {{bytes_at(linear.devPtr), 0, 0}, element_bytes(linear)};
  } else {
    *texture = {{bytes_at(rows.devPtr), rows.pitchInBytes, 0}, element_bytes(rows)};
  }
  return give(handle, reinterpret_cast<CUtexObject>(texture));
}

CUresult cuTexObjectDestroy(CUtexObject texture) {
  synchronize_all();
  delete reinterpret_cast<Texture*>(bytes_at(texture));
  return CUDA_SUCCESS;
}

CUresult cuSurfObjectCreate(CUsurfObject* surface, const CUDA_RESOURCE_DESC* resource) {
  return cuTexObjectCreate(surface, resource, nullptr, nullptr);
}

CUresult cuSurfObjectDestroy(CUsurfObject surface) { return cuTexObjectDestroy(surface); }
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)

}  // namespace gantry::stand_in
