// Between the engine's types and the protocol's. Each `read` checks what the other side said, and
// throws `Nonsense`.
#pragma once

#include <string>
#include <string_view>

#include "core/base/paths.h"
#include "core/run/remote.h"
#include "remote/protocol/link.h"
#include "remote/protocol/messages.pb.h"

namespace gantry::remote {

inline constexpr std::string_view kGreeting = "gantry-agent ";
inline constexpr std::string_view kProtocol = "1";

template <class Message>
Message parse(const Frame& frame) {
  Message message;
  if (!message.ParseFromString(frame.message)) throw Nonsense("form");
  return message;
}

std::int64_t microseconds_of(Moment moment);

/// A size, a time or a count. It is small enough that sums of thousands do not overflow.
std::int64_t read_amount(std::int64_t amount);
std::string read_hash(const std::string& hash);
/// Relative, with no `..`.
std::filesystem::path read_name(const std::string& text);
/// Short, and safe for a terminal.
std::string read_words(std::string_view text);
void check(const wire::Piece& piece);

void write(const Node& node, wire::Welcome& message);
Node read(const wire::Welcome& message);

void write(const RemoteTask& task, wire::Task& message);
/// Its GPU has only a UUID.
RemoteTask read(const wire::Task& message);
/// Only the amounts and the GPU.
void read_needs(const wire::Task& message, Action& action);

void write(Moment start, const Usage& usage, wire::Progress& message);
Usage read(const wire::Progress& message);

void write(const RemoteResult& result, wire::Result& message);
/// Without its times. Each thing that it made is at or below one of `declared`.
RemoteResult read(const wire::Result& message, const std::vector<std::filesystem::path>& declared);

}  // namespace gantry::remote
