// What `gantry view` asks of the window. `gantry` checks the call before it starts the window's
// program, which then reads the same words. Hence this has no Qt.
#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gantry::desktop {

enum class PageId { kScans, kReview, kTimeline, kTuning, kLessons, kNetwork };
/// As for `--page`. Each also names its page's icon, settings and widgets.
inline constexpr std::array kPageWords{"scans",  "review",  "timeline",
                                       "tuning", "lessons", "network"};

/// What a path is to the pages.
struct Target {
  std::filesystem::path path{};    ///< Empty for none.
  std::filesystem::path output{};  ///< The output folder that it is, or whose scan it is.
  /// The page that it is meant for. For tuning, `path` may also be the name of a shipped scenario.
  PageId page = PageId::kReview;
};

struct Request {
  /// Takes "path", "page", "theme", "size" or "screenshot". Throws `Error` for a wrong value.
  void set(std::string_view option, const std::string& value);
  /// Throws `Error` when the page that was asked for cannot show the target.
  PageId first_page() const;

  Target target;
  std::optional<PageId> page;
  std::optional<bool> is_dark;
  std::optional<std::pair<int, int>> size;
  std::filesystem::path screenshot;
  std::vector<std::string> words;  ///< Each option that was set, followed by its value.
};

bool has_display();

}  // namespace gantry::desktop
