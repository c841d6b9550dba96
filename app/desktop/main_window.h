// Joins the pages, which know nothing of each other.
#pragma once

#include <QMainWindow>
#include <array>
#include <filesystem>
#include <memory>
#include <vector>

#include "app/desktop/request/request.h"
#include "core/run/home.h"
#include "views/common/files.h"
#include "views/common/page.h"
#include "views/common/theme.h"

class QStackedWidget;

namespace gantry::views {
class NetworkPage;
class ReviewPage;
class RunFeed;
class ScansPage;
class TimelinePage;
class TuningPage;
}  // namespace gantry::views

namespace gantry::desktop {

class MainWindow : public QMainWindow, public views::ExportGuard {
 public:
  /// Without `may_work` the window only looks: it starts no work and saves no settings.
  explicit MainWindow(Home home, bool may_work = true);

  /// Each page takes what it can show of `target` when it is made.
  void open(Target target);
  void show_page(PageId id);
  /// Null until a page is shown.
  views::Page* current_page() const;

  /// Each makes its page, if this is the first need of it.
  views::ScansPage& scans();
  views::ReviewPage& review();
  views::TimelinePage& timeline();
  views::TuningPage& tuning();
  views::NetworkPage& network();
  /// What the Timeline and Network pages show.
  views::RunFeed& runs() const { return *runs_; }

  void check_export(const std::filesystem::path& file) const override;

 protected:
  void closeEvent(QCloseEvent* event) override;
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;

 private:
  static constexpr std::size_t kPageCount = kPageWords.size();

  views::Page& page(PageId id);
  views::Page* make_page(PageId id);
  views::Page* make_lessons_page();
  QWidget* make_navigation();
  void make_menus();
  void make_theme_menu(QMenu* menu);
  void add_scans(const std::vector<std::filesystem::path>& paths);

  Home home_;
  bool may_work_;
  Target target_;
  std::shared_ptr<views::RunFeed> runs_;
  QStackedWidget* stack_;
  std::array<views::Page*, kPageCount> pages_{};
  std::array<QAction*, kPageCount> page_actions_{};
};

/// What was last chosen in the View menu.
views::Appearance saved_appearance();

}  // namespace gantry::desktop
