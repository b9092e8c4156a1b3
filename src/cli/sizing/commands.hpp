#pragma once

#include "cli/command.hpp"

namespace davit::cli {

Command rightsize_command();

}  // namespace davit::cli
