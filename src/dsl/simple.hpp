#pragma once

#include "dsl/expression.hpp"

// Camel's Simple language. What it has and the engine lacks fails as `unsupported`.
namespace davit::dsl {

/// Text with `${functions}` in it.
Result<Expression> parse_simple(std::string_view text);
/// Comparisons, joined by && and ||. As in Camel, those two bind equally and from the left.
Result<Expression> parse_predicate(std::string_view text);
/// What stands between `${` and `}`.
Result<Expression> parse_simple_function(std::string_view text);

inline bool has_simple_function(std::string_view text) {
  return text.contains("${") || text.contains("$simple{");
}

/// The length of the `${function}` that `text` starts with, or 0 if it starts with none.
Result<std::size_t> simple_function_length(std::string_view text);

}  // namespace davit::dsl
