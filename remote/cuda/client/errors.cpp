#include <cctype>
#include <cstdio>
#include <set>

#include "remote/cuda/client/api.h"

namespace gantry::cuda::client {
namespace {

constexpr const char* kUnknown = "unrecognized error code";

struct Named {
  cudaError_t error;
  const char* text;
};

// The build lists the names in driver_types.h.
#define GANTRY_ERROR(name) {name, #name},
constexpr Named kNames[] = {
#include "error_names.inc"
};

/// Programs print these, and scripts look for them.
constexpr Named kUsualWords[] = {
    {cudaSuccess, "no error"},
    {cudaErrorInvalidValue, "invalid argument"},
    {cudaErrorMemoryAllocation, "out of memory"},
    {cudaErrorInvalidConfiguration, "invalid configuration argument"},
    {cudaErrorInvalidSymbol, "invalid device symbol"},
    {cudaErrorDevicesUnavailable, "CUDA-capable device(s) is/are busy or unavailable"},
    {cudaErrorNoDevice, "no CUDA-capable device is detected"},
    {cudaErrorInvalidDevice, "invalid device ordinal"},
    {cudaErrorNoKernelImageForDevice, "no kernel image is available for execution on the device"},
    {cudaErrorNotReady, "device not ready"},
    {cudaErrorIllegalAddress, "an illegal memory access was encountered"},
    {cudaErrorLaunchOutOfResources, "too many resources requested for launch"},
    {cudaErrorAssert, "device-side assert triggered"},
    {cudaErrorLaunchFailure, "unspecified launch failure"},
    {cudaErrorNotSupported, "operation not supported"},
};

/// "cudaErrorInvalidPitchValue" gives "invalid pitch value".
std::string words_of(std::string_view name) {
  name.remove_prefix(std::string_view("cudaError").size());
  std::string words;
  for (std::size_t index = 0; index < name.size(); ++index) {
    if (index > 0 && std::isupper(name[index]) && std::islower(name[index - 1])) words += ' ';
    words += static_cast<char>(std::tolower(name[index]));
  }
  return words;
}

/// Keeps `text` for good, and says whether it is new.
std::pair<const char*, bool> keep(const std::string& text) {
  static std::mutex mutex;
  static auto* const kept = new std::set<std::string>;
  const std::lock_guard lock(mutex);
  const auto [place, is_new] = kept->insert(text);
  return {place->c_str(), is_new};
}

}  // namespace

void remark(const std::string& sentence) {
  if (keep(sentence).second) std::fprintf(stderr, "gantry: %s\n", sentence.c_str());
}

void refuse(const std::string& what) {
  remark(what + " is not supported on a forwarded GPU. Run the whole program on the GPU's node.");
  throw Failure{cudaErrorNotSupported};
}

cudaError_t api::peek_at_last_error() {
  const ThreadState& thread = this_thread();
  if (thread.last_error != cudaSuccess || devices().empty()) return thread.last_error;
  const Connection* const connection = devices()[thread.device]->link_if_any();
  return connection ? connection->sticky() : cudaSuccess;
}

cudaError_t api::get_last_error() {
  const cudaError_t error = peek_at_last_error();
  this_thread().last_error = cudaSuccess;
  return error;
}

const char* api::error_name(cudaError_t error) {
  const Named* const found = std::ranges::find(kNames, error, &Named::error);
  return found == std::end(kNames) ? kUnknown : found->text;
}

const char* api::error_string(cudaError_t error) {
  const Named* const found = std::ranges::find(kUsualWords, error, &Named::error);
  if (found != std::end(kUsualWords)) return found->text;
  const char* const name = error_name(error);
  return name == kUnknown ? kUnknown : keep(words_of(name)).first;
}

}  // namespace gantry::cuda::client
