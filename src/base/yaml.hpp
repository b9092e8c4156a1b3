#pragma once

#include <expected>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.hpp"

namespace davit {

struct Position {
  int line = 0;  // From 1. Input that is not a file has none.
  int column = 0;
  auto operator<=>(const Position&) const = default;
};

/// Where a value was written, and how. The tree has the shape of the JSON beside it.
struct Origin {
  Position at;
  Position key_at;
  std::string spelling;  // Of a number or boolean, for where text was meant: 010, 1.10, yes.
  std::vector<Origin> children;
};

struct Document {
  Json json;
  Origin origin;
};

struct SyntaxError {
  Position at;
  std::string message;
};

struct YamlFile {
  std::vector<Document> documents;  // Without the empty ones.
  std::vector<SyntaxError> errors;  // A document that has one is left out; the others are kept.
};

constexpr std::size_t max_yaml_depth = 100;
constexpr std::size_t max_yaml_alias_bytes = std::size_t{64} << 20U;

/// Reads YAML, or JSON, with the scalar types that kubectl gives it. `text` is UTF-8.
YamlFile load_yaml(std::string_view text);

/// The value that `text` has as an unquoted scalar.
Json plain_scalar(std::string_view text);

/// One document in block style.
std::string to_yaml(const Json& json);

}  // namespace davit
