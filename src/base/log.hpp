#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <string_view>

/// The server's log, on standard error. It may be written from any thread.
namespace davit::log {

enum class Level : std::uint8_t { info, warning, error };

void write(Level level, std::string_view message);

template <class... Args>
void info(fmt::format_string<Args...> text, Args&&... args) {
  write(Level::info, fmt::format(text, std::forward<Args>(args)...));
}

template <class... Args>
void warn(fmt::format_string<Args...> text, Args&&... args) {
  write(Level::warning, fmt::format(text, std::forward<Args>(args)...));
}

template <class... Args>
void error(fmt::format_string<Args...> text, Args&&... args) {
  write(Level::error, fmt::format(text, std::forward<Args>(args)...));
}

}  // namespace davit::log
