#pragma once

#include "cli/command.hpp"

// The commands that need no server and no cluster.
namespace davit::cli {

Command new_command();
Command check_command();
Command render_command();
Command crds_command();
Command replay_command();

}  // namespace davit::cli
