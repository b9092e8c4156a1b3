#pragma once

#include "cli/command.hpp"

namespace davit::cli {

Command route_command();

}  // namespace davit::cli
