#include "core/network/formats/recording.h"

#include <fcntl.h>

#include <array>
#include <map>
#include <span>

#include "core/base/descriptor.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/network/builder.h"
#include "core/network/formats/recorder_log.h"

namespace gantry::network {
namespace {

namespace fs = std::filesystem;
using enum LogEntry::Kind;

std::span<LogEntry> read_entries(const Descriptor& file, std::span<LogEntry> room,
                                 const fs::path& path) {
  return room.first(
      read_up_to(file, reinterpret_cast<char*>(room.data()), room.size_bytes(), path) /
      sizeof(LogEntry));
}

/// By rank.
std::map<int, fs::path> find_logs(const fs::path& folder) {
  std::map<int, fs::path> logs;
  std::size_t ranks = 0;
  for (const auto& log : fs::directory_iterator(folder)) {
    const fs::path& path = log.path();
    LogEntry first;
    if (read_entries(open_file(path, O_RDONLY), {&first, 1}, path).empty()) continue;
    ranks = first.number;
    if (logs.emplace(first.rank, path).second) continue;
    throw Error("The command ran more than one MPI program. Record them one at a time.");
  }
  if (logs.empty()) {
    throw Error(
        "No process started MPI under the recorder. The program must be linked dynamically to the "
        "MPI that Gantry was built with.");
  }
  if (logs.size() != ranks) {
    throw Error(
        "Only {} of the {} ranks were recorded. For ranks on other machines, see docs/traffic.md.",
        logs.size(), ranks);
  }
  return logs;
}

/// Gives the number of calls that were omitted.
std::size_t read_log(const fs::path& path, int rank, TraceBuilder& builder) {
  const Descriptor file = open_file(path, O_RDONLY);
  std::map<int, std::vector<int>> members;
  std::map<int, int> communicators;
  std::size_t omitted = 0;
  std::array<LogEntry, 4096> room;
  for (std::span<LogEntry> entries; !(entries = read_entries(file, room, path)).empty();) {
    for (const LogEntry& entry : entries) {
      builder.compute(rank, entry.computed);
      if (entry.kind == kEnd) return omitted;
      if (entry.kind == kOmitted) ++omitted;
      if (entry.kind == kSend) builder.send(rank, entry.rank, entry.number, entry.bytes);
      if (entry.kind == kReceive) builder.receive(rank, entry.rank, entry.number);
      if (entry.kind == kMember) members[entry.group].push_back(entry.rank);
      if (entry.kind != kCollective) continue;
      if (entry.number < 0 || entry.number >= kOperations) {
        throw Error("The recording of rank {} is damaged. Record the program again.", rank);
      }
      const auto [known, is_new] = communicators.try_emplace(entry.group);
      if (is_new) known->second = builder.communicator(members[entry.group]);
      builder.collective(rank, known->second, Operation(entry.number), entry.rank, entry.bytes);
    }
  }
  throw Error(
      "The recording is incomplete: rank {} did not reach MPI_Finalize, or its disk was full.",
      rank);
}

}  // namespace

Trace read_recording(const fs::path& folder) {
  const auto logs = find_logs(folder);
  TraceBuilder builder("The recording", "recording", logs.size());
  std::size_t omitted = 0;
  for (const auto& [rank, path] : logs) omitted += read_log(path, rank, builder);
  Trace trace = std::move(builder).finish();
  if (omitted > 0) {
    trace.lacks.push_back(fmt::format(
        "It lacks {} that VEF cannot hold: one-sided transfers, or collectives that do not block, "
        "are among neighbours or join two groups.",
        counted(omitted, "call")));
  }
  return trace;
}

}  // namespace gantry::network
