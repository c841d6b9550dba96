#include <algorithm>
#include <cstring>
#include <map>
#include <unordered_map>
#include <utility>

#include "core/base/descriptor.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/network/formats/vef.h"

namespace gantry::network {
namespace {

constexpr std::size_t kLongestLine = 1 << 20;  // A communicator of the most ranks fits.
constexpr std::size_t kShortestRecord = 14;    // "0 0 0 0 0 0 0" and its line's end.
constexpr std::int64_t kMostNumber = 999'999'999'999'999'999;
constexpr std::int64_t kMostTotalBytes = 1LL << 62;
constexpr int kMostDependency = 7, kEventBits = 3;
constexpr double kPicosecondsPerSecond = 1e12;
constexpr std::int64_t kNanosecondClock = 1000;
constexpr double kLongestDelay = 1e9;
constexpr std::size_t kMostLacks = 16, kLongestLack = 500;

/// From the ids of a file to our numbers. Ids nearly always count from 0, and then need no hashing.
class Numbers {
 public:
  void expect(std::size_t count) { dense_.assign(count, kNone); }
  int& operator[](std::int64_t id) {
    return id < std::ssize(dense_) ? dense_[id] : sparse_.try_emplace(id, kNone).first->second;
  }

 private:
  std::vector<int> dense_;
  std::unordered_map<std::int64_t, int> sparse_;
};

class VefReader {
 public:
  /// `bytes` is 0 when the size is unknown.
  VefReader(const std::string& name, std::size_t bytes)
      : trace_{name, "VEF"}, room_(bytes / kShortestRecord) {}

  void take(std::string_view piece) {
    for (std::size_t end = 0; (end = piece.find('\n')) != std::string_view::npos;) {
      if (rest_.empty()) {
        read_line(piece.substr(0, end + 1));
      } else {
        read_line(rest_.append(piece.substr(0, end + 1)));
        rest_.clear();
      }
      piece.remove_prefix(end + 1);
    }
    if (rest_.append(piece).size() > kLongestLine) {
      ++line_;
      fail("The line is longer than any of a VEF trace.");
    }
  }

  Trace finish() {
    is_last_line_cut_ = !trimmed(rest_).empty();
    if (is_last_line_cut_) {
      read_line(rest_ + '\n');
      trace_.remarks.emplace_back("The last line has no end, so its last number may be cut off.");
    }
    const std::int64_t cut_line = std::exchange(is_last_line_cut_, false) ? line_ : 0;
    if (trace_.ranks == 0) throw Error("{} is empty.", trace_.name);
    check_count("point-to-point records", messages_, trace_.records.size() - collective_records_);
    check_count("collective records", announced_parts_, collective_records_);
    check_parts();
    for (const auto& [record, id] : postponed_) {
      line_ = line_of(record);
      if (resolve(trace_.records[record], id)) continue;
      is_last_line_cut_ = line_ == cut_line;
      fail_to_resolve(trace_.records[record], id);
    }
    link_records(trace_);
    if (!can_run_in_order(trace_)) reorder();
    fix_times(trace_);
    return std::move(trace_);
  }

 private:
  struct Communicator {
    int number = 0;
    std::vector<std::pair<int, int>> places;  ///< Of its ranks, sorted.
  };

  template <class... Args>
  [[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) const {
    throw Error("{}:{}: {}{}", trace_.name, line_, fmt::format(format, std::forward<Args>(args)...),
                is_last_line_cut_ ? " The file ends in this line, so it may be cut off." : "");
  }

  // Every line ends in a line feed, which stops each of the loops below.
  static bool is_blank(char letter) { return letter == ' ' || letter == '\t' || letter == '\r'; }
  static bool is_gap(char letter) { return is_blank(letter) || letter == '\n'; }
  bool at_end() {
    while (is_blank(*at_)) ++at_;
    return *at_ == '\n';
  }
  bool skip(char letter) {
    if (at_end() || *at_ != letter) return false;
    ++at_;
    return true;
  }

  std::string word() {
    at_end();
    const char* start = at_;
    while (!is_gap(*at_)) ++at_;
    return printable(cut_to({start, at_}, 40));
  }

  std::int64_t number(const char* what, std::int64_t most = kMostNumber) {
    if (at_end()) fail("The line ends where {} should be.", what);
    const char* end = at_;
    std::uint64_t value = 0;
    for (; *end >= '0' && *end <= '9'; ++end) value = value * 10 + (*end - '0');
    if (end == at_ || !is_gap(*end) || end - at_ > 18 || std::cmp_greater(value, most)) {
      if (most == kMostNumber) fail("`{}` stands where {} should be.", word(), what);
      fail("`{}` stands where {} should be, which is from 0 to {}.", word(), what, most);
    }
    at_ = end;
    return value;
  }
  int rank() { return number("a rank", trace_.ranks - 1); }
  std::int64_t size() { return number("a size in bytes", kMostMessageBytes); }

  void read_line(std::string_view line) {
    if (++line_ == 1 && line.starts_with("\xEF\xBB\xBF")) line.remove_prefix(3);
    at_ = line.data();
    if (at_end()) return;
    if (trace_.ranks == 0) {
      read_header();
    } else if (line.starts_with(kLackPrefix)) {
      return read_lack(line.substr(kLackPrefix.size()));
    } else if (skip('C')) {
      read_communicator();
    } else {
      read_record();
    }
    if (!at_end()) fail("`{}` is one field too many.", word());
  }

  void read_header() {
    const std::string kind = word();
    if (kind != "VEF" && kind != "VEF3") fail("A VEF trace starts with `VEF3`, not `{}`.", kind);
    trace_.ranks = number("the number of ranks", kMostRanks);
    if (trace_.ranks == 0) fail("The trace has no ranks.");
    trace_.ranks_line = fmt::format(":{}", line_);
    messages_ = number("the number of messages", kMostRecords);
    number("the number of communicators");
    const std::size_t collectives = number("the number of collectives", kMostRecords);
    announced_parts_ = number("the number of collective records", kMostRecords - messages_);
    number("the flag", 1);
    clock_ = kind == "VEF3" ? number("the clock") : kNanosecondClock;
    if (clock_ == 0) fail("The clock is 0 picoseconds.");
    // The header may lie, but the file's size does not.
    message_ids_.expect(std::min(messages_, room_));
    collective_ids_.expect(std::min(collectives, room_));
    trace_.records.reserve(std::min(messages_ + announced_parts_, room_));
  }

  void read_lack(std::string_view sentence) {
    if (trace_.lacks.size() == kMostLacks) return;
    trace_.lacks.push_back(printable(cut_to(trimmed(sentence), kLongestLack)));
  }

  void read_communicator() {
    const std::int64_t id = number("a communicator's number");
    const auto [entry, is_new] = communicators_.try_emplace(id);
    if (!is_new) fail("C{} is defined twice.", id);
    auto& [index, places] = entry->second;
    index = trace_.communicators.size();
    std::vector<int>& members = trace_.communicators.emplace_back();
    while (!at_end()) {
      members.push_back(rank());
      places.emplace_back(members.back(), places.size());
    }
    std::ranges::sort(places);
    const auto twice = std::ranges::adjacent_find(places, {}, &std::pair<int, int>::first);
    if (twice != places.end()) fail("C{} lists rank {} twice.", id, twice->first);
  }

  void read_record() {
    const int index = trace_.records.size();
    if (std::cmp_equal(index, messages_ + announced_parts_)) {
      fail("There are more records than the {} that the header announces.", index);
    }
    if (line_of(index) != line_) line_jumps_.emplace(index, line_);
    Record& record = trace_.records.emplace_back();
    if (skip('G')) {
      read_part(record, index);
    } else {
      const std::int64_t id = number("a message's id");
      if (std::exchange(message_ids_[id], index) != kNone) fail("Message {} comes twice.", id);
      record.rank = rank();
      record.peer = rank();
      record.bytes = size();
      count_bytes(record.bytes);
    }
    record.after = Event(number("the kind of dependency", kMostDependency) & kEventBits);
    record.delay = static_cast<double>(number("a time")) * clock_ / kPicosecondsPerSecond;
    if (record.delay > kLongestDelay) fail("The time is more than 30 years.");
    if (record.after == Event::kStart) {
      skip('-');
      number("-1");
      return;
    }
    if (record.after == Event::kCollective) skip('G');
    const std::int64_t id = number("the id of the dependency");
    if (!resolve(record, id)) postponed_.emplace_back(index, id);
  }

  void read_part(Record& record, int index) {
    const std::int64_t id = number("a collective's id");
    skip('C');
    const std::int64_t name = number("a communicator");
    const auto communicator = communicators_.find(name);
    if (communicator == communicators_.end()) fail("No line above defines C{}.", name);
    const std::int64_t code = number("a collective's operation");
    if (code >= kOperations) fail("Collective operation {} is unknown. VEF has 0 to 7.", code);
    const auto operation = Operation(code);
    record.rank = rank();
    const int place = place_in(communicator->second, record.rank);
    if (place == kNone) fail("Rank {} is not in C{}.", record.rank, name);
    int& whole = collective_ids_[id];
    if (whole == kNone) {
      whole = trace_.add_collective(operation, communicator->second.number);
      origins_.emplace_back(id, &communicator->second);
      if (trace_.parts.size() > std::min(announced_parts_, room_ > 0 ? room_ : announced_parts_)) {
        fail(
            "The collectives so far need more records than there are: the trace is cut off or "
            "incomplete.");
      }
    }
    Collective& collective = trace_.collectives[whole];
    if (collective.operation != operation || origins_[whole].second != &communicator->second) {
      fail("G{} has another operation or communicator on an earlier line.", id);
    }
    record.is_collective = true;
    record.peer = collective.first_part + place;
    if (std::exchange(trace_.parts[record.peer].record, index) != kNone) {
      fail("Rank {} takes part in G{} twice.", record.rank, id);
    }
    ++collective_records_;
    read_sizes(record, collective, place);
  }

  // VEF names no root, but its sizes differ from the other ranks'.
  void read_sizes(Record& record, Collective& collective, int place) {
    using enum Operation;
    const std::int64_t sent = size(), received = size();
    const std::int64_t members = trace_.members_of(collective).size();
    const Operation operation = collective.operation;
    const bool spreads = operation == kBroadcast || operation == kScatter;
    if ((spreads ? sent : received) > 0) collective.root = place;
    record.bytes = operation == kScatter ? received : sent;
    if (operation == kBroadcast || operation == kReduce) record.bytes = std::max(sent, received);
    if (operation == kAllToAll && received == 1) record.bytes /= members;
    count_bytes(record.bytes * members * 2);
  }

  void count_bytes(std::int64_t bytes) {
    total_bytes_ += bytes;
    if (total_bytes_ > kMostTotalBytes) fail("The sizes add up to more than 4 EiB.");
  }

  static int place_in(const Communicator& communicator, int rank) {
    const auto found = std::ranges::lower_bound(communicator.places, std::pair(rank, 0));
    return found != communicator.places.end() && found->first == rank ? found->second : kNone;
  }

  bool resolve(Record& record, std::int64_t id) {
    if (record.after == Event::kCollective) {
      const int whole = collective_ids_[id];
      const int place = whole == kNone ? kNone : place_in(*origins_[whole].second, record.rank);
      if (place == kNone) return false;
      record.cause = trace_.parts[trace_.collectives[whole].first_part + place].record;
      return record.cause != kNone;
    }
    record.cause = message_ids_[id];
    if (record.cause == kNone) return false;
    const Record& cause = trace_.records[record.cause];
    return record.rank == (record.after == Event::kSent ? cause.rank : cause.peer);
  }

  [[noreturn]] void fail_to_resolve(const Record& record, std::int64_t id) {
    const bool is_collective = record.after == Event::kCollective;
    const std::string cause = fmt::format("{}{}", is_collective ? "G" : "message ", id);
    if ((is_collective ? collective_ids_ : message_ids_)[id] == kNone) {
      fail("The record depends on {}, which is missing from the trace.", cause);
    }
    const char* verb = record.after == Event::kSent ? "send" : "receive";
    fail("The record depends on {}, which rank {} does not {}.", cause, record.rank,
         is_collective ? "take part in" : verb);
  }

  void check_count(const char* what, std::size_t announced, std::size_t found) const {
    if (found >= announced) return;
    fail(
        "The trace is cut off or incomplete: it ends after {} of the {} {} that its header "
        "announces.",
        found, announced, what);
  }

  void check_parts() {
    const auto absent = std::ranges::find(trace_.parts, kNone, &Part::record);
    if (absent == trace_.parts.end()) return;
    const Collective& collective = trace_.collectives[absent->collective];
    const auto parts = trace_.parts.begin() + collective.first_part;
    line_ = line_of(std::find_if(parts, trace_.parts.end(), [](const Part& part) {
                      return part.record != kNone;
                    })->record);
    fail("The trace is incomplete: G{} has no record of rank {}.",
         origins_[absent->collective].first, trace_.members_of(collective)[absent - parts]);
  }

  void reorder() {
    if (const int stuck = sort_by_dependencies(trace_); stuck != kNone) {
      line_ = line_of(stuck);
      fail("The dependency is circular: this record waits, in the end, for itself.");
    }
    trace_.remarks.emplace_back(
        "The ranks' records cannot happen in the order of the file, so they were put in the order "
        "of their dependencies.");
  }

  std::int64_t line_of(int record) const {
    const auto& [first, line] = *std::prev(line_jumps_.upper_bound(record));
    return line + record - first;
  }

  Trace trace_;
  std::string rest_;
  const char* at_ = nullptr;
  std::int64_t line_ = 0, clock_ = 0, total_bytes_ = 0;
  bool is_last_line_cut_ = false;
  std::size_t room_ = 0;  ///< The most records that the file can hold, or 0 for a pipe.
  std::size_t messages_ = 0, announced_parts_ = 0, collective_records_ = 0;
  Numbers message_ids_, collective_ids_;
  std::map<std::int64_t, Communicator> communicators_;
  /// Each collective's id and communicator.
  std::vector<std::pair<std::int64_t, const Communicator*>> origins_;
  std::vector<std::pair<int, std::int64_t>> postponed_;  ///< Records, and the ids that they name.
  /// The line of each record that does not directly follow another.
  std::map<int, std::int64_t> line_jumps_{{kNone, kNone}};
};

}  // namespace

Trace read_vef(const std::filesystem::path& path, const IsCancelled& is_cancelled) {
  VefReader reader(path, is_regular_file(path) ? file_size(path) : 0);
  read_pieces(path, [&](std::string_view piece) {
    check_cancelled(is_cancelled);
    reader.take(piece);
  });
  return reader.finish();
}

Trace parse_vef(const std::string& name, std::string_view text) {
  VefReader reader(name, text.size());
  reader.take(text);
  return reader.finish();
}

}  // namespace gantry::network
