#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gantry::cuda {

/// What a call costs.
enum class Way {
  kLocal,    ///< The client answers.
  kCached,   ///< It waits for the server the first time.
  kBatched,  ///< It joins the next batch.
  kWaits,    ///< One round trip.
  kCopy,     ///< Batched or not, by its direction and its kind of memory.
  kByMode,   ///< It waits if cuBLAS's pointer mode puts its result on the host.
};

struct SupportedCall {
  std::string_view name;
  Way way;
  std::string_view note{};
};

/// Those of the runtime, cuBLAS and cuFFT, without what only the compiler calls.
const std::vector<SupportedCall>& supported_calls();

/// Whether the replacement libraries do what this import of a program asks for.
bool is_forwarded(std::string_view symbol);

/// The tables of docs/cuda-calls.md, in Markdown.
std::string supported_calls_tables();

}  // namespace gantry::cuda
