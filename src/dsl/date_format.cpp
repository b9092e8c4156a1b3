#include "dsl/date_format.hpp"

#include "base/text.hpp"

namespace davit::dsl {
namespace {

Result<std::string> format_letter(char letter, std::size_t count, Timestamp time,
                                  const TimeZone& zone) {
  const auto local = zone.lookup(time);
  const cctz::civil_second civil = local.cs;
  const auto padded = [&](std::int64_t number) { return fmt::format("{:0{}}", number, count); };
  const auto named = [&](const char* format) { return cctz::format(format, time, zone); };
  switch (letter) {
    case 'y': return padded(count == 2 ? civil.year() % 100 : civil.year());
    case 'M': return count < 3 ? padded(civil.month()) : named(count == 3 ? "%b" : "%B");
    case 'd': return padded(civil.day());
    case 'D': return padded(cctz::get_yearday(cctz::civil_day(civil)));
    case 'E': return named(count < 4 ? "%a" : "%A");
    case 'a': return named("%p");
    case 'H': return padded(civil.hour());
    case 'h': return padded((civil.hour() + 11) % 12 + 1);
    case 'm': return padded(civil.minute());
    case 's': return padded(civil.second());
    case 'S': return padded(time.time_since_epoch() / 1ms % 1000);
    case 'z': return std::string(local.abbr);
    case 'Z': return named("%z");
    case 'X':
      if (local.offset == 0) return "Z";
      return count > 2 ? named("%Ez") : named("%z").substr(0, 1 + 2 * count);
    default: return fail(Fault::unsupported, "the letter {} in a date's pattern", letter);
  }
}

}  // namespace

Result<std::string> format_date(std::string_view pattern, Timestamp time, const TimeZone& zone) {
  std::string out;
  bool quoted = false;
  while (!pattern.empty()) {
    const char first = pattern.front();
    std::size_t length = 1;
    if (pattern.starts_with("''")) {
      out += first;
      length = 2;
    } else if (first == '\'') {
      quoted = !quoted;
    } else if (quoted || !is_alphanumeric(first) || is_digit(first)) {
      out += first;
    } else {
      length = std::min(pattern.find_first_not_of(first), pattern.size());
      TRY_LET(field, format_letter(first, length, time, zone));
      out += field;
    }
    pattern.remove_prefix(length);
  }
  return out;
}

}  // namespace davit::dsl
