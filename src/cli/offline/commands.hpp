#pragma once

#include "cli/command.hpp"

// The commands that need no server and no cluster.
namespace davit::cli {

Command crds_command();

}  // namespace davit::cli
