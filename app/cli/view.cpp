#include <unistd.h>

#include <memory>

#include "app/cli/command.h"
#include "app/desktop/request/request.h"
#include "core/base/descriptor.h"
#include "core/base/resources.h"

namespace gantry::cli {
namespace {

/// The window is a program of its own, so that other commands never load its libraries.
int become_window(desktop::Request request) {
  blaming_the_call([&] { return request.first_page(); });
  if (request.screenshot.empty() && !desktop::has_display()) {
    throw Error(
        "There is no display to open the window on. Without one, start with `gantry demo`; "
        "`gantry --help` lists the commands.");
  }
  std::string program = program_folder() / "gantry-desktop";
  if (!std::filesystem::exists(program)) {
    throw Error(
        "This installation has no window: the full package has. Start with `gantry demo`; "
        "`gantry --help` lists the commands.");
  }
  std::vector<char*> arguments{program.data()};
  for (std::string& word : request.words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  execv(program.c_str(), arguments.data());
  const std::string cause = last_system_error();
  throw Error("The window's program `{}` cannot be started: {}.", program, cause);
}

}  // namespace

int open_window() { return become_window({}); }

Command view_command() {
  const auto request = std::make_shared<desktop::Request>();
  const auto setter = [request](const char* option) {
    return [=](const std::string& value) { request->set(option, value); };
  };
  return {
      "view",
      "Open the window, or take a picture of it.",
      {{"PATH", "PATH",
        "An output folder, a scan's results, a FreeSurfer subject, an image, a timeline, a "
        "trace, a workflow or a lesson",
        setter("path")},
       {"--page", "NAME",
        "scans, review, timeline, tuning, lessons or network (default: the one for PATH)",
        setter("page")},
       {"--screenshot", "PNG", "Write a picture and exit. It needs no display, and starts no work",
        setter("screenshot")},
       {"--theme", "NAME", "light or dark (default: as last chosen)", setter("theme")},
       {"--size", "WxH", "The window's size (default: the last, or 1366x768 for a picture)",
        setter("size")}},
      [request] { return become_window(*request); }};
}

}  // namespace gantry::cli
