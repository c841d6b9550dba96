#include <cstdio>

#include "remote/cuda/client/api.h"

namespace gantry::cuda::client {
namespace {

/// Programs that ask first can then do without.
constexpr CUdevice_attribute kNotForwarded[] = {
    CU_DEVICE_ATTRIBUTE_INTEGRATED,
    CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY,
    CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY,
    CU_DEVICE_ATTRIBUTE_HOST_NATIVE_ATOMIC_SUPPORTED,
    CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS,
    CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS,
    CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM,
    CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES,
    CU_DEVICE_ATTRIBUTE_DIRECT_MANAGED_MEM_ACCESS_FROM_HOST,
    CU_DEVICE_ATTRIBUTE_SPARSE_CUDA_ARRAY_SUPPORTED,
    CU_DEVICE_ATTRIBUTE_TIMELINE_SEMAPHORE_INTEROP_SUPPORTED,
    CU_DEVICE_ATTRIBUTE_GPU_DIRECT_RDMA_SUPPORTED,
    CU_DEVICE_ATTRIBUTE_MEMPOOL_SUPPORTED_HANDLE_TYPES,
    CU_DEVICE_ATTRIBUTE_DEFERRED_MAPPING_CUDA_ARRAY_SUPPORTED,
    CU_DEVICE_ATTRIBUTE_IPC_EVENT_SUPPORTED,
    CU_DEVICE_ATTRIBUTE_HOST_NUMA_MEMORY_POOLS_SUPPORTED,
    CU_DEVICE_ATTRIBUTE_HOST_NUMA_MULTINODE_IPC_SUPPORTED,
    CU_DEVICE_ATTRIBUTE_HOST_MEMORY_POOLS_SUPPORTED,
};

/// The runtime numbers attributes as the driver does.
int attribute_of(Device& device, int attribute) {
  const DeviceAttributes& all = device.facts().attributes;
  if (attribute < 0 || attribute >= std::ssize(all)) return kUnknownAttribute;
  return std::ranges::count(kNotForwarded, attribute) ? 0 : all[attribute];
}

/// The attributes of an array's elements follow one another.
template <class Field>
void fill(Field& field, Device& device, int attribute) {
  if constexpr (std::is_array_v<Field>) {
    for (auto& element : field) fill(element, device, attribute++);
  } else if (const int value = attribute_of(device, attribute); value != kUnknownAttribute) {
    field = value;
  }
}

void fill_properties(cudaDeviceProp& to, Device& device) {
  const auto set = [&](auto& field, int attribute) { fill(field, device, attribute); };
  set(to.sharedMemPerBlock, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK);
  set(to.regsPerBlock, CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK);
  set(to.warpSize, CU_DEVICE_ATTRIBUTE_WARP_SIZE);
  set(to.memPitch, CU_DEVICE_ATTRIBUTE_MAX_PITCH);
  set(to.maxThreadsPerBlock, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  set(to.maxThreadsDim, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X);
  set(to.maxGridSize, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X);
  set(to.totalConstMem, CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY);
  set(to.major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
  set(to.minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  set(to.textureAlignment, CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT);
  set(to.texturePitchAlignment, CU_DEVICE_ATTRIBUTE_TEXTURE_PITCH_ALIGNMENT);
  set(to.multiProcessorCount, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  set(to.maxTexture1D, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_WIDTH);
  set(to.maxTexture1DMipmap, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_MIPMAPPED_WIDTH);
  set(to.maxTexture2D, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_WIDTH);
  set(to.maxTexture2DMipmap, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_MIPMAPPED_WIDTH);
  set(to.maxTexture2DLinear, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_WIDTH);
  set(to.maxTexture2DGather, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_GATHER_WIDTH);
  set(to.maxTexture3D, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_WIDTH);
  set(to.maxTexture3DAlt, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_WIDTH_ALTERNATE);
  set(to.maxTextureCubemap, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURECUBEMAP_WIDTH);
  set(to.maxTexture1DLayered, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LAYERED_WIDTH);
  set(to.maxTexture2DLayered, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_WIDTH);
  set(to.maxTextureCubemapLayered, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURECUBEMAP_LAYERED_WIDTH);
  set(to.maxSurface1D, CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE1D_WIDTH);
  set(to.maxSurface2D, CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_WIDTH);
  set(to.maxSurface3D, CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_WIDTH);
  set(to.maxSurface1DLayered, CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE1D_LAYERED_WIDTH);
  set(to.maxSurface2DLayered, CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_LAYERED_WIDTH);
  set(to.maxSurfaceCubemap, CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACECUBEMAP_WIDTH);
  set(to.maxSurfaceCubemapLayered, CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACECUBEMAP_LAYERED_WIDTH);
  set(to.surfaceAlignment, CU_DEVICE_ATTRIBUTE_SURFACE_ALIGNMENT);
  set(to.concurrentKernels, CU_DEVICE_ATTRIBUTE_CONCURRENT_KERNELS);
  set(to.ECCEnabled, CU_DEVICE_ATTRIBUTE_ECC_ENABLED);
  set(to.pciBusID, CU_DEVICE_ATTRIBUTE_PCI_BUS_ID);
  set(to.pciDeviceID, CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID);
  set(to.pciDomainID, CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID);
  set(to.tccDriver, CU_DEVICE_ATTRIBUTE_TCC_DRIVER);
  set(to.asyncEngineCount, CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT);
  set(to.unifiedAddressing, CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING);
  set(to.memoryBusWidth, CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH);
  set(to.l2CacheSize, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
  set(to.persistingL2CacheMaxSize, CU_DEVICE_ATTRIBUTE_MAX_PERSISTING_L2_CACHE_SIZE);
  set(to.maxThreadsPerMultiProcessor, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR);
  set(to.streamPrioritiesSupported, CU_DEVICE_ATTRIBUTE_STREAM_PRIORITIES_SUPPORTED);
  set(to.globalL1CacheSupported, CU_DEVICE_ATTRIBUTE_GLOBAL_L1_CACHE_SUPPORTED);
  set(to.localL1CacheSupported, CU_DEVICE_ATTRIBUTE_LOCAL_L1_CACHE_SUPPORTED);
  set(to.sharedMemPerMultiprocessor, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR);
  set(to.regsPerMultiprocessor, CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR);
  set(to.isMultiGpuBoard, CU_DEVICE_ATTRIBUTE_MULTI_GPU_BOARD);
  set(to.multiGpuBoardGroupID, CU_DEVICE_ATTRIBUTE_MULTI_GPU_BOARD_GROUP_ID);
  set(to.computePreemptionSupported, CU_DEVICE_ATTRIBUTE_COMPUTE_PREEMPTION_SUPPORTED);
  set(to.cooperativeLaunch, CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH);
  set(to.sharedMemPerBlockOptin, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
  set(to.maxBlocksPerMultiProcessor, CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR);
  set(to.accessPolicyMaxWindowSize, CU_DEVICE_ATTRIBUTE_MAX_ACCESS_POLICY_WINDOW_SIZE);
  set(to.reservedSharedMemPerBlock, CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK);
  set(to.hostRegisterSupported, CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED);
  set(to.hostRegisterReadOnlySupported, CU_DEVICE_ATTRIBUTE_READ_ONLY_HOST_REGISTER_SUPPORTED);
  set(to.memoryPoolsSupported, CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED);
  set(to.clusterLaunch, CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH);
  set(to.unifiedFunctionPointers, CU_DEVICE_ATTRIBUTE_UNIFIED_FUNCTION_POINTERS);
  set(to.deviceNumaConfig, CU_DEVICE_ATTRIBUTE_NUMA_CONFIG);
  set(to.deviceNumaId, CU_DEVICE_ATTRIBUTE_NUMA_ID);
  set(to.mpsEnabled, CU_DEVICE_ATTRIBUTE_MPS_ENABLED);
  set(to.hostNumaId, CU_DEVICE_ATTRIBUTE_HOST_NUMA_ID);
  set(to.gpuPciDeviceID, CU_DEVICE_ATTRIBUTE_GPU_PCI_DEVICE_ID);
  set(to.gpuPciSubsystemID, CU_DEVICE_ATTRIBUTE_GPU_PCI_SUBSYSTEM_ID);
}

void set_flags(Device& device, unsigned flags) {
  const unsigned schedule = flags & cudaDeviceScheduleMask;
  require((flags & ~cudaDeviceMask) == 0 && (schedule & (schedule - 1)) == 0);
  device.flags = flags;
}

}  // namespace

void api::runtime_version(int* version) { output(version) = CUDART_VERSION; }

void api::driver_version(int* version) {
  output(version) = devices().empty() ? 0 : current_device().facts().driver_version;
}

void api::count_devices(int* count) {
  output(count) = devices().size();
  device_numbered(0);
}

void api::get_device(int* device) { output(device) = current_device().number; }

void api::set_device(int device) {
  device_numbered(device).link();
  this_thread().device = device;
}

void api::init_device(int device, unsigned device_flags, unsigned flags) {
  device_numbered(device).link();
  if (flags & cudaInitDeviceFlagsAreValid) set_flags(device_numbered(device), device_flags);
}

void api::choose_device(int* device, const cudaDeviceProp* wanted) {
  require(wanted != nullptr);
  output(device) = device_numbered(0).number;
  int best = -1;
  for (const auto& candidate : devices()) {
    cudaDeviceProp has;
    device_properties(&has, candidate->number);
    const int score =
        2 * (std::tie(has.major, has.minor) >= std::tie(wanted->major, wanted->minor)) +
        (has.totalGlobalMem >= wanted->totalGlobalMem);
    if (score > best) std::tie(best, *device) = std::pair(score, candidate->number);
  }
}

void api::device_properties(cudaDeviceProp* properties, int device) {
  const DeviceFacts& facts = device_numbered(device).facts();
  cudaDeviceProp& to = output(properties) = {};
  std::memcpy(to.name, facts.name.data(), sizeof to.name - 1);
  to.uuid = facts.uuid;
  to.totalGlobalMem = facts.memory;
  fill_properties(to, device_numbered(device));
}

void api::device_attribute(int* value, cudaDeviceAttr attribute, int device) {
  const int found = attribute_of(device_numbered(device), attribute);
  require(found != kUnknownAttribute);
  output(value) = found;
}

void api::pci_bus_id(char* text, int size, int device) {
  cudaDeviceProp has;
  device_properties(&has, device);
  require(text && size > 0 &&
          std::snprintf(text, size, "%04X:%02X:%02X.0", has.pciDomainID, has.pciBusID,
                        has.pciDeviceID) < size);
}

void api::priority_range(int* least, int* greatest) {
  const DeviceFacts& facts = current_device().facts();
  if (least) *least = facts.least_priority;
  if (greatest) *greatest = facts.greatest_priority;
}

void api::set_device_flags(unsigned flags) { set_flags(current_device(), flags); }
void api::get_device_flags(unsigned* flags) { output(flags) = current_device().flags; }

void api::set_limit(cudaLimit limit, size_t value) {
  current_device().link().ask(request::SetLimit{{}, limit, value});
}

void api::get_limit(size_t* value, cudaLimit limit) {
  output(value) = current_device().link().ask(request::GetLimit{{}, limit}).value;
}

void api::set_cache_config(cudaFuncCache config) {
  require(config <= cudaFuncCachePreferEqual);
  current_device().link().post(request::SetCacheConfig{{}, config});
  const auto lock = lock_tables();
  current_device().context.cache_config = config;
  current_device().context.resident_blocks.clear();
}

void api::get_cache_config(cudaFuncCache* config) {
  const auto lock = lock_tables();
  output(config) = current_device().context.cache_config;
}

void api::can_access_peer(int* can_access, int device, int peer) {
  for (const int number : {device, peer}) device_numbered(number);
  output(can_access) = 0;
}

void api::enable_peer_access(int peer, unsigned) {
  const bool is_itself = &device_numbered(peer) == &current_device();
  throw Failure{is_itself ? cudaErrorInvalidDevice : cudaErrorPeerAccessUnsupported};
}

void api::disable_peer_access(int peer) {
  device_numbered(peer);
  throw Failure{cudaErrorPeerAccessNotEnabled};
}

void api::synchronize_device() { current_device().wait(request::Wait::kDevice); }

void api::reset_device() {
  Device& device = current_device();
  device.link().forget_sticky();
  device.link().ask(request::Reset{});
  device.refused = cudaSuccess;
  device.flags = 0;
  const auto lock = lock_tables();
  device.context = {};
  const auto is_its = [&](const auto& entry) { return entry.second.device == &device; };
  std::erase_if(tables().streams, is_its);
  std::erase_if(tables().events, is_its);
  std::erase_if(tables().arrays, is_its);
  std::erase_if(tables().library_handles, is_its);
}

void api::start_profiler() { current_device().link().post(request::Profile{{}, true}); }
void api::stop_profiler() { current_device().link().post(request::Profile{{}, false}); }

}  // namespace gantry::cuda::client
