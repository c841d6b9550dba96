#include <pwd.h>
#include <unistd.h>

#include <CLI/CLI.hpp>

#include "app/cli/command.h"
#include "app/cli/describe.h"
#include "app/cli/terminal.h"
#include "core/base/descriptor.h"
#include "core/base/text.h"
#include "core/base/version.h"

namespace gantry::cli {
namespace {

// CLI11 reads an argument like `[a,b]` as a list, but it is a file's name. Such an argument passes
// through the parser behind a NUL, which no real one can hold.
std::string shielded(const std::string& text) { return text.starts_with('[') ? '\0' + text : text; }
std::string unshielded(const std::string& text) {
  return text.substr(text.starts_with('\0') ? 1 : 0);
}

void add_option(CLI::App& parser, const Option& option) {
  const auto take = [&option](const std::string& text) {
    try {
      option.take(unshielded(text));
    } catch (const Error& error) {
      throw WrongCall("{}: {}", option.names.substr(option.names.rfind(',') + 1), error.what());
    }
  };
  if (option.value.empty()) {
    parser.add_flag_callback(option.names, [take] { take(""); }, option.help);
    return;
  }
  CLI::Option* added = parser.add_option(
      option.names,
      [take](const CLI::results_t& values) {
        std::ranges::for_each(values, take);
        return true;
      },
      option.help);
  added->type_name(option.value)->required(option.is_required && !option.takes_the_rest);
  if (option.is_repeatable) added->expected(1, -1);
}

void add_command(CLI::App& parent, const Command& command) {
  CLI::App& parser = *parent.add_subcommand(command.name, command.help);
  for (const Option& option : command.options) add_option(parser, option);
  for (const Command& subcommand : command.subcommands) add_command(parser, subcommand);
}

/// Takes the words of a program off the end of `words`, which start with the command's name.
std::vector<std::string> take_program(const Command& command, std::vector<std::string>& words) {
  const auto has_value = [&](const std::string& word) {
    return std::ranges::any_of(command.options, [&](const Option& option) {
      return !option.value.empty() &&
             (',' + option.names + ',').find(',' + word + ',') != word.npos;
    });
  };
  std::size_t end = 1;
  while (end < words.size() && words[end].starts_with('-') && words[end] != "--") {
    // mpirun's `-np` is a long option with one dash.
    if (has_value('-' + words[end])) words[end].insert(0, 1, '-');
    end += has_value(words[end]) ? 2 : 1;
  }
  if (end >= words.size()) return {};
  std::vector program(words.begin() + end + (words[end] == "--" ? 1 : 0), words.end());
  words.resize(end);
  return program;
}

int run_chosen(const CLI::App& parser, const std::vector<Command>& commands,
               const std::function<int()>& otherwise) {
  for (const Command& command : commands) {
    if (!parser.got_subcommand(command.name)) continue;
    return run_chosen(*parser.get_subcommand(command.name), command.subcommands, command.run);
  }
  return otherwise();
}

/// Services and batch jobs may start with no variables, and Qt and Fontconfig would then take / as
/// the home folder.
void supply_home() {
  if (const char* home = std::getenv("HOME"); home && *home) return;
  const passwd* account = getpwuid(geteuid());
  if (account && access(account->pw_dir, X_OK) == 0) setenv("HOME", account->pw_dir, 1);
}

int dispatch(int argc, char** argv) {
  const std::vector<Command> commands{
      run_command(),    demo_command(),     status_command(), cancel_command(), retry_command(),
      resume_command(), timeline_command(), plan_command(),   tune_command(),   sweep_command(),
      lesson_command(), traffic_command(),  cost_command(),   view_command(),   node_command(),
      exec_command(),   mpirun_command(),   doctor_command()};
  if (const auto text = description(commands, {argv + 1, argv + argc})) {
    print(*text);
    return kAllDone;
  }
  CLI::App parser("Gantry segments brain scans, and packs the work onto this machine.", "gantry");
  parser.set_version_flag("--version", fmt::format("gantry {}", version()));
  parser.require_subcommand(0, 1);
  std::vector<std::string> names;
  for (const Command& command : commands) {
    add_command(parser, command);
    names.push_back(command.name);
  }
  parser.footer(
      "With no command, `gantry` opens the window. With no display, start with `gantry demo`.\n"
      "`gantry COMMAND --help` lists a command's options.");

  if (argc > 1 && argv[1][0] != '-' && std::ranges::count(names, argv[1]) == 0) {
    throw WrongCall("`{}` is not a command. {}", argv[1], suggestion(argv[1], names));
  }
  std::vector<std::string> words(argv + 1, argv + argc), program;
  const auto named = std::ranges::find(commands, argc > 1 ? argv[1] : "", &Command::name);
  const bool runs_program =
      named != commands.end() && !named->options.empty() && named->options.back().takes_the_rest;
  if (runs_program) program = take_program(*named, words);
  std::vector<std::string> last_first(words.size());
  std::ranges::transform(words, last_first.rbegin(), shielded);
  try {
    parser.parse(last_first);
  } catch (const CLI::Success& request) {
    return parser.exit(request);
  } catch (const CLI::ParseError& error) {
    const auto chosen = parser.get_subcommands();
    throw WrongCall("{}. See `gantry {}--help`.", error.what(),
                    chosen.empty() ? "" : chosen[0]->get_name() + " ");
  }
  if (runs_program && program.empty()) {
    throw WrongCall("No program is named. See `gantry {} --help`.", named->name);
  }
  for (const std::string& word : program) named->options.back().take(word);
  return run_chosen(parser, commands, open_window);
}

}  // namespace
}  // namespace gantry::cli

int main(int argc, char** argv) {
  using namespace gantry::cli;
  try {
    supply_home();
    return dispatch(argc, argv);
  } catch (const std::exception& error) {
    tell("gantry: " + gantry::cause_of(error));
    return dynamic_cast<const WrongCall*>(&error) ? kWrongCall : kSomeFailed;
  }
}
