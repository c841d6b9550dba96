// `gantry` starts this with the words of a `Request`.
#include <QApplication>
#include <QEventLoop>
#include <QLoggingCategory>
#include <QTimer>

#include "app/desktop/main_window.h"
#include "core/base/descriptor.h"
#include "core/base/error.h"
#include "core/base/temporary_folder.h"
#include "core/base/text.h"
#include "views/common/files.h"
#include "views/scans/scans_page.h"

namespace gantry::desktop {
namespace {

using views::Appearance;

constexpr std::pair kScreenshotSize{1366, 768};

int fail(std::string_view cause) {
  fmt::print(stderr, "gantry: {}\n", printable(cause));
  return EXIT_FAILURE;
}

/// Qt would abort, with advice for programmers, when it cannot reach the display.
void explain_a_failed_start(QtMsgType type, const QMessageLogContext&, const QString&) {
  if (type != QtFatalMsg) return;
  std::_Exit(
      fail("The display cannot be reached. Check DISPLAY, or work without a window: start with "
           "`gantry demo`; `gantry --help` lists the commands."));
}

/// Gives false if the window was closed first.
bool wait_until_settled(const MainWindow& window, const views::Page& page) {
  QEventLoop loop;
  QTimer poll;
  QObject::connect(&poll, &QTimer::timeout, [&] {
    if (page.is_settled() || !page.isVisible()) loop.quit();
  });
  poll.start(std::chrono::milliseconds(5));
  loop.exec();
  return window.isVisible();
}

void check(const views::Page& page) {
  if (!page.problem().isEmpty()) throw Error("{}", page.problem().toStdString());
}

void take_screenshot(MainWindow& window, const std::filesystem::path& path) {
  window.check_export(path);
  const views::Page& page = *window.current_page();
  QPixmap picture;
  // Painting may ask for more work, such as a render at the final size.
  do {
    wait_until_settled(window, page);
    check(page);
    picture = window.grab();
    QApplication::processEvents();
  } while (!page.is_settled());
  views::save_png(picture.toImage(), path);
}

int run(char* program, const Request& request) {
  const bool is_screenshot = !request.screenshot.empty();
  if (is_screenshot && !qEnvironmentVariableIsSet("QT_QPA_PLATFORM")) {
    qputenv("QT_QPA_PLATFORM",
            qEnvironmentVariableIsEmpty("DISPLAY") ? "offscreen" : "xcb;offscreen");
  }
  int count = 1;
  qInstallMessageHandler(explain_a_failed_start);
  const QApplication application(count, &program);
  qInstallMessageHandler(nullptr);
  // The offscreen platform warns of each thing that it lacks.
  if (is_screenshot) QLoggingCategory::setFilterRules("*.warning=false");
  QApplication::setDesktopFileName("gantry");
  views::prepare_application(!request.is_dark   ? saved_appearance()
                             : *request.is_dark ? Appearance::kDark
                                                : Appearance::kLight);

  const Target& target = request.target;
  const bool adds_scans =
      request.first_page() == PageId::kScans && !target.path.empty() && target.output.empty();
  // Scans are stored to be checked, which a screenshot must not do in the user's state folder.
  std::optional<TemporaryFolder> scratch;
  if (is_screenshot && adds_scans) scratch.emplace();
  MainWindow window(scratch ? Home(scratch->path()) : Home::from_environment(),
                    !is_screenshot || scratch.has_value());
  if (request.size || is_screenshot) {
    const auto [width, height] = request.size.value_or(kScreenshotSize);
    window.setWindowState(Qt::WindowNoState);
    window.resize(width, height);
  }
  if (!adds_scans) window.open(target);
  window.show_page(request.first_page());
  window.setAttribute(Qt::WA_DontShowOnScreen, is_screenshot);
  window.show();
  if (adds_scans) window.scans().add({target.path}, !is_screenshot);

  if (is_screenshot) {
    take_screenshot(window, request.screenshot);
    return EXIT_SUCCESS;
  }
  // In an output folder, one scan's fault leaves the others to look at.
  if (target.path != target.output || target.page == PageId::kTuning) {
    const views::Page& page = *window.current_page();
    if (!wait_until_settled(window, page)) return EXIT_SUCCESS;
    check(page);
  }
  return QApplication::exec();
}

}  // namespace
}  // namespace gantry::desktop

int main(int count, char** arguments) {
  try {
    gantry::desktop::Request request;
    for (int i = 1; i + 1 < count; i += 2) request.set(arguments[i], arguments[i + 1]);
    return gantry::desktop::run(arguments[0], request);
  } catch (const std::exception& error) {
    return gantry::desktop::fail(gantry::cause_of(error));
  }
}
