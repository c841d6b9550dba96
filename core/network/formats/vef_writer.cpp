#include <fmt/compile.h>
#include <fmt/ranges.h>

#include <cmath>

#include "core/base/descriptor.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/network/formats/vef.h"

namespace gantry::network {
namespace {

constexpr std::size_t kPieceBytes = 1 << 20;
constexpr int kAwaitedBit = 4;

/// What a part's record says that it sends and receives.
std::pair<std::int64_t, std::int64_t> sizes_of(const Record& record, const Collective& collective,
                                               std::int64_t total) {
  using enum Operation;
  const bool is_root = record.peer == collective.first_part + collective.root;
  const std::int64_t own = record.bytes, none = 0;
  switch (collective.operation) {
    case kBroadcast:
      return is_root ? std::pair(own, none) : std::pair(none, own);
    case kReduce:
      return is_root ? std::pair(none, own) : std::pair(own, none);
    case kAllreduce:
      return {own, own};
    case kGather:
      return {own, is_root ? total : none};
    case kScatter:
      return {is_root ? total : none, own};
    case kAllgather:
      return {own, total};
    default:
      return {own, none};
  }
}

}  // namespace

void to_vef(const Trace& trace, const std::function<void(std::string_view)>& take) {
  fmt::memory_buffer text;
  const auto out = fmt::appender(text);
  fmt::format_to(out, "VEF3 {} {} {} {} {} 0 1000\n", trace.ranks,
                 trace.records.size() - trace.parts.size(), trace.communicators.size(),
                 trace.collectives.size(), trace.parts.size());
  for (int number = 0; const std::vector<int>& members : trace.communicators) {
    fmt::format_to(out, "C{} {}\n", number++, fmt::join(members, " "));
  }
  std::vector<std::int64_t> totals(trace.collectives.size());
  for (const Part& part : trace.parts) totals[part.collective] += trace.records[part.record].bytes;
  std::vector<int> ids;
  ids.reserve(trace.records.size());
  for (int messages = 0; const Record& record : trace.records) {
    ids.push_back(record.is_collective ? trace.parts[record.peer].collective : messages++);
  }
  for (int index = 0; const Record& record : trace.records) {
    const int id = ids[index++];
    if (record.is_collective) {
      const Collective& whole = trace.collectives[id];
      const auto [sent, received] = sizes_of(record, whole, totals[id]);
      fmt::format_to(out, "G{} C{} {} {} {} {}", id, whole.communicator,
                     static_cast<int>(whole.operation), record.rank, sent, received);
    } else {
      fmt::format_to(out, FMT_COMPILE("{} {} {} {}"), id, record.rank, record.peer, record.bytes);
    }
    fmt::format_to(out, FMT_COMPILE(" {} {} {}{}\n"),
                   static_cast<int>(record.after) + (record.is_awaited ? kAwaitedBit : 0),
                   std::llround(record.delay * std::nano::den),
                   record.after == Event::kCollective ? "G" : "",
                   record.cause == kNone ? kNone : ids[record.cause]);
    if (text.size() < kPieceBytes) continue;
    take({text.data(), text.size()});
    text.clear();
  }
  for (const std::string& lack : trace.lacks) {
    fmt::format_to(out, "{}{}\n", kLackPrefix, printable(lack));
  }
  take({text.data(), text.size()});
}

void write_vef(const Trace& trace, const std::filesystem::path& path) {
  const std::filesystem::path target = weakly_canonical(absolute(path));
  if (exists(target) && !is_regular_file(target)) {
    throw Error("`{}` is not a regular file.", path.string());
  }
  replace_file(target, [&](const Descriptor& file) {
    to_vef(trace, [&](std::string_view piece) { write_all(file, piece, path); });
  });
}

}  // namespace gantry::network
