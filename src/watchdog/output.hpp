#pragma once

#include "net/stream.hpp"
#include "watchdog/settings.hpp"

namespace davit::watchdog {

/// Writes a line of the watchdog's own to standard error, after the time.
void say(std::string_view text);

/// Copies a child's output to our descriptor `target`, line by line, until it ends.
Task<> pass_on_log(net::Stream output, int target, const Settings& settings);

}  // namespace davit::watchdog
