#pragma once

#include <QLabel>
#include <filesystem>
#include <functional>

#include "views/common/jobs.h"

namespace gantry::views {

/// The line in a page's heading that says how an export went. It never widens the window.
class Notice : public QLabel {
 public:
  Notice();

  void tell(const QString& text, const char* role = "muted");
  /// Asks as `ask_where_to_save` does, and then calls `write` off the window's thread.
  void save(const QString& proposed, const std::filesystem::path& shown,
            std::function<void(const std::filesystem::path&)> write);
  bool is_saving() const { return writing_.is_busy(); }

 private:
  Jobs writing_;
};

}  // namespace gantry::views
