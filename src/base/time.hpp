#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace davit {

using namespace std::chrono_literals;  // NOLINT(google-build-using-namespace)

using Duration = std::chrono::nanoseconds;
using Clock = std::chrono::steady_clock;
using Instant = Clock::time_point;
using WallClock = std::chrono::system_clock;
using Timestamp = WallClock::time_point;

constexpr Instant never = Instant::max();

inline Instant after(Duration wait) { return Clock::now() + wait; }
inline double to_seconds(Duration duration) {
  return std::chrono::duration<double>(duration).count();
}

/// Go's syntax (`300ms`, `1m30s`, `1.5h`), or a bare whole number of seconds. Never negative, and
/// at most a hundred years, so that adding one to a time cannot overflow.
std::optional<Duration> parse_duration(std::string_view text);
std::string format_duration(Duration duration);

/// RFC 3339, with any offset.
std::optional<Timestamp> parse_timestamp(std::string_view text);
/// RFC 3339 in UTC, with `digits` places after the seconds.
std::string format_timestamp(Timestamp time, int digits = 0);

}  // namespace davit
