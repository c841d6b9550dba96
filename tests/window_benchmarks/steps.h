// Timing what a user does on a page, on an input of the usual size and on a much larger one.
#pragma once

#include <functional>
#include <string>

#include "app/desktop/main_window.h"
#include "core/base/temporary_folder.h"
#include "tests/window/user.h"

namespace gantry::bench {

/// The window at 1920 by 1080, with a state folder of its own.
class Steps {
 public:
  explicit Steps(desktop::PageId page);

  /// Until the page has settled, with all that the window's thread does meanwhile.
  void time(const std::string& what, const std::function<void()>& action);
  /// The same for `count` actions, each of which is painted before the next.
  void time(const std::string& what, int count, const std::function<void(int)>& action);
  /// Triggers a menu's entry, and answers where to save.
  void time_export(const char* action, const char* file);

  template <class Widget = QWidget>
  Widget& find(const char* name) {
    return testing::find<Widget>(*window.current_page(), name);
  }

  const TemporaryFolder folder;
  desktop::MainWindow window{Home(folder / "home")};
  bool met = true;
};

/// Calls `run` for each size, and prints the most memory that it took.
bool at_both_sizes(desktop::PageId page, const std::function<void(Steps&, bool is_large)>& run);

}  // namespace gantry::bench
