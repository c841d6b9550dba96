// What the client knows without asking. The tables are guarded by `lock_tables()`, which is never
// held while talking to a server. None of it is destroyed, since programs call CUDA as they exit.
#pragma once

#include <cuda_runtime_api.h>

#include <optional>
#include <tuple>

#include "remote/cuda/client/connection.h"

namespace gantry::cuda::client {

inline constexpr int kMostDevices = 64;

/// A fat binary of the program's, and a kernel or variable in it.
struct Module {
  std::string_view image;
};
struct Symbol {
  const Module* module;
  std::string name;
};

struct LoadedKernel {
  KernelFacts facts;
  std::vector<KernelParameter> parameters;
  std::size_t argument_bytes = 0;
};

struct Texture {
  cudaResourceDesc resource;
  cudaTextureDesc settings;
};

/// What a reset of its device clears.
struct Context {
  Ranges allocations;
  /// Freed in stream order and kept for that stream: addresses by stream and size.
  std::multimap<std::pair<Id, std::uint64_t>, std::uint64_t> pooled;
  Ranges from_pool;
  std::uint64_t pooled_bytes = 0, release_threshold = 0;

  std::map<const Module*, std::uint64_t> modules;
  std::unordered_map<const Symbol*, std::shared_ptr<const LoadedKernel>> kernels;
  std::map<const Symbol*, Range> variables;
  Ranges exposed_variables;  ///< Those whose address the program has.
  std::map<std::tuple<std::uint32_t, int, std::size_t, unsigned>, int> resident_blocks;
  std::map<std::uint64_t, Texture> textures;
  std::map<std::uint64_t, cudaResourceDesc> surfaces;
  cudaFuncCache cache_config = cudaFuncCachePreferNone;
};

class Device {
 public:
  Device(int number, std::string address) : number(number), address_(std::move(address)) {}

  /// Connects the first time. A failure to do so is sticky.
  Connection& link() {
    Connection* const connection = connection_.load(std::memory_order_acquire);
    return connection ? *connection : connect();
  }
  Connection* link_if_any() const { return connection_; }

  const DeviceFacts& facts() { return link(), facts_; }
  /// Where its allocations lie. Empty before it is connected.
  Range addresses() const { return connection_ ? addresses_ : Range{}; }

  /// Reports failures of earlier calls too, as CUDA's synchronising calls do.
  void wait(request::Wait::For what, Id id = 0, bool only_asks = false);

  const int number;
  std::atomic<unsigned> flags = 0;
  /// A launch that the client refused, for programs that check only their next wait.
  std::atomic<cudaError_t> refused = cudaSuccess;
  Context context;
  std::mutex loading;  ///< Held while a module loads.

 private:
  Connection& connect();

  std::string address_;
  std::mutex connecting_;
  std::atomic<Connection*> connection_ = nullptr;
  cudaError_t failure_ = cudaSuccess;
  DeviceFacts facts_{};
  Range addresses_;
};

struct Stream {
  Device* device;
  Id id = 0;
  unsigned flags = 0;
  int priority = 0;
};
struct Event {
  Device* device;
};
struct Array {
  Device* device;
  ArrayShape shape;
  cudaChannelFormatDesc channel;
};
/// A handle that was given cudaStreamPerThread works in the stream of whichever thread uses it.
struct StreamInUse {
  std::mutex mutex;  ///< Held for a whole call.
  Id id = 0;
};
struct LibraryHandle {
  Device* device;
  cudaStream_t stream = nullptr;
  std::shared_ptr<StreamInUse> in_use{};
};

struct Tables {
  std::unordered_map<const void*, const Symbol*> kernels, variables;
  std::unordered_map<Id, Stream> streams;
  std::unordered_map<Id, Event> events;
  std::unordered_map<Id, Array> arrays;
  std::unordered_map<Id, LibraryHandle> library_handles;
  Ranges pinned;
  struct Pinning {
    unsigned flags;
    bool is_ours;
  };
  std::map<std::uint64_t, Pinning> pinnings;
  /// Pages that are kept free here because a device's variable has their address.
  Ranges claimed_pages;
};

Tables& tables();
[[nodiscard]] std::unique_lock<std::mutex> lock_tables();

struct ThreadState {
  cudaError_t last_error = cudaSuccess;
  int device = 0;
  bool has_called = false;
  bool is_in_callback = false;
  /// The call came through a `_ptsz` or `_ptds` symbol.
  bool means_own_stream = false;
};
ThreadState& this_thread();
/// Whether a second thread has ever called CUDA.
bool has_several_threads();

/// Starts each exported call.
void enter(bool means_own_stream);

const std::vector<std::unique_ptr<Device>>& devices();
Device& device_numbered(int number);
inline Device& current_device() { return device_numbered(this_thread().device); }

/// Never one that was given before, nor one of CUDA's special streams.
Id new_id();

/// Also for the default streams, of the current device or of `device`.
Stream stream_of(cudaStream_t handle, Device* device = nullptr);

/// Keeps a range of the program's address space free. False if it is in use.
bool claim_addresses(Range range);

template <class Pointer>
std::uint64_t word_of(Pointer pointer) {
  return reinterpret_cast<std::uint64_t>(pointer);
}

template <class Pointer = void*>
Pointer pointer_to(std::uint64_t word) {
  return reinterpret_cast<Pointer>(word);  // NOLINT(performance-no-int-to-ptr)
}

/// A copy of what `handle` names in one of the tables.
template <class Table>
auto look_up(const Table& table, std::uint64_t handle,
             cudaError_t error = cudaErrorInvalidResourceHandle) {
  const auto lock = lock_tables();
  const auto found = table.find(handle);
  require(found != table.end(), error);
  return found->second;
}

/// As `look_up`, and removes it.
template <class Table>
auto take_out(Table& table, std::uint64_t handle,
              cudaError_t error = cudaErrorInvalidResourceHandle) {
  const auto lock = lock_tables();
  const auto node = table.extract(handle);
  require(!node.empty(), error);
  return node.mapped();
}

// In kernels.cpp.
Range variable_on(Device& device, const void* symbol);

// In memory.cpp.
/// The device that has this address, or null for the host's memory. A variable's address can also
/// be one of the host's; then only `is_said_to_be_on_device` can decide.
Device* owner_of(const void* address, std::optional<bool> is_said_to_be_on_device);
/// Whether one allocation or variable of the device holds all of `range`.
bool is_allocated(Device& device, Range range);
bool is_pinned(Range range);
/// Gives back what cudaFreeAsync has kept. False if that was nothing.
bool empty_pool(Device& device);

/// Tries `allocate` once more if it lacked memory and the pool had some.
template <class Allocate>
auto with_room_made(Device& device, Allocate allocate) {
  try {
    return allocate();
  } catch (const Failure& failure) {
    if (failure.error != cudaErrorMemoryAllocation || !empty_pool(device)) throw;
  }
  return allocate();
}

}  // namespace gantry::cuda::client
