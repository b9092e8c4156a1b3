#include "base/quantity.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace davit {
namespace {

struct Suffix {
  std::string_view name;
  double times;
  double over = 1;  // Dividing by 1000 is exact where multiplying by 0.001 is not.
};

constexpr std::array<Suffix, 16> suffixes = {{
    {"", 1},
    {"n", 1, 1e9},
    {"u", 1, 1e6},
    {"m", 1, 1e3},
    {"k", 1e3},
    {"M", 1e6},
    {"G", 1e9},
    {"T", 1e12},
    {"P", 1e15},
    {"E", 1e18},
    {"Ki", 0x1p10},
    {"Mi", 0x1p20},
    {"Gi", 0x1p30},
    {"Ti", 0x1p40},
    {"Pi", 0x1p50},
    {"Ei", 0x1p60},
}};

}  // namespace

std::optional<double> parse_quantity(std::string_view text) {
  const auto digits = text.substr(0, text.find_first_not_of("+-0123456789."));
  const auto rest = text.substr(digits.size());
  const auto number = parse_number(digits);
  if (!number) return std::nullopt;
  const auto* suffix = std::ranges::find(suffixes, rest, &Suffix::name);
  if (suffix != suffixes.end()) return *number * suffix->times / suffix->over;
  return to_lower(rest.front()) == 'e' ? parse_number(text) : std::nullopt;
}

}  // namespace davit
