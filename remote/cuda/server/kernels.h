#pragma once

#include <vector>

#include "remote/cuda/server/driver.h"
#include "remote/cuda/server/module_cache.h"

namespace gantry::cuda::server {

/// The client's modules and their kernels. Both are numbered from 1.
class Kernels {
 public:
  Kernels(const Driver& driver, ModuleCache cache) : driver_(driver), cache_(std::move(cache)) {}

  void add_to_image(std::string_view part);
  std::uint64_t load(const Hash& hash);
  std::uint32_t find_kernel(std::uint64_t module, std::string_view name);
  Range find_variable(std::uint64_t module, std::string_view name);

  KernelFacts facts(std::uint32_t kernel);
  std::span<const KernelParameter> parameters(std::uint32_t kernel);
  CUfunction function(std::uint32_t kernel);
  void launch(const request::Launch& launch, std::string_view tail, CUstream stream);
  void clear();

 private:
  struct Kernel {
    CUfunction function = nullptr;
    std::vector<KernelParameter> parameters;
    std::size_t argument_bytes = 0;
  };

  const Driver& driver_;
  ModuleCache cache_;
  std::string image_;
  std::vector<CUlibrary> modules_;
  std::vector<Kernel> kernels_;
  // Kept from launch to launch, to save allocating them.
  std::vector<std::max_align_t> arguments_;
  std::vector<void*> pointers_;
  std::vector<CUlaunchAttribute> attributes_;
};

}  // namespace gantry::cuda::server
