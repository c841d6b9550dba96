// Modules, which load on a device when it first needs them, and launches.
#include <fatbinary_section.h>

#include <cstdlib>

#include "remote/cuda/client/api.h"

namespace gantry::cuda::client {
namespace {

using Kernel = std::shared_ptr<const LoadedKernel>;

/// The most that a kernel's parameters may take since CUDA 12.1.
constexpr std::size_t kMostArgumentBytes = 32764;
constexpr std::size_t kMostLaunchAttributes = 32;

struct Configuration {
  dim3 grid, block;
  size_t shared_bytes;
  cudaStream_t stream;
};

/// Launches nest when an argument's expression launches too.
struct Configurations {
  std::array<Configuration, 16> stack;
  std::size_t count;
};
constinit thread_local Configurations configurations{};

const Module* module_of(void** handle) { return reinterpret_cast<const Module*>(handle); }

const Symbol& symbol_in(const std::unordered_map<const void*, const Symbol*>& table,
                        const void* key, cudaError_t error) {
  const auto lock = lock_tables();
  const auto found = table.find(key);
  require(found != table.end(), error);
  return *found->second;
}

const Symbol& kernel_symbol(const void* function) {
  return symbol_in(tables().kernels, function, cudaErrorInvalidDeviceFunction);
}

template <class Table>
auto cached(const Table& table, const typename Table::key_type& key) {
  const auto lock = lock_tables();
  const auto found = table.find(key);
  return found == table.end() ? std::nullopt : std::optional(found->second);
}

template <class Table, class Make>
auto cached_or(Table& table, const typename Table::key_type& key, Make make) {
  if (auto found = cached(table, key)) return *std::move(found);
  auto made = make();
  const auto lock = lock_tables();
  return table.emplace(key, std::move(made)).first->second;
}

std::uint64_t module_on(Device& device, const Module& module) {
  const std::lock_guard loading(device.loading);
  return cached_or(device.context.modules, &module, [&] {
    require(!module.image.empty(), cudaErrorInvalidKernelImage);
    Connection& link = device.link();
    const request::LoadModule load{{}, hash_of(module.image)};
    // An image as small as this costs less to send than to ask about.
    if (module.image.size() > kSmallCopyBytes) {
      if (const std::uint64_t number = link.ask(load).value) return number;
    }
    for (std::size_t sent = 0; sent < module.image.size(); sent += kPieceBytes) {
      link.post(request::SendImage{}, module.image.substr(sent, kPieceBytes));
    }
    return link.ask(load).value;
  });
}

Kernel kernel_on(Device& device, const void* function) {
  const Symbol& symbol = kernel_symbol(function);
  return cached_or(device.context.kernels, &symbol, [&]() -> Kernel {
    std::string tail;
    auto kernel = std::make_shared<LoadedKernel>();
    kernel->facts = device.link().ask(request::FindKernel{{}, module_on(device, *symbol.module)},
                                      symbol.name, &tail);
    for (std::string_view rest = tail; !rest.empty();) {
      const auto parameter = kernel->parameters.emplace_back(take<KernelParameter>(rest));
      kernel->argument_bytes =
          std::max(kernel->argument_bytes, std::size_t{parameter.offset} + parameter.size);
    }
    require(kernel->argument_bytes <= kMostArgumentBytes, cudaErrorUnknown);
    return kernel;
  });
}

/// So that cudaGetLastError tells of a wrong launch at once, as it does on a local GPU.
void check(const Configuration& launch, const DeviceAttributes& device,
           const KernelAttributes& kernel) {
  const auto fits = [&](dim3 size, int first_limit) {
    const auto is_within = [&](unsigned count, int axis) {
      return count > 0 && count <= static_cast<unsigned>(device[first_limit + axis]);
    };
    return is_within(size.x, 0) && is_within(size.y, 1) && is_within(size.z, 2);
  };
  require(fits(launch.grid, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X) &&
              fits(launch.block, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X),
          cudaErrorInvalidConfiguration);
  const int threads = launch.block.x * launch.block.y * launch.block.z;
  require(threads <= device[CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK],
          cudaErrorInvalidConfiguration);
  require(threads <= kernel[CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK],
          cudaErrorLaunchOutOfResources);
  require(launch.shared_bytes <=
          static_cast<size_t>(kernel[CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES]));
}

/// A pointer inside a struct may never be followed, so only the GPU can find that out, by faulting.
void refuse_host_pointers(Device& device, const LoadedKernel& kernel, void** arguments) {
  const auto lock = lock_tables();
  for (std::size_t index = 0; index < kernel.parameters.size(); ++index) {
    if (kernel.parameters[index].size != sizeof(void*)) continue;
    std::uint64_t word = 0;
    std::memcpy(&word, arguments[index], sizeof word);
    if (holder_of(tables().pinned, {word, 1}).size == 0) continue;
    device.refused = cudaErrorNotSupported;
    refuse("A kernel argument that points to host memory");
  }
}

void launch(const void* function, const Configuration& launch, void** arguments,
            std::span<const cudaLaunchAttribute> attributes = {}) {
  Device& device = current_device();
  const Stream stream = stream_of(launch.stream, &device);
  require(stream.device == &device, cudaErrorInvalidResourceHandle);
  const Kernel kernel = kernel_on(device, function);
  check(launch, device.facts().attributes, kernel->facts.attributes);
  require(arguments || kernel->parameters.empty());
  refuse_host_pointers(device, *kernel, arguments);

  static_assert(sizeof(cudaLaunchAttribute) == sizeof(CUlaunchAttribute));
  const std::size_t size = kernel->argument_bytes + attributes.size_bytes();
  std::array<char, 512> usual;
  std::string large(size > usual.size() ? size : 0, '\0');
  char* const tail = large.empty() ? usual.data() : large.data();
  std::memset(tail, 0, kernel->argument_bytes);
  for (const auto& [offset, bytes] : kernel->parameters)
    std::memcpy(tail + offset, *arguments++, bytes);
  if (!attributes.empty()) {
    std::memcpy(tail + kernel->argument_bytes, attributes.data(), attributes.size_bytes());
  }
  device.link().post(request::Launch{{},
                                     stream.id,
                                     kernel->facts.number,
                                     static_cast<std::uint32_t>(launch.shared_bytes),
                                     {launch.grid.x, launch.grid.y, launch.grid.z},
                                     {launch.block.x, launch.block.y, launch.block.z}},
                     {tail, size});
  static const bool kBlocks = [] {
    const char* const setting = std::getenv("CUDA_LAUNCH_BLOCKING");
    return setting && setting == std::string_view("1");
  }();
  if (kBlocks) device.wait(request::Wait::kStream, stream.id);
}

void add_symbol(std::unordered_map<const void*, const Symbol*>& table, void** module,
                const void* key, const char* name) {
  const auto* const symbol = new Symbol{module_of(module), name};
  const auto lock = lock_tables();
  // A template that several files instantiate has one host address. Any of its copies will do.
  table.emplace(key, symbol);
  table.emplace(symbol, symbol);
}

}  // namespace

Range variable_on(Device& device, const void* symbol) {
  const Symbol& found = symbol_in(tables().variables, symbol, cudaErrorInvalidSymbol);
  return cached_or(device.context.variables, &found, [&] {
    return device.link().ask(request::FindVariable{{}, module_on(device, *found.module)},
                             found.name);
  });
}

void** api::register_module(void* wrapper) {
  const auto& fields = *static_cast<const __fatBinC_Wrapper_t*>(wrapper);
  auto* const module = new Module;
  if (fields.magic == FATBINC_MAGIC) {
    const auto* const image = reinterpret_cast<const char*>(fields.data);
    module->image = {image, fat_binary_size({image, 2 * sizeof *fields.data})};
  }
  return reinterpret_cast<void**>(module);
}

void api::finish_module(void**) {}
char api::init_module(void**) { return 1; }

void api::unregister_module(void** module) {
  // A library that is loaded next may get the same addresses.
  const auto is_its = [&](const auto& entry) { return entry.second->module == module_of(module); };
  const auto lock = lock_tables();
  std::erase_if(tables().kernels, is_its);
  std::erase_if(tables().variables, is_its);
}

void api::register_kernel(void** module, const char* function, char*, const char* name, int, uint3*,
                          uint3*, dim3*, dim3*, int*) {
  add_symbol(tables().kernels, module, function, name);
}

void api::register_variable(void** module, char* variable, char*, const char* name, int, size_t,
                            int, int) {
  add_symbol(tables().variables, module, variable, name);
}

unsigned api::push_configuration(dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t stream) {
  if (configurations.count == configurations.stack.size()) {
    remark("Launches are nested too deeply in each other's arguments. Launch them one by one.");
    return this_thread().last_error = cudaErrorInvalidConfiguration;
  }
  configurations.stack[configurations.count++] = {grid, block, shared_bytes, stream};
  return 0;
}

void api::pop_configuration(dim3* grid, dim3* block, size_t* shared_bytes, void* stream) {
  require(configurations.count > 0, cudaErrorMissingConfiguration);
  const Configuration& top = configurations.stack[--configurations.count];
  *grid = top.grid;
  *block = top.block;
  *shared_bytes = top.shared_bytes;
  *static_cast<cudaStream_t*>(stream) = top.stream;
}

void api::get_kernel(cudaKernel_t* kernel, const void* function) {
  output(kernel) = pointer_to<cudaKernel_t>(word_of(&kernel_symbol(function)));
}

void api::get_launched_kernel(cudaKernel_t* kernel, const void* function) {
  get_kernel(kernel, function);
}

void api::launch_handle(cudaKernel_t kernel, dim3 grid, dim3 block, void** arguments,
                        size_t shared_bytes, cudaStream_t stream) {
  launch(kernel, {grid, block, shared_bytes, stream}, arguments);
}

void api::launch_kernel(const void* function, dim3 grid, dim3 block, void** arguments,
                        size_t shared_bytes, cudaStream_t stream) {
  launch(function, {grid, block, shared_bytes, stream}, arguments);
}

void api::launch_cooperative(const void* function, dim3 grid, dim3 block, void** arguments,
                             size_t shared_bytes, cudaStream_t stream) {
  cudaLaunchAttribute cooperative{};
  cooperative.id = cudaLaunchAttributeCooperative;
  cooperative.val.cooperative = 1;
  launch(function, {grid, block, shared_bytes, stream}, arguments, {&cooperative, 1});
}

void api::launch_with_attributes(const cudaLaunchConfig_t* config, const void* function,
                                 void** arguments) {
  require(config && (config->attrs || config->numAttrs == 0) &&
          config->numAttrs <= kMostLaunchAttributes);
  const std::span attributes(config->attrs, config->numAttrs);
  for (const cudaLaunchAttribute& attribute : attributes) {
    if (is_plain_launch_attribute(attribute.id)) continue;
    current_device().refused = cudaErrorNotSupported;
    refuse("The launch attribute " + std::to_string(attribute.id));
  }
  launch(function, {config->gridDim, config->blockDim, config->dynamicSmemBytes, config->stream},
         arguments, attributes);
}

void api::kernel_name(const char** name, const void* function) {
  output(name) = kernel_symbol(function).name.c_str();
}

void api::kernel_parameter(const void* function, size_t index, size_t* offset, size_t* size) {
  const Kernel kernel = kernel_on(current_device(), function);
  require(index < kernel->parameters.size());
  output(offset) = kernel->parameters[index].offset;
  if (size) *size = kernel->parameters[index].size;
}

void api::kernel_attributes(cudaFuncAttributes* attributes, const void* function) {
  KernelAttributes has = kernel_on(current_device(), function)->facts.attributes;
  std::ranges::replace(has, kUnknownAttribute, 0);
  cudaFuncAttributes& to = output(attributes) = {};
  to.sharedSizeBytes = has[CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES];
  to.constSizeBytes = has[CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES];
  to.localSizeBytes = has[CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES];
  to.maxThreadsPerBlock = has[CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK];
  to.numRegs = has[CU_FUNC_ATTRIBUTE_NUM_REGS];
  to.ptxVersion = has[CU_FUNC_ATTRIBUTE_PTX_VERSION];
  to.binaryVersion = has[CU_FUNC_ATTRIBUTE_BINARY_VERSION];
  to.cacheModeCA = has[CU_FUNC_ATTRIBUTE_CACHE_MODE_CA];
  to.maxDynamicSharedSizeBytes = has[CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES];
  to.preferredShmemCarveout = has[CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT];
  to.clusterDimMustBeSet = has[CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET];
  to.requiredClusterWidth = has[CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH];
  to.requiredClusterHeight = has[CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT];
  to.requiredClusterDepth = has[CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH];
  to.clusterSchedulingPolicyPreference =
      has[CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE];
  to.nonPortableClusterSizeAllowed = has[CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED];
}

void api::set_kernel_attribute(const void* function, cudaFuncAttribute attribute, int value) {
  require(attribute >= cudaFuncAttributeMaxDynamicSharedMemorySize &&
          attribute < cudaFuncAttributeMax);
  Device& device = current_device();
  const Kernel kernel = kernel_on(device, function);
  if (kernel->facts.attributes[attribute] == value) return;
  auto changed = std::make_shared<LoadedKernel>(*kernel);
  changed->facts =
      device.link().ask(request::SetKernelAttribute{{}, kernel->facts.number, attribute, value});
  const Symbol& symbol = kernel_symbol(function);
  const auto lock = lock_tables();
  device.context.kernels[&symbol] = std::move(changed);
  device.context.resident_blocks.clear();
}

void api::set_kernel_cache_config(const void* function, cudaFuncCache config) {
  require(config <= cudaFuncCachePreferEqual);
  Device& device = current_device();
  const std::uint32_t kernel = kernel_on(device, function)->facts.number;
  device.link().post(request::SetKernelCacheConfig{{}, kernel, config});
  const auto lock = lock_tables();
  device.context.resident_blocks.clear();
}

void api::resident_blocks(int* blocks, const void* function, int threads, size_t shared_bytes) {
  resident_blocks_with_flags(blocks, function, threads, shared_bytes, 0);
}

void api::resident_blocks_with_flags(int* blocks, const void* function, int threads,
                                     size_t shared_bytes, unsigned flags) {
  Device& device = current_device();
  const request::CountResidentBlocks count{
      {},
      kernel_on(device, function)->facts.number,
      static_cast<std::uint32_t>(threads),
      static_cast<std::uint32_t>(std::min<size_t>(shared_bytes, INT32_MAX)),
      flags};
  output(blocks) =
      cached_or(device.context.resident_blocks, {count.kernel, threads, shared_bytes, flags},
                [&]() -> int { return device.link().ask(count).value; });
}

void api::available_shared_memory(size_t* bytes, const void* function, int blocks, int threads) {
  Device& device = current_device();
  const request::MeasureSharedMemory measure{{},
                                             kernel_on(device, function)->facts.number,
                                             static_cast<std::uint32_t>(blocks),
                                             static_cast<std::uint32_t>(threads)};
  output(bytes) = device.link().ask(measure).value;
}

}  // namespace gantry::cuda::client
