// Streams, events and host callbacks.
#include "remote/cuda/client/api.h"

namespace gantry::cuda::client {
namespace {

using request::Wait;

Device& device_of(cudaEvent_t event) { return *look_up(tables().events, word_of(event)).device; }

void enqueue(cudaStream_t handle, std::function<void(cudaError_t)> callback) {
  const Stream stream = stream_of(handle);
  Connection& link = stream.device->link();
  link.post(request::Errand{{}, stream.id, link.add_errand({std::move(callback)})});
}

void wait_for(cudaStream_t handle, bool only_asks) {
  const Stream stream = stream_of(handle);
  stream.device->wait(Wait::kStream, stream.id, only_asks);
}

}  // namespace

void api::create_stream(cudaStream_t* stream) { create_stream_with_priority(stream, 0, 0); }

void api::create_stream_with_flags(cudaStream_t* stream, unsigned flags) {
  create_stream_with_priority(stream, flags, 0);
}

void api::create_stream_with_priority(cudaStream_t* handle, unsigned flags, int priority) {
  require(handle && flags <= cudaStreamNonBlocking);
  Device& device = current_device();
  const DeviceFacts& facts = device.facts();
  const Stream stream{&device, new_id(), flags,
                      std::clamp(priority, facts.greatest_priority, facts.least_priority)};
  device.link().post(request::CreateStream{{}, stream.id, flags, stream.priority});
  *handle = pointer_to<cudaStream_t>(stream.id);
  const auto lock = lock_tables();
  tables().streams[stream.id] = stream;
}

void api::destroy_stream(cudaStream_t handle) {
  const Stream stream = take_out(tables().streams, word_of(handle));
  stream.device->link().post(request::DestroyStream{{}, stream.id});
}

void api::stream_flags(cudaStream_t stream, unsigned* flags) {
  output(flags) = stream_of(stream).flags;
}

void api::stream_priority(cudaStream_t stream, int* priority) {
  output(priority) = stream_of(stream).priority;
}

void api::stream_device(cudaStream_t stream, int* device) {
  output(device) = stream_of(stream).device->number;
}

void api::stream_id(cudaStream_t handle, unsigned long long* id) {
  const Stream stream = stream_of(handle);
  // The ids of other streams start above kMostDevices.
  output(id) = stream.id ? stream.id : stream.device->number + 1;
}

void api::is_capturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  stream_of(stream);
  output(status) = cudaStreamCaptureStatusNone;
}

void api::synchronize_stream(cudaStream_t stream) { wait_for(stream, false); }
void api::query_stream(cudaStream_t stream) { wait_for(stream, true); }

void api::follow_event(cudaStream_t handle, cudaEvent_t event, unsigned flags) {
  require(flags == cudaEventWaitDefault);
  const Stream stream = stream_of(handle);
  if (&device_of(event) != stream.device) return synchronize_event(event);
  stream.device->link().post(request::FollowEvent{{}, stream.id, word_of(event)});
}

void api::add_callback(cudaStream_t stream, cudaStreamCallback_t callback, void* data,
                       unsigned flags) {
  require(callback && flags == 0);
  enqueue(stream, [=](cudaError_t status) { callback(stream, status, data); });
}

void api::launch_host_function(cudaStream_t stream, cudaHostFn_t function, void* data) {
  require(function != nullptr);
  enqueue(stream, [=](cudaError_t status) {
    if (status == cudaSuccess) function(data);
  });
}

void api::create_event(cudaEvent_t* event) { create_event_with_flags(event, 0); }

void api::create_event_with_flags(cudaEvent_t* event, unsigned flags) {
  if (flags & cudaEventInterprocess) refuse("An event that is shared between processes");
  require(event && (flags & ~(cudaEventBlockingSync | cudaEventDisableTiming)) == 0);
  Device& device = current_device();
  const Id id = new_id();
  device.link().post(request::CreateEvent{{}, id, flags});
  *event = pointer_to<cudaEvent_t>(id);
  const auto lock = lock_tables();
  tables().events[id] = {&device};
}

void api::destroy_event(cudaEvent_t event) {
  take_out(tables().events, word_of(event))
      .device->link()
      .post(request::DestroyEvent{{}, word_of(event)});
}

void api::record_event(cudaEvent_t event, cudaStream_t handle) {
  const Stream stream = stream_of(handle);
  require(&device_of(event) == stream.device, cudaErrorInvalidResourceHandle);
  stream.device->link().post(request::RecordEvent{{}, word_of(event), stream.id});
}

void api::record_event_with_flags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
  require(flags == cudaEventRecordDefault);
  record_event(event, stream);
}

void api::synchronize_event(cudaEvent_t event) {
  device_of(event).wait(Wait::kEvent, word_of(event));
}

void api::query_event(cudaEvent_t event) {
  device_of(event).wait(Wait::kEvent, word_of(event), true);
}

void api::time_events(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  require(&device_of(start) == &device_of(end), cudaErrorInvalidResourceHandle);
  output(milliseconds) =
      device_of(start).link().ask(request::TimeEvents{{}, word_of(start), word_of(end)});
}

}  // namespace gantry::cuda::client
