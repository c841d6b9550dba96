#include "views/common/notice.h"

#include "views/common/files.h"
#include "views/common/widgets.h"

namespace gantry::views {

Notice::Notice() {
  setObjectName("notice");
  setTextFormat(Qt::PlainText);
  setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  setAlignment(Qt::AlignRight | Qt::AlignVCenter);
}

void Notice::tell(const QString& text, const char* role) {
  setText(text);
  setToolTip(plain_tooltip(text));
  set_role(this, role);
}

void Notice::save(const QString& proposed, const std::filesystem::path& shown,
                  std::function<void(const std::filesystem::path&)> write) {
  const auto file = ask_where_to_save(window(), "Export", proposed, shown);
  if (!file) return;
  writing_.enqueue([file, write = std::move(write)] { write(*file); },
                   [this, file] { tell("Saved " + to_qt(file->filename())); },
                   [this](const QString& cause) { tell(cause, "bad"); });
}

}  // namespace gantry::views
