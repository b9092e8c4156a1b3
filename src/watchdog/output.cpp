#include "watchdog/output.hpp"

namespace davit::watchdog {
namespace {

/// `2026/01/31 12:00:00 `, as Go's logger writes it.
std::string time_prefix() {
  std::string time = format_timestamp(WallClock::now());
  std::ranges::replace(time, '-', '/');
  time[10] = time.back() = ' ';
  return time;
}

}  // namespace

void say(std::string_view text) {
  write_all(STDERR_FILENO, fmt::format("{}{}\n", time_prefix(), text));
}

Task<> pass_on_log(net::Stream output, int target, const Settings& settings) {
  const std::string_view name = target == STDOUT_FILENO ? "stdout: " : "stderr: ";
  const auto emit = [&](std::string_view line) {
    write_all(target, settings.prefix_logs ? fmt::format("{}{}{}\n", time_prefix(), name, line)
                                           : fmt::format("{}\n", line));
  };
  co_await net::for_each_line(output, settings.longest_log_line, emit);
}

}  // namespace davit::watchdog
