#include "base/text.hpp"

#include <fmt/format.h>
#include <boost/locale/utf.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace davit {
namespace {

template <class Number>
std::optional<Number> parse_whole(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return value;
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  for (std::size_t j = 0; j < row.size(); ++j) row[j] = j;
  for (const char from : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 0; j < b.size(); ++j) {
      const std::size_t replaced = diagonal + (to_lower(from) == to_lower(b[j]) ? 0 : 1);
      diagonal = row[j + 1];
      row[j + 1] = std::min({replaced, row[j] + 1, row[j + 1] + 1});
    }
  }
  return row.back();
}

/// The length of the character that `text` starts with, or 0 if it is malformed.
std::size_t utf8_length(std::string_view text) {
  namespace utf = boost::locale::utf;
  const char* next = text.data();
  const utf::code_point code = utf::utf_traits<char>::decode(next, next + text.size());
  return code == utf::illegal || code == utf::incomplete ? 0 : next - text.data();
}

}  // namespace

std::string_view lookup(const StringMap& map, std::string_view key) {
  const auto found = map.find(key);
  return found == map.end() ? std::string_view() : found->second;
}

std::string lowercase(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), to_lower);
  return result;
}

std::string uppercase(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), to_upper);
  return result;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view spaces = " \t\r\n";
  const auto first = text.find_first_not_of(spaces);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(spaces) - first + 1);
}

Strings split(std::string_view text, char separator) {
  Strings parts;
  while (!text.empty()) {
    const auto halves = cut(text, {&separator, 1});
    if (const auto part = trim(halves.before); !part.empty()) parts.emplace_back(part);
    text = halves.after;
  }
  return parts;
}

std::string join(std::span<const std::string> parts, std::string_view separator) {
  return fmt::format("{}", fmt::join(parts, separator));
}

std::string replaced(std::string_view text, std::string_view old, std::string_view replacement) {
  std::string out;
  for (Halves halves; !old.empty() && (halves = cut(text, old)).found; text = halves.after) {
    out.append(halves.before).append(replacement);
  }
  return out += text;
}

Halves cut(std::string_view text, std::string_view separator) {
  const auto at = text.find(separator);
  if (at == std::string_view::npos) return {.before = text};
  return {.before = text.substr(0, at), .after = text.substr(at + separator.size()), .found = true};
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
  return parse_whole<std::int64_t>(text);
}

std::optional<double> parse_number(std::string_view text) {
  const auto value = parse_whole<double>(text);
  return value && std::isfinite(*value) ? value : std::nullopt;
}

std::optional<bool> parse_flag(std::string_view text) {
  const std::string word = lowercase(text);
  if (word == "true" || word == "1" || word == "t" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "0" || word == "f" || word == "no" || word == "off") return false;
  return std::nullopt;
}

std::string quote(std::string_view text) {
  constexpr std::size_t longest = 120;
  return fmt::format("\"{}{}\"", one_line(text.substr(0, longest)),
                     text.size() > longest ? "..." : "");
}

std::string format_bytes(std::size_t count) {
  constexpr std::size_t kib = 1024;
  if (count == 0 || count % kib != 0) return fmt::format("{} bytes", count);
  if (count % (kib * kib) != 0) return fmt::format("{} KiB", count / kib);
  return fmt::format("{} MiB", count / (kib * kib));
}

std::string one_line(std::string_view text) {
  std::string result = mend_utf8(text);
  std::ranges::replace_if(result, [](unsigned char c) { return c < 0x20 || c == 0x7F; }, ' ');
  return result;
}

std::optional<std::size_t> find_invalid_utf8(std::string_view text) {
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t length = utf8_length(text.substr(at));
    if (length == 0) return at;
    at += length;
  }
  return std::nullopt;
}

std::string mend_utf8(std::string_view text) {
  std::string result;
  while (const auto bad = find_invalid_utf8(text)) {
    result.append(text.substr(0, *bad)).append("\uFFFD");
    text.remove_prefix(*bad + 1);
  }
  return result.append(text);
}

std::optional<std::string_view> nearest(std::string_view word,
                                        std::span<const std::string_view> candidates) {
  std::optional<std::string_view> best;
  std::size_t best_distance = std::min<std::size_t>(2 + (word.size() / 4), 5);
  for (const auto candidate : candidates) {
    if (word.size() > candidate.size() + best_distance) continue;
    if (const auto distance = edit_distance(word, candidate); distance < best_distance) {
      best = candidate;
      best_distance = distance;
    }
  }
  return best;
}

std::string with_hint(std::string_view word, std::span<const std::string_view> candidates) {
  const auto meant = nearest(word, candidates);
  return meant ? fmt::format("{} (did you mean \"{}\"?)", quote(word), *meant) : quote(word);
}

std::uint64_t stable_hash(std::string_view text) {
  std::uint64_t hash = 0xCBF29CE484222325;  // FNV-1a
  for (const unsigned char c : text) hash = (hash ^ c) * 0x100000001B3;
  return hash;
}

}  // namespace davit
