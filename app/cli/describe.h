// The command line describes itself to `man` and to shells, from the definitions that parse it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/cli/command.h"

namespace gantry::cli {

/// Empty unless the arguments are one of these, after which no command may be run:
///
///   --manual            gantry(1), in roff
///   --complete WORD...  what the last word may become: a line for each, with any help after a tab.
///                       The lines `:files`, `:folders` and `:programs` leave those to the shell.
std::optional<std::string> description(const std::vector<Command>& commands,
                                       const std::vector<std::string>& arguments);

}  // namespace gantry::cli
