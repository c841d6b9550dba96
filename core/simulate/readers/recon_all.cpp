// The timing lines of FreeSurfer's recon-all.log, as a workflow with measured times and memory:
//
//     #@# CA Reg Tue Jul 13 16:47:25 EDT 2021                  A stage begins.
//     @#@FSTIME 2021:07:13:16:47:25 mri_ca_register N 9 e 3141.83 S 4.88 U 14122.94 P 449% M
//     1346968
//     #@#%# recon-all-run-time-hours 2.950                     One call of recon-all ends.
#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <cmath>
#include <map>
#include <span>
#include <utility>

#include "core/base/text.h"
#include "core/simulate/readers/formats.h"
#include "core/simulate/readers/lines.h"

namespace gantry::simulate {
namespace {

using Words = std::span<const std::string_view>;

constexpr double kHour = 3600, kDay = 24 * kHour;
/// With `-parallel`, both hemispheres' stamps are written at once, and then both run.
constexpr double kSameMoment = 2;
constexpr std::size_t kLongestName = 60;

/// Times are seconds on the log's clock, without summer time.
struct Entry {
  std::string name;
  int line = 1;
  double start = 0;
  std::optional<double> end{};
  double commands_end = 0, commands_cpu = 0, peak_kibibytes = 0;
  bool is_beside_previous = false;
};

/// Of "12:30:05". Empty unless there are `count` small whole numbers.
std::vector<int> colon_numbers(std::string_view word, std::size_t count) {
  constexpr int kLargest = 9999;
  std::vector<int> numbers;
  for (std::size_t start = 0; start <= word.size() && numbers.size() <= count;) {
    const auto end = std::min(word.find(':', start), word.size());
    const auto number = to_whole(word.substr(start, end - start));
    if (!number || *number < 0 || *number > kLargest) return {};
    numbers.push_back(static_cast<int>(*number));
    start = end + 1;
  }
  return numbers.size() == count ? numbers : std::vector<int>{};
}

/// From year, month, day, hour, minute and second.
double seconds_of(const std::vector<int>& time) {
  using namespace std::chrono;
  const sys_days date = year(time[0]) / time[1] / 1;
  return static_cast<double>(date.time_since_epoch().count() + time[2] - 1) * kDay +
         time[3] * kHour + time[4] * 60 + time[5];
}

/// The number after the word `key`, or 0.
double value_after(Words words, std::string_view key) {
  constexpr double kLargest = 1e9;
  const auto found = std::ranges::find(words, key);
  double value = 0;
  if (words.end() - found > 1) std::from_chars(found[1].begin(), found[1].end(), value);
  return value >= 0 && value <= kLargest ? value : 0;
}

/// "CA Reg" becomes "ca-reg", which a table can list.
std::string stage_name(Words words) {
  std::string name;
  for (const std::string_view word : words) {
    for (const char letter : lower_case(word) + ' ') {
      const bool is_plain = (letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9');
      if (is_plain || (!name.empty() && name.back() != '-')) name += is_plain ? letter : '-';
    }
  }
  name.resize(std::min(name.size(), kLongestName));
  if (name.ends_with('-')) name.pop_back();
  return name;
}

class LogReader {
 public:
  explicit LogReader(const Document& document) : document_(document), lines_(document) {}

  Reading read() {
    while (lines_.next()) {
      const Words words = lines_.words();
      if (words[0] == "#@#") read_stamp(words.subspan(1));
      if (words[0] == "@#@FSTIME" && words.size() > 1) read_command(words);
      const double hours = words[0] == "#@#%#" ? value_after(words, "recon-all-run-time-hours") : 0;
      if (hours > 0) end_call(hours);
    }
    std::vector<Stage> stages = to_stages();
    if (stages.empty()) {
      throw Error(
          "{}:1: No stage has a beginning and an end. In a recon-all log, lines like `{}` {}",
          document_.path.string(), "#@# CA Reg Tue Jul 13 16:47:25 EDT 2021",
          "give them, with the dates in English.");
    }
    reading_.notes.emplace_back(
        "A log tells neither dependencies nor threads, so its stages keep their order and their "
        "times, and take a core each.");
    add_workflow(reading_.scenario, document_, std::move(stages));
    return std::move(reading_);
  }

 private:
  /// `date` writes "Tue Jul 13 16:47:25 EDT 2021" or "Tue 13 Jul 2021 04:47:25 PM EDT".
  std::optional<double> read_date(Words words) {
    constexpr std::array<std::string_view, 12> kMonths{"Jan", "Feb", "Mar", "Apr", "May", "Jun",
                                                       "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"};
    constexpr std::array<std::string_view, 5> kSummers{"BST", "CEST", "EEST", "MEST", "WEST"};
    std::vector<int> time{0, 0, 0}, clock;
    bool is_summer = false;
    for (const std::string_view word : words) {
      const auto* month = std::ranges::find(kMonths, word);
      if (month != kMonths.end()) time[1] = static_cast<int>(month - kMonths.begin()) + 1;
      for (const int number : colon_numbers(word, 1)) time[word.size() > 2 ? 0 : 2] = number;
      if (clock.empty()) clock = colon_numbers(word, 3);
      if (!clock.empty() && (word == "AM" || word == "PM")) {
        clock[0] = clock[0] % 12 + (word == "PM" ? 12 : 0);
      }
      is_summer |= word.ends_with("DT") || std::ranges::count(kSummers, word) > 0;
    }
    if (clock.empty() || std::ranges::count(time, 0) > 0) return {};
    time.insert(time.end(), clock.begin(), clock.end());
    summer_shift_ = is_summer ? kHour : 0;
    return seconds_of(time) - summer_shift_;
  }

  /// A line without a date names the subject, and is passed over.
  void read_stamp(Words words) {
    constexpr std::array<std::string_view, 7> kDays{"Mon", "Tue", "Wed", "Thu",
                                                    "Fri", "Sat", "Sun"};
    const std::size_t length = std::ranges::find_first_of(words, kDays) - words.begin();
    const std::string name = stage_name(words.first(length));
    const auto start = read_date(words.subspan(length));
    if (!start || name.empty()) return;
    if (entries_.size() == kMostStages) lines_.fail("The limit is {} stages.", kMostStages);
    Entry entry{name, lines_.line(), *start};
    if (call_start_) {
      const Entry& last = entries_.back();
      if (*start < last.start) lines_.fail("`{}` begins before the stage above it.", name);
      entry.is_beside_previous = *start - last.start <= kSameMoment && !last.is_beside_previous &&
                                 name.ends_with("-rh") &&
                                 last.name == name.substr(0, name.size() - 2) + "lh";
      if (!entry.is_beside_previous) close(*start);
    } else {
      call_start_ = start;
    }
    entries_.push_back(std::move(entry));
  }

  void read_command(Words words) {
    const std::vector<int> start = colon_numbers(words[1], 6);
    if (!call_start_ || start.empty()) return;
    Entry& entry = entries_.back();
    const double end = seconds_of(start) - summer_shift_ + value_after(words, "e");
    entry.commands_end = std::max(entry.commands_end, end);
    entry.commands_cpu += value_after(words, "S") + value_after(words, "U");
    entry.peak_kibibytes = std::max(entry.peak_kibibytes, value_after(words, "M"));
  }

  void end_call(double hours) {
    if (!call_start_) return;
    const Entry& last = entries_.back();
    const double end = last.commands_end > 0 ? last.commands_end : *call_start_ + hours * kHour;
    close(std::max(end, last.start));
    call_start_ = {};
  }

  void close(double time) {
    Entry& last = entries_.back();
    last.end = time;
    if (!last.is_beside_previous) return;
    Entry& twin = entries_[entries_.size() - 2];
    twin.end = time;
    twin.peak_kibibytes = last.peak_kibibytes = std::max(twin.peak_kibibytes, last.peak_kibibytes);
  }

  static void measure(const Entry& entry, Stage& stage) {
    const double wall = *entry.end - entry.start;
    const double seconds = wall > kDay && entry.commands_cpu > 0 ? entry.commands_cpu : wall;
    stage.line = entry.line;
    stage.duration = std::chrono::seconds(std::llround(seconds));
    if (entry.peak_kibibytes == 0) return;
    const Bytes peak = mebibytes(std::llround(std::ceil(entry.peak_kibibytes / 1024)));
    stage.estimates[Column::kMemory] = Cell{peak.count};
  }

  std::vector<Stage> to_stages() {
    std::vector<Stage> stages;
    std::map<std::string, std::size_t> places;
    std::vector<int> before, latest;
    std::size_t repeats = 0;
    for (const Entry& entry : entries_) {
      if (!entry.end) {
        note("The log ends during `{}`, which is left out with all that would follow.", entry.name);
        continue;
      }
      const auto [place, is_new] = places.try_emplace(entry.name, stages.size());
      if (is_new) {
        if (!entry.is_beside_previous) before = std::exchange(latest, {});
        latest.push_back(static_cast<int>(stages.size()));
        stages.emplace_back().name = entry.name;
        stages.back().after = before;
      }
      repeats += is_new ? 0 : 1;
      measure(entry, stages[place->second]);
    }
    if (repeats > 0) note("{} ran again, and each has its last time.", counted(repeats, "stage"));
    for (const Stage& stage : stages) {
      const Entry& entry = *std::ranges::lower_bound(entries_, stage.line, {}, &Entry::line);
      if (*entry.end - entry.start <= kDay) continue;
      note("`{}` spans more than a day, so the run may have been stopped. It has {}.", stage.name,
           entry.commands_cpu > 0 ? "its commands' CPU time" : "all that time");
    }
    return stages;
  }

  template <class... Args>
  void note(fmt::format_string<Args...> format, Args&&... args) {
    reading_.notes.push_back(fmt::format(format, std::forward<Args>(args)...));
  }

  const Document& document_;
  Lines lines_;
  Reading reading_;
  std::vector<Entry> entries_;
  std::optional<double> call_start_;  ///< The first stamp of the call that is under way.
  double summer_shift_ = 0;
};

}  // namespace

Reading parse_recon_all(const Document& document) { return LogReader(document).read(); }

}  // namespace gantry::simulate
