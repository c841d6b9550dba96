// What a front end and a guest's machine say to each other. Unlike a `Link`, a write blocks while
// the stream is full, and a read takes no byte beyond its packet, so the stream can change hands.
#pragma once

#include <filesystem>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "remote/exec/guest.h"
#include "remote/protocol/messages.h"

namespace gantry::remote {

struct Packet {
  enum class Kind : char {
    kRoute = 'H',     ///< A `wire::Route`, with which the machine begins.
    kStart = 'S',     ///< A `wire::Start`.
    kWaiting = 'W',   ///< Each second, while other desktops leave no room.
    kAdmitted = 'M',  ///< The guest's files may follow.
    kStarted = 'R',   ///< A `wire::Started`.
    kFault = 'X',     ///< A sentence. Nothing follows.
    kEntry = 'F',     ///< A `wire::Entry`, which its `kPiece`s follow.
    kPiece = 'P',
    kNoMoreFiles = 'N',
    // For a moved program.
    kInput = 'I',  ///< Empty at the end.
    kTookInput = 'T',
    kAlive = 'A',  ///< So that the node's TCP finds out when the other end has vanished.
    kOutput = 'O',
    kErrors = 'E',
    kSignal = 'K',        ///< Its number and its `Sender`, a byte each.
    kOutputClosed = 'C',  ///< The `Kind` that has no reader left, as one byte.
    kEnded = 'Q',         ///< A `wire::Ended`. The changed files follow.
    kAgain = 'G',         ///< The name of one that is wanted again. `kNoMoreFiles` ends the list.
  };

  Kind kind = Kind::kFault;
  std::string body{};

  template <class Message>
  Message as(Kind expected) const {
    Message message;
    if (kind != expected || !message.ParseFromString(body)) throw Nonsense("form");
    return message;
  }
};

/// The stream ended where more was due.
class StreamEnded : public Error {
 public:
  StreamEnded() : Error("The connection was lost.") {}
};

/// One thread may receive while any number send.
class Packets {
 public:
  /// Over standard input and output.
  Packets() = default;
  explicit Packets(Stream& stream) : stream_(&stream) {}

  /// False when the other end is gone.
  bool send(Packet::Kind kind, std::string_view body = {});
  /// Passes over `kAlive`. Throws `StreamEnded`, `Nonsense`, or `Error` for a `kFault`.
  Packet receive();

 private:
  void fill(std::span<char> buffer);

  Stream* stream_ = nullptr;
  std::mutex sending_;
};

/// Throws `Error` for a file that cannot be read. Returns early when the other end is gone.
void send_files(Packets& packets, const GuestFiles& files);

/// Names are relative, and have no `..`.
struct Reception {
  using Path = const std::filesystem::path&;

  /// Where to write it.
  std::function<std::filesystem::path(Path name, bool is_folder)> place;
  std::function<void(Path name, Path path)> placed = [](Path, Path) {};
  /// If this is set, a file that cannot be written or placed does not keep the others from coming.
  std::function<void(Path name, Path path, Bytes size, const std::string& cause)> failed{};
};

void receive_files(Packets& packets, const Reception& reception);

void write(const std::vector<std::string>& arguments, const Environment& environment,
           wire::Start& message);

/// With this process's environment under the message's.
Launch read(const wire::Start& message);

}  // namespace gantry::remote
