// Carries data between the link and the GPU through pinned buffers, and tells the client when a
// stream has reached an errand. The client hears of nothing that the GPU has done before it has the
// downloads that the GPU finished earlier: each such message follows a `deliver`.
#pragma once

#include <list>
#include <vector>

#include "remote/cuda/server/mail.h"
#include "remote/cuda/server/memory.h"

namespace gantry::cuda::server {

/// Lives as long as the process. All but `deliver` is for the thread that serves.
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
  /// Holds the stream until the client has done the errand, whose data fills `room`.
  void enqueue_errand(CUstream stream, std::uint32_t token, std::span<char> room = {});
  /// After its request has failed. The client hears of each errand once, whether it was queued or
  /// not.
  void give_up_errand(std::uint32_t token, int status);

  /// Adds the finished downloads to the outbox. For any thread.
  void deliver();
  /// For a reset, when the GPU is idle or broken.
  void clear();

 private:
  struct Buffer {
    char* bytes = nullptr;
    CUevent done = nullptr;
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
