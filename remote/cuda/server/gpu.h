// What each request does, as one overload of `serve` for each entry of `Requests`.
#pragma once

#include <set>

#include "remote/cuda/server/courier.h"
#include "remote/cuda/server/kernels.h"
#include "remote/cuda/server/libraries.h"
#include "remote/cuda/server/options.h"

namespace gantry::cuda::server {

/// What a request has beside its struct.
struct Extras {
  std::string_view tail;
  bool is_awaited = false;
  int failure = CUDA_SUCCESS;  ///< The sticky error, when the request came.
  std::string reply_tail{};
};

/// A wait that any thread can carry out, even if its stream or event is destroyed meanwhile.
struct Waiter {
  std::function<CUresult()> ask;  ///< For the thread that serves. Empty if only waiting can tell.
  std::function<CUresult()> wait;
};

/// For the thread that serves. Failures are Refusals.
class Gpu {
 public:
  Gpu(const Options& options, Inbox& inbox, Outbox& outbox);

  DeviceFacts serve(const request::Describe&, Extras&);
  Range serve(const request::ReserveAddresses& reserve, Extras&);
  void serve(const request::Reset&, Extras&);
  Number serve(const request::GetLimit& get, Extras&);
  void serve(const request::SetLimit& set, Extras&);
  void serve(const request::SetCacheConfig& set, Extras&);
  void serve(const request::Profile& profile, Extras&);
  Number serve(const request::Allocate& allocate, Extras&);
  void serve(const request::Free& free, Extras&);
  MemoryFacts serve(const request::MeasureMemory&, Extras&);
  void serve(const request::CreateArray& create, Extras&);
  void serve(const request::DestroyArray& destroy, Extras&);
  void serve(const request::Upload& upload, Extras& extras);
  void serve(const request::Download& download, Extras& extras);
  void serve(const request::Copy& copy, Extras&);
  void serve(const request::Fill& fill, Extras&);
  void serve(const request::CreateStream& create, Extras&);
  void serve(const request::DestroyStream& destroy, Extras&);
  void serve(const request::CreateEvent& create, Extras&);
  void serve(const request::DestroyEvent& destroy, Extras&);
  void serve(const request::RecordEvent& record, Extras&);
  void serve(const request::FollowEvent& follow, Extras&);
  float serve(const request::TimeEvents& time, Extras&);
  void serve(const request::Errand& errand, Extras& extras);
  void serve(const request::SendImage&, Extras& extras);
  Number serve(const request::LoadModule& load, Extras&);
  KernelFacts serve(const request::FindKernel& find, Extras& extras);
  Range serve(const request::FindVariable& find, Extras& extras);
  KernelFacts serve(const request::SetKernelAttribute& set, Extras&);
  void serve(const request::SetKernelCacheConfig& set, Extras&);
  Number serve(const request::CountResidentBlocks& count, Extras&);
  Number serve(const request::MeasureSharedMemory& measure, Extras&);
  void serve(const request::Launch& launch, Extras& extras);
  Number serve(const request::CreateTexture& create, Extras&);
  void serve(const request::DestroyTexture& destroy, Extras&);
  Number serve(const request::CreateSurface& create, Extras&);
  void serve(const request::DestroySurface& destroy, Extras&);
  LibraryOutcome serve(const request::CallLibrary& call, Extras& extras);

  Waiter waiter_for(const request::Wait& wait);

  const Driver& driver() const { return driver_; }
  Courier& courier() { return courier_; }

 private:
  CUstream stream(Id id) { return entry_in(streams_, id).get(); }
  CUevent event(Id id) { return entry_in(events_, id).get(); }
  int attribute(CUdevice_attribute which) const;

  Outbox& outbox_;
  Driver driver_;
  Memory memory_;
  Courier courier_;
  Kernels kernels_;
  Libraries libraries_;
  std::unordered_map<Id, std::shared_ptr<CUstream_st>> streams_{{0, nullptr}};
  std::unordered_map<Id, std::shared_ptr<CUevent_st>> events_;
  std::set<std::uint64_t> textures_, surfaces_;
  std::map<std::uint64_t, std::uint64_t> charged_limits_;
  /// Since the last wait for the device. Its work may be going on, and cannot be asked about.
  bool has_destroyed_stream_ = false;
};

}  // namespace gantry::cuda::server
