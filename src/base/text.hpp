#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace davit {

using Strings = std::vector<std::string>;
using StringMap = std::map<std::string, std::string, std::less<>>;

/// The value under `key`, or empty text.
std::string_view lookup(const StringMap& map, std::string_view key);

constexpr char to_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c; }
constexpr char to_upper(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - 32) : c; }
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_alphanumeric(char c) {
  return is_digit(c) || (to_lower(c) >= 'a' && to_lower(c) <= 'z');
}

constexpr bool equals_ignoring_case(std::string_view a, std::string_view b) {
  if (a.size() != b.size()) return false;
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (to_lower(a[i]) != to_lower(b[i])) return false;
  }
  return true;
}

inline bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

std::string lowercase(std::string_view text);
std::string uppercase(std::string_view text);
std::string_view trim(std::string_view text);

/// The trimmed, non-empty parts between separators.
Strings split(std::string_view text, char separator);
std::string join(std::span<const std::string> parts, std::string_view separator);

/// With every `old` replaced. Empty text is found nowhere.
std::string replaced(std::string_view text, std::string_view old, std::string_view replacement);

struct Halves {
  std::string_view before;
  std::string_view after;
  bool found = false;
};
/// Cuts at the first `separator`. Without one, all of the text is `before`.
Halves cut(std::string_view text, std::string_view separator);

std::optional<std::int64_t> parse_integer(std::string_view text);
std::optional<double> parse_number(std::string_view text);
std::optional<bool> parse_flag(std::string_view text);

/// Users' text for a message: in quotes, on one line, and cut short if it is long.
std::string quote(std::string_view text);

/// A limit for a message, in the largest unit that gives a whole number: "64 KiB".
std::string format_bytes(std::size_t count);

/// Replaces control characters, so that text can go in a header, a table or a log line.
std::string one_line(std::string_view text);

/// The offset of the first byte that is not UTF-8.
std::optional<std::size_t> find_invalid_utf8(std::string_view text);
std::string mend_utf8(std::string_view text);

/// The candidate that `word` is most likely a misspelling of.
std::optional<std::string_view> nearest(std::string_view word,
                                        std::span<const std::string_view> candidates);

/// `word` in quotes, and after it the candidate that may have been meant.
std::string with_hint(std::string_view word, std::span<const std::string_view> candidates);

/// A hash that is the same in every process and release. It is not for secrets.
std::uint64_t stable_hash(std::string_view text);

}  // namespace davit
