#include "remote/cuda/server/kernels.h"

namespace gantry::cuda::server {
namespace {

// What the runtime says where the driver says CUDA_ERROR_NOT_FOUND.
constexpr int kInvalidDeviceFunction = 98, kInvalidSymbol = 13;

void check_found(CUresult status, int if_missing) {
  if (status == CUDA_ERROR_NOT_FOUND) throw Refusal{if_missing};
  check(status);
}

template <class Item>
Item& numbered(std::vector<Item>& items, std::uint64_t number) {
  require(number - 1 < items.size(), CUDA_ERROR_INVALID_HANDLE);
  return items[number - 1];
}

}  // namespace

void Kernels::add_to_image(std::string_view part) {
  if (image_.size() + part.size() > kMostImageBytes) {
    throw Refusal{CUDA_ERROR_INVALID_IMAGE,
                  "A module is larger than 1 GiB. Compile it for fewer architectures."};
  }
  image_ += part;
}

std::uint64_t Kernels::load(const Hash& hash) {
  const bool was_sent = !image_.empty();
  const std::string image = was_sent ? std::exchange(image_, {}) : cache_.find(hash);
  if (image.empty()) return 0;
  // The driver is given no length, and reads as far as the image says.
  require(fat_binary_size(image) == image.size() && (!was_sent || hash_of(image) == hash),
          CUDA_ERROR_INVALID_IMAGE);
  CUlibrary module = nullptr;
  check(driver_.cuLibraryLoadData(&module, image.data(), nullptr, nullptr, 0, nullptr, nullptr, 0));
  modules_.push_back(module);
  if (was_sent && image.size() > kSmallCopyBytes) cache_.keep(hash, image);
  return modules_.size();
}

std::uint32_t Kernels::find_kernel(std::uint64_t module, std::string_view name) {
  CUkernel handle = nullptr;
  check_found(
      driver_.cuLibraryGetKernel(&handle, numbered(modules_, module), std::string(name).c_str()),
      kInvalidDeviceFunction);
  Kernel kernel;
  check(driver_.cuKernelGetFunction(&kernel.function, handle));
  for (std::size_t offset = 0, size = 0;;) {
    const CUresult status =
        driver_.cuKernelGetParamInfo(handle, kernel.parameters.size(), &offset, &size);
    if (status == CUDA_ERROR_INVALID_VALUE) break;
    check(status);
    kernel.parameters.emplace_back(offset, size);
    kernel.argument_bytes = std::max(kernel.argument_bytes, offset + size);
  }
  kernels_.push_back(std::move(kernel));
  return kernels_.size();
}

Range Kernels::find_variable(std::uint64_t module, std::string_view name) {
  CUdeviceptr address = 0;
  std::size_t size = 0;
  check_found(driver_.cuLibraryGetGlobal(&address, &size, numbered(modules_, module),
                                         std::string(name).c_str()),
              kInvalidSymbol);
  return {address, size};
}

KernelFacts Kernels::facts(std::uint32_t kernel) {
  KernelFacts facts{kernel, {}};
  for (int attribute = 0; int& value : facts.attributes) {
    const CUresult status = driver_.cuFuncGetAttribute(
        &value, static_cast<CUfunction_attribute>(attribute), function(kernel));
    // The client checks launches against the first ones. The rest is about clusters.
    if (attribute++ <= CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES) check(status);
    if (status != CUDA_SUCCESS) value = kUnknownAttribute;
  }
  return facts;
}

std::span<const KernelParameter> Kernels::parameters(std::uint32_t kernel) {
  return numbered(kernels_, kernel).parameters;
}

CUfunction Kernels::function(std::uint32_t kernel) { return numbered(kernels_, kernel).function; }

void Kernels::launch(const request::Launch& launch, std::string_view tail, CUstream stream) {
  const Kernel& kernel = numbered(kernels_, launch.kernel);
  require(tail.size() >= kernel.argument_bytes &&
          (tail.size() - kernel.argument_bytes) % sizeof(CUlaunchAttribute) == 0);
  // A copy, since a batch aligns nothing.
  arguments_.resize(std::max(arguments_.size(), kernel.argument_bytes / sizeof arguments_[0] + 1));
  char* const arguments = reinterpret_cast<char*>(arguments_.data());
  take_bytes(tail, kernel.argument_bytes).copy(arguments, kernel.argument_bytes);
  pointers_.clear();
  for (const KernelParameter& parameter : kernel.parameters) {
    pointers_.push_back(arguments + parameter.offset);
  }
  attributes_.clear();
  while (!tail.empty()) {
    require(is_plain_launch_attribute(attributes_.emplace_back(take<CUlaunchAttribute>(tail)).id));
  }
  const CUlaunchConfig config{launch.grid[0],
                              launch.grid[1],
                              launch.grid[2],
                              launch.block[0],
                              launch.block[1],
                              launch.block[2],
                              launch.shared_bytes,
                              stream,
                              attributes_.empty() ? nullptr : attributes_.data(),
                              static_cast<unsigned>(attributes_.size())};
  check(driver_.cuLaunchKernelEx(&config, kernel.function,
                                 pointers_.empty() ? nullptr : pointers_.data(), nullptr));
}

void Kernels::clear() {
  for (CUlibrary module : std::exchange(modules_, {})) driver_.cuLibraryUnload(module);
  kernels_.clear();
}

}  // namespace gantry::cuda::server
