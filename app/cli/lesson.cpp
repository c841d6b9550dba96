#include <algorithm>
#include <memory>

#include "app/cli/command.h"
#include "app/cli/terminal.h"
#include "core/base/text.h"
#include "core/lessons/figure.h"
#include "core/lessons/web_page.h"

namespace gantry::cli {
namespace {

using namespace lessons;

enum class LessonFormat { kText, kSteps, kHtml, kSvg };

struct LessonOptions {
  std::optional<std::filesystem::path> file;
  LessonFormat format = LessonFormat::kText;
  std::optional<Duration> time;
};

int list_lessons() {
  std::vector<std::vector<std::string>> rows;
  for (const auto& file : shipped_lessons())
    rows.push_back({short_name(file), read_lesson(file).title});
  print(format_table(rows));
  tell(
      "`gantry lesson NAME` plays one, and `gantry view --page lessons` opens them in the window.");
  return kAllDone;
}

std::string lines_of(const Paragraphs& paragraphs) {
  std::string text;
  for (const std::string& paragraph : paragraphs) text += printable(paragraph) + "\n\n";
  return text;
}

std::string to_text(const Race& race) {
  const Lesson& lesson = *race.lesson;
  std::string text = lines_of({lesson.title}) + lines_of(lesson.explanation) +
                     "Question: " + lines_of(lesson.question);
  std::vector<std::vector<std::string>> rows(race.lanes.size());
  std::ranges::transform(race.lanes, rows.begin(),
                         [](const Lane& lane) { return std::vector{lane.title, lane.result()}; });
  text += format_table(rows, "  ") + "\nAnswer: " + lines_of(lesson.answer);
  text.pop_back();
  return text;
}

std::string to_steps(const Race& race) {
  std::string text;
  const auto add = [&](std::string_view lead, const Note& note) {
    text += printable(fmt::format("{:>12}  {}{}{}", lead, note.task, note.task.empty() ? "" : " ",
                                  note.text)) +
            "\n";
  };
  for (const Lane& lane : race.lanes) {
    text +=
        fmt::format("{}{}: {}\n", text.empty() ? "" : "\n", printable(lane.title), lane.result());
    for (auto moment = lane.moments.begin() + 1; moment != lane.moments.end(); ++moment) {
      for (const Note& note : moment->events) add(in_seconds(moment->time), note);
      for (const Note& note : moment->queue) add(race.lesson->link ? "then" : "waits", note);
    }
  }
  return text;
}

int play_lesson(const LessonOptions& request) {
  if (request.time && request.format != LessonFormat::kSvg)
    throw WrongCall("--at goes with `--format svg`.");
  if (!request.file && request.format != LessonFormat::kText)
    throw WrongCall("Name a lesson. `gantry lesson` lists them.");
  if (!request.file) return list_lessons();
  const Race played = blaming_the_call([&] { return race(read_lesson(*request.file)); });
  print(request.format == LessonFormat::kText    ? to_text(played)
        : request.format == LessonFormat::kSteps ? to_steps(played)
        : request.format == LessonFormat::kHtml
            ? to_html(played)
            : draw_slide(played, request.time.value_or(played.steps().back())).svg);
  const std::vector<std::string> faults = failed_checks(played);
  for (const std::string& fault : faults) tell(fault);
  if (faults.empty() && request.format == LessonFormat::kText) {
    const std::size_t checks = played.lesson->checks.size();
    tell(checks == 0
             ? "The lesson has no `check`, so its answer was not compared with the simulation."
             : fmt::format("The simulation bears out the answer's {}.", counted(checks, "check")));
  }
  return faults.empty() ? kAllDone : kSomeFailed;
}

}  // namespace

Command lesson_command() {
  using Text = const std::string&;
  const auto request = std::make_shared<LessonOptions>();
  return {
      "lesson",
      "Play a lesson, check its answer, or export it.",
      {{"LESSON", "NAME|FILE", "A shipped lesson or a file (default: list the shipped ones)",
        [request](Text name) { request->file = find_lesson(name); }},
       {"--format", "NAME", "text (the default), steps (each choice and its reason), html or svg",
        [request](Text name) {
          request->format =
              static_cast<LessonFormat>(choose(name, {"text", "steps", "html", "svg"}));
        }},
       {"--at", "TIME", "The moment that the SVG shows (default: the end)",
        [request](Text time) { request->time = parse_duration(time); }}},
      [request] { return play_lesson(*request); }};
}

}  // namespace gantry::cli
