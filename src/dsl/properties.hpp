#pragma once

#include "base/error.hpp"
#include "base/text.hpp"

namespace davit::dsl {

/// The entries of a Java properties file, in their order.
std::vector<std::pair<std::string, std::string>> parse_properties(std::string_view text);
/// One line of such a file, which reads back as exactly this key and value.
std::string property_line(std::string_view key, std::string_view value);

/// What `{{placeholders}}` stand for.
struct Properties {
  /// Mounted files are here too, under `secret:NAME/KEY` and `configmap:NAME/KEY`.
  StringMap values;
  StringMap environment;
  /// False before the routes run, when mounted files and variables are not known yet.
  bool complete = true;
  /// How much `resolve` has written. Until the properties are complete, all calls share one limit.
  mutable std::size_t work = 0;

  std::optional<std::string_view> variable(std::string_view name) const;
  /// As in Camel, the variable MY_KEY overrides the property my.key.
  std::optional<std::string_view> find(std::string_view key) const;

  /// Replaces the placeholders in `text`, looking in `parameters` first. One that is optional and
  /// missing is left as it is, and so is any missing one unless the properties are complete.
  Result<std::string> resolve(std::string_view text, const StringMap& parameters = {}) const;
};

/// Takes out the placeholders that `resolve` has left.
std::string replace_placeholders(std::string_view text, std::string_view replacement);

}  // namespace davit::dsl
