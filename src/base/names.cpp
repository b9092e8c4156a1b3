#include "base/names.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace davit {
namespace {

bool is_word(std::string_view text, std::string_view inner) {
  return !text.empty() && is_alphanumeric(text.front()) && is_alphanumeric(text.back()) &&
         std::ranges::all_of(text, [&](char c) { return is_alphanumeric(c) || inner.contains(c); });
}

}  // namespace

bool is_dns_label(std::string_view text) {
  return text.size() <= 63 && is_word(text, "-") && text == lowercase(text);
}

bool is_dns_subdomain(std::string_view text) {
  return text.size() <= 253 && is_word(text, "-.") && text == lowercase(text) &&
         !text.contains("..") && !text.contains(".-") && !text.contains("-.");
}

bool is_label_key(std::string_view text) {
  const auto [prefix, rest, has_prefix] = cut(text, "/");
  const auto name = has_prefix ? rest : prefix;
  return !name.empty() && is_label_value(name) && (!has_prefix || is_dns_subdomain(prefix));
}

bool is_label_value(std::string_view text) {
  return text.empty() || (text.size() <= 63 && is_word(text, "-_."));
}

}  // namespace davit
