#pragma once

#include "base/error.hpp"
#include "base/text.hpp"

namespace davit::dsl {

/// An endpoint as it is written: `scheme:path?name=value`.
struct Uri {
  using Parameters = std::vector<std::pair<std::string, std::string>>;

  std::string scheme;
  std::string path;       // Without the // that may come first.
  Parameters parameters;  // Decoded, and in their order.

  /// The last value of a parameter, in whichever case its name is written.
  std::optional<std::string_view> find(std::string_view name) const;
};

Uri parse_uri(std::string_view text);

/// Camel's patterns for names: the name, a prefix and *, or a regular expression, in any case.
bool name_fits(std::string_view name, const std::string& pattern);

/// A name in a form that is the same for showAll, show-all and ShowAll.
std::string plain_name(std::string_view name);

}  // namespace davit::dsl
