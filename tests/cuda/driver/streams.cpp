#include "tests/cuda/driver/streams.h"

#include <sys/prctl.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <cstdio>
#include <memory>
#include <mutex>
#include <string>
#include <thread>

#include "tests/cuda/driver/twin.h"

namespace gantry::stand_in {
namespace {

using Clock = std::chrono::steady_clock;
using Lock = std::unique_lock<std::mutex>;

constexpr std::uint64_t kQueueLength = 1024, kSeries = 4;
constexpr std::chrono::microseconds kNap{50};

struct Stream {
  bool is_blocking = true, is_destroyed = false, is_napping = false;
  std::vector<std::function<void()>> queue;
  std::uint64_t queued = 0;
  std::atomic<std::uint64_t> done = 0, awaited = UINT64_MAX;
  std::condition_variable has_work, has_progressed;
};

/// A point in a stream.
struct Mark {
  std::shared_ptr<Stream> stream;
  std::uint64_t count = 0;

  bool is_passed() const { return !stream || stream->done >= count; }
};

struct Event {
  unsigned flags;
  Mark mark{};
  std::shared_ptr<Clock::time_point> time{};
};

// Never destroyed, since the threads outlive main.
std::mutex& mutex = *new std::mutex;
std::mutex& loading = *new std::mutex;
std::string& printed = *new std::string;
auto& streams = *new std::vector<std::shared_ptr<Stream>>;
std::atomic<CUresult> sticky = CUDA_SUCCESS;

void await(Lock& lock, const Mark& mark) {
  while (!mark.is_passed()) {
    mark.stream->awaited = std::min<std::uint64_t>(mark.stream->awaited, mark.count);
    mark.stream->has_work.notify_one();
    if (!mark.is_passed()) mark.stream->has_progressed.wait(lock);
  }
}

void serve_stream(const std::shared_ptr<Stream>& stream) {
  prctl(PR_SET_TIMERSLACK, 1);
  std::vector<std::function<void()>> taken;
  bool is_in_series = false;
  for (Lock lock(mutex);; lock.lock()) {
    // Being woken for each launch of a long series would cost more than all else here.
    stream->is_napping = is_in_series && stream->queue.empty();
    if (stream->is_napping) stream->has_work.wait_for(lock, kNap);
    stream->is_napping = false;
    stream->has_work.wait(lock, [&] { return !stream->queue.empty() || stream->is_destroyed; });
    if (stream->queue.empty()) break;
    taken.swap(stream->queue);
    lock.unlock();
    for (const auto& work : taken) {
      work();
      if (++stream->done < stream->awaited) continue;
      lock.lock();
      stream->awaited = UINT64_MAX;
      lock.unlock();
      stream->has_progressed.notify_all();
    }
    is_in_series = taken.size() >= kSeries;
    taken.clear();
  }
  const Lock lock(mutex);
  std::erase(streams, stream);
}

// The rest of this namespace needs the lock.

Stream* add_stream(bool is_blocking) {
  const auto& stream = streams.emplace_back(std::make_shared<Stream>());
  stream->is_blocking = is_blocking;
  std::thread(serve_stream, stream).detach();
  return stream.get();
}

/// The first is the legacy default stream.
Mark end_of(CUstream handle) {
  if (streams.empty()) add_stream(true);
  for (const auto& stream : streams) {
    if (!handle || stream.get() == static_cast<void*>(handle)) return {stream, stream->queued};
  }
  std::abort();
}

/// The unfinished work that the legacy default stream's rules put before more in `stream`.
std::vector<Mark> implied_by(const Stream& stream) {
  std::vector<Mark> marks;
  for (const auto& other : streams) {
    const bool is_tied = &stream == streams[0].get() ? other->is_blocking
                                                     : stream.is_blocking && other == streams[0];
    if (is_tied && other.get() != &stream && other->done < other->queued) {
      marks.push_back({other, other->queued});
    }
  }
  return marks;
}

void await_all(Lock& lock, const std::vector<Mark>& marks) {
  for (const Mark& mark : marks) await(lock, mark);
}

Mark push(Lock& lock, CUstream handle, std::function<void()> work) {
  const auto stream = end_of(handle).stream;
  if (stream->queued - stream->done >= kQueueLength) {
    await(lock, {stream, stream->queued - kQueueLength / 2});
  }
  if (std::vector<Mark> marks = implied_by(*stream); !marks.empty()) {
    work = [marks = std::move(marks), work = std::move(work)] {
      Lock waiting(mutex);
      await_all(waiting, marks);
      waiting.unlock();
      work();
    };
  }
  stream->queue.push_back(std::move(work));
  const Mark mark{stream, ++stream->queued};
  const bool is_napping = stream->is_napping;
  lock.unlock();
  if (!is_napping) stream->has_work.notify_one();
  return mark;
}

Event& event_of(CUevent handle) { return *reinterpret_cast<Event*>(handle); }

CUresult readiness(bool is_ready) {
  return health() != CUDA_SUCCESS ? health() : is_ready ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
}

CUresult with_output(CUresult status) {
  std::fputs(std::exchange(printed, {}).c_str(), stdout);
  return status;
}

}  // namespace

CUresult health() { return sticky; }
void heal() { sticky = CUDA_SUCCESS; }
void fault() { sticky = CUDA_ERROR_ILLEGAL_ADDRESS; }
void occupy(std::chrono::nanoseconds time) { std::this_thread::sleep_for(time); }

void print(const char* text) {
  const Lock lock(mutex);
  printed += text;
}

CUresult load_code() {
  const Lock lock(loading);
  return synchronize_all();
}

CUresult enqueue(CUstream stream, std::function<void()> work) {
  if (health() != CUDA_SUCCESS) return health();
  Lock lock(mutex);
  push(lock, stream, [work = std::move(work)] {
    if (health() == CUDA_SUCCESS) work();
  });
  return CUDA_SUCCESS;
}

CUresult synchronize(CUstream stream) {
  Lock lock(mutex);
  const Mark end = end_of(stream);
  if (!stream) await_all(lock, implied_by(*end.stream));
  await(lock, end);
  return with_output(health());
}

CUresult synchronize_all() {
  Lock lock(mutex);
  std::vector<Mark> marks;
  marks.reserve(streams.size());
  for (const auto& stream : streams) marks.push_back({stream, stream->queued});
  await_all(lock, marks);
  return with_output(health());
}

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" {

CUresult cuCtxSynchronize() { return synchronize_all(); }
CUresult cuStreamSynchronize(CUstream stream) { return synchronize(stream); }

CUresult cuStreamCreateWithPriority(CUstream* stream, unsigned flags, int) {
  const Lock lock(mutex);
  end_of(nullptr);
  *stream = reinterpret_cast<CUstream>(add_stream(!(flags & CU_STREAM_NON_BLOCKING)));
  return CUDA_SUCCESS;
}

CUresult cuStreamDestroy(CUstream handle) {
  const Lock lock(mutex);
  const auto stream = end_of(handle).stream;
  stream->is_destroyed = true;
  stream->has_work.notify_one();
  return CUDA_SUCCESS;
}

CUresult cuStreamQuery(CUstream stream) {
  const Lock lock(mutex);
  const Mark end = end_of(stream);
  return readiness(end.is_passed() && (stream || implied_by(*end.stream).empty()));
}

CUresult cuStreamAddCallback(CUstream stream, CUstreamCallback callback, void* data, unsigned) {
  if (health() != CUDA_SUCCESS) return health();
  Lock lock(mutex);
  push(lock, stream, [=] { callback(stream, health(), data); });
  return CUDA_SUCCESS;
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned) {
  Lock lock(mutex);
  push(lock, stream, [mark = event_of(event).mark] {
    Lock waiting(mutex);
    await(waiting, mark);
  });
  return health();
}

CUresult cuStreamWriteValue32(CUstream stream, CUdeviceptr address, cuuint32_t value, unsigned) {
  auto* const word = reinterpret_cast<cuuint32_t*>(address);  // NOLINT(performance-no-int-to-ptr)
  return enqueue(stream, [=] { std::atomic_ref(*word).store(value); });
}

CUresult cuEventCreate(CUevent* event, unsigned flags) {
  *event = reinterpret_cast<CUevent>(new Event{flags});
  return CUDA_SUCCESS;
}

CUresult cuEventDestroy(CUevent event) {
  delete &event_of(event);
  return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
  const auto time = std::make_shared<Clock::time_point>();
  Lock lock(mutex);
  const Mark mark = push(lock, stream, [time] { *time = Clock::now(); });
  lock.lock();
  event_of(event).mark = mark;
  event_of(event).time = time;
  return health();
}

CUresult cuEventQuery(CUevent event) {
  const Lock is_loaded(loading);
  const Lock lock(mutex);
  return readiness(event_of(event).mark.is_passed());
}

CUresult cuEventSynchronize(CUevent event) {
  Lock lock(mutex);
  await(lock, Mark(event_of(event).mark));
  return with_output(health());
}

CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end) {
  const Lock lock(mutex);
  for (const Event* event : {&event_of(start), &event_of(end)}) {
    if (!event->time || (event->flags & CU_EVENT_DISABLE_TIMING)) return CUDA_ERROR_INVALID_HANDLE;
    if (!event->mark.is_passed()) return CUDA_ERROR_NOT_READY;
  }
  const auto time = *event_of(end).time - *event_of(start).time;
  *milliseconds = std::chrono::duration<float, std::milli>(time).count();
  return health();
}
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)

}  // namespace gantry::stand_in
