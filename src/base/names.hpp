#pragma once

#include <string>
#include <string_view>

namespace davit {

/// Names an object in a namespace.
struct Key {
  std::string ns;
  std::string name;
  auto operator<=>(const Key&) const = default;
};

/// `name.namespace`, as in URLs and metrics.
inline std::string to_string(const Key& key) { return key.name + "." + key.ns; }

// Kubernetes's rules for names. One that passes is also safe in a URL and as a file name.
bool is_dns_label(std::string_view text);
bool is_dns_subdomain(std::string_view text);
bool is_label_key(std::string_view text);
bool is_label_value(std::string_view text);

constexpr std::string_view dns_label_rule =
    "use at most 63 lower-case letters, digits and inner hyphens";
constexpr std::string_view dns_subdomain_rule =
    "use at most 253 lower-case letters, digits, and inner hyphens and dots";
constexpr std::string_view label_rule = "use at most 63 letters, digits and inner - _ .";

}  // namespace davit
