#pragma once

#include <optional>
#include <string_view>

namespace davit {

/// A Kubernetes quantity (`250m`, `0.5Gi`, `129e6`) in cores or bytes.
std::optional<double> parse_quantity(std::string_view text);

}  // namespace davit
