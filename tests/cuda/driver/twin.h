// The stand-in driver cannot run a GPU's code. For each kernel it runs a twin: a host function with
// the kernel's parameters, from the shared libraries that GANTRY_STAND_IN_TWINS lists with colons
// between. Device pointers are plain pointers there.
//
//   void scale(const Launch& launch, float* values, float factor) { ... the whole grid ... }
//   const Twin kScale("physics::scale", scale);
//
// Names are as in the source, with namespaces and template arguments, and without parameters or
// anonymous namespaces. GANTRY_STAND_IN_GPUS (1) and GANTRY_STAND_IN_MEMORY (4 GiB, in bytes)
// describe the machine.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstring>
#include <functional>
#include <utility>
#include <vector>

namespace gantry::stand_in {

struct Size3 {
  unsigned x = 1, y = 1, z = 1;
};

struct Launch {
  Size3 grid, block;
  unsigned shared_bytes = 0;
};

struct Parameter {
  std::size_t size, alignment;
};

/// `run` is given the address of each argument.
void add_kernel(const char* name, std::vector<Parameter> parameters,
                std::function<void(const Launch&, void* const*)> run);
void add_variable(const char* name, void* address, std::size_t size);

/// For a twin: keeps its stream busy for that much longer, without using a core.
void occupy(std::chrono::nanoseconds time);
/// For a twin: as a kernel's `printf`, whose text stays in the driver until a synchronisation.
void print(const char* text);
/// For a twin: spoils the context, as a kernel's access to a wrong address does.
void fault();
/// For a twin: the first channel of a texture's element, as `tex2D<float>` without filtering.
float texel(unsigned long long texture, std::size_t x, std::size_t y);

/// Registers a kernel's twin, or that of a `__device__` or `__constant__` variable.
struct Twin {
  template <class... Args>
  Twin(const char* name, void (*kernel)(const Launch&, Args...)) {
    add_kernel(name, {Parameter{sizeof(Args), alignof(Args)}...},
               [kernel](const Launch& launch, [[maybe_unused]] void* const* arguments) {
                 [&]<std::size_t... Index>(std::index_sequence<Index...>) {
                   kernel(launch, *static_cast<Args*>(arguments[Index])...);
                 }(std::index_sequence_for<Args...>{});
               });
  }
  Twin(const char* name, void* variable, std::size_t size) { add_variable(name, variable, size); }
};

}  // namespace gantry::stand_in
