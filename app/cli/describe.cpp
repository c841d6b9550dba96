#include "app/cli/describe.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <set>
#include <utility>

#include "core/base/resources.h"
#include "core/base/version.h"
#include "core/lessons/lesson.h"
#include "core/run/nodes.h"

namespace gantry::cli {
namespace {
namespace fs = std::filesystem;
using Words = std::vector<std::string>;

bool is_positional(const Option& option) { return !option.names.starts_with('-'); }
/// Its values are another program and that one's arguments.
bool takes_a_program(const Option& option) { return option.value == "WORD"; }

/// The runs of letters, digits and dashes.
Words words_of(std::string_view text) {
  Words words(1);
  for (const unsigned char c : text) {
    if (std::isalnum(c) != 0 || c == '-') {
      words.back() += c;
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

bool has_word(std::string_view text, std::string_view word) {
  return std::ranges::count(words_of(text), word) > 0;
}

// The manual page.

/// What is between backticks is set in bold.
std::string roff(std::string_view text) {
  std::string result = text.starts_with('.') || text.starts_with('\'') ? "\\&" : "";
  bool is_bold = false;
  for (const char c : text) {
    if (c == '`') {
      result += (is_bold = !is_bold) ? "\\fB" : "\\fR";
    } else {
      result += c == '-' ? "\\-" : c == '\\' ? "\\e" : std::string(1, c);
    }
  }
  return result;
}

std::string entry(const std::string& term, std::string_view meaning) {
  return fmt::format(".TP\n{}\n{}\n", term, roff(meaning));
}

std::string bold(std::string_view text) { return "\\fB" + roff(text) + "\\fR"; }
std::string italic(std::string_view text) { return "\\fI" + roff(text) + "\\fR"; }

std::string term_of(const Option& option) {
  if (is_positional(option)) return italic(option.names) + (option.is_repeatable ? "..." : "");
  std::string term;
  for (const std::string& name : words_of(option.names)) {
    term += (term.empty() ? "" : ", ") + bold(name);
  }
  return option.value.empty() ? term : term + " " + italic(option.value);
}

std::string synopsis(const std::string& call, const Command& command) {
  std::string options, positionals;
  bool has_optional = false;
  for (const Option& option : command.options) {
    if (is_positional(option)) {
      const std::string term = (takes_a_program(option) ? bold("--") + " " : "") + term_of(option);
      positionals += option.is_required ? " " + term : " [" + term + "]";
    } else if (option.is_required) {
      options += " " + bold(words_of(option.names).front()) + " " + italic(option.value);
    } else {
      has_optional = true;
    }
  }
  return bold(call) + (has_optional ? " [" + italic("OPTION") + "]..." : "") + options +
         positionals;
}

std::string section(const std::string& parent, const Command& command) {
  const std::string call = parent + " " + command.name;
  std::string text =
      fmt::format(".SS {}\n{}\n.PP\n{}\n", roff(call), synopsis(call, command), roff(command.help));
  for (const Option& option : command.options) text += entry(term_of(option), option.help);
  for (const Command& subcommand : command.subcommands) text += section(call, subcommand);
  return text;
}

std::string manual_page(const std::vector<Command>& commands) {
  std::string text = fmt::format(R"(.TH GANTRY 1 "" "Gantry {}" "User Commands"
.ad l
.nh
.SH NAME
gantry \- segment brain MRI scans on local and remote CPUs and GPUs
.SH SYNOPSIS
\fBgantry\fR [\fICOMMAND\fR [\fIARGUMENT\fR]...]
.SH DESCRIPTION
Gantry turns T1-weighted brain MRI scans into segmentations, volumes, surfaces and reports.
It is for research, and is not a medical device.
With no command it opens the window.
Results go to standard output, and progress to standard error.
.SH COMMANDS
)",
                                 version());
  for (const Command& command : commands) text += section("gantry", command);
  return text + ".SH EXIT STATUS\n" + entry(std::to_string(kAllDone), "All is done.") +
         entry(std::to_string(kSomeFailed), "A scan or a task failed, or was refused.") +
         entry(std::to_string(kWrongCall), "The call was wrong.") + ".SH ENVIRONMENT\n" +
         entry(bold("GANTRY_HOME"),
               "The state folder, on a local disk (default: $XDG_STATE_HOME/gantry, or "
               "~/.local/state/gantry)") +
         entry(bold("GANTRY_SSH"), "Replaces the `ssh` command line") +
         entry(bold("CUDA_VISIBLE_DEVICES"), "The GPUs that may be used") +
         ".SH SEE ALSO\nThe guides in " + italic("share/doc/gantry") +
         " of the installation, which for the Debian package is " +
         italic("/usr/share/doc/gantry") + ".\n";
}

// Completions.

bool accepts(const Option& option, const std::string& value) {
  try {
    option.take(value);
    return true;
  } catch (const Error&) {
    return false;
  }
}

void add_stems(const char* folder, std::set<std::string>& names) {
  for (const auto& file : fs::directory_iterator(resource_folder() / folder)) {
    names.insert(file.path().stem());
  }
}

std::set<std::string> names_for(const Option& option) {
  std::set<std::string> names;
  if (option.names == "LESSON") {
    for (const fs::path& file : lessons::shipped_lessons()) names.insert(lessons::short_name(file));
  } else if (option.names == "--profile") {
    add_stems("links", names);
  } else if (option.value == "NAME|FILE") {
    add_stems("workflows", names);
    if (is_positional(option)) add_stems("scenarios", names);
  } else if (!accepts(option, "any-name-at-all")) {
    // Its help lists the choices, and its own parser tells them from the other words.
    for (const std::string& word : words_of(option.help)) {
      if (accepts(option, word)) names.insert(word);
    }
  } else if (has_word(option.help, "node")) {
    if (!is_positional(option)) names.emplace(kLocalNode);
    if (const Home home = Home::from_environment(); exists(home.folder())) {
      for (const KnownNode& known : NodeList(home).all()) names.insert(known.node.name);
    }
  }
  return names;
}

/// Where the words before the cursor have led.
struct Position {
  const Command* command;
  const Option* awaiting = nullptr;  ///< Its value comes next.
  int positionals = 0;
  bool is_past_options = false;

  /// The option that takes the next bare word, and how many it has had.
  std::pair<const Option*, int> positional() const {
    int left = positionals;
    for (const Option& option : command->options) {
      if (!is_positional(option)) continue;
      if (left == 0 || option.is_repeatable) return {&option, left};
      --left;
    }
    return {};
  }

  void pass(const std::string& word) {
    if (std::exchange(awaiting, nullptr)) return;
    if (word == "--") {
      is_past_options = true;
    } else if (word.starts_with('-') && !is_past_options) {
      for (const Option& option : command->options) {
        if (!option.value.empty() && has_word(option.names, word)) awaiting = &option;
      }
    } else if (const auto found = std::ranges::find(command->subcommands, word, &Command::name);
               positionals == 0 && found != command->subcommands.end()) {
      command = &*found;
    } else {
      const Option* option = positional().first;
      is_past_options |= option != nullptr && option->takes_the_rest;
      ++positionals;
    }
  }
};

class Offers {
 public:
  explicit Offers(std::string start) : start_(std::move(start)) {}

  void add(const std::string& word, std::string_view help = "") {
    if (word.starts_with(start_))
      lines_ += fmt::format("{}{}{}\n", word, help.empty() ? "" : "\t", help);
  }

  void add_values(const Option& option, int earlier) {
    if (has_word(option.value, "NAME")) {
      for (const std::string& name : names_for(option)) add(name);
    }
    const auto is_value = [&](const char* kind) { return has_word(option.value, kind); };
    if (is_value("DIR")) {
      lines_ += ":folders\n";
    } else if (takes_a_program(option) && earlier == 0) {
      lines_ += ":programs\n";
    } else if (std::ranges::any_of(std::array{"FILE", "PATH", "TABLE", "CSV", "PNG", "SVG", "WORD"},
                                   is_value)) {
      lines_ += ":files\n";
    }
  }

  const std::string& lines() const { return lines_; }

 private:
  std::string start_, lines_;
};

std::string completions(const std::vector<Command>& commands, Words words) {
  if (words.empty()) words.emplace_back();
  const std::string last = words.back();
  words.pop_back();
  const Command program{"gantry", "", {{"--version", "", "Show the version", {}}}, {}, commands};
  Position position{&program};
  for (const std::string& word : words) position.pass(word);

  Offers offers(last);
  if (position.awaiting) {
    offers.add_values(*position.awaiting, 0);
  } else if (last.starts_with('-') && !position.is_past_options) {
    for (const Option& option : position.command->options) {
      for (const std::string& name : words_of(option.names)) offers.add(name, option.help);
    }
    offers.add("--help", "Show the options");
  } else {
    if (position.positionals == 0 && !position.is_past_options) {
      for (const Command& next : position.command->subcommands) offers.add(next.name, next.help);
    }
    if (const auto [option, earlier] = position.positional(); option) {
      offers.add_values(*option, earlier);
    }
  }
  return offers.lines();
}

}  // namespace

std::optional<std::string> description(const std::vector<Command>& commands,
                                       const Words& arguments) {
  if (arguments == Words{"--manual"}) return manual_page(commands);
  if (arguments.empty() || arguments[0] != "--complete") return {};
  return completions(commands, {arguments.begin() + 1, arguments.end()});
}

}  // namespace gantry::cli
