#pragma once

#include <optional>
#include <string_view>

#include "base/json.hpp"

namespace davit {

/// A Kubernetes quantity (`250m`, `0.5Gi`, `129e6`) in cores or bytes.
std::optional<double> parse_quantity(std::string_view text);

/// The same for a field of a manifest, which may hold a bare number.
inline std::optional<double> quantity_of(View value) {
  return value.json().is_number() ? value.number() : parse_quantity(value.text());
}

}  // namespace davit
