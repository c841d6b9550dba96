// What the three replacement libraries share.
#pragma once

#include <driver_types.h>

#include <cstdint>

#include "remote/cuda/calls/library_call.h"

/// Defines the C function `symbol` as a jump to `...`, which must be of the function type `type`.
/// C++ itself cannot define a function without spelling out its parameters again.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define GANTRY_EXPORT(symbol, type, ...)                                               \
  extern "C" [[gnu::used, gnu::visibility("hidden")]] const std::add_pointer_t<type>   \
      gantry_target_##symbol = __VA_ARGS__;                                            \
  asm(".pushsection .text\n.globl " #symbol "\n.type " #symbol ", @function\n" #symbol \
      ": jmp *gantry_target_" #symbol "(%rip)\n.size " #symbol ", . - " #symbol "\n.popsection");
// NOLINTEND(bugprone-macro-parentheses)

// The runtime exports these for the other two.
extern "C" {

/// Says once that `symbol` is not forwarded. For the runtime's own, sets the thread's last error.
void gantry_refuse_call(const char* symbol, bool is_of_runtime);

/// `status` is the library's own, and counts only if the result is cudaSuccess.
cudaError_t gantry_call_library(gantry::cuda::Library library, std::uint32_t number,
                                const gantry::cuda::LibraryCall& call, gantry::cuda::Words words,
                                std::int64_t& status);
}

namespace gantry::cuda {

/// The body of a replacement library's call. `Translate` words the client's own failures.
template <Library Of, const auto& Calls, std::size_t Number, auto Translate, class Function>
struct Forwarded;

template <Library Of, const auto& Calls, std::size_t Number, auto Translate, class Status,
          class... Args>
struct Forwarded<Of, Calls, Number, Translate, Status(Args...)> {
  static Status call(Args... args) {
    std::int64_t status = 0;
    const cudaError_t error = gantry_call_library(
        Of, Number, Calls[Number], Prototype<Status(Args...)>::to_words(args...), status);
    return error == cudaSuccess ? static_cast<Status>(status) : Translate(error);
  }
};

}  // namespace gantry::cuda
