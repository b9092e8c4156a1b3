#pragma once

#include <array>

#include "base/json.hpp"
#include "workload/constraint.hpp"

// Kubernetes's label selectors.
namespace davit {

// In the order of Constraint::Test.
constexpr std::array<std::string_view, 5> selector_operators = {"In", "In", "NotIn", "Exists",
                                                                "DoesNotExist"};

/// An entry of `matchExpressions`.
JsonObject to_expression(const Constraint& constraint);
/// And back. Nothing for Gt and Lt, which only a node's selector can have.
std::optional<Constraint> constraint_of(View expression);

bool selects(View selector, const StringMap& labels);
/// True if all that `selector` selects has these labels.
bool selects_only(View selector, const StringMap& labels);

}  // namespace davit
