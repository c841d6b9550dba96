#include "app/desktop/request/request.h"

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>

#include "core/base/choose.h"
#include "core/base/descriptor.h"
#include "core/base/error.h"
#include "core/base/resources.h"
#include "core/base/text.h"
#include "core/lessons/lesson.h"
#include "core/network/formats/read.h"
#include "core/run/results.h"

namespace gantry::desktop {
namespace {

namespace fs = std::filesystem;

/// By its start too, since the output of `gantry timeline` may be saved under any name.
bool is_json(const fs::path& file) {
  std::string start(16, ' ');
  read_up_to(open_file(file, O_RDONLY), start.data(), start.size(), file);
  return lower_case(file.extension().string()) == ".json" || trimmed(start).starts_with("{\"");
}

Target target_of(const fs::path& path) {
  for (const char* shipped : {"scenarios", "workflows"}) {
    if (!exists(path) && path.is_relative() &&
        exists(resource_folder() / shipped / (path.string() + ".toml")))
      return {.path = path, .page = PageId::kTuning};
  }
  for (const fs::path& shipped : lessons::shipped_lessons()) {
    if (!exists(path) && lessons::short_name(shipped) == path)
      return {.path = shipped, .page = PageId::kLessons};
  }
  if (!exists(path)) throw Error("`{}` does not exist.", path.string());
  if (network::is_trace(path)) return {.path = absolute(path), .page = PageId::kNetwork};
  if (is_regular_file(path)) {
    if (lower_case(path.extension().string()) == ".toml")
      return {absolute(path), {}, PageId::kTuning};
    return {absolute(path), {}, is_json(path) ? PageId::kTimeline : PageId::kReview};
  }
  if (!is_directory(path)) throw Error("`{}` is neither a file nor a folder.", path.string());
  const fs::path folder = resolved_folder(path);
  if (is_output_folder(folder)) return {folder, folder};
  return {folder, is_output_folder(folder.parent_path()) ? folder.parent_path() : ""};
}

std::pair<int, int> parse_window_size(const std::string& text) {
  constexpr int kLeast = 320, kMost = 8192;
  const std::string lower = lower_case(text);
  const char* end = lower.data() + lower.size();
  int width = 0, height = 0;
  const char* next = std::from_chars(lower.data(), end, width).ptr;
  if (*next == 'x') next = std::from_chars(next + 1, end, height).ptr;
  if (next != end || std::min(width, height) < kLeast || std::max(width, height) > kMost) {
    throw Error("`{}` is not a size like 1366x768, with sides from {} to {}.", text, kLeast, kMost);
  }
  return {width, height};
}

}  // namespace

void Request::set(std::string_view option, const std::string& value) {
  if (option == "path") target = target_of(value);
  if (option == "theme") is_dark = choose(value, {"light", "dark"}) == 1;
  if (option == "size") size = parse_window_size(value);
  if (option == "page")
    page = static_cast<PageId>(choose(value, {kPageWords.begin(), kPageWords.end()}));
  if (option == "screenshot") {
    screenshot = value;
    if (value.empty() || is_directory(screenshot) ||
        !is_directory(absolute(screenshot).parent_path())) {
      throw Error("`{}` is not a file in a folder that exists.", value);
    }
  }
  if (page == PageId::kTuning && !target.path.empty()) {
    target = {target.output.empty() ? target.path : target.output, target.output, PageId::kTuning};
  }
  if (page == PageId::kLessons && !target.path.empty())
    target = {.path = target.path, .page = PageId::kLessons};
  // Whatever else it is, the reader of traces says best what is wrong with it.
  if (page == PageId::kNetwork && !target.path.empty() && target.output.empty() &&
      target.page == PageId::kReview) {
    target.page = PageId::kNetwork;
  }
  words.insert(words.end(), {std::string(option), value});
}

PageId Request::first_page() const {
  if (target.path.empty()) return page.value_or(PageId::kScans);
  std::error_code absent;
  if (equivalent(target.path, screenshot, absent)) {
    throw Error("The screenshot would replace `{}`.", screenshot.string());
  }
  const PageId first = page.value_or(target.page);
  const bool is_timeline = target.page == PageId::kTimeline;
  if (first != target.page && target.page != PageId::kReview && !is_timeline) {
    throw Error("Only the {} page can show `{}`.", kPageWords.at(static_cast<int>(target.page)),
                target.path.string());
  }
  if (is_timeline && first != PageId::kTimeline && first != PageId::kNetwork) {
    throw Error("Only the timeline and network pages can show `{}`.", target.path.string());
  }
  if (first == PageId::kTimeline && !is_timeline && target.output.empty()) {
    throw Error(
        "`{}` has no timeline. Give an output folder, a scan's results or a timeline's JSON.",
        target.path.string());
  }
  return first;
}

bool has_display() {
  return std::ranges::any_of(std::array{"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"},
                             [](const char* name) {
                               const char* value = std::getenv(name);
                               return value && *value;
                             });
}

}  // namespace gantry::desktop
