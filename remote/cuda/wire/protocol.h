// What a client and its server say to each other. Both come from one build and run on x86-64, so a
// request is a plain struct as it lies in memory, followed by a tail of any length. `Requests`
// lists them once: the client's numbering and the server's dispatch both come from that list.
#pragma once

#include <cuda.h>

#include <array>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <type_traits>

#include "remote/cuda/wire/channel.h"
#include "remote/cuda/wire/places.h"

namespace gantry::cuda {

/// The first bytes on a socket, from the client. The digit changes with the protocol.
using Greeting = std::array<char, 16>;
inline constexpr Greeting kPlainGreeting{"gantry-cuda 1"};
inline constexpr Greeting kSharedMemoryGreeting{"gantry-cuda 1 m"};

/// Copies travel in pieces, so that the link and the GPU's bus work at the same time.
inline constexpr std::size_t kPieceBytes = 1 << 20;
/// Up to this size a piece travels as its request's tail. The driver takes as much from pageable
/// memory without waiting for the stream.
inline constexpr std::size_t kSmallCopyBytes = 64 << 10;
inline constexpr std::size_t kMostFrameBytes = 2 * kPieceBytes;

struct Frame {
  enum Kind : std::uint32_t {
    // From the client.
    kRequests,  ///< A batch: each is a RequestHead, the request and its tail.
    kPiece,     ///< The data of the next Upload.
    kResume,    ///< The errand `token` is done. It brings the data of an Upload that waited.
    // From the server.
    kReply,   ///< To the request `token`: a ReplyHead, and if all went well the reply and its tail.
    kData,    ///< Of the Download `token`. Empty if that failed.
    kErrand,  ///< Its stream has reached the errand `token`. Holds the stream's CUresult.
    kOutput,  ///< What kernels have printed.
    kRemark,  ///< A sentence for the user.
    kPulse,   ///< Once a second, as a sign of life.
  };
  std::uint32_t kind, token, size;
};

struct RequestHead {
  std::uint32_t number;  ///< In `Requests`.
  std::uint32_t token;   ///< 0 when no reply is wanted. A failure is then sticky.
  std::uint32_t tail_size;
};

struct ReplyHead {
  /// CUresults, which have the same numbers as the runtime's errors.
  std::int32_t status, sticky;
  std::int64_t serving_ns, answering_ns;  ///< As in `Phase`.
};

/// The client names its streams, events, arrays and plans, and so need not wait for them. The
/// stream 0 is the legacy default stream.
using Id = std::uint64_t;
using Hash = std::array<std::uint64_t, 2>;

struct Nothing {};
struct Number {
  std::uint64_t value;
};

using DeviceAttributes = std::array<int, CU_DEVICE_ATTRIBUTE_MAX>;
using KernelAttributes = std::array<int, CU_FUNC_ATTRIBUTE_MAX>;
/// Stands for an attribute that the driver does not know.
inline constexpr int kUnknownAttribute = INT32_MIN;

struct DeviceFacts {
  std::array<char, 256> name;
  CUuuid uuid;
  DeviceAttributes attributes;
  std::uint64_t memory;  ///< No more than the limit.
  int driver_version, least_priority, greatest_priority;
};

/// The reply's tail has one for each parameter.
struct KernelParameter {
  std::uint32_t offset, size;
};

struct KernelFacts {
  std::uint32_t number;
  KernelAttributes attributes;
};

struct MemoryFacts {
  std::uint64_t free, total;
};

/// Room for what cuBLAS and cuFFT read or write in host memory: a complex number, or three sizes.
using Cell = std::array<std::uint64_t, 3>;
/// In place of a pointer: its Cell follows the arguments, or comes back in the reply.
inline constexpr std::uint64_t kInCell = 1;

struct LibraryOutcome {
  std::int64_t status;  ///< The library's own.
  Cell output;
};

namespace request {

template <class Answer = Nothing>
struct Gives {
  using Reply = Answer;
};

struct Describe : Gives<DeviceFacts> {};
/// All allocations lie in one range, which the client keeps free in its own address space. So an
/// address says which device it is on. The driver may ignore `wish`.
struct ReserveAddresses : Gives<Range> {
  std::uint64_t wish;
};
struct Reset : Gives<> {};
struct GetLimit : Gives<Number> {
  std::uint32_t limit;
};
struct SetLimit : Gives<> {
  std::uint64_t limit, value;
};
struct SetCacheConfig : Gives<> {
  std::uint32_t config;
};
struct Profile : Gives<> {
  std::uint32_t is_on;
};

/// Without a reply of its own it holds up the requests behind it.
struct Wait : Gives<> {
  enum For : std::uint32_t { kDevice, kStream, kEvent };
  Id id;
  std::uint32_t what;
  std::uint32_t only_asks;
};

struct Allocate : Gives<Number> {
  std::uint64_t size;
};
struct Free : Gives<> {
  std::uint64_t address;
};
struct MeasureMemory : Gives<MemoryFacts> {};
struct CreateArray : Gives<> {
  Id id;
  ArrayShape shape;
};
struct DestroyArray : Gives<> {
  Id id;
};

/// The data is the tail, or the piece before, or comes at the end of `errand` if that is not 0.
struct Upload : Gives<> {
  Id stream;
  Place to;
  std::uint32_t width, rows;
  std::uint64_t errand;
};
struct Download : Gives<> {
  Id stream;
  Place from;
  std::uint32_t width, rows, token;
  std::uint32_t is_before_wait;  ///< Nobody has to watch for it: a Wait follows.
};
struct Copy : Gives<> {
  Id stream;
  Place to, from;
  Extent extent;
};
struct Fill : Gives<> {
  Id stream;
  Place to;
  Extent extent;
  std::uint64_t byte;
};

struct CreateStream : Gives<> {
  Id id;
  std::uint32_t flags;
  std::int32_t priority;
};
struct DestroyStream : Gives<> {
  Id id;
};
struct CreateEvent : Gives<> {
  Id id;
  std::uint64_t flags;
};
struct DestroyEvent : Gives<> {
  Id id;
};
struct RecordEvent : Gives<> {
  Id event, stream;
};
struct FollowEvent : Gives<> {
  Id stream, event;
};
struct TimeEvents : Gives<float> {
  Id start, end;
};
/// Holds the stream until the client has done something.
struct Errand : Gives<> {
  Id stream;
  std::uint64_t token;
};

/// The tail is the next part of a module's image.
struct SendImage : Gives<> {};
/// Loads the image that was sent, or else the one in the cache. Gives 0 if there is neither.
struct LoadModule : Gives<Number> {
  Hash hash;
};
/// The tail is its name, here and in the next.
struct FindKernel : Gives<KernelFacts> {
  std::uint64_t module;
};
struct FindVariable : Gives<Range> {
  std::uint64_t module;
};
struct SetKernelAttribute : Gives<KernelFacts> {
  std::uint32_t kernel, attribute;
  std::int32_t value;
};
struct SetKernelCacheConfig : Gives<> {
  std::uint32_t kernel, config;
};
struct CountResidentBlocks : Gives<Number> {
  std::uint32_t kernel, threads, shared_bytes, flags;
};
struct MeasureSharedMemory : Gives<Number> {
  std::uint32_t kernel, blocks, threads;
};
/// The tail is the arguments at their offsets, and then the CUlaunchAttributes.
struct Launch : Gives<> {
  Id stream;
  std::uint32_t kernel, shared_bytes;
  std::array<std::uint32_t, 3> grid, block;
};

/// `data` is an array, or memory with the layout of `shape`.
struct CreateTexture : Gives<Number> {
  Place data;
  ArrayShape shape;
  std::array<std::uint32_t, 3> address_modes;
  std::uint32_t filter, flags, anisotropy;
  std::array<float, 4> border;
};
struct DestroyTexture : Gives<> {
  std::uint64_t texture;
};
struct CreateSurface : Gives<Number> {
  Id array;
};
struct DestroySurface : Gives<> {
  std::uint64_t surface;
};

/// The tail is a word for each argument, and then the Cells (remote/cuda/calls/library_call.h).
struct CallLibrary : Gives<LibraryOutcome> {
  std::uint32_t library, call;
};

template <class... Request>
struct List {
  template <class Wanted>
  static consteval std::uint16_t number() {
    static_assert((std::is_same_v<Wanted, Request> || ...));
    std::uint16_t count = 0;
    (void)((!std::is_same_v<Wanted, Request> && ++count) && ...);
    return count;
  }
};

using Requests =
    List<Describe, ReserveAddresses, Reset, GetLimit, SetLimit, SetCacheConfig, Profile, Wait,
         Allocate, Free, MeasureMemory, CreateArray, DestroyArray, Upload, Download, Copy, Fill,
         CreateStream, DestroyStream, CreateEvent, DestroyEvent, RecordEvent, FollowEvent,
         TimeEvents, Errand, SendImage, LoadModule, FindKernel, FindVariable, SetKernelAttribute,
         SetKernelCacheConfig, CountResidentBlocks, MeasureSharedMemory, Launch, CreateTexture,
         DestroyTexture, CreateSurface, DestroySurface, CallLibrary>;

}  // namespace request

/// The launch attributes that hold no handle or address.
constexpr bool is_plain_launch_attribute(unsigned id) {
  return id == CU_LAUNCH_ATTRIBUTE_IGNORE || id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE ||
         id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION ||
         id == CU_LAUNCH_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE ||
         id == CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION ||
         id == CU_LAUNCH_ATTRIBUTE_PRIORITY || id == CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN ||
         id == CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT;
}

template <class Value>
std::string_view bytes_of(const Value& value) {
  static_assert(std::is_trivially_copyable_v<Value>);
  return {reinterpret_cast<const char*>(&value), std::is_empty_v<Value> ? 0 : sizeof value};
}

inline std::string_view take_bytes(std::string_view& bytes, std::size_t size) {
  if (size > bytes.size()) throw LinkError("a message is cut short");
  const std::string_view front = bytes.substr(0, size);
  bytes.remove_prefix(size);
  return front;
}

template <class Value>
Value take(std::string_view& bytes) {
  Value value{};
  const std::string_view front = take_bytes(bytes, bytes_of(value).size());
  if (!front.empty()) std::memcpy(static_cast<void*>(&value), front.data(), front.size());
  return value;
}

template <class Request>
void append_request(std::string& batch, const Request& request, std::uint32_t token,
                    std::string_view tail) {
  const RequestHead head{request::Requests::number<Request>(), token,
                         static_cast<std::uint32_t>(tail.size())};
  batch.append(bytes_of(head)).append(bytes_of(request)).append(tail);
}

Hash hash_of(std::string_view image);

/// The size that a fat binary gives itself in its first 16 bytes, or 0 if it is none.
std::uint64_t fat_binary_size(std::string_view head);

}  // namespace gantry::cuda
