#include "app/cli/display.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "app/cli/terminal.h"
#include "core/base/text.h"
#include "core/run/nodes.h"

namespace gantry::cli {
namespace {

constexpr std::string_view kGreen = "32", kRed = "31", kYellow = "33", kCyan = "36", kDim = "2";
constexpr int kBarWidth = 24, kMostTasksShown = 8;
constexpr std::chrono::seconds kLongestSilence{30};

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

bool is_locale_unicode() {
  for (const char* name : {"LC_ALL", "LC_CTYPE", "LANG"}) {
    const std::string locale = lower_case(variable(name));
    if (!locale.empty()) return locale.find("utf") != std::string::npos;
  }
  return false;
}

std::string repeated(std::string_view text, int count) {
  std::string result;
  for (int i = 0; i < count; ++i) result += text;
  return result;
}

}  // namespace

std::string format_time_left(const Progress& progress) {
  if (!progress.time_left || progress.is_over) return "";
  const auto seconds = std::chrono::ceil<std::chrono::seconds>(*progress.time_left);
  if (seconds.count() <= 1) return "nearly done";
  if (seconds.count() < 90) return fmt::format("about {} s left", seconds.count());
  const auto minutes = std::chrono::round<std::chrono::minutes>(seconds);
  if (minutes.count() < 60) return fmt::format("about {} min left", minutes.count());
  return fmt::format("about {} left", format_duration(minutes));
}

std::string format_running(const TaskStatus& task) {
  const auto tenths =
      std::chrono::duration_cast<std::chrono::duration<int, std::deci>>(task.elapsed);
  return fmt::format(
      "{}, {}{}{}{}",
      tenths.count() < 10 ? fmt::format("0.{} s", tenths.count()) : format_duration(tenths),
      counted(task.threads, "thread"), task.gpu ? fmt::format(", GPU {}", *task.gpu) : "",
      task.node == kLocalNode ? "" : " on " + task.node,
      task.idle > Duration{}
          ? ", no CPU used for " +
                format_duration(std::chrono::ceil<std::chrono::seconds>(task.idle))
          : "");
}

Display::Display()
    : is_terminal_(isatty(STDERR_FILENO) != 0 && variable("TERM") != "dumb"),
      has_colour_(is_terminal_ && variable("NO_COLOR").empty()),
      has_unicode_(is_locale_unicode()) {}

std::string Display::styled(std::string_view code, std::string_view text) const {
  return has_colour_ ? fmt::format("\033[{}m{}\033[0m", code, text) : std::string(text);
}

std::string Display::event_lines(const Progress& progress) {
  std::string lines;
  const auto& events = progress.events;
  for (auto event = events.begin(); event != events.end(); ++event) {
    const Scan& scan = event->scan;
    if (event->was_already_done) {
      ++already_done_;
    } else if (scan.state == ScanState::kDone) {
      lines += fmt::format("{} {}{}\n", styled(kGreen, "done  "), printable(scan.id),
                           event->remark.empty() ? "" : ": " + printable(event->remark));
    } else {
      // A refusal or a cancellation often holds for the whole cohort, and is said once.
      const auto next = std::find_if(event + 1, events.end(), [&](const ScanEvent& other) {
        return other.scan.state != scan.state || other.scan.cause != scan.cause ||
               other.scan.log != scan.log;
      });
      const auto others = next - event - 1;
      event += others;
      const std::string name = printable(scan.label()) +
                               (others > 0 ? fmt::format(" and {} more", others) : std::string());
      if (scan.state == ScanState::kCancelled) {
        lines += fmt::format("{} {}\n", styled(kYellow, "cancelled"), name);
        continue;
      }
      const bool names_input = others > 0 || scan.cause.find(scan.source) != std::string::npos;
      lines += fmt::format("{} {}{}: {}\n", styled(kRed, "failed"), name,
                           names_input ? "" : " (" + short_path(scan.source) + ")",
                           printable(scan.cause));
      if (!scan.log.empty()) lines += styled(kDim, "       log: " + short_path(scan.log)) + '\n';
    }
  }
  return lines;
}

std::string Display::headline(const Progress& progress) const {
  const Tally& scans = progress.scans;
  std::string line = fmt::format("{} of {} done", scans.done, counted(scans.total(), "scan"));
  if (scans.failed > 0) line += fmt::format(", {} failed", scans.failed);
  if (!progress.pause.empty()) line += ", paused for lack of room";
  if (const std::string left = format_time_left(progress); !left.empty()) line += ", " + left;
  for (const auto& [name, state] : progress.machines) {
    if (state == NodeState::kConnecting) line += ", waiting for " + name;
    if (state == NodeState::kSilent) line += ", " + name + " is silent";
  }
  return line;
}

std::string Display::live_lines(const Progress& progress) const {
  const int filled = kBarWidth * progress.tasks_ended / std::max(1, progress.tasks);
  std::string lines = fmt::format(
      "{}{} {}\n", styled(kCyan, repeated(has_unicode_ ? "━" : "#", filled)),
      styled(kDim, repeated(has_unicode_ ? "─" : "-", kBarWidth - filled)), headline(progress));
  // Lines that scroll off the top could not be erased.
  winsize window{};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
  const std::size_t most =
      window.ws_row == 0 ? kMostTasksShown : std::clamp(window.ws_row - 4, 0, kMostTasksShown);
  std::vector<std::vector<std::string>> rows;
  for (const TaskStatus& task : progress.running) {
    if (rows.size() == most) {
      rows.push_back({fmt::format("and {} more", progress.running.size() - most)});
      break;
    }
    rows.push_back({std::string(cut_to(task.id, 32)), task.stage, format_running(task)});
  }
  return lines + format_table(rows, "  ");
}

void Display::show(const Progress& progress) {
  constexpr std::chrono::seconds kShortestSilence{2};
  std::string lines = event_lines(progress);
  if (is_terminal_) return draw(lines, progress.is_over ? "" : live_lines(progress));
  const auto silence = Clock::now() - last_line_;
  if (!progress.is_over && silence >= (lines.empty() ? kLongestSilence : kShortestSilence)) {
    lines += headline(progress) + '\n';
    last_line_ = Clock::now();
  }
  draw(lines);
}

void Display::tell(std::string_view sentence) { draw(printable(sentence) + '\n'); }

void Display::draw(const std::string& lasting, const std::string& live) {
  std::string text = lines_drawn_ > 0 ? fmt::format("\r\033[{}A\033[J", lines_drawn_) : "";
  text += lasting;
  // With wrapping off, a line takes one row whatever its length.
  if (!live.empty()) text += "\033[?7l" + live + "\033[?7h";
  lines_drawn_ = std::ranges::count(live, '\n');
  std::fputs(text.c_str(), stderr);
}

}  // namespace gantry::cli
