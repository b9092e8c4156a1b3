#include "dsl/uri.hpp"

#include <charconv>
#include <ranges>

#include "base/pattern.hpp"

namespace davit::dsl {
namespace {

/// A % that starts no escape stands for itself, as it does in Camel.
std::string decoded(std::string_view text) {
  std::string out;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::string_view hex = text.substr(at + 1, 2);
    unsigned char byte = 0;
    if (text[at] == '%' && hex.size() == 2 &&
        std::from_chars(hex.begin(), hex.end(), byte, 16).ptr == hex.end()) {
      out += static_cast<char>(byte);
      at += 2;
    } else {
      out += text[at] == '+' ? ' ' : text[at];
    }
  }
  return out;
}

/// A value in RAW(...) is not decoded, and may hold an ampersand.
std::string take_value(std::string_view& query) {
  if (query.starts_with("RAW(") || query.starts_with("RAW{")) {
    const std::string_view end = query[3] == '(' ? ")&" : "}&";
    const auto [inside, rest, found] = cut(query.substr(4), end);
    if (found || inside.ends_with(end[0])) {
      query = rest;
      return std::string(inside.substr(0, inside.size() - (found ? 0 : 1)));
    }
  }
  const auto [value, rest, found] = cut(query, "&");
  query = rest;
  return decoded(value);
}

/// The ? of `{{?optional}}` starts no query.
std::size_t find_query(std::string_view text) {
  std::size_t at = text.find('?');
  while (at != std::string_view::npos && text.substr(0, at).ends_with("{{")) {
    at = text.find('?', at + 1);
  }
  return std::min(at, text.size());
}

}  // namespace

std::optional<std::string_view> Uri::find(std::string_view name) const {
  for (const auto& [key, value] : parameters | std::views::reverse) {
    if (plain_name(key) == plain_name(name)) return value;
  }
  return std::nullopt;
}

Uri parse_uri(std::string_view text) {
  text = trim(text);
  const std::size_t end = find_query(text);
  const auto [scheme, path, found] = cut(text.substr(0, end), ":");
  Uri uri{std::string(scheme), std::string(path.substr(path.starts_with("//") ? 2 : 0))};
  for (std::string_view query = text.substr(std::min(end + 1, text.size())); !query.empty();) {
    const std::string_view name = query.substr(0, query.find_first_of("=&"));
    const bool has_value = query.substr(name.size()).starts_with('=');
    query.remove_prefix(std::min(name.size() + 1, query.size()));
    std::string value = has_value ? take_value(query) : "";
    if (!name.empty()) uri.parameters.emplace_back(decoded(name), std::move(value));
  }
  return uri;
}

bool name_fits(std::string_view name, const std::string& pattern) {
  if (pattern.empty()) return false;
  const auto [prefix, rest, has_star] = cut(pattern, "*");
  if (rest.empty() && equals_ignoring_case(has_star ? name.substr(0, prefix.size()) : name, prefix))
    return true;
  if (rest.empty() && prefix.find_first_of(".[(|\\^+?") == std::string_view::npos) return false;
  const auto expression = Pattern::compile("(?i)" + pattern);
  return expression && expression->matches(name).value_or(false);
}

std::string plain_name(std::string_view name) {
  std::string plain = lowercase(name);
  std::erase(plain, '-');
  return plain;
}

}  // namespace davit::dsl
