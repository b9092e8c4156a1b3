#include "base/time.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.hpp"

namespace davit {
namespace {

namespace chrono = std::chrono;

constexpr Duration longest = chrono::years(100);

struct Unit {
  std::string_view name;
  Duration length;
};
constexpr std::array<Unit, 7> units = {
    {{"h", 1h}, {"m", 1min}, {"s", 1s}, {"ms", 1ms}, {"us", 1us}, {"µs", 1us}, {"ns", 1ns}}};

std::string_view take(std::string_view& text, std::size_t count) {
  const auto taken = text.substr(0, count);
  text.remove_prefix(taken.size());
  return taken;
}

/// True if `text` has a digit wherever `shape` has a 0, and its other characters too.
bool has_shape(std::string_view text, std::string_view shape) {
  return std::ranges::equal(text, shape, [](char have, char want) {
    return want == '0' ? is_digit(have) : to_upper(have) == want;
  });
}

int number_at(std::string_view text, std::size_t at, std::size_t length) {
  return static_cast<int>(parse_integer(text.substr(at, length)).value_or(0));
}

}  // namespace

std::optional<Duration> parse_duration(std::string_view text) {
  constexpr std::string_view numeric = "0123456789.";
  if (text.empty()) return std::nullopt;
  const bool bare = std::ranges::all_of(text, is_digit);
  double total = 0;
  while (!text.empty()) {
    const auto count = parse_number(take(text, text.find_first_not_of(numeric)));
    const auto name = bare ? "s" : take(text, text.find_first_of(numeric));
    const auto* unit = std::ranges::find(units, name, &Unit::name);
    if (!count || unit == units.end()) return std::nullopt;
    total += *count * static_cast<double>(unit->length.count());
  }
  if (total > static_cast<double>(longest.count())) return std::nullopt;
  return Duration(std::llround(total));
}

std::string format_duration(Duration duration) {
  if (duration > 0s && duration < 1s) return fmt::format("{:g}ms", to_seconds(duration) * 1000);
  std::string text;
  if (duration >= 1h) text += fmt::format("{}h", duration / 1h);
  if (duration % 1h >= 1min) text += fmt::format("{}m", duration % 1h / 1min);
  if (duration % 1min > 0s || text.empty()) {
    text += fmt::format("{:g}s", to_seconds(duration % 1min));
  }
  return text;
}

std::optional<Timestamp> parse_timestamp(std::string_view text) {
  const auto whole = take(text, 19);
  if (!has_shape(whole, "0000-00-00T00:00:00")) return std::nullopt;
  const auto date =
      chrono::year(number_at(whole, 0, 4)) / number_at(whole, 5, 2) / number_at(whole, 8, 2);
  const chrono::hours hours(number_at(whole, 11, 2));
  const chrono::minutes minutes(number_at(whole, 14, 2));
  const chrono::seconds seconds(number_at(whole, 17, 2));
  if (!date.ok() || hours > 23h || minutes > 59min || seconds > 60s) return std::nullopt;
  Duration time_of_day = hours + minutes + seconds;

  if (text.starts_with('.')) {
    std::string digits(take(text, text.find_first_not_of("0123456789", 1)).substr(1));
    if (digits.empty()) return std::nullopt;
    digits.resize(9, '0');
    time_of_day += Duration(number_at(digits, 0, 9));
  }
  if (has_shape(text, "+00:00") || has_shape(text, "-00:00")) {
    const auto offset =
        chrono::hours(number_at(text, 1, 2)) + chrono::minutes(number_at(text, 4, 2));
    time_of_day += text[0] == '+' ? -offset : offset;
  } else if (!has_shape(text, "Z")) {
    return std::nullopt;
  }
  // Nanoseconds in 64 bits do not span every year that can be written.
  if (date.year() < chrono::year(1970)) return Timestamp();
  if (date.year() > chrono::year(2200)) return chrono::sys_days(chrono::year(2200) / 12 / 31);
  return chrono::sys_days(date) + time_of_day;
}

std::string format_timestamp(Timestamp time, int digits) {
  const auto day = chrono::floor<chrono::days>(time);
  const chrono::year_month_day date(day);
  const chrono::hh_mm_ss clock(time - day);
  const auto fraction = fmt::format(".{:09}", clock.subseconds().count());
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}{}Z", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()),
                     clock.hours().count(), clock.minutes().count(), clock.seconds().count(),
                     fraction.substr(0, digits == 0 ? 0 : digits + 1));
}

}  // namespace davit
