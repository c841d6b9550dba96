// Bytes both ways, over a socket or the standard input and output of a program.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/descriptor.h"
#include "remote/stream/meter.h"

namespace gantry::remote {

/// A shell adds this to the number of the signal that ended a program.
inline constexpr int kAfterSignal = 128;

struct Ending {
  int code = 0;          ///< As a shell gives it.
  std::string errors{};  ///< The end of its standard error.

  /// The last line of `errors`, made printable, or else the code.
  std::string last_words() const;
};

/// One thread may read while another writes.
class Stream {
 public:
  explicit Stream(Descriptor socket);
  /// Starts a line of `sh`, with `arguments` as its "$@". Without the terminal it cannot prompt.
  Stream(const std::string& line, const std::vector<std::string>& arguments, bool has_terminal,
         std::shared_ptr<Meter> meter);
  /// Kills the program.
  ~Stream();

  /// The count, which is 0 at the end. Empty when nothing came within `patience`.
  std::optional<std::size_t> read(std::span<char> buffer, Duration patience);
  /// Skips to the line that starts with `mark`, and gives the rest of it. Empty when the stream or
  /// `patience` ends first.
  std::optional<std::string> find_line(std::string_view mark, Duration patience);
  /// False when the other end is gone.
  bool write(std::string_view bytes);
  void finish_writing();
  /// The sockets, for a caller that polls, reads and writes them itself.
  int inward() const { return inward_.get(); }
  int outward() const { return outward_.get(); }
  /// Ends reads and writes, from any thread.
  void shut_down();
  /// Shuts down and waits for the program. One that goes on counts as killed. For the reader.
  Ending finish(Duration patience = std::chrono::seconds(1));

 private:
  void read_errors();

  /// A program has a socket each way, since ssh makes its output non-blocking, and a wrapper that
  /// reads the input would fail if the two were one.
  Descriptor inward_, outward_, errors_;
  int process_ = 0;
  bool has_terminal_ = false;
  Ending ending_;
  std::shared_ptr<Meter> meter_;
};

}  // namespace gantry::remote
