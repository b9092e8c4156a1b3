#pragma once

#include "base/json.hpp"

namespace davit::mesh {

struct Topic {
  std::string domain;
  std::string ns;  // `tenant/namespace`.
  std::string name;

  bool operator==(const Topic&) const = default;
};

/// Reads `domain://tenant/namespace/name`, `tenant/namespace/name` or `name`. A pattern has the
/// same forms, with a regular expression for the name.
Result<Topic> parse_topic(std::string_view text, bool is_pattern = false);

/// The topics and patterns of a spec's `input`, each with its settings as `sourceSpecs` has them.
JsonObject inputs_of(View input);

}  // namespace davit::mesh
