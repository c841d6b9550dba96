#include "remote/cuda/client/state.h"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

#include "remote/cuda/setup.h"

namespace gantry::cuda::client {
namespace {

/// Far from where Linux and NVIDIA's driver put things, with 1 TiB for each device.
constexpr std::uint64_t kFirstDeviceAddress = 0x2000'0000'0000, kDeviceStride = 1ULL << 40;
constexpr int kReservationTries = 16;

std::atomic<int> calling_threads = 0;
std::atomic<bool> has_connected = false;
bool is_forked = false;

/// As with CUDA itself, a child cannot use its parent's GPU. It must not keep the server alive.
void disown_in_child() {
  is_forked = true;
  for (const auto& device : devices()) {
    if (const Connection* const connection = device->link_if_any()) close(connection->socket());
  }
}

[[gnu::destructor]] void at_exit() {
  if (!is_forked) end_record();
}

/// The streams that are a thread's own default, by device. They end with it.
using OwnStreams = std::array<cudaStream_t, kMostDevices>;

OwnStreams& own_streams() {
  // Unlike a thread_local, this outlives the main thread's exit handlers.
  static const pthread_key_t key = [] {
    pthread_key_t made = 0;
    pthread_key_create(&made, [](void* pointer) {
      const std::unique_ptr<OwnStreams> streams(static_cast<OwnStreams*>(pointer));
      for (cudaStream_t stream : *streams) {
        if (stream) cudaStreamDestroy(stream);
      }
    });
    return made;
  }();
  if (!pthread_getspecific(key)) pthread_setspecific(key, new OwnStreams{});
  return *static_cast<OwnStreams*>(pthread_getspecific(key));
}

Stream own_stream_on(Device& device) {
  cudaStream_t& handle = own_streams()[device.number];
  {
    const auto lock = lock_tables();
    if (tables().streams.contains(word_of(handle))) return tables().streams.at(word_of(handle));
  }
  const Stream stream{&device, new_id()};
  device.link().post(request::CreateStream{{}, stream.id, 0, 0});
  handle = pointer_to<cudaStream_t>(stream.id);
  const auto lock = lock_tables();
  return tables().streams[stream.id] = stream;
}

Range reserve_addresses(Connection& connection, int device) {
  for (int attempt = 0; attempt < kReservationTries; ++attempt) {
    const std::uint64_t wish = attempt == 0 ? kFirstDeviceAddress + device * kDeviceStride : 0;
    const Range range = connection.ask(request::ReserveAddresses{{}, wish});
    if (claim_addresses(range)) return range;
  }
  remark("The program has no room in its address space for the memory of GPU " +
         std::to_string(device) + ". Lift the limit with `ulimit -v unlimited`.");
  throw Failure{cudaErrorMemoryAllocation};
}

}  // namespace

Connection& Device::connect() {
  const std::lock_guard lock(connecting_);
  if (connection_) return *connection_;
  require(failure_ == cudaSuccess, failure_);
  try {
    const auto start = moment();
    auto* const connection = new Connection(dial(address_), number, devices().size(), start);
    if (!has_connected.exchange(true)) pthread_atfork(nullptr, nullptr, disown_in_child);
    facts_ = connection->ask(request::Describe{});
    addresses_ = reserve_addresses(*connection, number);
    connection_ = connection;
    return *connection;
  } catch (const LinkError& error) {
    remark("GPU " + std::to_string(number) + " cannot be reached: " + error.what() +
           ". Check the node with `gantry doctor`.");
    failure_ = cudaErrorDevicesUnavailable;
  } catch (const Failure& failure) {
    failure_ = failure.error;
  }
  throw Failure{failure_};
}

void Device::wait(request::Wait::For what, Id id, bool only_asks) {
  link().ask(request::Wait{{}, id, what, only_asks});
  const cudaError_t error = refused.exchange(cudaSuccess);
  require(error == cudaSuccess, error);
}

Tables& tables() {
  static auto* const all = new Tables;
  return *all;
}

std::unique_lock<std::mutex> lock_tables() {
  static std::mutex mutex;
  return std::unique_lock(mutex);
}

ThreadState& this_thread() {
  thread_local ThreadState state;
  return state;
}

bool has_several_threads() { return calling_threads > 1; }

void enter(bool means_own_stream) {
  ThreadState& thread = this_thread();
  require(!is_forked, cudaErrorInitializationError);
  require(!thread.is_in_callback, cudaErrorNotPermitted);
  if (!std::exchange(thread.has_called, true)) ++calling_threads;
  thread.means_own_stream = means_own_stream;
}

const std::vector<std::unique_ptr<Device>>& devices() {
  static const auto* const all = [] {
    auto* const list = new std::vector<std::unique_ptr<Device>>;
    const char* const variable = std::getenv(kServersVariable);
    for (std::string_view rest = variable ? variable : "";
         !rest.empty() && list->size() < kMostDevices;) {
      const std::string_view address = rest.substr(0, rest.find(','));
      list->push_back(std::make_unique<Device>(list->size(), std::string(address)));
      rest.remove_prefix(std::min(rest.size(), address.size() + 1));
    }
    return list;
  }();
  return *all;
}

Device& device_numbered(int number) {
  const auto& all = devices();
  if (all.empty()) {
    remark(
        "This program has loaded Gantry's CUDA runtime, but was given no GPU. Start it with "
        "`gantry exec`.");
    throw Failure{cudaErrorNoDevice};
  }
  require(number >= 0 && number < std::ssize(all), cudaErrorInvalidDevice);
  return *all[number];
}

Id new_id() {
  static std::atomic<Id> last = 0x100;
  return ++last;
}

Stream stream_of(cudaStream_t handle, Device* device) {
  if (!handle) handle = this_thread().means_own_stream ? cudaStreamPerThread : cudaStreamLegacy;
  if (handle != cudaStreamLegacy && handle != cudaStreamPerThread) {
    return look_up(tables().streams, word_of(handle));
  }
  if (!device) device = &current_device();
  return handle == cudaStreamLegacy ? Stream{device} : own_stream_on(*device);
}

bool claim_addresses(Range range) {
  void* const wanted = pointer_to(range.address);
  void* const got =
      mmap(wanted, range.size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (got != wanted && got != MAP_FAILED) munmap(got, range.size);
  return got == wanted;
}

}  // namespace gantry::cuda::client
