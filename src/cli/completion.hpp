#pragma once

#include "cli/command.hpp"

namespace davit::cli {

/// `program` gives the whole tree of commands, of which this is one.
Command completion_command(Command (*program)());

}  // namespace davit::cli
