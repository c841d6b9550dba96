#include "remote/exec/packets.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cstring>

#include "remote/stream/ends.h"

namespace gantry::remote {
namespace {
namespace fs = std::filesystem;
using Kind = Packet::Kind;

constexpr std::size_t kHeader = 1 + sizeof(std::uint32_t);
constexpr std::int64_t kNanosecondsPerSecond = 1'000'000'000;

void receive_entry(Packets& packets, const wire::Entry& entry, const Reception& reception) {
  const fs::path name = read_name(entry.name());
  const Bytes size{read_amount(entry.size())};
  fs::path path;
  Descriptor file;
  std::optional<std::string> cause;
  const auto on_disk = [&](const auto& step) {
    try {
      if (!cause) step();
    } catch (const std::exception& error) {
      if (!reception.failed) throw;
      cause = cause_of(error);
    }
  };
  on_disk([&] {
    path = reception.place(name, entry.is_folder());
    fs::create_directories(entry.is_folder() ? path : path.parent_path());
    if (!entry.is_folder()) file = open_file(path, O_WRONLY | O_CREAT | O_EXCL, S_IRUSR | S_IWUSR);
  });
  for (std::int64_t left = size.count; left > 0;) {
    const Packet piece = packets.receive();
    if (piece.kind != Kind::kPiece || std::ssize(piece.body) > left) throw Nonsense("piece");
    on_disk([&] { write_all(file, piece.body, path); });
    left -= std::ssize(piece.body);
  }
  on_disk([&] {
    if (entry.is_folder()) return;
    confirm_written(file, path);
    const timespec time{entry.time() / kNanosecondsPerSecond, entry.time() % kNanosecondsPerSecond};
    futimens(file.get(), std::array{time, time}.data());
    fchmod(file.get(), entry.mode() & ACCESSPERMS);
    file = {};
    reception.placed(name, path);
  });
  file = {};
  if (cause) reception.failed(name, path, size, *cause);
}

}  // namespace

bool Packets::send(Kind kind, std::string_view body) {
  const std::uint32_t size = body.size();
  std::string bytes(1, static_cast<char>(kind));
  bytes.append(reinterpret_cast<const char*>(&size), sizeof size).append(body);
  const std::scoped_lock lock(sending_);
  return stream_ ? stream_->write(bytes) : write_to(STDOUT_FILENO, bytes);
}

void Packets::fill(std::span<char> buffer) {
  while (!buffer.empty()) {
    std::int64_t count = 0;
    if (!stream_) {
      count = TEMP_FAILURE_RETRY(::read(STDIN_FILENO, buffer.data(), buffer.size()));
    } else if (const auto some = stream_->read(buffer, std::chrono::minutes(1))) {
      count = *some;
    } else {
      continue;
    }
    if (count <= 0) throw StreamEnded();
    buffer = buffer.subspan(count);
  }
}

Packet Packets::receive() {
  Packet packet;
  do {
    std::array<char, kHeader> header;
    fill(header);
    std::uint32_t size = 0;
    std::memcpy(&size, &header[1], sizeof size);
    if (size > kLargestMessage) throw Nonsense("length");
    packet = {static_cast<Kind>(header[0]), std::string(size, '\0')};
    fill(packet.body);
  } while (packet.kind == Kind::kAlive);
  if (packet.kind == Kind::kFault) throw Error("{}", read_words(packet.body));
  return packet;
}

void send_files(Packets& packets, const GuestFiles& files) {
  std::string piece(kLargestPayload, '\0');
  for (const auto& [name, path] : files) {
    const Descriptor file = open_file(path, O_RDONLY | O_NONBLOCK);
    struct stat about{};
    fstat(file.get(), &about);
    wire::Entry entry;
    entry.set_name(name.native());
    entry.set_is_folder(S_ISDIR(about.st_mode));
    entry.set_size(S_ISREG(about.st_mode) ? about.st_size : 0);
    entry.set_mode(about.st_mode & ACCESSPERMS);
    entry.set_time(about.st_mtim.tv_sec * kNanosecondsPerSecond + about.st_mtim.tv_nsec);
    if (!packets.send(Kind::kEntry, entry.SerializeAsString())) return;
    for (std::size_t left = entry.size(); left > 0;) {
      const std::size_t count = read_up_to(file, piece.data(), std::min(left, piece.size()), path);
      if (count == 0) throw Error("`{}` shrank while it was sent. Try again.", path.string());
      if (!packets.send(Kind::kPiece, {piece.data(), count})) return;
      left -= count;
    }
  }
  packets.send(Kind::kNoMoreFiles);
}

void receive_files(Packets& packets, const Reception& reception) {
  for (Packet packet; (packet = packets.receive()).kind != Kind::kNoMoreFiles;) {
    receive_entry(packets, packet.as<wire::Entry>(Kind::kEntry), reception);
  }
}

void write(const std::vector<std::string>& arguments, const Environment& environment,
           wire::Start& message) {
  for (const std::string& word : arguments) message.add_arguments(word);
  for (const auto& [name, value] : environment) message.add_environment(name + '=' + value);
}

Launch read(const wire::Start& message) {
  if (message.arguments().empty()) throw Nonsense("command");
  Launch launch{{message.arguments().begin(), message.arguments().end()}, current_environment()};
  for (const std::string& entry : message.environment()) {
    const std::size_t sign = entry.find('=');
    launch.environment[entry.substr(0, sign)] = entry.substr(sign + 1);
  }
  return launch;
}

}  // namespace gantry::remote
