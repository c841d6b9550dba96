#include "remote/cuda/calls/supported.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "remote/cuda/calls/libraries.h"
#include "remote/cuda/calls/library_call.h"
#include "remote/cuda/calls/runtime.h"

namespace gantry::cuda {
namespace {

Way way_of(std::string_view roles) {
  const LibraryCall call{{}, roles};
  if (call.has(role::kStreamOutput)) return Way::kLocal;
  if (call.has(role::kNewHandle) || call.has(role::kHostOutput)) return Way::kWaits;
  return call.has(role::kResult) ? Way::kByMode : Way::kBatched;
}

std::string_view word_for(Way way) {
  constexpr std::array kWords{"local", "cached", "batched", "waits", "copy", "by mode"};
  return kWords.at(static_cast<std::size_t>(way));
}

/// Neighbours that cost the same share a row.
std::string table_of(std::string_view prefix) {
  constexpr int kMostInRow = 4;
  std::vector<SupportedCall> calls = supported_calls();
  std::erase_if(calls, [&](const SupportedCall& call) { return !call.name.starts_with(prefix); });
  std::string text = "| Calls | Cost | Note |\n|---|---|---|\n";
  for (auto call = calls.begin(); call != calls.end();) {
    const SupportedCall first = *call;
    std::vector<std::string_view> names;
    for (; call != calls.end() && call->way == first.way && call->note == first.note &&
           names.size() < kMostInRow;
         ++call) {
      // cublas_v2.h adds the suffix, and programs do not write it.
      names.push_back(call->name.substr(0, call->name.rfind("_v2")));
    }
    text += fmt::format("| `{}` | {} | {} |\n", fmt::join(names, "`, `"), word_for(first.way),
                        first.note);
  }
  return text;
}

}  // namespace

#define GANTRY_RUNTIME_ROW(name, function, way, note) {#name, Way::way, note},
#define GANTRY_HELPER_ROW(name, function, way) {#name, Way::way},
#define GANTRY_LIBRARY_ROW(name, type, roles) {#name, way_of(roles)},

const std::vector<SupportedCall>& supported_calls() {
  static const std::vector<SupportedCall> calls{
      GANTRY_RUNTIME_CALLS(GANTRY_RUNTIME_ROW, GANTRY_RUNTIME_ROW)  //
      GANTRY_BLAS_HELPERS(GANTRY_HELPER_ROW)                        //
      GANTRY_BLAS_CALLS(GANTRY_LIBRARY_ROW)                         //
      GANTRY_FFT_CALLS(GANTRY_LIBRARY_ROW)};
  return calls;
}

bool is_forwarded(std::string_view symbol) {
  static const std::vector<SupportedCall> of_compiler{
      GANTRY_COMPILER_CALLS(GANTRY_RUNTIME_ROW, GANTRY_RUNTIME_ROW)};
  // The forms for a default stream of each thread's own.
  if (symbol.ends_with("_ptsz") || symbol.ends_with("_ptds")) symbol.remove_suffix(5);
  const auto is_in = [&](const std::vector<SupportedCall>& calls) {
    return std::ranges::find(calls, symbol, &SupportedCall::name) != calls.end();
  };
  return is_in(supported_calls()) || is_in(of_compiler);
}

std::string supported_calls_tables() {
  return fmt::format("### Runtime\n\n{}\n### cuBLAS\n\n{}\n### cuFFT\n\n{}", table_of("cuda"),
                     table_of("cublas"), table_of("cufft"));
}

}  // namespace gantry::cuda
