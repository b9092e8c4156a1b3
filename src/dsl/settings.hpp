#pragma once

#include "dsl/program.hpp"

namespace davit::dsl {

/// The properties with which Camel itself is set up, as far as the engine has them.
struct Settings {
  std::int64_t max_messages = 0;  // For these three, 0 is no limit.
  Duration max_time{};
  Duration max_idle{};
  Duration shutdown_timeout = 45s;
  bool always_listen = false;
  std::string host;
  std::string port;
};

Result<Settings> read_settings(const Properties& properties);

/// The keys of the properties that would change how Camel runs, and that the engine lacks.
Strings unknown_settings(const Properties& properties);

}  // namespace davit::dsl
