#pragma once

#include <span>
#include <string>

#include "base/error.hpp"
#include "base/text.hpp"

namespace davit {

/// A rule about the labels of the nodes that a pod may run on.
struct Constraint {
  enum class Test : std::uint8_t { equals, in, not_in, exists, absent };

  std::string text;  // As the user wrote it, for messages.
  std::string key;
  Test test = Test::exists;
  Strings values;

  bool operator==(const Constraint&) const = default;
  bool met_by(const StringMap& node_labels) const;
};

Result<Constraint> parse_constraint(std::string_view text);

/// Fails if no node could meet them all, whatever its labels.
Result<> check_consistent(std::span<const Constraint> constraints);

/// Names the constraints that rule out all of `nodes`. Empty if some node meets them.
std::string explain_unmet(std::span<const Constraint> constraints,
                          std::span<const StringMap> nodes);

}  // namespace davit
