// The stand-in never looks into a module. It finds kernels and variables among the twins, by name.
#include <cxxabi.h>
#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <map>
#include <memory>
#include <sstream>
#include <string>

#include "remote/cuda/wire/places.h"
#include "tests/cuda/driver/streams.h"
#include "tests/cuda/driver/twin.h"

namespace gantry::stand_in {
namespace {

constexpr int kSharedBytes = 64 << 10, kThreads = 1024;

struct Kernel {
  std::vector<cuda::Range> parameters;  ///< As offsets and sizes.
  std::function<void(const Launch&, void* const*)> run;
  std::map<CUfunction_attribute, int> attributes{
      {CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, kThreads},
      {CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 48 << 10},
      {CU_FUNC_ATTRIBUTE_NUM_REGS, 32},
      {CU_FUNC_ATTRIBUTE_PTX_VERSION, 75},
      {CU_FUNC_ATTRIBUTE_BINARY_VERSION, 75}};
};

std::map<std::string, Kernel> kernels;
std::map<std::string, cuda::Range> variables;

Kernel& kernel_of(void* handle) { return *static_cast<Kernel*>(handle); }

bool load_twins() {
  const char* const paths = std::getenv("GANTRY_STAND_IN_TWINS");
  std::istringstream list(paths ? paths : "");
  for (std::string path; std::getline(list, path, ':');) {
    if (!dlopen(path.c_str(), RTLD_NOW)) std::fprintf(stderr, "stand-in: %s\n", dlerror());
  }
  return true;
}

std::string source_name(const char* symbol) {
  const std::unique_ptr<char, decltype(&std::free)> demangled(
      std::string_view(symbol).starts_with("_Z")
          ? abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr)
          : nullptr,
      std::free);
  std::string name = demangled ? demangled.get() : symbol;
  for (const std::string_view noise : {"(anonymous namespace)::", "void "}) {
    for (std::size_t at = 0; (at = name.find(noise)) != name.npos;) name.erase(at, noise.size());
  }
  return name.substr(0, name.find('('));
}

template <class Table>
auto* twin_in(Table& table, const char* symbol) {
  [[maybe_unused]] static const bool kAreLoaded = load_twins();
  auto found = table.find(symbol);
  if (found == table.end()) found = table.find(source_name(symbol));
  if (found != table.end()) return &found->second;
  std::fprintf(stderr, "stand-in: `%s` has no twin\n", source_name(symbol).c_str());
  return static_cast<typename Table::mapped_type*>(nullptr);
}

}  // namespace

void add_kernel(const char* name, std::vector<Parameter> parameters,
                std::function<void(const Launch&, void* const*)> run) {
  Kernel& kernel = kernels[name] = {{}, std::move(run)};
  for (std::size_t end = 0; const auto [size, alignment] : std::exchange(parameters, {})) {
    kernel.parameters.push_back({cuda::rounded_up(end, alignment), size});
    end = kernel.parameters.back().address + size;
  }
}

void add_variable(const char* name, void* address, std::size_t size) {
  variables[name] = {reinterpret_cast<std::uint64_t>(address), size};
}

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" {

CUresult cuLibraryLoadData(CUlibrary* library, const void*, CUjit_option*, void**, unsigned,
                           CUlibraryOption*, void**, unsigned) {
  *library = reinterpret_cast<CUlibrary>(&kernels);
  return health();
}

CUresult cuLibraryUnload(CUlibrary) { return CUDA_SUCCESS; }

CUresult cuLibraryGetKernel(CUkernel* kernel, CUlibrary, const char* name) {
  *kernel = reinterpret_cast<CUkernel>(twin_in(kernels, name));
  return *kernel ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

CUresult cuLibraryGetGlobal(CUdeviceptr* address, size_t* size, CUlibrary, const char* name) {
  const cuda::Range* const variable = twin_in(variables, name);
  if (!variable) return CUDA_ERROR_NOT_FOUND;
  *address = variable->address;
  *size = variable->size;
  return CUDA_SUCCESS;
}

CUresult cuKernelGetFunction(CUfunction* function, CUkernel kernel) {
  *function = reinterpret_cast<CUfunction>(kernel);
  return load_code();
}

CUresult cuKernelGetParamInfo(CUkernel kernel, size_t index, size_t* offset, size_t* size) {
  const auto& parameters = kernel_of(kernel).parameters;
  if (index >= parameters.size()) return CUDA_ERROR_INVALID_VALUE;
  *offset = parameters[index].address;
  *size = parameters[index].size;
  return CUDA_SUCCESS;
}

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute attribute, CUfunction function) {
  *value = kernel_of(function).attributes[attribute];
  return CUDA_SUCCESS;
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
  if (value > kSharedBytes) return CUDA_ERROR_INVALID_VALUE;
  kernel_of(function).attributes[attribute] = value;
  return CUDA_SUCCESS;
}

CUresult cuFuncSetCacheConfig(CUfunction, CUfunc_cache) { return CUDA_SUCCESS; }

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, CUfunction, int threads,
                                                              size_t shared_bytes, unsigned) {
  if (threads <= 0) return CUDA_ERROR_INVALID_VALUE;
  *blocks = std::min<size_t>(kThreads / threads, kSharedBytes / std::max<size_t>(shared_bytes, 1));
  return CUDA_SUCCESS;
}

CUresult cuOccupancyAvailableDynamicSMemPerBlock(size_t* bytes, CUfunction, int blocks, int) {
  if (blocks <= 0) return CUDA_ERROR_INVALID_VALUE;
  *bytes = kSharedBytes / blocks;
  return CUDA_SUCCESS;
}

CUresult cuLaunchKernelEx(const CUlaunchConfig* config, CUfunction function, void** arguments,
                          void**) {
  const Launch launch{{config->gridDimX, config->gridDimY, config->gridDimZ},
                      {config->blockDimX, config->blockDimY, config->blockDimZ},
                      config->sharedMemBytes};
  // A cooperative grid has to fit on the GPU at once.
  constexpr unsigned kMostResidentBlocks = 640;
  for (unsigned index = 0; index < config->numAttrs; ++index) {
    if (config->attrs[index].id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE &&
        launch.grid.x > kMostResidentBlocks) {
      return CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE;
    }
  }
  const Kernel& kernel = kernel_of(function);
  const auto& parameters = kernel.parameters;
  // The pointers to the arguments, and then the arguments.
  const std::size_t head =
      cuda::rounded_up(parameters.size() * sizeof(void*), alignof(std::max_align_t));
  const std::size_t size =
      parameters.empty() ? 0 : parameters.back().address + parameters.back().size;
  std::vector<char> block(head + size);
  auto** const pointers = reinterpret_cast<void**>(block.data());
  for (std::size_t index = 0; index < parameters.size(); ++index) {
    pointers[index] = block.data() + head + parameters[index].address;
    std::memcpy(pointers[index], arguments[index], parameters[index].size);
  }
  return enqueue(config->hStream, [&kernel, launch, block = std::move(block)] {
    kernel.run(launch, reinterpret_cast<void* const*>(block.data()));
  });
}
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)

}  // namespace gantry::stand_in
