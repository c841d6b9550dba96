// Carries data between the link and the GPU through pinned buffers, and tells the client when a
// stream has reached an errand. The client hears of nothing that the GPU has done before it has the
// downloads that the GPU finished earlier: each such message follows a `deliver`.
//
// Nothing that an errand waits for may call the driver. To load a kernel, for one, the driver takes
// a lock and then waits for all streams, the errand's among them. So the GPU itself marks each
// finished download in pinned memory, where an event would have to be asked about.
#pragma once

#include <list>
#include <vector>

#include "remote/cuda/server/mail.h"
#include "remote/cuda/server/memory.h"

namespace gantry::cuda::server {

/// Lives as long as the process. For the thread that serves, unless it says otherwise.
class Courier {
 public:
  Courier(const Driver& driver, Inbox& inbox, Outbox& outbox);

  /// Where the next piece should be read to. Empty until there has been one.
  std::span<char> room();
  /// Keeps the data of the next upload.
  void take_piece(std::string_view piece);

  void upload(const Spot& to, Extent extent, CUstream stream, std::string_view tail,
              std::uint32_t errand);
  void download(const Spot& from, Extent extent, CUstream stream, std::uint32_t token,
                bool is_watched);
  /// Holds the stream until the client has done the errand, whose data fills `room`. The client is
  /// told `failure` unless the stream has one of its own.
  void enqueue_errand(CUstream stream, std::uint32_t token, int failure, std::span<char> room = {});
  /// After its request has failed. The client hears of each errand once, whether it was queued or
  /// not.
  void give_up_errand(std::uint32_t token, int status);

  /// Adds the finished downloads to the outbox. For any thread.
  void deliver();
  /// The GPU will finish no more downloads, so `deliver` reports them as failed. For any thread.
  void note_fault() { has_faulted_ = true; }
  /// For a reset, when the GPU is idle or broken.
  void clear();

 private:
  struct Buffer {
    char* bytes = nullptr;
    CUevent done = nullptr;         ///< For an upload.
    std::uint32_t* mark = nullptr;  ///< For a download: the GPU sets it to 1.
  };
  struct Download {
    Buffer buffer;
    std::uint32_t token, size;
    bool is_watched;
  };

  Buffer acquire();
  std::optional<Buffer> reclaim();
  /// Runs `enqueue`, and keeps the buffer until the stream has passed it.
  void lend(Buffer buffer, CUstream stream, const std::function<void()>& enqueue);
  void announce(std::uint32_t token, int status);
  void watch();

  const Driver& driver_;
  Inbox& inbox_;
  Outbox& outbox_;
  std::vector<Buffer> all_;
  std::uint32_t* marks_ = nullptr;  ///< Pinned, with one for each buffer that there can be.
  std::atomic<bool> has_faulted_ = false;
  std::deque<Buffer> lent_;
  std::optional<Buffer> spare_;
  std::size_t piece_size_ = 0;
  bool has_had_piece_ = false;
  std::uint32_t last_errand_ = 0;

  std::mutex delivering_;  ///< Taken before mutex_, which is never held in a call that may block.
  std::mutex mutex_;
  std::condition_variable has_work_;
  std::vector<Buffer> free_;
  std::list<Download> downloads_;
  int watched_ = 0;
  std::vector<std::pair<std::uint32_t, int>> announcements_;
};

}  // namespace gantry::cuda::server
