#include "remote/cuda/server/libraries.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include "remote/cuda/calls/prototypes.h"

namespace gantry::cuda::server {
namespace {

using Invoker = std::int64_t (*)(void*, const Words&);

#define GANTRY_INVOKER(name, type, roles) Prototype<type>::invoke,
constexpr Invoker kBlasInvokers[] = {GANTRY_BLAS_CALLS(GANTRY_INVOKER)};
constexpr Invoker kFftInvokers[] = {GANTRY_FFT_CALLS(GANTRY_INVOKER)};

struct Description {
  const char* file;
  std::span<const LibraryCall> calls;
  std::span<const Invoker> invokers;
  std::size_t destroy;
};

constexpr std::array kLibraries{
    Description{"libcublas.so.13", kBlasCalls, kBlasInvokers,
                number_of(kBlasCalls, "cublasDestroy_v2")},
    Description{"libcufft.so.12", kFftCalls, kFftInvokers, number_of(kFftCalls, "cufftDestroy")}};

/// Where NVIDIA's installers put the toolkit, which is often not on the loader's path.
constexpr std::array kFolders{"", "/usr/local/cuda/lib64/"};

const Description& description_of(Library library) {
  return kLibraries[static_cast<std::size_t>(library)];
}

template <class Value>
std::uint64_t address_of(Value& value) {
  return reinterpret_cast<std::uint64_t>(&value);
}

}  // namespace

struct Libraries::Invocation {
  const LibraryCall& call;
  Handle* handle = nullptr;
  Words given{}, words{};
  /// A complex number has to be aligned to its size.
  struct alignas(16) Aligned {
    Cell cell{};
  };
  std::array<Aligned, kMostArguments> inputs{};
  Aligned output{};
};

Libraries::Loaded& Libraries::load(Library library) {
  Loaded& loaded = loaded_[static_cast<std::size_t>(library)];
  const Description& description = description_of(library);
  if (loaded.library) return loaded;
  for (const std::string folder : kFolders) {
    void* const found = dlopen((folder + description.file).c_str(), RTLD_NOW);
    // Gantry's own replacement has the same name.
    if (!found || dlsym(found, "gantry_call_library")) continue;
    loaded.library = found;
    for (const LibraryCall& call : description.calls) {
      loaded.functions.push_back(dlsym(found, std::string(call.name).c_str()));
    }
    return loaded;
  }
  throw Refusal{
      CUDA_ERROR_SHARED_OBJECT_INIT_FAILED,
      fmt::format("The GPU's node has no {}. Install the CUDA 13 toolkit there, or add its "
                  "folder to LD_LIBRARY_PATH.",
                  description.file)};
}

std::int64_t Libraries::invoke(Library library, std::size_t number, const Words& words) {
  const Description& description = description_of(library);
  void* const function = load(library).functions[number];
  if (!function) {
    throw Refusal{CUDA_ERROR_NOT_SUPPORTED,
                  fmt::format("The {} of the GPU's node lacks {}. Install a newer one.",
                              description.file, description.calls[number].name)};
  }
  return description.invokers[number](function, words);
}

/// No word from the client reaches the library as an address in this process.
void Libraries::translate(Invocation& invocation, std::size_t index, std::string_view& cells) {
  std::uint64_t& word = invocation.words[index];
  const auto use_input = [&] {
    word = address_of(invocation.inputs[index].cell = take<Cell>(cells));
  };
  switch (invocation.call.roles[index]) {
    case role::kHandle:
    case role::kEndedHandle:
      word = invocation.handle->word;
      return;
    case role::kNewHandle:
    case role::kHostOutput:
      word = address_of(invocation.output);
      return;
    case role::kStream:
      word = reinterpret_cast<std::uint64_t>(find_stream_(word));
      return;
    case role::kDeviceData:
      find_stream_(invocation.handle->stream);
      return require(word == 0 || memory_.is_on_device(word));
    case role::kScalar:
    case role::kUntypedScalar:
      return word == kInCell ? use_input() : require(memory_.is_on_device(word));
    case role::kResult:
      require(word == kInCell || memory_.is_on_device(word));
      if (word == kInCell) word = address_of(invocation.output);
      return;
    case role::kSizes:
      if (word != 0) use_input();
      return;
    case role::kRank:
      return require(word <= std::tuple_size_v<Cell>);
    case role::kStreamOutput:
      return require(false);
    default:
      return;
  }
}

bool Libraries::fits_pointer_mode(const Invocation& invocation) {
  std::optional<cublasPointerMode_t> mode;
  for (std::size_t index = 0; index < invocation.call.roles.size(); ++index) {
    const char role = invocation.call.roles[index];
    if (role != role::kScalar && role != role::kUntypedScalar && role != role::kResult) continue;
    if (!mode && invoke(Library::kBlas, number_of(kBlasCalls, "cublasGetPointerMode_v2"),
                        {invocation.handle->word, address_of(mode.emplace())}) != 0) {
      return false;
    }
    if ((invocation.given[index] == kInCell) != (mode == CUBLAS_POINTER_MODE_HOST)) return false;
  }
  return true;
}

/// False if the plan's work area takes the client over its limit.
bool Libraries::charge_plan(Handle& plan) {
  std::size_t bytes = 0;
  if (!plan.allocates_itself || invoke(Library::kFft, number_of(kFftCalls, "cufftGetSize"),
                                       {plan.word, address_of(bytes)}) != 0) {
    return true;
  }
  try {
    memory_.recharge(plan.charged, bytes);
    return true;
  } catch (const Refusal&) {
    return false;
  }
}

void Libraries::destroy(Library library, Handle& handle) {
  invoke(library, description_of(library).destroy, {handle.word});
  memory_.recharge(handle.charged, 0);
}

LibraryOutcome Libraries::call(const request::CallLibrary& request, std::string_view tail,
                               bool is_awaited) {
  require(request.library < kLibraries.size() &&
          request.call < kLibraries[request.library].calls.size());
  const auto library = static_cast<Library>(request.library);
  const LibraryCall& call = description_of(library).calls[request.call];
  auto& handles = load(library).handles;

  Invocation invocation{call};
  for (std::size_t index = 0; index < call.roles.size(); ++index) {
    invocation.given[index] = invocation.words[index] = take<std::uint64_t>(tail);
  }
  const char first = call.roles.front();
  const Id id = invocation.given[0];
  Handle*& handle = invocation.handle;
  if (first == role::kHandle || first == role::kEndedHandle) handle = &entry_in(handles, id);
  require(first != role::kNewHandle || !handles.contains(id));
  for (std::size_t index = 0; index < call.roles.size(); ++index)
    translate(invocation, index, tail);

  std::int64_t status = fits_pointer_mode(invocation)
                            ? invoke(library, request.call, invocation.words)
                            : std::int64_t{CUBLAS_STATUS_INVALID_VALUE};
  if (status == 0 && first == role::kEndedHandle) {
    memory_.recharge(handle->charged, 0);
    handles.erase(id);
  } else if (status == 0) {
    if (first == role::kNewHandle) handle = &(handles[id] = {invocation.output.cell[0]});
    if (call.has(role::kStream)) handle->stream = call.word_of(role::kStream, invocation.given);
    if (call.has(role::kAllocatesItself)) {
      handle->allocates_itself = call.word_of(role::kAllocatesItself, invocation.given) != 0;
    }
    if (library == Library::kFft && handle && is_awaited && !charge_plan(*handle)) {
      destroy(library, *handle);
      handles.erase(id);
      status = CUFFT_ALLOC_FAILED;
    }
  }
  if (status != 0 && !is_awaited) {
    throw Refusal{
        CUDA_ERROR_INVALID_VALUE,
        fmt::format("{} failed with status {} after it had returned. Check its arguments.",
                    call.name, status)};
  }
  return {status, first == role::kNewHandle ? Cell{} : invocation.output.cell};
}

void Libraries::clear() {
  for (const Library library : {Library::kBlas, Library::kFft}) {
    for (auto& [id, handle] :
         std::exchange(loaded_[static_cast<std::size_t>(library)].handles, {})) {
      destroy(library, handle);
    }
  }
}

}  // namespace gantry::cuda::server
