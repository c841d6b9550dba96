#include "remote/cuda/client/libraries.h"

#include "remote/cuda/calls/prototypes.h"
#include "remote/cuda/client/state.h"

namespace gantry::cuda::client {
namespace {

/// For cublasGemmEx and its like, by the table in cuBLAS's manual.
std::size_t untyped_scalar_bytes(const LibraryCall& call, const Words& words) {
  const std::uint64_t result = call.word_of(role::kResultType, words);
  const std::uint64_t compute = call.word_of(role::kComputeType, words);
  const std::size_t parts = result == CUDA_C_32F || result == CUDA_C_64F ? 2 : 1;
  if (compute == CUBLAS_COMPUTE_16F || compute == CUBLAS_COMPUTE_16F_PEDANTIC) return 2;
  const bool is_double = compute == CUBLAS_COMPUTE_64F || compute == CUBLAS_COMPUTE_64F_PEDANTIC ||
                         compute == CUBLAS_COMPUTE_64F_EMULATED_FIXEDPOINT;
  return parts * (is_double ? sizeof(double) : sizeof(float));
}

/// cuFFT's handles are ints.
Id new_handle() {
  static std::atomic<std::uint32_t> count = 0;
  return count++ % INT32_MAX + 1;
}

/// A call on its way to the server.
class Outgoing {
 public:
  Outgoing(Device& device, const LibraryCall& call, const Words& given)
      : device_(device), call_(call), given_(given), words_(given) {
    for (std::size_t index = 0; index < call.roles.size(); ++index) translate(index);
  }

  std::string tail() const {
    return std::string(bytes_of(words_).substr(0, call_.roles.size() * sizeof(words_[0]))) + cells_;
  }

  bool is_awaited = false;
  Id made_handle = 0;
  std::span<char> output;

 private:
  void translate(std::size_t index) {
    std::uint64_t& word = words_[index];
    std::size_t bytes = call_.target_bytes[index];
    switch (call_.roles[index]) {
      case role::kNewHandle:
        require(word != 0);
        expect(word, bytes);
        word = made_handle = new_handle();
        return;
      case role::kStream: {
        const Stream stream = stream_of(pointer_to<cudaStream_t>(word), &device_);
        require(stream.device == &device_);
        word = stream.id;
        return;
      }
      case role::kDeviceData:
        if (is_pinned({word, 1})) refuse(std::string(call_.name) + " on host memory");
        // An empty matrix may start just past the end of its allocation.
        return require(word == 0 || owner_of(pointer_to(word), true) == &device_);
      case role::kUntypedScalar:
        bytes = untyped_scalar_bytes(call_, given_);
        [[fallthrough]];
      case role::kScalar:
        if (is_on_host(word)) send(word, bytes);
        return;
      case role::kSizes: {
        const std::uint64_t rank = call_.word_of(role::kRank, given_);
        require(rank <= std::tuple_size_v<Cell>);
        if (word != 0) send(word, rank * bytes);
        return;
      }
      case role::kResult:
        if (is_on_host(word)) expect(word, bytes);
        return;
      case role::kHostOutput:
        is_awaited = true;
        if (word != 0) expect(word, bytes);
        return;
      default:
        return;
    }
  }

  /// The server compares this with the handle's pointer mode.
  bool is_on_host(std::uint64_t word) const {
    const Device* const owner = owner_of(pointer_to(word), std::nullopt);
    require(word != 0 && (!owner || owner == &device_));
    return !owner;
  }

  void send(std::uint64_t& word, std::size_t bytes) {
    Cell cell{};
    std::memcpy(cell.data(), pointer_to(word), bytes);
    cells_ += bytes_of(cell);
    word = kInCell;
  }

  void expect(std::uint64_t& word, std::size_t bytes) {
    output = {pointer_to<char*>(word), bytes};
    is_awaited = true;
    word = kInCell;
  }

  Device& device_;
  const LibraryCall& call_;
  const Words& given_;
  Words words_;
  std::string cells_;
};

/// Keeps the handle in the calling thread's own stream for as long as the result lives.
std::unique_lock<std::mutex> move_to_own_stream(Library library, Id id,
                                                const LibraryHandle& handle) {
  std::unique_lock lock(handle.in_use->mutex);
  const Id own = stream_of(cudaStreamPerThread, handle.device).id;
  if (handle.in_use->id == own) return lock;
  const std::uint32_t set_stream = library == Library::kBlas
                                       ? number_of(kBlasCalls, "cublasSetStream_v2")
                                       : number_of(kFftCalls, "cufftSetStream");
  handle.device->link().post(
      request::CallLibrary{{}, static_cast<std::uint32_t>(library), set_stream},
      bytes_of(std::array{id, own}));
  handle.in_use->id = own;
  return lock;
}

}  // namespace

std::int64_t call_library(Library library, std::uint32_t number, const LibraryCall& call,
                          const Words& words) {
  auto& handles = tables().library_handles;
  const char first = call.roles.front();
  const LibraryHandle handle = first == role::kHandle        ? look_up(handles, words[0])
                               : first == role::kEndedHandle ? take_out(handles, words[0])
                                                             : LibraryHandle{&current_device()};
  if (call.has(role::kStreamOutput)) {
    output(pointer_to<cudaStream_t*>(call.word_of(role::kStreamOutput, words))) = handle.stream;
    return 0;
  }

  Connection& link = handle.device->link();
  // Programs may count on cublasDestroy's waiting for the device.
  if (first == role::kEndedHandle && link.has_unfinished_business()) {
    handle.device->wait(request::Wait::kDevice);
  }
  std::unique_lock<std::mutex> turn;
  if (handle.in_use && call.has(role::kDeviceData)) {
    turn = move_to_own_stream(library, words[0], handle);
  }
  const Outgoing outgoing(*handle.device, call, words);
  const request::CallLibrary request{{}, static_cast<std::uint32_t>(library), number};
  if (!outgoing.is_awaited) {
    link.post(request, outgoing.tail());
    if (call.has(role::kStream)) {
      auto* const stream = pointer_to<cudaStream_t>(call.word_of(role::kStream, words));
      const auto lock = lock_tables();
      handles[words[0]] = {
          handle.device, stream,
          stream == cudaStreamPerThread ? std::make_shared<StreamInUse>() : nullptr};
    }
    return 0;
  }

  // The libraries allocate for themselves, and cannot ask the pool to give way.
  if (outgoing.made_handle) empty_pool(*handle.device);
  LibraryOutcome outcome = link.ask(request, outgoing.tail());
  if (outcome.status != 0) return outcome.status;
  if (outgoing.made_handle) {
    outcome.output = {outgoing.made_handle};
    const auto lock = lock_tables();
    handles[outgoing.made_handle] = handle;
  }
  std::copy_n(bytes_of(outcome.output).begin(), outgoing.output.size(), outgoing.output.begin());
  return 0;
}

}  // namespace gantry::cuda::client
