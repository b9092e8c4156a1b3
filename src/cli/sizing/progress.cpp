#include "cli/sizing/progress.hpp"

#include "base/on_exit.hpp"

namespace davit::cli {

Task<> show_progress(std::string doing, Duration length) {
  constexpr int width = 30;
  const bool in_place = ::isatty(STDERR_FILENO) == 1;
  const OnExit wipe([in_place] {
    if (in_place) write_all(STDERR_FILENO, "\r\x1b[K");
  });
  for (const Instant start = Clock::now();; co_await sleep_for(in_place ? 500ms : length / 10)) {
    const Duration passed = std::min(Clock::now() - start, length);
    const double share = to_seconds(passed) / to_seconds(length);
    const std::string line =
        fmt::format("{} [{:<{}}] {:3.0f}%, {} left", doing,
                    std::string(static_cast<std::size_t>(share * width), '#'), width, 100 * share,
                    format_duration(std::chrono::round<std::chrono::seconds>(length - passed)));
    write_all(STDERR_FILENO, in_place ? "\r" + line + "\x1b[K" : line + "\n");
  }
}

}  // namespace davit::cli
