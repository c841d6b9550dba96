#include "remote/cuda/server/courier.h"

#include <ranges>
#include <thread>

namespace gantry::cuda::server {
namespace {

using Lock = std::unique_lock<std::mutex>;
using std::chrono::microseconds;

/// A few keep the link and the bus busy, and stay in the cache. More are made only while the GPU is
/// at other work, so that copies queued behind it do not hold up the rest.
constexpr std::size_t kUsualBuffers = 4, kMostBuffers = 256;
constexpr microseconds kBeforeGrowing{300};
/// The driver cannot wait for one of several events, so they are polled.
constexpr microseconds kFirstPause{20}, kLongestPause{500};

std::size_t size_of_piece(Extent extent) {
  const std::uint64_t size = saturated_product(extent.width, extent.rows);
  require(size <= kPieceBytes);
  return size;
}

}  // namespace

Courier::Courier(const Driver& driver, Inbox& inbox, Outbox& outbox)
    : driver_(driver), inbox_(inbox), outbox_(outbox) {
  std::thread(&Courier::watch, this).detach();
}

std::optional<Courier::Buffer> Courier::reclaim() {
  for (auto buffer = lent_.begin(); buffer != lent_.end(); ++buffer) {
    if (driver_.cuEventQuery(buffer->done) == CUDA_ERROR_NOT_READY) continue;
    const Buffer found = *buffer;
    lent_.erase(buffer);
    return found;
  }
  const Lock lock(mutex_);
  if (free_.empty()) return std::nullopt;
  const Buffer found = free_.back();
  free_.pop_back();
  return found;
}

Courier::Buffer Courier::acquire() {
  for (const auto start = Clock::now();; std::this_thread::sleep_for(kFirstPause)) {
    if (const auto buffer = reclaim()) return *buffer;
    if (all_.size() < kUsualBuffers) break;
    if (all_.size() == kMostBuffers) {
      const CUresult status = driver_.cuStreamQuery(nullptr);
      if (status != CUDA_SUCCESS && status != CUDA_ERROR_NOT_READY) note_fault();
    }
    deliver();
    outbox_.flush();
    if (const auto buffer = reclaim()) return *buffer;
    if (all_.size() < kMostBuffers && Clock::now() - start > kBeforeGrowing) break;
  }
  if (!marks_) {
    void* marks = nullptr;
    check(driver_.cuMemHostAlloc(&marks, kMostBuffers * sizeof *marks_, CU_MEMHOSTALLOC_DEVICEMAP));
    marks_ = static_cast<std::uint32_t*>(marks);
  }
  Buffer buffer{.mark = marks_ + all_.size()};
  check(driver_.cuEventCreate(&buffer.done, CU_EVENT_DISABLE_TIMING));
  void* bytes = nullptr;
  if (const CUresult status = driver_.cuMemHostAlloc(&bytes, kPieceBytes, 0)) {
    driver_.cuEventDestroy(buffer.done);
    throw Refusal{status};
  }
  buffer.bytes = static_cast<char*>(bytes);
  return all_.emplace_back(buffer);
}

std::span<char> Courier::room() {
  if (!spare_ && std::exchange(has_had_piece_, false)) spare_ = acquire();
  return spare_ ? std::span(spare_->bytes, kPieceBytes) : std::span<char>();
}

void Courier::take_piece(std::string_view piece) {
  piece_size_ = 0;
  if (!spare_) spare_ = acquire();
  if (piece.data() != spare_->bytes) piece.copy(spare_->bytes, kPieceBytes);
  piece_size_ = piece.size();
  has_had_piece_ = true;
}

void Courier::lend(Buffer buffer, CUstream stream, const std::function<void()>& enqueue) {
  const auto mark = [&] {
    lent_.push_back(buffer);
    return driver_.cuEventRecord(buffer.done, stream);
  };
  try {
    enqueue();
  } catch (const Refusal&) {
    mark();
    throw;
  }
  check(mark());
}

void Courier::upload(const Spot& to, Extent extent, CUstream stream, std::string_view tail,
                     std::uint32_t errand) {
  const std::size_t size = size_of_piece(extent);
  const auto copy_from = [&](const char* bytes) {
    enqueue_copy(driver_, to, {{}, nullptr, const_cast<char*>(bytes)}, extent, stream);
  };
  if (errand) {
    const Buffer buffer = acquire();
    lend(buffer, stream, [&] {
      enqueue_errand(stream, errand, CUDA_SUCCESS, {buffer.bytes, size});
      copy_from(buffer.bytes);
    });
  } else if (!tail.empty()) {
    // The driver has taken its copy of pageable memory by the time it returns.
    require(tail.size() == size);
    copy_from(tail.data());
  } else {
    require(spare_ && std::exchange(piece_size_, 0) == size);
    const Buffer buffer = *std::exchange(spare_, std::nullopt);
    lend(buffer, stream, [&] { copy_from(buffer.bytes); });
  }
}

void Courier::download(const Spot& from, Extent extent, CUstream stream, std::uint32_t token,
                       bool is_watched) {
  const auto size = static_cast<std::uint32_t>(size_of_piece(extent));
  const Buffer buffer = acquire();
  *buffer.mark = 0;
  try {
    enqueue_copy(driver_, {{}, nullptr, buffer.bytes}, from, extent, stream);
    // Under unified addressing the GPU has pinned memory at the host's address.
    check(driver_.cuStreamWriteValue32(stream, reinterpret_cast<CUdeviceptr>(buffer.mark), 1,
                                       CU_STREAM_WRITE_VALUE_DEFAULT));
  } catch (const Refusal&) {
    lend(buffer, stream, [] {});
    throw;
  }
  const Lock lock(mutex_);
  downloads_.push_back({buffer, token, size, is_watched});
  if (is_watched && watched_++ == 0) has_work_.notify_one();
}

void Courier::enqueue_errand(CUstream stream, std::uint32_t token, int failure,
                             std::span<char> room) {
  struct Errand {
    Courier& courier;
    std::uint32_t token;
    int failure;
    std::span<char> room;
  };
  // Unlike a host function, a callback is also run after an error.
  const CUstreamCallback run = [](CUstream, CUresult status, void* pointer) {
    const std::unique_ptr<Errand> errand(static_cast<Errand*>(pointer));
    errand->courier.inbox_.await_errand(errand->token, errand->room, [&] {
      errand->courier.announce(errand->token, status ? int{status} : errand->failure);
    });
  };
  auto* const errand = new Errand{*this, token, failure, room};
  if (const CUresult status = driver_.cuStreamAddCallback(stream, run, errand, 0)) {
    delete errand;
    throw Refusal{status};
  }
  last_errand_ = token;
}

void Courier::give_up_errand(std::uint32_t token, int status) {
  if (token != last_errand_) announce(token, status);
}

void Courier::announce(std::uint32_t token, int status) {
  const Lock lock(mutex_);
  announcements_.emplace_back(token, status);
  has_work_.notify_one();
}

void Courier::deliver() {
  const Lock delivering(delivering_);
  // Only this function removes downloads, so these stay valid.
  std::vector<std::pair<std::list<Download>::iterator, bool>> pending;
  Lock lock(mutex_);
  for (auto download = downloads_.begin(); download != downloads_.end(); ++download) {
    pending.emplace_back(download, false);
  }
  lock.unlock();
  const bool has_faulted = has_faulted_;
  // Last first: if one is found done, so are those that it follows, and none overtakes another.
  for (auto& [download, is_done] : pending | std::views::reverse) {
    is_done = std::atomic_ref(*download->buffer.mark).load() != 0;
  }
  for (const auto& [download, is_done] : pending) {
    if (!is_done && !has_faulted) continue;
    outbox_.add(Frame::kData, download->token,
                {download->buffer.bytes, is_done ? download->size : 0});
    lock.lock();
    free_.push_back(download->buffer);
    watched_ -= download->is_watched;
    downloads_.erase(download);
    lock.unlock();
  }
}

void Courier::watch() {
  microseconds pause = kFirstPause;
  for (Lock lock(mutex_);;) {
    if (watched_ == 0) pause = kFirstPause;
    has_work_.wait(lock, [&] { return watched_ > 0 || !announcements_.empty(); });
    const auto announcements = std::exchange(announcements_, {});
    const int watched = watched_;
    const bool has_downloads = !downloads_.empty();
    lock.unlock();
    if (has_downloads) deliver();
    for (const auto& [token, status] : announcements) {
      outbox_.add(Frame::kErrand, token, bytes_of(status));
    }
    outbox_.flush();
    lock.lock();
    pause = watched_ == watched ? std::min(2 * pause, kLongestPause) : kFirstPause;
    if (watched_ > 0 && announcements_.empty()) has_work_.wait_for(lock, pause);
  }
}

void Courier::clear() {
  note_fault();
  deliver();
  const Lock delivering(delivering_);
  for (const Buffer& buffer : std::exchange(all_, {})) {
    driver_.cuEventDestroy(buffer.done);
    driver_.cuMemFreeHost(buffer.bytes);
  }
  if (marks_) driver_.cuMemFreeHost(std::exchange(marks_, nullptr));
  has_faulted_ = false;
  lent_.clear();
  spare_.reset();
  const Lock lock(mutex_);
  free_.clear();
  downloads_.clear();
  watched_ = 0;
}

}  // namespace gantry::cuda::server
