#include "remote/cuda/server/gpu.h"

namespace gantry::cuda::server {

Gpu::Gpu(const Options& options, Inbox& inbox, Outbox& outbox)
    : outbox_(outbox),
      memory_(driver_, options.memory_limit),
      courier_(driver_, inbox, outbox),
      kernels_(driver_, ModuleCache(options.cache)),
      libraries_(memory_, [this](Id id) { return stream(id); }) {}

int Gpu::attribute(CUdevice_attribute which) const {
  int value = 0;
  const CUresult status = driver_.cuDeviceGetAttribute(&value, which, driver_.device);
  return status == CUDA_SUCCESS ? value : kUnknownAttribute;
}

DeviceFacts Gpu::serve(const request::Describe&, Extras&) {
  DeviceFacts facts{};
  check(driver_.cuDeviceGetName(facts.name.data(), facts.name.size(), driver_.device));
  check(driver_.cuDeviceGetUuid(&facts.uuid, driver_.device));
  check(driver_.cuDriverGetVersion(&facts.driver_version));
  check(driver_.cuCtxGetStreamPriorityRange(&facts.least_priority, &facts.greatest_priority));
  for (int which = 0; int& value : facts.attributes) {
    value = attribute(static_cast<CUdevice_attribute>(which++));
  }
  facts.memory = memory_.total();
  return facts;
}

Range Gpu::serve(const request::ReserveAddresses& reserve, Extras&) {
  return memory_.reserve(reserve.wish);
}

void Gpu::serve(const request::Reset&, Extras&) {
  // After a fault this and the rest may fail, and the reset still clears up.
  driver_.cuCtxSynchronize();
  courier_.clear();
  libraries_.clear();
  streams_ = {{0, nullptr}};
  events_.clear();
  textures_.clear();
  surfaces_.clear();
  charged_limits_.clear();
  memory_.clear();
  kernels_.clear();
  driver_.reset();
}

Number Gpu::serve(const request::GetLimit& get, Extras&) {
  require(get.limit <= CU_LIMIT_PERSISTING_L2_CACHE_SIZE, CUDA_ERROR_UNSUPPORTED_LIMIT);
  Number number{};
  check(driver_.cuCtxGetLimit(&number.value, static_cast<CUlimit>(get.limit)));
  return number;
}

void Gpu::serve(const request::SetLimit& set, Extras&) {
  require(set.limit <= CU_LIMIT_PERSISTING_L2_CACHE_SIZE, CUDA_ERROR_UNSUPPORTED_LIMIT);
  std::uint64_t bytes = set.limit <= CU_LIMIT_MALLOC_HEAP_SIZE ? set.value : 0;
  if (set.limit == CU_LIMIT_STACK_SIZE) {
    bytes =
        saturated_product(bytes, attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT) *
                                     attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR));
  }
  std::uint64_t& charged = charged_limits_[set.limit];
  const std::uint64_t before = charged;
  memory_.recharge(charged, bytes);
  const CUresult status = driver_.cuCtxSetLimit(static_cast<CUlimit>(set.limit), set.value);
  if (status != CUDA_SUCCESS) memory_.recharge(charged, before);
  check(status);
}

void Gpu::serve(const request::SetCacheConfig& set, Extras&) {
  require(set.config <= CU_FUNC_CACHE_PREFER_EQUAL);
  check(driver_.cuCtxSetCacheConfig(static_cast<CUfunc_cache>(set.config)));
}

void Gpu::serve(const request::Profile& profile, Extras&) {
  check(profile.is_on ? driver_.cuProfilerStart() : driver_.cuProfilerStop());
}

Waiter Gpu::waiter_for(const request::Wait& wait) {
  const Driver& driver = driver_;
  if (wait.what == request::Wait::kStream) {
    const auto held = entry_in(streams_, wait.id);
    return {[&driver, held] { return driver.cuStreamQuery(held.get()); },
            [&driver, held] { return driver.cuStreamSynchronize(held.get()); }};
  }
  if (wait.what == request::Wait::kEvent) {
    const auto held = entry_in(events_, wait.id);
    return {[&driver, held] { return driver.cuEventQuery(held.get()); },
            [&driver, held] { return driver.cuEventSynchronize(held.get()); }};
  }
  require(wait.what == request::Wait::kDevice && !wait.only_asks);
  constexpr std::size_t kFewStreams = 8;
  if (std::exchange(has_destroyed_stream_, false) || streams_.size() > kFewStreams) {
    return {{}, driver.cuCtxSynchronize};
  }
  const auto ask = [this] {
    for (const auto& [id, stream] : streams_) {
      if (const CUresult status = driver_.cuStreamQuery(stream.get())) return status;
    }
    return CUDA_SUCCESS;
  };
  return {ask, driver.cuCtxSynchronize};
}

Number Gpu::serve(const request::Allocate& allocate, Extras&) {
  return {memory_.allocate(allocate.size)};
}

void Gpu::serve(const request::Free& free, Extras&) { memory_.free(free.address); }

MemoryFacts Gpu::serve(const request::MeasureMemory&, Extras&) { return memory_.measure(); }

void Gpu::serve(const request::CreateArray& create, Extras&) {
  memory_.create_array(create.id, create.shape);
}

void Gpu::serve(const request::DestroyArray& destroy, Extras&) {
  memory_.destroy_array(destroy.id);
}

void Gpu::serve(const request::Upload& upload, Extras& extras) {
  const Extent extent{upload.width, upload.rows};
  try {
    courier_.upload(memory_.checked(upload.to, extent), extent, stream(upload.stream), extras.tail,
                    upload.errand);
  } catch (const Refusal& refusal) {
    if (upload.errand) courier_.give_up_errand(upload.errand, refusal.status);
    throw;
  }
}

void Gpu::serve(const request::Download& download, Extras& extras) {
  const Extent extent{download.width, download.rows};
  try {
    if (extras.failure) throw Refusal{extras.failure};
    courier_.download(memory_.checked(download.from, extent), extent, stream(download.stream),
                      download.token, !download.is_before_wait);
  } catch (const Refusal&) {
    outbox_.add(Frame::kData, download.token);
    throw;
  }
}

void Gpu::serve(const request::Copy& copy, Extras&) {
  enqueue_copy(driver_, memory_.checked(copy.to, copy.extent),
               memory_.checked(copy.from, copy.extent), copy.extent, stream(copy.stream));
}

void Gpu::serve(const request::Fill& fill, Extras&) {
  const Extent& extent = fill.extent;
  require(!memory_.checked(fill.to, extent).array);
  for (std::uint64_t slice = 0; slice < extent.slices; ++slice) {
    const std::uint64_t address = fill.to.moved(0, 0, slice).address;
    check(extent.rows == 1
              ? driver_.cuMemsetD8Async(address, fill.byte, extent.width, stream(fill.stream))
              : driver_.cuMemsetD2D8Async(address, fill.to.pitch, fill.byte, extent.width,
                                          extent.rows, stream(fill.stream)));
  }
}

void Gpu::serve(const request::CreateStream& create, Extras&) {
  require(!streams_.contains(create.id));
  CUstream made = nullptr;
  check(driver_.cuStreamCreateWithPriority(&made, create.flags, create.priority));
  streams_[create.id].reset(made, driver_.cuStreamDestroy);
}

void Gpu::serve(const request::DestroyStream& destroy, Extras&) {
  require(destroy.id != 0 && streams_.erase(destroy.id), CUDA_ERROR_INVALID_HANDLE);
  has_destroyed_stream_ = true;
}

void Gpu::serve(const request::CreateEvent& create, Extras&) {
  require(!events_.contains(create.id) &&
          create.flags <= (CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING));
  CUevent made = nullptr;
  check(driver_.cuEventCreate(&made, create.flags));
  events_[create.id].reset(made, driver_.cuEventDestroy);
}

void Gpu::serve(const request::DestroyEvent& destroy, Extras&) {
  require(events_.erase(destroy.id), CUDA_ERROR_INVALID_HANDLE);
}

void Gpu::serve(const request::RecordEvent& record, Extras&) {
  check(driver_.cuEventRecord(event(record.event), stream(record.stream)));
}

void Gpu::serve(const request::FollowEvent& follow, Extras&) {
  check(driver_.cuStreamWaitEvent(stream(follow.stream), event(follow.event), 0));
}

float Gpu::serve(const request::TimeEvents& time, Extras&) {
  float milliseconds = 0;
  check(driver_.cuEventElapsedTime(&milliseconds, event(time.start), event(time.end)));
  return milliseconds;
}

void Gpu::serve(const request::Errand& errand, Extras& extras) {
  try {
    courier_.enqueue_errand(stream(errand.stream), errand.token, extras.failure);
  } catch (const Refusal& refusal) {
    courier_.give_up_errand(errand.token, refusal.status);
    throw;
  }
}

void Gpu::serve(const request::SendImage&, Extras& extras) { kernels_.add_to_image(extras.tail); }

Number Gpu::serve(const request::LoadModule& load, Extras&) { return {kernels_.load(load.hash)}; }

KernelFacts Gpu::serve(const request::FindKernel& find, Extras& extras) {
  const std::uint32_t kernel = kernels_.find_kernel(find.module, extras.tail);
  for (const KernelParameter& parameter : kernels_.parameters(kernel)) {
    extras.reply_tail += bytes_of(parameter);
  }
  return kernels_.facts(kernel);
}

Range Gpu::serve(const request::FindVariable& find, Extras& extras) {
  const Range variable = kernels_.find_variable(find.module, extras.tail);
  memory_.add_variable(variable);
  return variable;
}

KernelFacts Gpu::serve(const request::SetKernelAttribute& set, Extras&) {
  require(set.attribute < CU_FUNC_ATTRIBUTE_MAX);
  check(driver_.cuFuncSetAttribute(kernels_.function(set.kernel),
                                   static_cast<CUfunction_attribute>(set.attribute), set.value));
  return kernels_.facts(set.kernel);
}

void Gpu::serve(const request::SetKernelCacheConfig& set, Extras&) {
  require(set.config <= CU_FUNC_CACHE_PREFER_EQUAL);
  check(driver_.cuFuncSetCacheConfig(kernels_.function(set.kernel),
                                     static_cast<CUfunc_cache>(set.config)));
}

Number Gpu::serve(const request::CountResidentBlocks& count, Extras&) {
  int blocks = 0;
  check(driver_.cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
      &blocks, kernels_.function(count.kernel), count.threads, count.shared_bytes, count.flags));
  return {static_cast<std::uint64_t>(blocks)};
}

Number Gpu::serve(const request::MeasureSharedMemory& measure, Extras&) {
  Number bytes{};
  check(driver_.cuOccupancyAvailableDynamicSMemPerBlock(
      &bytes.value, kernels_.function(measure.kernel), measure.blocks, measure.threads));
  return bytes;
}

void Gpu::serve(const request::Launch& launch, Extras& extras) {
  kernels_.launch(launch, extras.tail, stream(launch.stream));
}

Number Gpu::serve(const request::CreateTexture& create, Extras&) {
  CUDA_RESOURCE_DESC resource{};
  const ArrayShape& shape = create.shape;
  if (create.data.array) {
    resource.resType = CU_RESOURCE_TYPE_ARRAY;
    resource.res.array.hArray = memory_.array(create.data.array);
  } else {
    memory_.checked(create.data, shape.extent());
    const auto format = static_cast<CUarray_format>(shape.format);
    if (shape.height == 0) {
      resource.resType = CU_RESOURCE_TYPE_LINEAR;
      resource.res.linear = {create.data.address, format, shape.channels, shape.extent().width};
    } else {
      resource.resType = CU_RESOURCE_TYPE_PITCH2D;
      resource.res.pitch2D = {create.data.address, format,       shape.channels,
                              shape.width,         shape.height, create.data.pitch};
    }
  }
  CUDA_TEXTURE_DESC settings{};
  require(create.filter <= CU_TR_FILTER_MODE_LINEAR &&
          std::ranges::max(create.address_modes) <= CU_TR_ADDRESS_MODE_BORDER);
  std::ranges::transform(create.address_modes, settings.addressMode,
                         [](std::uint32_t mode) { return static_cast<CUaddress_mode>(mode); });
  std::ranges::copy(create.border, settings.borderColor);
  settings.filterMode = static_cast<CUfilter_mode>(create.filter);
  settings.flags = create.flags;
  settings.maxAnisotropy = create.anisotropy;
  CUtexObject texture = 0;
  check(driver_.cuTexObjectCreate(&texture, &resource, &settings, nullptr));
  textures_.insert(texture);
  return {texture};
}

void Gpu::serve(const request::DestroyTexture& destroy, Extras&) {
  require(textures_.erase(destroy.texture));
  check(driver_.cuTexObjectDestroy(destroy.texture));
}

Number Gpu::serve(const request::CreateSurface& create, Extras&) {
  CUDA_RESOURCE_DESC resource{};
  resource.resType = CU_RESOURCE_TYPE_ARRAY;
  resource.res.array.hArray = memory_.array(create.array);
  CUsurfObject surface = 0;
  check(driver_.cuSurfObjectCreate(&surface, &resource));
  surfaces_.insert(surface);
  return {surface};
}

void Gpu::serve(const request::DestroySurface& destroy, Extras&) {
  require(surfaces_.erase(destroy.surface));
  check(driver_.cuSurfObjectDestroy(destroy.surface));
}

LibraryOutcome Gpu::serve(const request::CallLibrary& call, Extras& extras) {
  return libraries_.call(call, extras.tail, extras.is_awaited);
}

}  // namespace gantry::cuda::server
